"""Repair: the fewest rows of a pool that, added to training, make the test set admissible."""

from __future__ import annotations

import heapq
import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from logic.analysis.parts import Part, Parts, example_facts, row_facts
from logic.analysis.search import (
    TIME_LIMIT,
    Progress,
    Search,
    Stop,
    aimed_at,
    corpus_of,
    count_admissible,
    gate_rules,
    inputs_of,
    is_steady,
    summed,
    theories_over,
)
from logic.collapses import CollapseSpec
from logic.corpus import Corpus, Example, Inventory, Source
from logic.errors import KanlogError
from logic.files import StrPath
from logic.solver.optimize import Choice, Problem
from logic.solver.text import facts
from logic.tabular import Table, Tabular
from logic.theory import Criteria, SignatureKind

if TYPE_CHECKING:
    from logic.study import Study

#: The parts that an example asks for or a row supplies, among those that training lacks.
Parcel = frozenset[Part]

#: How often a proposal under a budget works out anew what each part is worth.
_REVALUATIONS = 50
_SHOWN_CHARACTERS = 70


class Addition(NamedTuple):
    """A row of the pool, and what it supplies that neither training nor a row above it has."""

    example: Example
    supplies: Sequence[str]


class Gap(NamedTuple):
    """A pair or a signature that no row of the pool has, and how many test examples need it."""

    part: str
    examples: int


@dataclass(frozen=True)
class Repair(Tabular):
    """Rows to add to the training set. The counts are of the examples aimed at."""

    collapse: str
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
            (self._place(example), _opening(example), "; ".join(supplies))
            for example, supplies in self.added
        ]
        under = f"under {self.collapse} ({self.signature} signatures)"
        tables = [
            Table(f"Rows to add, {under}", ["line", "example", "supplies"], added, left=3),
            Table("What no row of the pool supplies", ["part", "test examples"], self.gaps),
        ]
        return [table for table in tables if table.rows]

    def to_json(self) -> dict[str, Any]:
        return {
            "collapse": self.collapse,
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


def _opening(example: Example) -> str:
    text = " ".join((example.sentence or example.form).split())
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[: _SHOWN_CHARACTERS - 3]}..."


