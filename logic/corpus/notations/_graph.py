"""Unfolding a rooted graph into a tree."""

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
    """
    nodes, parents, labels = [root], [-1], [""]
    ancestors = {root: None}  # an ordered set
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
                break
        else:
            unfinished.pop()
            ancestors.popitem()
    firsts: dict[NodeId, int] = {}
    shared = [-1 if n in constants else firsts.setdefault(n, at) for at, n in enumerate(nodes)]
    return SHAPES[tuple(parents), tuple(labels), tuple(shared)], nodes
