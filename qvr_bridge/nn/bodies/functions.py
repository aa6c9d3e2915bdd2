"""The operators and built-in functions of expressions. Each takes the frame, then its arguments.

An expression in a .qvr file is written for one node or example, and runs for a batch of them, the
rows. So axis 0 of every tensor here is the rows, with length 1 if they share the value, and a
`Column` has a Python value for each row. Raising `RowByRow` has the expression run again for one
row at a time.

The `Frame` converts values: `tensor` to numbers, `vector` to numbers with a last axis, `aligned` to
tensors that broadcast, `each_row` to a full axis 0, `members` to a list, and `constant` to one
Python value. Its `size` is the number of rows, and its `call` runs Python code on one row's values.
`FUNCTIONS`, at the end, has every built-in by name.
"""

from __future__ import annotations

import inspect
import math
import operator
from collections.abc import Callable
from functools import cache, reduce
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from qvr_bridge.nn.bodies.values import BodyValue, Column, Frame, RowByRow, describe

Builtin: TypeAlias = Callable[..., BodyValue]

# Operators

_ARITHMETIC: dict[str, Builtin] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": torch.fmod,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "&&": torch.logical_and,
    "||": torch.logical_or,
}


def _remainder(dividend: float, divisor: float) -> float:
    """With the dividend's sign, as for tensors. That of two integers is an integer."""
    remainder = math.fmod(dividend, divisor)
    has_float = isinstance(dividend, float) or isinstance(divisor, float)
    return remainder if has_float else int(remainder)


#: The same operators for two plain Python numbers.
_ON_NUMBERS: dict[str, Builtin] = _ARITHMETIC | {
    "%": _remainder,
    "&&": lambda a, b: bool(a and b),
    "||": lambda a, b: bool(a or b),
}


def binary(frame: Frame, symbol: str, left: BodyValue, right: BodyValue) -> BodyValue:
    if isinstance(left, int | float) and isinstance(right, int | float):
        divides_by_zero = symbol in ("/", "%") and right == 0  # left to torch, for inf or nan
        if not divides_by_zero:
            return _ON_NUMBERS[symbol](left, right)
    has_tensor = isinstance(left, Tensor) or isinstance(right, Tensor)
    if symbol in ("==", "!=") and not has_tensor:
        return frame.call(_ARITHMETIC[symbol], [left, right])  # words, terms and items
    return _ARITHMETIC[symbol](*frame.aligned(left, right))


def unary(frame: Frame, symbol: str, operand: BodyValue) -> BodyValue:
    if isinstance(operand, int | float):
        return -operand if symbol == "-" else not operand
    return -frame.tensor(operand) if symbol == "-" else frame.tensor(operand).logical_not()


def index(frame: Frame, target: BodyValue, place: BodyValue) -> BodyValue:
    """`target[place]`. In a tensor each row may pick its own place, and in a list all pick one."""
    if isinstance(target, Tensor) and target.dim() > 1:
        places = frame.each_row(_whole(frame.tensor(place)))
        # A row may pick a whole tensor of places, so its number gets as many axes, of length 1.
        rows = torch.arange(frame.size, device=target.device).view(-1, *[1] * (places.dim() - 1))
        return frame.each_row(target)[rows, places]
    members, number = frame.members(target), frame.constant(place)
    if number != int(number) or not -len(members) <= number < len(members):
        raise IndexError(f"{describe(members)} has no member {number:g}")
    return members[int(number)]


def _whole(numbers: Tensor) -> Tensor:
    whole = numbers.long()
    if (whole != numbers).any():
        raise IndexError("an index must be a whole number")
    return whole


# Families of functions. Each of these turns a function of torch into a built-in.


def _pointwise(function: Builtin) -> Builtin:
    return lambda frame, x: function(frame.tensor(x))


def _with_setting(function: Builtin, default: float) -> Builtin:
    """A pointwise function with one optional setting, as the slope in `leaky_relu(x, 0.2)`."""
    return lambda frame, x, setting=default: function(frame.tensor(x), frame.constant(setting))


def _along_axis(function: Builtin) -> Builtin:
    return lambda frame, x: function(frame.vector(x), -1)


def _reduction(function: Builtin, of_nothing: float | None = None) -> Builtin:
    """Along the last axis of a tensor, and across the members of a list.

    `of_nothing` is the result for an empty list. Without it, that is an error.
    """

    def reduced(frame: Frame, x: BodyValue) -> BodyValue:
        if isinstance(x, Column):
            raise RowByRow  # it may hold lists or tensors
        if not isinstance(x, list | tuple):
            return function(frame.vector(x), -1)
        if not x and of_nothing is None:
            raise ValueError("the list is empty")
        return function(frame.tensor(x), 1) if x else of_nothing

    return reduced


