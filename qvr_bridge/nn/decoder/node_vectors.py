"""The vector that a decoder gives each node of some given terms.

A root's vector is its term's *code*. Each operation has a `factor` head, a small network that turns
a node's vector into those of its arguments. So vectors are handed down the terms, in one call for
many nodes with the same operation. If the decoder has a *memory*, such as a sentence, each new
vector also attends to that.

The terms are a `TermBatch`, which numbers all their nodes, and has arrays by node. `symbol` is the
node's operation, and is negative at a word or a variable. `slot` is its place among the arguments
of its `parent`, and `owner` is its term. `height` is 0 at a constant, and more at a parent than
below it. `children` lists every node but the roots, so that node n's argument in slot s is
`children[first_child[n] + s]`.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from qvr_bridge.nn.base.arrays import Ints, groups, in_parts
from qvr_bridge.nn.base.batch import TermBatch
from qvr_bridge.nn.base.store import Store
from qvr_bridge.nn.decoder.request import Request
from qvr_bridge.nn.decoder.shortcuts import FusedFactor


class NodeVectors:
    """The vectors of a batch's nodes, whose terms grow from the request's codes, one from each.

    A word may have no vector: a `FusedFactor` goes from its parent's straight to its logits.
    """

    def __init__(self, request: Request, batch: TermBatch) -> None:
        self._request = request
        self._batch = batch
        self._store = Store(len(batch.symbol), request.codes)
        self._store.put(batch.roots, request.attended(request.codes, batch.owner[batch.roots]))
        self._factors: dict[int, FusedFactor] = {}  # by symbol; with a memory there are none
        if request.memory is None:
            self._hand_down()
        else:
            self._hand_down_with_memory()

    def of(self, nodes: Ints) -> Tensor:
        """A matrix with the vector of each of these nodes, which have one width."""
        return self._store.get(nodes)

    def word_logits(self, sort: str, leaves: Ints) -> Iterator[tuple[Ints, Tensor]]:
        """Some places in `leaves` at a time, with a logit for each word of their sort."""
        request, batch = self._request, self._batch
        columns = max(len(request.words(sort)), request.decoder.widths[sort])
        for factor, places in self._by_fused_factor(leaves):
            for part in in_parts(places, columns):
                nodes = leaves[part]
                if factor is None:
                    yield part, request.word_logits(sort, self.of(nodes), batch.owner[nodes])
                else:
                    slot = int(batch.slot[nodes[0]])
                    yield part, factor.word_logits(self.of(batch.parent[nodes]), slot)

    def _by_fused_factor(self, leaves: Ints) -> Iterator[tuple[FusedFactor | None, Ints]]:
        """Split the places in `leaves` by the factor that skipped their vectors, or None."""
        every_place = np.arange(len(leaves))
        if not self._factors:
            yield None, every_place
            return
        batch = self._batch
        parent_symbols, slots = batch.symbol[batch.parent[leaves]], batch.slot[leaves]
        for places in groups(every_place, parent_symbols, slots):
            factor = self._factors[parent_symbols[places[0]]]
            have_vectors = slots[places[0]] in factor.kept_slots
            yield (None if have_vectors else factor), places

    def _hand_down(self) -> None:
        """The highest parents go first, so that each has its vector when its turn comes."""
        batch = self._batch
        parents = np.flatnonzero((batch.symbol >= 0) & (batch.height > 0))
        for nodes in groups(parents, -batch.height[parents], batch.symbol[parents]):
            symbol = int(batch.symbol[nodes[0]])
            if symbol not in self._factors:
                self._factors[symbol] = FusedFactor(self._request, batch.operations[symbol])
            factor = self._factors[symbol]
            if factor.kept_slots:
                # A row for each node, with its argument in each of those slots.
                children = batch.children[np.add.outer(batch.first_child[nodes], factor.kept_slots)]
                vectors = factor.children(self.of(nodes))
                self._store.put_joined(children, vectors, factor.kept_widths)

    def _hand_down_with_memory(self) -> None:
        """A depth at a time, so that each depth needs just one call of attention."""
        batch, factors = self._batch, self._request.decoder.factor
        has_factor = np.array([operation.name in factors for operation in batch.operations], bool)
        for level in groups(batch.children, batch.depth[batch.children]):
            parts = list(self._before_attention(level, has_factor))
            nodes = np.concatenate([nodes for nodes, _ in parts])
            vectors = torch.cat([vectors for _, vectors in parts])
            self._store.put(nodes, self._request.attended(vectors, batch.owner[nodes]))

    def _before_attention(self, level: Ints, has_factor: Ints) -> Iterator[tuple[Ints, Tensor]]:
        """The nodes of one depth, some at a time, with the vectors that their parents give them.

        `has_factor` is by symbol. The operations without such a head share one recurrent cell.
        """
        batch, decoder = self._batch, self._request.decoder
        parent_has_factor = has_factor[batch.symbol[batch.parent[level]]]
        if len(nodes := level[~parent_has_factor]):
            parents, slots = batch.parent[nodes], batch.slot[nodes]
            yield nodes, decoder.recurrence(self.of(parents), batch.symbol[parents], slots)
        # Each remaining parent once, by way of its first argument.
        remaining = batch.parent[level[parent_has_factor & (batch.slot[level] == 0)]]
        for parents in groups(remaining, batch.symbol[remaining]):
            operation = batch.operations[batch.symbol[parents[0]]]
            children = batch.children[batch.argument_places(parents)].ravel()
            end_to_end = self._request.factor(operation, self.of(parents))
            yield children, end_to_end.reshape(len(children), decoder.width)
