"""The one walk over a term: it finds each node's shape and links each variable to its binder.

A node's *shape* is what it is, with the *place* where it stands: one argument of one operation. The
`ShapeTable` numbers shapes, and each place caches those met there. A *binder*, such as `Fun`,
introduces variables. Its first arguments are their *annotations*, such as types, and the rest are
in their scope. `BoundVar(i)` counts from the innermost variable, and a *level* from the outermost.

It judges nothing, and takes any term, however ill formed. `Fun(Num, BoundVar(0))` gives these rows,
whose columns flat.py describes:

    node              parent   depth   scope   link   height
    0  Fun            NONE     0       NONE    NONE   2
    1  Num            0        1       NONE    NONE   0
    2  BoundVar(0)    0        1       0       0      1      (above its variable's annotation)
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from struct import pack
from typing import Any

from qvr_bridge.checking.flat import INDEX, NONE, VARIABLE, Flat, NodeColumn, VariableColumn
from qvr_bridge.checking.shapes import ArgumentPlace, ShapeTable
from qvr_bridge.signature import Operation
from qvr_bridge.terms import BOUND_VAR, MAX_NODES, Term, is_vector, plain_word, too_large

_NODE = len(NodeColumn)  # tables are flat lists, so a cell is at row * _NODE + column
_HEIGHT = int(NodeColumn.HEIGHT)
_VARIABLE = len(VariableColumn)
_SORTS_IN_SCOPE = int(VariableColumn.SORTS_IN_SCOPE)


class Flattener:
    """Flattens the terms that are to have one sort, in one context: the sorts of free variables."""

    def __init__(self, table: ShapeTable, root: ArgumentPlace, context: Sequence[str]) -> None:
        self.table = table
        self.root = root
        self._context_rows: list[int] = []  # the free variables, as rows of `VariableColumn`
        # By level: a variable's row, its sort, and the least height of a node that refers to it.
        self._context: list[tuple[int, int, int]] = []
        sorts_in_scope = 0  # the number of a set of sorts; 0 is the empty one
        for level, name in enumerate(context):
            sort, sorts_in_scope = table.sort_numbers[name], table.wider_scope(sorts_in_scope, name)
            self._context_rows += sort, NONE, NONE, level, level - 1, sorts_in_scope
            self._context.append((level, sort, 0))

    def flatten(self, term: object) -> Flat:
        """Walk the term in preorder, with a stack in place of recursion.

        `arguments` yields what is left of the current parent's arguments, each with its place.
        Going down saves the parent's state in `ancestors`, and the `else` clause restores it.
        This loop bounds the speed on fresh terms (`cold` in benchmarks/qvr_throughput.py), so its
        common cases make no calls.
        """
        table = self.table
        rows: list[int] = []  # the nodes: shape, parent, depth, scope, link, height
        vectors: list[Any] = []
        variables = self._context_rows[:]
        in_scope = self._context[:]  # laid out like `_context`; stale from `level` on
        annotations: list[int] = []  # those of the binders whose scopes are yet to open
        # For each open ancestor: its own `arguments`, `parent`, `scope`, `level` and `height`.
        ancestors: list[tuple[Iterator[tuple[ArgumentPlace, Any]], int, int, int, int]] = []
        arguments: Iterator[tuple[ArgumentPlace, Any]] = iter([(self.root, term)])
        level = len(in_scope)  # how many variables are in scope
        node, parent, depth, scope, height = -1, NONE, 0, level - 1, 0  # the height is the parent's
        while True:
            for place, argument in arguments:
                node += 1
                if place.binder is not None:  # an annotation, or the first argument in scope
                    if place.opens:
                        del in_scope[level:]
                        scope = self._open(
                            place.binder, parent, scope, rows, variables, in_scope, annotations
                        )
                        level = len(in_scope)
                    else:
                        annotations.append(node)

                if type(argument) is str:
                    shape = place.numbers.get(argument)
                    if shape is None:
                        shape = table.word(place, argument)
                    rows += shape, parent, depth, scope, NONE, 0
                    continue

                if isinstance(argument, Term):
                    op, below = argument._op, argument._args
                    index = _index(below[0]) if op == BOUND_VAR and len(below) == 1 else None
                    if index is None:
                        known = place.applications.get(op)  # (shape, the places of its arguments)
                        if known is None or len(known[1]) != len(below):
                            known = table.application(place, op, len(below))
                        rows += known[0], parent, depth, scope, NONE, 0
                        if not below:
                            continue
                        if node > MAX_NODES:
                            raise too_large()
                        ancestors.append((arguments, parent, scope, level, height))
                        arguments = zip(known[1], below)  # noqa: B905
                        parent, depth, height = node, depth + 1, 0
                        break
                    form = VARIABLE
                elif is_vector(argument):
                    rows += table.vector(place), parent, depth, scope, NONE, 0
                    vectors.append(argument)
                    continue
                else:
                    index = _index(argument) if place.is_index else None
                    if index is None:
                        rows += table.word(place, argument), parent, depth, scope, NONE, 0
                        continue
                    form = INDEX

                # What is left is a BoundVar or a bare index: find the variable that it reaches.
                link, sort, least = in_scope[level - 1 - index] if 0 <= index < level else _UNBOUND
                shape = place.variables.get(sort) if form == VARIABLE else None
                if shape is None:
                    shape = table.reference(place, form, sort)
                rows += shape, parent, depth, scope, link, least
                if least > height:
                    height = least
            else:
                if not ancestors:
                    return Flat(
                        _packed(rows), _packed(variables) if variables else b"", (*vectors,)
                    )
                # The parent's arguments are done, so its height is known.
                rows[parent * _NODE + _HEIGHT] = finished = height + 1
                arguments, parent, scope, level, height = ancestors.pop()
                depth -= 1
                if finished > height:
                    height = finished

    def _open(
        self,
        binder: Operation,
        node: int,
        scope: int,
        rows: list[int],
        variables: list[int],
        in_scope: list[tuple[int, int, int]],
        annotations: list[int],
    ) -> int:
        """Bring the variables of the binder at `node` into scope, and return the innermost's row.

        The lists are those of `flatten`. This adds to `variables` and `in_scope`, and takes the
        binder's own annotations off the end of `annotations`.
        """
        first = len(annotations) - binder.first_scoped
        for variable in binder.variables:
            annotation, least = NONE, 0
            if variable.annotation is not None:
                annotation = annotations[first + variable.annotation]
                least = rows[annotation * _NODE + _HEIGHT] + 1
            outer = 0 if scope == NONE else variables[scope * _VARIABLE + _SORTS_IN_SCOPE]
            sort = self.table.sort_numbers[variable.sort]
            sorts_in_scope = self.table.wider_scope(outer, variable.sort)
            row = len(variables) // _VARIABLE
            variables += sort, node, annotation, len(in_scope), scope, sorts_in_scope
            in_scope.append((row, sort, least))
            scope = row
        del annotations[first:]
        return scope


_UNBOUND = NONE, NONE, 0  # an entry of `in_scope`, for an index that reaches no variable


def _index(value: object) -> int | None:
    """The value if it is an integer and not a Boolean, or else None."""
    word = value if type(value) is int else plain_word(value)
    return word if type(word) is int else None


def _packed(numbers: list[int]) -> bytes:
    return pack(f"{len(numbers)}i", *numbers)
