"""The rules of an encoder: each turns the arguments of many like nodes into their vectors."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from qvr_bridge.checking.checker import Signature
from qvr_bridge.nn.base.arrays import Ints, as_tensor
from qvr_bridge.nn.base.layers import LearnedVector, Named, Network, is_plain, positions
from qvr_bridge.nn.base.store import Store
from qvr_bridge.nn.bodies.interpreter import Body, Namespace
from qvr_bridge.nn.encoder.plan import FoldPlan, FoldStep
from qvr_bridge.syntax import tree


class Arguments(NamedTuple):
    """What a rule may read about the nodes, or the variables, of one step."""

    store: Store
    plan: FoldPlan
    step: FoldStep

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.step.numbers)

    def each(self) -> Sequence[Tensor]:
        """A matrix for each argument."""
        return self.store.columns(self.step.inputs)

    def joined(self) -> Tensor:
        """The arguments end to end."""
        return self.store.joined(self.step.inputs)

    def earlier(self) -> list[Tensor]:
        """Under `attention`, the other arguments of the chain's steps so far."""
        return list(self.store.columns(self.plan.earlier_arguments(self.step.numbers)))

    def levels(self) -> Ints:
        """The de Bruijn levels, if these are variables."""
        return self.plan.variable_levels(self.step.numbers)


class Rule(nn.Module):
    """Gives a row for each node, or one vector for them all."""

    #: Under "attention", chains of this constructor are walked from the outside in.
    mode = "plain"
    #: The name that follows `recurrent`, or `attention`.
    state_var: str | None = None
    prefix_var: str | None = None

    @property
    def is_pure(self) -> bool:
        """Whether equal arguments surely give equal vectors, so that equal subterms can share."""
        return False

    def forward(self, arguments: Arguments) -> Tensor:
        raise NotImplementedError


class ModuleRule(Rule):
    """Any torch module that takes a matrix for each argument."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    @property
    def is_pure(self) -> bool:
        return is_plain(self.module)

    def forward(self, arguments: Arguments) -> Tensor:
        result: Tensor = self.module(*arguments.each())
        return result


class DefaultRule(Rule):
    """A learned vector if there is no argument, and otherwise a network over them all."""

    def __init__(
        self, signature: Signature, widths: Mapping[str, int], sorts: Sequence[str], result: str
    ) -> None:
        super().__init__()
        inputs, width = sum(widths[sort] for sort in sorts), widths[result]
        self.network: nn.Module = Network(inputs, width) if sorts else LearnedVector(width)
        # An index may point at a variable of any sort, and each sort has its own way in.
        self.projections = Named[nn.Linear]()
        for place, sort in enumerate(sorts):
            if signature.sorts[sort].kind == "index":
                for target in signature.sorts:
                    self.projections[f"{place} {target}"] = nn.Linear(widths[target], widths[sort])

    @property
    def is_pure(self) -> bool:
        return True

    def forward(self, arguments: Arguments) -> Tensor:
        network: Callable[..., Tensor] = self.network
        if arguments.step.variable_sorts:
            parts = list(arguments.each())
            for place, sort in arguments.step.variable_sorts.items():
                parts[place] = self.projections[f"{place} {sort}"](parts[place])
            return network(torch.cat(parts, 1))
        return network(arguments.joined()) if arguments.step.inputs.size else network()


class DefaultVariable(DefaultRule):
    """The default rule over a variable's annotation, if it has one, plus a code of its level."""

    def forward(self, arguments: Arguments) -> Tensor:
        vectors = super().forward(arguments)
        levels = as_tensor(arguments.levels(), vectors).to(vectors.dtype)
        return vectors + positions(levels, vectors.shape[-1])


class WrittenRule(Rule):
    """`op Cons(head, tail) |-> body`, plain or in one of the sequence modes."""

    def __init__(self, rule: tree.OperationRule, width: int, namespace: Namespace) -> None:
        super().__init__()
        self.rule = rule
        self.width = width
        self.mode = rule.mode
        self.state_var = rule.state if rule.mode == "recurrent" else None
        self.prefix_var = rule.state if rule.mode == "attention" else None
        self.body = Body(rule.body, namespace)

    def forward(self, arguments: Arguments) -> Tensor:
        rule, matrices = self.rule, arguments.each()
        names: dict[str, object] = dict(zip(rule.parameters, matrices, strict=False))
        if rule.state is not None and rule.state in self.body.mentions:
            names[rule.state] = arguments.earlier() if self.prefix_var else matrices[-1]
        return self.body.vectors(names, arguments.size, self.width)


class WrittenVariable(Rule):
    """`var_init Expr from Ty as t |-> body`"""

    def __init__(self, rule: tree.VarInitRule, width: int, namespace: Namespace) -> None:
        super().__init__()
        self.parameter = rule.parameter
        self.width = width
        self.body = Body(rule.body, namespace)

    def forward(self, arguments: Arguments) -> Tensor:
        like = self.body.like
        names = {"level": as_tensor(arguments.levels(), like).to(like.dtype)}
        if self.parameter is not None:
            (names[self.parameter],) = arguments.each()
        return self.body.vectors(names, arguments.size, self.width)
