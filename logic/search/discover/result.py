"""What discover finds: a frontier of coverage against cost.

discover starts from a *collapse*, which sorts addresses into classes that count as one, and merges
classes. For each number of merges, a `Merging` has the best found: its *coverage*, the share of
test examples that it admits, and its *cost*, how much it lets in altogether.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from logic.analysis.coverage.cost import Cost
from logic.files import StrPath, writing
from logic.presentation import Table, Tabular, marked, share
from logic.search.runner import Stop
from logic.theory.collapses import CollapseText
from logic.theory.theory import SignatureKind


@dataclass(frozen=True)
class Merging:
    """The best collapse found with at most `merges` merges."""

    merges: int
    #: How many of the examples aimed at it admits, and their share.
    admissible: int
    coverage: float
    #: The classes that were merged, group by group.
    classes: Sequence[Sequence[str]]
    #: Whether it is proved that no collapse with so few merges is better.
    optimal: bool
    cost: Cost
    #: The collapse file, which any method that takes a collapse accepts.
    collapse: CollapseText = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        return {
            "merges": self.merges,
            "admissible": self.admissible,
            "classes": [list(group) for group in self.classes],
            "optimal": self.optimal,
            "coverage": self.coverage,
            "cost": dict(vars(self.cost)),
        }


@dataclass(frozen=True)
class Discovery(Tabular):
    """The frontier of coverage against cost. Its collapses are fitted to the test set."""

    #: The name of the starting collapse.
    collapse: str
    #: Whether the starting collapse is too coarse on purpose.
    control: bool
    #: How a tree's structure was compared with training's.
    signature: SignatureKind
    #: The types of test example that were aimed at. None named means all.
    types: Sequence[str]
    #: The number of examples aimed at.
    examples: int
    #: The coverage at which the search was to stop.
    target: float | None
    #: With a target, the coverage when all classes are one. No merges reach more.
    ceiling: float | None
    #: The starting collapse itself, with no merge.
    start: Merging
    #: One for each number of merges, from 1.
    frontier: Sequence[Merging]
    #: What cut the search short, if anything did.
    stopped: Stop | None
    #: The files that were read, which `write` never replaces.
    inputs: Sequence[StrPath] = field(repr=False)

    @property
    def best(self) -> Merging:
        return self.frontier[-1] if self.frontier else self.start

    @property
    def optimal(self) -> bool:
        return all(merging.optimal for merging in self.frontier)

    @property
    def reached(self) -> bool:
        """Whether the target, if there is one, was reached."""
        return self.target is None or self.best.coverage >= self.target

    def write(self, path: StrPath) -> None:
        """Write the best collapse as a rule file, but never over an input."""
        with writing(path, self.inputs) as out:
            out.write(self.best.collapse.text)

    def tables(self) -> list[Table]:
        header = ["merges", "merged classes", "admissible", "coverage", "upper pairs", "proved"]
        rows = [
            (
                merging.merges,
                " ".join(f"{{{', '.join(group)}}}" for group in merging.classes) or "none",
                merging.admissible,
                share(merging.coverage),
                merging.cost.upper_pairs,
                "yes" if merging.optimal else "no",
            )
            for merging in (self.start, *self.frontier)
        ]
        aim = f" of type {', '.join(self.types)}" if self.types else ""
        title = (
            f"Merges from {marked(self.collapse, self.control)}, fitted to {self.examples:,} "
            f"test examples{aim} ({self.signature} signatures)"
        )
        return [Table(title, header, rows, left=2)]

    def records(self) -> list[dict[str, Any]]:
        """One for each number of merges, from none."""
        return [
            {
                "merges": merging.merges,
                "admissible": merging.admissible,
                "coverage": merging.coverage,
                "optimal": merging.optimal,
                "classes": "; ".join(" = ".join(group) for group in merging.classes),
                **vars(merging.cost),
            }
            for merging in (self.start, *self.frontier)
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "from": self.collapse,
            "control": self.control,
            "signature": self.signature,
            "types": list(self.types),
            "examples": self.examples,
            "fitted_to_test_set": True,
            "target": self.target,
            "ceiling": self.ceiling,
            "reached": self.reached,
            "stopped": self.stopped,
            "start": self.start.to_json(),
            "frontier": [merging.to_json() for merging in self.frontier],
        }
