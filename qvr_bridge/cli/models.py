"""What train, encode, decode and sample share: finding a model, its parts, and their input.

A *model* holds the networks of a .qvr file. An encoder turns a *term*, a typed tree, into a vector,
its *code*, and a decoder turns a code into a term. A *checkpoint* is a folder that `train` wrote.
nn/ is imported inside functions, after `neural()` has checked that torch is installed.
"""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable, Collection, Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from logic.console.app import CHECK_FAILED
from logic.console.output import note
from logic.console.status import progress
from logic.errors import KanlogError, did_you_mean
from logic.files import writing
from logic.solver.worker import Limits
from qvr_bridge import IllFormedError, neural, read_declarations, read_terms
from qvr_bridge.checking.faults import counted
from qvr_bridge.cli.options import rule_options
from qvr_bridge.constraints import Constraints
from qvr_bridge.resolver.declarations import Declarations
from qvr_bridge.resolver.entries import MAX_COUNT

if TYPE_CHECKING:
    from qvr_bridge.checking.checker import Signature
    from qvr_bridge.nn import Decoder, Encoder, Model
    from qvr_bridge.terms import Term

SEED = click.IntRange(0, 2**32 - 1)
GIVEN_UP = "?"  # printed where a decoder found no term

model_argument = click.argument("model_path", metavar="DIR|FILE.qvr")
encoder_option = click.option(
    "--encoder", metavar="NAME", help="Which encoder, if there are several."
)
decoder_option = click.option(
    "--decoder", metavar="NAME", help="Which decoder, if there are several."
)
device_option = click.option(
    "--device",
    metavar="NAME",
    default="cpu",
    show_default=True,
    help="A torch device, such as cuda.",
)
terms_output_option = click.option(
    "-o", "--output", metavar="FILE", help="Write the terms to a file."
)


def search_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options of decode and sample that say which terms will do."""
    max_nodes = click.option(
        "--max-nodes",
        type=click.IntRange(min=1),
        default=5000,
        show_default=True,
        metavar="N",
        help=f"Give up on a term that grows larger, print {GIVEN_UP} for it, and exit with 1.",
    )
    effort = click.option(
        "--effort",
        type=click.IntRange(1, MAX_COUNT),
        default=1024,
        show_default=True,
        metavar="N",
        help="Likewise if no term in a beam this wide passes the rules.",
    )
    return max_nodes(effort(rule_options(command)))


def search_settings(options: dict[str, Any]) -> dict[str, Any]:
    """The values of `search_options`, as a decoder's keywords."""
    limits = Limits(options["time_limit"], options["memory_limit"])
    rules = Constraints(*options["rules"], limits=limits) if options["rules"] else None
    return {"max_nodes": options["max_nodes"], "effort": options["effort"], "rules": rules}


def chosen(noun: str, name: str | None, declared: Collection[str]) -> str:
    """The named encoder or decoder, or else the first."""
    if not declared:
        raise KanlogError(f"the file declares no {noun}")
    if name is None:
        name = next(iter(declared))
        if len(declared) > 1:
            note(f"using the {noun} {name}; --{noun} chooses among {', '.join(declared)}")
    if name not in declared:
        hint = did_you_mean(name, declared) or f"it has {', '.join(declared)}"
        raise KanlogError(f"the file has no {noun} {name}", hint=hint)
    return name


def chosen_pair(
    module: Declarations, encoder: str | None, decoder: str | None
) -> tuple[str, str | None]:
    """An encoder, and a decoder for its codes if it has one. Either or both may be named."""
    if decoder is None:
        encoder = chosen("encoder", encoder, module.encoders)
        partners = [name for name in module.decoders if _are_partners(module, encoder, name)]
        return encoder, chosen("decoder", None, partners) if partners else None

    chosen("decoder", decoder, module.decoders)  # refuses an unknown name
    if module.decoders[decoder].memory:
        raise KanlogError(f"{decoder} attends to a source, so it is trained from Python")
    partners = [name for name in module.encoders if _are_partners(module, name, decoder)]
    candidates = partners if partners and not encoder else module.encoders
    encoder = chosen("encoder", encoder, candidates)
    if not _can_decode(module, encoder, decoder):
        raise KanlogError(f"{decoder} does not decode the codes of {encoder}")
    return encoder, decoder


