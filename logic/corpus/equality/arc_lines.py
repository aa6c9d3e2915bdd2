"""A line for each arc in which a model's output differs from the gold, the expected form.

Each form comes as an outline: a list of nodes, which are known by their indices, and the labelled
arcs between them. A node's `terms` are its text: a word, a variable, or the three terms of a clause
such as `M0 :directs ?film`. Its `details` are such things as the `*` of a definite noun.

`matching.py` pairs the output's nodes and arcs with the gold's. Each line then has the output on
the left and the gold on the right, with what differs marked, here by brackets:

    nap –agent→ [dog]       | nap –agent→ [cat]       another word
    nap [–theme→] cat       | nap [–agent→] cat       another label
    nap –agent→ cat [(*)]   | … cat [(no mark)]       other details
                            | eat [–theme→] [cake]    a missing arc
    owls [after] hoot       | owls [before] hoot      another order, where order counts
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from logic.corpus.equality.lines import MarkedLine, MarkedTerm
from logic.corpus.equality.matching import match_arcs, match_nodes
from logic.corpus.equality.outline import Arc, FormOutline, OutlineNode

_MOST_LEAVES_SHOWN = 4

#: The output's half of a line, or the gold's.
_HalfLine = tuple[MarkedTerm, ...]


def differing_lines(
    gold: FormOutline, output: FormOutline, *, is_ordered: bool, has_text: bool
) -> list[MarkedLine]:
    """`is_ordered` says that the order of a node's children counts.

    `has_text` says that the root's details hold the form's whole text, as in the notation TOP. They
    then differ wherever anything else does, so details are shown only if nothing else differs.
    """
    marker = _Marker(gold, output, is_ordered)
    if has_text and (lines := marker.lines(with_details=False)):
        return lines
    return marker.lines(with_details=True)


class _Marker:
    """Writes the lines for two outlines."""

    def __init__(self, gold: FormOutline, output: FormOutline, is_ordered: bool) -> None:
        self._gold, self._output, self._is_ordered = gold, output, is_ordered
        #: The gold's node for each node of the output that has one.
        self._gold_of = match_nodes(gold, output)
        self._arcs = match_arcs(gold, output, self._gold_of)
        #: The gold's nodes that `lines` has passed. A node at several arcs is marked at the first.
        self._mentioned: set[int] = set()

    def lines(self, *, with_details: bool) -> list[MarkedLine]:
        """The gold's arcs that are missing or changed, then the extra arcs, then wrong orders."""
        self._mentioned.clear()
        lines = []
        for index, gold_arc in enumerate(self._gold.arcs):
            if output_arc := self._arcs.by_gold_index.get(index):
                line = self._paired_arcs(output_arc, gold_arc, with_details)
            else:
                line = MarkedLine(output=(), gold=self._lone_arc(self._gold, gold_arc))
            if _has_mark(line.gold):
                lines.append(line)
        for output_arc in self._arcs.extra:
            lines.append(MarkedLine(output=self._lone_arc(self._output, output_arc), gold=()))
        if self._is_ordered:
            lines += self._swapped_siblings()
        return lines

    def _paired_arcs(self, output_arc: Arc, gold_arc: Arc, with_details: bool) -> MarkedLine:
        """Two arcs side by side. If they agree, nothing in the line is marked."""
        source = self._paired_ends(output_arc.source, gold_arc.source, with_details)
        target = self._paired_ends(output_arc.target, gold_arc.target, with_details)
        has_other_label = output_arc.label != gold_arc.label
        is_clause = self._gold.nodes[gold_arc.target].kind == "clause"
        if is_clause and not has_other_label and not _has_mark(source.gold):
            return target  # a clause is clear without the arc from its query
        return MarkedLine(
            (*source.output, MarkedTerm(_arrow(output_arc), has_other_label), *target.output),
            (*source.gold, MarkedTerm(_arrow(gold_arc), has_other_label), *target.gold),
        )

    def _paired_ends(self, output_node: int, gold_node: int, with_details: bool) -> MarkedLine:
        """The two nodes at one end of a pair of arcs, marked where they differ."""
        output_name = self._name(self._output, output_node)
        gold_name = self._name(self._gold, gold_node)
        if self._gold_of.get(output_node) != gold_node:  # the arc leads to the wrong node
            if output_name == gold_name:
                output_name = ("another", *output_name)
            return MarkedLine(_marked(output_name), _marked(gold_name))

        if gold_node not in self._mentioned:
            self._mentioned.add(gold_node)
            in_output, in_gold = self._output.nodes[output_node], self._gold.nodes[gold_node]
            if in_output.terms != in_gold.terms:
                return _differing_terms(in_output.terms, in_gold.terms)
            if with_details and in_output.details != in_gold.details:
                return MarkedLine(
                    (*_plain(output_name), _marked_details(in_output)),
                    (*_plain(gold_name), _marked_details(in_gold)),
                )
        return MarkedLine(_plain(output_name), _plain(gold_name))

    def _lone_arc(self, outline: FormOutline, arc: Arc) -> _HalfLine:
        """An arc that the other form lacks."""
        target = _marked(self._name(outline, arc.target))
        if outline.nodes[arc.target].kind == "clause":
            return target
        source = _plain(self._name(outline, arc.source))
        return *source, MarkedTerm(_arrow(arc), is_marked=True), *target

    def _swapped_siblings(self) -> Iterator[MarkedLine]:
        """Neighbours that the output has the other way round. Nodes are numbered as written."""
        # For each node of the gold, its children in order, as (the output's node, the gold's).
        children_of: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for index, output_arc in sorted(self._arcs.by_gold_index.items()):
            gold_arc = self._gold.arcs[index]
            if self._gold_of.get(output_arc.source) == gold_arc.source:
                children_of[gold_arc.source].append((output_arc.target, gold_arc.target))
        for children in children_of.values():
            for (output_first, gold_first), (output_second, gold_second) in pairwise(children):
                if output_first > output_second:
                    yield MarkedLine(
                        self._in_turn(self._output, output_first, "after", output_second),
                        self._in_turn(self._gold, gold_first, "before", gold_second),
                    )

    def _in_turn(self, outline: FormOutline, first: int, order: str, second: int) -> _HalfLine:
        first_name, second_name = self._name(outline, first), self._name(outline, second)
        return *_plain(first_name), MarkedTerm(order, is_marked=True), *_plain(second_name)

    def _name(self, outline: FormOutline, number: int) -> tuple[str, ...]:
        """A node's terms. If other nodes have its word, it is `NP (the owl)` or `otter #2`."""
        node = outline.nodes[number]
        if node.kind != "word" or outline.word_counts[node.terms] == 1:
            return node.terms
        [word] = node.terms
        if self._is_ordered and not outline.is_leaf(number):
            return (f"{word} ({_leaves(outline, number)})",)
        earlier = sum(namesake.terms == node.terms for namesake in outline.nodes[:number])
        return (f"{word} #{earlier + 1}",)


