"""A collapse with the rules that a user has typed over it, as one collapse file.

A collapse file derives sigma(Address, Class) and tau(Word, Kind), its *exports*, and perhaps
compound(Site, Term). Each address and word must get one class at most.

Suppose that `sigma(A, mod) :- last(A, "nmod_in").` is typed over the collapse `last`. Both then
give those addresses a class, and the typed rule must win. So its head becomes `typed_sigma`, the
collapse's `sigma` becomes `earlier_sigma`, and two rules of precedence derive `sigma` from them.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from logic.errors import RuleError
from logic.solver import parse
from logic.solver.interactive.session import TYPED
from logic.solver.program import Program
from logic.solver.statement import CONSTRAINT, Predicate, RuleFile, Statement
from logic.theory.collapses import (
    COMPOUND,
    EXPORTS,
    GIVEN,
    INVOLVES,
    READABLE,
    Collapse,
    tagged_exports,
    tagging_rules,
)
from logic.theory.rule_text import comment, declarations, rule_lines
from logic.theory.sites import SITES

#: The file name that the rules of precedence are given.
_GLUE = "precedence"
_HEADINGS = {TYPED: "Typed", _GLUE: "Typed rules come first; the earlier ones decide the rest."}
_PRECEDENCE = """
{name}(X, Class) :- typed_{name}(X, Class).
{name}(X, Class) :- earlier_{name}(X, Class), not typed_{name}(X, _).
"""


def edited(
    collapse: Collapse, added: Sequence[Statement], retracted: Collection[Statement]
) -> tuple[Statement, ...] | None:
    """The rules behind sigma, tau and compound after the changes, or None if they stay as they are.

    Added rules share the collapse's own predicates, so `core("xcomp").` extends `arg`.
    """
    original = list(_in_one_namespace(collapse.files, retracted))
    beneath = original  # the rules that the added ones override
    for export in EXPORTS:
        if _any_derives(added, export) and _any_derives(beneath, export):
            earlier = {export: export._replace(name=f"earlier_{export.name}")}
            beneath = [statement.renamed(earlier) for statement in beneath]
            beneath += parse.parse(_PRECEDENCE.format(name=export.name), _GLUE).statements
            added = [_as_typed(statement, export) for statement in added]
    program = Program([*added, *beneath])
    makes_compounds = not program.needs(COMPOUND).isdisjoint(SITES)
    outputs = [*EXPORTS, COMPOUND, INVOLVES] if makes_compounds else [*EXPORTS]
    behind_outputs = set(program.slice(outputs))
    relevant = [statement for statement in added if statement in behind_outputs]
    some_retracted = len(original) < len(list(_in_one_namespace(collapse.files, ())))
    return (*relevant, *beneath) if relevant or some_retracted else None


def as_text(statements: Sequence[Statement], title: str) -> str:
    """A collapse file with these rules."""
    sections = [comment(title)]
    for file, group in groupby(statements, lambda statement: statement.file):
        sections.append(comment(_HEADINGS.get(file) or f"From {file}") + rule_lines(group))
    return "\n".join(sections) + declarations(statements, GIVEN)


def _any_derives(statements: Sequence[Statement], predicate: Predicate) -> bool:
    return any(predicate in statement.heads for statement in statements)


def _as_typed(statement: Statement, export: Predicate) -> Statement:
    """The statement with its head, but not its body, renamed."""
    if export not in statement.heads:
        return statement
    if not statement.normal:
        raise RuleError(f"a typed rule for {export.name} must have one atom as its head")
    typed = export._replace(name=f"typed_{export.name}")
    before_head, _, *rest = statement.pattern
    pattern = (before_head, typed, *rest)
    return statement._replace(pattern=pattern, heads=frozenset([typed]))


def _in_one_namespace(
    files: Sequence[RuleFile], retracted: Collection[Statement]
) -> Iterator[Statement]:
    """The files' statements. A private predicate whose name is taken gets a prime, as in core'."""
    taken = {
        Predicate(f"{layer}_{export.name}", 2)
        for export in EXPORTS
        for layer in ("typed", "earlier")
    }
    taken.update(*map(tagged_exports, files))
    for file in files:
        names = {}
        for predicate in sorted(file.defines - {*EXPORTS, *READABLE, CONSTRAINT}):
            free = predicate
            while free in taken or (free != predicate and free in file.defines):
                free = free._replace(name=f"{free.name}'")
            names[predicate] = free
            taken.add(free)
        yield from (rule.renamed(names) for rule in file.statements if rule not in retracted)
        yield from tagging_rules(file, names)
