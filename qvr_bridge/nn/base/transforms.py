"""Living inside torch.compile, torch.func and gradient checkpointing.

Our code branches on terms and has autograd Functions of its own, which these tools cannot always
follow. `entry_point` keeps the compiler out, and the rest let code ask which tool it is running
under. Checkpointing here is torch's recomputing of a forward pass during the backward pass. DDP is
DistributedDataParallel.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import wraps
from typing import ParamSpec, TypeVar

import torch

from qvr_bridge.nn.base.distributed import agree_on_words

P = ParamSpec("P")
R = TypeVar("R")


def entry_point(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a call by which users' code enters ours.

    Its course depends on its terms, so torch.compile is kept out of it. That is put off until the
    compiler is in use, since `torch.compiler.disable` would import it, which takes a second.
    Under DDP, the first such call also makes the ranks agree on their words.
    """

    def agreed(*arguments: P.args, **named: P.kwargs) -> R:
        agree_on_words()
        return function(*arguments, **named)

    chosen = agreed  # until the compiler has been imported

    @wraps(function)
    def call(*arguments: P.args, **named: P.kwargs) -> R:
        nonlocal chosen
        if chosen is agreed and "torch._dynamo" in sys.modules:
            chosen = torch.compiler.disable(agreed)  # type: ignore[no-untyped-call]
        return chosen(*arguments, **named)

    return call


def transforming() -> bool:
    """Whether this runs within `torch.func.grad` or its like, where only plain operations work."""
    return torch._C._are_functorch_transforms_active()


def in_reentrant_checkpoint() -> bool:
    """Whether this runs within an autograd Function's `forward`, where no graph is recorded.

    torch switches off forward-mode gradients there, which a user's own `no_grad` does not.
    """
    is_off = not torch.is_grad_enabled() and not torch._C._is_fwd_grad_enabled()
    return is_off and not torch.is_inference_mode_enabled()


def in_backward() -> bool:
    """Whether a backward pass is running, as it is when a checkpoint repeats its calls."""
    return torch._C._current_graph_task_id() != -1


def never_recomputed() -> AbstractContextManager[None]:
    """A block whose tensors are kept for the gradient, even inside a checkpointed function."""
    if transforming():
        return nullcontext()
    # Checkpointing drops tensors through such hooks. The innermost pair wins, and this one keeps.
    return torch.autograd.graph.saved_tensors_hooks(torch.Tensor.detach, lambda tensor: tensor)
