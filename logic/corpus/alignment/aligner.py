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

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from logic.corpus.alignment.function_words import FunctionWords
from logic.corpus.alignment.learned import LearnedAligner
from logic.corpus.alignment.places import Alignment
from logic.corpus.alignment.spans import Spans, spans_of, spans_without_sentence
from logic.corpus.alignment.stated import READERS, Stated
from logic.corpus.example import Example

_NEARLY_ALL, _USUALLY = 0.99, 0.9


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
        """Whether the sentence has a word twice, and nothing tells which token is which position.

        In "A cat saw the cat", the first "cat" goes to the first position with that word. That is
        only a guess, unless the form states its tokens or the trees follow their sentences' order.

        In "states that border states", one position is below the other. That is no guess if
        training shows that "states" comes before what is below it, and this row has it so.
        """
        repeats = _repeated_mentions(alignment)
        if not repeats or self._trees_follow_sentences:
            return False
        if all(self._is_surely_nested(alignment, *pair) for pair in repeats):
            return False
        return self._stated(alignment.example) is None

    def _is_surely_nested(self, alignment: Alignment, upper: int, lower: int) -> bool:
        """Whether a mention is above the next and spoken first, as its word usually is."""
        places = alignment.places
        return (
            upper in _ancestors(alignment, lower)
            and places[upper].anchor.start < places[lower].anchor.start
            and alignment.example.words[upper] in self._words_that_lead
        )

    @cached_property
    def training(self) -> list[Alignment]:
        """The alignment of each training example."""
        return [self.align(example) for example in self._training]

    @cached_property
    def _plain_rows(self) -> list[Alignment]:
        """The training rows that say no word twice, and so leave no doubt."""
        return [row for row in self.training if not _repeated_mentions(row)]

    @cached_property
    def _trees_follow_sentences(self) -> bool:
        """Whether nearly all plain rows list siblings as they are spoken."""
        rows_in_order = sum(_has_siblings_in_order(row) for row in self._plain_rows)
        return rows_in_order >= _NEARLY_ALL * len(self._plain_rows)

    @cached_property
    def _words_that_lead(self) -> set[str]:
        """The words that, in the plain rows, are usually spoken before the words below them."""
        above, before = Counter[str](), Counter[str]()
        for row in self._plain_rows:
            for position, place in enumerate(row.places):
                for ancestor in _ancestors(row, position):
                    ancestor_token, word = row.places[ancestor].token, row.example.words[ancestor]
                    if place.token is not None and ancestor_token is not None:
                        above[word] += 1
                        before[word] += ancestor_token < place.token
        return {word for word in above if before[word] >= _USUALLY * above[word]}

    @cached_property
    def _learned(self) -> LearnedAligner:
        return LearnedAligner(self._training, self._notation)

    @cached_property
    def _function_words(self) -> FunctionWords:
        return FunctionWords(self.training)

    def _stated(self, example: Example) -> Stated | None:
        read = READERS.get(self._notation)
        return read(example) if read and example.form else None


def _repeated_mentions(alignment: Alignment) -> list[tuple[int, int]]:
    """Pairs of positions that have one word and different tokens, each with the next such."""
    words = alignment.example.words
    if len(set(words)) == len(words):
        return []
    positions_by_word: dict[str, dict[int, int]] = defaultdict(dict)  # and by token
    for position, place in enumerate(alignment.places):
        if place.token is not None:
            positions_by_word[words[position]].setdefault(place.token, position)
    return [pair for by_token in positions_by_word.values() for pair in pairwise(by_token.values())]


def _ancestors(alignment: Alignment, position: int) -> Iterator[int]:
    while (position := alignment.places[position].parent) >= 0:
        yield position


def _has_siblings_in_order(alignment: Alignment) -> bool:
    """Whether each node's children are in the order of their tokens.

    A word with two parents stands in the tree twice, and only its `original` place counts.
    """
    latest_token_below: dict[int, int] = {}  # by the parent's position
    for position, place in enumerate(alignment.places):
        if place.token is not None and place.original == position:
            if place.token < latest_token_below.get(place.parent, 0):
                return False
            latest_token_below[place.parent] = place.token
    return True
