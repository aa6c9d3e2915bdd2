"""Tables that are not text files: data frames and lists in memory, and Parquet.

The rest of the reader takes lines of text, so both classes here pose as a `TextFile` whose
`blocks` have one JSON object for each row. A row's line is then its number from 1. They inherit
`_record_blocks`, which makes such blocks of dicts, and `_text_blocks`, which cuts up plain text.

A frame is known by its methods, so that none of their libraries is imported.

>>> rows = rows_of({"question": ["How big?"], "form": ["size(ohio)"]})
>>> list(MemoryRows(rows).blocks())
[Block(start=1, lines=['{"question": "How big?", "form": "size(ohio)"}'])]
"""

from __future__ import annotations

import hashlib
import io
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby
from operator import attrgetter
from typing import Any

from logic.corpus.layouts.text import Block, Copy, TextFile, json_value
from logic.errors import CorpusError
from logic.files import StrPath

_PARQUET = (".parquet", ".pq")
#: How the records of a treebank or a bank of graphs begin: with a comment, a bracket or a token.
_PARAGRAPH = re.compile(r"\s*(?:[#;(]|\d+(?:-\d+)?\t)")


class MemoryRows(TextFile):
    """Dicts, tuples or strings. Strings are read as the lines of a file would be."""

    description = "rows in memory"

    def __init__(self, rows: Iterable[Any], *, keep: bool = False) -> None:
        super().__init__("<rows>", keep=keep)
        self._rows = rows

    def blocks(self) -> Iterator[Block]:
        digest = hashlib.sha256()
        for block in self._unhashed_blocks():
            digest.update("\n".join(block.lines).encode())
            yield block
        self.sha256 = digest.hexdigest()

    def _unhashed_blocks(self) -> Iterator[Block]:
        """The rows as text. This sets `suffix`, which a file of copied rows will have."""
        rows, self._rows = iter(self._rows), ()
        first = next(rows)
        if isinstance(first, str):
            texts = [self._text(number, row) for number, row in enumerate(chain([first], rows), 1)]
            yield from self._string_blocks(texts)
        else:
            self.suffix = ".jsonl"
            yield from self._record_blocks(map(self._record, chain([first], rows)))

    def _string_blocks(self, texts: list[str]) -> Iterator[Block]:
        """Strings as a file: one on each line or, if they span lines, with blank lines between."""
        spans_lines = any("\n" in text for text in texts)
        if spans_lines and not _PARAGRAPH.match(texts[0]):  # such as queries with line breaks
            self.suffix = ".jsonl"
            return self._record_blocks({"form": text} if text else None for text in texts)
        self.suffix = ".txt"
        gap = "\n\n" if spans_lines else "\n"
        return self._text_blocks(io.StringIO(gap.join(texts), newline=""))

    def _text(self, number: int, row: object) -> str:
        if not isinstance(row, str):
            raise CorpusError(f"the row has no form, but {row!r:.40}", file=self.name, line=number)
        return row.rstrip()

    def _record(self, row: Any) -> Mapping[str, Any]:
        """A row as a dict. A plain tuple's keys are "1", "2" and so on."""
        if isinstance(row, tuple | list):
            names = getattr(row, "_fields", None) or range(1, len(row) + 1)
            row = dict(zip(names, row, strict=True))
        if not isinstance(row, Mapping):
            cause = f"expected a dict or a tuple, like the first row, found {row!r:.40}"
            raise CorpusError(cause, file=self.name)
        return {str(key): value for key, value in row.items()}


