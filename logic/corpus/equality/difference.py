"""How a model's output differs from the gold form, in the terms of the gold form's notation.

A form is a meaning written in some notation, and the gold is the form that the test set expects.
Both forms become graphs, from which whatever their notation ignores is removed: the order of
SPARQL's clauses, say, or the direction in which an AMR's edge was written. The graphs are then
compared with ever less detail, to say whether they differ in a mark, in a word or in structure.
A mark is what a form says beyond a word, such as the `*` of a definite noun.

Dependency parses are not made into graphs. They are compared word by word.
"""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import replace
from typing import Literal, NamedTuple

from logic.corpus.equality.graph import Detail, Graph, GraphNode, are_isomorphic, graph_of
from logic.corpus.example import TOP, Example
from logic.corpus.notations import properties
from logic.corpus.notations.top import tight
from logic.corpus.tree import Tree
from logic.errors import LimitError

Difference = Literal["structure", "word", "mark"]

#: What treebanks and parsers put above a sentence's tree. It says nothing.
_WRAPPERS = (TOP, "ROOT", "TOP", "S1", "VROOT")


class Compared(NamedTuple):
    """A gold form and an output, as the two graphs that must be the same."""

    gold: Graph
    output: Graph
    #: Whether the order of a node's children counts too, as it does in a constituency tree.
    is_ordered: bool = False


def first_difference(
    gold: Example, output: Example, notation: str, *, strict: bool = False
) -> Difference | None:
    """The weightiest way in which two forms differ, or None if they say the same.

    "word" means that they have one structure, and "mark" that they also have the same words.
    `notation` is the gold form's. The output may be in any that can be compared with it.
    `strict` asks more of a dependency parse: subtypes of relations, lemmas, UPOS and features.
    If it takes too long to tell whether they are the same, `LimitError` is raised.
    """
    if are_parses(gold, output, notation):
        return _dependency_difference(gold.form, output.form, strict)
    one, other, is_ordered = compared_graphs(gold, output, notation)
    if is_ordered:
        one, other = _in_order(one), _in_order(other)
    if are_isomorphic(one, other, Detail.MARKS):
        return None
    if _are_shown_to_differ(one, other, Detail.WORDS):
        return "structure" if _are_shown_to_differ(one, other, Detail.STRUCTURE) else "word"
    return "mark"


def _are_shown_to_differ(gold: Graph, output: Graph, detail: Detail) -> bool:
    """With less detail more nodes look alike, so the comparison may pass its limit.

    That must not lose the verdict: the output is wrong, and only the kind of its fault is open.
    """
    try:
        return not are_isomorphic(gold, output, detail)
    except LimitError:
        return False


def are_parses(gold: Example, output: Example, notation: str) -> bool:
    """Whether both forms are CoNLL-U, which is compared word by word and not as a graph."""
    is_treebank = properties(notation).compared_as == "dependencies"
    return is_treebank and "\t" in gold.form and "\t" in output.form


def graded_columns(strict: bool) -> dict[str, Difference]:
    """What a parser must get right of each word, weightiest first, and what a fault is called."""
    if not strict:
        return {"universal relation": "structure", "head": "structure"}
    return {
        "relation": "structure",
        "head": "structure",
        "word": "word",
        "upos": "mark",
        "features": "mark",
    }


def compared_graphs(gold: Example, output: Example, notation: str) -> Compared:
    """The two forms without what their notation ignores, such as a repeated clause."""
    kind = properties(notation).compared_as
    if kind == "constituents":
        return Compared(_constituents(gold), _constituents(output), is_ordered=True)
    if kind == "slots":
        with_text = gold.form.startswith("[") and output.form.startswith("[")
        return Compared(_slots(gold, with_text), _slots(output, with_text), is_ordered=True)
    if kind == "set":
        return Compared(graph_of(_without_repeats(gold)), graph_of(_without_repeats(output)))
    if not (gold.shape.nodes and output.shape.nodes):  # one does not say which nodes are shared
        return Compared(graph_of(gold), graph_of(output))
    one, other = _with_sharing(gold, output)
    if kind == "graph":
        return Compared(_turned_round(one), _turned_round(other))
    return Compared(one, other)


def _with_sharing(gold: Example, output: Example) -> list[Graph]:
    """The two graphs, with one node for all the positions of a shared word.

    `shape.nodes` has the first position of each position's node, or -1 for a constant, which is
    never shared. COGS writes a name as a constant, so it cannot say whether the name is shared.
    Against COGS, ReCOGS's names are therefore not shared either.
    """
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
    """An AMR with each inverse role, such as `ARG0-of`, made an edge in the other direction."""
    edges = [(0, "", 0)]  # the edges no longer show which node is the top, so a loop does
    for source, label, target in graph.edges:
        label = re.sub(r"^domain(?=$|-of)", "mod-of", label)  # AMR's one irregular inverse
        while label.endswith("-of"):
            source, label, target = target, label.removesuffix("-of"), source
        edges.append((source, label, target))
    return graph._replace(edges=edges)


def _without_repeats(example: Example) -> Example:
    """With only one of any two children that are equal and have one label."""

    def distinct(tree: Tree) -> tuple[Hashable, Tree]:
        """A key that equal trees share, and the tree without its repeats."""
        children = {}
        for label, child in tree.children:
            key, child = distinct(child)
            children[label, key] = label, child
        key = tree.word, tree.mark, frozenset(children)
        return key, replace(tree, children=list(children.values()))

    _, tree = distinct(Tree.of(example))
    return tree.example()


def _in_order(graph: Graph) -> Graph:
    """A tree in which order counts: each label gets its child's number, which is in preorder."""
    edges = [(source, f"{target} {label}", target) for source, label, target in graph.edges]
    return graph._replace(edges=edges)


def _constituents(example: Example) -> Graph:
    """A constituency tree under one and the same top, whichever it was written with, if any."""
    graph = graph_of(example)
    top = GraphNode(is_variable=False, word=TOP)
    if example.words[0] in _WRAPPERS and graph.edges:
        return graph._replace(nodes=[top, *graph.nodes[1:]])
    shifted = [(source + 1, label, target + 1) for source, label, target in graph.edges]
    return graph._replace(
        nodes=[top, *graph.nodes], edges=[(0, example.categories[0], 1), *shifted]
    )


def _slots(example: Example, with_text: bool) -> Graph:
    """A TOP form of intents and slots, without the spaces that a tokenizer puts at punctuation."""
    graph = graph_of(example)
    nodes = [
        GraphNode(False, tight(node.word), tight(node.mark), node.attributes)
        for node in graph.nodes
    ]
    if with_text:  # only the text says where an intent's own tokens stand among its slots
        pieces = re.split(r"\[\s*[^\s\[\]]+|(\])", example.form)
        nodes[0] = nodes[0]._replace(text=tuple(tight(piece or "") for piece in pieces))
    return graph._replace(nodes=nodes)


def _dependency_difference(gold: str, output: str, strict: bool) -> Difference | None:
    from logic.corpus.notations.conllu import words_of

    gold_words, output_words = words_of(gold), words_of(output)
    if len(gold_words) != len(output_words):
        return "structure"
    for column, difference in graded_columns(strict).items():
        pairs = zip(gold_words, output_words, strict=True)
        if any(one[column] != other[column] for one, other in pairs):
            return difference
    return None
