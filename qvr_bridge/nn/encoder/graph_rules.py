"""The learned rules of a graph encoder, which stand in wherever none is written.

A payload is the word or vector that a vertex or edge carries, a state is a vertex's vector in one
round of message passing, and a code is the vector of a whole graph.

init        `Payloads` gives each vertex its first state
message     `LearnedMessage` turns an edge's two ends, and its payload, into a vector
update      `GatedUpdate` turns a state and the aggregate of its messages into the next state
readout     `Pool` turns the final states of a graph into its code

Each class states its plain equation. It then computes the same in a cheaper order, and
benchmarks/qvr_pyg.py measures the gain. A layer with hooks, such as a pruned one, is simply called.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from logic.errors import KanlogError
from qvr_bridge.nn.base.arrays import Ints, as_tensor, matrix_of
from qvr_bridge.nn.base.embedding import WordEmbedding
from qvr_bridge.nn.base.kernels import linear, tanh
from qvr_bridge.nn.base.layers import Network, has_hooks, is_plain
from qvr_bridge.nn.encoder.graph_batch import NumberedWords, PayloadColumn
from qvr_bridge.terms import Word


@dataclass(frozen=True)
class States:
    """A matrix with a row for each vertex or edge, in which a repeated row is stored only once.

    Row n is `vectors[which[n]]`, or `vectors[n]` if there is no `which`. Vertices with the same
    word start with the same state, and the messages of one sender all read the same state. A linear
    map can then be applied to the few stored rows, and the results be repeated.

    >>> States(torch.tensor([[1.0], [5.0]]), which=torch.tensor([1, 0, 1])).matrix().tolist()
    [[5.0], [1.0], [5.0]]
    """

    vectors: Tensor
    which: Tensor | None = None

    def __len__(self) -> int:
        return len(self.vectors if self.which is None else self.which)

    @property
    def is_compressed(self) -> bool:
        """Whether fewer rows are stored than are stood for."""
        return len(self) > len(self.vectors)

    def at(self, rows: Tensor) -> States:
        """These rows. Nothing is copied yet."""
        return States(self.vectors, rows if self.which is None else self.which[rows])

    def between(self, start: int, end: int) -> States:
        """A run of rows."""
        if self.which is None:
            return States(self.vectors[start:end])
        run = States(self.vectors, self.which[start:end])
        return run if run.is_compressed else States(run.matrix())

    def matrix(self) -> Tensor:
        return self.vectors if self.which is None else self.vectors.index_select(0, self.which)

    def linear(
        self, weight: Tensor, bias: Tensor | None = None, *, plus: Tensor | None = None
    ) -> Tensor:
        """A linear map of every row, added to the matrix `plus` if that is given."""
        if not self.is_compressed:
            return linear(self.matrix(), weight, bias, plus=plus)
        repeated = States(linear(self.vectors, weight, bias), self.which).matrix()
        return repeated if plus is None else repeated.add_(plus)


class MessageInputs(NamedTuple):
    """What the messages along some edges of one kind are made from, and where they go."""

    #: The senders' states, the receivers' states, and the payloads if the edge kind has them.
    parts: list[States]
    receivers: Tensor  # for each message, its row of the inbox
    counts: Tensor  # a column with the number of these messages for each row of the inbox


class FinalStates(NamedTuple):
    """The vertices of some graphs after the last round. None of the graphs is empty."""

    by_kind: Mapping[int, Tensor]  # for each kind's place in the signature, its vertices in order
    kind_of_vertex: Ints  # graph after graph
    sizes: Ints  # the number of vertices in each graph


def pooled(rows: Tensor, owners: Tensor, count: int, mode: str = "sum") -> Tensor:
    """For each of `count` owners, the sum or the max of its rows, or zeros if it has none."""
    zeros = rows.new_zeros(count, rows.shape[1])
    if mode == "max":
        places = owners[:, None].expand_as(rows)
        return zeros.scatter_reduce(0, places, rows, "amax", include_self=False)
    return zeros.index_add_(0, owners, rows)


class Payloads(nn.Module):
    """A learned vector for each word. A payload that is a vector already is taken as it is."""

    def __init__(self, kind: str, width: int, words: Sequence[Word] | None) -> None:
        super().__init__()
        self.kind = kind
        self.table = WordEmbedding(width, words)

    def forward(self, payloads: PayloadColumn) -> States:
        if isinstance(payloads, NumberedWords):
            vectors = self.table(payloads.words)
            return States(vectors, as_tensor(payloads.which, vectors))
        if isinstance(payloads, Tensor):
            if payloads.shape[1] != self.table.width:
                raise KanlogError(
                    f"{self.kind} takes words, or vectors of width {self.table.width}"
                )
            # The table's first block of weights serves only for its device and type.
            return States(payloads.to(self.table.blocks[0]))
        return self._words_and_vectors(payloads)

    def _words_and_vectors(self, payloads: list[Any]) -> States:
        # The payloads are a mixture. Lists, tuples and arrays are vectors, and the rest words.
        is_vector = [isinstance(p, list | tuple) or getattr(p, "ndim", 0) > 0 for p in payloads]
        words = [payload for n, payload in enumerate(payloads) if not is_vector[n]]
        vectors = [payload for n, payload in enumerate(payloads) if is_vector[n]]
        parts = [self.table(words)] if words else []
        if vectors:
            parts.append(matrix_of(vectors, self.table.width, self.table.blocks[0], self.kind))
        row_of_payload = np.argsort(is_vector, kind="stable").argsort()  # the words come first
        return States(torch.cat(parts), as_tensor(row_of_payload, parts[0]))


class Message(nn.Module):
    """A message rule. `forward` takes the `parts` of `MessageInputs`, and gives a row a message."""

    def added_to(self, inbox: Tensor, inputs: MessageInputs) -> Tensor:
        """The inbox, which may be changed, with each message added to its receiver's row."""
        return inbox.index_add_(0, inputs.receivers, self(inputs.parts).to(inbox.dtype))


