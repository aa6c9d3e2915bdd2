"""A corpus file's own text, kept so that its rows can be written again in the user's layout.

A *record* is the text of one row: a line of a table, or a paragraph of a treebank. A row is known
by the line where it starts. It can be copied as it was written, or as a `NewRow`, with a few cells
replaced. Given this file, `NewRow(2, "Bo ran", "run(Bo)")` writes "Bo ran", "run(Bo)", "", "zoo":

    1   sentence    form       translation    db_id
    2   Ivy ran     run(Ivy)   Ivy rannte     zoo

A *form* is a row's meaning in some notation. The translation is left empty, as it may now be false.

In nested JSON, one record holds several rows. A row is then known by its number from 1, and its
`Origin` gives the record's line and the row's place in that record.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from logic.corpus.layouts.columns import Columns
from logic.corpus.layouts.header import plain_name
from logic.corpus.layouts.rows import Edit, Layout, Origin
from logic.corpus.layouts.text import Copy, TextFile, line_end
from logic.corpus.layouts.treebank import declaration
from logic.errors import CorpusError

#: Columns that stay true of a row when its sentence and its form change.
_ORIGIN_NAMES = {"db", "db_id", "database", "domain", "lang", "language", "locale", "split"}
#: A constant in a filter of JSON rows, such as the 'user' of `turns[?speaker=='user']`.
_CONSTANT = re.compile(r"'(?:\\.|[^'\\])*'|`[^`]*`")


class NewRow(NamedTuple):
    """The row that starts at a line, with other text in it.

    A sentence or a type is left out where the file has no place for one. With a new form, the
    cells that might now be false are left empty: see `Original.stale_columns`.
    """

    line: int
    sentence: str | None = None
    form: str | None = None
    type: str | None = None
    #: Where the corpus has `outputs`, a new form needs one. The form is then the sentence too.
    output: str | None = None


#: A row to write: its line, and what is new in it, or None to copy it unchanged.
RowToWrite = tuple[int, NewRow | None]


class Original(NamedTuple):
    """A file with its text as it was written, and what was recognised in it."""

    file: TextFile
    #: How the file holds its rows, such as separated values. It edits a record's text.
    layout: Layout
    #: Which columns have the form, the sentence, the type and the output.
    columns: Columns
    #: Whether a blank line ends a record.
    paragraphs: bool
    #: A key that files must share for their rows to stand together: the notation, header and so on.
    kind: object
    #: The lines where records start.
    starts: list[int]
    #: Where rows share lines, the origin of each by its number. Otherwise it is empty.
    origins: Mapping[int, Origin]

    def copies(self, rows: Iterable[RowToWrite]) -> tuple[str, list[Copy]]:
        """The text above the first record, and the records that hold these rows.

        The lines count from this file's start. One at which no row starts raises `KeyError`.
        """
        header, records = self._header_and_records()
        edits_by_line: dict[int, list[tuple[int, Edit]]] = defaultdict(list)
        for number, new in rows:
            line, place = self.origins[number] if self.origins else (number, 0)
            if line not in records:
                raise KeyError(number)
            edits_by_line[line].append((place, self._edit(new) if new else {}))
        return header, [
            Copy(self.file, line, text)
            for line, edits in edits_by_line.items()
            for text in self.layout.copied(records[line], edits)
        ]

    def stale_columns(self) -> list[int]:
        """The columns that a new form may make false: those unread, unless they outlast edits."""
        if not self.layout.has_columns:
            return []
        unread = (index for index in range(self.layout.width) if index not in self.columns.indices)
        return [index for index in unread if not self.outlasts_edits(index)]

    def outlasts_edits(self, column: int | None) -> bool:
        """Whether a column keeps its value in a new row, since it says where the row is from.

        `db_id` is such a column. So is one that chose the rows, as `speaker` does in the path
        `turns[?speaker=='user']`: without it, that path would not find the new row.
        """
        if column is None or column >= len(self.layout.header):
            return False
        name = self.layout.header[column]
        return plain_name(name) in _ORIGIN_NAMES or _is_filtered_by(name, self.layout.rows)

    def _header_and_records(self) -> tuple[str, dict[int, str]]:
        """The text above the first record, and each record's text by the line where it starts."""
        lines = self.file.written()
        if self.paragraphs and lines[-1].strip():  # the last record needs its blank line too
            lines.append(line_end(lines[0]))
        # A record runs up to the start of the next. Line 1 is `lines[0]`.
        starts = sorted(set(self.starts))
        bounds = zip(starts, [*starts[1:], len(lines) + 1], strict=True)
        records = {start: "".join(lines[start - 1 : stop - 1]) for start, stop in bounds}
        first = starts[0]
        declared = declaration(records[first])  # CoNLL-U Plus's columns: part of the header
        records[first] = records[first].removeprefix(declared)
        return "".join(lines[: first - 1]) + declared, records

    def _edit(self, row: NewRow) -> Edit:
        """The new text of each cell that changes, by its column."""
        form_column, sentence_column, type_column, output_column = self.columns.indices
        edit: dict[int, str] = {}
        if row.form is not None:
            if output_column is not None and row.output is None:
                cause = "the forms here are inputs, so a new form needs its output too"
                raise CorpusError(cause, file=self.file.name)
            edit = dict.fromkeys(self.stale_columns(), "")
        cells = (
            (sentence_column, row.sentence),
            (type_column, row.type),
            (output_column, row.output),
        )
        for column, text in cells:
            # In SCAN, the form's column is the sentence's too.
            if column is not None and column != form_column and text is not None:
                edit[column] = text
        if row.form is not None:
            edit[form_column] = row.form
        return edit


def _is_filtered_by(column: str, rows_path: str) -> bool:
    """Whether the filter in a path to JSON rows names a column.

    >>> [_is_filtered_by(name, "turns[?context=='user']") for name in ("context", "text", "user")]
    [True, False, False]
    """
    row_filter = _CONSTANT.sub("", rows_path.partition("?")[2])
    # Not part of a longer name, nor the end of a longer path such as `meta.text`, nor a function.
    whole_name = rf"(?<!\w)(?<!\w\.){re.escape(column)}(?![\w(])"
    return bool(column and re.search(whole_name, row_filter))
