"""A model's predictions as one table of text, whatever layout they were saved in.

    sentence          prediction          correct
    The cat ran .     run(agent=cat)      1

There is usually a row for each test example. A column may hold the model's outputs, whether each
was right, the gold (the expected output), or anything else that the user saved. A column's role is
what its name suggests of these. `reading.py` makes the table, and nothing is graded here.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from logic.analysis.predict.column_names import Role, role_of
from logic.corpus import Example
from logic.corpus.layouts.header import plain_name
from logic.corpus.layouts.rows import TableRow
from logic.errors import CorpusError, did_you_mean
from logic.files import StrPath

#: What a user may give: a file, a frame, or one item for each row. An item is an output, true or
#: false, or a row's cells.
Predictions = StrPath | Iterable[str | Example | bool | dict[str, Any] | tuple[Any, ...]]

_CELLS_SAMPLED = 200  # to decide what a column holds


@dataclass(frozen=True)
class ModelFile:
    """Rows of one width. Columns are known by their indices, from 0."""

    name: str
    #: The names of the columns, or nothing if there is no header.
    header: tuple[str, ...]
    rows: list[TableRow]
    #: Only for a file of one column: the numbers of the lines below the header. A blank line is not
    #: in `rows`, but it may turn out to be an empty output.
    lines: range = range(0)
    #: Whether it is a dependency parser's CoNLL-U. A row is then a sentence and its parse.
    is_treebank: bool = False

    @property
    def columns(self) -> range:
        return range(len(self.rows[0].cells))

    def cells(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows]

    def sample(self, column: int) -> list[str]:
        """At most 200 of a column's cells that are not empty, evenly spaced."""
        cells = [cell for cell in self.cells(column) if cell]
        step = len(cells) // _CELLS_SAMPLED + 1
        return cells[::step]

    @property
    def has_names(self) -> bool:
        """Whether there is a header, other than the numbers that pandas writes."""
        return any(name and not name.isdecimal() for name in self.header)

    def title(self, column: int) -> str:
        """A column's name, or else its number from 1."""
        name = self.header[column] if self.header else ""
        return name or str(column + 1)

    @cached_property
    def roles(self) -> list[Role | None]:
        """What the name of each column says that it holds."""
        if not self.header:
            return [None for _ in self.columns]
        return [role_of(name) for name in self.header]

    def named_as(self, *roles: Role) -> list[int]:
        return [column for column in self.columns if self.roles[column] in roles]

    def column(self, name: str) -> int:
        """The column with this name, in any case, or with this number from 1."""
        for column in self.columns:
            if plain_name(name) in (plain_name(self.title(column)), str(column + 1)):
                return column
        titles = [self.title(column) for column in self.columns]
        hint = did_you_mean(name, titles) or f"the columns are {', '.join(titles)}"
        raise CorpusError(f"there is no column {name}", file=self.name, hint=hint)
