"""The learned layers that a body can call, as in `linear("mix", 16, 8, x)`.

A body is an expression in a .qvr file. Such a call gives the layer's name, then its sizes, which
must be literals, and then its inputs. The layer is built when the file is loaded. It runs for a
batch: the `Frame` says how many rows there are, and axis 0 of each tensor is those rows.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor, nn

from qvr_bridge.errors import CompileError
from qvr_bridge.nn.base.embedding import WordEmbedding
from qvr_bridge.nn.base.layers import LearnedVector, Network
from qvr_bridge.nn.bodies.values import BodyValue, Frame, describe
from qvr_bridge.syntax import tree


class LayerKind(NamedTuple):
    """How one kind of layer is built, and how a call of it is written."""

    build: Callable[..., nn.Module]  # takes the sizes
    sizes: tuple[str, ...]  # their names, as an error shows them
    inputs: tuple[str, ...]  # likewise


KINDS = {
    "linear": LayerKind(nn.Linear, ("IN", "OUT"), ("x",)),
    "mlp": LayerKind(Network, ("IN", "OUT"), ("x",)),
    "gru": LayerKind(nn.GRUCell, ("IN", "OUT"), ("x", "state")),
    "param": LayerKind(LearnedVector, ("WIDTH",), ()),
    "embed": LayerKind(WordEmbedding, ("WIDTH",), ("word",)),
}


class Layer(nn.Module):
    """A layer of some kind and sizes. All calls in a file that give one name share one layer."""

    def __init__(self, kind: str, sizes: tuple[int, ...]) -> None:
        super().__init__()
        self.kind = kind
        self.sizes = sizes
        self.module = KINDS[kind].build(*sizes)

    def forward(self, frame: Frame, inputs: list[BodyValue]) -> Tensor:
        if self.kind == "embed":
            words = frame.rows(inputs[0])
            inputs = [[word.item() if isinstance(word, Tensor) else word for word in words]]
        else:
            # Input n must have size n as its width: x has IN, and a GRU's state has OUT.
            with_widths = zip(inputs, self.sizes, strict=False)
            inputs = [_fitted(frame, value, width) for value, width in with_widths]
        result: Tensor = self.module(*inputs)
        # `param` has no input, and gives one vector that all rows share.
        return result if inputs else result[None]


def _fitted(frame: Frame, value: BodyValue, width: int) -> Tensor:
    """An input of this width for each row. A number fills a whole vector."""
    tensor = frame.each_row(frame.tensor(value))
    if tensor.dim() == 1:
        return tensor[:, None].expand(-1, width)
    if tensor.shape[-1] != width:
        raise ValueError(f"the layer takes width {width}, and was given {describe(tensor)}")
    return tensor


def declared_layer(call: tree.Call) -> tuple[str, tuple[int, ...]]:
    """The name and the sizes that a call of a layer gives."""
    kind = KINDS[call.function]
    literals = [node.value if isinstance(node, tree.Constant) else None for node in call.arguments]
    if len(literals) == 1 + len(kind.sizes) + len(kind.inputs):
        name, *rest = literals
        sizes = tuple(size for size in rest[: len(kind.sizes)] if type(size) is int and size > 0)
        if isinstance(name, str) and name.isidentifier() and len(sizes) == len(kind.sizes):
            return name, sizes
    usage = ", ".join(['"name"', *kind.sizes, *kind.inputs])
    raise CompileError(
        f"a layer is written {call.function}({usage})",
        call.at,
        "the name is one word in quotes, and each size is a positive whole number",
    )
