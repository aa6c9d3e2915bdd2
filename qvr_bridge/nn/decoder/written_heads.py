"""The heads that a decoder's declaration writes out, as in `structure(v) |-> [0, sum(v)]`.

A head reads a node's vector while a term is decoded. `structure` gives logits for the node's
operation, and last for BoundVar, the use of a variable. `primitive` gives logits for its word,
`binder_select` for the variables in scope, and `factor` gives its arguments' vectors.

A head may be written for one sort or for all, and `factor` also for one operation. Its body, the
expression after `|->`, is written for one node, and `Body.batch` runs it for a matrix of them. The
modules here check the body's value, and fit it to the shape that the decoder needs.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from qvr_bridge.checking.checker import Signature
from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.base.arrays import Ints, as_tensor, groups
from qvr_bridge.nn.bodies.interpreter import Body, of_width
from qvr_bridge.nn.bodies.namespace import Namespace
from qvr_bridge.nn.bodies.values import BodyValue, Frame, describe
from qvr_bridge.nn.decoder.heads import Heads
from qvr_bridge.nn.decoder.variables import Variables, scattered
from qvr_bridge.resolver.declarations import HeadTarget
from qvr_bridge.signature import Operation
from qvr_bridge.syntax import tree
from qvr_bridge.terms import Word


class WrittenHeads(Heads):
    """Takes the most specific head that is written, and the default where none is."""

    def __init__(
        self,
        signature: Signature,
        widths: Mapping[str, int],
        written: Mapping[HeadTarget, tree.Head],
        namespace: Namespace,
    ) -> None:
        super().__init__(signature, widths)
        self.written = {
            target: _HeadBody(head.parameter, Body(head.body, namespace))
            for target, head in written.items()
        }

    def structure(self, sort: str) -> nn.Module:
        if self.signature.sorts[sort].kind == "object":
            head = self._for_sort("structure", sort)
            other_choices = len(self.signature.productions(sort))
        else:  # a sort of words or indices: a head written for all sorts is not meant for it
            head = self.written.get(HeadTarget("structure", sort))
            other_choices = 1  # the bare word or index
        if head is None:
            return super().structure(sort)
        # BoundVar's logit is the last. It may be left out if no operation binds such a variable.
        count = other_choices + 1
        needed = count if sort in self.signature.bound_sorts else other_choices
        return _WrittenLogits(head, needed, count)

    def primitive(self, sort: str, words: Sequence[Word]) -> nn.Module:
        if (head := self._for_sort("primitive", sort)) is None:
            return super().primitive(sort, words)
        return _WrittenLogits(head, len(words), len(words))

    def factor(self, operation: Operation) -> nn.Module:
        if (head := self._factor_of(operation)) is None:
            return super().factor(operation)
        return _WrittenFactor(head, [self.widths[sort] for sort in operation.arguments])

    def replaces_factor(self, operation: Operation) -> bool:
        return self._factor_of(operation) is not None

    def select(self, sort: str) -> nn.Module:
        head = self._for_sort("binder_select", sort)
        return super().select(sort) if head is None else _WrittenSelect(head)

    def _factor_of(self, operation: Operation) -> _HeadBody | None:
        for_operation = self.written.get(HeadTarget("factor", operation=operation.name))
        return for_operation or self._for_sort("factor", operation.result)

    def _for_sort(self, kind: str, sort: str) -> _HeadBody | None:
        return self.written.get(HeadTarget(kind, sort)) or self.written.get(HeadTarget(kind))


class _HeadBody(nn.Module):
    """A body, and the name by which it knows a node's vector."""

    def __init__(self, parameter: str, body: Body) -> None:
        super().__init__()
        self.parameter = parameter
        self.body = body

    def forward(
        self,
        vectors: Tensor,
        finish: Callable[[Frame, BodyValue], Tensor],
        **other_names: BodyValue,
    ) -> Tensor:
        """Run the body for each row of `vectors`. `finish` makes its value a tensor, or raises."""
        return self.body.batch({**other_names, self.parameter: vectors}, len(vectors), finish)


class _WrittenLogits(nn.Module):
    """Gives `count` logits, of which the body must supply the first `needed`. Surplus is cut."""

    def __init__(self, head: _HeadBody, needed: int, count: int) -> None:
        super().__init__()
        self.head = head
        self.needed = needed
        self.count = count

    def forward(self, vectors: Tensor) -> Tensor:
        logits: Tensor = self.head(vectors, self._fitted)
        return logits

    def _fitted(self, frame: Frame, value: BodyValue) -> Tensor:
        logits = frame.tensor(value)
        # One number for each node, which then stands for all its logits.
        if logits.dim() == 1:
            return of_width(frame, logits, self.count)
        if logits.dim() > 2 or logits.shape[1] < self.needed:
            raise ValueError(f"expected at least {self.needed} logits, found {describe(logits)}")
        missing = self.count - logits.shape[1]
        return functional.pad(logits, (0, missing))  # a negative padding cuts


class _WrittenFactor(nn.Module):
    """Joins the list of vectors that the body gives. `widths` are those of the arguments.

    The body sees the number of arguments as `n`.
    """

    def __init__(self, head: _HeadBody, widths: list[int]) -> None:
        super().__init__()
        self.head = head
        self.widths = widths

    def forward(self, vectors: Tensor) -> Tensor:
        children: Tensor = self.head(vectors, self._joined, n=len(self.widths))
        return children

    def _joined(self, frame: Frame, value: BodyValue) -> Tensor:
        children = frame.members(value)
        if len(children) != len(self.widths):
            count = len(self.widths)
            raise ValueError(f"expected a list of n = {count} vectors, found {describe(value)}")
        fitted = [
            frame.each_row(of_width(frame, child, width))
            for child, width in zip(children, self.widths, strict=True)
        ]
        return torch.cat(fitted, 1)


class _WrittenSelect(nn.Module):
    """Runs the body for all the nodes together whose lists `embeds` have the same widths.

    `embeds` has the entry of each variable on offer, innermost first: its annotation's vector, if
    it has one. `levels` has the count of variables outside each. The body gives a logit for each.
    """

    def __init__(self, head: _HeadBody) -> None:
        super().__init__()
        self.head = head

    def forward(self, vectors: Tensor, candidates: Ints, variables: Variables) -> Tensor:
        """Logits shaped like `candidates`, whose [n, i] is node n's BoundVar(i), or NONE (-1)."""
        # The body sees only the real candidates, so those of each row are moved to its front. The
        # row [NONE, 7, 3] is packed as [7, 3, NONE], and has the `old_columns` [1, 2, 0].
        old_columns = np.argsort(candidates == NONE, axis=1, kind="stable")
        packed = np.take_along_axis(candidates, old_columns, 1)
        widths = np.where(packed == NONE, 0, variables.entries.widths[packed])
        logits, places = [], []
        for nodes in groups(np.arange(len(packed)), *widths.T):  # whose rows of `widths` are equal
            count = int(np.count_nonzero(widths[nodes[0]]))
            offered = packed[nodes, :count]
            written = self.head(
                vectors[as_tensor(nodes, vectors)],
                partial(of_width, width=count),
                embeds=list(variables.entries.columns(offered)),
                levels=list(as_tensor(variables.level[offered.T], vectors).to(vectors.dtype)),
            )
            logits.append(written.flatten())
            # Where these logits belong in the flattened `candidates`.
            row_starts = nodes[:, None] * candidates.shape[1]
            places.append((row_starts + old_columns[nodes, :count]).ravel())
        return scattered(torch.cat(logits), np.concatenate(places), candidates.shape)
