"""What the commands discover, repair and split share.

Each is a search that keeps its best result so far, and may be stopped by a limit or Ctrl-C. So each
shows its progress, says whether its result is proved to be the best, and ends through `finish`.

`discover` looks for a *collapse*, or choice of what counts as the same, that admits more test
examples. `repair` looks for rows to add to training, and `split` for rows to hold out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from logic.cli import options
from logic.console import output
from logic.console.app import CHECK_FAILED, INTERRUPTED
from logic.console.options import POSITIVE, Command, json_option, report_skipped
from logic.console.status import status as status_line
from logic.corpus import Corpus
from logic.errors import CrashError
from logic.files import refuse_to_overwrite
from logic.search.inputs import corpus_of, inputs_of
from logic.search.runner import TIME_LIMIT, Progress, Stop
from logic.study import Study, corpora_of

if TYPE_CHECKING:
    from logic.search.discover.result import Discovery
    from logic.search.repair.result import Repair
    from logic.search.split.result import Split

WHY_STOPPED: dict[Stop, str] = {
    "time limit": "the search reached --time-limit",
    "memory limit": "the search reached --memory-limit",
    "crash": "the solver crashed or was killed",
    "interrupt": "the search was interrupted",
}
#: Why `repair` or `split` can run to its end and have no proof. Both choose rows under a collapse
#: that they hold fixed. But a collapse may be computed from the training rows, as when it reads a
#: word's categories, and then rows that the search ruled out may do better than it reckoned.
ROWS_MAY_CHANGE_COLLAPSE = (
    "the search holds the collapse fixed, and either the rows that it moves could change the "
    "collapse, or the shipped rules were edited"
)

_time_limit_option = click.option(
    "--time-limit",
    type=POSITIVE,
    default=TIME_LIMIT,
    metavar="SECONDS",
    show_default=True,
    help="Stop searching after this time, and give the best so far. Ctrl-C does the same.",
)
type_option = click.option(
    "--type", "types", multiple=True, metavar="NAME", help="Aim at this generalization type only."
)


def search_options(command: Command) -> Command:
    """Passes `criteria`, `time_limit`, `as_json` and `reading`."""
    command = json_option(options.untimed_reading_options(command))
    return options.signature_option(_time_limit_option(command))


def read_beside(
    study: Study, files: Sequence[str], path: str | None, inputs: Sequence[str]
) -> Corpus | None:
    """Read a third corpus if `files` names one: `repair`'s --pool, or `discover`'s --reject.

    If the output `path` would replace any input, that is refused now, before the search.
    """
    corpus = corpus_of(corpora_of(study), files) if files else None
    if corpus:
        report_skipped(corpus.inventory)
    if path:
        refuse_to_overwrite(path, [*inputs, *inputs_of(corpora_of(study), [], corpus)])
    return corpus


@contextmanager
def status(*, keeps_best: bool = True) -> Iterator[Progress]:
    """Yield a function that shows how far a search has come."""
    hint = " (Ctrl-C keeps the best so far)" if keeps_best else ""
    with status_line("preparing the search") as say:
        yield lambda text: say(text + hint)


def proof(result: Discovery | Repair | Split, claim: str, why_unprovable: str) -> str:
    """A sentence that says whether a claim is proved, and if not, why.

    `why_unprovable` is the reason to give if the search ran to its end without a proof.
    """
    if result.optimal:
        return f"It is proved that {claim}."
    why = WHY_STOPPED[result.stopped] if result.stopped else why_unprovable
    return f"It is not proved that {claim}: {why}."


def finish(
    result: Discovery | Repair | Split,
    write: Callable[[], object] | None,
    remarks: Iterable[str],
    *,
    as_json: bool,
    success: bool,
    writes_to_stdout: bool = False,
) -> None:
    """Write a result's files with `write`, if any are wanted, print the result, and exit.

    The result is printed even if writing fails, so that one fault cannot lose both. Where standard
    output has JSON or the written file, it has nothing else, and the remarks become notes.
    """
    try:
        if write:
            write()
    finally:
        if as_json:
            output.print_json(result.to_json())
        elif not writes_to_stdout:
            output.print_tables(result.tables())
    say = output.note if as_json or writes_to_stdout else output.paragraph
    for remark in remarks:
        say(remark)
    if result.stopped == "interrupt":
        raise SystemExit(INTERRUPTED)
    if result.stopped == "crash":
        raise CrashError(WHY_STOPPED["crash"], hint="the result is the best found until then")
    if not success:
        raise SystemExit(CHECK_FAILED)
