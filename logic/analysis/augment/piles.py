"""Drawing parts of training rows at random, so that rare constructions are not drowned.

A new row is joined from *links*. A link is a subtree of a training row, perhaps with a hole for the
next link: "the cat on [ ]". Links that are built alike form a *pile*. A draw first picks a pile,
and then one of its links with equal chance. A pile's chance grows only with the square root of its
size, so a pile of 100 links is drawn ten times as often as a pile of one, and not a hundred times.

A *shelf* is a kind of subtree, such as "a noun phrase that was seen as an object". A *socket* is a
kind of hole. Elsewhere, the rules say which shelves fit which sockets.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import sqrt
from random import Random
from typing import NamedTuple

from logic.analysis.augment.chains import Link
from logic.analysis.augment.contexts import Shelf, Socket

#: A node without its word: its head, which is usually its category, and then its children's labels.
#: The frame of `see ( agent = Bo , theme = cat )` is ("verb", "agent", "theme").
NodeFrame = tuple[str, ...]


class Offer(NamedTuple):
    """A link, with what is needed to go on from it."""

    link: Link
    #: The kind of its hole, if it has one.
    socket: Socket | None
    #: The frames of its whole row, in preorder.
    frames: tuple[NodeFrame, ...]


Pile = Sequence[Offer]


def weight_of(pile: Pile) -> float:
    return sqrt(len(pile))


class Piles:
    """Some piles with their weights, to draw from. It is false if there are none."""

    def __init__(self, piles: Sequence[Pile], weights: Iterable[float]) -> None:
        self._piles = piles
        self._cumulative_weights = list(accumulate(weights))

    def __bool__(self) -> bool:
        return bool(self._piles)

    def draw(self, random: Random) -> Offer:
        (pile,) = random.choices(self._piles, cum_weights=self._cumulative_weights)
        return pile[int(random.random() * len(pile))]


class Shelves:
    """Offers, sorted by their shelf, and on each shelf piled by the frame of their top node."""

    def __init__(self) -> None:
        self._piles: dict[Shelf, dict[NodeFrame, list[Offer]]] = {}
        self.offer_count = 0

    def add(self, shelf: Shelf, offer: Offer) -> None:
        top_frame = offer.frames[offer.link.top]
        self._piles.setdefault(shelf, {}).setdefault(top_frame, []).append(offer)
        self.offer_count += 1

    def piles_on(self, shelves: Iterable[Shelf]) -> Piles:
        piles = [pile for shelf in shelves for pile in self._piles.get(shelf, {}).values()]
        return Piles(piles, [weight_of(pile) for pile in piles])
