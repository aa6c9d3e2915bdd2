"""The files of a checkpoint: an index, `checkpoint.json`, and the weights that it names.

The weights are a safetensors file. The index has a checksum of that and of itself, so that damage
is noticed. What else the index holds is up to checkpoint.py.

Each save writes a weights file of a new name, then replaces the index, and only then removes the
old weights. So a kill at any moment leaves one whole checkpoint. Writers take turns by a lock.
"""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from safetensors import SafetensorError
from safetensors import torch as safetensors
from torch import Tensor

from logic.errors import KanlogError
from logic.files import StrPath, read_text, replacing, writing

FORMAT_VERSION = 3
INDEX = "checkpoint.json"
_WEIGHTS = f"weights-{'[0-9a-f]' * 8}.safetensors"  # a glob pattern
_LOCK = ".checkpoint.lock"
SECONDS_FOR_A_SAVE = 60.0  # how long a save waits for another writer


def write_files(folder: StrPath, fields: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> None:
    """Replace the folder's checkpoint by these tensors, and an index with these fields."""
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    content = safetensors.save(plain)  # its save_file would leave files of its own when killed
    weights = f"weights-{os.urandom(4).hex()}.safetensors"
    index = {
        "format_version": FORMAT_VERSION,
        "weights": weights,
        "weights_crc32": zlib.crc32(content),
        **fields,
    }
    with claimed(folder, SECONDS_FOR_A_SAVE) as folder:
        with replacing(folder / weights) as scratch:
            scratch.write_bytes(content)
        with writing(folder / INDEX) as out:
            json.dump(index | {"crc32": _checksum(index)}, out, indent=1)
        _remove_files(folder, but=weights)


def read_files(folder: StrPath) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The index and the tensors, if both files are as they were saved."""
    path = Path(folder, INDEX)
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
            return read_files(folder)
        raise KanlogError(f"cannot read: {error.strerror}", file=str(faulty)) from None
    except (LookupError, RecursionError, SafetensorError, TypeError, ValueError):
        pass  # unreadable content is damage, as a wrong checksum is
    raise KanlogError("this file is damaged, or has changed since it was saved", file=str(faulty))


def _checksum(index: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(index, sort_keys=True).encode())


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
        lock = FileLock(Path(folder, _LOCK).resolve(), is_singleton=True).acquire(seconds)
    except Timeout:
        hint = "wait for it, or choose another folder"
        raise KanlogError("another run is writing here", file=str(folder), hint=hint) from None
    except OSError as error:
        raise KanlogError(f"cannot write: {error.strerror}", file=str(folder)) from None
    with lock:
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
