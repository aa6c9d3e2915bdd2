"""A .qvr file as a torch module.

The resolver parses and checks a file into `Declarations`, with a spec for each encoder, decoder,
deduction and loss. `Model` builds a module from each, and from each program. An encoder turns terms
into vectors (codes) by a rule for each operation, and a decoder turns codes into terms by its
heads. Rules and heads that the file writes out are expressions (bodies), and the rest are learned
defaults. All bodies share one `Namespace`, through which they find layers and declarations.
"""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import nn

from logic.errors import KanlogError, did_you_mean
from logic.files import StrPath, read_text
from qvr_bridge.checking.checker import Signature
from qvr_bridge.errors import CompileError, SourceError
from qvr_bridge.nn.autoencoder import start_as_inverses
from qvr_bridge.nn.base.layers import Named
from qvr_bridge.nn.base.modules import Declared
from qvr_bridge.nn.base.widths import all_widths
from qvr_bridge.nn.bodies.interpreter import Namespace
from qvr_bridge.nn.bodies.losses import Each, Losses, Step
from qvr_bridge.nn.decoder.decoder import Decoder
from qvr_bridge.nn.decoder.heads import Heads
from qvr_bridge.nn.decoder.written_heads import WrittenHeads
from qvr_bridge.nn.deduction.deduction import Deduction
from qvr_bridge.nn.encoder import written_graph_rules
from qvr_bridge.nn.encoder.encoder import Encoder
from qvr_bridge.nn.encoder.graph import DEFAULT_ITERATIONS, MessagePassing
from qvr_bridge.nn.encoder.term_rules import WrittenRule, WrittenVariable
from qvr_bridge.nn.factories import FACTORIES
from qvr_bridge.nn.pairs import names_in, without
from qvr_bridge.nn.program import ProbabilisticProgram
from qvr_bridge.nn.role_binding import InverseHeads, RoleBindingEncoder
from qvr_bridge.resolver import resolve
from qvr_bridge.resolver.bodies import BUILTINS
from qvr_bridge.resolver.declarations import Declarations, DecoderSpec, EncoderSpec
from qvr_bridge.syntax import tree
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
    """Refuse a line `dim SORT = WIDTH` that a factory or `inverts=` has overruled.

    `Model` does not check this itself, so that a checkpoint with such a line still loads.
    """
    specs: dict[str, EncoderSpec | DecoderSpec] = {**declarations.encoders, **declarations.decoders}
    modules: dict[str, Encoder | Decoder] = {**model.encoders, **model.decoders}
    for name, module in modules.items():
        spec = specs[name]
        sorts = {**spec.signature.vertex_kinds, **spec.signature.sorts}
        for sort, width in spec.widths.items():
            is_from_dim_line = width != sorts[sort].dim
            if is_from_dim_line and module.widths.get(sort, width) != width:
                raise CompileError(
                    f"`dim {sort} = {width}` would be ignored, "
                    f"since `{name}` gives `{sort}` the width {module.widths[sort]}",
                    spec.at,
                    "remove that line, or make the two agree",
                )


