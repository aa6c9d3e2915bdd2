"""The graph rules that an encoder's declaration writes out: init, message, update and readout.

A graph is encoded in four stages. `init` gives each vertex a state, from its payload: the word or
vector that it carries. In each round, `message` makes a vector for each edge, and `update` makes a
vertex's next state from its inbox: the aggregate of the messages to it. Last, `readout` turns the
final states of a graph into one vector, its code.

A rule's body is the expression after `|->`. It is written for one vertex, edge or graph, and `Body`
runs it for a batch of them, a matrix row each. The first three stages have a rule for each kind of
vertex or edge. The examples below are from a railway, with the vertex kind Station and the edge
kind track.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, islice, product
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from logic.errors import KanlogError
from qvr_bridge.nn.base.arrays import Ints, groups, starts
from qvr_bridge.nn.base.modules import evaluation_mode
from qvr_bridge.nn.base.store import Store
from qvr_bridge.nn.bodies.interpreter import Body, BodyError
from qvr_bridge.nn.bodies.namespace import Namespace
from qvr_bridge.nn.bodies.values import BodyValue, Column, Frame, describe
from qvr_bridge.nn.encoder.graph_batch import NumberedWords, PayloadColumn
from qvr_bridge.nn.encoder.graph_rules import FinalStates, GraphReadout, Message, States
from qvr_bridge.syntax import tree

#: A readout is tried on at most so many made-up graphs, to learn the width of its codes.
TRIAL_GRAPHS = 64


class _Written(nn.Module):
    """A body, and the names that it gives its arguments."""

    def __init__(self, rule: tree.GraphRule, namespace: Namespace) -> None:
        super().__init__()
        self.names = rule.parameters
        self.body = Body(rule.body, namespace)

    def run(self, arguments: list[Any], size: int, width: int) -> Tensor:
        """The body's values as a (size, width) matrix. Each argument has `size` rows.

        The counts of names and arguments differ only if a message rule ignores its edge's payload.
        """
        return self.body.vectors(dict(zip(self.names, arguments, strict=False)), size, width)


class WrittenInit(_Written):
    """`init Station(name) |-> body`, which sees the raw payload."""

    def __init__(self, rule: tree.GraphRule, namespace: Namespace, width: int) -> None:
        super().__init__(rule, namespace)
        self.width = width

    def forward(self, payloads: PayloadColumn) -> States:
        # Vectors, a row each. `like` is an empty tensor with the body's device and type.
        if isinstance(payloads, Tensor):
            return States(self.run([payloads.to(self.body.like)], len(payloads), self.width))
        # The distinct `words`, and for each vertex the place of its word among them.
        if isinstance(payloads, NumberedWords):
            payloads = [payloads.words[number] for number in payloads.which.tolist()]
        # A Column gives each row a Python value of its own.
        return States(self.run([Column(payloads)], len(payloads), self.width))


class WrittenMessage(_Written, Message):
    """`message[track](sender, receiver) |-> body`, which gives a vector of the receiver's width."""

    def forward(self, parts: list[States]) -> Tensor:
        # The senders' states, the receivers', and any payloads of the edges: a row a message.
        matrices = [part.matrix() for part in parts]
        message_count, receiver_width = matrices[1].shape
        return self.run(matrices, message_count, receiver_width)


class WrittenUpdate(_Written):
    """`update[Station](state, inbox) |-> body`"""

    def forward(self, states: States, inbox: Tensor) -> Tensor:
        vertex_count, width = inbox.shape
        return self.run([states.matrix(), inbox], vertex_count, width)


class WrittenReadout(GraphReadout):
    """`readout |-> body`, in which `embeds` is the list of one graph's final vertex states.

    Kinds may differ in width, and the rows of a batch must agree in shape. So the body runs once
    for each set of graphs that have as many vertices, of the same widths in the same order.
    """

    def __init__(self, readout: tree.Readout, namespace: Namespace) -> None:
        super().__init__()
        self.body = Body(readout.body, namespace)

    def forward(self, final: FinalStates) -> Tensor:
        """A matrix with the code of each graph."""
        # A Store holds numbered vectors of any widths. The vertices count graph after graph.
        states = Store(len(final.kind_of_vertex), self.body.like)
        for kind, matrix in final.by_kind.items():
            states.put(np.flatnonzero(final.kind_of_vertex == kind), matrix)
        graph_count = len(final.sizes)
        codes = Store(graph_count, self.body.like)
        for graphs, vertices in _alike_graphs(final.sizes, states.widths):
            # Member i of `embeds` is a matrix with the state of each graph's vertex i.
            names = {"embeds": list(states.columns(vertices))}
            codes.put(graphs, self.body.batch(names, len(graphs), _as_code))
        if len(set(codes.widths)) > 1:
            raise KanlogError("the readout gives these graphs codes of different widths")
        return codes.get(np.arange(graph_count))

    def code_width(self, state_widths: Sequence[int]) -> int:
        """The width of the code of the smallest made-up graph on which the body runs.

        The first graph may not do: `embeds[0] + embeds[1]` needs two vertices of one width.
        """
        for widths in islice(_lists_of(state_widths), TRIAL_GRAPHS):
            embeds = [self.body.like.new_ones(1, width) for width in widths]
            # A trial must draw no noise, and update no layer's statistics.
            with suppress(BodyError), evaluation_mode(self.body), torch.no_grad():
                return self.body.batch({"embeds": embeds}, 1, _as_code).shape[1]
        cause = "no graph here has a vertex, and the width of this readout cannot be told"
        raise BodyError(cause, self.body.expression.at, "encode them beside a graph with vertices")


def _alike_graphs(sizes: Ints, width_of_vertex: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Each set of graphs whose vertices have the same widths, with a row of vertices a graph.

    >>> for graphs, vertices in _alike_graphs(np.array([2, 1, 2]), np.array([8, 4, 8, 8, 4])):
    ...     print(graphs.tolist(), vertices.tolist())
    [1] [[2]]
    [0, 2] [[0, 1], [3, 4]]
    """
    first_vertex = starts(sizes)
    # `groups(members, *keys)` splits the members into those that agree on every key.
    for same_size in groups(np.arange(len(sizes)), sizes):
        vertices = first_vertex[same_size, None] + np.arange(sizes[same_size[0]])
        for rows in groups(np.arange(len(same_size)), *width_of_vertex[vertices].T):
            yield same_size[rows], vertices[rows]


def _as_code(frame: Frame, value: BodyValue) -> Tensor:
    """A readout's value as a vector for each graph. A number is a vector of one."""
    codes = frame.vector(value)
    if codes.dim() > 2:
        raise ValueError(f"a readout gives one vector, and this is {describe(codes)}")
    return codes


def _lists_of(widths: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Every list of these widths, the shortest first, and among those the widest first.

    >>> list(islice(_lists_of([3, 5, 3]), 5))
    [(5,), (3,), (5, 5), (5, 3), (3, 5)]
    """
    for length in count(1):
        yield from product(sorted(set(widths), reverse=True), repeat=length)
