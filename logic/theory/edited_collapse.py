"""A collapse with the rules that a user has typed over it, as one collapse file.

A *collapse* is rule files that say what counts as the same. They derive the *maps* sigma(Address,
Class) and tau(Word, Kind), listed in `EXPORTS`, and perhaps compound(Site, Term), a combination of
words. Each address and word must get one class at most.

Suppose that `sigma(A, mod) :- last(A, "nmod_in").` is typed over the collapse `last`. Both then
give those addresses a class, and the typed rule must win. So the result is:

    typed_sigma(A, mod)      :- last(A, "nmod_in").
    earlier_sigma(A, Label)  :- last(A, Label).
    sigma(X, Class)          :- typed_sigma(X, Class).
    sigma(X, Class)          :- earlier_sigma(X, Class), not typed_sigma(X, _).

A collapse of several files has more to settle. Their helper predicates must not meet, so they are
renamed. And two files may both derive compound(Site, "x") in different senses, so the term is
*tagged* with its file's name: compound(Site, ("parent", "x")). The same goes for involves(Site,
Term, Node), by which a file may tell explanations which nodes a compound is about.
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
    PRECEDENCE_FILE,
    READABLE,
    Collapse,
    tagged_exports,
    tagging_rules,
)
from logic.theory.rule_text import comment, declarations, rule_lines
from logic.theory.sites import SITES

#: In a saved file, the comments above the rules that come from no real file.
_HEADINGS = {
    TYPED: "Typed",
    PRECEDENCE_FILE: "Typed rules come first; the earlier ones decide the rest.",
}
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
    in_force = list(_in_one_namespace(collapse.files, retracted))
    some_are_retracted = len(in_force) < len(list(_in_one_namespace(collapse.files, ())))
    for map_ in EXPORTS:
        if _any_derives(added, map_) and _any_derives(in_force, map_):
            added = [_as_typed(rule, map_) for rule in added]
            in_force = _as_overridden(in_force, map_)
    behind_outputs = _behind_outputs(Program([*added, *in_force]))
    relevant = [rule for rule in added if rule in behind_outputs]
    if not (relevant or some_are_retracted):
        return None
    return (*relevant, *in_force)


def as_text(statements: Sequence[Statement], title: str) -> str:
    """A collapse file with these rules, under a comment for each file that they come from."""
    sections = [comment(title)]
    for file, group in groupby(statements, lambda statement: statement.file):
        sections.append(comment(_HEADINGS.get(file) or f"From {file}") + rule_lines(group))
    return "\n".join(sections) + declarations(statements, GIVEN)


def _any_derives(statements: Sequence[Statement], predicate: Predicate) -> bool:
    return any(predicate in statement.heads for statement in statements)


def _typed(map_: Predicate) -> Predicate:
    return map_._replace(name=f"typed_{map_.name}")


def _earlier(map_: Predicate) -> Predicate:
    return map_._replace(name=f"earlier_{map_.name}")


def _as_typed(rule: Statement, map_: Predicate) -> Statement:
    """An added rule with the map renamed in its head, but not in its body."""
    if map_ not in rule.heads:
        return rule
    if not rule.normal:
        raise RuleError(f"a typed rule for {map_.name} must have one atom as its head")
    before_head, _head, *rest = rule.pattern  # its text, cut at the names of its predicates
    pattern = (before_head, _typed(map_), *rest)
    return rule._replace(pattern=pattern, heads=frozenset([_typed(map_)]))


def _as_overridden(rules: Sequence[Statement], map_: Predicate) -> list[Statement]:
    """The collapse's rules with the map renamed, and the two rules of precedence."""
    precedence = parse.parse(_PRECEDENCE.format(name=map_.name), PRECEDENCE_FILE)
    return [*(rule.renamed({map_: _earlier(map_)}) for rule in rules), *precedence.statements]


def _behind_outputs(program: Program) -> set[Statement]:
    """The rules on which the maps and the compounds depend."""
    # Unless it depends on sites, the places where words combine, compound/2 is only a helper.
    makes_compounds = not program.needs(COMPOUND).isdisjoint(SITES)
    outputs = [*EXPORTS, COMPOUND, INVOLVES] if makes_compounds else [*EXPORTS]
    return set(program.slice(outputs))


def _in_one_namespace(
    files: Sequence[RuleFile], retracted: Collection[Statement]
) -> Iterator[Statement]:
    """The files' rules, fit to stand in one file. If two have a `core`, the second's is `core'`.

    Only the maps, and the corpus's facts in `READABLE`, keep their names for certain. A file's
    compound/2 is always renamed, and `tagging_rules` derive the tagged one from it.
    """
    taken = {*map(_typed, EXPORTS), *map(_earlier, EXPORTS)}
    for file in files:  # the tagged predicates take the plain names
        taken.update(tagged_exports(file))
    for file in files:
        names = {}
        for helper in sorted(file.defines - {*EXPORTS, *READABLE, CONSTRAINT}):
            name = helper
            while name in taken or name in file.defines - {helper}:
                name = name._replace(name=f"{name.name}'")
            names[helper] = name
            taken.add(name)
        yield from (rule.renamed(names) for rule in file.statements if rule not in retracted)
        yield from tagging_rules(file, names)
