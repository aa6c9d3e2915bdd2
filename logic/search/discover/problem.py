"""A study reduced to what merging classes can change.

Classes are numbered, and a set of classes is the bits of an integer.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

from logic.corpus import Example
from logic.search.runner import summed
from logic.theory.quotient import Quotient
from logic.theory.theory import SignatureKind

#: Groups of two or more classes, all sorted.
Partition = tuple[tuple[int, ...], ...]
#: A set of classes, with one bit for each.
ClassBits = int


class Piece(NamedTuple):
    """The classes of a template, or those of a family's own address and of its children."""

    own: tuple[int, ...]
    members: tuple[int, ...]


class Case(NamedTuple):
    """What examples have and training lacks. A word is known by the classes that admit it."""

    pieces: frozenset[Piece]
    pairs: frozenset[tuple[int, int]]


@dataclass(frozen=True)
class MergeProblem:
    signature: SignatureKind
    #: The training addresses in each class.
    addresses: Counter[int]
    #: The training words that each set of classes admits.
    words: Counter[int]
    observed: frozenset[Piece]
    wanted: Counter[Case]
    rejected: frozenset[Case]
    apart: frozenset[tuple[int, int]]

    def merged(self, partition: Partition) -> MergeProblem:
        """The problem in which each group has become its first class."""
        first = {member: group[0] for group in partition for member in group}

        def image(number: int) -> int:
            return first.get(number, number)

        @cache
        def word(bits: int) -> int:
            return bits_of(map(image, classes_in(bits)))

        @cache
        def piece(old: Piece) -> Piece:
            return _piece(self.signature, map(image, old.own), map(image, old.members))

        def case(old: Case) -> Case:
            pairs = ((image(class_), word(bits)) for class_, bits in old.pairs)
            return _lacking(map(piece, old.pieces), pairs, observed)

        observed = frozenset(map(piece, self.observed))
        return MergeProblem(
            self.signature,
            summed((image(class_), n) for class_, n in self.addresses.items()),
            summed((word(bits), n) for bits, n in self.words.items()),
            observed,
            summed((case(old), n) for old, n in self.wanted.items()),
            frozenset(map(case, self.rejected)),
            frozenset((image(one), image(other)) for one, other in self.apart),
        )


class Reducer:
    """Turns the parts of a quotient into cases. `number` gives each class its number here."""

    def __init__(self, quotient: Quotient, number: Mapping[int, int]) -> None:
        self._quotient, self._number = quotient, number
        self._encoding, self._signature = (
            quotient.theory.encoding,
            quotient.theory.signature,
        )
        #: For each kind, the classes in which training has it.
        self._admitting: dict[int, ClassBits] = defaultdict(int)
        for class_, kind in quotient.pairs.distinct:
            self._admitting[kind] |= 1 << number[class_]
        self._members = cache(self._members_of)
        self._observed = frozenset(map(self._members, quotient.signatures.trained))

    def cases(self, examples: Iterable[Example]) -> Counter[Case]:
        signatures, pairs = self._quotient.signatures, self._quotient.pairs
        rows = Counter((signatures.carriers_of(e)[0], pairs.carriers_of(e)) for e in examples)
        of_template = signatures.carried_by({template for template, _ in rows})
        of_position = pairs.carried_by(range(len(self._encoding.test.pairs)))
        needs = {
            position: (self._number[class_], self._admitting[kind])
            for position, ((class_, kind),) in of_position.items()
        }

        def case(template: int, positions: Iterable[int]) -> Case:
            pieces = map(self._members, of_template[template])
            return _lacking(pieces, (needs[position] for position in positions), self._observed)

        return summed((case(*row), count) for row, count in rows.items())

    def problem(
        self, wanted: Iterable[Example], rejected: Iterable[Case], apart: Iterable[tuple[int, int]]
    ) -> MergeProblem:
        addresses, kinds = self._quotient.classes.trained, self._quotient.maps.kinds
        return MergeProblem(
            self._signature,
            Counter({self._number[class_]: count for class_, count in addresses.items()}),
            Counter(self._admitting[kinds[word]] for word in self._encoding.train_words),
            self._observed,
            self.cases(wanted),
            frozenset(rejected),
            frozenset(apart),
        )

    def _members_of(self, signature: int) -> Piece:
        """The classes of the piece that a signature is named after."""
        classes = self._quotient.maps.classes
        if self._signature == "local":
            family = [self._number[classes[a]] for a in self._encoding.families[signature]]
            return _piece("local", family[:1], family[1:])
        addresses = self._encoding.template_addresses[signature]
        return _piece(self._signature, (), (self._number[classes[a]] for a in addresses))


def _piece(signature: SignatureKind, own: Iterable[int], members: Iterable[int]) -> Piece:
    return Piece(tuple(own), tuple(sorted(members if signature == "multiset" else set(members))))


def _lacking(
    pieces: Iterable[Piece], pairs: Iterable[tuple[int, int]], observed: frozenset[Piece]
) -> Case:
    """Leave out the parts that training has as they stand, for no merge takes them away."""
    lacking = frozenset((class_, bits) for class_, bits in pairs if not bits >> class_ & 1)
    return Case(frozenset(pieces) - observed, lacking)


def bits_of(classes: Iterable[int]) -> int:
    return reduce(or_, (1 << class_ for class_ in classes), 0)


def classes_in(bits: int) -> Iterator[int]:
    return (digit.start() for digit in re.finditer("1", bin(bits)[:1:-1]))
