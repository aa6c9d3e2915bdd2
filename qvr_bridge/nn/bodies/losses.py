"""Losses, and the training step within which they fire by themselves.

    loss size [weight=beta, on=encoder(Pack)]          with model.step(beta=0.1) as step:
        sum(square(code))                                  model.encoders["Pack"](terms)
                                                       step.total.backward()

A loss in a .qvr file, as on the left, has two expressions: a *weight* and a *body*. Its *site* is a
declaration such as an encoder, a deduction's rule or chart, or none (global). To *fire* the loss is
to evaluate it for one input of its site, and add weight times body to the step's total.

Within a step, as on the right, a declaration that is called hands `fire` its *trace*: the names
that its losses can read, such as `code`, with a row for each input. Losses also read the caller's
names: those that all examples share, such as `beta`, and those in `each`, with a value for each.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from typing import Self

import torch
from torch import Tensor

from logic.errors import KanlogError
from qvr_bridge.nn.base.layers import Named
from qvr_bridge.nn.base.modules import Placed
from qvr_bridge.nn.base.transforms import (
    entry_point,
    in_backward,
    in_reentrant_checkpoint,
    never_recomputed,
)
from qvr_bridge.nn.bodies.examples import Each, Examples, PerExampleValues
from qvr_bridge.nn.bodies.interpreter import Body, Names
from qvr_bridge.nn.bodies.namespace import Namespace
from qvr_bridge.nn.bodies.values import BodyValue, Frame, describe, shared
from qvr_bridge.resolver.declarations import LossSpec

#: The steps whose `with` blocks are running, innermost last.
_open_steps: ContextVar[tuple[Step, ...]] = ContextVar("open_steps", default=())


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
        """The sum of weight times body over a batch of fires. `doubtful` is as in `Body.batch`."""
        outside = _open_steps.set(())  # so that a declaration which the loss calls fires nothing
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
        """The sum of the losses at one site, once each with the caller's names."""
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
        self._shared = _shared_names(names)
        self._each = PerExampleValues()
        self._each.add(each)
        self._global_is_due = True
        self._entered_with_gradients = False

    def __enter__(self) -> Self:
        self._entered_with_gradients = torch.is_grad_enabled()
        self._outside = _open_steps.set((*_open_steps.get(), self))
        return self

    def __exit__(self, error: object, *_: object) -> None:
        _open_steps.reset(self._outside)
        if error is None:
            self._fire_global()
            self._each.check_all_were_taken()

    def bind(self, each: Each | None = None, **names: object) -> None:
        """Add names for the fires still to come, such as a prediction made within the step."""
        self._each.add(each or {})
        self._shared |= _shared_names(names)

    @property
    def total(self) -> Tensor:
        """The sum of all fires."""
        self._fire_global()
        return sum(self.parts.values(), self.losses.like.new_zeros(()))

    def take(self, declaration: str, count: int) -> Examples:
        """The examples that a call of a declaration is for, if it has so many inputs."""
        return self._each.take(declaration, count)

    def fire(self, losses: list[Loss], trace: Names, examples: Examples) -> Tensor:
        """Fire each loss for each of the examples, a row of the trace, and return the sum."""
        total, count = self.losses.like.new_zeros(()), len(examples.numbers)
        if not count:
            return total
        for loss in losses:
            # Gradient checkpointing runs a call again in the backward pass, when no loss fires. So
            # the loss must record its gradient now, and keep the tensors for it.
            if self._entered_with_gradients and in_reentrant_checkpoint():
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
        count, per_example, doubtful = len(examples.numbers), {}, None
        for name in sorted(loss.mentions - trace.keys()):
            if name in self._each:
                per_example[name] = self._each.rows(name, examples)
            elif count > 1 and _length(self._shared.get(name)) == count:
                # A shared name that is as long as the batch was probably meant for `each`.
                doubtful = doubtful or name
        value: Tensor = loss({**self._shared, **per_example, **trace}, count, doubtful)
        return value

    def _fire_global(self) -> None:
        if self._global_is_due:
            self._global_is_due = False
            every_example = Examples(declaration="", numbers=range(self._each.example_count))
            self.fire(self.losses.by_attachment("global"), {}, every_example)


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
    """If a step is open, fire the losses on a declaration, for a call with `count` inputs.

    If only some inputs gave a result, the trace has only those `rows`.
    """
    if step_and_name := open_step(declaration):
        step, name = step_and_name
        examples = step.take(name, count)
        if rows is not None:
            examples = Examples(name, [examples.numbers[row] for row in rows])
        step.fire(step.losses.by_attachment(kind, name), trace, examples)
