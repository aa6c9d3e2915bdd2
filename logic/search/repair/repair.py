"""Repair: the fewest rows of a pool that, added to training, make the test set admissible."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from logic.analysis.predict.ease import excerpt
from logic.corpus import Corpus, Example, Inventory, Source, tree_key
from logic.errors import KanlogError
from logic.files import StrPath
from logic.presentation import Table, Tabular, marked
from logic.search.parts import Parts
from logic.search.repair.problem import Addition, Gap, RepairProblem
from logic.search.runner import (
    TIME_LIMIT,
    Progress,
    Search,
    Stop,
    aimed_at,
    corpus_of,
    count_admissible,
    inputs_of,
    is_steady,
)
from logic.theory.collapses import CollapseSpec
from logic.theory.corpora import Corpora, theories_over
from logic.theory.theory import Criteria, SignatureKind


@dataclass(frozen=True)
class Repair(Tabular):
    """Rows to add to the training set. The counts are of the examples aimed at."""

    collapse: str
    #: Whether the collapse is too coarse on purpose.
    control: bool
    signature: SignatureKind
    types: Sequence[str]
    budget: int | None
    examples: int
    admissible_before: int
    admissible_after: int
    added: Sequence[Addition] = field(repr=False)
    gaps: Sequence[Gap] = field(repr=False)
    #: Whether it is proved that no rows within the budget admit more, and no fewer admit as many.
    optimal: bool
    stopped: Stop | None
    #: How many of the added rows are test examples. These must then leave the test set.
    from_test_set: int
    pool: Corpus = field(repr=False)
    inputs: Sequence[StrPath] = field(repr=False)

    @property
    def coverage(self) -> float:
        return self.admissible_after / self.examples

    def write(self, path: StrPath) -> None:
        """Copy the added rows to a file, unchanged, but never over an input."""
        self.pool.copy_rows([addition.example.line for addition in self.added], path, self.inputs)

    def tables(self) -> list[Table]:
        added = [
            (self._place(example), excerpt(example), "; ".join(supplies))
            for example, supplies in self.added
        ]
        under = f"under {marked(self.collapse, self.control)} ({self.signature} signatures)"
        tables = [
            Table(f"Rows to add, {under}", ["line", "example", "supplies"], added, left=3),
            Table("What no row of the pool supplies", ["part", "test examples"], self.gaps),
        ]
        return [table for table in tables if table.rows]

    def records(self) -> list[dict[str, Any]]:
        """One for each row to add, by its line in the pool."""
        return [
            {**example.record(), "form": example.form, "supplies": "; ".join(supplies)}
            for example, supplies in self.added
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "collapse": self.collapse,
            "control": self.control,
            "signature": self.signature,
            "types": list(self.types),
            "budget": self.budget,
            "examples": self.examples,
            "admissible_before": self.admissible_before,
            "admissible_after": self.admissible_after,
            "coverage": self.coverage,
            "optimal": self.optimal,
            "stopped": self.stopped,
            "from_test_set": self.from_test_set,
            "added": [
                {
                    **dict(zip(("file", "line"), self.pool.locate(example.line), strict=True)),
                    "sentence": example.sentence,
                    "supplies": list(supplies),
                }
                for example, supplies in self.added
            ],
            "gaps": [gap._asdict() for gap in self.gaps],
        }

    def _place(self, example: Example) -> str:
        file, line = self.pool.locate(example.line)
        several = len(self.pool.inventory.files) > 1
        return f"{os.path.basename(file)}:{line}" if file and several else str(line)


def repair(
    corpora: Corpora,
    collapse: CollapseSpec = "id",
    *,
    signature: SignatureKind | None = None,
    types: str | Iterable[str] = (),
    pool: Source | Corpus | None = None,
    budget: int | None = None,
    time_limit: float = TIME_LIMIT,
    progress: Progress | None = None,
) -> Repair:
    """The fewest rows of `pool` that admit all that it can admit, or the best `budget` of them.

    The pool is the test set unless one is given.
    """
    if budget is not None and budget < 1:
        raise KanlogError("the budget must be at least 1")
    search = Search(corpora, time_limit, progress)
    types, examples = aimed_at(corpora, types)
    theory = corpora.theory(collapse, Criteria(signature))
    rows = corpora.test if pool is None else corpus_of(corpora, pool)
    train, test = corpora.train, corpora.test.inventory
    # The pool's words keep a category, but have no say in those of the study's words.
    known = {word for word, _ in chain(train.categories, test.categories)}
    categories = {k: n for k, n in rows.inventory.categories.items() if k[0] not in known}
    asked = test + replace(rows.inventory, categories=Counter(categories))

    both = [*corpora.test.examples, *rows.examples]
    tried: list[Addition] = []

    def trees() -> Iterable[Example]:
        return chain(corpora.training_trees(), (addition.example for addition in tried))

    def plan_for(train: Inventory, budget: int | None) -> RepairProblem:
        if rows is corpora.test and train is corpora.train:
            return RepairProblem(Parts(theory), examples, rows.examples, budget, search)
        with theories_over(corpora, train, asked, theory.criteria, trees, both) as under:
            return RepairProblem(
                Parts(under(theory.collapse)), examples, rows.examples, budget, search
            )

    before = count_admissible(theory, examples)
    after, added = before, list[Addition]()
    while True:
        plan = plan_for(train, None if budget is None else budget - len(tried))
        tried.extend(plan.added)
        train = train + Inventory.of(addition.example for addition in plan.added)
        with theories_over(
            corpora, train, test, theory.criteria, trees, corpora.test.examples
        ) as under:
            admitted = count_admissible(under(theory.collapse), examples)
        if admitted > after:
            after, added = admitted, tried.copy()
        # New rows can change a word's most frequent category, and so undo part of the plan.
        if admitted >= plan.after or not plan.added or len(tried) == budget or search.stopped:
            break

    staying = corpora.train + test
    steady = before == len(examples) or is_steady(
        theory.collapse, staying, staying + rows.inventory
    )
    return Repair(
        collapse=theory.collapse.name,
        control=theory.collapse.control,
        signature=theory.signature,
        types=types,
        budget=budget,
        examples=len(examples),
        admissible_before=before,
        admissible_after=after,
        added=added,
        gaps=plan.gaps,
        optimal=steady and not search.stopped and after == plan.after,
        stopped=search.stopped,
        from_test_set=len(added) if rows is corpora.test else _among(added, corpora.test.examples),
        pool=rows,
        inputs=inputs_of(corpora, [collapse], rows),
    )


def _among(added: Sequence[Addition], examples: Sequence[Example]) -> int:
    """How many of the rows have the tree of one of the examples."""
    words = {frozenset(example.words) for example, _ in added}
    trees = {tree_key(example) for example in examples if frozenset(example.words) in words}
    return sum(tree_key(example) in trees for example, _ in added)
