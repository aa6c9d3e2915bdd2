"""A split that the annealing changes step by step, with the counts that each move updates.

Each row is three sets of numbers. To be held out, as a dev or test row, it needs one of its *new*
parts to be missing from the sets before its own, all of its *known* parts to be in training, and
none of its *ties* (its sentence, form and group) to be in another set. A split is *sound* if that
is so for every held-out row. Places are ordered: train < dev < test < dropped.

There are two steps, `withhold` and `give_back`. Each may move many rows, and the caller then keeps
or undoes it. Word and compound frequencies follow each move, so that no step counts them anew.
"""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from itertools import chain, count

from logic.analysis.compare import ATOM_ALPHA, COMPOUND_ALPHA
from logic.search.parts import PartNumber
from logic.search.split.greedy import Withholding
from logic.search.split.task import Division, RowPlace, Task

TRAIN, DEV, TEST, DROPPED = RowPlace

#: A step that would move more rows than this is given up, as it would be slow and seldom kept.
_MOST_MOVED = 150
#: The work that a step takes even if it moves no row.
_WORK_PER_STEP = 50


class Sets:
    """A division of the rows that changes step by step. The latest step can be undone."""

    def __init__(self, task: Task, corpus: Withholding, start: Division) -> None:
        self._corpus = corpus
        self._rows = corpus.rows
        #: Each row's parts and ties.
        self._numbers = [tuple(chain(*row)) for row in corpus.rows]
        self.places = [TRAIN] * len(start)  # the place of each row
        #: How many rows each place has.
        self.sizes = [len(start), 0, 0, 0]
        #: A measure of time that no machine changes: about one unit for each count updated.
        self.work = 0
        #: The rows that are not in training, and the index of each in that list.
        self._outside: list[int] = []
        self._index: dict[int, int] = {}
        #: For each place, how many of its rows have each part and each tie.
        self._counts = [[0] * (max(corpus.supply) + 1) for _ in RowPlace]
        for number, rows in corpus.supply.items():
            self._counts[TRAIN][number] = rows
        # Words, and compounds (words together), for the divergences between training and test.
        self.atoms = _Frequencies((example.words for example in task.examples), ATOM_ALPHA)
        self.compounds = _Frequencies(task.compounds(), COMPOUND_ALPHA)
        #: Where the rows that the latest step moved were before it.
        self._origins: dict[int, RowPlace] = {}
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
        trained, dev, test, _ = self._counts
        known = (part for row in leaving for part in self._rows[row].known)
        return not any(dev[part] or test[part] for part in known if not trained[part])

    def give_back(self, chance: random.Random) -> bool:
        """Return some row to training, and then every held-out row that it gives away.

        Returns whether that was completed, and so whether the split is sound.
        """
        self.work += _WORK_PER_STEP
        if not self._outside:
            return False
        first = chance.choice(self._outside)
        trained, waiting = self._counts[TRAIN], [first]
        while waiting and len(self._origins) <= _MOST_MOVED:
            row = waiting.pop()
            self.work += 1
            if self.places[row] is TRAIN or (row != first and self._can_stay(row)):
                continue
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
        place, (new, known, ties) = self.places[row], self._rows[row]
        if place is DROPPED:
            return True
        trained, other_set = self._counts[TRAIN], self._counts[DEV if place is TEST else TEST]
        return (
            any(not self._supply_before(place, part) for part in new)
            and all(trained[part] for part in known)
            and not any(trained[tie] or other_set[tie] for tie in ties)
        )

    def _supply_before(self, place: RowPlace, part: PartNumber) -> int:
        """How many rows of the sets before this one have the part."""
        return self._counts[TRAIN][part] + (self._counts[DEV][part] if place is TEST else 0)

    def _move(self, row: int, place: RowPlace) -> None:
        self._origins.setdefault(row, self.places[row])
        self._put(row, place)

    def _put(self, row: int, place: RowPlace) -> None:
        origin, self.places[row] = self.places[row], place
        self.sizes[origin] -= 1
        self.sizes[place] += 1
        self.work += len(self._numbers[row])
        fewer, more = self._counts[origin], self._counts[place]
        for number in self._numbers[row]:
            fewer[number] -= 1
            more[number] += 1
        # 1 if the row enters the set, -1 if it leaves it, and else 0.
        to_train = (place is TRAIN) - (origin is TRAIN)
        to_test = (place is TEST) - (origin is TEST)
        self.atoms.add(row, to_train, to_test)
        self.compounds.add(row, to_train, to_test)
        if origin is TRAIN:
            self._index[row] = len(self._outside)
            self._outside.append(row)
        if place is TRAIN:  # the last row takes its index, so that no others shift
            index, last = self._index.pop(row), self._outside.pop()
            if last != row:
                self._outside[index], self._index[last] = last, index


class _Frequencies:
    """How often training and the test set have each unit, and how alike that makes them.

    The similarity is the sum over units of p ** alpha * q ** (1 - alpha), where p and q are a
    unit's shares in the two sets. It follows `compare.divergence_under` as rows move. All rows
    begin in training.
    """

    def __init__(self, rows: Iterable[Iterable[Hashable]], alpha: float) -> None:
        numbers: dict[Hashable, int] = defaultdict(count().__next__)
        self._units = [[numbers[unit] for unit in row] for row in rows]
        totals = Counter(chain.from_iterable(self._units))
        self._train = [totals[unit] for unit in range(len(totals))]
        self._test = [0] * len(totals)
        self._train_size, self._test_size = totals.total(), 0
        self._alpha = alpha
        counts = range(max(self._train, default=0) + 1)
        self._train_weight = [times**alpha for times in counts]  # the powers, by count
        self._test_weight = [times ** (1 - alpha) for times in counts]
        #: The sum, over all units, of the product of the two weights.
        self._shared = 0.0

    def similarity(self) -> float:
        """1 less the divergence."""
        whole = self._train_size**self._alpha * self._test_size ** (1 - self._alpha)
        return float(self._shared / whole) if whole else 1.0

    def add(self, row: int, to_train: int, to_test: int) -> None:
        """Count a row's units once more (1), once less (-1) or as before (0) in each set."""
        train, test, shared = self._train, self._test, self._shared
        train_weight, test_weight = self._train_weight, self._test_weight
        for unit in self._units[row]:
            shared -= train_weight[train[unit]] * test_weight[test[unit]]
            train[unit] += to_train
            test[unit] += to_test
            shared += train_weight[train[unit]] * test_weight[test[unit]]
        self._shared = shared
        self._train_size += to_train * len(self._units[row])
        self._test_size += to_test * len(self._units[row])
