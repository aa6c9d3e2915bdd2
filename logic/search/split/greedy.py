"""Quick proposals for a split: withhold one part after another, until the sets are full.

Each row is three sets of numbers (`Demands`). To be *held out*, as a test or dev row, it needs one
of its *new* parts to be missing from training, all of its *known* parts to be there, and none of
its *ties* (its sentence, form and group) to be in another set. A *part* is something like a word in
a role, and its *holders* are the rows that have it. To *withhold* it is to take them all out of
training. Those that cannot then be held out are *dropped*, which is the waste to be kept low.
"""

from __future__ import annotations

import heapq
import math
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from logic.search.counting import holders_of
from logic.search.parts import PartNumber
from logic.search.split.task import Demands, Division, RowPlace, SetSizes, rows_in

#: One proposal is made for each of these. See `Withholding._core`; 0 asks for no core.
_CORE_PRICES = (0, 0, math.inf, 30, 10, 3, 0, 0, 0, 0)


class RowScope(NamedTuple):
    """The rows that matter to a split. All others stay in training."""

    #: Those that some split might hold out.
    testable: set[int]
    #: Those, and the rows that might have to leave training for their sake.
    movable: set[int]


class Withholding:
    """The rows of a corpus, by the parts that might be withheld."""

    def __init__(self, rows: Sequence[Demands]) -> None:
        # To withhold a part is futile if its holders are the only suppliers of some known part.

        futile = set(map(tuple, holders_of(row.known for row in rows).values()))
        holders = sorted(holders_of(row.new for row in rows).items())
        tied = holders_of(row.ties for row in rows).items()
        #: The rows that have each part that may be worth withholding.
        self.holders = {part: sharers for part, sharers in holders if tuple(sharers) not in futile}
        #: The rows that have each tie, if there are several.
        self.tied = {tie: sharers for tie, sharers in tied if len(sharers) > 1}
        useful = frozenset([*self.holders, *self.tied])
        #: The rows, with only those new parts and ties.
        self.rows = [Demands(row.new & useful, row.known, row.ties & useful) for row in rows]
        #: How many rows have each part and each tie.
        self.supply = self.supplied_by(range(len(rows)))

    def proposals(self, sizes: SetSizes, chance: random.Random) -> Iterator[Division | None]:
        """Several attempts at a split, with None for each that fails."""
        for price in _CORE_PRICES:
            core = self._core(price, chance) if price and self.holders else set()
            parts = [part for part in self.holders if part not in core]
            yield _Proposal(self, [RowPlace.TRAIN] * len(self.rows), chance).completed(sizes, parts)

    def refilled(self, start: Division, sizes: SetSizes, chance: random.Random) -> Division | None:
        """A division whose sets are too small, with more rows held out. None if that fails."""
        return _Proposal(self, start, chance).completed(sizes, list(self.holders))

    def scope(self) -> RowScope:
        """The rows that could be held out if one part were withheld, and those that would move."""
        scope = RowScope(testable=set(), movable=set())
        for holders in self.holders.values():
            lost = self.lost_with(holders, self.supply)
            if testable := [row for row in holders if lost.isdisjoint(self.rows[row].known)]:
                scope.testable.update(testable)
                scope.movable.update(holders)
        scope.movable.update(self.tied_to(scope.testable))
        return scope

    def tied_to(self, rows: Iterable[int]) -> set[int]:
        """The rows that share a sentence, a form or a group with one of these."""
        ties = {tie for row in rows for tie in self.rows[row].ties}
        return {row for tie in ties for row in self.tied[tie]}

    def supplied_by(self, rows: Iterable[int]) -> Counter[int]:
        """How many of these rows have each part and each tie."""
        # A row is its three sets of numbers, and no part has the number of a tie.
        return Counter(chain.from_iterable(numbers for row in rows for numbers in self.rows[row]))

    def lost_with(self, leaving: Iterable[int], supply: Counter[int]) -> set[int]:
        """The parts and ties of which these rows are the whole supply."""
        taken = self.supplied_by(leaving)
        return {number for number, times in taken.items() if times == supply[number]}

    def _core(self, price: float, chance: random.Random) -> set[PartNumber]:
        """Parts to leave in training, so that some rows surely stay and supply the known parts.

        When most of a corpus is to be held out, early choices would otherwise block later ones.
        A row that stays ties down all rows that share a new part with it. A known part gets a
        supplier if that ties down at most `price` rows for each row that needs the part.
        """
        suppliers: dict[PartNumber, list[Demands]] = defaultdict(list)
        for row in chance.sample(self.rows, len(self.rows)):
            for part in row.known:
                suppliers[part].append(row)
        supplied: set[PartNumber] = set()
        core: set[PartNumber] = set()

        def tied_down(row: Demands) -> int:
            return sum(len(self.holders[part]) for part in row.new - core)

        # If all parts are to be supplied, the rare ones leave the least choice and so go first.
        rarest_first = sorted(suppliers, key=lambda part: (len(suppliers[part]), part))
        for part in rarest_first if price == math.inf else reversed(rarest_first):
            if part not in supplied:
                row = min(suppliers[part], key=tied_down)
                if tied_down(row) <= price * len(suppliers[part]):
                    supplied |= row.known
                    core |= row.new
        return core


