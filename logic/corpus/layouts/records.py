"""Cutting a file into records, and finding the form, the sentence and the type in each.

A record is the text of one example. Its form is its meaning in some notation, such as an SQL query,
and its type is the benchmark's name for what it tests. `read_records` tries three kinds of file:
a CoNLL-U treebank, bracketed forms, and last a table (separated values or JSON), whose columns must
then be chosen. It gives the cells in batches, and leaves the forms unparsed.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from logic.corpus.layouts.columns import Columns, choose_columns, form_columns
from logic.corpus.layouts.delimited import SeparatedValues
from logic.corpus.layouts.header import SURE_SENTENCE_NAMES, TYPE_NAMES
from logic.corpus.layouts.json_lines import JsonLines
from logic.corpus.layouts.multiline import FORM, SENTENCE, TYPE, Brackets, ConlluSentences
from logic.corpus.layouts.options import ReadOptions
from logic.corpus.layouts.pairs import MarkedPairs, ParallelFiles
from logic.corpus.layouts.rows import Layout, Origin, TableRows
from logic.corpus.layouts.table import SAMPLE_SIZE, TableReader, other_json
from logic.corpus.layouts.text import Block, TextFile, peek
from logic.corpus.notations import reads, recognise
from logic.corpus.notations._messages import quote
from logic.corpus.notations.json_tree import load_object
from logic.errors import CorpusError, KanlogError
from logic.presentation import listed

_HEAD_SIZE = 1000  # lines, since many may be comments
_VOTERS = 200  # forms that decide the notation


class Batch(NamedTuple):
    """Some records of one file, not yet parsed: the unit of work that an executor is given."""

    file: str
    notation: str
    #: The line where each row starts or, if there are `origins`, the row's number.
    lines: Sequence[int]
    forms: Sequence[str]
    sentences: Sequence[str]
    types: Sequence[str]
    #: An error for each record that did not yield a form.
    faults: list[KanlogError]
    #: Only where the forms are a model's inputs.
    outputs: Sequence[str] = ()
    #: Only where rows share a line, as in nested JSON: where each one stands.
    origins: Sequence[Origin] = ()

    def one_by_one(self) -> Iterator[Batch]:
        """A batch for each row and each fault, in the file's order."""
        lines = [origin.line for origin in self.origins] or self.lines
        parts = [(line, self.only([index], [])) for index, line in enumerate(lines)]
        parts += [(fault.line or 0, self.only([], [fault])) for fault in self.faults]
        return (batch for _, batch in sorted(parts, key=lambda part: part[0]))

    def only(self, indices: Sequence[int], faults: list[KanlogError]) -> Batch:
        """The rows at some indices, with these faults."""
        kept: dict[str, Any] = {
            name: [column[index] for index in indices]
            for name in ("lines", "forms", "sentences", "types", "outputs", "origins")
            if (column := getattr(self, name))
        }
        return self._replace(faults=faults, **kept)

    def place(self, index: int, error: KanlogError) -> KanlogError:
        """Give an error in the form at an index its file and line. It has the line in the form."""
        error.file, error.line = self.file, self.lines[index] + (error.line or 1) - 1
        if self.origins:
            error.line = self.origins[index].line
            error.cause += f", in row {self.lines[index]}"
        return error


class Records(NamedTuple):
    """What was recognised in a file, and its records, which can be read once."""

    layout: Layout
    columns: Columns
    #: Whether a blank line ends a record.
    paragraphs: bool
    batches: Iterator[Batch]
    #: What tables must share, beside their notation and header, for their rows to stand together.
    table_kind: object = None

    @property
    def notation(self) -> str:
        return self.columns.notation

    @property
    def header(self) -> tuple[str, ...]:
        return self.layout.header


