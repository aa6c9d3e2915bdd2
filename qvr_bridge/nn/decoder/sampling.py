"""`sample` and `greedy`: growing a batch of terms, all the nodes of one depth at a time.

A term grows from a *code*, its root's vector. An *open node* has a vector, and is not yet decided.
What it may become depends on the kind of its sort (its type):

    object   an operation, whose arguments then open
    data     a word
    index    a bare integer that points at a variable

It may also become `BoundVar(i)`, the use of a variable, if one of its sort is in scope. `Growth`
gives the logits of these choices, and the vectors of the arguments.

`Unfolding` makes the choices, and notes them in a `_Blueprint`. Terms are immutable, so they are
built from that only at the end, from the leaves up.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from qvr_bridge.nn.base.arrays import Ints, groups, in_parts
from qvr_bridge.nn.decoder.growth import MAX_PENDING_NUMBERS, Growth, OpenNodes, OvergrownError
from qvr_bridge.nn.decoder.heads import LEAF_VARIABLE
from qvr_bridge.nn.decoder.request import Request
from qvr_bridge.nn.decoder.shortcuts import WordBlocks, is_large
from qvr_bridge.signature import Operation
from qvr_bridge.terms import BOUND_VAR, Term, Word, unchecked_term

#: One call makes at most this many nodes.
MAX_NODES = 10_000_000
#: Words are chosen once the vectors of their leaves hold this many numbers.
WAITING_NUMBERS = 2**22

Key = TypeVar("Key")


class _Application(NamedTuple):
    """Nodes that took one operation."""

    operation: Operation
    ids: Ints
    argument_ids: list[range]  # for each argument of the operation, its id under each node


class _Blueprint:
    """What has been decided, by the nodes' ids. The roots have the first ids.

    If the roots 0 and 1 both take `Play(note, tune)`, their notes get the ids 2 and 3, and their
    tunes 4 and 5.
    """

    def __init__(self, root_count: int) -> None:
        self.root_count = self.node_count = root_count
        self._applications: list[_Application] = []  # parents before their arguments
        self._leaves: list[tuple[Ints, Sequence[object]]] = []  # some ids, and what each is

    def add_operation(self, operation: Operation, ids: Ints) -> list[range]:
        """Note that these nodes take an operation, and return new ids for each argument."""
        argument_ids = []
        for _ in operation.arguments:
            argument_ids.append(range(self.node_count, self.node_count + len(ids)))
            self.node_count += len(ids)
        self._applications.append(_Application(operation, ids, argument_ids))
        return argument_ids

    def add_leaves(self, ids: Ints, leaves: Sequence[object]) -> None:
        self._leaves.append((ids, leaves))

    def terms(self) -> list[Term | None]:
        """The term at each root. Any node that was never decided is None."""
        subterms: list[Any] = [None] * self.node_count

        def place(ids: Ints, values: Iterable[object]) -> None:
            for node_id, value in zip(ids.tolist(), values, strict=True):
                subterms[node_id] = value

        for ids, leaves in self._leaves:
            place(ids, leaves)
        for operation, ids, argument_ids in reversed(self._applications):
            columns = [subterms[column.start : column.stop] for column in argument_ids]
            # Each term takes one subterm from every column. A decoder's terms need no checking.
            place(ids, map(unchecked_term, [operation.name] * len(ids), *columns))
        return subterms[: self.root_count]


class _WaitingNodes(NamedTuple):
    """Open nodes of one sort, with their ids in the blueprint."""

    ids: Ints
    nodes: OpenNodes

    def subset(self, rows: Ints) -> _WaitingNodes:
        """Some of the nodes. The rows are in ascending order."""
        if len(rows) == len(self.ids):
            return self
        return _WaitingNodes(self.ids[rows], self.nodes.subset(rows))


class _VariableUse(NamedTuple):
    """How some nodes of one sort refer to a variable."""

    sort: str
    is_bare: bool  # a bare index, to a variable of any sort; or else a BoundVar of the same sort


class _NodeQueue(Generic[Key]):
    """Open nodes that wait for a choice. Those with the same key can choose together."""

    def __init__(self) -> None:
        self._parts: dict[Key, list[_WaitingNodes]] = defaultdict(list)
        self.numbers_held = 0  # in their vectors

    def __bool__(self) -> bool:
        return bool(self._parts)

    def add(self, key: Key, waiting: _WaitingNodes) -> None:
        if len(waiting.ids):
            self._parts[key].append(waiting)
            self.numbers_held += waiting.nodes.vectors.numel()

    def take_all(self) -> list[tuple[Key, _WaitingNodes]]:
        """Empty the queue, and return each key with all its nodes."""
        taken = [(key, _joined(parts)) for key, parts in self._parts.items()]
        self._parts.clear()
        self.numbers_held = 0
        return taken


def _joined(parts: list[_WaitingNodes]) -> _WaitingNodes:
    if len(parts) == 1:
        return parts[0]
    ids, nodes = zip(*parts, strict=True)
    return _WaitingNodes(np.concatenate(ids), OpenNodes.joined(nodes))


class Unfolding:
    """One call of `sample`, or of `greedy` if the request has no random generator.

    Every open node is in one of the queues. Only an operation opens further nodes, so `objects` is
    emptied at each depth, while the leaves wait to be decided in larger batches.
    """

    def __init__(self, request: Request) -> None:
        self.request = request
        self.signature = request.decoder.signature
        self.growth = Growth(request)
        self.blueprint = _Blueprint(len(request.codes))
        self.term_sizes = np.ones(len(request.codes), np.int64)  # counted only under `max_nodes`
        self.objects = _NodeQueue[str]()  # by sort: which operation, or BoundVar?
        self.words = _NodeQueue[str]()  # by sort: which word?
        self.variables = _NodeQueue[_VariableUse]()  # which variable?

    def run(self) -> list[Term | None]:
        """A term for each code, or None for one that outgrows the request's `max_nodes`."""
        roots = np.arange(len(self.request.codes))
        if not len(roots):
            return []
        self._enqueue(self.request.sort, _WaitingNodes(roots, self.growth.roots(roots)))
        depth_left = self.request.decoder.depth
        while self.objects:
            for sort, waiting in self.objects.take_all():
                self._choose_operations(sort, self._not_given_up(waiting), depth_left)
            node_count = self.blueprint.node_count
            if node_count > MAX_NODES or self.objects.numbers_held > MAX_PENDING_NUMBERS:
                raise OvergrownError.at(node_count)
            if self.words.numbers_held > WAITING_NUMBERS:
                self._choose_words()
            depth_left -= 1
        self._choose_words()
        self._choose_variables()
        terms = self.blueprint.terms()
        if self.request.max_nodes is not None:
            for given_up in np.flatnonzero(self.term_sizes > self.request.max_nodes).tolist():
                terms[given_up] = None
        return terms

    def _not_given_up(self, waiting: _WaitingNodes) -> _WaitingNodes:
        """The nodes whose terms are still within `max_nodes`."""
        if self.request.max_nodes is None:
            return waiting
        is_small = self.term_sizes[waiting.nodes.code_row] <= self.request.max_nodes
        return waiting.subset(np.flatnonzero(is_small))

    def _enqueue(self, sort: str, opened: _WaitingNodes) -> None:
        kind = self.signature.sorts[sort].kind
        if kind == "object":
            self.objects.add(sort, opened)
            return
        # Where BoundVar is on offer, a leaf first chooses between that and staying bare.
        is_variable = self.growth.may_be_variable(sort, opened.nodes)
        if is_variable.any():
            choosing = np.flatnonzero(is_variable)
            logits = self.request.structure_logits(sort, opened.subset(choosing).nodes.vectors)
            is_variable[choosing] = _choose(self.request, logits) == LEAF_VARIABLE
            self.variables.add(
                _VariableUse(sort, is_bare=False), opened.subset(np.flatnonzero(is_variable))
            )
            opened = opened.subset(np.flatnonzero(~is_variable))
        if kind == "index":
            self.variables.add(_VariableUse(sort, is_bare=True), opened)
        else:
            self.words.add(sort, opened)

    def _choose_operations(self, sort: str, waiting: _WaitingNodes, depth_left: int) -> None:
        if not len(waiting.ids):
            return
        productions = self.signature.productions(sort)
        logits = self.growth.operation_logits(sort, waiting.nodes, depth_left)
        choices = _choose(self.request, logits)
        for choice in np.bincount(choices).nonzero()[0].tolist():  # each that some node made
            rows = (choices == choice).nonzero()[0]
            if choice == len(productions):  # the column after the operations' is BoundVar
                self.variables.add(_VariableUse(sort, is_bare=False), waiting.subset(rows))
                continue
            operation = productions[choice]
            argument_ids = self.blueprint.add_operation(operation, waiting.ids[rows])
            if operation.arguments:
                self._open_arguments(operation, waiting.subset(rows).nodes, argument_ids)

    def _open_arguments(
        self, operation: Operation, parents: OpenNodes, argument_ids: list[range]
    ) -> None:
        if self.request.max_nodes is not None:
            np.add.at(self.term_sizes, parents.code_row, len(operation.arguments))
        children = self.growth.children(operation, parents)
        for sort, ids, nodes in zip(operation.arguments, argument_ids, children, strict=True):
            self._enqueue(sort, _WaitingNodes(np.arange(ids.start, ids.stop), nodes))

    def _choose_words(self) -> None:
        for sort, waiting in reversed(self.words.take_all()):
            for ids, words, logits in _word_offers(self.request, sort, self._not_given_up(waiting)):
                choices = _choose(self.request, logits).tolist()
                self.blueprint.add_leaves(ids, [words[choice] for choice in choices])

    def _choose_variables(self) -> None:
        for (sort, is_bare), waiting in self.variables.take_all():
            for rows, logits in self.growth.variable_logits(sort, waiting.nodes, any_sort=is_bare):
                indices = _choose(self.request, logits).tolist()
                leaves = indices if is_bare else [unchecked_term(BOUND_VAR, i) for i in indices]
                self.blueprint.add_leaves(waiting.ids[rows], leaves)


