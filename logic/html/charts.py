"""The report's charts as SVG: drawn into the page, and as files that a reader saves.

logic/figures draws them with matplotlib. The *cost chart* plots each *collapse* (a choice of
what counts as the same) by its coverage of the test set, against its cost: how many trees it
admits. In the page its fixed colours become CSS variables, so that it follows the page's theme.
"""

from __future__ import annotations

import re
import warnings
from typing import TYPE_CHECKING

from markupsafe import Markup

from logic.figures.charts import report_charts
from logic.figures.cost_chart import cost_chart
from logic.figures.style import COLOURS, render

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from logic.analysis.report.report import Report

#: The cost chart's width in inches, by its CSS class. Scaling one chart would shrink its labels.
_WIDTHS = {"wide-only": 5.4, "narrow-only": 3.6}


def chart_files(report: Report) -> dict[str, str]:
    """Each chart by its name, with colours of its own, so that it needs nothing of the page."""
    return {name: _svg(figure, crop=True) for name, figure in report_charts(report).items()}


def inline_cost_charts(report: Report) -> dict[str, Markup]:
    """The cost chart in the page's colours, by CSS class. It is left out if nothing has a cost."""
    if all(result.cost.log10_admitted is None for result in report.coverage):
        return {}
    charts = {}
    for css_class, width in _WIDTHS.items():
        svg = _svg(cost_chart(report.coverage.results, width), crop=False)
        svg = svg[svg.index("<svg") :]  # without the XML prologue
        for name, colour in COLOURS.items():
            svg = svg.replace(f": {colour}", f": var(--{name})")
        # Both charts stand in one page, so each needs ids of its own.
        svg = re.sub(r'(<[^<>]*?(?: id="|href="#|url\(#))', rf"\1{css_class}-", svg)
        charts[css_class] = Markup(svg)
    return charts


def _svg(figure: Figure, *, crop: bool) -> str:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the viewer draws the text, in its own fonts
        svg = render(figure, "svg", crop=crop).decode()
    return re.sub("<metadata>.*?</metadata>", "", svg, flags=re.DOTALL)
