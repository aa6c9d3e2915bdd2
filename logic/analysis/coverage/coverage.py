"""Coverage: every test example's verdict under several collapses, counted.

A *collapse* says which addresses and words count as the same. Under it a test example's *verdict*
is "admissible", or the first *gate* (G1 to G4) at which training lacks something that it needs. Its
*cost* is how much the collapse lets in altogether. The collapses are shared out among the solvers,
and their verdicts are then tallied, in all and by the benchmark's types of example.

A *leak* is a test example that is a training row too. An `Inventory` is a corpus as counts, and a
*primitive* is a row with a bare word.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from logic.analysis.coverage import tables
from logic.analysis.coverage.cost import cost
from logic.analysis.coverage.tally import CollapseResult, Tally
from logic.analysis.overlap import count_leaks
from logic.corpus import Example
from logic.corpus.inventory import Inventory
from logic.errors import CorpusError, KanlogError
from logic.presentation import Table, Tabular
from logic.solver.database import Database
from logic.solver.sharing import share_out
from logic.theory.collapses import CollapseSpec
from logic.theory.corpora import Corpora
from logic.theory.judgement import Judgement
from logic.theory.theory import Criteria, Theory
from logic.theory.verdicts import GATES, Gate, Verdict


@dataclass(frozen=True)
class Coverage(Tabular):
    """The results of one run. Index it by a collapse's name."""

    criteria: Criteria
    results: Sequence[CollapseResult]
    train: Inventory = field(repr=False)
    test: Inventory = field(repr=False)
    examples: Sequence[Example] = field(repr=False)
    #: How many test examples are training rows too. None if training was streamed from a pipe.
    leaks: int | None
    #: Whether tables and JSON give each collapse's cost.
    with_cost: bool = True

    def __getitem__(self, collapse: str) -> CollapseResult:
        return {result.collapse: result for result in self.results}[collapse]

    def __iter__(self) -> Iterator[CollapseResult]:
        return iter(self.results)

    @cached_property
    def recurrence(self) -> float:
        """The share of test examples whose template, or bare shape, is a training example's."""
        repeated = self.test.templates.keys() & self.train.templates.keys()
        return sum(self.test.templates[template] for template in repeated) / self.test.examples

    @property
    def gates(self) -> Sequence[Gate]:
        """Those that apply under any of the collapses."""
        # The lists differ only in whether they have G4, so the longest has them all.
        return max((result.gates for result in self.results), key=len)

    def without_repeats(self) -> Coverage:
        """Only the collapses whose results differ from all earlier ones."""
        return replace(self, results=[result for result in self.results if not result.same_as])

    def tables(self) -> list[Table]:
        return tables.tables(self.results, self.criteria, self.with_cost)

    def long_table(self) -> Table:
        """One row for each collapse and type, as plain numbers. The totals have no type."""
        return tables.long_table(self.results, self.criteria, self.with_cost)

    def records(self) -> list[dict[str, Any]]:
        """One for each collapse and test example."""
        return [
            {"collapse": result.collapse, **example.record(), "verdict": verdict}
            for result in self.results
            for example, verdict in zip(self.examples, result.verdicts, strict=True)
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            **vars(self.criteria),
            "train": describe(self.train),
            "test": describe(self.test),
            "leaks": self.leaks,
            "results": [result.to_json() for result in self.results],
        }

    def example_records(self) -> Iterator[dict[str, Any]]:
        """For each test example, its line, sentence, type and verdicts."""
        names = [result.collapse for result in self.results]
        columns = zip(*(result.verdicts for result in self.results), strict=True)
        for example, verdicts in zip(self.examples, columns, strict=True):
            yield {
                "line": example.line,
                "sentence": example.sentence,
                "type": example.type,
                "verdicts": dict(zip(names, verdicts, strict=True)),
            }


