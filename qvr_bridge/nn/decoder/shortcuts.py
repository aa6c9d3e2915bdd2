"""Two faster ways to the logits of words, which give the same distribution.

The plain way has two heads. `factor` turns a node's vector into those of its arguments, end to end,
and `primitive` turns an argument's vector into a logit for each word of its sort.

`Blocks` takes a large vocabulary a block at a time, so that its logits stay in the cache. To choose
a word is to choose a block, and then a word in it. If a block's logit is the logsumexp of its
words', the distribution is the same. If it is their maximum, the likeliest word is the same.

`Factor` leaves out the words' vectors, which only `primitive` reads. If it and `factor` are linear,
their product leads from the parent straight to the logits.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeGuard

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from qvr_bridge.nn.base.layers import BoundedLinear, bounded, is_plain
from qvr_bridge.nn.base.transforms import transforming
from qvr_bridge.nn.decoder.request import Request
from qvr_bridge.signature import Operation

#: A vocabulary of more than `LARGE` words is cut into blocks of `BLOCK`, for `ROWS` at a time.
LARGE, BLOCK, ROWS = 2**15, 512, 2048

VectorMap = Callable[[Tensor], Tensor]


def is_large(head: object) -> TypeGuard[nn.Linear]:
    """Whether a `primitive` head is the default one, and is to be cut into blocks."""
    return is_plain(head) and head.out_features > LARGE


class Blocks:
    """A linear head as one head for each block of `size` words. It lasts for one call."""

    def __init__(self, head: nn.Linear) -> None:
        self.size = BLOCK
        parts = zip(head.weight.split(BLOCK), head.bias.split(BLOCK), strict=True)  # type: ignore[no-untyped-call]
        self.heads: list[VectorMap] = [
            partial(functional.linear, weight=w, bias=b) for w, b in parts
        ]

    def logits(self, vectors: Tensor, greedy: bool) -> Tensor:
        """A logit for each block: its words' maximum if `greedy`, and else their logsumexp."""
        recompute = torch.is_grad_enabled() and not transforming()
        of_block = _maximum if greedy else _recomputed if recompute else _logsumexp
        parts = []
        for some in torch.split(vectors, ROWS):
            # Filled in place: small results kept between the large ones would fragment the heap.
            parts.append(logits := some.new_empty(len(some), len(self.heads)))
            for number, head in enumerate(self.heads):
                logits[:, number] = of_block(head, some)
        return torch.cat(parts)


def _maximum(head: VectorMap, vectors: Tensor) -> Tensor:
    return head(vectors).amax(1)


def _logsumexp(head: VectorMap, vectors: Tensor) -> Tensor:
    return head(vectors).logsumexp(1)


def _recomputed(head: VectorMap, vectors: Tensor) -> Tensor:
    """The same, keeping no logits for the gradient: they would take words times vocabulary."""
    result: Tensor = checkpoint(
        _logsumexp, head, vectors, use_reentrant=False, preserve_rng_state=False
    )
    return result


class Factor:
    """An operation's `factor` head, less the arguments that go straight to their words' logits.

    `children` gives the vectors of the other arguments, those in `slots`, end to end. It lasts for
    one call.
    """

    def __init__(self, request: Request, operation: Operation) -> None:
        decoder = request.decoder
        head: Any = decoder.factor[operation.name]
        widths = [decoder.widths[sort] for sort in operation.arguments]
        may_be_variables = decoder.signature.bound_sorts.union(request.context.sorts)
        self._words: dict[int, Any] = {}  # the `primitive` head of each slot that is left out
        for slot, sort in enumerate(operation.arguments):
            words = decoder.primitive.get(sort)
            # `is_plain`: exactly that class of layer, with no hook. Only data sorts have `words`.
            is_linear = is_plain(head, BoundedLinear) and is_plain(words) and not is_large(words)
            # A slot before `first_scoped` annotates a variable, which is known by that vector. And
            # where a variable may stand for a word, the vector decides between them.
            vector_is_read = slot < operation.first_scoped or sort in may_be_variables
            if is_linear and not vector_is_read:
                self._words[slot] = words
        self.slots = [slot for slot in range(len(widths)) if slot not in self._words]
        self.widths = [widths[slot] for slot in self.slots]
        self.children: VectorMap = partial(request.factor, operation)
        if self._words:
            self._weights, self._biases = head.weight.split(widths), head.bias.split(widths)
        if self._words and self.slots:
            weight = torch.cat([self._weights[slot] for slot in self.slots])
            bias = torch.cat([self._biases[slot] for slot in self.slots])
            self.children = lambda vectors: functional.linear(bounded(vectors), weight, bias)

    def word_logits(self, vectors: Tensor, slot: int) -> Tensor:
        """The logits of the words in a slot that is left out, from their parents' vectors."""
        words = self._words[slot]
        # words(W x + b) = x W' words.weight' + words(b), with ' for the transpose.
        product = torch.linalg.multi_dot([bounded(vectors), self._weights[slot].T, words.weight.T])
        logits: Tensor = product + words(self._biases[slot])
        return logits
