"""Following a decoder along given terms: every choice that it faces, and the one that was made."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from torch import Tensor

from qvr_bridge.flat import INDEX, NONE, VARIABLE
from qvr_bridge.nn.arrays import Ints, beside, distinct, groups, row_slices
from qvr_bridge.nn.batch import TermBatch
from qvr_bridge.nn.context import Context
from qvr_bridge.nn.store import Store
from qvr_bridge.nn.variables import Variables
from qvr_bridge.terms import word_key

if TYPE_CHECKING:
    from qvr_bridge.nn.decoder import Decoder


class Choices(NamedTuple):
    """Choices of one kind, a row each."""

    owner: Ints  # the term in which it is made
    logits: Tensor  # -inf for what is not on offer
    chosen: Ints  # NONE if the term does something that is not on offer


def log_probs(every: Iterable[Choices], codes: Tensor) -> Tensor:
    """For each term, the sum of the log-probabilities of its choices."""
    total = codes.new_zeros(len(codes))
    impossible = np.zeros(len(codes), bool)
    for owner, logits, chosen in every:
        impossible[owner[chosen == NONE]] = True
        scores = logits.log_softmax(1, dtype=total.dtype)
        scores = scores.gather(1, beside(chosen.clip(0), logits)[:, None])
        total = total.index_add(0, beside(owner, total), scores[:, 0])
    return total.masked_fill(beside(impossible, total), -torch.inf)


def all_greedy(every: Iterable[Choices], codes: Tensor) -> Tensor:
    """For each term, whether all its choices are the likeliest."""
    exact = np.ones(len(codes), bool)
    for owner, logits, chosen in every:
        exact[owner[logits.argmax(1).cpu().numpy() != chosen]] = False
    return beside(exact, codes)


def choices(
    decoder: Decoder, batch: TermBatch, codes: Tensor, context: Context
) -> Iterator[Choices]:
    """All the choices that make up a batch of terms."""
    store = _unfold(decoder, batch, codes)
    yield from _structure(decoder, batch, store)
    for sort, leaves, words, which in batch.words():
        numbers = np.array([decoder.word_numbers[sort].get(word_key(w), NONE) for w in words])
        for rows in row_slices(len(leaves), len(decoder.vocabularies[sort])):
            logits = decoder.primitive[sort](store.get(leaves[rows]))
            yield Choices(batch.owner[leaves[rows]], logits, numbers[which[rows]])
    occurrences = np.flatnonzero(batch.link != NONE)
    if len(occurrences):
        variables = _variables(decoder, batch, store, context)
        for nodes in groups(occurrences, batch.sort[occurrences], batch.symbol[occurrences]):
            yield from _selection(decoder, batch, store, variables, nodes)


def _unfold(decoder: Decoder, batch: TermBatch, codes: Tensor) -> Store:
    """The vector of every node. The highest go first, so each comes after its parent."""
    store = Store(len(batch.symbol), codes)
    store.put(batch.roots, codes)
    parents = np.flatnonzero((batch.symbol >= 0) & (batch.height > 0))
    for nodes in groups(parents, -batch.height[parents], batch.symbol[parents]):
        operation = batch.operations[batch.symbol[nodes[0]]]
        store.put_joined(
            batch.children[batch.argument_places(nodes)],
            decoder.factor[operation.name](store.get(nodes)),
            [decoder.widths[sort] for sort in operation.arguments],
        )
    return store


def _structure(decoder: Decoder, batch: TermBatch, store: Store) -> Iterator[Choices]:
    sorts_in_scope = np.append(batch.sorts_in_scope, 0)[batch.scope]  # NONE has the empty set
    for number, sort in enumerate(batch.sort_names):
        if sort not in decoder.structure or not len(nodes := np.flatnonzero(batch.sort == number)):
            continue
        gives_sort = np.array([op.result == sort for op in batch.operations], bool)
        symbol = batch.symbol[nodes]
        chosen = np.append(0, np.cumsum(gives_sort))[np.where(symbol == VARIABLE, -1, symbol)]
        scopes, which = distinct(sorts_in_scope[nodes])
        needed = decoder.least_depths(sort, [batch.checker.scopes[n] for n in scopes])[which]
        barred = needed > (decoder.depth - batch.depth[nodes])[:, None]
        impossible = barred[np.arange(len(nodes)), chosen]
        barred[impossible] = False  # a row of nothing but -inf would spoil the gradients
        logits = decoder.structure[sort](store.get(nodes))
        logits = logits.masked_fill(beside(barred, logits), -torch.inf)
        yield Choices(batch.owner[nodes], logits, np.where(impossible, NONE, chosen))


def _variables(decoder: Decoder, batch: TermBatch, store: Store, context: Context) -> Variables:
    entries = Store(len(batch.level), decoder.like)
    for level, vector in enumerate(context.vectors(decoder.widths, decoder.like)):
        entries.put(np.flatnonzero(batch.level == level), vector, 0)
    bound = np.flatnonzero(batch.level >= context.depth())
    annotation = batch.annotation[bound]
    annotation_sort = np.where(annotation == NONE, NONE, batch.sort[annotation])
    for some in groups(bound, batch.variable_sort[bound], annotation_sort):
        if batch.annotation[some[0]] == NONE:
            width = decoder.widths[batch.sort_names[batch.variable_sort[some[0]]]]
            entries.put(some, decoder.like.new_zeros(1, width), 0)
        else:
            entries.put(some, store.get(batch.annotation[some]))
    return Variables(batch.sort_names, batch.variable_sort, batch.level, batch.outer, entries)


def _selection(
    decoder: Decoder, batch: TermBatch, store: Store, variables: Variables, nodes: Ints
) -> Iterator[Choices]:
    sort = batch.sort_names[batch.sort[nodes[0]]]
    is_index = batch.symbol[nodes[0]] == INDEX
    if not is_index and sort not in decoder.structure:  # only objects have the choice BoundVar
        yield Choices(batch.owner[nodes], decoder.like.new_zeros(len(nodes), 1), nodes * 0 + NONE)
        return
    index = batch.level[batch.scope[nodes]] - batch.level[batch.link[nodes]]
    for rows, logits in variables.logits(decoder, sort, store.get(nodes), batch.scope[nodes]):
        yield Choices(batch.owner[nodes[rows]], logits, index[rows])
