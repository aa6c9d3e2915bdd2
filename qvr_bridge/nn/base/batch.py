"""Terms as arrays. This is their only way into torch, and it leads through the checker.

The checker has clingo judge each term, and gives a `Flat` for it: packed tables of integers, with a
row for each node in preorder, and one for each variable. `TermBatch` stacks the tables of many
terms, and renumbers them so that a node or a variable has one number in the whole batch. NONE (-1)
stands for no node, or no variable.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from qvr_bridge.checking.checker import Checker, Signature
from qvr_bridge.checking.flat import (
    DATA,
    NONE,
    VECTOR,
    Flat,
    NodeColumn,
    ShapeColumn,
    VariableColumn,
)
from qvr_bridge.nn.base.arrays import Ints, distinct, groups, starts
from qvr_bridge.terms import Term, Word


def stacked(parts: Sequence[bytes], columns: int) -> tuple[Ints, Ints]:
    """Packed int32 tables one below another.

    Returns the whole, transposed to the shape (columns, rows), and the count of rows in each part.
    """
    rows = np.frombuffer(b"".join(parts), np.int32).reshape(-1, columns)
    counts = np.fromiter(map(len, parts), np.int64, len(parts)) // (columns * rows.itemsize)
    return np.array(rows.T, np.int64, order="C"), counts


def _shifted(rows: Ints, offsets: Ints) -> Ints:
    """Row numbers within each term as row numbers within the batch."""
    return np.where(rows == NONE, NONE, rows + offsets)


def batch_of(
    signature: Signature, terms: Sequence[Term], sort: str, context: tuple[str, ...] = ()
) -> TermBatch:
    """The arrays of these terms, if clingo accepts them all. Nothing may change the arrays."""
    flats = tuple(signature.checker.check(terms, sort, context))
    # `_latest` remembers one batch, but not of terms that hold vectors in place of words.
    build = TermBatch if any(flat.vectors for flat in flats) else _latest
    return build(signature.checker, flats)


def in_runs(signature: Signature, terms: Sequence[Term], nodes: int) -> Iterator[list[Term]]:
    """The terms in order, about so many nodes at a time."""
    sizes = np.array([flat.size for flat in signature.checker.check(terms)])
    for places in groups(np.arange(len(terms)), starts(sizes) // nodes):
        yield [terms[place] for place in places.tolist()]


class WordLeaves(NamedTuple):
    """The leaves of one data sort that are words."""

    sort: str
    nodes: Ints
    words: list[Word]  # the distinct ones
    which: Ints  # for each node, its word's place among those


class TermBatch:
    """The nodes and variables of some terms, numbered through the batch.

    Each array has an entry for each node, or for each variable, but `roots` and `children`.
    """

    def __init__(self, checker: Checker, flats: Sequence[Flat]) -> None:
        self.checker = checker
        signature = checker.signature
        self.sort_names = list(signature.sorts)
        self.operations = list(signature.operations.values())
        nodes, sizes = stacked([flat.nodes for flat in flats], len(NodeColumn))
        variables, counts = stacked([flat.variables for flat in flats], len(VariableColumn))
        shapes, _ = stacked([checker.shapes.tobytes()], len(ShapeColumn))

        self._vectors = [vector for flat in flats for vector in flat.vectors]
        self.roots = starts(sizes)  # the first node of each term
        self.owner = np.repeat(np.arange(len(flats)), sizes)  # the term of each node
        # A shape is a row in the checker's table of what many nodes have in common.
        shape = nodes[NodeColumn.SHAPE]
        # A place in `operations`, or a negative mark such as DATA or VECTOR.
        self.symbol = shapes[ShapeColumn.SYMBOL][shape]
        self.sort = shapes[ShapeColumn.SORT][shape]  # a place in `sort_names`
        self.slot = shapes[ShapeColumn.SLOT][shape]  # which argument of its parent it is
        self.word = shapes[ShapeColumn.WORD][shape]  # a place in the checker's words of its sort
        self.depth = nodes[NodeColumn.DEPTH]  # from the root
        self.height = nodes[NodeColumn.HEIGHT]  # above those of its arguments
        self.parent = _shifted(nodes[NodeColumn.PARENT], self.roots[self.owner])
        first_variable = starts(counts)
        # The innermost variable in scope at the node, and the variable that the node refers to.
        self.scope, self.link = _shifted(
            nodes[[NodeColumn.SCOPE, NodeColumn.LINK]], first_variable[self.owner]
        )

        # For each variable: its sort; how many variables are outside it; a place in the checker's
        # `scopes`; the variable one level out; and the node that annotates it, such as its type.
        self.variable_sort = variables[VariableColumn.SORT]
        self.level = variables[VariableColumn.LEVEL]
        self.sorts_in_scope = variables[VariableColumn.SORTS_IN_SCOPE]
        self.outer = _shifted(variables[VariableColumn.OUTER], np.repeat(first_variable, counts))
        self.annotation = _shifted(
            variables[VariableColumn.ANNOTATION], np.repeat(self.roots, counts)
        )

        # The arguments of node n are children[first_child[n]:], as many as its arity.
        below = np.flatnonzero(self.parent != NONE)
        self.first_child = starts(np.bincount(self.parent[below], minlength=len(shape)))
        self.children = np.empty(len(below), np.int64)
        self.children[self.first_child[self.parent[below]] + self.slot[below]] = below

    def argument_places(self, nodes: Ints) -> Ints:
        """Where in `children` the arguments are, with a row for each node of one operation."""
        arity = len(self.operations[self.symbol[nodes[0]]].arguments)
        return self.first_child[nodes][:, None] + np.arange(arity)

    def of_kind(self, kind: str) -> Ints:
        """For each node, whether its sort is of this kind: "object", "data" or "index"."""
        sorts = self.checker.signature.sorts.values()
        matches: Ints = np.array([sort.kind == kind for sort in sorts])[self.sort]
        return matches

    def words(self) -> Iterator[WordLeaves]:
        """The leaves that are words, for each data sort that has any."""
        leaves = np.flatnonzero(self.symbol == DATA)
        for nodes in groups(leaves, self.sort[leaves]):
            sort = self.sort_names[self.sort[nodes[0]]]
            numbers, which = distinct(self.word[nodes])
            known = self.checker.words[sort]
            yield WordLeaves(sort, nodes, [known[number] for number in numbers], which)

    def vectors(self) -> Iterator[tuple[str, Ints, list[Any]]]:
        """For each data sort that has vectors in place of words: those leaves, and the vectors."""
        # `_vectors` has one for each such leaf, in order. If it is empty, the search is spared.
        leaves = np.flatnonzero(self.symbol == VECTOR) if self._vectors else self.roots[:0]
        for places in groups(np.arange(len(leaves)), self.sort[leaves]):
            sort = self.sort_names[self.sort[leaves[places[0]]]]
            yield sort, leaves[places], [self._vectors[place] for place in places.tolist()]


_latest = lru_cache(1)(TermBatch)  # a decoder mostly scores the terms that were just encoded
