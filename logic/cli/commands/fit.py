"""kanlog fit: which collapse, or choice of what counts as the same, explains a model's results?

This reads the corpora and each model's results, runs logic/search/fit, and prints or writes what it
found.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from logic.analysis.predict.against import mark_models
from logic.cli import options, searching
from logic.console import output
from logic.console.options import json_option, train_and_test
from logic.files import refuse_to_overwrite
from logic.search.fit.fit import TRIES, fit
from logic.study import corpora_of
from logic.theory.collapses import files_of
from logic.theory.reading import LARGE_CORPUS, plain_size

if TYPE_CHECKING:
    from logic.search.fit.result import Fit
    from logic.theory.theory import Criteria


@click.command(epilog=options.FILES_HELP)
@options.files_argument
@options.model_options
@click.option(
    "-c",
    "--also",
    multiple=True,
    metavar="FILE",
    help="A rule file, or a collapse's name, as one more identification to choose from.",
)
@click.option("-o", "--output", "path", metavar="FILE", help="Write the fitted collapse as rules.")
@click.option(
    "--tries",
    type=click.IntRange(1, 1000),
    default=TRIES,
    show_default=True,
    metavar="N",
    help="How wide to search: it considers the N most promising merges of two labels, "
    "and tries about N collapses beyond its opening ones.",
)
@options.criteria_options
@json_option
@options.reading_options
def command(
    files: tuple[str, ...],
    model: options.ModelOptions,
    also: tuple[str, ...],
    path: str | None,
    tries: int,
    criteria: Criteria,
    as_json: bool,
    reading: options.Reading,
) -> None:
    """Find the collapse whose verdicts best tell a model's right answers from its wrong ones.

    A collapse says what counts as the same, and so which test examples training licenses. It is put
    together from identifications, such as "merge agent and theme" or "merge the nouns". Those that
    fit best show how the model generalizes.
    """
    if not model.against:
        raise click.UsageError("give a model's results with --against FILE")
    if path == "-" and as_json:
        raise click.UsageError("only one of the collapse and the JSON can be printed")
    model.check(files)
    files_of(also)  # raises for a misspelt name, before the corpora are read
    train, test = train_and_test(files)
    # The collapses that look at neighbouring words need the training rows. Large sets are reread.
    keep_training = plain_size(train) < LARGE_CORPUS
    with reading.open(train, test, keep_training=keep_training, solvers=2) as study:
        if path:
            refuse_to_overwrite(path, [*reading.inputs(study, also), *model.against])
        # For each model by name, its answers marked right or wrong.
        models = mark_models(corpora_of(study), model.against, model.grading)
        if path and len(models) > 1:
            raise click.UsageError(
                f"-o writes one collapse, and there are several models: {', '.join(models)}; "
                "name one with --against-column"
            )
        with searching.status(keeps_best=False) as progress:
            fits = fit(
                corpora_of(study),
                models,
                criteria,
                also=also,
                tries=tries,
                seed=model.seed,
                progress=progress,
            )
    try:
        if path:  # then there is just one model; "-" writes to standard output
            fits[0].write(path)
    finally:  # a file that cannot be written loses no result
        if as_json:
            as_data = [result.to_json() for result in fits]
            output.print_json({"models": as_data} if len(fits) > 1 else as_data[0])
        elif path != "-":
            _print(fits)
    if path and path != "-":
        output.note(f"wrote {path}")


def _print(fits: list[Fit]) -> None:
    for number, result in enumerate(fits):
        if number > 0:
            output.echo()
        output.paragraph(result.finding)
        output.echo()
        output.print_tables(result.tables())
        output.paragraph(" ".join(result.remarks()))
