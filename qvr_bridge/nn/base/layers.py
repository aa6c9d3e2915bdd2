"""The small modules that encoders, decoders and written bodies are made of."""

from __future__ import annotations

from collections.abc import ItemsView, Iterator, KeysView, Mapping, ValuesView
from typing import Generic, TypeGuard, TypeVar, cast

import torch
from torch import Tensor, nn

from logic.errors import did_you_mean
from qvr_bridge.nn.base.kernels import tanh

HIDDEN_WIDTH = 64  # the least width of a hidden layer
INITIAL_SCALE = 0.1  # the standard deviation of a new learned vector's entries
LARGEST_ENTRY = 100.0  # see `BoundedLinear`

M = TypeVar("M", bound=nn.Module)


class Named(nn.Module, Generic[M]):
    """Modules by name. Unlike ModuleDict, it takes any name: `train` and `keys` too."""

    def __init__(self, modules: Mapping[str, M] | None = None) -> None:
        super().__init__()
        for name, module in (modules or {}).items():
            self[name] = module

    def __setitem__(self, name: str, module: M) -> None:
        # The brackets keep the name from clashing with an attribute of nn.Module.
        self.add_module(f"[{name}]", module)

    def __delitem__(self, name: str) -> None:
        del self._modules[f"[{name}]"]

    def __getitem__(self, name: str) -> M:
        try:
            return cast("M", self._modules[f"[{name}]"])
        except KeyError:
            raise KeyError(f"{name}: {did_you_mean(str(name), self) or 'not declared'}") from None

    def __contains__(self, name: object) -> bool:
        return f"[{name}]" in self._modules

    def __iter__(self) -> Iterator[str]:
        return (key[1:-1] for key in self._modules)

    def __len__(self) -> int:
        return len(self._modules)

    def get(self, name: str, default: M | None = None) -> M | None:
        return self[name] if name in self else default  # noqa: SIM401

    def keys(self) -> KeysView[str]:
        return self.as_dict().keys()

    def values(self) -> ValuesView[M]:
        return self.as_dict().values()

    def items(self) -> ItemsView[str, M]:
        return self.as_dict().items()

    def as_dict(self) -> dict[str, M]:
        return {key[1:-1]: cast("M", module) for key, module in self._modules.items()}


class Network(nn.Module):
    """Linear, tanh, linear: the default wherever a rule is left out."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(inputs, max(outputs, HIDDEN_WIDTH))
        self.output = nn.Linear(self.hidden.out_features, outputs)

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = self.output(tanh(self.hidden(x)))
        return result


class BoundedLinear(nn.Linear):
    """Linear, after scaling down any vector that has an entry beyond `LARGEST_ENTRY`.

    It is applied to its own output at every level of a term, where a gain of 1.5 would overflow
    within 300 levels. Scaling keeps the gradient from exploding too, which clamping would not.
    """

    def forward(self, input: Tensor) -> Tensor:
        return nn.functional.linear(bounded(input), self.weight, self.bias)


def is_plain(module: object, kind: type[nn.Linear] = nn.Linear) -> TypeGuard[nn.Linear]:
    """Whether a layer is just its weight and bias. Pruning, for one, works through a hook."""
    if type(module) is not kind:
        return False
    return module.bias is not None and not has_hooks(module)


def has_hooks(module: nn.Module) -> bool:
    return bool(
        module._forward_pre_hooks
        or module._forward_hooks
        or module._backward_pre_hooks
        or module._backward_hooks
    )


def bounded(x: Tensor) -> Tensor:
    """Each row of `x`, scaled down if need be so that no entry is beyond `LARGEST_ENTRY`."""
    # Mostly nothing is too large. On another device, asking would mean waiting for it.
    if x.is_cpu:
        least, greatest = x.detach().aminmax()
        if max(-float(least), float(greatest)) <= LARGEST_ENTRY:
            return x
    return x / (x.abs().amax(-1, keepdim=True) / LARGEST_ENTRY).clamp(min=1.0)


class LearnedVector(nn.Module):
    """A learned vector."""

    def __init__(self, width: int, scale: float = INITIAL_SCALE) -> None:
        super().__init__()
        self.vector = nn.Parameter(scale * torch.randn(width))

    def forward(self) -> Tensor:
        return self.vector


def positions(levels: Tensor, width: int) -> Tensor:
    """A fixed vector for each de Bruijn level, however high: waves of falling frequency.

    A variable's level is the count of variables outside it. The result is (len(levels), width),
    with sines in the even columns and cosines in the odd.
    """
    column = torch.arange(width, dtype=levels.dtype, device=levels.device)
    frequency = 2.0 * 100.0 ** (-column / width)
    return torch.sin(levels[:, None] * frequency + column % 2 * (torch.pi / 2))
