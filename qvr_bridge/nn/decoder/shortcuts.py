"""Two faster ways to the logits of words, which give the same distribution.

The plain way has two small networks, or *heads*. `factor` turns a node's vector into those of its
arguments, end to end. `primitive` turns an argument's vector into a logit for each word.

`WordBlocks` takes a large vocabulary a block at a time, so that its logits stay in the cache. To
choose a word is to choose a block, and then a word in it. If a block's logit is the logsumexp of
its words', the distribution is the same. If it is their maximum, the likeliest word is the same.
With 100,000 words, this saves 30% of the time of sampling, and the gradient needs far less memory.

`FusedFactor` leaves out the words' vectors, which only `primitive` reads. If both heads are linear,
their product leads from the parent straight to the logits. For lists of 50 words at width 256, this
saves a third of the time of scoring with gradients.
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

LARGE = 2**15  # a vocabulary of more words is cut into blocks
BLOCK = 512  # words in a block
ROWS = 2048  # nodes whose logits for one block are computed together

VectorMap = Callable[[Tensor], Tensor]


def is_large(head: object) -> TypeGuard[nn.Linear]:
    """Whether a `primitive` head is a bare linear layer that is to be cut into blocks."""
    return is_plain(head) and head.out_features > LARGE


class WordBlocks:
    """A linear head as one head for each block of `size` words. It lasts for one call."""

    def __init__(self, head: nn.Linear) -> None:
        self.size = BLOCK
        parts = zip(head.weight.split(BLOCK), head.bias.split(BLOCK), strict=True)  # type: ignore[no-untyped-call]
        self.heads: list[VectorMap] = [
            partial(functional.linear, weight=w, bias=b) for w, b in parts
        ]

    def logits(self, vectors: Tensor, greedy: bool) -> Tensor:
        """A logit for each block: its words' maximum if `greedy`, and else their logsumexp."""
        if greedy:
            block_logit = _maximum
        elif torch.is_grad_enabled() and not transforming():  # torch.func cannot recompute
            block_logit = _recomputed
        else:
            block_logit = _logsumexp
        parts = []
        for rows in torch.split(vectors, ROWS):
            # Filled in place: small results kept between the large ones would fragment the heap.
            logits = rows.new_empty(len(rows), len(self.heads))
            for block, head in enumerate(self.heads):
                logits[:, block] = block_logit(head, rows)
            parts.append(logits)
        return torch.cat(parts)


def _maximum(head: VectorMap, vectors: Tensor) -> Tensor:
    return head(vectors).amax(1)


def _logsumexp(head: VectorMap, vectors: Tensor) -> Tensor:
    return head(vectors).logsumexp(1)


def _recomputed(head: VectorMap, vectors: Tensor) -> Tensor:
    """`_logsumexp`, keeping no logits for the gradient: they would take words times vocabulary."""
    result: Tensor = checkpoint(
        _logsumexp, head, vectors, use_reentrant=False, preserve_rng_state=False
    )
    return result


class FusedFactor:
    """An operation's `factor` head, which skips the vectors of words where it can.

    An argument's place is its *slot*. For `Play(note, tune)`, `word_logits` scores the word in slot
    0, and `children` gives vectors only for the `kept_slots`, here [1]. It lasts for one call.
    """

    def __init__(self, request: Request, operation: Operation) -> None:
        self._request = request
        self._operation = operation
        self._word_heads = _fusible_word_heads(request, operation)
        widths = [request.decoder.widths[sort] for sort in operation.arguments]
        self.kept_slots = [slot for slot in range(len(widths)) if slot not in self._word_heads]
        self.kept_widths = [widths[slot] for slot in self.kept_slots]
        if self._word_heads:
            head: Any = request.decoder.factor[operation.name]
            # The rows of the head's weight and bias that give each slot's vector.
            self._weights, self._biases = head.weight.split(widths), head.bias.split(widths)
            if self.kept_slots:
                self._kept_weight = torch.cat([self._weights[slot] for slot in self.kept_slots])
                self._kept_bias = torch.cat([self._biases[slot] for slot in self.kept_slots])

    def children(self, parents: Tensor) -> Tensor:
        """For each parent's vector, those of its arguments in the kept slots, end to end."""
        if not self._word_heads:
            return self._request.factor(self._operation, parents)
        # `bounded` scales down huge vectors, as the head itself would.
        return functional.linear(bounded(parents), self._kept_weight, self._kept_bias)

    def word_logits(self, parents: Tensor, slot: int) -> Tensor:
        """For each parent's vector, the logits of the word in a slot that is not kept."""
        word_head, weight, bias = self._word_heads[slot], self._weights[slot], self._biases[slot]
        # This is word_head(parents @ weight.T + bias). `multi_dot` picks the cheaper bracketing.
        product = torch.linalg.multi_dot([bounded(parents), weight.T, word_head.weight.T])
        logits: Tensor = product + word_head(bias)
        return logits


def _fusible_word_heads(request: Request, operation: Operation) -> dict[int, nn.Linear]:
    """By slot, the `primitive` head of each argument whose vector can be skipped."""
    decoder = request.decoder
    # `is_plain`: the layer is of exactly that class and has no hook, so it is just its weights.
    if not is_plain(decoder.factor[operation.name], BoundedLinear):
        return {}
    sorts_of_variables = decoder.signature.bound_sorts.union(request.context.sorts)
    word_heads = {}
    for slot, sort in enumerate(operation.arguments):
        word_head = decoder.primitive.get(sort)  # None unless the sort has words
        # In these two cases the vector is read for more than its word.
        annotates_a_variable = slot < operation.first_scoped  # which is known by this vector
        may_be_a_variable = sort in sorts_of_variables  # and this vector decides whether it is
        vector_is_needed = annotates_a_variable or may_be_a_variable
        if is_plain(word_head) and not is_large(word_head) and not vector_is_needed:
            word_heads[slot] = word_head
    return word_heads
