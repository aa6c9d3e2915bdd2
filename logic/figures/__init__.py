"""Figures for a paper, drawn by matplotlib and written as SVG and PDF.

A `Report` of one split gives three: coverage by type of example, coverage against cost, and
verdicts. `Splits`, from `compare`, gives one that sets several splits side by side. *Coverage* is
the share of test examples that training licenses, and *cost* is how much else is let in with them.

>>> from logic import Study, demo_paths
>>> from logic.figures.cost_chart import cost_chart
>>> from logic.figures.style import render
>>> render(cost_chart(Study(*demo_paths()).coverage(["id", "arg"]).results), "pdf")[:4]
b'%PDF'

This file writes them, and charts.py and cost_chart.py draw them.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from logic.files import OutputFolder, StrPath

if TYPE_CHECKING:
    from logic.analysis.compare import Splits
    from logic.analysis.report.report import Report

__all__ = ["write_figures"]

REPORT_FIGURES, SPLITS_FIGURES = ("heat-map", "cost", "verdicts"), ("splits",)
_FORMATS = ("svg", "pdf")


def figure_folder(path: StrPath, names: Iterable[str], force: bool) -> OutputFolder:
    """The folder for NAME.svg and NAME.pdf of each name. Only `force` replaces a file there."""
    file_names = [f"{name}.{kind}" for name in names for kind in _FORMATS]
    return OutputFolder(path, file_names, force=force)


def write_figures(result: Report | Splits, path: StrPath, *, force: bool = False) -> list[Path]:
    """Write a report's three charts, or the chart of `compare`, into a folder."""
    from logic.analysis.compare import Splits
    from logic.figures import charts
    from logic.figures.style import render

    if isinstance(result, Splits):
        folder, figures = figure_folder(path, SPLITS_FIGURES, force), [charts.splits_chart(result)]
    else:
        folder = figure_folder(path, REPORT_FIGURES, force)
        by_name = charts.report_charts(result.with_short_names())
        figures = [by_name[name] for name in REPORT_FIGURES]
    # In the order of the folder's names.
    contents = [render(figure, kind) for figure in figures for kind in _FORMATS]
    with folder.writing() as files:
        for file, content in zip(files, contents, strict=True):
            file.buffer.write(content)  # the files are opened as text, and these are bytes
    return folder.paths
