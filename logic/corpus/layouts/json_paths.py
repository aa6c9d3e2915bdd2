"""Rows and columns inside nested JSON, such as `turns[].lispress`, by JMESPath expressions.

    {"id": 7, "turns": [{"text": "Hi", "lispress": "(Greet)"}, {"text": "Bye", "lispress": …}]}

Such a line is a record. It has a row for each object at the path `turns[]`. A row's columns are
paths too: first those inside the row (`text`, `lispress`), then those of its record (`id`). Since
rows share a line, they are numbered through the file, and an `Origin` says where each one stands.

>>> record = {"id": 7, "turns": [{"text": "Hi"}, {"text": "Bye"}]}
>>> table = JsonPaths("talk.jsonl", [record], "turns[]", named=[], sample_size=10)
>>> table.header, table.sample.columns
(('text', 'id'), [['Hi', 'Bye'], ['7', '7']])
"""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import count, islice
from typing import Any

import jmespath

from logic.corpus.layouts.json_lines import as_cell, value_like, written_like
from logic.corpus.layouts.rows import Edit, Layout, Origin, TableRow, TableRows
from logic.corpus.layouts.text import Block
from logic.corpus.notations.json_tree import load_object
from logic.errors import CorpusError, KanlogError

#: A path up to its last `[]`, `[*]` or `[?filter]`, and the rest.
_ROWS_AND_COLUMN = re.compile(r"(.*\[(?:\*|\?.*)?\])\.(.+)")
_FILTER = re.compile(r"\[(?:\*|\?.*?)\](?=\.|$)")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_MOST_KEYS = 100  # of a record, that are looked through for columns
_DEEPEST = 4  # levels of keys that are looked through


