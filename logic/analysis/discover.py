"""Discover: the merges of classes that admit the most test examples, for each number of merges."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, combinations, takewhile
from typing import TYPE_CHECKING, Any

from logic.analysis.classes import Classes
from logic.analysis.coverage import Cost, cost, verdicts
from logic.analysis.merge_facts import merge_facts
from logic.analysis.merged_collapse import merged_collapse
from logic.analysis.quotient import Case, Partition, Quotient, Reducer
from logic.analysis.search import (
    TIME_LIMIT,
    Progress,
    Search,
    Stop,
    aimed_at,
    corpus_of,
    count_admissible,
    gate_rules,
    inputs_of,
    spellings,
    theories_over,
)
from logic.collapses import EXPORTS, SIGMA, CollapseSpec, CollapseText
from logic.corpus import Corpus, Example, Source, check_comparable
from logic.errors import KanlogError, LimitError
from logic.files import StrPath, writing
from logic.solver.optimize import Choice, Problem
from logic.solver.text import Value
from logic.tabular import Table, Tabular, share
from logic.theory import Criteria, SignatureKind, Theory

if TYPE_CHECKING:
    from logic.study import Study

MERGES = 3
#: The most classes that a starting collapse may give the training addresses.
MAX_CLASSES = 500
#: With so few classes, the full search is quicker than steps of one merge.
_FEW_CLASSES = 10


@dataclass(frozen=True)
class Merging:
    """The best collapse found with at most `merges` merges."""

    merges: int
    #: Of the examples aimed at.
    admissible: int
    coverage: float
    #: The classes that were merged, group by group.
    classes: Sequence[Sequence[str]]
    #: Whether it is proved that no collapse with so few merges is better.
    optimal: bool
    cost: Cost
    #: The collapse file, which any method that takes a collapse accepts.
    collapse: CollapseText = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        return {
            "merges": self.merges,
            "admissible": self.admissible,
            "classes": [list(group) for group in self.classes],
            "optimal": self.optimal,
            "coverage": self.coverage,
            "cost": dict(vars(self.cost)),
        }


@dataclass(frozen=True)
class Discovery(Tabular):
    """The frontier of coverage against cost. Its collapses are fitted to the test set."""

    collapse: str
    signature: SignatureKind
    types: Sequence[str]
    #: The number of examples aimed at.
    examples: int
    target: float | None
    #: With a target, the coverage when all classes are one. No merges reach more.
    ceiling: float | None
    start: Merging
    #: One for each number of merges, from 1.
    frontier: Sequence[Merging]
    stopped: Stop | None
    inputs: Sequence[StrPath] = field(repr=False)

    @property
    def best(self) -> Merging:
        return self.frontier[-1] if self.frontier else self.start

    @property
    def optimal(self) -> bool:
        return all(merging.optimal for merging in self.frontier)

    @property
    def reached(self) -> bool:
        """Whether the target, if there is one, was reached."""
        return self.target is None or self.best.coverage >= self.target

    def write(self, path: StrPath) -> None:
        """Write the best collapse as a rule file, but never over an input."""
        with writing(path, self.inputs) as out:
            out.write(self.best.collapse.text)

    def tables(self) -> list[Table]:
        header = ["merges", "merged classes", "admissible", "coverage", "upper pairs", "proved"]
        rows = [
            (
                merging.merges,
                " ".join(f"{{{', '.join(group)}}}" for group in merging.classes) or "none",
                merging.admissible,
                share(merging.coverage),
                merging.cost.upper_pairs,
                "yes" if merging.optimal else "no",
            )
            for merging in (self.start, *self.frontier)
        ]
        aim = f" of type {', '.join(self.types)}" if self.types else ""
        title = (
            f"Merges from {self.collapse}, fitted to {self.examples:,} test examples{aim} "
            f"({self.signature} signatures)"
        )
        return [Table(title, header, rows, left=2)]

    def to_json(self) -> dict[str, Any]:
        return {
            "from": self.collapse,
            "signature": self.signature,
            "types": list(self.types),
            "examples": self.examples,
            "fitted_to_test_set": True,
            "target": self.target,
            "ceiling": self.ceiling,
            "reached": self.reached,
            "stopped": self.stopped,
            "start": self.start.to_json(),
            "frontier": [merging.to_json() for merging in self.frontier],
        }


def discover(
    study: Study,
    merges: int | None = None,
    *,
    start: CollapseSpec = "last",
    signature: SignatureKind = "set",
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
    search = Search(study, time_limit, progress)
    types, examples = aimed_at(study, types)
    theory = study.theory(start, Criteria(signature))
    rejects = None if reject is None else corpus_of(study, reject)
    frontier = _Frontier(study, theory, examples, search)
    quotient = frontier.reduce(keep_apart, rejects)

    ceiling = None if target is None else frontier.ceiling()
    reachable = target is not None and ceiling is not None and target <= ceiling
    possible = len(frontier.names) - 1
    most = min(merges or (possible if reachable else MERGES), possible)
    first, *rest = frontier.find(quotient, most, target)
    return Discovery(
        theory.collapse.name,
        signature,
        types,
        len(examples),
        target,
        ceiling,
        first,
        rest,
        search.stopped,
        inputs_of(study, [start], rejects),
    )


class _Frontier:
    """The solver proposes partitions of the classes, and the full rules judge each one's file."""

    def __init__(
        self, study: Study, theory: Theory, examples: Sequence[Example], search: Search
    ) -> None:
        self._study, self._theory, self._examples, self._search = study, theory, examples, search
        self._classes = Classes(theory)
        self.names = self._classes.names
        self._ordered: list[Value] = sorted(self.names, key=self.names.__getitem__)
        self._judged: dict[Partition, Merging] = {}
        self._found: list[Partition] = [()]

    def reduce(self, keep_apart: Iterable[Sequence[str]], rejects: Corpus | None) -> Quotient:
        theory, classes = self._theory, self._classes
        known = {classes.sigma[path] for path, _ in self._study.train.pairs}
        if len(known) > MAX_CLASSES:
            raise LimitError(
                f"{theory.collapse.name} gives the training addresses {len(known):,} classes, "
                f"and the limit is {MAX_CLASSES}",
                hint="start from a coarser collapse, such as last",
            )
        rejected = self._rejected(rejects) if rejects else []
        apart = [pair for group in keep_apart for pair in self._pairs(group)]
        return self._reducer(classes, theory).quotient(self._examples, rejected, apart)

    def ceiling(self) -> float:
        """The coverage with all addresses in one class, and the start's kinds of words."""
        study, start = self._study, self._theory
        one = study.collapse(CollapseText("one class", "sigma(Address, all) :- address(Address)."))
        hidden = {EXPORTS[SIGMA]: SIGMA._replace(scope="start")}
        rules = (*one.statements, *(rule.renamed(hidden) for rule in start.collapse.statements))
        theory = Theory(
            start.database, start.encoding, one._replace(statements=rules), start.criteria
        )
        return count_admissible(theory, self._examples) / len(self._examples)

    def find(self, quotient: Quotient, most: int, target: float | None) -> list[Merging]:
        """The best for each number of merges from 0: by steps of one merge, and then in full."""
        search, rules = self._search, gate_rules(quotient.signature)
        extended: set[Partition] = set()
        proved = levels = 0

        def extend(*partitions: Partition) -> bool:
            """Add the best merge to each, and return whether any had not been tried."""
            new = sorted(set(partitions) - extended)
            extended.update(new)
            for partition in new:
                self._solve(rules, quotient, partition, 1)
            return bool(new)

        def counts(first: int, last: int) -> Iterator[int]:
            return takewhile(lambda n: not self._reaches(n - 1, target), range(first, last + 1))

        def report(task: str, merges: int) -> None:
            admissible = self._judge(self._best(merges)).admissible
            search.report(f"{task} merge {merges}, with {admissible:,} admissible")

        self._judge(())
        with search:
            if len(self.names) > _FEW_CLASSES:
                for merges in counts(1, most):
                    report("adding", merges)
                    if not extend(self._best(merges - 1)):
                        break
                    proved, levels = 1, merges
                for merges in counts(2, levels):
                    while extend(self._best(merges - 1), *_lessened(self._best(merges))):
                        report("exchanging up to", merges)
            for merges in counts(proved + 1, most):
                levels = max(levels, merges)
                report("proving up to", merges)
                self._solve(rules, quotient, (), merges)
                proved = merges
        return [
            replace(self._judge(self._best(merges)), merges=merges, optimal=merges <= proved)
            for merges in (0, *counts(1, most if target is None else levels))
        ]

    def _solve(self, rules: str, quotient: Quotient, before: Partition, merges: int) -> None:
        """Find the best merges to add to some that stay."""
        start = () if before else self._best(merges)
        problem = Problem(
            rules,
            partial(merge_facts, quotient, before, merges),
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
            start = self._theory.collapse
            groups = [[self._ordered[number] for number in group] for group in partition]
            about = (
                f"Found by kanlog discover, from {start.name}, with {self._theory.criteria}. "
                "It was fitted to one test set, so its coverage there is no independent result."
            )
            collapse = CollapseText("found", merged_collapse(start, groups, self.names, about))
            theory = self._study.theory(collapse, self._theory.criteria) if groups else self._theory
            admissible = count_admissible(theory, self._examples)
            self._judged[partition] = Merging(
                merges=_size(partition),
                admissible=admissible,
                coverage=admissible / len(self._examples),
                classes=[[self.names[class_] for class_ in group] for group in groups],
                optimal=False,
                cost=cost(theory),
                collapse=collapse,
            )
        return self._judged[partition]

    def _reducer(self, classes: Classes, theory: Theory) -> Reducer:
        number = {class_: n for n, class_ in enumerate(self._ordered)}
        return Reducer(classes, theory.encoding, theory.criteria.signature, number)

    def _rejected(self, rejects: Corpus) -> Iterable[Case]:
        train, start = self._study.train, self._theory.collapse
        check_comparable(train, rejects.inventory)
        with theories_over(self._study, train, rejects.inventory, self._theory.criteria) as under:
            theory = under(start)
            judged = verdicts([theory], rejects.examples)
            if ("admissible",) in judged:
                file, line = rejects.locate(rejects.examples[judged.index(("admissible",))].line)
                raise KanlogError(
                    f"this example is to be rejected, but {start.name} already admits it",
                    file=file,
                    line=line,
                    hint="merges only admit more; remove it, or start from a finer collapse",
                )
            classes = Classes(theory)
            # Classes that only these examples have are numbered, but merging them gains nothing.
            extra = {c: name for c, name in classes.names.items() if c not in self.names}
            self.names = self.names | extra
            self._ordered += extra
            return self._reducer(classes, theory).cases(rejects.examples)

    def _pairs(self, group: Sequence[str]) -> Iterable[tuple[int, int]]:
        """Every two of some classes, each given by its name or by one of its addresses."""
        if isinstance(group, str) or len(group) < 2:
            raise KanlogError(f"{group!r} does not list two classes to keep apart")
        known = {name: class_ for class_, name in self.names.items()}
        meanings = {path: class_ for path, class_ in self._classes.sigma.items() if path} | known
        numbers: dict[int, str] = {}
        for name in group:
            for class_ in {meanings[found] for found in spellings(name, meanings, "class")}:
                number = self._ordered.index(class_)
                if number in numbers:
                    raise KanlogError(
                        f"{numbers[number]} and {name} cannot be kept apart: "
                        f"they are one class of {self._theory.collapse.name}",
                        hint="start from a finer collapse",
                    )
                numbers[number] = name
        return combinations(numbers, 2)


def _size(partition: Partition) -> int:
    return sum(len(group) - 1 for group in partition)


def _partition(groups: Iterable[Collection[int]]) -> Partition:
    return tuple(sorted(tuple(sorted(group)) for group in groups if len(group) > 1))


def _lessened(partition: Partition) -> Iterator[Partition]:
    """Each partition that results when one class leaves its group."""
    for class_ in chain.from_iterable(partition):
        yield _partition(set(group) - {class_} for group in partition)
