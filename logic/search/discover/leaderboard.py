"""The merges that a search has found so far, ranked by what the ordinary rules say of them.

A *collapse* sorts addresses (paths of labels) into *classes*, and merging classes admits more test
examples. A *partition* lists the groups of merged classes by number: ((0, 1, 3), (4, 5)) is three
merges. The search works on a reduced problem, and its counts are not trusted. Each partition that
it finds is written as a collapse file, and judged as `coverage` would judge that file.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from logic.analysis.coverage.cost import cost
from logic.corpus import Example
from logic.search.discover.collapse_file import merged_collapse
from logic.search.discover.partition import NO_MERGES, Partition, merges_in
from logic.search.discover.result import Merging
from logic.solver.terms import Value
from logic.theory.collapses import CollapseText
from logic.theory.corpora import Corpora
from logic.theory.judgement import Judgement
from logic.theory.theory import Theory


class Leaderboard:
    """Partitions of the classes of a `start`, which is the rules under the collapse to be merged.

    Only the `examples` count. `names` has each class's term and name, in order of number.
    """

    def __init__(
        self,
        corpora: Corpora,
        start: Theory,
        examples: Sequence[Example],
        names: Mapping[Value, str],
    ) -> None:
        self._corpora, self._examples, self._names = corpora, examples, names
        self.start = start
        self._partitions = [NO_MERGES]
        #: Judging takes a while, so a partition is judged once, when it is first compared.
        self._judged = {NO_MERGES: self._judge(NO_MERGES)}

    def add(self, partition: Partition) -> None:
        self._partitions.append(partition)

    def best(self, merges: int) -> Partition:
        """The best partition with at most so many merges.

        It admits the most examples. On a tie, it licenses the fewest pairs of an address and a word
        (its *upper pairs*), and then it has the fewest merges.
        """

        def rank(partition: Partition) -> tuple[int, int, int]:
            if partition not in self._judged:
                self._judged[partition] = self._judge(partition)
            merging = self._judged[partition]
            return -merging.admissible, merging.cost.upper_pairs, merging.merges

        allowed = [partition for partition in self._partitions if merges_in(partition) <= merges]
        return min(allowed, key=rank)

    def best_merging(self, merges: int) -> Merging:
        """The figures and the collapse file of that partition."""
        return self._judged[self.best(merges)]

    def _judge(self, partition: Partition) -> Merging:
        start, classes = self.start, list(self._names)
        groups = [[classes[number] for number in group] for group in partition]
        about = (
            f"Found by kanlog discover, from {start.collapse.name}, with {start.criteria}. "
            "It was fitted to one test set, so its coverage there is no independent result."
        )
        text = merged_collapse(start.collapse, groups, self._names, about)
        collapse = CollapseText("found", text)
        judgement = Judgement(self._corpora.theory(collapse, start.criteria) if groups else start)
        admissible = judgement.admissible(self._examples)
        return Merging(
            merges=merges_in(partition),
            admissible=admissible,
            coverage=admissible / len(self._examples),
            classes=[[self._names[class_] for class_ in group] for group in groups],
            optimal=False,
            cost=cost(judgement),
            collapse=collapse,
        )
