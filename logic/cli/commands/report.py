"""kanlog report: one HTML page about a split, its charts as files, or its data as JSON.

`Study.report` gathers which test examples training licenses under each collapse (a choice of what
counts as the same), why the rest fail, what the two sets share, and any models' results. That takes
a while, so the outputs are checked before it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from logic.cli import options
from logic.console import output
from logic.files import refuse_to_overwrite, writing

if TYPE_CHECKING:
    from logic.theory.theory import Criteria

_PICTURES = (".svg", ".pdf", ".png", ".jpg", ".jpeg", ".eps")


@click.command(epilog=options.FILES_HELP)
@options.files_argument
@click.option("-o", "--output", "path", metavar="FILE", help="The page to write, or - to print it.")
@click.option("--figures", metavar="DIR", help="Write the page's charts as SVG and PDF.")
@click.option("--force", is_flag=True, help="Replace the figures that are there.")
@options.collapses_option
@options.criteria_options
@click.option(
    "--per-cell",
    type=click.IntRange(0, 100),
    default=3,
    show_default=True,
    metavar="N",
    help="The examples that --json explains for each cell of the heat map.",
)
@options.model_options
@click.option("--no-fit", is_flag=True, help="Do not search for what each model learned.")
@click.option("--json", "as_json", is_flag=True, help="Print the data, with the whole audit.")
@options.reading_options
def command(
    files: tuple[str, ...],
    path: str | None,
    figures: str | None,
    force: bool,
    collapses: tuple[str, ...],
    criteria: Criteria,
    per_cell: int,
    model: options.ModelOptions,
    no_fit: bool,
    as_json: bool,
    reading: options.Reading,
) -> None:
    """Write one page that works offline: coverage, every example's reasons and an audit."""
    from logic.figures import REPORT_FIGURES, figure_folder, write_figures
    from logic.html import report_html

    if not (path or as_json or figures):
        raise click.UsageError("name the page to write, as in -o report.html")
    if path and path.casefold().removesuffix(".gz").endswith(_PICTURES):
        raise click.UsageError("-o writes an HTML page; for SVG and PDF, pass --figures DIR")
    if path == "-" and as_json:
        raise click.UsageError("only one of the page and the JSON can be printed")
    model.check(files)
    if figures:
        figure_folder(figures, REPORT_FIGURES, force).check()
    with reading.study(files, keep_training=True, solvers=2) as study:
        inputs = [*reading.inputs(study, collapses), *model.against]
        if path:
            refuse_to_overwrite(path, inputs)
        report = study.report(
            collapses,
            criteria,
            models=model.against,
            fit=not no_fit and bool(path or as_json),
            examples=per_cell if as_json else 0,
            **model.grading._asdict(),
            seed=model.seed,
        )
    if path:
        with writing(path, inputs) as out:
            out.write(report_html(report))
        if path != "-":
            output.note(f"wrote {path}")
    if figures:
        written = write_figures(report, figures, force=force)
        output.note(f"wrote {', '.join(map(str, written))}")
    if as_json:
        output.print_json(report.to_json())
