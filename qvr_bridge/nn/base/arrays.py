"""The integer bookkeeping that batching needs. It stays on the CPU, in NumPy.

Most arrays hold places in other arrays, where NONE (-1) stands for no place. `groups` and
`first_equal_rows` find what can be computed together or just once, `starts` locates runs that lie
end to end, and `levels` orders what depends on what. `Ints` is also used for arrays of Booleans.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from logic.errors import KanlogError
from qvr_bridge.checking.flat import NONE

Ints: TypeAlias = NDArray[Any]

#: Logits are computed about this many at a time, but for no fewer rows than this.
LOGITS_AT_ONCE, FEWEST_ROWS = 2**21, 128


def as_tensor(array: NDArray[Any], beside: Tensor) -> Tensor:
    """An array as a tensor on the device of another."""
    tensor = torch.from_numpy(array)
    return tensor if beside.is_cpu else tensor.to(beside.device)


def matrix_of(vectors: Sequence[Any], width: int, like: Tensor, owner: str) -> Tensor:
    """A caller's tensors, arrays or lists of numbers, one below another.

    The matrix has the device and type of `like`. `owner` is the sort or kind that an error names.
    """
    try:
        if any(isinstance(vector, Tensor) for vector in vectors):
            matrix = torch.stack([torch.as_tensor(vector).to(like) for vector in vectors])
        else:
            matrix = torch.from_numpy(np.array(vectors)).to(like)
        if matrix.shape[1:] == (width,):
            return matrix
    except (RuntimeError, TypeError, ValueError):
        pass
    raise KanlogError(f"{owner} takes words, or vectors of width {width}")


def starts(counts: Ints) -> Ints:
    """Where each run begins, when runs of these lengths are laid end to end.

    >>> starts(np.array([2, 0, 3])).tolist()
    [0, 2, 2]
    """
    ends: Ints = counts.cumsum()
    return ends - counts


def size_class(sizes: Ints) -> Ints:
    """0 for sizes below 16, and one more for each doubling. One class needs little padding.

    >>> size_class(np.array([1, 15, 16, 31, 32])).tolist()
    [0, 0, 1, 1, 2]
    """
    exponents: Ints = np.frexp(sizes // 16)[1]  # the number of binary digits
    return exponents


def with_room(array: Ints, rows: int) -> Ints:
    """The array, or a longer one that starts with it, so that it has at least so many rows."""
    if rows <= len(array):
        return array
    return np.concatenate([array, np.zeros((rows, *array.shape[1:]), array.dtype)])


def in_parts(rows: Ints, columns: int) -> Iterator[Ints]:
    """Some rows at a time of a matrix that may be too large to compute whole."""
    size = max(FEWEST_ROWS, LOGITS_AT_ONCE // columns)
    return (rows[start : start + size] for start in range(0, len(rows), size))


def groups(members: Ints, *keys: Ints) -> list[Ints]:
    """Split members into those that agree on every key, in ascending order of the keys.

    >>> [group.tolist() for group in groups(np.array([7, 8, 9]), np.array([2, 1, 2]))]
    [[8], [7, 9]]
    """
    if not len(members):
        return []
    order, is_start = _runs(keys)
    members = members[order]
    bounds = [*is_start.nonzero()[0].tolist(), len(members)]
    return [members[start:end] for start, end in pairwise(bounds)]


def distinct(numbers: Ints) -> tuple[Ints, Ints]:
    """The distinct values among small natural numbers, and the place of each number in them.

    >>> [part.tolist() for part in distinct(np.array([7, 3, 7]))]
    [[3, 7], [1, 0, 1]]
    """
    counts = np.bincount(numbers)
    values = (counts > 0).nonzero()[0]
    place_of_value = np.empty_like(counts)
    place_of_value[values] = np.arange(len(values))
    return values, place_of_value[numbers]


def first_equal_rows(columns: Sequence[Ints]) -> Ints:
    """For each row of a matrix of small natural numbers, the first row that equals it.

    >>> first_equal_rows([np.array([5, 4, 5]), np.array([1, 1, 1])]).tolist()
    [0, 1, 0]
    """
    if len(columns) == 1:  # then a table by value is quicker than sorting
        (values,) = columns
        first_with_value = np.empty(values.max() + 1, np.int64)
        first_with_value[values[::-1]] = np.arange(len(values))[::-1]  # the last assignment wins
        return first_with_value[values]
    order, is_start = _runs(columns)
    first_of_run = order[is_start]  # as the sort is stable
    first_equal = np.empty_like(order)
    first_equal[order] = first_of_run[is_start.cumsum() - 1]
    return first_equal


def _runs(keys: Sequence[Ints]) -> tuple[Ints, Ints]:
    """The order that sorts by these keys, and whether each place in it starts a run of equals."""
    keys = [_narrowed(key, np.abs(key).max()) for key in keys]
    order = np.lexsort(keys[::-1])  # lexsort takes its main key last
    is_start = np.zeros(len(order), bool)
    is_start[0] = True
    for key in keys:
        ordered = key[order]
        is_start[1:] |= ordered[1:] != ordered[:-1]
    return order, is_start


def stable_order(key: Ints, bound: int) -> Ints:
    """The order that sorts by a key, with equals in the order that they had.

    No entry may be further from 0 than `bound`.
    """
    return _narrowed(key, bound).argsort(kind="stable")


def _narrowed(key: Ints, bound: int) -> Ints:
    """A key as short integers if they fit, which NumPy sorts by radix, several times faster."""
    return key.astype(np.int16) if bound < 2**15 else key


def levels(count: int, sources: Ints, targets: Ints) -> Ints:
    """The length of the longest path to each vertex, or NONE for one on or after a cycle.

    The graph has `count` vertices, and an edge from each of `sources` to its match in `targets`.

    >>> levels(3, sources=np.array([0, 2]), targets=np.array([2, 1])).tolist()
    [0, 2, 1]
    """
    successors: list[list[int]] = [[] for _ in range(count)]
    for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
        successors[source].append(target)
    # For each vertex, how many of its predecessors have no level yet.
    waiting = np.bincount(targets, minlength=count).tolist()
    level = [NONE if predecessors else 0 for predecessors in waiting]
    ready = [vertex for vertex in range(count) if not waiting[vertex]]
    for vertex in ready:  # grows as it is read, in order of level
        for successor in successors[vertex]:
            waiting[successor] -= 1
            if not waiting[successor]:
                level[successor] = level[vertex] + 1
                ready.append(successor)
    return np.array(level, np.int64)
