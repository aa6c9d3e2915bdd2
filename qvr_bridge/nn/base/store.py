"""Numbered vectors that are written and read in many small steps, with gradients.

A `Store` maps each number to a row of a `Tape`: a growing matrix with all its vectors of one width.
`put` appends to a tape, and `get` reads rows from it.

>>> import torch
>>> store = Store(3, torch.empty(0))
>>> store.put(np.array([2, 0]), torch.tensor([[1.0], [5.0]]))
>>> store.get(np.array([0, 0, 2])).flatten().tolist()
[5.0, 5.0, 1.0]
"""

from __future__ import annotations

import numpy as np
from torch import Tensor

from qvr_bridge.nn.base.arrays import Ints, with_room
from qvr_bridge.nn.base.tape import Tape


class Store:
    """A vector for each number below `count`, put there once. Widths may differ."""

    def __init__(self, count: int, like: Tensor) -> None:
        self.widths = np.zeros(count, np.int64)  # of each number's vector
        self.rows = np.zeros(count, np.int64)  # where each lies in the tape of its width
        self._count = count
        self._like = like  # new tapes take its device and type
        self._tapes: dict[int, Tape] = {}  # by width

    def put(self, numbers: Ints, vectors: Tensor, which: Ints | int | None = None) -> None:
        """Give each number its vector: the one in the same place, unless `which` says another.

        `which` has a row of `vectors` for each number, or is one row for them all.
        """
        count, width = vectors.shape
        if width not in self._tapes:
            self._tapes[width] = Tape(len(self.rows), width, self._like)
        start = self._tapes[width].length
        self._tapes[width].append(vectors)
        self.rows[numbers] = np.arange(start, start + count) if which is None else start + which
        self.widths[numbers] = width

    def add(self, vectors: Tensor) -> Ints:
        """Give each vector a new number."""
        numbers = np.arange(self._count, self._count + len(vectors))
        self._count += len(vectors)
        self.widths, self.rows = (with_room(a, self._count) for a in (self.widths, self.rows))
        self.put(numbers, vectors)
        return numbers

    def get(self, numbers: Ints) -> Tensor:
        """The vectors of these numbers, which have one width."""
        return self._tapes[self.widths.item(numbers.item(0))].get(self.rows[numbers])

    def columns(self, numbers: Ints) -> list[Tensor]:
        """The vectors of each column of a matrix of numbers, which has one width in each column."""
        return [self.get(column) for column in numbers.T]

    def joined(self, numbers: Ints) -> Tensor:
        """For each row of a matrix of numbers, its vectors end to end. They have one width."""
        return self.get(numbers.ravel()).view(len(numbers), -1)

    def put_joined(self, numbers: Ints, vectors: Tensor, widths: list[int]) -> None:
        """Give each row of a matrix of numbers the parts of a vector, which have these widths."""
        if len(set(widths)) == 1:
            self.put(numbers.ravel(), vectors.reshape(-1, widths[0]))
        else:
            for column, part in zip(numbers.T, vectors.split_with_sizes(widths, 1), strict=True):
                self.put(column, part)
