"""A study reduced to what merging classes can change, and its facts for search/discover.lp.

Classes are numbered, and a set of classes is the bits of an integer.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import chain
from operator import or_
from typing import NamedTuple, TypeVar

from logic.analysis.classes import Classes
from logic.corpus import Example
from logic.facts import Encoding, Template
from logic.solver.text import Value, facts
from logic.theory import SignatureKind

T = TypeVar("T")
#: Groups of two or more classes, all sorted.
Partition = tuple[tuple[int, ...], ...]

_GREATEST_WEIGHT = 2**31 - 1


class Piece(NamedTuple):
    """The classes of a template, or those of a family's own address and of its children."""

    own: tuple[int, ...]
    members: tuple[int, ...]


class Case(NamedTuple):
    """What examples have and training lacks. A word is known by the classes that admit it."""

    pieces: frozenset[Piece]
    pairs: frozenset[tuple[int, int]]


@dataclass(frozen=True)
class Quotient:
    signature: SignatureKind
    #: The training addresses in each class.
    addresses: Counter[int]
    #: The training words that each set of classes admits.
    words: Counter[int]
    observed: frozenset[Piece]
    wanted: Counter[Case]
    rejected: frozenset[Case]
    apart: frozenset[tuple[int, int]]

    def merged(self, partition: Partition) -> Quotient:
        """The quotient in which each group has become its first class."""
        first = {member: group[0] for group in partition for member in group}

        def image(number: int) -> int:
            return first.get(number, number)

        @cache
        def word(bits: int) -> int:
            return _bits(map(image, _members(bits)))

        @cache
        def piece(old: Piece) -> Piece:
            return _piece(self.signature, map(image, old.own), map(image, old.members))

        def case(old: Case) -> Case:
            pairs = ((image(class_), word(bits)) for class_, bits in old.pairs)
            return _lacking(map(piece, old.pieces), pairs, observed)

        observed = frozenset(map(piece, self.observed))
        return Quotient(
            self.signature,
            _summed((image(class_), n) for class_, n in self.addresses.items()),
            _summed((word(bits), n) for bits, n in self.words.items()),
            observed,
            _summed((case(old), n) for old, n in self.wanted.items()),
            frozenset(map(case, self.rejected)),
            frozenset((image(one), image(other)) for one, other in self.apart),
        )


class Reducer:
    """Turns the examples of one study into cases."""

    def __init__(
        self,
        classes: Classes,
        encoding: Encoding,
        signature: SignatureKind,
        number: Mapping[Value, int],
    ) -> None:
        self._encoding, self._signature = encoding, signature
        self._class = {path: number[class_] for path, class_ in classes.sigma.items()}
        admitting = {k: _bits(map(number.__getitem__, c)) for k, c in classes.offered_in.items()}
        self._word = {word: admitting.get(kind, 0) for word, kind in classes.tau.items()}
        self._pieces = cache(self._pieces_of)
        self._observed = frozenset(chain.from_iterable(map(self._pieces, encoding.train.templates)))

    def cases(self, examples: Iterable[Example]) -> Counter[Case]:
        pair = {(a, w): (self._class[a], self._word[w]) for a, w in self._encoding.test.pairs}
        distinct = Counter(
            (self._pieces(e.shape.template), frozenset(map(pair.__getitem__, e.positions())))
            for e in examples
        )
        return _summed((_lacking(*parts, self._observed), n) for parts, n in distinct.items())

    def quotient(
        self, wanted: Iterable[Example], rejected: Iterable[Case], apart: Iterable[tuple[int, int]]
    ) -> Quotient:
        pairs = self._encoding.train.pairs
        return Quotient(
            self._signature,
            Counter(map(self._class.__getitem__, {path for path, _ in pairs})),
            Counter(map(self._word.__getitem__, {word for _, word in pairs})),
            self._observed,
            self.cases(wanted),
            frozenset(rejected),
            frozenset(apart),
        )

    def _pieces_of(self, template: Template) -> frozenset[Piece]:
        if self._signature != "local":
            return frozenset([_piece(self._signature, (), map(self._class.__getitem__, template))])
        paths = self._encoding.paths
        families = ([self._class[paths[n]] for n in f] for f in self._encoding.families[template])
        return frozenset(_piece("local", family[:1], family[1:]) for family in families)


