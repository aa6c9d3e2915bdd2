"""What torch's tools expect of a module: a device, and a state with no shared tensors.

`Placed` knows its device. `Declared` drops the second names of shared tensors when its state is
taken, and puts them back before it is loaded. `Borrowed` lets a decoder use its encoder's weights
without owning them.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor, nn

from logic.errors import KanlogError

M = TypeVar("M", bound=nn.Module)


class Placed(nn.Module):
    """A module that knows its device and its floating-point type, even with no parameter."""

    #: An empty tensor that moves with the module. New tensors are made like it.
    like: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("like", torch.empty(0), persistent=False)


class Declared(Placed):
    """A model, or one of its declarations: a module that users save and load.

    A layer that several rules share is in its state only once, under its first name, because
    safetensors refuses two names for one tensor.
    """

    #: Whether it was loaded from a checkpoint of format 1 or 2: see training/old_networks.py.
    has_old_networks = False

    def __init__(self) -> None:
        super().__init__()
        self._register_state_dict_hook(_drop_second_names)  # type: ignore[no-untyped-call]
        self.register_load_state_dict_post_hook(_follow_the_weights)  # type: ignore[no-untyped-call]

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *rest: Any) -> None:
        for second, first in _second_names(self, prefix):
            if first in state:
                state.setdefault(second, state[first])
        super()._load_from_state_dict(state, prefix, *rest)


def _second_names(module: nn.Module, prefix: str) -> Iterator[tuple[str, str]]:
    """Each later name that an entry of the module's state has, with its first name."""
    # By the identity of a tensor, or of a module's extra state.
    first_names: dict[object, str] = {}
    # A state's prefix ends in a dot, which `named_modules` adds itself.
    for path, part in module.named_modules(prefix=prefix[:-1], remove_duplicate=False):
        tensors = {**part._parameters, **part._buffers}
        entries: dict[str, object] = {n: id(t) for n, t in tensors.items() if t is not None}
        for name in part._non_persistent_buffers_set:
            entries.pop(name, None)
        if type(part).get_extra_state is not nn.Module.get_extra_state:
            entries["_extra_state"] = (id(part), "extra state")
        for name, identity in entries.items():
            full_name = f"{path}.{name}" if path else name
            if first_names.setdefault(identity, full_name) != full_name:
                yield full_name, first_names[identity]


def _drop_second_names(module: nn.Module, state: dict[str, Any], prefix: str, _: object) -> None:
    for second, _first in _second_names(module, prefix):
        state.pop(second, None)


def _follow_the_weights(module: nn.Module, _: object) -> None:
    """`load_state_dict(assign=True)` replaces the weights, perhaps on `meta`, but not `like`."""
    weights = (weight for weight in module.parameters() if weight.is_floating_point())
    weight = next(weights, None)
    for part in module.modules():
        if isinstance(part, Placed):
            if weight is not None:
                part.like = weight.new_empty(0)
            elif part.like.is_meta:
                part.like = torch.empty_like(part.like, device="cpu")


class Borrowed(Generic[M]):
    """A reference to a module that another one owns, so that torch does not count it twice."""

    def __init__(self, module: M) -> None:
        self.module = module


def borrowed_modules(module: nn.Module) -> Iterator[tuple[str, nn.Module]]:
    """Whatever the module's parts borrow, each with the name that it would have as a part."""
    for path, part in module.named_modules():
        for name, value in vars(part).items():
            if isinstance(value, Borrowed):
                yield f"{path}.{name}".lstrip("."), value.module


@contextmanager
def evaluation_mode(module: nn.Module) -> Iterator[None]:
    """A block within which the module is in evaluation mode. Each part then gets its mode back."""
    in_training = [part for part in module.modules() if part.training]
    module.eval()
    try:
        yield
    finally:
        for part in in_training:
            part.training = True


def usable_device(name: str) -> torch.device:
    """The device of this name, if it can compute."""
    try:
        torch.ones(1, device=name).item()
    except (AssertionError, ImportError, RuntimeError) as error:
        reason = str(error).partition("\n")[0].partition(". ")[0]
        raise KanlogError(f"cannot use the device {name}: {reason}", hint="try cpu") from None
    return torch.device(name)
