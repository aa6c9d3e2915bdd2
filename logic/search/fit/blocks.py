"""The samples of a model's results that cross-validation and the bootstrap draw.

Examples of one type tend to be right or wrong together. So results are drawn by *units*: the
benchmark's types if there are enough, and else single examples. The units are dealt at random into
at most 40 *blocks*, and a `Sample` says how often each block is drawn. With six blocks:

>>> blocks = ResultBlocks(["a", "b", "c", "d", "e", "f", "a"], seed=0)
>>> blocks.whole
(1, 1, 1, 1, 1, 1)
>>> blocks.folds()[0]  # the first fold leaves out blocks 0 and 5
(0, 1, 1, 1, 1, 0)
>>> sum(blocks.resamples()[0])  # six draws, with replacement
6
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Sequence

FOLDS = 5
RESAMPLES = 200
#: Beyond so many units, a block has several.
_MOST_BLOCKS = 40

#: How many times each block is drawn.
Sample = tuple[int, ...]


class ResultBlocks:
    """Some results, dealt into blocks. `units` has the name of each result's unit."""

    def __init__(self, units: Sequence[str], seed: int) -> None:
        self._random = random.Random(seed)
        deck = sorted(set(units))
        self._random.shuffle(deck)
        block_of_unit = {unit: turn % _MOST_BLOCKS for turn, unit in enumerate(deck)}
        self.count = min(len(deck), _MOST_BLOCKS)
        #: The block of each result.
        self.of_results = [block_of_unit[unit] for unit in units]
        #: The sample that has every result once.
        self.whole: Sample = (1,) * self.count

    def folds(self) -> list[Sample]:
        """What each fold of the cross-validation is fitted to. Each block is left out once."""
        return [
            tuple(int(fold_without(block) != fold) for block in range(self.count))
            for fold in range(min(FOLDS, self.count))
        ]

    def resamples(self) -> list[Sample]:
        """The bootstrap's samples. Each draws as many blocks as there are, with replacement."""
        blocks = range(self.count)
        draws = (Counter(self._random.choices(blocks, k=self.count)) for _ in range(RESAMPLES))
        return [tuple(times[block] for block in blocks) for times in draws]


def fold_without(block: int) -> int:
    """The number of the fold that leaves this block out."""
    return block % FOLDS
