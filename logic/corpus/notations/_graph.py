"""Unfolding a rooted graph into a tree.

In *Emma wants to sleep*, *Emma* is one node with two parents. In the tree it stands twice, once
under each. The tree's nodes are called positions, and are numbered in preorder. Its `Shape` has
each position's parent and label, and says which positions were one node.

>>> edges = {"want": [("agent", "Emma"), ("xcomp", "sleep")], "sleep": [("agent", "Emma")]}
>>> shape, nodes = unfold("want", edges)
>>> nodes, shape.parents
(['want', 'Emma', 'sleep', 'Emma'], (-1, 0, 0, 2))
>>> shape.nodes  # for each position, the first that is the same node
(0, 1, 2, 1)
"""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from typing import TypeVar

from logic.corpus.example import SHAPES, Shape
from logic.corpus.limits import MAX_DEPTH, MAX_POSITIONS, too_deep, too_many_positions

NodeId = TypeVar("NodeId")


def unfold(
    root: NodeId,
    edges: Mapping[NodeId, Sequence[tuple[str, NodeId]]],
    constants: Container[NodeId] = (),
) -> tuple[Shape, list[NodeId]]:
    """The shape of a graph, and the node at each position.

    A shared node is repeated with all that is under it. An edge back to an ancestor ends in a leaf.
    `edges` has each node's children with their labels. `constants` never count as shared.
    """
    nodes, parents, labels = [root], [-1], [""]
    ancestors = {root: None}  # an ordered set
    # A depth-first walk: each ancestor's position, and its children that are still to come.
    unfinished = [(0, iter(edges.get(root, ())))]
    while unfinished:
        parent, children = unfinished[-1]
        for label, child in children:
            nodes.append(child)
            parents.append(parent)
            labels.append(label)
            if child in edges and child not in ancestors:
                if len(ancestors) >= MAX_DEPTH:
                    raise too_deep()
                if len(nodes) > MAX_POSITIONS:
                    raise too_many_positions()
                ancestors[child] = None
                unfinished.append((len(nodes) - 1, iter(edges[child])))
                break  # go down, and come back for the other children
        else:  # no child is left
            unfinished.pop()
            ancestors.popitem()
    first_position: dict[NodeId, int] = {}
    same_as = [  # a constant is the same as no position
        -1 if node in constants else first_position.setdefault(node, position)
        for position, node in enumerate(nodes)
    ]
    return SHAPES[tuple(parents), tuple(labels), tuple(same_as)], nodes
