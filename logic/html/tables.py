"""The page's tables as data, which is what a reader copies or downloads.

The page shows which test examples a training set licenses, or *admits*, under each *collapse* (a
choice of what counts as the same). *Coverage* is the share admitted, and a *verdict* is
"admissible" or the gate (check) that stops an example. `report.coverage` has a result for each
collapse, and `report.models` the graded outputs of any models. The template calls `number` for each
table that it shows, and the script finds the table's data by that number.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from logic.presentation import Table, share

if TYPE_CHECKING:
    from logic.analysis.coverage.tally import Tally
    from logic.analysis.predict.comparison import Comparison, Score
    from logic.analysis.report.audit_lists import AuditLink
    from logic.analysis.report.report import Report


class PageTable(NamedTuple):
    table: Table
    #: What its file is named after.
    name: str
    #: For a list of the audit, where each row leads.
    links: Sequence[AuditLink | None]


class PageTables:
    """Makes the tables that only the page has, and numbers every table for the script."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self.numbered: list[PageTable] = []

    def number(self, table: Table, model: str = "", links: Sequence[AuditLink | None] = ()) -> int:
        """Hand a table to the script. `model` names the model that it is about, if any."""
        subject = table.title.partition(":")[0]  # "Duplicates: 3 of 3" is about duplicates
        name = subject if subject.startswith(f"{model} ") else f"{model} {subject}"
        self.numbered.append(PageTable(table, name, links))
        return len(self.numbered) - 1

    def heat_map(self) -> Table:
        """For each type of example, its coverage under each collapse and each model's accuracy."""
        report = self._report
        header = ["type", "examples", *(result.label for result in report.coverage)]
        for model in report.models:
            header += [f"{model.model} accuracy", f"{model.model} examples"]
        rows = [
            _heat_row(row.name, [cell.tally for cell in row.cells], row.scores)
            for row in report.rows
        ]
        if len(rows) > 1:
            overall = [model.overall for model in report.models]
            rows.append(_heat_row("all", report.coverage.results, overall))
        return Table("Coverage by type", header, rows)

    def verdicts(self) -> Table:
        """For each collapse, how many examples are admissible, and how many each gate stops."""
        coverage = self._report.coverage
        verdicts = ["admissible", *coverage.gates]
        rows = [
            [result.label, share(result.coverage), *(getattr(result, name) for name in verdicts)]
            for result in coverage
        ]
        return Table("Verdicts by collapse", ["collapse", "coverage", *verdicts], rows)

    def costs(self) -> Table:
        """Each collapse's coverage and its cost, the number of trees that it admits.

        Those are the two figures of the chart, and come first so that a phone shows them.
        """
        rows = []
        for result in self._report.coverage:
            cost = result.cost
            admitted = "none" if cost.log10_admitted is None else f"{cost.log10_admitted:.2f}"
            sizes = cost.classes, cost.signatures, cost.upper_pairs, cost.lower_pairs
            rows.append([result.label, share(result.coverage), admitted, *sizes])
        header = ["collapse", "coverage", "cost (log10)"]
        header += ["classes", "signatures", "upper pairs", "lower pairs"]
        return Table("Coverage against cost", header, rows)

    def side_by_side(self) -> Table:
        """Each model's accuracy, and how well an example's ease or length predicts success.

        *Ease* scores how well training supports an example. AUC is the area under the ROC curve.
        """
        rows = []
        for model in self._report.models:
            right, total = model.overall
            rankings = model.ease_auc, model.length_auc
            areas = [f"{ranking.auc:.3f}" if ranking else "–" for ranking in rankings]
            rows.append([model.model, share(right / total, 3), round(right), total, *areas])
        header = ["model", "accuracy", "right", "examples", "AUC of ease", "AUC of length"]
        return Table("Models side by side", header, rows)

    def results(self, model: Comparison) -> Table:
        """For each collapse, the admissible and the other examples that a model got right."""
        rows = []
        for scores in model.by_collapse:
            right, total = scores.by_verdict["admissible"]
            other_right, other_total = model.overall.right - right, model.overall.total - total
            counts = right, total - right, other_right, other_total - other_right
            rows.append([scores.label, *map(round, counts)])
        header = ["collapse", "admissible and right", "admissible but wrong"]
        header += ["inadmissible but right", "inadmissible and wrong"]
        return Table("Results by collapse", header, rows)


def _heat_row(name: str, tallies: Sequence[Tally], scores: Sequence[Score]) -> list[object]:
    """A row of the heat map, from a count of verdicts for each collapse and each model's score."""
    row: list[object] = [name, tallies[0].total, *(share(tally.coverage) for tally in tallies)]
    for score in scores:
        row += ["–" if score.accuracy is None else share(score.accuracy), score.total]
    return row
