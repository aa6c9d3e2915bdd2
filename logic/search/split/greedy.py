"""Proposals for a split: withhold a part from training, and test on the rows that have it."""

from __future__ import annotations

import heapq
import math
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

from logic.search.parts import PartNumber
from logic.search.runner import holders_of


class Demands(NamedTuple):
    """What a row asks of training if it is to be a test row."""

    #: At least one of these must be missing.
    without: frozenset[PartNumber]
    #: All of these must be there.
    keeping: frozenset[PartNumber]


class Division(NamedTuple):
    """The rows that leave the training set, by their index."""

    held: list[int]
    dropped: list[int]


class Withholding:
    """The rows of a corpus, by the parts that might be withheld."""

    def __init__(self, rows: Sequence[Demands]) -> None:
        self._rows = rows
        self._holders = holders_of(row.without for row in rows)
        suppliers = holders_of(row.keeping for row in rows)
        self._supply = Counter({part: len(own) for part, own in suppliers.items()})
        # Withholding a part is futile if its rows are the only ones to supply what they must keep.
        futile = set(map(tuple, suppliers.values()))
        self._useful = {part for part, own in self._holders.items() if tuple(own) not in futile}

    def scope(self) -> tuple[set[int], set[int]]:
        """The rows that any split might test, and those that it might take out of training."""
        testable: set[int] = set()
        movable: set[int] = set()
        for holders in map(self._holders.__getitem__, self._useful):
            if spared := self._spared(holders, self._lost(holders, self._supply)):
                testable.update(spared)
                movable.update(holders)
        return testable, movable

    def propose(self, size: int, shuffle: random.Random, price: float = 0) -> Division | None:
        """Withhold parts in random order, those first that drop the fewest rows for each held.

        For a large test set, early choices block later ones unless a core of rows stays, which
        `price` asks for.
        """
        free = self._useful.difference(self._core(shuffle, price) if price and self._useful else ())
        supply = self._supply.copy()
        required: set[PartNumber] = set()
        gone: set[int] = set()
        held: list[int] = []
        fewest = min((len(self._holders[part]) for part in free), default=0)

        def waste(leaving: int, spared: int) -> float:
            """The rows dropped for each held, with those that too small a remainder will drop."""
            gained = min(spared, size - len(held))
            remainder = size - len(held) - gained
            return (leaving + (max(fewest - remainder, 0) if remainder else 0)) / gained - 1

        queue = sorted((0.0, shuffle.random(), part) for part in sorted(free))
        while queue and len(held) < size:
            promised, rank, part = heapq.heappop(queue)
            leaving = [row for row in self._holders[part] if row not in gone]
            if leaving and (least := waste(len(leaving), len(leaving))) > promised:
                heapq.heappush(queue, (least, rank, part))  # no need yet for the costly count
                continue
            lost = self._lost(leaving, supply)
            spared = self._spared(leaving, lost) if required.isdisjoint(lost) else []
            if not (gained := min(len(spared), size - len(held))):
                continue
            if (exact := waste(len(leaving), gained)) > promised:
                heapq.heappush(queue, (exact, rank, part))
                continue
            for row in shuffle.sample(spared, gained):
                held.append(row)
                required |= self._rows[row].keeping
            gone.update(leaving)
            supply.subtract(chain.from_iterable(self._rows[row].keeping for row in leaving))
        return Division(held, sorted(gone.difference(held))) if len(held) == size else None

    def _core(self, shuffle: random.Random, price: float) -> set[PartNumber]:
        """The parts of some rows that supply what must be kept, and tie down few other rows.

        A part is supplied if that ties down at most `price` rows for each row that needs it.
        """
        suppliers: dict[PartNumber, list[Demands]] = defaultdict(list)
        for row in shuffle.sample(self._rows, len(self._rows)):
            for part in row.keeping:
                suppliers[part].append(row)
        supplied: set[PartNumber] = set()
        core: set[PartNumber] = set()

        def tied_down(row: Demands) -> int:
            return sum(len(self._holders[part]) for part in row.without - core)

        # If all are to be supplied, the rare ones leave the least choice and so go first.
        order = 1 if price == math.inf else -1
        for part in sorted(suppliers, key=lambda part: (order * len(suppliers[part]), part)):
            if part not in supplied:
                row = min(suppliers[part], key=tied_down)
                if tied_down(row) <= price * len(suppliers[part]):
                    supplied |= row.keeping
                    core |= row.without
        return core

    def _lost(self, leaving: Collection[int], supply: Counter[PartNumber]) -> set[PartNumber]:
        taken = Counter(chain.from_iterable(self._rows[row].keeping for row in leaving))
        return {part for part, times in taken.items() if times == supply[part]}

    def _spared(self, leaving: Collection[int], lost: set[PartNumber]) -> list[int]:
        return [row for row in leaving if lost.isdisjoint(self._rows[row].keeping)]
