"""Following a decoder along given terms: every choice that it faces, and the one that was made.

Each term comes with a code, its root's vector. `Scoring` first hands vectors down the term, by each
operation's `factor` head. It then yields `Choices`, for many nodes at once: of an operation (the
`structure` head), a word (`primitive`) or a variable (`select`). `log_probs` and `all_greedy`
reduce those to one result for each term.

The terms are a `TermBatch`, with arrays by node. `symbol` is the node's operation, or is negative
at a word, vector, variable or index. `owner` is its term, `slot` its place among its parent's
arguments, `scope` the innermost variable that it sees, and `link` the variable that it refers to.
`level` is by variable, and counts the variables outside it. NONE is -1.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from qvr_bridge.checking.flat import INDEX, NONE, VARIABLE
from qvr_bridge.nn.base.arrays import Ints, as_tensor, distinct, groups, in_parts
from qvr_bridge.nn.base.batch import TermBatch
from qvr_bridge.nn.base.store import Store
from qvr_bridge.nn.decoder.heads import BARE_LEAF, LEAF_VARIABLE
from qvr_bridge.nn.decoder.request import Request
from qvr_bridge.nn.decoder.shortcuts import Blocks, Factor, is_large
from qvr_bridge.nn.decoder.variables import Variables
from qvr_bridge.terms import word_key

#: With fewer choices than this, torch normalises columns several times faster than rows.
FEW_CHOICES = 16


class Choices(NamedTuple):
    """Choices of one kind, a row each."""

    owner: Ints  # the term in which it is made
    logits: Tensor  # -inf for what is not on offer
    chosen: Ints  # a column of the logits, or NONE if the term does what is not on offer


def log_probs(every: Iterable[Choices], codes: Tensor) -> Tensor:
    """For each term, the sum of the log-probabilities of its choices."""
    total = codes[:, :0].sum(1)  # zeros, with a gradient even if there is nothing to choose
    impossible = np.zeros(len(codes), bool)
    for owner, logits, chosen in every:
        impossible[owner[chosen == NONE]] = True
        index = as_tensor(chosen.clip(0), logits)
        if logits.shape[1] < FEW_CHOICES:
            scores = logits.T.log_softmax(0, dtype=total.dtype).gather(0, index[None])
        else:
            scores = logits.log_softmax(1, dtype=total.dtype).gather(1, index[:, None])
        total = total.index_add(0, as_tensor(owner, total), scores.flatten())
    return total.masked_fill(as_tensor(impossible, total), -torch.inf)


def all_greedy(every: Iterable[Choices], codes: Tensor) -> Tensor:
    """For each term, whether all its choices are the likeliest."""
    exact = np.ones(len(codes), bool)
    for owner, logits, chosen in every:
        exact[owner[logits.argmax(1).cpu().numpy() != chosen]] = False
    return as_tensor(exact, codes)


class Scoring:
    """A batch of terms, one for each of the request's codes, with the vectors of their nodes.

    `greedy` says that the choices are for `all_greedy` rather than for `log_probs`.
    """

    def __init__(self, request: Request, batch: TermBatch, *, greedy: bool) -> None:
        self.request = request
        self.decoder = request.decoder
        self.batch = batch
        self.greedy = greedy
        self.vectors = Store(len(batch.symbol), request.codes)
        self.vectors.put(batch.roots, request.attended(request.codes, batch.owner[batch.roots]))
        #: By the operation's place in the signature. A decoder with memory has none.
        self.factors: dict[int, Factor] = {}
        if request.memory is None:
            self._unfold()
        else:
            self._unfold_with_memory()

    def choices(self) -> Iterator[Choices]:
        batch = self.batch
        for number, sort in enumerate(self.decoder.signature.sorts.values()):
            if sort.kind == "object":
                yield from self._operations(sort.name, np.flatnonzero(batch.sort == number))
            elif batch.has_variables:
                yield from self._bare_or_variable(sort.name, np.flatnonzero(batch.sort == number))
        for name, leaves, words, which in batch.words():
            numbers = self.request.word_numbers(name)
            chosen = np.array([numbers.get(word_key(word), NONE) for word in words])[which]
            yield from self._words(name, leaves, chosen)
        # A decoder cannot give a vector in place of a word.
        for _, leaves, _ in batch.vectors():
            yield from self._impossible(leaves)
        occurrences = np.flatnonzero(batch.variables.link != NONE)
        if len(occurrences):
            variables = self._variables()
            for nodes in groups(occurrences, batch.sort[occurrences], batch.symbol[occurrences]):
                yield from self._selection(variables, nodes)

    def _unfold(self) -> None:
        """Give the nodes their vectors. The highest go first, so each comes after its parent."""
        batch = self.batch
        parents = np.flatnonzero((batch.symbol >= 0) & (batch.height > 0))
        for nodes in groups(parents, -batch.height[parents], batch.symbol[parents]):
            symbol = int(batch.symbol[nodes[0]])
            if symbol not in self.factors:
                self.factors[symbol] = Factor(self.request, batch.operations[symbol])
            factor = self.factors[symbol]
            # The arguments that need vectors. The others are words, scored from their parents.
            if factor.slots:
                children = batch.children[np.add.outer(batch.first_child[nodes], factor.slots)]
                vectors = factor.children(self.vectors.get(nodes))
                self.vectors.put_joined(children, vectors, factor.widths)

    def _unfold_with_memory(self) -> None:
        """Give the nodes their vectors a depth at a time, with one call of attention for each."""
        batch, decoder = self.batch, self.decoder
        has_own_factor = np.array([op.name in decoder.factor for op in batch.operations], bool)
        for level in groups(batch.children, batch.depth[batch.children]):
            nodes, vectors = [], []
            symbols = batch.symbol[batch.parent[level]]
            # The children of operations with no head of their own share one recurrent cell.
            is_shared = ~has_own_factor[symbols]
            if is_shared.any():
                nodes.append(shared := level[is_shared])
                above = self.vectors.get(batch.parent[shared])
                vectors.append(decoder.recurrence(above, symbols[is_shared], batch.slot[shared]))
            # Each remaining parent once, by way of its first argument.
            others = batch.parent[level[~is_shared & (batch.slot[level] == 0)]]
            for parents in groups(others, batch.symbol[others]):
                operation = batch.operations[batch.symbol[parents[0]]]
                nodes.append(batch.children[batch.argument_places(parents)].ravel())
                joined = self.request.factor(operation, self.vectors.get(parents))
                vectors.append(joined.reshape(-1, decoder.width))
            level = np.concatenate(nodes)
            self.vectors.put(level, self.request.attended(torch.cat(vectors), batch.owner[level]))

    def _impossible(self, nodes: Ints) -> Iterator[Choices]:
        """Choices that give the terms of these nodes the probability 0."""
        if len(nodes):
            logits = self.decoder.like.new_zeros(len(nodes), 1)
            yield Choices(self.batch.owner[nodes], logits, np.full(len(nodes), NONE))

    def _scopes(self, nodes: Ints) -> tuple[list[frozenset[str]], Ints]:
        """The distinct sets of sorts in scope at these nodes, and which of them each node has."""
        batch, variables = self.batch, self.batch.variables
        of_variable = np.append(variables.sorts_in_scope, 0)  # NONE, the last, has the empty set
        numbers, which = distinct(of_variable[variables.scope[nodes]])
        return [batch.checker.scopes[number] for number in numbers], which

    def _operations(self, sort: str, nodes: Ints) -> Iterator[Choices]:
        """The `structure` choices at an object sort."""
        if not len(nodes):
            return
        batch, decoder = self.batch, self.decoder
        gives_sort = np.array([op.result == sort for op in batch.operations], bool)
        # An operation's column is the count of the sort's operations before it. BoundVar is last.
        column = np.append(0, np.cumsum(gives_sort))
        symbol = batch.symbol[nodes]
        chosen = np.where(symbol == VARIABLE, column[-1], column[symbol.clip(0)])
        scopes, which = self._scopes(nodes)
        # (scopes, choices): the least depth in which each choice can finish.
        needed = decoder.least_depths(sort, scopes)
        depth_left = decoder.depth - batch.depth[nodes]
        impossible = needed[which, chosen] > depth_left
        never_has_a_choice = (needed <= decoder.depth).sum(1).max() <= 1
        if never_has_a_choice:
            yield from self._impossible(nodes[impossible])
            return
        barred = needed.take(which, 0) > depth_left[:, None]
        barred[impossible] = False  # a row of nothing but -inf would spoil the gradients
        chosen[impossible] = NONE
        for rows in in_parts(np.arange(len(nodes)), decoder.widths[sort]):
            logits = self.request.structure_logits(sort, self.vectors.get(nodes[rows]))
            logits = logits.masked_fill(as_tensor(barred.take(rows, 0), logits), -torch.inf)
            yield Choices(batch.owner[nodes[rows]], logits, chosen[rows])

    def _bare_or_variable(self, sort: str, leaves: Ints) -> Iterator[Choices]:
        """The `structure` choices at a data or index sort, where it has a variable in scope."""
        batch = self.batch
        if sort not in self.decoder.structure:  # the decoders of formats 1 and 2 lack this choice
            yield from self._impossible(leaves[batch.symbol[leaves] == VARIABLE])
        elif len(leaves):
            scopes, which = self._scopes(leaves)
            leaves = leaves[np.array([sort in scope for scope in scopes])[which]]
            if len(leaves):
                logits = self.request.structure_logits(sort, self.vectors.get(leaves))
                chosen = np.where(batch.symbol[leaves] == VARIABLE, LEAF_VARIABLE, BARE_LEAF)
                yield Choices(batch.owner[leaves], logits, chosen)

    def _words(self, sort: str, leaves: Ints, chosen: Ints) -> Iterator[Choices]:
        """The `primitive` choices at a data sort. `chosen` are places among the request's words."""
        owner, head = self.batch.owner[leaves], self.decoder.primitive[sort]
        count = len(self.request.words(sort))
        if count == 1:
            yield from self._impossible(leaves[chosen == NONE])
            return
        if is_large(head) and not self.request.copies:
            yield from self._words_by_block(Blocks(head), leaves, chosen)
            return
        for factor, rows in self._by_shortcut(leaves):
            for part in in_parts(rows, max(count, self.decoder.widths[sort])):
                nodes = leaves[part]
                if factor is None:
                    logits = self.request.word_logits(sort, self.vectors.get(nodes), owner[part])
                else:
                    above = self.vectors.get(self.batch.parent[nodes])
                    logits = factor.word_logits(above, int(self.batch.slot[nodes[0]]))
                yield Choices(owner[part], logits, chosen[part])

    def _by_shortcut(self, leaves: Ints) -> Iterator[tuple[Factor | None, Ints]]:
        """Split the rows of leaves by the factor that skipped their vectors.

        The factor is None for leaves that do have vectors.
        """
        batch, every_row = self.batch, np.arange(len(leaves))
        if not self.factors:
            yield None, every_row
            return
        symbols, slots = batch.symbol[batch.parent[leaves]], batch.slot[leaves]
        for rows in groups(every_row, symbols, slots):
            factor = self.factors[symbols[rows[0]]]
            yield (None if slots[rows[0]] in factor.slots else factor), rows

    def _words_by_block(self, blocks: Blocks, leaves: Ints, chosen: Ints) -> Iterator[Choices]:
        """For a large vocabulary, two choices for each leaf: a block of words, and a word in it."""
        owner = self.batch.owner[leaves]
        block, place = np.divmod(chosen, blocks.size)  # the block of NONE is NONE
        yield Choices(owner, blocks.logits(self.vectors.get(leaves), self.greedy), block)
        known = np.flatnonzero(block != NONE)
        for rows in groups(known, block[known]):
            for part in in_parts(rows, blocks.size):
                logits = blocks.heads[block[part[0]]](self.vectors.get(leaves[part]))
                yield Choices(owner[part], logits, place[part])

    def _variables(self) -> Variables:
        """The batch's variables, each with its entry, by which `select` knows it.

        That is its vector in the caller's context, or else its annotation's, or else zeros.
        """
        batch, decoder, context = self.batch, self.decoder, self.request.context
        variables = batch.variables
        entries = Store(len(variables.level), decoder.like)
        for level, vector in enumerate(context.vectors(decoder.widths, decoder.like)):
            entries.put(np.flatnonzero(variables.level == level), vector, 0)
        bound = np.flatnonzero(variables.level >= context.depth())
        annotation = variables.annotation[bound]
        annotation_sort = np.where(annotation == NONE, NONE, batch.sort[annotation])
        for alike in groups(bound, variables.sort[bound], annotation_sort):
            if variables.annotation[alike[0]] == NONE:
                width = decoder.widths[batch.sort_names[variables.sort[alike[0]]]]
                entries.put(alike, decoder.like.new_zeros(1, width), 0)
            else:
                entries.put(alike, self.vectors.get(variables.annotation[alike]))
        return Variables(
            batch.sort_names, variables.sort, variables.level, variables.outer, entries
        )

    def _selection(self, variables: Variables, nodes: Ints) -> Iterator[Choices]:
        """Which variable each node refers to. The nodes are all BoundVars, or all bare indices."""
        batch = self.batch
        sort = batch.sort_names[batch.sort[nodes[0]]]
        of_sort = None if batch.symbol[nodes[0]] == INDEX else sort
        if of_sort is not None and sort not in self.decoder.structure:  # found impossible already
            return
        level, scope, link = batch.variables.level, batch.variables.scope, batch.variables.link
        nodes = nodes[level[scope[nodes]] > 0]  # the others have one variable in scope
        if not len(nodes):
            return
        innermost = scope[nodes]
        index = level[innermost] - level[link[nodes]]  # the de Bruijn index
        select, vectors = self.decoder.select[sort], self.vectors.get(nodes)
        for rows, logits in variables.logits(select, of_sort, vectors, innermost):
            yield Choices(batch.owner[nodes[rows]], logits, index[rows])
