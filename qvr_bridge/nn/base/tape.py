"""A matrix that is written and read in many small steps, with gradients.

Indexing one big tensor would do, but autograd then makes a gradient the size of the whole tensor
for every read. Here all the reads of a tape form a chain, along which a single gradient
is handed back and updated in place. What links them is a token: it has the shape of the rows
written so far, and takes no memory.

>>> tape = Tape(room=3, width=1, like=torch.empty(0))
>>> tape.append(torch.tensor([[1.0], [5.0]]))
>>> tape.read([torch.tensor([1, 1, 0])])[0].flatten().tolist()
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

from qvr_bridge.nn.base.arrays import Ints, as_tensor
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
        ctx: Any, tape: Tape, reads: Sequence[Tensor], token: Tensor, *written: Tensor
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


class Tape:
    """Vectors of one width, in the order written. It grows if they need more than its `room`.

    It has the device and the type of `like`.
    """

    def __init__(self, room: int, width: int, like: Tensor) -> None:
        _free_a_large_block()
        self.values = like.new_empty(room, width)
        self.length = 0
        self._chain: list[Tensor] = []  # a token and the writes since, once a gradient is needed

    def append(self, vectors: Tensor) -> None:
        """Write these rows at the end."""
        start = self.length
        self.length = end = start + vectors.shape[0]
        if end > self.values.shape[0]:
            earlier = self.values[:start]
            self.values = earlier.new_empty(2 * end, earlier.shape[1])
            self.values[:start] = earlier
        if not torch.is_grad_enabled() or transforming():  # torch.func follows the one big tensor
            self.values[start:end] = vectors
            return
        self.values[start:end] = vectors.detach()
        if self._chain:
            self._chain.append(vectors)
        elif vectors.requires_grad:
            self._chain = [_token(start, self.values), vectors]

    def read(self, reads: Sequence[Tensor]) -> Sequence[Tensor]:
        """A matrix for each tensor of row numbers."""
        if not self._chain:
            return [self.values.index_select(0, rows) for rows in reads]
        matrices: list[Tensor]
        token, *matrices = _Read.apply(self, reads, *self._chain)  # type: ignore[no-untyped-call]
        self._chain = [token]
        return matrices

    def get(self, rows: Ints) -> Tensor:
        """The matrix with these rows."""
        return self.read([as_tensor(rows, self.values)])[0]
