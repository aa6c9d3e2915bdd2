"""A key for an example's unfolded tree, by which duplicates and leaks are found.

A leak is a test example that training has too. The key is the tree as nested tuples, with each
node's children sorted. A variable's name is kept in its mark. So that the names do not count, the
variables are first numbered by `canonical_order`, which depends on neither names nor order.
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
    nodes, edges, variables = graph_of(example)
    names = {node: name for name, node in variables.items()}
    order = canonical_order(nodes, edges) if len(names) > 1 else list(names)
    ordered = [names[node] for node in order if node in names]
    numbers = {name: str(number) for number, name in enumerate(ordered, 1)}
    said = zip(example.words, example.marks, strict=True)
    marks = [numbers.get(mark, mark) if word == VARIABLE else mark for word, mark in said]
    return example._replace(marks=tuple(marks))