class JsonPaths(Layout):
    """The layout of the file `name`, in which each record has its rows at the path `rows`.

    If that path is empty, each record is one row. The columns are found in the first `sample_size`
    rows of `head`, the file's first records. `named` are paths within a row that the user gave:
    those that lead to a value are columns too.
    """

    description = "nested JSON"

    def __init__(
        self, name: str, head: Sequence[Any], rows: str, named: Iterable[str], sample_size: int
    ) -> None:
        self._name = name
        self.rows = rows
        self._rows_path = self._compiled(rows or "[@]")  # `[@]` is a list of just the record
        records_and_rows = ((record, row) for record in head for row in self._objects(record))
        sampled = list(islice(records_and_rows, sample_size))
        sampled_rows = [row for _, row in sampled]

        in_rows = _column_paths(sampled_rows)
        in_rows += [path for path in named if self._leads_to_value(path, sampled_rows)]
        #: So many columns are paths within a row. The rest are paths within its record.
        self.row_width = len(set(in_rows))
        self.header = tuple(dict.fromkeys(in_rows + _column_paths(head)))
        self.width = len(self.header)
        self._columns = [self._compiled(path) for path in self.header]
        self._kept_columns: Collection[int] = range(self.width)

        sample = []
        for record, row in sampled:
            with suppress(KanlogError):
                sample.append(TableRow(1, self._cells(record, row)))
        self.sample = TableRows.of(sample, self.width, [])

    def keep_columns(self, indices: Collection[int]) -> None:
        """From now on leave all other columns empty, which spares a search for each cell."""
        self._kept_columns = indices

    def batches(self, blocks: Iterable[Block]) -> Iterator[TableRows]:
        numbers = count(1)
        for block in blocks:
            rows, origins, faults = [], [], []
            for line, text in enumerate(block.lines, block.start):
                try:
                    record_rows = self._cells_of_rows(text) if text.strip() else []
                except KanlogError as error:
                    error.file, error.line = self._name, line
                    faults.append(error.with_traceback(None))
                    continue
                for place, cells in enumerate(record_rows):
                    rows.append(TableRow(next(numbers) if self.rows else line, cells))
                    origins.append(Origin(line, place))
            batch = TableRows.of(rows, self.width, faults)
            yield batch._replace(origins=origins) if self.rows else batch

    def edited(self, text: str, edit: Edit) -> str:
        return written_like(text, self._edited_row(load_object(text), edit))

    def copied(self, text: str, rows: Sequence[tuple[int, Edit]]) -> list[str]:
        """The record once, with only these rows. Each is its index in the record, and an edit."""
        if not self.rows:
            return super().copied(text, rows)
        record = load_object(re.split("[\r\n]", text)[0])  # records with no rows may follow
        # JMESPath cannot write, but it returns the record's very objects. So the lists that hold
        # the rows are found by the rows' identities, and are then refilled in place.
        old_rows = self._objects(record)
        # By a row's identity, what takes its place: nothing, or one copy for each time it is given.
        copies: dict[int, list[Any]] = {id(row): [] for row in old_rows}
        for place, edit in rows:
            copies[id(old_rows[place])].append(self._edited_row(old_rows[place], edit))
        holders = [items for items in _lists(record) if any(id(item) in copies for item in items)]
        if not holders:
            raise self._not_copyable(self.rows)
        for items in holders:
            items[:] = [row for item in items for row in copies.get(id(item), ())]
        return [written_like(text, record)]

    def _cells_of_rows(self, text: str) -> list[list[str]]:
        record = load_object(text)
        rows = self._search(self._rows_path, record)
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise CorpusError(f"this record has no list of objects at {self.rows}")
        return [self._cells(record, row) for row in rows]

    def _objects(self, record: Any) -> list[Any]:
        """A record's rows. Unlike `_cells_of_rows`, this passes over what is no object."""
        rows = self._search(self._rows_path, record)
        return [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []

    def _cells(self, record: Any, row: Any) -> list[str]:
        cells = [""] * self.width
        for index in self._kept_columns:
            holder = row if index < self.row_width else record
            cells[index] = as_cell(self._search(self._columns[index], holder))
        return cells

    def _edited_row(self, row: Any, edit: Edit) -> Any:
        """A row with new cells. `edit` has the text of each, by its column."""
        row = deepcopy(row) if edit else row
        for column, cell in edit.items():
            if column >= self.row_width:
                continue  # the whole record's, and so not this row's to change
            try:
                *above, last = _keys(self._columns[column].parsed)
                holder = row
                for key in above:
                    holder = holder[key]
                holder[last] = value_like(holder[last], cell)
            except (LookupError, TypeError):
                if cell:  # or else the row lacks a value that was to be emptied
                    raise self._not_copyable(self.header[column]) from None
        return row

    def _leads_to_value(self, path: str, rows: list[Any]) -> bool:
        try:
            return any(self._search(self._compiled(path), row) is not None for row in rows)
        except KanlogError:  # it may be no path, but a column's number
            return False

    def _compiled(self, path: str) -> Any:
        try:
            return jmespath.compile(path)
        except (ValueError, RecursionError):
            hint = "write it as turns[].lispress, with double quotes around a key that has spaces"
            raise CorpusError(f"{path} is no JMESPath", file=self._name, hint=hint) from None

    def _search(self, path: Any, value: Any) -> Any:
        try:
            return path.search(value)
        except (ValueError, TypeError) as error:
            cause = f"cannot follow {path.expression}: {error!s:.200}"
            raise CorpusError(cause, file=self._name) from None

    def _not_copyable(self, path: str) -> CorpusError:
        cause = f"rows cannot be written back, since {path} is no plain place in them"
        return CorpusError(cause, file=self._name)


def split_path(path: str) -> tuple[str, str]:
    """The path to the rows, and from each row to the column.

    >>> split_path("turns[?!skip].user.text"), split_path("meta.form")
    (('turns[?!skip]', 'user.text'), ('', 'meta.form'))
    """
    parts = _ROWS_AND_COLUMN.fullmatch(path)
    return (parts[1], parts[2]) if parts else ("", path)


def are_alike(rows: str, other: str) -> bool:
    """Whether two paths lead to the same list, whichever of its rows they keep."""
    return _FILTER.sub("[]", rows) == _FILTER.sub("[]", other)


def row_paths(records: Iterable[Any]) -> list[str]:
    """The paths to the lists of objects in some records, such as `turns[]`."""
    paths = (path for record in records for path in islice(_list_paths(record), _MOST_KEYS))
    return list(dict.fromkeys(paths))[:_MOST_KEYS]


def _column_paths(objects: Iterable[Any]) -> list[str]:
    """The paths to the values in some objects that are outside any list, with repeats."""
    return [path for object_ in objects for path in islice(_value_paths(object_), _MOST_KEYS)]


def _value_paths(object_: dict[str, Any], prefix: str = "", depth: int = 1) -> Iterator[str]:
    for key, value in object_.items():
        path = prefix + _step(key)
        if _is_nested_object(value):
            if depth < _DEEPEST:
                yield from _value_paths(value, f"{path}.", depth + 1)
        elif not isinstance(value, list):
            yield path


def _list_paths(object_: dict[str, Any], prefix: str = "", depth: int = 1) -> Iterator[str]:
    if depth > _DEEPEST:
        return
    for key, value in object_.items():
        path = prefix + _step(key)
        if _is_nested_object(value):
            yield from _list_paths(value, f"{path}.", depth + 1)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield f"{path}[]"
            yield from _list_paths(value[0], f"{path}[].", depth + 1)


def _step(key: str) -> str:
    """A key as JMESPath writes it: in double quotes, unless it is an identifier."""
    return key if _IDENTIFIER.fullmatch(key) else json.dumps(key, ensure_ascii=False)


def _is_nested_object(value: object) -> bool:
    """An object with the key `word` is a tree in kanlog's JSON notation, and so one value."""
    return isinstance(value, dict) and "word" not in value


def _lists(record: Any) -> Iterator[list[Any]]:
    """Every list in a record, at any depth."""
    stack = [record]
    while stack:
        value = stack.pop()
        if isinstance(value, list):
            yield value
        if isinstance(value, list | dict):
            stack += value.values() if isinstance(value, dict) else value


def _keys(node: dict[str, Any]) -> list[str | int]:
    """The keys and indices along a parsed path. Raises `LookupError` if it computes anything."""
    if node["type"] in ("field", "index"):
        return [node["value"]]
    if node["type"] not in ("subexpression", "index_expression"):
        raise LookupError
    return [key for child in node["children"] for key in _keys(child)]
