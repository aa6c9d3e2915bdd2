"""Copying words from a source, such as a sentence, into the term that a decoder writes.

A leaf has a logit for each word of the decoder's vocabulary, and one for each position of its
source. They share one softmax, and a word's probability is the sum over all the ways to write it.
With the vocabulary [ohio, utah] and the source "iowa or ohio", a leaf can write:

    ohio   from the vocabulary, or from position 2
    utah   from the vocabulary
    iowa   from position 0
    or     from position 1

Words are compared by their *keys*, since 1 and 1.0 are different words. NONE is -1.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.base.arrays import Ints, as_tensor
from qvr_bridge.terms import Word, word_key

#: For each source, the word that may be copied from each position, or None.
SourceWords = Sequence[Sequence[Word | None]]


class CopyTable(NamedTuple):
    """The words that one call may write at one sort of leaf, and where the sources have them."""

    words: list[Word]  # the decoder's vocabulary, then the new words of the sources
    numbers: dict[object, int]  # the place in `words` of each word's key
    at_position: Ints  # (sources, length): a place in `words`, or NONE if nothing can be copied

    def logits(self, listed: Tensor, pointed: Tensor, sources: Ints) -> Tensor:
        """For each leaf, a logit for each of `words`: the logsumexp of its ways to be written.

        `listed` is (leaves, vocabulary), and `pointed` is (leaves, length). `sources` says which
        source each leaf reads.
        """
        word_count, word_at = len(self.words), self.at_position[sources]
        # A position with nothing to copy goes to one spare column, which is cut off at the end.
        columns = as_tensor(np.where(word_at == NONE, word_count, word_at), listed)
        listed = functional.pad(listed, (0, word_count + 1 - listed.shape[1]), value=-torch.inf)
        return _log_scatter_add(listed, columns, pointed.to(listed.dtype))[:, :word_count]


class CopyableWords:
    """The words of one call's sources. `mask` is (sources, length), and is False at padding."""

    def __init__(self, sources: SourceWords, mask: Tensor) -> None:
        self._distinct: dict[object, Word] = {}  # by key, in the order met
        self._at_position = np.full(mask.shape, NONE)  # a place among the distinct words
        place_of_key: dict[object, int] = {}
        for source, (words, is_real) in enumerate(zip(sources, mask.tolist(), strict=True)):
            for position, word in enumerate(words):
                if word is not None and is_real[position]:
                    key = word_key(word)
                    self._distinct[key] = word
                    place = place_of_key.setdefault(key, len(place_of_key))
                    self._at_position[source, position] = place

    def table(
        self, vocabulary: Sequence[Word], numbers: Mapping[object, int], *, is_open: bool
    ) -> CopyTable:
        """The table of a sort with this vocabulary, in which `numbers` has each key's place.

        An open sort takes any word. Another can copy only the words of its vocabulary.
        """
        words, numbers = list(vocabulary), dict(numbers)
        if is_open:
            for key, word in self._distinct.items():
                if key not in numbers:
                    numbers[key] = len(words)
                    words.append(word)
        # The final NONE is for the positions with no word, whose NONE (-1) picks it.
        number_of_place = np.array([*(numbers.get(key, NONE) for key in self._distinct), NONE])
        return CopyTable(words, numbers, number_of_place[self._at_position])


def _log_scatter_add(logits: Tensor, columns: Tensor, more: Tensor) -> Tensor:
    """`logits.exp().scatter_add(1, columns, more.exp()).log()`, without overflow."""
    peak = logits.detach().scatter_reduce(1, columns, more.detach(), "amax")
    is_absent = peak == -torch.inf
    peak = peak.masked_fill(is_absent, 0.0)
    sums = (logits - peak).exp().scatter_add(1, columns, (more - peak.gather(1, columns)).exp())
    merged = sums.masked_fill(is_absent, 1.0).log() + peak  # log(0) would spoil the gradient
    return merged.masked_fill(is_absent, -torch.inf)
