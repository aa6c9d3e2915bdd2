"""A key for an example's unfolded tree, by which duplicates and leaks are found.

A leak is a test example that training has too. A tree is unfolded if a node with several parents
is repeated under each. The key is that tree as nested tuples, with each node's children sorted.

Each node has a word, and perhaps a mark for what else the form says there. A variable has the word
`<var>`, and its name as its mark. So that the names do not count, the variables are first numbered
by `canonical_order`, which depends on neither names nor order.

>>> from logic.corpus import parse_form
>>> query = parse_form("ASK { ?a :likes ?b . ?b :knows M0 }")
>>> tree_key(query) == tree_key(parse_form("ASK { ?x :knows M0 . ?y :likes ?x }"))
True
"""

from __future__ import annotations

from collections.abc import Hashable

from logic.corpus.equality.canonical import canonical_order
from logic.corpus.equality.graph import graph_of
from logic.corpus.example import VARIABLE, Example
from logic.corpus.tree import Tree


def tree_key(example: Example) -> Hashable:
    """A value that two examples share just when their trees are the same.

    Variable names and the order of conjuncts or children do not count. Labels, words, marks (such
    as definiteness) and attributes do, and so does which variables are the same. Categories do
    not, since most notations only imply them.
    """
    if example.marks and VARIABLE in example.words:
        example = _with_numbered_variables(example)
    return _key(Tree.of(example))


def _key(tree: Tree) -> tuple[Hashable, ...]:
    children = sorted([(label, *_key(child)) for label, child in tree.children])
    return tree.word, tree.mark, tuple(sorted(tree.attributes.items())), *children


def _with_numbered_variables(example: Example) -> Example:
    """The example with 1, 2, … for its variables' names."""
    graph = graph_of(example)
    name_of = {node: name for name, node in graph.variables.items()}
    # A lone variable needs no search for an order.
    nodes = canonical_order(graph.nodes, graph.edges) if len(name_of) > 1 else list(name_of)
    names = [name_of[node] for node in nodes if node in name_of]
    number_of = {name: str(number) for number, name in enumerate(names, 1)}
    marks = [
        number_of.get(mark, mark) if word == VARIABLE else mark
        for word, mark in zip(example.words, example.marks, strict=True)
    ]
    return example._replace(marks=tuple(marks))
