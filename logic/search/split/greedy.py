"""Quick proposals for a split: withhold one part after another, until the sets are full.

A *part* is something that an example needs training to have, such as "cat as an agent". Its
*holders* are the rows that have it, and to *withhold* it is to take them all out of training.

A row that leaves can be *held out*, as a test or dev row, if one of its *new* parts is now missing
from training, all of its *known* parts are still there, and no row that stays shares one of its
*ties* (its sentence, form and group). Any other row that leaves is *dropped*, which is the waste to
be kept low. A *division* is the place of each row: train, dev, test or dropped.
"""

from __future__ import annotations

import heapq
import math
import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from logic.search.parts import PartNumber
from logic.search.split.task import Demands, Division, RowPlace, SetSizes, rows_in
from logic.search.split.withholding import Withholding

#: One proposal is made for each of these: see `_protected_parts`. With 0, no part is protected.
_PROTECTION_PRICES = (0, 0, math.inf, 30, 10, 3, 0, 0, 0, 0)


def proposals(
    corpus: Withholding, sizes: SetSizes, chance: random.Random
) -> Iterator[Division | None]:
    """Several attempts at a split, with None for each that fails."""
    all_in_training = [RowPlace.TRAIN] * len(corpus.rows)
    for price in _PROTECTION_PRICES:
        protected = _protected_parts(corpus, price, chance) if price and corpus.holders else set()
        parts = [part for part in corpus.holders if part not in protected]
        yield _Proposal(corpus, all_in_training, chance).completed(sizes, parts)


def refilled(
    corpus: Withholding, start: Division, sizes: SetSizes, chance: random.Random
) -> Division | None:
    """A division whose sets are too small, with more rows held out. None if that fails."""
    return _Proposal(corpus, start, chance).completed(sizes, list(corpus.holders))


def _protected_parts(corpus: Withholding, price: float, chance: random.Random) -> set[PartNumber]:
    """New parts never to withhold, so that some rows surely stay and supply the known parts.

    When most of a corpus is to be held out, early choices would otherwise block later ones. To keep
    one row that has the known part "cat", all the new parts of that row are protected. Their other
    holders are then *pinned*: they cannot be held out for those parts. A known part is given such a
    row if that pins at most `price` rows for each row that needs the known part.
    """
    rows_with: dict[PartNumber, list[Demands]] = defaultdict(list)
    for row in chance.sample(corpus.rows, len(corpus.rows)):
        for part in row.known:
            rows_with[part].append(row)
    supplied: set[PartNumber] = set()
    protected: set[PartNumber] = set()

    def pinned_by(row: Demands) -> int:
        return sum(len(corpus.holders[part]) for part in row.new - protected)

    # If all parts are to be supplied, the rare ones leave the least choice and so go first.
    known_parts = sorted(rows_with, key=lambda part: (len(rows_with[part]), part))
    if price < math.inf:
        known_parts.reverse()
    for part in known_parts:
        if part not in supplied:
            row = min(rows_with[part], key=pinned_by)
            if pinned_by(row) <= price * len(rows_with[part]):
                supplied |= row.known
                protected |= row.new
    return protected


class _QueuedPart(NamedTuple):
    """A part that waits to be withheld. The least in this order is next."""

    #: Its waste when it was last looked at, or 0 until then.
    waste: float
    random_rank: float
    part: PartNumber


class _Proposal:
    """One attempt at a split. Rows only ever leave training, and only through `_take_out`."""

    def __init__(self, corpus: Withholding, start: Division, chance: random.Random) -> None:
        self._corpus = corpus
        self._chance = chance
        #: The division so far.
        self._places = [RowPlace.TRAIN] * len(corpus.rows)
        #: How many training rows have each part and each tie.
        self._supply = corpus.supply.copy()
        #: The known parts of the rows that are held out so far, which training must keep.
        self._required: set[PartNumber] = set()
        self._take_out(rows_in(start, RowPlace.DROPPED), [], RowPlace.DROPPED)
        for place in RowPlace.TEST, RowPlace.DEV:
            held_out = rows_in(start, place)
            self._take_out(held_out, held_out, place)

    def completed(self, sizes: SetSizes, parts: Sequence[PartNumber]) -> Division | None:
        """Fill the sets by withholding some of these parts. The test set goes first."""
        for place, size in sizes.by_place().items():
            if not self._fill(place, size - self._places.count(place), parts):
                return None
        return self._places

    def _fill(self, place: RowPlace, room: int, parts: Sequence[PartNumber]) -> bool:
        """Hold out `room` more rows, and say whether that succeeded.

        The parts are withheld in random order, but first those that waste the fewest rows. A part's
        waste is worked out when its turn comes. If it has grown, the part queues again.
        """
        corpus = self._corpus
        fewest_holders = min((len(corpus.holders[part]) for part in parts), default=0)
        queue = sorted(_QueuedPart(0.0, self._chance.random(), part) for part in parts)
        while queue and room:
            old_waste, rank, part = heapq.heappop(queue)
            holders = self._in_training(corpus.holders[part])
            if not holders:
                continue
            # If even the best case has grown, that spares the costly search for testable rows.
            least_waste = _waste(len(holders), len(holders), room, fewest_holders)
            if least_waste > old_waste:
                heapq.heappush(queue, _QueuedPart(least_waste, rank, part))
                continue
            leaving = self._in_training(corpus.tied_to(holders).union(holders))
            testable = self._testable(leaving)
            if not testable:
                continue
            waste = _waste(len(leaving), len(testable), room, fewest_holders)
            if waste > old_waste:
                heapq.heappush(queue, _QueuedPart(waste, rank, part))
                continue
            held_out = self._chance.sample(testable, min(len(testable), room))
            self._take_out(leaving, held_out, place)
            room -= len(held_out)
        return room == 0

    def _in_training(self, rows: Iterable[int]) -> list[int]:
        return [row for row in sorted(rows) if self._places[row] is RowPlace.TRAIN]

    def _testable(self, leaving: Collection[int]) -> list[int]:
        """Those of the rows that could be held out, if all of them left training."""
        lost = self._corpus.lost_with(leaving, self._supply)
        if not lost.isdisjoint(self._required):
            return []

        def can_be_held_out(row: Demands) -> bool:
            return not lost.isdisjoint(row.new) and lost.isdisjoint(row.known) and row.ties <= lost

        return [row for row in leaving if can_be_held_out(self._corpus.rows[row])]

    def _take_out(self, leaving: Collection[int], held_out: Iterable[int], place: RowPlace) -> None:
        """Take rows out of training. Those `held_out` go to `place`, and the rest are dropped."""
        self._supply.subtract(self._corpus.supplied_by(leaving))
        for row in leaving:
            self._places[row] = RowPlace.DROPPED
        for row in held_out:
            self._places[row] = place
            self._required |= self._corpus.rows[row].known


def _waste(leaving: int, testable: int, room: int, fewest_holders: int) -> float:
    """The rows dropped for each row held out, if a part is withheld while a set has this `room`.

    >>> _waste(leaving=6, testable=4, room=20, fewest_holders=3)  # 2 dropped for 4 held out
    0.5

    If some room would remain, but less than any part has holders, the next part will overflow it.
    Here 1 place would remain, so 2 of the next 3 rows count as dropped too:

    >>> _waste(leaving=6, testable=4, room=5, fewest_holders=3)
    1.0
    """
    held_out = min(testable, room)
    room_left = room - held_out
    overflow = max(fewest_holders - room_left, 0) if room_left else 0
    return (leaving - held_out + overflow) / held_out
