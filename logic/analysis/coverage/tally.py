"""What one collapse gives: how many examples got each verdict, and what it lets in.

A *collapse* says which addresses and words count as the same. Under it each test example gets a
*verdict*: "admissible" if training has all that it needs, and else the first of the four *gates*,
G1 to G4, that it fails. A *type* is the benchmark's own name for what an example tests.
theory/verdicts.py says what each gate tests.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from logic.analysis.coverage.cost import Cost
from logic.errors import KanlogError
from logic.presentation import marked
from logic.theory.verdicts import GATES, VERDICTS, Gate, Verdict


@dataclass(frozen=True)
class Tally:
    """How many examples got each verdict."""

    admissible: int = 0
    G1: int = 0
    G2: int = 0
    G3: int = 0
    G4: int = 0

    @property
    def total(self) -> int:
        return self.admissible + self.G1 + self.G2 + self.G3 + self.G4

    @property
    def coverage(self) -> float:
        """The share of the examples that are admissible. It is nan if there are no examples."""
        return self.admissible / self.total if self.total else math.nan

    @property
    def dominant_gate(self) -> Gate | None:
        """The gate that stops most examples, the earlier on a tie. None if all are admissible."""
        gate = max(GATES, key=lambda gate: getattr(self, gate))
        return gate if getattr(self, gate) else None


@dataclass(frozen=True, kw_only=True)
class CollapseResult(Tally):
    """The tally under one collapse, with its breakdown and its cost."""

    collapse: str
    #: Whether the collapse is too coarse on purpose.
    control: bool
    #: The gates that apply: G4 only with compounds.
    gates: Sequence[Gate] = field(repr=False)
    #: The name of an earlier collapse of this run with the same verdicts and the same cost.
    same_as: str | None
    by_type: Mapping[str, Tally] = field(repr=False)
    #: One for each test example, in the order of the file.
    verdicts: Sequence[Verdict] = field(repr=False)
    _cost: Cost | None = field(repr=False)

    @property
    def cost(self) -> Cost:
        """How much the collapse lets in."""
        if self._cost is None:
            raise KanlogError("the cost was not asked for", hint="leave out cost=False")
        return self._cost

    @property
    def label(self) -> str:
        """The collapse's name, marked if it is a control."""
        return marked(self.collapse, self.control)

    def agrees_with(self, other: CollapseResult) -> bool:
        """Whether both collapses give every example the same verdict, at the same cost."""
        return self.verdicts == other.verdicts and self._cost == other._cost

    def counts(self) -> dict[str, Any]:
        """The collapse's name, the count of each verdict, and the coverage."""
        counts = {column: getattr(self, column) for column in (*VERDICTS, "coverage")}
        return {"collapse": self.collapse, **counts}

    def to_json(self) -> dict[str, Any]:
        return {
            **self.counts(),
            **(vars(self._cost) if self._cost else {}),
            "control": self.control,
            "same_as": self.same_as,
            "by_type": {name: dict(vars(tally)) for name, tally in self.by_type.items()},
        }
