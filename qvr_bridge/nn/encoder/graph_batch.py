"""Graphs as arrays. This is their only way into torch, and it leads through the checker.

Callers give a graph as lists of tuples, or as `GraphArrays`. Both become a `GraphBatch`. Each
vertex and each edge has a kind, such as Atom or bond, and may have a payload: a word or a vector.
An edge kind has payloads if it declares a `dim`. The network works on one kind at a time, so a
batch numbers the vertices within their kinds, and splits the edges into routes between two kinds.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor

from logic.errors import KanlogError
from qvr_bridge.checking.checker import Signature
from qvr_bridge.checking.flat import NONE, FlatGraph
from qvr_bridge.checking.graphs import TupleGraph
from qvr_bridge.errors import IllFormedError
from qvr_bridge.nn.base.arrays import Ints, groups, starts
from qvr_bridge.nn.base.batch import stacked
from qvr_bridge.signature import EdgeKind, Sort
from qvr_bridge.terms import Word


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
            if not isinstance(arrays, Mapping) and not (name == "batch" and arrays is None):
                raise KanlogError(f'GraphArrays takes its {name} by kind, as in {{"KIND": array}}')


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


class GraphBatch(NamedTuple):
    """Accepted graphs, taken as one. The vertices are in order, graph after graph."""

    sizes: Ints  # the number of vertices in each graph
    kind: Ints  # of each vertex: a place in the signature's vertex kinds
    vertex_payloads: dict[str, PayloadColumn]  # for each kind that has vertices
    edge_payloads: dict[str, PayloadColumn]  # for each kind that has edges and a `dim`
    routes: list[Route]


def graph_batch(signature: Signature, graphs: GraphArrays | Iterable[TupleGraph]) -> GraphBatch:
    """The arrays of these graphs, if the rules accept their kinds and all edges join vertices."""
    listed: list[Any] = [graphs] if isinstance(graphs, GraphArrays) else list(graphs)
    if listed and all(isinstance(graph, GraphArrays) for graph in listed):
        return _from_arrays(signature, listed)
    return _from_flat(signature, signature.checker.check_graphs(listed))


def _routes(
    edge: EdgeKind, ends: tuple[str, str], sources: Ints, targets: Ints, edges: Ints, graphs: Ints
) -> list[Route]:
    """The messages of some edges of one kind, whose sources and targets have the kinds `ends`."""
    source_kind, target_kind = ends
    if not len(edges):
        return []
    if not edge.directed and source_kind == target_kind:
        # Each edge's two messages are adjacent, so that they stay in the order of the graphs.
        senders = np.stack([sources, targets], 1).ravel()
        receivers = np.stack([targets, sources], 1).ravel()
        return [Route(edge.name, *ends, senders, receivers, edges.repeat(2), graphs.repeat(2))]
    routes = [Route(edge.name, source_kind, target_kind, sources, targets, edges, graphs)]
    if not edge.directed:
        routes.append(Route(edge.name, target_kind, source_kind, targets, sources, edges, graphs))
    return routes


# From lists of tuples


def _from_flat(signature: Signature, graphs: Sequence[FlatGraph]) -> GraphBatch:
    """The batch of checked graphs. Their fields are packed integers, which count within a graph."""
    names, edge_kinds = list(signature.vertex_kinds), list(signature.edge_kinds.values())
    # `kind` has a number for each vertex of the batch, and `edge_kind` one for each edge.
    kind, sizes = _end_to_end([graph.vertex_kinds for graph in graphs])
    payloads = list(chain.from_iterable(graph.payloads for graph in graphs))
    batch = GraphBatch(sizes, kind, {}, {}, [])
    place_in_kind = np.zeros(len(kind), np.int64)
    for members in groups(np.arange(len(kind)), kind):  # the vertices of one kind
        place_in_kind[members] = np.arange(len(members))
        batch.vertex_payloads[names[kind[members[0]]]] = _column(payloads, members)

    edge_kind, edge_counts = _end_to_end([graph.edge_kinds for graph in graphs])
    graph_of_edge = np.repeat(np.arange(len(graphs)), edge_counts)
    first_vertex = starts(sizes)[graph_of_edge]  # of each edge's graph
    source, _ = _end_to_end([graph.sources for graph in graphs])
    target, _ = _end_to_end([graph.targets for graph in graphs])
    source, target = source + first_vertex, target + first_vertex
    carried: list[Any] = []  # the payload of each edge of the batch, or None
    if any(edge.dim for edge in edge_kinds):
        for graph, count in zip(graphs, edge_counts, strict=True):
            carried += graph.edge_payloads or [None] * count
    for members in groups(np.arange(len(edge_kind)), edge_kind):  # the edges of one kind
        edge = edge_kinds[edge_kind[members[0]]]
        if edge.dim:
            batch.edge_payloads[edge.name] = _column(carried, members)
        # An undirected edge between two kinds may have been given either way round.
        for places in groups(np.arange(len(members)), kind[source[members]]):
            sources, targets = source[members[places]], target[members[places]]
            ends = names[kind[sources[0]]], names[kind[targets[0]]]
            within_kinds = place_in_kind[sources], place_in_kind[targets]
            batch.routes.extend(
                _routes(edge, ends, *within_kinds, places, graph_of_edge[members[places]])
            )
    return batch


def _end_to_end(parts: Sequence[bytes]) -> tuple[Ints, Ints]:
    """One field of some flat graphs as one array, and the number of entries from each graph."""
    (numbers,), counts = stacked(parts, columns=1)
    return numbers, counts


def _column(payloads: list[Any], members: Ints) -> PayloadColumn:
    """The payloads of these members, numbered if they are all strings or all integers."""
    if len(members) < len(payloads):
        payloads = [payloads[member] for member in members.tolist()]
    if set(map(type, payloads)) not in ({str}, {int}):
        return payloads
    numbers = {word: number for number, word in enumerate(dict.fromkeys(payloads))}
    return NumberedWords(list(numbers), np.array([numbers[word] for word in payloads]))


# From arrays


def _from_arrays(signature: Signature, parts: list[GraphArrays]) -> GraphBatch:
    """The batch of a list of `GraphArrays`: a graph each, or a single one that has `batch`."""
    vertices = _by_kind([part.vertices for part in parts], "vertices")
    edges = _by_kind([part.edges for part in parts], "edges", axis=1)
    carried = _by_kind([part.edge_payloads for part in parts], "edge_payloads")
    _check_kinds(signature, vertices, edges, carried)
    graph_of, graph_count = _graph_numbers(parts, vertices)

    names = [name for name in signature.vertex_kinds if name in vertices]
    # These two go kind after kind. Sorting by graph then gives the order of the batch.
    every_graph = np.concatenate([np.zeros(0, np.int64), *(graph_of[name] for name in names)])
    kind = np.repeat(
        np.array([list(signature.vertex_kinds).index(name) for name in names], np.int64),
        [len(graph_of[name]) for name in names],
    )
    sizes = np.bincount(every_graph, minlength=graph_count)
    batch = GraphBatch(sizes, kind[np.argsort(every_graph, kind="stable")], {}, {}, [])
    for name in names:
        batch.vertex_payloads[name] = _payloads(signature.vertex_kinds[name], vertices[name].whole)

    for name, pairs in edges.items():
        edge = signature.edge_kinds[name]
        sources = _ends(edge, pairs, 0, vertices.get(edge.source))
        targets = _ends(edge, pairs, 1, vertices.get(edge.target))
        graphs = graph_of[edge.source][sources]
        # Both ends of an edge must lie in one graph.
        if len(crossing := np.flatnonzero(graphs != graph_of[edge.target][targets])):
            raise KanlogError(
                f"edge {crossing[0]} of the kind {name} joins two graphs of the batch"
            )
        if edge.dim:
            if (carried[name].counts != pairs.counts).any():
                raise KanlogError(
                    f"edge_payloads needs one payload for each edge of the kind {name}"
                )
            batch.edge_payloads[name] = _payloads(edge, carried[name].whole)
        order = np.argsort(graphs, kind="stable")
        ends = edge.source, edge.target
        batch.routes.extend(
            _routes(edge, ends, sources[order], targets[order], order, graphs[order])
        )
    return batch


class _Joined(NamedTuple):
    """One kind's arrays from all the `GraphArrays` of a list, end to end."""

    whole: Tensor
    counts: Ints  # of its vertices or edges in each member of the list


