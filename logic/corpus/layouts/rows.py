"""The rows of a table, one at a time and many at once, and what every layout does with them.

A layout is one way for a file to hold a table, such as separated values or JSON Lines. It cuts
blocks of lines into rows, and it can write a row's text again with some cells replaced. A record
is a row's text in the file. Only in nested JSON does one record hold several rows.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from logic.corpus.layouts.text import Block
from logic.errors import CorpusError, KanlogError

#: New text for some of a row's cells, by column.
Edit = Mapping[int, str]


class TableRow(NamedTuple):
    """A row's cells, without surrounding spaces, and the line where it starts."""

    line: int
    cells: list[str]


class Origin(NamedTuple):
    """Where a row stands in its file: a line, and its place among the rows of that line."""

    line: int
    place: int


class TableRows(NamedTuple):
    """Rows of full width, column by column, and an error for each other row among them."""

    #: The line where each row starts.
    lines: Sequence[int]
    columns: Sequence[Sequence[str]]
    faults: list[KanlogError]
    #: Where each row stands, if rows share a line, as in nested JSON. `lines` then has the rows'
    #: numbers from 1, and no lines.
    origins: Sequence[Origin] = ()

    @classmethod
    def of(cls, rows: list[TableRow], width: int, faults: list[KanlogError]) -> TableRows:
        """Rows that are given one by one, turned into columns."""
        columns = [[row.cells[index] for row in rows] for index in range(width)]
        return cls([row.line for row in rows], columns, faults)

    def each(self) -> Iterator[TableRow]:
        """The rows one by one again."""
        for line, *cells in zip(self.lines, *self.columns, strict=True):
            yield TableRow(line, cells)


class Layout:
    """One way to lay out rows, recognised from a file's first lines."""

    #: What `kanlog show` calls it.
    description: str
    #: The names of the columns, or nothing if there is no header.
    header: tuple[str, ...]
    #: The number of columns.
    width: int
    #: What stands between two cells. In JSON, nothing.
    separator = ""
    #: In nested JSON, the path from a record to its rows, such as `turns[]`.
    rows = ""
    #: Whether the file has columns that a user can name.
    has_columns = True
    #: The first rows, from which the columns and the notation are recognised.
    sample: TableRows

    def batches(self, blocks: Iterable[Block]) -> Iterator[TableRows]:
        """The rows some thousands at a time."""
        raise NotImplementedError

    def edited(self, text: str, edit: Edit) -> str:
        """A row's text with some cells replaced, up to and with its line end."""
        raise NotImplementedError

    def copied(self, text: str, rows: Sequence[tuple[int, Edit]]) -> list[str]:
        """A record's text again, for some of its rows. Each is given by its `Origin.place`."""
        return [self.edited(text, edit) if edit else text for _, edit in rows]


def one_line(cell: str) -> str:
    """A new cell, checked for a layout that has one line to a row and no quoting."""
    if "\n" in cell or "\r" in cell:
        raise CorpusError("this layout has no room for a line break inside a row")
    return cell
