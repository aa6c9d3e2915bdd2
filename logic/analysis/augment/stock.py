"""The parts that grafts are made of, collected from a training set.

A *graft* is a new row made as a chain of *links*. Each link is a part of a training row, and fills
the hole in the link before it. A chain has one host, any number of loops, and one donor:

    host    a whole row, with a hole where one subtree was     "[ ] slept ."
    loop    a subtree with a hole for another of its own head  "the cat on [ ]"
    donor   a whole subtree                                    "a mat"

A node's *head* is what recursion repeats, usually its word's category. Its *frame* is its head and
its children's labels. A node is known by its *position*, its number in preorder.

Holes are sorted into *sockets* by what surrounds them, and subtrees onto *shelves* by what they
look like from outside. The rules say which shelves fit which sockets. The stock hands links out as
*offers*, in `Piles` of like ones that can be drawn from at random.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from math import sqrt
from typing import Literal, NamedTuple

from logic.analysis.augment.chains import Link
from logic.analysis.augment.contexts import Shelf, Socket, fitting_shelves
from logic.analysis.augment.families import NotationFamily
from logic.analysis.augment.piles import NodeFrame, Offer, Pile, Piles, Shelves, weight_of
from logic.analysis.augment.recursion import recursion_depth, repeated_ancestors
from logic.analysis.augment.rows import AlignedRow
from logic.corpus.alignment.places import path
from logic.theory.quotient import Quotient

#: A kind of loop that training has fewer times than this is taken for an accident.
_LEAST_LOOPS = 10
_MOST_KINDS = 6


class LoopKind(NamedTuple):
    """What the loops of one sort of recursion share, such as noun under noun, on the right."""

    #: The heads from the top down to the hole.
    heads: tuple[str, ...]
    #: Where the hole is among the loop's tokens.
    side: Literal["left", "centre", "right"]


class _Construction(NamedTuple):
    """What sort of sentence a row is, going by its root."""

    frame: NodeFrame
    #: The tokens that belong to the root and spell no word, such as the "did" of a question.
    function_words: tuple[str, ...]


class Stock:
    """The links of `family`'s training rows, and which of them `rules` lets follow which.

    The constructor collects everything. After it, only the two caches change.
    """

    def __init__(self, family: NotationFamily, rules: Quotient) -> None:
        self._family = family
        #: For each address (a path of labels), the number of its class under the collapse.
        self._class_of = rules.maps.class_of_path

        # What training is like.
        #: The frames of each training row, in preorder: its tree without the words.
        self.patterns: set[tuple[NodeFrame, ...]] = set()
        #: The deepest recursion of any row.
        self.depth = 0
        self._row_counts: Counter[_Construction] = Counter()
        #: Each socket with each shelf that fills it in training. The rules generalize from these.
        self._attested: dict[tuple[Socket, Shelf], None] = {}  # an ordered set

        # The three sorts of link. The hosts of one construction and one socket form a pile.
        self._hosts: dict[_Construction, dict[Socket, list[Offer]]] = defaultdict(dict)
        self._loops: dict[LoopKind, Shelves] = defaultdict(Shelves)
        self._donors = Shelves()

        for row in family.rows:
            self._add_row(row)
        self._fitting = fitting_shelves(rules, self._attested) if self._attested else {}
        self._cached_loops: dict[tuple[LoopKind, Socket], Piles] = {}
        self._cached_donors: dict[Socket, Piles] = {}

    def loop_kinds(self) -> list[LoopKind]:
        """The commonest kinds of loop."""
        counts = Counter({kind: loops.offer_count for kind, loops in self._loops.items()})
        return [kind for kind, count in counts.most_common(_MOST_KINDS) if count >= _LEAST_LOOPS]

    def hosts(self, kind: LoopKind | None) -> Piles:
        """The hosts whose hole takes a loop of this kind. With None, those that take a donor.

        A construction weighs the square root of its number of rows, and its piles share that
        weight. If it grew with the holes, "What did Bo eat ?" would hardly ever be drawn.
        """
        piles: list[Pile] = []
        weights: list[float] = []
        for construction, pile_by_socket in self._hosts.items():
            usable = [
                pile
                for socket, pile in pile_by_socket.items()
                if (self.loops(kind, socket) if kind else self.donors(socket))
            ]
            if usable:
                shares = [weight_of(pile) for pile in usable]
                scale = sqrt(self._row_counts[construction]) / sum(shares)
                piles += usable
                weights += [scale * share for share in shares]
        return Piles(piles, weights)

    def loops(self, kind: LoopKind, socket: Socket) -> Piles:
        """The loops of a kind that the rules let into a socket."""
        if (kind, socket) not in self._cached_loops:
            shelves = self._fitting.get(socket, ())
            self._cached_loops[kind, socket] = self._loops[kind].piles_on(shelves)
        return self._cached_loops[kind, socket]

    def donors(self, socket: Socket) -> Piles:
        """The donors that the rules let into a socket."""
        if socket not in self._cached_donors:
            self._cached_donors[socket] = self._donors.piles_on(self._fitting.get(socket, ()))
        return self._cached_donors[socket]

    def _add_row(self, row: AlignedRow) -> None:
        """Each subtree that can move gives a host without it, a donor, and perhaps a loop."""
        family, shape = self._family, row.example.shape
        positions = range(len(shape.parents))
        frames = tuple([frame_of(row, position, family) for position in positions])
        heads = [frame[0] for frame in frames]
        # `row.cuts` has the tokens of each subtree that can be cut out, by its top position.
        heads_of_cuts = [heads[top] if top in row.cuts else None for top in positions]
        same_head_above = repeated_ancestors(shape.parents, heads_of_cuts)
        construction = _Construction(frames[0], row.function_words[0])
        self.patterns.add(frames)
        self.depth = max(self.depth, recursion_depth(same_head_above))
        self._row_counts[construction] += 1

        shelf_of: dict[int, Shelf] = {}  # of each movable subtree so far; ancestors come first
        for top in row.cuts:
            if top == 0 or not family.can_move(row, top):
                continue
            class_ = self._class_of[shape.addresses[top]]
            socket = Socket(class_, family.context(row, top))
            shelf_of[top] = shelf = Shelf(class_, family.face(row, top))
            self._attested[socket, shelf] = None

            host = Offer(Link(row, top=0, hole=top), socket, frames)
            self._hosts[construction].setdefault(socket, []).append(host)
            self._donors.add(shelf, Offer(Link(row, top, hole=None), None, frames))
            above = same_head_above.get(top)
            if above is not None and above in shelf_of:
                way_down = tuple([heads[position] for position in path(shape.parents, above, top)])
                kind = LoopKind(way_down, _side(row.cuts[above], row.cuts[top]))
                loop = Offer(Link(row, top=above, hole=top), socket, frames)
                self._loops[kind].add(shelf_of[above], loop)


def frame_of(row: AlignedRow, position: int, family: NotationFamily) -> NodeFrame:
    labels = row.example.shape.labels
    return family.head(row, position), *[labels[child] for child in row.children[position]]


def _side(whole: range, hole: range) -> Literal["left", "centre", "right"]:
    if hole.stop == whole.stop:
        return "right"
    return "left" if hole.start == whole.start else "centre"
