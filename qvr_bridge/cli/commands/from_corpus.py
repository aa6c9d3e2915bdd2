"""kanlog-qvr from-corpus: write a corpus's trees as terms, with a .qvr file that can train on them.

A *term* is a tree in QVR's notation, and a *signature* gives the constructors and types that terms
may use. By default it is generic, and any word takes any children. With --induce, each function of
the training set is a constructor of its own arity. The file also gets two pairs of encoder and
decoder. All the files are opened together, and appear only once they are complete.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TextIO

import click

from logic.console.options import format_options, report_skipped, train_and_test
from logic.console.output import echo, note
from logic.console.status import progress
from logic.corpus import Corpus, ReadOptions, Source, check_apart, check_comparable, read_corpus
from logic.files import OutputFolder
from qvr_bridge.checking.faults import counted
from qvr_bridge.corpus import BINDING_DIM, DIM, NETWORKS, corpus_source, example_term, levels_of
from qvr_bridge.induction import UNKNOWN, induce
from qvr_bridge.resolver.entries import MAX_COUNT
from qvr_bridge.terms import Term

CONSTRUCTORS_FILE = "constructors.json"
WIDTH = click.IntRange(1, MAX_COUNT)


@click.command()
@click.argument("train")
@click.argument("test", required=False)
@click.option("-o", "--output", metavar="DIR", required=True, help="The folder to write to.")
@click.option("--dim", type=WIDTH, default=DIM, show_default=True, help="The default pair's width.")
@click.option(
    "--binding-dim",
    type=WIDTH,
    default=BINDING_DIM,
    show_default=True,
    help="The role_binding pair's width.",
)
@click.option(
    "--induce",
    "induces",
    is_flag=True,
    help="Give each function of TRAIN a constructor, and each kind of constant a sort.",
)
@click.option("--force", is_flag=True, help="Replace the files of an earlier run.")
@format_options
def command(
    train: str,
    test: str | None,
    output: str,
    dim: int,
    binding_dim: int,
    induces: bool,
    force: bool,
    read_options: ReadOptions,
) -> None:
    """Write DIR/corpus.qvr, DIR/train.terms and DIR/test.terms.

    Line N of a term file is the corpus's Nth example. The signature covers both corpora, unless
    --induce makes it from TRAIN alone. Then DIR/constructors.json says what each constructor stands
    for. `cogs` or `demo` alone stands for that pair of files.
    """
    sources: dict[str, Source] = (
        {"train": train} if test is None else {"train": train, "test": test}
    )
    if test is None and train.casefold() in ("cogs", "demo") and not os.path.isfile(train):
        sources["train"], sources["test"] = train_and_test([train.casefold()])
    names = ["corpus.qvr", *(f"{name}.terms" for name in sources)]
    if induces:
        names.append(CONSTRUCTORS_FILE)
    # `stale` files of an earlier run would be taken for this run's, so --force removes them.
    folder = OutputFolder(output, names, stale=["test.terms", CONSTRUCTORS_FILE], force=force)
    folder.check()  # before the slow reading

    with progress("rows read:") as advance:
        corpora = [read_corpus(s, read_options, progress=advance) for s in sources.values()]
    # What each corpus has: its files, counts and skipped rows.
    inventories = [corpus.inventory for corpus in corpora]
    report_skipped(*inventories)
    if len(inventories) == 2:
        check_comparable(*inventories)
        check_apart(*inventories)

    inputs = [file.path for inventory in inventories for file in inventory.files]
    paths = folder.paths
    # The open files come in the order of `names`. None may replace an input.
    with folder._replace(inputs=inputs).writing() as (qvr, *others):
        if induces:
            *term_files, constructors = others
            signature, depth = _write_induced(corpora, term_files, constructors, dim)
            qvr.write(signature + NETWORKS.format(depth=depth, binding_dim=binding_dim))
        else:
            # Lazy: the term files are written as `corpus_source` gathers their words and depth.
            terms = chain.from_iterable(
                _written(map(example_term, corpus.examples), term_file)
                for corpus, term_file in zip(corpora, others, strict=True)
            )
            qvr.write(corpus_source(terms, dim, binding_dim))
    echo(f"{paths[0]}: encoders Read and Bind, decoders Write and Unbind")
    for path, corpus in zip(paths[1:], corpora, strict=False):
        echo(f"{path}: {counted(len(corpus.examples), 'term')}")


def _write_induced(
    corpora: Sequence[Corpus], term_files: Sequence[TextIO], constructors: TextIO, dim: int
) -> tuple[str, int]:
    """Write the terms and the constructors. Return the signature, and a depth for its decoders."""
    induced = induce(corpora[0].examples)
    json.dump(induced.to_json(), constructors, ensure_ascii=False)
    training = _written(map(induced.term, corpora[0].examples), term_files[0])
    deepest = max(depth for depth, _ in levels_of(training))  # also drives the writing
    for corpus, out in zip(corpora[1:], term_files[1:], strict=True):
        tests = _written(map(induced.term, corpus.examples), out)
        lacking = sum(
            any(isinstance(node, Term) and node.op == UNKNOWN for node in term.walk())
            for term in tests
        )
        if lacking:
            note(
                f"training's signature cannot express {counted(lacking, 'test example')}; "
                f"their terms have {UNKNOWN}, and `kanlog-qvr check` lists them"
            )
    return induced.source(dim), 2 * deepest  # test terms may well be deeper than any in training


def _written(terms: Iterable[Term], out: TextIO) -> Iterator[Term]:
    """The terms, each written as it passes, so that they are never all in memory."""
    for term in terms:
        out.write(f"{term}\n")
        yield term
