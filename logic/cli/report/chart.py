"""Where the marks of the chart of coverage against cost go, in percent of its plot."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from logic.analysis.coverage import CollapseResult

#: Labels are placed for the plot of a narrow screen, and so fit a wide one too.
_CHARACTER, _LINE, _GAP = 2.9, 7.0, 3.5
#: The style sheet cuts a label after this many characters.
_LONGEST = 16


class Point(NamedTuple):
    result: CollapseResult
    x: float
    y: float
    #: Where its label stands: "right", "left", "above" or "below".
    side: str


class Chart(NamedTuple):
    points: list[Point]
    #: Each power of ten on the axis, with its place.
    ticks: list[tuple[int, float]]
    #: The points, controls apart, that no other beats on both coverage and cost.
    frontier: list[Point]


class _Box(NamedTuple):
    x: float
    y: float
    width: float

    def meets(self, other: _Box) -> bool:
        return (
            abs(self.x - other.x) < (self.width + other.width) / 2 and abs(self.y - other.y) < _LINE
        )


def cost_chart(results: Sequence[CollapseResult]) -> Chart | None:
    """None if no collapse admits anything on an observed template."""
    costs = [(r, cost) for r in results if (cost := r.cost.log10_admitted) is not None]
    if not costs:
        return None
    least, most = min(cost for _, cost in costs), max(cost for _, cost in costs)
    steps = (unit * 10**power for power in range(9) for unit in (1, 2, 5))
    step: int = next(step for step in steps if most - least <= 5 * step)
    low, high = step * math.floor(least / step), step * (math.floor(most / step) + 1)

    def across(cost: float) -> float:
        return round(100 * (cost - low) / (high - low), 2)

    places = [(result, across(cost), round(100 * result.coverage, 2)) for result, cost in costs]
    taken = [_Box(x, y, _GAP) for _, x, y in places]
    points, frontier = [], list[Point]()
    for result, x, y in sorted(places, key=lambda place: (place[1], -place[2])):
        point = Point(result, x, y, _free_side(result.label, x, y, taken))
        points.append(point)
        if not result.control and (not frontier or y > frontier[-1].y):
            frontier.append(point)
    return Chart(points, [(tick, across(tick)) for tick in range(low, high + 1, step)], frontier)


def _free_side(label: str, x: float, y: float, taken: list[_Box]) -> str:
    """The side on which a label is least in the way. Its box is added to those taken."""
    width = _CHARACTER * min(len(label), _LONGEST)
    boxes = {
        "left": _Box(x - _GAP - width / 2, y, width),
        "right": _Box(x + _GAP + width / 2, y, width),
        "above": _Box(x, y + _LINE + 0.1, width),
        "below": _Box(x, y - _LINE - 0.1, width),
    }

    def trouble(side: str) -> tuple[float, int]:
        box = boxes[side]
        return max(0, abs(box.x - 50) + width / 2 - 54), sum(map(box.meets, taken))

    side = min(boxes, key=trouble)
    taken.append(boxes[side])
    return side
