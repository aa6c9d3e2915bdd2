"""Proposals for a split that is as good as a given one, and whose compounds diverge more."""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence

from logic.analysis.compare import COMPOUND_ALPHA
from logic.search.parts import PartNumber
from logic.search.runner import holders_of
from logic.search.split.greedy import Demands, Division

#: Effort is counted in steps, so that a seed always gives the same split.
_STEPS_FOR_EACH_ROW, _MOST_STEPS = 200, 100_000
#: In units of one test row's share: the first and last temperature, and the price of a wrong size.
_HOT, _COLD, _PULL = 3.0, 0.15, 0.015
_MOST_MOVED = 30


def more_divergent(
    rows: Sequence[Demands],
    compounds: Sequence[frozenset[PartNumber]],
    start: Division,
    chance: random.Random,
) -> Iterator[Division]:
    """From time to time, the best so far. Each step withholds a part, or gives a row back."""
    sets, size = _Sets(rows, compounds, start), len(start.held)
    parts = sorted(part for part, own in sets.holders.items() if len(own) <= size)
    steps = min(_STEPS_FOR_EACH_ROW * size, _MOST_STEPS)
    best, least = start, sets.similarity()
    energy = least * size
    for step in range(steps):
        if step % 1000 == 0:
            yield best
        if chance.random() < 0.5:
            moved = sets.withhold(chance.choice(parts))
        else:
            moved = sets.give_back(chance.choice(sets.held))
        if not moved:
            continue
        similarity = sets.similarity()
        new = similarity * size + _PULL * (len(sets.held) - size) ** 2
        heat = _HOT * (_COLD / _HOT) ** (step / steps)
        if sets.held and sets.keeps(moved) and new - energy < -heat * math.log(1 - chance.random()):
            energy = new
            if len(sets.held) == size and similarity < least:
                best, least = Division(sorted(sets.held), start.dropped), similarity
        else:
            for row in moved:
                sets.move(row)
    yield best


class _Sets:
    """A training and a test set, with the counts that moving one row changes."""

    def __init__(
        self, rows: Sequence[Demands], compounds: Sequence[frozenset[PartNumber]], start: Division
    ) -> None:
        nothing, dropped = frozenset[PartNumber](), set(start.dropped)
        self._rows = [Demands(nothing, nothing) if n in dropped else r for n, r in enumerate(rows)]
        self._compounds = [nothing if n in dropped else own for n, own in enumerate(compounds)]
        self._others = [
            (r.without | r.keeping) - c for r, c in zip(self._rows, compounds, strict=True)
        ]
        self.holders = holders_of(row.without for row in self._rows)
        self._trained = Counter(part for own in self._others + self._compounds for part in own)
        self._total = self._trained.copy()
        self._sizes = [sum(map(len, self._compounds)), 0]
        self._overlap = 0.0
        counts = range(len(rows) + 1)
        self._train_power = [count**COMPOUND_ALPHA for count in counts]
        self._test_power = [count ** (1 - COMPOUND_ALPHA) for count in counts]
        self.held: list[int] = []
        self._place: dict[int, int] = {}
        for row in start.held:
            self.move(row)

    def similarity(self) -> float:
        """1 less the divergence."""
        train, test = self._sizes
        return self._overlap / (train**COMPOUND_ALPHA * test ** (1 - COMPOUND_ALPHA) or 1)

    def withhold(self, part: PartNumber) -> list[int]:
        """Move every training row that has the part, if there are few."""
        if self._trained[part] > _MOST_MOVED:
            return []
        moved = [row for row in self.holders[part] if row not in self._place]
        for row in moved:
            self.move(row)
        return moved

    def give_back(self, first: int) -> list[int]:
        """Move a test row, and then all that have nothing new left."""
        trained, moved = self._trained.__getitem__, [first]
        for row in moved:
            lost = [part for part in self._rows[row].without if not trained(part)]
            self.move(row)
            for part in lost:
                moved += [
                    other
                    for other in self.holders[part]
                    if other not in moved and all(map(trained, self._rows[other].without))
                ]
        return moved

    def keeps(self, moved: Sequence[int]) -> bool:
        """Whether training still has all that these rows must keep."""
        return all(all(map(self._trained.__getitem__, self._rows[row].keeping)) for row in moved)

    def move(self, row: int) -> None:
        """Put a row in the other set."""
        if row in self._place:
            step, last, at = 1, self.held.pop(), self._place.pop(row)
            if last != row:
                self.held[at], self._place[last] = last, at
        else:
            step, self._place[row] = -1, len(self.held)
            self.held.append(row)
        trained, train_power, test_power = self._trained, self._train_power, self._test_power
        for part in self._others[row]:
            trained[part] += step
        for part in self._compounds[row]:
            total, old = self._total[part], trained[part]
            trained[part] = new = old + step
            self._overlap += train_power[new] * test_power[total - new]
            self._overlap -= train_power[old] * test_power[total - old]
        self._sizes[0] += step * len(self._compounds[row])
        self._sizes[1] -= step * len(self._compounds[row])
