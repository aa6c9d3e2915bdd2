"""How a model's output differs from the gold form, in the terms of the gold form's notation."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import replace
from typing import Literal

from logic.corpus.equality.graph import Graph, are_isomorphic, graph_of
from logic.corpus.example import TOP, Example
from logic.corpus.notations import properties
from logic.corpus.notations.top import tight
from logic.corpus.tree import Tree

Difference = Literal["structure", "word", "mark"]

_WRAPPERS = (TOP, "ROOT", "TOP", "S1", "VROOT")


def first_difference(
    gold: Example, output: Example, notation: str, *, strict: bool = False
) -> Difference | None:
    """The weightiest way in which two forms differ, or None if they say the same.

    "word" means that they have one structure, and "mark" that they also have the same words.
    `notation` is the gold form's. The output may be in any that can be compared with it.
    `strict` asks more of a dependency parse: subtypes of relations, lemmas, UPOS and features.
    A form that is too symmetric to compare raises `LimitError`.
    """
    both = gold, output
    kind = properties(notation).compared_as
    if kind == "dependencies" and all("\t" in example.form for example in both):
        return _dependency_difference(gold.form, output.form, strict)
    if kind == "constituents":
        graphs = [_constituents(example) for example in both]
    elif kind == "slots":
        with_text = all(example.form.startswith("[") for example in both)
        graphs = [_slots(example, with_text) for example in both]
    elif kind == "set":
        graphs = [graph_of(_without_repeats(example)) for example in both]
    elif gold.shape.nodes and output.shape.nodes:
        graphs = _with_sharing(gold, output)
        graphs = list(map(_turned_round, graphs)) if kind == "graph" else graphs
    else:  # at least one does not say which nodes are shared
        graphs = [graph_of(example) for example in both]
    one, other = graphs
    if are_isomorphic(one, other, detail=3):
        return None
    if are_isomorphic(one, other, detail=2):
        return "mark"
    return "word" if are_isomorphic(one, other, detail=1) else "structure"


def _with_sharing(gold: Example, output: Example) -> list[Graph]:
    """COGS writes a name as a constant, so against ReCOGS it cannot say whether it is shared."""
    constants = {
        word
        for example in (gold, output)
        for word, node in zip(example.words, example.shape.nodes, strict=True)
        if node < 0
    }
    graphs = []
    for example in (gold, output):
        rows = enumerate(zip(example.words, example.categories, example.shape.nodes, strict=True))
        shared = [
            position if node < 0 or (category in ("name", "wh") and word in constants) else node
            for position, (word, category, node) in rows
        ]
        # The category tells a constant from a variable's word.
        marks = example.marks or [""] * len(shared)
        marks = tuple(map(" ".join, zip(marks, example.categories, strict=True)))
        graphs.append(graph_of(example._replace(marks=marks), shared))
    return graphs


def _turned_round(graph: Graph) -> Graph:
    """With no inverse role, and so with an edge to say which node is the top."""
    edges = [(0, "", 0)]
    for source, label, target in graph.edges:
        label = re.sub(r"^domain(?=$|-of)", "mod-of", label)  # AMR's one irregular inverse
        while label.endswith("-of"):
            source, label, target = target, label.removesuffix("-of"), source
        edges.append((source, label, target))
    return graph._replace(edges=edges)


def _without_repeats(example: Example) -> Example:
    def distinct(tree: Tree) -> tuple[Hashable, Tree]:
        children = {}
        for label, child in tree.children:
            key, child = distinct(child)
            children[label, key] = label, child
        key = tree.word, tree.mark, frozenset(children)
        return key, replace(tree, children=list(children.values()))

    return distinct(Tree.of(example))[1].example()


def _in_order(graph: Graph) -> Graph:
    """The edges of a tree come in preorder, so a node's number says where it stands."""
    return graph._replace(edges=[(a, f"{b} {label}", b) for a, label, b in graph.edges])


def _constituents(example: Example) -> Graph:
    """Under one and the same top, whichever it was written with."""
    nodes, edges, _ = graph = graph_of(example)
    if example.words[0] in _WRAPPERS and edges:
        nodes[0] = False, TOP, ("", ())
    else:
        nodes.insert(0, (False, TOP, ("", ())))
        edges[:] = [(0, example.categories[0], 1), *((a + 1, by, b + 1) for a, by, b in edges)]
    return _in_order(graph)


def _slots(example: Example, with_text: bool) -> Graph:
    """A tokenizer may have moved the spaces around punctuation."""
    nodes, _, _ = graph = graph_of(example)
    # Only the text says where an intent's own tokens stand among its slots.
    pieces = re.split(r"\[\s*[^\s\[\]]+|(\])", example.form) if with_text else []
    text = [tight(piece or "") for piece in pieces]
    nodes[:] = [(False, tight(word), (tight(mark), rest)) for _, word, (mark, rest) in nodes]
    nodes[0] = *nodes[0][:2], (*nodes[0][2], *text)
    return _in_order(graph)


def _dependency_difference(gold: str, output: str, strict: bool) -> Difference | None:
    from logic.corpus.notations.conllu import words_of

    one, other = words_of(gold), words_of(output)

    def differ(*columns: str) -> bool:
        pairs = zip(one, other, strict=True)
        return any(a[column] != b[column] for a, b in pairs for column in columns)

    if len(one) != len(other) or differ("head", "relation" if strict else "universal relation"):
        return "structure"
    if strict and differ("word"):
        return "word"
    return "mark" if strict and differ("upos", "features") else None
