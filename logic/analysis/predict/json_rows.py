"""A model's predictions from one JSON document, or from Python's lists, dictionaries and frames.

Each of these is first made a list of items, one for each row:

    ["f(a)", "g(b)"]                                 as it is
    {"0": "f(a)", "1": "g(b)"}                       the values, in the order of their numbers
    {"Who ran ?": "f(a)"}                            a record of each key and its value
    {"model": "t5", "predictions": ["f(a)", …]}      a record for each place in the lists

An item is an output, a flag for right or wrong, or a row's cells. The items are written as JSON
Lines and read as any table of text is, so a row's line is its number from 1.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from logic.analysis.predict.cells import are_mostly_flags
from logic.analysis.predict.column_names import role_of
from logic.analysis.predict.model_file import ModelFile
from logic.analysis.predict.text_table import read_text_table
from logic.corpus import Example, write_form
from logic.corpus.layouts.frames import rows_of
from logic.corpus.layouts.rows import TableRow
from logic.corpus.layouts.text import json_value
from logic.errors import CorpusError


def read_in_memory(source: Any) -> ModelFile:
    """Predictions from a list, a dictionary or a frame, whose items `rows_of` gives.

    A pandas index becomes a last column, since it shows whether the rows were shuffled.
    """
    keyed_items = _keyed_items(source) if isinstance(source, Mapping) else None
    is_pandas = hasattr(type(source), "sort_index")
    is_named_series = is_pandas and source.ndim == 1 and isinstance(source.name, str)
    flags_name = source.name if is_named_series else None
    file = _table_of("predictions", keyed_items or list(rows_of(source)), flags_name)
    if not is_pandas:
        return file
    labelled = zip(file.rows, source.index, strict=True)
    rows = [TableRow(line, [*cells, str(label)]) for (line, cells), label in labelled]
    return replace(file, header=(*file.header, "index"), rows=rows)


def read_json_document(name: str, lines: list[str]) -> ModelFile | None:
    """A file that is one JSON array, or one object that holds the rows. Otherwise None."""
    try:
        document = json.loads("\n".join(lines))
    except (ValueError, RecursionError):
        return None
    if isinstance(document, list):
        return _table_of(name, document)
    if not isinstance(document, dict) or "word" in document or "tree" in document:
        return None  # one output, which may be a tree in JSON
    if items := _keyed_items(document) or _listed_items(document):
        return _table_of(name, items)
    if any(key.isdecimal() or isinstance(value, dict) for key, value in document.items()):
        raise CorpusError(
            "this JSON object has no list of rows, and its keys are not all row numbers",
            file=name,
            hint='save it as records, [{"prediction": …}, …]: in pandas, orient="records"',
        )
    return None  # one record of JSON Lines


def _keyed_items(document: Mapping[Any, Any]) -> list[Any] | None:
    """The items of an object whose keys are row numbers, as BIRD has them, or sentences."""
    if not document:
        return None
    keys = [str(key) for key in document]
    values = list(document.values())
    for first in (0, 1):  # rows may be numbered from either
        numbers = [str(number) for number in range(first, first + len(keys))]
        if set(keys) == set(numbers):
            by_number = dict(zip(keys, values, strict=True))
            return [by_number[number] for number in numbers]
    # A few sentences may look like the names of a record's fields too, as SCAN's "jump" does.
    names = [key for key in keys if key.isascii() and key.isidentifier()]
    has_field_names = len(names) >= len(keys) / 2 or "output" in map(role_of, names)
    if has_field_names or not all(_is_one_cell(value) for value in values):
        return None
    column = _column_name(values)
    return [{"key": key, column: value} for key, value in zip(keys, values, strict=True)]


def _is_one_cell(value: object) -> bool:
    """A list of one counts too: libraries that can sample several outputs give a lone one so."""
    is_list_of_one = isinstance(value, list) and len(value) == 1
    return is_list_of_one or isinstance(value, str | int | float | None)


def _listed_items(document: dict[str, Any]) -> list[Any] | None:
    """The items of an object that has one list of records, or a list for each column."""
    lists = {
        key: value for key, value in document.items() if isinstance(value, list) and len(value) > 1
    }
    if len(lists) == 1:
        [items] = lists.values()
        if isinstance(items[0], dict):
            return items
    return list(rows_of(lists)) or None


def _table_of(name: str, items: Sequence[object], flags_name: str | None = None) -> ModelFile:
    if not items:
        return ModelFile(name, header=(), rows=[])
    column = _column_name(items, flags_name)
    lines = [json.dumps(_record(item, column), default=json_value) for item in items]
    return read_text_table(name, lines)


def _record(item: object, column: str) -> dict[Any, object]:
    """An item as named cells. `column` is the name for an item that is only one cell."""
    if isinstance(item, Example):
        return {column: item.form or write_form(item)}
    if isinstance(item, tuple | list) and len(item) > 1:
        names = getattr(item, "_fields", None) or range(1, len(item) + 1)
        return dict(zip(names, item, strict=True))
    return item if isinstance(item, dict) else {column: item}


def _column_name(items: Sequence[object], flags_name: str | None = None) -> str:
    """A column's name for a bare list. `flags_name` is a pandas series' name, as `is_wrong`."""
    if are_mostly_flags([str(item) for item in items]):
        return flags_name or "correct"
    return "prediction"
