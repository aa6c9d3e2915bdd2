"""A corpus that was read whole: its examples, and the text they came from.

The text is kept so that a split or an augmented set can be written in the user's own layout. Rows
are chosen by their lines. A line alone copies its row, and a `NewRow` copies it with some changes:

>>> from logic.corpus import read_corpus
>>> corpus = read_corpus([{"text": "Bo ran", "form": "run(Bo)"}])
>>> print(corpus.rows_text([1, NewRow(1, "Al ran", "run(Al)")]), end="")
{"text": "Bo ran", "form": "run(Bo)"}
{"text": "Al ran", "form": "run(Al)"}

The lines of several files are numbered on, as if the files were one: after a file of 10 lines, line
12 is the next file's line 2. `Corpus` finds the file, and that file's `Original` copies the row.

A *form* is a row's meaning in some notation. A *primitive* is a row that only gives a word's
category. The *inventory* counts what is distinct in the examples, and lists the files.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field

from logic.corpus.example import Example
from logic.corpus.forms import parse_form, write_form
from logic.corpus.inventory import Inventory
from logic.corpus.layouts.pairs import pair_of
from logic.corpus.layouts.text import Copy
from logic.corpus.originals import NewRow, Original, RowToWrite
from logic.errors import CorpusError, KanlogError
from logic.files import StrPath, telling_name, writing

#: Rows to write: lines, whose rows are copied unchanged, or new rows.
Chosen = Iterable[int | NewRow]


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
        """Whether an example's `type` says where its row is from, as a column `domain` does.

        Such a type stays true when the row's form changes. One such as `pp_depth_4` does not.
        """
        return any(original.outlasts_edits(original.columns.type) for original in self.originals)

    def locate(self, line: int) -> tuple[str | None, int]:
        """The file that an example's line falls in, and the line within that file."""
        for index, file in enumerate(self.inventory.files):
            if line <= file.lines:
                # In nested JSON, a row's "line" is only its number, and its origin has the line.
                origins = self.originals[index].origins if self.originals else {}
                return file.path, origins[line].line if line in origins else line
            line -= file.lines
        return None, line

    def row_name(self, line: int) -> str:
        """An example's line for a table: with its file's name, if there are several files."""
        file, line = self.locate(line)
        files = [info.path for info in self.inventory.files]
        return f"{telling_name(file, files)}:{line}" if file and len(files) > 1 else str(line)

    def paths(self, path: StrPath) -> list[str]:
        """The files of a copy with this name. A parallel pair, such as .src and .tgt, has two."""
        return self.originals[0].file.paths(path) if self.originals else [os.fspath(path)]

    def contents(self, rows: Chosen, path: StrPath) -> dict[str, bytes]:
        """What each of `paths(path)` must hold: any header, and these rows in file order.

        Rows of a Parquet file are written as Parquet if `path` names such a file, and rows of a
        parallel pair as a pair if it names one half. Otherwise they are written as JSON Lines. So
        are rows that came from no file, such as those of a pandas data frame.
        """
        chosen = list(rows)
        unchanged_lines = {row for row in chosen if not isinstance(row, NewRow)}
        ordered: list[RowToWrite] = [(line, None) for line in unchanged_lines]
        ordered += [(row.line, row) for row in chosen if isinstance(row, NewRow)]
        ordered.sort(key=lambda line_and_row: line_and_row[0])  # a row comes before its new ones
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
        # A whole pair is an earlier copy, and may be replaced. A lone other half is a stranger.
        if existing and not os.path.exists(path):
            cause = f"this file would be replaced by the other half of {path}"
            raise KanlogError(cause, file=existing[0], hint="choose another name")
        inputs = [*inputs, *(file.path for file in self.inventory.files)]
        # An input such as test.src was read together with test.tgt, which is as much an input.
        inputs += [half for name in inputs for half in pair_of(os.fspath(name))]
        with ExitStack() as together:
            for name, content in self.contents(rows, path).items():
                out = together.enter_context(writing(name, inputs))
                out.buffer.write(content)
                out.flush()

    def _copies(self, rows: list[RowToWrite]) -> tuple[str, list[Copy]]:
        """`Original.copies` over all the files, under the header of the first that gives a row."""
        headers: list[str] = []
        copies: list[Copy] = []
        kinds = set()  # the notations and columns of the files that give a row
        offset = 0  # the lines of the earlier files
        for file, original in zip(self.inventory.files, self.originals, strict=True):
            in_file = [
                (line - offset, new) for line, new in rows if 0 < line - offset <= file.lines
            ]
            if in_file:
                try:
                    header, file_copies = original.copies(in_file)
                except KeyError as missing:
                    raise _no_row(missing.args[0] + offset) from None
                headers.append(header)
                copies += file_copies
                kinds.add(original.kind)
            offset += file.lines
        if outside := [line for line, _ in rows if not 0 < line <= offset]:
            raise _no_row(outside[0])
        # Text, Parquet and parallel pairs each have a class. The first file writes all the rows.
        file_types = {type(self.originals[0].file), *(type(copy.file) for copy in copies)}
        if len(kinds) > 1 or len(file_types) > 1:
            raise CorpusError(
                "rows of files with different notations or columns cannot be copied into one file",
                hint="save the files alike, or pass one at a time",
            )
        if headers:
            return headers[0], copies
        return self.originals[0].copies([])  # no rows, so only the header

    def _as_json_trees(self, rows: list[RowToWrite]) -> str:
        """JSON Lines, for examples that came from no file."""
        examples = {example.line: example for example in self.examples}
        lines = []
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
