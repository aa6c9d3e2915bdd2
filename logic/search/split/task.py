"""What a split must meet, with each row reduced to numbers.

Each part belongs to a *gate*, one of the ordered checks G1 to G4 that an example must pass.

Suppose that "the cat ran" is to be a test row, because "cat" is never an agent in training. Then
the part ("cat" as an agent) is *withheld*: every row that has it must leave the training set.
Each of those is *held out* too, as a test row, or else it is *dropped*.

A *collapse* says what counts as the same, and so what an example's *parts* are. The example passes
if training has them all. Held-out rows must fail under one collapse and pass under another: their
parts under the first are called *new*, and those under the second *known*.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from enum import IntEnum
from itertools import count
from typing import NamedTuple

from logic.analysis.overlap import row_keys
from logic.corpus import Example
from logic.search.parts import PartNumber, Parts
from logic.theory.theory import Theory
from logic.theory.verdicts import Gate

#: The number of a sentence, a form or a group. No tie has the number of a part.
Tie = int


class RowPlace(IntEnum):
    """Where a row goes. A held-out row must be new to all the sets that come before its own."""

    TRAIN = 0
    DEV = 1
    TEST = 2
    DROPPED = 3


#: The place of each row of a corpus.
Division = Sequence[RowPlace]


class SetSizes(NamedTuple):
    """How many rows are to be held out."""

    test: int
    dev: int = 0

    def by_place(self) -> dict[RowPlace, int]:
        """The sets that are asked for, the test set first."""
        sizes = {RowPlace.TEST: self.test, RowPlace.DEV: self.dev}
        return {place: size for place, size in sizes.items() if size}


class Demands(NamedTuple):
    """What a row asks of the other sets if it is to be held out. In them, it supplies the same.

    A part is of the same sort, new or known, in all the rows that have it.
    """

    #: At least one of these parts must be missing from the sets before the row's own.
    new: frozenset[PartNumber]
    #: Training must have all of these parts.
    known: frozenset[PartNumber]
    #: No other set may have any of these.
    ties: frozenset[Tie] = frozenset()


class Task:
    """The rows of a corpus as their parts under both collapses, which are held as they are.

    A held-out row must stop at one of `gates` under the failing theory: at a certain one, or any.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        groups: Sequence[Hashable | None],
        failing: Theory,
        passing: Theory,
        gates: Sequence[Gate],
        *,
        has_dev: bool,
    ) -> None:
        numbers = count()  # one series, for all parts and ties
        #: The parts under each collapse. No two of these objects share a number.
        self.failing = Parts(failing, numbers)
        self.passing = Parts(passing, numbers)
        #: The first again, for the solver to judge test rows against training and dev together.
        self.failing_with_dev = Parts(failing, numbers) if has_dev else None
        self.examples = examples
        self.gates = gates
        gate = gates[0] if len(gates) == 1 else None
        tie_numbers: dict[Hashable, Tie] = defaultdict(numbers.__next__)
        self.rows: list[Demands] = []
        # A key has the row's form and sentence, as leaks compare them.
        for example, key, group in zip(examples, row_keys(examples), groups, strict=True):
            shared = {"form": key.form, "sentence": key.sentence or None, "group": group}
            ties = [tie_numbers[what, value] for what, value in shared.items() if value is not None]
            new, known = self.failing.of(example), self.passing.of(example)
            if gate:  # a row stops there if it lacks a part of it, and none of an earlier gate
                known |= {part for part in new if self.failing.gate(part) < gate}
                new = frozenset(part for part in new if self.failing.gate(part) == gate)
            self.rows.append(Demands(new, known, frozenset(ties)))

    def compounds(self) -> list[list[PartNumber]]:
        """Each row's compounds under the failing theory, whichever compound files that has."""
        failing = self.failing
        return [sorted(failing.of(example) & failing.compounds) for example in self.examples]


def rows_in(division: Division, place: RowPlace) -> list[int]:
    return [row for row, its_place in enumerate(division) if its_place is place]


def dropped_in(division: Division) -> int:
    return division.count(RowPlace.DROPPED)
