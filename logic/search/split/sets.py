"""A split that the annealing changes step by step, with the counts that each move updates.

Each row, known by its index, has a *place*: train < dev < test < dropped. A *part* is something
that an example needs training to have, such as "cat as an agent", and its *holders* are the rows
that have it. A dev or test row is *held out*, and demands that

- one of its *new* parts is missing from the places before its own;
- all of its *known* parts are in training;
- none of its *ties* (its sentence, form and group) is in another set.

A split is *sound* if that is so for every held-out row. There are two steps. `withhold` takes all
the holders of "cat as an agent" out of training. `give_back` returns one of them, and then those
others that have no other missing part. The caller keeps or undoes each step before the next.
"""

from __future__ import annotations

import random
from itertools import chain

from logic.analysis.compare import ATOM_ALPHA, COMPOUND_ALPHA
from logic.search.parts import PartNumber
from logic.search.split.frequencies import RunningSimilarity
from logic.search.split.task import Division, RowPlace, Task
from logic.search.split.withholding import Withholding

TRAIN, DEV, TEST, DROPPED = RowPlace

#: A step that would move more rows than this is given up, as it would be slow and seldom kept.
_MOST_MOVED = 150
#: The work that a step takes even if it moves no row.
_WORK_PER_STEP = 50


class Sets:
    """A division of the rows that changes step by step. The latest step can be undone.

    `places` is the division. `sizes`, `atoms`, `compounds`, `_supply` and `_outside` all follow
    from it, and `_put`, through which every row moves, keeps them in step with it.
    """

    def __init__(self, task: Task, corpus: Withholding, start: Division) -> None:
        self._corpus = corpus
        self._rows = corpus.rows
        self._parts_and_ties = [tuple(chain(row.new, row.known, row.ties)) for row in corpus.rows]

        #: The place of each row. All begin in training, and then move to where `start` has them.
        self.places = [TRAIN] * len(start)
        #: How many rows each place has.
        self.sizes = [len(start), 0, 0, 0]
        #: How alike training and the test set are in their words, and in their words together.
        self.atoms = RunningSimilarity((example.words for example in task.examples), ATOM_ALPHA)
        self.compounds = RunningSimilarity(task.compounds(), COMPOUND_ALPHA)
        #: `_supply[place][number]` is how many rows of that place have that part or tie.
        self._supply = [[0] * (max(corpus.supply) + 1) for _ in RowPlace]
        for number, rows in corpus.supply.items():
            self._supply[TRAIN][number] = rows
        #: The rows that are not in training.
        self._outside = _RowUrn()

        #: Where the rows that the latest step moved were before it.
        self._origins: dict[int, RowPlace] = {}
        #: A measure of time that no machine changes: about one unit for each count updated.
        self.work = 0
        self.reset(start)

    def reset(self, division: Division) -> None:
        """Begin anew from this division, with no work done."""
        for row, place in enumerate(division):
            if place is not self.places[row]:
                self._put(row, place)
        self.work = 0

    def withhold(self, part: PartNumber, place: RowPlace) -> bool:
        """Make a part new to a set: its holders in earlier sets, and their ties, go there.

        Rows that cannot be held out are dropped. Returns whether the split is changed and sound.
        """
        self.work += _WORK_PER_STEP
        if not 0 < self._supply_before(place, part) <= _MOST_MOVED:
            return False
        holders = [row for row in self._corpus.holders[part] if self.places[row] < place]
        tied = [row for row in self._corpus.tied_to(holders) if self.places[row] < place]
        leaving = sorted({*holders, *tied})
        self.work += len(leaving)
        if len(leaving) > _MOST_MOVED:
            return False
        for row in leaving:
            self._move(row, place)
        for row in leaving:
            if not self._can_stay(row):
                self._move(row, DROPPED)
        # Sound unless training lost its last supply of a known part that a held-out row has.
        trained, dev, test, _ = self._supply
        known = (part for row in leaving for part in self._rows[row].known)
        return not any(dev[part] or test[part] for part in known if not trained[part])

    def give_back(self, chance: random.Random) -> bool:
        """Return a random row to training, and then every held-out row whose demands that breaks.

        Returns whether that was completed, and so whether the split is sound.
        """
        self.work += _WORK_PER_STEP
        if not self._outside.rows:
            return False
        first = chance.choice(self._outside.rows)
        trained, waiting = self._supply[TRAIN], [first]
        while waiting and len(self._origins) <= _MOST_MOVED:
            row = waiting.pop()
            self.work += 1
            if self.places[row] is TRAIN or (row != first and self._can_stay(row)):
                continue
            # Whatever this row is the first to bring to training may spoil the other rows with it.
            for part in self._rows[row].new:
                if not trained[part]:
                    waiting += self._corpus.holders[part]
            for tie in self._rows[row].ties:
                if not trained[tie]:
                    waiting += self._corpus.tied[tie]
            self._move(row, TRAIN)
        return not waiting

    def keep_step(self) -> None:
        self._origins.clear()

    def undo_step(self) -> None:
        for row, place in self._origins.items():
            self._put(row, place)
        self._origins.clear()

    def _can_stay(self, row: int) -> bool:
        """Whether a row that is outside training has all that its place demands."""
        place = self.places[row]
        if place is DROPPED:
            return True
        new, known, ties = self._rows[row]
        trained, other_set = self._supply[TRAIN], self._supply[DEV if place is TEST else TEST]
        return (
            any(not self._supply_before(place, part) for part in new)
            and all(trained[part] for part in known)
            and not any(trained[tie] or other_set[tie] for tie in ties)
        )

    def _supply_before(self, place: RowPlace, part: PartNumber) -> int:
        """How many rows of the sets before this one have the part."""
        return self._supply[TRAIN][part] + (self._supply[DEV][part] if place is TEST else 0)

    def _move(self, row: int, place: RowPlace) -> None:
        """Move a row as part of a step, so that `undo_step` can put it back."""
        self._origins.setdefault(row, self.places[row])
        self._put(row, place)

    def _put(self, row: int, place: RowPlace) -> None:
        origin, self.places[row] = self.places[row], place
        self.sizes[origin] -= 1
        self.sizes[place] += 1
        self.work += len(self._parts_and_ties[row])
        origin_supply, place_supply = self._supply[origin], self._supply[place]
        for number in self._parts_and_ties[row]:
            origin_supply[number] -= 1
            place_supply[number] += 1
        # 1 if the row enters the set, -1 if it leaves it, and else 0.
        in_train = (place is TRAIN) - (origin is TRAIN)
        in_test = (place is TEST) - (origin is TEST)
        self.atoms.count(row, in_train, in_test)
        self.compounds.count(row, in_train, in_test)
        if origin is TRAIN:
            self._outside.add(row)
        if place is TRAIN:
            self._outside.remove(row)


class _RowUrn:
    """A set of rows that is also a list, so that one can be drawn at random in constant time."""

    def __init__(self) -> None:
        self.rows: list[int] = []
        self._index_of: dict[int, int] = {}

    def add(self, row: int) -> None:
        self._index_of[row] = len(self.rows)
        self.rows.append(row)

    def remove(self, row: int) -> None:
        """The last row takes its index, so that no others shift."""
        index, last = self._index_of.pop(row), self.rows.pop()
        if last != row:
            self.rows[index] = last
            self._index_of[last] = index
