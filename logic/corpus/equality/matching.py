"""Which node of a wrong output stands for which node of the gold form.

In `eat(agent=cat, theme=cake)` and `eat(agent=dog, theme=cake)`, the two *eat* are paired because
they have one word, and then *dog* with *cat* because each is the agent of a paired node.

The best pairing of two graphs is hard to find, so this one is greedy: it always takes the two most
similar nodes that are still free. It decides no grade. A poorer pairing only marks more lines.

The gold is the form that the test set expects. Each form comes as an outline: a list of nodes,
which are known by their indices, and the labelled arcs between them.
"""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import product
from typing import Literal, NamedTuple

#: Node 0 of every outline stands above the form's root, so that being the root is an arc too.
TOP_NODE = 0


class OutlineNode(NamedTuple):
    kind: Literal["top", "word", "variable", "clause"]
    #: A word, a variable's name, or the three terms of a clause such as `M0 wdt:P57 ?x0`.
    terms: tuple[str, ...]
    #: What the form says beyond the word, such as the `*` of a definite noun.
    details: tuple[str, ...] = ()


class Arc(NamedTuple):
    source: int
    label: str
    target: int


class FormOutline:
    """A form's nodes in the order in which they were written, and the arcs between them."""

    def __init__(self, nodes: Sequence[OutlineNode], arcs: Sequence[Arc]) -> None:
        self.nodes, self.arcs = nodes, arcs
        self.word_counts = Counter(node.terms for node in nodes if node.kind == "word")
        self.children: list[list[tuple[str, int]]] = [[] for _ in nodes]
        self.parents: list[list[tuple[str, int]]] = [[] for _ in nodes]
        for source, label, target in arcs:
            self.children[source].append((label, target))
            self.parents[target].append((label, source))
        #: For each node, the words and arcs at it and below it. Similar nodes share many.
        self.contents: list[set[Hashable]] = [set(enumerate(node.terms)) for node in nodes]
        for source in reversed(range(len(nodes))):
            for label, target in self.children[source]:
                self.contents[source].add((nodes[source].terms, label, nodes[target].terms))
                if target > source:
                    self.contents[source] |= self.contents[target]


def match_nodes(gold: FormOutline, output: FormOutline) -> dict[int, int]:
    """For each node of the output that has a counterpart, that node of the gold."""
    matcher = _Matcher(gold, output)
    matcher.pair(TOP_NODE, TOP_NODE)
    matcher.pair_unique_words()
    # A leaf waits for its parent. Or else the *the* of one phrase would pair with that of another.
    for with_leaves in (False, True):
        matcher.offer_equal_words(with_leaves)
        matcher.take_offers()
    return matcher.gold_of


class _Matcher:
    """Pairs of nodes wait in a heap. Pairing two nodes offers their neighbours, at a new score."""

    def __init__(self, gold: FormOutline, output: FormOutline) -> None:
        self._gold, self._output = gold, output
        self.gold_of: dict[int, int] = {}
        self._taken: set[int] = set()
        #: The negated score, the distance as a tie-break, the output's node and the gold's.
        self._offers: list[tuple[float, int, int, int]] = []
        #: How well each pair agrees with the neighbours that are paired already.
        self._agreement: dict[tuple[int, int], float] = defaultdict(float)

    def pair_unique_words(self) -> None:
        """A word that each form has just once is the same node, wherever it stands."""
        gold, output = self._gold, self._output
        in_gold = {(node.kind, node.terms): number for number, node in enumerate(gold.nodes)}
        for number, node in enumerate(output.nodes):
            is_unique = output.word_counts[node.terms] == gold.word_counts[node.terms] == 1
            if is_unique and node.kind == "word":
                self.pair(number, in_gold[node.kind, node.terms])

    def offer_equal_words(self, with_leaves: bool) -> None:
        with_terms = defaultdict(list)
        for number, node in enumerate(self._gold.nodes):
            if number not in self._taken and (with_leaves or self._gold.children[number]):
                with_terms[node.terms].append(number)
        for number, node in enumerate(self._output.nodes):
            if with_leaves or self._output.children[number]:
                for gold_number in with_terms.get(node.terms, ()):
                    self._offer(number, gold_number)

    def take_offers(self) -> None:
        while self._offers:
            *_, in_output, in_gold = heapq.heappop(self._offers)
            if self._are_free(in_output, in_gold):
                self.pair(in_output, in_gold)

    def pair(self, in_output: int, in_gold: int) -> None:
        self.gold_of[in_output] = in_gold
        self._taken.add(in_gold)
        output, gold = self._output, self._gold
        neighbours = [
            *product(output.children[in_output], gold.children[in_gold]),
            *product(output.parents[in_output], gold.parents[in_gold]),
        ]
        for (output_label, output_node), (gold_label, gold_node) in neighbours:
            if output_label == gold_label:
                self._offer(output_node, gold_node, agreement=1)
            elif output.nodes[output_node].terms == gold.nodes[gold_node].terms:
                self._offer(output_node, gold_node, agreement=0.5)

    def _are_free(self, in_output: int, in_gold: int) -> bool:
        return in_output not in self.gold_of and in_gold not in self._taken

    def _offer(self, in_output: int, in_gold: int, agreement: float = 0) -> None:
        """Put a pair on the heap, scored by its paired neighbours, its words and what is below."""
        one, other = self._output.nodes[in_output], self._gold.nodes[in_gold]
        has_same_terms = one.terms == other.terms
        if not self._are_free(in_output, in_gold) or one.kind != other.kind:
            return
        if one.kind == "variable" and not has_same_terms:  # variables were renamed beforehand
            return
        self._agreement[in_output, in_gold] += agreement
        below_output, below_gold = self._output.contents[in_output], self._gold.contents[in_gold]
        overlap = 2 * len(below_output & below_gold) / (len(below_output) + len(below_gold))
        score = self._agreement[in_output, in_gold] + 1.5 * has_same_terms + 2 * overlap
        score += 0.01 * (one.details == other.details)
        heapq.heappush(self._offers, (-score, abs(in_output - in_gold), in_output, in_gold))
