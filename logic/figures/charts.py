"""The charts. They use no pyplot, and leave matplotlib's settings as they were.

They show *coverage*, the share of test examples that a training set licenses, under each *collapse*
(a choice of what counts as the same). An example's *verdict* is "admissible", or the gate, G1 to
G4, that stops it. A collapse's *cost* is the number of trees that it admits, and a *control* is a
collapse that is too coarse on purpose. Each function returns a `Figure`, which `render` turns into
bytes.
"""

from __future__ import annotations

import io
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator, PercentFormatter
from matplotlib.transforms import Bbox

from logic.presentation import percent, visible
from logic.theory.verdicts import VERDICTS

if TYPE_CHECKING:
    from logic.analysis.compare import Splits
    from logic.analysis.coverage.tally import CollapseResult
    from logic.analysis.report.report import Report

#: The page replaces each by the colour of the same name in its style sheet.
COLOURS = {
    "ink": "#1b2426",
    "quiet": "#5d686a",
    "rule": "#e3e1da",
    "admissible": "#14827a",
    "card": "#ffffff",
}
_VERDICT_COLOURS = {
    "admissible": COLOURS["admissible"],
    "G1": "#7b61c9",
    "G2": "#dd9f2b",
    "G3": "#d65a4f",
    "G4": "#3f7fc4",
}
_SHADES = LinearSegmentedColormap.from_list("coverage", ["#f3f2ed", "#80c5ba", "#0f706a"])
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,  # a corpus's dollar signs stay text
    "text.usetex": False,
    "text.color": COLOURS["ink"],
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "kanlog",  # the same ids in every run
    "pdf.fonttype": 42,  # TrueType
    "axes.facecolor": "none",
    "grid.color": COLOURS["rule"],
    **{f"{part}.labelcolor": COLOURS["quiet"] for part in ("axes", "xtick", "ytick")},
    **{f"axes.spines.{side}": False for side in ("top", "right", "left", "bottom")},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
}
_NO_LINE = Path([(0, 0), (0, 0)])
_LONGEST = 60  # characters in a label
#: About how wide a character of a label is, and how high, in points.
_CHARACTER_WIDTH, _LABEL_HEIGHT = 5.4, 10


class _LabelSpot(NamedTuple):
    """Where a label may stand, in points from the point that it names."""

    across: int
    up: int
    align: Literal["left", "center", "right"]


_LABEL_SPOTS = [
    _LabelSpot(-5, 8, "right"),
    _LabelSpot(6, -7, "left"),
    _LabelSpot(5, 8, "left"),
    _LabelSpot(-6, -7, "right"),
    _LabelSpot(0, 19, "center"),
    _LabelSpot(0, -19, "center"),
]


@rc_context(_STYLE)
def render(figure: Figure, kind: str, *, crop: bool = True) -> bytes:
    """The figure as "svg" or "pdf", on white. Equal figures give equal bytes."""
    data = io.BytesIO()
    # None leaves each out.
    metadata = dict.fromkeys(["Creator", "Date", "Type"] if kind == "svg" else ["CreationDate"])
    box = "tight" if crop else None
    figure.savefig(data, format=kind, metadata=metadata, facecolor="white", bbox_inches=box)
    return data.getvalue()


def report_charts(report: Report) -> dict[str, Figure]:
    """A report's charts, by the names of their files."""
    results = report.coverage.results
    return {
        "heat-map": heat_map(report),
        "cost": cost_chart(results),
        "verdicts": verdicts_chart(results),
    }


@rc_context(_STYLE)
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
    axes.set_yticks(range(len(results)), [_label(result.label) for result in results])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    in_one_row: dict[str, Any] = {"ncols": len(VERDICTS), "handlelength": 1, "columnspacing": 1}
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False, **in_one_row)
    return figure


@rc_context(_STYLE)
def heat_map(report: Report) -> Figure:
    """Coverage by type and collapse, and each model's accuracy."""
    columns = [_label(result.label) for result in report.coverage]
    columns += [f"{_label(each.model)} (accuracy)" for each in report.models]
    shares = [
        [*(cell.tally.coverage for cell in row.cells), *(score.accuracy for score in row.scores)]
        for row in report.rows
    ]
    figure = Figure((0.55 * len(columns), 0.24 * len(shares)))
    axes = figure.add_axes((0, 0, 1, 1))
    _grid(axes, shares, [_label(row.name) for row in report.rows], columns)
    axes.set_xlabel("Admissible test examples")
    return figure


