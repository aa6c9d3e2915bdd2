"""Checkpoints: a folder with `checkpoint.json` and the safetensors file that it names.

The JSON file is the index. It has the recipe from which the model is built again (its .qvr source
and vocabularies), the trainer's state, and a checksum of itself and of the weights.

Each save writes a weights file of a new name, then replaces the JSON file, and only then removes
the old weights. So a kill at any moment leaves one whole checkpoint. Writers take turns by a lock.

Format 1 kept vocabularies under "tables", and lacked empty blocks and the caller's parameters.
Formats 1 and 2 had other default networks, which old_networks.py restores.
"""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import torch
from filelock import FileLock, Timeout
from safetensors import SafetensorError
from safetensors import torch as safetensors
from torch import Tensor, nn

from logic.errors import KanlogError
from logic.files import StrPath, read_text, replacing, writing
from qvr_bridge.nn.base.modules import borrowed_modules
from qvr_bridge.nn.model import Model
from qvr_bridge.nn.training.old_networks import (
    load_borrowed,
    names_of_old_networks,
    restore_old_networks,
)
from qvr_bridge.resolver import resolve
from qvr_bridge.terms import Word

FORMAT_VERSION = 3
INDEX = "checkpoint.json"
_WEIGHTS = f"weights-{'[0-9a-f]' * 8}.safetensors"  # a glob pattern
_OPTIMIZER = "optimizer/"  # starts the names of the optimizer's tensors in the weights file
_LOCK = ".checkpoint.lock"
SECONDS_FOR_A_SAVE = 60.0  # how long a save waits for another writer


class Checkpoint(NamedTuple):
    """A model, and what a trainer needs in order to go on with it."""

    model: Any  # a Model, unless the caller gave another module
    training: Mapping[str, Any] = {}  # JSON: settings, step, log and so on
    optimizer: Mapping[str, Tensor] = {}  # its state, by name

    def save(self, folder: StrPath) -> None:
        parts = set(self.model.modules())
        if any(borrowed not in parts for _, borrowed in borrowed_modules(self.model)):
            cause = "a decoder with `inverts=` has no weights but its encoder's"
            raise KanlogError(cause, hint="save a module that holds both, such as the model")
        tensors = {_OPTIMIZER + name: tensor for name, tensor in self.optimizer.items()}
        # `tables` is the state that is no tensor. `tied` maps each later name of a tensor to its
        # first, since safetensors refuses to store one tensor twice.
        tables, tied = {}, {}
        first_name: dict[int, str] = {}
        for name, value in self.model.state_dict(keep_vars=True).items():
            if not isinstance(value, Tensor):  # the extra state of a caller's layer
                tables[name] = value
            elif first_name.setdefault(id(value), name) == name:
                tensors[name] = value
            else:
                tied[name] = first_name[id(value)]
        plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
        content = safetensors.save(plain)  # its save_file would leave files of its own when killed
        weights = f"weights-{os.urandom(4).hex()}.safetensors"
        index = {
            "format_version": FORMAT_VERSION,
            **(_recipe(self.model) if isinstance(self.model, Model) else {}),
            "weights": weights,
            "weights_crc32": zlib.crc32(content),
            "old_networks": names_of_old_networks(self.model),
            "tied": tied,
            "tables": tables,
            "training": dict(self.training),
        }
        with claimed(folder, SECONDS_FOR_A_SAVE) as folder:
            with replacing(folder / weights) as scratch:
                scratch.write_bytes(content)
            with writing(folder / INDEX) as out:
                json.dump(index | {"crc32": _checksum(index)}, out, indent=1)
            _remove_files(folder, but=weights)

    @classmethod
    def read(
        cls,
        folder: StrPath,
        layers: Mapping[str, object] | None = None,
        into: nn.Module | None = None,
    ) -> Checkpoint:
        """The checkpoint in a folder. Its weights go `into` a module, or else into a new model.

        `layers` are the caller's values that the model's source names.
        """
        index, tensors = _verified(Path(folder, INDEX))
        model = _built(index, folder, layers) if into is None else into
        is_old = index["format_version"] < 3
        with torch.random.fork_rng([]):  # the weights drawn here are thrown away
            # None means all parts. A newer checkpoint names those that came from an old one.
            restore_old_networks(model, None if is_old else index["old_networks"])
        optimizer = {
            name.removeprefix(_OPTIMIZER): tensors.pop(name)
            for name in list(tensors)
            if name.startswith(_OPTIMIZER)
        }
        # A model that was saved in one floating-point type comes back in it.
        dtypes = {tensor.dtype for tensor in tensors.values() if tensor.is_floating_point()}
        if len(dtypes) == 1 and into is None:
            model.to(dtypes.pop())
        tied = {name: tensors[first] for name, first in index["tied"].items()}
        if index["format_version"] == 1:
            for name, parameter in model.named_parameters(remove_duplicate=False):
                if ".supplied." in name and ".members." in name:  # the caller's, which it lacks
                    tensors.setdefault(name, parameter)
        try:
            state = tensors | tied | index["tables"]
            if is_old:
                load_borrowed(model, state)
            model.load_state_dict(state)
        except RuntimeError as error:
            cause = "the weights do not fit the model: " + " ".join(str(error).split())[:300]
            hint = "give it the layers and the factories that it was saved with"
            raise KanlogError(cause, file=str(folder), hint=hint) from None
        return cls(model, index["training"], optimizer)