class Reach:
    """The part of a quotient that some number of merges might change.

    Counting leaves out only what is certainly too far. The rules decide all the rest.
    """

    def __init__(self, quotient: Quotient, merges: int, check_time: Callable[[], object]) -> None:
        self._quotient, self._merges = quotient, merges
        observed = [(piece, _bits(piece.members)) for piece in sorted(quotient.observed)]

        @cache
        def near(piece: Piece) -> list[tuple[Piece, int]]:
            """Training pieces, each with the classes that would have to be in some group."""
            check_time()
            mine = _bits(piece.members)
            return [  # one merge takes at most one class from what either has and the other lacks
                (other, mine ^ theirs | _bits({*piece.own} ^ {*other.own}))
                for other, theirs in observed
                if (mine & ~theirs).bit_count() <= merges >= (theirs & ~mine).bit_count()
                and (quotient.signature != "multiset" or len(piece.members) == len(other.members))
            ]

        self._cases: list[Case] = []
        self._rivals: set[tuple[Piece, Piece]] = set()
        most = 2 * merges  # classes in groups
        for case in sorted({*quotient.wanted, *quotient.rejected}, key=lambda c: [*map(sorted, c)]):
            check_time()
            needy = _bits(class_ for class_, _ in case.pairs)
            if any(case) and needy.bit_count() <= most and all(bits for _, bits in case.pairs):
                rivals = [
                    [(piece, other) for other, b in near(piece) if (needy | b).bit_count() <= most]
                    for piece in case.pieces
                ]
                if all(rivals):
                    self._cases.append(case)
                    self._rivals.update(*rivals)
        members = (chain(*piece) for case in self._cases for piece in case.pieces)
        askers = (class_ for case in self._cases for class_, _ in case.pairs)
        #: The class that each address of the facts stands for.
        self.classes = sorted({*quotient.addresses, *askers}.union(*members))

    def facts(self) -> str:
        quotient, cases = self._quotient, self._cases
        at = {class_: n for n, class_ in enumerate(self.classes)}
        word = {bits: n for n, bits in enumerate(sorted(quotient.words))}
        tested = sorted({piece for piece, _ in self._rivals})
        observed = sorted({other for _, other in self._rivals})
        number = {piece: n for n, piece in enumerate([*tested, *observed])}
        # Sizes only break ties, so they may be rounded to keep their products within 32 bits.
        sizes, words = quotient.addresses, quotient.words
        scale = max(sizes.values(), default=0) * max(words.values(), default=0) // _GREATEST_WEIGHT
        tables: dict[str, Iterable[Sequence[Value]]] = {
            "merges": [(self._merges,)],
            "address": zip(at.values()),
            "train_address": sorted((at[class_],) for class_ in sizes),
            "address_size": sorted((at[c], n // (scale + 1)) for c, n in sizes.items()),
            "word_size": [(n, words[bits]) for bits, n in word.items()],
            "seen": [(at[class_], n) for bits, n in word.items() for class_ in _members(bits)],
            "tested": sorted({(at[c], word[bits]) for case in cases for c, bits in case.pairs}),
            "position": sorted(
                (n, at[c], word[bits]) for n, case in enumerate(cases) for c, bits in case.pairs
            ),
            "worth": [(n, quotient.wanted[case]) for n, case in enumerate(cases)],
            "rejected": [(n,) for n, case in enumerate(cases) if case in quotient.rejected],
            "apart": sorted((at[a], at[b]) for a, b in quotient.apart if a in at and b in at),
            "rival": sorted((number[piece], number[other]) for piece, other in self._rivals),
        }
        needs = [sorted(map(number.__getitem__, case.pieces)) for case in cases]
        supplied = [(number[piece], 1) for piece in observed]
        members = [(n, at[c]) for piece, n in number.items() for c in sorted(set(piece.members))]
        if quotient.signature == "local":
            tables |= {
                "template": [(n, n) for n in range(len(cases))],
                "test_family": [(n, family) for n, own in enumerate(needs) for family in own],
                "family": [(n, at[piece.own[0]]) for piece, n in number.items()],
                "family_child": members,
                "family_count": supplied,
            }
        else:
            tables |= {
                # Template -1 asks for nothing.
                "template": [(n, own[0] if own else -1) for n, own in enumerate(needs)],
                "test_template": zip(range(len(tested))),
                "test_member": [row for row in members if row[0] < len(tested)],
                "train_member": [row for row in members if row[0] >= len(tested)],
                "observed": supplied,
                "repeats": [
                    (n, at[class_], times)
                    for piece, n in number.items()
                    for class_, times in Counter(piece.members).items()
                    if times > 1
                ],
            }
        return "".join(facts(name, rows) for name, rows in tables.items())


def _piece(signature: SignatureKind, own: Iterable[int], members: Iterable[int]) -> Piece:
    return Piece(tuple(own), tuple(sorted(members if signature == "multiset" else set(members))))


def _lacking(
    pieces: Iterable[Piece], pairs: Iterable[tuple[int, int]], observed: frozenset[Piece]
) -> Case:
    """Leave out the parts that training has as they stand, for no merge takes them away."""
    lacking = frozenset((class_, bits) for class_, bits in pairs if not bits >> class_ & 1)
    return Case(frozenset(pieces) - observed, lacking)


def _summed(counts: Iterable[tuple[T, int]]) -> Counter[T]:
    total: Counter[T] = Counter()
    for key, count in counts:
        total[key] += count
    return total


def _bits(classes: Iterable[int]) -> int:
    return reduce(or_, (1 << class_ for class_ in classes), 0)


def _members(bits: int) -> Iterator[int]:
    return (class_ for class_ in range(bits.bit_length()) if bits >> class_ & 1)
