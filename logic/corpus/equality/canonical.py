"""An order of a graph's nodes that does not depend on how they were numbered.

Two graphs are isomorphic just when they are equal once their nodes are put in this order. A node's
colour is anything that is known of it, such as its word.

Nodes are told apart by their colours, then by their neighbours' colours, and so on. Where that
leaves some alike, each is tried in turn as the odd one out, and the least result wins. Two things
keep symmetry cheap: parts that do not touch are ordered separately, and a node is not tried if one
quick descent shows it to be a mirror image of an earlier one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from logic.corpus.limits import MAX_COMPARISON_STEPS
from logic.errors import LimitError

#: From a node, by a label, to a node.
Edge = tuple[int, str, int]

#: A colour for each node of some part of the graph. Nodes of one colour are not yet told apart.
_Colours = dict[int, int]


class _Listing(NamedTuple):
    """A part of the graph with its nodes numbered in some order. Equal listings are isomorphic."""

    colours: list[int]
    edges: list[tuple[int, int, int]]


def canonical_order(colours: Sequence[Any], edges: Sequence[Edge]) -> list[int]:
    """The nodes, in an order under which isomorphic graphs are equal. Colours must be sortable.

    >>> canonical_order("xxx", [(2, "to", 0), (0, "to", 1)])
    [2, 0, 1]
    """
    ranks = _ranked(dict(enumerate(colours)))
    return _Ordering(len(colours), edges).order(ranks, thorough=True)


class _Ordering:
    """The search for one graph's order.

    Each method works on the part of the graph whose nodes it is given colours for.
    """

    def __init__(self, size: int, edges: Sequence[Edge]) -> None:
        labels = _ranked({label: label for _, label, _ in edges})
        #: Each node's neighbours, by labels that are even on the way out and odd on the way in.
        self._around: list[list[tuple[int, int]]] = [[] for _ in range(size)]
        for source, label, target in edges:
            self._around[source].append((2 * labels[label], target))
            self._around[target].append((2 * labels[label] + 1, source))
        self._steps = 0

    def order(self, colours: _Colours, *, thorough: bool) -> list[int]:
        """Unless `thorough`, a quick descent: each tie goes to the first node that it meets."""
        colours = self._refined(colours)
        sizes = Counter(colours.values())
        # A node that is alone in its colour is linked alike to all nodes of another colour.
        alike = {node: colour for node, colour in colours.items() if sizes[colour] > 1}
        settled = sorted(colours.keys() - alike.keys(), key=colours.__getitem__)
        parts = list(self._parts(alike))
        if not settled and len(parts) == 1:
            # Nothing tells any node apart, so break the tie in the colour that the fewest have.
            smallest = min(sizes, key=lambda colour: (sizes[colour], colour))
            return self._best(
                colours, [node for node in colours if colours[node] == smallest], thorough
            )
        orders = [self.order(part, thorough=thorough) for part in parts]
        orders.sort(key=lambda order: self._listing(order, colours))
        return settled + [node for order in orders for node in order]

    def _best(self, colours: _Colours, candidates: list[int], thorough: bool) -> list[int]:
        """The order with the least listing, of those that single out one of the candidates.

        A node is singled out by the colour -1, which no other has. If the quick descents from two
        nodes give one listing, then their orders, node for node, are a symmetry of the graph.
        """
        if not thorough:
            return self.order(colours | {candidates[0]: -1}, thorough=False)
        descents: list[tuple[_Listing, list[int]]] = []
        symmetries: list[dict[int, int]] = []
        tried: set[int] = set()
        orders = []
        first, *others = candidates
        for node in (first, *reversed(others)):  # far ones show the most symmetry
            if node in tried:
                continue
            singled = colours | {node: -1}
            order = self.order(singled, thorough=False)
            listing = self._listing(order, singled)
            if mirrored := next((earlier for seen, earlier in descents if seen == listing), None):
                symmetries.append(dict(zip(mirrored, order, strict=True)))
            else:
                descents.append((listing, order))
                orders.append(self.order(singled, thorough=True))
            tried.add(node)
            # Whatever a symmetry makes of a node that was tried would give the same result.
            while images := {mirror[old] for mirror in symmetries for old in tried} - tried:
                tried |= images
        return min(orders, key=lambda order: self._listing(order, colours))

    def _refined(self, colours: _Colours) -> _Colours:
        """Colours under which nodes that are alike have neighbours that are alike."""
        around = self._around
        sizes = Counter(colours.values())
        while len(sizes) < len(colours):
            views = {}  # each node's colour, then its neighbours' by their labels
            for node, colour in colours.items():
                near = around[node] if sizes[colour] > 1 else ()
                self._steps += len(near) + 1
                views[node] = (
                    colour,
                    *sorted([(label, colours[other]) for label, other in near if other in colours]),
                )
            if self._steps > MAX_COMPARISON_STEPS:
                raise LimitError(
                    f"comparing this form takes more than {MAX_COMPARISON_STEPS:,} steps, "
                    "which is the limit"
                )
            colours, before = _ranked(views), len(sizes)
            sizes = Counter(colours.values())
            if len(sizes) == before:
                break
        return colours

    def _parts(self, colours: _Colours) -> Iterator[_Colours]:
        """The connected parts of the graph between these nodes."""
        left = dict(colours)
        while left:
            part = dict([left.popitem()])
            reached = list(part)
            for node in reached:  # it grows on the way
                for _, neighbour in self._around[node]:
                    if neighbour in left:
                        part[neighbour] = left.pop(neighbour)
                        reached.append(neighbour)
            yield part

    def _listing(self, order: list[int], colours: _Colours) -> _Listing:
        place = {node: index for index, node in enumerate(order)}
        edges = [
            (place[node], label, place[other])
            for node in order
            for label, other in self._around[node]
            if other in place
        ]
        return _Listing([colours[node] for node in order], sorted(edges))


def _ranked(values: dict[Any, Any]) -> dict[Any, int]:
    """Each value's rank among the distinct values."""
    ranks = {value: rank for rank, value in enumerate(sorted(set(values.values())))}
    return {key: ranks[value] for key, value in values.items()}
