"""Tables with one JSON object on each line."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from logic.corpus.layouts.header import plain_name
from logic.corpus.layouts.rows import Edit, Layout, TableRow, TableRows
from logic.corpus.layouts.text import Block, line_end, normal
from logic.corpus.notations.json_tree import NODE_KEYS, load_object
from logic.errors import KanlogError


class JsonLines(Layout):
    """Its columns are the keys that its first lines have. With `trees`, a JSON tree is one cell."""

    description = "JSON records"

    def __init__(self, name: str, head: Block, *, trees: bool) -> None:
        self._name = name
        self._trees = trees
        self._expected: list[Sequence[str]] = []
        keys: dict[str, str] = {}
        for line in head.lines:
            with suppress(KanlogError):
                keys |= self._cells(line)
        self.header, self.width = tuple(keys), len(keys)
        self.sample = self._rows(head)

    def expect(self, names: Sequence[str]) -> int:
        """Add a column for a key with one of these names, which only later lines may bring."""
        self._expected.append(names)
        return self.width + len(self._expected) - 1

    def batches(self, blocks: Iterable[Block]) -> Iterator[TableRows]:
        return map(self._rows, blocks)

    def edited(self, text: str, edit: Edit) -> str:
        record = load_object(text)
        if self._is_tree(record):
            return edit.get(self.header.index("tree"), text.strip()) + line_end(text)
        keys = {normal(key): key for key in record}
        for column, cell in edit.items():
            if column >= self.width:
                key = _late_key(record, self._expected[column - self.width])
                if key not in record:
                    continue
            else:
                key = keys.get(self.header[column], self.header[column])
            record[key] = value_like(record.get(key), cell)
        return written_like(text, record)

    def _rows(self, block: Block) -> TableRows:
        rows, faults = [], []
        header, none_late = set(self.header), [""] * len(self._expected)
        for line, text in enumerate(block.lines, block.start):
            if text.strip():
                try:
                    cells = self._cells(text)
                except KanlogError as error:
                    error.file, error.line = self._name, line
                    faults.append(error.with_traceback(None))
                    continue
                late = none_late
                if not header.issuperset(cells):
                    new = {key: cell for key, cell in cells.items() if key not in header}
                    late = [new.get(_late_key(new, names), "") for names in self._expected]
                rows.append(TableRow(line, [cells.get(key, "") for key in self.header] + late))
        return TableRows.of(rows, self.width + len(none_late), faults)

    def _cells(self, line: str) -> dict[str, str]:
        record = load_object(line)
        if self._is_tree(record):
            return {"tree": line.strip()}
        return {normal(key): as_cell(value) for key, value in record.items()}

    def _is_tree(self, record: dict[str, Any]) -> bool:
        return self._trees and "word" in record and record.keys() <= NODE_KEYS.keys()


def as_cell(value: object) -> str:
    if isinstance(value, str):
        return normal(value).strip()
    return "" if value is None or value != value else json.dumps(value)  # NaN is a missing value


def value_like(old: object, cell: str) -> object:
    """A cell as a value again. A tree that was an object stays one, and empties to null."""
    if not cell and not isinstance(old, str):
        return None
    return load_object(cell) if isinstance(old, dict) else cell


def written_like(text: str, record: object) -> str:
    """A record on one line, spaced and escaped as in the text that it came from."""
    separators = (", ", ": ") if '": ' in text else (",", ":")
    return json.dumps(record, ensure_ascii="\\u" in text, separators=separators) + line_end(text)


def _late_key(keys: Iterable[str], names: Sequence[str]) -> str:
    return next((key for key in keys if plain_name(key) in names), names[0])
