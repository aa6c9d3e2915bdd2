"""Losses, and the training step within which they fire by themselves.

A loss in a .qvr file has two expressions, a weight and a body, and a site: an encoder, a decoder or
another declaration, a deduction's rule or chart, or none (global). To fire is to evaluate it for
one input of its site, and add weight times body to the step's total.

Within `with model.step(...)`, a declaration that is called hands `fire` its trace: the names that
its losses can read, such as `term` and `code`, with a row for each input. Losses also see the
caller's names. Those in `each` have a value for each example, so the step counts every
declaration's inputs to know which example each one is.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor

from logic.errors import KanlogError
from qvr_bridge.checking.faults import counted
from qvr_bridge.nn.base.layers import Named
from qvr_bridge.nn.base.modules import Placed
from qvr_bridge.nn.base.transforms import (
    entry_point,
    in_backward,
    in_reentrant_checkpoint,
    never_recomputed,
)
from qvr_bridge.nn.bodies.interpreter import Body, Names, Namespace
from qvr_bridge.nn.bodies.values import BodyValue, Column, Frame, describe, shared
from qvr_bridge.resolver.declarations import LossSpec

#: The steps whose `with` blocks are running, innermost last.
_open_steps: ContextVar[tuple[Step, ...]] = ContextVar("open_steps", default=())

Each = Mapping[str, Any]  # for each name, a tensor or a sequence with a value for each example


class Examples(NamedTuple):
    """For each fire of one call of a declaration, the example that it belongs to."""

    declaration: str
    numbers: Sequence[int]


class Loss(Placed):
    """A weight and a body, attached to a site."""

    def __init__(self, spec: LossSpec, namespace: Namespace) -> None:
        super().__init__()
        self.name = spec.name
        self.attachment_kind = spec.attachment_kind  # the kind of site, such as "encoder"
        self.target = spec.target  # the name of the declaration, or of the rule
        self.rule_deduction = spec.rule_deduction  # for a rule, the deduction that it is in
        self.weight = Body(spec.weight, namespace)
        self.body = Body(spec.body, namespace)
        self.mentions = self.weight.mentions | self.body.mentions  # the names that they read

    @entry_point
    def forward(self, names: Names, fires: int, doubtful: str | None = None) -> Tensor:
        """The sum of weight times body over a batch of fires. What they call fires nothing."""
        outside = _open_steps.set(())
        try:
            weight = self.weight.batch(names, fires, _scalar, doubtful)
            return (weight * self.body.batch(names, fires, _scalar, doubtful)).sum()
        finally:
            _open_steps.reset(outside)


def _scalar(frame: Frame, value: BodyValue) -> Tensor:
    tensor = frame.tensor(value)
    if tensor[0].numel() != 1:
        raise ValueError(
            f"a loss is one number for each fire, and this is {describe(tensor)}: "
            "wrap it in sum or mean"
        )
    return tensor.reshape(-1)


def _shared_names(names: Mapping[str, object] | None) -> dict[str, BodyValue]:
    return {name: shared(value) for name, value in (names or {}).items()}


class Losses(Placed):
    """All the losses of a file."""

    def __init__(self, specs: Iterable[LossSpec], namespace: Namespace) -> None:
        super().__init__()
        self.namespace = namespace
        self.by_name = Named({spec.name: Loss(spec, namespace) for spec in specs})

    @property
    def entries(self) -> list[Loss]:
        return list(self.by_name.values())

    def by_attachment(
        self, kind: str, target: str | None = None, rule_deduction: str | None = None
    ) -> list[Loss]:
        """The losses at one kind of site, and at one target if it is given."""
        return [
            loss
            for loss in self.entries
            if loss.attachment_kind == kind
            and target in (None, loss.target)
            and rule_deduction in (None, loss.rule_deduction)
        ]

    def evaluate(self, env: Mapping[str, object] | None = None) -> Tensor:
        """The sum of every loss, whatever its site, once each with the caller's names."""
        return self._sum(self.entries, env)

    def evaluate_on(
        self,
        kind: str,
        target: str | None = None,
        env: Mapping[str, object] | None = None,
        rule_deduction: str | None = None,
    ) -> Tensor:
        """The same for the losses at one site."""
        return self._sum(self.by_attachment(kind, target, rule_deduction), env)

    def _sum(self, losses: list[Loss], env: Mapping[str, object] | None) -> Tensor:
        names = _shared_names(env)
        return sum((loss(names, 1) for loss in losses), self.like.new_zeros(()))


