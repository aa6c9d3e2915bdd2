"""A model's predictions, in whatever layout they were saved, as one table.

The corpus reader's layouts cut the file. A corpus may refuse a broken row, but here every row is
kept: a broken output is a wrong answer, and the rows after it must stay in step with the test set.

`read_predictions` tries each kind of file in turn: one JSON document, a log of fairseq, a parser's
own format, and last any table. Each reader gives None for a file of another kind. Lists and frames
are written as JSON Lines and read as a table. Nothing is graded here: the cells stay text.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from logic.analysis.predict.cells import BLANK, JUDGEMENTS, as_flag, unwrapped
from logic.analysis.predict.column_names import Role, role_of
from logic.corpus import Example, write_form
from logic.corpus.layouts.bracketed import Brackets
from logic.corpus.layouts.delimited import SeparatedValues
from logic.corpus.layouts.frames import ParquetFile, is_parquet, rows_of
from logic.corpus.layouts.header import SENTENCE_NAMES, TYPE_NAMES, plain_name
from logic.corpus.layouts.multiline import FORM, SENTENCE, Paragraphs
from logic.corpus.layouts.options import ReadOptions
from logic.corpus.layouts.records import has_whole_forms
from logic.corpus.layouts.rows import TableRow
from logic.corpus.layouts.table import SAMPLE_SIZE, TableReader
from logic.corpus.layouts.text import Block, TextFile, json_value, peek
from logic.corpus.layouts.treebank import ConlluSentences
from logic.corpus.notations import recognise
from logic.errors import CorpusError, did_you_mean
from logic.files import StrPath

#: A file, a frame, or one item for each row: an output, true or false, or a row's cells.
Predictions = StrPath | Iterable[str | Example | bool | dict[str, Any] | tuple[Any, ...]]

_CELLS_SAMPLED = 200  # to decide what a column holds
_MOST_TITLE_ROWS = 3  # above the header of a lone column
_NO_HEADER = ("\0",)  # a name that no cell has
#: A line of fairseq-generate: its kind, the row's number in the test set, and the text.
_FAIRSEQ_LINE = re.compile(
    r"(?:(T)|([HD]))-(\d+)\t"
    r"(?(2)-?[\d.]+(?:e-?\d+)?(?:\t|$))"  # only H and D have a score before the text
    r"(.*)"
)


@dataclass(frozen=True)
class ModelFile:
    """Rows of one width. Columns are known by their indices, from 0."""

    name: str
    #: The names of the columns, or nothing if there is no header.
    header: tuple[str, ...]
    rows: list[TableRow]
    #: Of a file with one column, the lines below the header: a blank one may be an empty output.
    lines: range = range(0)
    #: Whether it is a dependency parser's CoNLL-U. A row is then a sentence and its parse.
    is_treebank: bool = False

    @property
    def columns(self) -> range:
        return range(len(self.rows[0].cells))

    def cells(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows]

    def sample(self, column: int) -> list[str]:
        """Some of a column's cells that are not empty, from all its length."""
        cells = [cell for cell in self.cells(column) if cell]
        return cells[:: len(cells) // _CELLS_SAMPLED + 1]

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
        return [role_of(name) for name in self.header] or [None for _ in self.columns]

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


def read_predictions(source: Predictions, notation: str, columns: Sequence[str] = ()) -> ModelFile:
    """Read predictions for a test set in this notation. `columns` help to recognise a header."""
    if isinstance(source, str | os.PathLike):
        text = ParquetFile(source) if is_parquet(os.fspath(source)) else TextFile(source)
        name, lines = text.name, [line for block in text.blocks() for line in block.lines]
        names = [plain_name(column) for column in columns if not column.isdigit()]
        file = (
            _json_document(name, lines)
            or _fairseq_log(name, lines)
            or _parser_records(name, lines, notation)
            or _table(name, lines, names)
        )
    else:
        file = _in_memory(source)
    if not file.rows:
        raise CorpusError("there are no predictions", file=file.name)
    rows = [TableRow(line, [unwrapped(cell) for cell in cells]) for line, cells in file.rows]
    return replace(file, rows=rows)


# Lists, dictionaries and frames


def _in_memory(source: Any) -> ModelFile:
    """A pandas index becomes a last column, since it shows whether the rows were shuffled."""
    items = _keyed_items(source) if isinstance(source, Mapping) else None
    is_pandas = hasattr(type(source), "sort_index")
    is_series = is_pandas and source.ndim == 1
    name = source.name if is_series and isinstance(source.name, str) else None
    file = _items("predictions", items or list(rows_of(source)), name)
    if not is_pandas:
        return file
    labelled = zip(file.rows, source.index, strict=True)
    rows = [TableRow(line, [*cells, str(label)]) for (line, cells), label in labelled]
    return replace(file, header=(*file.header, "index"), rows=rows)


def _json_document(name: str, lines: list[str]) -> ModelFile | None:
    """A file that is one JSON array, or one object that holds the rows."""
    try:
        document = json.loads("\n".join(lines))
    except (ValueError, RecursionError):
        return None
    if isinstance(document, list):
        return _items(name, document)
    if not isinstance(document, dict) or "word" in document or "tree" in document:
        return None  # one output, or one JSON tree
    if items := _keyed_items(document) or _listed_items(document):
        return _items(name, items)
    if any(key.isdecimal() or isinstance(value, dict) for key, value in document.items()):
        raise CorpusError(
            "this JSON object has no list of rows, and its keys are not all row numbers",
            file=name,
            hint='save it as records, [{"prediction": …}, …]: in pandas, orient="records"',
        )
    return None  # one record of JSON Lines


def _keyed_items(document: Mapping[Any, Any]) -> list[Any] | None:
    """The rows of `{"0": output, "1": output}`, as BIRD has them, or of `{sentence: output}`."""
    if not document:
        return None
    keys = [str(key) for key in document]
    values = list(document.values())
    for first in (0, 1):  # rows may be numbered from either
        numbers = [str(number) for number in range(first, first + len(keys))]
        if set(keys) == set(numbers):
            by_number = dict(zip(keys, values, strict=True))
            return [by_number[number] for number in numbers]
    are_names = any(key.isidentifier() for key in keys)
    if are_names or not all(isinstance(value, str | int | float | None) for value in values):
        return None
    column = _name_for(values)
    return [{"key": key, column: value} for key, value in zip(keys, values, strict=True)]


def _listed_items(document: dict[str, Any]) -> list[Any] | None:
    """The rows of `{"model": "t5", "predictions": […]}`, or of several such lists."""
    lists = {
        key: value for key, value in document.items() if isinstance(value, list) and len(value) > 1
    }
    if len(lists) == 1:
        [items] = lists.values()
        if isinstance(items[0], dict):
            return items
    return list(rows_of(lists)) or None


def _items(name: str, items: Sequence[object], flags_name: str | None = None) -> ModelFile:
    """Items are read as JSON Lines, so that an item's line is its number from 1."""
    column = _name_for(items, flags_name)
    lines = [json.dumps(_record(item, column), default=json_value) for item in items]
    return _table(name, lines, []) if lines else ModelFile(name, (), [])


def _record(item: object, column: str) -> dict[Any, object]:
    """An item as named cells. `column` is the name for an item that is only one cell."""
    if isinstance(item, Example):
        return {column: item.form or write_form(item)}
    if isinstance(item, tuple | list) and len(item) > 1:
        names = getattr(item, "_fields", None) or range(1, len(item) + 1)
        return dict(zip(names, item, strict=True))
    return item if isinstance(item, dict) else {column: item}


def _name_for(items: Sequence[object], flags_name: str | None = None) -> str:
    """A name for a bare list. In one of true and false that has no name, true means right."""
    are_flags = 2 * sum(as_flag(str(item)) is not None for item in items) > len(items)
    return (flags_name or "correct") if are_flags else "prediction"


# Files of text


def _fairseq_log(name: str, lines: list[str]) -> ModelFile | None:
    """What fairseq-generate prints, or some lines of it. It goes through the test set by length.

    The lines T-7, H-7 and D-7 hold the eighth example's gold, hypothesis and detokenized
    hypothesis. Of several hypotheses for one example, the first is the best.
    """
    by_kind: dict[str, dict[int, TableRow]] = {"T": {}, "H": {}, "D": {}}
    for line, text in enumerate(lines, 1):
        if match := _FAIRSEQ_LINE.match(text):
            gold_kind, output_kind, number, form = match.groups()
            row = TableRow(line, [form.strip()])
            by_kind[gold_kind or output_kind].setdefault(int(number), row)
    outputs, golds = by_kind["H"] | by_kind["D"], by_kind["T"]
    rows = [
        TableRow(row.line, row.cells + (golds[number].cells if number in golds else [""]))
        for number, row in sorted(outputs.items())
    ]
    return ModelFile(name, ("prediction", "gold"), rows) if rows else None


def _parser_records(name: str, lines: list[str], notation: str) -> ModelFile | None:
    """A parser's own file: CoNLL-U, or bracketed forms that have comments or span lines."""
    whole = Block(1, lines)
    filled = [line.strip() for line in lines if line.strip()]
    body = [line for line in filled if not line.startswith(("#", ";"))]
    is_treebank = notation == "conllu" and (not body or ConlluSentences.fits(name, whole))
    if not filled:
        return None
    if is_treebank:
        rows = _sentences_and_forms(ConlluSentences(name, whole), whole)
    elif notation in ("penman", "brackets") and 2 * sum("\t" in line for line in body) <= len(body):
        rows = _sentences_and_forms(Brackets(name, Block(1, lines[:SAMPLE_SIZE])), whole)
        forms = [form for _, (_, form) in rows]
        spans_lines = any("\n" in form and form.count("(") == form.count(")") for form in forms)
        has_trees = not body or any(line.startswith("(") for line in body)
        has_comments = len(body) < len(filled)
        if not (has_trees and (spans_lines or has_comments)):
            return None  # one output on each line, where a blank line is an output too
    else:
        return None
    return ModelFile(name, ("sentence", "prediction"), rows, is_treebank=is_treebank)


def _sentences_and_forms(layout: Paragraphs, whole: Block) -> list[TableRow]:
    rows = []
    for batch in layout.batches([whole]):
        rows += [TableRow(line, [cells[SENTENCE], cells[FORM]]) for line, cells in batch.each()]
        rows += [TableRow(fault.line or 0, ["", ""]) for fault in batch.faults]
    return sorted(rows)


def _table(name: str, lines: list[str], names: list[str]) -> ModelFile:
    """Separated values or JSON Lines. A row that has one of `names` is a header."""
    blocks = [Block(1, lines)]
    head, _ = peek(name, blocks, SAMPLE_SIZE)
    table = TableReader(name, blocks)
    if isinstance(table.layout, SeparatedValues):
        is_one_column = table.width == 1
        if is_one_column or (not table.header and _is_cut_inside_outputs(head, table)):
            layout = SeparatedValues(name, head, _NO_HEADER, whole=not is_one_column)
            rows = _every_row(table.laid_out(layout), lines)
            return _lone_column(name, rows, len(lines), names)
        if not table.header:
            table = TableReader(name, blocks, [*SENTENCE_NAMES, *TYPE_NAMES, "prediction", *names])
    return ModelFile(name, table.header, _every_row(table, lines))


def _is_cut_inside_outputs(head: Block, table: TableReader) -> bool:
    """Whether what looks like a separator belongs to the outputs, as in `SELECT a, b`."""
    lines = [line.strip() for line in head.lines if line.strip()]
    many_lack_it = 10 * sum(table.separator not in line for line in lines) > len(lines)
    if table.separator in (",", ";", "|") and many_lack_it and recognise(lines):
        return True
    return has_whole_forms(head, table, ReadOptions())


def _every_row(table: TableReader, lines: list[str]) -> list[TableRow]:
    """With the rows of another width too: a model may write nothing, or write the separator."""
    rows: list[TableRow] = []
    for batch in table.batches():
        rows += batch.each()
        for line in (fault.line or 0 for fault in batch.faults):
            text = lines[line - 1]
            parts = text.split(table.separator, table.width - 1) if table.separator else []
            cells = [part.strip() for part in parts]
            rows.append(TableRow(line, cells + [""] * (table.width - len(cells))))
    return sorted(rows)


def _lone_column(name: str, rows: list[TableRow], length: int, names: list[str]) -> ModelFile:
    """A file of one column and `length` lines."""
    index = _header_index([plain_name(row.cells[0]) for row in rows], names)
    if index is None:
        return ModelFile(name, (), rows, range(1, length + 1))
    line, header = rows[index]
    return ModelFile(name, tuple(header), rows[index + 1 :], range(line + 1, length + 1))


def _header_index(cells: list[str], names: list[str]) -> int | None:
    """Which cell of a lone column is its header, if any.

    Above right and wrong, any name is a header. Above outputs, only a known name is.
    """
    is_flag = [as_flag(cell) is not None for cell in cells]
    if cells[:1] == ["correct"] and not any(cell in JUDGEMENTS for cell in cells[1:]):
        is_flag[0] = False  # "correct" heads the column, unless the column is in such words
    if 2 * sum(is_flag) >= len(cells) and any(is_flag):
        above = is_flag.index(True) - 1
        return above if 0 <= above <= _MOST_TITLE_ROWS and cells[above] not in BLANK else None
    for index, cell in enumerate(cells[: _MOST_TITLE_ROWS + 1]):
        if "(" in cell and recognise([cell]) and index + 1 < len(cells):
            if not cells[index + 1].isalpha():
                return None  # what follows a form is an output, even if it is "no prediction"
        elif cell in names or role_of(cell) in ("output", "answer", "right"):
            return index
    return None
