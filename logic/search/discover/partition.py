"""Some merges of classes, written as the groups that they make.

Classes are known by number. A group of n classes takes n - 1 merges, and a class that is merged
with no other is left out:

>>> merges_in(((0, 1, 3), (4, 5)))
3
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import chain

#: Each group has two or more classes. All is sorted, so that equal partitions are equal tuples.
Partition = tuple[tuple[int, ...], ...]

NO_MERGES: Partition = ()


def merges_in(partition: Partition) -> int:
    return sum(len(group) - 1 for group in partition)


def with_groups(partition: Partition, new_groups: Iterable[Iterable[int]]) -> Partition:
    """A partition with further merges. In these, the first class of a group stands for all of it.

    >>> with_groups(((0, 1), (4, 5)), [[0, 3]])
    ((0, 1, 3), (4, 5))
    """
    untouched = {group[0]: group for group in partition}
    joined = [
        [member for first in group for member in untouched.pop(first, [first])]
        for group in new_groups
    ]
    return _normal([*joined, *untouched.values()])


def with_one_less(partition: Partition) -> Iterator[Partition]:
    """Each partition that results when one class leaves its group.

    >>> list(with_one_less(((0, 1, 3),)))
    [((1, 3),), ((0, 3),), ((0, 1),)]
    """
    for class_ in chain.from_iterable(partition):
        yield _normal(set(group) - {class_} for group in partition)


def _normal(groups: Iterable[Collection[int]]) -> Partition:
    return tuple(sorted(tuple(sorted(group)) for group in groups if len(group) > 1))