@rc_context(_STYLE)
def splits_chart(splits: Splits) -> Figure:
    """Each split's divergences beside its coverage."""
    # The columns: every collapse of any split.
    labels = {r.collapse: r.label for split in splits for r in split.coverage}
    # A row for each split.
    found = [{r.collapse: r.coverage for r in split.coverage} for split in splits]
    width = 0.55 * len(labels)
    figure = Figure((2.4 + width, 0.4 * len(found)))
    # Two inches of bars, a gap of 0.4, and then the grid. The bars say how far a test set's words
    # (atoms) and their combinations (compounds) are from training's.
    left = figure.add_axes((0, 0, 2 / (2.4 + width), 1))
    right = figure.add_axes((2.4 / (2.4 + width), 0, width / (2.4 + width), 1))
    for side, (name, colour) in enumerate([("atoms", "#9aa7a7"), ("compounds", COLOURS["ink"])]):
        rows = [row + 0.33 + 0.34 * side for row in range(len(found))]
        values = [split.divergence[side] for split in splits]
        bars = left.barh(rows, values, 0.3, color=colour, label=name)
        left.bar_label(bars, fmt="%.2f", padding=2, fontsize=7)
    left.set(
        xlim=(0, max(max(split.divergence) for split in splits) or 1),
        ylim=(len(found), 0),
        xticks=[],
        xlabel="Divergence",
    )
    left.set_yticks([row + 0.5 for row in range(len(found))], [_label(s.name) for s in splits])
    left.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, handlelength=1)
    shares = [[own.get(name) for name in labels] for own in found]
    _grid(right, shares, [""] * len(found), list(map(_label, labels.values())))
    right.set_xlabel("Admissible test examples")
    return figure


@rc_context(_STYLE)
def cost_chart(results: Sequence[CollapseResult], inches_wide: float = 5.4) -> Figure:
    """Coverage against cost. A line joins the collapses that no other beats on both."""
    # At 72 dpi a pixel is a point, as `_name_points` needs.
    figure = Figure((inches_wide, 3.2), dpi=72)
    margin = 0.65 / inches_wide  # for the labels of the coverage axis
    axes = figure.add_axes((margin, 0.15, 0.98 - margin, 0.81))
    points = [
        (cost, result.coverage, result)
        for result in results
        if (cost := result.cost.log10_admitted) is not None
    ]
    # Cheapest first, so each of the best must cover more than the last.
    points.sort(key=lambda point: (point[0], -point[1]))
    best: list[tuple[float, float]] = []
    for x, y, result in points:
        if not result.control and (not best or y > best[-1][1]):
            best.append((x, y))
    beaten = [(x, y) for x, y, _ in points if (x, y) not in best]
    hollow: dict[str, Any] = {"color": COLOURS["quiet"], "markerfacecolor": COLOURS["card"]}
    axes.plot(*zip(*beaten, strict=True), marker="o", linestyle="", **hollow)
    axes.plot(*zip(*best, strict=True), marker="o", linewidth=1, color=COLOURS["admissible"])
    top = max((y for _, y, _ in points), default=1) or 1
    axes.set(ylim=(-0.04 * top, 1.1 * top), xmargin=0.15, ylabel="Admissible test examples")
    axes.set_xlabel("Cost: trees admitted (log10)")
    axes.xaxis.set_major_locator(MaxNLocator(6))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    axes.autoscale_view()
    _name_points(axes, [(x, y, _label(result.label, 24)) for x, y, result in points])
    return figure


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


def _name_points(axes: Axes, points: Sequence[tuple[float, float, str]]) -> None:
    """Label each (x, y, name), on the side where its label covers least."""
    # The line of the best, in pixels.
    line = axes.transData.transform_path(axes.lines[-1].get_path()) if axes.lines else _NO_LINE
    centres = [axes.transData.transform((x, y)) for x, y, _ in points]
    # The markers, and later the labels.
    taken = [Bbox.from_bounds(x - 4, y - 4, 8, 8) for x, y in centres]

    def trouble(box: Bbox) -> float:
        is_outside = box.x0 < axes.bbox.x0 or box.x1 > axes.bbox.x1
        crosses_line = line.intersects_bbox(box, filled=False)
        return float(box.count_overlaps(taken) + is_outside + crosses_line / 2)

    for (x, y, name), centre in zip(points, centres, strict=True):
        troubles = {spot: trouble(_label_box(name, centre, spot)) for spot in _LABEL_SPOTS}
        spot = min(troubles, key=lambda spot: troubles[spot])
        taken.append(_label_box(name, centre, spot))
        offset = spot.across, spot.up
        axes.annotate(name, (x, y), offset, textcoords="offset points", ha=spot.align, va="center")


def _label_box(name: str, centre: Iterable[float], spot: _LabelSpot) -> Bbox:
    x, y = centre
    width = _CHARACTER_WIDTH * len(name)
    left = x + spot.across - {"left": 0, "center": width / 2, "right": width}[spot.align]
    return Bbox.from_bounds(left, y + spot.up - _LABEL_HEIGHT / 2, width, _LABEL_HEIGHT)


def _label(text: str, longest: int = _LONGEST) -> str:
    text = visible(" ".join(text.split())).encode(errors="backslashreplace").decode()
    return text if len(text) <= longest else text[: longest - 1] + "…"
