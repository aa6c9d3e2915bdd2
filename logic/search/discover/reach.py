"""The examples that a few merges might admit at all, so that the solver need not try the others.

A *class* is a set of places in trees that count as the same, and merging classes admits more test
examples. A *lack* is what some examples have and training does not. It consists of:

- *demands*: each is a word in a class, which is then *needy*. Its *suppliers* are the classes in
  which training has that word, and the needy class must be merged with one of them.
- *signatures*: each is a tree's set of classes or, for one node, its class as the `parent` and its
  children's as the `members`. Merges must make it equal to one of training's, its *rival*.

So to make a lack good, the needy classes must be merged, and so must the classes in which a
signature and its rival differ. n merges touch at most 2n classes, and that rules out most lacks.
With one merge, {root, agent} may become {root, theme}, but never {root, theme, recipient}: these
differ in three classes.

Nothing here admits an example. tests/logic/search/test_discover.py holds it to brute force.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from logic.search.discover.bits import bits_of, in_at_most, numbers_in
from logic.search.discover.problem import NOTHING, ClassBits, ClassSignature, Lack, MergeProblem

#: For each signature of a lack, those of training that merges might make its equal.
Rivals = dict[ClassSignature, list[ClassSignature]]


def within_reach(problem: MergeProblem, merges: int) -> dict[Lack, Rivals]:
    """The lacks that so few merges might make good, in a fixed order, each with its rivals.

    The lacks are those of the `wanted` examples, and of the `rejected` ones that must stay out.
    """
    most_grouped = 2 * merges
    near = cache(_TrainingSignatures(problem, merges).near)
    lacks = {*problem.wanted, *problem.rejected} - {NOTHING}  # the lack of an admissible example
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
    """A training signature that is near to a test signature."""

    signature: ClassSignature
    #: The classes that only one of the two has. Each would have to be merged.
    differing: ClassBits


class _TrainingSignatures:
    """Training's signatures, indexed by class, so that all are compared with another at once.

    They are numbered, and a set of them is an integer with a bit for each, as a set of classes is.
    """

    def __init__(self, problem: MergeProblem, merges: int) -> None:
        self._merges, self._is_multiset = merges, problem.signature_kind == "multiset"
        self._signatures = list(problem.observed)
        self._members = [bits_of(signature.members) for signature in self._signatures]
        numbers_with = defaultdict(list)
        for number, signature in enumerate(self._signatures):
            for class_ in signature.members:
                numbers_with[class_].append(number)
        #: For each class, the set of the signatures that have it.
        self._having = {class_: bits_of(numbers) for class_, numbers in numbers_with.items()}

    def near(self, signature: ClassSignature) -> list[_Near]:
        """The training signatures that the merges might make equal to this one.

        One merge makes up for at most one class that a training signature lacks, and one that it
        has too many. So a near one lacks at most `merges` classes, and adds at most as many.
        """
        members, members_bits = set(signature.members), bits_of(signature.members)
        # For each member, the signatures without it. For each other class, those with it.
        lacking = (~self._having.get(class_, 0) for class_ in members)
        adding = (having for class_, having in self._having.items() if class_ not in members)
        every_signature = (1 << len(self._signatures)) - 1
        close = every_signature & in_at_most(self._merges, lacking)
        close &= in_at_most(self._merges, adding)

        near = []
        for number in numbers_in(close):
            trained = self._signatures[number]
            if self._is_multiset and len(trained.members) != len(signature.members):
                continue  # merging never changes the size of a multiset
            differing_members = members_bits ^ self._members[number]
            differing_parents = bits_of(set(signature.parent) ^ set(trained.parent))
            near.append(_Near(trained, differing_members | differing_parents))
        return near
