"""The torch module of each encoder and decoder that a .qvr file declares.

The resolver has checked the file, and gives a *spec* for each declaration. An encoder turns terms
or graphs into vectors, by a *rule* for each operation or stage. A decoder turns vectors into terms,
by its *heads*. The file may write out any of these as an expression, and the rest are learned
defaults. The expressions find layers and other declarations in one shared `Namespace`.

Two options define a whole declaration instead: `factory=NAME` names a Python function that builds
an encoder, and `inverts=ENCODER` makes a decoder that undoes one.
"""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import replace

from torch import nn

from logic.errors import KanlogError, did_you_mean
from qvr_bridge.checking.checker import Signature
from qvr_bridge.errors import CompileError, SourceError
from qvr_bridge.nn.base.layers import Named
from qvr_bridge.nn.base.widths import all_widths
from qvr_bridge.nn.bodies.namespace import Namespace
from qvr_bridge.nn.decoder.decoder import Decoder
from qvr_bridge.nn.decoder.heads import Heads
from qvr_bridge.nn.decoder.written_heads import WrittenHeads
from qvr_bridge.nn.encoder.encoder import Encoder
from qvr_bridge.nn.encoder.graph import DEFAULT_ITERATIONS, MessagePassing
from qvr_bridge.nn.encoder.term_rules import WrittenRule, WrittenVariable
from qvr_bridge.nn.encoder.written_graph_rules import (
    WrittenInit,
    WrittenMessage,
    WrittenReadout,
    WrittenUpdate,
)
from qvr_bridge.nn.factories import FACTORIES
from qvr_bridge.nn.role_binding import InverseHeads, RoleBindingEncoder
from qvr_bridge.resolver.declarations import DecoderSpec, EncoderSpec
from qvr_bridge.signature import Sort
from qvr_bridge.syntax import tree
from qvr_bridge.terms import Word


def build_encoder(spec: EncoderSpec, namespace: Namespace) -> Encoder:
    if spec.factory is not None:
        return _from_factory(spec, spec.factory)
    signature = spec.signature
    widths = all_widths(signature, spec.widths)
    rules = {
        name: WrittenRule(rule, widths[signature.operations[name].result], namespace)
        for name, rule in spec.rules.items()
    }
    # By the sort of a bound variable, and that of its annotation (such as its type) or None.
    variables = {
        (sort, annotation): WrittenVariable(rule, widths[sort], namespace)
        for (sort, annotation), rule in spec.var_inits.items()
    }
    graph = _message_passing(spec, widths, namespace) if signature.vertex_kinds else None
    return Encoder(signature, widths, rules, variables, graph=graph)


def build_decoder(
    spec: DecoderSpec,
    namespace: Namespace,
    encoders: Named[Encoder],
    vocabularies: Mapping[str, Iterable[Word]],
) -> Decoder:
    """`vocabularies` has the words of those of the decoder's sorts that list none in the file."""
    signature = spec.signature
    heads: Heads
    if spec.inverts is None:
        heads = WrittenHeads(signature, all_widths(signature, spec.widths), spec.heads, namespace)
    elif isinstance(encoder := encoders[spec.inverts], RoleBindingEncoder):
        heads = InverseHeads(encoder)
    else:
        cause = f"`{spec.inverts}` cannot be inverted"
        raise CompileError(cause, spec.inverts.at, "it needs `factory=role_binding`")
    return Decoder(signature, heads.widths, spec.depth, vocabularies, heads, memory=spec.memory)


def refuse_ignored_widths(spec: EncoderSpec | DecoderSpec, built: Encoder | Decoder) -> None:
    """Refuse a line `dim SORT = WIDTH` that a factory or `inverts=` has overruled."""
    sorts = {**spec.signature.vertex_kinds, **spec.signature.sorts}
    for sort, width in spec.widths.items():
        # The spec has the signature's widths too, and those may be overruled.
        is_from_dim_line = width != sorts[sort].dim
        if is_from_dim_line and built.widths.get(sort, width) != width:
            raise CompileError(
                f"`dim {sort} = {width}` would be ignored, "
                f"since `{spec.name}` gives `{sort}` the width {built.widths[sort]}",
                spec.at,
                "remove that line, or make the two agree",
            )


def _message_passing(
    spec: EncoderSpec, widths: dict[str, int], namespace: Namespace
) -> MessagePassing:
    """The part of an encoder that encodes graphs."""
    rules: dict[tuple[str, str], nn.Module] = {}  # by stage, and by kind of vertex or edge
    for (stage, kind), rule in spec.graph_rules.items():
        if stage == "init":
            rules[stage, kind] = WrittenInit(rule, namespace, widths[kind])
        elif stage == "message":
            rules[stage, kind] = WrittenMessage(rule, namespace)
        else:
            rules[stage, kind] = WrittenUpdate(rule, namespace)
    return MessagePassing(
        spec.signature,
        widths,
        DEFAULT_ITERATIONS if spec.iterations is None else spec.iterations,
        rules,
        readout=WrittenReadout(spec.readout, namespace) if spec.readout else (spec.pool or "mean"),
        aggregate=spec.aggregate or "mean",
    )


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
    except SourceError:  # it has a place in the file already
        raise
    except KanlogError as error:
        raise CompileError(f"{name}: {error.cause}", name.at, error.hint) from None


def _with_widths(signature: Signature, widths: Mapping[str, int]) -> Signature:
    """The signature as if it declared these widths, which is how a factory hears of them."""

    def with_dims(sorts: Mapping[str, Sort]) -> dict[str, Sort]:
        return {name: replace(sort, dim=widths.get(name, sort.dim)) for name, sort in sorts.items()}

    resized = replace(
        signature, sorts=with_dims(signature.sorts), vertex_kinds=with_dims(signature.vertex_kinds)
    )
    # The original has a checker that remembers its verdicts, so it is kept if nothing differs.
    return signature if resized == signature else resized
