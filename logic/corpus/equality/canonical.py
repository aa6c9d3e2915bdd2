"""An order of a graph's nodes that does not depend on how they were numbered.

Two graphs are isomorphic just when they are equal once their nodes are put in this order. A node's
colour is anything that is known of it, such as its word. The method has two steps:

1. Refine. Nodes of one colour get different colours if their neighbours' colours differ. In the
   path a → b → c this tells all three apart, and the order is that of the colours.
2. Single out. In the ring a → b → c → a all nodes still look alike. So each in turn is given a
   colour of its own, and the graph is refined again. Of the resulting orders, the one under which
   the graph's listing (its colours and edges, written out) sorts first is taken.

Two things keep symmetric graphs cheap. Components that do not touch are ordered separately. And a
node is not singled out if a symmetry of the graph maps an earlier choice to it: in the ring, once
a and c are seen to give the same listing, the rotation from a to c rules out b as well.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from logic.corpus.limits import MAX_COMPARISON_STEPS
from logic.errors import LimitError

#: From a node, by a label, to a node.
Edge = tuple[int, str, int]

#: The colour of each node of a subgraph. Its keys also say which nodes the subgraph has.
_Colours = dict[int, int]
#: Where each node goes, under a renumbering that leaves the subgraph as it is.
_Symmetry = dict[int, int]

_SINGLED_OUT = -1  # a colour that no other node has, since colours are ranks from 0


class _Listing(NamedTuple):
    """A subgraph with its nodes numbered in some order. Equal listings are isomorphic."""

    colours: tuple[int, ...]
    edges: tuple[tuple[int, int, int], ...]


def canonical_order(colours: Sequence[Any], edges: Sequence[Edge]) -> list[int]:
    """The nodes, in an order under which isomorphic graphs are equal. Colours must be sortable.

    >>> canonical_order("xxx", [(2, "to", 0), (0, "to", 1)])
    [2, 0, 1]
    """
    ranks = _ranked(dict(enumerate(colours)))
    return _Ordering(len(colours), edges).order(ranks, is_quick=False)


class _Ordering:
    """The search for one graph's order. It gives up after `MAX_COMPARISON_STEPS`."""

    def __init__(self, size: int, edges: Sequence[Edge]) -> None:
        label_ranks = _ranked({label: label for _, label, _ in edges})
        #: For each node, (way, neighbour) for every edge at it. A way is a label with a direction,
        #: as one number: even for an edge that leaves the node, and odd for one that enters it.
        self._neighbours: list[list[tuple[int, int]]] = [[] for _ in range(size)]
        for source, label, target in edges:
            self._neighbours[source].append((2 * label_ranks[label], target))
            self._neighbours[target].append((2 * label_ranks[label] + 1, source))
        self._steps = 0

    def order(self, colours: _Colours, *, is_quick: bool) -> list[int]:
        """The nodes of a subgraph in their canonical order.

        A quick order singles out only the first candidate at each tie, so it is not canonical.
        """
        colours = self._refined(colours)
        sizes = Counter(colours.values())
        tied = {node: colour for node, colour in colours.items() if sizes[colour] > 1}
        settled = sorted(colours.keys() - tied.keys(), key=lambda node: colours[node])
        # The settled nodes can be left out from here on: after refining, each has the same edges
        # to all nodes of one colour, so it tells none of them apart.
        components = list(self._components(tied))
        if settled or len(components) != 1:
            orders = [self.order(component, is_quick=is_quick) for component in components]
            orders.sort(key=lambda order: self._listing(order, colours))
            return settled + [node for order in orders for node in order]

        rarest_colour = min(sizes, key=lambda colour: (sizes[colour], colour))
        candidates = [node for node in colours if colours[node] == rarest_colour]
        if is_quick:
            return self.order(colours | {candidates[0]: _SINGLED_OUT}, is_quick=True)
        return self._least_order(colours, candidates)

    def _least_order(self, colours: _Colours, candidates: list[int]) -> list[int]:
        """The order with the least listing, of those that single out one of the candidates.

        If the quick orders from two candidates have one listing, then mapping the first order to
        the second, node for node, is a symmetry. The second candidate then needs no full search.
        """
        quick_orders: dict[_Listing, list[int]] = {}
        symmetries: list[_Symmetry] = []
        covered: set[int] = set()  # the candidates that can give no new listing
        orders = []
        first, *later = candidates
        for node in (first, *reversed(later)):  # far ones show the most symmetry
            if node in covered:
                continue
            singled_out = colours | {node: _SINGLED_OUT}
            quick_order = self.order(singled_out, is_quick=True)
            listing = self._listing(quick_order, singled_out)
            if listing in quick_orders:
                symmetries.append(dict(zip(quick_orders[listing], quick_order, strict=True)))
            else:
                quick_orders[listing] = quick_order
                orders.append(self.order(singled_out, is_quick=False))
            covered = _with_images(covered | {node}, symmetries)
        return min(orders, key=lambda order: self._listing(order, colours))

    def _refined(self, colours: _Colours) -> _Colours:
        """Finer colours, under which nodes of one colour have the same colours around them."""
        sizes = Counter(colours.values())
        while len(sizes) < len(colours):
            views = {}  # each node's colour, then its neighbours' colours by their ways
            for node, colour in colours.items():
                neighbours = self._neighbours[node] if sizes[colour] > 1 else ()
                self._steps += len(neighbours) + 1
                around = [(way, colours[near]) for way, near in neighbours if near in colours]
                views[node] = (colour, *sorted(around))
            if self._steps > MAX_COMPARISON_STEPS:
                raise LimitError(
                    f"comparing this form takes more than {MAX_COMPARISON_STEPS:,} steps, "
                    "which is the limit"
                )
            count_before = len(sizes)
            colours = _ranked(views)
            sizes = Counter(colours.values())
            if len(sizes) == count_before:
                break
        return colours

    def _components(self, colours: _Colours) -> Iterator[_Colours]:
        """The connected components of a subgraph."""
        unreached = dict(colours)
        while unreached:
            component = dict([unreached.popitem()])
            queue = list(component)
            for node in queue:  # it grows on the way
                for _, neighbour in self._neighbours[node]:
                    if neighbour in unreached:
                        component[neighbour] = unreached.pop(neighbour)
                        queue.append(neighbour)
            yield component

    def _listing(self, order: list[int], colours: _Colours) -> _Listing:
        place = {node: index for index, node in enumerate(order)}
        edges = [
            (place[node], way, place[neighbour])
            for node in order
            for way, neighbour in self._neighbours[node]
            if neighbour in place
        ]
        return _Listing(tuple([colours[node] for node in order]), tuple(sorted(edges)))


def _with_images(nodes: set[int], symmetries: Sequence[_Symmetry]) -> set[int]:
    """These nodes, and all that the symmetries map them to, in any number of steps."""
    while images := {symmetry[node] for symmetry in symmetries for node in nodes} - nodes:
        nodes = nodes | images
    return nodes


def _ranked(values: dict[Any, Any]) -> dict[Any, int]:
    """The same keys, each with its value's rank among the distinct values."""
    ranks = {value: rank for rank, value in enumerate(sorted(set(values.values())))}
    return {key: ranks[value] for key, value in values.items()}
