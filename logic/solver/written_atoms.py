"""The atoms of a rule as plain data: which variables and constants are written in which places.

`p(X, "a") :- not q(X).` gives an atom p with the variable X and the constant "a", and a negated
atom q. Checks of a user's rules can then look for misspelt constants without clingo's syntax trees.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from clingo import SymbolType
from clingo.ast import AST, ASTSequence, ASTType, ComparisonOperator, Sign, UnaryOperator

from logic.solver.statement import Statement, render
from logic.solver.syntax_tree import atoms, user_trees
from logic.solver.terms import Compound, Value

#: The name under which `X = "a"` and `X != "a"` are listed, as if they were atoms.
EQUALITY = "="


class WrittenArgument(NamedTuple):
    """A variable, or some constants. An argument that is neither, such as `f(X)`, has none."""

    variable: str | None
    constants: list[Value]  # several if it is a pool, as in ("a"; "b")


class WrittenAtom(NamedTuple):
    name: str
    arguments: list[WrittenArgument]
    is_negated: bool


def written_atoms(statement: Statement) -> Iterator[WrittenAtom]:
    """The atoms and the equalities in the head and the body of a rule."""
    for rule in user_trees(render(statement.pattern), statement.file):
        for literal in _literals(rule):
            is_negated = literal.sign != Sign.NoSign
            if literal.atom.ast_type == ASTType.SymbolicAtom:
                for atom in atoms(literal):
                    yield WrittenAtom(atom.name, list(map(_argument, atom.arguments)), is_negated)
                continue
            left = literal.atom.term
            for guard in literal.atom.guards:  # a chain such as 1 < X != 3 has several
                if guard.comparison in (ComparisonOperator.Equal, ComparisonOperator.NotEqual):
                    yield WrittenAtom(
                        EQUALITY, [_argument(left), _argument(guard.term)], is_negated
                    )
                left = guard.term


def _argument(node: AST) -> WrittenArgument:
    is_named = node.ast_type == ASTType.Variable and node.name != "_"
    return WrittenArgument(str(node.name) if is_named else None, list(_constants(node)))


def _literals(rule: AST) -> Iterator[AST]:
    """The literals of a rule that are an atom or a comparison, those in aggregates included."""
    pending = [rule]
    while pending:
        node = pending.pop()
        is_literal = node.ast_type == ASTType.Literal
        if is_literal and node.atom.ast_type in (ASTType.SymbolicAtom, ASTType.Comparison):
            yield node
            continue
        for key in reversed(node.child_keys):
            child = getattr(node, key)
            if child is not None:
                pending += list(child)[::-1] if isinstance(child, ASTSequence) else [child]


def _constants(argument: AST) -> Iterator[Value]:
    """The strings, numbers and bare names that an argument is, or that its pool holds."""
    if argument.ast_type == ASTType.Pool:
        for member in argument.arguments:
            yield from _constants(member)
    elif argument.ast_type == ASTType.UnaryOperation:  # clingo parses -1 as a minus before 1
        if argument.operator_type == UnaryOperator.Minus:
            yield from (-value for value in _constants(argument.argument) if isinstance(value, int))
    elif argument.ast_type == ASTType.SymbolicTerm:
        symbol = argument.symbol
        if symbol.type == SymbolType.String:
            yield symbol.string
        elif symbol.type == SymbolType.Number:
            yield symbol.number
        elif symbol.type == SymbolType.Function and symbol.name and not symbol.arguments:
            yield Compound(symbol.name)
