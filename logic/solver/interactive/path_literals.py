"""Lets users type an address as its path, and checks the other constants that they type.

An *address* is a place in a tree. The rules know it as an opaque term, and path/2 gives its *path*,
the labels on the way to it. So the rules' syntax trees are rewritten:

`seen("theme.nmod_on", W)` becomes `seen(_Path1, W), path(_Path1, "theme.nmod_on")`. Whether a
string is a path follows from the name that the predicate's comment gives its argument: "theme" is
also a label and could be a word.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

import clingo
from clingo import ast
from clingo.ast import AST, ASTType
from clingo.ast import ComparisonOperator as Operator

from logic.solver.interactive.clause import clause
from logic.solver.program import Program
from logic.solver.statement import Help, Predicate
from logic.solver.syntax_tree import atoms, transform, user_trees
from logic.solver.terms import Value, values

#: Given an argument's name, such as "Address", and a string there: is the string a path?
IsPath = Callable[[str, str], bool]
#: Given an argument's name and a constant that a body demands there, raises if it cannot match.
Check = Callable[[str, Value], None]
#: Gives the names of a predicate's arguments, with "" where one is not known.
NamesOf = Callable[[Predicate], tuple[str, ...]]
PATH = Predicate("path", 2)
#: The variable that takes the place of a typed path has a name that starts with this.
LOOKED_UP = "_Path"


def parameters(
    predicate: Predicate,
    rules: Program,
    documented: Mapping[Predicate, Help],
    visiting: frozenset[Predicate] = frozenset(),
) -> tuple[str, ...]:
    """The names of a predicate's arguments: from its comment, or else from what its rules read.

    After `mine(A) :- seen(A, _).`, the argument of `mine` is an Address, like the first of `seen`.
    `visiting` has the predicates whose names are being sought, so that recursion ends.
    """
    if predicate in documented:
        return documented[predicate].parameters
    names = [""] * predicate.arity
    definitions = () if predicate in visiting else rules.definitions.get(predicate, ())
    for rule in (clause(statement) for statement in definitions if statement.reads):
        for literal in rule.body:
            if literal.predicate:
                read = parameters(literal.predicate, rules, documented, visiting | {predicate})
                name_of_argument = dict(zip(literal.arguments, read, strict=True))
                for index, argument in enumerate(rule.head or ()):
                    names[index] = names[index] or name_of_argument.get(argument, "")
    return tuple(names)


def with_paths_looked_up(
    text: str, file: str, names_of: NamesOf, is_path: IsPath, check: Check
) -> str:
    """The same rules, with path/2 consulted for each string that stands for an address."""
    nodes = user_trees(text, file)
    rewritten = [
        _RuleRewriter(node, names_of, is_path, check).rewritten()
        if node.ast_type == ASTType.Rule
        else node
        for node in nodes
    ]
    if rewritten == nodes:
        return text
    return "\n".join(str(rule) for node in rewritten for rule in node.unpool())


class _RuleRewriter:
    """Looks up the paths of one rule, in its atoms and in its comparisons."""

    def __init__(self, rule: AST, names_of: NamesOf, is_path: IsPath, check: Check) -> None:
        self._rule = rule
        self._names_of, self._is_path, self._check = names_of, is_path, check
        #: The path/2 literals that the body is to gain.
        self._lookups: list[AST] = []
        #: Each variable's name as an argument, from the earliest literal that tells. In
        #: `seen(A, _), A = "theme"`, A is an Address, and so "theme" is one too.
        self._name_of_variable = {
            argument.name: name
            for literal in reversed([rule.head, *rule.body])
            for atom in atoms(literal)
            for name, argument in self._named_arguments(atom)
            if name and argument.ast_type == ASTType.Variable
        }

    def rewritten(self) -> AST:
        changed = transform(self._rule, self._replacement)
        return changed.update(body=[*changed.body, *self._lookups])

    def _replacement(self, node: AST) -> AST | None:
        if node.ast_type == ASTType.SymbolicAtom:
            return node.update(symbol=self._in_atom(node.symbol))
        if node.ast_type == ASTType.Comparison and len(node.guards) == 1:
            return self._in_comparison(node)
        return None

    def _in_atom(self, atom: AST) -> AST:
        if atom.ast_type == ASTType.Pool:  # p("a"; "b") is two atoms
            return atom.update(arguments=[self._in_atom(member) for member in atom.arguments])
        arguments = [self._looked_up(name, term) for name, term in self._named_arguments(atom)]
        return atom.update(arguments=arguments)

    def _in_comparison(self, comparison: AST) -> AST:
        """Each side is read as an argument with the name that the other side's variable has."""
        (guard,) = comparison.guards  # clingo keeps the operator with the right side
        left, right = comparison.term, guard.term
        left_name = self._name_of_variable.get(str(left), "")
        right_name = self._name_of_variable.get(str(right), "")
        is_equality = guard.comparison in (Operator.Equal, Operator.NotEqual)
        right = self._looked_up(left_name, right, must_match=is_equality)
        left = self._looked_up(right_name, left, must_match=is_equality)
        return comparison.update(term=left, guards=[guard.update(term=right)])

    def _looked_up(self, name: str, term: AST, must_match: bool = True) -> AST:
        """A term as an argument of this name: itself, or if it is a path, a variable for that.

        A constant that must match is checked, unless the rule's own head brings it in.
        """
        choices = list(term.arguments) if term.ast_type == ASTType.Pool else [term]
        for choice in choices:
            is_constant = choice.ast_type == ASTType.SymbolicTerm
            if must_match and is_constant and str(choice) not in str(self._rule.head):
                self._check(name, *values([choice.symbol]))
        are_paths = all(
            _is_string(choice) and self._is_path(name, choice.symbol.string) for choice in choices
        )
        if not are_paths:
            return term
        variable = ast.Variable(term.location, f"{LOOKED_UP}{len(self._lookups) + 1}")
        atom = ast.SymbolicAtom(ast.Function(term.location, PATH.name, [variable, term], 0))
        self._lookups.append(ast.Literal(term.location, ast.Sign.NoSign, atom))
        return variable

    def _named_arguments(self, atom: AST) -> Iterator[tuple[str, AST]]:
        predicate = Predicate(atom.name, len(atom.arguments))
        return zip(self._names_of(predicate), atom.arguments, strict=True)


def _is_string(node: AST) -> bool:
    return node.ast_type == ASTType.SymbolicTerm and node.symbol.type == clingo.SymbolType.String
