"""The search for the best merges, for each number of merges from 0.

A collapse sorts addresses (paths of labels) into *classes*, and merging classes admits more test
examples. A *partition* lists the groups of merged classes by number: ((0, 1, 3), (4, 5)) is three
merges. The *frontier* is the best partition with one merge, the best with two, and so on.

With many classes, a proof can take longer than the time limit. So the search has four stages, from
the quickest to the surest, and each puts what it finds on one `Leaderboard`:

1. add the merge that seems best, again and again, without the solver;
2. let the solver add the best single merge, again and again;
3. take one class out of its group, and let the solver add the best single merge instead;
4. let the solver choose all the merges at once, which proves the result.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from logic.search.discover.facts import merge_facts
from logic.search.discover.greedy import promising_merge
from logic.search.discover.leaderboard import Leaderboard
from logic.search.discover.partition import (
    NO_MERGES,
    Partition,
    merges_in,
    with_groups,
    with_one_less,
)
from logic.search.discover.problem import MergeProblem
from logic.search.discover.result import Merging
from logic.search.gates import gate_rules
from logic.search.runner import Search
from logic.solver.optimize import Choice, Problem

#: With so few classes, the last stage alone is quicker than all four.
FEW_CLASSES = 10


class Frontier:
    """One search. It goes to no more merges than it takes to reach the `target` coverage."""

    def __init__(
        self, problem: MergeProblem, board: Leaderboard, search: Search, target: float | None
    ) -> None:
        self._problem, self._board, self._search, self._target = problem, board, search, target
        self._rules = gate_rules(problem.signature_kind)
        #: The partitions to which the solver has tried to add one merge.
        self._extended: set[Partition] = set()
        #: The most merges that any stage has come to. The first counts as begun from the outset,
        #: so a search that is stopped at once still has a result for it, marked as unproved.
        self._merges_begun = 1
        #: Up to so many merges, the board's best is proved to be the best of all.
        self._merges_proved = 0

    def find(self, most: int, classes: int) -> list[Merging]:
        """The best with no merge, with one, and so on up to `most`, among so many `classes`."""
        with self._search:  # at the time limit or Ctrl-C, the board keeps the best so far
            if classes > FEW_CLASSES:
                self._propose_one_by_one(most)
                self._solve_one_by_one(most)
                self._exchange()
            self._prove(most)
        # The pruning was written for the shipped gates, so under edited ones nothing is proved.
        proved = self._merges_proved if self._board.start.is_unedited else 0
        last = most if self._target is None else min(most, self._merges_begun)
        return [
            replace(self._board.best_merging(merges), merges=merges, optimal=merges <= proved)
            for merges in (0, *self._until_target(1, last))
        ]

    # The four stages.

    def _propose_one_by_one(self, most: int) -> None:
        for merges in self._until_target(1, most):
            made = self._board.best(merges - 1)
            merge = promising_merge(self._problem.merged(made))
            if merge is None:
                return
            self._board.add(with_groups(made, [merge]))
            self._merges_begun = merges
            self._report("proposed", merges)
            self._search.check_time()

    def _solve_one_by_one(self, most: int) -> None:
        for merges in self._until_target(1, most):
            self._report("adding", merges)
            if not self._extend([self._board.best(merges - 1)]):
                return
            self._merges_proved = 1  # the first merge was added to none, so it is the best of all
            self._merges_begun = max(self._merges_begun, merges)

    def _exchange(self) -> None:
        best = self._board.best
        for merges in self._until_target(2, self._merges_begun):
            while self._extend([best(merges - 1), *with_one_less(best(merges))]):
                self._report("exchanging up to", merges)

    def _prove(self, most: int) -> None:
        for merges in self._until_target(self._merges_proved + 1, most):
            self._merges_begun = max(self._merges_begun, merges)
            self._report("proving up to", merges)
            self._solve(NO_MERGES, merges)
            self._merges_proved = merges

    # What the stages share.

    def _until_target(self, first: int, last: int) -> Iterator[int]:
        """The numbers of merges from first to last, until fewer have reached the target."""
        for merges in range(first, last + 1):
            coverage_with_fewer = self._board.best_merging(merges - 1).coverage
            if self._target is not None and coverage_with_fewer >= self._target:
                return
            yield merges

    def _report(self, stage: str, merges: int) -> None:
        admissible = self._board.best_merging(merges).admissible
        self._search.report(f"{stage} merge {merges}, with {admissible:,} admissible")

    def _extend(self, partitions: Iterable[Partition]) -> bool:
        """Add the best merge to each that has not had its turn, and say whether there was any."""
        new = sorted(set(partitions) - self._extended)
        self._extended.update(new)
        for partition in new:
            self._solve(partition, 1)
        return bool(new)

    def _solve(self, made: Partition, merges: int) -> None:
        """Let the solver add the best merges to those that are `made`."""
        # A search from nothing starts at the best that is known.
        proposal = NO_MERGES if made else self._board.best(merges)
        to_beat = self._board.best_merging(merges_in(made) + merges).admissible
        problem = Problem(
            rules=self._rules,
            facts=partial(merge_facts, self._problem, made, merges, to_beat),
            files=["search/discover.lp"],
            choices=[("joins", 2)],
            proposal=_choices_of(proposal),
            strategies=["bb,hier"],  # branch and bound
        )
        answers: list[list[Choice]] = []
        try:
            self._search.solve(problem, answers.append)
        finally:  # even if the solver was cut short, its last answer is its best
            if answers:
                self._board.add(with_groups(made, _groups_of(answers[-1])))


def _choices_of(partition: Partition) -> list[Choice]:
    """A partition as the solver's atoms joins(Class, Group), in which groups count from 1."""
    numbered = enumerate(partition, 1)
    return [("joins", (class_, number)) for number, group in numbered for class_ in group]


def _groups_of(choices: Iterable[Choice]) -> Iterable[list[int]]:
    groups: dict[int, list[int]] = defaultdict(list)
    for _joins, (class_, number) in choices:
        groups[number].append(class_)
    return groups.values()
