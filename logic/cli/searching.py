"""What the commands discover, repair and split share.

Each is a search that keeps its best result so far, and may be stopped by a limit or Ctrl-C. So each
shows its progress, says whether its result is proved to be the best, and ends through `finish`.

`discover` looks for a *collapse*, or choice of what counts as the same, that admits more test
examples. `repair` looks for rows to add to training, and `split` for rows to hold out.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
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

WHY_STOPPED: dict[Stop | None, str] = {
    "time limit": "the search reached --time-limit",
    "memory limit": "the search reached --memory-limit",
    "crash": "the solver crashed or was killed",
    "interrupt": "the search was interrupted",
    # The search ran to its end, and still has no proof.
    None: "moving rows can change the collapse itself, or the shipped rules were edited",
}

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
    """Read a third corpus, such as a pool, if `files` names one.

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


def proof(optimal: bool, stopped: Stop | None, claim: str) -> str:
    """A sentence that says whether a claim is proved, and if not, why."""
    if optimal:
        return f"It is proved that {claim}."
    return f"It is not proved that {claim}: {WHY_STOPPED[stopped]}."


def finish(
    result: Discovery | Repair | Split,
    path: str | None,
    remarks: Iterable[str],
    *,
    as_json: bool,
    success: bool,
    **how: bool,
) -> None:
    """Write and print a result, with the remarks out of the way of any JSON, and exit.

    The result is written first, and printed even if that fails, so that one fault cannot lose
    both. `how` has keywords for the result's `write`.
    """
    try:
        if path:
            result.write(path, **how)
    finally:
        if as_json:
            output.print_json(result.to_json())
        else:
            output.print_tables(result.tables())
    say = output.note if as_json else output.paragraph
    for remark in remarks:
        say(remark)
    if result.stopped == "interrupt":
        raise SystemExit(INTERRUPTED)
    if result.stopped == "crash":
        raise CrashError(WHY_STOPPED["crash"], hint="the result is the best found until then")
    if not success:
        raise SystemExit(CHECK_FAILED)
