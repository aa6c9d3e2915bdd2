"""Aligning any example, of the training set or not, by what the training set shows.

An example is a sentence and a tree, whose nodes, in preorder, are its *positions*. To align it is
to give each position a *place*, which says what tokens spell its word.

Some notations *state* those tokens, as COGS does with `x _ 3`. For the others they are *learned*
from the training set. The remaining tokens are *function words*, such as "the". `spans` gives each
to a position too, and so finds the tokens of each subtree.

>>> from logic.corpus import parse_form
>>> example = parse_form("nap ( agent = * cat )", "cogs-varfree")._replace(sentence="the cat naps")
>>> alignment = Aligner([example], "cogs-varfree").align(example)
>>> example.words, [place.token for place in alignment.places]
(('nap', 'cat'), [2, 1])
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from logic.corpus.alignment.function_words import FunctionWords
from logic.corpus.alignment.learned import LearnedAligner
from logic.corpus.alignment.places import Alignment
from logic.corpus.alignment.spans import Spans, spans_of, spans_without_sentence
from logic.corpus.alignment.stated import READERS, Stated
from logic.corpus.alignment.word_order import WordOrder
from logic.corpus.example import Example


class Aligner:
    """Aligns the examples of one notation. It learns from `training` only when it first must."""

    def __init__(self, training: Sequence[Example], notation: str) -> None:
        self._training, self._notation = training, notation

    def align(self, example: Example) -> Alignment:
        """The place of each position. With no sentence, tokens are only those that are stated."""
        stated = self._stated(example)
        return stated.alignment if stated else self._learned.align(example)

    def spans(self, alignment: Alignment) -> Spans:
        """The position that owns each token, and the subtrees that can be cut out."""
        if not alignment.tokens:
            return spans_without_sentence(alignment.places)
        # COGS never states the owners, so its forms need not be read again.
        stated = None if self._notation == "cogs" else self._stated(alignment.example)
        if stated and stated.owners:
            return spans_of(alignment.places, stated.owners)
        return self._function_words.spans(alignment)

    def may_confuse_mentions(self, alignment: Alignment) -> bool:
        """Whether the sentence has a word twice, and nothing tells which token is which node."""
        return self._word_order.leaves_doubt(alignment) and self._stated(alignment.example) is None

    @cached_property
    def training(self) -> list[Alignment]:
        """The alignment of each training example."""
        return [self.align(example) for example in self._training]

    @cached_property
    def _word_order(self) -> WordOrder:
        return WordOrder(self.training)

    @cached_property
    def _learned(self) -> LearnedAligner:
        return LearnedAligner(self._training, self._notation)

    @cached_property
    def _function_words(self) -> FunctionWords:
        return FunctionWords(self.training)

    def _stated(self, example: Example) -> Stated | None:
        read = READERS.get(self._notation)
        return read(example) if read and example.form else None
