"""The rows to add under a collapse that is held fixed: a greedy proposal, then the solver."""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from logic.corpus import Example
from logic.search.parts import PartNumber, Parts, example_facts, row_facts
from logic.search.runner import Search, gate_rules, summed
from logic.solver.optimize import Choice, Problem
from logic.solver.terms import Compound, facts

#: The parts that an example asks for or a row supplies, among those that training lacks.
Parcel = frozenset[PartNumber]

#: How often a proposal under a budget works out anew what each part is worth.
_REVALUATIONS = 50


class Addition(NamedTuple):
    """A row of the pool, and what it supplies that neither training nor a row above it has."""

    example: Example
    supplies: Sequence[str]


class Gap(NamedTuple):
    """A part that no row of the pool has, and how many test examples need it."""

    part: str
    examples: int


class RepairProblem:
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
        passing = cases.pop(frozenset(), 0)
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
            self._solve(parts.terms, budget, search)

        self.after = passing + self._gain(self._chosen)
        self.added: list[Addition] = []
        supplied: set[PartNumber] = set()
        for parcel in map(self._rows.__getitem__, sorted(self._chosen)):
            supplies = sorted(map(parts.describe, parcel - supplied))
            self.added.append(Addition(first[parcel], supplies))
            supplied |= parcel

    def _gain(self, chosen: Iterable[int]) -> int:
        supplied = frozenset().union(*map(self._rows.__getitem__, chosen))
        return sum(n for case, n in self._cases.items() if case <= supplied)

    def _solve(
        self, terms: Mapping[PartNumber, Compound], budget: int | None, search: Search
    ) -> None:
        def keep(choices: list[Choice]) -> None:
            self._chosen = [row for _, (row,) in choices]
            search.report(f"{len(choices):,} rows admit {self._gain(self._chosen):,} more so far")

        problem = Problem(
            gate_rules(),
            partial(_facts, self._rows, self._cases, terms, budget),
            ["search/chosen_rows.lp", "search/repair.lp"],
            [("trained", 1)],
            [("trained", (row,)) for row in self._chosen],
        )
        search.solve(problem, keep)


def _facts(
    rows: Sequence[Parcel],
    cases: Mapping[Parcel, int],
    terms: Mapping[PartNumber, Compound],
    budget: int | None,
) -> str:
    pool = facts("pooled", zip(range(len(rows)))) + row_facts(dict(enumerate(rows)), terms)
    if budget is None:  # all must pass, as one example with all their parts would
        return pool + example_facts({0: frozenset().union(*cases)}, terms)
    worth = facts("worth", enumerate(cases.values())) + facts("budget", [(budget,)])
    return pool + worth + example_facts(dict(enumerate(cases)), terms)


def _greedy(rows: Sequence[Parcel], cases: Mapping[Parcel, int], budget: int | None) -> list[int]:
    """A proposal: take the row whose new parts are worth most, again and again."""
    if budget is None:
        return list(_by_worth(rows, dict.fromkeys(chain.from_iterable(cases), 1.0)))
    chosen: list[int] = []
    while cases and len(chosen) < budget:
        worth: dict[PartNumber, float] = defaultdict(float)
        for case, examples in cases.items():
            for part in case:  # the nearer an example is to passing, the more its parts are worth
                worth[part] += examples / len(case) ** 3
        step = min(math.ceil(budget / _REVALUATIONS), budget - len(chosen))
        chosen += islice(_by_worth(rows, worth), step)
        supplied = frozenset().union(*map(rows.__getitem__, chosen))
        cases = summed((case - supplied, n) for case, n in cases.items() if not case <= supplied)
    return chosen


def _by_worth(rows: Sequence[Parcel], worth: dict[PartNumber, float]) -> Iterator[int]:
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
