"""Proposing grafts: rows in which a subtree of training stands in a new place.

A graft is a *chain* of parts of training rows, each of which fills a hole in the one before: a
*host* ("[ ] slept ."), any number of *loops* ("the cat on [ ]") and a *donor* ("a mat"). The
*stock* has these parts, and chains are drawn from it at random.

A chain is dropped if training has its *pattern*, which is its tree without the words: for each node
a *frame*, its category and its children's labels. It is dropped too if its recursion is too deep,
or if the tokens that meet at a *seam*, where two of its parts join, never meet in training.
Otherwise it is written, and the *screen* checks that it is new and reads back as meant.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from random import Random

from logic.analysis.augment.chains import AlignedRow, Draft, Link, draft_of, stretches
from logic.analysis.augment.families import NotationFamily
from logic.analysis.augment.hosts import Hosts
from logic.analysis.augment.screen import Made, Screen
from logic.analysis.augment.stock import (
    LoopKind,
    NodeFrame,
    Offer,
    Piles,
    Stock,
    frame_of,
    recursion_depth,
    repeated_ancestors,
)
from logic.errors import LimitError

#: The share of the grafts that is kept for those without a loop.
_PLAIN_SHARE = 1 / 3
#: A kind of graft gets `_FIRST_TRIES` draws, and so many more for each row that it has made.
_TRIES_FOR_A_ROW = 60
_FIRST_TRIES = 2000
#: How often a word without dependents gives way to another of its kind.
_VARIED_SHARE = 0.5


class Grafts:
    """Draws chains at random, and keeps those that are new, shallow enough, and sound."""

    def __init__(
        self,
        family: NotationFamily,
        stock: Stock,
        hosts: Hosts,
        screen: Screen,
        depth: int,
        seed: int,
    ) -> None:
        self._family, self._stock, self._hosts, self._screen = family, stock, hosts, screen
        self._depth, self._random = depth, Random(seed)
        self._seams = Seams(family)

    def propose(self, count: int) -> list[Made]:
        """Each kind of loop has an equal share. Plain grafts make up for what the loops lack."""
        kinds, made = self._stock.loop_kinds(), list[Made]()
        for kind in kinds:
            made += self._of_kind(kind, int(count * (1 - _PLAIN_SHARE) / len(kinds)))
        return made + self._of_kind(None, count - len(made))  # None means no loop

    def _of_kind(self, kind: LoopKind | None, count: int) -> list[Made]:
        hosts, made, tries = self._stock.hosts(kind), list[Made](), 0
        while hosts.piles and len(made) < count:
            if (tries := tries + 1) > _FIRST_TRIES + _TRIES_FOR_A_ROW * len(made):
                break
            offers = self._draw(hosts, kind)
            if _pattern(offers) in self._stock.patterns:
                continue
            if row := self._row([offer.link for offer in offers]):
                made.append(row)
        return made

    def _draw(self, hosts: Piles, kind: LoopKind | None) -> list[Offer]:
        """A host, from one to `depth` loops if a kind is given, and a donor."""
        offers = [hosts.draw(self._random)]
        for _ in range(self._random.randint(1, self._depth) if kind else 0):
            # A socket says what the last part's hole takes, and the fillers are what fits it.
            loops = self._stock.fillers(kind, offers[-1].socket)
            if not loops.piles:
                break
            offers.append(loops.draw(self._random))
        return [*offers, self._stock.fillers(None, offers[-1].socket).draw(self._random)]

    def _row(self, chain: Sequence[Link]) -> Made | None:
        """The row of a chain, or None if it is dropped."""
        if not self._seams.are_known(chain):
            self._screen.refused["seams"] += 1
            return None
        try:
            draft = draft_of(chain)
            if not self._is_new_and_shallow(draft):
                return None
            if self._family.varies_grafts:
                self._vary(draft)
            return self._screen.graft(self._family.grafted(draft), draft)
        except LimitError:
            self._screen.refused["size"] += 1
            return None

    def _is_new_and_shallow(self, draft: Draft) -> bool:
        """Recursion is counted by *heads*, usually categories, that repeat along a path."""
        head = self._family.head
        heads = [head(row, top) if top in row.cuts else None for row, top in draft.sources]
        copies = [n for n, original in enumerate(draft.originals) if original != n]
        for position in copies:  # a copy adds no recursion
            heads[position] = None
        if copies and _frames(draft, self._family) in self._stock.patterns:
            return False  # `_pattern` does not see that a copy changes with its original
        return recursion_depth(repeated_ancestors(draft.parents, heads)) <= self._depth

    def _vary(self, draft: Draft) -> None:
        """Swap some words for others of their kind, which no gate can tell from them."""
        for position, (row, source) in enumerate(draft.sources):
            if (original := draft.originals[position]) != position:  # a copy
                draft.words[position] = draft.words[original]
            elif (others := self._hosts.peers(row.example, source)) and (
                self._random.random() < _VARIED_SHARE
            ):
                word, spelling = others[int(self._random.random() * len(others))]
                draft.words[position] = word
                if (token := draft.anchors[position]) is not None and draft.tokens:
                    draft.tokens[token] = spelling


def _pattern(offers: Sequence[Offer]) -> tuple[NodeFrame, ...]:
    """The frames of a chain's tree, in preorder."""
    before: tuple[NodeFrame, ...] = ()
    after: tuple[NodeFrame, ...] = ()
    # A part is the positions from `top` to `row.ends[top]`, less those under `hole`.
    for (row, top, hole), _, frames in offers:
        if hole is None:
            before += frames[top : row.ends[top]]
        else:
            before += frames[top:hole]
            after = frames[row.ends[hole] : row.ends[top]] + after
    return before + after


def _frames(draft: Draft, family: NotationFamily) -> tuple[NodeFrame, ...]:
    return tuple([frame_of(row, position, family) for row, position in draft.sources])


class Seams:
    """Checks the joins of a chain that has a row whose cuts are unsure.

    Each three adjacent tokens of the new sentence must be adjacent in training too. Tokens are
    compared *masked*: most content words are replaced by their category.
    """

    def __init__(self, family: NotationFamily) -> None:
        self._family = family

    def are_known(self, chain: Sequence[Link]) -> bool:
        if not any(link.row in self._unsure for link in chain):
            return True
        masked = self._masked
        tokens = [
            token for row, start, stop in stretches(chain) for token in masked[row][start:stop]
        ]
        return self._known.issuperset(_trigrams(tokens))

    @cached_property
    def _unsure(self) -> set[AlignedRow]:
        return {row for row in self._family.rows if self._family.has_unsure_seams(row)}

    @cached_property
    def _masked(self) -> dict[AlignedRow, list[str]]:
        return {row: self._family.masked_tokens(row) for row in self._family.rows}

    @cached_property
    def _known(self) -> set[tuple[str, str, str]]:
        return {trigram for tokens in self._masked.values() for trigram in _trigrams(tokens)}


def _trigrams(tokens: Sequence[str]) -> list[tuple[str, str, str]]:
    padded = ["", *filter(None, tokens), ""]
    return list(zip(padded, padded[1:], padded[2:], strict=False))
