"""kanlog compare: several train/test splits in one table.

For each split it gives the *divergences*, which say how far the test set's words (atoms) and word
pairs (compounds) are from training's, and the *coverage*, the share of test examples that training
licenses under each collapse. The splits are read one at a time.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from logic.cli import options
from logic.console import output
from logic.console.options import json_option

if TYPE_CHECKING:
    from logic.study import Study
    from logic.theory.theory import Criteria


@click.command(epilog="For several training files, quote a pattern such as 'train/*.tsv'.")
@click.option(
    "--split",
    "splits",
    nargs=3,
    multiple=True,
    required=True,
    metavar="NAME TRAIN TEST",
    help="A name for a split, and its two files. Repeat --split for each.",
)
@options.collapses_option
@click.option(
    "--words",
    metavar="NAME",
    help="Measure the divergences over the kinds of this collapse of words, such as tau.",
)
@options.criteria_options
@click.option(
    "--figures", metavar="DIR", help="Write charts of the splits to this folder, as SVG and PDF."
)
@click.option("--force", is_flag=True, help="Replace any charts that are in that folder already.")
@json_option
@options.table_option
@options.reading_options
def command(
    splits: tuple[tuple[str, str, str], ...],
    collapses: tuple[str, ...],
    words: str | None,
    criteria: Criteria,
    figures: str | None,
    force: bool,
    as_json: bool,
    table: str | None,
    reading: options.Reading,
) -> None:
    """Give each split's sizes, its atom and compound divergence, and its coverage."""
    from logic.figures import SPLITS_FIGURES, figure_folder, write_figures
    from logic.study import compare

    if as_json and table:
        raise click.UsageError("choose one of --json and --table")
    if figures:
        figure_folder(figures, SPLITS_FIGURES, force).check()

    def studies() -> Iterator[tuple[str, Study]]:
        for name, *files in splits:
            with reading.study(files, keep_training=True, solvers=2) as study:
                yield name, study

    compared = compare(studies(), collapses or None, criteria, words=words)
    if as_json:
        output.print_json(compared.to_json())
    elif table:
        click.echo(getattr(compared.tables(plain=table == "csv")[0], table)(), nl=False)
    else:
        output.print_tables(compared.tables())
    if figures:
        written = write_figures(compared, figures, force=force)
        output.note(f"wrote {', '.join(map(str, written))}")
