"""The rows of a corpus, indexed for the question: what happens if this part leaves training?

A *part* is something that an example needs training to have, such as "cat as an agent". Its
*holders* are the rows that have it, and to *withhold* it is to take them all out of training.

A row may be *held out*, as a test or dev row, if its `Demands` are met:

- one of its *new* parts is missing from training;
- all of its *known* parts are in training;
- none of its *ties* (its sentence, form and group) is in another set.

Rows are known by their index. Parts and ties are numbers of one series, so one `Counter` holds the
*supply* of both: how many rows have each.

>>> cat_as_agent, cat, kiwi_as_theme, kiwi, cat_as_theme = range(5)
>>> the_cat_ran = Demands(new=frozenset([cat_as_agent]), known=frozenset([cat]))
>>> the_cat_ate_a_kiwi = Demands(frozenset([cat_as_agent, kiwi_as_theme]), frozenset([cat, kiwi]))
>>> feed_the_cat = Demands(frozenset([cat_as_theme]), frozenset([cat]))
>>> Withholding([the_cat_ran, the_cat_ate_a_kiwi, feed_the_cat]).scope()
RowScope(testable={0, 2}, movable={0, 1, 2})

Row 1 must leave training if row 0 is held out, but cannot be tested, as no other row has a kiwi.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from logic.search.counting import holders_of
from logic.search.split.task import Demands, PartOrTie


class RowScope(NamedTuple):
    """The rows that matter to a split. All others stay in training."""

    #: The rows that some split might hold out.
    testable: set[int]
    #: Those, and the rows that might have to leave training for their sake.
    movable: set[int]


class Withholding:
    """The rows of a corpus, by the parts that might be withheld. Nothing here changes."""

    def __init__(self, rows: Sequence[Demands]) -> None:
        # A new part is not worth withholding if the very same rows are the holders of a known
        # part. Training would lose that too, and so none of them could be held out.
        futile = {tuple(holders) for holders in holders_of(row.known for row in rows).values()}
        #: The rows that have each new part that may be worth withholding.
        self.holders = {
            part: holders
            for part, holders in sorted(holders_of(row.new for row in rows).items())
            if tuple(holders) not in futile
        }
        #: The rows that have each tie, if there are several.
        self.tied = {
            tie: holders
            for tie, holders in holders_of(row.ties for row in rows).items()
            if len(holders) > 1
        }
        useful = frozenset([*self.holders, *self.tied])
        #: The rows, with only those new parts and ties.
        self.rows = [Demands(row.new & useful, row.known, row.ties & useful) for row in rows]
        #: How many rows of the whole corpus have each part and each tie.
        self.supply = self.supplied_by(range(len(rows)))

    def scope(self) -> RowScope:
        """The rows that could be held out if one part were withheld, and those that would move."""
        scope = RowScope(testable=set(), movable=set())
        for holders in self.holders.values():
            lost = self.lost_with(holders, self.supply)
            if testable := [row for row in holders if lost.isdisjoint(self.rows[row].known)]:
                scope.testable.update(testable)
                scope.movable.update(holders)
        scope.movable.update(self.tied_to(scope.testable))
        return scope

    def tied_to(self, rows: Iterable[int]) -> set[int]:
        """The rows that share a sentence, a form or a group with one of these."""
        ties = {tie for row in rows for tie in self.rows[row].ties}
        return {row for tie in ties for row in self.tied[tie]}

    def supplied_by(self, rows: Iterable[int]) -> Counter[PartOrTie]:
        """How many of these rows have each part and each tie."""
        # `Demands` is a tuple of three sets: the new parts, the known parts and the ties.
        return Counter(chain.from_iterable(numbers for row in rows for numbers in self.rows[row]))

    def lost_with(self, leaving: Iterable[int], supply: Counter[PartOrTie]) -> set[PartOrTie]:
        """The parts and ties of which the `leaving` rows are the whole supply."""
        taken = self.supplied_by(leaving)
        return {number for number, times in taken.items() if times == supply[number]}
