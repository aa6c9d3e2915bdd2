"""kanlog-qvr train: the options, the checks before a run, and its loop. nn/training does the steps.

An encoder turns a *term*, a typed tree, into a vector, and a decoder learns to get the term back.
The .qvr file declares both, and the losses. nn/ is imported inside functions, since it needs torch.

Beside the weights, a checkpoint keeps the run's state, so that --resume can go on from it:

    settings              the options, as the fields of `Settings`
    terms, validation     a digest of each file's terms, to notice that one has changed
    step                  how many steps are done
    loss, log, ...        what `Run` needs for its log
"""

from __future__ import annotations

import hashlib
import math
import signal
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from logic.console.options import POSITIVE, json_option
from logic.console.output import echo, note, print_json
from logic.errors import KanlogError, did_you_mean
from logic.files import OutputFolder
from qvr_bridge import neural, read_declarations
from qvr_bridge.checking.faults import counted
from qvr_bridge.cli import models
from qvr_bridge.resolver.declarations import Declarations
from qvr_bridge.terms import Term

if TYPE_CHECKING:
    from qvr_bridge.nn import Model
    from qvr_bridge.nn.training.checkpoint import Checkpoint
    from qvr_bridge.nn.training.run import LogLine, Run

SECONDS_BETWEEN_SAVES = 20.0
COUNT = click.IntRange(min=1)
#: A resumed run keeps these, since they decide which terms are held out and what is trained.
FIXED = ("encoder", "decoder", "seed", "held_out")
#: The names to which training gives values itself.
OWN_NAMES = {"term", "input", "code"}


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
    type=click.FloatRange(0, 1, max_open=True),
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
    declarations = read_declarations(source)
    neural()  # raises a clear error if torch is missing
    from qvr_bridge.nn.base.layers import usable_device
    from qvr_bridge.nn.training import checkpoint
    from qvr_bridge.nn.training import trainer as training
    from qvr_bridge.nn.training.run import BEST, LOG, Run

    usable, folder, saved = usable_device(device), Path(output), None

    def check_folder() -> None:
        if (folder / checkpoint.INDEX).exists() and not force:
            hint = "go on with --resume, or replace it with --force"
            raise KanlogError("there is a checkpoint here already", file=output, hint=hint)
        inputs = [source, terms, *filter(None, [settings["validation"]])]
        # The log will be written, an earlier best would be stale, and no input may be replaced.
        OutputFolder(output, [LOG], [f"{BEST}/{checkpoint.INDEX}"], inputs, force).check()

    with ExitStack() as claim:  # holds the folder's lock, against a second run
        if folder.is_dir():  # a new folder is made only once the input is known to be good
            claim.enter_context(checkpoint.claimed(output))
        if resume:
            saved = checkpoint.Checkpoint.read(output)
            settings = _resumed_settings(saved, settings, output)
            _check_new_files(saved, settings, folder)
        else:
            check_folder()
        settings |= models.chosen_pair(declarations, settings["encoder"], settings["decoder"])
        signature = declarations.encoders[settings["encoder"]].signature
        files = {"terms": terms, "validation": settings["validation"]}
        # The terms, under "terms" and "validation".
        read = {k: _read(declarations, settings, file) for k, file in files.items() if file}
        digests = {k: _digest(its_terms) for k, its_terms in read.items()}
        if saved:
            _check_unchanged(saved, declarations, files, digests, output)
        model = saved.model if saved else _new_model(declarations, settings, read)
        if not saved or _is_given("names"):
            _check_names(model, settings["names"])
        if "validation" in read:
            kept, validation = read["terms"], read["validation"]
            _check_apart(kept, validation, settings["validation"])
        else:
            share, seed = settings["held_out"], settings["seed"]
            kept, validation = training.split(signature, read["terms"], share, seed)
        if settings.get("patience") and not validation:
            raise click.UsageError("--patience needs --validation, or some terms held out")
        state: Mapping[str, Any] = saved.training if saved else digests | {"step": 0}
        trainer = training.Trainer(
            model.to(usable), kept, training.Settings(**settings), state["step"]
        )
        trainer.restore_optimizer(saved.optimizer if saved else {})
        claim.enter_context(checkpoint.claimed(output))  # no wait if this process holds it already
        if not saved:
            check_folder()  # again, since another run may have made the folder meanwhile
        run = Run(trainer, validation, folder, state)
        _train(run, time_limit or math.inf)
    _report(run, as_json)


def _is_given(option: str) -> bool:
    """Whether the user gave this option, rather than leaving its default."""
    return click.get_current_context().get_parameter_source(option) != ParameterSource.DEFAULT


def _resumed_settings(saved: Checkpoint, given: dict[str, Any], folder: str) -> dict[str, Any]:
    """The saved run's settings, changed by the options that the user has given again."""
    if "settings" not in saved.training:
        raise KanlogError("this checkpoint holds no training to resume", file=folder)
    # An older checkpoint lacks some settings. Those take today's defaults, and no validation file.
    settings = given | {"validation": None} | saved.training["settings"]
    for name in filter(_is_given, given):
        if name in FIXED and given[name] != settings[name]:
            option = f"--{name.replace('_', '-')} {settings[name]}"
            raise KanlogError(f"this run was started with {option}", file=folder)
        if name == "validation" and not settings[name]:
            raise KanlogError("this run was started without --validation", file=folder)
        if name == "names":  # --set adds to the earlier names
            settings[name] = settings[name] | given[name]
        else:
            settings[name] = given[name]
    return dict(settings)