def _plain(texts: Iterable[str]) -> _HalfLine:
    return tuple([MarkedTerm(text) for text in texts])


def _marked(texts: Iterable[str]) -> _HalfLine:
    return tuple([MarkedTerm(text, is_marked=True) for text in texts])


def _has_mark(terms: _HalfLine) -> bool:
    return any(term.is_marked for term in terms)


def _differing_terms(output: Sequence[str], gold: Sequence[str]) -> MarkedLine:
    """Two words, or two clauses with only the terms marked that differ."""
    differs = [term != gold_term for term, gold_term in zip(output, gold, strict=True)]
    return MarkedLine(
        tuple(map(MarkedTerm, output, differs)), tuple(map(MarkedTerm, gold, differs))
    )


def _marked_details(node: OutlineNode) -> MarkedTerm:
    text = " ".join(detail for detail in node.details if detail)
    return MarkedTerm(f"({text or 'no mark'})", is_marked=True)


def _arrow(arc: Arc) -> str:
    return f"–{arc.label}→" if arc.label else "→"


def _leaves(outline: FormOutline, number: int) -> str:
    """The words below a node of a tree. If there are many, the first few and the last."""
    words: list[str] = []
    stack = [number]
    while stack:
        node = stack.pop()
        if outline.is_leaf(node):
            words += outline.nodes[node].terms
        stack += [arc.target for arc in reversed(outline.arcs_from[node])]
    if len(words) > _MOST_LEAVES_SHOWN:
        words = [*words[: _MOST_LEAVES_SHOWN - 1], "…", words[-1]]
    return " ".join(words)
