"""A study reduced to what merging classes can change.

A *class* is some addresses (paths of labels) that count as one. A *signature* is the classes of a
*template*, which is a tree's shape, or of a *family*, which is one node with its children.

Merging never takes anything away, so only what each test example *lacks* matters: the signatures
that training does not have, and the words that training has only in other classes. Examples that
lack the same are one `Lack`, and words that training has in the same classes are one word.

Classes are numbered from 0, and a set of them is an integer with one bit for each. Say that agent
is 0 and theme is 1, and that training has "cat" only as a theme. Three test examples have it as an
agent. Once the two classes are merged, they lack nothing:

>>> cat_as_agent = Lack(frozenset(), frozenset([Demand(class_=0, suppliers=bits_of([1]))]))
>>> problem = MergeProblem(
...     "set", addresses=Counter({0: 1, 1: 1}), words=Counter({bits_of([1]): 1}),
...     observed=frozenset(), wanted=Counter({cat_as_agent: 3}),
...     rejected=frozenset(), apart=frozenset(),
... )
>>> problem.merged(((0, 1),)).wanted[NOTHING]
3
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from logic.search.counting import summed
from logic.search.discover.bits import bits_of, numbers_in
from logic.search.discover.partition import Partition
from logic.theory.theory import SignatureKind

#: A set of classes, with one bit for each.
ClassBits = int


class ClassSignature(NamedTuple):
    """The classes of a template or, with local signatures, those of one family."""

    #: For a family, the one class of its own node. For a template, empty.
    parent: tuple[int, ...]
    #: The classes of the children, or of the whole template, sorted. Only multiset
    #: signatures repeat a class.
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
        return NOTHING not in self.rejected and all(left != right for left, right in self.apart)

    def merged(self, partition: Partition) -> MergeProblem:
        """The problem in which each group of merged classes has become its first class."""
        first_of_group = {member: group[0] for group in partition for member in group}

        def new_class(old: int) -> int:
            return first_of_group.get(old, old)

        @cache
        def new_bits(old: ClassBits) -> ClassBits:
            return bits_of(map(new_class, numbers_in(old)))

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
            apart=frozenset((new_class(left), new_class(right)) for left, right in self.apart),
        )