def _check_new_files(saved: Checkpoint, settings: dict[str, Any], folder: Path) -> None:
    """Refuse to replace a log or a best checkpoint that the run has not written so far."""
    from qvr_bridge.nn.training.run import BEST, LOG

    earlier = saved.training["settings"]
    kept_a_best = earlier.get("validation") or earlier.get("patience")
    new_outputs = []
    if "log" not in saved.training:  # the runs of format 1 wrote none
        new_outputs.append(LOG)
    if settings["patience"] and not kept_a_best:
        new_outputs.append(BEST)
    for name in new_outputs:
        # A folder with visible files, or a file.
        if any((folder / name).glob("[!.]*")) or (folder / name).is_file():
            cause = "the run would replace this, and did not write it"
            raise KanlogError(cause, file=str(folder / name), hint="move it away")


def _read(declarations: Declarations, settings: dict[str, Any], file: str) -> list[Term]:
    """The terms of a file, if the pair can encode and decode them all."""
    from qvr_bridge.nn.training.trainer import depths

    signature, decoder = declarations.encoders[settings["encoder"]].signature, settings["decoder"]
    lines, terms = models.checked_terms(file, signature)
    if decoder:
        allowed, needed = declarations.decoders[decoder].depth, depths(signature, terms)
        for depth, line in zip(needed, lines, strict=True):
            if depth > allowed:
                cause = f"this term has depth {depth}, and {decoder} stops at {allowed}"
                hint = f"give it [depth={max(needed)}]"
                raise KanlogError(cause, file=file, line=line, hint=hint)
    return terms


def _digest(terms: list[Term]) -> str:
    return hashlib.sha256("\n".join(map(str, terms)).encode()).hexdigest()


def _check_unchanged(
    saved: Checkpoint,
    declarations: Declarations,
    files: dict[str, str],
    digests: dict[str, str],
    folder: str,
) -> None:
    """Refuse to resume if the .qvr file or a file of terms differs from the saved run's."""
    changed = [files[key] for key, digest in digests.items() if saved.training[key] != digest]
    if saved.model.source != declarations.text:
        changed.insert(0, str(declarations.file))
    if changed:
        cause = f"{changed[0]} has changed since this checkpoint was made"
        raise KanlogError(cause, file=folder, hint="start afresh in another folder")


def _new_model(
    declarations: Declarations, settings: dict[str, Any], read: dict[str, list[Term]]
) -> Model:
    """The model to start from. The settings get its learning rate if they have none."""
    from qvr_bridge.nn.model import seeded
    from qvr_bridge.nn.pairs import unused_by
    from qvr_bridge.nn.training.trainer import default_learning_rate, open_vocabularies

    encoder, every = settings["encoder"], [term for terms in read.values() for term in terms]
    # The words of sorts that list none.
    vocabularies = open_vocabularies(declarations.encoders[encoder].signature, every)
    # Declarations that are not built.
    left_out = unused_by(declarations, encoder, settings["decoder"])
    model = seeded(declarations, settings["seed"], vocabularies, left_out)
    if not settings["learning_rate"]:
        settings["learning_rate"] = default_learning_rate(model.encoders[encoder])
    return model


def _check_names(model: Model, names: dict[str, float]) -> None:
    """Refuse a --set name that no loss reads, or that has a value already."""
    read = {str(name) for loss in model.all_losses.entries for name in loss.mentions}
    settable = sorted(read - OWN_NAMES - model.namespace.declarations.keys())
    for name in names:
        if name not in settable:
            listed = f"it can set {', '.join(settable)}" if settable else "there is nothing to set"
            hint = did_you_mean(name, settable) or listed
            raise KanlogError(f"--set {name}: no loss in this run takes this name", hint=hint)


def _check_apart(training: list[Term], validation: list[Term], file: str) -> None:
    """Refuse validation terms that are all trained on, and warn if some are."""
    shared = sum(map(set(map(str, training)).__contains__, map(str, validation)))
    if shared == len(validation):
        hint = "give terms that are not trained on, or use --held-out"
        raise KanlogError("every validation term is also a training term", file=file, hint=hint)
    if shared:
        note(f"{shared:,} of the {len(validation):,} validation terms are also training terms")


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
            stop = now - started > seconds or trainer.step == steps or bool(signals)
            stop = stop or bool(line and run.has_stalled)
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
    held: list[int] = []
    before = {
        number: signal.signal(number, lambda number, _: held.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield held
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if held:
        signal.raise_signal(held[0])


def _scores(line: LogLine) -> str:
    loss, exact = line["validation_loss"], line["validation_exact"]
    text = (
        f"step {line['step']:,}: validation loss {'not finite' if loss is None else f'{loss:.4f}'}"
    )
    return text if exact is None else f"{text}, exact reconstruction {exact:.1%}"


def _report(run: Run, as_json: bool) -> None:
    from qvr_bridge.nn.training.run import BEST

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
