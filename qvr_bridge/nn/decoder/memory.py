"""The sources, such as sentences, that one call of a decoder attends to.

A *source* is a matrix with a vector for each position, and the *memory* is a padded batch of them.
Each term is decoded from a *code*, a vector that has its own source or shares the only one.

The decoder has a matrix with a row for each node, in which the nodes of many terms are mixed.
`Memory.read` lays those rows out by source, so that attention is one batched product and no source
is copied for each node. It then puts the results back in the order of the rows.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from logic.errors import KanlogError
from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.base.arrays import Ints, as_tensor, groups, size_class
from qvr_bridge.nn.decoder.copying import CopyableWords, SourceWords

#: Takes vectors (sources, nodes, width), their memory and its mask, and gives a row for each node.
SourceReader = Callable[[Tensor, Tensor, Tensor], Tensor]


class Memory:
    """The sources of one call, checked.

    `vectors` is (sources, length, width), and `mask` is False at padding. `words`, if it is given,
    has the word that may be copied from each position.
    """

    def __init__(
        self,
        vectors: Tensor,
        mask: Tensor | None,
        words: SourceWords | None,
        codes: Tensor,
        width: int,
    ) -> None:
        if not isinstance(vectors, Tensor) or vectors.dim() != 3 or vectors.shape[2] != width:
            given = tuple(vectors.shape) if isinstance(vectors, Tensor) else type(vectors).__name__
            raise KanlogError(f"the memory has the shape (batch, length, {width}), not {given}")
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
        self.source_of_code = np.arange(len(codes)) if count > 1 else np.zeros(len(codes), int)

    @cached_property
    def copyable(self) -> CopyableWords:
        assert self.words is not None
        return CopyableWords(self.words, self.mask)

    def read(self, reader: SourceReader, vectors: Tensor, code_rows: Ints) -> Tensor:
        """What the reader gives for each row of `vectors`, a node, beside that node's own source.

        `code_rows` says for each node which code its term grows from.
        """
        source_of_node = self.source_of_code[code_rows]
        node_count = len(source_of_node)
        results, node_of_result = [], []
        # Sources with about as many nodes go together, which keeps the padding small.
        size_of_source = size_class(np.bincount(source_of_node))
        for nodes in groups(np.arange(node_count), size_of_source[source_of_node]):
            sources, grid = _by_source(nodes, source_of_node)
            # Padding reads the first node's vector, and its result is dropped below.
            laid_out = vectors.index_select(0, as_tensor(grid.ravel().clip(0), vectors))
            result = reader(laid_out.view(*grid.shape, -1), *self._select(sources))
            results.append(result.flatten(0, 1))
            node_of_result.append(grid.ravel())
        # Sorting puts the padding, NONE, before all the nodes.
        result_of_node = np.argsort(np.concatenate(node_of_result), kind="stable")[-node_count:]
        return torch.cat(results).index_select(0, as_tensor(result_of_node, vectors))

    def _select(self, sources: Ints) -> tuple[Tensor, Tensor]:
        """The vectors and the mask of some distinct sources, which are in ascending order."""
        if len(sources) == len(self.vectors):
            return self.vectors, self.mask
        rows = as_tensor(sources, self.vectors)
        return self.vectors.index_select(0, rows), self.mask[rows]


def _by_source(nodes: Ints, source_of_node: Ints) -> tuple[Ints, Ints]:
    """The sources of these nodes, and a row with the nodes of each, padded with NONE (-1).

    >>> sources, grid = _by_source(np.array([0, 1, 2]), source_of_node=np.array([7, 4, 7]))
    >>> sources.tolist(), grid.tolist()
    ([4, 7], [[1, -1], [0, 2]])
    """
    nodes = nodes[np.argsort(source_of_node[nodes], kind="stable")]
    sources, counts = np.unique(source_of_node[nodes], return_counts=True)
    is_node = np.arange(counts.max()) < counts[:, None]
    grid = np.full(is_node.shape, NONE)
    grid[is_node] = nodes
    return sources, grid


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
