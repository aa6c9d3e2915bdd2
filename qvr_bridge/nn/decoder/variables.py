"""Choosing one of the variables in scope, which is the job of a decoder's `select` head.

A term names a variable by its de Bruijn *index*: `BoundVar(0)` is the innermost in scope. A
variable's *level* counts from the other end, so it is the same at every use. Its *entry* is a
vector that stands for it: that of its annotation, such as its type, or zeros if it has none.

A head is a module that is called as `select(vectors, candidates, variables)`. Row n of `vectors` is
a node. `candidates[n, i]` is the number in `variables` of that node's `BoundVar(i)`, or NONE (-1)
if that may not be chosen. The head gives a logit for each candidate, and any number for NONE.

Suppose that variable 5 is bound inside variable 4. A node under both has the candidates [5, 4], and
a node under only the outer one has [4, NONE].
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
    entries: Store  # by the variable's number

    def by_kind(self, numbers: Ints) -> Iterator[tuple[EntryKind, Ints]]:
        """Split some variables into those that have one sort and entries of one width."""
        widths = self.entries.widths
        for alike in groups(numbers, self.sort[numbers], widths[numbers]):
            first = alike[0]
            yield EntryKind(self.sort_names[self.sort[first]], int(widths[first])), alike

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
            levels, level_of_variable = distinct(variables.level[numbers])
            # A fixed vector of sine waves for each distinct level.
            waves = positions(vectors.new_tensor(levels), vectors.shape[1])
            level_keys: Tensor = self.level_key(waves)
            by_level = level_keys.index_select(0, as_tensor(level_of_variable, vectors))
            return by_entry.get(numbers) + by_level

        return dot_products(self.query(vectors), candidates, keys)


class ContextSelect(nn.Module):
    """A head like `LearnedSelect` with no weights, for a sort whose variables no operation binds.

    Such a variable can only be a free one that the caller supplies, so most models never call this.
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
    # A pair is a query and one of its candidates.
    pair_places = np.flatnonzero(candidates != NONE)  # in the flattened `candidates`
    query_of_pair = pair_places // candidates.shape[1]
    distinct_candidates, key_of_pair = distinct(candidates.ravel()[pair_places])
    keys = keys_of(np.array(distinct_candidates))
    # Either multiply every query by every key and pick, or copy out two vectors for each pair. The
    # first way is taken if it makes far fewer numbers, as it does in one deeply nested term.
    key_count, width = keys.shape
    if len(queries) * key_count < len(pair_places) * width // 8:
        products = (queries @ keys.T).take(as_tensor(query_of_pair * key_count + key_of_pair, keys))
    else:
        pair_queries = queries.index_select(0, as_tensor(query_of_pair, keys))
        products = (pair_queries * keys.index_select(0, as_tensor(key_of_pair, keys))).sum(1)
    return scattered(products, pair_places, candidates.shape)


def scattered(values: Tensor, places: Ints, shape: tuple[int, ...]) -> Tensor:
    """Zeros of this shape, with the values at these places of the flattened whole."""
    return values.new_zeros(shape).put(as_tensor(places, values), values)