class _Proposal:
    """One attempt at a split."""

    def __init__(self, corpus: Withholding, start: Division, chance: random.Random) -> None:
        self._corpus = corpus
        self._chance = chance
        self.places = [RowPlace.TRAIN] * len(corpus.rows)  # the division so far: each row's set
        #: How many training rows have each part and each tie.
        self._supply = corpus.supply.copy()
        #: The known parts of the rows that are held out so far.
        self._required: set[PartNumber] = set()
        self._take_out(rows_in(start, RowPlace.DROPPED), [], RowPlace.DROPPED)
        for place in RowPlace.TEST, RowPlace.DEV:
            held = rows_in(start, place)
            self._take_out(held, held, place)

    def completed(self, sizes: SetSizes, parts: Sequence[PartNumber]) -> Division | None:
        """Fill the sets by withholding some of these parts. The test set goes first."""
        for place, size in sizes.by_place().items():
            if not self._fill(place, size - self.places.count(place), parts):
                return None
        return self.places

    def _fill(self, place: RowPlace, size: int, parts: Sequence[PartNumber]) -> bool:
        """Hold out `size` more rows, and say whether that succeeded.

        The parts are withheld in random order, but first those that waste the fewest rows.
        """
        corpus, room = self._corpus, size
        fewest_holders = min((len(corpus.holders[part]) for part in parts), default=0)

        def waste(leaving: int, testable: int) -> float:
            """The rows dropped for each row held out."""
            held = min(testable, room)
            # If less room remains than any part has holders, the next part will overflow it.
            overflow = max(fewest_holders - (room - held), 0) if held < room else 0
            return (leaving - held + overflow) / held

        # A part waits in the queue with the waste that it had when it was last looked at.
        # (waste, random rank, part).
        queue = sorted((0.0, self._chance.random(), part) for part in parts)
        while queue and room:
            old_waste, rank, part = heapq.heappop(queue)
            holders = self._in_training(corpus.holders[part])
            if not holders:
                continue
            if (at_best := waste(len(holders), len(holders))) > old_waste:
                heapq.heappush(queue, (at_best, rank, part))  # this spares the costly count below
                continue
            leaving = self._in_training(corpus.tied_to(holders).union(holders))
            if not (testable := self._testable(leaving)):
                continue
            if (new_waste := waste(len(leaving), len(testable))) > old_waste:
                heapq.heappush(queue, (new_waste, rank, part))
                continue
            held = self._chance.sample(testable, min(len(testable), room))
            self._take_out(leaving, held, place)
            room -= len(held)
        return not room

    def _in_training(self, rows: Iterable[int]) -> list[int]:
        return [row for row in sorted(rows) if self.places[row] is RowPlace.TRAIN]

    def _testable(self, leaving: Collection[int]) -> list[int]:
        """Those of the rows that could be held out, if all of them left training."""
        lost = self._corpus.lost_with(leaving, self._supply)
        if not lost.isdisjoint(self._required):
            return []

        def can_be_held_out(row: Demands) -> bool:
            return not lost.isdisjoint(row.new) and lost.isdisjoint(row.known) and row.ties <= lost

        return [row for row in leaving if can_be_held_out(self._corpus.rows[row])]

    def _take_out(self, leaving: Collection[int], held: Iterable[int], place: RowPlace) -> None:
        """Take rows out of training. The `held` ones go to `place`, and the rest are dropped."""
        self._supply.subtract(self._corpus.supplied_by(leaving))
        for row in leaving:
            self.places[row] = RowPlace.DROPPED
        for row in held:
            self.places[row] = place
            self._required |= self._corpus.rows[row].known
