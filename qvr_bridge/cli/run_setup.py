"""Setting up a run of `kanlog-qvr train`: its folder, its terms and its model.

An encoder turns a *term*, a typed tree, into a vector, and a decoder learns to get the term back. A
.qvr file's *declarations* have both, with the losses. The run's folder holds its *checkpoint*, from
which it can be resumed. Every input is checked before anything is written there.

nn/ is imported inside functions, since it needs torch.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from logic.console.output import note
from logic.errors import KanlogError, did_you_mean
from logic.files import OutputFolder
from qvr_bridge import neural, read_declarations
from qvr_bridge.cli import models, resuming
from qvr_bridge.resolver.declarations import Declarations
from qvr_bridge.terms import Term

if TYPE_CHECKING:
    from qvr_bridge.nn import Model
    from qvr_bridge.nn.training.run import Run

#: The names to which training gives values itself.
OWN_NAMES = {"term", "input", "code"}


class TrainingRequest(NamedTuple):
    """What the command line asks for."""

    source: str  # the .qvr file
    terms: str  # the file of terms
    output: str  # the run's folder
    device: str
    resume: bool
    force: bool
    settings: dict[str, Any]  # the other options, named as the fields of the trainer's `Settings`
    typed: list[str]  # those of the settings that the user gave, and did not leave to a default


@contextmanager
def opened_run(request: TrainingRequest) -> Iterator[Run]:
    """A run that is ready for its next step. Its folder is locked against a second run."""
    declarations = read_declarations(request.source)
    neural()  # raises a clear error if torch is missing
    from qvr_bridge.nn.base.modules import usable_device
    from qvr_bridge.nn.training.checkpoint import Checkpoint
    from qvr_bridge.nn.training.checkpoint_files import claimed
    from qvr_bridge.nn.training.run import Run
    from qvr_bridge.nn.training.trainer import Settings, Trainer

    device, folder = usable_device(request.device), Path(request.output)
    with ExitStack() as locks:
        if folder.is_dir():  # a new folder is made only once the input is known to be good
            locks.enter_context(claimed(request.output))
        if request.resume:
            saved = Checkpoint.read(request.output)
            settings = resuming.resumed_settings(
                saved, request.settings, request.typed, request.output
            )
            resuming.check_new_files(saved, settings, folder)
        else:
            saved, settings = None, dict(request.settings)
            _check_folder(request)
        settings["encoder"], settings["decoder"] = models.chosen_pair(
            declarations, settings["encoder"], settings["decoder"]
        )

        files = {"terms": request.terms, "validation": settings["validation"]}
        terms = {role: _read(declarations, settings, file) for role, file in files.items() if file}
        digests = {role: resuming.digest(terms[role]) for role in terms}
        state: Mapping[str, Any]
        if saved:
            resuming.check_unchanged(saved, declarations, files, digests, request.output)
            model, state, optimizer_state = saved.model, saved.training, saved.optimizer
        else:
            model = _new_model(declarations, settings, terms)
            state, optimizer_state = {**digests, "step": 0}, {}
        if not saved or "names" in request.typed:
            _check_names(model, settings["names"])
        training, validation = _training_and_validation(declarations, settings, terms)
        trainer = Trainer(model.to(device), training, Settings(**settings), state["step"])
        trainer.restore_optimizer(optimizer_state)

        locks.enter_context(claimed(request.output))  # no wait if this process holds it already
        if not saved:
            _check_folder(request)  # again, since another run may have made the folder meanwhile
        yield Run(trainer, validation, folder, state)


def _check_folder(request: TrainingRequest) -> None:
    """Refuse to start a new run over an input, or over an earlier run without --force."""
    from qvr_bridge.nn.training.checkpoint_files import INDEX
    from qvr_bridge.nn.training.run import BEST, LOG

    if Path(request.output, INDEX).exists() and not request.force:
        hint = "go on with --resume, or replace it with --force"
        raise KanlogError("there is a checkpoint here already", file=request.output, hint=hint)
    inputs = [request.source, request.terms, *filter(None, [request.settings["validation"]])]
    # The log will be written, and an earlier run's best weights would be stale.
    OutputFolder(request.output, [LOG], [f"{BEST}/{INDEX}"], inputs, request.force).check()


def _training_and_validation(
    declarations: Declarations, settings: dict[str, Any], terms: dict[str, list[Term]]
) -> tuple[list[Term], list[Term]]:
    """The terms to train on, and those to score: the validation file's, or a held-out share."""
    from qvr_bridge.nn.training.term_lists import split

    if "validation" in terms:
        training, validation = terms["terms"], terms["validation"]
        _check_apart(training, validation, settings["validation"])
    else:
        signature = declarations.encoders[settings["encoder"]].signature
        training, validation = split(
            signature, terms["terms"], settings["held_out"], settings["seed"]
        )
    if settings.get("patience") and not validation:
        raise click.UsageError("--patience needs --validation, or some terms held out")
    return training, validation


def _read(declarations: Declarations, settings: dict[str, Any], file: str) -> list[Term]:
    """The terms of a file, if the pair can encode and decode them all."""
    from qvr_bridge.nn.training.term_lists import depths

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


def _new_model(
    declarations: Declarations, settings: dict[str, Any], terms: dict[str, list[Term]]
) -> Model:
    """The model to start from. The settings get its learning rate if they have none."""
    from qvr_bridge.nn.model import seeded
    from qvr_bridge.nn.pairs import unused_by
    from qvr_bridge.nn.training.term_lists import open_vocabularies
    from qvr_bridge.nn.training.trainer import default_learning_rate

    encoder = settings["encoder"]
    all_terms = terms["terms"] + terms.get("validation", [])
    # Where the file lists no words for a type of word, those of the terms are its vocabulary.
    vocabularies = open_vocabularies(declarations.encoders[encoder].signature, all_terms)
    left_out = unused_by(declarations, encoder, settings["decoder"])  # these are not built
    model = seeded(declarations, settings["seed"], vocabularies, left_out)
    if not settings["learning_rate"]:
        settings["learning_rate"] = default_learning_rate(model.encoders[encoder])
    return model


def _check_names(model: Model, names: dict[str, float]) -> None:
    """Refuse a --set name that no loss reads, or that has a value already."""
    mentioned = {str(name) for loss in model.all_losses.entries for name in loss.mentions}
    settable = sorted(mentioned - OWN_NAMES - model.namespace.declarations.keys())
    for name in names:
        if name not in settable:
            listed = f"it can set {', '.join(settable)}" if settable else "there is nothing to set"
            hint = did_you_mean(name, settable) or listed
            raise KanlogError(f"--set {name}: no loss in this run takes this name", hint=hint)


def _check_apart(training: list[Term], validation: list[Term], file: str) -> None:
    """Refuse validation terms that are all trained on, and warn if some are."""
    trained_on = {str(term) for term in training}
    shared = sum(str(term) in trained_on for term in validation)
    if shared == len(validation):
        hint = "give terms that are not trained on, or use --held-out"
        raise KanlogError("every validation term is also a training term", file=file, hint=hint)
    if shared:
        note(f"{shared:,} of the {len(validation):,} validation terms are also training terms")
