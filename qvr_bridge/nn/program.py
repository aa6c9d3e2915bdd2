"""Straight-line probabilistic programs.

A `program` in a .qvr file is a list of named steps, and then a result. A `sample` step draws from a
family of torch.distributions, and an `observe` step takes its value from the caller. Both add their
log-density to `log_joint`. Any other step evaluates an expression (a `Body`), and a `score` step
adds that to `log_joint` too. Each step can read the inputs and the steps before it.

    program Noise : Line -> Line
        sample z <- Normal(loc=0.0, scale=1.0)
        let doubled = 2.0 * z
        return doubled
"""

from __future__ import annotations

import inspect
from typing import Any

from torch import Tensor, distributions

from logic.errors import KanlogError, did_you_mean
from qvr_bridge.errors import CompileError
from qvr_bridge.nn.base.layers import Named
from qvr_bridge.nn.base.modules import Placed
from qvr_bridge.nn.base.transforms import entry_point
from qvr_bridge.nn.bodies.interpreter import Body, BodyError
from qvr_bridge.nn.bodies.losses import fire
from qvr_bridge.nn.bodies.namespace import Namespace, Scriptable
from qvr_bridge.nn.bodies.values import Frame, shared
from qvr_bridge.syntax import tree

FAMILIES: dict[str, type[distributions.Distribution]] = {
    name: family
    for name, family in vars(distributions).items()
    if isinstance(family, type) and issubclass(family, distributions.Distribution)
}


def _as_numbers(value: object, module: Placed) -> Tensor:
    """A number, list or tensor as a tensor with the module's device and type."""
    # A `Frame` converts batches, so the value goes in as a batch of one row.
    return Frame(1, module.like, module.training).tensor(shared(value))[0]


class _DrawStep(Placed):
    """A `sample` or an `observe` step."""

    def __init__(self, step: tree.Draw, namespace: Namespace) -> None:
        super().__init__()
        self.step = step
        if step.family not in FAMILIES:
            hint = did_you_mean(step.family, FAMILIES) or "use a class of torch.distributions"
            raise CompileError(f"unknown family `{step.family}`", step.family.at, hint)
        self.arguments = Named[Body]()
        for argument in step.arguments:
            if argument.value:
                self.arguments[argument.key] = Body(argument.value, namespace)
        takes = inspect.signature(FAMILIES[step.family])
        try:
            # Only checks the names of the arguments.
            takes.bind(**dict.fromkeys(self.arguments))
        except TypeError as error:
            known = ", ".join(name for name in takes.parameters if name != "validate_args")
            raise CompileError(f"{step.family}: {error}", step.at, f"it takes {known}") from None

    def forward(self, names: dict[str, Any], given: object) -> tuple[Tensor, Tensor]:
        """The step's value, which is drawn unless it is given, and its log-density."""
        try:
            parameters: dict[str, Any] = {
                key: _as_numbers(body(names), self) for key, body in self.arguments.items()
            }
            parameters.setdefault("validate_args", True)  # torch.compile turns the default off
            family = FAMILIES[self.step.family](**parameters)
            if given is not None:
                value = _as_numbers(given, self)
            else:
                value = family.rsample() if family.has_rsample else family.sample()
            return value, family.log_prob(value).sum()
        except (RuntimeError, TypeError, ValueError) as error:
            raise BodyError(" ".join(str(error).split()), self.step.at) from None


class ProbabilisticProgram(Placed, Scriptable):
    """Call it with its inputs, and with its observations by name, for its result.

    A value given for a `sample` step is used in place of a draw.
    """

    def __init__(self, declaration: tree.ProgramDeclaration, namespace: Namespace) -> None:
        super().__init__()
        self.declaration = declaration
        self.steps = Named[_DrawStep | Body]()
        for step in declaration.steps:
            if isinstance(step, tree.Draw):
                self.steps[step.name] = _DrawStep(step, namespace)
            else:
                self.steps[step.name] = Body(step.value, namespace)
        self.result = Body(declaration.result, namespace)

    def forward(self, /, *inputs: object, **named: object) -> Any:
        return self.trace(*inputs, **named)["result"]

    @entry_point
    def trace(self, /, *inputs: object, **named: object) -> dict[str, Any]:
        """Run once, and give the inputs, each step's variable, `result` and `log_joint`."""
        names = self._inputs(inputs, named)
        log_joint = self.like.new_zeros(())
        for step in self.declaration.steps:
            module = self.steps[step.name]
            if isinstance(module, _DrawStep):
                names[step.name], density = module(names, given=named.get(step.name))
                log_joint = log_joint + density
            else:
                names[step.name] = module(names)
                if isinstance(step, tree.ScoreStep):
                    log_joint = log_joint + _as_numbers(names[step.name], self).sum()
        names |= {"result": self.result(names), "log_joint": log_joint}
        # Within a training step, this evaluates the losses on this program, with these names.
        fire("program", self, {name: shared(value) for name, value in names.items()})
        return names

    def _inputs(self, inputs: tuple[object, ...], named: dict[str, object]) -> dict[str, Any]:
        """The program's inputs by name, if the caller has given all that it needs and no more."""
        program = self.declaration
        # A program that names no inputs may still be given one, which its steps read as `input`.
        expected: list[str] = list(program.inputs) or ["input"]
        draws = [step for step in program.steps if isinstance(step, tree.Draw)]
        if len(inputs) > len(expected):
            raise KanlogError(f"{program.name} takes only the inputs {', '.join(expected)}")
        positional = dict(zip(expected, inputs, strict=False))
        allowed = [*expected[len(inputs) :], *(step.name for step in draws)]
        if unknown := named.keys() - allowed:
            name = min(unknown)
            hint = did_you_mean(name, allowed)
            raise KanlogError(f"{program.name} has no further input or draw {name}", hint=hint)
        missing = [name for name in program.inputs if name not in positional and name not in named]
        # To a step, None means "draw a value", which an observation must never do.
        missing += [step.name for step in draws if step.observed and named.get(step.name) is None]
        if missing:
            hint = f"pass it by name: {missing[0]}=..."
            raise KanlogError(f"{program.name} needs a value for {missing[0]}", hint=hint)
        return positional | {name: named[name] for name in expected if name in named}
