"""Cutting a file into records, and finding the form, the sentence and the type in each.

A record is the text of one example. Its form is its meaning in some notation, such as an SQL query,
and its type is the benchmark's name for what it tests. `read_records` tries three kinds of file:
a CoNLL-U treebank, bracketed forms, and last a table (separated values or JSON), whose columns must
then be chosen. It gives the cells in batches, and leaves the forms unparsed.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from logic.corpus.layouts.bracketed import Brackets
from logic.corpus.layouts.columns import Columns, choose_columns, with_forms_in_sample
from logic.corpus.layouts.delimited import SeparatedValues
from logic.corpus.layouts.in_out import MarkedPairs
from logic.corpus.layouts.json_columns import choose_json_columns
from logic.corpus.layouts.json_lines import JsonLines
from logic.corpus.layouts.multiline import FORM, SENTENCE, TYPE
from logic.corpus.layouts.options import ReadOptions
from logic.corpus.layouts.pairs import ParallelFiles
from logic.corpus.layouts.rows import Layout, Origin, TableRows
from logic.corpus.layouts.table import LONG_SAMPLE_SIZE, SAMPLE_SIZE, TableReader
from logic.corpus.layouts.text import Block, TextFile, peek
from logic.corpus.layouts.treebank import ConlluSentences
from logic.corpus.notations import recognise, share_well_formed
from logic.corpus.notations._messages import quote
from logic.errors import CorpusError, KanlogError

_VOTERS = 200  # forms that decide the notation

Cell = TypeVar("Cell")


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
    #: The model's outputs, only where the forms are its inputs, as in SCAN.
    outputs: Sequence[str] = ()
    #: Only where rows share a line, as in nested JSON: where each one stands.
    origins: Sequence[Origin] = ()

    def one_by_one(self) -> Iterator[Batch]:
        """A batch for each row and each fault, in the file's order."""
        lines = [origin.line for origin in self.origins] or self.lines
        by_line = [(line, self.only([index], [])) for index, line in enumerate(lines)]
        by_line += [(fault.line or 0, self.only([], [fault])) for fault in self.faults]
        return (batch for _, batch in sorted(by_line, key=lambda pair: pair[0]))

    def only(self, indices: Sequence[int], faults: list[KanlogError]) -> Batch:
        """The rows at some indices, with these faults."""

        def picked(column: Sequence[Cell]) -> Sequence[Cell]:
            return [column[index] for index in indices] if column else column

        return self._replace(
            lines=picked(self.lines),
            forms=picked(self.forms),
            sentences=picked(self.sentences),
            types=picked(self.types),
            faults=faults,
            outputs=picked(self.outputs),
            origins=picked(self.origins),
        )

    def place(self, index: int, error: KanlogError) -> KanlogError:
        """Give an error in `forms[index]` its file and its line there.

        If the error has a line already, that counts from the form's first line.
        """
        error.file = self.file
        if self.origins:
            error.line = self.origins[index].line
            error.cause += f", in row {self.lines[index]}"
        else:
            error.line = self.lines[index] + (error.line or 1) - 1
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
    head, blocks = peek(file.name, file.blocks(), LONG_SAMPLE_SIZE)  # many may be comments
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
    table, columns = _table_and_columns(file, head, table, options)
    rows = table.batches()
    if not options.format:  # a dialect may show in few rows, so the whole first batch has a say
        first_batch = next(rows)
        rows = chain([first_batch], rows)
        if notation := _notation(first_batch.columns[columns.form]):
            columns = columns._replace(notation=notation)
    file_of_forms = file.sides[columns.form] if isinstance(file, ParallelFiles) else file
    batches = _batches(file_of_forms.name, rows, columns)
    if columns.notation in ("functional", "sexpr") and not options.format:
        batches = map(_without_lone_symbols, batches)
    kind = (table.separator, table.layout.rows, table.width, columns)
    return Records(table.layout, columns, paragraphs=False, batches=batches, table_kind=kind)


def _table_and_columns(
    file: TextFile, head: Block, table: TableReader, options: ReadOptions
) -> tuple[TableReader, Columns]:
    """The table, laid out anew if its first layout hides the forms, and the columns to read."""
    if isinstance(file, ParallelFiles):
        table = with_forms_in_sample(table, options)
        # Its two files, or sides, are its columns. If both hold forms, the one named is read.
        side_named = [side.path for side in file.sides].index(file.path)
        return table, choose_columns(table, options, is_pair=True, preferred=side_named)
    if isinstance(table.layout, JsonLines):
        return choose_json_columns(head, table, options)
    if has_whole_forms(head, table, options):
        sample = Block(head.start, head.lines[:SAMPLE_SIZE])
        table = table.laid_out(SeparatedValues(file.name, sample, whole=True))
    else:
        table = with_forms_in_sample(table, options)
        if isinstance(table.layout, SeparatedValues) and table.layout.has_empty_last_column:
            table = table.laid_out(table.layout.allowing_spare_cells(options.columns))
    return table, choose_columns(table, options, is_pair=isinstance(table.layout, MarkedPairs))


def has_whole_forms(head: Block, table: TableReader, options: ReadOptions) -> bool:
    """Whether each line is one form that has the separator in it, as `SELECT a, b FROM c` has."""
    separator = table.separator
    if separator not in (",", ";", "|"):
        return False
    lines = [line.strip() for line in head.lines[:SAMPLE_SIZE] if separator in line][:10]
    notation = options.format or recognise(lines)
    if not notation or len(options.columns) > 1 or options.column not in (None, "1"):
        return False
    if share_well_formed(notation, lines) <= 0.5:
        return False
    # That the lines parse shows nothing if they would parse with a column of sentences too.
    with_sentences = [f"Some words{separator}{line}" for line in lines]
    return share_well_formed(notation, with_sentences) <= 0.5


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
    """The batch with a fault in place of each form that has no brackets.

    In `functional` and `sexpr` any word is a form, so a title or N/A would pass for an example.
    """
    is_lone = [bool(form) and "(" not in form for form in batch.forms]
    if not any(is_lone):
        return batch
    cause = "expected a form with brackets, found {}"
    hint = (
        "remove the row, or pass over such rows with --skip-bad\n"
        f"if a lone symbol is a form here, say so with --format {batch.notation}"
    )
    faults = [
        batch.place(index, CorpusError(cause.format(quote(form)), hint=hint))
        for index, form in enumerate(batch.forms)
        if is_lone[index]
    ]
    kept = [index for index in range(len(is_lone)) if not is_lone[index]]
    return batch.only(kept, batch.faults + faults)
