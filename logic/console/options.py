"""The arguments and options that both `kanlog` and `kanlog-qvr` have.

Some corpora come as two files, one of sentences and one of forms. Those are *partners*, and count
as one file wherever a command's files are counted. An `Inventory` is a corpus as counts, with
a list of its files. A *notation* is how a corpus writes its logical forms.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

from logic.console.output import note
from logic.corpus import FORMATS, Inventory, ReadOptions, Source
from logic.corpus.layouts.pairs import without_partners
from logic.errors import KanlogError
from logic.presentation import visible

#: The function of a command, as click's decorators take and return it.
Command = Callable[..., Any]


class NumberRange(click.FloatRange):
    """A `FloatRange` that also refuses nan, which passes every bound and fails no check."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail("nan is not a number", param, ctx)
        return number


POSITIVE = NumberRange(min=0, min_open=True)
SHARE = NumberRange(0, 1)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def train_and_test(files: Sequence[str]) -> tuple[Source, Source]:
    """What a command's FILES stand for. The last is the test set, and none means the demo."""
    match files := without_partners(files):
        case [] | ["demo"]:
            from logic.corpus.demo import demo_paths

            return demo_paths()
        case [name] if name.casefold() == "cogs":
            from logic.corpus.download import fetch_cogs

            return fetch_cogs()
        case [_]:
            raise click.UsageError(
                "one file is not enough: give a training file and a test file, or `cogs`, "
                "or no file for the demo corpus"
            )
    if files.count("-") > 1:
        raise click.UsageError("only one file can be standard input")
    return files[:-1], files[-1]


#: For a command that has no test set, and takes its files through `one_corpus`.
as_one_option = click.option("--as-one", is_flag=True, help="Read several files as one corpus.")


def one_corpus(files: Sequence[str], as_one: bool) -> Source:
    """What FILES stand for in a command that has no test set.

    Someone who types TRAIN TEST out of habit must not train on the test set. So several files
    are refused without --as-one.
    """
    names = [file.casefold() for file in files]
    if names in ([], ["demo"], ["cogs"]):
        train, _ = train_and_test(names)
        return train
    if len(without_partners(files)) > 1 and not as_one:
        raise KanlogError(
            f"this command takes no test set, and would read {files[-1]} as training data",
            hint="leave the test set out, or pass --as-one if all the files are one corpus",
        )
    return files


def report_repeats(train: Inventory, test: Inventory) -> None:
    """Note the files that were read twice."""
    corpus_with: dict[str, Inventory] = {}  # by a file's hash
    for corpus in train, test:
        for file in corpus.files:
            if not file.examples:
                continue
            if corpus_with.get(file.sha256) is corpus:
                note(f"{file.path} repeats a file before it, so its rows count twice")
            elif file.sha256 in corpus_with:
                note("the test file is the training file, so these figures show no generalization")
            corpus_with[file.sha256] = corpus


def report_skipped(*corpora: Inventory, most: int = 5) -> None:
    """Note how many rows --skip-bad passed over, and why for the first few."""
    skipped = [row for corpus in corpora for row in corpus.skipped]
    if skipped:
        note(f"skipped {len(skipped):,} malformed {'row' if len(skipped) == 1 else 'rows'}")
        for row in skipped[:most]:
            click.echo(visible(f"  {row.file}:{row.line}: {row.cause}"), err=True)
        if len(skipped) > most:
            click.echo(f"  and {len(skipped) - most:,} more", err=True)


def bundle(name: str, build: Callable[..., object], **options: Any) -> Callable[[Command], Command]:
    """A decorator that adds options, and passes the command one object built from their values.

    With `bundle("limits", Limits, max_depth={"type": int})`, a command has the option --max-depth,
    and is called with `limits=Limits(max_depth=...)`.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def bundled(**arguments: Any) -> Any:
            built = build(**{key: arguments.pop(key) for key in options})
            return command(**arguments, **{name: built})

        decorated: Command = bundled
        for key, settings in reversed(options.items()):
            decorated = click.option(f"--{key.replace('_', '-')}", **settings)(decorated)
        return decorated

    return decorate


#: One for each field of `ReadOptions`.
FORMAT_OPTIONS: dict[str, dict[str, Any]] = {
    "format": {
        "metavar": "NOTATION",
        "help": f"The notation, if kanlog mistakes it: {', '.join(FORMATS)}, or FILE.lark.",
    },
    "dialect": {
        "metavar": "NAME",
        "help": "The dialect of SQL forms, such as mysql or postgres.  [default: sqlite]",
    },
    "column": {
        "metavar": "NAME|N",
        "help": "The column of the logical forms, if kanlog mistakes it.",
    },
    "sentence_column": {"metavar": "NAME|N", "help": "The column of the sentences."},
    "type_column": {"metavar": "NAME|N", "help": "The column of the generalization types."},
    "skip_bad": {"is_flag": True, "help": "Pass over malformed rows, and report them."},
}
#: Passes `read_options: ReadOptions`, for a command that runs no rules.
format_options = bundle("read_options", ReadOptions, **FORMAT_OPTIONS)
