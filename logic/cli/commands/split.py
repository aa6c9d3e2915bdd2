"""kanlog split: a test set that isolates one generalization.

A *collapse* says what counts as the same. The held-out examples must fail under one and pass under
another. Rows that would give one of them away, and cannot be held out too, are *dropped*. The
*divergences* say how far the test set's words (atoms) and word pairs (compounds) are from
training's. `Study.split` searches, and this file words the outcome.
"""

from __future__ import annotations

import math
import shlex
from collections.abc import Iterator
from functools import partial

import click

from logic.cli import options, searching
from logic.console.options import POSITIVE, SHARE, as_one_option, json_option, one_corpus
from logic.presentation import listed
from logic.search.split.result import Split, split_folder
from logic.theory.collapses import files_of
from logic.theory.theory import Criteria
from logic.theory.verdicts import GATES


@click.command(epilog="`demo` and `cogs` stand for their training sets.")
@click.argument("files", nargs=-1, required=True, metavar="CORPUS")
@as_one_option
@click.option(
    "--test-size",
    type=click.IntRange(min=1),
    required=True,
    metavar="N",
    help="The number of test examples.",
)
@click.option(
    "--dev-size",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="The number of development examples. Training on them gives no test example away.",
)
@click.option(
    "--fails-under",
    metavar="NAME",
    help="The collapse under which no test example is admissible.  [default: by notation]",
)
@click.option(
    "--passes-under",
    metavar="NAME",
    help="The collapse under which every test example is admissible.  [default: by notation]",
)
@click.option(
    "--gate",
    type=click.Choice([gate.lower() for gate in GATES], case_sensitive=False),
    help="The gate that must stop every test example.  [default: any]",
)
@click.option(
    "--group-by",
    metavar="COLUMN",
    help="Never put rows that share a value of this column, such as a dialogue, in two sets.",
)
@click.option(
    "--atom-divergence",
    type=SHARE,
    metavar="X",
    help="Keep the atom divergence between train and test at X or below.",
)
@click.option(
    "--may-drop",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Give up as many as N rows for a higher compound divergence.",
)
@click.option(
    "--seed", type=int, default=0, show_default=True, help="The same seed gives the same split."
)
@click.option(
    "--effort",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    metavar="N",
    help="Search for N times as many steps.",
)
@click.option(
    "--time-limit",
    type=POSITIVE,
    metavar="SECONDS",
    help="Cut the search short then, and give the best so far. So does Ctrl-C.  [default: none]",
)
@click.option("-o", "--output", "folder", metavar="DIR", help="Write the sets' files here.")
@click.option("--force", is_flag=True, help="Replace those files if they are there already.")
@options.signature_option
@json_option
@options.untimed_reading_options
def command(
    files: tuple[str, ...],
    as_one: bool,
    test_size: int,
    dev_size: int,
    fails_under: str | None,
    passes_under: str | None,
    gate: str | None,
    group_by: str | None,
    atom_divergence: float | None,
    may_drop: int,
    seed: int,
    effort: int,
    time_limit: float | None,
    folder: str | None,
    force: bool,
    criteria: Criteria,
    as_json: bool,
    reading: options.Reading,
) -> None:
    """Divide a corpus so that its test set fails under one collapse and passes under another."""
    collapses = [collapse for collapse in (fails_under, passes_under) if collapse]
    files_of(collapses)  # raises for a misspelt name, before the corpus is read
    with reading.open(one_corpus(files, as_one), None, keep_training=True) as study:
        if folder:
            inputs = reading.inputs(study, collapses)
            split_folder(study.training, folder, dev_size > 0, inputs, force).check()
        with searching.status() as progress:
            split = study.split(
                test_size,
                dev_size=dev_size,
                fails_under=fails_under,
                passes_under=passes_under,
                criteria=criteria,
                gate=gate,
                group_by=group_by,
                atom_divergence=atom_divergence,
                may_drop=may_drop,
                seed=seed,
                effort=effort,
                time_limit=time_limit,
                progress=progress,
            )
    if split.found:
        remarks = _remarks(split, may_drop, folder)
    else:
        remarks, folder = _why_none(split, test_size + dev_size, atom_divergence), None
    write = partial(split.write, folder, force=force) if folder else None
    searching.finish(split, write, remarks, as_json=as_json, success=split.found)


def _remarks(split: Split, may_drop: int, folder: str | None) -> Iterator[str]:
    yield (
        f"Between train and test, the atom divergence is {split.atom_divergence:.3f} "
        f"and the compound divergence is {split.compound_divergence:.3f}."
    )
    if len(split.dropped) > may_drop:
        yield "The dropped rows would give a held-out example away, and cannot be held out too."
        yield _proof(split, "no such split drops fewer rows")
    if split.stopped:
        yield (
            f"This run was cut short, as {searching.WHY_STOPPED[split.stopped]}. "
            "Another run with the same seed may give another split."
        )
    if split.corpus.primitive_lines:
        yield f"The {len(split.corpus.primitive_lines):,} primitives also stay in training."
    if folder:
        paths = split_folder(split.corpus, folder, bool(split.dev)).paths
        yield f"Wrote {listed([str(path) for path in paths])}."
    else:
        yield "To write the sets as files, add -o DIR."


def _why_none(split: Split, size: int, atom_bound: float | None) -> Iterator[str]:
    if split.least_atom_divergence is not None:
        least = math.ceil(split.least_atom_divergence * 1000) / 1000
        yield (
            f"No split was found with an atom divergence of at most {atom_bound:g}. The least "
            f"that the search reached is {least:.3f}. A higher --effort or --may-drop may help."
        )
        if split.stopped:
            yield f"This run was cut short, as {searching.WHY_STOPPED[split.stopped]}."
        return
    gate = f" at {split.gate.upper()}" if split.gate else ""
    wanted = (
        f"{size:,} of these {len(split.corpus.examples):,} examples fail{gate} under "
        f"{split.fails_under} and pass under {split.passes_under}"
    )
    if split.optimal:
        yield f"No split exists in which {wanted}. This is proved."
    else:
        yield f"No split was found in which {wanted}."
        yield _proof(split, "none exists")
    unbounded = "" if atom_bound is None else ", without --atom-divergence"
    for fails_under, passes_under, test_size in split.alternatives:
        changes = ["--test-size", str(test_size)]
        if (fails_under, passes_under) != (split.fails_under, split.passes_under):
            changes = ["--fails-under", fails_under, "--passes-under", passes_under]
        yield f"There is a split with {shlex.join(changes)}{unbounded}."


def _proof(split: Split, claim: str) -> str:
    if split.optimal or split.stopped or not split.is_provable:
        return searching.proof(split, claim, searching.ROWS_MAY_CHANGE_COLLAPSE)
    return f"It is not proved that {claim}. A higher --effort searches for longer."