def _can_decode(module: Declarations, encoder: str, decoder: str) -> bool:
    spec = module.decoders[decoder]
    if spec.memory:  # it attends to a source, which the commands do not have
        return False
    if spec.inverts:  # it undoes the steps of that encoder, and reads no other codes
        return spec.inverts == encoder
    return spec.signature == module.encoders[encoder].signature


def _are_partners(module: Declarations, encoder: str, decoder: str) -> bool:
    """Whether the two go together by default. An encoder with an inverse goes with that alone."""
    inverses = [name for name, spec in module.decoders.items() if spec.inverts == encoder]
    return _can_decode(module, encoder, decoder) and (not inverses or decoder in inverses)


def checked_terms(path: str, signature: Signature) -> tuple[list[int], list[Term]]:
    """The line numbers and the terms of a file, all of which are well formed."""
    numbered = read_terms(path)
    if not numbered:
        raise KanlogError("this file has no terms", file=path)
    lines, terms = map(list, zip(*numbered, strict=True))
    try:
        signature.checker.check(terms)
    except IllFormedError as error:
        error.file, error.line = path, lines[error.item]
        raise
    return lines, terms


@dataclass
class StoredModel:
    """A model ready for use, the pair that was trained in it, and the files that it came from."""

    model: Model
    trained: dict[str, Any]  # the run's settings, with "encoder" and "decoder"; empty if untrained
    files: list[Path]  # the first is the checkpoint's index, or the .qvr file

    @classmethod
    def open(cls, model_path: str, device: str) -> StoredModel:
        """A checkpoint, or a .qvr file with the weights that seed 0 gives it."""
        neural()
        from qvr_bridge.nn.base.modules import usable_device
        from qvr_bridge.nn.model import seeded
        from qvr_bridge.nn.training.checkpoint import Checkpoint
        from qvr_bridge.nn.training.checkpoint_files import INDEX

        path, usable = Path(model_path), usable_device(device)
        if path.name == INDEX or os.path.isdir(path):
            folder = path if os.path.isdir(path) else path.parent
            model, training, _ = Checkpoint.read(folder)
            files = [folder / INDEX, *folder.glob("*.safetensors")]
            return cls(model.to(usable).eval(), training.get("settings", {}), files)
        return cls(seeded(read_declarations(path), 0).to(usable).eval(), {}, [path])

    def encoder(self, name: str | None) -> Encoder:
        return self.model.encoders[self._name("encoder", name, self.model.encoders)]

    def decoder(self, name: str | None) -> Decoder:
        return self.model.decoders[self._name("decoder", name, self.model.decoders)]

    def _name(self, noun: str, name: str | None, declared: Collection[str]) -> str:
        """The encoder or decoder to use: the one named, else the trained one, else the first."""
        if name in self.model.left_out:  # declared, but not built for this run
            hint = f"train it into another folder, with --{noun} {name}"
            raise KanlogError(
                f"{name} is not in this checkpoint", file=str(self.files[0]), hint=hint
            )
        name = chosen(noun, name or self.trained.get(noun), declared)
        from_source = self.files[0].suffix != ".json"
        trained_another = self.trained.get(noun, name) != name
        if from_source or trained_another:
            note(f"the {noun} {name} has not been trained")
        return name


def write_terms(
    batches: Iterable[list[Term | None]],
    output: str | None,
    inputs: Iterable[Path | str],
    options: dict[str, Any],
) -> None:
    """Write one term a line, so that line N answers code N.

    The `batches` have None where no term was found. The output may replace none of the
    `inputs`. `options` are the values of `search_options`.
    """
    from qvr_bridge.nn import NoTermWarning

    given_up = 0
    with (
        writing(output, [*inputs, *options["rules"]]) if output else nullcontext(sys.stdout) as out,
        progress("terms:", shown=bool(output)) as advance,
        warnings.catch_warnings(action="ignore", category=NoTermWarning),
    ):
        for terms in batches:
            out.writelines(f"{term or GIVEN_UP}\n" for term in terms)
            given_up += sum(term is None for term in terms)
            advance(len(terms))
    if given_up:
        limits = f"--max-nodes {options['max_nodes']}"
        if options["rules"]:
            limits += f" and --effort {options['effort']} that passes the rules"
        note(f"{GIVEN_UP} on {counted(given_up, 'line')}: no term was found within {limits}")
        raise SystemExit(CHECK_FAILED)
