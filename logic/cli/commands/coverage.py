"""kanlog coverage"""

from __future__ import annotations

import os
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from logic.cli import options
from logic.console import output
from logic.console.app import CHECK_FAILED
from logic.console.options import json_option
from logic.files import refuse_to_overwrite, writing
from logic.presentation import json_text

if TYPE_CHECKING:
    from logic.analysis.coverage.coverage import Coverage
    from logic.corpus.inventory import Inventory
    from logic.theory.theory import Criteria

#: Below this share of test examples with an observed template, whole templates say little.
_RARE = 0.1
_SHARE = click.FloatRange(0, 1)


@click.command(epilog=options.FILES_HELP)
@options.files_argument
@options.collapses_option
@options.criteria_options
@click.option("--no-cost", is_flag=True, help="Only the verdicts: faster on large treebanks.")
@json_option
@options.table_option
@click.option(
    "--examples", metavar="FILE", help="Write each example's verdicts as JSON Lines; - prints them."
)
@click.option("--fail-under", type=_SHARE, metavar="X", help="Exit 1 if any coverage is below X.")
@click.option("--fail-over", type=_SHARE, metavar="X", help="Exit 1 if any coverage is above X.")
@options.reading_options
def command(
    files: tuple[str, ...],
    collapses: tuple[str, ...],
    criteria: Criteria,
    no_cost: bool,
    as_json: bool,
    table: str | None,
    examples: str | None,
    fail_under: float | None,
    fail_over: float | None,
    reading: options.Reading,
) -> None:
    """Judge every test example under each collapse, and say what each collapse lets in."""
    from logic.theory.verdicts import MEANINGS

    if as_json + bool(table) + (examples == "-") > 1:
        raise click.UsageError("choose one of --json, --table and --examples -")
    hold = None if collapses else False  # even a pipe is streamed, unless a compound may need it
    with reading.study(files, keep_training=hold, solvers=len(collapses) or 2) as study:
        inputs = reading.inputs(study, collapses)
        if examples:
            refuse_to_overwrite(examples, inputs)
        coverage = study.coverage(collapses or None, criteria, cost=not no_cost)
    records = (json_text(each) + "\n" for each in coverage.example_records())
    if examples:
        with writing(examples, inputs) as out:
            out.writelines(records)

    shown = coverage if collapses else coverage.without_repeats()
    if as_json:
        output.print_json(coverage.to_json())
    elif table:
        _export(shown, table)
    elif examples != "-":
        output.echo(f"train  {_summary(coverage.train)}")
        output.echo(f"test   {_summary(coverage.test, _leaks(coverage.leaks))}\n")
        output.print_tables(shown.tables())
        output.paragraph(" ".join(f"{gate}: {MEANINGS[gate]}." for gate in shown.gates))
    for remark in _remarks(coverage, left_out=not (collapses or as_json)):
        output.note(remark) if as_json or table or examples == "-" else output.paragraph(remark)
    _check(coverage, fail_under, fail_over)


def _leaks(count: int | None) -> str:
    if count is None:
        return "not compared with the training rows, which cannot be read twice"
    return f"{count:,} of them also in training" if count else "none of them in training"


def _summary(corpus: Inventory, about_examples: str = "") -> str:
    counts = {"example": corpus.examples, "primitive": corpus.primitives}
    counts["skipped row"] = len(corpus.skipped)
    parts = [f"{count:,} {name}{'s' * (count != 1)}" for name, count in counts.items() if count]
    if about_examples:
        parts.insert(1, about_examples)
    names = [os.path.basename(file.path) for file in corpus.files]
    source = ", ".join(names) if len(names) <= 3 else f"{len(names):,} files"
    if header := corpus.files[0].header:  # so that a row mistaken for a header is seen
        parts.append(f"in columns named {textwrap.shorten(', '.join(header), 44)}")
    return f"{source} ({corpus.notation}): {', '.join(parts)}"


def _export(coverage: Coverage, form: str) -> None:
    tables = [coverage.long_table()] if form == "csv" else coverage.tables()
    click.echo("\n".join(getattr(table, form)() for table in tables), nl=False)


def _remarks(coverage: Coverage, *, left_out: bool) -> Iterator[str]:
    for result in coverage.results:
        if result.same_as:
            ending = ", so it is left out." if left_out else "."
            yield f"{result.collapse} adds nothing to {result.same_as} on this corpus{ending}"
    if coverage.criteria.signature != "local" and coverage.recurrence < _RARE:
        yield (
            f"Whole templates almost never recur here: {coverage.recurrence:.1%} of the test "
            "examples have one from training. Try --signature local."
        )


def _check(coverage: Coverage, least: float | None, most: float | None) -> None:
    failures = [
        f"failed: coverage under {result.collapse} is {result.coverage:.6g}, {side} {bound:g}"
        for result in coverage.results
        for side, bound, sign in (("below", least, -1), ("above", most, 1))
        if bound is not None and sign * (result.coverage - bound) > 0
    ]
    if failures:
        click.echo("\n".join(failures), err=True)
        raise SystemExit(CHECK_FAILED)
