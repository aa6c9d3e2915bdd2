"""Tables with one JSON object on each line: reading their rows, and writing a row back edited.

The columns are the keys of the file's first lines, its head, and every value is read as text. A
line that is itself a JSON tree, `{"word": "eat", "children": …}`, is one cell in the column `tree`.

The head may lack a key that later lines have, as when only the last examples have a `type`. So a
caller that finds no column for something can add a late column, by the names that its key might
have. Late columns are numbered after the head's. They are empty in a row without such a key.
"""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from logic.corpus.layouts.header import plain_name
from logic.corpus.layouts.rows import Edit, Layout, TableRow, TableRows
from logic.corpus.layouts.text import Block, line_end, normal
from logic.corpus.notations.json_tree import NODE_KEYS, load_object
from logic.errors import KanlogError


class JsonLines(Layout):
    """The layout of the file `name`. Without `trees`, a key `word` is a column like any other."""

    description = "JSON records"

    def __init__(self, name: str, head: Block, *, trees: bool) -> None:
        self._name = name
        self._trees = trees
        #: For each late column, the names that its key may have.
        self._late_columns: list[Sequence[str]] = []
        keys: dict[str, str] = {}
        for line in head.lines:
            with suppress(KanlogError):  # `_rows` reports it
                keys |= self._cells(line)
        self.header, self.width = tuple(keys), len(keys)
        #: The head's rows, from which a caller tells what each column holds.
        self.sample = self._rows(head)

    def add_late_column(self, names: Sequence[str]) -> int:
        """Add a column for a key that has one of these names, and return the column's index."""
        self._late_columns.append(names)
        return self.width + len(self._late_columns) - 1

    def batches(self, blocks: Iterable[Block]) -> Iterator[TableRows]:
        return map(self._rows, blocks)

    def edited(self, text: str, edit: Edit) -> str:
        """A line with some cells replaced. `edit` has the new text of each, by its column.

        A late key is changed where it is, but never added.
        """
        record = load_object(text)
        if self._is_tree(record) and "tree" in self.header:
            return edit.get(self.header.index("tree"), text.strip()) + line_end(text)
        # The header's keys are `normal`: in Unicode's composed form. A record's may not be.
        as_written = {normal(key): key for key in record}
        for column, cell in edit.items():
            key: str | None
            if column < self.width:
                key = self.header[column]
            else:
                key = self._late_key(as_written, self._late_columns[column - self.width])
            if key is not None:
                key = as_written.get(key, key)
                record[key] = value_like(record.get(key), cell)
        return written_like(text, record)

    def _rows(self, block: Block) -> TableRows:
        """The rows of a block, and an error for each line that is no JSON object."""
        rows, faults = [], []
        header = set(self.header)
        for line, text in enumerate(block.lines, block.start):
            if not text.strip():
                continue
            try:
                by_key = self._cells(text)
            except KanlogError as error:
                error.file, error.line = self._name, line
                faults.append(error.with_traceback(None))  # or it would keep the block in memory
                continue
            cells = [by_key.get(key, "") for key in self.header]
            has_new_keys = not header.issuperset(by_key)
            for names in self._late_columns:
                key = self._late_key(by_key, names) if has_new_keys else None
                cells.append("" if key is None else by_key[key])
            rows.append(TableRow(line, cells))
        return TableRows.of(rows, self.width + len(self._late_columns), faults)

    def _late_key(self, keys: Iterable[str], names: Sequence[str]) -> str | None:
        """The first of a record's keys that the head lacks and that has one of these names."""
        new_keys = (key for key in keys if key not in self.header)
        # `plain_name` is in lower case, with underscores between the words.
        return next((key for key in new_keys if plain_name(key) in names), None)

    def _cells(self, line: str) -> dict[str, str]:
        record = load_object(line)
        if self._is_tree(record):
            return {"tree": line.strip()}
        return {normal(key): as_cell(value) for key, value in record.items()}

    def _is_tree(self, record: dict[str, Any]) -> bool:
        return self._trees and "word" in record and record.keys() <= NODE_KEYS.keys()


def as_cell(value: object) -> str:
    """A JSON value as text. Null and NaN, which pandas writes for a missing value, are empty."""
    if isinstance(value, str):
        return normal(value).strip()
    is_missing = value is None or (isinstance(value, float) and math.isnan(value))
    return "" if is_missing else json.dumps(value)


def value_like(old: object, cell: str) -> object:
    """The value to write for a cell in place of `old`: of the same JSON type, if the cell allows.

    An empty cell is null, unless it replaces a string.
    """
    if isinstance(old, str):
        return cell
    if not cell:
        return None
    with suppress(ValueError, RecursionError):
        if old is not None and type(value := json.loads(cell)) is type(old):
            return value
    return cell


def written_like(text: str, record: object) -> str:
    """A record on one line, spaced and escaped as in the text that it came from."""
    separators = (", ", ": ") if '": ' in text else (",", ":")
    return json.dumps(record, ensure_ascii="\\u" in text, separators=separators) + line_end(text)