def describe(corpus: Inventory) -> dict[str, Any]:
    """A corpus's files and row counts. `sha256` is None unless there is exactly one file."""
    return {
        "sha256": corpus.files[0].sha256 if len(corpus.files) == 1 else None,
        "notation": corpus.notation,
        "rows": corpus.examples + corpus.primitives + len(corpus.skipped),
        "examples": corpus.examples,
        "primitives": corpus.primitives,
        "skipped": [row._asdict() for row in corpus.skipped],
        "files": [
            {"path": file.path, "sha256": file.sha256, "rows": file.rows, "header": file.header}
            for file in corpus.files
        ],
    }


def coverage(
    corpora: Corpora,
    collapses: Iterable[CollapseSpec] | CollapseSpec | None = None,
    criteria: Criteria = Criteria(),
    with_cost: bool = True,
) -> Coverage:
    """Judge the test set under each collapse. If none is given, under the corpora's defaults.

    `criteria` say how strict the gates are. A *theory* is the rules with one collapse and these.
    """
    criteria = corpora.settled(criteria)
    loaded = [corpora.collapse(collapse) for collapse in corpora.named(collapses)]
    # Parsing the rules and counting the leaks each take about 20 ms on COGS, so they overlap.
    with corpora.database.parsing_meanwhile([*criteria.rule_files, "fast/cost.lp"]):
        leaks = count_leaks(corpora)
    theories = [
        Theory(corpora.database, corpora.encoding, collapse, criteria) for collapse in loaded
    ]
    examples = corpora.test.examples
    if not theories:
        raise KanlogError("no collapse was given")
    if not examples:
        raise CorpusError("the test set has no example")

    results: list[CollapseResult] = []
    for result in _judge_all(corpora, theories, with_cost):
        repeated = (earlier.collapse for earlier in results if earlier.agrees_with(result))
        results.append(replace(result, same_as=next(repeated, None)))
    train, test = corpora.train, corpora.test.inventory
    return Coverage(criteria, results, train, test, examples, leaks, with_cost)


def _judge_all(
    corpora: Corpora, theories: Sequence[Theory], with_cost: bool
) -> list[CollapseResult]:
    """The result of each theory, in order.

    Theories that merge addresses in the same way, such as `arg` and `arg+tau`, share much of their
    grounding. So they form a group, and each group goes to one solver process, a `Database`.
    """
    types = [example.type for example in corpora.test.examples]
    groups = defaultdict(list)
    for theory in theories:
        files = theory.collapse.address_files
        groups[files[0].name if files else "rules/collapses/id.lp"].append(theory)

    def judge_group(database: Database, group: Sequence[Theory]) -> dict[Theory, CollapseResult]:
        database.tidy()  # restarts the process if earlier groups have left much in it
        return {theory: _judge(theory.on(database), types, with_cost) for theory in group}

    # A collapse that reads whole paths takes longest, so it starts first.
    slowest_first = sorted(groups.values(), key=lambda group: group[0].sees_last_labels_only)
    result_of: dict[Theory, CollapseResult] = {}
    for results in share_out(corpora.databases, judge_group, slowest_first):
        result_of |= results
    return [result_of[theory] for theory in theories]


def _judge(theory: Theory, types: Sequence[str], with_cost: bool) -> CollapseResult:
    """The result of one theory. `types` has the type of each test example."""
    theory.check_effect()  # raises if a file of the collapse is at fault, or does nothing here
    judgement = Judgement(theory)
    gates_in_use = {*judgement.gates, *judgement.verdicts}  # an added rule may bring in a gate
    return CollapseResult(
        **Counter[str](judgement.verdicts),
        collapse=theory.collapse.name,
        control=theory.collapse.control,
        gates=tuple(gate for gate in GATES if gate in gates_in_use),
        same_as=None,
        _cost=cost(judgement) if with_cost else None,
        by_type=_by_type(types, judgement.verdicts),
        verdicts=judgement.verdicts,
    )


def _by_type(types: Sequence[str], verdicts: Sequence[Verdict]) -> dict[str, Tally]:
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    for (name, verdict), count in Counter(zip(types, verdicts, strict=True)).items():
        counts[name][verdict] = count
    return {name: Tally(**counts[name]) for name in sorted(counts)}