def _by_kind(parts: list[Mapping[str, Any]], role: str, axis: int = 0) -> dict[str, _Joined]:
    """Join the arrays of each kind that has any entries."""
    joined = {}
    for kind in dict.fromkeys(chain.from_iterable(parts)):
        try:
            given = [torch.as_tensor(part[kind]) if kind in part else None for part in parts]
            counts = np.array([0 if array is None else array.shape[axis] for array in given])
            filled = [array for array, count in zip(given, counts, strict=True) if count]
            if filled:
                joined[kind] = _Joined(torch.cat(filled, axis), counts)  # type: ignore[arg-type]
        except (IndexError, RuntimeError, TypeError, ValueError):
            shape = "(2, edges)" if role == "edges" else "(count,) or (count, width)"
            raise KanlogError(f"{role}[{kind!r}] must be an array of shape {shape}") from None
    return joined


def _check_kinds(
    signature: Signature,
    vertices: dict[str, _Joined],
    edges: dict[str, _Joined],
    carried: dict[str, _Joined],
) -> None:
    """Have the rules judge a small graph with one vertex and one edge of each kind given."""

    def payload(kind: Sort | EdgeKind | None, given: _Joined) -> object:
        """One payload that stands for all those given: a vector, or else some word of the kind."""
        if given.whole.dim() > 1:
            return given.whole[0]
        return kind.vocab[0] if kind and kind.vocab else 0

    if stray := carried.keys() - edges.keys():
        raise KanlogError(
            f"edge_payloads has the kind {min(stray)}, and edges has none of that kind"
        )
    place = {name: number for number, name in enumerate(vertices)}
    small_vertices = [
        (name, payload(signature.vertex_kinds.get(name), given)) for name, given in vertices.items()
    ]
    small_edges = []
    for name in edges:
        kind = signature.edge_kinds.get(name)
        # The rules reject an unknown kind whatever its ends, and NONE as an end that is no vertex.
        ends = (
            (place.get(kind.source, NONE), place.get(kind.target, NONE)) if kind else (NONE, NONE)
        )
        payloads = [payload(kind, carried[name])] if name in carried else []
        small_edges.append((name, *ends, *payloads))
    signature.checker.check_graphs([(small_vertices, small_edges)])


