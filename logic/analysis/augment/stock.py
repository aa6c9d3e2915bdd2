"""The parts that grafts are made of: collected from a training set, and drawn at random.

A *graft* is a new row made as a *chain* of *links*. Each link is a part of a training row, and
fills the hole in the link before it:

    host    a whole row, with a hole where one subtree was     "[ ] slept ."
    loop    a subtree with a hole for another of its own head  "the cat on [ ]"
    donor   a whole subtree                                    "a mat"

A chain has one host, any number of loops, and one donor. A node's *head* is what recursion repeats,
usually its word's category. Holes are sorted into *sockets* by what surrounds them, subtrees onto
*shelves* by what they look like from outside, and the rules say which shelves fit which sockets.

Links are not drawn as often as training has them. Those that are built alike form a *pile*, whose
chance grows only with the square root of its size. So a rare construction has a larger share of the
new rows than of the old.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import accumulate
from math import sqrt
from random import Random
from typing import Literal, NamedTuple

from logic.analysis.augment.chains import AlignedRow, Link
from logic.analysis.augment.contexts import Shelf, Socket, fitting_shelves
from logic.analysis.augment.families import NotationFamily
from logic.corpus.alignment.places import path
from logic.theory.quotient import Quotient

#: A kind of loop that training has fewer times than this is taken for an accident.
_LEAST_LOOPS = 10
_MOST_KINDS = 6

#: A node without its word: its `NotationFamily.head`, and then the labels of its children.
NodeFrame = tuple[str, ...]


class LoopKind(NamedTuple):
    """What the loops of one sort of recursion share, such as noun under noun, on the right."""

    #: The heads from the top down to the hole.
    heads: tuple[str, ...]
    #: Where the hole is among the loop's tokens.
    side: Literal["left", "centre", "right"]


class Offer(NamedTuple):
    """A link, with what is needed to go on from it."""

    link: Link
    #: What its hole takes. A donor has none.
    socket: Socket | None
    #: The frames of its whole row, in preorder.
    frames: tuple[NodeFrame, ...]


class Piles:
    """Some piles of offers, to draw from. By default, a pile weighs the square root of its size."""

    def __init__(self, piles: Sequence[Sequence[Offer]], weights: Sequence[float] = ()) -> None:
        self.piles = piles
        self._weights = list(accumulate(weights or [sqrt(len(pile)) for pile in piles]))

    def draw(self, random: Random) -> Offer:
        (pile,) = random.choices(self.piles, cum_weights=self._weights)
        return pile[int(random.random() * len(pile))]


#: The offers on each shelf, piled by the frame of their top node.
Shelves = dict[Shelf, dict[Hashable, list[Offer]]]


def _new_shelves() -> Shelves:
    return defaultdict(lambda: defaultdict(list))


class Stock:
    """The links of `family`'s training rows, and which of them `rules` lets follow which."""

    def __init__(self, family: NotationFamily, rules: Quotient) -> None:
        self._family = family
        #: For each address (a path of labels), the number of its class under the collapse.
        self._class_of = dict(zip(rules.theory.encoding.paths, rules.maps.classes, strict=True))
        #: The frames of each training row.
        self.patterns: set[tuple[NodeFrame, ...]] = set()
        #: The deepest recursion in training.
        self.depth = 0
        #: The rows with a hole, by their construction and by the hole's socket. A row's
        #: construction is its root's frame and function words, such as the "did" of a question.
        self._hosts: dict[Hashable, dict[Socket, list[Offer]]] = defaultdict(
            lambda: defaultdict(list)
        )
        #: How many training rows have each construction.
        self._rows_of: Counter[Hashable] = Counter()
        self._donors = _new_shelves()
        self._loops: dict[LoopKind, Shelves] = defaultdict(_new_shelves)
        #: Each socket with each shelf that fills it in training. The rules generalize from these.
        self._attested: dict[tuple[Socket, Shelf], None] = {}  # an ordered set
        for row in family.rows:
            self._add(row)
        self._fitting = fitting_shelves(rules, self._attested) if self._attested else {}
        #: What `fillers` has given so far.
        self._piles: dict[tuple[LoopKind | None, Socket | None], Piles] = {}

    def loop_kinds(self) -> list[LoopKind]:
        """The commonest kinds of loop."""
        sizes = {
            kind: sum(len(pile) for piles in shelves.values() for pile in piles.values())
            for kind, shelves in self._loops.items()
        }
        common = [kind for kind in sizes if sizes[kind] >= _LEAST_LOOPS]
        return sorted(common, key=lambda kind: -sizes[kind])[:_MOST_KINDS]

    def hosts(self, kind: LoopKind | None) -> Piles:
        """The rows with a hole for a loop of this kind, or with None for a donor.

        A construction's weight is shared among its holes. If it grew with them, one with few holes,
        such as "What did Bo eat ?", would hardly ever be drawn.
        """
        piles: list[list[Offer]] = []
        weights: list[float] = []
        for construction, by_socket in self._hosts.items():
            usable = [
                pile for socket, pile in by_socket.items() if self.fillers(kind, socket).piles
            ]
            shares = [sqrt(len(pile)) for pile in usable]
            weight = sqrt(self._rows_of[construction]) / (sum(shares) or 1)
            piles += usable
            weights += [weight * share for share in shares]
        return Piles(piles, weights)

    def fillers(self, kind: LoopKind | None, socket: Socket | None) -> Piles:
        """The loops of a kind, or with None the donors, that the rules let into a socket."""
        if (kind, socket) not in self._piles:
            shelves = self._loops[kind] if kind else self._donors
            fitting = self._fitting.get(socket, ()) if socket else ()
            piles = [pile for shelf in fitting for pile in shelves.get(shelf, {}).values()]
            self._piles[kind, socket] = Piles(piles)
        return self._piles[kind, socket]

    def _add(self, row: AlignedRow) -> None:
        """Each subtree that can move gives a host without it, a donor, and perhaps a loop."""
        family, shape = self._family, row.example.shape
        frames = tuple([frame_of(row, position, family) for position in range(len(shape.parents))])
        heads = [frame[0] for frame in frames]
        self.patterns.add(frames)
        # `row.cuts` has the tokens of each subtree that can be cut out, by its top position.
        cut_heads = [head if top in row.cuts else None for top, head in enumerate(heads)]
        repeated = repeated_ancestors(shape.parents, cut_heads)
        self.depth = max(self.depth, recursion_depth(repeated))
        construction = frames[0], row.function_words[0]
        self._rows_of[construction] += 1

        shelf_of: dict[int, Shelf] = {}
        for top in row.cuts:
            if top == 0 or not family.can_move(row, top):
                continue
            class_ = self._class_of[shape.addresses[top]]
            socket = Socket(class_, family.context(row, top))
            shelf_of[top] = shelf = Shelf(class_, family.face(row, top))
            self._attested[socket, shelf] = None
            host, donor = Link(row, top=0, hole=top), Link(row, top, hole=None)
            self._hosts[construction][socket].append(Offer(host, socket, frames))
            self._donors[shelf][frames[top]].append(Offer(donor, None, frames))
            above = repeated.get(top)
            if above is not None and above in shelf_of:  # a movable ancestor has the same head
                way = tuple([heads[position] for position in path(shape.parents, above, top)])
                kind = LoopKind(way, _side(row.cuts[above], row.cuts[top]))
                loop = Offer(Link(row, top=above, hole=top), socket, frames)
                self._loops[kind][shelf_of[above]][frames[above]].append(loop)


def frame_of(row: AlignedRow, position: int, family: NotationFamily) -> NodeFrame:
    labels = row.example.shape.labels
    return family.head(row, position), *[labels[child] for child in row.children[position]]


def repeated_ancestors(parents: Sequence[int], heads: Sequence[str | None]) -> dict[int, int]:
    """For each position whose head is also above it, the nearest such ancestor.

    >>> repeated_ancestors([-1, 0, 1, 2], ["noun", "verb", "noun", "noun"])
    {2: 0, 3: 2}
    """
    repeated = {}
    for position, head in enumerate(heads):
        if head is not None:
            ancestor = parents[position]
            while ancestor >= 0 and heads[ancestor] != head:
                ancestor = parents[ancestor]
            if ancestor >= 0:
                repeated[position] = ancestor
    return repeated


def recursion_depth(repeated: dict[int, int]) -> int:
    """The most times that a head is repeated on one path."""
    depths: dict[int, int] = {}
    for position, ancestor in repeated.items():
        depths[position] = depths.get(ancestor, 0) + 1
    return max(depths.values(), default=0)


def _side(whole: range, hole: range) -> Literal["left", "centre", "right"]:
    if hole.stop == whole.stop:
        return "right"
    return "left" if hole.start == whole.start else "centre"
