"""Where the vectors of a fold lie, and how a step reads them.

There is a tape for each width, and each step writes its vectors at the end of one. As the steps are
known beforehand, so is the row of every vector, and the rows that all the steps read become tensors
in one call.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from qvr_bridge.nn.base.arrays import Ints, as_tensor
from qvr_bridge.nn.base.tape import Tape
from qvr_bridge.nn.encoder.plan import FoldPlan, Steps
from qvr_bridge.nn.encoder.step_kinds import StepKind


class FoldWorkspace:
    """The tapes for a plan's steps. They have the device and the type of `like`."""

    def __init__(self, plan: FoldPlan, steps: Steps, like: Tensor) -> None:
        self.plan, self.steps, self._like = plan, steps, like
        lengths: dict[int, int] = {}  # of each tape, after the steps so far
        shifts = []  # for each step, from a place in `steps.numbers` to a row of its tape
        read_sizes = [len(plan.batch.roots)]  # and then that of each argument of each step
        start = 0
        for kind, size in zip(steps.kinds, steps.sizes, strict=True):
            first_row = lengths.get(kind.width, 0)
            lengths[kind.width] = first_row + size
            shifts.append(first_row - start)
            read_sizes += [size] * len(kind.input_widths)
            start += size
        self.tapes = {width: Tape(length, width, like) for width, length in lengths.items()}
        self._rows = rows = np.empty(len(steps.source), np.int64)  # by number
        rows[steps.numbers] = np.arange(start) + np.array(shifts).repeat(steps.sizes)
        self._reads = as_tensor(rows[steps.inputs], like).split_with_sizes(read_sizes)

    def arguments(self) -> Iterator[Arguments]:
        """Those of each step."""
        start, first_read = 0, 1
        for kind, size in zip(self.steps.kinds, self.steps.sizes, strict=True):
            next_read = first_read + len(kind.input_widths)
            yield Arguments(self, kind, start, size, self._reads[first_read:next_read])
            start, first_read = start + size, next_read

    def roots(self, width: int) -> Tensor:
        """The vector of each whole term."""
        return self.tapes[width].read(self._reads[:1])[0]

    def get(self, numbers: Ints, width: int) -> Tensor:
        """The vectors that stand for these numbers, and have this width."""
        return self.tapes[width].get(self._rows[self.steps.source[numbers]])

    def columns(self, numbers: Ints) -> Sequence[Tensor]:
        """Likewise for each column of a matrix of numbers, which has one width in each column."""
        rows = as_tensor(self._rows[self.steps.source[numbers.T]], self._like)
        return self.read(self.widths[numbers[0]].tolist(), rows.unbind())

    def read(self, widths: Sequence[int], rows: Sequence[Tensor]) -> Sequence[Tensor]:
        """A matrix for each width, with the rows of its tape that are in the same place."""
        if len(set(widths)) == 1:  # then one read serves them all
            return self.tapes[widths[0]].read(rows)
        return [self.tapes[width].read([own])[0] for width, own in zip(widths, rows, strict=True)]

    @cached_property
    def widths(self) -> Ints:
        """For each number, the width of the vector that stands for it."""
        widths = np.empty_like(self._rows)
        widths[self.steps.numbers] = np.repeat(
            [kind.width for kind in self.steps.kinds], self.steps.sizes
        )
        return widths[self.steps.source]


@dataclass(slots=True)
class Arguments:
    """What a rule may read about the nodes, or the variables, of one step."""

    workspace: FoldWorkspace
    kind: StepKind
    start: int  # in the numbers of all the steps
    size: int  # how many vectors it is to make
    rows: Sequence[Tensor]  # for each argument, those of its vectors in their tape

    def numbers(self) -> Ints:
        """Those of the vectors to make."""
        return self.workspace.steps.numbers[self.start : self.start + self.size]

    def matrices(self) -> Sequence[Tensor]:
        """A matrix for each argument, with a row for each node."""
        return self.workspace.read(self.kind.input_widths, self.rows)

    def joined(self) -> Tensor:
        """The arguments end to end."""
        width, *others = set(self.kind.input_widths)
        if others:
            return torch.cat([*self.matrices()], 1)
        rows = self.rows[0] if len(self.rows) == 1 else torch.stack([*self.rows], 1).view(-1)
        return self.workspace.tapes[width].read([rows])[0].view(self.size, -1)

    def earlier(self) -> list[Tensor]:
        """Under `attention`, the members of the list that come before each node."""
        return list(self.workspace.columns(self.workspace.plan.earlier_arguments(self.numbers())))

    def levels(self) -> Ints:
        """The de Bruijn levels, if these are variables."""
        return self.workspace.plan.variable_levels(self.numbers())
