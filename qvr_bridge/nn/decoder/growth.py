"""Growing terms from the root down: the steps that sampling and beam search share.

A term starts as one open node, which has a vector but no operation yet. Choosing an operation for
an open node closes it, and opens a node for each argument. If the operation is a binder, the nodes
in its scope also see its new variables. So `Fun(Num, BoundVar(0))` grows like this:

    open Expr                         choose Fun
    open Ty, open Expr that sees x    choose Num, then BoundVar, then x among the variables

`Growth` does each step for many nodes at once. Which choice is made is up to its caller. A sort is
a type: an object sort holds operations, a data sort words, and an index sort bare indices.

The `Request` has the codes, which are the roots' vectors, and gives the heads' outputs. A variable
is named by its de Bruijn index, the count of variables between it and its use. Each bound variable
points at the next one out, so a node's whole scope is known from its innermost variable.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from logic.errors import KanlogError, LimitError
from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.base.arrays import Ints, as_tensor, distinct, with_room
from qvr_bridge.nn.base.store import Store
from qvr_bridge.nn.decoder.request import Request
from qvr_bridge.nn.decoder.variables import Variables
from qvr_bridge.signature import Operation

RecordArray = NDArray[Any]

#: The vectors of one call's open nodes may hold at most this many numbers.
MAX_PENDING_NUMBERS = 2**28

#: What is kept of each variable that has been bound.
_VARIABLE = np.dtype(
    [
        ("sort", np.int64),  # a place in the signature's sorts
        ("level", np.int64),  # how many variables are in scope outside it
        ("outer", np.int64),  # the variable one level out, or NONE
        ("sorts_in_scope", np.int64),  # its sort and those outside it: a place in `sets_of_sorts`
    ]
)


class UninhabitedError(KanlogError):
    """The sort to decode has no term within the decoder's depth."""


class OvergrownError(LimitError):
    """The terms of one call have grown too large. Fewer codes at a time might fit in memory."""

    @classmethod
    def at(cls, nodes: int) -> OvergrownError:
        hint = "decode fewer at a time, lower the depth, or set max_nodes"
        return cls(f"the terms being decoded have grown to {nodes:,} nodes", hint=hint)


class OpenNodes(NamedTuple):
    """Nodes of one sort that are still to be decided, a row each."""

    vectors: Tensor
    code_row: Ints  # the row of the request's codes that the node's term grows from
    innermost: Ints  # the variable that is BoundVar(0) at the node, or NONE if none is in scope

    def subset(self, rows: Ints) -> OpenNodes:
        vectors = self.vectors.index_select(0, as_tensor(rows, self.vectors))
        return OpenNodes(vectors, self.code_row[rows], self.innermost[rows])

    @classmethod
    def joined(cls, parts: Sequence[OpenNodes]) -> OpenNodes:
        vectors, code_rows, innermost = zip(*parts, strict=True)
        return cls(torch.cat(vectors), np.concatenate(code_rows), np.concatenate(innermost))


