"""Checking typed graphs: rules/typing/graphs.lp judges each distinct shape of vertex and edge."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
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

Graph: TypeAlias = tuple[Sequence[tuple[str, Any]], Sequence[tuple[Any, ...]]]

_ABSENT = object()  # the payload of an edge that has none
_OTHER = Compound("other")


class Laden(NamedTuple):
    """The kind of a part whose payload the rules are told of."""

    kind: str
    word: Value


Label: TypeAlias = str | Laden
# A vertex's label; or an edge's, with the kinds of its ends, None for an end that is no vertex.
GraphShape: TypeAlias = tuple[Label] | tuple[Label, str | None, str | None]


class GraphChecker:
    def __init__(self, signature: SignatureData) -> None:
        self.signature = signature
        self._vertex_numbers = {name: n for n, name in enumerate(signature.vertex_kinds)}
        self._edge_numbers = {name: n for n, name in enumerate(signature.edge_kinds)}
        self._vertex_words = _vocabularies(signature.vertex_kinds)
        self._edge_words = _vocabularies(signature.edge_kinds)
        self._accepted: set[GraphShape] = set()

    def check(self, graphs: Iterable[Graph]) -> list[FlatGraph]:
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

    def _check(self, graph: Graph, item: int) -> FlatGraph:
        vertices, edges = graph
        kinds, payloads = zip(*vertices, strict=True) if len(vertices) else ((), ())
        columns: list[Any] = [*zip_longest(*edges, fillvalue=_ABSENT)] or [(), (), ()]
        edge_kinds, sources, targets, carried = columns if len(columns) > 3 else (*columns, ())
        labels = _labels(kinds, payloads, self._vertex_words, self._vertex_words)
        edge_labels = _labels(edge_kinds, carried, self._edge_words, edge_kinds if carried else ())
        if not self._is_known(kinds, labels, edge_labels, sources, targets):
            kind_of = dict(enumerate(kinds)).get
            ends = (map(kind_of, map(index, end)) for end in (sources, targets))
            self._judge([*zip(labels), *zip(edge_labels, *ends, strict=True)], graph, item)
        return FlatGraph(
            _numbered(kinds, self._vertex_numbers),
            payloads,
            _numbered(edge_kinds, self._edge_numbers),
            pack(f"{len(sources)}i", *sources),
            pack(f"{len(targets)}i", *targets),
            carried,
        )

    def _is_known(
        self,
        kinds: Sequence[str],
        labels: Sequence[Label],
        edge_labels: Sequence[Label],
        sources: Sequence[int],
        targets: Sequence[int],
    ) -> bool:
        """Whether the rules have accepted every shape of this graph before."""
        if not set(range(len(kinds))).issuperset((*sources, *targets)):
            return False
        shapes: Iterable[tuple[Any, ...]]
        if kinds and kinds.count(kinds[0]) == len(kinds):
            shapes = [(label, kinds[0], kinds[0]) for label in set(edge_labels)]
        else:
            ends = (map(kinds.__getitem__, end) for end in (sources, targets))
            shapes = zip(edge_labels, *ends, strict=True)
        return self._accepted.issuperset(shapes) and self._accepted.issuperset(zip(set(labels)))

    def _judge(self, shapes: list[GraphShape], graph: Graph, item: int) -> None:
        """Accept the shapes not met before, or raise for the first part that has a fault."""
        if not (new := [shape for shape in dict.fromkeys(shapes) if shape not in self._accepted]):
            return
        rows: FactRows = defaultdict(list, signature_rows(self.signature))
        rows["takes_payload"] = [(k.name,) for k in self.signature.edge_kinds.values() if k.dim]
        for number, (label, *ends) in enumerate(new):
            noun, words = ("edge", self._edge_words) if ends else ("vertex", self._vertex_words)
            rows[noun].append((number, word_value(_kind(label))))
            if ends and None not in ends:
                rows["joins"].append((number, *map(word_value, ends)))
            if isinstance(label, Laden):
                rows["payload"].append((number, label.word))
                if label.kind in words:
                    rows["closed"].append((owner := Compound(noun, (label.kind,)),))
                    rows["lists"] += [(owner, word) for word in words[label.kind] & {label.word}]
        if faults := grounded(rows, "graphs").rows("graph_fault", 2):
            number, rule = min(faults, key=itemgetter(0))
            raise self._error(rule.name, new[number], shapes.index(new[number]), graph, item)
        self._accepted.update(new)

    def _error(
        self, rule: str, shape: GraphShape, part: int, graph: Graph, item: int
    ) -> IllFormedError:
        vertices, edges = graph
        kind, ends = _kind(shape[0]), list(shape[1:])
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


def _labels(
    kinds: Sequence[str], payloads: Sequence[Any], closed: Collection[str], told: Collection[str]
) -> Sequence[Label]:
    """The kinds, with the payloads of those that are to be `told` of."""
    if not told:
        return kinds
    told = set(told)

    def label(kind: str, payload: object) -> Label:
        if payload is _ABSENT or kind not in told:
            return kind
        is_word = kind in closed and plain_word(payload) is not None
        return Laden(kind, word_value(payload) if is_word else _OTHER)

    return list(map(label, kinds, payloads))


def _kind(label: Label) -> str:
    return label.kind if isinstance(label, Laden) else label


def _numbered(kinds: Sequence[str], numbers: dict[str, int]) -> bytes:
    return pack(f"{len(kinds)}i", *map(numbers.__getitem__, kinds))
