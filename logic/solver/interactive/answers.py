"""The answers to a query, in the order and the forms in which a user gets them.

>>> answers = Answers.of(("Line", "Verdict"), [(9, Compound("g3")), (7, Compound("g2"))])
>>> answers.to_json()
[{'Line': 7, 'Verdict': 'g2'}, {'Line': 9, 'Verdict': 'g3'}]

A value is a number, a string or a `Compound`, which is any other clingo term.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from logic.presentation import Table, Tabular
from logic.solver.terms import Compound, Row, Value, term


@dataclass(frozen=True)
class Answers(Tabular):
    """A query's variables, and their values in each answer, sorted.

    A query without variables has one empty row if it holds, and no row if not.
    """

    variables: tuple[str, ...]
    rows: Sequence[Row] = field(repr=False)

    @classmethod
    def of(cls, variables: tuple[str, ...], rows: Iterable[Row]) -> Answers:
        """The distinct rows, sorted."""
        order = cache(_order)
        return cls(variables, sorted(set(rows), key=lambda row: tuple(map(order, row))))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[dict[str, Value]]:
        return (dict(zip(self.variables, row, strict=True)) for row in self.rows)

    def records(self) -> list[dict[str, int | str]]:
        """A dict for each answer, from variable to value."""
        return self.to_json()

    def to_json(self) -> list[dict[str, int | str]]:
        """Numbers and strings stay as they are, and any other term becomes its text."""
        return [
            {
                name: str(value) if isinstance(value, Compound) else value
                for name, value in answer.items()
            }
            for answer in self
        ]

    def table(self, start: int = 0, stop: int | None = None) -> Table:
        """Some of the answers, under a title that counts them all."""
        rows = [list(map(term, row)) for row in self.rows[start:stop]]
        title = "1 answer" if len(self) == 1 else f"{len(self):,} answers"
        return Table(title, self.variables, rows, left=len(self.variables))

    def tables(self) -> list[Table]:
        return [self.table()]


def _order(value: Value) -> tuple[int, int | str]:
    """Numbers are sorted first, then constants and functions, and then strings."""
    if isinstance(value, int):
        return 0, value
    return (1, str(value)) if isinstance(value, Compound) else (2, value)
