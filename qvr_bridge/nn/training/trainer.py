"""Training an encoder and a decoder on a list of terms, in steps that can be resumed exactly.

The encoder turns each term into a vector, and the decoder should give the term back. A step's
batch, random seed and learning rate all follow from the step's number, so the weights, the
optimizer's state and that number suffice to resume. The functions at the end prepare and inspect
the terms. An open data sort is one whose words the signature does not list.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
import torch
from torch import Tensor

from logic.errors import KanlogError
from qvr_bridge.checking.checker import Signature
from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.autoencoder import is_linear
from qvr_bridge.nn.base.batch import TermBatch, batch_of, in_runs
from qvr_bridge.nn.bodies.losses import Step
from qvr_bridge.nn.encoder.encoder import Encoder
from qvr_bridge.nn.model import Model, open_sorts
from qvr_bridge.nn.role_binding import RoleBindingEncoder
from qvr_bridge.terms import Term, Word, word_key

#: The learning rate rises over this share of the steps, but over no fewer steps than this.
WARM_UP_SHARE, SHORTEST_WARM_UP = 0.03, 10
LARGEST_GRADIENT = 1.0  # the norm to which a gradient is clipped
NODES_AT_ONCE = 2**17  # when terms are only inspected
LOG_EVERY = 100  # steps


@dataclass
class Settings:
    """How to train. `names` are given to the losses. The last three are for a `Run`."""

    encoder: str  # its name in the file
    decoder: str | None
    steps: int
    batch_size: int
    learning_rate: float
    seed: int
    held_out: float  # the share of the distinct terms that is not trained on
    names: dict[str, float] = field(default_factory=dict)
    every: int = LOG_EVERY  # steps between lines of the log
    validation: str | None = None  # a file of terms
    patience: int | None = None  # stop after so many validation scores with no new best


def default_learning_rate(encoder: Encoder) -> float:
    """Adam moves every weight about as far, so a wider matrix needs a lower rate. Tables do not."""
    if isinstance(encoder, RoleBindingEncoder):
        return 0.01
    return min(0.01, (0.2 if is_linear(encoder) else 0.4) / max(encoder.widths.values()))


class Trainer:
    """Minimises the file's losses, averaged over a batch, with Adam and a cosine schedule.

    Losses see each example as `term` and `input`. If no loss calls the decoder, -log_prob of
    reconstruction is added.
    """

    def __init__(self, model: Model, terms: Sequence[Term], settings: Settings, step: int = 0):
        self.model = model
        self.terms = terms
        self.settings = settings
        self.step = step
        self.encoder = model.encoders[settings.encoder]
        self.decoder = None if settings.decoder is None else model.decoders[settings.decoder]
        losses = model.all_losses
        # Whether the trainer adds the loss of reconstruction, and whether it calls the pair itself.
        self._reconstructs = self.decoder is not None and not any(
            settings.decoder in loss.body.mentions for loss in losses.entries
        )
        self._calls = self._reconstructs or bool(
            losses.by_attachment("encoder", settings.encoder)
            or (settings.decoder and losses.by_attachment("decoder", settings.decoder))
        )
        parameters = list(model.parameters())
        if not parameters:
            raise KanlogError("nothing to train: the file has no learned part")
        fused = parameters[0].device.type in ("cpu", "cuda")
        self.optimizer = torch.optim.Adam(parameters, fused=fused)
        self._epoch, self._order = -1, np.arange(0)  # the last epoch, and its shuffle of the terms

    def advance(self) -> float:
        """Take one step, and return its loss. It depends only on the weights and its number."""
        settings = self.settings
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
        warm = min(1.0, (self.step + 1) / max(WARM_UP_SHARE * settings.steps, SHORTEST_WARM_UP))
        cool = (1 + math.cos(math.pi * self.step / settings.steps)) / 2
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * warm * cool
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
        parameters = dict(self.model.named_parameters())
        for path, value in state.items():
            name, _, key = path.rpartition("/")
            self.optimizer.state[parameters[name]][key] = value.to(
                parameters[name].device, copy=True
            )

    def _batch(self) -> list[Term]:
        """This step's terms. Those left over at the end of an epoch's shuffle are skipped."""
        size = min(self.settings.batch_size, len(self.terms))
        epoch, place = divmod(self.step, len(self.terms) // size)
        if epoch != self._epoch:
            random = np.random.default_rng([self.settings.seed, epoch])
            self._epoch, self._order = epoch, random.permutation(len(self.terms))
        return [self.terms[n] for n in self._order[place * size : (place + 1) * size].tolist()]

    def _loss(self, terms: list[Term]) -> Tensor:
        """The mean loss of a batch. Within a `Step`, each call adds the losses attached to it."""
        extra: Tensor | float = 0.0
        each = {"term": terms, "input": terms}
        with Step(self.model.all_losses, self.settings.names, each) as step:
            if self._calls:
                codes = self.encoder(terms)
                if self.decoder is not None:
                    scores = self.decoder.log_prob(terms, codes)
                    extra = -scores.sum() if self._reconstructs else 0.0
        return (step.total + extra) / len(terms)


def split(
    signature: Signature, terms: Sequence[Term], share: float, seed: int
) -> tuple[list[Term], list[Term]]:
    """Terms to train on, and a share of the distinct terms held out with all their copies."""
    flats = signature.checker.check(terms)  # equal just when the terms are, and quicker to compare
    distinct = dict(zip(flats, terms, strict=True))
    is_held = np.random.default_rng(seed).permutation(len(distinct)) < int(share * len(distinct))
    held = dict(compress(distinct.items(), is_held))
    training = [term for term, flat in zip(terms, flats, strict=True) if flat not in held]
    return training, list(held.values())


def open_vocabularies(signature: Signature, terms: Sequence[Term]) -> dict[str, list[Word]]:
    """The words that these terms use, for each open data sort that they use, in a fixed order."""
    used: dict[str, dict[Hashable, Word]] = {sort: {} for sort in open_sorts(signature)}
    if not used:
        return {}
    for batch in _batches(signature, terms):
        for leaves in batch.words():
            if leaves.sort in used:
                used[leaves.sort] |= {word_key(word): word for word in leaves.words}
    return {
        sort: [words[key] for key in sorted(words, key=str)]
        for sort, words in used.items()
        if words
    }


def unseen_words(encoder: Encoder, terms: Sequence[Term]) -> int:
    """How many of the terms' words have no row in the encoder."""
    return sum(
        int((encoder.embeddings[sort].rows(words, grow=False) == NONE).sum())
        for sort, words in open_vocabularies(encoder.signature, terms).items()
    )


def depths(signature: Signature, terms: Sequence[Term]) -> list[int]:
    """The depth that a decoder needs for each term."""
    return [
        depth
        for batch in _batches(signature, terms)
        # Each term's deepest node of an object sort. Words and indices do not count.
        for depth in np.maximum.reduceat(
            batch.depth * batch.of_kind("object"), batch.roots
        ).tolist()
    ]


def _batches(signature: Signature, terms: Sequence[Term]) -> Iterator[TermBatch]:
    for some in in_runs(signature, terms, NODES_AT_ONCE):
        yield batch_of(signature, some, signature.sort().name)
