"""Cutting lines into cells at a separator, and guessing which separator a file has.

Two things make this harder than a call to `csv`. A cell may hold a logical form, such as
`eat(cat, cake)`, with commas of its own. And a sentence may begin with a quotation mark in a file
that quotes nothing. So lines are split plainly, and `csv` sees only those that look quoted.

>>> lines = Block(1, ["Cats eat cake;eat(cat, cake)", '"Go; now";go(you)'])
>>> splitter = guess_splitter(lines)
>>> splitter
CellSplitter(separator=';', width=2, fewest_cells=2)
>>> [row.cells for row in splitter.rows(lines)]
[['Cats eat cake', 'eat(cat, cake)'], ['Go; now', 'go(you)']]
"""

from __future__ import annotations

import csv
import re
from collections import Counter
from typing import NamedTuple

from logic.corpus.layouts.header import are_names
from logic.corpus.layouts.rows import TableRow
from logic.corpus.layouts.text import Block
from logic.corpus.limits import MAX_LINE

#: The separator of a table with one column. No text has this character.
NO_SEPARATOR = "\0"
#: The one separator that `csv` cannot take, so the cells between are never quoted.
BARS = "|||"

_NEVER_IN_FORMS = ("\t", BARS)
_ALSO_IN_FORMS = (",", ";", "|")
_MOST_LINES_IN_ROW = 1000
_SEPARATING_TAB = re.compile(r"(^|\S) *\t")  # any but one that indents a cell's later lines


class CellSplitter(NamedTuple):
    """Cuts lines into rows of cells. A row should have from `fewest_cells` to `width` of them."""

    separator: str
    width: int
    fewest_cells: int = 2

    def rows(self, block: Block) -> list[TableRow]:
        """The rows that are not blank, of whatever width, if no line follows this block."""
        rows, _ = self.split(block, is_last=True)
        return rows

    def split(self, block: Block, *, is_last: bool) -> tuple[list[TableRow], Block]:
        """The rows that are not blank, and the lines of a row that may go on in the next block."""
        rows = []
        lines, separator = block.lines, self.separator
        index = 0
        while index < len(lines):
            cells, lines_in_row = lines[index].split(separator), 1
            if '"' in lines[index] and self.looks_quoted(cells):
                unquoted, lines_read = self.read_quoted(lines, index)
                is_cut_off = index + lines_read == len(lines) and lines_read < _MOST_LINES_IN_ROW
                if unquoted is not None:
                    cells, lines_in_row = unquoted, lines_read
                elif is_cut_off and not is_last:
                    break
                # Otherwise the quotation mark was only text, and the plain split stands.
            cells = list(map(str.strip, cells))
            if any(cells):
                rows.append(TableRow(block.start + index, cells))
            index += lines_in_row
        return rows, Block(block.start + index, lines[index:])

    def looks_quoted(self, cells: list[str]) -> bool:
        return self.separator != BARS and any(cell.lstrip().startswith('"') for cell in cells)

    def read_quoted(self, lines: list[str], first: int) -> tuple[list[str] | None, int]:
        """The cells of the row that starts at `lines[first]`, and how many lines were read.

        The cells are None if the row is not well quoted.
        """
        in_reach = range(first, min(first + _MOST_LINES_IN_ROW, len(lines)))
        row_lines = (lines[index].rstrip(" ") + "\n" for index in in_reach)
        reader = csv.reader(row_lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        limit = csv.field_size_limit(MAX_LINE)  # the whole process's, so it is put back
        try:
            cells = next(reader)
        except csv.Error:
            return None, reader.line_num
        finally:
            csv.field_size_limit(limit)
        if self._swallows_a_row(cells, lines[first : first + reader.line_num]):
            return None, 1
        return cells, reader.line_num

    def _swallows_a_row(self, cells: list[str], lines: list[str]) -> bool:
        """Whether these cells, read from these lines, are rows that two stray quotes have joined.

        Many TSV files quote nothing. There, joining shows as a tab within a cell, or as a cell too
        many, while two of the lines would each make a good row.
        """
        if self.separator != "\t" or len(lines) == 1:
            return False
        plain_rows = [line.split("\t") for line in lines]
        if self._is_too_wide(plain_rows[0]):  # then the cell surely has tabs of its own
            return False
        good_rows = sum(
            len(row) >= self.fewest_cells and not self._is_too_wide(row) for row in plain_rows
        )
        looks_joined = self._is_too_wide(cells) or any(map(_SEPARATING_TAB.search, cells))
        return looks_joined and good_rows >= 2

    def _is_too_wide(self, cells: list[str]) -> bool:
        return any(cell.strip() for cell in cells[self.width :])


ONE_COLUMN = CellSplitter(NO_SEPARATOR, 1, fewest_cells=1)


def guess_splitter(first_lines: Block) -> CellSplitter:
    """The separator that cuts the most rows to one width, with that width."""
    for separator in _NEVER_IN_FORMS:
        if trial := _try_separator(separator, first_lines):
            return trial.splitter
    trials = [_try_separator(separator, first_lines) for separator in _ALSO_IN_FORMS]
    best = max(filter(None, trials), default=None)
    return best.splitter if best else ONE_COLUMN


class _SeparatorTrial(NamedTuple):
    """How well a separator did. The greater trial is the better."""

    rows_of_that_width: int
    splitter: CellSplitter


def _try_separator(separator: str, first_lines: Block) -> _SeparatorTrial | None:
    """The commonest width under a separator, or None unless a third of the rows have it."""
    # Reading quotes needs a width already, so the first guess at it ignores them.
    rough_widths = Counter(
        line.count(separator) + 1 for line in first_lines.lines if separator in line
    )
    if not rough_widths:
        return None
    [(rough_width, _)] = rough_widths.most_common(1)
    rows = [row.cells for row in CellSplitter(separator, rough_width).rows(first_lines)]

    split_rows = [cells for cells in rows if len(cells) > 1]
    if split_rows and separator in _ALSO_IN_FORMS:
        has_header = len(rows[0]) > 1 and are_names(rows[0])
        split_rows = [cells for cells in split_rows if not _cuts_a_form(cells, has_header)]
    if not split_rows:
        return None
    widths = Counter(map(len, split_rows))
    count, width = max((count, width) for width, count in widths.items())
    if 3 * count < len(rows):
        return None
    return _SeparatorTrial(count, CellSplitter(separator, width))


def _cuts_a_form(cells: list[str], has_header: bool) -> bool:
    """Whether the separator stood inside a form here, and not between columns.

    `cat(x),ran(x)` is one form, unless it stands under a header such as `gold,prediction`.
    """
    are_conjuncts = not has_header and all(cell.endswith(")") for cell in cells)
    return are_conjuncts or not all(map(_is_balanced, cells))


def _is_balanced(cell: str) -> bool:
    return cell.count("(") + cell.count("[") == cell.count(")") + cell.count("]")
