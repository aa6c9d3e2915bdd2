"""What a split must meet, with each row reduced to numbers.

A *collapse* says what counts as the same, and so what an example's *parts* are. "The cat ran" has
the part "cat as an agent" under a fine collapse, and "cat as an argument" under a coarse one. An
example *passes* if training has all its parts. Each part belongs to one of the *gates* G1 to G4,
and an example that fails *stops* at the first gate that has a missing part.

A row that is *held out*, as a test or dev row, must fail under one collapse and pass under another.
Its parts under the first are called *new*, and those under the second *known*.

Suppose that "the cat ran" is to be a test row. Then a new part such as "cat as an agent" is
*withheld*: every row that has it must leave the training set. Each of those is held out too, or
else it is *dropped*.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from enum import IntEnum
from itertools import count
from typing import NamedTuple

from logic.analysis.overlap import row_keys
from logic.corpus import Example
from logic.search.parts import PartNumber, Parts
from logic.theory.theory import Theory
from logic.theory.verdicts import Gate

#: The number of a sentence, a form or a group. Rows that share one may not be in two sets.
Tie = int
#: No tie has the number of a part, so the two can be counted together.
PartOrTie = int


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

    A part that is new in one row is never known in another.
    """

    #: At least one of these parts must be missing from the sets before the row's own.
    new: frozenset[PartNumber]
    #: Training must have all of these parts.
    known: frozenset[PartNumber]
    #: No other set may have any of these.
    ties: frozenset[Tie] = frozenset()


class Task:
    """The rows of a corpus, each as its `Demands`.

    `failing` and `passing` are the rules under the two collapses, with the whole corpus as their
    test set. `gates` are those at which a held-out row may stop: a certain one, or all.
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
        self.examples = examples
        self.gates = gates
        numbers = count()  # one series, for all parts and ties
        #: The parts under each collapse. No two of these objects share a number.
        self.failing = Parts(failing, numbers)
        self.passing = Parts(passing, numbers)
        #: The first again, for the solver to judge test rows against training and dev together.
        self.failing_with_dev = Parts(failing, numbers) if has_dev else None
        ties = _ties(examples, groups, numbers)
        self.rows = [self._demands(*row) for row in zip(examples, ties, strict=True)]

    def compounds(self) -> list[list[PartNumber]]:
        """Each row's parts that are combinations of words, under the failing collapse."""
        failing = self.failing
        return [sorted(failing.of(example) & failing.compounds) for example in self.examples]

    def _demands(self, example: Example, ties: frozenset[Tie]) -> Demands:
        new, known = self.failing.of(example), self.passing.of(example)
        if len(self.gates) == 1:
            # To stop at this gate, a row must lack a part of it, and no part of an earlier gate.
            (gate,) = self.gates
            known |= {part for part in new if self.failing.gate(part) < gate}
            new = frozenset(part for part in new if self.failing.gate(part) == gate)
        return Demands(new, known, ties)


def _ties(
    examples: Sequence[Example], groups: Sequence[Hashable | None], numbers: Iterator[int]
) -> Iterator[frozenset[Tie]]:
    """The ties of each row. Each tie takes the next of the `numbers` when it is first met."""
    tie_number: dict[Hashable, Tie] = defaultdict(lambda: next(numbers))
    # A key has the row's form and sentence, without what does not matter, such as letter case.
    for key, group in zip(row_keys(examples), groups, strict=True):
        ties: list[tuple[str, Hashable]] = [("form", key.form)]
        if key.sentence:
            ties.append(("sentence", key.sentence))
        if group is not None:
            ties.append(("group", group))
        yield frozenset(tie_number[tie] for tie in ties)


def rows_in(division: Division, place: RowPlace) -> list[int]:
    return [row for row, its_place in enumerate(division) if its_place is place]


def dropped_in(division: Division) -> int:
    return division.count(RowPlace.DROPPED)
