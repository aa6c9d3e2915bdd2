"""kanlog augment: new training rows, made from the old ones.

A *collapse* says which addresses (places in a tree) and words count as the same. So it admits words
and phrases in places where training lacks them, and `Study.augment` makes rows that have them
there. This file has the options, and the remarks on what was made or left out.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from logic.cli import options
from logic.console import output
from logic.console.app import CHECK_FAILED
from logic.console.options import as_one_option, json_option, train_and_test
from logic.console.status import status
from logic.corpus.layouts.pairs import without_partners
from logic.errors import KanlogError
from logic.files import refuse_to_overwrite
from logic.gc_pause import collector_paused
from logic.presentation import listed

if TYPE_CHECKING:
    from logic.analysis.augment.result import Augmented
    from logic.corpus import Source


@click.command(
    epilog="The test set serves one purpose: its sentences are left out of the new rows. Without "
    "files, the demo corpus is used. `cogs` stands for the official COGS files, downloaded once. "
    "Without -c, the collapse is arg+tau on COGS and SLOG, and last on other corpora."
)
@click.argument("files", nargs=-1, metavar="[TRAIN [TEST] | cogs]")
@as_one_option
@options.collapse_option(options.BY_NOTATION)
@click.option("-o", "--output", "path", metavar="FILE", help="Write the new rows to this file.")
@click.option("--with-training", is_flag=True, help="Write the training rows there too.")
@click.option(
    "--depth",
    type=click.IntRange(min=0),
    metavar="N",
    help="Let a grafted phrase recur N times at most. With 0, only words are swapped.  "
    "[default: one more than in training]",
)
@click.option(
    "--times",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    metavar="N",
    help="Put each word at each new address in N rows.",
)
@click.option(
    "--least-uses",
    type=click.IntRange(min=0),
    metavar="N",
    help="Swap in a word that has no dependents until it occurs N times in all.  "
    "[default: as often as the median word, up to 30]",
)
@click.option(
    "--budget",
    type=click.IntRange(min=1),
    metavar="N",
    help="Make N rows at most.  [default: 50,000, or twice the training set]",
)
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same rows.")
@json_option
@options.reading_options
def command(
    files: tuple[str, ...],
    as_one: bool,
    collapse: str | None,
    path: str | None,
    with_training: bool,
    depth: int | None,
    times: int,
    least_uses: int | None,
    budget: int | None,
    seed: int,
    as_json: bool,
    reading: options.Reading,
) -> None:
    """Make new training rows by swapping words and grafting subtrees, as a collapse allows."""
    if path == "-":
        raise KanlogError("the summary goes to standard output", hint="name a file for the rows")
    train, test = _train_and_any_test(files, as_one)
    with collector_paused(), reading.open(train, test, keep_training=True) as study:
        collapse = collapse or study.defaults.augment
        if path:
            refuse_to_overwrite(path, reading.inputs(study, [collapse]))
        with status("reading the collapse") as say:
            made = study.augment(
                collapse,
                depth=depth,
                times=times,
                least_uses=least_uses,
                budget=budget,
                seed=seed,
                progress=say,
            )
            if path and made:
                say(f"writing {len(made):,} rows")
                made.write(path, with_training=with_training)
    if as_json:
        output.print_json(made.to_json())
    else:
        output.print_tables(made.tables())
    tell = output.note if as_json else output.paragraph
    for remark in _remarks(made, path, with_training, has_test=test is not None):
        tell(remark)
    if not made:
        raise SystemExit(CHECK_FAILED)


def _train_and_any_test(files: tuple[str, ...], as_one: bool) -> tuple[Source, Source | None]:
    """What FILES stand for. A file of sentences and its partner of forms count as one file."""
    is_built_in = [file.casefold() for file in files] in ([], ["demo"], ["cogs"])
    if is_built_in:
        return train_and_test([file.casefold() for file in files])
    if as_one or len(without_partners(files)) == 1:
        return files, None
    return train_and_test(files)


def _remarks(
    made: Augmented, path: str | None, with_training: bool, *, has_test: bool
) -> Iterator[str]:
    if made.without_grafts:
        yield f"No subtree was grafted: {made.without_grafts}."
    if made.unshown:
        yield f"These words were not swapped in, as no row shows how: {listed(made.unshown)}."
    if has_test:
        yield f"Test sentences that were made and left out: {made.test_sentences:,}."
    elif made:
        yield "A new row may be a test row. To leave those out, name the test set too."
    if made and made.emptied_columns:
        yield f"These columns are empty in the new rows: {listed(made.emptied_columns)}."
    if made.beyond_budget:
        yield "The budget ran out, and went to the commonest addresses."
    if not made:
        yield f"No row was made: {_why_none(made)}."
    elif path:
        rows = f"{len(made):,} new {'row' if len(made) == 1 else 'rows'}"
        yield f"Wrote {'the training set and ' if with_training else ''}{rows} to {path}."
    else:
        yield "Nothing was written: name a file with -o."


def _why_none(made: Augmented) -> str:
    if made.test_sentences:
        return "every new sentence is in the test set"
    if not made.newly_admitted:
        return f"{made.collapse} admits no word at an address where training lacks it"
    return "training shows no place where a newly admitted word is sure to be right"
