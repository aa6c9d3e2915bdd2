"""kanlog coverage: how many test examples training licenses.

A *collapse* says which addresses and words count as the same. Under each, a test example is
admissible or stops at a *gate*, G1 to G4. `Study.coverage` counts that. This file prints it, for a
reader or a program, and turns --fail-under and --fail-over into an exit status.
"""

from __future__ import annotations

import os
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from logic.cli import options
from logic.console import output
from logic.console.app import CHECK_FAILED
from logic.console.options import SHARE, json_option
from logic.files import refuse_to_overwrite, writing
from logic.presentation import json_text

if TYPE_CHECKING:
    from logic.analysis.coverage.coverage import Coverage
    from logic.corpus.inventory import Inventory
    from logic.theory.theory import Criteria

#: Below this share of test examples with an observed template, whole templates say little.
_RARE = 0.1


def _threshold(ctx: click.Context, param: click.Parameter, share: float | None) -> float | None:
    """A `SHARE`, with a hint for those who type a percentage."""
    try:
        return SHARE(share, param, ctx)
    except click.BadParameter:
        message = f"{share:g} is not in the range from 0 to 1, such as 0.9 for 90%"
        raise click.BadParameter(message) from None


@click.command(epilog=options.FILES_HELP)
@options.files_argument
@options.collapses_option
@options.criteria_options
@click.option(
    "--no-cost",
    is_flag=True,
    help="Leave out the table of costs, which is slow on large treebanks.",
)
@json_option
@options.table_option
@click.option(
    "--examples",
    metavar="FILE",
    help="Write each test example's verdicts to FILE as JSON Lines, or print them if FILE is -.",
)
@click.option(
    "--fail-under",
    type=float,
    callback=_threshold,
    metavar="X",
    help="Exit 1 if any coverage is below X.",
)
@click.option(
    "--fail-over",
    type=float,
    callback=_threshold,
    metavar="X",
    help="Exit 1 if any coverage is above X.",
)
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
    """Count the test examples that training licenses under each collapse.

    The other examples are counted by the gate that stops them. A last table gives each collapse's
    cost, which is how much else it lets in.
    """
    if [as_json, bool(table), examples == "-"].count(True) > 1:
        raise click.UsageError("choose one of --json, --table and --examples -")
    # A collapse from -c may read the training rows again, so None keeps those of a pipe, which
    # gives them only once. The default collapses need no second reading.
    keep_training = None if collapses else False
    with reading.study(files, keep_training=keep_training, solvers=len(collapses) or 2) as study:
        inputs = reading.inputs(study, collapses)
        if examples:
            refuse_to_overwrite(examples, inputs)
        coverage = study.coverage(collapses or None, criteria, cost=not no_cost)
    if examples:
        with writing(examples, inputs) as out:
            out.writelines(json_text(record) + "\n" for record in coverage.example_records())

    shown = coverage if collapses else coverage.without_repeats()
    if as_json:
        output.print_json(coverage.to_json())
    elif table:
        _export(shown, table)
    elif examples != "-":
        _print(shown)
    is_for_a_program = as_json or table or examples == "-"
    say = output.note if is_for_a_program else output.paragraph
    for remark in _remarks(coverage, left_out=not (collapses or as_json)):
        say(remark)
    _check(coverage, fail_under, fail_over)


def _print(coverage: Coverage) -> None:
    """The corpora, the tables of verdicts and the table of costs, each with its legend."""
    from logic.analysis.coverage.tables import COSTS_EXPLAINED
    from logic.theory.verdicts import MEANINGS

    output.echo(f"train  {_summary(coverage.train)}")
    output.echo(f"test   {_summary(coverage.test, _leaks(coverage.leaks))}\n")
    tables = coverage.tables()
    costs = tables.pop() if coverage.with_cost else None
    output.print_tables(tables)
    output.paragraph(" ".join(f"{gate}: {MEANINGS[gate]}." for gate in coverage.gates))
    if costs:
        output.echo()
        output.print_tables([costs])
        output.paragraph(COSTS_EXPLAINED)


def _leaks(count: int | None) -> str:
    if count is None:
        return "not compared with the training rows, which cannot be read twice"
    return f"{count:,} of them also in training" if count else "none of them in training"


def _summary(corpus: Inventory, about_examples: str = "") -> str:
    """Such as "train.tsv (cogs): 400 examples, 2 primitives"."""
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
    """`left_out` says whether the tables omit the collapses that repeat an earlier one."""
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
    """Exit with a failing status if a coverage lies outside --fail-under and --fail-over."""
    failures = []
    for result in coverage.results:
        failure = f"failed: coverage under {result.collapse} is {result.coverage:.6g}"
        if least is not None and result.coverage < least:
            failures.append(f"{failure}, below {least:g}")
        if most is not None and result.coverage > most:
            failures.append(f"{failure}, above {most:g}")
    if failures:
        click.echo("\n".join(failures), err=True)
        raise SystemExit(CHECK_FAILED)
