"""Whether training's word order tells apart two mentions of one word.

A tree's nodes, in preorder, are its *positions*. An `Alignment` gives each a *place*, with the
token of the sentence that spells its word: a *mention*. If a sentence has a word twice, which
mention goes to which position is a guess, unless training shows one of two habits:

- The trees list each node's children in the order of the sentence. Then in "A cat saw the cat", the
  first "cat" is the first position with that word.
- The word is spoken before the words below it. Then in "states that border states", where one
  position is below the other, the first "states" is the upper one.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from logic.corpus.alignment.places import Alignment, lineage

#: The share of training that must show the first habit, and the second.
_NEARLY_ALL, _USUALLY = 0.99, 0.9


class WordOrder:
    """The habits of one training set, each worked out when it is first needed."""

    def __init__(self, training: Sequence[Alignment]) -> None:
        self._training = training

    def leaves_doubt(self, alignment: Alignment) -> bool:
        """Whether a row has two mentions of a word that neither habit tells apart."""
        repeats = _repeated_mentions(alignment)
        if not repeats or self._trees_follow_sentences:
            return False
        return not all(self._is_surely_nested(alignment, *pair) for pair in repeats)

    def _is_surely_nested(self, alignment: Alignment, upper: int, lower: int) -> bool:
        """Whether a mention is above the next and spoken first, as its word usually is."""
        places = alignment.places
        return (
            upper in lineage(alignment.example.shape.parents, lower)
            and places[upper].anchor.start < places[lower].anchor.start
            and alignment.example.words[upper] in self._words_that_lead
        )

    @cached_property
    def _plain_rows(self) -> list[Alignment]:
        """The training rows that say no word twice, and so leave no doubt."""
        return [row for row in self._training if not _repeated_mentions(row)]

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
            for place in row.places:
                for ancestor in lineage(row.example.shape.parents, place.parent):
                    ancestor_token, word = row.places[ancestor].token, row.example.words[ancestor]
                    if place.token is not None and ancestor_token is not None:
                        above[word] += 1
                        before[word] += ancestor_token < place.token
        return {word for word in above if before[word] >= _USUALLY * above[word]}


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
