"""Checking typed graphs: rules/typing/graphs.lp judges each distinct shape of vertex and edge.

A signature declares *kinds* of vertex and edge, and which vertices each kind of edge joins. A
*part* is a vertex or an edge, and its *payload* is the word or vector that it carries. A kind with
a vocabulary is *closed*. A part's *shape* is all that matters to the rules, so accepted shapes are
remembered. An accepted graph is returned as a `FlatGraph`: its columns, packed as integers.

With the edge kind `lies_in : Station -> Zone`, this graph has three parts, each of its own shape:

    vertices  [("Station", "Bank"), ("Zone", 1)]
    edges     [("lies_in", 0, 1)]                   the shape is lies_in, from Station to Zone

More stations and more such edges add no shape, unless their kind is closed and the word is new.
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

_ABSENT = object()  # the payload of an edge that has none, where other edges have one
_OTHER = Compound("other")  # to the rules, every payload but a closed kind's word


class PartShape(NamedTuple):
    """A vertex or an edge as the rules see it. All the parts of one shape have one verdict."""

    kind: str
    #: For an edge the kinds of its ends, with None for an end that is no vertex. A vertex has none.
    ends: tuple[str | None, ...] = ()
    #: The word, if the kind is closed, or else `other`. None for an edge with no payload, and for a
    #: vertex of a kind that is not closed, whose payload does not matter.
    payload: Value | None = None

    @property
    def is_edge(self) -> bool:
        return bool(self.ends)


class GraphChecker:
    """Checks the graphs of one signature. clingo runs only for shapes that it has not accepted."""

    def __init__(self, signature: SignatureData) -> None:
        self.signature = signature
        self._vertex_numbers = {name: n for n, name in enumerate(signature.vertex_kinds)}
        self._edge_numbers = {name: n for n, name in enumerate(signature.edge_kinds)}
        # The words of each closed kind.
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
        # Turn the rows into columns. Only some edges may have a fourth field, the payload.
        kinds, payloads = zip(*vertices, strict=True) if len(vertices) else ((), ())
        columns: list[Any] = [*zip_longest(*edges, fillvalue=_ABSENT)] or [(), (), ()]
        if len(columns) == 3:  # no edge has a payload
            columns.append(())
        edge_kinds, sources, targets, edge_payloads = columns
        if not self._is_known_by_kinds(kinds, edge_kinds, sources, targets, edge_payloads):
            self._judge(self._shapes(graph), graph, item)
        return FlatGraph(
            _numbered(kinds, self._vertex_numbers),
            payloads,
            _numbered(edge_kinds, self._edge_numbers),
            pack(f"{len(sources)}i", *sources),
            pack(f"{len(targets)}i", *targets),
            edge_payloads,
        )

    def _is_known_by_kinds(
        self,
        kinds: Sequence[str],
        edge_kinds: Sequence[str],
        sources: Sequence[int],
        targets: Sequence[int],
        edge_payloads: Sequence[Any],
    ) -> bool:
        """Whether no payload matters, and the rules have accepted all this graph's shapes before.

        This makes no shape for each part, which would take as long as the network itself.
        """
        vertex_kinds = set(kinds)
        if edge_payloads or not vertex_kinds.isdisjoint(self._vertex_words):
            return False
        if not set(range(len(kinds))).issuperset((*sources, *targets)):  # some end is no vertex
            return False
        if len(vertex_kinds) == 1:  # then no edge's ends need looking up
            joins = {(kind, kinds[0], kinds[0]) for kind in set(edge_kinds)}
        else:
            edges = zip(edge_kinds, sources, targets, strict=True)
            joins = {(kind, kinds[source], kinds[target]) for kind, source, target in edges}
        shapes = [PartShape(kind) for kind in vertex_kinds]
        shapes += [PartShape(kind, (source, target)) for kind, source, target in joins]
        return self._accepted.issuperset(shapes)

    def _shapes(self, graph: TupleGraph) -> list[PartShape]:
        """The shape of each vertex, and then of each edge."""
        vertices, edges = graph
        kind_of = {number: kind for number, (kind, _) in enumerate(vertices)}
        shapes = []
        for kind, payload in vertices:
            is_closed = kind in self._vertex_words
            word = _payload_value(payload, is_closed=True) if is_closed else None
            shapes.append(PartShape(kind, (), word))
        for kind, source, target, *payloads in edges:
            word = _payload_value(payloads[0], kind in self._edge_words) if payloads else None
            ends = kind_of.get(index(source)), kind_of.get(index(target))
            shapes.append(PartShape(kind, ends, word))
        return shapes

    def _judge(self, shapes: list[PartShape], graph: TupleGraph, item: int) -> None:
        """Accept the shapes not met before, or raise for the first part that has a fault."""
        new = [shape for shape in dict.fromkeys(shapes) if shape not in self._accepted]
        if not new:
            return
        # Run the rules, which derive graph_fault(index in `new`, rule).
        if faults := grounded(self._facts(new), "graphs").rows("graph_fault", 2):
            number, rule = min(faults, key=itemgetter(0))
            raise self._error(rule.name, new[number], shapes.index(new[number]), graph, item)
        self._accepted.update(new)

    def _facts(self, shapes: list[PartShape]) -> FactRows:
        """For each predicate its facts: of the signature, and of one part for each shape."""
        rows: FactRows = defaultdict(list, signature_rows(self.signature))
        edge_kinds = self.signature.edge_kinds.values()
        rows["takes_payload"] = [(kind.name,) for kind in edge_kinds if kind.dim]
        for part, shape in enumerate(shapes):
            noun = "edge" if shape.is_edge else "vertex"
            rows[noun].append((part, word_value(shape.kind)))
            if shape.is_edge and None not in shape.ends:
                rows["joins"].append((part, *map(word_value, shape.ends)))
            if shape.payload is None:
                continue
            rows["payload"].append((part, shape.payload))
            vocabularies = self._edge_words if shape.is_edge else self._vertex_words
            if shape.kind in vocabularies:
                # vertex(Kind) or edge(Kind), since the two may share a name.
                owner = Compound(noun, (shape.kind,))
                rows["closed"].append((owner,))
                if shape.payload in vocabularies[shape.kind]:  # only words that occur are needed
                    rows["lists"].append((owner, shape.payload))
        return rows

    def _error(
        self, rule: str, shape: PartShape, part: int, graph: TupleGraph, item: int
    ) -> IllFormedError:
        """Put a broken rule into words. `part` counts the vertices and then the edges."""
        vertices, edges = graph
        kinds: Mapping[str, Sort | EdgeKind]
        if shape.is_edge:
            noun, number, kinds = "edge", part - len(vertices), self.signature.edge_kinds
            written = edges[number]
        else:
            noun, number, kinds = "vertex", part, self.signature.vertex_kinds
            written = vertices[number]
        kind, hint = shape.kind, None
        match rule:
            case "missing_vertex":
                expected = f"ends from 0 to {len(vertices) - 1}" if len(vertices) else "no edge"
                found = f"{written[1]} and {written[2]}"
            case "edge_between_wrong_kinds":
                declared = self.signature.edge_kinds[kind]
                arrow = "->" if declared.directed else "--"
                expected = f"{kind} : {declared.source} {arrow} {declared.target}"
                found = f"{shape.ends[0]} {arrow} {shape.ends[1]}"
            case "missing_payload":
                expected, found = f"({kind}, source, target, payload)", "no payload"
            case "unexpected_payload":
                expected, found = f"no payload, as {kind} has no dim", brief(written[-1])
            case "word_outside_vocabulary":
                expected, found = f"a word of {kind}", brief(written[-1])
                hint = did_you_mean(found, list(map(show_word, kinds[kind].vocab or ())))
            case _:  # an unknown kind
                expected = f"one of {', '.join(kinds)}" if kinds else f"no {noun}"
                found, hint = str(kind), did_you_mean(str(kind), kinds)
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


def _payload_value(payload: object, is_closed: bool) -> Value:
    """A payload as a clingo term. Only the words of a closed kind need telling apart."""
    return word_value(payload) if is_closed and plain_word(payload) is not None else _OTHER


def _numbered(kinds: Sequence[str], numbers: dict[str, int]) -> bytes:
    return pack(f"{len(kinds)}i", *[numbers[kind] for kind in kinds])
