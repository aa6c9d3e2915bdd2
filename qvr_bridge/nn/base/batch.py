"""Terms as arrays. This is their only way into torch, and it leads through the checker.

The checker has clingo judge each term, and gives a `Flat` for it: packed tables of integers, with a
row for each node in preorder, and one for each variable. `TermBatch` stacks the tables of many
terms, and renumbers them so that a node or a variable has one number in the whole batch. NONE (-1)
stands for no node, or no variable.

A node is an operation, or a leaf: a word, a vector in place of a word, or a reference to a
variable. Every node has a sort, which is its type. A data sort is one whose leaves are words.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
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
from qvr_bridge.nn.base.embedding import KnownWords
from qvr_bridge.signature import Operation
from qvr_bridge.terms import Term


def _unpacked(table: bytes, columns: int) -> Ints:
    """A packed table of 32-bit integers as a matrix."""
    return np.frombuffer(table, np.int32).reshape(-1, columns)


def _by_column(matrix: Ints) -> Ints:
    """The columns of a matrix, each contiguous and of the type that NumPy indexes with."""
    return matrix.T.astype(np.int64, order="C")


def stacked(tables: Sequence[bytes], columns: int) -> tuple[Ints, Ints]:
    """Packed tables one below another: the columns of the whole, and each table's count of rows."""
    rows = _unpacked(b"".join(tables), columns)
    row_bytes = columns * rows.itemsize
    return _by_column(rows), np.array([len(table) // row_bytes for table in tables], np.int64)


class Shapes(NamedTuple):
    """The columns of a checker's table of *shapes*, which says what many nodes have in common."""

    symbol: Ints
    sort: Ints
    slot: Ints
    word: Ints


@lru_cache(8)
def unpacked_shapes(table: bytes) -> Shapes:
    """The columns of `Checker.shapes`, which seldom changes."""
    return Shapes(*_by_column(_unpacked(table, len(ShapeColumn))))


def _shifted(rows: Ints, offsets: Ints) -> Ints:
    """Row numbers within each term as row numbers within the batch."""
    return np.where(rows == NONE, NONE, rows + offsets)


def batch_of(
    signature: Signature, terms: Sequence[Term], sort: str, context: tuple[str, ...] = ()
) -> TermBatch:
    """The arrays of these terms, if clingo accepts them all."""
    return TermBatch(signature.checker, signature.checker.check(terms, sort, context))


def in_runs(signature: Signature, terms: Sequence[Term], nodes: int) -> Iterator[list[Term]]:
    """The terms in order, about so many nodes at a time."""
    sizes = np.array([flat.size for flat in signature.checker.check(terms)])
    for places in groups(np.arange(len(terms)), starts(sizes) // nodes):
        yield [terms[place] for place in places.tolist()]


class WordLeaves(NamedTuple):
    """The leaves of one data sort that are words."""

    sort: str
    nodes: Ints
    words: KnownWords  # the distinct ones
    which: Ints  # for each node, its word's place among those


class BatchVariables(NamedTuple):
    """The variables of a batch: those of the caller's context, and those that binders make."""

    # These have an entry for each variable.
    sort: Ints  # a place in `sort_names`
    level: Ints  # its de Bruijn level: how many variables are in scope outside it
    sorts_in_scope: Ints  # with it and all outside it: a place in the checker's `scopes`
    outer: Ints  # the variable one level out
    binder: Ints  # the node that binds it, counted within its term; NONE in the context
    annotation: Ints  # the node that it was bound with, such as its type
    # These have an entry for each node.
    scope: Ints  # the innermost variable in scope at the node
    link: Ints  # the variable that the node refers to


class TermBatch:
    """The nodes of some terms, numbered through the batch in preorder.

    Each array has an entry for each node, but `roots` and `children`. For `[F("a", G), G]`:

        node            0 F   1 "a"   2 G   3 G
        parent          NONE  0       0     NONE
        slot            0     0       1     0
        first_child     0     2       2     2        roots = [0, 3], children = [1, 2]

    What an encoder may not need is made on first use, which saves time on small batches.
    """

    def __init__(self, checker: Checker, flats: Sequence[Flat]) -> None:
        self.checker, self._flats = checker, flats
        self.has_variables = any(flat.variables for flat in flats)
        self._columns, self._sizes = stacked([flat.nodes for flat in flats], len(NodeColumn))
        self.roots = starts(self._sizes)  # the first node of each term
        self.depth: Ints = self._columns[NodeColumn.DEPTH]  # from the root
        self.height = self._columns[NodeColumn.HEIGHT]  # 0 at a word; more than each argument has
        self.parent = self._columns[NodeColumn.PARENT] + self.roots.repeat(self._sizes)
        self.parent[self.roots] = NONE
        self.node_count = len(self.parent)
        self._shapes = unpacked_shapes(checker.shapes)
        self.shape: Ints = self._columns[NodeColumn.SHAPE]  # a row of the checker's shapes
        self.slot = self._shapes.slot[self.shape]  # which argument of its parent it is

    @cached_property
    def sort_names(self) -> list[str]:
        return list(self.checker.signature.sorts)

    @cached_property
    def operations(self) -> list[Operation]:
        return list(self.checker.signature.operations.values())

    @cached_property
    def symbol(self) -> Ints:
        """A place in `operations`, or a leaf's negative mark, such as DATA for a word."""
        return self._shapes.symbol.take(self.shape)

    @cached_property
    def sort(self) -> Ints:
        """A place in `sort_names`."""
        return self._shapes.sort.take(self.shape)

    @cached_property
    def first_child(self) -> Ints:
        """The arguments of node n are `children[first_child[n]:]`, as many as its arity."""
        return starts(np.bincount(self.parent[self.parent != NONE], minlength=len(self.parent)))

    @cached_property
    def children(self) -> Ints:
        """The arguments of one node after another."""
        arguments = self.depth.nonzero()[0]
        children = np.empty_like(arguments)
        children[self.first_child[self.parent[arguments]] + self.slot[arguments]] = arguments
        return children

    @cached_property
    def owner(self) -> Ints:
        """For each node, the place of its term in the batch."""
        return np.arange(len(self._flats)).repeat(self._sizes)

    @cached_property
    def variables(self) -> BatchVariables:
        columns, counts = stacked([flat.variables for flat in self._flats], len(VariableColumn))
        first_variable = starts(counts)  # of each term
        return BatchVariables(
            sort=columns[VariableColumn.SORT],
            level=columns[VariableColumn.LEVEL],
            sorts_in_scope=columns[VariableColumn.SORTS_IN_SCOPE],
            outer=_shifted(columns[VariableColumn.OUTER], first_variable.repeat(counts)),
            binder=columns[VariableColumn.BINDER],
            annotation=_shifted(columns[VariableColumn.ANNOTATION], self.roots.repeat(counts)),
            scope=_shifted(self._columns[NodeColumn.SCOPE], first_variable[self.owner]),
            link=_shifted(self._columns[NodeColumn.LINK], first_variable[self.owner]),
        )

    def word_numbers(self, nodes: Ints) -> Ints:
        """For nodes that are words, their places in the checker's words of their sorts."""
        numbers: Ints = self._shapes.word[self.shape[nodes]]
        return numbers

    def argument_places(self, nodes: Ints) -> Ints:
        """Where in `children` the arguments are, with a row for each node of one operation."""
        arity = len(self.operations[self.symbol.item(nodes.item(0))].arguments)
        places: Ints = self.first_child[nodes, None] + np.arange(arity)
        return places

    def of_kind(self, kind: str) -> Ints:
        """For each node, whether its sort is of this kind: "object", "data" or "index"."""
        sorts = self.checker.signature.sorts.values()
        matches: Ints = np.array([sort.kind == kind for sort in sorts])[self.sort]
        return matches

    def words(self) -> Iterator[WordLeaves]:
        """The leaves that are words, for each data sort that has any."""
        is_word = self.symbol == DATA
        for sort, vocabulary in self.checker.words.items():
            nodes = (is_word & (self.sort == self.sort_names.index(sort))).nonzero()[0]
            if len(nodes):
                numbers, which = distinct(self.word_numbers(nodes))
                yield WordLeaves(sort, nodes, KnownWords(vocabulary, numbers), which)

    def vectors(self) -> Iterator[tuple[str, Ints, list[Any]]]:
        """For each data sort that has vectors in place of words: those leaves, and the vectors."""
        given = [vector for flat in self._flats for vector in flat.vectors]  # in the leaves' order
        if not given:
            return
        leaves = np.flatnonzero(self.symbol == VECTOR)
        for places in groups(np.arange(len(leaves)), self.sort[leaves]):
            sort = self.sort_names[self.sort[leaves[places[0]]]]
            yield sort, leaves[places], [given[place] for place in places.tolist()]
