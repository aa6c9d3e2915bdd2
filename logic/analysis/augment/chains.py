"""A graft is a chain of training subtrees, each of which fills a hole in the one before.

    host    [ _ ] slept .            sleep ( agent = _ )
    loop    the cat on [ _ ]         * cat ( nmod . on = _ )
    donor   a mat                    mat

gives "the cat on a mat slept ." `draft_of` puts the tree and the sentence together.

A *position* is a node of a tree, numbered in preorder. Where a form has one node in two places, as
"Bo wanted to sleep" has Bo, the later or unspoken one is a *copy* of its *original*. A copy of one
of its own ancestors, as in a relative clause, is a *gap*, and has no children.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from logic.corpus import Example
from logic.corpus.alignment import Alignment, Place, Spans
from logic.corpus.example import SHAPES
from logic.errors import LimitError

#: Each loop with a copy of its hole doubles a tree, so a graft's size needs a bound of its own.
MOST_POSITIONS = 400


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
    ends = list(range(1, len(parents) + 1))
    for position in range(len(parents) - 1, 0, -1):
        children[parents[position]].append(position)
        ends[parents[position]] = max(ends[parents[position]], ends[position])
    return Branches(tuple([tuple(reversed(below)) for below in children]), tuple(ends))


class AlignedRow:
    """A training row, ready to be cut."""

    def __init__(
        self,
        alignment: Alignment,
        spans: Spans,
        tokens: Sequence[str],
        spaces: Sequence[str],
        is_capitalised: bool,
    ) -> None:
        self.example: Example = alignment.example
        #: For each position: its token, and its original.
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


class Link(NamedTuple):
    """The subtree of a training row at `top`, less the one at `hole`. The last link has no hole."""

    row: AlignedRow
    top: int
    hole: int | None = None


class Stretch(NamedTuple):
    """Some adjacent tokens of a training row."""

    row: AlignedRow
    start: int
    stop: int


def stretches(chain: Sequence[Link]) -> list[Stretch]:
    """The sentence of a chain: what stands before each hole, the donor, and what stands after."""
    before, after = [], []
    for row, top, hole in chain:
        whole = row.cuts[top]
        if hole is None:
            before.append(Stretch(row, whole.start, whole.stop))
        else:
            before.append(Stretch(row, whole.start, row.cuts[hole].start))
            after.append(Stretch(row, row.cuts[hole].stop, whole.stop))
    return before + after[::-1]


@dataclass(slots=True)
class Draft:
    """A new row whose form is still to be written. Its words and tokens may yet change."""

    chain: Sequence[Link]
    tokens: list[str]
    spaces: list[str]
    # The other lists have an entry for each position, in preorder.
    parents: list[int]
    labels: list[str]
    words: list[str]
    #: The training row and the position that each was taken from.
    sources: list[tuple[AlignedRow, int]]
    #: The index of the first token that spells the word, if any does.
    anchors: list[int | None]
    #: The position that each is a copy of, or else its own.
    originals: list[int]

    def example(self) -> Example:
        """The tree, with the line of the host."""
        sources = [(row.example, position) for row, position in self.sources]
        categories = [example.categories[position] for example, position in sources]
        marks = [example.marks[position] if example.marks else "" for example, position in sources]
        attributes = [
            example.attributes[position] if example.attributes else ()
            for example, position in sources
        ]
        shape = SHAPES[tuple(self.parents), tuple(self.labels)]
        columns = tuple(self.words), tuple(categories), tuple(marks), tuple(attributes)
        return Example(self.chain[0].row.example.line, "", "", shape, *columns)


def draft_of(chain: Sequence[Link]) -> Draft:
    """The tokens and the tree of a chain.

    A copy, such as the subject of "to sleep", repeats whatever its original has become.
    """
    tokens: list[str] = []
    spaces: list[str] = []
    # For each stretch, what to add to a token's old index to get its new one.
    shifts = []
    for row, start, stop in stretches(chain):
        shifts.append(len(tokens) - start)
        tokens += row.tokens[start:stop]
        spaces += row.spaces[start:stop]
    # The first token of a subtree takes the space that stood before the one that it replaces.
    for level, (row, _, hole) in reversed(list(enumerate(chain))):
        if hole is not None and tokens:
            start = row.cuts[hole].start
            spaces[start + shifts[level]] = row.spaces[start]

    draft = Draft(
        chain, tokens, spaces, parents=[], labels=[], words=[], sources=[], anchors=[], originals=[]
    )
    # For a link's index and a position in its row, the first new position made from it.
    first_positions: dict[tuple[int, int], int] = {}

    def add(level: int, position: int, parent: int, label: str) -> None:
        """Add the subtree at a position of the row of `chain[level]`, under a new position."""
        row, _, hole = chain[level]
        place = row.places[position]
        if place.original == hole and not place.is_gap:  # the next link fills it
            add(level + 1, chain[level + 1].top, parent, label)
            return
        position, new_position, token = place.original, len(draft.words), place.token
        if new_position >= MOST_POSITIONS:
            raise LimitError(f"a graft has at most {MOST_POSITIONS} positions")
        if token is not None:
            is_after_hole = hole is not None and token >= row.cuts[hole].stop
            # The stretches nest, so the one after this link's hole is as far from the end.
            token += shifts[-1 - level] if is_after_hole else shifts[level]
        draft.parents.append(parent)
        draft.labels.append(label)
        draft.words.append(row.example.words[position])
        draft.sources.append((row, position))
        draft.anchors.append(token)
        draft.originals.append(first_positions.setdefault((level, position), new_position))
        if not place.is_gap:
            for child in row.children[position]:
                add(level, child, new_position, row.example.shape.labels[child])

    add(level=0, position=0, parent=-1, label="")
    return draft