def _choose(request: Request, logits: Tensor) -> Ints:
    """For each row the likeliest column, or a random one if this is sampling."""
    scores = request.tempered(logits)
    if request.random is None:
        likeliest: Ints = scores.numpy().argmax(1)
        return likeliest
    # Draw a point in (0, total], and take the first column whose running sum reaches it.
    sums = scores.exp_().cumsum(1)
    points = torch.from_numpy(1 - request.random.random((len(sums), 1))).to(sums.dtype)
    return torch.searchsorted(sums, points * sums[:, -1:]).numpy()[:, 0]


def _word_offers(
    request: Request, sort: str, leaves: _WaitingNodes
) -> Iterator[tuple[Ints, Sequence[Word], Tensor]]:
    """Some of the leaves at a time: their ids, the words to choose among, and the logits."""
    words, head = request.words(sort), request.decoder.primitive[sort]
    every_row = np.arange(len(leaves.ids))
    # Blocks know nothing of temperatures, or of words that are copied from a sentence.
    if len(every_row) and is_large(head) and request.temperature == 1 and not request.copies:
        # Each leaf chooses a block of the vocabulary here, and is offered only that block's words.
        blocks = WordBlocks(head)
        chosen = _choose(request, blocks.logits(leaves.nodes.vectors, request.random is None))
        for same_block in groups(every_row, chosen):
            block = chosen[same_block[0]]
            block_words = words[block * blocks.size : (block + 1) * blocks.size]
            for rows in in_parts(same_block, len(block_words)):
                ids, nodes = leaves.subset(rows)
                yield ids, block_words, blocks.heads[block](nodes.vectors)
    else:
        for rows in in_parts(every_row, len(words)):
            ids, nodes = leaves.subset(rows)
            yield ids, words, request.word_logits(sort, nodes.vectors, nodes.code_row)
