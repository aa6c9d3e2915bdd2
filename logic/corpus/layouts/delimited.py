"""Tables whose cells are separated by tabs, commas, semicolons or bars, or that have one column.

Nothing declares such a file's layout, so its first lines decide the separator, the number of
columns, and whether a title or a header stands above the data. The file then comes in blocks of
lines, and each block is cut into a batch of rows. A row of the wrong width is not raised but kept
as a *fault*, an error beside the batch, so that the caller may skip it.

>>> lines = Block(1, ["question;program", "How big?;size(ohio)", "Where?", "Who?;mayor(ely)"])
>>> table = SeparatedValues("geo.csv", lines)
>>> table.header, table.sample.columns[1]
(('question', 'program'), ['size(ohio)', 'mayor(ely)'])
>>> print(*table.sample.faults)
geo.csv:3: expected 2 columns separated by ";", found 1
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

from logic.corpus.layouts.header import find_header, line_below_title
from logic.corpus.layouts.rows import Edit, Layout, TableRow, TableRows
from logic.corpus.layouts.splitter import (
    BARS,
    NO_SEPARATOR,
    ONE_COLUMN,
    CellSplitter,
    guess_splitter,
)
from logic.corpus.layouts.text import Block, line_end
from logic.errors import CorpusError, KanlogError

_TITLE_HINT = "if this is a title, remove it, or put a header or a blank row below it"


class SeparatedValues(Layout):
    """The layout of the file `name`, recognised from `head`, its first lines. It never changes.

    With `ragged`, a row below a header may leave out the empty cells at its end. With `whole`,
    each line is one cell. If `header_names` are given, a header must have one of them.
    """

    def __init__(
        self,
        name: str,
        head: Block,
        header_names: Sequence[str] = (),
        *,
        ragged: bool = False,
        whole: bool = False,
    ) -> None:
        self._name = name
        self._top_line = head.start

        guessed = ONE_COLUMN if whole else guess_splitter(head)
        rows = guessed.rows(head)
        width = guessed.width
        if ragged and (wider_header := find_header(rows, width, header_names)):
            width = max(width, len(wider_header.cells))
        self.width = min(width, _columns_in_use(rows))
        self.separator = guessed.separator
        self._splitter = CellSplitter(self.separator, self.width)

        header = find_header(rows, self.width, header_names)
        self.header = ()
        if header:
            padding = [""] * (self.width - len(header.cells))  # R's row numbers have no name
            self.header = (*padding, *header.cells[: self.width])
            self._first_data_line = header.line + 1
        else:
            self._first_data_line = line_below_title(rows) if self.width > 1 else 1
        self._fewest_cells = 1 if ragged and header else self.width

        self._separator_name = "tabs" if self.separator == "\t" else f'"{self.separator}"'
        if self.separator == NO_SEPARATOR:
            self.description = "one form on each line"
        else:
            self.description = f"cells separated by {self._separator_name}"
        self.sample = self._checked([row for row in rows if row.line >= self._first_data_line])

    def batches(self, blocks: Iterable[Block]) -> Iterator[TableRows]:
        unfinished = Block(0, [])  # a row whose quoted cell goes on in the next block
        for start, lines in blocks:
            lines_above_data = max(0, self._first_data_line - start)
            block = Block(
                start + lines_above_data - len(unfinished.lines),
                unfinished.lines + lines[lines_above_data:],
            )
            if regular := self._regular_rows(block):
                yield regular
            else:
                rows, unfinished = self._splitter.split(block, is_last=False)
                yield self._checked(rows)
        yield self._checked(self._splitter.rows(unfinished))

    def edited(self, text: str, edit: Edit) -> str:
        """A row's text with new cells, by column. It is quoted if it was, or now has to be."""
        lines, separator = re.split("\r\n?|\n", text), self.separator
        cells = lines[0].split(separator)
        was_quoted = False
        if self._splitter.looks_quoted(cells):
            unquoted, _ = self._splitter.read_quoted(lines, 0)
            if unquoted:
                cells, was_quoted = unquoted, True
        for column, new in edit.items():
            cells[column] = cells[column].replace(cells[column].strip(), new, 1)  # spaces stay
        needs_quotes = any(separator in cell or "\r" in cell or "\n" in cell for cell in cells)
        if not was_quoted and not needs_quotes:
            return separator.join(cells) + line_end(text)
        if separator == BARS:
            raise CorpusError(f"this layout has no room for a line break or {BARS} inside a cell")
        csv.writer(out := io.StringIO(), delimiter=separator).writerow(cells)
        return out.getvalue().removesuffix("\r\n") + line_end(text)

    def _regular_rows(self, block: Block) -> TableRows | None:
        """A block with no quotes, blank rows or faults, cut in one go, or else None.

        This shortcut, whose loops all run in C, takes a quarter off the time to read COGS.
        """
        separator, width = self.separator, self.width
        separators_per_line = set(map(str.count, block.lines, repeat(separator)))
        if separators_per_line != {width - 1}:
            return None
        text = separator.join(block.lines)
        if '"' in text or separator == BARS:
            return None
        cells = list(map(str.strip, text.split(separator)))  # row after row
        columns = [cells[index::width] for index in range(width)]
        has_full_column = any(all(column) for column in columns)  # and so no blank row
        may_repeat_header = bool(self.header) and self.header[-1] in columns[-1]
        if not has_full_column or may_repeat_header:
            return None
        return TableRows(range(block.start, block.start + len(block.lines)), columns, [])

    def _checked(self, rows: list[TableRow]) -> TableRows:
        """The rows that have the table's width, and a fault for each that does not."""
        width = self.width
        good_rows = []
        faults: list[KanlogError] = []
        for line, cells in rows:
            if len(cells) < self._fewest_cells or any(cells[width:]):
                faults.append(self._wrong_width(line, len(cells)))
                continue
            cells = cells[:width] + [""] * (width - len(cells))
            if tuple(cells) != self.header:  # files that were joined repeat it
                good_rows.append(TableRow(line, cells))
        return TableRows.of(good_rows, width, faults)

    def _wrong_width(self, line: int, width: int) -> CorpusError:
        cause = f"expected {self.width} columns separated by {self._separator_name}, found {width}"
        hint = _TITLE_HINT if line == self._top_line and not self.header else None
        return CorpusError(cause, file=self._name, line=line, hint=hint)


def _columns_in_use(rows: list[TableRow]) -> int:
    """The width without the empty last columns that come of ending each row with a separator."""
    filled = (index for row in rows for index, cell in enumerate(row.cells) if cell)
    return max(filled, default=0) + 1
