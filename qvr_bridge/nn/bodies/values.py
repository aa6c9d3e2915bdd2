"""The values of expressions, for a whole batch at once.

An expression is written for one node, and is run for many: the rows of a batch. So every tensor has
an extra first axis, with an entry for each row, or with one entry if all rows share it. A value
that differs between rows and is no tensor is a `Column`. Anything else is shared, and is itself.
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


@dataclass(frozen=True)
class Frame:
    """One run of an expression: how many rows, on which device, and whether for training."""

    size: int
    like: Tensor  # new tensors take its device and type
    training: bool
    #: A name that all rows share, although it has as many entries as there are rows. The caller
    #: probably meant one entry for each row, so spreading them across the rows is an error.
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
            except (TypeError, ValueError, RuntimeError):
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
        # Missing axes are added just after the rows' axis.
        tensors = [
            t if t.dim() == rank else t[(slice(None), *[None] * (rank - t.dim()))] for t in tensors
        ]
        # One tensor has the batch's length within a shared row, and another across the rows.
        if self.doubtful and {(1, self.size), (self.size, 1)} <= {t.shape[:2] for t in tensors}:
            raise self.across_the_batch()
        return tensors

    def across_the_batch(self) -> ValueError:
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
