"""Graphs that a caller gives as arrays, checked and turned into a `GraphBatch`.

Each vertex and each edge has a *kind*, and may have a *payload*: a word or a vector. This is one
graph with three atoms, whose payloads are the words 6, 6 and 8, and with two bonds, 0-1 and 1-2:

    GraphArrays(vertices={"Atom": [6, 6, 8]}, edges={"bond": [[0, 1], [1, 2]]})

A caller gives a list of these *items*, with one graph in each, or a single item that holds many
graphs. Each kind's arrays are joined across the items, so an edge's ends are shifted past the
vertices of the earlier items. The edges then become `Route`s, the messages that they carry.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor

from logic.errors import KanlogError
from qvr_bridge.checking.checker import Signature
from qvr_bridge.checking.flat import NONE
from qvr_bridge.errors import IllFormedError
from qvr_bridge.nn.base.arrays import Ints, starts
from qvr_bridge.nn.encoder.graph_batch import GraphBatch, NumberedWords, PayloadColumn, Route
from qvr_bridge.signature import EdgeKind, Sort


@dataclass(frozen=True)
class GraphArrays:
    """A graph, or a batch of them, in the layout of PyTorch Geometric: tensors or arrays by kind.

    `vertices` has the payloads: a matrix of vectors, or integers. An integer is a place in the
    kind's vocabulary, or else is itself the word. `edges` has the shape (2, edges), and numbers the
    sources and the targets within their own kinds. `edge_payloads` are like `vertices`.

    For several graphs, `batch` gives the number of each vertex's graph, in ascending order.
    """

    vertices: Mapping[str, Any]
    edges: Mapping[str, Any] = field(default_factory=dict)
    edge_payloads: Mapping[str, Any] = field(default_factory=dict)
    batch: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        for name, arrays in vars(self).items():
            is_left_out = name == "batch" and arrays is None
            if not is_left_out and not isinstance(arrays, Mapping):
                raise KanlogError(f'GraphArrays takes its {name} by kind, as in {{"KIND": array}}')


class _JoinedArray(NamedTuple):
    """One kind's arrays from all the items, end to end."""

    whole: Tensor
    counts: Ints  # of its vertices or edges in each item


_JoinedByKind: TypeAlias = dict[str, _JoinedArray]


def batch_from_arrays(signature: Signature, items: list[GraphArrays]) -> GraphBatch:
    """The batch of these items, if the signature has their kinds and all edges join vertices."""
    vertices = _join([item.vertices for item in items], "vertices")
    edges = _join([item.edges for item in items], "edges", axis=1)
    edge_payloads = _join([item.edge_payloads for item in items], "edge_payloads")
    _check_kinds(signature, vertices, edges, edge_payloads)
    graph_of, graph_count = _graph_numbers(items, vertices)

    sizes, kind_of_vertex = _sizes_and_kinds(signature, graph_of, graph_count)
    batch = GraphBatch(sizes, kind_of_vertex, vertex_payloads={}, edge_payloads={}, routes=[])
    for name, vertex_kind in signature.vertex_kinds.items():
        if name in vertices:
            batch.vertex_payloads[name] = _payloads(vertex_kind, vertices[name].whole)
    for name, ends in edges.items():
        kind = signature.edge_kinds[name]
        route = _route(kind, ends, vertices, graph_of)
        batch.routes.extend([route] if kind.directed else route.both_ways())
        if kind.dim:  # the width of its payloads, if it has any
            if (edge_payloads[name].counts != ends.counts).any():
                cause = f"edge_payloads needs one payload for each edge of the kind {name}"
                raise KanlogError(cause)
            batch.edge_payloads[name] = _payloads(kind, edge_payloads[name].whole)
    return batch


def _join(fields: list[Mapping[str, Any]], field_name: str, axis: int = 0) -> _JoinedByKind:
    """One field of all the items, for each kind that has any entries."""
    joined = {}
    for kind in dict.fromkeys(chain.from_iterable(fields)):
        counts, filled = np.zeros(len(fields), np.int64), []
        try:
            for item, arrays in enumerate(fields):
                if kind in arrays and (array := torch.as_tensor(arrays[kind])).shape[axis]:
                    counts[item] = array.shape[axis]
                    filled.append(array)
            if filled:
                joined[kind] = _JoinedArray(torch.cat(filled, axis), counts)
        except (IndexError, RuntimeError, TypeError, ValueError):
            shape = "(2, edges)" if field_name == "edges" else "(count,) or (count, width)"
            raise KanlogError(f"{field_name}[{kind!r}] must be an array of shape {shape}") from None
    return joined


def _check_kinds(
    signature: Signature, vertices: _JoinedByKind, edges: _JoinedByKind, payloads: _JoinedByKind
) -> None:
    """Have the checker judge a sample graph, with one vertex and one edge of each kind given."""
    if stray := payloads.keys() - edges.keys():
        cause = f"edge_payloads has the kind {min(stray)}, and edges has none of that kind"
        raise KanlogError(cause)
    sample_vertices = [
        (name, _sample_payload(signature.vertex_kinds.get(name), given))
        for name, given in vertices.items()
    ]
    vertex_of_kind = {name: number for number, name in enumerate(vertices)}
    sample_edges = []
    for name in edges:
        # The checker rejects an unknown kind whatever its ends, and NONE as an end.
        source = target = NONE
        if kind := signature.edge_kinds.get(name):
            source = vertex_of_kind.get(kind.source, NONE)
            target = vertex_of_kind.get(kind.target, NONE)
        payload = [_sample_payload(kind, payloads[name])] if name in payloads else []
        sample_edges.append((name, source, target, *payload))
    signature.checker.check_graphs([(sample_vertices, sample_edges)])


