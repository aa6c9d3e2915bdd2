"""The template or family in training that is most like a test example's.

An *address* is the path of labels to a node, and is a number here. A *template* is all the
addresses of a tree, and a *family* is one address with its children. Either is a *piece*. A
*collapse* merges addresses into *classes*, and a piece's *signature* is its classes: as a set, or
as a multiset if the user asks for that.

Signatures are compared as sets of *traits*. Of a set, the traits are its classes. Of a multiset,
they are numbered copies: the classes 5, 5 and 7 give (5, 0), (5, 1) and (7, 0).

This ranking only chooses what an explanation quotes. No verdict depends on it.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice

#: A template, or the children in a family: the number of the address at each position.
Addresses = tuple[int, ...]
#: A piece's signature, as the set of its traits.
_Traits = frozenset[Hashable]


def signature_classes(piece: Addresses, class_of: Sequence[int], *, multiset: bool) -> list[int]:
    """A piece's classes, given each address's. They are repeated only in a multiset."""
    classes = [class_of[address] for address in piece]
    return classes if multiset else list(set(classes))


class ObservedPieces:
    """The templates or families of the training set, indexed by their classes.

    `counts` says how often training has each piece, and `class_of` gives each address's class.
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

    def nearest(self, piece: Addresses, most: int | None = None) -> Addresses | None:
        """The observed piece that differs in the fewest classes, and then in the fewest addresses.

        On a tie it is the commonest. With `most`, only about so many are compared, so a nearer one
        may exist.
        """
        if piece in self._counts:
            return piece
        signatures = self._nearest_signatures(self._traits(piece), most)
        candidates = (
            candidate
            for signature in signatures
            for candidate in self._pieces_with[signature][:most]
        )
        addresses = set(piece)

        def rank(candidate: Addresses) -> tuple[int, int, Addresses]:
            differing_addresses = len(addresses ^ set(candidate))
            return differing_addresses, -self._counts[candidate], candidate

        return min(candidates, key=rank, default=None)

    def _nearest_signatures(self, traits: _Traits, most: int | None) -> list[_Traits]:
        """The observed signatures that differ from this one in the fewest traits."""
        if traits in self._pieces_with:
            return [traits]
        rivals = self._rivals(traits, most)
        # The traits that just one of two sets has, counted without building a set of them.
        distances = [len(traits) + len(rival) - 2 * len(traits & rival) for rival in rivals]
        least = min(distances, default=0)
        return [
            rival for rival, distance in zip(rivals, distances, strict=True) if distance == least
        ]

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
        classes = signature_classes(piece, self._class_of, multiset=self._multiset)
        if not self._multiset:
            return frozenset(classes)
        copies = Counter(classes)
        return frozenset((class_, copy) for class_ in copies for copy in range(copies[class_]))
