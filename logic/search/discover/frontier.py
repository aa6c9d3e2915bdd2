"""The search for the best merges, for each number of merges from 0.

A collapse sorts addresses into *classes*, and merging classes admits more test examples. A
*partition* lists the groups of merged classes by number: ((0, 1, 3), (4, 5)) is three merges.

With many classes, a proof can take longer than the time limit. So good merges are first sought
quickly, one at a time, and the solver then tries to beat them or to prove that it cannot. Whatever
either finds is written as a collapse file, and the ordinary rules judge that.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from logic.analysis.coverage.cost import cost
from logic.corpus import Example
from logic.search.discover.collapse_file import merged_collapse
from logic.search.discover.facts import merge_facts
from logic.search.discover.greedy import promising_merge
from logic.search.discover.problem import Partition
from logic.search.discover.reduction import Reduction
from logic.search.discover.result import Merging
from logic.search.gates import gate_rules
from logic.search.runner import Search
from logic.solver.optimize import Choice, Problem
from logic.theory.collapses import CollapseText
from logic.theory.corpora import Corpora
from logic.theory.judgement import Judgement
from logic.theory.theory import Theory

#: With so few classes, the full search is quicker than steps of one merge.
FEW_CLASSES = 10
_NO_MERGES: Partition = ()


class Frontier:
    """The best partitions found so far. The search ends early once one reaches the `target`."""

    def __init__(
        self,
        corpora: Corpora,
        start: Theory,
        examples: Sequence[Example],
        reduction: Reduction,
        search: Search,
        target: float | None,
    ) -> None:
        self._corpora, self._start, self._examples = corpora, start, examples
        self._search, self._target = search, target
        self._names, self._problem = reduction.names, reduction.problem
        self._rules = gate_rules(start.signature)
        self._found = [_NO_MERGES]
        self._judged: dict[Partition, Merging] = {}
        #: The partitions to which the solver has tried to add one merge.
        self._extended: set[Partition] = set()
        #: The most merges for which the search has begun, and for which the best is proved.
        self._begun = self._proved = 0

    def find(self, most: int) -> list[Merging]:
        """The best with no merge, with one, and so on up to `most`."""
        self._judge(_NO_MERGES)
        with self._search:
            if len(self._names) > FEW_CLASSES:
                self._propose_one_by_one(most)
                self._solve_one_by_one(most)
                self._exchange()
            self._prove(most)
        # The pruning was written for the shipped gates, so under edited ones nothing is proved.
        proved = self._proved if self._start.is_unedited else 0
        last = most if self._target is None else self._begun
        return [
            replace(self._judge(self._best(merges)), merges=merges, optimal=merges <= proved)
            for merges in (0, *self._until_target(1, last))
        ]

    # The stages of the search.

    def _propose_one_by_one(self, most: int) -> None:
        """Add the merge that seems best, again and again, without the solver."""
        for merges in self._until_target(1, most):
            made = self._best(merges - 1)
            merge = promising_merge(self._problem.merged(made))
            if merge is None:
                return
            self._found.append(_with_groups(made, [merge]))
            self._begun = merges
            self._report("proposed", merges)
            self._search.check_time()

    def _solve_one_by_one(self, most: int) -> None:
        """Let the solver add the best merge, again and again. The first is thereby proved."""
        for merges in self._until_target(1, most):
            self._report("adding", merges)
            if not self._extend([self._best(merges - 1)]):
                return
            self._proved, self._begun = 1, max(self._begun, merges)

    def _exchange(self) -> None:
        """Take one class out of its group and add the best merge instead, until nothing is new."""
        for merges in self._until_target(2, self._begun):
            while self._extend([self._best(merges - 1), *_with_one_less(self._best(merges))]):
                self._report("exchanging up to", merges)

    def _prove(self, most: int) -> None:
        """Let the solver choose all the merges at once."""
        for merges in self._until_target(self._proved + 1, most):
            self._begun = max(self._begun, merges)
            self._report("proving up to", merges)
            self._solve(_NO_MERGES, merges)
            self._proved = merges

    # What the stages share.

    def _until_target(self, first: int, last: int) -> Iterator[int]:
        """The numbers of merges from first to last, until fewer have reached the target."""
        for merges in range(first, last + 1):
            fewer = self._judge(self._best(merges - 1))
            if self._target is not None and fewer.coverage >= self._target:
                return
            yield merges

    def _report(self, stage: str, merges: int) -> None:
        admissible = self._judge(self._best(merges)).admissible
        self._search.report(f"{stage} merge {merges}, with {admissible:,} admissible")

    def _extend(self, partitions: Iterable[Partition]) -> bool:
        """Add the best merge to each, and return whether any of them was new."""
        new = sorted(set(partitions) - self._extended)
        self._extended.update(new)
        for partition in new:
            self._solve(partition, 1)
        return bool(new)

    def _solve(self, made: Partition, merges: int) -> None:
        """Find the best merges to add to those that are made."""
        # A search from nothing starts at the best that is known.
        known = _NO_MERGES if made else self._best(merges)
        to_beat = self._judge(self._best(_merges_in(made) + merges)).admissible
        problem = Problem(
            rules=self._rules,
            facts=partial(merge_facts, self._problem, made, merges, to_beat),
            files=["search/discover.lp"],
            choices=[("joins", 2)],  # joins(Class, Group)
            proposal=[
                ("joins", (class_, n)) for n, group in enumerate(known, 1) for class_ in group
            ],
            strategies=["bb,hier"],
        )
        found_before = len(self._found)

        def keep(choices: list[Choice]) -> None:
            """Each answer is better than the last, and replaces it."""
            groups: dict[int, list[int]] = defaultdict(list)
            for _, (class_, group) in choices:
                groups[group].append(class_)
            self._found[found_before:] = [_with_groups(made, groups.values())]

        self._search.solve(problem, keep)

    def _best(self, merges: int) -> Partition:
        """Of those with at most so many merges: the most examples, then the least let in."""

        def rank(partition: Partition) -> tuple[int, int, int]:
            judged = self._judge(partition)
            return -judged.admissible, judged.cost.upper_pairs, judged.merges

        return min((found for found in self._found if _merges_in(found) <= merges), key=rank)

    def _judge(self, partition: Partition) -> Merging:
        """Write a partition as a collapse file, and have the ordinary rules judge that."""
        if partition not in self._judged:
            start, classes = self._start, list(self._names)
            groups = [[classes[number] for number in group] for group in partition]
            about = (
                f"Found by kanlog discover, from {start.collapse.name}, with {start.criteria}. "
                "It was fitted to one test set, so its coverage there is no independent result."
            )
            text = merged_collapse(start.collapse, groups, self._names, about)
            collapse = CollapseText("found", text)
            judgement = Judgement(
                self._corpora.theory(collapse, start.criteria) if groups else start
            )
            admissible = judgement.admissible(self._examples)
            self._judged[partition] = Merging(
                merges=_merges_in(partition),
                admissible=admissible,
                coverage=admissible / len(self._examples),
                classes=[[self._names[class_] for class_ in group] for group in groups],
                optimal=False,
                cost=cost(judgement),
                collapse=collapse,
            )
        return self._judged[partition]


def _merges_in(partition: Partition) -> int:
    return sum(len(group) - 1 for group in partition)


def _partition(groups: Iterable[Collection[int]]) -> Partition:
    return tuple(sorted(tuple(sorted(group)) for group in groups if len(group) > 1))


def _with_groups(made: Partition, new_groups: Iterable[Iterable[int]]) -> Partition:
    """A partition with further groups. In these, the first class of a group stands for all of it.

    >>> _with_groups(((0, 1), (4, 5)), [[0, 3]])
    ((0, 1, 3), (4, 5))
    """
    untouched = {group[0]: group for group in made}
    joined = [
        [member for first in group for member in untouched.pop(first, [first])]
        for group in new_groups
    ]
    return _partition([*joined, *untouched.values()])


def _with_one_less(partition: Partition) -> Iterator[Partition]:
    """Each partition that results when one class leaves its group."""
    for class_ in chain.from_iterable(partition):
        yield _partition(set(group) - {class_} for group in partition)