class GrowingRecords:
    """An array of records that grows at its end. Only its first `count` rows are in use."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.rows: RecordArray = np.zeros(0, dtype)
        self.count = 0

    def add(self, records: RecordArray) -> Ints:
        """Append the records, and return their row numbers."""
        first, self.count = self.count, self.count + len(records)
        self.rows = with_room(self.rows, self.count)
        self.rows[first : self.count] = records
        return np.arange(first, self.count)


class _BoundVariables:
    """All the variables that one call has bound, numbered in that order.

    Which choices a node has depends on the set of the sorts of the variables that it sees. Few such
    sets occur, so they are numbered too. Set 0 is the empty one.
    """

    def __init__(self, sort_names: list[str], like: Tensor) -> None:
        self.sets_of_sorts: list[frozenset[str]] = [frozenset()]
        self._sort_names = sort_names
        self._records = GrowingRecords(_VARIABLE)
        self._entries = Store(0, like)  # for each variable, the vector by which it is chosen

    def bind(self, sort: str, entries: Tensor, outer: Ints) -> Ints:
        """Bind a new variable just inside each of the `outer` ones, and return their numbers."""
        outer_sets, outer_set_of_variable = distinct(self.sorts_in_scope(outer))
        wider_sets = [self._set_number(self.sets_of_sorts[known] | {sort}) for known in outer_sets]
        new = np.zeros(len(outer), _VARIABLE)
        new["sort"] = self._sort_names.index(sort)
        is_nested = outer != NONE
        new["level"][is_nested] = self._records.rows["level"][outer[is_nested]] + 1
        new["outer"] = outer
        new["sorts_in_scope"] = np.array(wider_sets)[outer_set_of_variable]
        self._records.add(new)
        return self._entries.add(entries)

    def sorts_in_scope(self, innermost: Ints) -> Ints:
        """For nodes with these innermost variables, a place in `sets_of_sorts`."""
        if not self._records.count:
            return np.zeros(len(innermost), np.int64)
        return np.where(innermost == NONE, 0, self._records.rows["sorts_in_scope"][innermost])

    def to_choose_from(self) -> Variables:
        bound = self._records.rows[: self._records.count]
        return Variables(
            self._sort_names, bound["sort"], bound["level"], bound["outer"], self._entries
        )

    def _set_number(self, sorts: frozenset[str]) -> int:
        if sorts not in self.sets_of_sorts:
            self.sets_of_sorts.append(sorts)
        return self.sets_of_sorts.index(sorts)


class Growth:
    """Opens nodes, and gives the logits of their choices."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.decoder = decoder = request.decoder
        self._check_inhabited()
        self._variables = _BoundVariables(list(decoder.signature.sorts), decoder.like)
        # The caller's free variables (the context) are bound once, and all the terms share them.
        self._innermost_at_root = np.array([NONE])
        vectors = request.context.vectors(decoder.widths, decoder.like)
        for sort, vector in zip(request.context.sorts, vectors, strict=True):
            self._innermost_at_root = self._variables.bind(sort, vector, self._innermost_at_root)

    def roots(self, code_rows: Ints) -> OpenNodes:
        """An open node for each of these rows of the request's codes."""
        codes = self.request.codes.index_select(0, as_tensor(code_rows, self.request.codes))
        innermost = self._innermost_at_root.repeat(len(code_rows))
        return OpenNodes(self.request.attended(codes, code_rows), code_rows, innermost)

    def children(self, operation: Operation, parents: OpenNodes) -> list[OpenNodes]:
        """The nodes that open at each argument when the parents take this operation."""
        vectors = self.request.children(operation, parents.vectors, parents.code_row)
        newest = parents.innermost
        for variable in operation.variables:
            # A variable is known by the vector of the argument that annotates it, such as its type.
            if variable.annotation is None:
                entries = vectors[0].new_zeros(len(newest), self.decoder.widths[variable.sort])
            else:
                entries = vectors[variable.annotation]
            newest = self._variables.bind(variable.sort, entries, outer=newest)
        children = []
        for slot, child_vectors in enumerate(vectors):
            is_annotation = slot < operation.first_scoped  # and so outside the binder's scope
            innermost = parents.innermost if is_annotation else newest
            children.append(OpenNodes(child_vectors, parents.code_row, innermost))
        return children

    def operation_logits(self, sort: str, nodes: OpenNodes, depth_left: Ints | int) -> Tensor:
        """The logits of an object sort's operations and of BoundVar.

        A choice that cannot finish within `depth_left`, which is a number or a column, has -inf.
        """
        variables = self._variables
        needed_depth = self.decoder.least_depths(sort, variables.sets_of_sorts)  # (sets, choices)
        is_too_deep = needed_depth.take(variables.sorts_in_scope(nodes.innermost), 0) > depth_left
        logits = self.request.structure_logits(sort, nodes.vectors)
        return logits.masked_fill(as_tensor(is_too_deep, logits), -torch.inf)

    def may_be_variable(self, sort: str, nodes: OpenNodes) -> Ints:
        """For each node of a data or index sort, whether BoundVar is on offer there."""
        set_has_sort = [sort in sorts for sorts in self._variables.sets_of_sorts]
        if not any(set_has_sort) or not self.decoder.offers_bound_var(sort):
            return np.zeros(len(nodes.code_row), bool)
        is_offered: Ints = np.array(set_has_sort)[self._variables.sorts_in_scope(nodes.innermost)]
        return is_offered

    def variable_logits(
        self, sort: str, nodes: OpenNodes, *, any_sort: bool
    ) -> Iterator[tuple[Ints, Tensor]]:
        """Some of the nodes at a time: their rows, and their logit for every de Bruijn index.

        A BoundVar chooses among the variables of its own sort, and a bare index among `any_sort`.
        """
        variables, select = self._variables.to_choose_from(), self.decoder.select[sort]
        return variables.logits(select, None if any_sort else sort, nodes.vectors, nodes.innermost)

    def _check_inhabited(self) -> None:
        signature, depth, sort = self.decoder.signature, self.decoder.depth, self.request.sort
        free_sorts = frozenset(signature.sort(name).name for name in self.request.context.sorts)
        least_depth = signature.checker.least_depths(free_sorts).sorts
        if sort not in least_depth or least_depth[sort] > depth:
            raise UninhabitedError(f"the sort {sort} has no term of depth at most {depth}")