def open_sorts(signature: Signature) -> list[str]:
    """The data sorts that list no vocabulary."""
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
            raise KanlogError(
                f"{min(taken)} is a built-in function, so no layer can have this name"
            )
        #: The file's encoders and decoders that are not built, and neither are the losses on them.
        self.left_out = list(left_out)
        declarations = without(declarations, left_out)
        self.source = declarations.text
        self.signatures = declarations.signatures
        self._exported_names = declarations.exports
        self.vocabularies = {sort: list(words) for sort, words in (vocabularies or {}).items()}
        known = [sort for signature in self.signatures.values() for sort in open_sorts(signature)]
        if unknown := self.vocabularies.keys() - known:
            sort = min(unknown)
            cause = f"{sort} is not a data sort with an open vocabulary"
            raise KanlogError(cause, hint=did_you_mean(sort, known))
        self.namespace = names = Namespace(supplied=dict(layers or {}))
        self.encoders = Named({n: _encoder(s, names) for n, s in declarations.encoders.items()})
        self.decoders = Named({n: self._decoder(s) for n, s in declarations.decoders.items()})
        self._pair_defaults(declarations)
        # Give the caller's words their rows now, rather than when training first meets them.
        for encoder in self.encoders.values():
            for sort in open_sorts(encoder.signature):
                encoder.embeddings[sort].rows(self.vocabularies.get(sort, []), grow=True)
        self.deductions = Named(
            {n: Deduction(s, names) for n, s in declarations.deductions.items()}
        )
        self.programs = Named(
            {n: ProbabilisticProgram(s, names) for n, s in declarations.programs.items()}
        )
        self.all_losses = Losses(declarations.losses.values(), names)
        for deduction in self.deductions.values():
            deduction.new_step = self.step
        for group in (self.encoders, self.decoders, self.deductions, self.programs):
            names.declarations.update(group.items())

    @property
    def losses(self) -> Losses | None:
        """The file's losses, or None if it has none."""
        return self.all_losses if self.all_losses.entries else None

    def step(self, each: Each | None = None, **names: object) -> Step:
        """A scope in which losses fire by themselves, and see `names`. See `Step`.

        The names in `each` have a value for each example, as in `each={"label": labels}`.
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

    def _pair_defaults(self, declarations: Declarations) -> None:
        """Pair each all-default decoder with the first such encoder of its signature and widths."""
        unpaired = [
            self.decoders[name]
            for name, spec in declarations.decoders.items()
            if not (spec.heads or spec.inverts or spec.memory)
        ]
        for name, spec in declarations.encoders.items():
            encoder = self.encoders[name]
            fitting = [
                decoder
                for decoder in unpaired
                if decoder.signature is encoder.signature and decoder.widths == encoder.widths
            ]
            if fitting and not (spec.factory or spec.rules):
                # Sets their weights so that decoding starts out nearly undoing encoding.
                start_as_inverses(encoder, fitting, has_task=self._has_task(name, declarations))
                unpaired = [decoder for decoder in unpaired if decoder not in fitting]

    @staticmethod
    def _has_task(encoder: str, declarations: Declarations) -> bool:
        """Whether a loss on the encoder asks something else of its codes than to be decoded."""
        return any(
            (loss.attachment_kind, loss.target) == ("encoder", encoder)
            and names_in(loss.body).isdisjoint(declarations.decoders)
            for loss in declarations.losses.values()
        )

    def _decoder(self, spec: DecoderSpec) -> Decoder:
        signature = spec.signature
        heads: Heads
        if spec.inverts is None:
            widths = all_widths(signature, spec.widths)
            heads = WrittenHeads(signature, widths, spec.heads, self.namespace)
        elif isinstance(encoder := self.encoders[spec.inverts], RoleBindingEncoder):
            heads = InverseHeads(encoder)
        else:
            cause = f"`{spec.inverts}` cannot be inverted"
            raise CompileError(cause, spec.inverts.at, "it needs `factory=role_binding`")
        given = {s: self.vocabularies[s] for s in open_sorts(signature) if s in self.vocabularies}
        return Decoder(signature, heads.widths, spec.depth, given, heads, memory=spec.memory)


def _encoder(spec: EncoderSpec, names: Namespace) -> Encoder:
    if spec.factory is not None:
        return _from_factory(spec, spec.factory)
    signature = spec.signature
    widths = all_widths(signature, spec.widths)
    rules = {
        name: WrittenRule(rule, widths[signature.operations[name].result], names)
        for name, rule in spec.rules.items()
    }
    variables = {
        # `sorts` are the variable's, and its annotation's or None.
        sorts: WrittenVariable(rule, widths[sorts[0]], names)
        for sorts, rule in spec.var_inits.items()
    }
    graph = _message_passing(spec, widths, names) if signature.vertex_kinds else None
    return Encoder(signature, widths, rules, variables, graph=graph)


def _message_passing(spec: EncoderSpec, widths: dict[str, int], names: Namespace) -> MessagePassing:
    rules: dict[tuple[str, str], nn.Module] = {}
    for (stage, kind), rule in spec.graph_rules.items():
        if stage == "init":
            rules[stage, kind] = written_graph_rules.WrittenInit(rule, names, widths[kind])
        elif stage == "message":
            rules[stage, kind] = written_graph_rules.WrittenMessage(rule, names)
        else:
            rules[stage, kind] = written_graph_rules.WrittenUpdate(rule, names)
    # A written body, or the name of a pool such as "mean", or neither.
    readout = written_graph_rules.WrittenReadout(spec.readout, names) if spec.readout else spec.pool
    iterations = DEFAULT_ITERATIONS if spec.iterations is None else spec.iterations
    aggregate = spec.aggregate or "mean"
    return MessagePassing(spec.signature, widths, iterations, rules, readout or "mean", aggregate)


def _from_factory(spec: EncoderSpec, name: tree.Name) -> Encoder:
    if name not in FACTORIES:
        hint = did_you_mean(name, FACTORIES) or f"there are {', '.join(FACTORIES)}"
        raise CompileError(f"unknown factory `{name}`", name.at, hint)
    signature, options = _with_widths(spec.signature, spec.widths), spec.options
    try:
        # Only checks that the factory takes these options.
        inspect.signature(FACTORIES[name]).bind(signature, **options)
    except TypeError as error:
        raise CompileError(f"{name}: {error}", name.at) from None
    try:
        return FACTORIES[name](signature, **options)
    except SourceError:
        raise
    except KanlogError as error:
        raise CompileError(f"{name}: {error.cause}", name.at, error.hint) from None


def _with_widths(signature: Signature, widths: Mapping[str, int]) -> Signature:
    """The signature as if it declared these widths, which is how a factory hears of them."""
    sorts, kinds = (
        {name: replace(sort, dim=widths.get(name, sort.dim)) for name, sort in group.items()}
        for group in (signature.sorts, signature.vertex_kinds)
    )
    resized = replace(signature, sorts=sorts, vertex_kinds=kinds)
    return signature if resized == signature else resized
