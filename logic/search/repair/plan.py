"""The rows to add under a collapse that is held fixed: a greedy proposal, then the solver.

A *collapse* says which words and which *addresses* (paths from a tree's root) count as the same.

A *part* is one thing that training must have for an example to be admissible, such as a word in a
class of addresses. The *pool* is the rows that may be added, so this is a set-cover problem.

Only the parts that training lacks matter here. A test example *needs* some of them, and a row of
the pool *offers* some. The example passes once the chosen rows offer all that it needs.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from logic.corpus import Example
from logic.search.counting import holders_of, summed
from logic.search.gates import gate_rules
from logic.search.parts import PartNumber, Parts, example_facts, row_facts
from logic.search.repair.result import Addition, Gap
from logic.search.runner import Search
from logic.solver.optimize import Choice, Problem
from logic.solver.terms import Compound, facts

#: What an example needs, or what a row offers.
PartSet = frozenset[PartNumber]
#: Each distinct need, with the number of test examples that have it.
Needs = Mapping[PartSet, int]

#: How often a proposal under a budget works out anew what each part is worth.
_REVALUATIONS = 50


class RepairPlan(NamedTuple):
    """The best rows that were found."""

    added: Sequence[Addition]
    #: By its line, how many examples need something that each row is the first to supply.
    needed_by: Mapping[int, int]
    #: How many examples are admissible with them, if adding them leaves the collapse as it is.
    admissible: int
    gaps: Sequence[Gap]  # the needed parts that no row of the pool offers


def plan_repair(
    parts: Parts,
    examples: Sequence[Example],
    pool: Sequence[Example],
    budget: int | None,
    search: Search,
) -> RepairPlan:
    """The fewest rows that admit all that the pool can admit, or else the best `budget` rows."""
    lacking = parts.lacking
    needs = [parts.of(example) & lacking for example in examples]
    offers = needs if pool is examples else [parts.of(row) & lacking for row in pool]
    offered = _union(offers)
    can_be_met = Counter(need for need in needs if need and need <= offered)

    # Rows that offer the same of what is wanted are interchangeable, so the first stands for all.
    wanted = _union(can_be_met)
    first_row: dict[PartSet, Example] = {}
    for offer, row in zip(offers, pool, strict=True):
        if useful := offer & wanted:
            first_row.setdefault(useful, row)

    added, needed_by = [], {}
    examples_needing = holders_of(needs)  # for each part, the indices of the examples
    supplied: set[PartNumber] = set()
    for offer in _choose(list(first_row), can_be_met, parts.terms, budget, search):
        row, new = first_row[offer], offer - supplied
        added.append(Addition(row, sorted(parts.describe(part, row) for part in new)))
        needed_by[row.line] = len({index for part in new for index in examples_needing[part]})
        supplied |= offer
    # For each part that is not on offer, the examples that need it.
    unmet = Counter(part for need in needs for part in need - offered)
    gaps = [
        Gap(parts.describe(part, examples[min(examples_needing[part])]), count)
        for part, count in unmet.items()
    ]
    return RepairPlan(
        added=added,
        needed_by=needed_by,
        admissible=sum(need <= supplied for need in needs),
        gaps=sorted(gaps, key=lambda gap: (-gap.examples, gap.part)),
    )


def _choose(
    offers: Sequence[PartSet],
    needs: Needs,
    terms: Mapping[PartNumber, Compound],
    budget: int | None,
    search: Search,
) -> list[PartSet]:
    """The offers to take, in the pool's order."""
    # First a greedy cover of every needed part, as indices into `offers`.
    chosen = list(_most_valuable(offers, dict.fromkeys(chain.from_iterable(needs), 1.0)))
    if budget is not None and budget < len(chosen):
        chosen = _propose_within(budget, offers, needs)
    else:
        budget = None  # it holds nothing back

    def remember(choices: list[Choice]) -> None:
        """Take each better answer of the solver, whose choices are ("trained", (index,))."""
        chosen[:] = [index for _, (index,) in choices]
        supplied = _union(offers[index] for index in chosen)
        gain = sum(examples for need, examples in needs.items() if need <= supplied)
        search.report(f"{len(chosen):,} rows admit {gain:,} more so far")

    problem = Problem(
        rules=gate_rules(),
        facts=partial(_facts, offers, needs, terms, budget),
        files=["search/chosen_rows.lp", "search/repair.lp"],
        choices=[("trained", 1)],
        proposal=[("trained", (index,)) for index in chosen],
    )
    with search:  # at the time limit this leaves the block, and `chosen` has the best so far
        search.solve(problem, remember)
    return [offers[index] for index in sorted(chosen)]


def _facts(
    offers: Sequence[PartSet],
    needs: Needs,
    terms: Mapping[PartNumber, Compound],
    budget: int | None,
) -> str:
    """What rules/search/repair.lp reads."""
    pooled = facts("pooled", [(index,) for index in range(len(offers))])
    pool = pooled + row_facts(dict(enumerate(offers)), terms)
    if budget is None:  # all must pass, as one example with all their parts would
        return pool + example_facts({0: _union(needs)}, terms)
    worth = facts("worth", enumerate(needs.values())) + facts("budget", [(budget,)])
    return pool + worth + example_facts(dict(enumerate(needs)), terms)


def _propose_within(budget: int, offers: Sequence[PartSet], needs: Needs) -> list[int]:
    """So many offers, chosen greedily to meet the needs of the most examples."""
    chosen: list[int] = []
    while needs and len(chosen) < budget:
        worth: dict[PartNumber, float] = defaultdict(float)
        for need, examples in needs.items():
            for part in need:  # the nearer an example is to passing, the more its parts are worth
                worth[part] += examples / len(need) ** 3
        step = min(math.ceil(budget / _REVALUATIONS), budget - len(chosen))
        chosen += islice(_most_valuable(offers, worth), step)
        supplied = _union(offers[index] for index in chosen)
        remaining = ((need - supplied, examples) for need, examples in needs.items())
        # Needs that have become equal add up their examples.
        needs = summed((need, examples) for need, examples in remaining if need)
    return chosen


def _most_valuable(offers: Sequence[PartSet], worth: dict[PartNumber, float]) -> Iterator[int]:
    """Again and again, the offer whose parts are worth most. Its parts are then worth nothing."""

    def value(index: int) -> float:
        return sum(worth.get(part, 0) for part in offers[index])

    # An offer's value only falls, so it need be worked out anew only when it is first in the queue.
    queue = sorted((-value(index), index) for index in range(len(offers)))
    while queue:
        negated_old_value, index = heapq.heappop(queue)
        new_value = value(index)
        if new_value == 0:
            continue
        if new_value == -negated_old_value:
            yield index
            worth.update(dict.fromkeys(offers[index], 0))
        else:
            heapq.heappush(queue, (-new_value, index))


def _union(sets: Iterable[PartSet]) -> PartSet:
    return frozenset().union(*sets)
