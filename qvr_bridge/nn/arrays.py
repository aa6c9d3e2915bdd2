"""The integer bookkeeping that batching needs. It stays on the CPU, in NumPy."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from qvr_bridge.flat import NONE

Ints: TypeAlias = NDArray[Any]

#: The logits of words are computed about this many at a time, but for no fewer rows than this.
LOGITS_AT_ONCE, FEWEST_ROWS = 2**21, 128


def beside(array: NDArray[Any], tensor: Tensor) -> Tensor:
    """An array as a tensor on the device of another."""
    return torch.from_numpy(array).to(tensor.device)


def starts(counts: Ints) -> Ints:
    """Where each run begins, when runs of these lengths are laid end to end."""
    ends: Ints = np.cumsum(counts)
    return ends - counts


def row_slices(rows: int, columns: int) -> Iterator[slice]:
    """The rows of a matrix that may be too large to compute whole."""
    size = max(FEWEST_ROWS, LOGITS_AT_ONCE // columns)
    return (slice(start, start + size) for start in range(0, rows, size))


def groups(members: Ints, *keys: Ints) -> Iterator[Ints]:
    """Split members into those that agree on every key, in ascending order of the keys.

    >>> [group.tolist() for group in groups(np.array([7, 8, 9]), np.array([2, 1, 2]))]
    [[8], [7, 9]]
    """
    if not len(members):
        return
    # NumPy sorts short integers by radix, several times faster.
    keys = tuple(key.astype(np.int16) if np.abs(key).max() < 2**15 else key for key in keys)
    order = np.lexsort(keys[::-1]) if keys else np.arange(len(members))
    changes = np.zeros(len(members) - 1, bool)
    for key in keys:
        ordered = key[order]
        changes |= ordered[1:] != ordered[:-1]
    members = members[order]
    for start, end in pairwise([0, *(np.flatnonzero(changes) + 1).tolist(), len(members)]):
        yield members[start:end]


def distinct(numbers: Ints) -> tuple[list[int], Ints]:
    """The distinct values among small natural numbers, and the place of each number in them."""
    present = np.bincount(numbers) > 0
    return np.flatnonzero(present).tolist(), (np.cumsum(present) - 1)[numbers]


def levels(count: int, sources: Ints, targets: Ints) -> Ints:
    """The length of the longest path to each vertex, or NONE for one on or after a cycle."""
    successors: list[list[int]] = [[] for _ in range(count)]
    for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
        successors[source].append(target)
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
