"""How alike the frequencies of training and the test set are, kept up to date as rows move.

Each row is a list of *units*: its words, or else its combinations of words. If a unit makes up the
share p of training and q of the test set, the *similarity* of the two sets is the sum over units of

    p ** alpha * q ** (1 - alpha)

That is the Chernoff coefficient, and 1 less the divergence of `compare.divergence_under`. The sets'
sizes factor out of the sum, so moving a row changes only the terms of its own units.

>>> words = RunningSimilarity([["cat", "ran"], ["dog", "ran"]], alpha=0.5)
>>> words.count(row=1, in_train=-1, in_test=1)  # "dog ran" moves from training to the test set
>>> round(words.similarity(), 6)  # the sets share only "ran", which is half of each
0.5
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import chain


class RunningSimilarity:
    """How often training and the test set have each unit. All rows begin in training.

    `alpha` lies strictly between 0 and 1, so a unit that either set lacks adds nothing to the sum.
    """

    def __init__(self, rows: Iterable[Iterable[Hashable]], alpha: float) -> None:
        self._alpha = alpha
        numbers: dict[Hashable, int] = {}
        #: Each row's units, numbered from 0.
        self._units = [[numbers.setdefault(unit, len(numbers)) for unit in row] for row in rows]
        totals = Counter(chain.from_iterable(self._units))
        #: By a unit's number, how often each set has it. The sizes are the sums of these lists.
        self._train = [totals[unit] for unit in range(len(totals))]
        self._test = [0] * len(totals)
        self._train_size, self._test_size = totals.total(), 0
        #: The two powers of every count that can occur.
        counts = range(max(self._train, default=0) + 1)
        self._train_power = [times**alpha for times in counts]
        self._test_power = [times ** (1 - alpha) for times in counts]
        #: The sum of the formula, with each unit's counts in place of its shares. It begins at 0,
        #: as the test set lacks every unit.
        self._overlap = 0.0

    def similarity(self) -> float:
        """From 0 to 1. It is 1 while a set is empty."""
        scale = self._train_size**self._alpha * self._test_size ** (1 - self._alpha)
        return float(self._overlap / scale) if scale else 1.0

    def count(self, row: int, in_train: int, in_test: int) -> None:
        """Count a row's units once more (1), once less (-1) or as before (0) in each set."""
        train, test, overlap = self._train, self._test, self._overlap
        train_power, test_power = self._train_power, self._test_power
        units = self._units[row]
        for unit in units:
            overlap -= train_power[train[unit]] * test_power[test[unit]]
            train[unit] += in_train
            test[unit] += in_test
            overlap += train_power[train[unit]] * test_power[test[unit]]
        self._overlap = overlap
        self._train_size += in_train * len(units)
        self._test_size += in_test * len(units)
