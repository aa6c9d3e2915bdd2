"""What a few merges cannot achieve, found by counting, so that the solver need not try it.

A *class* is a set of places in trees that count as the same, and merging classes admits more test
examples. A *lack* is what some examples have and training does not. It consists of:

- *demands*: each is a word in a class, which is then *needy*. Its *suppliers* are the classes in
  which training has that word.
- *signatures*: each is a tree's set of classes or, for one node, its class as the `parent` and its
  children's as the `members`.

A problem's `wanted` lacks should be made good, and its `rejected` ones must not be. NOTHING is the
lack of an example that is admitted already. n merges touch at most 2n classes, so `within_reach`
drops the lacks that need more, and `Bound` drops those that cannot be part of a good enough answer.

Nothing here admits an example. It leaves out only what certainly cannot be the best, and
tests/logic/search/test_discover.py holds that to brute force.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, reduce
from heapq import nlargest
from itertools import pairwise
from math import ceil
from operator import and_
from typing import NamedTuple

from logic.search.discover.problem import (
    NOTHING,
    ClassBits,
    ClassSignature,
    Lack,
    MergeProblem,
    bits_of,
    classes_in,
)

#: For each signature that some examples lack, those of training that merges might make its equal.
Rivals = dict[ClassSignature, list[ClassSignature]]
#: A set of training signatures, with one bit for each.
SignatureBits = int

_UNIT = 12  # shares are whole twelfths of an example, rounded up


class Bound:
    """What holds of all merges that put at most `most_grouped` classes in groups, and admit at
    least `gain` more examples. `examples` has the number of examples with each lack.

    A class that lacks a word must join a group. So share out each lack's examples among its needy
    classes: then no merges gain more than the shares of the classes that they group. If a lack's
    classes, together with the richest others, cannot reach the gain, the lack is hopeless. Dropping
    it lowers the shares, which may show another to be hopeless.
    """

    def __init__(self, examples: Mapping[Lack, int], most_grouped: int, gain: int) -> None:
        needy = {lack: lack.needy_classes for lack in examples}
        while True:
            self._shares = Counter[int]()
            needed = _UNIT * gain
            for lack, classes in needy.items():
                if classes:
                    share = ceil(_UNIT * examples[lack] / len(classes))
                    self._shares.update(dict.fromkeys(classes, share))
                else:  # it lacks only signatures, so any merges might admit it
                    needed -= _UNIT * examples[lack]
            richest = nlargest(most_grouped, self._shares, key=self._shares.__getitem__)
            hopeless = [
                lack
                for lack, classes in needy.items()
                if self._most_with(classes, richest, most_grouped) < needed
            ]
            if not hopeless:
                break
            for lack in hopeless:
                del needy[lack]
        #: Such merges admit the examples of no other lacks than these.
        self.hopeful = needy.keys()
        #: The shortfalls of the classes that they group add up to no more than this. The solver is
        #: told so, and need not try groups of classes that are too poor to reach the gain.
        self.leeway = sum(self._shares[class_] for class_ in richest) - needed
        self._least_of_richest = self._shares[richest[-1]] if len(richest) == most_grouped else 0

    def shortfall(self, class_: int) -> int:
        """How far a class's share is below those of the richest."""
        return max(self._least_of_richest - self._shares[class_], 0)

    def _most_with(self, classes: Collection[int], richest: Sequence[int], room: int) -> int:
        """The shares of these classes, and of as many of the richest as there is room for."""
        grouped = [*classes, *(class_ for class_ in richest if class_ not in classes)]
        return sum(self._shares[class_] for class_ in grouped[:room])


def sure_gain(examples: Mapping[Lack, int]) -> int:
    """What the best single merge gains at least.

    It counts the examples that lack only words, all in one class, which one other class has.
    """
    gains = Counter[frozenset[int]]()
    for lack, count in examples.items():
        if len(lack.needy_classes) == 1 and not lack.signatures:
            with_every_word = reduce(and_, (demand.suppliers for demand in lack.demands))
            for supplier in classes_in(with_every_word):
                gains[lack.needy_classes | {supplier}] += count
    return max(gains.values(), default=0)


def within_reach(problem: MergeProblem, merges: int) -> dict[Lack, Rivals]:
    """The lacks that so few merges might make good, in a fixed order, each with its rivals."""
    most_grouped = 2 * merges
    near = cache(_TrainingSignatures(problem, merges).near)
    lacks = {*problem.wanted, *problem.rejected} - {NOTHING}
    reachable: dict[Lack, Rivals] = {}
    for lack in sorted(lacks, key=lambda lack: (sorted(lack.signatures), sorted(lack.demands))):
        needy = bits_of(lack.needy_classes)
        has_unseen_word = any(not demand.suppliers for demand in lack.demands)
        if has_unseen_word or needy.bit_count() > most_grouped:
            continue
        rivals = {
            signature: [
                rival.signature
                for rival in near(signature)
                if (needy | rival.differing).bit_count() <= most_grouped
            ]
            for signature in lack.signatures
        }
        if all(rivals.values()):
            reachable[lack] = rivals
    return reachable


class _Near(NamedTuple):
    """A training signature that is near to another."""

    signature: ClassSignature
    #: The classes that only one of the two has. Each would have to be in some group.
    differing: ClassBits


class _TrainingSignatures:
    """Those of a problem, indexed by class, so that all are compared with another at once."""

    def __init__(self, problem: MergeProblem, merges: int) -> None:
        self._merges, self._is_multiset = merges, problem.signature_kind == "multiset"
        self._signatures = list(problem.observed)
        self._members = [bits_of(signature.members) for signature in self._signatures]
        numbers = defaultdict(list)
        for number, signature in enumerate(self._signatures):
            for class_ in signature.members:
                numbers[class_].append(number)
        #: For each class, the signatures that have it.
        self._having = {class_: bits_of(having) for class_, having in numbers.items()}

    def near(self, signature: ClassSignature) -> list[_Near]:
        """Those that the merges might make its equal.

        One merge takes at most one class from what either has and the other lacks.
        """
        members, members_bits = set(signature.members), bits_of(signature.members)
        # Sets of signatures: for each of its classes those that lack it, and for each other class
        # those that have it. A close signature is in few sets of either kind.
        lacking_one = (~self._having.get(class_, 0) for class_ in members)
        adding_one = (having for class_, having in self._having.items() if class_ not in members)
        close = (1 << len(self._signatures)) - 1
        close &= _in_at_most(self._merges, lacking_one) & _in_at_most(self._merges, adding_one)
        near = []
        for number in classes_in(close):  # here the bits stand for signatures
            other = self._signatures[number]
            if not self._is_multiset or len(other.members) == len(signature.members):
                parents = bits_of(set(signature.parent) ^ set(other.parent))
                near.append(_Near(other, (members_bits ^ self._members[number]) | parents))
        return near


def _in_at_most(most: int, sets: Iterable[SignatureBits]) -> SignatureBits:
    """The bits that at most so many of these sets have.

    >>> bin(_in_at_most(1, [0b0110, 0b1100]) & 0b1111)
    '0b1011'
    """
    everything = -1
    # Entry n + 1 has the bits that at most n of the sets so far have.
    at_most = [0, *[everything] * (most + 1)]
    for bits in sets:  # a bit stays in an entry if it was in the one before, or is not in this set
        at_most[1:] = [fewer | (as_many & ~bits) for fewer, as_many in pairwise(at_most)]
    return at_most[-1]
