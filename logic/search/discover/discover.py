"""Discover: the merges of classes that admit the most test examples, for each number of merges."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, takewhile

from logic.analysis.coverage.cost import cost
from logic.corpus import Corpus, Example, Source
from logic.errors import KanlogError
from logic.search.discover.collapse_file import merged_collapse
from logic.search.discover.facts import merge_facts
from logic.search.discover.greedy import promising_pair
from logic.search.discover.problem import Partition
from logic.search.discover.reduction import Reduction
from logic.search.discover.result import Discovery, Merging
from logic.search.runner import (
    TIME_LIMIT,
    Progress,
    Search,
    aimed_at,
    corpus_of,
    count_admissible,
    gate_rules,
    inputs_of,
)
from logic.solver.optimize import Choice, Problem
from logic.theory.collapses import EXPORTS, SIGMA, CollapseSpec, CollapseText
from logic.theory.corpora import Corpora
from logic.theory.judgement import Judgement
from logic.theory.theory import Criteria, SignatureKind, Theory

MERGES = 3
#: With so few classes, the full search is quicker than steps of one merge.
_FEW_CLASSES = 10


def discover(
    corpora: Corpora,
    merges: int | None = None,
    *,
    start: CollapseSpec = "last",
    signature: SignatureKind | None = None,
    types: str | Iterable[str] = (),
    target: float | None = None,
    keep_apart: Iterable[Sequence[str]] = (),
    reject: Source | Corpus | None = None,
    time_limit: float = TIME_LIMIT,
    progress: Progress | None = None,
) -> Discovery:
    """The best merges of `start`'s classes, for each count up to `merges` or until `target`.

    No two classes in one entry of `keep_apart` are merged, and no example of `reject` is admitted.
    """
    if merges is not None and merges < 1:
        raise KanlogError("the number of merges must be at least 1")
    if target is not None and not 0 <= target <= 1:
        raise KanlogError("the target must be a coverage from 0 to 1")
    search = Search(corpora, time_limit, progress)
    types, examples = aimed_at(corpora, types)
    theory = corpora.theory(start, Criteria(signature))
    theory.refuse_compounds("discover merges classes")
    rejects = None if reject is None else corpus_of(corpora, reject)
    reduction = Reduction(corpora, theory, examples, keep_apart, rejects)

    ceiling = None if target is None else _ceiling(corpora, theory, examples)
    reachable = target is not None and ceiling is not None and target <= ceiling
    possible = len(reduction.names) - 1
    most = min(merges or (possible if reachable else MERGES), possible)
    first, *rest = _Frontier(corpora, theory, examples, reduction, search).find(most, target)
    return Discovery(
        theory.collapse.name,
        theory.collapse.control,
        theory.signature,
        types,
        len(examples),
        target,
        ceiling,
        first,
        rest,
        search.stopped,
        inputs_of(corpora, [start], rejects),
    )


def _ceiling(corpora: Corpora, start: Theory, examples: Sequence[Example]) -> float:
    """The coverage with all addresses in one class, and the start's kinds of words."""
    one = corpora.collapse(CollapseText("one class", "sigma(Address, all) :- address(Address)."))
    hidden = {EXPORTS[SIGMA]: SIGMA._replace(scope="start")}
    rules = (*one.statements, *(rule.renamed(hidden) for rule in start.collapse.statements))
    theory = Theory(start.database, start.encoding, one._replace(statements=rules), start.criteria)
    return count_admissible(theory, examples) / len(examples)