def _graph_numbers(
    parts: list[GraphArrays], vertices: dict[str, _Joined]
) -> tuple[dict[str, Ints], int]:
    """For each kind the graph of each vertex, and the number of graphs."""
    if all(part.batch is None for part in parts):
        every = np.arange(len(parts))
        return {name: every.repeat(given.counts) for name, given in vertices.items()}, len(parts)
    if len(parts) > 1:
        raise KanlogError("in a list, each GraphArrays is one graph, and has no batch=")
    given_numbers = _by_kind([parts[0].batch or {}], "batch")
    graph_of = {}
    for name, given in vertices.items():
        numbers = _integers(given_numbers[name].whole) if name in given_numbers else None
        fits = numbers is not None and numbers.shape == (len(given.whole),)
        if numbers is None or not fits or numbers[0] < 0 or (np.diff(numbers) < 0).any():
            cause = f"batch[{name!r}] must number each vertex's graph, from 0 in ascending order"
            raise KanlogError(cause)
        graph_of[name] = numbers
    return graph_of, max((int(numbers[-1]) + 1 for numbers in graph_of.values()), default=0)


def _integers(given: Tensor) -> Ints | None:
    """The tensor as an array of integers, or None if its type is floating-point."""
    return None if given.is_floating_point() else given.cpu().numpy().astype(np.int64, copy=False)


def _ends(edge: EdgeKind, pairs: _Joined, row: int, vertices: _Joined | None) -> Ints:
    """The sources (row 0) or the targets (row 1), numbered through the whole batch."""
    assert vertices is not None  # the rules have seen to that
    numbers = _integers(pairs.whole)
    if numbers is None or numbers.ndim != 2 or len(numbers) != 2:
        raise KanlogError(f"edges[{edge.name!r}] must be integers of shape (2, edges)")
    # An edge's limit is the number of vertices of this kind in its own GraphArrays.
    ends, limits = numbers[row], vertices.counts.repeat(pairs.counts)
    if len(missing := np.flatnonzero((ends < 0) | (ends >= limits))):
        place = int(missing[0])
        # The member of the caller's list. One GraphArrays with `batch` is a list of one.
        item = int(np.searchsorted(np.cumsum(pairs.counts), place, "right"))
        number = place - int(starts(pairs.counts)[item])
        expected, found = f"an end from 0 to {limits[place] - 1}", str(ends[place])
        raise IllFormedError(
            f"missing vertex at edge {number} of the kind {edge.name}: "
            f"expected {expected}, found {found}",
            rule="missing_vertex",
            path=(("edge", number),),
            expected=expected,
            found=found,
            item=item,
        )
    shifted: Ints = ends + starts(vertices.counts).repeat(pairs.counts)
    return shifted


def _payloads(kind: Sort | EdgeKind, given: Tensor) -> PayloadColumn:
    """One kind's payloads: a matrix as it is, and integers as the words that they stand for."""
    if given.dim() == 2:
        return given
    numbers = _integers(given)
    if numbers is None or numbers.ndim != 1:
        raise KanlogError(f"the payloads of {kind.name} must be integers, or a matrix of vectors")
    present, which = np.unique(numbers, return_inverse=True)
    if kind.vocab is None:
        return NumberedWords(present.tolist(), which)
    if present[0] < 0 or present[-1] >= len(kind.vocab):
        outside = present[0] if present[0] < 0 else present[-1]
        raise KanlogError(f"{kind.name} has words 0 to {len(kind.vocab) - 1}, and not {outside}")
    return NumberedWords([kind.vocab[number] for number in present.tolist()], which)
