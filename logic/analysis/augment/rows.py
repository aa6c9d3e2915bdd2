"""A training row with all that is needed to cut subtrees out of it, from tree and sentence alike.

A *position* is a node of the row's tree, numbered in preorder. So a subtree is a run of positions,
from its *top* to just before its *end*. In the sentence, the subtree covers a run of tokens, its
*cut*. A token that spells no word of the tree, such as "the", is a *function word*.

    The cat slept .      position 0: sleep    end 2    cut range(0, 4)    function words (".",)
                         position 1: cat      end 2    cut range(0, 2)    function words ("the",)
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from logic.corpus import Example
from logic.corpus.alignment import Alignment, Place, Spans


class Branches(NamedTuple):
    """How to walk down a tree whose positions are in preorder."""

    children: tuple[tuple[int, ...], ...]
    #: For each position, the one after the last of its subtree.
    ends: tuple[int, ...]


@lru_cache(maxsize=20_000)
def branches(parents: tuple[int, ...]) -> Branches:
    """From each position's parent, its children and the end of its subtree.

    >>> branches((-1, 0, 1, 0))
    Branches(children=((1, 3), (2,), (), ()), ends=(4, 3, 3, 4))
    """
    children: list[list[int]] = [[] for _ in parents]
    ends = [position + 1 for position in range(len(parents))]
    for position in reversed(range(1, len(parents))):  # children before their parents
        parent = parents[position]
        children[parent].append(position)
        ends[parent] = max(ends[parent], ends[position])
    return Branches(tuple([tuple(reversed(below)) for below in children]), tuple(ends))


class AlignedRow:
    """A training row, ready to be cut. Nothing in it changes once it is made."""

    def __init__(
        self,
        alignment: Alignment,
        spans: Spans,
        tokens: Sequence[str],
        spaces: Sequence[str],
        is_capitalised: bool,
    ) -> None:
        self.example: Example = alignment.example
        #: For each position: its parent, and the tokens that spell its word (its `anchor`).
        self.places: Sequence[Place] = alignment.places
        #: The tokens, and the space before each. The first is written as inside a sentence.
        self.tokens, self.spaces = tokens, spaces
        #: Whether the token that comes to stand first needs a capital.
        self.is_capitalised = is_capitalised
        #: For each token, the position that it belongs to.
        self.owners = spans.owners
        #: The tokens of each subtree that can be cut out, by its top position.
        self.cuts = {top: cut for top, cut in enumerate(spans.cuts) if cut is not None}
        self.children, self.ends = branches(self.example.shape.parents)
        #: For each position, the tokens that belong to it without spelling its word.
        self.function_words: list[tuple[str, ...]] = [()] * len(self.places)
        for index, owner in enumerate(self.owners):
            if index not in self.places[owner].anchor:
                self.function_words[owner] += (tokens[index],)