def read_records(file: TextFile, options: ReadOptions) -> Records:
    """Recognise a file's layout and notation from its first lines."""
    head, blocks = peek(file.name, file.blocks(), _HEAD_SIZE)
    type_ = None if options.has_no_types else TYPE
    if options.format == "conllu" or (not options.format and ConlluSentences.fits(file.name, head)):
        treebank = ConlluSentences(file.name, head)
        columns = Columns("conllu", FORM, SENTENCE, type_)
        batches = _batches(file.name, treebank.batches(blocks), columns)
        return Records(treebank, columns, paragraphs=True, batches=batches)
    if Brackets.fits(head) and options.column in (None, "1"):
        brackets = Brackets(file.name, head)
        if notation := options.format or _notation(brackets.sample.columns[FORM]):
            columns = Columns(notation, FORM, SENTENCE, type_)
            batches = _batches(file.name, brackets.batches(blocks), columns)
            return Records(brackets, columns, paragraphs="" in head.lines, batches=batches)
    return _table_records(file, head, TableReader(file.name, blocks), options)


def _table_records(
    file: TextFile, head: Block, table: TableReader, options: ReadOptions
) -> Records:
    name = file.name
    if isinstance(file, ParallelFiles):
        table = _with_forms(table, options)
        named = [side.path for side in file.sides].index(file.path)
        columns = choose_columns(table, options, is_pair=True, preferred=named)
        name = file.sides[columns.form].name
    elif isinstance(table.layout, JsonLines):
        table, columns = _json_columns(head, table, options)
    else:
        if has_whole_forms(head, table, options):
            top = Block(head.start, head.lines[:SAMPLE_SIZE])
            table = table.laid_out(SeparatedValues(name, top, whole=True))
        else:
            table = _with_forms(table, options)
        columns = choose_columns(table, options, is_pair=isinstance(table.layout, MarkedPairs))
    rows = table.batches()
    if not options.format:  # a dialect may show in few rows, so more have a say than the first
        first = next(rows)
        notation = _notation(first.columns[columns.form]) or columns.notation
        rows, columns = chain([first], rows), columns._replace(notation=notation)
    batches = _batches(name, rows, columns)
    if columns.notation in ("functional", "sexpr") and not options.format:
        batches = map(_without_lone_symbols, batches)
    kind = (table.separator, table.layout.rows, table.width, columns)
    return Records(table.layout, columns, paragraphs=False, batches=batches, table_kind=kind)


def _with_forms(table: TableReader, options: ReadOptions) -> TableReader:
    """A longer look, if the first rows show no forms: a sorted file may begin with lone symbols."""
    return table if form_columns(table, options) else table.resampled(_HEAD_SIZE)


def has_whole_forms(head: Block, table: TableReader, options: ReadOptions) -> bool:
    """Whether each line is one form that has the separator in it, as `SELECT a, b FROM c` has."""
    separator = table.separator
    if separator not in (",", ";", "|"):
        return False
    lines = [line.strip() for line in head.lines[:SAMPLE_SIZE] if separator in line][:10]
    notation = options.format or recognise(lines)
    if not notation or len(options.columns) > 1 or options.column not in (None, "1"):
        return False
    # A notation that would swallow a column of sentences too cannot tell.
    beside = [f"Some words{separator}{line}" for line in lines]
    return reads(notation, lines) > 0.5 and reads(notation, beside) <= 0.5


def _json_columns(
    head: Block, table: TableReader, options: ReadOptions
) -> tuple[TableReader, Columns]:
    """The records' own keys as columns if the forms are under one, and otherwise nested ones."""
    names = [name for name in options.columns if name not in table.header]
    has_path = any("." in name or "[" in name for name in names)
    is_flat = not has_path and _forms_in(table, options, table.width)
    if not is_flat and (nested := _nested_columns(head, table, options)):
        return nested
    table = _with_forms(table, options)
    assert isinstance(table.layout, JsonLines)
    columns = choose_columns(table, options)
    # Records further down may have a sentence or a type, although the first have none.
    if columns.sentence is None:
        columns = columns._replace(sentence=table.layout.add_late_column(SURE_SENTENCE_NAMES))
    if columns.type is None and not options.has_no_types:
        columns = columns._replace(type=table.layout.add_late_column(TYPE_NAMES))
    return table, columns


