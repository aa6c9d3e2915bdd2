"""Two ways to count and index rows, which several searches share."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def summed(counts: Iterable[tuple[T, int]]) -> Counter[T]:
    """The total of each key's counts.

    >>> summed([("cat", 2), ("dog", 1), ("cat", 3)])
    Counter({'cat': 5, 'dog': 1})
    """
    total: Counter[T] = Counter()
    for key, count in counts:
        total[key] += count
    return total


def holders_of(rows: Iterable[Iterable[T]]) -> dict[T, list[int]]:
    """From each row's parts, the indices of the rows that have each part.

    >>> dict(holders_of([["cat", "ran"], ["dog", "ran"]]))
    {'cat': [0], 'ran': [0, 1], 'dog': [1]}
    """
    holders = defaultdict(list)
    for index, parts in enumerate(rows):
        for part in parts:
            holders[part].append(index)
    return holders
