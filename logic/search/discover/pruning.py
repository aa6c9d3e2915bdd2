"""Which merges cannot gain enough to be the best, found by counting before the solver runs.

A *class* is a set of places in trees that count as the same, and merging classes admits more test
examples. A *lack* is what some examples have and training does not. Its *demands* are words in
classes where training never has them, and those classes are *needy*. A demand's *suppliers* are the
classes in which training does have the word. A lack may also have *signatures*: shapes of trees.

An example is admitted only if each of its needy classes is *grouped*, that is, merged with some
other. So share out each lack's examples among its needy classes. Then no merges gain more examples
than the *shares* of the classes that they group.

Say that 6 examples lack a word in class 0, 4 in class 1, and 2 in both class 2 and class 3. The
shares are 6, 4, 1 and 1. To gain 9 by grouping two classes, one must group 0 and 1:

>>> from logic.search.discover.problem import Demand
>>> def lack_in(*classes):
...     return Lack(frozenset(), frozenset(Demand(class_, suppliers=1) for class_ in classes))
>>> bound = Bound({lack_in(0): 6, lack_in(1): 4, lack_in(2, 3): 2}, most_grouped=2, gain=9)
>>> [sorted(lack.needy_classes) for lack in bound.hopeful]
[[0], [1]]
>>> bound.leeway, bound.shortfall(1), bound.shortfall(2)  # in twelfths of an example
(12, 0, 48)

Nothing here admits an example. tests/logic/search/test_discover.py holds it to brute force.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from functools import reduce
from math import ceil
from operator import and_

from logic.search.discover.bits import numbers_in
from logic.search.discover.problem import Lack

#: The solver has only integers, so shares are in twelfths of an example, rounded up.
_UNIT = 12


class Bound:
    """What holds of all merges that group at most `most_grouped` classes and admit `gain` more.

    `examples` has the number of examples with each lack. A lack is hopeless if its needy classes,
    together with the richest others, cannot reach the gain. Dropping it lowers the shares, which
    may show another to be hopeless.
    """

    def __init__(self, examples: Mapping[Lack, int], most_grouped: int, gain: int) -> None:
        needy = {lack: lack.needy_classes for lack in examples}
        while True:
            shares = _Shares(needy, examples, most_grouped)
            needed = _UNIT * gain - shares.unshared
            hopeless = [lack for lack in needy if shares.most_with(needy[lack]) < needed]
            if not hopeless:
                break
            for lack in hopeless:
                del needy[lack]
        self._shares = shares
        #: Such merges admit the examples of no other lacks than these.
        self.hopeful = needy.keys()
        #: By how much the richest classes exceed the gain. The shortfalls of the grouped classes
        #: add up to no more than this, so the solver need not try groups that are poorer.
        self.leeway = shares.most_with(()) - needed

    def shortfall(self, class_: int) -> int:
        """How far a class's share is below the least among the richest."""
        return max(self._shares.least_of_richest - self._shares.of_class[class_], 0)


class _Shares:
    """The examples of some lacks, shared out. `needy` has each lack's needy classes."""

    def __init__(
        self, needy: Mapping[Lack, Collection[int]], examples: Mapping[Lack, int], most_grouped: int
    ) -> None:
        self.of_class = Counter[int]()
        #: The examples that lack only signatures. Any merges might admit them.
        self.unshared = 0
        for lack, classes in needy.items():
            if classes:
                share = ceil(_UNIT * examples[lack] / len(classes))
                self.of_class.update(dict.fromkeys(classes, share))
            else:
                self.unshared += _UNIT * examples[lack]
        self._most_grouped = most_grouped
        #: As many classes as can be grouped, those with the greatest shares first.
        self._richest = [class_ for class_, _ in self.of_class.most_common(most_grouped)]
        has_room_to_spare = len(self._richest) < most_grouped
        self.least_of_richest = 0 if has_room_to_spare else self.of_class[self._richest[-1]]

    def most_with(self, classes: Collection[int]) -> int:
        """The shares of these classes, and of as many of the richest as there is room for."""
        grouped = [*classes, *(class_ for class_ in self._richest if class_ not in classes)]
        return sum(self.of_class[class_] for class_ in grouped[: self._most_grouped])


def sure_gain(examples: Mapping[Lack, int]) -> int:
    """What the best single merge gains at least.

    It counts the examples that lack only words, all in one class, which one other class has.
    """
    gain_of_merge = Counter[frozenset[int]]()
    for lack, count in examples.items():
        if len(lack.needy_classes) == 1 and not lack.signatures:
            # Suppliers are sets of classes as bits, so `and_` intersects them.
            with_every_word = reduce(and_, (demand.suppliers for demand in lack.demands))
            for supplier in numbers_in(with_every_word):
                gain_of_merge[lack.needy_classes | {supplier}] += count
    return max(gain_of_merge.values(), default=0)
