"""What `kanlog-qvr train --resume` takes from a checkpoint, and when it refuses to go on.

A *checkpoint* is a folder with a model's weights. Its dictionary `training` has the run's state:

    settings              the command's options by name, such as "steps" and "seed"
    terms, validation     a digest of each file of terms (trees), to notice that one has changed
    step                  how many steps are done
    loss, log, ...        what the run needs to go on with its log

nn/ is imported inside functions, since it needs torch.
"""

from __future__ import annotations

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from logic.errors import KanlogError
from qvr_bridge.resolver.declarations import Declarations
from qvr_bridge.terms import Term

if TYPE_CHECKING:
    from qvr_bridge.nn.training.checkpoint import Checkpoint

#: A resumed run keeps these, since they decide which terms are held out and what is trained.
FIXED = ("encoder", "decoder", "seed", "held_out")


def resumed_settings(
    saved: Checkpoint, options: dict[str, Any], typed: Collection[str], folder: str
) -> dict[str, Any]:
    """The saved run's settings, changed by those of the options that the user has `typed`."""
    if "settings" not in saved.training:
        raise KanlogError("this checkpoint holds no training to resume", file=folder)
    # An older checkpoint lacks some settings. Those take today's defaults, and no validation file.
    settings = options | {"validation": None} | saved.training["settings"]
    for name in typed:
        if name in FIXED and options[name] != settings[name]:
            option = f"--{name.replace('_', '-')} {settings[name]}"
            raise KanlogError(f"this run was started with {option}", file=folder)
        if name == "validation" and not settings[name]:
            raise KanlogError("this run was started without --validation", file=folder)
        if name == "names":  # --set adds to the earlier names
            settings[name] = settings[name] | options[name]
        else:
            settings[name] = options[name]
    return dict(settings)


def check_new_files(saved: Checkpoint, settings: dict[str, Any], folder: Path) -> None:
    """Refuse to replace a log or a best checkpoint that the run has not written so far."""
    from qvr_bridge.nn.training.run import BEST, LOG

    earlier = saved.training["settings"]
    # Either option makes a run keep the weights that scored best, in a folder of their own.
    kept_a_best = earlier.get("validation") or earlier.get("patience")
    new_outputs = []
    if "log" not in saved.training:  # the oldest checkpoints have none
        new_outputs.append(LOG)
    if settings["patience"] and not kept_a_best:
        new_outputs.append(BEST)
    for name in new_outputs:
        # A folder with visible files, or a file.
        if any((folder / name).glob("[!.]*")) or (folder / name).is_file():
            cause = "the run would replace this, and did not write it"
            raise KanlogError(cause, file=str(folder / name), hint="move it away")


def digest(terms: list[Term]) -> str:
    return hashlib.sha256("\n".join(map(str, terms)).encode()).hexdigest()


def check_unchanged(
    saved: Checkpoint,
    declarations: Declarations,
    files: dict[str, str],
    digests: dict[str, str],
    folder: str,
) -> None:
    """Refuse to resume if the .qvr file or a file of terms differs from the saved run's.

    `files` and `digests` have the key "terms", and perhaps "validation".
    """
    changed = [files[key] for key, digest in digests.items() if saved.training[key] != digest]
    if saved.model.source != declarations.text:
        changed.insert(0, str(declarations.file))
    if changed:
        cause = f"{changed[0]} has changed since this checkpoint was made"
        raise KanlogError(cause, file=folder, hint="start afresh in another folder")
