"""Some identifications as one ordinary collapse file.

An *identification* is one thing that a fitted model treats alike, such as two labels or the words
of a category, or else a whole rule file. A *candidate* is a set of them. A collapse file derives
sigma (classes of addresses), tau (kinds of words) and perhaps compound (combinations of words).

The file has the *base* rules of rules/search/fit/, facts for the chosen identifications, such as
`merged("agent", "theme").`, and a copy of each chosen file. If a chosen file derives sigma too, its
own becomes sigma_1, the base's becomes sigma_0, and two more rules unite them:

    sigma(Thing, (1, Value)) :- sigma_1(Thing, Value).
    sigma(Thing, (0, Value)) :- sigma_0(Thing, Value), not sigma_1(Thing, _).
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from logic.search.fit.identifications import LAST, Candidate, Identification
from logic.solver.library import rule_path
from logic.solver.statement import Predicate
from logic.solver.terms import Row, facts
from logic.theory.collapses import COMPOUND, EXPORTS, GIVEN, Collapse
from logic.theory.rule_text import comment, declarations, rule_lines

#: For each kind of identification that is stated as a fact, the fact's predicate.
_FACTS = {"merge": "merged", "repeats": "repeats_forgotten", "category": "words_alike"}
#: Loading a collapse renames its sigma and tau. For those and for compound, this has the predicate
#: as it is in the loaded rules, with the name that it has in a file.
_EXPORTED = {inner: export.name for export, inner in EXPORTS.items()} | {COMPOUND: COMPOUND.name}


def collapse_text(
    candidate: Candidate, files: Mapping[Identification, Collapse], about: str
) -> str:
    """A file that needs no other.

    `files` has the loaded rules of each file on offer. `about` becomes the comment at the top.
    """
    stated = "".join(facts(name, rows) for name, rows in facts_of(candidate).items())
    return "\n".join(filter(None, [comment(about), stated, rules_of(candidate, files)]))


def facts_of(candidate: Candidate) -> dict[str, list[Row]]:
    """The facts that stand for its identifications, by predicate."""
    rows = defaultdict(list)
    for kind, subjects in sorted(candidate):
        if kind in _FACTS:
            rows[_FACTS[kind]].append(subjects)
    return rows


def base_files(candidate: Candidate) -> tuple[str, str]:
    """The shipped files that read those facts: one derives sigma, and the other tau."""
    return f"search/fit/{'last' if LAST in candidate else 'paths'}.lp", "search/fit/words.lp"


def rules_of(candidate: Candidate, files: Mapping[Identification, Collapse]) -> str:
    """All but the facts. A chosen file decides the addresses and words that it maps."""
    base = "\n".join(rule_path(name).read_text("utf-8") for name in base_files(candidate))
    chosen = [collapse for identification, collapse in files.items() if identification in candidate]
    sections = [_included(collapse, number) for number, collapse in enumerate(chosen, 1)]
    for export, name in _EXPORTED.items():
        numbers = [n for n, collapse in enumerate(chosen, 1) if _derives(collapse, export)]
        if not numbers:
            continue
        base, uses_in_base = re.subn(rf"\b{name}\(", f"{name}_0(", base)
        if uses_in_base:  # the base's own sigma or tau is number 0, and yields to all the others
            numbers.append(0)
        sections.append("".join(_united(name, numbers)))
    return "\n".join([base, *sections])


def _derives(collapse: Collapse, predicate: Predicate) -> bool:
    return any(predicate in rule.heads for rule in collapse.statements)


def _included(collapse: Collapse, number: int) -> str:
    """A collapse's rules, with its own predicates numbered so that they meet no others."""
    scopes = [file.name for file in collapse.files]

    def name(predicate: Predicate) -> str:
        # A helper predicate's `scope` is the name of its file. It gets a prime for that file's
        # place: `core` in the second file of collapse 1 becomes core''1.
        if predicate.scope:
            return predicate.name + "'" * (scopes.index(predicate.scope) + 1) + str(number)
        return f"{_EXPORTED[predicate]}_{number}" if predicate in _EXPORTED else predicate.name

    rules = collapse.statements
    heading = comment(f"From {collapse.name}.")
    return heading + declarations(rules, GIVEN, name) + rule_lines(rules, name)


def _united(name: str, numbers: Sequence[int]) -> Iterator[str]:
    """The rules for `name` from its numbered forms.

    Compounds add up. For sigma and tau, the first form that maps an address or a word decides it.
    The value is tagged with that form's number, so that two files share no class by accident.
    """
    for turn, number in enumerate(numbers):
        if name == COMPOUND.name:  # needs no tag, as each Term already holds its file's name
            yield f"{name}(Site, Term) :- {name}_{number}(Site, Term).\n"
        else:
            unless = "".join(f", not {name}_{earlier}(Thing, _)" for earlier in numbers[:turn])
            yield f"{name}(Thing, ({number}, Value)) :- {name}_{number}(Thing, Value){unless}.\n"
