"""A rule taken apart into its head's arguments and its body's literals, for proofs and queries.

A `Statement` keeps its rule as a *pattern*: clingo text in pieces, with each predicate's name as a
`Predicate`. To take it apart, the text is parsed into clingo's syntax tree, and each literal of the
body is turned back into a pattern of its own, which can then be asked about alone.

>>> from logic.solver.parse import parse
>>> (rule,) = parse("p(X) :- q(X, _), not r(X), X > 1.", "f.lp").statements
>>> head, body = clause(rule)
>>> head, [literal.positive for literal in body]
(('X',), [True, False, False])
>>> [literal.text({"X": "7"}) for literal in body]
['q(7, _)', 'not r(7)', '7 > 1']
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from clingo import ast
from clingo.ast import AST, ASTType, Sign

from logic.solver.marking import mark, marked, statement_of
from logic.solver.statement import Predicate, RulePattern, Statement, render
from logic.solver.syntax_tree import is_positive_atom, transform, user_trees
from logic.solver.terms import Value, term

_STRING_OR_NAME = re.compile(r""""(?:[^"\\]|\\.)*"|#?[\w']+""")
_VARIABLE = re.compile(r"[_']*[A-Z]")
#: A `_` or an interval in a positive atom gets a variable whose name starts with this.
HIDDEN = "_Hidden"


class Atom(NamedTuple):
    """An atom without variables, such as `seen("agent", "cat")`."""

    predicate: Predicate
    arguments: tuple[Value, ...]

    def text(self, show: Callable[[Value], Value] = lambda value: value) -> str:
        """The atom as clingo text, with each argument as `show` gives it."""
        arguments = ", ".join(term(show(argument)) for argument in self.arguments)
        return f"{self.predicate.name}({arguments})" if arguments else self.predicate.name


class Literal(NamedTuple):
    """One condition in a rule's body. A comparison or an aggregate has no `predicate`."""

    pattern: RulePattern
    #: The variables that it shares with the rest of the rule.
    variables: tuple[str, ...]
    predicate: Predicate | None = None
    #: As clingo text, which may hold variables.
    arguments: tuple[str, ...] = ()
    negated: bool = False

    @property
    def positive(self) -> bool:
        """Whether it is an atom without `not`."""
        return self.predicate is not None and not self.negated

    def text(self, bindings: Mapping[str, str]) -> str:
        """The literal with values for those of its variables that have one."""

        def replace(match: re.Match[str]) -> str:
            name = match[0]
            return bindings.get(name, "_" if name.startswith(HIDDEN) else name)

        if self.predicate and self.arguments:
            arguments = ", ".join(self.arguments)
            sign = "not " if self.negated else ""
            written = f"{sign}{self.predicate.name}({arguments})"
            return _STRING_OR_NAME.sub(replace, written)
        return _STRING_OR_NAME.sub(replace, render(self.pattern))


class Clause(NamedTuple):
    """A rule taken apart."""

    #: The arguments of its head, as clingo text. None for a choice, a disjunction or a constraint.
    head: tuple[str, ...] | None
    body: tuple[Literal, ...]

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for literal in self.body for name in literal.variables))


def variables_in(text: str) -> tuple[str, ...]:
    """The named variables of some clingo text, in order."""
    return tuple(dict.fromkeys(filter(_VARIABLE.match, _STRING_OR_NAME.findall(text))))


@lru_cache(maxsize=1024)
def clause(statement: Statement) -> Clause:
    """Take a statement apart. Each term in a positive atom then has a value in each solution.

    So `p(X) :- q(X, _), r(1..3).` is read as if it were
    `p(X) :- q(X, _Hidden0), r(_Hidden1), _Hidden1 = 1..3.`
    """
    rule, predicates = _parsed(statement)
    fresh = (f"{HIDDEN}{number}" for number in count())
    nodes = [named for node in rule.body for named in _with_terms_named(node, fresh)]
    shared = {name for node in nodes for name in _global_variables(node)}
    head = tuple(map(str, rule.head.atom.symbol.arguments)) if statement.normal else None
    return Clause(head, tuple(_literal(node, shared, predicates) for node in nodes))


