"""Training an encoder and a decoder on a list of terms, in steps that can be resumed exactly.

The encoder turns each term into a vector, and the decoder should give the term back. A step's
batch, random seed and learning rate all follow from the step's number, so the weights, the
optimizer's state and that number suffice to resume.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from logic.errors import KanlogError
from qvr_bridge.nn.autoencoder import is_linear
from qvr_bridge.nn.bodies.losses import Step
from qvr_bridge.nn.encoder.encoder import Encoder
from qvr_bridge.nn.model import Model
from qvr_bridge.nn.role_binding import RoleBindingEncoder
from qvr_bridge.terms import Term

#: The learning rate rises over this share of the steps, but over no fewer steps than this.
WARM_UP_SHARE, SHORTEST_WARM_UP = 0.03, 10
LARGEST_GRADIENT = 1.0  # the norm to which a gradient is clipped
LOG_EVERY = 100  # steps


@dataclass
class Settings:
    """How to train. The last three settings are for the log that a `Run` keeps."""

    encoder: str  # its name in the file
    decoder: str | None
    steps: int
    batch_size: int
    learning_rate: float
    seed: int
    held_out: float  # the share of the distinct terms that is not trained on
    names: dict[str, float] = field(default_factory=dict)  # numbers that the losses can read
    every: int = LOG_EVERY  # steps between lines of the log
    validation: str | None = None  # a file of terms
    patience: int | None = None  # stop after so many validation scores with no new best


def default_learning_rate(encoder: Encoder) -> float:
    """A rate that falls with the encoder's width, since Adam moves every weight about as far.

    A role-binding encoder learns only tables of vectors and no matrix, so its width does not count.
    """
    if isinstance(encoder, RoleBindingEncoder):
        return 0.01
    rate_times_width = 0.2 if is_linear(encoder) else 0.4
    return min(0.01, rate_times_width / max(encoder.widths.values()))


class Trainer:
    """Minimises the file's losses, averaged over a batch, with Adam and a cosine schedule.

    Losses see each example as `term` and `input`. If no loss calls the decoder, -log_prob of
    reconstruction is added.
    """

    def __init__(
        self, model: Model, terms: Sequence[Term], settings: Settings, step: int = 0
    ) -> None:
        self.model = model
        self.terms = terms
        self.settings = settings
        self.step = step
        self.encoder = model.encoders[settings.encoder]
        self.decoder = None if settings.decoder is None else model.decoders[settings.decoder]
        losses = model.all_losses
        a_loss_calls_decoder = any(
            settings.decoder in loss.body.mentions for loss in losses.entries
        )
        self._adds_reconstruction = self.decoder is not None and not a_loss_calls_decoder
        # A loss that is attached to the encoder or the decoder counts only if that is called.
        attached = losses.by_attachment("encoder", settings.encoder)
        if settings.decoder is not None:
            attached += losses.by_attachment("decoder", settings.decoder)
        self._calls_pair = self._adds_reconstruction or bool(attached)
        parameters = list(model.parameters())
        if not parameters:
            raise KanlogError("nothing to train: the file has no learned part")
        fused = parameters[0].device.type in ("cpu", "cuda")
        self.optimizer = torch.optim.Adam(parameters, fused=fused)
        self._epoch, self._order = -1, np.arange(0)  # the last epoch, and its shuffle of the terms

    def advance(self) -> float:
        """Take one step, and return its loss. Its batch and noise follow from its number."""
        settings = self.settings
        # Neighbouring seeds are set far apart, so that their steps do not share noise.
        torch.manual_seed(settings.seed * 1_000_003 % 2**62 + self.step)
        self.model.train()
        self.model.zero_grad()
        loss = self._loss(self._batch())
        if not loss.requires_grad:
            raise KanlogError("nothing to train: add a decoder, or a loss that uses the encoder")
        loss.backward()  # type: ignore[no-untyped-call]
        norm = torch.nn.utils.clip_grad_norm_(
            self.model.parameters(), LARGEST_GRADIENT, foreach=True
        )
        if not (loss + norm).isfinite():
            raise KanlogError(
                f"the loss or its gradient is not finite at step {self.step + 1}",
                hint="lower the learning rate, and check that the decoder can produce every term",
            )
        self.optimizer.param_groups[0]["lr"] = self._learning_rate()
        self.optimizer.step()
        self.step += 1
        return loss.item()

    @torch.no_grad()
    def mean_loss(self, terms: Sequence[Term]) -> float:
        """The loss on other terms, in evaluation mode. Any noise is the same each time."""
        torch.manual_seed(self.settings.seed)
        self.model.eval()
        size = self.settings.batch_size
        batches = (list(terms[start : start + size]) for start in range(0, len(terms), size))
        return sum(self._loss(batch).item() * len(batch) for batch in batches) / len(terms)

    def optimizer_state(self) -> dict[str, Tensor]:
        """Adam's tensors, under names of the form PARAMETER/KEY."""
        return {
            f"{name}/{key}": value
            for name, parameter in self.model.named_parameters()
            for key, value in self.optimizer.state.get(parameter, {}).items()
        }

    def restore_optimizer(self, state: Mapping[str, Tensor]) -> None:
        """The inverse of `optimizer_state`."""
        parameters = dict(self.model.named_parameters())
        for path, value in state.items():
            name, _, key = path.rpartition("/")
            parameter = parameters[name]
            self.optimizer.state[parameter][key] = value.to(parameter.device, copy=True)

    def _learning_rate(self) -> float:
        """This step's rate, which rises in a line and then falls to 0 along a cosine."""
        steps = self.settings.steps
        warm_up = min(1.0, (self.step + 1) / max(WARM_UP_SHARE * steps, SHORTEST_WARM_UP))
        decay = (1 + math.cos(math.pi * self.step / steps)) / 2
        return self.settings.learning_rate * warm_up * decay

    def _batch(self) -> list[Term]:
        """This step's terms. Those left over at the end of an epoch's shuffle are skipped."""
        size = min(self.settings.batch_size, len(self.terms))
        epoch, batch_number = divmod(self.step, len(self.terms) // size)
        if epoch != self._epoch:
            random = np.random.default_rng([self.settings.seed, epoch])
            self._epoch, self._order = epoch, random.permutation(len(self.terms))
        places = self._order[batch_number * size : (batch_number + 1) * size]
        return [self.terms[place] for place in places.tolist()]

    def _loss(self, terms: list[Term]) -> Tensor:
        """The mean loss of a batch. Within a `Step`, each call adds the losses attached to it."""
        reconstruction: Tensor | float = 0.0
        each = {"term": terms, "input": terms}
        with Step(self.model.all_losses, self.settings.names, each) as step:
            if self._calls_pair:
                codes = self.encoder(terms)
                if self.decoder is not None:
                    scores = self.decoder.log_prob(terms, codes)
                    if self._adds_reconstruction:
                        reconstruction = -scores.sum()
        return (step.total + reconstruction) / len(terms)
