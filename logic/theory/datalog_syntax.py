"""Refusing the pyDatalog clauses that Python would misread.

pyDatalog's clauses are Python expressions, and their conditions must be joined with `&`. In
`p(X) <= q(X), r(X)` or `p(X) <= q(X) and r(X)`, pyDatalog never sees `r(X)`, and answers wrongly
without a word. So the source is checked before pyDatalog takes the clause: a text as a whole, and
a clause in a user's program when its first literal is made.
"""

from __future__ import annotations

import ast
import linecache
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from types import CodeType, FrameType

from logic.errors import RuleError


def check_text(text: str) -> None:
    """Raise if a text of clauses, or a query, joins or negates literals in Python's way."""
    unindented = re.sub(r"(?m)^[ \t]+", "", text)
    tree = _parsed(textwrap.dedent(text)) or _parsed(unindented)
    if tree:  # otherwise pyDatalog reports the syntax error
        _check(_expression_statements(tree), "<datalog>")


def check_caller(frame: FrameType) -> None:
    """Check the statement that has called into pyDatalog, if its source can be read.

    `frame` is one of pyDatalog's own. The caller may be any Python, so its statement is checked
    only if it has a `head <= body`.
    """
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("pyDatalog."):
        frame = frame.f_back
    file = frame.f_code.co_filename
    linecache.lazycache(file, frame.f_globals)  # so that a zipped module's source is found too
    _check(_rules_by_line(frame.f_code, file).get(frame.f_lineno, ()), file)


@lru_cache(maxsize=64)
def _rules_by_line(code: CodeType, file: str) -> dict[int, list[ast.expr]]:
    """For each line of a file, the statements on it that start with a rule.

    `code` is only a key of the cache: new code may come from a new text under the same name.
    """
    linecache.checkcache(file)  # forgets the old text, if the file has been edited
    tree = _parsed("".join(linecache.getlines(file)))
    rules = defaultdict(list)
    for rule in filter(_starts_with_a_rule, _expression_statements(tree) if tree else ()):
        for line in range(rule.lineno, (rule.end_lineno or rule.lineno) + 1):
            rules[line].append(rule)
    return rules


@lru_cache(maxsize=4)
def _parsed(code: str) -> ast.Module | None:
    try:
        return ast.parse(code)
    except SyntaxError:
        return None


def _expression_statements(tree: ast.AST) -> Iterator[ast.expr]:
    return (node.value for node in ast.walk(tree) if isinstance(node, ast.Expr))


def _check(statements: Iterable[ast.expr], file: str) -> None:
    for statement in statements:
        if node := next(_misjoined(statement), None):
            raise RuleError(
                "pyDatalog cannot join or negate literals in this way",
                file=file,
                line=node.lineno,
                hint="write & for `and` or a comma, ~ for `not`, and two clauses for `or`",
            )


def _misjoined(node: ast.expr) -> Iterator[ast.expr]:
    """The places in a clause or a query where literals meet a comma, `and`, `or` or `not`."""
    match node:
        case ast.Tuple([_, _, *_] as parts) if all(map(_is_clause, parts)):
            for clause in parts:  # a comma between whole clauses loses nothing
                yield from _misjoined(clause)
        case ast.Tuple() | ast.List() | ast.Set() | ast.BoolOp() | ast.UnaryOp(ast.Not()):
            yield node
        case ast.BinOp(left, ast.BitAnd(), right):
            yield from _misjoined(left)
            yield from _misjoined(right)
        case ast.UnaryOp(ast.Invert(), operand):
            yield from _misjoined(operand)
        case ast.Compare(_, _, [body]) if _is_rule(node):
            yield from _misjoined(body)


def _is_clause(node: ast.expr) -> bool:
    """Whether it is a rule, or a fact that is added or removed, as in `+p(1)` and `-p(1)`."""
    is_fact = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.UAdd | ast.USub)
    return is_fact or _is_rule(node)


def _is_rule(node: ast.expr) -> bool:
    """Whether it is like `p(X) <= body` or `(f[X] == Y) <= body`."""
    match node:
        case ast.Compare(ast.Call() | ast.Compare(), [ast.LtE()]):
            return True
    return False


def _starts_with_a_rule(node: ast.expr) -> bool:
    """Python reads `p(X) <= q(X), r(X)` as a tuple whose first member is a rule."""
    match node:
        case ast.Tuple([first, *_]) | ast.BoolOp(_, [first, *_]):
            return _starts_with_a_rule(first)
    return _is_rule(node)
