"""How a default encoder and a default decoder start, when one file declares both.

Left to themselves, the two learn each word only in the places where training shows it. So the pair
starts out as nearly inverse maps that treat all words and all places alike:

- Each rule is linear, with an orthogonal matrix for each argument, and `factor` is its transpose.
- Each word has a vector of one length, and all the words of a sort lie in a small subspace. A code
  then has room for many words, and a map that carries some words of a sort carries them all.
- `primitive` scores a word by its likeness to that vector. It is not trained, since training would
  teach it never to give the words that the training terms lack.

An encoder's rule makes a node's vector from its arguments', and the root's is the term's code. A
decoder's `factor` head splits a node's vector into its arguments', and `primitive` picks a word.
"""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from qvr_bridge.nn.base.layers import BoundedLinear, LearnedVector, Named, Network
from qvr_bridge.nn.decoder.decoder import Decoder
from qvr_bridge.nn.encoder.encoder import Encoder
from qvr_bridge.nn.encoder.term_rules import DefaultRule
from qvr_bridge.nn.pairs import names_in
from qvr_bridge.resolver.declarations import Declarations


class LinearAndNetwork(nn.Module):
    """A linear rule, plus a network with a hidden layer whose output starts at zero."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear
        self.correction = Network(linear.in_features, linear.out_features)
        nn.init.zeros_(self.correction.output.weight)
        nn.init.zeros_(self.correction.output.bias)

    def forward(self, arguments: Tensor) -> Tensor:
        result: Tensor = self.linear(arguments) + self.correction(arguments)
        return result


def start_default_pairs(
    declarations: Declarations, encoders: Named[Encoder], decoders: Named[Decoder]
) -> None:
    """Pair each default decoder with the first default encoder of its signature and widths.

    A declaration is a default one if the file writes no rule or head for it, and gives it none of
    the options `factory`, `inverts` and `memory`. One encoder may get several decoders.
    """
    unpaired = [
        decoders[name]
        for name, spec in declarations.decoders.items()
        if not (spec.heads or spec.inverts or spec.memory)
    ]
    for name, spec in declarations.encoders.items():
        encoder, is_default = encoders[name], not (spec.factory or spec.rules)
        partners = [
            decoder
            for decoder in unpaired
            if decoder.signature is encoder.signature and decoder.widths == encoder.widths
        ]
        if is_default and partners:
            _start_as_inverses(encoder, partners, has_task=_has_task(name, declarations))
            unpaired = [decoder for decoder in unpaired if decoder not in partners]


def _has_task(encoder: str, declarations: Declarations) -> bool:
    """Whether the encoder has a task besides being decoded: a loss on it that names no decoder."""
    return any(
        (loss.attachment_kind, loss.target) == ("encoder", encoder)
        and names_in(loss.body).isdisjoint(declarations.decoders)
        for loss in declarations.losses.values()
    )


@torch.no_grad()
def _start_as_inverses(encoder: Encoder, decoders: Sequence[Decoder], *, has_task: bool) -> None:
    """Set the weights of an encoder and its decoders, which have only default rules and heads.

    If the encoder `has_task` besides being decoded, linear rules may not suffice. Its rules then
    keep a hidden layer too, which makes them slower. A `BoundedLinear` is a linear layer that first
    scales down a huge input, so that deep terms do not overflow.
    """
    for name, operation in encoder.signature.operations.items():
        rule, width = encoder.rules[name], encoder.widths[operation.result]
        assert isinstance(rule, DefaultRule)
        if not operation.arguments:
            # A constant's vector, whose entries have variance 1.
            rule.network = LearnedVector(width, 1.0)
            continue
        blocks = [_orthogonal(width, encoder.widths[sort]) for sort in operation.arguments]
        weight = torch.cat(blocks, 1)  # (width, the arguments' widths together)
        linear = _with_weight(BoundedLinear(weight.shape[1], width), weight)
        rule.network = LinearAndNetwork(linear) if has_task else linear
        for decoder in decoders:
            _with_weight(decoder.factor[name], weight.T)

    for sort, words in decoders[0].vocabularies.items():
        table = encoder.embeddings[sort]
        vectors = _word_vectors(len(words), table.width)
        table.assign(words, vectors * table.width**0.5)  # so that the entries have variance 1
        for decoder in decoders:
            _with_weight(decoder.primitive[sort], vectors).requires_grad_(False)


def is_linear(encoder: Encoder) -> bool:
    """Whether an encoder has linear rules, as one does that was paired with a decoder."""
    return any(isinstance(module, BoundedLinear) for module in encoder.modules())


def _with_weight(layer: nn.Module, weight: Tensor) -> nn.Linear:
    assert isinstance(layer, nn.Linear)
    layer.weight.copy_(weight)
    layer.bias.zero_()
    return layer


def _orthogonal(rows: int, columns: int) -> Tensor:
    return nn.init.orthogonal_(torch.empty(rows, columns))


def _word_vectors(count: int, width: int) -> Tensor:
    """Unit vectors that are far apart, in a subspace with about log2(count) dimensions.

    Each word gets a number at random. Its bits and their parity, as +1 and -1, differ from any
    other word's in at least two places.
    """
    bits = max(1, (count - 1).bit_length())
    # No room for the subspace, so the directions are random.
    if bits + 1 > width:
        return nn.functional.normalize(torch.randn(count, width))
    numbers = torch.randperm(2**bits)[:count]
    binary_digits = (numbers[:, None] >> torch.arange(bits)) & 1  # (count, bits)
    signs = 1.0 - 2.0 * binary_digits
    corners = torch.cat([signs, signs.prod(1, keepdim=True)], 1)
    return nn.functional.normalize(corners) @ _orthogonal(bits + 1, width)
