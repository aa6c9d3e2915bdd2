"""Pairing the inputs of a training step's calls with the caller's values for each example.

    with model.step(each={"label": [3, 1, 4, 1]}):
        encoder(terms[:2])  # the encoder's losses see the labels 3 and 1
        encoder(terms[2:])  # and then 4 and 1

A call does not say which examples it is for. So the calls of each *declaration*, such as an encoder
or a decoder, are taken to go through the examples in order. They may start over after the last.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from torch import Tensor

from logic.errors import KanlogError
from qvr_bridge.checking.faults import counted
from qvr_bridge.nn.bodies.values import Column

Each = Mapping[str, Any]  # for each name, a tensor or a sequence with a value for each example


class Examples(NamedTuple):
    """The examples that one call of a declaration is for."""

    declaration: str
    numbers: Sequence[int]  # for each result of the call, its example's place in `each`


class PerExampleValues:
    """The names in a step's `each`, and how far each declaration has come through the examples."""

    def __init__(self) -> None:
        self._values: dict[str, Tensor | list[Any]] = {}
        self._inputs_so_far = Counter[str]()  # by declaration
        # The declarations whose losses have read a name of `each`, with that name, for the error.
        self._name_read: dict[str, str] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._values

    @property
    def example_count(self) -> int:
        """How many values each name has. A step with no such name has one example."""
        return max(map(len, self._values.values()), default=1)

    def add(self, each: Each) -> None:
        for name, values in each.items():
            if not hasattr(values, "__len__") or getattr(values, "ndim", 1) == 0:
                raise KanlogError(f"{name} is in `each`, so it needs one value for each example")
            self._values[name] = values if isinstance(values, Tensor) else list(values)
        if len(set(map(len, self._values.values()))) > 1:
            raise KanlogError("every name in `each` needs one value for each example")

    def take(self, declaration: str, input_count: int) -> Examples:
        """Count a call of a declaration, and say which examples its inputs are."""
        first = self._inputs_so_far[declaration] % (self.example_count or 1)
        self._inputs_so_far[declaration] += input_count
        return Examples(declaration, range(first, first + input_count))

    def rows(self, name: str, examples: Examples) -> Tensor | Column:
        """A name's values for these examples, with a row for each."""
        declaration, numbers = examples
        if numbers[-1] >= self.example_count:
            raise self._unpaired(declaration, name)
        self._name_read[declaration] = name
        values = self._values[name]
        if isinstance(values, Tensor):
            return values[list(numbers)]
        return Column([values[number] for number in numbers])

    def check_all_were_taken(self) -> None:
        """Refuse a declaration whose losses read these values, and whose calls stopped partway."""
        for declaration, name in self._name_read.items():
            if self._inputs_so_far[declaration] % self.example_count:
                raise self._unpaired(declaration, name)

    def _unpaired(self, declaration: str, name: str) -> KanlogError:
        values = counted(self.example_count, "value")
        inputs = counted(self._inputs_so_far[declaration], "example")
        return KanlogError(
            f"{name} has {values} in `each`, and {declaration} was called for {inputs}",
            hint="call it for all the examples, in order",
        )
