"""The swaps made so far, with the counts that decide which to make next.

A *swap* is a new row: a training row, its *host*, with one word replaced. It *supplies* the
(address, word) pairs that it has and training lacks, where an *address* is a path of labels in a
tree. If "The cat slept" becomes "The owl slept", and training has `owl` only as a theme, then the
swap supplies (`agent`, `owl`).
"""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from logic.analysis.augment.screen import MadeRow
from logic.corpus import Inventory


class WordAt(NamedTuple):
    address: str
    word: str


class Swap(NamedTuple):
    """A new row, in which `word` stands where `replaced` stood."""

    made: MadeRow
    replaced: str
    word: str
    #: The pairs in the row that training lacks.
    supplies: list[WordAt]


class SwapLedger:
    """A list of swaps and three counts over it, which `add` and `keep_only` hold in step."""

    def __init__(self, training: Inventory) -> None:
        self.swaps: list[Swap] = []
        #: How many swaps supply each pair. A pair that none supplies is no key.
        self.supplied: Counter[WordAt] = Counter()
        #: How many swaps each training row has hosted, by its line.
        self.hosted: Counter[int] = Counter()
        #: How often each word occurs in training, plus how often it was swapped in.
        self.uses = {word: 0 for word, _ in training.categories}
        for (_, word), count in training.pairs.items():
            self.uses[word] += count

    def add(self, swap: Swap) -> None:
        self.swaps.append(swap)
        self._count(swap, +1)

    def keep_only(self, start: int, is_kept: list[bool]) -> None:
        """Withdraw some of the swaps from an index on. `is_kept` has an entry for each of those."""
        self.swaps, latest = self.swaps[:start], self.swaps[start:]
        for swap, keeps in zip(latest, is_kept, strict=True):
            if keeps:
                self.swaps.append(swap)
            else:
                self._count(swap, -1)
        self.supplied = +self.supplied  # without the counts of 0

    def _count(self, swap: Swap, change: int) -> None:
        for pair in swap.supplies:
            self.supplied[pair] += change
        self.hosted[swap.made.row.line] += change
        self.uses[swap.word] += change