@lru_cache(maxsize=1024)
def alternatives(choice: Statement) -> tuple[Statement, ...]:
    """For each atom that a choice or a disjunction offers, the rule that holds if it is taken.

    >>> from logic.solver.parse import parse
    >>> (rule,) = parse("{ p(X) : q(X); r } :- s.", "f.lp").statements
    >>> [render(alternative.pattern) for alternative in alternatives(rule)]
    ['p(X) :- s; q(X).', 'r :- s.']
    """
    rule, predicates = _parsed(choice)
    real_names = {
        Predicate(f"p{number}", predicate.arity): predicate
        for number, predicate in enumerate(predicates)
    }
    rules = []
    for element in getattr(rule.head, "elements", ()):  # a constraint has none
        offer = element.condition if element.ast_type == ASTType.HeadAggregateElement else element
        if is_positive_atom(offer.literal):
            text = str(rule.update(head=offer.literal, body=[*rule.body, *offer.condition]))
            (plain,) = user_trees(text, choice.file)
            statement = statement_of(plain, choice.file, choice.source, trusted=choice.trusted)
            rules.append(statement.renamed(real_names)._replace(line=choice.line))
    return tuple(rules)


def _parsed(statement: Statement) -> tuple[AST, list[Predicate]]:
    """A statement's syntax tree, and its predicates, which the tree calls p0, p1 and so on.

    Under their own names, private predicates would lose their scope.
    """
    pieces = dict.fromkeys(statement.pattern)
    predicates = [piece for piece in pieces if isinstance(piece, Predicate)]
    text = render(statement.pattern, lambda predicate: f"p{predicates.index(predicate)}")
    (rule,) = user_trees(text, statement.file)
    return rule, predicates


def _literal(node: AST, shared: set[str], predicates: list[Predicate]) -> Literal:
    """One literal of a rule whose predicates are called p0, p1, …, after their index in the list.

    `shared` has the rule's global variables: those outside its conditions and aggregates.
    """
    variables = tuple(name for name in variables_in(str(node)) if name in shared)
    is_atom = node.ast_type == ASTType.Literal and node.atom.ast_type == ASTType.SymbolicAtom
    arguments = tuple(map(str, node.atom.symbol.arguments)) if is_atom else ()
    mark(node)  # tags the predicates' names, so that `marked` can cut the text at them
    pattern = tuple(
        piece if isinstance(piece, str) else predicates[int(piece.name.removeprefix("p"))]
        for piece in marked(node)
    )
    if not is_atom or node.sign == Sign.DoubleNegation:
        return Literal(pattern, variables)
    _sign, predicate, _arguments = pattern
    assert isinstance(predicate, Predicate)
    return Literal(pattern, variables, predicate, arguments, negated=node.sign == Sign.Negation)


def _with_terms_named(literal: AST, fresh: Iterator[str]) -> list[AST]:
    """The literal with a variable for each `_` and interval, and the intervals' equations."""
    if not is_positive_atom(literal) or not re.search(r"\b_\b|\.\.", str(literal)):
        return [literal]
    equations = []

    def name(node: AST) -> AST | None:
        if node.ast_type != ASTType.Interval and str(node) != "_":
            return None
        variable = ast.Variable(node.location, next(fresh))
        if node.ast_type == ASTType.Interval:
            equation = ast.Comparison(variable, [ast.Guard(ast.ComparisonOperator.Equal, node)])
            equations.append(ast.Literal(node.location, Sign.NoSign, equation))
        return variable

    return [transform(literal, name), *equations]


def _global_variables(literal: AST) -> tuple[str, ...]:
    """A literal's variables, without those inside a condition or an aggregate's braces."""
    if literal.ast_type == ASTType.ConditionalLiteral:
        return ()
    atom = literal.atom
    if atom.ast_type in (ASTType.Aggregate, ASTType.BodyAggregate):
        guards = [guard for guard in (atom.left_guard, atom.right_guard) if guard is not None]
        return variables_in(" ".join(str(guard.term) for guard in guards))
    return variables_in(str(literal))
