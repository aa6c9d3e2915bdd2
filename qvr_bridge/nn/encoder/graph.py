"""Message passing over a batch of typed graphs, taken as one graph.

Each vertex and edge has a kind, and may carry a payload: a word or a vector. A vertex's first state
comes from its payload. In each round every edge sends a message, and every vertex updates its state
from its inbox: the mean, sum or max of the messages to it. A readout then turns the final states of
a graph into one vector, its code.

States are kept as one matrix for each kind of vertex. Messages go a route at a time: all those
along one kind of edge, from one kind of vertex to one kind.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from logic.errors import KanlogError, did_you_mean
from qvr_bridge.checking.checker import Signature
from qvr_bridge.nn.base.arrays import Ints, as_tensor, groups, starts
from qvr_bridge.nn.base.layers import Named
from qvr_bridge.nn.base.modules import Placed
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
from qvr_bridge.resolver.encoders import POOLS

DEFAULT_ITERATIONS = 4
#: Graphs are taken about this many vertices at a time, so that their states stay in the cache.
CPU_VERTICES = 4096


class _Delivery(NamedTuple):
    """The messages of one route within some of the graphs, ready for every round."""

    rule: Message
    sender_kind: str
    receiver_kind: str
    senders: Tensor  # places among those graphs' vertices of the kind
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

    `rules` are by stage and kind. `init` takes a kind's payloads, `message` is a `Message`, and
    `update` takes the states and the `aggregate` of their messages.
    `readout` takes `FinalStates`.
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
        self.widths = [widths[kind] for kind in signature.vertex_kinds]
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
            ways = [(edge.source, edge.target)]  # (sender's kind, receiver's kind)
            if not edge.directed and edge.source != edge.target:
                ways.append((edge.target, edge.source))
            written = rules.get(("message", name))
            for sender, receiver in ways:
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
        every_code = codes.new_zeros(len(batch.sizes), codes.shape[1])
        return every_code.index_copy(0, as_tensor(np.flatnonzero(batch.sizes), codes), codes)

    def vertex_codes(self, batch: GraphBatch, of: str | None) -> tuple[Tensor, list[int]]:
        """The final states of all vertices, or of one kind, and how many each graph has."""
        names = list(self.signature.vertex_kinds)
        if of is not None and of not in names:
            raise KanlogError(f"{of} is no vertex kind", hint=did_you_mean(of, names))
        wanted = [number for number, name in enumerate(names) if of in (None, name)]
        if len({self.widths[number] for number in wanted}) > 1:
            raise KanlogError(
                "these vertices' codes differ in width", hint="choose a kind with of="
            )
        parts = [self.like.new_zeros(0, self.widths[wanted[0]])]
        for by_kind, kind, _ in self._final_states(batch):
            if (is_wanted := np.isin(kind, wanted)).any():
                rows = torch.cat([by_kind[number] for number in wanted if number in by_kind])
                # `rows` go kind after kind. Inverting that sort restores the vertices' order.
                row_of_vertex = kind[is_wanted].argsort(kind="stable").argsort()
                parts.append(rows[as_tensor(row_of_vertex, rows)])
        graph_of_vertex = np.repeat(np.arange(len(batch.sizes)), batch.sizes)
        counts = np.bincount(
            graph_of_vertex[np.isin(batch.kind, wanted)], minlength=len(batch.sizes)
        )
        return torch.cat(parts), counts.tolist()

    def _final_states(self, batch: GraphBatch) -> Iterator[FinalStates]:
        """Run all the rounds, for some of the graphs at a time. Empty graphs are left out."""
        names = list(self.signature.vertex_kinds)
        initial = {name: self.init[name](given) for name, given in batch.vertex_payloads.items()}
        payloads = {
            name: self.edge_payloads[name](given) for name, given in batch.edge_payloads.items()
        }
        first_vertex, filled = starts(batch.sizes), np.flatnonzero(batch.sizes)
        # Graphs with the same `part` run together. Off the CPU, all do.
        part = first_vertex[filled] // CPU_VERTICES if self.like.is_cpu else np.zeros_like(filled)
        done = dict.fromkeys(names, 0)  # how many vertices of each kind the earlier graphs have
        for graphs in groups(filled, part):
            sizes = batch.sizes[graphs]
            # The kind of each vertex of these graphs, as a place in `names`.
            kind = batch.kind[first_vertex[graphs[0]] :][: sizes.sum()]
            counts = dict(zip(names, np.bincount(kind, minlength=len(names)).tolist(), strict=True))
            states = {
                name: initial[name].between(done[name], done[name] + count)
                for name, count in counts.items()
                if count
            }
            deliveries = [
                delivery
                for route in batch.routes
                if (delivery := self._delivery(route, graphs, done, counts, payloads))
            ]
            for _ in range(self.iterations):
                states = {
                    name: States(self.update[name](state, self._inbox(name, states, deliveries)))
                    for name, state in states.items()
                }
            by_kind = {names.index(name): state.matrix() for name, state in states.items()}
            yield FinalStates(by_kind, kind, sizes)
            done = {name: done[name] + counts[name] for name in names}

    def _delivery(
        self,
        route: Route,
        graphs: Ints,
        first_of_kind: Mapping[str, int],
        counts: Mapping[str, int],
        payloads: Mapping[str, States],
    ) -> _Delivery | None:
        """The part of a route that lies in a run of graphs, if any does.

        For each vertex kind, the run has `counts` vertices, which start at `first_of_kind`.
        """
        start, end = np.searchsorted(route.graphs, [graphs[0], graphs[-1] + 1])
        if start == end:
            return None
        senders = route.senders[start:end] - first_of_kind[route.sender_kind]
        receivers = route.receivers[start:end] - first_of_kind[route.receiver_kind]
        received = np.bincount(receivers, minlength=counts[route.receiver_kind])
        carried = payloads.get(route.edge_kind)
        return _Delivery(
            self.message[f"{route.edge_kind} from {route.sender_kind}"],
            route.sender_kind,
            route.receiver_kind,
            as_tensor(senders, self.like),
            as_tensor(receivers, self.like),
            as_tensor(received[:, None], self.like).to(self.like.dtype),
            None if carried is None else carried.at(as_tensor(route.edges[start:end], self.like)),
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
