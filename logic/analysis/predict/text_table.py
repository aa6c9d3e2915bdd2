"""A model's predictions from a table of text: separated values, JSON Lines, or one on each line.

The corpus reader's `TableReader` cuts the lines into cells. A model's file needs three things more:

- A row of the wrong width is kept, since a model may write nothing, or write the separator.
- A comma need not part columns: each line may be one output, such as `SELECT a, b FROM t`.
- A lone column may have no header, and then its first output must not be taken for one.

A flag is a cell that says yes or no, such as `1` or `wrong`. `recognise` gives the notation that
some cells seem to be written in, if any.
"""

from __future__ import annotations

from collections.abc import Sequence

from logic.analysis.predict.cells import BLANK, JUDGEMENTS, as_flag
from logic.analysis.predict.column_names import role_of
from logic.analysis.predict.model_file import ModelFile
from logic.corpus.layouts.delimited import SeparatedValues
from logic.corpus.layouts.header import SENTENCE_NAMES, TYPE_NAMES, plain_name
from logic.corpus.layouts.options import ReadOptions
from logic.corpus.layouts.records import has_whole_forms
from logic.corpus.layouts.rows import TableRow
from logic.corpus.layouts.table import SAMPLE_SIZE, TableReader
from logic.corpus.layouts.text import Block, peek
from logic.corpus.notations import recognise

_MOST_TITLE_ROWS = 3  # above the header of a lone column
_NO_HEADER = ("\0",)  # a header must have one of the names given, and no cell has this one


def read_text_table(name: str, lines: list[str], asked_names: Sequence[str] = ()) -> ModelFile:
    """`asked_names` are the columns that the user named, in lower case. They show a header."""
    blocks = [Block(1, lines)]
    head, _ = peek(name, blocks, SAMPLE_SIZE)  # the first lines
    table = TableReader(name, blocks)
    if isinstance(table.layout, SeparatedValues):
        has_columns = table.width > 1
        is_wrongly_cut = has_columns and not table.header and _is_cut_inside_outputs(head, table)
        if not has_columns or is_wrongly_cut:
            # Read again with no header, which `_lone_column` seeks. `whole` keeps each line uncut.
            one_cell_a_line = SeparatedValues(name, head, _NO_HEADER, whole=is_wrongly_cut)
            rows = _every_row(table.laid_out(one_cell_a_line), lines)
            return _lone_column(name, rows, len(lines), asked_names)
        if not table.header:  # look again, for the names that a model's file has
            header_names = [*SENTENCE_NAMES, *TYPE_NAMES, "prediction", *asked_names]
            table = TableReader(name, blocks, header_names)
    return ModelFile(name, table.header, _every_row(table, lines))


def _is_cut_inside_outputs(head: Block, table: TableReader) -> bool:
    """Whether what looks like a separator belongs to the outputs."""
    lines = [line.strip() for line in head.lines if line.strip()]
    many_lack_it = sum(table.separator not in line for line in lines) > len(lines) / 10
    if table.separator in (",", ";", "|") and many_lack_it and recognise(lines):
        return True
    return has_whole_forms(head, table, ReadOptions())  # most lines parse, separator and all


def _every_row(table: TableReader, lines: list[str]) -> list[TableRow]:
    """The rows, with the faulty ones: a short one is padded, and a long one's rest is one cell."""
    rows: list[TableRow] = []
    for batch in table.batches():
        rows += batch.each()
        for fault in batch.faults:
            line = fault.line or 0
            text = lines[line - 1]
            parts = text.split(table.separator, table.width - 1) if table.separator else []
            cells = [part.strip() for part in parts]
            rows.append(TableRow(line, cells + [""] * (table.width - len(cells))))
    return sorted(rows)


def _lone_column(
    name: str, rows: list[TableRow], line_count: int, asked_names: Sequence[str]
) -> ModelFile:
    """A file of one column, from below its header if it has one. Titles may stand above that."""
    cells = [plain_name(row.cells[0]) for row in rows]
    is_flag = [as_flag(cell) is not None for cell in cells]
    if cells[:1] == ["correct"] and not any(cell in JUDGEMENTS for cell in cells[1:]):
        is_flag[0] = False  # "correct" heads the column, unless the column is in such words
    if any(is_flag) and sum(is_flag) >= len(cells) / 2:
        header_index = _header_above_flags(cells, first_flag=is_flag.index(True))
    else:
        header_index = _header_above_outputs(cells, asked_names)

    if header_index is None:
        return ModelFile(name, (), rows, lines=range(1, line_count + 1))
    header = rows[header_index]
    lines_below = range(header.line + 1, line_count + 1)
    return ModelFile(name, tuple(header.cells), rows[header_index + 1 :], lines=lines_below)


def _header_above_flags(cells: Sequence[str], first_flag: int) -> int | None:
    """Above flags, any name is a header."""
    above = first_flag - 1
    return above if 0 <= above <= _MOST_TITLE_ROWS and cells[above] not in BLANK else None


def _header_above_outputs(cells: Sequence[str], asked_names: Sequence[str]) -> int | None:
    """Above outputs, only a known name such as `prediction` is a header."""
    for index, cell in enumerate(cells[: _MOST_TITLE_ROWS + 1]):
        looks_like_output = "(" in cell and recognise([cell])
        if looks_like_output and index + 1 < len(cells):
            # It may be a title, such as "T5 (base)", but only if a bare word follows. Anything
            # else that follows is an output, even "no prediction".
            if not cells[index + 1].isalpha():
                return None
        elif cell in asked_names or role_of(cell) in ("output", "answer", "right"):
            return index
    return None
