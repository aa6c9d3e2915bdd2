"""Repair: the fewest rows of a pool that, added to training, make the test set admissible.

An example is *admissible* if training has all its parts under a *collapse*, which says which
addresses and words count as the same. The *pool* is the rows to choose from. Without one, the test
set is the pool, and the result only measures what is missing.

A plan holds the collapse fixed, but adding its rows can change the collapse: a word may get another
most frequent category. So the rules judge the test set again with the rows added, as `coverage`
would. If they admit fewer examples than were planned, another plan is made on top of the first.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain

from logic.analysis.overlap import are_among
from logic.corpus import Corpus, Example, Inventory, Source
from logic.errors import KanlogError
from logic.search.gates import count_admissible, is_steady, refuse_counting
from logic.search.inputs import aimed_at, corpus_of, inputs_of
from logic.search.parts import Parts
from logic.search.repair.plan import RepairPlan, plan_repair
from logic.search.repair.result import Addition, Repair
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
    # The rules, grounded over both sets under this collapse.
    theory = corpora.theory(collapse, criteria)
    source = corpora.test if pool is None else corpus_of(corpora, pool)
    repairer = _Repairer(corpora, theory, examples, source)

    before = count_admissible(theory, examples)
    best: list[Addition] = []
    most_admitted = before
    tried: list[Addition] = []  # the rows of all the plans so far
    needed_by: dict[int, int] = {}  # by a row's line, the examples that need what it first supplies
    while True:
        plan = repairer.plan(tried, None if budget is None else budget - len(tried), search)
        tried = [*tried, *plan.added]
        needed_by.update(plan.needed_by)
        admitted = repairer.admitted_with(tried)
        if admitted > most_admitted:
            best, most_admitted = tried, admitted
        if admitted >= plan.admissible or not plan.added or len(tried) == budget or search.stopped:
            break

    # A proof holds only if adding rows cannot change the collapse.
    # An inventory: the counts of words and categories.
    staying = corpora.train + corpora.test.inventory
    is_as_planned = not search.stopped and most_admitted == plan.admissible
    is_proved = is_as_planned and is_steady(
        theory, staying, staying + source.inventory, same_trees=repairer.is_from_test_set
    )
    return Repair(
        collapse=theory.collapse.name,
        control=theory.collapse.control,
        signature=theory.signature,
        types=types,
        budget=budget,
        examples=len(examples),
        admissible_before=before,
        admissible_after=most_admitted,
        added=best,
        needed_by=needed_by,
        gaps=plan.gaps,
        optimal=is_proved or before == len(examples),
        stopped=search.stopped,
        has_pool=pool is not None,
        from_test_set=len(best) if repairer.is_from_test_set else 0,
        passed_over=len(source.examples) - len(repairer.candidates),
        pool=source,
        inputs=inputs_of(corpora, [collapse], source),
    )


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

    def plan(self, added: Sequence[Addition], budget: int | None, search: Search) -> RepairPlan:
        """The rows to add beside those that are added already."""
        test = self._corpora.test
        if self._pool is test and not added:
            return plan_repair(Parts(self._theory), self._examples, self.candidates, budget, search)
        # `Parts` knows the parts of test examples only, so the pool joins the test set here.
        inventory = test.inventory + self._pool_inventory()
        with self._theory_with(added, inventory, [*test.examples, *self.candidates]) as theory:
            return plan_repair(Parts(theory), self._examples, self.candidates, budget, search)

    def admitted_with(self, added: Sequence[Addition]) -> int:
        """How many of the examples the rules admit once training has these rows too."""
        test = self._corpora.test
        with self._theory_with(added, test.inventory, test.examples) as theory:
            return count_admissible(theory, self._examples)

    def _pool_inventory(self) -> Inventory:
        """The pool's new words keep their categories, but it has no say in those of the others."""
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
