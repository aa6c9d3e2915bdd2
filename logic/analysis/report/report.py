"""Everything that a report shows: coverage, the examples, models' results and an audit.

`report` judges the test set under each collapse, which is a choice of addresses and words to treat
alike. It tallies the verdicts by the examples' types, and gathers the reasons for each verdict.

A *verdict* is "admissible", or the first of the gates G1 to G4 that an example fails, and
*coverage* is the share that is admissible. The *heat map* has a row for each type and a column for
each collapse. The *held* examples are those that the page can open: all, or a sample of a large
test set. The *audit* lists what the test set shares with training.
"""

from __future__ import annotations

import gc
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import Any, NamedTuple, Protocol

from logic.analysis.audit import Audit, audit
from logic.analysis.coverage.coverage import Coverage
from logic.analysis.coverage.coverage import coverage as judge_coverage
from logic.analysis.coverage.tally import Tally
from logic.analysis.explain.explain import (
    explain_all,
    explainer_for,
    forget_explainers,
    training_of,
)
from logic.analysis.explain.result import Explanation
from logic.analysis.predict.against import compare
from logic.analysis.predict.comparison import CollapseScores, Comparison, Score
from logic.analysis.predict.grade import Marked
from logic.analysis.report.audit_lists import AuditList, audit_lists
from logic.analysis.report.findings import Findings, findings_under
from logic.analysis.report.held import HeldExamples, sample
from logic.analysis.report.outputs import ShownOutcome, shown_outcomes
from logic.corpus import Example
from logic.files import telling_name
from logic.gc_pause import collector_paused
from logic.presentation import Table, Tabular, marked
from logic.theory.collapses import CollapseSpec, CollapseText, find, spec_name, split
from logic.theory.corpora import Corpora
from logic.theory.theory import Criteria, Theory
from logic.theory.verdicts import VERDICTS, Verdict

#: Beyond this many types, the rarest share one row of the heat map.
MOST_TYPES = 60
#: A training set with more distinct pairs counts as large.
_MANY_PAIRS = 100_000


class HeatCell(NamedTuple):
    """The test examples of one type under one collapse, and a few of them explained."""

    tally: Tally
    explanations: Sequence[Explanation]


class TypeRow(NamedTuple):
    """A row of the heat map, with one cell for each collapse."""

    name: str
    cells: Sequence[HeatCell]
    #: How each model did on the row's examples.
    scores: Sequence[Score]

    @property
    def score(self) -> Score | None:
        """How the first model did."""
        return self.scores[0] if self.scores else None


class FitResult(Protocol):
    """What a report needs of a `Fit`, which it may not import: searches lie above analyses."""

    @property
    def finding(self) -> str: ...
    def remarks(self) -> list[str]: ...
    def tables(self) -> list[Table]: ...
    def to_json(self) -> dict[str, Any]: ...


