"""Checking typed graphs: rules/typing/graphs.lp judges each distinct shape of vertex and edge.

A signature declares *kinds* of vertex and edge, and which vertices each kind of edge joins. A
*part* is a vertex or an edge, and its *payload* is the word or vector that it carries. A kind with
a vocabulary is *closed*. A part's *shape* is all that matters to the rules, so accepted shapes are
remembered. An accepted graph is returned as a `FlatGraph`: its columns, packed as integers.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from operator import index, itemgetter
from struct import error as PackError
from struct import pack
from typing import Any, NamedTuple, TypeAlias

from logic.errors import KanlogError, did_you_mean
from logic.solver.terms import Compound, Value
from qvr_bridge.checking.facts import FactRows, grounded, signature_rows, word_value
from qvr_bridge.checking.faults import brief
from qvr_bridge.checking.flat import FlatGraph
from qvr_bridge.errors import IllFormedError
from qvr_bridge.signature import EdgeKind, SignatureData, Sort
from qvr_bridge.terms import plain_word, show_word

#: Vertices as (kind, payload), and edges as (kind, source number, target number, payload if any).
TupleGraph: TypeAlias = tuple[Sequence[tuple[str, Any]], Sequence[tuple[Any, ...]]]

_ABSENT = object()  # the payload of an edge that has none
_OTHER = Compound("other")


class PartLabel(NamedTuple):
    """All that the rules are told of a vertex, or of an edge apart from its ends."""

    kind: str
    #: The word, if the kind has a vocabulary; `other` for any other payload that matters; or None.
    payload: Value | None = None


class PartShape(NamedTuple):
    """A vertex or an edge as the rules see it. All the parts of one shape have one verdict."""

    label: PartLabel
    #: For an edge the kinds of its ends, with None for an end that is no vertex. A vertex has none.
    ends: tuple[str | None, ...] = ()


class GraphChecker:
    """Checks the graphs of one signature. clingo runs only for shapes that it has not accepted."""

    def __init__(self, signature: SignatureData) -> None:
        self.signature = signature
        self._vertex_numbers = {name: n for n, name in enumerate(signature.vertex_kinds)}
        self._edge_numbers = {name: n for n, name in enumerate(signature.edge_kinds)}
        self._vertex_words = _vocabularies(signature.vertex_kinds)
        self._edge_words = _vocabularies(signature.edge_kinds)
        self._accepted: set[PartShape] = set()

    def check(self, graphs: Iterable[TupleGraph]) -> list[FlatGraph]:
        flats = []
        for item, graph in enumerate(graphs):
            try:
                flats.append(self._check(graph, item))
            except (KeyError, PackError, TypeError, ValueError):
                raise KanlogError(
                    f"graph {item} is not a pair of vertices and edges",
                    hint="give [(kind, payload), ...] and "
                    "[(kind, source number, target number), ...], with any edge's payload last",
                ) from None
        return flats

    def _check(self, graph: TupleGraph, item: int) -> FlatGraph:
        """Check and pack one graph. `item` is its place in the batch, for errors."""
        vertices, edges = graph
        kinds, payloads = zip(*vertices, strict=True) if len(vertices) else ((), ())
        columns: list[Any] = [*zip_longest(*edges, fillvalue=_ABSENT)] or [(), (), ()]
        if len(columns) == 3:  # no edge has a payload
            columns.append(())
        edge_kinds, sources, targets, carried = columns  # `carried` are the edges' payloads
        if not self._is_known_by_kinds(kinds, edge_kinds, sources, targets, carried):
            self._judge(self._shapes(graph), graph, item)
        return FlatGraph(
            _numbered(kinds, self._vertex_numbers),
            payloads,
            _numbered(edge_kinds, self._edge_numbers),
            pack(f"{len(sources)}i", *sources),
            pack(f"{len(targets)}i", *targets),
            carried,
        )

    def _is_known_by_kinds(
        self,
        kinds: Sequence[str],
        edge_kinds: Sequence[str],
        sources: Sequence[int],
        targets: Sequence[int],
        carried: Sequence[Any],
    ) -> bool:
        """Whether no payload matters, and the rules have accepted all this graph's shapes before.

        This makes no shape for each part, which would take as long as the network itself.
        """
        vertex_kinds = set(kinds)
        if carried or not vertex_kinds.isdisjoint(self._vertex_words):
            return False
        if not set(range(len(kinds))).issuperset((*sources, *targets)):  # some end is no vertex
            return False
        if len(vertex_kinds) == 1:
            joins = {(kind, kinds[0], kinds[0]) for kind in set(edge_kinds)}
        else:
            edges = zip(edge_kinds, sources, targets, strict=True)
            joins = {(kind, kinds[source], kinds[target]) for kind, source, target in edges}
        shapes = [PartShape(PartLabel(kind)) for kind in vertex_kinds]
        shapes += [PartShape(PartLabel(kind), (source, target)) for kind, source, target in joins]
        return self._accepted.issuperset(shapes)

    def _shapes(self, graph: TupleGraph) -> list[PartShape]:
        """The shape of each vertex, and then of each edge."""
        vertices, edges = graph
        kind_of = {number: kind for number, (kind, _) in enumerate(vertices)}
        shapes = []
        for kind, payload in vertices:
            told = _told(payload, is_closed=True) if kind in self._vertex_words else None
            shapes.append(PartShape(PartLabel(kind, told)))
        for kind, source, target, *carried in edges:
            told = _told(carried[0], kind in self._edge_words) if carried else None
            ends = kind_of.get(index(source)), kind_of.get(index(target))
            shapes.append(PartShape(PartLabel(kind, told), ends))
        return shapes

    def _judge(self, shapes: list[PartShape], graph: TupleGraph, item: int) -> None:
        """Accept the shapes not met before, or raise for the first part that has a fault."""
        if not (new := [shape for shape in dict.fromkeys(shapes) if shape not in self._accepted]):
            return
        rows: FactRows = defaultdict(list, signature_rows(self.signature))
        rows["takes_payload"] = [(k.name,) for k in self.signature.edge_kinds.values() if k.dim]
        for number, ((kind, payload), ends) in enumerate(new):
            noun, words = ("edge", self._edge_words) if ends else ("vertex", self._vertex_words)
            rows[noun].append((number, word_value(kind)))
            if ends and None not in ends:
                rows["joins"].append((number, *map(word_value, ends)))
            if payload is not None:
                rows["payload"].append((number, payload))
            if payload is not None and kind in words:
                # Vertex(Kind) or edge(Kind), since the two may share a name.
                owner = Compound(noun, (kind,))
                rows["closed"].append((owner,))
                if payload in words[kind]:  # the rules need only the words that occur
                    rows["lists"].append((owner, payload))
        # Run the rules over the facts. They derive graph_fault(number in `new`, rule).
        if faults := grounded(rows, "graphs").rows("graph_fault", 2):
            number, rule = min(faults, key=itemgetter(0))
            raise self._error(rule.name, new[number], shapes.index(new[number]), graph, item)
        self._accepted.update(new)

    def _error(
        self, rule: str, shape: PartShape, part: int, graph: TupleGraph, item: int
    ) -> IllFormedError:
        """Put a broken rule into words. `part` counts the vertices and then the edges."""
        vertices, edges = graph
        kind, ends = shape.label.kind, shape.ends
        noun, number = ("edge", part - len(vertices)) if ends else ("vertex", part)
        hint = None
        if rule == "missing_vertex":
            expected = f"ends from 0 to {len(vertices) - 1}" if len(vertices) else "no edge"
            found = "{} and {}".format(*edges[number][1:])
        elif rule == "edge_between_wrong_kinds":
            declared = self.signature.edge_kinds[kind]
            arrow = "->" if declared.directed else "--"
            expected = f"{kind} : {declared.source} {arrow} {declared.target}"
            found = f"{ends[0]} {arrow} {ends[1]}"
        elif rule == "missing_payload":
            expected, found = f"({kind}, source, target, payload)", "no payload"
        elif rule == "unexpected_payload":
            expected, found = f"no payload, as {kind} has no dim", brief(edges[number][-1])
        elif rule == "word_outside_vocabulary":
            own = (self.signature.edge_kinds if ends else self.signature.vertex_kinds)[kind]
            expected, found = f"a word of {kind}", brief((edges if ends else vertices)[number][-1])
            hint = did_you_mean(found, list(map(show_word, own.vocab or ())))
        else:
            names = self.signature.edge_kinds if ends else self.signature.vertex_kinds
            expected = f"one of {', '.join(names)}" if names else f"no {noun}"
            found, hint = str(kind), did_you_mean(str(kind), names)
        return IllFormedError(
            f"{rule.replace('_', ' ')} at {noun} {number}: expected {expected}, found {found}",
            rule=rule,
            path=((noun, number),),
            expected=expected,
            found=found,
            item=item,
            hint=hint,
        )


def _vocabularies(kinds: Mapping[str, Sort | EdgeKind]) -> dict[str, set[Value]]:
    return {name: set(map(word_value, kind.vocab)) for name, kind in kinds.items() if kind.vocab}


def _told(payload: object, is_closed: bool) -> Value:
    """What the rules hear of a payload."""
    return word_value(payload) if is_closed and plain_word(payload) is not None else _OTHER


def _numbered(kinds: Sequence[str], numbers: dict[str, int]) -> bytes:
    return pack(f"{len(kinds)}i", *map(numbers.__getitem__, kinds))
