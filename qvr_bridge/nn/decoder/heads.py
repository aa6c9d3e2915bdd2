"""The default heads of a decoder. Each takes a matrix with a row for each node.

A decoder grows a term from its root down. A head reads a node's vector, and decides something about
the node. An object sort has operations, a data sort has words, and an index sort's leaves point at
variables. BoundVar is the use of a variable, and `bound_sorts` are those whose variables some
operation binds.

structure      logits for a sort's operations, and last for BoundVar
primitive      logits for a data sort's words
factor         the vectors of an operation's arguments, end to end
select         logits for the variables in scope: see variables.py

A data or index sort has no operations. Its `structure` has two logits, for a bare word or index
and for BoundVar, and is asked only where a variable of that sort is in scope.

A variable is in scope because an operation above binds it, or because the caller passed it in a
*context*, to decode a term with free variables. Each variable has an *entry*, a vector that stands
for it. `select` makes a *key* from each variable's entry, and scores the variable by how well that
key matches the node's vector. Most models never use a context, so a head that only a context could
call for has no weights.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from torch import Tensor, nn
from torch.nn import functional

from qvr_bridge.checking.checker import Signature
from qvr_bridge.nn.base.layers import BoundedLinear
from qvr_bridge.nn.decoder.variables import ContextSelect, EntryKind, LearnedSelect
from qvr_bridge.signature import Operation
from qvr_bridge.terms import Word

#: The two choices of `structure` at a data or index sort.
BARE_LEAF, LEAF_VARIABLE = 0, 1


class Heads:
    """Builds a decoder's heads. These are the learned defaults, which a subclass may replace."""

    def __init__(self, signature: Signature, widths: Mapping[str, int]) -> None:
        self.signature = signature
        self.widths = widths

    def structure(self, sort: str) -> nn.Module:
        if self.signature.sorts[sort].kind == "object":
            return nn.Linear(self.widths[sort], len(self.signature.productions(sort)) + 1)
        if sort in self.signature.bound_sorts:
            return nn.Linear(self.widths[sort], 2)
        return _LeafOrContext()

    def primitive(self, sort: str, words: Sequence[Word]) -> nn.Module:
        return nn.Linear(self.widths[sort], len(words))

    def factor(self, operation: Operation) -> nn.Module:
        children = sum(self.widths[sort] for sort in operation.arguments)
        return BoundedLinear(self.widths[operation.result], children)

    def replaces_factor(self, operation: Operation) -> bool:
        """Whether a subclass gives this operation a `factor` of its own.

        A decoder that attends to a sentence makes children's vectors in another way, and asks for
        `factor` only where this is true.
        """
        return False

    def select(self, sort: str) -> nn.Module:
        if sort in self.signature.bound_sorts or self.signature.sorts[sort].kind == "index":
            return self.learned_select(sort)
        return ContextSelect()

    def learned_select(self, sort: str) -> LearnedSelect:
        """A head with a key for each kind of entry that a node of this sort may meet.

        A variable's entry is the vector of its annotation, such as its type, or else has the width
        of its own sort.
        """
        signature, widths = self.signature, self.widths
        kinds = {EntryKind(name, widths[name]) for name in signature.sorts}
        for bound, annotation in signature.variable_kinds:  # the sorts of what binders introduce
            if annotation is not None:
                kinds.add(EntryKind(bound, widths[annotation]))
        if signature.sorts[sort].kind != "index":  # an index may point at a variable of any sort
            kinds = {kind for kind in kinds if kind.sort == sort}
        return LearnedSelect(widths[sort], sorted(kinds))


class _LeafOrContext(nn.Module):
    """`structure` without weights, for a data or index sort that no binder binds.

    For want of weights, the vector's first number serves as the logit of choosing a variable of the
    caller's context.
    """

    def forward(self, vectors: Tensor) -> Tensor:
        # The bare leaf's logit is 0.
        return functional.pad(vectors[:, :1], (1, 0))
