"""Two of torch's functions by a quicker route, for large float32 matrices on a CPU.

Each gives the same result up to rounding, and falls back on torch's own in every other case.
benchmarks/qvr_pyg.py shows their worth.
"""

from __future__ import annotations

from typing import Any, cast

import torch
from torch import Tensor
from torch.nn import functional

from qvr_bridge.nn.base.transforms import transforming

#: Below these sizes, the cost of a call outweighs the gain.
MANY_NUMBERS, MANY_ROWS = 6000, 512

#: Whether the processor has the instructions that make oneDNN the quicker.
_HAS_WIDE_VECTORS = torch.backends.cpu.get_cpu_capability() == "AVX512"


def _is_ordinary(x: Tensor) -> bool:
    """Whether this is float32 on a CPU, and outside torch.func, which needs plain operations."""
    return x.is_cpu and x.dtype == torch.float32 and not transforming()


def tanh(x: Tensor) -> Tensor:
    """tanh by way of the sigmoid, which torch computes several times faster."""
    if x.numel() > MANY_NUMBERS and _is_ordinary(x):
        return cast("Tensor", _Tanh.apply(x))  # type: ignore[no-untyped-call]
    return x.tanh()


class _Tanh(torch.autograd.Function):
    """tanh(x) = 2 * sigmoid(2 * x) - 1"""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        y = (x + x).sigmoid_()
        ctx.save_for_backward(y.add_(y).sub_(1.0))
        return y

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return torch.ops.aten.tanh_backward.default(gradient, *ctx.saved_tensors)


def linear(
    x: Tensor, weight: Tensor, bias: Tensor | None = None, *, plus: Tensor | None = None
) -> Tensor:
    """`functional.linear` of a matrix, added to the matrix `plus` if that is given.

    It runs in torch's oneDNN, which uses AVX-512 on processors where the default BLAS does not.
    """
    use_onednn = (
        _HAS_WIDE_VECTORS
        and x.shape[0] >= MANY_ROWS
        and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
        and torch.backends.mkldnn.enabled
        and not torch.is_autocast_enabled("cpu")
        and _is_ordinary(x)
    )
    if use_onednn:
        return cast("Tensor", _Linear.apply(x, weight, bias, plus))  # type: ignore[no-untyped-call]
    result = functional.linear(x, weight, bias)
    return result if plus is None else plus + result


class _Linear(torch.autograd.Function):
    """oneDNN's linear kernel, with a gradient."""

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None, plus: Tensor | None
    ) -> Any:
        ctx.save_for_backward(x, weight)
        x, weight, kernel = x.contiguous(), weight.contiguous(), torch.ops.mkldnn._linear_pointwise
        if plus is None:
            # The last three say that no activation follows: its name, scalars and algorithm.
            return kernel.default(x, weight, bias, "none", [], "")
        return kernel.binary(x, plus, weight, bias, "add")

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        for_x, for_weight, for_bias, for_plus = ctx.needs_input_grad
        return (
            linear(gradient, weight.T) if for_x else None,
            gradient.T @ x if for_weight else None,
            gradient.sum(0) if for_bias else None,
            gradient if for_plus else None,
        )
