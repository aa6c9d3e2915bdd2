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
    nodes, parents, labels = [root], [-1], [""]
    ancestors = {root}

    def visit(node: Node, position: int) -> None:
        if len(ancestors) > MAX_DEPTH:
            raise too_deep()
        if position > MAX_POSITIONS:
            raise too_many_positions()
        for label, child in edges[node]:
            nodes.append(child)
            parents.append(position)
            labels.append(label)
            if child in edges and child not in ancestors:
                ancestors.add(child)
                visit(child, len(nodes) - 1)
                ancestors.remove(child)

    try:
        if root in edges:
            visit(root, 0)
    finally:
        del visit  # it refers to itself, and the garbage collector is paused while reading
    return SHAPES[tuple(parents), tuple(labels)], nodes
