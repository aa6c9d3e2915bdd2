"""A word of a training row that a new word could replace, and what the new word must be like.

In "Bo was fed by Ivy", the verb's `Occurrence` has the word `feed`, the spelling "fed", and this
`Setting`: the category verb, the roles theme and agent, and the token "was" before it. Only a word
that training has in the same setting may replace it, as `see` does with the spelling "seen".

A *position* is a node of a row's tree, numbered in preorder. An *alignment* is a row with its
sentence's tokens, and for each position a *place* that says which token spells its word.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

from logic.corpus.alignment import Alignment
from logic.corpus.alignment.mentions import SPELLINGS


class Setting(NamedTuple):
    """What a new word must share with the one that it replaces.

    Each notation chooses what the last two fields hold. They are only ever compared whole.
    """

    category: str
    #: What it must have been seen to govern, such as a verb's roles.
    dependents: Hashable
    #: What decides how it is written, such as its features or the token before it.
    inflection: Hashable = ()


class Occurrence(NamedTuple):
    """A word of a training row that can be replaced, at all its positions."""

    alignment: Alignment
    word: str
    positions: tuple[int, ...]
    setting: Setting
    #: How the word is written inside a sentence.
    spelling: str
    #: What surrounds the word, such as the function whose argument it is. If this is not None,
    #: only the words that training has in such surroundings may replace it.
    context: Hashable = None


def positions_by_word(alignment: Alignment) -> list[tuple[int, ...]]:
    """The positions of each word that might be replaced.

    That leaves out punctuation and variables, which have no `SPELLINGS`, a word with two
    categories, and a word that is `doubtful` since the sentence has it more often than the tree.
    """
    words = alignment.example.words
    first_with_word = tuple([words.index(word) for word in words])
    return [
        positions
        for positions in _equal_words(alignment.example.categories, first_with_word)
        if SPELLINGS[word := words[positions[0]]] and word not in alignment.doubtful
    ]


@lru_cache(maxsize=20_000)
def _equal_words(
    categories: tuple[str, ...], first_with_word: tuple[int, ...]
) -> list[tuple[int, ...]]:
    """The positions of each word that has one category.

    A word is given as its first position, so that rows with other words share a result.

    >>> _equal_words(("verb", "name", "verb", "name"), (0, 1, 2, 1))
    [(0,), (1, 3), (2,)]
    """
    groups = defaultdict(list)
    for position, first in enumerate(first_with_word):
        groups[first].append(position)
    return [
        tuple(positions)
        for positions in groups.values()
        if len({categories[position] for position in positions}) == 1
    ]


def token_before(alignment: Alignment, position: int) -> str:
    """The token before a position's word, in lower case. At the start of a sentence it is ""."""
    token = alignment.places[position].token
    return alignment.tokens[token - 1].lower() if token else ""
