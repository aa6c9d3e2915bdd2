"""What a user asks of `split`, checked.

`split` holds out test and dev rows that fail under one *collapse* (a choice of what counts as the
same) and pass under another. A row fails at one of the *gates* G1 to G4, the checks that training
has what it needs. A row that can be neither held out nor trained on is *dropped*.
"""

from __future__ import annotations

from dataclasses import dataclass

from logic.errors import KanlogError
from logic.search.gates import refuse_counting
from logic.search.split.groups import GroupBy
from logic.search.split.task import SetSizes
from logic.theory.collapses import CollapseSpec
from logic.theory.theory import Criteria
from logic.theory.verdicts import GATES, Gate


@dataclass(frozen=True)
class SplitRequest:
    """The options of `Study.split` that decide its result."""

    test_size: int  # in rows, as is dev_size
    dev_size: int
    fails_under: CollapseSpec
    passes_under: CollapseSpec
    criteria: Criteria  # the options of the judgement, such as the kind of signature
    gate: str | None  # the one gate that held-out rows must fail, or None for any
    group_by: GroupBy | None  # a column or a function; the rows of one group are never in two sets
    atom_divergence: float | None  # the most by which the two sets' word frequencies may differ
    may_drop: int  # so many dropped rows count as none
    seed: int
    effort: int  # multiplies the steps of the solver and of the annealing

    def __post_init__(self) -> None:
        refuse_counting(self.criteria, "split")
        if not self.gates:
            hint = f"use one of {', '.join(GATES)}"
            raise KanlogError(f"no gate is called {self.gate!r}", hint=hint)
        for name, least in {"test_size": 1, "dev_size": 0, "may_drop": 0, "effort": 1}.items():
            if getattr(self, name) < least:
                raise KanlogError(f"{name} must be at least {least}")
        if self.atom_divergence is not None and not 0 <= self.atom_divergence <= 1:
            raise KanlogError("the bound on the atom divergence must be from 0 to 1")

    @property
    def sizes(self) -> SetSizes:
        return SetSizes(self.test_size, self.dev_size)

    @property
    def gates(self) -> list[Gate]:
        """The gates that may stop a held-out example."""
        return [gate for gate in GATES if self.gate is None or gate == self.gate.upper()]
