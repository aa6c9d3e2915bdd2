"""The parts of a decoder: its heads, its words and its depth. decoder.py adds the public calls.

A decoder grows a term from its root's vector, the code. A head is a module that reads a node's
vector: `structure` picks the node's operation or a variable, `primitive` picks a word, `select`
picks which variable, and `factor` makes the vectors of the arguments. An object sort is one with
operations, a data sort one with words, and an index sort one with pointers to variables. With a
memory, a source such as a sentence, nodes also attend to it and may copy its words.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from torch import nn

from logic.errors import KanlogError
from qvr_bridge.checking.checker import Signature
from qvr_bridge.errors import refuse_unknown
from qvr_bridge.nn.base.arrays import Ints
from qvr_bridge.nn.base.layers import Named
from qvr_bridge.nn.base.modules import Declared
from qvr_bridge.nn.base.widths import all_widths
from qvr_bridge.nn.decoder.attention import Attention, Pointer, Recurrence
from qvr_bridge.nn.decoder.heads import Heads
from qvr_bridge.resolver.decoders import DEFAULT_DEPTH
from qvr_bridge.terms import Word, word_key

NEVER = np.iinfo(np.int64).max  # the least depth of a choice that leads to no term


class DecoderBase(Declared):
    """Holds a head for each sort and operation.

    `depth` limits how deep terms nest. `vocabularies` has the words of the data sorts that list
    none. `memory` is the width of a source's vectors. `structure` and `primitive` are the caller's
    own heads by sort, and `factor` by operation. `defaults` builds all the others.
    """

    def __init__(
        self,
        signature: Signature,
        widths: Mapping[str, int] | None = None,
        depth: int = DEFAULT_DEPTH,
        vocabularies: Mapping[str, Iterable[Word]] | None = None,
        defaults: Heads | None = None,
        *,
        memory: int | None = None,
        structure: Mapping[str, nn.Module] | None = None,
        primitive: Mapping[str, nn.Module] | None = None,
        factor: Mapping[str, nn.Module] | None = None,
        attention: nn.Module | None = None,
    ) -> None:
        super().__init__()
        self.signature = signature
        self.widths = all_widths(signature, widths)
        self.depth = depth
        self.memory_width = memory
        closed = signature.with_vocabularies(vocabularies or {})
        self.vocabularies = {name: sort.vocab for name, sort in closed.sorts.items() if sort.vocab}
        # For each data sort, the place of each word in its vocabulary, by the word's key.
        self.word_numbers: dict[str, dict[object, int]] = {
            sort: {word_key(word): number for number, word in enumerate(words)}
            for sort, words in self.vocabularies.items()
        }
        self._least_depths: dict[tuple[str, frozenset[str]], Ints] = {}

        self.structure = _given(structure, signature.sorts, "structure", "sort")
        self.primitive = _given(primitive, self.vocabularies, "primitive", "sort with words")
        with_arguments = {name: op for name, op in signature.operations.items() if op.arguments}
        #: With memory, the operations that are missing here share one GRU cell, `recurrence`.
        self.factor = _given(factor, with_arguments, "factor", "operation with arguments")
        self.select = Named[nn.Module]()
        self._add_missing_heads(defaults or Heads(signature, self.widths))

        if memory:
            if len(set(self.widths.values())) > 1:
                raise KanlogError("a decoder with memory needs one width for all its sorts")
            self.attention = Attention(self.width, memory) if attention is None else attention
            #: For each data sort, the logits of copying each position of the source.
            self.copy = Named({sort: Pointer(self.width, memory) for sort in self.vocabularies})
            if len(self.factor) < len(with_arguments):
                self.recurrence = Recurrence(signature, self.width)
        elif attention is not None:
            raise KanlogError("attention= needs memory=, the width of the source's vectors")

    def _add_missing_heads(self, defaults: Heads) -> None:
        for sort in self.signature.sorts:
            if sort not in self.structure:
                self.structure[sort] = defaults.structure(sort)
        for sort, words in self.vocabularies.items():
            if sort not in self.primitive:
                self.primitive[sort] = defaults.primitive(sort, words)
        for name, operation in self.signature.operations.items():
            is_left_to_recurrence = self.memory_width and not defaults.replaces_factor(operation)
            if operation.arguments and name not in self.factor and not is_left_to_recurrence:
                self.factor[name] = defaults.factor(operation)
        for sort in self.signature.sorts:
            self.select[sort] = defaults.select(sort)

    def offers_bound_var(self, sort: str) -> bool:
        """Whether a node of this sort can be `BoundVar`, the use of a variable that is in scope.

        The one exception is a data or index sort in a decoder from a checkpoint of format 1 or 2.
        """
        return sort in self.structure

    @property
    def width(self) -> int:
        """The width of a code of the principal sort, which is that of whole terms."""
        return self.widths[self.signature.sort().name]

    def least_depths(self, sort: str, scopes: Sequence[frozenset[str]]) -> Ints:
        """The depth that each `structure` choice of an object sort needs in order to finish.

        There is a row for each of the `scopes`, which are the sorts of the variables in scope.
        """
        for scope in scopes:
            if (sort, scope) not in self._least_depths:
                # By operation, the depth of its shallowest term. One with no term is missing.
                depths = self.signature.checker.least_depths(scope).operations
                needed = [depths.get(op.name, NEVER) for op in self.signature.productions(sort)]
                # The last choice is BoundVar, which needs a variable of this sort in scope.
                self._least_depths[sort, scope] = np.array([*needed, 0 if sort in scope else NEVER])
        return np.array([self._least_depths[sort, scope] for scope in scopes])


def _given(
    heads: Mapping[str, nn.Module] | None, allowed: Mapping[str, object], kind: str, noun: str
) -> Named[nn.Module]:
    """The caller's heads of one kind, if each is for something that has such a head."""
    refuse_unknown(heads or (), allowed, kind, noun)
    return Named(heads)
