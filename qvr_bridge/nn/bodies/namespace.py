"""What the expressions of a .qvr file can name, besides their own arguments and the built-ins.

In `Pack(term) + squash(linear("mix", 16, 8, x))`, each of the three calls finds something else:

    Pack      a declaration of the file, here an encoder
    squash    a value that the caller supplied, as in `load(path, layers={"squash": module})`
    "mix"     a learned layer, which the first call with that name builds
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, ClassVar

from torch import Tensor, nn

from logic.errors import KanlogError
from qvr_bridge.errors import CompileError
from qvr_bridge.nn.bodies.learned import Layer, declared_layer
from qvr_bridge.nn.bodies.values import BodyValue, Frame
from qvr_bridge.syntax import tree


class Scriptable:
    """An object that expressions can use. They reach only its `METHODS`, never any attribute."""

    METHODS: ClassVar[tuple[str, ...]] = ()

    def call_in_body(self, frame: Frame, method: str, arguments: list[BodyValue]) -> BodyValue:
        """Serve an expression's call of a method, or of the object itself as `__call__`.

        An expression runs for a batch of rows, which the frame counts. By default the method is
        called for one row at a time. Override this to serve them all at once.
        """
        return frame.call(getattr(self, method), arguments)


@dataclass(eq=False)
class Namespace:
    """The names that all the expressions of a file share.

    It is no torch module. An expression that uses a layer owns it, so it is trained and saved.
    """

    declarations: dict[str, Any] = field(default_factory=dict)  # encoders, decoders and so on
    supplied: dict[str, Any] = field(default_factory=dict)  # the caller's `layers=`
    layers: dict[str, Layer] = field(default_factory=dict)  # made by calls, as linear("mix", ...)

    def layer(self, call: tree.Call) -> tuple[str, Layer]:
        """The name and the layer of a call such as `linear("mix", 16, 8, x)`, made on first use."""
        name, sizes = declared_layer(call)
        if name not in self.layers:
            self.layers[name] = Layer(call.function, sizes)
        layer = self.layers[name]
        if (layer.kind, layer.sizes) != (call.function, sizes):
            earlier = f'{layer.kind}("{name}", {", ".join(map(str, layer.sizes))})'
            raise CompileError(
                f'the layer "{name}" is already {earlier}', call.at, "give this one another name"
            )
        return name, layer


class SuppliedParameters(nn.Module):
    """A parameter that the caller supplies, or a list of them, as a module that torch trains."""

    def __init__(self, given: Any) -> None:
        super().__init__()
        self.is_single = isinstance(given, Tensor)
        members = [given] if self.is_single else given
        if not all(isinstance(member, nn.Parameter) for member in members):
            raise KanlogError("a list in `layers` holds only parameters, or none")
        self.members = nn.ParameterList(members)

    def forward(self) -> Any:
        return self.members[0] if self.is_single else list(self.members)


def learned_part(given: object) -> nn.Module | None:
    """The module that holds whatever there is to learn in a supplied value."""
    members = given if isinstance(given, list | tuple) else [given]
    if any(isinstance(member, nn.Parameter) for member in members):
        return SuppliedParameters(given)
    return given if isinstance(given, nn.Module) else None
