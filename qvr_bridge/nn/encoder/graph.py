"""Message passing over a batch of typed graphs, taken as one graph.

Each vertex and edge has a kind, and may carry a payload: a word or a vector. A vertex's first state
comes from its payload. In each round every edge sends a message, and every vertex updates its state
from its inbox: the mean, sum or max of the messages to it. A readout then turns the final states of
a graph into one vector, its code.

`States` are kept as one matrix for each kind of vertex. Messages go a *route* at a time: all those
along one kind of edge, from one kind of vertex to one kind. A large batch is cut into *chunks* of
consecutive graphs, and each chunk goes through all the rounds before the next starts.

The `GraphBatch` has the number of vertices in each graph as `sizes`, and each vertex's `kind`,
graph after graph. Its routes number the vertices within their kinds.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from logic.errors import KanlogError, did_you_mean
from qvr_bridge.checking.checker import Signature
from qvr_bridge.checking.graphs import TupleGraph
from qvr_bridge.nn.base.arrays import Ints, as_tensor, groups, starts
from qvr_bridge.nn.base.layers import Named
from qvr_bridge.nn.base.modules import Placed
from qvr_bridge.nn.encoder.graph_arrays import GraphArrays, batch_from_arrays
from qvr_bridge.nn.encoder.graph_batch import GraphBatch, Route
from qvr_bridge.nn.encoder.graph_rules import (
    FinalStates,
    GatedUpdate,
    GraphReadout,
    LearnedMessage,
    Message,
    MessageInputs,
    Payloads,
    Pool,
    States,
    pooled,
)
from qvr_bridge.nn.encoder.graph_tuples import batch_from_tuples
from qvr_bridge.resolver.encoders import POOLS

DEFAULT_ITERATIONS = 4
#: On a CPU, a chunk has about this many vertices, so that its states stay in the cache.
CPU_VERTICES = 4096


def graph_batch(signature: Signature, graphs: GraphArrays | Iterable[TupleGraph]) -> GraphBatch:
    """The checked arrays of a caller's graphs, which are `GraphArrays` or lists of tuples."""
    listed: list[Any] = [graphs] if isinstance(graphs, GraphArrays) else list(graphs)
    if listed and all(isinstance(graph, GraphArrays) for graph in listed):
        return batch_from_arrays(signature, listed)
    return batch_from_tuples(signature, listed)


class _GraphChunk(NamedTuple):
    """Consecutive graphs of a batch, less those with no vertex."""

    graphs: Ints  # their places in the batch
    kind_of_vertex: Ints  # graph after graph: a place in the signature's vertex kinds
    vertices: dict[str, range]  # for each kind, their places among the batch's vertices of it


class _Delivery(NamedTuple):
    """The messages of one route within one chunk, ready for every round."""

    rule: Message
    sender_kind: str
    receiver_kind: str
    senders: Tensor  # places among the chunk's vertices of the kind
    receivers: Tensor
    counts: Tensor  # a column: how many of these messages each vertex of the receiving kind gets
    payloads: States | None  # a row for each message, if the edge kind has payloads

    def inputs(self, states: Mapping[str, States]) -> MessageInputs:
        parts = [
            states[self.sender_kind].at(self.senders),
            states[self.receiver_kind].at(self.receivers),
        ]
        if self.payloads is not None:
            parts.append(self.payloads)
        return MessageInputs(parts, self.receivers, self.counts)


