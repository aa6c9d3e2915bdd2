"""Finding the rows and the columns in a file of JSON records, one object to a line.

The *forms* are the meanings that are to be parsed, such as SQL queries. A row may also have a
sentence, and a *type*: the benchmark's name for what it tests. The forms may lie in three places:

    record                                        a row is           the forms' column
    {"form": "f(a)"}                              the record         form
    {"meta": {"form": "f(a)"}}                    the record         meta.form
    {"turns": [{"form": "f(a)"}, {"form": …}]}    each of turns[]    form

The table comes laid out in the first way, by the records' own keys. If none of those holds forms,
or the user names a path, it is laid out anew as `JsonPaths`.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from logic.corpus.layouts.columns import Columns, choose_columns, form_columns, with_forms_in_sample
from logic.corpus.layouts.header import SURE_SENTENCE_NAMES, TYPE_NAMES
from logic.corpus.layouts.json_lines import JsonLines
from logic.corpus.layouts.options import ReadOptions
from logic.corpus.layouts.table import SAMPLE_SIZE, TableReader, other_json
from logic.corpus.layouts.text import Block
from logic.corpus.notations.json_tree import load_object
from logic.errors import CorpusError, KanlogError
from logic.presentation import listed

# `json_paths` is imported where it is used, so that only nested JSON waits for JMESPath to load.


def choose_json_columns(
    head: Block, table: TableReader, options: ReadOptions
) -> tuple[TableReader, Columns]:
    """The table to read in place of this one, and its columns. `head` is the file's first lines."""
    unknown_names = [name for name in options.columns if name not in table.header]
    names_a_path = any("." in name or "[" in name for name in unknown_names)
    if names_a_path or not _possible_form_columns(table, options):
        records = _first_records(head)
        if nested := _nested_columns(records, table, options):
            return nested
        if _is_table_by_columns(records) and not options.column:
            raise other_json(table.name)

    table = with_forms_in_sample(table, options)
    assert isinstance(table.layout, JsonLines)
    columns = choose_columns(table, options)
    # Records further down may have a sentence or a type, although the first have none.
    if columns.sentence is None:
        columns = columns._replace(sentence=table.layout.add_late_column(SURE_SENTENCE_NAMES))
    if columns.type is None and not options.has_no_types:
        columns = columns._replace(type=table.layout.add_late_column(TYPE_NAMES))
    return table, columns


def _nested_columns(
    records: list[dict[str, Any]], table: TableReader, options: ReadOptions
) -> tuple[TableReader, Columns] | None:
    """The table whose rows are in the list that the options name, or else where the forms are.

    None if no place has forms. Forms in several places are an error.
    """
    from logic.corpus.layouts.json_paths import JsonPaths, row_paths

    named_list, options = _list_and_paths_within(options, table.name)
    if named_list:
        layout = JsonPaths(table.name, records, named_list, options.columns, SAMPLE_SIZE)
        if not layout.sample.lines:
            hint = f"the lists are {listed(row_paths(records)) or 'none'}"
            raise CorpusError(f"there are no objects at {named_list}", file=table.name, hint=hint)
    else:
        places = row_paths(records)
        # One object is more likely a whole table than a corpus of one row.
        if len(records) > 1 or options.column:
            places.insert(0, "")  # by the empty path, a record is its own row
        paths_to_forms: dict[JsonPaths, str] = {}
        for rows in places:
            layout = JsonPaths(table.name, records, rows, options.columns, SAMPLE_SIZE)
            candidates = _possible_form_columns(table.laid_out(layout), options)
            # The columns from `row_width` on belong to the record around the row.
            if within_row := [index for index in candidates if index < layout.row_width]:
                paths_to_forms[layout] = f"{rows}.{layout.header[min(within_row)]}".lstrip(".")
        if not paths_to_forms:
            return None
        if len(paths_to_forms) > 1:
            raise _several_places(list(paths_to_forms.values()), table.name)
        [layout] = paths_to_forms
    table = table.laid_out(layout)
    columns = choose_columns(table, options)
    layout.keep_columns([index for index in columns.indices if index is not None])
    return table, columns


def _list_and_paths_within(options: ReadOptions, file: str) -> tuple[str, ReadOptions]:
    """The list that the named columns lie in, or "", and the options with that list left out.

    For the column `turns[].form`, the list is `turns[]`, and the column becomes `form`.
    """
    from logic.corpus.layouts.json_paths import are_alike, split_path

    lists = [rows for rows, _ in map(split_path, options.columns) if rows]
    if not all(are_alike(lists[0], rows) for rows in lists):
        raise CorpusError(f"the columns lie in different lists: {listed(lists)}", file=file)

    def within_row(column: str | None) -> str | None:
        return split_path(str(column))[1] if column else column

    options = replace(
        options,
        column=within_row(options.column),
        sentence_column=within_row(options.sentence_column),
        type_column=within_row(options.type_column),
    )
    return (lists[0] if lists else ""), options


def _possible_form_columns(table: TableReader, options: ReadOptions) -> list[int]:
    """The column that the options name, if this table has it, or else all that look like forms."""
    if options.column is None:
        return form_columns(table, options)
    try:
        return [table.column(str(options.column))]
    except CorpusError:
        return []


def _first_records(head: Block) -> list[dict[str, Any]]:
    records = []
    for line in islice(filter(str.strip, head.lines), SAMPLE_SIZE):
        with suppress(KanlogError):  # it is reported when the rows are read
            records.append(load_object(line))
    return records


def _is_table_by_columns(records: list[dict[str, Any]]) -> bool:
    """Whether the file is one object such as `{"sentence": […], "form": […]}`."""
    if len(records) != 1:
        return False
    return all(isinstance(value, dict | list) for value in records[0].values())


def _several_places(paths: list[str], file: str) -> CorpusError:
    hint = f"choose one with --column '{paths[-1]}'"
    return CorpusError(f"forms lie in several places: {listed(paths)}", file=file, hint=hint)
