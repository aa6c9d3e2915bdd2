"""A .qvr file as a torch module.

>>> from qvr_bridge import parse_term
>>> model = loads('''
... signature Nat { sorts { N : object dim 4 } constructors { Z : -> N, S : N -> N } }
... encoder Count over Nat { Z |-> 0.0, S(n) |-> n + 1.0 }
... ''')
>>> model.encoders["Count"](parse_term("S(S(Z))")).tolist()
[2.0, 2.0, 2.0, 2.0]

The resolver parses and checks a file into `Declarations`, and `Model` builds a module from each. A
signature says which trees, or *terms*, are well formed. An encoder turns terms into vectors, and a
decoder turns vectors into terms. A deduction is a weighted parser, and a program draws from
distributions. All the file's expressions, or *bodies*, such as `n + 1.0` above, share one
`Namespace`, through which they find layers and declarations.

A *data sort* is a type of leaves that hold words. It is *open* if the file does not list its words.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import torch
from torch import nn

from logic.errors import KanlogError, did_you_mean
from logic.files import StrPath, read_text
from qvr_bridge.checking.checker import Signature
from qvr_bridge.nn.autoencoder import start_default_pairs
from qvr_bridge.nn.base.layers import Named
from qvr_bridge.nn.base.modules import Declared
from qvr_bridge.nn.bodies.examples import Each
from qvr_bridge.nn.bodies.losses import Losses, Step
from qvr_bridge.nn.bodies.namespace import Namespace
from qvr_bridge.nn.building import build_decoder, build_encoder, refuse_ignored_widths
from qvr_bridge.nn.decoder.decoder import Decoder
from qvr_bridge.nn.deduction.deduction import Deduction
from qvr_bridge.nn.encoder.encoder import Encoder
from qvr_bridge.nn.pairs import without
from qvr_bridge.nn.program import ProbabilisticProgram
from qvr_bridge.resolver import resolve
from qvr_bridge.resolver.bodies import BUILTINS
from qvr_bridge.resolver.declarations import Declarations
from qvr_bridge.terms import Word

Vocabularies = Mapping[str, Iterable[Word]]


def load(
    path: StrPath,
    *,
    vocabularies: Vocabularies | None = None,
    layers: Mapping[str, object] | None = None,
) -> Model:
    """The module that a .qvr file declares. See `loads`."""
    return loads(read_text(path), str(path), vocabularies=vocabularies, layers=layers)


def loads(
    text: str,
    file: str | None = None,
    *,
    vocabularies: Vocabularies | None = None,
    layers: Mapping[str, object] | None = None,
) -> Model:
    """The module that QVR source declares, or a `ParseError` or a `CompileError`.

    `vocabularies` has the words that decoders may give for each open data sort. `layers` are
    torch modules, or other values, that bodies may use by name.
    """
    declarations = resolve(text, file, names=layers or ())
    model = Model(declarations, vocabularies, layers)
    _refuse_ignored_widths(declarations, model)
    return model


def seeded(
    declarations: Declarations,
    seed: int,
    vocabularies: Vocabularies | None = None,
    left_out: Sequence[str] = (),
) -> Model:
    """The model with the initial weights that a seed gives it."""
    torch.manual_seed(seed)
    model = Model(declarations, vocabularies, left_out=left_out)
    _refuse_ignored_widths(declarations, model)
    return model


def _refuse_ignored_widths(declarations: Declarations, model: Model) -> None:
    """`Model` does not check this itself, so that a checkpoint with such a width still loads."""
    for name, encoder in model.encoders.items():
        refuse_ignored_widths(declarations.encoders[name], encoder)
    for name, decoder in model.decoders.items():
        refuse_ignored_widths(declarations.decoders[name], decoder)


def open_sorts(signature: Signature) -> list[str]:
    """The sorts of words that list no vocabulary, and so take any word."""
    return [s.name for s in signature.sorts.values() if s.kind == "data" and s.vocab is None]


class Model(Declared):
    """The `signatures`, `encoders`, `decoders`, `deductions`, `programs` and `losses` of a file."""

    def __init__(
        self,
        declarations: Declarations,
        vocabularies: Vocabularies | None = None,
        layers: Mapping[str, object] | None = None,
        left_out: Sequence[str] = (),
    ) -> None:
        super().__init__()
        if taken := BUILTINS.intersection(layers or ()):
            cause = f"{min(taken)} is a built-in function, so no layer can have this name"
            raise KanlogError(cause)
        #: The names of the encoders and decoders that are not built. Nor are the losses on them.
        self.left_out = list(left_out)
        declarations = without(declarations, left_out)
        self.source = declarations.text
        self.signatures = declarations.signatures
        self._exported_names = declarations.exports
        self.vocabularies = self._checked_vocabularies(vocabularies or {})
        self.namespace = namespace = Namespace(supplied=dict(layers or {}))

        self.encoders, self.decoders = Named[Encoder](), Named[Decoder]()
        self._add_encoders_and_decoders(declarations)
        self.deductions = Named(
            {name: Deduction(spec, namespace) for name, spec in declarations.deductions.items()}
        )
        self.programs = Named[ProbabilisticProgram]()
        for name, program in declarations.programs.items():
            self.programs[name] = ProbabilisticProgram(program, namespace)
        self.all_losses = Losses(declarations.losses.values(), namespace)
        for deduction in self.deductions.values():
            deduction.new_step = self.step  # by which a chart finds its losses outside any step
        for group in (self.encoders, self.decoders, self.deductions, self.programs):
            namespace.declarations.update(group.items())

    def _checked_vocabularies(self, vocabularies: Vocabularies) -> dict[str, list[Word]]:
        known = [sort for signature in self.signatures.values() for sort in open_sorts(signature)]
        if unknown := vocabularies.keys() - known:
            sort = min(unknown)
            cause = f"{sort} is not a data sort with an open vocabulary"
            raise KanlogError(cause, hint=did_you_mean(sort, known))
        return {sort: list(words) for sort, words in vocabularies.items()}

    def _add_encoders_and_decoders(self, declarations: Declarations) -> None:
        for name, encoder_spec in declarations.encoders.items():
            self.encoders[name] = build_encoder(encoder_spec, self.namespace)
        for name, spec in declarations.decoders.items():
            words = self._vocabularies_of(spec.signature)
            self.decoders[name] = build_decoder(spec, self.namespace, self.encoders, words)
        # An encoder and a decoder that are all defaults get weights that nearly undo each other.
        start_default_pairs(declarations, self.encoders, self.decoders)
        # Give the caller's words their vectors now, rather than when training first meets them.
        for encoder in self.encoders.values():
            for sort, vocabulary in self._vocabularies_of(encoder.signature).items():
                encoder.embeddings[sort].rows(vocabulary, grow=True)

    def _vocabularies_of(self, signature: Signature) -> dict[str, list[Word]]:
        given = self.vocabularies
        return {sort: given[sort] for sort in open_sorts(signature) if sort in given}

    @property
    def losses(self) -> Losses | None:
        """The file's losses, or None if it has none."""
        return self.all_losses if self.all_losses.entries else None

    def step(self, each: Each | None = None, **names: object) -> Step:
        """A `with` block in which each call of a declaration adds its losses to a total.

        The losses can read `names`, which all examples share. The names in `each` have a value for
        each example, as in `each={"label": labels}`.
        """
        return Step(self.all_losses, names, each or {})

    @property
    def exports(self) -> dict[str, nn.Module]:
        """The declarations on the file's `export` lines, by name."""
        return {name: self.namespace.declarations[name] for name in self._exported_names}

    def forward(self, /, *inputs: object, **named: object) -> Any:
        """Call the declaration that the file exports, if it exports just one."""
        exports = self.exports
        if not exports:
            raise KanlogError("this file exports nothing", hint='call model.encoders["Name"]')
        if len(exports) > 1:
            cause = f"this file has several exports: {', '.join(exports)}"
            raise KanlogError(cause, hint='call model.exports["Name"]')
        (exported,) = exports.values()
        return exported(*inputs, **named)