class MessagePassing(Placed):
    """The graph half of an encoder. A rule that is not given is a learned one.

    `rules` are by stage and kind, as in ("update", "Atom"). The stage "init" gives first states
    from payloads, "message" gives an edge kind's messages, and "update" gives next states.
    `aggregate` is "mean", "sum" or "max", and `readout` is a rule or one of those.
    """

    def __init__(
        self,
        signature: Signature,
        widths: Mapping[str, int],
        iterations: int = DEFAULT_ITERATIONS,
        rules: Mapping[tuple[str, str], Any] | None = None,
        readout: GraphReadout | str = "mean",
        aggregate: str = "mean",
    ) -> None:
        super().__init__()
        for mode in (readout, aggregate):
            if isinstance(mode, str) and mode not in POOLS:
                raise KanlogError(f"{mode} is not one of {', '.join(POOLS)}")
        self.signature = signature
        self.iterations = iterations
        self.aggregate = aggregate
        self.kinds = list(signature.vertex_kinds)
        self.widths = [widths[kind] for kind in self.kinds]
        self.init, self.update = Named[nn.Module](), Named[nn.Module]()
        self.message, self.edge_payloads = Named[Message](), Named[Payloads]()
        rules = rules or {}
        for name, kind in signature.vertex_kinds.items():
            self.init[name] = rules.get(("init", name)) or Payloads(name, widths[name], kind.vocab)
            self.update[name] = rules.get(("update", name)) or GatedUpdate(widths[name])
        for name, edge in signature.edge_kinds.items():
            # `dim` is the width of the edge kind's payloads, if it has any.
            if edge.dim:
                self.edge_payloads[name] = Payloads(name, edge.dim, edge.vocab)
            directions = [(edge.source, edge.target)]
            if not edge.directed and edge.source != edge.target:
                directions.append((edge.target, edge.source))
            written = rules.get(("message", name))
            for sender, receiver in directions:
                rule = written or LearnedMessage(widths[sender], widths[receiver], edge.dim or 0)
                self.message[f"{name} from {sender}"] = rule
        self.readout = Pool(readout, self.widths) if isinstance(readout, str) else readout

    def forward(self, batch: GraphBatch) -> Tensor:
        """A code for each graph. That of a graph with no vertex is zero."""
        parts = [self.readout(final) for final in self._final_states(batch)]
        if not parts:
            return self.like.new_zeros(len(batch.sizes), self.readout.code_width(self.widths))
        if len({part.shape[1] for part in parts}) > 1:
            raise KanlogError("the readout gives these graphs codes of different widths")
        codes = torch.cat(parts)
        # The readout has seen only the graphs that have vertices.
        every_code = codes.new_zeros(len(batch.sizes), codes.shape[1])
        return every_code.index_copy(0, as_tensor(np.flatnonzero(batch.sizes), codes), codes)

    def vertex_codes(self, batch: GraphBatch, of: str | None) -> tuple[Tensor, list[int]]:
        """The final states of all vertices, or of one kind, and how many each graph has."""
        if of is not None and of not in self.kinds:
            raise KanlogError(f"{of} is no vertex kind", hint=did_you_mean(of, self.kinds))
        wanted = [number for number, name in enumerate(self.kinds) if of in (None, name)]
        if len({self.widths[number] for number in wanted}) > 1:
            cause = "these vertices' codes differ in width"
            raise KanlogError(cause, hint="choose a kind with of=")
        parts = [self.like.new_zeros(0, self.widths[wanted[0]])]
        for states_by_kind, kind_of_vertex, _ in self._final_states(batch):
            matrices = [states_by_kind[number] for number in wanted if number in states_by_kind]
            if matrices:
                # The rows go kind after kind: vertices of the kinds [1, 0, 1] have rows [1, 0, 2].
                wanted_kinds = kind_of_vertex[np.isin(kind_of_vertex, wanted)]
                row_of_vertex = wanted_kinds.argsort(kind="stable").argsort()
                parts.append(torch.cat(matrices)[as_tensor(row_of_vertex, self.like)])
        graph_of_vertex = np.repeat(np.arange(len(batch.sizes)), batch.sizes)
        graph_of_wanted = graph_of_vertex[np.isin(batch.kind, wanted)]
        return torch.cat(parts), np.bincount(graph_of_wanted, minlength=len(batch.sizes)).tolist()

    def _final_states(self, batch: GraphBatch) -> Iterator[FinalStates]:
        """Run all the rounds, and yield the states of one chunk after another."""
        initial = {kind: self.init[kind](given) for kind, given in batch.vertex_payloads.items()}
        edge_payloads = {
            kind: self.edge_payloads[kind](given) for kind, given in batch.edge_payloads.items()
        }
        for chunk in self._chunks(batch):
            states = {
                kind: initial[kind].between(vertices.start, vertices.stop)
                for kind, vertices in chunk.vertices.items()
                if vertices
            }
            deliveries = list(self._deliveries(batch.routes, chunk, edge_payloads))
            for _ in range(self.iterations):
                states = {
                    kind: States(self.update[kind](state, self._inbox(kind, states, deliveries)))
                    for kind, state in states.items()
                }
            by_kind = {self.kinds.index(kind): state.matrix() for kind, state in states.items()}
            yield FinalStates(by_kind, chunk.kind_of_vertex, batch.sizes[chunk.graphs])

    def _chunks(self, batch: GraphBatch) -> Iterator[_GraphChunk]:
        """The batch's graphs, about `CPU_VERTICES` vertices at a time, or on a GPU all at once."""
        first_vertex, filled = starts(batch.sizes), np.flatnonzero(batch.sizes)
        chunk_size = CPU_VERTICES if self.like.is_cpu else len(batch.kind) + 1
        vertices = dict.fromkeys(self.kinds, range(0))
        for graphs in groups(filled, first_vertex[filled] // chunk_size):
            start = first_vertex[graphs[0]]
            kind_of_vertex = batch.kind[start : start + batch.sizes[graphs].sum()]
            counts = np.bincount(kind_of_vertex, minlength=len(self.kinds)).tolist()
            # Each kind's vertices go on from where those of the last chunk stopped.
            vertices = {
                kind: range(last.stop, last.stop + count)
                for (kind, last), count in zip(vertices.items(), counts, strict=True)
            }
            yield _GraphChunk(graphs, kind_of_vertex, vertices)

    def _deliveries(
        self, routes: list[Route], chunk: _GraphChunk, edge_payloads: Mapping[str, States]
    ) -> Iterator[_Delivery]:
        """The part of each route that lies in the chunk, with its vertices counted from there."""
        for route in routes:
            start, end = np.searchsorted(route.graphs, [chunk.graphs[0], chunk.graphs[-1] + 1])
            if start == end:
                continue
            receiving = chunk.vertices[route.receiver_kind]
            senders = route.senders[start:end] - chunk.vertices[route.sender_kind].start
            receivers = route.receivers[start:end] - receiving.start
            counts = np.bincount(receivers, minlength=len(receiving))
            payloads = edge_payloads.get(route.edge_kind)
            if payloads is not None:
                payloads = payloads.at(as_tensor(route.edges[start:end], self.like))
            yield _Delivery(
                self.message[f"{route.edge_kind} from {route.sender_kind}"],
                route.sender_kind,
                route.receiver_kind,
                as_tensor(senders, self.like),
                as_tensor(receivers, self.like),
                as_tensor(counts[:, None], self.like).to(self.like.dtype),
                payloads,
            )

    def _inbox(
        self, kind: str, states: Mapping[str, States], deliveries: list[_Delivery]
    ) -> Tensor:
        """For each vertex of a kind, the aggregate of its messages, or zeros."""
        arriving = [delivery for delivery in deliveries if delivery.receiver_kind == kind]
        count, width = len(states[kind]), states[kind].vectors.shape[1]
        if arriving and self.aggregate == "max":
            messages = [delivery.rule(delivery.inputs(states).parts) for delivery in arriving]
            receivers = [delivery.receivers for delivery in arriving]
            return pooled(torch.cat(messages), torch.cat(receivers), count, "max")
        inbox = self.like.new_zeros(count, width)
        for delivery in arriving:
            inbox = delivery.rule.added_to(inbox, delivery.inputs(states))
        if arriving and self.aggregate == "mean":
            received = torch.stack([delivery.counts for delivery in arriving]).sum(0)
            inbox *= 1 / received.clamp(min=1)
        return inbox
