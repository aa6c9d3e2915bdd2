"""Graphs that a caller gives as lists of tuples, turned into the arrays of a `GraphBatch`.

Such a graph is a list of vertices and a list of edges, whose ends are places in the first list:

    ([("Station", "Bank"), ("Zone", 1), ("Station", "Oval")], [("track", 0, 2), ("lies_in", 2, 1)])

Each tuple starts with a kind. "Bank" is a payload, which may be a word or a vector. The checker
judges each graph and gives a `FlatGraph`, whose fields are integers packed as bytes.

The batch numbers the vertices within their kinds. Above, Oval is vertex 2 of its graph, and becomes
Station 1.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from qvr_bridge.checking.checker import Signature
from qvr_bridge.checking.flat import FlatGraph
from qvr_bridge.checking.graphs import TupleGraph
from qvr_bridge.nn.base.arrays import Ints, groups, starts
from qvr_bridge.nn.base.batch import stacked
from qvr_bridge.nn.encoder.graph_batch import GraphBatch, NumberedWords, PayloadColumn, Route


class _AllVertices(NamedTuple):
    """The vertices of all the graphs, graph after graph, with an entry for each."""

    kind: Ints  # a place in the signature's vertex kinds
    place_in_kind: Ints  # how many earlier vertices have that kind


class _AllEdges(NamedTuple):
    """The edges of all the graphs, graph after graph, with an entry for each."""

    kind: Ints  # a place in the signature's edge kinds
    graph: Ints
    source: Ints  # a place in `_AllVertices`
    target: Ints


def batch_from_tuples(signature: Signature, given: Sequence[TupleGraph]) -> GraphBatch:
    """The arrays of these graphs, if the checker accepts them all."""
    graphs = signature.checker.check_graphs(given)
    kind_of_vertex, sizes = _end_to_end([graph.vertex_kinds for graph in graphs])
    batch = GraphBatch(sizes, kind_of_vertex, vertex_payloads={}, edge_payloads={}, routes=[])

    kind_names = list(signature.vertex_kinds)
    vertices = _AllVertices(kind_of_vertex, place_in_kind=np.zeros_like(kind_of_vertex))
    vertex_payloads = list(chain.from_iterable(graph.payloads for graph in graphs))
    for same_kind in groups(np.arange(len(vertices.kind)), vertices.kind):
        vertices.place_in_kind[same_kind] = np.arange(len(same_kind))
        kind_name = kind_names[vertices.kind[same_kind[0]]]
        batch.vertex_payloads[kind_name] = _column(vertex_payloads, same_kind)

    edge_kinds, edges = list(signature.edge_kinds.values()), _all_edges(graphs, sizes)
    some_have_payloads = any(kind.dim for kind in edge_kinds)
    edge_payloads = _edge_payloads(graphs, edges) if some_have_payloads else []
    for same_kind in groups(np.arange(len(edges.kind)), edges.kind):
        kind = edge_kinds[edges.kind[same_kind[0]]]
        if kind.dim:
            batch.edge_payloads[kind.name] = _column(edge_payloads, same_kind)
        for route in _one_way_routes(kind.name, same_kind, edges, vertices, kind_names):
            batch.routes.extend([route] if kind.directed else route.both_ways())
    return batch


def _all_edges(graphs: Sequence[FlatGraph], sizes: Ints) -> _AllEdges:
    kind, edge_counts = _end_to_end([graph.edge_kinds for graph in graphs])
    graph_of_edge = np.repeat(np.arange(len(graphs)), edge_counts)
    first_vertex = starts(sizes)[graph_of_edge]  # of each edge's graph
    sources, _ = _end_to_end([graph.sources for graph in graphs])
    targets, _ = _end_to_end([graph.targets for graph in graphs])
    return _AllEdges(kind, graph_of_edge, sources + first_vertex, targets + first_vertex)


def _edge_payloads(graphs: Sequence[FlatGraph], edges: _AllEdges) -> list[Any]:
    """The payload of each edge, or None."""
    payloads: list[Any] = []
    edge_counts = np.bincount(edges.graph, minlength=len(graphs)).tolist()
    for graph, count in zip(graphs, edge_counts, strict=True):
        payloads += graph.edge_payloads or [None] * count
    return payloads


def _one_way_routes(
    edge_kind: str, members: Ints, edges: _AllEdges, vertices: _AllVertices, kind_names: list[str]
) -> Iterator[Route]:
    """A message from source to target along each of `members`, which are the edges of one kind.

    They make two routes if undirected edges between two kinds were written both ways round.
    """
    kind_of_source = vertices.kind[edges.source[members]]
    for places in groups(np.arange(len(members)), kind_of_source):
        same_way = members[places]
        sources, targets = edges.source[same_way], edges.target[same_way]
        yield Route(
            edge_kind,
            sender_kind=kind_names[vertices.kind[sources[0]]],
            receiver_kind=kind_names[vertices.kind[targets[0]]],
            senders=vertices.place_in_kind[sources],
            receivers=vertices.place_in_kind[targets],
            edges=places,
            graphs=edges.graph[same_way],
        )


def _end_to_end(fields: Sequence[bytes]) -> tuple[Ints, Ints]:
    """One field of some flat graphs as one array, and the number of entries from each graph."""
    (numbers,), counts = stacked(fields, columns=1)
    return numbers, counts


def _column(payloads: list[Any], places: Ints) -> PayloadColumn:
    """The payloads at these places, numbered if they are all strings or all integers."""
    if len(places) < len(payloads):
        payloads = [payloads[place] for place in places.tolist()]
    if set(map(type, payloads)) not in ({str}, {int}):
        return payloads
    numbers = {word: number for number, word in enumerate(dict.fromkeys(payloads))}
    return NumberedWords(list(numbers), np.array([numbers[word] for word in payloads]))
