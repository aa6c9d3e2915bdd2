"""Which node and which arc of a wrong output stand for which of the gold, the expected form.

In `eat(agent=cat, theme=cake)` and `eat(agent=dog, theme=cake)`, the two *eat* are paired because
they have one word, and then *dog* with *cat* because each is the agent of a paired node.

The best pairing of two graphs is hard to find, so this one is greedy: it always takes the two most
similar nodes that are still free. It decides no grade. A poorer pairing only marks more lines.

Each form comes as an outline: a list of nodes, which are known by their indices, and the labelled
arcs between them. A node's `terms` are its text, and its `details` are such things as definiteness.
Node 0 is a top that stands above the form's root.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from itertools import product
from typing import NamedTuple

from logic.corpus.equality.outline import TOP_NODE, Arc, FormOutline

# What makes two nodes similar. The first two count once for each pair of paired neighbours.
_NEIGHBOURS_BY_ONE_LABEL = 1.0
_NEIGHBOURS_BY_OTHER_LABELS = 0.5
_SAME_TERMS = 1.5
_SAME_CONTENTS = 2.0  # times the share of the words and arcs below them that both have
_SAME_DETAILS = 0.01

#: Arcs are paired in rounds. In each, two arcs must agree in this, which is ever less.
_ARC_KEYS: list[Callable[[Arc], Hashable]] = [
    lambda arc: arc,
    lambda arc: (arc.source, arc.target),
    lambda arc: (arc.label, arc.target),
    lambda arc: (arc.source, arc.label),
    lambda arc: arc.target,
]
_NO_NODE = -1


class PairedArcs(NamedTuple):
    #: The output's arc for each arc of the gold that has one, by the gold arc's index.
    by_gold_index: dict[int, Arc]
    #: The output's other arcs.
    extra: list[Arc]


def match_nodes(gold: FormOutline, output: FormOutline) -> dict[int, int]:
    """For each node of the output that has a counterpart, that node of the gold."""
    matcher = _Matcher(gold, output)
    matcher.pair(TOP_NODE, TOP_NODE)
    matcher.pair_unique_words()
    # A leaf waits for its parent. Or else the *the* of one phrase would pair with that of another.
    for with_leaves in (False, True):
        matcher.offer_equal_terms(with_leaves)
        matcher.take_offers()
    return matcher.gold_of


def match_arcs(gold: FormOutline, output: FormOutline, gold_of: Mapping[int, int]) -> PairedArcs:
    """Pair the arcs, given the gold's node for each node of the output that has one."""
    paired: dict[int, Arc] = {}
    unpaired = list(output.arcs)
    for key_of in _ARC_KEYS:
        free_by_key = defaultdict(list)
        for index, gold_arc in enumerate(gold.arcs):
            if index not in paired:
                free_by_key[key_of(gold_arc)].append(index)
        waiting, unpaired = unpaired, []
        for arc in waiting:
            source, target = gold_of.get(arc.source, _NO_NODE), gold_of.get(arc.target, _NO_NODE)
            if indices := free_by_key.get(key_of(Arc(source, arc.label, target))):
                paired[indices.pop(0)] = arc
            else:
                unpaired.append(arc)
    return PairedArcs(paired, unpaired)


class _NodeOffer(NamedTuple):
    """Two nodes that might be paired. The least offer is the best."""

    negated_score: float
    #: How far apart the two were written, which breaks a tie.
    distance: int
    output_node: int
    gold_node: int


class _Matcher:
    """Offers wait in a heap. Pairing two nodes offers their neighbours, at a higher score.

    An older offer for the same nodes stays in the heap, and is dropped once either node is taken.
    """

    def __init__(self, gold: FormOutline, output: FormOutline) -> None:
        self._gold, self._output = gold, output
        #: The pairs so far, from the output's node to the gold's. `_taken` has its values.
        self.gold_of: dict[int, int] = {}
        self._taken: set[int] = set()
        self._offers: list[_NodeOffer] = []
        #: For an output's node and a gold's, what they have scored by their paired neighbours.
        self._neighbour_score: dict[tuple[int, int], float] = defaultdict(float)

    def pair_unique_words(self) -> None:
        """A word that each form has just once is the same node, wherever it stands."""
        gold, output = self._gold, self._output
        in_gold = {(node.kind, node.terms): number for number, node in enumerate(gold.nodes)}
        for number, node in enumerate(output.nodes):
            is_unique = output.word_counts[node.terms] == gold.word_counts[node.terms] == 1
            if is_unique and node.kind == "word":
                self.pair(number, in_gold[node.kind, node.terms])

    def offer_equal_terms(self, with_leaves: bool) -> None:
        free_by_terms = defaultdict(list)
        for gold_node, node in enumerate(self._gold.nodes):
            if gold_node not in self._taken and (with_leaves or not self._gold.is_leaf(gold_node)):
                free_by_terms[node.terms].append(gold_node)
        for output_node, node in enumerate(self._output.nodes):
            if with_leaves or not self._output.is_leaf(output_node):
                for gold_node in free_by_terms.get(node.terms, ()):
                    self._offer(output_node, gold_node)

    def take_offers(self) -> None:
        while self._offers:
            offer = heapq.heappop(self._offers)
            if self._are_free(offer.output_node, offer.gold_node):
                self.pair(offer.output_node, offer.gold_node)

    def pair(self, output_node: int, gold_node: int) -> None:
        self.gold_of[output_node] = gold_node
        self._taken.add(gold_node)
        output, gold = self._output, self._gold
        for arc, gold_arc in product(output.arcs_from[output_node], gold.arcs_from[gold_node]):
            self._offer_neighbours(arc.target, gold_arc.target, arc.label == gold_arc.label)
        for arc, gold_arc in product(output.arcs_to[output_node], gold.arcs_to[gold_node]):
            self._offer_neighbours(arc.source, gold_arc.source, arc.label == gold_arc.label)

    def _offer_neighbours(self, output_node: int, gold_node: int, by_one_label: bool) -> None:
        if by_one_label:
            self._offer(output_node, gold_node, _NEIGHBOURS_BY_ONE_LABEL)
        elif self._output.nodes[output_node].terms == self._gold.nodes[gold_node].terms:
            self._offer(output_node, gold_node, _NEIGHBOURS_BY_OTHER_LABELS)

    def _are_free(self, output_node: int, gold_node: int) -> bool:
        return output_node not in self.gold_of and gold_node not in self._taken

    def _offer(self, output_node: int, gold_node: int, new_neighbour_score: float = 0) -> None:
        in_output, in_gold = self._output.nodes[output_node], self._gold.nodes[gold_node]
        if not self._are_free(output_node, gold_node) or in_output.kind != in_gold.kind:
            return
        has_same_terms = in_output.terms == in_gold.terms
        if in_output.kind == "variable" and not has_same_terms:  # they were renamed beforehand
            return
        self._neighbour_score[output_node, gold_node] += new_neighbour_score
        contents, gold_contents = self._output.contents[output_node], self._gold.contents[gold_node]
        overlap = 2 * len(contents & gold_contents) / (len(contents) + len(gold_contents))
        score = (
            self._neighbour_score[output_node, gold_node]
            + _SAME_TERMS * has_same_terms
            + _SAME_CONTENTS * overlap
            + _SAME_DETAILS * (in_output.details == in_gold.details)
        )
        distance = abs(output_node - gold_node)
        heapq.heappush(self._offers, _NodeOffer(-score, distance, output_node, gold_node))
