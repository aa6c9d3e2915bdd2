"""Numbered vectors that are written and read in many small steps, with gradients.

Indexing one big tensor would do, but autograd then makes a gradient the size of the whole tensor
for every read. Here all the reads and writes of a tape form a chain, along which a single gradient
is handed back and updated in place. What links them is a token: it has the shape of the rows
written so far, and takes no memory.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function

from qvr_bridge.nn.arrays import Ints, beside

# glibc hands freed memory back to the system, to be faulted in again at the next training step,
# unless it is less than twice the largest block freed so far. This frees one, without touching it.
np.empty(30 * 2**20, np.uint8)


def _token(rows: int, like: Tensor) -> Tensor:
    return like.new_empty_strided((rows, like.shape[1]), (0, 0))


class _Append(Function):
    @staticmethod
    def forward(ctx: Any, token: Tensor, vectors: Tensor) -> Tensor:
        ctx.start = len(token)
        return _token(ctx.start + len(vectors), token)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        own = gradient[ctx.start :]
        # A second derivative may keep `own`, while the rest is still being added to.
        return gradient[: ctx.start], own.clone() if torch.is_grad_enabled() else own


class _Read(Function):
    @staticmethod
    def forward(ctx: Any, token: Tensor, tape: _Tape, rows: Tensor) -> tuple[Tensor, Tensor]:
        ctx.rows = rows
        return _token(len(token), token), tape.values.index_select(0, rows)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor, read: Tensor) -> tuple[Tensor, None, None]:
        return gradient.index_add_(0, ctx.rows, read), None, None


class _Tape:
    """The vectors of one width, in the order written."""

    def __init__(self, values: Tensor) -> None:
        self.values = values
        self.length = 0
        self.token: Tensor | None = None  # until something needs a gradient

    def append(self, vectors: Tensor) -> int:
        start = self.length
        self.length += len(vectors)
        self.values[start : self.length] = vectors.detach()
        if self.token is None and vectors.requires_grad and torch.is_grad_enabled():
            self.token = _token(start, self.values)
        if self.token is not None:
            self.token = _Append.apply(self.token, vectors)  # type: ignore[no-untyped-call]
        return start

    def read(self, rows: Ints) -> Tensor:
        index = beside(rows, self.values)
        if self.token is None:
            return self.values.index_select(0, index)
        vectors: Tensor
        self.token, vectors = _Read.apply(self.token, self, index)  # type: ignore[no-untyped-call]
        return vectors


class Store:
    """A vector for each number below `count`, put there once. Widths may differ."""

    def __init__(self, count: int, like: Tensor) -> None:
        self.widths = np.zeros(count, np.int64)
        self._rows = np.zeros(count, np.int64)
        self._like = like
        self._tapes: dict[int, _Tape] = {}

    def put(self, numbers: Ints, vectors: Tensor, which: Ints | int | None = None) -> None:
        """Give each number its vector: the one in the same place, unless `which` says another."""
        count, width = vectors.shape
        if width not in self._tapes:
            self._tapes[width] = _Tape(self._like.new_empty(len(self._rows), width))
        start = self._tapes[width].append(vectors)
        self._rows[numbers] = np.arange(start, start + count) if which is None else start + which
        self.widths[numbers] = width

    def get(self, numbers: Ints) -> Tensor:
        """The vectors of these numbers, which have one width."""
        return self._tapes[self.widths.item(numbers[0])].read(self._rows[numbers])

    def get_distinct(self, numbers: Ints) -> tuple[Tensor, Ints]:
        """The same with each vector that they share only once, and which one each number has."""
        rows, which = np.unique(self._rows[numbers], return_inverse=True)
        return self._tapes[self.widths.item(numbers[0])].read(rows), which

    def columns(self, numbers: Ints) -> list[Tensor]:
        """The vectors of each column of a matrix of numbers."""
        return [self.get(column) for column in numbers.T]

    def joined(self, numbers: Ints) -> Tensor:
        """For each row of a matrix of numbers, its vectors end to end."""
        if len(set(self.widths[numbers[0]].tolist())) == 1:
            return self.get(numbers.ravel()).view(len(numbers), -1)
        return torch.cat(self.columns(numbers), 1)

    def put_joined(self, numbers: Ints, vectors: Tensor, widths: list[int]) -> None:
        """The inverse of `joined`."""
        if len(set(widths)) == 1:
            self.put(numbers.ravel(), vectors.reshape(-1, widths[0]))
        else:
            for column, part in zip(numbers.T, vectors.split_with_sizes(widths, 1), strict=True):
                self.put(column, part)
