"""A form's graph, prepared for showing where it differs from another.

A form is a meaning written in some notation. Its outline is a list of nodes, which are known by
their indices, and the labelled arcs between them. It departs from the graph in three ways:

- A top node stands above the root, so that being the root is an arc like any other.
- Each variable has a name to show.
- In SPARQL, a clause such as `M0 :directs ?film` is one node, and not a word with two leaves.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Literal, NamedTuple

from logic.corpus.equality.graph import Graph

TOP_NODE = 0
_ROOT_NODE = 1


class OutlineNode(NamedTuple):
    kind: Literal["top", "word", "variable", "clause"]
    #: A word, a variable's name, or the three terms of a clause.
    terms: tuple[str, ...]
    #: What the form says beyond the word, such as the `*` of a definite noun.
    details: tuple[str, ...] = ()


class Arc(NamedTuple):
    source: int
    label: str
    target: int


class FormOutline:
    """A form's nodes in the order in which they were written, and the arcs between them.

    The other attributes are derived from these two, and nothing changes afterwards.
    """

    def __init__(self, nodes: Sequence[OutlineNode], arcs: Sequence[Arc]) -> None:
        self.nodes, self.arcs = nodes, arcs
        #: How many nodes have each word, by their `terms`.
        self.word_counts = Counter(node.terms for node in nodes if node.kind == "word")
        #: For each node, the arcs that leave it, and those that enter it.
        self.arcs_from: list[list[Arc]] = [[] for _ in nodes]
        self.arcs_to: list[list[Arc]] = [[] for _ in nodes]
        for arc in arcs:
            self.arcs_from[arc.source].append(arc)
            self.arcs_to[arc.target].append(arc)
        #: For each node, the terms and arcs at it and below it. Similar nodes share many.
        self.contents = self._contents()

    def is_leaf(self, node: int) -> bool:
        return not self.arcs_from[node]

    def _contents(self) -> list[set[Hashable]]:
        """A term is held as (its index in its node, its text), an arc as (terms, label, terms)."""
        nodes = self.nodes
        contents: list[set[Hashable]] = [set(enumerate(node.terms)) for node in nodes]
        for arcs in reversed(self.arcs_from):  # children before their parents
            for source, label, target in arcs:
                contents[source].add((nodes[source].terms, label, nodes[target].terms))
                if target > source:  # an arc back to an earlier node may close a cycle
                    contents[source] |= contents[target]
        return contents


def outline_of(
    graph: Graph, variable_names: Mapping[int, str], *, has_clauses: bool
) -> FormOutline:
    """`variable_names` go by the graph's numbers. In the outline, each number is one higher."""
    nodes = [OutlineNode("top", ("top",))]
    for number, node in enumerate(graph.nodes):
        if node.is_variable:
            nodes.append(OutlineNode("variable", (variable_names[number],)))
        else:
            attributes = ["=".join(pair) for pair in node.attributes]
            details = (node.mark.strip(), *attributes, *node.text)
            nodes.append(OutlineNode("word", (node.word,), details))
    arcs = [Arc(TOP_NODE, "", _ROOT_NODE)]
    for source, label, target in graph.edges:
        # An AMR's graph shows its root by a loop without a label, which the top's arc replaces.
        if label or source != target:
            arcs.append(Arc(source + 1, label, target + 1))
    outline = FormOutline(nodes, arcs)
    return _with_clauses(outline) if has_clauses else outline


def _with_clauses(outline: FormOutline) -> FormOutline:
    """Each word with two leaves becomes one node. The leaves stay in the list, without arcs."""
    nodes, clauses = list(outline.nodes), set()
    for number, arcs in enumerate(outline.arcs_from):
        has_two_leaves = len(arcs) == 2 and all(outline.is_leaf(arc.target) for arc in arcs)
        if has_two_leaves and number != _ROOT_NODE:  # the root is the whole query
            nodes[number] = _clause(outline, number)
            clauses.add(number)
    return FormOutline(nodes, [arc for arc in outline.arcs if arc.source not in clauses])


def _clause(outline: FormOutline, number: int) -> OutlineNode:
    """A word between its two leaves. Their labels and details join its own, so that none is lost.

    The subject stands first. Other leaves go by their labels, such as 1 and 2, and if they share
    one, as under `!=`, by their terms.
    """
    nodes = outline.nodes
    left_arc, right_arc = sorted(
        outline.arcs_from[number],
        key=lambda arc: (arc.label != "subject", arc.label, nodes[arc.target].terms),
    )
    left, word, right = nodes[left_arc.target], nodes[number], nodes[right_arc.target]
    details = (*word.details, f"{left_arc.label}:", *left.details)
    details += (f"{right_arc.label}:", *right.details)
    return OutlineNode("clause", (*left.terms, *word.terms, *right.terms), details)