class LearnedMessage(Message):
    """message = output(tanh(hidden(sender, receiver, payload))), with two linear layers.

    Where edges outnumber vertices, the layers are applied to the vertices instead: `hidden` before
    the ends are gathered, and `output` after the messages are summed.
    """

    def __init__(self, sender_width: int, receiver_width: int, payload_width: int) -> None:
        super().__init__()
        network = Network(sender_width + receiver_width + payload_width, receiver_width)
        self.hidden, self.output = network.hidden, network.output

    def forward(self, parts: list[States]) -> Tensor:
        activations = self._activations(parts)
        if is_plain(self.output):
            return linear(activations, self.output.weight, self.output.bias)
        messages: Tensor = self.output(activations)
        return messages

    def added_to(self, inbox: Tensor, inputs: MessageInputs) -> Tensor:
        # `is_plain`: the layer is a bare nn.Linear with no hook, so its weights may be used apart.
        if len(inputs.receivers) < len(inbox) or not is_plain(self.output):
            return super().added_to(inbox, inputs)
        sums = pooled(self._activations(inputs.parts), inputs.receivers, len(inbox))
        inbox.addcmul_(inputs.counts, self.output.bias)  # the bias once for each message
        return linear(sums, self.output.weight, plus=inbox)

    def _activations(self, parts: list[States]) -> Tensor:
        if not is_plain(self.hidden):
            return tanh(self.hidden(torch.cat([part.matrix() for part in parts], 1)))
        # A linear map of parts end to end is the sum of a linear map of each.
        weights = self.hidden.weight.split_with_sizes([part.vectors.shape[1] for part in parts], 1)
        total = parts[0].linear(weights[0], self.hidden.bias)
        for part, weight in zip(parts[1:], weights[1:], strict=True):
            total = part.linear(weight, plus=total)
        return tanh(total)


class GatedUpdate(nn.Module):
    """A GRU cell, whose input is the inbox: the aggregate of a vertex's messages.

        reset     = sigmoid(W_r inbox + U_r state)
        keep      = sigmoid(W_k inbox + U_k state)
        candidate = tanh(W_c inbox + reset * U_c state)
        new state = (1 - keep) * candidate + keep * state

    On a CPU these lines beat `nn.GRUCell`, which slices its gates and has the slower tanh.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.cell = nn.GRUCell(width, width)

    def forward(self, states: States, inbox: Tensor) -> Tensor:
        cell, state = self.cell, states.matrix()
        if not inbox.is_cpu or has_hooks(cell):
            result: Tensor = cell(inbox, state)
            return result
        # torch stacks the three gates: the Ws in `weight_ih`, and the Us in `weight_hh`.
        w_reset, w_keep, w_candidate = cell.weight_ih.chunk(3)
        u_reset, u_keep, u_candidate = cell.weight_hh.chunk(3)
        reset_bias, keep_bias, _ = (cell.bias_ih + cell.bias_hh).chunk(3)
        w_bias, u_bias = cell.bias_ih.chunk(3)[2], cell.bias_hh.chunk(3)[2]

        reset = states.linear(u_reset, plus=linear(inbox, w_reset, reset_bias))
        keep = states.linear(u_keep, plus=linear(inbox, w_keep, keep_bias))
        candidate = linear(inbox, w_candidate, w_bias)
        candidate = tanh(candidate.addcmul_(reset.sigmoid_(), states.linear(u_candidate, u_bias)))
        return torch.lerp(candidate.to(state.dtype), state, keep.sigmoid_().to(state.dtype))


class GraphReadout(nn.Module):
    """A readout rule. `forward` takes `FinalStates`, and gives a matrix with each graph's code."""

    def code_width(self, state_widths: Sequence[int]) -> int:
        """The width of a code, given each vertex kind's. A batch with no vertex needs to know."""
        return max(state_widths)


class Pool(GraphReadout):
    """The mean, sum or max of a graph's vertices. Narrower kinds are projected to the widest."""

    def __init__(self, mode: str, widths: Sequence[int]) -> None:
        super().__init__()
        self.mode = mode
        self.projections = nn.ModuleList(
            nn.Identity() if width == max(widths) else nn.Linear(width, max(widths))
            for width in widths
        )

    def forward(self, final: FinalStates) -> Tensor:
        by_kind, kind_of_vertex, sizes = final
        rows = torch.cat([self.projections[number](by_kind[number]) for number in sorted(by_kind)])
        # `rows` go kind after kind, so the vertices' graphs are put in that order too.
        graph_of_vertex = np.repeat(np.arange(len(sizes)), sizes)
        graph_of_row = graph_of_vertex[np.argsort(kind_of_vertex, kind="stable")]
        total = pooled(rows, as_tensor(graph_of_row, rows), len(sizes), self.mode)
        return total / as_tensor(sizes, rows)[:, None] if self.mode == "mean" else total
