"""kanlog-qvr train: the options, the loop with its progress bar, and the closing report.

An encoder turns a *term*, a typed tree, into a vector, and a decoder learns to get the term back.
The .qvr file declares both, and the losses. `opened_run` checks the inputs and gives a `Run`, which
takes the steps, scores the validation terms, and saves a *checkpoint* from which --resume goes on.
"""

from __future__ import annotations

import math
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from logic.console.options import POSITIVE, NumberRange, json_option
from logic.console.output import echo, note, print_json
from qvr_bridge.checking.faults import counted
from qvr_bridge.cli import models
from qvr_bridge.cli.run_setup import TrainingRequest, opened_run

if TYPE_CHECKING:
    from qvr_bridge.nn.training.run import LogLine, Run

SECONDS_BETWEEN_SAVES = 20.0
COUNT = click.IntRange(min=1)


def _names(ctx: click.Context, param: click.Parameter, pairs: Sequence[str]) -> dict[str, float]:
    """The values of --set, by name."""
    with suppress(ValueError):
        names = {name.strip(): float(value) for name, value in (pair.split("=") for pair in pairs)}
        if all(map(math.isfinite, names.values())):
            return names
    raise click.BadParameter("write a name and a number, as in beta=0.1")


@click.command(context_settings={"show_default": True})
@click.argument("source", metavar="FILE.qvr")
@click.argument("terms")
@click.option("-o", "--output", metavar="DIR", required=True, help="The checkpoint's folder.")
@click.option("--steps", type=COUNT, default=2000, metavar="N", help="Batches to train on, in all.")
@click.option("--batch-size", type=COUNT, default=128, metavar="N", help="Terms in a batch.")
@click.option(
    "--learning-rate",
    type=POSITIVE,
    metavar="X",
    help="Adam's peak rate.  [default: at most 0.01, and lower for wide networks]",
)
@click.option(
    "--held-out",
    type=NumberRange(0, 1, max_open=True),
    default=0.1,
    metavar="SHARE",
    help="The share of distinct terms kept back, to measure exact reconstruction.",
)
@click.option(
    "--validation",
    metavar="TERMS",
    help="Score on these, in place of a held-out share, and keep the best weights in DIR/best.",
)
@click.option(
    "--patience",
    type=COUNT,
    metavar="N",
    help="Stop after so many scores that are no better than the best, which is kept likewise.",
)
@click.option(
    "--every",
    type=COUNT,
    default=100,
    metavar="N",
    help="Steps between scores, and between the lines of DIR/log.jsonl.",
)
@click.option(
    "--set",
    "names",
    multiple=True,
    callback=_names,
    metavar="NAME=X",
    help="A name for the losses.",
)
@models.encoder_option
@models.decoder_option
@click.option("--seed", type=models.SEED, default=0, metavar="N")
@models.device_option
@click.option("--time-limit", type=POSITIVE, metavar="SECONDS", help="Save and stop after so long.")
@click.option("--resume", is_flag=True, help="Go on from the checkpoint in DIR, with its settings.")
@click.option("--force", is_flag=True, help="Start afresh, in place of the checkpoint in DIR.")
@json_option
def command(
    source: str,
    terms: str,
    output: str,
    device: str,
    time_limit: float | None,
    resume: bool,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Train an encoder and its decoder on the TERMS, one a line, under the file's losses.

    The checkpoint in DIR is kept up to date, so a run that is stopped can be resumed.
    """
    if resume and force:
        raise click.UsageError("choose either --resume or --force")
    if not all(math.isfinite(settings[name] or 0) for name in ("held_out", "learning_rate")):
        raise click.UsageError("--held-out and --learning-rate must be numbers")
    if settings["validation"] and _is_given("held_out") and settings["held_out"]:
        raise click.UsageError("choose either --validation or --held-out")
    typed = list(filter(_is_given, settings))
    request = TrainingRequest(source, terms, output, device, resume, force, settings, typed)
    with opened_run(request) as run:
        _train(run, time_limit or math.inf)
    _report(run, as_json)


def _is_given(option: str) -> bool:
    """Whether the user gave this option, rather than leaving its default."""
    return click.get_current_context().get_parameter_source(option) != ParameterSource.DEFAULT


def _train(run: Run, seconds: float) -> None:
    """Take the steps that are left, and save now and then and on any kind of stop."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    trainer, steps = run.trainer, run.trainer.settings.steps
    if trainer.step >= steps:
        note(f"all {trainer.step:,} steps are done already; raise --steps to train further")
    started = last_save = time.monotonic()
    with (
        _signals_held() as signals,
        Progress(
            *Progress.get_default_columns(),
            MofNCompleteColumn(),
            console=Console(stderr=True),
            transient=True,
            disable=not sys.stderr.isatty(),
        ) as bar,
    ):
        task = bar.add_task("training", total=steps, completed=trainer.step)
        stop = trainer.step >= steps or run.has_stalled  # stalled: --patience has run out
        while not stop:
            line = run.advance()  # one step; gives a line of the log if one is due
            bar.update(task, advance=1, description=f"loss {run.loss:8.4f}")
            if line and "validation_loss" in line:
                bar.console.out(_scores(line), highlight=False)
            now = time.monotonic()
            out_of_time = now - started > seconds
            stalled = line is not None and run.has_stalled  # only a new score can stall it
            stop = trainer.step == steps or out_of_time or stalled or bool(signals)
            if stop or now - last_save > SECONDS_BETWEEN_SAVES:
                run.save()
                last_save = time.monotonic()
    if trainer.step < steps and run.has_stalled:
        note(f"stopped early, at step {trainer.step:,} of {steps:,}; a higher --patience goes on")
    elif trainer.step < steps:
        note(f"stopped at the time limit, at step {trainer.step:,} of {steps:,}; --resume goes on")


@contextmanager
def _signals_held() -> Iterator[list[int]]:
    """Collect Ctrl-C and SIGTERM, and deliver them after the block, so no step is half taken."""
    received: list[int] = []
    handlers = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield received
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if received:
        signal.raise_signal(received[0])


def _scores(line: LogLine) -> str:
    loss, exact = line["validation_loss"], line["validation_exact"]
    shown_loss = "not finite" if loss is None else f"{loss:.4f}"
    text = f"step {line['step']:,}: validation loss {shown_loss}"
    return text if exact is None else f"{text}, exact reconstruction {exact:.1%}"


def _report(run: Run, as_json: bool) -> None:
    from qvr_bridge.nn.training.run import BEST  # here, since it needs torch

    trainer, exact, held_out = run.trainer, run.exact_share(), len(run.validation)
    settings = trainer.settings
    if as_json:
        names = {"encoder": settings.encoder, "decoder": settings.decoder}
        counts = {"training_terms": len(trainer.terms), "held_out_terms": held_out}
        scores = {"loss": run.loss, "held_out_exact": exact, "best": run.best}
        print_json({**names, "steps": trainer.step, **counts, **scores})
        return
    trained = " and ".join(filter(None, [settings.encoder, settings.decoder]))
    echo(f"{trained}: {counted(trainer.step, 'step')} on {counted(len(trainer.terms), 'term')}")
    echo(f"loss: {run.loss:.4f}")
    if exact is not None:
        noun = "validation term" if settings.validation else "held-out term"
        echo(f"exact reconstruction: {exact:.1%} of {counted(held_out, noun)}")
    if run.best:
        echo(f"{run.folder / BEST} has the best, from {_scores(run.best)}")
