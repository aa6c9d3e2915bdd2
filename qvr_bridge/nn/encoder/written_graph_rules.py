"""The graph rules that an encoder's declaration writes out: init, message, update and readout."""

from __future__ import annotations

from typing import Any

import numpy as np
from torch import Tensor, nn

from logic.errors import KanlogError
from qvr_bridge.nn.base.arrays import groups, starts
from qvr_bridge.nn.base.store import Store
from qvr_bridge.nn.bodies.interpreter import Body, Namespace
from qvr_bridge.nn.bodies.values import Column, Frame
from qvr_bridge.nn.encoder.graph_batch import NumberedWords, PayloadColumn
from qvr_bridge.nn.encoder.graph_rules import FinalStates, Message, States
from qvr_bridge.syntax import tree


class _Written(nn.Module):
    """A body, and the names that it gives its arguments."""

    def __init__(self, rule: tree.GraphRule, namespace: Namespace) -> None:
        super().__init__()
        self.names = rule.parameters
        self.body = Body(rule.body, namespace)

    def run(self, arguments: list[Any], size: int, width: int) -> Tensor:
        return self.body.vectors(dict(zip(self.names, arguments, strict=False)), size, width)


class WrittenInit(_Written):
    """`init Station(name) |-> body`, which sees the raw payload."""

    def __init__(self, rule: tree.GraphRule, namespace: Namespace, width: int) -> None:
        super().__init__(rule, namespace)
        self.width = width

    def forward(self, payloads: PayloadColumn) -> States:
        if isinstance(payloads, Tensor):
            return States(self.run([payloads.to(self.body.like)], len(payloads), self.width))
        if isinstance(payloads, NumberedWords):
            payloads = [payloads.words[number] for number in payloads.which.tolist()]
        return States(self.run([Column(payloads)], len(payloads), self.width))


class WrittenMessage(_Written, Message):
    """`message[track](sender, receiver) |-> body`, which gives a vector of the receiver's width."""

    def forward(self, parts: list[States]) -> Tensor:
        matrices = [part.matrix() for part in parts]
        count, receiver_width = matrices[1].shape
        return self.run(matrices, count, receiver_width)


class WrittenUpdate(_Written):
    """`update[Station](state, inbox) |-> body`"""

    def forward(self, states: States, inbox: Tensor) -> Tensor:
        count, width = inbox.shape
        return self.run([states.matrix(), inbox], count, width)


class WrittenReadout(nn.Module):
    """`readout |-> body`. It runs for all the graphs together whose `embeds` have equal widths."""

    def __init__(self, readout: tree.Readout, namespace: Namespace) -> None:
        super().__init__()
        self.body = Body(readout.body, namespace)

    def forward(self, final: FinalStates) -> Tensor:
        by_kind, kind, sizes = final
        states = Store(len(kind), self.body.like)
        for number, matrix in by_kind.items():
            states.put(np.flatnonzero(kind == number), matrix)
        codes = Store(len(sizes), self.body.like)
        first_vertex = starts(sizes)
        for graphs in groups(np.arange(len(sizes)), sizes):
            vertices = first_vertex[graphs, None] + np.arange(sizes[graphs[0]])
            for rows in groups(np.arange(len(graphs)), *states.widths[vertices].T):
                names = {"embeds": list(states.columns(vertices[rows]))}
                codes.put(graphs[rows], self.body.batch(names, len(rows), Frame.vector))
        if len(set(codes.widths)) > 1:
            raise KanlogError("the readout gives these graphs codes of different widths")
        return codes.get(np.arange(len(sizes)))
