"""kanlog repair: the fewest rows to add to training.

Rows are chosen from a *pool*, so that test examples become admissible under a *collapse*, or choice
of what counts as the same. Without a pool the test set stands in, and nothing is written, since
those rows would leak. The command succeeds if every example ends up admissible, or if with a
--budget any row was found. Otherwise its exit status is 1.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import click

from logic.cli import options, searching
from logic.presentation import marked, share
from logic.search.repair.result import Repair
from logic.theory.theory import Criteria


@click.command(epilog=options.FILES_HELP)
@options.files_argument
@options.collapse_option(options.BY_NOTATION)
@click.option(
    "--pool",
    multiple=True,
    metavar="FILE",
    help="Rows to choose from. Without a pool, test rows show what is missing.",
)
@searching.type_option
@click.option(
    "--budget", type=click.IntRange(min=1), metavar="N", help="Add the best N rows at most."
)
@click.option(
    "-o", "--output", "path", metavar="FILE", help="Write the pool's chosen rows, unchanged."
)
@searching.search_options
def command(
    files: tuple[str, ...],
    collapse: str | None,
    pool: tuple[str, ...],
    types: tuple[str, ...],
    budget: int | None,
    path: str | None,
    criteria: Criteria,
    time_limit: float,
    as_json: bool,
    reading: options.Reading,
) -> None:
    """Find the fewest rows that, added to training, make the test set admissible."""
    if path == "-" and as_json:
        raise click.UsageError("only one of the rows and the JSON can be printed")
    with reading.study(files) as study:
        inputs = reading.inputs(study, [collapse] if collapse else [])
        rows = searching.read_beside(study, pool, path, inputs)
        with searching.status() as progress:
            repair = study.repair(
                collapse,
                criteria,
                types=types,
                pool=rows,
                budget=budget,
                time_limit=time_limit,
                progress=progress,
            )
    success = repair.coverage == 1 or (budget is not None and bool(repair.added))
    remarks = [*_outcome(repair), *_about_the_rows(repair, path)]
    if path and not repair.has_pool:
        path, success = None, False
    write = partial(repair.write, path) if path else None
    searching.finish(
        repair, write, remarks, as_json=as_json, success=success, writes_to_stdout=path == "-"
    )


def _outcome(repair: Repair) -> Iterator[str]:
    aim = f" of type {', '.join(repair.types)}" if repair.types else ""
    tally = (
        f"{repair.admissible_after:,} of {repair.examples:,} test examples{aim} are admissible "
        f"under {marked(repair.collapse, repair.control)} (coverage {share(repair.coverage)})"
    )
    if repair.added:
        rows = _rows(len(repair.added))
        yield f"With {rows} added, {tally}, up from {repair.admissible_before:,}."
        best = "this is the best use of the budget" if repair.budget else "no fewer rows do as much"
        yield searching.proof(repair, best, searching.ROWS_MAY_CHANGE_COLLAPSE)
    elif repair.coverage == 1:
        yield f"Nothing needs adding: {tally}."
    else:
        yield f"No rows were found that admit more: {tally}."
        yield searching.proof(repair, "there are none", searching.ROWS_MAY_CHANGE_COLLAPSE)


def _about_the_rows(repair: Repair, path: str | None) -> Iterator[str]:
    if not repair.has_pool:
        if path:
            yield f"Nothing was written to {path}, as no --pool was given."
        if repair.added:
            yield (
                "These rows are test examples, so training on them would leak the test set. For "
                "rows to train on, give --pool FILE, or make new ones with kanlog augment."
            )
        return
    if repair.passed_over:
        yield f"Passed over {_rows(repair.passed_over)} of the pool that the test set has too."
    if repair.from_test_set:
        yield "These rows come from the test set, and must leave it if you train on them."
    if path and path != "-":
        yield f"Wrote {_rows(len(repair.added))} to {path}."


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
