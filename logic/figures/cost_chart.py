"""The chart of coverage against cost, with a named point for each collapse.

A *collapse* is a choice of what counts as the same. Its *coverage* is the share of test examples
that training then licenses, and its *cost* is the number of trees that it admits altogether. Higher
and further left is better. A line joins the *frontier*: the collapses that no other beats on both.
A *control* is a collapse that is too coarse on purpose, and is never on that line.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator, PercentFormatter
from matplotlib.transforms import Bbox

from logic.figures.style import COLOURS, STYLE, label

if TYPE_CHECKING:
    from logic.analysis.coverage.tally import CollapseResult

#: About how wide a character of a label is, how high, and how wide a marker is, in points.
_CHARACTER_WIDTH, _LABEL_HEIGHT, _MARKER_WIDTH = 5.4, 10, 8


class _CostPoint(NamedTuple):
    """One collapse in the chart."""

    #: As a logarithm.
    cost: float
    coverage: float
    name: str
    is_control: bool

    @property
    def xy(self) -> tuple[float, float]:
        return self.cost, self.coverage


class _LabelSpot(NamedTuple):
    """Where a label may stand, in points from the point that it names."""

    across: int
    up: int
    align: Literal["left", "center", "right"]


#: The preferred spots come first.
_LABEL_SPOTS = [
    _LabelSpot(-5, 8, "right"),
    _LabelSpot(6, -7, "left"),
    _LabelSpot(5, 8, "left"),
    _LabelSpot(-6, -7, "right"),
    _LabelSpot(0, 19, "center"),
    _LabelSpot(0, -19, "center"),
]


@rc_context(STYLE)
def cost_chart(results: Sequence[CollapseResult], inches_wide: float = 5.4) -> Figure:
    """Coverage against cost. A collapse that admits no tree has no point."""
    points = [
        _CostPoint(cost, result.coverage, label(result.label, 24), result.control)
        for result in results
        if (cost := result.cost.log10_admitted) is not None
    ]
    points.sort(key=lambda point: (point.cost, -point.coverage))
    frontier = [point.xy for point in _frontier(points)]
    beaten = [point.xy for point in points if point.xy not in frontier]

    # At 72 dpi a pixel is a point, as `_name_points` needs.
    figure = Figure((inches_wide, 3.2), dpi=72)
    margin = 0.65 / inches_wide  # for the labels of the coverage axis
    axes = figure.add_axes((margin, 0.15, 0.98 - margin, 0.81))
    hollow: dict[str, Any] = {"color": COLOURS["quiet"], "markerfacecolor": COLOURS["card"]}
    axes.plot(*zip(*beaten, strict=True), marker="o", linestyle="", **hollow)
    axes.plot(*zip(*frontier, strict=True), marker="o", linewidth=1, color=COLOURS["admissible"])
    top = max((point.coverage for point in points), default=1) or 1
    axes.set(ylim=(-0.04 * top, 1.1 * top), xmargin=0.15, ylabel="Admissible test examples")
    axes.set_xlabel("Cost: trees admitted (log10)")
    axes.xaxis.set_major_locator(MaxNLocator(6))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    axes.autoscale_view()
    _name_points(axes, points, frontier)
    return figure


def _frontier(cheapest_first: Sequence[_CostPoint]) -> list[_CostPoint]:
    """The points that cover more than every cheaper one, controls apart."""
    frontier: list[_CostPoint] = []
    for point in cheapest_first:
        covers_more = not frontier or point.coverage > frontier[-1].coverage
        if covers_more and not point.is_control:
            frontier.append(point)
    return frontier


def _name_points(
    axes: Axes, points: Sequence[_CostPoint], frontier: Sequence[tuple[float, float]]
) -> None:
    """Label each point, on the side where its label covers least. All is measured in pixels."""
    to_pixels = axes.transData
    line = to_pixels.transform_path(Path(frontier)) if frontier else None
    centres = [to_pixels.transform(point.xy) for point in points]
    radius = _MARKER_WIDTH / 2
    # The markers' boxes. Each label's box joins them once it is placed.
    taken = [Bbox([(x - radius, y - radius), (x + radius, y + radius)]) for x, y in centres]

    def trouble(box: Bbox) -> float:
        """How bad a box is for a label. To cross the frontier is half as bad as an overlap."""
        is_outside = box.x0 < axes.bbox.x0 or box.x1 > axes.bbox.x1
        crosses_line = line is not None and line.intersects_bbox(box, filled=False)
        return float(box.count_overlaps(taken) + is_outside + crosses_line / 2)

    for point, centre in zip(points, centres, strict=True):
        boxes = {spot: _label_box(point.name, centre, spot) for spot in _LABEL_SPOTS}
        spot = min(boxes, key=lambda spot: trouble(boxes[spot]))
        taken.append(boxes[spot])
        offset = spot.across, spot.up
        axes.annotate(
            point.name, point.xy, offset, textcoords="offset points", ha=spot.align, va="center"
        )


def _label_box(name: str, centre: Iterable[float], spot: _LabelSpot) -> Bbox:
    x, y = centre
    width = _CHARACTER_WIDTH * len(name)
    left = x + spot.across - {"left": 0, "center": width / 2, "right": width}[spot.align]
    return Bbox.from_bounds(left, y + spot.up - _LABEL_HEIGHT / 2, width, _LABEL_HEIGHT)
