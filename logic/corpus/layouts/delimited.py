"""Tables whose cells are separated by tabs, commas, semicolons or bars, or that have one column.

Nothing declares such a file's layout, so the first lines decide it. Each separator is tried, and
the one that cuts the most rows to one width wins. The difficulty is that a form, such as
`eat(cat, cake)`, has commas of its own, and that a sentence may begin with a quotation mark in a
file that quotes nothing. So lines are split plainly, and `csv` sees only those that look quoted.

A row of the wrong width is not raised but kept as a fault, so that the caller may skip it.
"""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

from logic.corpus.layouts.header import are_names, find_header, line_below_title
from logic.corpus.layouts.rows import Edit, Layout, TableRow, TableRows
from logic.corpus.layouts.text import Block, line_end
from logic.corpus.limits import MAX_LINE
from logic.errors import CorpusError, KanlogError

_NO_SEPARATOR = "\0"  # for a table with one column: no text has it
_BARS = "|||"
_CELL_LINES = 1000  # the most lines that a quoted cell may span
_TITLE_HINT = "if this is a title, remove it, or put a header or a blank row below it"


class SeparatedValues(Layout):
    """The separator, the width and the header are recognised from `head`, the first lines.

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
        self.separator, self.width = (_NO_SEPARATOR, 1) if whole else self._best_split(head)
        rows, _ = self._split(head)
        if ragged and (top := find_header(rows, self.width, header_names)):
            self.width = max(self.width, len(top.cells))
        filled = (index for row in rows for index, cell in enumerate(row.cells) if cell)
        self.width = min(self.width, max(filled, default=0) + 1)  # rows may end with a separator
        self.header: tuple[str, ...] = ()
        self._first_line = 1  # of the data, below any title and header
        if header := find_header(rows, self.width, header_names):
            # R writes no name above its row numbers.
            padding = [""] * (self.width - len(header.cells))
            self.header = (*padding, *header.cells[: self.width])
            self._first_line = header.line + 1
        elif self.width > 1:
            self._first_line = line_below_title(rows)
        self._fewest_cells = 1 if ragged and header else self.width
        self._separator_name = "tabs" if self.separator == "\t" else f'"{self.separator}"'
        self.description = f"cells separated by {self._separator_name}"
        if self.separator == _NO_SEPARATOR:
            self.description = "one form on each line"
        self.sample = self._checked([row for row in rows if row.line >= self._first_line])

    def batches(self, blocks: Iterable[Block]) -> Iterator[TableRows]:
        pending = Block(0, [])  # a row whose quoted cell goes on in the next block
        for start, lines in blocks:
            above = max(0, self._first_line - start)  # this block's lines above the data
            block = Block(start + above - len(pending.lines), pending.lines + lines[above:])
            if regular := self._regular_rows(block):
                yield regular
            else:
                rows, pending = self._split(block, more=True)
                yield self._checked(rows)
        rows, _ = self._split(pending)
        yield self._checked(rows)

    def edited(self, text: str, edit: Edit) -> str:
        lines, separator = re.split("\r\n?|\n", text), self.separator
        cells = lines[0].split(separator)
        quoted = self._quoted(lines, 0)[0] if self._has_quotes(cells) else None
        cells = quoted or cells
        for column, new in edit.items():
            cells[column] = cells[column].replace(cells[column].strip(), new, 1)
        if not quoted and not any(mark in cell for cell in cells for mark in (separator, *"\r\n")):
            return separator.join(cells) + line_end(text)
        if separator == _BARS:
            raise CorpusError(f"this layout has no room for a line break or {_BARS} inside a cell")
        csv.writer(out := io.StringIO(), delimiter=separator).writerow(cells)
        return out.getvalue().removesuffix("\r\n") + line_end(text)

    def _best_split(self, head: Block) -> tuple[str, int]:
        """The separator that cuts the most rows alike, and their width.

        It must cut a third of the rows. Tabs and ||| are taken at once, since no form has them.
        `_split` reads `separator` and `width`, so each trial sets the two.
        """
        trials = [
            (0, _NO_SEPARATOR, 1)
        ]  # the rows that are cut alike, the separator, and the width
        for separator in ("\t", _BARS, *",;|"):
            self.separator = separator
            widths = Counter(line.count(separator) + 1 for line in head.lines)
            del widths[1]  # the lines without this separator
            if not widths:
                continue
            [(self.width, _)] = widths.most_common(1)
            rows, _ = self._split(head)
            first = rows[0].cells if rows else []
            is_headed = len(first) > 1 and are_names(first)
            split_well = [row for row in rows if self._is_split_well(row.cells, is_headed)]
            widths = Counter(len(row.cells) for row in split_well)
            count, width = max(((count, width) for width, count in widths.items()), default=(0, 1))
            if count and 3 * count >= len(rows):
                if separator in ("\t", _BARS):
                    return separator, width
                trials.append((count, separator, width))
        _, separator, width = max(trials)
        return separator, width

    def _is_split_well(self, cells: list[str], is_headed: bool) -> bool:
        """Whether the separator stands between columns here, rather than inside a form.

        `cat(x),ran(x)` is one form, unless it stands under a header such as `gold,prediction`.
        """
        if len(cells) < 2 or self.separator in ("\t", _BARS):
            return len(cells) >= 2
        are_conjuncts = not is_headed and all(cell.endswith(")") for cell in cells)
        return not are_conjuncts and all(
            cell.count("(") + cell.count("[") == cell.count(")") + cell.count("]") for cell in cells
        )

    def _regular_rows(self, block: Block) -> TableRows | None:
        """A block with no quotes, blank rows or faults, cut in one go, or else None.

        This shortcut takes a quarter off the time to read COGS.
        """
        separator, width = self.separator, self.width
        if set(map(str.count, block.lines, repeat(separator))) != {width - 1}:
            return None
        text = separator.join(block.lines)
        if '"' in text or separator == _BARS:
            return None
        cells = list(map(str.strip, text.split(separator)))
        columns = [cells[index::width] for index in range(width)]
        may_have_blank_row = not any(map(all, columns))
        may_repeat_header = bool(self.header) and self.header[-1] in columns[-1]
        if may_have_blank_row or may_repeat_header:
            return None
        return TableRows(range(block.start, block.start + len(block.lines)), columns, [])

    def _split(self, block: Block, *, more: bool = False) -> tuple[list[TableRow], Block]:
        """The rows that are not blank and, if more is to come, the lines of an unfinished one."""
        rows, lines, index = [], block.lines, 0
        separator = self.separator
        while index < len(lines):
            cells, length = lines[index].split(separator), 1  # the row's length in lines
            if '"' in lines[index] and self._has_quotes(cells):
                quoted, length = self._quoted(lines, index)
                if quoted is not None:
                    cells = quoted
                elif more and index + length == len(lines) and length < _CELL_LINES:
                    break
                else:  # the quotation mark was only text
                    length = 1
            cells = list(map(str.strip, cells))
            if any(cells):
                rows.append(TableRow(block.start + index, cells))
            index += length
        return rows, Block(block.start + index, lines[index:])

    def _has_quotes(self, cells: list[str]) -> bool:
        return self.separator != _BARS and any(cell.lstrip().startswith('"') for cell in cells)

    def _quoted(self, lines: list[str], index: int) -> tuple[list[str] | None, int]:
        """The cells of the row at an index, or None if it is not well quoted, and the lines read.

        Many TSV files quote nothing, and a sentence may begin with a quotation mark. So a cell
        never runs on from one complete row into another.
        """
        separator = self.separator

        def row_lines() -> Iterator[str]:
            yield lines[index].rstrip(" ") + "\n"
            complete = lines[index].count(separator) == self.width - 1 and separator == "\t"
            for following in range(index + 1, min(index + _CELL_LINES, len(lines))):
                if complete and lines[following].count(separator) == self.width - 1:
                    return
                yield lines[following].rstrip(" ") + "\n"

        reader = csv.reader(row_lines(), delimiter=separator, skipinitialspace=True, strict=True)
        limit = csv.field_size_limit(MAX_LINE)  # the whole process's, so it is put back
        try:
            return next(reader), reader.line_num
        except csv.Error:
            return None, reader.line_num
        finally:
            csv.field_size_limit(limit)

    def _checked(self, rows: list[TableRow]) -> TableRows:
        """The rows that have the table's width, and a fault for each that does not."""
        good, faults, width = [], list[KanlogError](), self.width
        for line, cells in rows:
            if len(cells) >= self._fewest_cells and not any(cells[width:]):
                cells += [""] * (width - len(cells))
                if tuple(cells[:width]) != self.header:  # files that were joined repeat it
                    good.append(TableRow(line, cells[:width]))
                continue
            cause = (
                f"expected {width} columns separated by {self._separator_name}, found {len(cells)}"
            )
            hint = _TITLE_HINT if line == self._top_line and not self.header else None
            faults.append(CorpusError(cause, file=self._name, line=line, hint=hint))
        return TableRows.of(good, width, faults)
