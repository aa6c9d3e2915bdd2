"""Living inside DistributedDataParallel, with its default options.

DDP assumes that every step gives every parameter a gradient, and that a row of a table means the
same on all ranks. But a batch uses only some of the rules, and ranks meet different words.

So `with_every_parameter` sends zeros to the parameters that a step left unused, and
`agree_on_words` checks once that all ranks (processes) number their words alike, and then stops the
tables from growing.
"""

from __future__ import annotations

import hashlib
import json
from typing import Any
from weakref import WeakSet

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from logic.errors import KanlogError

HOW_TO_SHARE_WORDS = (
    "give every rank the same words before wrapping the model: load it with vocabularies=,\n"
    "or call it once on all the training data, in training mode and in one order"
)


#: The wrappers whose ranks are known to number their words alike.
_agreed = WeakSet[DistributedDataParallel]()


class GrowingTable(nn.Module):
    """A module that may give a new word a row of its parameters."""

    is_open = True  # whether it expects new words
    is_distributed = False  # once it has run under DDP, it must refuse them

    def numbered_words(self) -> list[str]:
        """The words that have rows, in the order of their rows."""
        raise NotImplementedError


def _running_wrapper() -> DistributedDataParallel | None:
    """The DDP module within whose `forward` this runs, if any."""
    return DistributedDataParallel._active_ddp_module


def agree_on_words() -> None:
    """On a wrapper's first step, close its open tables, and check that all ranks have the same.

    This waits for the other ranks, so it must not depend on what this rank's batch holds.
    """
    wrapper = _running_wrapper()
    if wrapper is None or wrapper in _agreed:
        return
    tables = [m for m in wrapper.modules() if isinstance(m, GrowingTable) and m.is_open]
    if tables:
        words = json.dumps([table.numbered_words() for table in tables])
        group = wrapper.process_group
        digests: list[str | None] = [None] * distributed.get_world_size(group)
        distributed.all_gather_object(digests, hashlib.sha256(words.encode()).hexdigest(), group)
        if len(set(digests)) > 1:
            cause = "the ranks have given the rows of an open vocabulary to different words"
            raise KanlogError(cause, hint=HOW_TO_SHARE_WORDS)
    for table in tables:
        table.is_distributed = True
    _agreed.add(wrapper)


class _ZeroGradients(torch.autograd.Function):
    """The identity, which also sends a gradient of zeros to each of the parameters."""

    @staticmethod
    def forward(ctx: Any, result: Tensor, *parameters: Tensor) -> Tensor:
        ctx.parameters = parameters
        return result.clone()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, ...]:
        return gradient, *map(torch.zeros_like, ctx.parameters)


def with_every_parameter(module: nn.Module, result: Tensor) -> Tensor:
    """A module's result. Under DDP it now depends on the parameters that it did not use, too."""
    wrapper = _running_wrapper()
    if wrapper is None or wrapper.find_unused_parameters or not torch.is_grad_enabled():
        return result
    parameters = [parameter for parameter in module.parameters() if parameter.requires_grad]
    tied: Tensor = _ZeroGradients.apply(result, *parameters)  # type: ignore[no-untyped-call]
    return tied