def _recipe(model: Model) -> dict[str, Any]:
    """What `_built` needs in order to make this model again."""
    vocabularies = {sort: _as_json(words) for sort, words in model.vocabularies.items()}
    return {"source": model.source, "left_out": model.left_out, "vocabularies": vocabularies}


def _built(index: dict[str, Any], folder: StrPath, layers: Mapping[str, object] | None) -> Model:
    if "source" not in index:
        hint = "make it again as before, and call load_checkpoint(FOLDER, into=module)"
        raise KanlogError("this module has no .qvr source", file=str(folder), hint=hint)
    declarations = resolve(index["source"], f"the source in {folder}", names=layers or ())
    vocabularies = {sort: _as_words(words) for sort, words in index["vocabularies"].items()}
    with torch.random.fork_rng([]):  # the weights drawn here are thrown away
        return Model(declarations, vocabularies, layers, index["left_out"])


def _verified(path: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The index and the tensors, if both files are as they were saved."""
    if not path.is_file():
        hint = "give a folder that `kanlog-qvr train -o` has written"
        raise KanlogError(f"there is no {INDEX} here", file=str(path.parent), hint=hint)
    text, faulty = read_text(path), path  # `faulty` is the file that an error would blame
    try:
        index = json.loads(text)
        if index["format_version"] > FORMAT_VERSION:
            cause = f"this checkpoint has the newer format {index['format_version']}"
            raise KanlogError(cause, file=str(path), hint="upgrade kanlog")
        if index.pop("crc32") == _checksum(index):
            faulty = path.with_name(index["weights"])
            content = faulty.read_bytes()  # not mapped, since Windows could then not delete it
            if zlib.crc32(content) == index["weights_crc32"]:
                return index, safetensors.load(content)
    except OSError as error:
        if read_text(path) != text:  # a save has come between
            return _verified(path)
        raise KanlogError(f"cannot read: {error.strerror}", file=str(faulty)) from None
    except (LookupError, RecursionError, SafetensorError, TypeError, ValueError):
        pass
    raise KanlogError("this file is damaged, or has changed since it was saved", file=str(faulty))


def _checksum(index: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(index, sort_keys=True).encode())


def save_checkpoint(model: nn.Module, folder: StrPath) -> None:
    """Write a model's source, vocabularies and weights, in place of any checkpoint there.

    A module that `load` did not give has no source, so only its state is written.
    """
    Checkpoint(model).save(folder)


def load_checkpoint(
    folder: StrPath, *, layers: Mapping[str, object] | None = None, into: nn.Module | None = None
) -> Any:
    """The model in a folder, on the CPU and in evaluation mode. `layers` is as for `loads`.

    With `into`, that module gets the weights, and is returned in evaluation mode.
    """
    return Checkpoint.read(folder, layers, into).model.eval()


@contextmanager
def claimed(folder: StrPath, seconds: float = 0.0) -> Iterator[Path]:
    """Make a folder, and keep other writers out of it. Wait so long for one that is at work.

    The lock is re-entrant, so a run that has claimed its folder can still save there.
    """
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KanlogError(f"cannot make this folder: {error.strerror}", file=str(folder)) from None
    try:
        held = FileLock(Path(folder, _LOCK).resolve(), is_singleton=True).acquire(seconds)
    except Timeout:
        hint = "wait for it, or choose another folder"
        raise KanlogError("another run is writing here", file=str(folder), hint=hint) from None
    except OSError as error:
        raise KanlogError(f"cannot write: {error.strerror}", file=str(folder)) from None
    with held:
        yield Path(folder)


def remove_checkpoint(folder: Path) -> None:
    """Delete a checkpoint's own files, if there is one."""
    if (folder / INDEX).exists():
        with claimed(folder):
            (folder / INDEX).unlink()
            _remove_files(folder)


def _remove_files(folder: Path, but: str = "") -> None:
    """Delete the weights files `but` one, and the scratch files that killed saves have left."""
    for pattern in (_WEIGHTS, f".{_WEIGHTS}.*.part", f".{INDEX}.*.part"):
        for old in set(folder.glob(pattern)) - {folder / but}:
            with suppress(OSError):  # Windows keeps a file that is being read; the next save tries
                old.unlink()


def _as_json(words: Iterable[Word]) -> list[Any]:
    return [{"bytes": word.hex()} if isinstance(word, bytes) else word for word in words]


def _as_words(values: Iterable[Any]) -> list[Word]:
    return [bytes.fromhex(value["bytes"]) if isinstance(value, dict) else value for value in values]
