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
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, Protocol

from logic.analysis.audit import Audit, audit
from logic.analysis.coverage.coverage import Coverage
from logic.analysis.coverage.coverage import coverage as judge_coverage
from logic.analysis.explain.explain import (
    explain_all,
    explainer_for,
    forget_explainers,
    training_of,
)
from logic.analysis.predict.against import Models, by_name, compare, mark_models
from logic.analysis.predict.comparison import CollapseScores, Comparison
from logic.analysis.predict.grade import Grading, Marked, mark
from logic.analysis.predict.model_file import Predictions
from logic.analysis.report.audit_lists import AuditList, audit_lists
from logic.analysis.report.findings import Findings, findings_under
from logic.analysis.report.heat_map import HeatMap, TypeRow
from logic.analysis.report.held import HeldExamples, sample
from logic.analysis.report.outputs import ShownOutcome, shown_outcomes
from logic.files import telling_name
from logic.gc_pause import collector_paused
from logic.presentation import Table, Tabular, marked
from logic.theory.collapses import CollapseSpec, CollapseText, find, spec_name, split
from logic.theory.corpora import Corpora
from logic.theory.theory import Criteria

#: A training set with more distinct (address, word) pairs counts as large.
_MANY_PAIRS = 100_000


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
    #: The rows of the heat map.
    rows: Sequence[TypeRow]
    audit: Audit
    #: For each model, its graded results beside the verdicts.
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
    #: The audit's tables, with the example that each row opens.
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
        explanations = (explanation for cell in cells for explanation in cell.explanations)
        models = [model.to_json() for model in self.models]
        return {
            "coverage": self.coverage.to_json(),
            "explanations": [explanation.to_json() for explanation in explanations],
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
    # Every explanation lists its verdicts under the default collapses, so keep those if at hand.
    under_defaults, left_out = None, {}
    if not collapses:
        under_defaults = coverage
        left_out = {result.collapse: result.same_as for result in coverage if result.same_as}
        coverage = coverage.without_repeats()
    comparisons = compare(corpora, models, coverage).models if models else []
    _free_solvers(corpora)
    audited = audit(corpora)

    test = corpora.test.examples
    heat_map = HeatMap(test, explained_per_cell)
    # The page holds at least one example of each row with each verdict, under each collapse.
    groupings = [zip(heat_map.row_of, result.verdicts, strict=True) for result in coverage]
    held_indices = sample(test, groupings)
    held = HeldExamples([test[index] for index in held_indices], training_of(corpora))

    findings: list[Findings] = []
    for result in coverage:
        _free_solvers(corpora)
        theory = corpora.theory(specs[result.collapse], criteria)
        held_verdicts = [result.verdicts[index] for index in held_indices]
        findings.append(
            findings_under(explainer_for(corpora, theory), held, held_verdicts, earlier=findings)
        )
        explain = partial(explain_all, corpora, theory, defaults=under_defaults)
        heat_map.add_column(result.verdicts, explain)
        forget_explainers(corpora)  # on a treebank, each is as large as the corpus
        gc.collect(0)  # the collector is paused, and would not free the explainers by itself

    return Report(
        coverage=coverage,
        summaries={name: _summary(spec) for name, spec in specs.items()},
        short_names=_short_names(specs),
        left_out=left_out,
        rows=heat_map.rows(comparisons),
        audit=audited,
        models=comparisons,
        fits=fits,
        held=held,
        row_of=[heat_map.row_of[index] for index in held_indices],
        findings=findings,
        outcomes=[shown_outcomes(model, held.examples, corpora.test) for model in comparisons],
        audit_lists=audit_lists(audited, corpora.training, held.examples),
    )


def graded_models(
    corpora: Corpora, first: Predictions | None, others: Models | None, grading: Grading
) -> dict[str, Marked]:
    """Each model's answers, marked right or wrong, under a name that no other model has."""
    graded = mark_models(corpora, others, grading) if others else {}
    if first is None:
        return graded
    answers = mark(first, corpora.test, grading)
    (name,) = by_name([answers])
    if name in graded and not isinstance(others, Mapping):
        return by_name([answers, *graded.values()])
    while name in graded:  # the caller chose the others' names, so those stay
        name += " (against)"
    return {name: answers, **graded}


def _summary(collapse: CollapseSpec) -> str:
    """The comments at the top of a collapse's rule files."""
    return " ".join(file.summary for file in find(collapse))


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
    """clingo frees nothing, so its processes are renewed between steps.

    On a large corpus that always happens, and otherwise only once much has piled up in them.
    """
    if len(corpora.train.pairs) > _MANY_PAIRS:
        corpora.close()
    corpora.database.tidy()
