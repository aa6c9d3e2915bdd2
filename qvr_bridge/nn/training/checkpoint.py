"""Saving a model in a folder, and building it again from there.

checkpoint_files.py writes and verifies the folder's two files: tensors by name, and a JSON *index*.
This file says what goes in them. The index has:

    source, vocabularies, left_out    the .qvr text and the arguments from which a `Model` is built
    tied            for a tensor with several names, the first name of each later one
    tables          the entries of the model's state that are no tensors
    old_networks    the parts that keep the networks of an earlier format
    training        whatever a trainer needs in order to go on

Format 1 kept vocabularies under "tables", and lacked empty blocks and the caller's parameters.
Formats 1 and 2 had other default networks, which old_networks.py restores.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from logic.errors import KanlogError
from logic.files import StrPath
from qvr_bridge.nn.base.modules import borrowed_modules
from qvr_bridge.nn.model import Model
from qvr_bridge.nn.training.checkpoint_files import read_files, write_files
from qvr_bridge.nn.training.old_networks import (
    load_borrowed,
    names_of_old_networks,
    restore_old_networks,
)
from qvr_bridge.resolver import resolve
from qvr_bridge.terms import Word, plain_word

_OPTIMIZER = "optimizer/"  # starts the names of the optimizer's tensors, among the model's


class Checkpoint(NamedTuple):
    """A model, and what a trainer needs in order to go on with it."""

    model: Any  # a Model, unless the caller gave another module
    training: Mapping[str, Any] = {}  # JSON: settings, step, log and so on
    optimizer: Mapping[str, Tensor] = {}  # its state, by name

    def save(self, folder: StrPath) -> None:
        parts = set(self.model.modules())
        # A borrowed module is one that a part uses and another owns, so it is saved with its owner.
        if any(borrowed not in parts for _, borrowed in borrowed_modules(self.model)):
            cause = "a decoder with `inverts=` has no weights but its encoder's"
            raise KanlogError(cause, hint="save a module that holds both, such as the model")
        state = _StoredState.of(self.model)
        fields = {
            **(_recipe(self.model) if isinstance(self.model, Model) else {}),
            "old_networks": names_of_old_networks(self.model),
            "tied": state.tied,
            "tables": state.tables,
            "training": dict(self.training),
        }
        optimizer = {_OPTIMIZER + name: tensor for name, tensor in self.optimizer.items()}
        write_files(folder, fields, optimizer | state.tensors)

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
        index, tensors = read_files(folder)
        optimizer = {
            name.removeprefix(_OPTIMIZER): tensors.pop(name)
            for name in list(tensors)
            if name.startswith(_OPTIMIZER)
        }
        model = _built(index, folder, layers) if into is None else into
        with torch.random.fork_rng([]):  # the weights drawn here are thrown away
            # None means all parts. A newer checkpoint names those that came from an old one.
            is_old = index["format_version"] < 3
            restore_old_networks(model, None if is_old else index["old_networks"])
        # A model that was saved in one floating-point type comes back in it.
        dtypes = {tensor.dtype for tensor in tensors.values() if tensor.is_floating_point()}
        if len(dtypes) == 1 and into is None:
            model.to(dtypes.pop())
        try:
            state = _StoredState(tensors, index["tied"], index["tables"])
            state.load_into(model, index["format_version"])
        except RuntimeError as error:
            cause = "the weights do not fit the model: " + " ".join(str(error).split())[:300]
            hint = "give it the layers and the factories that it was saved with"
            raise KanlogError(cause, file=str(folder), hint=hint) from None
        return cls(model, index["training"], optimizer)


class _StoredState(NamedTuple):
    """A module's `state_dict`, split up since safetensors takes only tensors, each once."""

    tensors: dict[str, Tensor]  # each under its first name
    tied: dict[str, str]  # for each later name of a tensor, its first
    tables: dict[str, Any]  # what is no tensor: the extra state of a caller's layer

    @classmethod
    def of(cls, module: nn.Module) -> _StoredState:
        state = cls({}, {}, {})
        first_names: dict[int, str] = {}  # by the tensor's identity
        for name, value in module.state_dict(keep_vars=True).items():
            if not isinstance(value, Tensor):
                state.tables[name] = value
            elif id(value) in first_names:
                state.tied[name] = first_names[id(value)]
            else:
                first_names[id(value)] = name
                state.tensors[name] = value
        return state

    def load_into(self, module: nn.Module, format_version: int) -> None:
        tied = {name: self.tensors[first] for name, first in self.tied.items()}
        state = self.tensors | tied | self.tables
        if format_version == 1:
            # It lacks the parameters that the caller supplies, so they keep their values.
            for name, parameter in module.named_parameters(remove_duplicate=False):
                if ".supplied." in name and ".members." in name:
                    state.setdefault(name, parameter)
        if format_version < 3:
            load_borrowed(module, state)
        module.load_state_dict(state)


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


def _as_json(words: Iterable[Word]) -> list[Any]:
    plain = map(plain_word, words)  # JSON takes Python's numbers, and not NumPy's or torch's
    return [{"bytes": word.hex()} if isinstance(word, bytes) else word for word in plain]


def _as_words(values: Iterable[Any]) -> list[Word]:
    return [bytes.fromhex(value["bytes"]) if isinstance(value, dict) else value for value in values]
