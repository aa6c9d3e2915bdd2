"""Growing terms from the root down: the steps that sampling and beam search share.

A term starts as one open node, which has a vector but no operation yet. Choosing an operation for
an open node closes it, and opens a node for each argument. If the operation is a binder, the nodes
in its scope also see its new variables. So `Fun(Num, BoundVar(0))` grows like this:

    open Expr                         choose Fun
    open Ty, open Expr that sees x    choose Num, then BoundVar, then x among the variables

`Growth` does each step for many nodes at once. Which choice is made is up to its caller.

The `Request` has the codes, which are the roots' vectors, and gives the heads' outputs. A variable
is named by its de Bruijn index, the count of variables between it and its use. Each bound variable
points at the next one out, so a node's whole scope is known from its innermost variable.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from logic.errors import KanlogError, LimitError
from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.base.arrays import Ints, as_tensor, distinct, with_room
from qvr_bridge.nn.base.store import Store
from qvr_bridge.nn.decoder.request import Request
from qvr_bridge.nn.decoder.variables import Variables
from qvr_bridge.signature import Operation

#: The vectors of one call's open nodes may hold at most this many numbers.
MAX_PENDING_NUMBERS = 2**28

#: What is kept of each variable that has been bound.
_VARIABLE = np.dtype(
    [
        ("sort", np.int64),  # a place in the signature's sorts
        ("level", np.int64),  # how many variables are in scope outside it
        ("outer", np.int64),  # the variable one level out, or NONE
        ("sorts_in_scope", np.int64),  # its sort and those outside it: a place in `_sets_of_sorts`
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
    code: Ints  # the row of the request's codes that the node's term grows from
    innermost: Ints  # the variable that is BoundVar(0) at the node, or NONE if none is in scope

    def subset(self, rows: Ints) -> OpenNodes:
        vectors = self.vectors.index_select(0, as_tensor(rows, self.vectors))
        return OpenNodes(vectors, self.code[rows], self.innermost[rows])

    @classmethod
    def joined(cls, parts: Sequence[OpenNodes]) -> OpenNodes:
        vectors, code, innermost = zip(*parts, strict=True)
        return cls(torch.cat(vectors), np.concatenate(code), np.concatenate(innermost))


class Growth:
    """Opens nodes, gives the logits of their choices, and keeps the variables that get bound."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.decoder = decoder = request.decoder
        self._sort_names = list(decoder.signature.sorts)
        self._variables = np.zeros(0, _VARIABLE)
        self._variable_count = 0
        # For each variable, what choosing it is based on: its annotation's vector, or zeros.
        self._entries = Store(0, decoder.like)
        self._sets_of_sorts: list[frozenset[str]] = [frozenset()]

        self._check_inhabited()
        # The caller's free variables are bound once, and all the terms share them.
        self._innermost_at_root = np.array([NONE])
        vectors = request.context.vectors(decoder.widths, decoder.like)
        for sort, vector in zip(request.context.sorts, vectors, strict=True):
            self._innermost_at_root = self._bind(sort, vector, self._innermost_at_root)

    def roots(self, code: Ints) -> OpenNodes:
        """An open node for each of these rows of the request's codes."""
        codes = self.request.codes
        vectors = self.request.attended(codes.index_select(0, as_tensor(code, codes)), code)
        return OpenNodes(vectors, code, self._innermost_at_root.repeat(len(code)))

    def children(self, operation: Operation, parents: OpenNodes) -> list[OpenNodes]:
        """The nodes that open at each argument when the parents take this operation."""
        vectors = self.request.children(operation, parents.vectors, parents.code)
        in_scope = parents.innermost
        for variable in operation.variables:
            if variable.annotation is None:
                entries = vectors[0].new_zeros(len(in_scope), self.decoder.widths[variable.sort])
            else:
                # `annotation` is the slot of the argument that annotates it, such as its type.
                entries = vectors[variable.annotation]
            in_scope = self._bind(variable.sort, entries, in_scope)
        children = []
        for slot, child_vectors in enumerate(vectors):
            is_annotation = slot < operation.first_scoped  # and so outside the binder's scope
            innermost = parents.innermost if is_annotation else in_scope
            children.append(OpenNodes(child_vectors, parents.code, innermost))
        return children

    def operation_logits(self, sort: str, nodes: OpenNodes, depth_left: Ints | int) -> Tensor:
        """The logits of an object sort's operations and of BoundVar.

        A choice that cannot finish within `depth_left`, which is a number or a column, has -inf.
        """
        # (sets of sorts, choices): the least depth in which each choice can finish.
        needed = self.decoder.least_depths(sort, self._sets_of_sorts)
        too_deep = needed.take(self._sorts_in_scope(nodes.innermost), 0) > depth_left
        logits = self.request.structure_logits(sort, nodes.vectors)
        return logits.masked_fill(as_tensor(too_deep, logits), -torch.inf)

    def may_be_variable(self, sort: str, nodes: OpenNodes) -> Ints:
        """For each node of a data or index sort, whether BoundVar is on offer there."""
        # For each set of sorts. Decoders from old checkpoints have no `structure` at such a sort.
        is_offered = [
            sort in sorts and sort in self.decoder.structure for sorts in self._sets_of_sorts
        ]
        if not any(is_offered):
            return np.zeros(len(nodes.code), bool)
        offered: Ints = np.array(is_offered)[self._sorts_in_scope(nodes.innermost)]
        return offered

    def variable_logits(
        self, sort: str, nodes: OpenNodes, *, any_sort: bool
    ) -> Iterator[tuple[Ints, Tensor]]:
        """Some of the nodes at a time: their rows, and their logit for every de Bruijn index.

        A BoundVar chooses among the variables of its own sort, and a bare index among `any_sort`.
        """
        bound = self._variables[: self._variable_count]
        variables = Variables(
            self._sort_names, bound["sort"], bound["level"], bound["outer"], self._entries
        )
        select = self.decoder.select[sort]
        return variables.logits(select, None if any_sort else sort, nodes.vectors, nodes.innermost)

    def _check_inhabited(self) -> None:
        decoder, sort = self.decoder, self.request.sort
        given = frozenset(decoder.signature.sort(name).name for name in self.request.context.sorts)
        least = decoder.signature.checker.least_depths(given).sorts
        if sort not in least or least[sort] > decoder.depth:
            raise UninhabitedError(f"the sort {sort} has no term of depth at most {decoder.depth}")

    def _sorts_in_scope(self, innermost: Ints) -> Ints:
        """For each node, the place in `_sets_of_sorts` of the sorts of the variables it sees."""
        if not self._variable_count:
            return np.zeros(len(innermost), np.int64)
        return np.where(innermost == NONE, 0, self._variables["sorts_in_scope"][innermost])

    def _bind(self, sort: str, entries: Tensor, outer: Ints) -> Ints:
        """Bind a new variable just inside each of the `outer` ones, and return their numbers."""
        # The distinct sets of sorts in scope, and which of them each new variable adds to.
        outer_sets, which = distinct(self._sorts_in_scope(outer))
        wider_sets = [
            self._number_of(self._sets_of_sorts[number] | {sort}) for number in outer_sets
        ]
        numbers = self._entries.add(entries)
        first, self._variable_count = self._variable_count, self._variable_count + len(numbers)
        self._variables = with_room(self._variables, self._variable_count)
        new = self._variables[first : self._variable_count]
        new["sort"] = self._sort_names.index(sort)
        new["level"] = np.where(outer == NONE, 0, self._variables["level"][outer] + 1)
        new["outer"] = outer
        new["sorts_in_scope"] = np.array(wider_sets)[which]
        return numbers

    def _number_of(self, sorts: frozenset[str]) -> int:
        if sorts not in self._sets_of_sorts:
            self._sets_of_sorts.append(sorts)
        return self._sets_of_sorts.index(sorts)
