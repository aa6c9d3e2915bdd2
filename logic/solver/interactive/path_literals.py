"""Lets users type an address as its path, and checks the other constants that they type.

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
    for rule in (clause(rule) for rule in definitions if rule.reads):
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
        _rewritten(node, names_of, is_path, check) if node.ast_type == ASTType.Rule else node
        for node in nodes
    ]
    if rewritten == nodes:
        return text
    return "\n".join(str(rule) for node in rewritten for rule in node.unpool())


def _rewritten(rule: AST, names_of: NamesOf, is_path: IsPath, check: Check) -> AST:
    """One rule with its paths looked up, in atoms and in comparisons."""

    def named_arguments(atom: AST) -> Iterator[tuple[str, AST]]:
        predicate = Predicate(atom.name, len(atom.arguments))
        return zip(names_of(predicate), atom.arguments, strict=True)

    # In `seen(A, _), A = "theme"`, the variable A tells that "theme" is an address.
    # The literals are reversed so that a variable's earliest one has the last word.
    name_of_variable = {
        argument.name: name
        for literal in reversed([rule.head, *rule.body])
        for atom in atoms(literal)
        for name, argument in named_arguments(atom)
        if name and argument.ast_type == ASTType.Variable
    }
    lookups: list[AST] = []

    def look_up(name: str, node: AST, demanded: bool = True) -> AST:
        """A term as an argument of this name: itself, or if it is a path, a variable for that.

        A term that is `demanded` must match exactly, so a constant that cannot is an error.
        """
        choices = list(node.arguments) if node.ast_type == ASTType.Pool else [node]
        for choice in choices:
            is_constant = choice.ast_type == ASTType.SymbolicTerm
            if demanded and is_constant and str(choice) not in str(rule.head):
                check(name, *values([choice.symbol]))
        if not all(_is_string(term) and is_path(name, term.symbol.string) for term in choices):
            return node
        variable = ast.Variable(node.location, f"{LOOKED_UP}{len(lookups) + 1}")
        atom = ast.SymbolicAtom(ast.Function(node.location, PATH.name, [variable, node], 0))
        lookups.append(ast.Literal(node.location, ast.Sign.NoSign, atom))
        return variable

    def in_atom(node: AST) -> AST:
        if node.ast_type == ASTType.Pool:
            return node.update(arguments=list(map(in_atom, node.arguments)))
        return node.update(arguments=[look_up(name, term) for name, term in named_arguments(node)])

    def replace(node: AST) -> AST | None:
        if node.ast_type == ASTType.SymbolicAtom:
            return node.update(symbol=in_atom(node.symbol))
        if node.ast_type == ASTType.Comparison and len(node.guards) == 1:
            left, (guard,) = node.term, node.guards
            equates = guard.comparison in (Operator.Equal, Operator.NotEqual)
            right = guard.update(
                term=look_up(name_of_variable.get(str(left), ""), guard.term, equates)
            )
            left = look_up(name_of_variable.get(str(guard.term), ""), left, equates)
            return node.update(term=left, guards=[right])
        return None

    changed = transform(rule, replace)
    return changed.update(body=[*changed.body, *lookups])


def _is_string(node: AST) -> bool:
    return node.ast_type == ASTType.SymbolicTerm and node.symbol.type == clingo.SymbolType.String
