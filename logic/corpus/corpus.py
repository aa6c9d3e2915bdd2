"""A corpus that was read whole: its examples, and the text they came from.

The text is kept so that a split or an augmented set can be written in the user's own layout. Rows
are chosen by their lines, and are copied as they were written or with a few cells replaced.

The lines of several files are numbered on, as if the files were one, and `Corpus` turns such a line
into a file and a line in it. For each file, an `Original` cuts the text into records, a row's text
each, and has the file's layout edit them. In nested JSON a record holds several rows. A row's
"line" is then its number, and its `Origin` says where it really is.

A form is a row's meaning in some notation. A primitive is a row that only gives a word's category.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import NamedTuple

from logic.corpus.example import Example
from logic.corpus.forms import parse_form, write_form
from logic.corpus.inventory import Inventory
from logic.corpus.layouts.columns import Columns
from logic.corpus.layouts.header import plain_name
from logic.corpus.layouts.rows import Edit, Layout, Origin
from logic.corpus.layouts.text import Copy, TextFile, line_end
from logic.corpus.layouts.treebank import declaration
from logic.errors import CorpusError, KanlogError
from logic.files import StrPath, writing

#: Columns that stay true of a row when its sentence and its form change.
_ORIGIN_NAMES = {"db", "db_id", "database", "domain", "lang", "language", "locale", "split"}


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


#: Rows to write: lines, whose rows are copied unchanged, or new rows.
Chosen = Iterable[int | NewRow]


class Original(NamedTuple):
    """A file with its text as it was written, and what was recognised in it."""

    file: TextFile
    layout: Layout
    columns: Columns
    #: Whether a blank line ends a record.
    paragraphs: bool
    #: What files must share for their rows to stand together.
    kind: object
    #: The lines where records start.
    starts: list[int]
    #: Where rows share lines, the origin of each by its number.
    origins: Mapping[int, Origin]

    def copies(self, rows: Iterable[tuple[int, NewRow | None]]) -> tuple[str, list[Copy]]:
        """The text above the first record, and the records that hold these rows.

        Each row is its line in this file, and what is new in it. Raises `KeyError` for no row.
        """
        header, records = self._cut()
        edits = defaultdict(list)
        for number, new in rows:
            line, place = self.origins[number] if self.origins else Origin(number, place=0)
            if line not in records:
                raise KeyError(number)
            edits[line].append((place, self._edit(new) if new else {}))
        return header, [
            Copy(self.file, line, text)
            for line in edits
            for text in self.layout.copied(records[line], edits[line])
        ]

    def stale_columns(self) -> list[int]:
        """The columns that kanlog does not read, but for those that say where a row is from."""
        if not self.layout.has_columns:
            return []
        unread = (index for index in range(self.layout.width) if index not in self.columns.indices)
        return [index for index in unread if not self.tells_origin(index)]

    def tells_origin(self, column: int | None) -> bool:
        """Whether a column says where a row is from, as `db_id` does.

        So does a column by which the rows were chosen, as in `turns[?speaker=='user']`.
        """
        if column is None or column >= len(self.layout.header):
            return False
        name, row_filter = self.layout.header[column], self.layout.rows.partition("?")[2]
        return plain_name(name) in _ORIGIN_NAMES or (bool(name) and name in row_filter)

    def _cut(self) -> tuple[str, dict[int, str]]:
        """The text above the first record, and each record's text by the line where it starts."""
        lines = self.file.written()
        if self.paragraphs and lines[-1].strip():
            lines.append(line_end(lines[0]))
        starts = sorted(set(self.starts))
        ends = [*starts[1:], len(lines) + 1]
        spans = zip(starts, ends, strict=True)
        records = {start: "".join(lines[start - 1 : end - 1]) for start, end in spans}
        declared = declaration(records[starts[0]])  # CoNLL-U Plus's columns: part of the header
        records[starts[0]] = records[starts[0]].removeprefix(declared)
        return "".join(lines[: starts[0] - 1]) + declared, records

    def _edit(self, row: NewRow) -> Edit:
        form, sentence, type_, output = self.columns.indices
        if output is not None and row.form is not None and row.output is None:
            cause = "the forms here are inputs, so a new form needs its output too"
            raise CorpusError(cause, file=self.file.name)
        edit = {} if row.form is None else dict.fromkeys(self.stale_columns(), "")
        for column, text in (sentence, row.sentence), (type_, row.type), (output, row.output):
            if column is not None and column != form and text is not None:
                edit[column] = text
        if row.form is not None:
            edit[form] = row.form
        return edit


