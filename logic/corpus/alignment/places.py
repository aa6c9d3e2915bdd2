"""An example with the place of each of its positions in the sentence.

A *position* is a node of the example's tree, numbered in preorder, and `parents` has each one's
parent. Its *anchor* is the range of tokens that spell its word. If there are none, it is *silent*.
In "Bo wanted to run", Bo is the agent of both verbs: the second position is a *copy* of the first,
its *original*.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from logic.corpus.example import Example

#: For each position, the tokens that spell its word. The range is empty if the word is silent.
Anchors = Sequence[range]

SILENT = range(0)
#: The `Alignment.doubtful` of nearly every row. Sharing it saves an empty set for each.
NO_WORDS: frozenset[str] = frozenset()


class Place(NamedTuple):
    """Where one position of a tree stands in its sentence."""

    #: The position of its parent, or -1 at the root.
    parent: int
    #: The index of the first token that spells its word, or None if the word is silent.
    token: int | None
    #: How many tokens spell the word: two for "new york", and none if it is silent.
    length: int
    #: The position that it repeats, or else its own. Two positions have the same original just when
    #: they are one shared node or one variable, and then they have the same token too.
    original: int
    #: Whether it repeats one of its own ancestors, as the gap of a relative clause does.
    is_gap: bool

    @property
    def anchor(self) -> range:
        """The indices of the tokens that spell its word."""
        return SILENT if self.token is None else range(self.token, self.token + self.length)


class Alignment(NamedTuple):
    """An example, its sentence's tokens, and a place for each of `example.positions()`."""

    example: Example
    tokens: tuple[str, ...]
    places: tuple[Place, ...]
    #: The words that the sentence has more often than the tree, so that their tokens are a guess.
    doubtful: frozenset[str] = NO_WORDS

    def spelling(self, position: int) -> tuple[str, ...]:
        """The tokens that spell a position's word."""
        place = self.places[position]
        return () if place.token is None else self.tokens[place.token : place.token + place.length]


def places_of(
    parents: Sequence[int], anchors: Anchors, originals: Sequence[int]
) -> tuple[Place, ...]:
    """The places of a tree, in which each position takes the tokens of its original."""
    places = []
    for position, original in enumerate(originals):
        anchor = anchors[original]
        is_gap = original != position and original in lineage(parents, position)
        token = anchor.start if anchor else None
        places.append(Place(parents[position], token, len(anchor), original, is_gap))
    return tuple(places)


def has_silent_word(places: Iterable[Place]) -> bool:
    return any(place.token is None for place in places)


def lineage(parents: Sequence[int], position: int) -> list[int]:
    """A position, its parent, and so on up to the root."""
    positions = []
    while position >= 0:
        positions.append(position)
        position = parents[position]
    return positions


def path(parents: Sequence[int], start: int, end: int) -> list[int]:
    """The positions from `start` up to the lowest common ancestor, and down again to `end`.

    >>> path([-1, 0, 1, 0], 2, 3)
    [2, 1, 0, 3]
    """
    up, down = [start], [end]
    while up[-1] != down[-1]:
        # In preorder, the later of two positions is never above the earlier.
        later = up if up[-1] > down[-1] else down
        later.append(parents[later[-1]])
    down.pop()  # both end in the common ancestor
    return up + down[::-1]
