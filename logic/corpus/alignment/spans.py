"""Which subtrees can be cut out of a sentence, once each token is known to belong to some node.

A *position* is a node of the example's tree, numbered in preorder. Its *place* gives its parent and
the token that spells its word. A token's *owner* is the position that it belongs to, and a *cut* is
the range of tokens that a subtree owns.

    token   0 the   1 cat   2 slept        position 0: sleep
    owner   1       1       0              position 1: cat, its child

>>> sleep = Place(parent=-1, token=2, length=1, original=0, is_gap=False)
>>> cat = Place(parent=0, token=1, length=1, original=1, is_gap=False)
>>> spans_of([sleep, cat], owners=[1, 1, 0]).cuts
(range(0, 3), range(0, 2))

In "Bo wanted to run", the tree has Bo twice. The agent of `run` is a *copy*, and its place names
the agent of `want` as its *original*. Any other position is its own original.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from logic.corpus.alignment.places import Place, path


class Spans(NamedTuple):
    """How a sentence is divided among the nodes of its tree."""

    #: For each token, the position that it belongs to.
    owners: tuple[int, ...]
    #: For each position, the tokens of its subtree if that can be cut out, or else None.
    cuts: tuple[range | None, ...]


def spans_of(places: Sequence[Place], owners: Sequence[int]) -> Spans:
    """Where a tree can be cut.

    A subtree can be cut out if the sentence spells one of its words, its tokens are adjacent, and
    its top is not among the `tied_positions`. The root's cut is always the whole sentence.
    """
    # These two start with what each position has itself, and come to cover its subtree.
    tokens_below: list[list[int]] = [[] for _ in places]
    for token, owner in enumerate(owners):
        tokens_below[owner].append(token)
    has_spelled_word = [
        place.length > 0 and place.original == position for position, place in enumerate(places)
    ]
    tied = tied_positions(places)
    cuts: list[range | None] = [None] * len(places)
    cuts[0] = range(len(owners))
    for position in reversed(range(1, len(places))):  # children before their parents
        tokens, parent = tokens_below[position], places[position].parent
        if tokens and has_spelled_word[position] and position not in tied:
            first_to_last = range(min(tokens), max(tokens) + 1)
            if len(first_to_last) == len(tokens):
                cuts[position] = first_to_last
        tokens_below[parent] += tokens
        has_spelled_word[parent] |= has_spelled_word[position]
    return Spans(tuple(owners), tuple(cuts))


def spans_without_sentence(places: Sequence[Place]) -> Spans:
    """With no tokens, any subtree that is not tied can be cut out. Its cut is empty."""
    tied = tied_positions(places)
    cuts = [None if position in tied else range(0) for position in range(len(places))]
    return Spans(owners=(), cuts=tuple(cuts))


def tied_positions(places: Sequence[Place]) -> set[int]:
    """The copies, and the positions where a cut would part a copy from its original.

    In "Bo wanted to run", those are `run` and its agent: "to run" would take the copy of Bo away.
    The original itself may be cut out, since the copy then repeats whatever replaces it.
    """
    parents = [place.parent for place in places]
    copies = {position for position, place in enumerate(places) if place.original != position}
    tied = set(copies)
    for copy in copies:
        if parents[copy] in copies:  # it goes wherever its parent goes
            continue
        original = places[copy].original
        way = path(parents, copy, original)
        common_ancestor = min(way)  # the first in preorder
        tied |= set(way) - {common_ancestor, original}
    return tied
