"""The table around the forms: TSV, CSV or JSON Lines, with or without a header."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, repeat
from typing import TYPE_CHECKING, NamedTuple

from logic.corpus.text import Block, TextFile, normal
from logic.errors import CorpusError, KanlogError, did_you_mean

if TYPE_CHECKING:
    from logic.files import StrPath

SAMPLE_SIZE = 60  # lines looked at to recognise a layout

SENTENCE_NAMES = ("sentence", "question", "utterance", "input", "source", "src", "text", "query")
TYPE_NAMES = ("type", "gen_type", "generalization_type", "category", "distribution", "domain")
FORM_NAMES = ("form", "logical_form", "lf", "program", "parse", "tree", "output", "target")
_KNOWN_NAMES = {*SENTENCE_NAMES, *TYPE_NAMES, *FORM_NAMES, "prediction", "correct", "word", "id"}

_CELL_LINES = 1000  # the most lines that a quoted cell may span
_NAME = re.compile(r"(?:[^\W\d][\w.:/-]*(?: [\w.:/-]*\w)?|#)?")


class Row(NamedTuple):
    """A row's cells, without surrounding spaces, and the line where it starts."""

    line: int
    cells: list[str]


class Rows(NamedTuple):
    """Rows of full width, column by column, and an error for each other row among them."""

    lines: Sequence[int]
    columns: Sequence[Sequence[str]]
    faults: list[KanlogError]


