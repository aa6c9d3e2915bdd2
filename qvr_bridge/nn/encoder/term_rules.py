"""The rules of an encoder: each turns the arguments of many like nodes into their vectors.

A step is one call of one rule, for nodes that have the same operation, or for variables of one
kind. Its `Arguments` fetch the vectors that earlier steps have stored, as matrices with a row for
each node. A rule is a learned default, a caller's torch module, or written: an expression (a body)
in the .qvr file.

A written rule has a mode. Under `recurrent NAME`, NAME is the vector of the last argument. Under
`attention NAME`, a chain such as Cons(a, Cons(b, Nil)) is walked from the outside in, and NAME
lists the members met so far. A variable's de Bruijn level is the count of variables outside it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor, nn

from qvr_bridge.checking.checker import Signature
from qvr_bridge.nn.base.arrays import as_tensor
from qvr_bridge.nn.base.layers import LearnedVector, Named, Network, is_plain, positions
from qvr_bridge.nn.bodies.interpreter import Body
from qvr_bridge.nn.bodies.namespace import Namespace
from qvr_bridge.nn.encoder.workspace import Arguments
from qvr_bridge.syntax import tree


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
        result: Tensor = self.module(*arguments.matrices())
        return result


class DefaultRule(Rule):
    """A learned vector if there is no argument, and otherwise a network over them all.

    `sorts` are those of the arguments, and `result` is the sort of what it gives.
    """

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
        # Index arguments, by place: each has its variable's vector, and needs its own width.
        if arguments.kind.index_places:
            parts, sorts = list(arguments.matrices()), arguments.kind.input_sorts
            for place in arguments.kind.index_places:
                parts[place] = self.projections[f"{place} {sorts[place]}"](parts[place])
            return network(torch.cat(parts, 1))
        return network(arguments.joined()) if arguments.kind.input_sorts else network()


class DefaultVariable(DefaultRule):
    """The default rule over a variable's annotation, if it has one, plus a code of its level."""

    def forward(self, arguments: Arguments) -> Tensor:
        vectors = super().forward(arguments)
        levels = as_tensor(arguments.levels(), vectors).to(vectors.dtype)
        # `positions` gives each level a fixed vector of sine waves.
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
        rule, matrices = self.rule, arguments.matrices()
        # A rule names all of its arguments, or none.
        names: dict[str, object] = dict(zip(rule.parameters, matrices, strict=False))
        # `state` is the NAME after the mode. It is fetched only if the body reads it.
        if rule.state is not None and rule.state in self.body.mentions:
            names[rule.state] = arguments.earlier() if self.prefix_var else matrices[-1]
        return self.body.vectors(names, arguments.size, self.width)


class WrittenVariable(Rule):
    """`var_init Expr from Ty as t |-> body`: the vector of a new variable of the sort Expr.

    The body sees the vector of the variable's annotation, a Ty, as `t`, and sees its `level`.
    An annotation that is itself named `level` shadows that.
    """

    def __init__(self, rule: tree.VarInitRule, width: int, namespace: Namespace) -> None:
        super().__init__()
        self.parameter = rule.parameter
        self.width = width
        self.body = Body(rule.body, namespace)

    def forward(self, arguments: Arguments) -> Tensor:
        like = self.body.like
        names = {"level": as_tensor(arguments.levels(), like).to(like.dtype)}
        if self.parameter is not None:
            (names[self.parameter],) = arguments.matrices()
        return self.body.vectors(names, arguments.size, self.width)
