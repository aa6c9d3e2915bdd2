"""Joining parts of training rows into the tokens and the tree of a new row, a *draft*.

The parts come as a *chain* of *links*. A link is the subtree of a row at its `top`, less the one at
its `hole`, which the next link fills. Tops and holes are *positions*: nodes, numbered in preorder.

    [ _ ] wanted to nap .      want ( agent = _ , xcomp = nap ( agent = _ ) )
    the owl                    * owl

give "the owl wanted to nap ." and `want ( agent = * owl , xcomp = nap ( agent = * owl ) )`.

As here, a tree may have one node in two places. The unspoken one is a *copy* of its *original*, and
repeats whatever the original has become. A copy of one of its own ancestors, as in a relative
clause, is a *gap*, and has no children. A position's *place* gives its original and its token.

A link's top and hole are among its row's `cuts`, the subtrees that can be cut out. No cut parts a
copy from its original, so the original of each copy in a link is in that link too, or is its hole.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from logic.analysis.augment.chains import Link
from logic.analysis.augment.rows import AlignedRow
from logic.corpus import Example
from logic.corpus.example import SHAPES
from logic.errors import LimitError

#: Each link with a copy of its hole doubles a tree, so a graft's size needs a bound of its own.
MOST_POSITIONS = 400


@dataclass(slots=True)
class Draft:
    """A new row whose form is still to be written. Its words and tokens may yet change."""

    chain: Sequence[Link]
    tokens: list[str]
    #: The space before each token.
    spaces: list[str]
    # The other lists have an entry for each position of the new tree.
    parents: list[int] = field(default_factory=list)
    #: The label of the edge from the parent.
    labels: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    #: The training row that the position was taken from, and its position there.
    sources: list[tuple[AlignedRow, int]] = field(default_factory=list)
    #: The index in `tokens` of the first token that spells the word, if any does.
    token_indices: list[int | None] = field(default_factory=list)
    #: The first position that is the same node, usually its own. Where the unspoken one comes
    #: first, it stands for the original here: both have the same source, word and token.
    originals: list[int] = field(default_factory=list)

    @property
    def host(self) -> AlignedRow:
        """The row of the outermost link."""
        return self.chain[0].row

    def example(self) -> Example:
        """The tree, with the line of the host. It has no sentence, type or form yet."""
        sources = [(row.example, position) for row, position in self.sources]
        categories = [example.categories[position] for example, position in sources]
        marks = [example.marks[position] if example.marks else "" for example, position in sources]
        attributes = [
            example.attributes[position] if example.attributes else ()
            for example, position in sources
        ]
        shape = SHAPES[tuple(self.parents), tuple(self.labels)]
        columns = tuple(self.words), tuple(categories), tuple(marks), tuple(attributes)
        return Example(self.host.example.line, "", "", shape, *columns)


class _Shifts(NamedTuple):
    """What to add to the old index of one link's token, to get its index in the new sentence.

    If "the old owl" replaces "Bo" in "Ivy saw Bo nap", then "saw" shifts by 0 and "nap" by 2.
    """

    before_hole: int
    after_hole: int


def draft_of(chain: Sequence[Link]) -> Draft:
    """The tokens and the tree of a chain. Raises `LimitError` if the tree is too large."""
    tokens, spaces, shifts = _sentence(chain)
    draft = Draft(chain, tokens, spaces)
    # For a link's index and a position in its row, the first new position made from it.
    first_made_from: dict[tuple[int, int], int] = {}

    def add_subtree(level: int, position: int, new_parent: int, label: str) -> None:
        """Add the subtree at a position of the row of `chain[level]`."""
        row, _, hole = chain[level]
        place = row.places[position]
        original, token = place.original, place.token
        if original == hole and not place.is_gap:  # the next link fills it
            add_subtree(level + 1, chain[level + 1].top, new_parent, label)
            return
        new_position = len(draft.words)
        if new_position >= MOST_POSITIONS:
            raise LimitError(f"a graft has at most {MOST_POSITIONS} positions")
        if token is not None:
            is_after_hole = hole is not None and token >= row.cuts[hole].stop
            token += shifts[level].after_hole if is_after_hole else shifts[level].before_hole
        draft.parents.append(new_parent)
        draft.labels.append(label)
        draft.words.append(row.example.words[original])
        draft.sources.append((row, original))
        draft.token_indices.append(token)
        draft.originals.append(first_made_from.setdefault((level, original), new_position))
        if not place.is_gap:
            for child in row.children[original]:
                add_subtree(level, child, new_position, row.example.shape.labels[child])

    add_subtree(level=0, position=0, new_parent=-1, label="")
    return draft


def _sentence(chain: Sequence[Link]) -> tuple[list[str], list[str], list[_Shifts]]:
    """The new tokens, the space before each, and the shifts of each link.

    In a corpus without sentences, no row has tokens and every cut is empty.
    """
    tokens: list[str] = []
    spaces: list[str] = []
    shifts: list[_Shifts] = []

    def add_link(level: int) -> None:
        """Add a link's tokens, with those of the links inside it where its hole is."""
        row, top, hole = chain[level]
        whole = row.cuts[top]  # `cuts` has the range of tokens that each subtree covers
        cut_out = range(whole.stop, whole.stop) if hole is None else row.cuts[hole]
        before_hole = len(tokens) - whole.start
        tokens.extend(row.tokens[whole.start : cut_out.start])
        spaces.extend(row.spaces[whole.start : cut_out.start])
        if hole is not None:
            filler_start = len(tokens)
            add_link(level + 1)
            if row.tokens:  # the filler takes the space that stood before what it replaces
                spaces[filler_start] = row.spaces[cut_out.start]
        after_hole = len(tokens) - cut_out.stop
        tokens.extend(row.tokens[cut_out.stop : whole.stop])
        spaces.extend(row.spaces[cut_out.stop : whole.stop])
        shifts.insert(0, _Shifts(before_hole, after_hole))  # the inner links are there already

    add_link(level=0)
    return tokens, spaces, shifts
