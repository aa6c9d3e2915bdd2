"""The kinds of step that a fold over one signature's terms can take.

A step makes the vectors of many like nodes, or of many like variables, in one call. Its *kind* says
where they come from, and which sorts of vector it reads. A *sort* is the type of a node.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from qvr_bridge.checking.flat import DATA, NONE, REJECTED, VECTOR
from qvr_bridge.nn.base.arrays import Ints
from qvr_bridge.nn.base.batch import unpacked_shapes
from qvr_bridge.signature import SignatureData

#: Where a step's vectors come from.
VectorOrigin = Literal[
    "operation",  # the rule of an operation
    "binder",  # the rule for a kind of variable that binders introduce
    "word",  # an embedding
    "vector",  # the terms, which have them in place of words
    "context",  # the caller, who gives those of the free variables
]


@dataclass(frozen=True, eq=False, slots=True)
class StepKind:
    origin: VectorOrigin
    name: str  # of the rule; without one, of the sort
    # The sort and the width of the vectors that it makes, and by argument of those that it reads.
    sort: str
    width: int
    input_sorts: tuple[str, ...]
    input_widths: tuple[int, ...]
    #: The arguments that are bare indices. Each reads the vector of the variable that it points at,
    #: which may have any sort, so a plan splits such a kind by those sorts.
    index_places: tuple[int, ...]


class StepKinds:
    """The kinds of a signature, numbered by their places in `listed`."""

    def __init__(self, signature: SignatureData, widths: Mapping[str, int]) -> None:
        self.widths = widths
        self._sorts = sorts = signature.sorts
        self.listed: list[StepKind] = []
        numbers = {name: number for number, name in enumerate(sorts)}

        #: By symbol and sort, the kind of a node. A reference to a variable needs no step, and has
        #: NONE. The symbols of leaves are negative, so they index rows that are added at the end.
        self.of_node = np.full((len(signature.operations) + abs(REJECTED), len(sorts)), NONE)
        for symbol, operation in enumerate(signature.operations.values()):
            name, sort = operation.name, operation.result
            self.of_node[symbol] = self._add("operation", name, sort, operation.arguments)
        for sort, number in numbers.items():
            if sorts[sort].kind == "data":
                self.of_node[DATA, number] = self._add("word", sort, sort)
                self.of_node[VECTOR, number] = self._add("vector", sort, sort)

        #: By its sort and its annotation's, the kind of a bound variable. NONE, for no annotation,
        #: likewise indexes a column at the end.
        self.of_bound = np.full((len(sorts), len(sorts) + 1), NONE)
        for variable in signature.variable_kinds:
            sort, annotation = variable
            place = numbers[sort], numbers[annotation] if annotation else NONE
            input_sorts = (annotation,) if annotation else ()
            self.of_bound[place] = self._add("binder", str(variable), sort, input_sorts)
        #: By its sort, the kind of a free variable.
        self.of_free = np.array([self._add("context", sort, sort) for sort in sorts])

        self.most_inputs = max((len(kind.input_sorts) for kind in self.listed), default=0)
        self.with_indices = [number for number, kind in enumerate(self.listed) if kind.index_places]

    def _add(self, origin: VectorOrigin, name: str, sort: str, inputs: tuple[str, ...] = ()) -> int:
        widths = tuple(self.widths[read] for read in inputs)
        places = [place for place, read in enumerate(inputs) if self._sorts[read].kind == "index"]
        kind = StepKind(origin, name, sort, self.widths[sort], inputs, widths, tuple(places))
        self.listed.append(kind)
        return len(self.listed) - 1


@lru_cache(8)
def kinds_of_shapes(kinds: StepKinds, table: bytes) -> Ints:
    """For each shape in a checker's table of them, the number of the kind of its nodes."""
    shapes = unpacked_shapes(table)
    numbers: Ints = kinds.of_node[shapes.symbol, shapes.sort]
    return numbers