def _nested_columns(
    head: Block, table: TableReader, options: ReadOptions
) -> tuple[TableReader, Columns] | None:
    """The table whose rows are the objects of one list in each record, if just one has forms.

    The options may give that list, as `turns[].lispress` does. Otherwise each list is tried, and so
    is the record itself, whose columns are then paths such as `meta.form`.
    """
    from logic.corpus.layouts.json_paths import JsonPaths, are_alike, row_paths, split_path

    records = []
    for line in head.lines[:SAMPLE_SIZE]:
        with suppress(KanlogError):
            records.append(load_object(line))
    named_lists = [rows for name in options.columns if (rows := split_path(name)[0])]
    if not all(are_alike(named_lists[0], rows) for rows in named_lists):
        raise CorpusError(
            f"the columns lie in different lists: {listed(named_lists)}", file=table.name
        )
    fields = ("column", "sentence_column", "type_column")
    inner = {key: split_path(str(name))[1] for key in fields if (name := getattr(options, key))}
    options = replace(options, **inner)  # type: ignore[arg-type]
    # One object with no list of rows is more likely a table by columns than a corpus of one row.
    may_be_one_row = len(records) > 1 or bool(options.column)
    if named_lists:
        paths_to_rows = [named_lists[0]]
    else:  # by the empty path, a record is its own row
        paths_to_rows = ["", *row_paths(records)] if may_be_one_row else row_paths(records)
    with_forms = []  # each layout that has forms, and their column
    for rows in paths_to_rows:
        layout = JsonPaths(table.name, records, rows, options.columns, SAMPLE_SIZE)
        if named_lists and not layout.sample.lines:
            hint = f"the lists are {listed(row_paths(records)) or 'none'}"
            raise CorpusError(f"there are no objects at {rows}", file=table.name, hint=hint)
        forms = _forms_in(table.laid_out(layout), options, layout.inner)
        if named_lists or forms:
            with_forms.append((layout, min(forms, default=0)))
    if len(with_forms) > 1:
        paths = [f"{layout.rows}.{layout.header[form]}".lstrip(".") for layout, form in with_forms]
        cause = f"forms lie in several places: {listed(paths)}"
        raise CorpusError(cause, file=table.name, hint=f"choose one with --column '{paths[-1]}'")
    if not with_forms:
        if not may_be_one_row and all(
            isinstance(value, dict | list) for value in records[0].values()
        ):
            raise other_json(table.name)
        return None
    [(layout, _)] = with_forms
    table = table.laid_out(layout)
    columns = choose_columns(table, options)
    layout.wanted = columns.indices
    return table, columns


def _forms_in(table: TableReader, options: ReadOptions, width: int) -> list[int]:
    """Those of the first so many columns that could hold the forms."""
    if options.column is None:
        return [index for index in form_columns(table, options) if index < width]
    try:
        named = table.column(str(options.column))
    except CorpusError:
        return []
    return [named] if named < width else []


def _notation(forms: Sequence[str]) -> str | None:
    """The notation of some forms, by an evenly spread sample."""
    return recognise(forms[:: len(forms) // _VOTERS + 1])


def _batches(file: str, batches: Iterable[TableRows], columns: Columns) -> Iterator[Batch]:
    """The table's batches with only the chosen columns. One that the file lacks is empty."""
    for lines, cells, faults, origins in batches:
        blank = [""] * len(lines)
        form, sentence, type_, output = (
            blank if index is None else cells[index] for index in columns.indices
        )
        outputs = () if columns.output is None else output
        yield Batch(file, columns.notation, lines, form, sentence, type_, faults, outputs, origins)


def _without_lone_symbols(batch: Batch) -> Batch:
    """Where any text is a term, a title, a total or N/A must not pass for an example."""
    kept = [not form or "(" in form for form in batch.forms]
    if all(kept):
        return batch
    cause = "expected a form with brackets, found {}"
    hint = (
        "remove the row, or pass over such rows with --skip-bad\n"
        f"if a lone symbol is a form here, say so with --format {batch.notation}"
    )
    faults = [
        batch.place(index, CorpusError(cause.format(quote(form)), hint=hint))
        for index, form in enumerate(batch.forms)
        if not kept[index]
    ]
    return batch.only([index for index, keep in enumerate(kept) if keep], batch.faults + faults)
