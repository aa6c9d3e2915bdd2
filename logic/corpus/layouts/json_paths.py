"""Rows and columns inside nested JSON, such as `turns[].lispress`, by JMESPath expressions.

    {"id": 7, "turns": [{"text": "Hi", "lispress": "(Greet)"}, {"text": "Bye", "lispress": …}]}

Such a line is a record. It has a row for each object at the path `turns[]`. A row's columns are
paths too: first those inside the row (`text`, `lispress`), then those of its record (`id`). Since
rows share a line, they are numbered through the file, and an `Origin` says where each one stands.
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

_ROWS_AND_COLUMN = re.compile(r"(.*\[(?:\*|\?.*)?\])\.(.+)")
_FILTER = re.compile(r"\[(?:\*|\?.*?)\](?=\.|$)")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_MOST_KEYS = 100  # of a record, that are looked through for forms
_DEEPEST = 4  # levels of keys that are looked through


class JsonPaths(Layout):
    """Each record has any number of rows, at the path `rows`, or is one row if that is empty.

    `head` has the file's first records, parsed. The columns are found in their first `size` rows.
    `named` are paths within a row that the user gave: those that lead to a value are columns too.
    """

    def __init__(
        self, name: str, head: Sequence[Any], rows: str, named: Iterable[str], size: int
    ) -> None:
        self._name = name
        self.rows = rows
        self.description = "nested JSON"
        self._rows_path = self._compiled(rows or "[@]")
        with_records = ((record, row) for record in head for row in self._objects(record))
        first = list(islice(with_records, size))
        inner = dict.fromkeys(path for _, row in first for path in _first_paths(row, lists=False))
        for path in named:
            with suppress(KanlogError):  # it may be a number, or a name in another case
                if any(self._search(self._compiled(path), row) is not None for _, row in first):
                    inner[path] = None
        #: How many of the columns are the rows' own.
        self.inner = len(inner)
        outer = (path for record in head for path in _first_paths(record, lists=False))
        self.header = tuple(inner | dict.fromkeys(outer))
        self.width = len(self.header)
        self._columns = list(map(self._compiled, self.header))
        #: The columns that are read. The others are left empty, for speed. None is passed over.
        self.wanted: Collection[int | None] = range(self.width)
        sample = []
        for record, row in first:
            with suppress(KanlogError):
                sample.append(TableRow(1, self._cells(record, row)))
        self.sample = TableRows.of(sample, self.width, [])

    def batches(self, blocks: Iterable[Block]) -> Iterator[TableRows]:
        numbers = count(1)
        for block in blocks:
            rows, origins, faults = [], [], []
            for line, text in enumerate(block.lines, block.start):
                try:
                    found = self._cells_of_rows(text) if text.strip() else []
                except KanlogError as error:
                    error.file, error.line = self._name, line
                    faults.append(error.with_traceback(None))
                    continue
                for place, cells in enumerate(found):
                    rows.append(TableRow(next(numbers) if self.rows else line, cells))
                    origins.append(Origin(line, place))
            batch = TableRows.of(rows, self.width, faults)
            yield batch._replace(origins=origins) if self.rows else batch

    def edited(self, text: str, edit: Edit) -> str:
        return written_like(text, self._edited_row(load_object(text), edit))

    def copied(self, text: str, rows: Sequence[tuple[int, Edit]]) -> list[str]:
        """The record once, with only these rows in it. Each is given by its place, with an edit."""
        if not self.rows:
            return super().copied(text, rows)
        record = load_object(re.split("[\r\n]", text)[0])  # records with no rows may follow
        # JMESPath cannot write, but it returns the record's very objects. So the lists that hold
        # the rows are found by the rows' identities, and are then refilled in place.
        old_rows = self._objects(record)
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
        for index in self.wanted:
            if index is not None:
                holder = row if index < self.inner else record
                cells[index] = as_cell(self._search(self._columns[index], holder))
        return cells

    def _edited_row(self, row: Any, edit: Edit) -> Any:
        row = deepcopy(row) if edit else row
        for column, cell in edit.items():
            if column >= self.inner:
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
    found = _ROWS_AND_COLUMN.fullmatch(path)
    return (found[1], found[2]) if found else ("", path)


def are_alike(rows: str, other: str) -> bool:
    """Whether two paths lead to the same list, whichever of its rows they keep."""
    return _FILTER.sub("[]", rows) == _FILTER.sub("[]", other)


def row_paths(head: Iterable[Any]) -> list[str]:
    """The paths to the lists of objects in some records."""
    paths = dict.fromkeys(path for record in head for path in _first_paths(record, lists=True))
    return list(paths)[:_MOST_KEYS]


def _first_paths(value: dict[str, Any], *, lists: bool) -> Iterator[str]:
    return islice(_paths(value, "", lists, _DEEPEST), _MOST_KEYS)


def _paths(value: dict[str, Any], above: str, lists: bool, depth: int) -> Iterator[str]:
    """The paths to the plain values and JSON trees in an object, or to its lists of objects."""
    if not depth:
        return
    for key, below in value.items():
        path = above + (key if _IDENTIFIER.fullmatch(key) else json.dumps(key, ensure_ascii=False))
        if isinstance(below, dict) and "word" not in below:  # with a word, it is a JSON tree
            yield from _paths(below, f"{path}.", lists, depth - 1)
        elif not isinstance(below, list):
            if not lists:
                yield path
        elif lists and below and isinstance(below[0], dict):
            yield f"{path}[]"
            yield from _paths(below[0], f"{path}[].", lists, depth - 1)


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
