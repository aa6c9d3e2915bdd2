"""clingo's syntax trees: making them from text, checking them and walking them.

>>> (rule,) = user_trees("p(X) :- q(X), not r(X).", "f.lp")
>>> [atom.name for literal in rule.body for atom in atoms(literal)]
['q', 'r']
>>> is_safe("p(X) :- not r(X).")  # nothing gives X a value
False
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

import clingo
from clingo import ast
from clingo.ast import AST, ASTType, Sign

from logic.errors import RuleError
from logic.solver.source_text import check_text

_CLINGO_MESSAGE = re.compile(
    r"<(?:string|block)>:(?P<line>\d+):\d+[-\d:]*: (?:error|info|warning): (?P<cause>.*)"
)
_UNSAFE_VARIABLE = re.compile(r"note: '([A-Z_][\w']*)' is unsafe")


def user_trees(text: str, file: str) -> list[AST]:
    """The syntax trees of a user's text, which may neither run code nor read other files."""
    check_text(text, file)
    return unchecked_trees(text, file)


def unchecked_trees(text: str, file: str) -> list[AST]:
    """The syntax trees of a text, without the checks that a user's text needs."""
    nodes: list[AST] = []
    messages: list[str] = []
    try:
        ast.parse_string(text, nodes.append, logger=lambda _, message: messages.append(message))
    except RuntimeError as error:
        located = _located(messages[0] if messages else str(error), file)
        last_line = text.rstrip().count("\n") + 1  # clingo puts the end of input after it
        located.line = min(located.line or 1, last_line)
        raise located from None
    return nodes[1:]  # the first is the implicit "#program base."


def check_safety(rules: Iterable[AST], file: str) -> None:
    """Raise if a rule has a variable that nothing gives a value. Nothing is grounded."""
    messages: list[str] = []
    control = clingo.Control(["--warn=none"], logger=lambda _, text: messages.append(text))
    try:
        with ast.ProgramBuilder(control) as builder:
            for rule in rules:
                builder.add(rule)
        control.ground([])
    except RuntimeError as error:
        raise _located(messages[0] if messages else str(error), file) from None


@lru_cache(maxsize=4096)
def is_safe(text: str) -> bool:
    """Whether every variable in these rules gets a value."""
    try:
        check_safety(unchecked_trees(text, ""), "")
    except RuleError:
        return False
    return True


def atoms(node: AST) -> Iterator[AST]:
    """The atoms in a head or body literal, each as its function node."""
    match node.ast_type:
        case ASTType.Function:
            yield node
        case ASTType.Literal:
            yield from atoms(node.atom)
        case ASTType.SymbolicAtom:
            yield from atoms(node.symbol)
        case ASTType.Pool:
            for alternative in node.arguments:
                yield from atoms(alternative)
        case ASTType.ConditionalLiteral:
            for literal in (node.literal, *node.condition):
                yield from atoms(literal)
        case ASTType.BodyAggregateElement:
            for literal in node.condition:
                yield from atoms(literal)
        case ASTType.HeadAggregateElement:
            yield from atoms(node.condition)
        case (
            ASTType.Aggregate | ASTType.BodyAggregate | ASTType.HeadAggregate | ASTType.Disjunction
        ):
            for element in node.elements:
                yield from atoms(element)
        case ASTType.UnaryOperation:
            raise RuleError("classical negation is not supported", hint='use "not"')
        case ASTType.TheoryAtom:
            raise RuleError("theory atoms are not supported")


def is_positive_atom(literal: AST) -> bool:
    """Whether a literal is like `p(X)`: not negated, and no comparison or aggregate."""
    return bool(
        literal.ast_type == ASTType.Literal
        and literal.sign == Sign.NoSign
        and literal.atom.ast_type == ASTType.SymbolicAtom
    )


def transform(node: AST, replace: Callable[[AST], AST | None]) -> AST:
    """A copy of a tree with `replace(node)` for each node, where that is not None."""

    class Replacing(ast.Transformer):
        def visit(self, ast: AST, *args: Any, **kwargs: Any) -> AST:
            return replace(ast) or ast.update(**self.visit_children(ast))

    return Replacing()(node)


def _located(message: str, file: str) -> RuleError:
    """One of clingo's messages as an error with a file, a line and a hint."""
    place = _CLINGO_MESSAGE.search(message)
    if place is None:
        return RuleError(message.strip(), file=file)
    cause, hint = re.sub("<?EOF>?", "end of input", place["cause"]), None
    if unsafe := list(dict.fromkeys(_UNSAFE_VARIABLE.findall(message))):
        cause = f"unsafe variable {', '.join(unsafe)}"
        hint = "each variable must occur in a positive atom of the body, such as address(A)"
    elif "unsafe" in cause:
        cause, hint = "unsafe variable _", "a _ cannot stand in a head or a comparison"
    elif "syntax error" in cause:
        hint = "check the brackets and commas here, and that the rule before ends with a full stop"
    return RuleError(cause, file=file, line=int(place["line"]), hint=hint)
