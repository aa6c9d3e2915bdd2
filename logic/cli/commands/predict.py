"""kanlog predict: which test examples should be hard, and were they?

Without --against, it ranks the examples by *ease*, a score of how well training supports them. With
a model's results, it says how well ease and each *collapse* (a choice of what counts as the same,
which admits some examples) tell the right answers from the wrong ones.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from logic.cli import options
from logic.console import output
from logic.console.options import json_option, train_and_test

if TYPE_CHECKING:
    from logic.analysis.predict.comparison import SideBySide
    from logic.analysis.predict.ease import Forecast
    from logic.theory.theory import Criteria

_EASE = (
    "Ease runs from 0 to 1 and ranks the examples; it is no probability. In a reason, * stands for "
    "any labels. --json lists every example."
)
_AGAINST = (
    "An AUC of 0.5 is chance. Admissible does not mean learned: see `kanlog fit`. "
    "--json lists every example."
)
_OWN_SCORER = (
    "To use a benchmark's own measure, give --against its scorer's results: "
    "a column named correct, with 1 or 0 for each example."
)


@click.command(epilog=options.FILES_HELP)
@options.files_argument
@options.model_options
@options.collapses_option
@options.criteria_options
@click.option(
    "--show",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    metavar="N",
    help="The examples in each list.",
)
@json_option
@options.reading_options
def command(
    files: tuple[str, ...],
    model: options.ModelOptions,
    collapses: tuple[str, ...],
    criteria: Criteria,
    show: int,
    as_json: bool,
    reading: options.Reading,
) -> None:
    """Say how easy each test example should be for a model, and compare with models' results."""
    from logic.theory.reading import LARGE_CORPUS, plain_size
    from logic.theory.theory import Criteria

    model.check(files)
    if not model.against and (collapses or criteria != Criteria()):
        raise click.UsageError("ease depends on the data alone; these options need --against")
    train, test = train_and_test(files)
    keep_training = plain_size(train) < LARGE_CORPUS  # a large file is read twice instead
    if not model.against:
        with reading.open(train, test, keep_training=keep_training) as study:
            forecast = study.predict()
        _print_forecast(forecast, show, as_json)
        return
    with reading.open(train, test, keep_training=keep_training, solvers=2) as study:
        coverage = study.coverage(collapses or None, criteria, cost=False)
        if not (collapses or as_json):
            coverage = coverage.without_repeats()
        models = study.against_each(model.against, coverage, **model.grading._asdict())
    _print_models(models, show, as_json)


def _print_forecast(forecast: Forecast, show: int, as_json: bool) -> None:
    if as_json:
        output.print_json(forecast.to_json())
    else:
        output.print_tables(forecast.tables(show))
        output.paragraph(_EASE)


def _print_models(models: SideBySide, show: int, as_json: bool) -> None:
    """One model's comparison with the verdicts, or several side by side."""
    result = models if len(models) > 1 else models.models[0]
    if as_json:
        output.print_json(result.to_json())
    else:
        for comparison in models:
            output.paragraph(comparison.summary())
        output.echo()
        output.print_tables(result.tables(show))
        output.paragraph(_AGAINST)
        if any(comparison.holds == "outputs" for comparison in models):
            output.paragraph(_OWN_SCORER)
