"""Greedy set cover, which gives the solver a repair from which to begin.

A *part* is one thing that training lacks, such as "wombat as an agent", and is known by a number.
A test example *needs* a set of parts, and passes once it has them all. A row that might be added
*offers* a set of parts. The functions here choose among the offers, and return their indices.

>>> offers = [PartSet({1, 2, 3}), PartSet({3}), PartSet({4})]
>>> needs = {PartSet({1, 2}): 1, PartSet({3, 4}): 1, PartSet({4}): 10}  # with their examples
>>> cover_all(offers, needs)
[0, 2]
>>> cover_most(offers, needs, budget=1)
[2]
"""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from logic.search.counting import summed
from logic.search.parts import PartNumber

#: What an example needs, or what a row offers.
PartSet = frozenset[PartNumber]
#: Each distinct need, with the number of test examples that have it.
Needs = Mapping[PartSet, int]

#: How often `cover_most` works out anew what each part is worth.
_REVALUATIONS = 50


def cover_all(offers: Sequence[PartSet], needs: Needs) -> list[int]:
    """Few offers that have every needed part between them."""
    worth = dict.fromkeys(chain.from_iterable(needs), 1.0)
    return list(_most_valuable(offers, worth))


def cover_most(offers: Sequence[PartSet], needs: Needs, budget: int) -> list[int]:
    """At most `budget` offers, chosen to meet the needs of the most examples.

    Every needed part must be in some offer.
    """
    chosen: list[int] = []
    while needs and len(chosen) < budget:
        worth: dict[PartNumber, float] = defaultdict(float)
        for need, examples in needs.items():
            for part in need:  # the nearer an example is to passing, the more its parts are worth
                worth[part] += examples / len(need) ** 3
        batch_size = min(math.ceil(budget / _REVALUATIONS), budget - len(chosen))
        chosen += islice(_most_valuable(offers, worth), batch_size)
        supplied = union(offers[index] for index in chosen)
        remaining = ((need - supplied, examples) for need, examples in needs.items())
        # Needs that have become equal add up their examples.
        needs = summed((need, examples) for need, examples in remaining if need)
    return chosen


def union(sets: Iterable[PartSet]) -> PartSet:
    return frozenset().union(*sets)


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
