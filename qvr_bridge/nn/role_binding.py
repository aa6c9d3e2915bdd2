"""An encoder and a decoder that are each other's inverse by construction.

A node's code is its operation's tag plus its children's codes, each under a fixed signed
permutation of its own. So a term's code is a sum with one vector for each node, permuted by the
path to it. Undoing a path's permutations leaves that node's vector, and noise from the others:
for n nodes at width d, about sqrt(n / d) of the signal.

    code(Play(note, tune)) = tag(Play) + permute_0(code(note)) + permute_1(code(tune))

A tag is a learned vector for an operation, and a signed permutation reorders a vector's entries and
negates some. The decoder's heads have no weights of their own: `factor` undoes the permutations,
and the others pick an operation, word or variable by dot products with the encoder's tables. They
hold those as `Borrowed`, so that torch counts each weight once.

A leaf is a word, or `BoundVar(i)`: a use of the i-th innermost variable that is in scope.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from qvr_bridge.checking.checker import Signature
from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.base.arrays import Ints, as_tensor
from qvr_bridge.nn.base.embedding import FIRST_BLOCK, WordEmbedding
from qvr_bridge.nn.base.modules import Borrowed
from qvr_bridge.nn.base.widths import one_width
from qvr_bridge.nn.decoder.heads import Heads
from qvr_bridge.nn.decoder.variables import Variables, dot_products
from qvr_bridge.nn.encoder.encoder import Encoder
from qvr_bridge.nn.encoder.term_rules import Rule
from qvr_bridge.nn.encoder.workspace import Arguments
from qvr_bridge.signature import Operation
from qvr_bridge.terms import BOUND_VAR, Word

#: The logit of a vector that is present, where an absent one has 0.
SHARPNESS = 16.0


class _Roles(nn.Module):
    """An operation's tag, and a signed permutation for each of its arguments."""

    order: Tensor  # (arity, width): the entry of the argument that each entry of the result takes
    sign: Tensor  # (arity, width): +1 or -1, for each entry of the result

    def __init__(self, name: str, arity: int, tags: WordEmbedding) -> None:
        super().__init__()
        self.name = name
        self.tags = tags
        self.register_buffer("order", torch.rand(arity, tags.width).argsort(1))
        self.register_buffer("sign", torch.randn(arity, tags.width).sign())

    def tag(self) -> Tensor:
        tags: Tensor = self.tags([self.name])
        return tags[0]


class _Bind(Rule):
    """The operation's tag, plus each argument under its signed permutation."""

    def __init__(self, roles: _Roles) -> None:
        super().__init__()
        self.roles = roles

    @property
    def is_pure(self) -> bool:
        return True  # equal arguments give equal codes, so the encoder may compute them once

    def forward(self, arguments: Arguments) -> Tensor:
        roles, code = self.roles, self.roles.tag()
        for child, order, sign in zip(arguments.matrices(), roles.order, roles.sign, strict=True):
            code = torch.addcmul(code, child.gather(1, order.expand_as(child)), sign)
        return code


class _Unbind(nn.Module):
    """Takes away the tag, and undoes each argument's signed permutation."""

    def __init__(self, roles: _Roles) -> None:
        super().__init__()
        self.roles = Borrowed(roles)

    def forward(self, vectors: Tensor) -> Tensor:
        roles = self.roles.module
        order, sign = roles.order, roles.sign
        identity = torch.arange(order.shape[1], device=order.device).expand_as(order)
        inverse = torch.empty_like(order).scatter_(1, order, identity)  # of each permutation
        untagged = vectors - roles.tag()
        # (nodes, arity * width): the arguments' vectors, end to end.
        reordered = untagged.gather(1, inverse.flatten().expand(len(untagged), -1))
        return reordered * sign.gather(1, inverse).flatten()


class _VariableRule(Rule):
    """A bound variable's code: the tag of BoundVar, plus a vector for the variable's level.

    The level counts the variables that are bound outside this one.
    """

    def __init__(self, tags: WordEmbedding, levels: WordEmbedding) -> None:
        super().__init__()
        self.tags = tags
        self.levels = levels

    def forward(self, arguments: Arguments) -> Tensor:
        result: Tensor = self.tags([BOUND_VAR]) + self.levels(arguments.levels().tolist())
        return result


