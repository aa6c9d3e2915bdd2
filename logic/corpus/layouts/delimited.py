"""Tables whose cells are separated by tabs, `,`, `;`, `|` or `|||`, or that have one column.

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
from collections.abc import Collection, Iterable, Iterator, Sequence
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

    Where the first lines all end in a separator, their empty last columns are *spare*. They do not
    count towards `width`, except to reach `least_width`. A row that fills one is a fault, but see
    `allowing_spare_cells`.
    """

    def __init__(
        self,
        name: str,
        head: Block,
        header_names: Sequence[str] = (),
        *,
        ragged: bool = False,
        whole: bool = False,
        least_width: int = 0,
    ) -> None:
        self._name = name
        self._head = head
        self._allows_spare_cells = False

        guessed = ONE_COLUMN if whole else guess_splitter(head)
        rows = guessed.rows(head)
        self._width_with_spare = guessed.width
        if ragged and (wider_header := find_header(rows, guessed.width, header_names)):
            self._width_with_spare = max(guessed.width, len(wider_header.cells))
        self.width = min(self._width_with_spare, max(least_width, _columns_in_use(rows)))
        self.separator = guessed.separator

        header = find_header(rows, self.width, header_names)
        self.header = ()
        if header:
            padding = [""] * (self.width - len(header.cells))  # R's row numbers have no name
            self.header = (*padding, *header.cells[: self.width])
            self._first_data_line = header.line + 1
        else:
            self._first_data_line = line_below_title(rows) if self.width > 1 else 1
        self._fewest_cells = 1 if ragged and header else self.width
        self._splitter = CellSplitter(self.separator, self._width_with_spare, self._fewest_cells)

        self._separator_name = "tabs" if self.separator == "\t" else f'"{self.separator}"'
        if self.separator == NO_SEPARATOR:
            self.description = "one form on each line"
        else:
            self.description = f"cells separated by {self._separator_name}"
        self.sample = self._checked([row for row in rows if row.line >= self._first_data_line])

    @property
    def has_empty_last_column(self) -> bool:
        return self.width < self._width_with_spare

    def allowing_spare_cells(self, named: Collection[str]) -> SeparatedValues:
        """The layout in which later rows may fill the spare columns, as with a remark.

        Those cells are left unread, unless the user has `named` their column by its number from 1.
        """
        numbers = [number for number in range(self._width_with_spare + 1) if str(number) in named]
        layout = SeparatedValues(self._name, self._head, least_width=max(numbers, default=0))
        layout._allows_spare_cells = True
        return layout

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
        """A row's text with new cells, by column. Its spare cells may be false now, so are emptied.

        Many files quote nothing, so a row that had no quotes gets none unless it would be misread.
        """
        lines, separator = re.split("\r\n?|\n", text), self.separator
        cells = lines[0].split(separator)
        was_quoted = False
        if self._splitter.looks_quoted(cells):
            unquoted, _ = self._splitter.read_quoted(lines, 0)
            if unquoted:
                cells, was_quoted = unquoted, True
        for column, new in edit.items():
            cells[column] = cells[column].replace(cells[column].strip(), new, 1)  # spaces stay
        cells[self.width :] = [""] * (len(cells) - self.width)
        if not was_quoted and not self._needs_quotes(cells):
            return separator.join(cells) + line_end(text)
        if separator == BARS:  # `|||`: `csv` quotes only at a separator of one character
            raise CorpusError(f"this layout has no room for a line break or {BARS} inside a cell")
        csv.writer(out := io.StringIO(), delimiter=separator).writerow(cells)
        return out.getvalue().removesuffix("\r\n") + line_end(text)

    def _needs_quotes(self, cells: list[str]) -> bool:
        """Whether these cells, if they were only joined, would be read back as others."""
        line = self.separator.join(cells)
        if "\r" in line or "\n" in line:
            return True
        read_back = [row.cells for row in self._splitter.rows(Block(1, [line]))]
        return read_back != [[cell.strip() for cell in cells]]

    def _regular_rows(self, block: Block) -> TableRows | None:
        """A block with no quotes, blank rows or faults, cut in one go, or else None.

        This shortcut, whose loops all run in C, takes a quarter off the time to read COGS.
        """
        separator, width = self.separator, self.width
        separators_per_line = set(map(str.count, block.lines, repeat(separator)))
        if separators_per_line != {width - 1}:
            return None
        text = separator.join(block.lines)
        if '"' in text or separator == BARS:  # joined, `a|` and `|||` could be cut elsewhere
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
            surplus_is_spare = self._allows_spare_cells and len(cells) == self._width_with_spare
            is_too_wide = any(cells[width:]) and not surplus_is_spare
            if len(cells) < self._fewest_cells or is_too_wide:
                faults.append(self._wrong_width(line, len(cells)))
                continue
            cells = cells[:width] + [""] * (width - len(cells))
            if tuple(cells) != self.header:  # files that were joined repeat it
                good_rows.append(TableRow(line, cells))
        return TableRows.of(good_rows, width, faults)

    def _wrong_width(self, line: int, width: int) -> CorpusError:
        cause = f"expected {self.width} columns separated by {self._separator_name}, found {width}"
        hint = _TITLE_HINT if line == self._head.start and not self.header else None
        return CorpusError(cause, file=self._name, line=line, hint=hint)


def _columns_in_use(rows: list[TableRow]) -> int:
    """The number of columns up to the last in which any of these rows has text."""
    filled = (index for row in rows for index, cell in enumerate(row.cells) if cell)
    return max(filled, default=0) + 1
