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


#: The fields of a `GraphNode` that are compared at some `Detail`.
_NodeColour = tuple[Any, ...]


class Graph(NamedTuple):
    #: A node's number is its index here. Node 0 is the root.
    nodes: list[GraphNode]
    edges: list[Edge]
    #: The node of each variable, by its name.
    variables: dict[str, int]


def graph_of(example: Example, first_positions: Sequence[int] = ()) -> Graph:
    """The graph that an example's tree was unfolded from.

    `first_positions` gives, for each position, the first position that is the same node. A later
    one is a repeat: it adds only an edge, and all below it is passed over. Without them, only
    variables are merged.

    >>> from logic.corpus import parse_form
    >>> example = parse_form("(w / wash :ARG0 (o / otter) :ARG1 o)")
    >>> example.words, graph_of(example, [0, 1, 1]).edges
    (('wash', 'otter', 'otter'), [(0, 'ARG0', 1), (0, 'ARG1', 1)])
    """
    graph = Graph(nodes=[], edges=[], variables={})
    parents, labels = example.shape.parents, example.shape.labels
    marks = example.marks or [""] * len(parents)
    attributes = example.attributes or [()] * len(parents)
    with_children = set(parents)
    node_at: dict[int, int] = {}  # by position, but for the repeats and all below them
    repeats: list[int] = []
    for position, word in enumerate(example.words):
        is_root = position == 0
        if not is_root and parents[position] not in node_at:  # it is below a repeat
            continue
        if first_positions and first_positions[position] != position:
            repeats.append(position)
            continue
        mark = marks[position]
        if word == VARIABLE and mark:
            node = _add_use(graph, mark, attributes[position], position in with_children)
        else:
            node = len(graph.nodes)
            graph.nodes.append(GraphNode(False, word, mark, attributes[position]))
        node_at[position] = node
        if not is_root:
            graph.edges.append((node_at[parents[position]], labels[position], node))
    for position in repeats:
        shared_node = node_at[first_positions[position]]
        graph.edges.append((node_at[parents[position]], labels[position], shared_node))
    return graph


def _add_use(graph: Graph, variable: str, attributes: Attributes, has_children: bool) -> int:
    """Add one use of a variable to a graph, and give the node that stands for that use.

    That is the variable's node, unless the use has children or attributes. It then gets a node to
    hold them, with an unlabelled edge to the variable's.
    """
    use = len(graph.nodes) if has_children or attributes else None
    if use is not None:
        graph.nodes.append(GraphNode(False, VARIABLE, attributes=attributes))
    if variable not in graph.variables:
        graph.variables[variable] = len(graph.nodes)
        graph.nodes.append(GraphNode(True, VARIABLE))
    if use is None:
        return graph.variables[variable]
    graph.edges.append((use, "", graph.variables[variable]))
    return use


def are_isomorphic(first: Graph, second: Graph, detail: Detail) -> bool:
    """Whether two graphs are the same, down to some detail."""
    first_colours, second_colours = _colours(first, detail), _colours(second, detail)
    if first_colours == second_colours and first.edges == second.edges:
        return True
    # What each edge joins is quickly compared, and nearly always shows a difference.
    if _edge_ends(first_colours, first.edges) != _edge_ends(second_colours, second.edges):
        return False
    first_key = _canonical_key(first_colours, tuple(first.edges))
    return first_key == _canonical_key(second_colours, tuple(second.edges))


def _colours(graph: Graph, detail: Detail) -> tuple[_NodeColour, ...]:
    return tuple([node[:detail] for node in graph.nodes])


def _edge_ends(
    colours: Sequence[_NodeColour], edges: Sequence[Edge]
) -> list[tuple[str, _NodeColour, _NodeColour]]:
    return sorted([(label, colours[source], colours[target]) for source, label, target in edges])


@lru_cache(maxsize=5000)
def _canonical_key(colours: tuple[_NodeColour, ...], edges: tuple[Edge, ...]) -> Hashable:
    """A value that graphs share just when they are isomorphic."""
    order = canonical_order(colours, edges)
    place = {node: index for index, node in enumerate(order)}
    renumbered = sorted([(place[source], label, place[target]) for source, label, target in edges])
    return tuple([colours[node] for node in order]), tuple(renumbered)
