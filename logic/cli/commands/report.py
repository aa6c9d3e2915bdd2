"""kanlog report"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from logic.cli import options, output
from logic.files import refuse_to_overwrite, writing

if TYPE_CHECKING:
    from logic.analysis.joining import JoinKind
    from logic.theory import Criteria


@click.command(epilog=options.FILES_HELP)
@options.files_argument
@click.option("-o", "--output", "path", metavar="FILE", help="The page to write, or - to print it.")
@click.option(
    "-c",
    "--collapse",
    "collapses",
    multiple=True,
    metavar="NAME",
    help="A name, a .lp file, or two joined by +. Repeat it to compare several.  "
    "[default: id, rec, last, arg, arg+tau, role]",
)
@options.criteria_options
@click.option(
    "--per-cell",
    type=click.IntRange(0, 100),
    default=3,
    show_default=True,
    metavar="N",
    help="The examples that are explained behind each cell of the heat map.",
)
@click.option(
    "--against", metavar="FILE", help="A model's outputs, or a column of right and wrong."
)
@click.option("--against-column", metavar="NAME|N", help="Its column, if it is not recognised.")
@click.option(
    "--join",
    type=click.Choice(["sentence", "row"], case_sensitive=False),
    help="How its rows find their examples.  [default: by sentence if it has them]",
)
@click.option("--seed", default=0, show_default=True, help="For the bootstrap.")
@click.option("--json", "as_json", is_flag=True, help="Print the data, with the whole audit.")
@options.reading_options
def command(
    files: tuple[str, ...],
    path: str | None,
    collapses: tuple[str, ...],
    criteria: Criteria,
    per_cell: int,
    against: str | None,
    against_column: str | None,
    join: JoinKind | None,
    seed: int,
    as_json: bool,
    reading: options.Reading,
) -> None:
    """Write one page that works offline: coverage, explained examples and an audit of the split."""
    from logic.cli.report import report_html
    from logic.collapses import files_of

    if not (path or as_json):
        raise click.UsageError("name the page to write, as in -o report.html")
    if path == "-" and as_json:
        raise click.UsageError("only one of the page and the JSON can be printed")
    if against is None and (against_column or join):
        raise click.UsageError("--against-column and --join need --against")
    if against == "-" and "-" in files:
        raise click.UsageError("only one file can be standard input")
    files_of(collapses)  # a misspelt name need not wait for the corpora
    with reading.study(files, keep_training=True) as study:
        inputs = [*reading.inputs(study, collapses), *filter(None, [against])]
        if path:
            refuse_to_overwrite(path, inputs)
        report = study.report(
            collapses,
            criteria,
            against=against,
            examples=per_cell,
            column=against_column,
            join=join,
            seed=seed,
        )
    if path == "-":
        click.echo(report_html(report).encode(), nl=False)
    elif path:
        with writing(path, inputs) as out:
            out.write(report_html(report))
        output.note(f"wrote {path}")
    if as_json:
        output.print_json(report.to_json())
