"""The values of expressions, for a whole batch at once.

An expression in a .qvr file is written for one node or example, and is run for many: the *rows* of
a batch. An *ordinary* value is what one row sees, and a `BodyValue` stands for those of all rows.
With 5 rows:

    each row sees                      the batch has
    a vector of width 8, its own       a tensor of shape (5, 8)
    the same vector of width 8         a tensor of shape (1, 8)
    a word or a term, its own          a `Column` of 5
    the same number, word or term      that very value
    a list or a tuple                  a list or a tuple of such values
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

BodyValue: TypeAlias = Any


@dataclass(frozen=True)
class Column:
    """One ordinary Python value for each row."""

    rows: list[Any]


class RowByRow(Exception):
    """What happens next depends on the row, so each must be run as a batch of its own."""


def shared(value: object) -> BodyValue:
    """An ordinary value, the same for all rows."""
    if isinstance(value, np.ndarray | np.number):
        value = torch.as_tensor(value)
    if isinstance(value, Tensor):
        return value[None]
    if type(value) is list or type(value) is tuple:
        return type(value)(map(shared, value))
    return value


def ordinary(value: BodyValue, row: int) -> Any:
    """What a value is in one row."""
    if isinstance(value, Tensor):
        return value[row if len(value) > 1 else 0]
    if isinstance(value, Column):
        return value.rows[row]
    if type(value) is list or type(value) is tuple:
        return type(value)(ordinary(member, row) for member in value)
    return value


def describe(value: BodyValue) -> str:
    """A value in words for an error, as one row sees it."""
    if isinstance(value, Tensor):
        shape = tuple(value.shape[1:])
        if len(shape) > 1:
            return f"a tensor of shape {shape}"
        return f"a vector of width {shape[0]}" if shape else "a number"
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return "a function" if callable(value) else f"{value!r:.40}"


def _with_rank(tensor: Tensor, rank: int) -> Tensor:
    """The tensor with axes of length 1 after that of the rows: (5, 8) at rank 3 is (5, 1, 8)."""
    while tensor.dim() < rank:
        tensor = tensor.unsqueeze(1)
    return tensor


@dataclass(frozen=True)
class Frame:
    """One run of an expression: how many rows, on which device, and whether for training."""

    size: int
    like: Tensor  # new tensors take its device and type
    training: bool
    #: A name that all rows share, although it has as many entries as there are rows, such as three
    #: labels for three terms. The caller probably meant one entry for each row, so it is an error
    #: if each row's number meets them all.
    doubtful: str | None = None

    def tensor(self, value: BodyValue) -> Tensor:
        """A value as real numbers. A list gains an axis, in front of those of its members."""
        if isinstance(value, Tensor):
            return value.to(self.like)
        if isinstance(value, int | float):
            return self.like.new_full((1,), value)
        if isinstance(value, list | tuple):
            if not value:
                return self.like.new_empty(1, 0)
            return torch.stack(self.broadcast(*value), 1)
        if isinstance(value, Column):
            try:
                if isinstance(value.rows[0], Tensor | np.ndarray):
                    return torch.stack(list(map(torch.as_tensor, value.rows))).to(self.like)
                return self.like.new_tensor(value.rows)
            except (TypeError, ValueError, RuntimeError):  # the rows differ in shape or type
                raise RowByRow from None
        raise TypeError(f"expected numbers, found {describe(value)}")

    def vector(self, value: BodyValue) -> Tensor:
        """A tensor that has a last axis to work along: a number counts as a vector of one."""
        tensor = self.tensor(value)
        return tensor[:, None] if tensor.dim() == 1 else tensor

    def aligned(self, *values: BodyValue) -> list[Tensor]:
        """Tensors that broadcast against each other as they would within one row."""
        tensors = [self.tensor(value) for value in values]
        rank = max(tensor.dim() for tensor in tensors)
        tensors = [_with_rank(tensor, rank) for tensor in tensors]
        if self.doubtful:
            leading_axes = {tuple(tensor.shape[:2]) for tensor in tensors}
            shared_and_batch_long, one_number_a_row = (1, self.size), (self.size, 1)
            if shared_and_batch_long in leading_axes and one_number_a_row in leading_axes:
                raise self.across_the_batch()
        return tensors

    def across_the_batch(self) -> ValueError:
        """The error for a use of the `doubtful` name that pairs every row with every entry."""
        return ValueError(
            f"every example would meet all {self.size} entries of {self.doubtful}: "
            f'pass each={{"{self.doubtful}": ...}}, or put it in layers= if it is a constant'
        )

    def broadcast(self, *values: BodyValue) -> list[Tensor]:
        return list(torch.broadcast_tensors(*self.aligned(*values)))  # type: ignore[no-untyped-call]

    def each_row(self, tensor: Tensor) -> Tensor:
        """The tensor with an entry for each row, even if all rows shared one."""
        return tensor if len(tensor) == self.size else tensor.expand(self.size, *tensor.shape[1:])

    def rows(self, value: BodyValue) -> list[Any]:
        """The ordinary value of every row."""
        if isinstance(value, Column):
            return value.rows
        return [ordinary(value, row) for row in range(self.size)]

    def constant(self, value: BodyValue) -> Any:
        """A plain number, string or truth value, which steers the computation."""
        if isinstance(value, Column) or (isinstance(value, Tensor) and len(value) > 1):
            raise RowByRow
        if isinstance(value, Tensor):
            if value.numel() != 1:
                raise TypeError(f"expected one number, found {describe(value)}")
            return value.item()
        return value

    def members(self, value: BodyValue) -> list[BodyValue]:
        """The members of a list, or the slices of a tensor along its first axis."""
        if isinstance(value, Column):
            raise RowByRow
        if isinstance(value, Tensor) and value.dim() > 1:
            return list(value.unbind(1))
        if isinstance(value, list | tuple):
            return list(value)
        raise TypeError(f"expected a list, found {describe(value)}")

    def call(self, function: Any, arguments: list[BodyValue]) -> BodyValue:
        """Call Python code that knows nothing of batches."""
        if self.size > 1:
            raise RowByRow
        return shared(function(*ordinary(arguments, 0)))
