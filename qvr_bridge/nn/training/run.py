"""A training run in its folder: the latest checkpoint, the best one, and the log.

The folder holds the latest checkpoint and `log.jsonl`. Its subfolder `best` holds the checkpoint
with the least validation loss. A line of the log has the step, the learning rate, the mean loss
since the line before, and any validation scores. Each checkpoint keeps the log too, so that a
resumed run goes on as if it had never stopped.
"""

from __future__ import annotations

import json
import math
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

from logic.files import writing
from qvr_bridge.nn.training.checkpoint import Checkpoint
from qvr_bridge.nn.training.checkpoint_files import remove_checkpoint
from qvr_bridge.nn.training.codes import exact_share
from qvr_bridge.nn.training.trainer import Trainer
from qvr_bridge.terms import Term

LOG, BEST = "log.jsonl", "best"
RECENT_STEPS = 20  # the loss shown is their mean

LogLine = dict[str, Any]


class Run:
    """Steps of a trainer, with a line of the log now and then.

    `state` is the `training` record of the checkpoint to resume, or that of a new run. Whatever
    entries of it this class does not know are saved again as they are.

    The `validation` terms are scored for each line if the settings name a file or a patience.
    """

    def __init__(
        self, trainer: Trainer, validation: Sequence[Term], folder: Path, state: Mapping[str, Any]
    ) -> None:
        self.trainer = trainer
        self.validation = validation
        self.folder = folder
        self.log: list[LogLine] = list(state.get("log", ()))
        self._state = state
        self._is_new = trainer.step == 0  # and so replaces whatever run was in the folder
        # The losses of the steps since the last line of the log, and those of the last few steps.
        self._unlogged: list[float] = list(state.get("unlogged", ()))
        self._recent = deque[float](state.get("recent", ()), RECENT_STEPS)

    @property
    def loss(self) -> float:
        """The mean loss of the last few steps."""
        if not self._recent:  # no step yet, or a checkpoint that kept only this mean
            return float(self._state.get("loss", math.nan))
        return fmean(self._recent)

    @property
    def best(self) -> LogLine | None:
        """The first line with the least validation loss."""
        scored = (line for line in self.log if line.get("validation_loss") is not None)
        return min(scored, key=lambda line: line["validation_loss"], default=None)

    @property
    def has_stalled(self) -> bool:
        """Whether as many scores as the patience allows have come after the best."""
        patience, best = self.trainer.settings.patience, self.best
        if not patience or best is None:
            return False
        return best not in self.log[-patience:]

    def advance(self) -> LogLine | None:
        """Take a step, and return the line of the log if it has one."""
        loss = self.trainer.advance()
        self._unlogged.append(loss)
        self._recent.append(loss)
        step, settings = self.trainer.step, self.trainer.settings
        line_is_due = step % settings.every == 0 or step >= settings.steps
        if not line_is_due:
            return None
        line = self._log_line()
        self.log.append(line)
        self._unlogged = []
        if line is self.best:
            self._checkpoint().save(self.folder / BEST)
        return line

    def _log_line(self) -> LogLine:
        trainer = self.trainer
        rate = trainer.optimizer.param_groups[0]["lr"]
        line: LogLine = {"step": trainer.step, "learning_rate": rate, "loss": fmean(self._unlogged)}
        if trainer.settings.validation or trainer.settings.patience:
            loss = trainer.mean_loss(self.validation)
            line["validation_loss"] = loss if math.isfinite(loss) else None  # JSON has no inf
            line["validation_exact"] = self.exact_share()
        return line

    def exact_share(self) -> float | None:
        """The share of the validation terms that greedy decoding gives back, if it can be told."""
        trainer = self.trainer
        if not self.validation or trainer.decoder is None:
            return None
        trainer.model.eval()
        return exact_share(trainer.encoder, trainer.decoder, self.validation)

    def save(self) -> None:
        """Write the latest checkpoint and the log, and remove an earlier run's `best`."""
        self._checkpoint().save(self.folder)
        if self._is_new and self.best is None:
            remove_checkpoint(self.folder / BEST)
        with writing(self.folder / LOG) as out:
            out.writelines(f"{json.dumps(line)}\n" for line in self.log)

    def _checkpoint(self) -> Checkpoint:
        trainer = self.trainer
        state = {
            **self._state,
            "settings": asdict(trainer.settings),
            "step": trainer.step,
            "loss": self.loss,
            "log": self.log,
            "unlogged": self._unlogged,
            "recent": list(self._recent),
        }
        return Checkpoint(trainer.model, state, trainer.optimizer_state())
