"""Two forms as the graphs that are compared: without whatever their notation ignores.

A form is a meaning written in some notation. The gold is the form that a test set expects, and the
output is a model's. Each notation says what its forms are `compared_as`:

    tree           most notations    as they are
    set            SPARQL            a repeated clause counts once
    graph          PENMAN (AMR)      `a :ARG0-of b` is `b :ARG0 a`
    constituents   brackets          children are ordered, and a wrapper such as ROOT is ignored
    slots          TOP               children are ordered, and spaces at punctuation are ignored

An `Example` holds its form as a tree, whose nodes are called positions. Each has a word, a category
and perhaps a mark: what the form says beyond the word, such as the `*` of a definite noun. A node
that the form shares between several parents has a position under each.

TOP is a notation for intents and their slots, as in `[IN:WAKE wake me [SL:TIME at 6 ] ]`.
"""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from logic.corpus.equality.graph import Graph, GraphNode, graph_of
from logic.corpus.example import TOP as ROOT_WORD
from logic.corpus.example import Example
from logic.corpus.notations import properties
from logic.corpus.notations.top import untokenized
from logic.corpus.tree import Tree

#: What treebanks and parsers put above a sentence's tree. It says nothing.
_WRAPPERS = (ROOT_WORD, "ROOT", "TOP", "S1", "VROOT")
#: In a TOP form, an opening such as `[SL:TIME`, which a split drops, or a `]`, which it keeps.
_TOP_BRACKET = re.compile(r"\[\s*[^\s\[\]]+|(\])")
#: What an example's `shape.nodes` has at a constant. Elsewhere it has the first position of the
#: same node. It is empty if the notation cannot say that a node is shared.
_CONSTANT = -1


class Compared(NamedTuple):
    """A gold form and an output, as the two graphs that must be the same."""

    gold: Graph
    output: Graph
    #: Whether the order of a node's children counts too, as it does in a constituency tree.
    is_ordered: bool = False


def compared_graphs(gold: Example, output: Example, notation: str) -> Compared:
    """`notation` is the gold's. The output may be in another, such as JSON trees."""
    compared_as = properties(notation).compared_as
    if compared_as == "constituents":
        return Compared(_constituents(gold), _constituents(output), is_ordered=True)
    if compared_as == "slots":
        are_both_top = gold.form.startswith("[") and output.form.startswith("[")
        return Compared(_slots(gold, are_both_top), _slots(output, are_both_top), is_ordered=True)
    if compared_as == "set":
        return Compared(graph_of(_without_repeats(gold)), graph_of(_without_repeats(output)))
    both_state_sharing = bool(gold.shape.nodes and output.shape.nodes)
    if not both_state_sharing:
        return Compared(graph_of(gold), graph_of(output))
    constants = _constants(gold) | _constants(output)
    gold_graph, output_graph = _with_sharing(gold, constants), _with_sharing(output, constants)
    if compared_as == "graph":
        return Compared(_without_inverse_roles(gold_graph), _without_inverse_roles(output_graph))
    return Compared(gold_graph, output_graph)


def _constants(example: Example) -> set[str]:
    pairs = zip(example.words, example.shape.nodes, strict=True)
    return {word for word, first_position in pairs if first_position == _CONSTANT}


def _with_sharing(example: Example, constants: set[str]) -> Graph:
    """A graph with one node for all the positions of a shared node. A constant is never shared.

    `constants` are those of either form. COGS writes a name as a constant, so it cannot say whether
    the name is shared. ReCOGS can, but against COGS its names must not be shared either.
    """
    first_positions = list(example.shape.nodes)
    for position, word in enumerate(example.words):
        is_constant_name = word in constants and example.categories[position] in ("name", "wh")
        if is_constant_name or first_positions[position] == _CONSTANT:
            first_positions[position] = position
    # The category goes into the mark, since it tells AMR's `:mode wet` from `:mode (w / wet)`.
    marks = example.marks or [""] * len(example.words)
    pairs = zip(marks, example.categories, strict=True)
    with_categories = tuple([f"{mark} {category}" for mark, category in pairs])
    return graph_of(example._replace(marks=with_categories), first_positions)


def _without_inverse_roles(graph: Graph) -> Graph:
    """An AMR with each inverse role, such as `ARG0-of`, made an edge in the other direction."""
    edges = [(0, "", 0)]  # the edges no longer show that node 0 is the top, so a loop does
    for source, label, target in graph.edges:
        label = re.sub(r"^domain(?=$|-of)", "mod-of", label)  # AMR's one irregular inverse
        while label.endswith("-of"):
            source, label, target = target, label.removesuffix("-of"), source
        edges.append((source, label, target))
    return graph._replace(edges=edges)


def _without_repeats(example: Example) -> Example:
    """The example with only one of any two children that are equal and have one label."""

    def distinct(tree: Tree) -> tuple[Hashable, Tree]:
        """A key that equal trees share, and the tree without its repeats."""
        children = {}
        for label, child in tree.children:
            child_key, distinct_child = distinct(child)
            children[label, child_key] = label, distinct_child
        key = tree.word, tree.mark, frozenset(children)
        return key, replace(tree, children=list(children.values()))

    _, tree = distinct(Tree.of(example))
    return tree.example()


def _constituents(example: Example) -> Graph:
    """A constituency tree under one fixed wrapper, whichever it was written with, if any."""
    graph = graph_of(example)
    wrapper = GraphNode(is_variable=False, word=ROOT_WORD)
    if example.words[0] in _WRAPPERS and graph.edges:
        return graph._replace(nodes=[wrapper, *graph.nodes[1:]])
    # The wrapper becomes node 0, so the others move up by one. A constituent hangs by its tag.
    shifted = [(source + 1, label, target + 1) for source, label, target in graph.edges]
    root_tag = example.categories[0]
    return graph._replace(nodes=[wrapper, *graph.nodes], edges=[(0, root_tag, 1), *shifted])


def _slots(example: Example, with_text: bool) -> Graph:
    """A TOP form without the spaces that a tokenizer puts at punctuation: `6 : 30` is `6:30`."""
    graph = graph_of(example)
    nodes = [
        GraphNode(False, untokenized(node.word), untokenized(node.mark), node.attributes)
        for node in graph.nodes
    ]
    if with_text:  # only the text says where an intent's own tokens stand among its slots
        pieces = _TOP_BRACKET.split(example.form)
        nodes[0] = nodes[0]._replace(text=tuple(untokenized(piece or "") for piece in pieces))
    return graph._replace(nodes=nodes)