def _reduction_or_across(alone: Builtin, pairwise: Builtin) -> Builtin:
    """As `max`: `max(x)` reduces x, and `max(x, y)` compares them entry by entry."""

    def built_in(frame: Frame, x: BodyValue, *more: BodyValue) -> BodyValue:
        return reduce(pairwise, frame.aligned(x, *more)) if more else alone(frame, x)

    return built_in


def _noise(function: Builtin) -> Builtin:
    """A kind of dropout. Each row gets noise of its own, and only in training."""
    return lambda frame, x, p=0.5: function(
        frame.each_row(frame.tensor(x)), frame.constant(p), frame.training
    )


_amin, _amax = _reduction(torch.amin), _reduction(torch.amax)
_logsumexp = _reduction(torch.logsumexp, -math.inf)

# Single functions


def _softplus(frame: Frame, x: BodyValue, beta: BodyValue = 1, threshold: BodyValue = 20) -> Tensor:
    return functional.softplus(frame.tensor(x), frame.constant(beta), frame.constant(threshold))


def _hardtanh(frame: Frame, x: BodyValue, low: BodyValue = -1, high: BodyValue = 1) -> Tensor:
    return functional.hardtanh(frame.tensor(x), frame.constant(low), frame.constant(high))


def _rrelu(
    frame: Frame, x: BodyValue, lower: BodyValue = 1 / 8, upper: BodyValue = 1 / 3
) -> Tensor:
    bounds = frame.constant(lower), frame.constant(upper)
    return functional.rrelu(frame.each_row(frame.tensor(x)), *bounds, frame.training)


def _prelu(frame: Frame, x: BodyValue, slope: BodyValue) -> Tensor:
    x, slope = frame.aligned(x, slope)
    return torch.where(x > 0, x, slope * x)


def _threshold(frame: Frame, x: BodyValue, threshold: BodyValue, otherwise: BodyValue) -> Tensor:
    x, threshold, otherwise = frame.aligned(x, threshold, otherwise)
    return torch.where(x > threshold, x, otherwise)


def _norm(frame: Frame, x: BodyValue, p: BodyValue = 2) -> BodyValue:
    order = frame.constant(p)
    return _reduction(lambda t, axis: torch.linalg.vector_norm(t, order, axis), 0.0)(frame, x)


def _int(frame: Frame, x: BodyValue) -> BodyValue:
    return int(x) if isinstance(x, int | float) else frame.tensor(x).long()


def _concat(frame: Frame, first: BodyValue, *more: BodyValue) -> Tensor:
    """`concat(x, y)` and `concat([x, y])` both lay the vectors end to end."""
    parts = first if isinstance(first, list) and not more else [first, *more]
    return torch.cat([frame.each_row(frame.vector(part)) for part in parts], -1)


def _length(frame: Frame, xs: BodyValue) -> int:
    if isinstance(xs, Tensor) and xs.dim() > 1:
        return xs.shape[-1]
    return len(frame.members(xs))


def _applied(function: BodyValue, argument: BodyValue) -> BodyValue:
    if not callable(function):
        raise TypeError(f"expected a function such as x -> x, found {describe(function)}")
    return function(argument)


def _map(frame: Frame, xs: BodyValue, function: BodyValue) -> list[BodyValue]:
    return [_applied(function, x) for x in frame.members(xs)]


def _filter(frame: Frame, xs: BodyValue, keeps: BodyValue) -> list[BodyValue]:
    return [x for x in frame.members(xs) if frame.constant(_applied(keeps, x))]


def _fold(frame: Frame, xs: BodyValue, start: BodyValue, step: BodyValue) -> BodyValue:
    """`step` takes one argument at a time, as in `fold(xs, 0, total -> x -> total + x)`."""
    total = start
    for x in frame.members(xs):
        total = _applied(_applied(step, total), x)
    return total


def _mean_in_row(values: Tensor) -> Tensor:
    return values.reshape(len(values), -1).mean(1)


def _cross_entropy(frame: Frame, logits: BodyValue, target: BodyValue) -> Tensor:
    """As in torch: the target is a class or a distribution, and several are averaged."""
    scores = frame.each_row(frame.vector(logits)).log_softmax(-1)
    target = frame.tensor(target)
    # One shared target that is as long as the batch was probably meant to be one for each row.
    # The frame is `doubtful` if the caller has passed any shared value of that length.
    if frame.doubtful and target.shape[:2] == (1, frame.size):
        raise frame.across_the_batch()
    target = frame.each_row(target)
    if target.dim() < scores.dim():  # a class
        return -_mean_in_row(scores.gather(-1, _whole(target)[..., None]))
    if target.shape[-1] != scores.shape[-1]:  # or a class in a list of one would be broadcast
        raise ValueError(
            f"there are {scores.shape[-1]} logits, and the target is {describe(target)}: "
            "give a class, or a probability for each logit"
        )
    # A class of probability 0 adds nothing, even if its score is -inf.
    return -_mean_in_row((target * scores.masked_fill(target == 0, 0.0)).sum(-1))


