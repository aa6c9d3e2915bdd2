"""Which declarations of a file one encoder and its decoder need.

`kanlog-qvr train` builds only those, since the weights of a file's other pairs can take a gigabyte.

A declaration is needed if it is in the pair, is exported, is named by a program or a deduction, or
is named by a loss that names the pair. So is whatever a needed one calls or inverts.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from qvr_bridge.nn.bodies.interpreter import walk
from qvr_bridge.resolver.declarations import Declarations, LossSpec
from qvr_bridge.syntax import tree


def unused_by(module: Declarations, encoder: str, decoder: str | None) -> list[str]:
    """The encoders and decoders that nothing leads to, from this pair or from its losses."""
    # The names that each encoder and decoder mentions. None, for "no name", matches nothing.
    uses: dict[str | None, set[str | None]] = {}
    for name, spec in module.encoders.items():
        graph = [*spec.graph_rules.values(), *filter(None, [spec.readout])]
        uses[name] = names_in(*spec.rules.values(), *spec.var_inits.values(), *graph)
    for name, decoder_spec in module.decoders.items():
        uses[name] = names_in(*decoder_spec.heads.values()) | {decoder_spec.inverts}
    pair = {encoder, decoder} & uses.keys()
    needed = {*pair, *module.exports, *names_in(*module.programs.values())}
    needed |= {deduction.encoder for deduction in module.deductions.values()}
    for loss in module.losses.values():
        if _named_by(loss) & pair:
            needed |= _named_by(loss)
    # Follow the uses until they lead to nothing new.
    while further := {used for name in needed & uses.keys() for used in uses[name]} - needed:
        needed |= further
    return [name for name in (*module.encoders, *module.decoders) if name not in needed]


def without(module: Declarations, names: Collection[str]) -> Declarations:
    """The file less these encoders and decoders, and the losses that name any of them."""
    return replace(
        module,
        encoders={name: spec for name, spec in module.encoders.items() if name not in names},
        decoders={name: spec for name, spec in module.decoders.items() if name not in names},
        losses={n: loss for n, loss in module.losses.items() if _named_by(loss).isdisjoint(names)},
    )


def _named_by(loss: LossSpec) -> set[str | None]:
    """The names in a loss's expressions, and the encoder or decoder that it is attached to."""
    site = loss.target if loss.attachment_kind in ("encoder", "decoder") else None
    return names_in(loss.weight, loss.body) | {site}


def names_in(*roots: tree.Node) -> set[str | None]:
    """The names that these expressions call or read."""
    nodes = walk(*roots)
    called = (node.function for node in nodes if isinstance(node, tree.Call))
    return {*called, *(node.name for node in nodes if isinstance(node, tree.Variable))}
