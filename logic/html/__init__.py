"""A report as one HTML page that fetches nothing.

A *report* says which test examples a training set licenses, under each of several *collapses*
(choices of what counts as the same). A Jinja template writes the text and the tables. The examples
go in as compressed data, for a script that lets the reader browse them.

>>> from logic import Study, demo_paths, report_html
>>> report_html(Study(*demo_paths()).report("arg"))[:15]
'<!DOCTYPE html>'

Read templates/page.jinja, then data.py for what the script is given, and then script/main.js.
The script shows what the rules derived, and decides no gate.
"""

from __future__ import annotations

import base64
import hashlib
import os
from importlib.metadata import version
from importlib.resources import files
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup

from logic.analysis.report.audit_lists import MOST_ROWS
from logic.html.charts import chart_files, inline_cost_charts
from logic.html.data import GATE_NAMES, first_failing_collapse, opening_example, packed
from logic.html.tables import PageTables
from logic.presentation import cell_text, percent, place, visible
from logic.theory.verdicts import VERDICTS

if TYPE_CHECKING:
    from logic.analysis.report.report import Report

__all__ = ["report_html"]

#: The files of script/ and of style/, which are joined in this order.
_SCRIPTS = (
    "dom data view tree reasons gates causes outputs example search list panel tables heat_keys "
    "saving main"
)
_STYLES = "theme page tables example print"


def report_html(report: Report) -> str:
    """The text of a report's page, with its styles, its script and its data inside."""
    report = report.with_short_names()
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "figure": cell_text,
        "percent": percent,
        "brief_percent": lambda share: percent(share).removesuffix(".0"),
        "place": place,
        "shade": _shade,
        "basename": os.path.basename,
    }
    script = _joined("script/{}.js", _SCRIPTS)
    # `opening` is the index of the example that is shown first.
    tables, opening = PageTables(report), opening_example(report)
    page = environment.get_template("page.jinja").render(
        report=report,
        coverage=report.coverage,
        tables=tables,
        most_rows=MOST_ROWS,
        opening=report.held.examples[opening],
        listed_collapse=first_failing_collapse(report),
        cost_charts=inline_cost_charts(report),
        verdicts=VERDICTS,
        gate_names=GATE_NAMES,
        version=version("kanlog"),
        style=_joined("style/{}.css", _STYLES),
        script=script,
        # For the page's content security policy, which lets only this script run.
        script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
        # The template calls this last, when it has numbered all its tables.
        data=lambda: packed(report, opening, tables.numbered, chart_files(report)),
    )
    # Write out control characters and lone surrogates, which a corpus may hold.
    return visible(page).encode(errors="backslashreplace").decode()


def _joined(pattern: str, names: str) -> Markup:
    paths = (files(__name__).joinpath(pattern.format(name)) for name in names.split())
    return Markup("\n".join(path.read_text(encoding="utf-8") for path in paths))


def _shade(share: float) -> int:
    """A shade of the heat map: 0 for none, 1 to 4 for the quarters between, and 5 for all."""
    return int(4 * share) + 1 if share else 0
