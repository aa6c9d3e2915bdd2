"""Which test examples each candidate admits, as the ordinary gates derive it.

A *candidate* is a set of identifications, such as "merge agent and theme" or "merge the words of
category noun". It is turned into a collapse, under which the *gates* ask whether training has each
example's classes, its shape, its words in their classes (its *pairs*), and any combinations of
words.

That takes the solver a while, so candidates that differ only in their merged categories are one
*case*. A case is judged twice, with no category merged and with all. The examples that fail at the
gate of pairs are filed under the category of the failing word, and `refused` then puts together any
choice of categories from the two runs.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from logic.search.fit.collapse_file import base_files, facts_of, rules_of
from logic.search.fit.identifications import COMPOUNDS, Candidate, Menu, subjects
from logic.solver import parse
from logic.solver.database import Database
from logic.solver.sharing import share_out
from logic.solver.statement import RuleFile, given
from logic.theory.collapses import Collapse, link
from logic.theory.corpora import Corpora
from logic.theory.judgement import Judgement, Round
from logic.theory.theory import Criteria, Theory

#: Some test examples, as one bit for each. Sets of indices would make resampling many times slower.
ExampleBits = int

_NAME = "the fitted collapse"
#: clingo slows with each step and frees no symbol, so a solver starts afresh beyond these.
_MOST_CLUTTER = 170_000
_MOST_MEGABYTES = 400


class _Stops(NamedTuple):
    """The examples that the words of one category stop."""

    while_apart: ExampleBits
    once_merged: ExampleBits


class _Refusals(NamedTuple):
    """The examples that the candidates of one case do not admit."""

    #: Whichever categories are merged.
    always: ExampleBits
    #: Words without a category are under "".
    by_category: dict[str, _Stops]


def case_of(candidate: Candidate) -> Candidate:
    """What the solver must be asked about. Candidates with one case cost no more than one.

    A class, a signature or an arrangement holds no kind of word, and a pair holds one. So two runs,
    with no category merged and with all, have the parts of every choice of categories. A compound
    joins kinds, so a candidate that demands one is a case of its own.
    """
    if subjects(candidate, "compound"):
        return candidate
    return frozenset(made for made in candidate if made.kind != "category")


class Judge:
    """Asks the solvers about each case once."""

    def __init__(self, corpora: Corpora, criteria: Criteria, menu: Menu) -> None:
        self._corpora, self._criteria, self._menu = corpora, criteria, menu
        self._cases: dict[Candidate, _Refusals] = {}
        self._parsed: dict[str, RuleFile] = {}
        # An edited gate may look at a word anywhere, and then each candidate is judged alone.
        self._shares_cases = corpora.theory("id", criteria).is_unedited

    def judge_all(self, candidates: Iterable[Candidate]) -> None:
        """Judge those whose case is new."""
        new = sorted(set(map(self._case, candidates)) - self._cases.keys(), key=sorted)
        judged = share_out(self._corpora.databases, self._judge, new)
        self._cases.update(zip(new, judged, strict=True))

    def refused(self, candidate: Candidate) -> ExampleBits:
        """The examples that fail some gate under a candidate that has been judged."""
        refused, by_category = self._cases[self._case(candidate)]
        merged = subjects(candidate, "category")
        for category, stops in by_category.items():
            refused |= stops.once_merged if category in merged else stops.while_apart
        return refused

    def bits(self, indices: Iterable[int]) -> ExampleBits:
        """The examples with these indices. The first of the test set has the highest bit."""
        digits = ["0"] * len(self._corpora.test.examples)
        for index in indices:
            digits[index] = "1"
        return int("".join(digits), 2)

    def digits(self, examples: ExampleBits) -> str:
        """A 0 or a 1 for each test example."""
        return f"{examples:0{len(self._corpora.test.examples)}b}"

    def _case(self, candidate: Candidate) -> Candidate:
        return case_of(candidate) if self._shares_cases else candidate

    def _judge(self, database: Database, case: Candidate) -> _Refusals:
        if database.worker.megabytes() > _MOST_MEGABYTES:
            database.restart()
        database.clear(_MOST_CLUTTER)
        apart = self._judgement(database, case)  # a shared case has no category merged
        if subjects(case, "compound") or not self._shares_cases:
            verdicts = enumerate(apart.verdicts)
            return _Refusals(self.bits(n for n, verdict in verdicts if verdict != "admissible"), {})

        # Only the gate of pairs can tell which categories are merged, so it is asked last.
        passing: Sequence[int] = range(len(self._corpora.test.examples))
        stopped: set[int] = set()
        for gate, sort in apart.gates.items():
            if sort is apart.quotient.pairs:
                pair_gate = gate
            else:
                stopped.update(apart.round(gate, passing).stopped)
                passing = [index for index in passing if index not in stopped]
        merged = self._judgement(database, case.union(self._menu.categories))
        before, after = (self._by_category(j.round(pair_gate, passing)) for j in (apart, merged))
        return _Refusals(
            self.bits(stopped),
            {name: _Stops(before.get(name, 0), after.get(name, 0)) for name in before | after},
        )

    def _by_category(self, of_pairs: Round) -> dict[str, ExampleBits]:
        """The examples that stop in this round, under the category of each failing word."""
        # A *carrier* is here the number of one (address, word) of the test set.
        words, carriers = self._corpora.encoding.test_pairs.words, of_pairs.sort.carriers
        indices = defaultdict(list)
        for index in of_pairs.stopped:
            for carrier in of_pairs.failing.intersection(carriers[index]):
                indices[self._menu.category_of.get(words[carrier], "")].append(index)
        return {category: self.bits(stopped) for category, stopped in indices.items()}

    def _judgement(self, database: Database, candidate: Candidate) -> Judgement:
        collapse = self._collapse(database, candidate)
        return Judgement(Theory(database, self._corpora.encoding, collapse, self._criteria))

    def _collapse(self, database: Database, candidate: Candidate) -> Collapse:
        """A collapse that means the same as the file that `collapse_text` writes.

        Shipped files are linked as they are where possible, since only then do shortcuts apply. The
        candidate's merges and categories go in as facts.
        """
        chosen = {made: each for made, each in self._menu.files.items() if made in candidate}
        to_unite = {made: each for made, each in chosen.items() if each.name not in COMPOUNDS}
        if to_unite:
            files = [self._parse(database, rules_of(candidate, to_unite))]
        else:
            files = list(map(database.shipped, base_files(candidate)))
        files += (file for made in chosen if made not in to_unite for file in chosen[made].files)
        collapse = link(_NAME, files)
        # Each fact goes to the file that declares its predicate.
        owners = {p: p._replace(scope=file.name) for file in files for p in file.declared}
        stated = [s for name, rows in facts_of(candidate).items() for s in given(name, rows)]
        facts = (statement.renamed(owners) for statement in stated)
        return collapse._replace(statements=(*collapse.statements, *facts))

    def _parse(self, database: Database, text: str) -> RuleFile:
        if text not in self._parsed:
            with database.lock:
                self._parsed[text] = database.worker.call(parse.parse, text, _NAME)
        return self._parsed[text]