@dataclass(repr=False)
class Corpus:
    """Examples in the order they were read, and their inventory. Primitives are not examples."""

    examples: list[Example]
    inventory: Inventory
    primitive_lines: list[int] = field(default_factory=list)
    #: One for each of `inventory.files`.
    originals: list[Original] = field(default_factory=list)
    #: Where the forms are a model's inputs, as SCAN's commands are, each one's output by its line.
    outputs: dict[int, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Corpus of {len(self.examples):,} examples in {self.inventory.notation} notation>"

    @property
    def suffix(self) -> str:
        """The file extension that suits `copy_rows`, such as ".tsv"."""
        return self.originals[0].file.suffix if self.originals else ".jsonl"

    @property
    def types_are_domains(self) -> bool:
        """Whether the types were read from a column such as `domain`."""
        return any(file.tells_origin(file.columns.type) for file in self.originals)

    def locate(self, line: int) -> tuple[str | None, int]:
        """The file that an example's line falls in, and the line within that file."""
        for index, file in enumerate(self.inventory.files):
            if line <= file.lines:
                origins = self.originals[index].origins if self.originals else {}
                return file.path, origins[line].line if line in origins else line
            line -= file.lines
        return None, line

    def row_name(self, line: int) -> str:
        """An example's line for a table: with its file's name, if there are several files."""
        file, line = self.locate(line)
        has_several = len(self.inventory.files) > 1
        return f"{os.path.basename(file)}:{line}" if file and has_several else str(line)

    def paths(self, path: StrPath) -> list[str]:
        """The files that a copy with this name consists of: two, if it is a parallel pair."""
        return self.originals[0].file.paths(path) if self.originals else [os.fspath(path)]

    def contents(self, rows: Chosen, path: StrPath) -> dict[str, bytes]:
        """What each of `paths(path)` must hold: any header, and these rows in file order.

        Parquet and parallel files are copied as such under a name such as theirs. Under any other,
        they are JSON Lines, like frames and the examples that came from no file.
        """
        chosen = list(rows)
        wanted = [(line, None) for line in {row for row in chosen if not isinstance(row, NewRow)}]
        new = [(row.line, row) for row in chosen if isinstance(row, NewRow)]
        ordered = sorted([*wanted, *new], key=lambda each: each[0])
        if not self.originals:
            return {os.fspath(path): self._as_json_trees(ordered).encode()}
        header, copies = self._copies(ordered)
        texts = self.originals[0].file.contents(path, header, copies)
        data = (text.encode() if isinstance(text, str) else text for text in texts)
        return dict(zip(self.paths(path), data, strict=True))

    def rows_text(self, rows: Chosen) -> str:
        """The `contents` of one file of text."""
        return self.contents(rows, "")[""].decode()

    def copy_rows(self, rows: Chosen, path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
        """Write `contents(rows, path)`, compressed if the name ends in .gz.

        A file appears only when complete, and never over this corpus or the other `inputs`.
        """
        existing = [name for name in self.paths(path) if os.path.exists(name)]
        if existing and not os.path.exists(path):
            cause = f"this file would be replaced by the other half of {path}"
            raise KanlogError(cause, file=existing[0], hint="choose another name")
        inputs = [*inputs, *(file.path for file in self.inventory.files)]
        inputs += [other for each in inputs for other in self.paths(each)]
        with ExitStack() as together:
            for name, content in self.contents(rows, path).items():
                out = together.enter_context(writing(name, inputs))
                out.buffer.write(content)
                out.flush()

    def _copies(self, rows: list[tuple[int, NewRow | None]]) -> tuple[str, list[Copy]]:
        """`Original.copies` over all the files, under the header of the first that gives a row."""
        headers, copies, kinds, offset = [], [], set(), 0
        for file, original in zip(self.inventory.files, self.originals, strict=True):
            here = [(line - offset, new) for line, new in rows if 0 < line - offset <= file.lines]
            if here:
                try:
                    header, some = original.copies(here)
                except KeyError as missing:
                    raise _no_row(missing.args[0] + offset) from None
                headers.append(header)
                copies += some
                kinds.add(original.kind)
            offset += file.lines
        if outside := [line for line, _ in rows if not 0 < line <= offset]:
            raise _no_row(outside[0])
        file_types = {type(self.originals[0].file), *(type(copy.file) for copy in copies)}
        if len(kinds) > 1 or len(file_types) > 1:
            raise CorpusError(
                "rows of files with different notations or columns cannot be copied into one file",
                hint="save the files alike, or pass one at a time",
            )
        if headers:
            return headers[0], copies
        return self.originals[0].copies([])  # no rows, so only the header

    def _as_json_trees(self, rows: list[tuple[int, NewRow | None]]) -> str:
        examples, lines = {example.line: example for example in self.examples}, []
        for line, new in rows:
            if line not in examples:
                raise _no_row(line)
            example = examples[line]
            if new:
                tree = parse_form(new.form) if new.form else example
                example = tree._replace(
                    sentence=new.sentence or example.sentence, type=new.type or example.type
                )
            lines.append(write_form(example) + "\n")
        return "".join(lines)


def _no_row(line: int) -> CorpusError:
    return CorpusError(f"no row starts at line {line}")
