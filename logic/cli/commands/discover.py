"""kanlog discover: which few merges would admit the most test examples?

It starts from a *collapse*, which sorts addresses (paths of labels) into *classes* that count as
one, and merges classes. *Upper pairs* are the (address, word) pairs that a collapse admits, and so
its price. `Study.discover` searches, and this file words the outcome.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import click

from logic.cli import options, searching
from logic.console.options import SHARE
from logic.presentation import share
from logic.search.discover.discover import MERGES
from logic.search.discover.result import Discovery
from logic.theory.collapses import files_of
from logic.theory.theory import Criteria


@click.command(epilog=options.FILES_HELP)
@options.files_argument
@click.option(
    "--merges",
    type=click.IntRange(min=1),
    metavar="K",
    help=f"Search each number of merges up to K.  [default: {MERGES}, or until --target]",
)
@click.option(
    "--from",
    "start",
    default="last",
    show_default=True,
    metavar="NAME",
    help="The collapse whose classes are merged: a name, a .lp file, or two joined by +.",
)
@searching.type_option
@click.option(
    "--target",
    type=SHARE,
    metavar="X",
    help="Stop at the fewest merges that reach this coverage.",
)
@click.option("--keep-apart", multiple=True, metavar="A,B", help="Never merge these classes.")
@click.option("--reject", multiple=True, metavar="FILE", help="Examples that must stay out.")
@click.option("-o", "--output", "path", metavar="FILE", help="Write the last collapse as rules.")
@searching.search_options
def command(
    files: tuple[str, ...],
    merges: int | None,
    start: str,
    types: tuple[str, ...],
    target: float | None,
    keep_apart: tuple[str, ...],
    reject: tuple[str, ...],
    path: str | None,
    criteria: Criteria,
    time_limit: float,
    as_json: bool,
    reading: options.Reading,
) -> None:
    """Find the merges of classes that admit the most test examples, and what they let in."""
    if path == "-" and as_json:
        raise click.UsageError("only one of the collapse and the JSON can be printed")
    files_of([start])  # raises for a misspelt name, before the corpora are read
    with reading.study(files) as study:
        rejects = searching.read_beside(study, reject, path, reading.inputs(study, [start]))
        with searching.status() as progress:
            discovery = study.discover(
                merges,
                start,
                criteria,
                types=types,
                target=target,
                keep_apart=[group.strip(", ").split(",") for group in keep_apart],
                reject=rejects,
                time_limit=time_limit,
                progress=progress,
            )
    searching.finish(
        discovery,
        partial(discovery.write, path) if path else None,
        _remarks(discovery, path),
        as_json=as_json,
        success=discovery.reached,
        writes_to_stdout=path == "-",
    )


def _remarks(discovery: Discovery, path: str | None) -> Iterator[str]:
    best = discovery.best
    if discovery.target is not None and discovery.ceiling is not None:
        if discovery.reached:
            merges = f"{best.merges} merge{'s' * (best.merges != 1)}"
            yield f"The target of {discovery.target:g} is reached with {merges}."
        elif discovery.ceiling < discovery.target:
            yield (
                f"No merges reach the target of {discovery.target:g}: with all classes as one, "
                f"coverage is {share(discovery.ceiling)}."
            )
        else:
            yield f"The target of {discovery.target:g} was not reached."
    yield searching.proof(
        discovery, "each row is the best for its merges", "the shipped rules were edited"
    )
    if best.admissible == discovery.start.admissible:
        yield _why_nothing_helps(discovery)
    yield (
        "These collapses were fitted to this test set, so their coverage on it is no independent "
        "result. Upper pairs measure what each lets in."
    )
    if path and path != "-":
        yield f"Wrote the last one to {path}."


def _why_nothing_helps(discovery: Discovery) -> str:
    if discovery.start.admissible == discovery.examples:
        return (
            f"{discovery.collapse} admits every example already, so there is nothing to merge. "
            "Start from a finer collapse, as in --from id, or see what new combinations of words "
            "the test set has with `kanlog coverage -c last+parent+sibling`."
        )
    return (
        "None of these merges admits another example. If the failing examples have words that "
        "training lacks, start from a collapse that merges words, as in --from last+tau."
    )
