"""`sample` and `greedy`: growing a batch of terms, all the nodes of one depth at a time.

Each term grows from a code, its root's vector. An open node has a vector but no operation yet.
`Growth` gives the logits of its choices, and the open nodes of its arguments once it has chosen. A
leaf is a word, a BoundVar (the use of a variable), or a bare index that points at a variable.

Every node gets a number as it opens, the roots first. Choices are recorded by those numbers, and
the terms are built only at the end, from the leaves up.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from qvr_bridge.nn.base.arrays import Ints, groups, in_parts
from qvr_bridge.nn.decoder import growth
from qvr_bridge.nn.decoder.growth import Growth, OpenNodes, OvergrownError
from qvr_bridge.nn.decoder.heads import LEAF_VARIABLE
from qvr_bridge.nn.decoder.request import Request
from qvr_bridge.nn.decoder.shortcuts import Blocks, is_large
from qvr_bridge.signature import Operation
from qvr_bridge.terms import BOUND_VAR, Term, Word, unchecked_term

#: One call makes at most this many nodes.
MAX_NODES = 10_000_000
#: Words are chosen once the vectors of their leaves hold this many numbers.
WAITING_NUMBERS = 2**22


class _Numbered(NamedTuple):
    """Open nodes, each with the number under which its subterm will be built."""

    numbers: Ints
    nodes: OpenNodes

    def subset(self, rows: Ints) -> _Numbered:
        """Some of the nodes. The rows are in ascending order."""
        if len(rows) == len(self.numbers):
            return self
        return _Numbered(self.numbers[rows], self.nodes.subset(rows))


def _joined(parts: list[_Numbered]) -> _Numbered:
    if len(parts) == 1:
        return parts[0]
    numbers, nodes = zip(*parts, strict=True)
    return _Numbered(np.concatenate(numbers), OpenNodes.joined(nodes))


class _Application(NamedTuple):
    """Nodes that took one operation. Their first arguments are numbered first, then the second."""

    operation: Operation
    numbers: Ints
    first_argument: int  # the number of the first node's first argument


class Unfolding:
    """One call of `sample`, or of `greedy` if the request has no random generator.

    Which word or variable a leaf is changes nothing else, so leaves wait to be decided together.
    """

    def __init__(self, request: Request) -> None:
        self.request = request
        self.signature = request.decoder.signature
        self.growth = Growth(request)
        self.node_count = len(request.codes)
        self.term_sizes = np.ones(len(request.codes), np.int64)
        # The open nodes, by sort.
        self.next_level: dict[str, list[_Numbered]] = defaultdict(list)
        self.word_leaves: dict[str, list[_Numbered]] = defaultdict(list)
        self.waiting_numbers = 0  # in the vectors of the word leaves
        # These by their sort, and by whether they are bare indices rather than BoundVars.
        self.variable_leaves: dict[tuple[str, bool], list[_Numbered]] = defaultdict(list)
        # What has been decided.
        self.words: list[tuple[Ints, list[Word]]] = []  # the numbers of leaves, and their words
        self.applications: list[_Application] = []

    def run(self) -> list[Term | None]:
        """A term for each code, or None for one that outgrows the request's `max_nodes`."""
        every_code = np.arange(len(self.request.codes))
        if not len(every_code):
            return []
        self._open(self.request.sort, _Numbered(every_code, self.growth.roots(every_code)))
        depth_left = self.request.decoder.depth
        while self.next_level:
            level, self.next_level = self.next_level, defaultdict(list)
            for sort, parts in level.items():
                self._choose_operations(sort, self._not_given_up(_joined(parts)), depth_left)
            self._check_size()
            if self.waiting_numbers > WAITING_NUMBERS:
                self._choose_words()
            depth_left -= 1
        self._choose_words()
        return self._terms()

    def _choose(self, logits: Tensor) -> Ints:
        """For each row the likeliest column, or a random one if this is sampling."""
        scores, random = self.request.tempered(logits), self.request.random
        if random is None:
            likeliest: Ints = scores.numpy().argmax(1)
            return likeliest
        # Draw a point in (0, total], and take the first column whose running sum reaches it.
        sums = scores.exp_().cumsum(1)
        points = torch.from_numpy(1 - random.random((len(sums), 1))).to(sums.dtype)
        return torch.searchsorted(sums, points * sums[:, -1:]).numpy()[:, 0]

    def _not_given_up(self, waiting: _Numbered) -> _Numbered:
        """The nodes whose terms are still within `max_nodes`."""
        if self.request.max_nodes is None:
            return waiting
        is_small = self.term_sizes[waiting.nodes.code] <= self.request.max_nodes
        return waiting.subset(np.flatnonzero(is_small))

    def _open(self, sort: str, opened: _Numbered) -> None:
        """Put new nodes where they wait for their turn."""
        kind = self.signature.sorts[sort].kind
        if kind == "object":
            self.next_level[sort].append(opened)
            return
        opened = self._without_variables(sort, opened)
        if len(opened.numbers) and kind == "index":
            self.variable_leaves[sort, True].append(opened)
        elif len(opened.numbers):
            self.word_leaves[sort].append(opened)
            self.waiting_numbers += opened.nodes.vectors.numel()

    def _without_variables(self, sort: str, leaves: _Numbered) -> _Numbered:
        """Let leaves of a data or index sort choose BoundVar, and return those that stay bare."""
        is_variable = self.growth.may_be_variable(sort, leaves.nodes)
        if not is_variable.any():
            return leaves
        choosing = np.flatnonzero(is_variable)
        logits = self.request.structure_logits(sort, leaves.subset(choosing).nodes.vectors)
        is_variable[choosing] = self._choose(logits) == LEAF_VARIABLE
        if is_variable.any():
            self.variable_leaves[sort, False].append(leaves.subset(np.flatnonzero(is_variable)))
        return leaves.subset(np.flatnonzero(~is_variable))

    def _choose_operations(self, sort: str, level: _Numbered, depth_left: int) -> None:
        if not len(level.numbers):
            return
        productions = self.signature.productions(sort)
        chosen = self._choose(self.growth.operation_logits(sort, level.nodes, depth_left))
        for choice in np.bincount(chosen).nonzero()[0].tolist():
            rows = (chosen == choice).nonzero()[0]
            if choice == len(productions):  # the column after the operations' is BoundVar
                self.variable_leaves[sort, False].append(level.subset(rows))
                continue
            operation = productions[choice]
            self.applications.append(_Application(operation, level.numbers[rows], self.node_count))
            if operation.arguments:
                self._open_arguments(operation, level.subset(rows).nodes)

    def _open_arguments(self, operation: Operation, parents: OpenNodes) -> None:
        if self.request.max_nodes is not None:
            np.add.at(self.term_sizes, parents.code, len(operation.arguments))
        children = self.growth.children(operation, parents)
        for sort, nodes in zip(operation.arguments, children, strict=True):
            numbers = np.arange(self.node_count, self.node_count + len(nodes.code))
            self.node_count += len(numbers)
            self._open(sort, _Numbered(numbers, nodes))

    def _choose_words(self) -> None:
        self.waiting_numbers = 0
        request = self.request
        while self.word_leaves:
            sort, parts = self.word_leaves.popitem()
            leaves = self._not_given_up(_joined(parts))
            words, head = request.words(sort), request.decoder.primitive[sort]
            every_row = np.arange(len(leaves.numbers))
            if (
                len(every_row)
                and is_large(head)
                and request.temperature == 1
                and not request.copies
            ):
                self._choose_words_by_block(words, Blocks(head), leaves)
                continue
            for rows in in_parts(every_row, len(words)):
                numbers, nodes = leaves.subset(rows)
                self._pick(words, request.word_logits(sort, nodes.vectors, nodes.code), numbers)

    def _choose_words_by_block(
        self, words: Sequence[Word], blocks: Blocks, leaves: _Numbered
    ) -> None:
        """For a large vocabulary: choose a block of words for each leaf, then a word in it."""
        greedy = self.request.random is None
        chosen = self._choose(blocks.logits(leaves.nodes.vectors, greedy))
        for same_block in groups(np.arange(len(chosen)), chosen):
            block = chosen[same_block[0]]
            its_words = words[block * blocks.size : (block + 1) * blocks.size]
            for rows in in_parts(same_block, len(its_words)):
                numbers, nodes = leaves.subset(rows)
                self._pick(its_words, blocks.heads[block](nodes.vectors), numbers)

    def _pick(self, words: Sequence[Word], logits: Tensor, numbers: Ints) -> None:
        self.words.append((numbers, [words[choice] for choice in self._choose(logits).tolist()]))

    def _check_size(self) -> None:
        pending = sum(
            part.nodes.vectors.numel() for parts in self.next_level.values() for part in parts
        )
        if self.node_count > MAX_NODES or pending > growth.MAX_PENDING_NUMBERS:
            raise OvergrownError.at(self.node_count)

    def _terms(self) -> list[Term | None]:
        """Choose the variables, and build every subterm after its arguments."""
        built: list[Any] = [None] * self.node_count

        def place(numbers: Ints, subterms: Iterable[object]) -> None:
            for number, subterm in zip(numbers.tolist(), subterms, strict=True):
                built[number] = subterm

        for numbers, words in self.words:
            place(numbers, words)
        for (sort, is_bare), parts in self.variable_leaves.items():
            numbers, nodes = _joined(parts)
            for rows, logits in self.growth.variable_logits(sort, nodes, any_sort=is_bare):
                indices = self._choose(logits).tolist()
                if not is_bare:
                    indices = [unchecked_term(BOUND_VAR, index) for index in indices]
                place(numbers[rows], indices)
        for operation, numbers, first in reversed(self.applications):
            count = len(numbers)
            arguments = [
                built[first + slot * count : first + (slot + 1) * count]
                for slot in range(len(operation.arguments))
            ]
            # `arguments` has a list for each slot. The decoder's terms need no checking.
            place(numbers, map(unchecked_term, [operation.name] * count, *arguments))
        if self.request.max_nodes is not None:
            too_large = np.flatnonzero(self.term_sizes > self.request.max_nodes)
            place(too_large, [None] * len(too_large))
        return built[: len(self.term_sizes)]  # the roots