def _sample_payload(kind: Sort | EdgeKind | None, given: _JoinedArray) -> object:
    """One payload that stands for all those given: a vector, or else some word of the kind."""
    if given.whole.dim() > 1:
        return given.whole[0]
    return kind.vocab[0] if kind and kind.vocab else 0


def _graph_numbers(
    items: list[GraphArrays], vertices: _JoinedByKind
) -> tuple[dict[str, Ints], int]:
    """For each kind the graph of each vertex, and the number of graphs."""
    if all(item.batch is None for item in items):
        graphs = np.arange(len(items))
        return {name: graphs.repeat(given.counts) for name, given in vertices.items()}, len(items)
    if len(items) > 1:
        raise KanlogError("in a list, each GraphArrays is one graph, and has no batch=")
    batch, graph_of = _join([items[0].batch or {}], "batch"), {}
    for name, given in vertices.items():
        numbers = _integers(batch[name].whole) if name in batch else None
        if numbers is None or not _are_graph_numbers(numbers, len(given.whole)):
            cause = f"batch[{name!r}] must number each vertex's graph, from 0 in ascending order"
            raise KanlogError(cause)
        graph_of[name] = numbers
    return graph_of, max((int(numbers[-1]) + 1 for numbers in graph_of.values()), default=0)


def _are_graph_numbers(numbers: Ints, vertex_count: int) -> bool:
    return numbers.shape == (vertex_count,) and numbers[0] >= 0 and not (np.diff(numbers) < 0).any()


def _sizes_and_kinds(
    signature: Signature, graph_of: dict[str, Ints], graph_count: int
) -> tuple[Ints, Ints]:
    """The number of vertices in each graph, and the kind of each vertex, graph after graph."""
    by_kind = [graph_of.get(name, np.zeros(0, np.int64)) for name in signature.vertex_kinds]
    # These two go kind after kind, until the last line sorts by graph.
    graphs = np.concatenate(by_kind)
    kinds = np.repeat(np.arange(len(by_kind)), [len(part) for part in by_kind])
    return np.bincount(graphs, minlength=graph_count), kinds[np.argsort(graphs, kind="stable")]


def _route(
    kind: EdgeKind, ends: _JoinedArray, vertices: _JoinedByKind, graph_of: dict[str, Ints]
) -> Route:
    """A message from source to target along each edge of one kind, in the order of the graphs."""
    numbers = _integers(ends.whole)
    if numbers is None or numbers.ndim != 2 or len(numbers) != 2:
        raise KanlogError(f"edges[{kind.name!r}] must be integers of shape (2, edges)")
    sources = _shifted_ends(kind, numbers[0], ends.counts, vertices[kind.source].counts)
    targets = _shifted_ends(kind, numbers[1], ends.counts, vertices[kind.target].counts)
    graphs = graph_of[kind.source][sources]
    if len(crossing := np.flatnonzero(graphs != graph_of[kind.target][targets])):
        cause = f"edge {crossing[0]} of the kind {kind.name} joins two graphs of the batch"
        raise KanlogError(cause)
    order = np.argsort(graphs, kind="stable")
    senders, receivers = sources[order], targets[order]
    return Route(kind.name, kind.source, kind.target, senders, receivers, order, graphs[order])


def _shifted_ends(kind: EdgeKind, ends: Ints, edge_counts: Ints, vertex_counts: Ints) -> Ints:
    """Ends that count within their items, numbered through the batch. The counts are by item."""
    item_of_edge = np.arange(len(edge_counts)).repeat(edge_counts)
    limits = vertex_counts[item_of_edge]
    if len(missing := np.flatnonzero((ends < 0) | (ends >= limits))):
        edge, item = int(missing[0]), int(item_of_edge[missing[0]])
        edge_in_item = edge - int(starts(edge_counts)[item])
        expected = f"an end from 0 to {limits[edge] - 1}"
        raise IllFormedError(
            f"missing vertex at edge {edge_in_item} of the kind {kind.name}: "
            f"expected {expected}, found {ends[edge]}",
            rule="missing_vertex",
            path=(("edge", edge_in_item),),
            expected=expected,
            found=str(ends[edge]),
            item=item,
        )
    shifted: Ints = ends + starts(vertex_counts)[item_of_edge]
    return shifted


def _payloads(kind: Sort | EdgeKind, given: Tensor) -> PayloadColumn:
    """One kind's payloads: a matrix as it is, and integers as the words that they stand for."""
    if given.dim() == 2:
        return given
    numbers = _integers(given)
    if numbers is None or numbers.ndim != 1:
        raise KanlogError(f"the payloads of {kind.name} must be integers, or a matrix of vectors")
    distinct, which = np.unique(numbers, return_inverse=True)
    if kind.vocab is None:
        return NumberedWords(distinct.tolist(), which)
    if distinct[0] < 0 or distinct[-1] >= len(kind.vocab):
        outside = distinct[0] if distinct[0] < 0 else distinct[-1]
        raise KanlogError(f"{kind.name} has words 0 to {len(kind.vocab) - 1}, and not {outside}")
    return NumberedWords([kind.vocab[number] for number in distinct.tolist()], which)


def _integers(given: Tensor) -> Ints | None:
    """The tensor as an array of integers, or None if its type is floating-point."""
    return None if given.is_floating_point() else given.cpu().numpy().astype(np.int64, copy=False)
