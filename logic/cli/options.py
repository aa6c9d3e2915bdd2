"""The arguments and options that kanlog's commands share.

Most are decorators. A `bundle` is several options that reach the command as one object: `reading`
(how to read corpora), `model` (a model's results), or `criteria` (how strictly examples are
judged). Slow modules are imported inside functions, so that `--help` and usage errors come at once.

A *study* is a training set with a test set. A *collapse* is a rule file that says which places in a
tree and which words count as the same, and a *notation* is how a corpus writes its trees.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Literal

import click

from logic.console.options import (
    FORMAT_OPTIONS,
    POSITIVE,
    Command,
    bundle,
    report_repeats,
    report_skipped,
    train_and_test,
)
from logic.console.status import progress, status
from logic.corpus import ReadOptions, Source

if TYPE_CHECKING:
    from logic.analysis.predict.grade import Grading
    from logic.analysis.predict.join import JoinKind
    from logic.solver.worker import Limits
    from logic.study import Study

FILES_HELP = (
    "The last file is the test set, and those before it make one training set. Without files, "
    "the demo corpus is used. `cogs` stands for the official COGS files, downloaded once."
)
_COLLAPSE_HELP = (
    "What counts as the same: a name from `kanlog collapses`, a .lp file, or several joined by +."
)

files_argument = click.argument("files", nargs=-1, metavar="[TRAIN... TEST | cogs]")
table_option = click.option(
    "--table",
    type=click.Choice(["markdown", "latex", "csv"], case_sensitive=False),
    help="Print the tables in this form, for a paper or a spreadsheet.",
)


#: The default of an option that the corpus's notation settles. The command is passed None.
BY_NOTATION = "by notation"


def collapse_option(default: str = "id") -> Callable[[Command], Command]:
    """`-c`, for a command that works under one collapse."""

    # The option is `multiple`, so that a second -c is an error and does not replace the first.
    def only(ctx: click.Context, param: click.Parameter, given: Sequence[str]) -> str | None:
        if len(given) > 1:
            raise click.BadParameter("this command takes one collapse; join two axes as x+y")
        if not given and default == BY_NOTATION:
            return None
        return _existing(ctx, param, given or [default])[0]

    text = f"{_COLLAPSE_HELP}  [default: {default}]"
    return click.option("-c", "--collapse", metavar="NAME", multiple=True, callback=only, help=text)


def _existing(ctx: click.Context, param: click.Parameter, given: Sequence[str]) -> Sequence[str]:
    """Raise at once if a collapse is misspelt, rather than after the corpora have been read."""
    from logic.theory.collapses import files_of

    files_of(given)
    return given


#: `-c`, for a command that compares collapses. Passes `collapses`, which is empty by default.
collapses_option = click.option(
    "-c",
    "--collapse",
    "collapses",
    multiple=True,
    metavar="NAME",
    callback=_existing,
    help=f"{_COLLAPSE_HELP} Repeat -c to compare several.  "
    "[default: id, rec, last, arg, tau, arg+tau, role; "
    "for programs and TOP also last+parent+sibling]",
)


@dataclass(frozen=True)
class ModelOptions:
    """--against and its companions: the files with models' results, and how to read them."""

    against: tuple[str, ...]
    against_column: tuple[str, ...]
    join: JoinKind | None
    one_means: Literal["right", "wrong"] | None
    strict: bool
    seed: int

    @property
    def grading(self) -> Grading:
        from logic.analysis.predict.grade import Grading

        return Grading(self.against_column, self.join, self.one_means, self.strict)

    def check(self, files: Sequence[str]) -> None:
        """Raise if these options contradict each other, or the command's FILES."""
        if not self.against and any([self.against_column, self.join, self.one_means, self.strict]):
            raise click.UsageError(
                "--against-column, --join, --one-means and --strict need --against"
            )
        if "-" in self.against and "-" in files:
            raise click.UsageError("only one file can be standard input")


