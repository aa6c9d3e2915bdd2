"""A graft is a new row made as a *chain* of parts of training rows, its *links*.

Each link is a subtree of one row. Each but the last has a *hole*, which the next link fills:

    host    [ _ ] slept .            sleep ( agent = _ )
    loop    the cat on [ _ ]         * cat ( nmod . on = _ )
    donor   a mat                    mat

This chain's sentence is made of five *stretches* of old tokens. First comes what stands before each
hole, from the outside in, then the donor, and then what stands after each hole, from the inside
out: "", "the cat on", "a mat", "", "slept .".

A subtree is known by its top *position*, the number of that node in its row's tree. `row.cuts` has
the range of tokens that each subtree covers.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from logic.analysis.augment.rows import AlignedRow


class Link(NamedTuple):
    """The subtree of a training row at `top`, less the one at `hole`. The last link has no hole."""

    row: AlignedRow
    top: int
    hole: int | None = None


class Stretch(NamedTuple):
    """Some adjacent tokens of a training row."""

    row: AlignedRow
    start: int
    stop: int


def stretches(chain: Sequence[Link]) -> list[Stretch]:
    """The parts of a chain's sentence, in order."""
    before, after = [], []
    for row, top, hole in chain:
        whole = row.cuts[top]
        if hole is None:
            before.append(Stretch(row, whole.start, whole.stop))
        else:
            before.append(Stretch(row, whole.start, row.cuts[hole].start))
            after.append(Stretch(row, row.cuts[hole].stop, whole.stop))
    return before + after[::-1]
