"""What the three notations of COGS share: primitives, categories, and the graph of conjuncts.

    * cat ( x _ 1 ) ; nap . agent ( x _ 2 , x _ 1 )

Each part between `;` or `AND` is a conjunct. One with a single argument gives a variable its word,
and one with two is an edge: here `agent`, from *nap* to *cat*. The graph of these edges is unfolded
into a tree, whose nodes are called positions. A word with two parents gets two positions.

A primitive is a row with a lone word, such as `LAMBDA a . shark ( a )`. It has no tree, and gives
only the word's category: noun, name, verb or wh.
"""

from __future__ import annotations

import re
from collections.abc import Container, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from logic.corpus.example import PRIMITIVE, Example, Parsed, Shape
from logic.corpus.notations._graph import unfold
from logic.corpus.notations._messages import quote
from logic.errors import CorpusError

DEFINITE = "*"
WORD = r"[^\s().,;=*]+"

#: For each node that has children, the label and the node of each.
Edges = dict[str, list[tuple[str, str]]]

_LAMBDAS = re.compile(r"(?:LAMBDA\s+\w+\s*\.\s*)+")
#: A conjunct of a primitive, with a second argument if it is an edge.
_CONJUNCT = re.compile(
    rf"(?P<word>{WORD})(?:\s*\.\s*{WORD})*\s*\(\s*\w+\s*(?P<second>,\s*\w+\s*)?\)"
)
_SEPARATOR = re.compile(r"(?<=\))\s*(?:;|AND)\s*")


def parse_primitive(form: str) -> Parsed:
    """A bare word, or conjuncts under LAMBDA whose first names the word."""
    if re.fullmatch(WORD, form):
        return _primitive(form, leaf_category(form))
    if lambdas := _LAMBDAS.match(form):
        conjuncts = [_CONJUNCT.fullmatch(part) for part in _SEPARATOR.split(form[lambdas.end() :])]
        if conjuncts[0] and all(conjuncts):
            word = conjuncts[0]["word"]
            has_roles = any(conjunct and conjunct["second"] for conjunct in conjuncts)
            return _primitive(word, "verb" if has_roles else leaf_category(word))
        raise CorpusError("expected a primitive such as LAMBDA a . shark ( a )")
    raise CorpusError(f"expected ) at the end of {quote(form, tail=True)}")


def _primitive(word: str, category: str) -> Parsed:
    return PRIMITIVE, (word,), (category,), (), ()  # no marks, and no attributes


def leaf_category(word: str) -> str:
    """The category of a word that heads no role, where only its spelling tells. TV is no name."""
    if word == "?":
        return "wh"
    return "name" if word[0].isupper() and not word.isupper() else "noun"


@lru_cache(maxsize=1000)
def is_role(label: str) -> bool:
    """Whether an edge is a verb's, such as `agent`, and not a noun's modifier."""
    return label != "nmod" and not label.startswith("nmod_")


def label_of(text: str) -> str:
    """The label `nmod_in` for the text `nmod . in`."""
    return "_".join(text.replace(".", " ").split())


def written_label(label: str) -> str:
    """The text `nmod . in` for the label `nmod_in`."""
    is_preposition = label.startswith("nmod_") and label != "nmod_"
    return label.replace("_", " . ", 1) if is_preposition else label


class WordNode(NamedTuple):
    """A word of the sentence, however many positions it has."""

    #: The index of its token.
    token: int
    word: str
    category: str
    mark: str
    #: The label and the position of each child.
    edges: list[tuple[str, int]]


def nodes_in_order(example: Example, indices: Sequence[int]) -> list[WordNode]:
    """A tree's nodes in the sentence's order, given the index of each position's token.

    Positions with one token are one node. Its children are repeated under each of them, so its
    edges are taken from the first alone.
    """
    shape = example.shape
    by_token: dict[int, WordNode] = {}
    by_first_position: dict[int, WordNode] = {}
    for position, token in enumerate(indices):
        if parent := by_first_position.get(shape.parents[position]):
            parent.edges.append((shape.labels[position], position))
        if token not in by_token:
            word, category = example.words[position], example.categories[position]
            node = WordNode(token, word, category, example.marks[position], edges=[])
            by_token[token] = by_first_position[position] = node
    return [by_token[token] for token in sorted(by_token)]


def unfold_conjuncts(
    nodes: Set[str], dependents: Set[str], edges: Edges, constants: Container[str] = ()
) -> tuple[Shape, list[str]]:
    """The shape of a graph in which every node must take part, and the node at each position.

    `nodes` are those that have a word, and `dependents` those that an edge leads to. `constants`,
    such as names, never count as shared.
    """
    if not (nodes >= dependents and nodes >= edges.keys()):
        unnamed = min((dependents | edges.keys()) - nodes)
        raise CorpusError(f"no conjunct gives a word to the variable {unnamed}")
    roots = nodes - dependents
    if len(roots) > 1:
        first, second, *_ = sorted(roots)
        raise CorpusError(f"the conjuncts are not connected: {first} and {second} are both roots")
    shape, unfolded = unfold(min(roots) if roots else _head_noun(edges), edges, constants)
    if len(set(unfolded)) < len(nodes):
        apart = min(node for node in nodes - set(unfolded) if node in edges)
        raise CorpusError(f"the conjuncts are not connected: nothing leads to {apart}")
    return shape, unfolded


def _head_noun(edges: Edges) -> str:
    """The root of a graph in which an edge leads to every node.

    In *the cat that slept*, *cat* and *sleep* lead to each other. The root is the noun from which
    the rest is reached, so it is the last noun that no earlier noun reaches.
    """
    reached: set[str] = set()
    nouns = [node for node in edges if not any(is_role(label) for label, _ in edges[node])]
    for noun in nouns or edges:
        if noun in reached:
            continue
        root = noun
        frontier = [noun]
        while frontier:
            node = frontier.pop()
            if node not in reached:
                reached.add(node)
                frontier += (child for _, child in edges.get(node, ()))
    return root
