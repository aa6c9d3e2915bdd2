"""The learned parts of a decoder that attends to a source, such as a sentence.

A decoder grows a term from its root down, and each node has a vector. `Recurrence` makes a node's
vector from its parent's, and `Attention` then adds what the node finds in the source. `Pointer`
scores the source's positions, both for attention and for copying a word.

The *memory* is a batch of sources, with a vector for each position: (sources, length,
memory_width). Its *mask* is (sources, length), and is False at padding. The nodes come grouped by
their source, as (sources, nodes, width).
"""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from qvr_bridge.checking.checker import Signature
from qvr_bridge.nn.base.arrays import Ints, as_tensor, starts


class Pointer(nn.Module):
    """A logit for each position of a source: its vector's dot product with the node's query."""

    def __init__(self, width: int, memory_width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, memory_width, bias=False)

    def forward(self, vectors: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        """Logits of shape (sources, nodes, length)."""
        logits = torch.bmm(self.query(vectors) / memory.shape[2] ** 0.5, memory.transpose(1, 2))
        return logits.masked_fill(~mask[:, None], -torch.inf)


class Attention(nn.Module):
    """The default attention: adds to a node's vector what it finds where it points."""

    def __init__(self, width: int, memory_width: int) -> None:
        super().__init__()
        self.pointer = Pointer(width, memory_width)
        self.mix = nn.Linear(width + memory_width, width)

    def forward(self, vectors: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        attended = torch.bmm(self.pointer(vectors, memory, mask).softmax(2), memory)
        mixed = vectors + self.mix(torch.cat([vectors, attended], 2))
        return functional.layer_norm(mixed, mixed.shape[-1:])


class Recurrence(nn.Module):
    """Makes the vector of an operation's argument, by one GRU cell for all operations.

    The cell's state is the parent's vector, and its input a learned vector for the argument's slot,
    such as "the second argument of Plus". So a rare operation profits from what the others have
    taught, and one call serves all the nodes of one depth.
    """

    def __init__(self, signature: Signature, width: int) -> None:
        super().__init__()
        arities = np.array([len(op.arguments) for op in signature.operations.values()], np.int64)
        # `slots` has a row for each argument of each operation, operation after operation.
        self._first_slot = starts(arities)
        self.slots = nn.Embedding(int(arities.sum()), width)
        self.cell = nn.GRUCell(width, width)

    def forward(self, parents: Tensor, operations: Ints, slots: Ints) -> Tensor:
        """A child's vector for each row, given its parent's operation and which argument it is."""
        inputs = self.slots(as_tensor(self._first_slot[operations] + slots, parents))
        children: Tensor = self.cell(inputs, parents)
        return children
