"""A batch of typed graphs as arrays, in the form that message passing reads.

Each vertex and each edge has a *kind*, such as Station or track, and may have a *payload*: a word
or a vector. The network works on one kind at a time. So a batch numbers the vertices within their
kinds, and splits the edges into *routes* between two kinds. These two graphs

    Bank --track-- Oval --lies_in--> zone 1         Euston --lies_in--> zone 2

have the Stations 0 (Bank), 1 (Oval) and 2 (Euston), the Zones 0 and 1, and these routes:

    edge kind   from     to       senders  receivers  edges   graphs
    track       Station  Station  [0, 1]   [1, 0]     [0, 0]  [0, 0]
    lies_in     Station  Zone     [1, 2]   [0, 1]     [0, 1]  [0, 1]

graph_tuples.py and graph_arrays.py make a batch from the two forms that callers can give.
"""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from torch import Tensor

from qvr_bridge.nn.base.arrays import Ints
from qvr_bridge.terms import Word


class NumberedWords(NamedTuple):
    """Payloads that are all words: the distinct ones, and which of them each payload is."""

    words: list[Word]
    which: Ints


#: The payloads of some vertices or edges: words, the rows of a matrix, or a list of anything.
PayloadColumn: TypeAlias = NumberedWords | Tensor | list[Any]


class Route(NamedTuple):
    """The messages that one kind of edge carries from one kind of vertex to one kind.

    The arrays have an entry for each message, graph after graph. An undirected edge has two.
    """

    edge_kind: str
    sender_kind: str
    receiver_kind: str
    senders: Ints  # places among the vertices of that kind
    receivers: Ints
    edges: Ints  # places among the edges of this kind
    graphs: Ints  # the graph that each message is in

    def both_ways(self) -> list[Route]:
        """These messages, and one in return for each, as undirected edges carry them."""
        if self.sender_kind != self.receiver_kind:
            back = self._replace(
                sender_kind=self.receiver_kind,
                receiver_kind=self.sender_kind,
                senders=self.receivers,
                receivers=self.senders,
            )
            return [self, back]
        # Each edge's two messages are adjacent, so that they stay in the order of the graphs.
        interleaved = self._replace(
            senders=np.stack([self.senders, self.receivers], 1).ravel(),
            receivers=np.stack([self.receivers, self.senders], 1).ravel(),
            edges=self.edges.repeat(2),
            graphs=self.graphs.repeat(2),
        )
        return [interleaved]


class GraphBatch(NamedTuple):
    """Accepted graphs, taken as one. The vertices are in order, graph after graph."""

    sizes: Ints  # the number of vertices in each graph
    kind: Ints  # of each vertex: a place in the signature's vertex kinds
    vertex_payloads: dict[str, PayloadColumn]  # for each kind that has vertices
    edge_payloads: dict[str, PayloadColumn]  # for each kind that has edges with payloads
    routes: list[Route]
