"""Which test examples each candidate admits, as the ordinary gates derive it.

A *candidate* is a set of identifications, such as "merge agent and theme" or "merge the words of
category noun". It is turned into a collapse, under which the *gates* ask whether training has each
example's classes, its shape, its words in their classes (its *pairs*), and any combinations of
words that the candidate demands (its *compounds*).

That takes the solver a while, so candidates that differ only in their merged categories are one
*case*. A case is judged twice, with no category merged and with all. The examples that fail at the
gate of pairs are filed under the category of the failing word, and `refused` then puts together any
choice of categories from the two runs. So with nouns merged and verbs not, an example is refused if
one of its verbs stops it in the first run, or one of its nouns in the second.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from logic.search.fit.candidate_collapses import CandidateCollapses
from logic.search.fit.identifications import Candidate, Menu, has_compound, subjects
from logic.solver.database import Database
from logic.solver.sharing import share_out
from logic.theory.corpora import Corpora
from logic.theory.judgement import Judgement, Round
from logic.theory.theory import Criteria, Theory

#: Some test examples, as one bit for each. Sets of indices would make resampling many times slower.
ExampleBits = int

#: Each case leaves rules and atoms (*clutter*) in its solver, which slow it and are never freed. So
#: a solver starts afresh beyond this much clutter or memory.
_MOST_CLUTTER = 170_000
_MOST_MEGABYTES = 400


class _Stops(NamedTuple):
    """The examples that the words of one category stop: in the first run, and in the second."""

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

    A pair holds one word, so its fate depends on one category, and the other gates see no words. A
    compound may join words of two categories, so a candidate that demands one is a case of its own.
    """
    if has_compound(candidate):
        return candidate
    return frozenset(made for made in candidate if made.kind != "category")


class Judge:
    """Asks the solvers about each case once, and keeps the answers.

    A `Database` is one solver, and the `corpora` have several, which judge cases side by side. The
    `menu` has the identifications on offer, and each word's category.
    """

    def __init__(self, corpora: Corpora, criteria: Criteria, menu: Menu) -> None:
        self._corpora, self._criteria, self._menu = corpora, criteria, menu
        self._cases: dict[Candidate, _Refusals] = {}
        self._collapses = CandidateCollapses(menu.files)
        # If the user has edited the gates, any of them may look at words. Then each candidate is a
        # case of its own.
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
        """The examples with these indices. Of four test examples, [0, 2] is 0b1010."""
        digits = ["0"] * len(self._corpora.test.examples)
        for index in indices:
            digits[index] = "1"
        return int("".join(digits), 2)

    def digits(self, examples: ExampleBits) -> str:
        """For each test example in order, "1" if it is among these, and else "0"."""
        return f"{examples:0{len(self._corpora.test.examples)}b}"

    def _case(self, candidate: Candidate) -> Candidate:
        return case_of(candidate) if self._shares_cases else candidate

    def _judge(self, database: Database, case: Candidate) -> _Refusals:
        if database.worker.megabytes() > _MOST_MEGABYTES:
            database.restart()
        database.clear(_MOST_CLUTTER)
        if self._shares_cases and not has_compound(case):
            return self._judge_twice(database, case)
        verdicts = self._judgement(database, case).verdicts
        refused = (index for index, verdict in enumerate(verdicts) if verdict != "admissible")
        return _Refusals(self.bits(refused), by_category={})

    def _judge_twice(self, database: Database, case: Candidate) -> _Refusals:
        """Judge a case with its categories apart, and ask the gate of pairs again with all merged.

        A `Judgement` is the gates under one collapse. A `Round` is one gate's answer for some
        examples: those that it stops.
        """
        apart = self._judgement(database, case)
        # Only the gate of pairs can tell which categories are merged, so it is asked last.
        passing: Sequence[int] = range(len(self._corpora.test.examples))
        stopped: set[int] = set()
        for gate, sort_of_part in apart.gates.items():
            judges_pairs = sort_of_part is apart.quotient.pairs
            if judges_pairs:
                pair_gate = gate
            else:
                stopped.update(apart.round(gate, passing).stopped)
                passing = [index for index in passing if index not in stopped]
        merged = self._judgement(database, case.union(self._menu.categories))
        while_apart = self._by_category(apart.round(pair_gate, passing))
        once_merged = self._by_category(merged.round(pair_gate, passing))
        by_category = {
            category: _Stops(while_apart.get(category, 0), once_merged.get(category, 0))
            for category in while_apart | once_merged
        }
        return _Refusals(self.bits(stopped), by_category)

    def _by_category(self, pair_round: Round) -> dict[str, ExampleBits]:
        """The examples that the gate of pairs stops, under the category of each failing word."""
        # A *position* is the number of one word at one place in a tree, such as "cat" at agent.
        word_at = self._corpora.encoding.test_pairs.words
        positions_of_example, failing_positions = pair_round.sort.carriers, pair_round.failing
        indices = defaultdict(list)
        for index in pair_round.stopped:
            for position in failing_positions.intersection(positions_of_example[index]):
                indices[self._menu.category_of.get(word_at[position], "")].append(index)
        return {category: self.bits(stopped) for category, stopped in indices.items()}

    def _judgement(self, database: Database, candidate: Candidate) -> Judgement:
        collapse = self._collapses.of(candidate, database)
        return Judgement(Theory(database, self._corpora.encoding, collapse, self._criteria))
