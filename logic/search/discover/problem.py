"""A study reduced to what merging classes can change.

A *class* is some addresses (paths of labels) that count as one. A *signature* is the classes of a
*template*, which is a tree's shape, or of a *family*, which is one node with its children.

Merging never takes anything away, so only what each test example *lacks* matters: the signatures
that training does not have, and the words that training has only in other classes. Examples that
lack the same are one `Lack`, and words that training has in the same classes are one word.

Classes are numbered from 0. A set of classes is an integer with one bit for each, since the pruning
compares millions of them.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

from logic.search.counting import summed
from logic.theory.theory import SignatureKind

#: Some merges, as the groups that they make. Each has two or more classes, and all is sorted.
Partition = tuple[tuple[int, ...], ...]
#: A set of classes, with one bit for each.
ClassBits = int


class ClassSignature(NamedTuple):
    """The classes of a template or, with local signatures, those of one family."""

    #: The class of the family's own address. A template has none.
    parent: tuple[int, ...]
    #: Sorted. Only multiset signatures repeat a class.
    members: tuple[int, ...]

    @classmethod
    def of(
        cls, kind: SignatureKind, parent: Iterable[int], members: Iterable[int]
    ) -> ClassSignature:
        return cls(tuple(parent), tuple(sorted(members if kind == "multiset" else set(members))))


class Demand(NamedTuple):
    """A test example has a word in some class."""

    class_: int
    #: The classes in which training has the word. They are all that is known of it.
    suppliers: ClassBits


class Lack(NamedTuple):
    """What some examples have and training does not."""

    signatures: frozenset[ClassSignature]
    demands: frozenset[Demand]

    @classmethod
    def among(
        cls,
        signatures: Iterable[ClassSignature],
        demands: Iterable[Demand],
        observed: Iterable[ClassSignature],
    ) -> Lack:
        """Those of an example's signatures and demands that training does not meet."""
        unmet = (demand for demand in demands if not demand.suppliers & (1 << demand.class_))
        return cls(frozenset(signatures) - frozenset(observed), frozenset(unmet))

    @property
    def needy_classes(self) -> frozenset[int]:
        """The classes that lack a word. Each must be merged with some other."""
        return frozenset(demand.class_ for demand in self.demands)


#: The lack of an admissible example.
NOTHING = Lack(frozenset(), frozenset())


@dataclass(frozen=True)
class MergeProblem:
    """All that the search for merges knows of a study."""

    signature_kind: SignatureKind
    #: For each class, the number of its training addresses.
    addresses: Counter[int]
    #: For each set of classes, the number of words that training has in just these.
    words: Counter[ClassBits]
    #: The signatures of training.
    observed: frozenset[ClassSignature]
    #: For each lack, the number of examples with it that should be admitted.
    wanted: Counter[Lack]
    #: The lacks of examples that must stay inadmissible.
    rejected: frozenset[Lack]
    #: Pairs of classes that must not be merged.
    apart: frozenset[tuple[int, int]]

    @property
    def keeps_constraints(self) -> bool:
        """Whether no rejected example is admitted, and no classes to be kept apart are one."""
        return NOTHING not in self.rejected and all(one != other for one, other in self.apart)

    def merged(self, partition: Partition) -> MergeProblem:
        """The problem in which each group has become its first class."""
        first_of_group = {member: group[0] for group in partition for member in group}

        def new_class(old: int) -> int:
            return first_of_group.get(old, old)

        @cache
        def new_bits(old: ClassBits) -> ClassBits:
            return bits_of(map(new_class, classes_in(old)))

        @cache
        def new_signature(old: ClassSignature) -> ClassSignature:
            parent, members = map(new_class, old.parent), map(new_class, old.members)
            return ClassSignature.of(self.signature_kind, parent, members)

        def new_lack(old: Lack) -> Lack:
            demands = (Demand(new_class(class_), new_bits(bits)) for class_, bits in old.demands)
            return Lack.among(map(new_signature, old.signatures), demands, observed)

        observed = frozenset(map(new_signature, self.observed))
        return MergeProblem(
            signature_kind=self.signature_kind,
            addresses=summed((new_class(old), count) for old, count in self.addresses.items()),
            words=summed((new_bits(old), count) for old, count in self.words.items()),
            observed=observed,
            wanted=summed((new_lack(old), count) for old, count in self.wanted.items()),
            rejected=frozenset(map(new_lack, self.rejected)),
            apart=frozenset((new_class(one), new_class(other)) for one, other in self.apart),
        )


def bits_of(classes: Iterable[int]) -> ClassBits:
    return reduce(or_, (1 << class_ for class_ in classes), 0)


def classes_in(bits: ClassBits) -> Iterator[int]:
    """The numbers of the bits that are set.

    >>> list(classes_in(bits_of([5, 0, 2])))
    [0, 2, 5]
    """
    lowest_first = format(bits, "b")[::-1]
    return (digit.start() for digit in re.finditer("1", lowest_first))