@dataclass(frozen=True, repr=False, kw_only=True)
class Report(Tabular):
    """Coverage, models' results and an audit of one split. `logic.report_html` makes its page."""

    coverage: Coverage
    #: The comment at the top of each collapse's files.
    summaries: Mapping[str, str]
    #: Each collapse's name without the paths of its files.
    short_names: Mapping[str, str]
    #: The default collapses that are not shown, each with the one to which it adds nothing.
    left_out: Mapping[str, str]
    rows: Sequence[TypeRow]
    audit: Audit
    models: Sequence[Comparison]
    #: The searches for the collapse that best explains a model's results.
    fits: Mapping[str, FitResult]

    # The rest is what the page needs to open an example.
    held: HeldExamples
    #: For each held example, the number of its row.
    row_of: Sequence[int]
    #: For each collapse, why each held example passes or fails.
    findings: Sequence[Findings]
    #: For each model, its outcome on each held example.
    outcomes: Sequence[Sequence[ShownOutcome | None]]
    audit_lists: Sequence[AuditList]

    @property
    def comparison(self) -> Comparison | None:
        """The first model's results."""
        return self.models[0] if self.models else None

    @property
    def disputed_lines(self) -> set[int]:
        """The lines of the test examples that one model gets right and another wrong."""
        # A file of accuracies by type says nothing of single examples.
        graded = [model for model in self.models if model.holds != "accuracies"]
        outcomes = [outcome for model in graded for outcome in model.outcomes]
        right = {outcome.line for outcome in outcomes if outcome.right}
        return right.intersection(outcome.line for outcome in outcomes if not outcome.right)

    def with_short_names(self) -> Report:
        """The report as others get to see it, in which no collapse's name holds a path."""
        short = self.short_names
        results = [replace(result, collapse=short[result.collapse]) for result in self.coverage]

        def renamed(scores: CollapseScores) -> CollapseScores:
            name = short[scores.collapse]
            return replace(scores, collapse=name, label=marked(name, scores.control))

        return replace(
            self,
            coverage=replace(self.coverage, results=results),
            summaries={short[name]: summary for name, summary in self.summaries.items()},
            short_names={name: name for name in short.values()},
            models=[
                replace(model, by_collapse=[renamed(scores) for scores in model.by_collapse])
                for model in self.models
            ],
        )

    def tables(self) -> list[Table]:
        """The tables of its coverage, of each model and of its audit."""
        of_models = [table for model in self.models for table in model.tables()]
        of_audit = [table for table in self.audit.tables() if table.rows]
        return [*self.coverage.tables(), *of_models, *of_audit]

    def records(self) -> list[dict[str, Any]]:
        """The records of its coverage. Its audit and its models have their own."""
        return self.coverage.records()

    def to_json(self) -> dict[str, Any]:
        cells = (cell for row in self.rows for cell in row.cells)
        models = [model.to_json() for model in self.models]
        return {
            "coverage": self.coverage.to_json(),
            "explanations": [each.to_json() for cell in cells for each in cell.explanations],
            "model": models[0] if models else None,
            "other_models": models[1:],
            "fits": [fit.to_json() for fit in self.fits.values()],
            "audit": self.audit.to_json(),
        }


@collector_paused()
def report(
    corpora: Corpora,
    collapses: Iterable[CollapseSpec] | CollapseSpec | None,
    criteria: Criteria,
    explained_per_cell: int,
    models: Mapping[str, Marked],
    fits: Mapping[str, FitResult],
) -> Report:
    """The report under these collapses, or else under the defaults that add something.

    Each cell of the heat map explains up to `explained_per_cell` examples. `models` has graded
    predictions, and `fits` the collapses that were fitted to them, both by name.
    """
    specs = {spec_name(spec): spec for spec in corpora.named(collapses or None)}
    coverage = judge_coverage(corpora, list(specs.values()), criteria)
    under_defaults, left_out = None, {}
    if not collapses:
        under_defaults = coverage
        left_out = {result.collapse: result.same_as for result in coverage if result.same_as}
        coverage = coverage.without_repeats()
    comparisons = compare(corpora, models, coverage).models if models else []
    _free_solvers(corpora)
    audited = audit(corpora)

    test = corpora.test.examples
    groups = _groups_by_type(test)
    row_of = {index: row for row, group in enumerate(groups.values()) for index in group}
    rows_in_order = [row_of[index] for index in range(len(test))]
    # At least one example of each row with each verdict, under each collapse.
    held_indices = sample(
        test, [zip(rows_in_order, result.verdicts, strict=True) for result in coverage]
    )
    held = HeldExamples([test[index] for index in held_indices], training_of(corpora))

    def column(theory: Theory, verdicts: Sequence[Verdict]) -> list[HeatCell]:
        """One collapse's cells. Explaining all their examples at once is quicker than singly."""
        chosen = [_most_telling(group, verdicts, explained_per_cell) for group in groups.values()]
        examples = [test[index] for index in chain.from_iterable(chosen)]
        explained = iter(explain_all(corpora, theory, examples, under_defaults) if examples else ())
        return [
            HeatCell(_tally(group, verdicts), [next(explained) for _ in indices])
            for group, indices in zip(groups.values(), chosen, strict=True)
        ]

    columns = []
    findings: list[Findings] = []
    for result in coverage:
        _free_solvers(corpora)
        theory = corpora.theory(specs[result.collapse], criteria)
        held_verdicts = [result.verdicts[index] for index in held_indices]
        findings.append(
            findings_under(explainer_for(corpora, theory), held, held_verdicts, findings)
        )
        columns.append(column(theory, result.verdicts))
        forget_explainers(corpora)  # on a treebank, each is as large as the corpus
        gc.collect(0)  # the collector is paused, so free it now

    right_by_line = [{each.line: each.right for each in model.outcomes} for model in comparisons]
    rows = []
    for number, (name, group) in enumerate(groups.items()):
        lines = [test[index].line for index in group]
        scores = [_score(right, lines) for right in right_by_line]
        rows.append(TypeRow(name, [cells[number] for cells in columns], scores))

    return Report(
        coverage=coverage,
        summaries={name: " ".join(f.summary for f in find(spec)) for name, spec in specs.items()},
        short_names=_short_names(specs),
        left_out=left_out,
        rows=rows,
        audit=audited,
        models=comparisons,
        fits=fits,
        held=held,
        row_of=[row_of[index] for index in held_indices],
        findings=findings,
        outcomes=[shown_outcomes(model, held.examples, corpora.test) for model in comparisons],
        audit_lists=audit_lists(audited, corpora.training, held.examples),
    )


