"""The networks of checkpoint formats 1 and 2, which keep giving the same codes and terms.

They differ from today's defaults in these ways:

- Every default rule of an encoder had a hidden layer, and every word head was trained.
- A decoder never gave a variable of a data or index sort.
- A decoder had no `binder_select` for a data sort, and a learned one for every other sort.
- A decoder with `inverts=` stored its encoder's tables again, under its own names.

To load one, a model is built with today's defaults, and these parts are then swapped back so that
the old weights fit. Among a decoder's heads, `primitive` picks words, `structure` picks an
operation or a variable, and `select` (`binder_select`) picks which variable. An object sort holds
operations, a data sort words, and an index sort pointers to variables.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from torch import nn

from qvr_bridge.nn.base.layers import BoundedLinear, Network
from qvr_bridge.nn.base.modules import Declared, borrowed_modules
from qvr_bridge.nn.decoder.decoder import Decoder
from qvr_bridge.nn.decoder.heads import Heads
from qvr_bridge.nn.decoder.variables import ContextSelect
from qvr_bridge.nn.encoder.encoder import Encoder
from qvr_bridge.nn.encoder.term_rules import DefaultRule


def names_of_old_networks(module: nn.Module) -> list[str]:
    """The parts that `restore_old_networks` has changed, which a new checkpoint must name."""
    parts = module.named_modules()
    return [name for name, part in parts if isinstance(part, Declared) and part.has_old_networks]


def restore_old_networks(module: nn.Module, names: Collection[str] | None) -> None:
    """Change the encoders and decoders of these names, or else all, so that old weights fit."""
    for name, part in list(module.named_modules()):
        if isinstance(part, Encoder | Decoder) and (names is None or name in names):
            if isinstance(part, Encoder):
                _restore_encoder(part)
            elif not part.has_old_networks:
                _restore_decoder(part)
            part.has_old_networks = True


def _restore_encoder(encoder: Encoder) -> None:
    for rule in encoder.rules.values():
        if isinstance(rule, DefaultRule):
            for layer in rule.network.modules():
                # Today's linear rule, which an encoder has when it is paired with a decoder.
                if isinstance(layer, BoundedLinear):
                    rule.network = Network(layer.in_features, layer.out_features).to(encoder.like)


def _restore_decoder(decoder: Decoder) -> None:
    decoder.primitive.requires_grad_(True)
    heads = Heads(decoder.signature, decoder.widths)
    for name, sort in decoder.signature.sorts.items():
        if sort.kind != "object":
            del decoder.structure[name]
        if sort.kind == "data":
            del decoder.select[name]
        elif isinstance(decoder.select[name], ContextSelect):  # today's head with no weights
            decoder.select[name] = heads.learned_select(name).to(decoder.like)


def load_borrowed(module: nn.Module, state: dict[str, Any]) -> None:
    """Take out of an old state what is stored under a borrower's name, and load it.

    A borrower is a part that uses a module which another owns, as a decoder with `inverts=` does.
    """
    for path, borrowed in borrowed_modules(module):
        prefix = f"{path}."
        if names := [name for name in state if name.startswith(prefix)]:
            borrowed.load_state_dict({name.removeprefix(prefix): state.pop(name) for name in names})
