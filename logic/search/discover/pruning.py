"""Bounds on what merges can gain, which spare the solver hopeless cases and classes.

A class that lacks a word must join a group. With each case's worth shared among such classes, no
merges gain more than the shares of the classes that they group.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, reduce
from heapq import nlargest
from itertools import pairwise
from operator import and_

from logic.search.discover.problem import Case, MergeProblem, Piece, bits_of, classes_in

_UNIT = 12  # shares are in twelfths of an example, rounded up


class Bound:
    """What holds of all merges that group at most `most` classes and gain at least `gain`."""

    def __init__(self, worth: Mapping[Case, int], most: int, gain: int) -> None:
        #: They admit no other cases than these.
        self.cases = needy = {case: {class_ for class_, _ in case.pairs} for case in worth}
        while True:
            self._shares = shares = Counter[int]()
            wanted = _UNIT * gain
            for case, classes in needy.items():
                if classes:
                    shares.update(dict.fromkeys(classes, -(-_UNIT * worth[case] // len(classes))))
                else:
                    wanted -= _UNIT * worth[case]
            richest = nlargest(most, shares, key=shares.__getitem__)
            hopeless = [
                case
                for case, classes in needy.items()
                for grouped in [[*classes, *(c for c in richest if c not in classes)][:most]]
                if sum(map(shares.__getitem__, grouped)) < wanted
            ]
            if not hopeless:
                break
            for case in hopeless:
                del needy[case]
        self._par = shares[richest[-1]] if len(richest) == most else 0
        #: The shortfalls of the classes that they group add up to no more than this.
        self.leeway = sum(map(shares.__getitem__, richest)) - wanted

    def shortfall(self, class_: int) -> int:
        """How far a class's share is below those of the richest."""
        return max(self._par - self._shares[class_], 0)


def sure_gain(worth: Mapping[Case, int]) -> int:
    """What the best merge gains at least: the cases in which one class lacks the other's words."""
    gains = Counter[frozenset[int]]()
    for case, count in worth.items():
        needy = frozenset(class_ for class_, _ in case.pairs)
        if len(needy) == 1 and not case.pieces:
            for supplier in classes_in(reduce(and_, (bits for _, bits in case.pairs))):
                gains[needy | {supplier}] += count
    return max(gains.values(), default=0)


def within_reach(problem: MergeProblem, merges: int) -> dict[Case, dict[Piece, list[Piece]]]:
    """The cases that so few merges might admit, and the training pieces that theirs might equal.

    Counting leaves out only what is certainly too far. The rules decide all the rest.
    """
    observed = [(piece, bits_of(piece.members)) for piece in problem.observed]
    holders = _holders([piece for piece, _ in observed])
    everyone = (1 << len(observed)) - 1
    most = 2 * merges  # classes in groups

    @cache
    def near(piece: Piece) -> list[tuple[Piece, int]]:
        """Training pieces, each with the classes that would have to be in some group."""
        mine = bits_of(piece.members)
        # One merge takes at most one class from what either has and the other lacks.
        lacking = (~holders.get(class_, 0) for class_ in {*piece.members})
        adding = (own for class_, own in holders.items() if not mine >> class_ & 1)
        close = everyone & _in_at_most(merges, lacking) & _in_at_most(merges, adding)
        return [
            (other, mine ^ theirs | bits_of({*piece.own} ^ {*other.own}))
            for other, theirs in map(observed.__getitem__, classes_in(close))
            if problem.signature != "multiset" or len(piece.members) == len(other.members)
        ]

    reachable: dict[Case, dict[Piece, list[Piece]]] = {}
    for case in sorted({*problem.wanted, *problem.rejected}, key=lambda c: [*map(sorted, c)]):
        needy = bits_of(class_ for class_, _ in case.pairs)
        if any(case) and needy.bit_count() <= most and all(bits for _, bits in case.pairs):
            options = {
                piece: [other for other, bits in near(piece) if (needy | bits).bit_count() <= most]
                for piece in case.pieces
            }
            if all(options.values()):
                reachable[case] = options
    return reachable


def _holders(pieces: Sequence[Piece]) -> dict[int, int]:
    """For each class, the pieces that have it, as one bit for each."""
    digits: dict[int, bytearray] = defaultdict(lambda: bytearray(b"0") * len(pieces))
    for number, piece in enumerate(pieces):
        for class_ in piece.members:
            digits[class_][~number] = ord("1")
    return {class_: int(own, 2) for class_, own in digits.items()}


def _in_at_most(most: int, sets: Iterable[int]) -> int:
    """The bits that at most so many of these sets have.

    >>> bin(_in_at_most(1, [0b0110, 0b1100]) & 0b1111)
    '0b1011'
    """
    within = [0, *[-1] * (most + 1)]
    for bits in sets:
        within[1:] = [fewer | own & ~bits for fewer, own in pairwise(within)]
    return within[-1]
