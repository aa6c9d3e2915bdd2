"""Decoding with a memory: attending to a source, such as a sentence, and copying its words.

A source is a matrix with a vector for each position. Whenever a node gets its vector, from the code
or from `factor`, the node attends to its term's source, and every head reads the result.

A code is the vector that a term is decoded from, `factor` makes arguments' vectors from their
parent's, and the heads choose operations and words. `Attention`, `Pointer` and `Recurrence` are a
decoder's learned parts. `Memory` lasts for one call: it shows each node its source, and merges the
logits for copying a position with those of the vocabulary.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from logic.errors import KanlogError
from qvr_bridge.checking.checker import Signature
from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.base.arrays import Ints, as_tensor, groups, size_class, starts
from qvr_bridge.terms import Word, word_key

#: For each source, the word that may be copied from each position, or None.
SourceWords = Sequence[Sequence[Word | None]]
#: Takes vectors (sources, nodes, width), their memory and its mask, and gives a row for each node.
SourceReader = Callable[[Tensor, Tensor, Tensor], Tensor]


class Pointer(nn.Module):
    """A logit for each position of a source: its vector's dot product with the node's query."""

    def __init__(self, width: int, memory_width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, memory_width, bias=False)

    def forward(self, vectors: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        """Logits (sources, nodes, length), from vectors (sources, nodes, width).

        `memory` is (sources, length, memory_width), and `mask` is (sources, length).
        """
        logits = torch.bmm(self.query(vectors) / memory.shape[2] ** 0.5, memory.transpose(1, 2))
        return logits.masked_fill(~mask[:, None], -torch.inf)


class Attention(nn.Module):
    """The default attention: adds to a node's vector what it finds where it points."""

    def __init__(self, width: int, memory_width: int) -> None:
        super().__init__()
        self.pointer = Pointer(width, memory_width)
        self.mix = nn.Linear(width + memory_width, width)

    def forward(self, vectors: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        attended = torch.bmm(self.pointer(vectors, memory, mask).softmax(2), memory)
        mixed = vectors + self.mix(torch.cat([vectors, attended], 2))
        return functional.layer_norm(mixed, mixed.shape[-1:])


class Recurrence(nn.Module):
    """The default `factor` of a decoder with memory: one GRU cell for all operations.

    The cell's state is the parent's vector, and its input a learned vector for the argument's slot.
    So a rare operation profits from what the others have taught, and one call serves a whole level.
    """

    def __init__(self, signature: Signature, width: int) -> None:
        super().__init__()
        arities = np.array([len(op.arguments) for op in signature.operations.values()], np.int64)
        # `slots` has a row for each argument of each operation, operation after operation.
        self._first_slot = starts(arities)
        self.slots = nn.Embedding(int(arities.sum()), width)
        self.cell = nn.GRUCell(width, width)

    def forward(self, parents: Tensor, operations: Ints, slots: Ints) -> Tensor:
        """A child's vector for each row. `operations` are places in the signature."""
        inputs = self.slots(as_tensor(self._first_slot[operations] + slots, parents))
        children: Tensor = self.cell(inputs, parents)
        return children


class CopyTable(NamedTuple):
    """What one call may write at one data sort."""

    words: list[Word]  # the decoder's vocabulary, then the new words of the sources
    numbers: dict[object, int]  # the place in `words` of each word's key
    at_position: Ints  # for each source and position, a place in `words`, or NONE


class Memory:
    """The sources of one call, checked. Either each code has its own, or all codes share one."""

    def __init__(
        self,
        vectors: Tensor,
        mask: Tensor | None,
        words: SourceWords | None,
        codes: Tensor,
        width: int,
    ) -> None:
        if not isinstance(vectors, Tensor) or vectors.dim() != 3 or vectors.shape[2] != width:
            found = tuple(vectors.shape) if isinstance(vectors, Tensor) else type(vectors).__name__
            raise KanlogError(f"the memory has the shape (batch, length, {width}), not {found}")
        count, length, _ = vectors.shape
        if count not in (1, len(codes)):
            raise KanlogError(f"there are {len(codes)} codes, and the memory has {count} sources")
        if mask is None:
            mask = torch.ones(count, length, dtype=torch.bool, device=codes.device)
        _check_mask(mask, count, length)
        if words is not None:
            _check_words(words, count, length)
        self.mask = mask.to(codes.device)
        self.vectors = vectors.to(codes).masked_fill(~self.mask[:, :, None], 0.0)  # it may be nan
        self.words = words
        self._source_of_code = np.arange(len(codes)) if count > 1 else np.zeros(len(codes), int)

    def read(self, reader: SourceReader, vectors: Tensor, code: Ints) -> Tensor:
        """Show each node its own source. `code` says which code's term each node is part of.

        The nodes of one source are laid side by side, so that no source is copied for each node.
        """
        source = self._source_of_code[code]
        nodes_of_source = np.bincount(source)
        results, order = [], []
        # Sources with about as many nodes go together, which keeps the padding small.
        for rows in groups(np.arange(len(source)), size_class(nodes_of_source)[source]):
            rows = rows[np.argsort(source[rows], kind="stable")]
            present, counts = np.unique(source[rows], return_counts=True)
            # This and `grid` are (present sources, most nodes). `grid` has rows of `vectors`.
            is_node = np.arange(counts.max()) < counts[:, None]
            grid = np.zeros(is_node.shape, np.int64)  # padded with row 0, whose result is dropped
            grid[is_node] = rows
            memory, mask = self.vectors, self.mask
            if len(present) < len(memory):
                chosen = as_tensor(present, memory)
                memory, mask = memory.index_select(0, chosen), mask[chosen]
            padded = vectors.index_select(0, as_tensor(grid.ravel(), vectors))
            results.append(reader(padded.view(*grid.shape, -1), memory, mask).flatten(0, 1))
            order.append(np.where(is_node, grid, len(source)).ravel())
        # `order` has the node of each result. Padding has a number past them all, and is cut off.
        place_of_row = np.argsort(np.concatenate(order), kind="stable")[: len(source)]
        return torch.cat(results).index_select(0, as_tensor(place_of_row, vectors))

    def copy_table(
        self, vocabulary: Sequence[Word], numbers: Mapping[object, int], is_open: bool
    ) -> CopyTable:
        """Add the sources' words to a sort's. A closed sort can copy only the words it lists."""
        words, numbers = list(vocabulary), dict(numbers)
        source_words, word_at = self._distinct_words
        if is_open:
            new_keys = [key for key in source_words if key not in numbers]
            numbers.update(zip(new_keys, itertools.count(len(words))))
            words += [source_words[key] for key in new_keys]
        # The final NONE is for the positions with no word, whose NONE (-1) picks it.
        places = np.array([*(numbers.get(key, NONE) for key in source_words), NONE])
        return CopyTable(words, numbers, places[word_at])

    @cached_property
    def _distinct_words(self) -> tuple[dict[object, Word], Ints]:
        """The sources' words by their keys, and for each position its word's place or NONE."""
        distinct: dict[object, Word] = {}
        places: dict[object, int] = {}
        word_at = np.full(self.mask.shape, NONE)
        for source, (words, are_real) in enumerate(
            zip(self.words or (), self.mask.tolist(), strict=True)
        ):
            for position, word in enumerate(words):
                if word is not None and are_real[position]:
                    key = word_key(word)
                    distinct[key] = word
                    word_at[source, position] = places.setdefault(key, len(places))
        return distinct, word_at

    def with_copies(self, listed: Tensor, pointed: Tensor, table: CopyTable, code: Ints) -> Tensor:
        """A logit for each word of the table, from those of the vocabulary and of the positions.

        A word's probability is the sum over all the ways to write it. `listed` is (nodes,
        vocabulary), and `pointed` is (nodes, length).
        """
        count = len(table.words)
        word_at = table.at_position[self._source_of_code[code]]
        # What cannot be copied goes to one spare column, which is cut off at the end.
        columns = as_tensor(np.where(word_at == NONE, count, word_at), listed)
        listed = functional.pad(listed, (0, count + 1 - listed.shape[1]), value=-torch.inf)
        pointed = pointed.to(listed.dtype)
        # A logsumexp for each word, over its own logit and those of the positions that have it.
        peak = listed.detach().scatter_reduce(1, columns, pointed.detach(), "amax")
        is_absent = peak == -torch.inf
        peak = peak.masked_fill(is_absent, 0.0)
        sums = (
            (listed - peak).exp().scatter_add(1, columns, (pointed - peak.gather(1, columns)).exp())
        )
        logits = sums.masked_fill(is_absent, 1.0).log() + peak  # log(0) would spoil the gradient
        return logits.masked_fill(is_absent, -torch.inf)[:, :count]


def _check_mask(mask: object, count: int, length: int) -> None:
    if not isinstance(mask, Tensor) or mask.dtype != torch.bool or mask.shape != (count, length):
        raise KanlogError(
            f"the mask must be a Boolean tensor of shape {(count, length)}",
            hint="it is True at real positions and False at padding, as attention_mask.bool() is",
        )
    if not (has_position := mask.any(1)).all():
        raise KanlogError(
            f"source {has_position.tolist().index(False)} has no position to attend to",
            hint="the mask is True at real positions and False at padding",
        )


def _check_words(words: SourceWords, count: int, length: int) -> None:
    are_lists = isinstance(words, Sequence) and all(isinstance(row, list | tuple) for row in words)
    if not are_lists or len(words) != count:
        raise KanlogError(f"words= takes a list of words for each of the {count} sources")
    for source, listed in enumerate(words):
        if len(listed) > length:
            raise KanlogError(
                f"source {source} has {len(listed)} words, and the memory has {length} positions"
            )