def _bce_with_logits(frame: Frame, logits: BodyValue, target: BodyValue) -> Tensor:
    given_logits = frame.tensor(logits)
    logits, target = frame.broadcast(given_logits, target)
    has_more_targets_than_logits = logits[0].numel() != given_logits[0].numel()
    if has_more_targets_than_logits:
        raise ValueError(
            f"the logits are {describe(given_logits)}, and the target is {describe(target)}: "
            "pass a target for each example in each="
        )
    losses = functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
    return _mean_in_row(losses)


def _named(library: Any, names: str, family: Callable[[Builtin], Builtin]) -> dict[str, Builtin]:
    """These functions of a torch module, each made a built-in by `family`."""
    return {name: family(getattr(library, name)) for name in names.split()}


FUNCTIONS: dict[str, Builtin] = {
    **_named(
        functional,
        "relu relu6 selu gelu silu mish tanhshrink logsigmoid softsign hardsigmoid hardswish",
        _pointwise,
    ),
    **_named(
        torch,
        "tanh sigmoid exp expm1 log log1p log2 log10 sqrt rsqrt square abs neg sign reciprocal "
        "floor ceil round trunc erf erfc erfinv lgamma digamma "
        "sin cos tan asin acos atan sinh cosh asinh acosh atanh",
        _pointwise,
    ),
    **_named(functional, "softmax log_softmax softmin glu", _along_axis),
    **_named(torch, "cumsum cumprod", _along_axis),
    **_named(torch, "var std argmin argmax", _reduction),
    **_named(functional, "dropout alpha_dropout", _noise),
    "swish": _pointwise(functional.silu),
    "leaky_relu": _with_setting(functional.leaky_relu, 0.01),
    "elu": _with_setting(functional.elu, 1.0),
    "celu": _with_setting(functional.celu, 1.0),
    "hardshrink": _with_setting(functional.hardshrink, 0.5),
    "softshrink": _with_setting(functional.softshrink, 0.5),
    "softplus": _softplus,
    "hardtanh": _hardtanh,
    "rrelu": _rrelu,
    "prelu": _prelu,
    "threshold": _threshold,
    "pow": lambda frame, x, y: torch.pow(*frame.aligned(x, y)),
    "clamp": lambda frame, x, low, high: torch.clamp(*frame.aligned(x, low, high)),
    "sum": _reduction(torch.sum, 0.0),
    "mean": _reduction(torch.mean, 0.0),
    "prod": _reduction(torch.prod, 1.0),
    "amin": _amin,
    "amax": _amax,
    "min": _reduction_or_across(_amin, torch.minimum),
    "max": _reduction_or_across(_amax, torch.maximum),
    "logsumexp": _reduction_or_across(_logsumexp, torch.logaddexp),
    "norm": _norm,
    "normalize": lambda frame, x, p=2: functional.normalize(frame.vector(x), frame.constant(p), -1),
    "layer_norm": _along_axis(lambda x, axis: functional.layer_norm(x, x.shape[axis:])),
    "rms_norm": _along_axis(lambda x, axis: functional.rms_norm(x, x.shape[axis:])),
    "cummax": _along_axis(lambda x, axis: x.cummax(axis).values),
    "cummin": _along_axis(lambda x, axis: x.cummin(axis).values),
    "sort": _along_axis(lambda x, axis: x.sort(axis).values),
    "flip": _along_axis(Tensor.flip),
    "real": lambda frame, x: float(x) if isinstance(x, int | float) else frame.tensor(x),
    "int": _int,
    # A deduction's weights are plain tensors already, so these two convert nothing.
    "weight": lambda frame, x: x,
    "weight_value": lambda frame, x: x,
    "concat": _concat,
    "stack": lambda frame, first, *more: frame.tensor([first, *more] if more else first),
    "dot": lambda frame, x, y: frame.vector(binary(frame, "*", x, y)).sum(-1),
    "length": _length,
    "map": _map,
    "filter": _filter,
    "fold": _fold,
    "logsumexp_over": lambda frame, xs, function: _logsumexp(frame, _map(frame, xs, function)),
    "cross_entropy": _cross_entropy,
    "bce_with_logits": _bce_with_logits,
    "parse": lambda frame, deduction, words: frame.call(deduction, [words]),
}


@cache
def takes(name: str, argument_count: int) -> bool:
    """Whether the built-in of this name can be called with so many arguments."""
    try:
        inspect.signature(FUNCTIONS[name]).bind("the frame", *range(argument_count))
    except TypeError:
        return False
    return True
