"""Two ways to count and index rows, which several searches share."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def summed(counts: Iterable[tuple[T, int]]) -> Counter[T]:
    """The total of each key's counts."""
    total: Counter[T] = Counter()
    for key, count in counts:
        total[key] += count
    return total


def holders_of(rows: Iterable[Iterable[T]]) -> dict[T, list[int]]:
    """From each row's parts, the indices of the rows that have each part."""
    holders = defaultdict(list)
    for index, parts in enumerate(rows):
        for part in parts:
            holders[part].append(index)
    return holders
