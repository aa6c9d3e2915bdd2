"""kanlog-qvr enumerate: list every tree, or *term*, that a .qvr file's signature allows.

clingo finds the terms of one *sort* (type), depth by depth, and the user's --rules then filter
them. A sort of words is *open* if the file lists none. It has endless terms, so --vocab must close
it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

import click

from logic.console.app import CHECK_FAILED
from logic.console.output import echo, note
from logic.files import writing
from qvr_bridge.checking.enumeration import CHUNK, enumerate_terms
from qvr_bridge.cli.options import TermOptions, term_options
from qvr_bridge.constraints import Constraints
from qvr_bridge.terms import Term


@click.command()
@click.argument("source", metavar="FILE.qvr")
@click.option(
    "-d",
    "--depth",
    type=click.IntRange(min=0),
    default=2,
    show_default=True,
    help="The most edges between object nodes.",
)
@click.option("-n", "--limit", type=click.IntRange(min=1), help="Stop after so many terms.")
@click.option(
    "--vocab", metavar="SORT=WORD,...", multiple=True, help="The words of an open vocabulary."
)
@term_options
@click.option("-o", "--output", metavar="FILE", help="Write the terms to a file.")
def command(
    source: str,
    depth: int,
    limit: int | None,
    vocab: tuple[str, ...],
    output: str | None,
    **options: Any,
) -> None:
    """List the well-formed terms of a sort up to a depth, one a line, shallow ones first."""
    term_spec = TermOptions.read(source, options)
    vocabularies: dict[str, list[str]] = defaultdict(list)
    for sort, words in map(_vocabulary, vocab):
        vocabularies[sort] += words
    terms = islice(_accepted(term_spec, vocabularies, depth), limit)  # a limit of None takes all
    count = 0
    if output is None:
        for term in terms:
            echo(str(term))
            count += 1
    else:
        with writing(output, [source, *term_spec.rules]) as out:  # never over one of these inputs
            for term in terms:
                print(term, file=out)
                count += 1
    if not count:
        note(f"there is no such term of depth {depth} or less")
        raise SystemExit(CHECK_FAILED)


def _vocabulary(option: str) -> tuple[str, list[str]]:
    sort, equals, words = option.partition("=")
    if not equals:
        raise click.BadParameter("write it as SORT=WORD,WORD", param_hint="--vocab")
    return sort.strip(), [word.strip() for word in words.split(",") if word.strip()]


def _accepted(
    term_spec: TermOptions, vocabularies: dict[str, list[str]], depth: int
) -> Iterator[Term]:
    """The terms that pass the rules.

    The rules get the signature as declared, so they may name words that --vocab leaves out.
    """
    signature = term_spec.signature()
    closed = signature.with_vocabularies(vocabularies)
    constraints = Constraints(*term_spec.rules, limits=term_spec.limits)
    terms = enumerate_terms(closed, depth, term_spec.sort, term_spec.context, term_spec.limits)
    if not term_spec.rules:
        yield from terms
        return
    while batch := list(islice(terms, CHUNK)):
        errors = constraints.errors(signature, batch, term_spec.sort, term_spec.context)
        yield from (term for term, error in zip(batch, errors, strict=True) if error is None)
