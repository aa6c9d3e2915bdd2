"""Following a decoder along given terms: every choice that it faces, and the one that was made.

A decoder gives each node of a term a vector, from which small networks (*heads*) give the logits of
a choice. To write `Fun(Num, BoundVar(0))`, a function that returns its variable, it must choose:

    at the root            Fun, among the operations of its sort and BoundVar    `structure` head
    at the first argument  Num, likewise
    at the second          BoundVar, likewise; and then which variable in scope  `select` head

A word is one choice, by the `primitive` head. `Scoring` yields all these as `Choices`, for many
nodes at once. `log_probs` and `all_greedy` reduce them to one result for each term.

The terms are a `TermBatch`, which numbers all their nodes, and has arrays by node: its `sort`, its
`owner` (its term), and its `symbol` (its operation, or a negative mark such as VARIABLE). An object
sort holds operations, a data sort words, and an index sort bare integers that point at variables.
NONE is -1.

`batch.variables` is a table of all the terms' variables. For each node, its `scope` is the
innermost variable that the node sees, and its `link` the variable that the node refers to. For each
variable, its `level` counts the variables outside it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from qvr_bridge.checking.flat import INDEX, NONE, VARIABLE
from qvr_bridge.nn.base.arrays import Ints, as_tensor, distinct, groups, in_parts
from qvr_bridge.nn.base.batch import TermBatch, WordLeaves
from qvr_bridge.nn.base.store import Store
from qvr_bridge.nn.decoder.heads import BARE_LEAF, LEAF_VARIABLE
from qvr_bridge.nn.decoder.node_vectors import NodeVectors
from qvr_bridge.nn.decoder.request import Request
from qvr_bridge.nn.decoder.shortcuts import WordBlocks, is_large
from qvr_bridge.nn.decoder.variables import Variables
from qvr_bridge.terms import word_key

#: With fewer choices than this, torch normalises columns faster than rows: 4 times, for 3 choices.
FEW_CHOICES = 16


class Choices(NamedTuple):
    """Choices of one kind, a row each."""

    owner: Ints  # the term in which it is made
    logits: Tensor  # -inf for what is not on offer
    chosen: Ints  # a column of the logits, or NONE if the term does what is not on offer


def log_probs(all_choices: Iterable[Choices], codes: Tensor) -> Tensor:
    """For each term, the sum of the log-probabilities of its choices. `codes` has a row a term."""
    total = codes[:, :0].sum(1)  # zeros, with a gradient even if there is nothing to choose
    is_impossible = np.zeros(len(codes), bool)
    for owner, logits, chosen in all_choices:
        is_impossible[owner[chosen == NONE]] = True
        columns = as_tensor(chosen.clip(0), logits)
        if logits.shape[1] < FEW_CHOICES:
            scores = logits.T.log_softmax(0, dtype=total.dtype).gather(0, columns[None])
        else:
            scores = logits.log_softmax(1, dtype=total.dtype).gather(1, columns[:, None])
        total = total.index_add(0, as_tensor(owner, total), scores.flatten())
    return total.masked_fill(as_tensor(is_impossible, total), -torch.inf)


def all_greedy(all_choices: Iterable[Choices], codes: Tensor) -> Tensor:
    """For each term, whether all its choices are the likeliest."""
    is_greedy = np.ones(len(codes), bool)
    for owner, logits, chosen in all_choices:
        likeliest = logits.argmax(1).cpu().numpy()
        is_greedy[owner[likeliest != chosen]] = False
    return as_tensor(is_greedy, codes)


class Scoring:
    """The choices along a batch of terms, with one term for each of the request's codes.

    `greedy` says that the choices are for `all_greedy` rather than for `log_probs`. A choice with
    only one option has the probability 1, so its head need not run, and it may be left out.
    """

    def __init__(self, request: Request, batch: TermBatch, *, greedy: bool) -> None:
        self.request = request
        self.decoder = request.decoder
        self.batch = batch
        self.greedy = greedy
        self.vectors = NodeVectors(request, batch)

    def choices(self) -> Iterator[Choices]:
        batch = self.batch
        for number, sort in enumerate(self.decoder.signature.sorts.values()):
            if sort.kind == "object":
                yield from self._operations(sort.name, np.flatnonzero(batch.sort == number))
            elif batch.has_variables:
                yield from self._bare_or_variable(sort.name, np.flatnonzero(batch.sort == number))
        for word_leaves in batch.words():
            yield from self._words(word_leaves)
        # A caller's term may hold a vector in place of a word, which no decoder can give.
        for _, leaves, _ in batch.vectors():
            yield from self._impossible(leaves)
        if batch.has_variables:
            yield from self._variables()

    def _impossible(self, nodes: Ints) -> Iterator[Choices]:
        """Choices that give the terms of these nodes the probability 0."""
        if len(nodes):
            logits = self.decoder.like.new_zeros(len(nodes), 1)
            yield Choices(self.batch.owner[nodes], logits, np.full(len(nodes), NONE))

    # Which operation, or BoundVar?

    def _operations(self, sort: str, nodes: Ints) -> Iterator[Choices]:
        """The choices at an object sort. Only what can finish within the depth left is on offer."""
        if not len(nodes):
            return
        batch, decoder = self.batch, self.decoder
        chosen = self._structure_columns(sort, nodes)
        scopes, scope_of_node = self._scopes(nodes)
        needed_depth = decoder.least_depths(sort, scopes)  # (scopes, choices)
        depth_left = decoder.depth - batch.depth[nodes]
        is_too_deep = needed_depth[scope_of_node, chosen] > depth_left
        most_options = (needed_depth <= decoder.depth).sum(1).max()
        if most_options <= 1:
            yield from self._impossible(nodes[is_too_deep])
            return
        is_barred = needed_depth.take(scope_of_node, 0) > depth_left[:, None]  # (nodes, choices)
        is_barred[is_too_deep] = False  # a row of nothing but -inf would spoil the gradients
        chosen[is_too_deep] = NONE
        for rows in in_parts(np.arange(len(nodes)), decoder.widths[sort]):
            logits = self.request.structure_logits(sort, self.vectors.of(nodes[rows]))
            logits = logits.masked_fill(as_tensor(is_barred.take(rows, 0), logits), -torch.inf)
            yield Choices(batch.owner[nodes[rows]], logits, chosen[rows])

    def _structure_columns(self, sort: str, nodes: Ints) -> Ints:
        """For each node, its operation's place among those of its sort. BoundVar follows them."""
        gives_sort = np.array([op.result == sort for op in self.batch.operations], bool)
        # For each operation, how many before it give the sort. [True, False, True] makes
        # [0, 1, 1, 2]: the columns 0 and 1, and at the end BoundVar's 2.
        column_of_symbol = np.append(0, np.cumsum(gives_sort))
        bound_var_column, symbols = column_of_symbol[-1], self.batch.symbol[nodes]
        columns: Ints = column_of_symbol[symbols.clip(0)]
        columns[symbols == VARIABLE] = bound_var_column
        return columns

    def _bare_or_variable(self, sort: str, leaves: Ints) -> Iterator[Choices]:
        """At a data or index sort with a variable in scope: is the leaf a BoundVar, or bare?"""
        batch = self.batch
        if not self.decoder.offers_bound_var(sort):
            yield from self._impossible(leaves[batch.symbol[leaves] == VARIABLE])
        elif len(leaves):
            scopes, scope_of_leaf = self._scopes(leaves)
            choosing = leaves[np.array([sort in scope for scope in scopes])[scope_of_leaf]]
            if len(choosing):
                logits = self.request.structure_logits(sort, self.vectors.of(choosing))
                chosen = np.where(batch.symbol[choosing] == VARIABLE, LEAF_VARIABLE, BARE_LEAF)
                yield Choices(batch.owner[choosing], logits, chosen)

    def _scopes(self, nodes: Ints) -> tuple[list[frozenset[str]], Ints]:
        """The distinct sets of sorts of the variables in scope, and which set each node has."""
        variables = self.batch.variables
        innermost = variables.scope[nodes]
        # If no variable is in scope, NONE finds the 0 that is appended here: the empty set.
        set_numbers, set_of_node = distinct(np.append(variables.sorts_in_scope, 0)[innermost])
        return [self.batch.checker.scopes[number] for number in set_numbers], set_of_node

    # Which word?

    def _words(self, word_leaves: WordLeaves) -> Iterator[Choices]:
        sort, leaves, distinct_words, word_of_leaf = word_leaves
        column_of_key = self.request.word_numbers(sort)
        columns = [column_of_key.get(word_key(word), NONE) for word in distinct_words]
        chosen, head = np.array(columns)[word_of_leaf], self.decoder.primitive[sort]
        if len(self.request.words(sort)) == 1:
            yield from self._impossible(leaves[chosen == NONE])
        elif is_large(head) and not self.request.copies:
            yield from self._words_by_block(WordBlocks(head), leaves, chosen)
        else:
            for places, logits in self.vectors.word_logits(sort, leaves):
                yield Choices(self.batch.owner[leaves[places]], logits, chosen[places])

    def _words_by_block(self, blocks: WordBlocks, leaves: Ints, chosen: Ints) -> Iterator[Choices]:
        """For a large vocabulary, two choices for each leaf: a block of words, and a word in it."""
        owner = self.batch.owner[leaves]
        block, place_in_block = np.divmod(chosen, blocks.size)  # the block of NONE is NONE
        # A block scores as its best word if `greedy`, and else as all its words together.
        yield Choices(owner, blocks.logits(self.vectors.of(leaves), self.greedy), block)
        known = np.flatnonzero(block != NONE)
        for same_block in groups(known, block[known]):
            for part in in_parts(same_block, blocks.size):
                logits = blocks.heads[block[part[0]]](self.vectors.of(leaves[part]))
                yield Choices(owner[part], logits, place_in_block[part])

    # Which variable?

    def _variables(self) -> Iterator[Choices]:
        """The choices of the nodes that refer to a variable: BoundVars, and bare indices."""
        batch, table = self.batch, self.batch.variables
        uses = np.flatnonzero(table.link != NONE)
        if len(uses):
            entries = self._entries()
            variables = Variables(batch.sort_names, table.sort, table.level, table.outer, entries)
            for nodes in groups(uses, batch.sort[uses], batch.symbol[uses]):
                yield from self._selections(variables, nodes)

    def _entries(self) -> Store:
        """For each variable, the vector by which `select` knows it.

        A free variable has the one that the caller gave in the context. A bound one has that of its
        annotation, as `Num` is in `Fun(Num, ...)`, or zeros if it has no annotation.
        """
        batch, decoder, context = self.batch, self.decoder, self.request.context
        table = batch.variables
        entries = Store(len(table.level), decoder.like)
        # A variable's level counts those outside it, so the free ones have the lowest levels.
        for level, vector in enumerate(context.vectors(decoder.widths, decoder.like)):
            entries.put(np.flatnonzero(table.level == level), vector, which=0)
        bound = np.flatnonzero(table.level >= context.depth())
        annotations = table.annotation[bound]
        annotation_sorts = np.where(annotations == NONE, NONE, batch.sort[annotations])
        for alike in groups(bound, table.sort[bound], annotation_sorts):
            if table.annotation[alike[0]] == NONE:
                width = decoder.widths[batch.sort_names[table.sort[alike[0]]]]
                entries.put(alike, decoder.like.new_zeros(1, width), which=0)
            else:
                entries.put(alike, self.vectors.of(table.annotation[alike]))
        return entries

    def _selections(self, variables: Variables, nodes: Ints) -> Iterator[Choices]:
        """The choices of nodes of one sort, which are all BoundVars or all bare indices."""
        batch, table = self.batch, self.batch.variables
        sort = batch.sort_names[batch.sort[nodes[0]]]
        are_bare = batch.symbol[nodes[0]] == INDEX
        if not are_bare and not self.decoder.offers_bound_var(sort):
            return  # `_bare_or_variable` has found these impossible
        sees_several = table.level[table.scope[nodes]] > 0
        if not len(nodes := nodes[sees_several]):
            return
        innermost, used = table.scope[nodes], table.link[nodes]
        index = table.level[innermost] - table.level[used]  # the i of BoundVar(i)
        select, offered_sort = self.decoder.select[sort], None if are_bare else sort
        vectors = self.vectors.of(nodes)
        for rows, logits in variables.logits(select, offered_sort, vectors, innermost):
            yield Choices(batch.owner[nodes[rows]], logits, index[rows])
