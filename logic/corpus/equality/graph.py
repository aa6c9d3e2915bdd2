"""An example as a graph: each node once, however many positions it was unfolded into."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

from logic.corpus.equality.canonical import Edge, canonical_order
from logic.corpus.example import VARIABLE, Example


class Detail(IntEnum):
    """How much of a node is compared: so many of the things that `Graph.nodes` says of it."""

    STRUCTURE = 1
    WORDS = 2
    MARKS = 3


class Graph(NamedTuple):
    #: What is said at each node, from the weightiest on: whether it is a variable, its word, and
    #: its mark and attributes. Node 0 is the root.
    nodes: list[tuple[Any, ...]]
    edges: list[Edge]
    #: The node of each variable, by its mark.
    variables: dict[str, int]


def graph_of(example: Example, shared: Sequence[int] = ()) -> Graph:
    """The graph that an example's tree was unfolded from.

    `shared` gives, for each position, the first position that is the same node. Without it, only
    variables are shared: all uses of one variable lead to one node. A use that has children or
    attributes keeps a node of its own for them, with an unlabelled edge to the variable.
    """
    size, shape = len(example.words), example.shape
    said = zip(
        example.words, example.marks or [""] * size, example.attributes or [()] * size, strict=True
    )
    graph = nodes, edges, variables = Graph([], [], {})
    parents = set(shape.parents)
    node_at: dict[int, int] = {}  # by position, but for repeats and what is under them
    repeated: list[tuple[int, str, int]] = []
    for position, (word, mark, attributes) in enumerate(said):
        parent = shape.parents[position]
        if position and parent not in node_at:
            continue
        if shared and shared[position] != position:
            repeated.append((node_at[parent], shape.labels[position], shared[position]))
            continue
        node = len(nodes)
        if word != VARIABLE or not mark:
            nodes.append((False, word, (mark, attributes)))
        else:
            if position in parents or attributes:  # this use of the variable has more to it
                nodes.append((False, word, ("", attributes)))
            variable = variables.setdefault(mark, len(nodes))
            if variable == len(nodes):
                nodes.append((True, word, ("", ())))
            if position in parents or attributes:
                edges.append((node, "", variable))
            else:
                node = variable
        node_at[position] = node
        if position:
            edges.append((node_at[parent], shape.labels[position], node))
    edges += [(source, label, node_at[first]) for source, label, first in repeated]
    return graph


def are_isomorphic(one: Graph, other: Graph, detail: Detail) -> bool:
    """Whether two graphs are the same, down to some detail."""
    colours = [tuple([node[:detail] for node in graph.nodes]) for graph in (one, other)]
    if colours[0] == colours[1] and one.edges == other.edges:
        return True
    # What each edge joins is quickly compared, and nearly always shows a difference.
    ends = [
        sorted([(label, colour[source], colour[target]) for source, label, target in graph.edges])
        for graph, colour in zip((one, other), colours, strict=True)
    ]
    if ends[0] != ends[1]:
        return False
    return _canonical(colours[0], tuple(one.edges)) == _canonical(colours[1], tuple(other.edges))


@lru_cache(maxsize=5000)
def _canonical(colours: tuple[Any, ...], edges: tuple[Edge, ...]) -> Hashable:
    order = canonical_order(colours, edges)
    place = {node: index for index, node in enumerate(order)}
    renumbered = sorted([(place[source], label, place[target]) for source, label, target in edges])
    return tuple([colours[node] for node in order]), tuple(renumbered)