class ParquetFile(TextFile):
    """A Parquet file. With `keep`, its table is held, so that copied rows keep their schema."""

    description = "Parquet"

    def blocks(self) -> Iterator[Block]:
        try:
            import pyarrow
            import pyarrow.parquet
        except ImportError:
            hint = "install it with: pip install 'kanlog[parquet]'"
            raise CorpusError("Parquet needs pyarrow", file=self.name, hint=hint) from None
        try:
            with open(self.path, "rb") as stream:
                self.sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
                file = pyarrow.parquet.ParquetFile(stream)
                batches = file.iter_batches(5000, use_threads=False)
                if self._keep:  # so that `_table_of` can copy rows
                    batches = list(batches)
                    self._table = pyarrow.Table.from_batches(batches, file.schema_arrow)
                yield from self._record_blocks(
                    row for batch in batches for row in batch.to_pylist()
                )
        except (OSError, ValueError, OverflowError, pyarrow.ArrowException) as error:
            cause = getattr(error, "strerror", None) or error
            raise CorpusError(f"cannot read: {cause}", file=self.name) from None

    def contents(self, path: StrPath, header: str, rows: Sequence[Copy]) -> Sequence[str | bytes]:
        """A file with these rows: Parquet if `path` says so, and otherwise JSON Lines."""
        if not is_parquet(os.fspath(path)):
            return super().contents(path, header, rows)
        import pyarrow
        import pyarrow.parquet

        try:
            runs = groupby(rows, attrgetter("file"))  # the rows may come from several files
            parts = [file._table_of(list(run)) for file, run in runs]
            table = pyarrow.concat_tables(
                parts or [self._table_of([])], promote_options="permissive"
            )
        except pyarrow.ArrowException as error:
            raise CorpusError(f"these rows cannot be copied into one file: {error}") from None
        pyarrow.parquet.write_table(table, out := io.BytesIO())
        return [out.getvalue()]

    def _table_of(self, rows: Sequence[Copy]) -> Any:
        """These rows of the held table. A column that differs in their JSON text was edited."""
        import pyarrow

        table = self._table.take(pyarrow.array([row.line - 1 for row in rows], "int64"))
        records = [json.loads(row.text) for row in rows]
        for index, field in enumerate(table.schema):
            values = [record[field.name] for record in records]
            stored = json.dumps(table[index].to_pylist(), default=json_value)
            if json.dumps(values) != stored:
                table = table.set_column(index, field, pyarrow.array(values, field.type))
        return table


def is_parquet(path: str) -> bool:
    return path.lower().endswith(_PARQUET)


def rows_of(source: Any) -> Iterator[Any]:
    """The rows of a frame, a data set or a dict of columns, or the items of anything else."""
    kind = type(source)  # a frame's own attributes may be its columns
    if hasattr(kind, "collect_schema") and hasattr(kind, "collect"):  # a lazy frame of polars
        yield from rows_of(source.collect())
    elif hasattr(kind, "iter_rows"):  # polars
        yield from source.iter_rows(named=True)
    elif hasattr(kind, "itertuples"):  # pandas
        names = list(source.columns)
        if len(set(names)) < len(names):
            raise CorpusError("two columns of this frame have one name")
        with_none_for_nan = source.astype(object).where(source.notna(), None)
        cells = with_none_for_nan.itertuples(index=False, name=None)
        yield from (dict(zip(names, row, strict=True)) for row in cells)
    elif hasattr(kind, "to_batches"):  # pyarrow
        yield from (row for batch in source.to_batches(5000) for row in batch.to_pylist())
    elif hasattr(kind, "to_pylist"):  # one batch or column of pyarrow
        yield from source.to_pylist()
    elif hasattr(kind, "tolist"):  # NumPy, torch, or one column of pandas
        fields = getattr(getattr(source, "dtype", None), "names", None)
        for row in source.tolist():
            yield dict(zip(fields, row, strict=True)) if fields else row
    elif isinstance(source, Mapping):
        if not all(map(_is_column, source.values())):
            hint = 'pass a list of rows, or one split such as dataset["train"]'
            raise CorpusError("this dict is no table of columns", hint=hint)
        columns = {name: list(column) for name, column in source.items()}
        if len({len(column) for column in columns.values()}) > 1:
            lengths = ", ".join(f"{name} has {len(column):,}" for name, column in columns.items())
            raise CorpusError(f"the columns of this dict differ in length: {lengths}")
        rows = zip(*columns.values(), strict=True)
        yield from (dict(zip(columns, row, strict=True)) for row in rows)
    elif isinstance(features := getattr(source, "features", None), Mapping):  # Hugging Face
        # A column of class labels is stored as numbers, which are given their names again.
        class_names = {
            column: dict(enumerate(feature.names))
            for column, feature in features.items()
            if hasattr(feature, "int2str")
        }
        for row in source.with_format(None):
            yield row | {column: names.get(row[column]) for column, names in class_names.items()}
    else:
        yield from source


def _is_column(value: object) -> bool:
    is_table = isinstance(value, Mapping) or hasattr(value, "features") or hasattr(value, "columns")
    return isinstance(value, Iterable) and not (isinstance(value, str) or is_table)
