"""The charts of bars and shaded cells. Each function returns a matplotlib `Figure`.

They show *coverage*, the share of test examples that a training set licenses, under each *collapse*
(a choice of what counts as the same). An example's *verdict* is "admissible", or the gate, G1 to
G4, that stops it. A *type* is the benchmark's name for what an example tests. A split's
*divergences* say how far its test set's words (atoms) and their combinations (compounds) are from
training's. Sizes are in inches.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from logic.figures.cost_chart import cost_chart
from logic.figures.style import COLOURS, STYLE, label
from logic.presentation import percent
from logic.theory.verdicts import VERDICTS

if TYPE_CHECKING:
    from logic.analysis.compare import Splits
    from logic.analysis.coverage.tally import CollapseResult
    from logic.analysis.report.report import Report

_VERDICT_COLOURS = {
    "admissible": COLOURS["admissible"],
    "G1": "#7b61c9",
    "G2": "#dd9f2b",
    "G3": "#d65a4f",
    "G4": "#3f7fc4",
}
_SHADES = LinearSegmentedColormap.from_list("coverage", ["#f3f2ed", "#80c5ba", "#0f706a"])
_CELL_WIDTH = 0.55


def report_charts(report: Report) -> dict[str, Figure]:
    """A report's charts, by the names of their files."""
    results = report.coverage.results
    return {
        "heat-map": heat_map(report),
        "cost": cost_chart(results),
        "verdicts": verdicts_chart(results),
    }


@rc_context(STYLE)
def verdicts_chart(results: Sequence[CollapseResult]) -> Figure:
    """A bar for each collapse, divided by verdict."""
    figure = Figure((4.5, 0.3 * len(results)))
    axes = figure.add_axes((0, 0, 1, 1))
    starts = [0.0] * len(results)
    for verdict in VERDICTS:
        shares = [getattr(result, verdict) / result.total for result in results]
        if any(shares):
            name = verdict if verdict == "admissible" else f"stops at {verdict}"
            colour = _VERDICT_COLOURS[verdict]
            axes.barh(range(len(results)), shares, left=starts, color=colour, label=name)
            starts = [start + share for start, share in zip(starts, shares, strict=True)]
    axes.set(xlim=(0, 1), ylim=(len(results) - 0.5, -0.5), xlabel="Test examples")
    axes.set_yticks(range(len(results)), [label(result.label) for result in results])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    in_one_row: dict[str, Any] = {"ncols": len(VERDICTS), "handlelength": 1, "columnspacing": 1}
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False, **in_one_row)
    return figure


@rc_context(STYLE)
def heat_map(report: Report) -> Figure:
    """Coverage by type and collapse, and each model's accuracy."""
    columns = [label(result.label) for result in report.coverage]
    columns += [f"{label(model.model)} (accuracy)" for model in report.models]
    shares = [
        [*(cell.tally.coverage for cell in row.cells), *(score.accuracy for score in row.scores)]
        for row in report.rows
    ]
    figure = Figure((_CELL_WIDTH * len(columns), 0.24 * len(shares)))
    axes = figure.add_axes((0, 0, 1, 1))
    _grid(axes, shares, [label(row.name) for row in report.rows], columns)
    axes.set_xlabel("Admissible test examples")
    return figure


@rc_context(STYLE)
def splits_chart(splits: Splits) -> Figure:
    """A row for each split: bars for its divergences, and then a cell for each collapse."""
    headings = splits.collapse_labels()
    shares = []
    for split in splits:
        coverage_under = {result.collapse: result.coverage for result in split.coverage}
        shares.append([coverage_under.get(collapse) for collapse in headings])

    bars_width, gap, grid_width = 2, 0.4, _CELL_WIDTH * len(headings)
    width = bars_width + gap + grid_width
    figure = Figure((width, 0.4 * len(shares)))
    # Axes are placed by their left, bottom, width and height, as shares of the figure.
    _divergence_bars(figure.add_axes((0, 0, bars_width / width, 1)), splits)
    grid = figure.add_axes(((bars_width + gap) / width, 0, grid_width / width, 1))
    _grid(grid, shares, [""] * len(shares), [label(heading) for heading in headings.values()])
    grid.set_xlabel("Admissible test examples")
    return figure


def _divergence_bars(axes: Axes, splits: Splits) -> None:
    """Two bars for each split. The nth split's row runs down from y = n to y = n + 1."""
    divergences = [split.divergence for split in splits]
    rows = range(len(divergences))

    def draw(name: str, values: list[float], colour: str, offset: float) -> None:
        bars = axes.barh([row + offset for row in rows], values, 0.3, color=colour, label=name)
        axes.bar_label(bars, fmt="%.2f", padding=2, fontsize=7)

    atoms = [divergence.atoms for divergence in divergences]
    compounds = [divergence.compounds for divergence in divergences]
    draw("atoms", atoms, "#9aa7a7", offset=0.33)
    draw("compounds", compounds, COLOURS["ink"], offset=0.67)
    axes.set(xlim=(0, max(atoms + compounds) or 1), ylim=(len(rows), 0), xticks=[])
    axes.set_xlabel("Divergence")
    axes.set_yticks([row + 0.5 for row in rows], [label(split.name) for split in splits])
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, handlelength=1)


def _grid(
    axes: Axes, shares: Sequence[Sequence[float | None]], rows: list[str], columns: list[str]
) -> None:
    """Shaded cells with their percentages, and a dash for None."""
    values = [[float("nan") if share is None else share for share in row] for row in shares]
    axes.pcolormesh(values, cmap=_SHADES, vmin=0, vmax=1, edgecolors="white", linewidth=1)
    for y, row in enumerate(shares):
        for x, share in enumerate(row):
            text = "–" if share is None else f"{percent(share, 0)}%"
            colour = "white" if (share or 0) > 0.75 else COLOURS["ink"]
            axes.text(x + 0.5, y + 0.5, text, ha="center", va="center", color=colour, fontsize=8)
    axes.invert_yaxis()
    axes.tick_params(labeltop=True, labelbottom=False, labelcolor=COLOURS["ink"])
    axes.set_yticks([y + 0.5 for y in range(len(rows))], rows)
    centres = [x + 0.5 for x in range(len(columns))]
    axes.set_xticks(centres, columns, rotation=35, ha="left", rotation_mode="anchor")
