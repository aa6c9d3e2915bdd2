"""One call of a decoder. Scoring, sampling and beam search all ask it for vectors and logits.

A `Request` joins a decoder's heads to the inputs of one call. A head reads a node's vector:
`structure` gives logits for its operation, `primitive` for its word, and `factor` gives its
arguments' vectors. The request checks what they give. If there is a memory, sources such as
sentences, it also adds attention to them and the copying of their words.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from logic.errors import KanlogError
from qvr_bridge.nn.base.arrays import Ints
from qvr_bridge.nn.base.context import Context
from qvr_bridge.nn.decoder.base import DecoderBase
from qvr_bridge.nn.decoder.copying import CopyTable
from qvr_bridge.nn.decoder.memory import Memory
from qvr_bridge.signature import Operation
from qvr_bridge.terms import Word


@dataclass
class Request:
    """What to decode, and how. Without a `random` generator, the likeliest is chosen.

    The methods take a matrix with a row for each node. Their `code_rows` say for each node which
    row of `codes` its term grows from, and so which source of the memory it attends to.
    """

    decoder: DecoderBase
    codes: Tensor  # (terms, width): the vector that each term grows from
    context: Context  # the free variables, the same for all the terms
    sort: str  # of the roots
    memory: Memory | None
    max_nodes: int | None = None  # a term that grows larger is given up
    random: np.random.Generator | None = None
    temperature: float = 1.0
    _copy_tables: dict[str, CopyTable] = field(default_factory=dict)  # by data sort

    def attended(self, vectors: Tensor, code_rows: Ints) -> Tensor:
        """What the heads read of new nodes: their vectors, after attention if there is a memory."""
        if self.memory is None or not len(code_rows):
            return vectors
        attended = self.memory.read(self.decoder.attention, vectors, code_rows)
        return _of_width(attended, vectors.shape[1], "attention")

    def children(self, operation: Operation, vectors: Tensor, code_rows: Ints) -> list[Tensor]:
        """For nodes with this operation, a matrix for each argument."""
        decoder, count = self.decoder, len(code_rows)
        if operation.name in decoder.factor:
            widths = [decoder.widths[sort] for sort in operation.arguments]
            children = list(self.factor(operation, vectors).split_with_sizes(widths, 1))
        else:
            # A decoder with memory has one recurrent cell for the operations that have no head.
            number = list(decoder.signature.operations).index(operation.name)
            children = [
                decoder.recurrence(vectors, np.full(count, number), np.full(count, slot))
                for slot in range(len(operation.arguments))
            ]
        return [self.attended(child, code_rows) for child in children]

    def factor(self, operation: Operation, vectors: Tensor) -> Tensor:
        """The arguments' vectors end to end, by the operation's own head and before attention."""
        width = sum(self.decoder.widths[sort] for sort in operation.arguments)
        children = self.decoder.factor[operation.name](vectors)
        return _of_width(children, width, f"the factor of {operation.name}")

    def structure_logits(self, sort: str, vectors: Tensor) -> Tensor:
        """A logit for each operation of the sort, and last for BoundVar, the use of a variable.

        A data or index sort has two: for a bare word or index, and for BoundVar.
        """
        signature = self.decoder.signature
        is_object = signature.sorts[sort].kind == "object"
        count = len(signature.productions(sort)) + 1 if is_object else 2
        return _of_width(self.decoder.structure[sort](vectors), count, f"the structure of {sort}")

    def word_logits(self, sort: str, vectors: Tensor, code_rows: Ints) -> Tensor:
        """A logit for each of `words(sort)`."""
        count = len(self.decoder.vocabularies[sort])
        listed = _of_width(self.decoder.primitive[sort](vectors), count, f"the primitive of {sort}")
        if self.memory is None or not self.copies:
            return listed
        # A logit for each position of each node's source.
        pointed = self.memory.read(self.decoder.copy[sort], vectors, code_rows)
        return self._copy_table(sort).logits(listed, pointed, self.memory.source_of_code[code_rows])

    @property
    def copies(self) -> bool:
        """Whether words may be copied from the sources."""
        return self.memory is not None and self.memory.words is not None

    def words(self, sort: str) -> Sequence[Word]:
        """The words that this call can write at a data sort, in the order of their logits."""
        return self._copy_table(sort).words if self.copies else self.decoder.vocabularies[sort]

    def word_numbers(self, sort: str) -> Mapping[object, int]:
        """The place in `words(sort)` of each word's key."""
        return self._copy_table(sort).numbers if self.copies else self.decoder.word_numbers[sort]

    def tempered(self, logits: Tensor) -> Tensor:
        """Logits on the CPU, each row's largest at 0, and divided by the temperature."""
        scores = logits.to("cpu", torch.promote_types(logits.dtype, torch.float32))
        peak = scores.amax(1, keepdim=True)
        if not np.isfinite(peak.numpy()).all():
            raise KanlogError(
                "the decoder gives no choice a probability",
                hint="do the codes or the weights hold nan, inf or huge numbers?",
            )
        shifted = scores - peak
        return shifted if self.temperature == 1 else shifted.div_(self.temperature)

    def _copy_table(self, sort: str) -> CopyTable:
        assert self.memory is not None
        if sort not in self._copy_tables:
            decoder = self.decoder
            # A sort that declares no vocabulary may copy any word.
            is_open = decoder.signature.sorts[sort].vocab is None
            self._copy_tables[sort] = self.memory.copyable.table(
                decoder.vocabularies[sort], decoder.word_numbers[sort], is_open=is_open
            )
        return self._copy_tables[sort]


def _of_width(result: Tensor, width: int, head: str) -> Tensor:
    """What a head gave. A caller's own head may give the wrong number of columns."""
    if result.shape[1:] != (width,):
        shape = tuple(result.shape)
        raise KanlogError(f"{head} must give {width} numbers for each node, and gave shape {shape}")
    return result