def _short_names(specs: Mapping[str, CollapseSpec]) -> dict[str, str]:
    """For each collapse's name, such as `last+/home/ana/my.lp`, one such as `last+my.lp`."""
    files_of = {
        name: [spec_name(part) for part in split(spec)]
        for name, spec in specs.items()
        if not isinstance(spec, CollapseText) and os.path.dirname(name)
    }
    every_file = list(chain.from_iterable(files_of.values()))
    short = {name: name for name in specs}
    for name, files in files_of.items():
        short[name] = "+".join(telling_name(file, every_file) for file in files)
    return short


def _free_solvers(corpora: Corpora) -> None:
    """clingo frees nothing, so on a large corpus each step starts with new processes."""
    if len(corpora.train.pairs) > _MANY_PAIRS:
        corpora.close()
    corpora.database.tidy()


def _groups_by_type(test: Sequence[Example]) -> dict[str, list[int]]:
    """For each row's name, the indices of its examples, the smallest examples first."""
    sizes = Counter(example.type for example in test)
    kept = sizes if len(sizes) <= MOST_TYPES else dict(sizes.most_common(MOST_TYPES - 1))
    row_names = {type_: type_ or "(no type)" for type_ in sorted(kept)}
    if list(sizes) == [""]:
        row_names[""] = "all examples"
    rest = f"({len(sizes) - len(kept):,} rarer types)"
    groups: dict[str, list[int]] = {name: [] for name in [*row_names.values(), rest]}
    for index in sorted(range(len(test)), key=lambda index: len(test[index].words)):
        groups[row_names.get(test[index].type, rest)].append(index)
    return {name: group for name, group in groups.items() if group}


def _tally(group: Iterable[int], verdicts: Sequence[Verdict]) -> Tally:
    return Tally(**Counter[str](verdicts[index] for index in group))


def _most_telling(group: Sequence[int], verdicts: Sequence[Verdict], most: int) -> list[int]:
    """Examples of each verdict in turn, the failures and the commoner verdicts first."""
    by_verdict = defaultdict(list)
    for index in group:
        by_verdict[verdicts[index]].append(index)
    order = sorted(VERDICTS, key=lambda each: (each == "admissible", -len(by_verdict[each])))
    turns = zip_longest(*(by_verdict[verdict][:most] for verdict in order))
    return [index for turn in turns for index in turn if index is not None][:most]


def _score(right_by_line: Mapping[int, float], lines: Iterable[int]) -> Score:
    """How many of these examples a model gets right, and for how many it has a result."""
    results = [right_by_line[line] for line in lines if line in right_by_line]
    return Score(sum(results), len(results))
