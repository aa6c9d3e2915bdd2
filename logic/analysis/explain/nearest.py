"""The template or family in training that is most like a test example's.

A *template* is all the addresses of a tree, and a *family* is one address with its children. Either
is a *piece*. A collapse merges addresses into *classes*, and a piece's *signature* is its classes.

This ranking only chooses what an explanation quotes. No gate reads it.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice

#: A template, or the children in a family: the number of the address at each position.
Addresses = tuple[int, ...]
#: A piece's signature as a set. Under multiset signatures, each copy of a class is a member.
_Traits = frozenset[Hashable]


class ObservedPieces:
    """The templates or families of the training set, indexed by their classes.

    Below, addresses 1 and 2 are in one class. So the piece (0, 2) has the classes of (0, 1).

    >>> counts, class_of = {(0, 1): 5, (0, 2, 3): 1}, [0, 1, 1, 2]
    >>> ObservedPieces(counts, class_of, multiset=False).nearest((0, 2))
    (0, 1)
    """

    def __init__(
        self, counts: Mapping[Addresses, int], class_of: Sequence[int], *, multiset: bool
    ) -> None:
        self._counts = counts
        self._class_of = class_of
        self._multiset = multiset
        #: The pieces with each signature, the commonest first.
        self._pieces_with: dict[_Traits, list[Addresses]] = defaultdict(list)
        for piece in sorted(counts, key=lambda piece: -counts[piece]):
            self._pieces_with[self._traits(piece)].append(piece)

    def classes(self, piece: Addresses) -> list[int]:
        """A piece's classes. They are repeated only if the signature counts copies."""
        classes = [self._class_of[address] for address in piece]
        return classes if self._multiset else list(set(classes))

    def nearest(self, piece: Addresses, most: int | None = None) -> Addresses | None:
        """The observed piece that differs in the fewest classes, and then in the fewest addresses.

        On a tie it is the commonest. With `most`, only about so many are compared, so a nearer one
        may exist.
        """
        if piece in self._counts:
            return piece
        traits, addresses = self._traits(piece), set(piece)
        rivals = [traits] if traits in self._pieces_with else self._rivals(traits, most)
        # Each is len(traits ^ rival) - len(traits), without building that larger set.
        distances = [len(rival) - 2 * len(traits & rival) for rival in rivals]
        least = min(distances, default=0)
        candidates = (
            other
            for rival, distance in zip(rivals, distances, strict=True)
            if distance == least
            for other in self._pieces_with[rival][:most]
        )
        return min(
            candidates,
            key=lambda other: (len(addresses ^ set(other)), -self._counts[other], other),
            default=None,
        )

    def _rivals(self, traits: _Traits, most: int | None) -> Collection[_Traits]:
        """The observed signatures to compare with: all, or else the likeliest to be near.

        The likeliest are those that lack just one of the traits, and those that share a rare one.
        """
        observed = self._pieces_with.keys()
        if most is None or len(observed) <= most:
            return observed
        lacking_one = [rest for trait in traits if (rest := traits - {trait}) in observed]
        rarest_first = sorted((self._signatures_with.get(trait, []) for trait in traits), key=len)
        return [*lacking_one, *islice(chain(*rarest_first, observed), most)]

    @cached_property
    def _signatures_with(self) -> dict[Hashable, list[_Traits]]:
        """For each trait, the observed signatures that have it."""
        signatures = defaultdict(list)
        for traits in self._pieces_with:
            for trait in traits:
                signatures[trait].append(traits)
        return signatures

    def _traits(self, piece: Addresses) -> _Traits:
        classes = self.classes(piece)
        if not self._multiset:
            return frozenset(classes)
        copies = Counter(classes)
        return frozenset((class_, copy) for class_ in copies for copy in range(copies[class_]))
