"""Unfolding a rooted graph into a tree."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeVar

from logic.corpus.example import SHAPES, Shape
from logic.corpus.limits import MAX_DEPTH, MAX_POSITIONS, too_deep, too_many_positions

Node = TypeVar("Node")


def unfold(
    root: Node, edges: Mapping[Node, Sequence[tuple[str, Node]]]
) -> tuple[Shape, list[Node]]:
    """The shape of a graph, and the node at each position.

    A shared node is repeated with all that is under it. An edge back to an ancestor ends in a leaf.
    """
    nodes: list[Node] = []
    parents, labels = [], []
    stack: list[tuple[int, str, Node, tuple[Node, ...]]] = [(-1, "", root, ())]
    while stack:
        parent, label, node, ancestors = stack.pop()
        if node in edges and node not in ancestors:
            if len(ancestors) >= MAX_DEPTH:
                raise too_deep()
            if len(nodes) + len(stack) > MAX_POSITIONS:
                raise too_many_positions()
            ancestors += (node,)
            for role, child in reversed(edges[node]):
                stack.append((len(nodes), role, child, ancestors))
        nodes.append(node)
        parents.append(parent)
        labels.append(label)
    return SHAPES[tuple(parents), tuple(labels)], nodes
