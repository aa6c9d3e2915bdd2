r"""Rule files as plain data: their statements, what they declare, and their predicates' comments.

`parse` reads a user's text, and `shipped` one of kanlog's own files. Call `parse` in a `Worker`,
since clingo can crash on a user's text.

>>> file = parse("% big(N): it is over nine.\nbig(N) :- size(N), N > 9.", "big.lp")
>>> [(rule.line, rule.source) for rule in file.statements]
[(2, 'big(N) :- size(N), N > 9.')]
>>> file.help[Predicate("big", 1)].text
'it is over nine.'
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from functools import cache, lru_cache

from clingo.ast import AST, ASTType

from logic.errors import RuleError, did_you_mean
from logic.solver.library import rule_path
from logic.solver.marking import statement_of
from logic.solver.source_text import line_of
from logic.solver.statement import CONSTRAINT, Help, Predicate, RuleFile, Statement
from logic.solver.syntax_tree import check_safety, transform, unchecked_trees, user_trees

#: A predicate's comment, `% name(Parameters): meaning`, with any indented lines that continue it.
#: In a shipped file, `%!` marks a main predicate. The others are inner: only steps on the way.
_HELP = re.compile(
    r"^%(?P<main>!?) (?P<name>\w+)(?:\((?P<parameters>[\w, ]*)\))?: (?P<meaning>.*(?:\n%   .*)*)",
    re.MULTILINE,
)
_IGNORED = {ASTType.Comment, ASTType.ShowSignature, ASTType.ShowTerm}


@cache
def shipped(name: str) -> RuleFile:
    """One of our own rule files, such as "kan.lp"."""
    text = rule_path(name).read_text(encoding="utf-8")
    return _rule_file(unchecked_trees(text, name), text, f"rules/{name}", trusted=True)


@lru_cache(maxsize=64)
def parse(text: str, file: str) -> RuleFile:
    """A user's rules, checked for syntax and for unsafe variables."""
    nodes = _with_constants_replaced(user_trees(text, file))
    parsed = _rule_file(nodes, text, file, trusted=False)
    check_safety([node for node in nodes if node.ast_type == ASTType.Rule], file)
    return parsed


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
    """The file that `text` was parsed into. Only kanlog's own files are `trusted`."""
    lines = text.encode().split(b"\n")  # clingo counts columns in bytes
    statements, declared = [], set()
    for node in nodes:
        kind = node.ast_type
        if kind == ASTType.Rule:
            source = _source_of(node, lines)
            # A pool such as p(1;2) is split into a rule for each atom, since clingo prints it in a
            # form that it cannot read. `statement_of` changes the tree, and so gets a copy.
            for rule in map(deepcopy, node.unpool()):
                statements.append(statement_of(rule, file, source, trusted=trusted))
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
        yield predicate, Help(parameters, meaning, file, line_of(match), inner)