class _Frontier:
    """The solver proposes partitions of the classes, and the full rules judge each one's file."""

    def __init__(
        self,
        corpora: Corpora,
        theory: Theory,
        examples: Sequence[Example],
        reduction: Reduction,
        search: Search,
    ) -> None:
        self._corpora, self._theory, self._examples, self._search = (
            corpora,
            theory,
            examples,
            search,
        )
        self._names, self._problem = reduction.names, reduction.problem
        self._rules = gate_rules(theory.criteria.signature)
        self._judged: dict[Partition, Merging] = {}
        self._found: list[Partition] = [()]

    def find(self, most: int, target: float | None) -> list[Merging]:
        """The best for each number of merges from 0: by steps of one merge, and then in full."""
        search = self._search
        extended: set[Partition] = set()
        proved = levels = 0

        def extend(*partitions: Partition) -> bool:
            """Add the best merge to each, and return whether any had not been tried."""
            new = sorted(set(partitions) - extended)
            extended.update(new)
            for partition in new:
                self._solve(partition, 1)
            return bool(new)

        def counts(first: int, last: int) -> Iterator[int]:
            return takewhile(lambda n: not self._reaches(n - 1, target), range(first, last + 1))

        def report(task: str, merges: int) -> None:
            admissible = self._judge(self._best(merges)).admissible
            search.report(f"{task} merge {merges}, with {admissible:,} admissible")

        self._judge(())
        with search:
            if len(self._names) > _FEW_CLASSES:
                for merges in counts(1, most):
                    if not self._propose(self._best(merges - 1)):
                        break
                    levels = merges
                    report("proposed", merges)
                    search.seconds_left()
                for merges in counts(1, most):
                    report("adding", merges)
                    if not extend(self._best(merges - 1)):
                        break
                    proved, levels = 1, max(levels, merges)
                for merges in counts(2, levels):
                    while extend(self._best(merges - 1), *_lessened(self._best(merges))):
                        report("exchanging up to", merges)
            for merges in counts(proved + 1, most):
                levels = max(levels, merges)
                report("proving up to", merges)
                self._solve((), merges)
                proved = merges
        if not self._theory.is_unedited:  # the pruning was written for the shipped gates
            proved = 0
        return [
            replace(self._judge(self._best(merges)), merges=merges, optimal=merges <= proved)
            for merges in (0, *counts(1, most if target is None else levels))
        ]

    def _propose(self, before: Partition) -> bool:
        """Add a promising merge to some that stay, and return whether there was one."""
        if pair := promising_pair(self._problem.merged(before)):
            groups = {group[0]: group for group in before}
            joined = [member for first in pair for member in groups.pop(first, [first])]
            self._found.append(_partition([joined, *groups.values()]))
        return bool(pair)

    def _solve(self, before: Partition, merges: int) -> None:
        """Find the best merges to add to some that stay."""
        start = () if before else self._best(merges)
        to_beat = self._judge(self._best(_size(before) + merges)).admissible
        problem = Problem(
            self._rules,
            partial(merge_facts, self._problem, before, merges, to_beat),
            ["search/discover.lp"],
            [("joins", 2)],
            [("joins", (class_, n)) for n, group in enumerate(start, 1) for class_ in group],
            strategies=["bb,hier"],
        )
        slot = len(self._found)

        def keep(choices: list[Choice]) -> None:
            members = {group[0]: group for group in before}
            groups: dict[int, list[int]] = defaultdict(list)
            for _, (class_, number) in choices:
                groups[number] += members.pop(class_, [class_])
            self._found[slot:] = [_partition([*groups.values(), *members.values()])]

        self._search.solve(problem, keep)

    def _best(self, merges: int) -> Partition:
        def rank(partition: Partition) -> tuple[int, int, int]:
            judged = self._judge(partition)
            return -judged.admissible, judged.cost.upper_pairs, judged.merges

        return min((found for found in self._found if _size(found) <= merges), key=rank)

    def _reaches(self, merges: int, target: float | None) -> bool:
        return target is not None and self._judge(self._best(merges)).coverage >= target

    def _judge(self, partition: Partition) -> Merging:
        if partition not in self._judged:
            start, classes = self._theory.collapse, list(self._names)
            groups = [[classes[number] for number in group] for group in partition]
            about = (
                f"Found by kanlog discover, from {start.name}, with {self._theory.criteria}. "
                "It was fitted to one test set, so its coverage there is no independent result."
            )
            collapse = CollapseText("found", merged_collapse(start, groups, self._names, about))
            theory = (
                self._corpora.theory(collapse, self._theory.criteria) if groups else self._theory
            )
            judgement = Judgement(theory)
            admissible = judgement.admissible(self._examples)
            self._judged[partition] = Merging(
                merges=_size(partition),
                admissible=admissible,
                coverage=admissible / len(self._examples),
                classes=[[self._names[class_] for class_ in group] for group in groups],
                optimal=False,
                cost=cost(judgement),
                collapse=collapse,
            )
        return self._judged[partition]


def _size(partition: Partition) -> int:
    return sum(len(group) - 1 for group in partition)


def _partition(groups: Iterable[Collection[int]]) -> Partition:
    return tuple(sorted(tuple(sorted(group)) for group in groups if len(group) > 1))


def _lessened(partition: Partition) -> Iterator[Partition]:
    """Each partition that results when one class leaves its group."""
    for class_ in chain.from_iterable(partition):
        yield _partition(set(group) - {class_} for group in partition)
