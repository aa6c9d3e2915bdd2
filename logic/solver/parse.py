"""Parsing and checking rule files.

`parse` turns a user's text into statements, and `shipped` does so for kanlog's own files. Call
`parse` in a `Worker`, since clingo can crash on a user's text.

To find the predicates in a rule's text, each one's name is wrapped in a random mark in the syntax
tree (`mark`). The tree is then printed, and the text is cut at the marks (`marked`).
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from functools import cache, lru_cache
from typing import Any

import clingo
from clingo import ast
from clingo.ast import AST, ASTType, Sign

from logic.errors import RuleError, did_you_mean
from logic.solver.library import rule_path
from logic.solver.statement import CONSTRAINT, Help, Predicate, RuleFile, RulePattern, Statement

#: Random, so that no user's text can hold it.
_MARK = f"<{os.urandom(8).hex()}>"
_MARKED_PREDICATE = re.compile(rf"{_MARK}([^/]+)/(\d+){_MARK}")

_STRING_OR_COMMENT = r'"(?:[^"\\\n]|\\["\\n])*"|%\*.*?\*%|%[^\n]*'
_QUOTED = re.compile(_STRING_OR_COMMENT, re.DOTALL)
# The next two first try to match a string or a comment, and so pass over what is inside one.
_FORBIDDEN = re.compile(
    rf"{_STRING_OR_COMMENT}|(?P<forbidden>#script|#include|@|[^\t\n\r -~])", re.DOTALL
)
_LONG_INTEGER = re.compile(
    rf"{_STRING_OR_COMMENT}|(?P<minus>-?)(?<![\w'])"
    r"(?P<digits>0x[\da-fA-F]{8,}|0o[0-7]{11,}|0b[01]{32,}|[1-9]\d{9,})",
    re.DOTALL,
)

#: A predicate's comment, `% name(Parameters): meaning`, with any indented lines that continue it.
_HELP = re.compile(
    r"^%(?P<main>!?) (?P<name>\w+)(?:\((?P<parameters>[\w, ]*)\))?: (?P<meaning>.*(?:\n%   .*)*)",
    re.MULTILINE,
)
_CLINGO_MESSAGE = re.compile(
    r"<(?:string|block)>:(?P<line>\d+):\d+[-\d:]*: (?:error|info|warning): (?P<cause>.*)"
)
_UNSAFE_VARIABLE = re.compile(r"note: '([A-Z_][\w']*)' is unsafe")
_IGNORED = {ASTType.Comment, ASTType.ShowSignature, ASTType.ShowTerm}
_REFUSED = {
    "#script": "#script is not allowed: a rule file holds rules only",
    "#include": "#include is not allowed: keep the rules in one file",
    "@": "external functions (@) are not allowed: a rule file holds rules only",
}


@cache
def shipped(name: str) -> RuleFile:
    """One of our own rule files, such as "kan.lp"."""
    text = rule_path(name).read_text(encoding="utf-8")
    return _rule_file(_syntax(text, name), text, f"rules/{name}", trusted=True)


@lru_cache(maxsize=64)
def parse(text: str, file: str) -> RuleFile:
    """A user's rules, checked for syntax and for unsafe variables."""
    nodes = _with_constants_replaced(syntax(text, file))
    parsed = _rule_file(nodes, text, file, trusted=False)
    check_safety([node for node in nodes if node.ast_type == ASTType.Rule], file)
    return parsed


def syntax(text: str, file: str) -> list[AST]:
    """The syntax trees of a user's text, which may neither run code nor read other files."""
    _refuse_forbidden(text, file)
    _refuse_long_integers(text, file)
    return _syntax(text, file)


def _refuse_forbidden(text: str, file: str) -> None:
    for match in _FORBIDDEN.finditer(text):
        forbidden = "\0" if "\0" in match[0] else match["forbidden"]  # no string may hold a NUL
        if forbidden:
            raise RuleError(
                _REFUSED.get(forbidden, f"unexpected character {forbidden!r}"),
                file=file,
                line=_line_of(match),
                hint=None if forbidden in _REFUSED else 'text goes in straight double quotes: "so"',
            )


def _refuse_long_integers(text: str, file: str) -> None:
    """clingo would wrap such an integer round without a word."""
    for match in _LONG_INTEGER.finditer(text):
        digits = match["digits"]
        greatest = 2**31 if match["minus"] else 2**31 - 1
        if digits and (len(digits) > 99 or int(digits, 0) > greatest):
            raise RuleError(
                f"{match[0][:40]} does not fit in clingo's 32-bit integers",
                file=file,
                line=_line_of(match),
                hint="the greatest is 2147483647; put a longer number in quotes, as a string",
            )