class Step:
    """One training step. Within `with step:`, every call of a declaration fires its losses.

    `parts` has each loss's sum and `fires` its count. Global losses fire when the block ends, or
    when `total` is first read: once, or once for each example if there are names in `each`.

    The calls of a declaration take the examples in order, in one batch or in several.
    """

    def __init__(self, losses: Losses, names: Mapping[str, object], each: Each) -> None:
        self.losses = losses
        self.parts: dict[str, Tensor] = {}
        self.fires = Counter[str]()
        self._names = _shared_names(names)
        self._each: dict[str, Tensor | list[Any]] = {}
        self._taken = Counter[str]()  # the examples that each declaration has been called for
        self._paired: dict[str, str] = {}  # a name in `each` that a declaration's losses have read
        self._global_is_due = True
        self._has_gradients = False  # whether they were on when the step was entered
        self.bind(each)

    def __enter__(self) -> Self:
        self._has_gradients = torch.is_grad_enabled()
        self._outside = _open_steps.set((*_open_steps.get(), self))
        return self

    def __exit__(self, error: object, *_: object) -> None:
        _open_steps.reset(self._outside)
        if error is None:
            self._fire_global()
            for declaration, name in self._paired.items():
                # It may pass over the examples several times, but must not stop partway.
                if self._taken[declaration] % self._examples:
                    raise self._unpaired(declaration, name)

    def bind(self, each: Each | None = None, **names: object) -> None:
        """Add names for the fires still to come, such as a prediction made within the step."""
        for name, values in (each or {}).items():
            if not hasattr(values, "__len__") or getattr(values, "ndim", 1) == 0:
                raise KanlogError(f"{name} is in `each`, so it needs one value for each example")
            self._each[name] = values if isinstance(values, Tensor) else list(values)
        if len(set(map(len, self._each.values()))) > 1:
            raise KanlogError("every name in `each` needs one value for each example")
        self._names |= _shared_names(names)

    @property
    def total(self) -> Tensor:
        """The sum of all fires."""
        self._fire_global()
        return sum(self.parts.values(), self.losses.like.new_zeros(()))

    def take(self, declaration: str, count: int) -> Examples:
        """The examples that a call of a declaration is for, if it has so many inputs."""
        first = self._taken[declaration] % (self._examples or 1)
        self._taken[declaration] += count
        return Examples(declaration, range(first, first + count))

    def fire(self, losses: list[Loss], trace: Names, examples: Examples) -> Tensor:
        """Record a fire of each loss for each of some examples, and return their sum.

        The trace has a row a fire.
        """
        total, count = self.losses.like.new_zeros(()), len(examples.numbers)
        if not count:
            return total
        for loss in losses:
            if self._has_gradients and in_reentrant_checkpoint():
                raise KanlogError(
                    f"the loss {loss.name} would get no gradient under reentrant checkpointing",
                    hint="pass use_reentrant=False to torch.utils.checkpoint",
                )
            with never_recomputed():
                value = self._value(loss, trace, examples)
            self.parts[loss.name] = self.parts.get(loss.name, 0.0) + value
            self.fires[loss.name] += count
            total = total + value
        return total

    def _value(self, loss: Loss, trace: Names, examples: Examples) -> Tensor:
        """One loss's sum over some fires. The trace's names hide the caller's."""
        count = len(examples.numbers)
        from_caller = sorted(loss.mentions - trace.keys())
        per_example = {
            name: self._rows(name, examples) for name in from_caller if name in self._each
        }
        # A shared name that is as long as the batch was probably meant for `each`.
        doubtful = [
            name
            for name in from_caller
            if name not in per_example and count > 1 and _length(self._names.get(name)) == count
        ]
        names = {**self._names, **per_example, **trace}
        value: Tensor = loss(names, count, doubtful[0] if doubtful else None)
        return value

    @property
    def _examples(self) -> int:
        return max(map(len, self._each.values()), default=1)

    def _rows(self, name: str, examples: Examples) -> BodyValue:
        """The values that a name in `each` has for these examples."""
        declaration, numbers = examples
        if numbers[-1] >= self._examples:
            raise self._unpaired(declaration, name)
        self._paired[declaration] = name
        values = self._each[name]
        if isinstance(values, Tensor):
            return values[list(numbers)]
        return Column([values[number] for number in numbers])

    def _unpaired(self, declaration: str, name: str) -> KanlogError:
        return KanlogError(
            f"{name} has {counted(self._examples, 'value')} in `each`, "
            f"and {declaration} was called for {counted(self._taken[declaration], 'example')}",
            hint="call it for all the examples, in order",
        )

    def _fire_global(self) -> None:
        if self._global_is_due:
            self._global_is_due = False
            self.fire(self.losses.by_attachment("global"), {}, Examples("", range(self._examples)))


def _length(shared_value: BodyValue) -> int | None:
    """The length of a list or tensor that all rows share. A tensor's axis 0 is for the rows."""
    if isinstance(shared_value, Tensor):
        return shared_value.shape[1] if shared_value.dim() > 1 else None
    return len(shared_value) if isinstance(shared_value, list | tuple) else None


def open_step(declaration: object) -> tuple[Step, str] | None:
    """The innermost open step of the file that has this declaration, and its name there.

    A call that gradient checkpointing repeats has fired already, and finds none.
    """
    if not _open_steps.get() or in_backward():
        return None
    for step in reversed(_open_steps.get()):
        for name, known in step.losses.namespace.declarations.items():
            if known is declaration:
                return step, name
    return None


def fire(
    kind: str, declaration: object, trace: Names, count: int = 1, rows: list[int] | None = None
) -> None:
    """Fire the losses on a call with `count` inputs, if a step is open.

    If only some inputs gave a result, the trace has only those `rows`.
    """
    if found := open_step(declaration):
        step, name = found
        examples = step.take(name, count)
        if rows is not None:
            examples = Examples(name, [examples.numbers[row] for row in rows])
        step.fire(step.losses.by_attachment(kind, name), trace, examples)
