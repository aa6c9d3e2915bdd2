"""Numbered vectors that are written and read in many small steps, with gradients.

A `Store` maps each number to a row of a tape: a growing matrix with all its vectors of one width.
`put` appends to a tape, and `get` reads rows from it.

Indexing one big tensor would do, but autograd then makes a gradient the size of the whole tensor
for every read. Here all the reads of a tape form a chain, along which a single gradient
is handed back and updated in place. What links them is a token: it has the shape of the rows
written so far, and takes no memory.

>>> store = Store(3, torch.empty(0))
>>> store.put(np.array([2, 0]), torch.tensor([[1.0], [5.0]]))
>>> store.get(np.array([0, 0, 2])).flatten().tolist()
[5.0, 5.0, 1.0]
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function

from qvr_bridge.nn.base.arrays import Ints, as_tensor, with_room
from qvr_bridge.nn.base.transforms import transforming


@cache
def _free_a_large_block() -> None:
    """glibc keeps freed memory for the next step, up to twice the largest block freed so far."""
    np.empty(30 * 2**20, np.uint8)


def _token(rows: int, like: Tensor) -> Tensor:
    """A stand-in for so many rows of a tape. Its strides are 0, so they take no memory."""
    return like.new_empty_strided((rows, like.shape[1]), (0, 0))


class _Read(Function):
    """A read, together with the writes since the last one: a call of a Function is dear."""

    @staticmethod
    def forward(
        ctx: Any, tape: _Tape, rows: Tensor, token: Tensor, *written: Tensor
    ) -> tuple[Tensor, Tensor]:
        # `token` stands for the rows up to the last read, and `written` are those added since.
        ctx.rows, ctx.sizes = rows, [part.shape[0] for part in (token, *written)]
        return _token(tape.length, token), tape.values.index_select(0, rows)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor, read: Tensor) -> tuple[Tensor | None, ...]:
        # `gradient` is the new token's: what later reads owe to each row. `read` is this read's.
        # Their sum is cut into the old token's part and a part for each write.
        gradient.index_add_(0, ctx.rows, read)
        if len(ctx.sizes) == 1:
            return None, None, gradient
        ends = list(accumulate(ctx.sizes))
        of_writes = [gradient[start:end] for start, end in pairwise(ends)]
        if torch.is_grad_enabled():
            # A second derivative may keep these, while the earlier rows are still being added to.
            of_writes = [part.clone() for part in of_writes]
        return None, None, gradient[: ends[0]], *of_writes


class _Tape:
    """The vectors of one width, in the order written."""

    def __init__(self, values: Tensor) -> None:
        self.values = values
        self.length = 0
        self.chain: list[Tensor] = []  # a token and the writes since, once a gradient is needed

    def append(self, vectors: Tensor) -> int:
        """Write these rows at the end, and return the place of the first."""
        start = self.length
        self.length += vectors.shape[0]
        if self.length > self.values.shape[0]:
            earlier = self.values[:start]
            self.values = earlier.new_empty(2 * self.length, earlier.shape[1])
            self.values[:start] = earlier
        if not torch.is_grad_enabled() or transforming():  # torch.func follows the one big tensor
            self.values[start : self.length] = vectors
            return start
        self.values[start : self.length] = vectors.detach()
        if self.chain:
            self.chain.append(vectors)
        elif vectors.requires_grad:
            self.chain = [_token(start, self.values), vectors]
        return start

    def read(self, rows: Ints) -> Tensor:
        index = as_tensor(rows, self.values)
        if not self.chain:
            return self.values.index_select(0, index)
        vectors: Tensor
        token, vectors = _Read.apply(self, index, *self.chain)  # type: ignore[no-untyped-call]
        self.chain = [token]
        return vectors


class Store:
    """A vector for each number below `count`, put there once. Widths may differ."""

    def __init__(self, count: int, like: Tensor) -> None:
        _free_a_large_block()
        self.widths = np.zeros(count, np.int64)  # of each number's vector
        #: Numbers with the same width and row were given one and the same vector.
        self.rows = np.zeros(count, np.int64)
        self._count = count
        self._like = like  # new tapes take its device and type
        self._tapes: dict[int, _Tape] = {}  # by width

    def put(self, numbers: Ints, vectors: Tensor, which: Ints | int | None = None) -> None:
        """Give each number its vector: the one in the same place, unless `which` says another.

        `which` has a row of `vectors` for each number, or is one row for them all.
        """
        count, width = vectors.shape
        if width not in self._tapes:
            self._tapes[width] = _Tape(self._like.new_empty(len(self.rows), width))
        start = self._tapes[width].append(vectors)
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
        return self._tapes[self.widths.item(numbers[0])].read(self.rows[numbers])

    def columns(self, numbers: Ints) -> Sequence[Tensor]:
        """The vectors of each column of a matrix of numbers, which has one width in each column."""
        count, columns = numbers.shape
        if columns > 1 and self._have_one_width(numbers[0]):  # then one read serves them all
            return self.get(numbers.T.ravel()).view(columns, count, -1).unbind()
        return [self.get(column) for column in numbers.T]

    def _have_one_width(self, numbers: Ints) -> bool:
        return len(set(self.widths[numbers].tolist())) == 1

    def joined(self, numbers: Ints) -> Tensor:
        """For each row of a matrix of numbers, its vectors end to end."""
        if self._have_one_width(numbers[0]):
            return self.get(numbers.ravel()).view(len(numbers), -1)
        return torch.cat([*self.columns(numbers)], 1)

    def put_joined(self, numbers: Ints, vectors: Tensor, widths: list[int]) -> None:
        """The inverse of `joined`."""
        if len(set(widths)) == 1:
            self.put(numbers.ravel(), vectors.reshape(-1, widths[0]))
        else:
            for column, part in zip(numbers.T, vectors.split_with_sizes(widths, 1), strict=True):
                self.put(column, part)
