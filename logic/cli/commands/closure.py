"""kanlog closure: all the ways to recombine some examples' words, each in its place.

It has two modes. Given examples, it closes those of each *template*, or shape of tree. Given a
template, it gives *Adm*: every way to fill it with training words that a *collapse* (a choice of
what counts as the same) admits. Either way a closure is a set of words for each address, which is
the path of labels to a node. A *candidate* is an example of --contains, to be looked up in it.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from logic.cli import options
from logic.console import output
from logic.console.app import CHECK_FAILED
from logic.console.options import json_option
from logic.errors import KanlogError, did_you_mean
from logic.presentation import listed, place

if TYPE_CHECKING:
    from logic.analysis.closure import Closure
    from logic.corpus import Example
    from logic.study import Study
    from logic.theory.theory import Criteria


def _ranges(ctx: click.Context, param: click.Parameter, given: Sequence[str]) -> list[range]:
    """Lines as they are typed, such as "3,7,10-20"."""
    ranges = []
    for part in re.sub(r"\s*[-–]\s*", "-", " ".join(given)).replace(",", " ").split():
        match = re.fullmatch(r"([0-9]{1,18})(?:-([0-9]{1,18}))?", part)
        if not match:
            raise click.BadParameter(f"{part!r} is no line or range; write, for example, 3,7,10-20")
        first, last = int(match[1]), int(match[2] or match[1])
        if first > last:
            raise click.BadParameter(f"the range {part} runs backwards; write {last}-{first}")
        ranges.append(range(first, last + 1))
    return ranges


_LINES: dict[str, Any] = {"metavar": "N,N-N", "multiple": True, "callback": _ranges}


@click.command(epilog=options.FILES_HELP)
@options.files_argument
@click.option("--lines", **_LINES, help="Close the test examples that start on these lines.")
@click.option(
    "--train-lines", **_LINES, help="Close the training examples that start on these lines."
)
@click.option(
    "--type", "types", metavar="NAME", multiple=True, help="Close the test examples of this type."
)
@click.option(
    "--template",
    metavar="PATHS|LINE",
    help="Give all that -c admits on these addresses, such as 'agent theme.nmod_in', or on those "
    "of the test example on this line.",
)
@options.collapse_option()
@options.criteria_options
@click.option(
    "--contains",
    "candidates",
    metavar="FORM|LINE",
    multiple=True,
    help="Say whether a logical form, or the test example on this line, is in the closure. "
    "Exit 1 if it is not.",
)
@click.option(
    "--list",
    "most",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="List the first N members of each closure, as a word for each address.",
)
@json_option
@options.reading_options
def command(
    files: tuple[str, ...],
    lines: list[range],
    train_lines: list[range],
    types: tuple[str, ...],
    template: str | None,
    collapse: str,
    criteria: Criteria,
    candidates: tuple[str, ...],
    most: int,
    as_json: bool,
    reading: options.Reading,
) -> None:
    """Give the closure of some examples: all the ways to recombine their words, each in its place.

    "The cat napped" and "the dog ran" have a closure of four sentences. Examples of different
    templates are closed apart. Try: kanlog closure --train-lines 3,64

    With --template it gives Adm instead: all the ways to fill a template that a collapse admits.
    """
    from logic.analysis.closure import close_each
    from logic.theory.theory import Criteria

    has_template, has_examples = template is not None, bool(lines or train_lines or types)
    if has_template == has_examples:
        raise click.UsageError("give either --template, or some of --lines, --train-lines, --type")
    if template is None and (collapse, criteria) != ("id", Criteria()):
        raise click.UsageError(
            "a closure of examples depends on no collapse; to ask what one admits, give --template"
        )
    most = min(most, sys.maxsize)  # the most that `islice` takes
    with reading.study(files, keep_training=bool(train_lines)) as study:
        if template is None:
            chosen = _on_lines(study.test.examples, lines, "test") + _of_types(study, types)
            if train_lines:
                chosen += _on_lines(study.training.examples, train_lines, "training")
            closures = close_each(chosen)
        else:
            shape = study.example(int(template)) if _is_line(template) else template
            closures = [study.closure(template=shape, collapse=collapse, criteria=criteria)]
            if closures[0].template not in study.train.templates:
                output.note("training lacks this very template, so gate G2 may stop all of Adm")
        examples = [_candidate(study, text) for text in candidates]
        if template is not None:
            _note_unseen(study, examples)
    # For each closure, whether it has each candidate. One closure that has it is enough.
    answers = [closure.contains(examples) for closure in closures]
    is_member = {
        text: any(answer[index] for answer in answers) for index, text in enumerate(candidates)
    }
    if as_json:
        _print_json(closures, is_member, most)
    else:
        _print(closures, is_member, most)
    if not all(is_member.values()):
        raise SystemExit(CHECK_FAILED)


def _print_json(closures: Sequence[Closure], is_member: Mapping[str, bool], most: int) -> None:
    sys.set_int_max_str_digits(0)  # a size may have thousands of digits
    as_data = [
        {**closure.to_json(), "listing": list(islice(closure, most))} for closure in closures
    ]
    output.print_json({"closures": as_data, "contains": is_member})


def _print(closures: Sequence[Closure], is_member: Mapping[str, bool], most: int) -> None:
    """Each closure with its first `most` members, and then the answers to --contains."""
    for closure in closures:
        output.print_tables(closure.tables())
        if most:
            output.echo("  ".join(place(address) for address in closure.template))
            for words in islice(closure, most):
                output.echo("  ".join(words))
            output.echo()
    for text, is_inside in is_member.items():
        output.echo(f"{'member' if is_inside else 'no member'}: {text}")


def _note_unseen(study: Study, examples: Sequence[Example]) -> None:
    """Warn of the candidates' words that no training sentence has, and so Adm cannot."""
    seen = {word for _, word in study.train.pairs}
    if unseen := sorted({word for example in examples for word in example.words} - seen):
        output.note(
            f"Adm ranges over the words of training sentences, which lack {listed(unseen)}; "
            "the gates may still admit such a word under a collapse of words"
        )


def _is_line(text: str) -> bool:
    return bool(re.fullmatch(r"\s*[0-9]{1,18}\s*", text))


def _on_lines(examples: Sequence[Example], ranges: Sequence[range], side: str) -> list[Example]:
    chosen = []
    for lines in ranges:
        within = [example for example in examples if example.line in lines]
        if not within:
            where = f"line {lines.start}"
            if len(lines) != 1:
                where = f"lines {lines.start} to {lines.stop - 1}"
            raise KanlogError(f"no {side} example starts on {where}")
        chosen += within
    return chosen


def _of_types(study: Study, types: Sequence[str]) -> list[Example]:
    known = {example.type for example in study.test.examples}
    for name in types:
        if name not in known:
            hint = did_you_mean(name, sorted(known))
            raise KanlogError(f"no test example has the type {name!r}", hint=hint)
    return [example for example in study.test.examples if example.type in types]


def _candidate(study: Study, text: str) -> Example:
    """The example that an argument of --contains stands for."""
    from logic.corpus import parse_form

    if _is_line(text):
        return study.example(int(text))
    with suppress(KanlogError):  # the corpus's notation comes first, since a form may fit several
        return parse_form(text, study.train.notation)
    try:
        return parse_form(text)
    except KanlogError as error:
        raise KanlogError(f"--contains {text!r}: {error.cause}", hint=error.hint) from None
