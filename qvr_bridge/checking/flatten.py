"""The one walk over a term, which turns the tree into a table of nodes and a table of variables.

The walk judges nothing, and takes any term, however ill formed. It finds each node's *shape*: what
the node is, with the *place* where it stands, which is one argument of one operation. A
`ShapeTable` numbers the shapes, and each place remembers those that were met there.

The walk also links each use of a variable to its *binder*, the operation that introduced it. A
binder's first arguments are its variables' *annotations*, such as types, and the others are in
their scope. A variable's *index*, as in `BoundVar(0)`, counts from the innermost variable in scope.
Its *level* counts from the outermost, so with three in scope, index 0 is level 2.

`Fun(Num, BoundVar(0))` binds one variable, which `Num` annotates. Its nodes are:

    node             parent   depth   scope   link   height
    0  Fun           NONE     0       NONE    NONE   2
    1  Num           0        1       NONE    NONE   0
    2  BoundVar(0)   0        1       0       0      1

`scope` is the innermost variable in scope, and `link` is the variable that the node uses. A node is
higher than its arguments, and a use of a variable is higher than the variable's annotation.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from struct import pack
from typing import Any

from qvr_bridge.checking.flat import INDEX, NONE, VARIABLE, Flat, NodeColumn, VariableColumn
from qvr_bridge.checking.shapes import ArgumentPlace, ShapeTable
from qvr_bridge.terms import BOUND_VAR, MAX_NODES, Term, is_vector, plain_word, too_large

# A table is one list of integers, row after row. So node 2's height is at 2 * 6 + 5.
_NODE_WIDTH = len(NodeColumn)
_VARIABLE_WIDTH = len(VariableColumn)
_HEIGHT = int(NodeColumn.HEIGHT)


@dataclass(slots=True)
class _TermVariable:
    row: int  # in the term's table of variables
    sort: int  # the number of its type
    level: int
    sorts_in_scope: int  # of it and the variables outside it: an index of `ShapeTable.scopes`
    height: int  # of a node that uses it


#: The innermost variable where none is in scope, and what an index that is out of range reaches.
_NO_VARIABLE = _TermVariable(row=NONE, sort=NONE, level=-1, sorts_in_scope=0, height=0)


@dataclass(slots=True)
class _VariableTable:
    """The variables that the walk over one term has met."""

    table: ShapeTable
    rows: list[int]  # the columns of `VariableColumn`
    # The last variable bound at each level. Those up to the innermost's level are in scope.
    by_level: dict[int, _TermVariable]

    def bind(
        self, sort_name: str, outer: _TermVariable, binder: int, annotation: int, height: int
    ) -> _TermVariable:
        """Add a variable just inside `outer`. `binder` and `annotation` are nodes, or NONE."""
        row, level = len(self.rows) // _VARIABLE_WIDTH, outer.level + 1
        sort = self.table.sort_numbers[sort_name]
        sorts_in_scope = self.table.wider_scope(outer.sorts_in_scope, sort_name)
        self.rows += sort, binder, annotation, level, outer.row, sorts_in_scope
        variable = self.by_level[level] = _TermVariable(row, sort, level, sorts_in_scope, height)
        return variable


class Flattener:
    """Flattens the terms that are to have one sort (type), in one context.

    `root` is the place of a whole term. `context` has the sorts of the free variables, outermost
    first.
    """

    def __init__(self, table: ShapeTable, root: ArgumentPlace, context: Sequence[str]) -> None:
        self.table = table
        self.root = root
        self._free = _VariableTable(table, [], {})
        self._innermost_free = _NO_VARIABLE
        for sort in context:
            self._innermost_free = self._free.bind(sort, self._innermost_free, NONE, NONE, 0)

    def flatten(self, term: object) -> Flat:
        """Walk the term in preorder, with a stack in place of recursion, as terms can be deep.

        This loop bounds the speed on fresh terms (benchmarks/typing_rate.py), so it keeps its state
        in local variables, and makes no call for a word or an operation that it has met before.
        """
        table = self.table
        nodes: list[int] = []  # the columns of `NodeColumn`
        vectors: list[Any] = []
        variables = _VariableTable(table, self._free.rows.copy(), self._free.by_level.copy())
        annotations: dict[tuple[int, int], int] = {}  # their nodes, by binder's node and slot

        # The walk is among the `arguments` of the node `parent`, and `slot` is the next of them.
        # The whole term is the one argument of no node.
        arguments: tuple[Any, ...] = (term,)
        places: tuple[ArgumentPlace, ...] = (self.root,)
        parent, slot = NONE, 0
        tallest = 0  # the greatest height among the arguments before `slot`
        innermost = self._innermost_free
        # Those six values as they stood at each ancestor, to resume on coming back up.
        ancestors: list[tuple[Any, Any, int, int, int, _TermVariable]] = []
        node, depth = -1, 0

        while True:
            if slot == len(arguments):  # The parent is finished: note its height, and go up.
                if parent == NONE:
                    break
                nodes[parent * _NODE_WIDTH + _HEIGHT] = height = tallest + 1
                arguments, places, parent, slot, tallest, innermost = ancestors.pop()
                depth -= 1
                if height > tallest:
                    tallest = height
                continue

            argument, place = arguments[slot], places[slot]
            node += 1
            slot += 1
            if place.is_annotation:
                annotations[parent, place.slot] = node
            elif place.new_variables:  # A binder's scope starts at this argument.
                for declared in place.new_variables:
                    annotation, height = NONE, 0
                    if declared.annotation is not None:
                        annotation = annotations[parent, declared.annotation]
                        height = nodes[annotation * _NODE_WIDTH + _HEIGHT] + 1
                    innermost = variables.bind(declared.sort, innermost, parent, annotation, height)

            # A node is a word, an operation, or one of the rarer leaves.
            if type(argument) is str:
                shape = place.shapes.get(argument)
                if shape is None:
                    shape = table.word(place, argument)
                nodes += shape, parent, depth, innermost.row, NONE, 0

            elif isinstance(argument, Term) and (
                argument._op != BOUND_VAR or not _has_one_index(argument)
            ):
                arity = len(argument._args)
                application = place.applications.get(argument._op)
                if application is None or application.arity != arity:
                    application = table.application(place, argument._op, arity)
                nodes += application.shape, parent, depth, innermost.row, NONE, 0
                if arity:  # Go down.
                    if node > MAX_NODES:
                        raise too_large()
                    ancestors.append((arguments, places, parent, slot, tallest, innermost))
                    arguments, places = argument._args, application.places
                    parent, slot, tallest = node, 0, 0
                    depth += 1

            else:
                shape, used = self._leaf(place, argument, innermost, variables, vectors)
                nodes += shape, parent, depth, innermost.row, used.row, used.height
                if used.height > tallest:
                    tallest = used.height

        variable_bytes = _packed(variables.rows) if variables.rows else b""
        return Flat(_packed(nodes), variable_bytes, tuple(vectors))

    def _leaf(
        self,
        place: ArgumentPlace,
        leaf: Any,
        innermost: _TermVariable,
        variables: _VariableTable,
        vectors: list[Any],
    ) -> tuple[int, _TermVariable]:
        """The shape of a leaf, and the variable that it uses. A vector is added to `vectors`."""
        if isinstance(leaf, Term):
            form, index = VARIABLE, int(leaf._args[0])  # type: ignore[arg-type]
        elif is_vector(leaf):
            vectors.append(leaf)
            return self.table.vector(place), _NO_VARIABLE
        elif place.is_index and type(plain_word(leaf)) is int:
            form, index = INDEX, int(leaf)
        else:
            return self.table.word(place, leaf), _NO_VARIABLE
        is_bound = 0 <= index <= innermost.level
        used = variables.by_level[innermost.level - index] if is_bound else _NO_VARIABLE
        shape = place.shapes.get((form, used.sort))
        if shape is None:
            shape = self.table.reference(place, form, used.sort)
        return shape, used


def _has_one_index(bound_var: Term) -> bool:
    """Whether a BoundVar is a use of a variable. If not, it is walked as a faulty operation."""
    if len(bound_var._args) != 1:
        return False
    index = bound_var._args[0]
    return type(index) is int or type(plain_word(index)) is int


def _packed(numbers: list[int]) -> bytes:
    return pack(f"{len(numbers)}i", *numbers)
