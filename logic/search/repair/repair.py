"""Repair: the fewest rows of a pool that, added to training, make the test set admissible.

An example is *admissible* if training has all its parts under a *collapse*, which says which
addresses and words count as the same. The *pool* is the rows to choose from. Without one, the test
set is the pool, and the result only measures what is missing.

A plan holds the collapse fixed, but adding its rows can change the collapse: a word may get another
most frequent category. So the rules judge the test set again with the rows added, as `coverage`
would. If they admit fewer examples than were planned, another plan is made on top of the first.

A `Theory` is the rules over a training set and a test set, under one collapse. An `Inventory`
counts a set's shapes, words and categories, and two of them add up.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from logic.analysis.overlap import are_among
from logic.corpus import Corpus, Example, Inventory, Source
from logic.errors import KanlogError
from logic.search.gates import count_admissible, is_steady, refuse_counting
from logic.search.inputs import aimed_at, corpus_of, inputs_of
from logic.search.parts import Parts
from logic.search.repair.plan import RepairPlan, plan_repair
from logic.search.repair.result import Addition, Gap, Repair
from logic.search.runner import Progress, Search
from logic.theory.collapses import CollapseSpec
from logic.theory.corpora import Corpora, theories_over
from logic.theory.theory import Criteria, Theory


def repair(
    corpora: Corpora,
    collapse: CollapseSpec | None,
    criteria: Criteria,
    *,
    types: str | Iterable[str],
    pool: Source | Corpus | None,
    budget: int | None,
    time_limit: float,
    progress: Progress | None,
) -> Repair:
    """The rows to add, so that the test examples of these `types` pass.

    With no types, all are aimed at. `budget` is the most rows to add; with None, as many as help.
    At the `time_limit`, in seconds, the best rows so far are returned.
    """
    refuse_counting(criteria, "repair")
    if budget is not None and budget < 1:
        raise KanlogError("the budget must be at least 1")
    search = Search(corpora, time_limit, progress)
    types, examples = aimed_at(corpora, types)
    collapse = collapse or corpora.defaults.repair
    theory = corpora.theory(collapse, criteria)
    source = corpora.test if pool is None else corpus_of(corpora, pool)
    repairer = _Repairer(corpora, theory, examples, source)

    before = count_admissible(theory, examples)
    outcome = repairer.best_rows(before, budget, search)
    is_proved = not search.stopped and outcome.is_as_planned and repairer.is_steady()
    return Repair(
        collapse=theory.collapse.name,
        control=theory.collapse.control,
        signature=theory.signature,
        types=types,
        budget=budget,
        examples=len(examples),
        admissible_before=before,
        admissible_after=outcome.admitted,
        added=outcome.added,
        needed_by=outcome.needed_by,
        gaps=outcome.gaps,
        optimal=is_proved or before == len(examples),
        stopped=search.stopped,
        has_pool=pool is not None,
        from_test_set=len(outcome.added) if repairer.is_from_test_set else 0,
        passed_over=len(source.examples) - len(repairer.candidates),
        pool=source,
        inputs=inputs_of(corpora, [collapse], source),
    )


class _BestRows(NamedTuple):
    """The rows that admit the most examples, as the rules judge them."""

    added: Sequence[Addition]
    admitted: int
    #: Whether that is as many as the last plan expected.
    is_as_planned: bool
    #: By its line, how many examples need something that each row is the first to supply.
    needed_by: Mapping[int, int]
    #: The needed parts that no row of the pool has.
    gaps: Sequence[Gap]


class _Repairer:
    """Plans and judges additions from one pool to a study's training set."""

    def __init__(
        self, corpora: Corpora, theory: Theory, examples: Sequence[Example], pool: Corpus
    ) -> None:
        self._corpora, self._theory, self._examples, self._pool = corpora, theory, examples, pool
        test = corpora.test
        self.is_from_test_set = pool is test or pool.examples == test.examples
        #: The rows that may be added. Only a pool that is the test set itself gives test rows.
        self.candidates = pool.examples
        if not self.is_from_test_set:
            marked = zip(pool.examples, are_among(pool.examples, test.examples), strict=True)
            self.candidates = [row for row, is_test_example in marked if not is_test_example]

    def best_rows(self, admitted_before: int, budget: int | None, search: Search) -> _BestRows:
        """Make one plan on top of another, until the rules admit as many as were planned."""
        best: list[Addition] = []
        most_admitted = admitted_before
        added: list[Addition] = []  # the rows of all the plans so far
        needed_by: dict[int, int] = {}
        while True:
            plan = self._plan(added, None if budget is None else budget - len(added), search)
            added = [*added, *plan.added]
            needed_by.update(plan.needed_by)
            admitted = self._admitted_with(added)
            if admitted > most_admitted:
                best, most_admitted = added, admitted
            can_go_on = plan.added and len(added) != budget and not search.stopped
            if admitted >= plan.admissible or not can_go_on:
                is_as_planned = most_admitted == plan.admissible
                return _BestRows(best, most_admitted, is_as_planned, needed_by, plan.gaps)

    def is_steady(self) -> bool:
        """Whether no rows of the pool can change the collapse. Only then does a proof hold."""
        staying = self._corpora.train + self._corpora.test.inventory
        every = staying + self._pool.inventory
        return is_steady(self._theory, staying, every, same_trees=self.is_from_test_set)

    def _plan(self, added: Sequence[Addition], budget: int | None, search: Search) -> RepairPlan:
        """The rows to add beside those that are added already."""
        test = self._corpora.test
        if self._pool is test and not added:
            return plan_repair(Parts(self._theory), self._examples, self.candidates, budget, search)
        # `Parts` knows the parts of test examples only, so the pool joins the test set here.
        inventory = test.inventory + self._pool_inventory()
        with self._theory_with(added, inventory, [*test.examples, *self.candidates]) as theory:
            return plan_repair(Parts(theory), self._examples, self.candidates, budget, search)

    def _admitted_with(self, added: Sequence[Addition]) -> int:
        """How many of the examples the rules admit once training has these rows too."""
        test = self._corpora.test
        with self._theory_with(added, test.inventory, test.examples) as theory:
            return count_admissible(theory, self._examples)

    def _pool_inventory(self) -> Inventory:
        """The pool's counts, with categories only for the words that the study does not have.

        Otherwise rows that are never added could change a word's most frequent category.
        """
        study = chain(self._corpora.train.categories, self._corpora.test.inventory.categories)
        known = {word for word, _ in study}
        categories = self._pool.inventory.categories.items()
        new = {(word, category): n for (word, category), n in categories if word not in known}
        return replace(self._pool.inventory, categories=Counter(new))

    @contextmanager
    def _theory_with(
        self, added: Sequence[Addition], test: Inventory, test_examples: Sequence[Example]
    ) -> Iterator[Theory]:
        """The theory over training with some rows added, and over this test set."""
        corpora, rows = self._corpora, [addition.example for addition in added]
        train, criteria = corpora.train + Inventory.of(rows), self._theory.criteria

        def train_trees() -> Iterable[Example]:
            return chain(corpora.training_trees(), rows)

        with theories_over(corpora, train, test, criteria, train_trees, test_examples) as under:
            yield under(self._theory.collapse)
