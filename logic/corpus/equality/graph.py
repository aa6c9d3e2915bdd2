"""An example as a graph: each node once, however many positions it was unfolded into.

An example is stored as a tree, whose nodes are called positions. In *Emma wants to sleep*, *Emma*
has two: as the agent of each verb. A variable of a query likewise has one for each use, with the
word `<var>` and the variable's name as its mark. `graph_of` merges such positions again, and
`are_isomorphic` compares two graphs whatever the order of their nodes and the names of variables.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

from logic.corpus.equality.canonical import Edge, canonical_order
from logic.corpus.example import VARIABLE, Attributes, Example


class GraphNode(NamedTuple):
    """What a form says at a node, from the weightiest on."""

    #: Whether it is a variable itself, and not one use of a variable.
    is_variable: bool
    word: str
    #: What the form says beyond the word, such as the `*` of a definite noun.
    mark: str = ""
    attributes: Attributes = ()
    #: Only at the root of a TOP form: the pieces of text between its brackets.
    text: tuple[str, ...] = ()


class Detail(IntEnum):
    """How much of a node is compared: so many of a `GraphNode`'s first fields."""

    STRUCTURE = 1
    WORDS = 2
    MARKS = len(GraphNode._fields)


class Graph(NamedTuple):
    #: A node's number is its index here. Node 0 is the root.
    nodes: list[GraphNode]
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
    nodes: list[GraphNode] = []
    edges: list[Edge] = []
    variables: dict[str, int] = {}
    parents = set(shape.parents)
    node_at: dict[int, int] = {}  # by position, but for repeats and what is under them
    repeated: list[tuple[int, str, int]] = []  # a node, a label, and the target's first position
    for position, (word, mark, attributes) in enumerate(said):
        parent = shape.parents[position]
        if position and parent not in node_at:  # it is under a repeat
            continue
        if shared and shared[position] != position:
            repeated.append((node_at[parent], shape.labels[position], shared[position]))
            continue
        node = len(nodes)
        if word != VARIABLE or not mark:
            nodes.append(GraphNode(False, word, mark, attributes))
        else:
            needs_own_node = position in parents or bool(attributes)
            if needs_own_node:
                nodes.append(GraphNode(False, word, attributes=attributes))
            if mark not in variables:
                variables[mark] = len(nodes)
                nodes.append(GraphNode(True, word))
            if needs_own_node:
                edges.append((node, "", variables[mark]))
            else:
                node = variables[mark]
        node_at[position] = node
        if position:
            edges.append((node_at[parent], shape.labels[position], node))
    edges += [(source, label, node_at[first]) for source, label, first in repeated]
    return Graph(nodes, edges, variables)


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
    """A value that graphs share just when they are isomorphic. A colour is what a node says."""
    order = canonical_order(colours, edges)
    place = {node: index for index, node in enumerate(order)}
    renumbered = sorted([(place[source], label, place[target]) for source, label, target in edges])
    return tuple([colours[node] for node in order]), tuple(renumbered)
