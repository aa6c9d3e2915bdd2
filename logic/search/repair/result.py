"""The result of `repair`: the rows to add, and what no row supplies.

`repair` picks the fewest rows of a *pool* that, added to training, make test examples admissible
under a *collapse* (a choice of what counts as the same). An example is admissible once training has
each of its *parts*, such as "wombat in agent". Parts appear here only as such descriptions.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from logic.analysis.predict.ease import excerpt
from logic.corpus import Corpus, Example
from logic.errors import KanlogError
from logic.files import StrPath
from logic.presentation import Table, Tabular, marked
from logic.search.runner import Stop
from logic.theory.theory import SignatureKind

#: The parts that a table names beside one row.
_PARTS_SHOWN = 3


class Addition(NamedTuple):
    """A row of the pool, and what it supplies that neither training nor a row above it has."""

    example: Example
    supplies: Sequence[str]


class Gap(NamedTuple):
    """A part that no row of the pool has, and how many test examples need it."""

    part: str
    examples: int


@dataclass(frozen=True)
class Repair(Tabular):
    """Rows to add to the training set. The counts are of the test examples that were aimed at."""

    collapse: str
    #: Whether the collapse is too coarse on purpose.
    control: bool
    #: How a tree's structure was compared with training's: "set", "multiset" or "local".
    signature: SignatureKind
    #: The types of test example that were aimed at. If it is empty, all examples were.
    types: Sequence[str]
    #: The most rows that were allowed, or None for any number.
    budget: int | None
    #: The number of examples aimed at. It is never 0, as `repair` refuses an empty test set.
    examples: int
    admissible_before: int
    admissible_after: int
    added: Sequence[Addition] = field(repr=False)
    #: By its line, how many examples need something that each added row is the first to supply.
    needed_by: Mapping[int, int] = field(repr=False)
    gaps: Sequence[Gap] = field(repr=False)
    #: Whether it is proved that no rows within the budget admit more, and no fewer admit as many.
    optimal: bool
    #: Why the search ended early, if it did.
    stopped: Stop | None
    #: Whether the user named a pool. If not, the rows are test examples, and only measure what is
    #: missing.
    has_pool: bool
    #: How many of the added rows are test examples: all, if the pool is the test set, else none.
    from_test_set: int
    #: How many rows of the pool were passed over, because they are test examples too.
    passed_over: int
    #: The rows that were chosen from: the test set, if no pool was named.
    pool: Corpus = field(repr=False)
    #: The files that were read, which `write` never replaces.
    inputs: Sequence[StrPath] = field(repr=False)

    @property
    def coverage(self) -> float:
        return self.admissible_after / self.examples

    def write(self, path: StrPath) -> None:
        """Copy the added rows to a file, unchanged, but never over an input.

        It needs a pool. Test examples in a pool were passed over, so they are written only for a
        user who has asked for them, by naming the test set itself as the pool.
        """
        if not self.has_pool:
            raise KanlogError(
                "these rows are test examples, and training on them would leak the test set",
                hint="give a pool of rows to choose from, or make new rows with augment",
            )
        self.pool.copy_rows([addition.example.line for addition in self.added], path, self.inputs)

    def tables(self, shown: int = 25) -> list[Table]:
        """The added rows and the gaps. Of each, only the `shown` that most examples need."""
        most_needed = sorted(self.added, key=lambda row: -self.needed_by[row.example.line])[:shown]
        added = [
            (self.pool.row_name(row.line), excerpt(row), _brief(supplies), self.needed_by[row.line])
            for row, supplies in most_needed
        ]
        rows = "Rows to add" if self.has_pool else "Test rows that have what training lacks"
        title = f"{rows}, under {marked(self.collapse, self.control)} ({self.signature} signatures)"

        def note_if_cut(total: int) -> str:
            return f": the {shown:,} most needed of {total:,}" if total > shown else ""

        header = ["line", "example", "supplies", "needed by"]
        gaps_title = "What no row of the pool supplies" + note_if_cut(len(self.gaps))
        tables = [
            Table(title + note_if_cut(len(self.added)), header, added, left=3),
            Table(gaps_title, ["part", "test examples"], self.gaps[:shown]),
        ]
        return [table for table in tables if table.rows]

    def records(self) -> list[dict[str, Any]]:
        """One for each row to add, by its line in the pool."""
        return [
            {
                **example.record(),
                "form": example.form,
                "supplies": "; ".join(supplies),
                "needed_by": self.needed_by[example.line],
            }
            for example, supplies in self.added
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "collapse": self.collapse,
            "control": self.control,
            "signature": self.signature,
            "types": list(self.types),
            "budget": self.budget,
            "examples": self.examples,
            "admissible_before": self.admissible_before,
            "admissible_after": self.admissible_after,
            "coverage": self.coverage,
            "optimal": self.optimal,
            "stopped": self.stopped,
            "has_pool": self.has_pool,
            "from_test_set": self.from_test_set,
            "passed_over": self.passed_over,
            "added": [self._addition_json(addition) for addition in self.added],
            "gaps": [gap._asdict() for gap in self.gaps],
        }

    def _addition_json(self, addition: Addition) -> dict[str, Any]:
        example, supplies = addition
        file, line = self.pool.locate(example.line)
        return {
            "file": file,
            "line": line,
            "sentence": example.sentence,
            "supplies": list(supplies),
            "needed_by": self.needed_by[example.line],
        }


def _brief(supplies: Sequence[str]) -> str:
    """The first few parts, and how many more there are."""
    more = len(supplies) - _PARTS_SHOWN
    return "; ".join(supplies[:_PARTS_SHOWN]) + (f"; and {more:,} more" if more > 0 else "")