def _line_of(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1


def uncommented(text: str) -> str:
    """The text without its comments."""
    return _QUOTED.sub(lambda match: match[0] if match[0].startswith('"') else "", text)


def bare(text: str) -> str:
    """The text without its comments, and with its strings emptied."""
    return _QUOTED.sub('""', uncommented(text))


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
        check_safety(_syntax(text, ""), "")
    except RuleError:
        return False
    return True


def check_defined(statements: Iterable[Statement], known: Iterable[Predicate]) -> None:
    """Raise if a rule reads a predicate that nothing defines, for it is most likely misspelt."""
    known = set(known) - {CONSTRAINT}
    for statement in statements:
        for predicate in sorted(statement.reads - known):
            hint = did_you_mean(str(predicate), sorted(map(str, known)))
            raise RuleError(
                f"{predicate} is not defined",
                file=statement.file,
                line=statement.line,
                hint=hint or f"if it is meant to be empty, declare it: #defined {predicate}.",
            )


def marked(node: AST) -> RulePattern:
    """The pattern of a node whose predicates `mark` has marked."""
    # The pieces are text, name, arity, text, name, arity, …, text.
    pieces = _MARKED_PREDICATE.split(str(node))
    pattern: list[str | Predicate] = [pieces[0]]
    for name, arity, text in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        pattern += [Predicate(name, int(arity)), text]
    return tuple(pattern)


def mark(literal: AST) -> list[Predicate]:
    """Mark the predicates in a head or body literal, in place, and list them."""
    predicates = []
    for function in atoms(literal):
        predicate = Predicate(function.name, len(function.arguments))
        function.name = f"{_MARK}{predicate}{_MARK}"
        predicates.append(predicate)
    return predicates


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


def statement(rule: AST, file: str, source: str, *, trusted: bool = False) -> Statement:
    """A rule as plain data. This marks the rule's atoms in place."""
    line = rule.location.begin.line
    reads: set[Predicate] = set()
    tests: set[Predicate] = set()
    try:
        normal = is_positive_atom(rule.head)
        heads, conditions = (mark(rule.head), []) if normal else _mark_open_head(rule.head)
        tests.update(conditions)
        for literal in rule.body:
            if is_positive_atom(literal):
                reads.update(mark(literal))
            else:
                tests.update(mark(literal))
    except RuleError as error:
        error.file, error.line = file, line
        raise
    return Statement(
        pattern=marked(rule),
        heads=frozenset(heads or [CONSTRAINT]),
        reads=frozenset(reads | tests),
        tests=frozenset(tests),
        normal=normal,
        file=file,
        line=line,
        source=source,
        trusted=trusted,
    )


def transform(node: AST, replace: Callable[[AST], AST | None]) -> AST:
    """A copy of a tree with `replace(node)` for each node, where that is not None."""

    class Replacing(ast.Transformer):
        def visit(self, ast: AST, *args: Any, **kwargs: Any) -> AST:
            return replace(ast) or ast.update(**self.visit_children(ast))

    return Replacing()(node)


def _mark_open_head(head: AST) -> tuple[list[Predicate], list[Predicate]]:
    """What a choice, a disjunction or a constraint may derive, and what it only reads."""
    if head.ast_type in (ASTType.Literal, ASTType.TheoryAtom):
        return [], mark(head)
    heads: list[Predicate] = []
    conditions: list[Predicate] = []
    for element in head.elements:
        if element.ast_type == ASTType.HeadAggregateElement:
            element = element.condition
        if is_positive_atom(element.literal):
            heads += mark(element.literal)
        else:
            conditions += mark(element.literal)
        conditions += [predicate for literal in element.condition for predicate in mark(literal)]
    return heads, conditions


def _syntax(text: str, file: str) -> list[AST]:
    """The syntax trees of a text, without the checks that a user's text needs."""
    nodes: list[AST] = []
    messages: list[str] = []
    try:
        ast.parse_string(text, nodes.append, logger=lambda _, message: messages.append(message))
    except RuntimeError as error:
        located = _located(messages[0] if messages else str(error), file)
        located.line = min(located.line or 1, text.rstrip().count("\n") + 1)
        raise located from None
    return nodes[1:]  # the first is the implicit "#program base."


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


def _with_constants_replaced(nodes: list[AST]) -> list[AST]:
    """Apply `#const` here, so that one file's constants never reach another's rules."""
    constants = {node.name: node.value for node in nodes if node.ast_type == ASTType.Definition}

    def expand(node: AST, open_names: frozenset[str] = frozenset()) -> AST | None:
        """`open_names` are being expanded already, and stay as they are inside their own value."""
        name = str(node) if node.ast_type == ASTType.SymbolicTerm else ""
        if name not in constants or name in open_names:
            return None
        return transform(constants[name], lambda inner: expand(inner, open_names | {name}))

    rest = [node for node in nodes if node.ast_type != ASTType.Definition]
    return [transform(node, expand) for node in rest] if constants else rest


def _rule_file(nodes: Iterable[AST], text: str, file: str, *, trusted: bool) -> RuleFile:
    lines = text.encode().split(b"\n")  # clingo counts columns in bytes
    statements, declared = [], set()
    for node in nodes:
        kind = node.ast_type
        if kind == ASTType.Rule:
            source = _source_of(node, lines)
            # clingo prints a pool of atoms in a form that it cannot read, and marking needs a copy.
            for rule in map(deepcopy, node.unpool()):
                statements.append(statement(rule, file, source, trusted=trusted))
        elif kind == ASTType.Defined:
            declared.add(Predicate(node.name, node.arity))
        elif kind not in _IGNORED and str(node) != "#program base.":
            raise RuleError(
                f"only rules, facts, constraints and #const are allowed here, not: {node}",
                file=file,
                line=node.location.begin.line,
            )
    return RuleFile(file, tuple(statements), frozenset(declared), dict(_help(text, file, trusted)))


def _source_of(node: AST, lines: list[bytes]) -> str:
    """The text that a node was parsed from."""
    begin, end = node.location
    its_lines = lines[begin.line - 1 : end.line]
    its_lines[-1] = its_lines[-1][: end.column - 1]
    its_lines[0] = its_lines[0][begin.column - 1 :]
    return b"\n".join(its_lines).decode(errors="replace")


def _help(text: str, file: str, is_shipped: bool) -> Iterator[tuple[Predicate, Help]]:
    """Each predicate that has a comment, with that comment."""
    for match in _HELP.finditer(text):
        parameters = tuple(re.findall(r"\w+", match["parameters"] or ""))
        meaning = " ".join(match["meaning"].replace("\n%", " ").split())
        inner = is_shipped and not match["main"]
        predicate = Predicate(match["name"], len(parameters))
        yield predicate, Help(parameters, meaning, file, _line_of(match), inner)