class Table:
    """A table whose layout is recognised from its first lines. Its rows can be read once.

    Blank rows are passed over, and so is a title above the header.
    """

    def __init__(
        self, name: str, blocks: Iterable[Block], header_names: Sequence[str] = ()
    ) -> None:
        self.name = name
        #: The names of the columns, or nothing if there is no header.
        self.header: tuple[str, ...] = ()
        #: The first few rows of data that have the table's width.
        self.sample: list[Row] = []
        self.width = 1
        self.separator = ""  # none: a row is one cell
        self._is_json = False
        self._first_line = 1
        head, self._blocks = peek(name, blocks)
        if head.lines[0].lstrip().startswith("{"):
            self._recognise_json(head)
        else:
            self._recognise_separated(head, header_names)

    def __iter__(self) -> Iterator[Row]:
        for lines, columns, faults in self.batches():
            if faults:
                raise faults[0]
            yield from map(Row, lines, map(list, zip(*columns, strict=True)))

    def column(self, name: str) -> int:
        """The index of a column given by its name, in any case, or by its number from 1."""
        if name in self.header:
            return self.header.index(name)
        if (index := self.find([plain_name(name)])) is not None:
            return index
        if name in map(str, range(1, self.width + 1)):
            return int(name) - 1
        choices = ", ".join(self.header) or f"numbered 1 to {self.width}"
        hint = did_you_mean(name, self.header) or f"the columns are {choices}"
        raise CorpusError(f"there is no column {name}", file=self.name, hint=hint)

    def find(self, names: Iterable[str]) -> int | None:
        """The index of the column with the first of these lower-case names that any has."""
        header = list(map(plain_name, self.header))
        return next((header.index(name) for name in names if name in header), None)

    def batches(self) -> Iterator[Rows]:
        """The rows below the header, some thousands at a time."""
        pending: list[str] = []  # lines of a quoted cell that goes on in the next block
        start = 1
        for block in self._blocks:
            lines = pending + block.lines
            start = block.start - len(pending)
            if start < self._first_line:
                lines, start = lines[self._first_line - start :], self._first_line
            if self._is_json:
                yield self._json_rows(Block(start, lines))
            elif rows := self._regular_rows(Block(start, lines)):
                pending = []
                yield rows
            else:
                found, pending = self._split(Block(start, lines), more=True)
                start += len(lines) - len(pending)
                yield self._checked(found)
        if pending:
            yield self._checked(self._split(Block(start, pending))[0])

    # Separated values

    def _recognise_separated(self, head: Block, header_names: Sequence[str]) -> None:
        trials = []
        for separator in "\t,;|":
            self.separator = separator
            widths = Counter(line.count(separator) + 1 for line in head.lines if separator in line)
            self.width = max(widths, key=widths.__getitem__, default=1)
            rows = self._split(head)[0] if widths else []
            widths = Counter(len(row.cells) for row in rows if _is_split_well(row.cells, separator))
            if widths:
                width, count = max(widths.items(), key=lambda item: item[::-1])
                if 3 * count >= len(rows):
                    trials.append((count, separator, width))
                    if separator == "\t":
                        break
        _, self.separator, self.width = max(trials, default=(0, "", 1))
        checked = self._checked(self._take_header(self._split(head)[0], header_names))
        self.sample = list(map(Row, checked.lines, map(list, zip(*checked.columns, strict=True))))

    def _take_header(self, rows: list[Row], names: Sequence[str]) -> list[Row]:
        """Note the header if there is one, and return the rows below it."""
        for index, (line, cells) in enumerate(rows):
            below = rows[index + 1 :]
            filled = sum(map(bool, cells))
            if len(cells) >= self.width - 1 and filled >= min(2, self.width):
                named = not set(names).isdisjoint(map(plain_name, cells))
                if not (named if names else _is_header(cells, below)):
                    if self.width == 1 and not cells[0].endswith((")", "]")):
                        continue
                    break
                # R writes no name above its row numbers.
                self.header = ("",) * (self.width - len(cells)) + tuple(cells[: self.width])
                self._first_line = line + 1
                return below
        return rows

    def _regular_rows(self, block: Block) -> Rows | None:
        """The usual block, with no quotes, blank rows or faults, split without a loop in Python."""
        separator, width = self.separator, self.width
        if not separator or set(map(str.count, block.lines, repeat(separator))) != {width - 1}:
            return None
        text = separator.join(block.lines)
        if '"' in text:
            return None
        cells = list(map(str.strip, text.split(separator)))
        columns = [cells[index::width] for index in range(width)]
        if not any(map(all, columns)):
            return None
        return Rows(range(block.start, block.start + len(block.lines)), columns, [])

    def _split(self, block: Block, *, more: bool = False) -> tuple[list[Row], list[str]]:
        """The rows that are not blank and, if more is to come, the lines of an unfinished one."""
        rows, lines, index = [], block.lines, 0
        separator = self.separator or "\0"
        while index < len(lines):
            cells, length = lines[index].split(separator), 1
            if '"' in lines[index] and any(cell.lstrip().startswith('"') for cell in cells):
                quoted, length = self._quoted(lines, index)
                if quoted is not None:
                    cells = quoted
                elif more and index + length == len(lines) and length < _CELL_LINES:
                    break
                else:
                    length = 1
            cells = list(map(str.strip, cells))
            if any(cells):
                rows.append(Row(block.start + index, cells))
            index += length
        return rows, lines[index:]

    def _quoted(self, lines: list[str], index: int) -> tuple[list[str] | None, int]:
        """The row at an index as a spreadsheet would quote it, if it is, and the lines read.

        Many TSV files quote nothing, and a sentence may begin with a quotation mark. So a cell
        never runs on from one complete row into another.
        """
        separator = self.separator or "\0"

        def row_lines() -> Iterator[str]:
            yield lines[index].rstrip(" ") + "\n"
            complete = lines[index].count(separator) == self.width - 1 and separator == "\t"
            for following in range(index + 1, min(index + _CELL_LINES, len(lines))):
                if complete and lines[following].count(separator) == self.width - 1:
                    return
                yield lines[following].rstrip(" ") + "\n"

        reader = csv.reader(row_lines(), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            return next(reader), reader.line_num
        except csv.Error:
            return None, reader.line_num

    def _checked(self, rows: list[Row]) -> Rows:
        good, faults, width = [], list[KanlogError](), self.width
        for line, cells in rows:
            if len(cells) >= width and not any(cells[width:]):
                good.append((line, *cells[:width]))
                continue
            separator = "tabs" if self.separator == "\t" else repr(self.separator)
            cause = f"expected {width} columns separated by {separator}, found {len(cells)}"
            faults.append(CorpusError(cause, file=self.name, line=line))
        return _by_column(good, width, faults)

    # JSON Lines

    def _recognise_json(self, head: Block) -> None:
        self._is_json = True
        keys: dict[str, None] = {}
        for line in head.lines:
            with suppress(KanlogError):
                keys.update(dict.fromkeys(_json_cells(line)))
        self.header, self.width = tuple(keys), len(keys)
        lines, columns, faults = self._json_rows(head)
        if not lines:
            raise faults[0]
        self.sample = list(map(Row, lines, map(list, zip(*columns, strict=True))))

    def _json_rows(self, block: Block) -> Rows:
        good, faults = [], []
        for line, text in enumerate(block.lines, block.start):
            if text.strip():
                try:
                    cells = _json_cells(text)
                    good.append((line, *(cells.get(key, "") for key in self.header)))
                except KanlogError as error:
                    error.file, error.line = self.name, line
                    faults.append(error)
        return _by_column(good, self.width, faults)


def read_table(path: StrPath, header_names: Sequence[str] = ()) -> Table:
    """Open any table. Iterating over it gives each row's line and cells.

    If `header_names` are given, in lower case, only a row that has one of them is a header.
    """
    file = TextFile(path)
    return Table(file.name, file.blocks(), header_names)


def peek(name: str, blocks: Iterable[Block]) -> tuple[Block, Iterator[Block]]:
    """A sample that begins at the first line with any text, and the blocks from there on."""
    blocks = iter(blocks)
    for block in blocks:
        for index, line in enumerate(block.lines):
            if line.strip():
                seen = [block]
                lines = block.lines[index : index + SAMPLE_SIZE]
                while len(lines) < SAMPLE_SIZE and (more := list(islice(blocks, 1))):
                    seen += more
                    lines += more[0].lines[: SAMPLE_SIZE - len(lines)]
                return Block(block.start + index, lines), chain(seen, blocks)
    raise CorpusError("the file is empty", file=name)


def plain_name(name: str) -> str:
    """A column's name in lower case, with underscores between its words."""
    return "_".join(name.lower().replace("-", " ").split())


def _by_column(rows: list, width: int, faults: list[KanlogError]) -> Rows:  # type: ignore[type-arg]
    lines, *columns = zip(*rows, strict=True) if rows else [()] * (width + 1)
    return Rows(lines, columns, faults)


def _is_split_well(cells: list[str], separator: str) -> bool:
    """Whether the separator stands between columns here, rather than inside a form."""
    if len(cells) < 2 or separator == "\t":
        return len(cells) >= 2
    return not all(cell.endswith(")") for cell in cells) and all(
        cell.count("(") + cell.count("[") == cell.count(")") + cell.count("]") for cell in cells
    )


def _is_header(cells: list[str], below: list[Row]) -> bool:
    """Whether a row names its columns. In doubt it is data, so that a fault in it is reported."""
    names = [cell for cell in cells if cell]
    known = sum(plain_name(name) in _KNOWN_NAMES for name in names)
    if len(set(names)) < len(names):
        return False  # a primitive, such as Paula, Paula
    if known >= min(2, len(cells)):
        return True
    if len(cells) == 1 or not all(map(_NAME.fullmatch, cells)):
        return False
    recurs = any(
        name and name == cell for row in below for name, cell in zip(cells, row.cells, strict=False)
    )
    return not recurs


def _json_cells(line: str) -> dict[str, str]:
    """A JSON object's values, as text. An object with a "word" is a tree, and so one cell."""
    import json

    from logic.corpus.notations.json_tree import load_object

    record = load_object(line)
    if ("word" in record and record.keys() & {"children", "category"}) or record.keys() == {"word"}:
        return {"tree": line.strip()}
    return {
        key: normal(value).strip() if isinstance(value, str) else json.dumps(value)
        for key, value in record.items()
        if value is not None
    }