class _Likeness(nn.Module):
    """Logits that say how much of the vector of each of some words, or tags, is in a code."""

    def __init__(self, table: WordEmbedding, words: Sequence[Word]) -> None:
        super().__init__()
        self.table = Borrowed(table)
        self.words = words
        self._find_rows()  # so that an open vocabulary has them before any optimizer is made

    def _find_rows(self) -> None:
        table = self.table.module
        self.rows, self.numbering = table.rows(self.words, grow=True), table.numbering

    def forward(self, vectors: Tensor) -> Tensor:
        # Loading a checkpoint may have moved the words to other rows.
        if self.numbering != self.table.module.numbering:
            self._find_rows()
        likeness = vectors @ self.table.module.weight.T
        return likeness.index_select(1, as_tensor(self.rows, likeness)) * _scale(vectors)


class _TagIsPresent(nn.Module):
    """Two logits for a leaf: that it is a plain word or number, with no tag, or is a BoundVar."""

    def __init__(self, likeness: _Likeness) -> None:
        super().__init__()
        self.likeness = likeness

    def forward(self, vectors: Tensor) -> Tensor:
        # The bare leaf's logit lies halfway between those of an absent and a present tag.
        return nn.functional.pad(self.likeness(vectors), (1, 0), value=SHARPNESS / 2)


class _SelectLevel(nn.Module):
    """Logits that say how much of each level's vector is in a code."""

    def __init__(self, levels: WordEmbedding) -> None:
        super().__init__()
        self.levels = Borrowed(levels)

    def forward(self, vectors: Tensor, candidates: Ints, variables: Variables) -> Tensor:
        # `candidates` has the variables on offer at each node, padded with NONE.
        levels = np.where(candidates == NONE, NONE, variables.level[candidates])
        logits = dot_products(vectors, levels, lambda present: self.levels.module(present.tolist()))
        return logits * _scale(vectors)


def _scale(vectors: Tensor) -> float:
    return SHARPNESS / vectors.shape[1]  # the entries of every table start with variance 1


class RoleBindingEncoder(Encoder):
    """What `factory=role_binding` builds. Only its tables are learned."""

    WIDTH = 1024

    def __init__(self, signature: Signature, width: int = WIDTH) -> None:
        tags = WordEmbedding(width, [*signature.operations, BOUND_VAR], 1.0)
        levels = WordEmbedding(width, scale=1.0)
        # The first levels get their rows now, since DistributedDataParallel allows no new ones.
        levels.rows(range(FIRST_BLOCK if signature.bound_sorts else 0), grow=True)
        super().__init__(
            signature,
            widths=one_width(signature, width),
            rules={
                name: _Bind(_Roles(name, len(operation.arguments), tags))
                for name, operation in signature.operations.items()
            },
            variables=dict.fromkeys(signature.variable_kinds, _VariableRule(tags, levels)),
            embeddings={
                name: WordEmbedding(width, sort.vocab, 1.0)
                for name, sort in signature.sorts.items()
                if sort.kind == "data"
            },
        )
        self.tags = tags
        self.levels = levels


class InverseHeads(Heads):
    """The heads of a decoder with `inverts=`. They have no weights but the encoder's.

    `structure` picks a node's operation, `primitive` its word and `select` its variable. `factor`
    gives the vectors of its arguments.
    """

    def __init__(self, encoder: RoleBindingEncoder) -> None:
        super().__init__(encoder.signature, encoder.widths)
        self.encoder = encoder

    def structure(self, sort: str) -> nn.Module:
        has_operations = self.signature.sorts[sort].kind == "object"
        if not has_operations:
            return _TagIsPresent(_Likeness(self.encoder.tags, [BOUND_VAR]))
        names = [operation.name for operation in self.signature.productions(sort)]
        return _Likeness(self.encoder.tags, [*names, BOUND_VAR])

    def primitive(self, sort: str, words: Sequence[Word]) -> nn.Module:
        return _Likeness(self.encoder.embeddings[sort], words)

    def factor(self, operation: Operation) -> nn.Module:
        rule = self.encoder.rules[operation.name]
        assert isinstance(rule, _Bind)
        return _Unbind(rule.roles)

    def select(self, sort: str) -> nn.Module:
        return _SelectLevel(self.encoder.levels)
