"""Choosing one of the variables in scope, which is the job of the `binder_select` head.

A term names a variable by its de Bruijn index: `BoundVar(0)` is the innermost in scope. A
variable's level counts from the other end, so it is the same at every use. NONE is -1.

Such a head is called as `select(vectors, candidates, variables)`. Row n of `vectors` is a node, and
`candidates[n, i]` is the number in `variables` of that node's `BoundVar(i)`, or NONE if it may
not be chosen. The head gives a logit for each candidate, and any number for NONE.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.base.arrays import Ints, as_tensor, distinct, groups, size_class
from qvr_bridge.nn.base.layers import Named, positions
from qvr_bridge.nn.base.store import Store


class EntryKind(NamedTuple):
    """The sort of a variable, and the width of its entry."""

    sort: str
    width: int

    def __str__(self) -> str:
        return f"{self.sort} {self.width}"


@dataclass
class Variables:
    """All the variables of a batch of terms. Each array has a value for each variable."""

    sort_names: Sequence[str]
    sort: Ints  # a place in `sort_names`
    level: Ints  # how many variables are in scope outside this one
    outer: Ints  # the variable one level out, or NONE
    #: A variable's entry is the vector that `factor` gave its annotation, or zeros if it has none.
    entries: Store

    def by_kind(self, numbers: Ints) -> Iterator[tuple[EntryKind, Ints]]:
        """Split some variables into those that have one sort and entries of one width."""
        widths = self.entries.widths
        for alike in groups(numbers, self.sort[numbers], widths[numbers]):
            yield EntryKind(self.sort_names[self.sort[alike[0]]], int(widths[alike[0]])), alike

    def logits(
        self, select: nn.Module, of_sort: str | None, vectors: Tensor, innermost: Ints
    ) -> Iterator[tuple[Ints, Tensor]]:
        """Some of the nodes at a time: their rows, and their logit for every de Bruijn index.

        `innermost` is each node's `BoundVar(0)`. Only variables `of_sort` are offered, or all if
        it is None. Scopes of very different sizes come apart, which keeps the padding small.
        """
        scope_sizes = self.level[innermost] + 1
        outer = np.append(self.outer, NONE)  # NONE is -1, so it now leads to itself
        for rows in groups(np.arange(len(innermost)), size_class(scope_sizes)):
            # Column i has each node's BoundVar(i), found by going outwards i times.
            columns = [innermost[rows]]
            for _ in range(scope_sizes[rows].max() - 1):
                columns.append(outer[columns[-1]])
            candidates = np.stack(columns, 1)
            if of_sort is not None:
                candidates[self.sort[candidates] != self.sort_names.index(of_sort)] = NONE
            logits = select(vectors.index_select(0, as_tensor(rows, vectors)), candidates, self)
            yield rows, logits.masked_fill(as_tensor(candidates == NONE, logits), -torch.inf)


class LearnedSelect(nn.Module):
    """The dot product of a node's query with a key, made from a variable's entry and its level."""

    def __init__(self, width: int, kinds: Sequence[EntryKind]) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)
        self.level_key = nn.Linear(width, width, bias=False)
        self.entry_keys = Named({str(kind): nn.Linear(kind.width, width) for kind in kinds})

    def forward(self, vectors: Tensor, candidates: Ints, variables: Variables) -> Tensor:
        def keys(numbers: Ints) -> Tensor:
            by_entry = Store(len(variables.sort), vectors)
            for kind, alike in variables.by_kind(numbers):
                by_entry.put(alike, self.entry_keys[str(kind)](variables.entries.get(alike)))
            levels, which = distinct(variables.level[numbers])
            # A fixed vector of sine waves for each distinct level.
            codes = positions(vectors.new_tensor(levels), vectors.shape[1])
            by_level: Tensor = self.level_key(codes).index_select(0, as_tensor(which, vectors))
            return by_entry.get(numbers) + by_level

        return dot_products(self.query(vectors), candidates, keys)


class ContextSelect(nn.Module):
    """The same without weights, for a sort that no binder binds.

    Only the caller's context can hold variables of such a sort, so most models never call this.
    """

    def forward(self, vectors: Tensor, candidates: Ints, variables: Variables) -> Tensor:
        def keys(numbers: Ints) -> Tensor:
            levels = as_tensor(variables.level[numbers], vectors).to(vectors.dtype)
            return variables.entries.get(numbers) + positions(levels, vectors.shape[1])

        logits: Tensor = dot_products(vectors, candidates, keys) / vectors.shape[1] ** 0.5
        return logits


def dot_products(queries: Tensor, candidates: Ints, keys_of: Callable[[Ints], Tensor]) -> Tensor:
    """The dot product of each query with the key of every candidate in its row that is not NONE.

    `keys_of` is called once, with the distinct candidates. The result has the shape of
    `candidates`.
    """
    places = np.flatnonzero(candidates != NONE)
    numbers, key_rows = distinct(candidates.ravel()[places])
    keys, query_rows = keys_of(np.array(numbers)), places // candidates.shape[1]
    # Either multiply every query by every key and pick, or copy out just the pairs wanted.
    all_pairs_are_smaller = len(queries) * len(keys) < len(places) * keys.shape[1] // 8
    if all_pairs_are_smaller:
        products = (queries @ keys.T).take(as_tensor(query_rows * len(keys) + key_rows, keys))
    else:
        asking = queries.index_select(0, as_tensor(query_rows, keys))
        products = (asking * keys.index_select(0, as_tensor(key_rows, keys))).sum(1)
    return scattered(products, places, candidates.shape)


def scattered(values: Tensor, places: Ints, shape: tuple[int, ...]) -> Tensor:
    """Zeros of this shape, with the values at these places of the flattened whole."""
    return values.new_zeros(shape).put(as_tensor(places, values), values)