@dataclass(frozen=True)
class Reading:
    """The options that say how to read corpora and how far users' rules may run.

    A command opens its study through this: `with reading.study(files) as study`.
    """

    format: str | None
    column: str | None
    sentence_column: str | None
    type_column: str | None
    dialect: str | None
    skip_bad: bool
    lexicon: str | None
    jobs: int | None
    memory_limit: float
    time_limit: float = 60.0

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(
            **{field.name: getattr(self, field.name) for field in fields(ReadOptions)}
        )

    @property
    def limits(self) -> Limits:
        from logic.solver.worker import Limits

        return Limits(self.time_limit, self.memory_limit)

    def study(
        self, files: Sequence[str], *, keep_training: bool | None = None, solvers: int = 1
    ) -> AbstractContextManager[Study]:
        """`open` the study that the FILES argument names."""
        return self.open(*train_and_test(files), keep_training=keep_training, solvers=solvers)

    @contextmanager
    def open(
        self,
        train: Source,
        test: Source | None,
        *,
        keep_training: bool | None = None,
        solvers: int = 1,
    ) -> Iterator[Study]:
        """Read a study, report the rows that were skipped, and show progress while it is open.

        By default, the training rows are kept if they come from a pipe, which gives them once.
        `solvers` is how many solver processes the command could keep busy.
        """
        from logic.study import Study
        from logic.theory.reading import LARGE_CORPUS, plain_size

        if keep_training is None:
            keep_training = _has_pipe(train)
        usual_jobs = min(2, os.cpu_count() or 1)
        reading_jobs = self.jobs or (usual_jobs if plain_size(train) >= LARGE_CORPUS else 1)
        with progress("rows read:") as advance:
            study = Study(
                train,
                test,
                options=self.options,
                lexicon=self.lexicon,
                limits=self.limits,
                keep_training=keep_training,
                jobs=reading_jobs,
                solvers=min(solvers, self.jobs or usual_jobs),
                progress=advance,
            )
        report_skipped(study.train, study.test.inventory)
        report_repeats(study.train, study.test.inventory)
        with study, status("solving"):
            yield study

    def inputs(self, study: Study, collapses: Iterable[str] = ()) -> list[str]:
        """Every file that a run reads, so that no output overwrites one."""
        from logic.study import corpora_of
        from logic.theory.collapses import files_of

        return [*map(str, (*corpora_of(study).inputs, *files_of(collapses)))]


def _has_pipe(source: Source) -> bool:
    """Whether one of the files is standard input, a pipe or a device."""
    names = source if isinstance(source, list | tuple) else ()
    return any(name == "-" or (os.path.exists(name) and not os.path.isfile(name)) for name in names)


_READING: dict[str, dict[str, Any]] = {
    **FORMAT_OPTIONS,
    "lexicon": {
        "metavar": "FILE",
        "help": "A table of words' attributes, such as animacy, for a collapse of words to read.",
    },
    "jobs": {
        "type": click.IntRange(1, 256),
        "metavar": "N",
        "help": "How many processes may read and solve.  [default: 2 for large jobs, otherwise 1]",
    },
    "memory_limit": {
        "type": POSITIVE,
        "default": 2048,
        "metavar": "MB",
        "show_default": True,
        "help": "Stop a rule file or query that takes more memory.",
    },
}
_TIME_LIMIT = {
    "type": POSITIVE,
    "default": Reading.time_limit,
    "metavar": "SECONDS",
    "show_default": True,
    "help": "Stop a rule file or query that takes longer.",
}

#: Passes `reading: Reading`.
reading_options = bundle("reading", Reading, **_READING, time_limit=_TIME_LIMIT)
#: The same without --time-limit, for a search that has its own.
untimed_reading_options = bundle("reading", Reading, **_READING)


#: Passes `model: ModelOptions`.
model_options = bundle(
    "model",
    ModelOptions,
    against={
        "metavar": "FILE",
        "multiple": True,
        "help": "A model's outputs, right and wrong, or accuracies by type. Repeat it for several.",
    },
    against_column={
        "metavar": "NAME|N",
        "multiple": True,
        "help": "The model's column in that file. Repeat it for several models.",
    },
    join={
        "type": click.Choice(["sentence", "row"], case_sensitive=False),
        "help": "Match the model's rows to examples.  [default: by sentence if they have one]",
    },
    one_means={
        "type": click.Choice(["right", "wrong"], case_sensitive=False),
        "help": "What 1 means in the model's column, if its name is not one such as correct.",
    },
    strict={"is_flag": True, "help": "A dependency parse needs the gold's subtypes and tags too."},
    seed={"default": 0, "show_default": True, "help": "For the folds and resamples of a fit."},
)


def _criteria(**chosen: Any) -> object:
    from logic.theory.theory import Criteria

    return Criteria(**chosen)


_SIGNATURE = {
    "type": click.Choice(["set", "multiset", "local"], case_sensitive=False),
    "help": "What gate G2 demands that training has shown: a tree's set of classes, their "
    "multiset, or each node's class with its children's.  "
    "[default: local for CoNLL-U and PENMAN, otherwise set]",
}

#: Passes `criteria: Criteria`, from --signature alone.
signature_option = bundle("criteria", _criteria, signature=_SIGNATURE)
#: Passes `criteria: Criteria`.
criteria_options = bundle(
    "criteria",
    _criteria,
    signature=_SIGNATURE,
    min_support={
        "type": click.IntRange(min=1),
        "default": 1,
        "metavar": "N",
        "help": "Demand that training has each pair, signature and compound N times.",
        "show_default": True,
    },
    ordered={
        "is_flag": True,
        "help": "Admit a word in a class if it was seen in a class above it in the tree.",
    },
)
