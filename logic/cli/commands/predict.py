"""kanlog predict"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from logic.cli import options, output

if TYPE_CHECKING:
    from logic.analysis.against import Comparison
    from logic.analysis.joining import JoinKind
    from logic.theory import Criteria

_EASE = (
    "Ease runs from 0 to 1 and ranks the examples; it is no probability. In a reason, * stands for "
    "any labels. --json lists every example."
)
_SURPRISES = (
    "Surprises are the admissible but wrong + the inadmissible but right. Admissible does not mean "
    "learned. --json lists every example."
)


@click.command(epilog=options.FILES_HELP)
@options.files_argument
@click.option(
    "--against",
    metavar="FILE",
    help="Compare with a model's outputs, or with a column of right and wrong.",
)
@click.option("--against-column", metavar="NAME|N", help="Its column, if it is not recognised.")
@click.option(
    "--join",
    type=click.Choice(["sentence", "row"], case_sensitive=False),
    help="How its rows find their examples.  [default: by sentence if it has them]",
)
@click.option(
    "-c",
    "--collapse",
    "collapses",
    multiple=True,
    metavar="NAME",
    help="With --against, give accuracy by this collapse's verdicts. Repeat it for several.  "
    "[default: id, rec, last, arg, arg+tau, role]",
)
@options.criteria_options
@click.option("--seed", default=0, show_default=True, help="For the bootstrap.")
@click.option(
    "--show",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    metavar="N",
    help="The examples in each list.",
)
@options.json_option
@options.reading_options
def command(
    files: tuple[str, ...],
    against: str | None,
    against_column: str | None,
    join: JoinKind | None,
    collapses: tuple[str, ...],
    criteria: Criteria,
    seed: int,
    show: int,
    as_json: bool,
    reading: options.Reading,
) -> None:
    """Say how easy each test example should be for a model, and compare with a model's results."""
    from logic.collapses import DEFAULT_COLLAPSES, files_of
    from logic.theory import Criteria

    if against is None and (against_column or join or collapses or criteria != Criteria()):
        raise click.UsageError("ease depends on the data alone; these options need --against")
    if against == "-" and "-" in files:
        raise click.UsageError("only one file can be standard input")
    files_of(collapses)  # a misspelt name need not wait for the corpora
    with reading.study(files, keep_training=True) as study:
        if against is None:
            forecast = study.predict()
            if as_json:
                output.print_json(forecast.to_json())
            else:
                output.print_tables(forecast.tables(show))
                output.paragraph(_EASE)
            return
        coverage = study.coverage(collapses or DEFAULT_COLLAPSES, criteria)
        if not (collapses or as_json):
            coverage = coverage.without_repeats()
        comparison = study.against(against, coverage, column=against_column, join=join, seed=seed)
    if as_json:
        output.print_json(comparison.to_json())
    else:
        output.paragraph(_summary(comparison))
        output.echo()
        output.print_tables(comparison.tables(show))
        output.paragraph(_SURPRISES)


def _summary(comparison: Comparison) -> str:
    from logic.tabular import share

    right, total = comparison.overall
    sentences = [
        f"{comparison.file}: {total:,} of {comparison.rows:,} rows joined by "
        f"{comparison.joined_by}, with {comparison.holds.replace('_', ' ')} in column "
        f"{comparison.column}.",
        f"Right: {right:,} ({share(right / total)}).",
        f"Wrong: {total - right:,}, of which malformed: {len(comparison.malformed):,}.",
    ]
    if comparison.unpredicted:
        sentences.append(f"Test examples without a row, left out: {comparison.unpredicted:,}.")
    if not comparison.ease_auc:
        sentences.append("There is no AUC, which needs both right and wrong rows.")
    return " ".join(sentences)