def repair(
    study: Study,
    collapse: CollapseSpec = "id",
    *,
    signature: SignatureKind = "set",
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
    search = Search(study, time_limit, progress)
    types, examples = aimed_at(study, types)
    theory = study.theory(collapse, Criteria(signature))
    rows = study.test if pool is None else corpus_of(study, pool)
    train, test = study.train, study.test.inventory
    # The pool's words keep a category, but have no say in those of the study's words.
    known = {word for word, _ in chain(train.categories, test.categories)}
    categories = {k: n for k, n in rows.inventory.categories.items() if k[0] not in known}
    asked = test + replace(rows.inventory, categories=Counter(categories))

    plans: list[_Plan] = []
    added: list[Addition] = []
    while True:
        left = None if budget is None else budget - len(added)
        if rows is study.test and not plans:
            plan = _Plan(Parts(theory), examples, rows.examples, left, search)
        else:
            with theories_over(study, train, asked, theory.criteria) as under:
                plan = _Plan(Parts(under(theory.collapse)), examples, rows.examples, left, search)
        plans.append(plan)
        added += plan.added
        train = train + Inventory.of(addition.example for addition in plan.added)
        with theories_over(study, train, test, theory.criteria) as under:
            after = count_admissible(under(theory.collapse), examples)
        # New rows can change a word's most frequent category, and so undo part of the plan.
        if after >= plan.after or not plan.added or len(added) == budget or search.stopped:
            break

    before = plans[0].before if rows is study.test else count_admissible(theory, examples)
    steady = before == len(examples) or is_steady(theory.collapse, train + rows.inventory + test)
    content = attrgetter("words", "shape.addresses")
    tested = set(map(content, study.test.examples))
    return Repair(
        collapse=theory.collapse.name,
        signature=signature,
        types=types,
        budget=budget,
        examples=len(examples),
        admissible_before=before,
        admissible_after=after,
        added=added,
        gaps=plan.gaps,
        optimal=steady and not search.stopped and len(plans) == 1 and after == plan.after,
        stopped=search.stopped,
        from_test_set=sum(content(addition.example) in tested for addition in added),
        pool=rows,
        inputs=inputs_of(study, [collapse], rows),
    )


class _Plan:
    """The best rows to add, with the collapse held as it is."""

    def __init__(
        self,
        parts: Parts,
        examples: Sequence[Example],
        pool: Sequence[Example],
        budget: int | None,
        search: Search,
    ) -> None:
        lacking = parts.lacking
        asks = [parts.of(example) & lacking for example in examples]
        offers = asks if pool is examples else [parts.of(row) & lacking for row in pool]
        cases = Counter(asks)
        self.before = cases.pop(frozenset(), 0)
        offered = frozenset().union(*offers)
        gaps = Counter(part for ask in asks for part in ask - offered)
        self.gaps = sorted(
            (Gap(parts.describe(part), n) for part, n in gaps.items()),
            key=lambda gap: (-gap.examples, gap.part),
        )

        self._cases = {case: n for case, n in cases.items() if case <= offered}
        wanted = frozenset().union(*self._cases)
        first: dict[Parcel, Example] = {}
        for offer, row in zip(offers, pool, strict=True):
            first.setdefault(offer & wanted, row)
        first.pop(frozenset(), None)
        self._rows = list(first)
        self._chosen = _greedy(self._rows, self._cases, None)
        if budget is not None and budget < len(self._chosen):
            self._chosen = _greedy(self._rows, self._cases, budget)
        else:
            budget = None  # it holds nothing back
        with search:
            self._solve(parts.class_of, budget, search)

        self.after = self.before + self._gain(self._chosen)
        self.added: list[Addition] = []
        supplied: set[Part] = set()
        for parcel in map(self._rows.__getitem__, sorted(self._chosen)):
            supplies = sorted(map(parts.describe, parcel - supplied))
            self.added.append(Addition(first[parcel], supplies))
            supplied |= parcel

    def _gain(self, chosen: Iterable[int]) -> int:
        supplied = frozenset().union(*map(self._rows.__getitem__, chosen))
        return sum(n for case, n in self._cases.items() if case <= supplied)

    def _solve(self, class_of: Mapping[Part, Part], budget: int | None, search: Search) -> None:
        def keep(choices: list[Choice]) -> None:
            self._chosen = [row for _, (row,) in choices]
            search.report(f"{len(choices):,} rows admit {self._gain(self._chosen):,} more so far")

        problem = Problem(
            gate_rules(),
            partial(_facts, self._rows, self._cases, class_of, budget),
            ["search/rows.lp", "search/repair.lp"],
            [("trained", 1)],
            [("trained", (row,)) for row in self._chosen],
        )
        search.solve(problem, keep)


def _facts(
    rows: Sequence[Parcel],
    cases: Mapping[Parcel, int],
    class_of: Mapping[Part, Part],
    budget: int | None,
) -> str:
    pool = facts("pooled", zip(range(len(rows)))) + row_facts(dict(enumerate(rows)), class_of)
    if budget is None:  # all must pass, as one example with all their parts would
        return pool + example_facts({0: frozenset().union(*cases)}, class_of)
    worth = facts("worth", enumerate(cases.values())) + facts("budget", [(budget,)])
    return pool + worth + example_facts(dict(enumerate(cases)), class_of)


def _greedy(rows: Sequence[Parcel], cases: Mapping[Parcel, int], budget: int | None) -> list[int]:
    """A proposal: take the row whose new parts are worth most, again and again."""
    if budget is None:
        return list(_by_worth(rows, dict.fromkeys(chain.from_iterable(cases), 1.0)))
    chosen: list[int] = []
    while cases and len(chosen) < budget:
        worth: dict[Part, float] = defaultdict(float)
        for case, examples in cases.items():
            for part in case:  # the nearer an example is to passing, the more its parts are worth
                worth[part] += examples / len(case) ** 3
        step = min(math.ceil(budget / _REVALUATIONS), budget - len(chosen))
        chosen += islice(_by_worth(rows, worth), step)
        supplied = frozenset().union(*map(rows.__getitem__, chosen))
        cases = summed((case - supplied, n) for case, n in cases.items() if not case <= supplied)
    return chosen


def _by_worth(rows: Sequence[Parcel], worth: dict[Part, float]) -> Iterator[int]:
    """Rows, each with the greatest worth that the earlier ones left, until none is left."""

    def key(row: int) -> tuple[float, int]:
        return -sum(worth.get(part, 0) for part in rows[row]), row

    queue = sorted(map(key, range(len(rows))))
    while queue and queue[0][0]:
        promised, row = heapq.heappop(queue)
        if (now := key(row))[0] == promised:
            yield row
            worth.update(dict.fromkeys(rows[row], 0))
        else:
            heapq.heappush(queue, now)
