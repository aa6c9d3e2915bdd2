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
    """Allocate and free 30 MB, once, so that later steps reuse their memory.

    glibc hands freed memory back to the system beyond twice the largest block that it has freed.
    Every training step would then pay to map its tensors' pages again.
    """
    np.empty(30 * 2**20, np.uint8)


def _token(rows: int, like: Tensor) -> Tensor:
    """A stand-in for so many rows of a tape. Its strides are 0, so they take no memory."""
    return like.new_empty_strided((rows, like.shape[1]), (0, 0))


class _Read(Function):
    """Some reads of a tape, together with the writes since the last: a call of a Function is dear.

    It takes the token for the rows up to the last read, and the matrices written since. It gives
    the token for all the rows so far, and a matrix for each tensor of row numbers in `reads`.
    """

    @staticmethod
    def forward(
        ctx: Any, tape: _Tape, reads: list[Tensor], token: Tensor, *written: Tensor
    ) -> tuple[Tensor, ...]:
        ctx.reads, ctx.sizes = reads, [part.shape[0] for part in (token, *written)]
        return _token(tape.length, token), *[tape.values.index_select(0, rows) for rows in reads]

    @staticmethod
    def backward(ctx: Any, of_tape: Tensor, *of_reads: Tensor) -> tuple[Tensor | None, ...]:
        # The new token's gradient is what later reads owe to each row. These reads add theirs.
        for rows, gradient in zip(ctx.reads, of_reads, strict=True):
            of_tape.index_add_(0, rows, gradient)
        # The sum is cut into the old token's part, and a part for each write.
        if not torch.is_grad_enabled():
            return None, None, *of_tape.split_with_sizes(ctx.sizes)
        # A second derivative may keep the writes' parts, while the token's is still added to.
        ends = list(accumulate(ctx.sizes))
        of_writes = [of_tape[start:end].clone() for start, end in pairwise(ends)]
        return None, None, of_tape[: ends[0]], *of_writes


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

    def read(self, reads: Sequence[Ints]) -> Sequence[Tensor]:
        """A matrix for each array of row numbers."""
        indices = [as_tensor(rows, self.values) for rows in reads]
        if not self.chain:
            return [self.values.index_select(0, rows) for rows in indices]
        matrices: list[Tensor]
        token, *matrices = _Read.apply(self, indices, *self.chain)  # type: ignore[no-untyped-call]
        self.chain = [token]
        return matrices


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
        return self._tapes[self.widths.item(numbers.item(0))].read([self.rows[numbers]])[0]

    def columns(self, numbers: Ints) -> Sequence[Tensor]:
        """The vectors of each column of a matrix of numbers, which has one width in each column."""
        widths = self.widths[numbers[0]].tolist()
        if len(set(widths)) != 1:
            return [self.get(column) for column in numbers.T]
        rows = self.rows[numbers.T]
        # One read serves all the columns.
        return self._tapes[widths[0]].read([rows[column] for column in range(len(widths))])

    def joined(self, numbers: Ints) -> Tensor:
        """For each row of a matrix of numbers, its vectors end to end."""
        if len(set(self.widths[numbers[0]].tolist())) == 1:
            return self.get(numbers.ravel()).view(len(numbers), -1)
        return torch.cat([*self.columns(numbers)], 1)

    def put_joined(self, numbers: Ints, vectors: Tensor, widths: list[int]) -> None:
        """The inverse of `joined`."""
        if len(set(widths)) == 1:
            self.put(numbers.ravel(), vectors.reshape(-1, widths[0]))
        else:
            for column, part in zip(numbers.T, vectors.split_with_sizes(widths, 1), strict=True):
                self.put(column, part)
