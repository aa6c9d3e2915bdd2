"""Which declarations of a file one encoder and its decoder need.

`kanlog-qvr train` builds only those, since the weights of a file's other pairs can take a gigabyte.

A .qvr file declares encoders, decoders, programs, deductions and losses, whose expressions may call
one another by name. An encoder or decoder is needed if it is in the pair, is exported, is named by
a program or a deduction, or is named by a loss that names the pair. So is whatever a needed one
calls, and the encoder that a needed decoder inverts (`inverts=`), since it holds the weights.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from qvr_bridge.nn.bodies.interpreter import walk
from qvr_bridge.resolver.declarations import Declarations, LossSpec
from qvr_bridge.syntax import tree


def unused_by(declarations: Declarations, encoder: str, decoder: str | None) -> list[str]:
    """The encoders and decoders that nothing leads to, from this pair or from its losses."""
    pair = {encoder} if decoder is None else {encoder, decoder}
    needed = {*pair, *declarations.exports, *names_in(*declarations.programs.values())}
    needed |= {spec.encoder for spec in declarations.deductions.values() if spec.encoder}
    for loss in declarations.losses.values():
        if _named_by(loss) & pair:
            needed |= _named_by(loss)

    uses = _uses(declarations)
    to_follow = list(needed)
    while to_follow:
        newly_needed = uses.get(to_follow.pop(), set()) - needed
        needed |= newly_needed
        to_follow += newly_needed
    return [name for name in uses if name not in needed]


def without(declarations: Declarations, left_out: Collection[str]) -> Declarations:
    """The file less these encoders and decoders, and the losses that name any of them."""
    encoders, decoders, losses = declarations.encoders, declarations.decoders, declarations.losses
    return replace(
        declarations,
        encoders={name: spec for name, spec in encoders.items() if name not in left_out},
        decoders={name: spec for name, spec in decoders.items() if name not in left_out},
        losses={
            name: loss for name, loss in losses.items() if _named_by(loss).isdisjoint(left_out)
        },
    )


def names_in(*roots: tree.Node) -> set[str]:
    """The names that these pieces of the syntax tree call or read."""
    nodes = walk(*roots)
    called = (node.function for node in nodes if isinstance(node, tree.Call))
    return {*called, *(node.name for node in nodes if isinstance(node, tree.Variable))}


def _uses(declarations: Declarations) -> dict[str, set[str]]:
    """For each encoder and then each decoder, the names that its declaration mentions."""
    uses = {}
    for name, encoder in declarations.encoders.items():
        rules = *encoder.rules.values(), *encoder.var_inits.values(), *encoder.graph_rules.values()
        uses[name] = names_in(*rules)
        if encoder.readout:
            uses[name] |= names_in(encoder.readout)
    for name, decoder in declarations.decoders.items():
        uses[name] = names_in(*decoder.heads.values())
        if decoder.inverts:
            uses[name].add(decoder.inverts)
    return uses


def _named_by(loss: LossSpec) -> set[str]:
    """The names in a loss's expressions, and the encoder or decoder that it is attached to."""
    names = names_in(loss.weight, loss.body)
    if loss.target and loss.attachment_kind in ("encoder", "decoder"):
        names.add(loss.target)
    return names
