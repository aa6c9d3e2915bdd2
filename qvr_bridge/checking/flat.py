"""The flat forms of accepted terms and graphs: tables that become arrays without a walk.

A *term* is a tree of operations, words and variables, and a *sort* is a type. A node's *shape* is
what it is, with the argument place where it stands; many nodes share one. A *binder* is an
operation that introduces variables, and a variable's *annotation* is an argument of the binder,
such as its type. `BoundVar(i)` is the variable i steps out from the innermost. The *context* holds
a term's free variables.

Every table is bytes of native 32-bit integers, row after row, with the columns of one of the
classes below. So a batch is `numpy.frombuffer(b"".join(...), "i").reshape(-1, columns)`. Row
numbers count within one term or graph, and `NONE` stands for no row.

The binder `Fun(Num, BoundVar(0))` has one variable, which `Num` annotates:

    node            parent  depth  scope  link  height
    0  Fun          NONE    0      NONE   NONE  2
    1  Num          0       1      NONE   NONE  0
    2  BoundVar(0)  0       1      0      0     1

    variable        binder  annotation  level  outer
    0               0       1           0      NONE
"""

from __future__ import annotations

from enum import IntEnum
from typing import Any, NamedTuple

NONE = -1

# A *symbol* says what a node is. These are the leaves', and an operation's is its index in
# `Signature.operations`.
DATA = -1  # a word
VARIABLE = -2  # BoundVar(i), which is one node
INDEX = -3  # a bare integer that points at a variable, counting as BoundVar does
VECTOR = -4  # a vector in place of a word
REJECTED = -5  # marks a row of the shapes that no accepted term uses


class NodeColumn(IntEnum):
    """A row for every operation, word, variable and index, in left-to-right preorder."""

    SHAPE = 0  # a row of `Checker.shapes`
    PARENT = 1  # a node, or NONE at the root
    DEPTH = 2  # edges from the root
    SCOPE = 3  # the innermost variable in scope here, a row of the term's variables
    LINK = 4  # the variable that a VARIABLE or INDEX node stands for
    # More than the height of each argument, and of the annotation of the LINK variable; else 0.
    # So all the nodes of one height can be encoded together.
    HEIGHT = 5


class VariableColumn(IntEnum):
    """A row for every variable: the caller's context first, then the binders' as they open."""

    SORT = 0  # an index of `Signature.sorts`
    BINDER = 1  # the node that binds it
    ANNOTATION = 2  # the node that annotates it
    LEVEL = 3  # its de Bruijn level: how many variables are in scope outside it
    OUTER = 4  # the variable one level out
    SORTS_IN_SCOPE = 5  # the sorts of it and of all outside it: an index of `Checker.scopes`


class ShapeColumn(IntEnum):
    """What nodes of one shape share. The table belongs to the checker, and only ever grows."""

    SYMBOL = 0  # an operation's number, or a leaf's symbol from above
    SORT = 1  # an index of `Signature.sorts`
    SLOT = 2  # which argument of the parent; 0 at a root
    WORD = 3  # for DATA, an index of `Checker.words[sort]`


_NODE_BYTES = 4 * len(NodeColumn)


class Flat(NamedTuple):
    """An accepted term."""

    nodes: bytes  # rows of `NodeColumn`
    variables: bytes  # rows of `VariableColumn`
    vectors: tuple[Any, ...] = ()  # those of its VECTOR nodes, in order

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.nodes) // _NODE_BYTES


class FlatGraph(NamedTuple):
    """An accepted graph. Kinds are indices of the signature's `vertex_kinds` and `edge_kinds`.

    Each field has one entry for every vertex, or for every edge.
    """

    vertex_kinds: bytes
    payloads: tuple[Any, ...]  # each vertex's word or vector
    edge_kinds: bytes
    sources: bytes  # vertex numbers, as are the targets
    targets: bytes
    edge_payloads: tuple[Any, ...] = ()  # empty if no edge has one


def column(table: bytes, which: NodeColumn | VariableColumn) -> memoryview:
    """One column of a term's nodes or variables."""
    # The stride is the number of columns, which is the size of the enum.
    return memoryview(table).cast("i")[which :: len(type(which))]
