"""What is common to files whose records span lines: treebanks, and bracketed trees and graphs.

    # ::snt The boy sleeps.
    (s / sleep-01
       :ARG0 (b / boy))

Each such *record* becomes a row of three cells. Its *form* is the tree or graph. Its sentence, and
its *type* (the benchmark's name for what it tests), come from *notes* in the comments above the
form, and are empty if there are none.

A subclass says where records end: see `treebank.py` and `bracketed.py`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from logic.corpus.layouts.rows import Edit, Layout, TableRow, TableRows
from logic.corpus.layouts.text import Block, line_end
from logic.errors import CorpusError, KanlogError

#: The columns of a row.
FORM, SENTENCE, TYPE = range(3)

_COMMENTS = re.compile(r"(?:[ \t]*[#;].*\n?|\n)*")
_RECORDS_AT_ONCE = 1000


def _note_pattern(conllu_key: str, penman_key: str) -> re.Pattern[str]:
    """A pattern for a note in either style. The one group that matches is the note's text."""
    space = r"[^\S\n]"
    conllu = rf"{space}*{conllu_key}{space}*={space}*(.*)"  # `text = …`, to the line's end
    key = "::[a-z]"
    # `::snt …`, to the next key. If that follows at once, there is no note.
    penman = rf".*?::{penman_key}{space}(?!{space}*{key})(.*?)(?:\s{key}|$)"
    return re.compile(rf"^[ \t]*#(?:{conllu}|{penman})", re.MULTILINE)


SENTENCE_NOTE = _note_pattern("text", "snt")
_TYPE_NOTE = _note_pattern("type", "type")


class RecordText(NamedTuple):
    """A record with its comments, and the line where it starts."""

    line: int
    text: str


class Paragraphs(Layout):
    """The records of the file `name`, as rows of a form, a sentence and a type."""

    header = ()
    width = 3
    has_columns = False

    def __init__(self, name: str) -> None:
        self._name = name

    def batches(self, blocks: Iterable[Block]) -> Iterator[TableRows]:
        records = self._records(blocks)
        while batch := list(islice(records, _RECORDS_AT_ONCE)):
            yield self._rows(batch)

    def edited(self, text: str, edit: Edit) -> str:
        """A record with new text in some columns. A note is changed, but never added."""
        with_newlines = re.sub("\r\n?", "\n", text)
        record = with_newlines.rstrip()
        space_below = with_newlines[len(record) :]
        if FORM in edit:
            record = self._with_form(record, edit[FORM])
        for column, pattern in (SENTENCE, SENTENCE_NOTE), (TYPE, _TYPE_NOTE):
            if column in edit and (note := pattern.search(record)):
                start, stop = note.span(note.lastindex or 0)  # the note's text, in either style
                record = record[:start] + " ".join(edit[column].splitlines()) + record[stop:]
        return (record + space_below).replace("\n", line_end(text))

    def _rows(self, records: Iterable[RecordText]) -> TableRows:
        """A row for each record that is more than comments, or an error if it is malformed."""
        rows = []
        faults: list[KanlogError] = []
        for line, text in records:
            comments, form = comments_and_form(text)
            sentence = _note(SENTENCE_NOTE, comments)
            if not form and not sentence:  # a sentence without a form is a parse that failed
                continue
            try:
                form = self._form(text, form) if form else ""
            except CorpusError as error:
                faults.append(CorpusError(error.cause, file=self._name, line=line))
                continue
            rows.append(TableRow(line, [form, sentence, _note(_TYPE_NOTE, comments)]))
        return TableRows.of(rows, self.width, faults)

    def _records(self, blocks: Iterable[Block]) -> Iterator[RecordText]:
        """Cut a file, which comes in blocks of lines, into its records."""
        raise NotImplementedError

    def _form(self, record: str, below_comments: str) -> str:
        """The text that the notation's parser is given."""
        return below_comments

    def _with_form(self, record: str, form: str) -> str:
        """A record with a new form. Only its sentence and its type are kept as comments.

        Others, such as a translation or an ID, would be false of the new form.
        """
        comments, _ = comments_and_form(record)
        notes = {"snt": _note(SENTENCE_NOTE, comments), "type": _note(_TYPE_NOTE, comments)}
        return "".join(f"# ::{key} {note}\n" for key, note in notes.items() if note) + form


def comments_and_form(record: str) -> tuple[str, str]:
    """The comments that a record begins with, and the rest."""
    form = _COMMENTS.sub("", record, count=1)
    return record[: len(record) - len(form)], form.strip()


def _note(pattern: re.Pattern[str], comments: str) -> str:
    """The text of the first such note in some comments, or "" if there is none."""
    note = pattern.search(comments)
    return (note[1] or note[2] or "").strip() if note else ""
