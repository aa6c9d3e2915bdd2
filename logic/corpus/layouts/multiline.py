"""Records that span lines: a treebank's sentences, and bracketed trees and graphs.

    # ::snt The boy sleeps.
    (s / sleep-01
       :ARG0 (b / boy))

Each such record becomes a row of three cells. Its form is the tree or graph. Its sentence and its
type come from notes in the comments above it, and are empty if there are none.

The work is in finding where a record ends, even if it is broken, so that one fault costs one row.
`ConlluSentences` cuts at blank lines. `Brackets` counts brackets, and remembers each line at which
another record could have begun. If the brackets never balance, it cuts at those lines instead.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from logic.corpus.layouts.rows import Edit, Layout, TableRow, TableRows
from logic.corpus.layouts.text import Block, line_end
from logic.corpus.limits import MAX_LINE, too_long
from logic.errors import CorpusError, KanlogError

#: The columns of a row.
FORM, SENTENCE, TYPE = range(3)

# A note is CoNLL-U's `# text = …` up to the line's end, or PENMAN's `::snt …` up to the next key.
_NOTE = r"^#(?:[^\S\n]*{}[^\S\n]*=[^\S\n]*(.*)|.*?::{}[^\S\n](.*?)(?:\s::[a-z]|$))"
_SENTENCE = re.compile(_NOTE.format("text", "snt"), re.MULTILINE)
_TYPE = re.compile(_NOTE.format("type", "type"), re.MULTILINE)
_COMMENTS = re.compile(r"(?:[ \t]*[#;].*\n?|\n)*")
_COMMENT_SIGNS = ("#", ";")
_RECORDS_AT_ONCE = 1000

_COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
#: Ten cells, with an ID in the first and a HEAD in the seventh.
_TOKEN_LINE = re.compile(r"\d[\d.-]*(\t[^\t]*){5}\t(\d+|_)(\t[^\t]+){3}\s*$")
#: The comment by which CoNLL-U Plus names its own columns.
_DECLARATION = re.compile(r"^# ?global\.columns ?=(.*)\n?", re.MULTILINE)
#: The start of a token's line whose ID is 2 or more.
_LATER_TOKEN = re.compile(r"(?:[2-9]|[1-9]\d+)(?:[.-]\d+)?\t")
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"((?:[^"\t\n]|"")++)"(?![^\t\n])')

# An escaped bracket or a string. In a treebank, `")` is a token and the end of its bracket.
_NO_BRACKETS = re.compile(r'\\.|"(?!\)[^"])(?:[^"\\]|\\.)*+"')
_OPENING = re.compile(r"\(\s*(?:(\()|[^\s()/]*+\s*(/)|([^\s()]*))")
#: A line such as `(ROOT`, whose form must go on below it.
_BARE_OPENING = re.compile(r"[(\s]*+[^\s()]*")


class Paragraphs(Layout):
    """Records with comments above them, as rows of a form, a sentence and a type."""

    header, width, has_columns = (), 3, False

    def __init__(self, name: str) -> None:
        self._name = name

    def batches(self, blocks: Iterable[Block]) -> Iterator[TableRows]:
        records = self._records(blocks)
        while some := list(islice(records, _RECORDS_AT_ONCE)):
            yield self._rows(some)

    def edited(self, text: str, edit: Edit) -> str:
        end, record = line_end(text), re.sub("\r\n?", "\n", text)
        body = record.rstrip()
        new = self._with_form(body, edit[FORM]) if FORM in edit else body
        for column, pattern in (SENTENCE, _SENTENCE), (TYPE, _TYPE):
            if column in edit and (note := pattern.search(new)):
                start, stop = note.span(note.lastindex or 0)  # the note's text, in either style
                new = new[:start] + " ".join(edit[column].splitlines()) + new[stop:]
        return (new + record[len(body) :]).replace("\n", end)

    def _rows(self, records: Iterable[tuple[int, str]]) -> TableRows:
        rows, faults = [], list[KanlogError]()
        for line, text in records:
            comments, form = _comments_and_form(text)
            sentence = _note(_SENTENCE, comments)
            if form or sentence:  # a sentence without a form is a parse that failed
                try:
                    form = form and self._form(text, form)
                    rows.append(TableRow(line, [form, sentence, _note(_TYPE, comments)]))
                except CorpusError as error:
                    faults.append(CorpusError(error.cause, file=self._name, line=line))
        return TableRows.of(rows, self.width, faults)

    def _records(self, blocks: Iterable[Block]) -> Iterator[tuple[int, str]]:
        """Each record's first line and text."""
        raise NotImplementedError

    def _form(self, record: str, below_comments: str) -> str:
        """The text that the notation's parser is given."""
        return below_comments

    def _with_form(self, record: str, form: str) -> str:
        """A record with a new form. Only its sentence and its type are kept as comments.

        Others, such as a translation or an ID, would be false of the new form.
        """
        comments, _ = _comments_and_form(record)
        notes = {"snt": _note(_SENTENCE, comments), "type": _note(_TYPE, comments)}
        return "".join(f"# ::{key} {note}\n" for key, note in notes.items() if note) + form


class ConlluSentences(Paragraphs):
    """CoNLL-U, and CoNLL-U Plus, whose columns are put in the usual order.

    Here the form is the whole record, with its comments.
    """

    description = "sentences between blank lines"

    def __init__(self, name: str, head: Block) -> None:
        super().__init__(name)
        # A spreadsheet pads every line to ten cells, and quotes some.
        self._is_quoted = any(re.match(r'"#|#.*\t\t$|\t\t+$', line) for line in head.lines)
        declared = _DECLARATION.search(self._unquoted("\n".join(head.lines)))
        self.columns = declared[1].split() if declared else _COLUMNS
        missing = [column for column in ("ID", "HEAD", "DEPREL") if column not in self.columns]
        if missing or not {"FORM", "LEMMA"} & set(self.columns):
            cause = f"global.columns names no {missing[0] if missing else 'FORM or LEMMA'}"
            raise CorpusError(cause, file=name, line=head.start)

    @staticmethod
    def fits(name: str, head: Block) -> bool:
        return (
            name.lower().removesuffix(".gz").endswith((".conllu", ".conllup", ".cupt"))
            or bool(_DECLARATION.match(head.lines[0]))
            or any(map(_TOKEN_LINE.match, head.lines))
        )

    def _records(self, blocks: Iterable[Block]) -> Iterator[tuple[int, str]]:
        # A paragraph is held back until the next is seen, since it may go on in the next block.
        held, held_line = "", 0  # its text, and the line where it starts: 0 if none is held
        for start, lines in blocks:
            # What is held is cut again, together with this block.
            text = held + self._unquoted("\n".join(map(str.rstrip, lines))) + "\n"
            line = held_line or start  # where the next paragraph starts
            held, held_line = "", line
            # Each paragraph comes with the blank lines below it.
            for paragraph in re.findall(r"\n+|(?:.+\n)+\n*", text):
                # The rest of a sentence that a blank line has cut is no sentence of its own.
                if held.strip() and _LATER_TOKEN.match(paragraph) and self.columns[0] == "ID":
                    held += paragraph
                else:
                    if held.strip():
                        yield held_line, held.rstrip()
                    held, held_line = paragraph, line
                line += paragraph.count("\n")
                if len(held) > MAX_LINE and len(held.rstrip()) > MAX_LINE:
                    raise too_long("record", file=self._name, line=held_line)
            if held.endswith("\n" * 1000):  # blank lines are not carried along without end
                yield held_line, held.rstrip()
                held, held_line = "", 0
        yield held_line, held.rstrip()

    def _unquoted(self, text: str) -> str:
        if not self._is_quoted:
            return text
        return _QUOTED_CELL.sub(lambda cell: cell[1].replace('""', '"'), text)

    def _form(self, record: str, below_comments: str) -> str:
        if "global.columns" in record and (declared := _DECLARATION.search(record)):
            if declared[1].split() != self.columns:
                raise CorpusError("global.columns differs from that at the top of the file")
            record = _DECLARATION.sub("#\n", record)
        if self.columns == _COLUMNS:
            return record
        return "\n".join(map(self._in_usual_order, record.split("\n")))

    def _in_usual_order(self, line: str) -> str:
        if line.startswith("#"):
            return line
        if len(cells := line.split("\t")) != len(self.columns):
            cause = f"expected {len(self.columns)} columns separated by tabs, found {len(cells)}"
            raise CorpusError(f"{cause} in {line:.30}")
        named = dict(zip(self.columns, cells, strict=True))
        return "\t".join(named.get(column, "_") for column in _COLUMNS)

    def _with_form(self, record: str, form: str) -> str:
        """A new form in this file's columns. Each token keeps the extra cells that its ID had."""
        if self.columns == _COLUMNS:
            return form
        _, old_form = _comments_and_form(self._unquoted(record))
        old = (line.split("\t") for line in old_form.split("\n"))
        rows = (dict(zip(self.columns, cells, strict=False)) for cells in old)
        tokens = {row.get("ID"): row for row in rows}
        comments, body = _comments_and_form(form)
        lines = []
        for cells in (line.split("\t") for line in body.split("\n")):
            named = tokens.get(cells[0], {}) | dict(zip(_COLUMNS, cells, strict=False))
            lines.append("\t".join(named.get(column, "_") for column in self.columns))
        return comments + "\n".join(lines)


@dataclass
class _Piece:
    """Lines from one place where a record could start up to the next."""

    line: int
    lines: list[str]
    #: Whether a blank line stands above it.
    is_apart: bool

    def text(self) -> str:
        return "\n".join(["", *self.lines] if self.is_apart else self.lines)


@dataclass
class _OpenRecord:
    """A bracketed record that is being read."""

    pieces: list[_Piece] = field(default_factory=list)
    #: The brackets that are open, and the characters so far.
    depth: int = 0
    size: int = 0
    #: The indent of the form's first line. None while there are only comments.
    margin: int | None = None

    @property
    def has_sentence(self) -> bool:
        return any(_SENTENCE.match(line) for piece in self.pieces for line in piece.lines)

    def add(self, number: int, line: str, gap: int) -> None:
        """Add the line with this number, which has `gap` blank lines above it."""
        text = line.lstrip()
        indent = len(line) - len(text)
        if not self.pieces:
            self.pieces.append(_Piece(number, [], is_apart=False))
        elif text[0] == "(" and self.margin is not None and indent <= self.margin:
            self.pieces.append(_Piece(number, [], is_apart=gap > 0))
        else:
            self.pieces[-1].lines += [""] * gap
            self.size += gap
        self.pieces[-1].lines.append(line)
        self.size += len(line)
        if not text.startswith(_COMMENT_SIGNS):
            if self.margin is None:
                self.margin = indent
            if '"' in text or "\\" in text:
                text = _NO_BRACKETS.sub("", text)
            self.depth += text.count("(") - text.count(")")


class Brackets(Paragraphs):
    """Bracketed forms. A record ends where its brackets balance.

    One that never closes ends before a comment, or before a line that opens as records here do,
    such as `( (` or `(ROOT`. So it neither swallows the file nor leaves remains that look whole.
    """

    description = "bracketed records"

    def __init__(self, name: str, head: Block) -> None:
        super().__init__(name)
        #: What the records so far have shown: how they open, and whether any spans lines.
        self._openings: set[str] = set()
        self._spans_lines = False
        self.sample = self._rows(self._records([head]))

    @staticmethod
    def fits(head: Block) -> bool:
        """Whether the first line is a bracketed form or its start, with no column beside it."""
        lines = filter(None, map(str.strip, head.lines))
        line = next((line for line in lines if not line.startswith(_COMMENT_SIGNS)), "")
        if not line.startswith("(") or "\t" in line or "|||" in line:
            return False
        return line.endswith(")") or line.count("(") > line.count(")")

    def _records(self, blocks: Iterable[Block]) -> Iterator[tuple[int, str]]:
        record = _OpenRecord()
        gap = 0  # the blank lines above this line
        for start, lines in blocks:
            for number, line in enumerate(map(str.rstrip, lines), start):
                if not line:
                    gap += 1
                    continue
                if self._ends_before(line, record, is_apart=gap > 0):
                    yield from self._settled(record)
                    record = _OpenRecord()
                if record.margin is None and not line.lstrip().startswith(_COMMENT_SIGNS):
                    self._openings.add(_opening(line.lstrip()))
                record.add(number, line, gap)
                gap = 0
                if record.size > MAX_LINE:
                    raise too_long("record", file=self._name, line=record.pieces[0].line)
        yield from self._settled(record)

    def _ends_before(self, line: str, record: _OpenRecord, *, is_apart: bool) -> bool:
        """Whether a line begins the next record. `is_apart` says that a blank line is above it."""
        text = line.lstrip()
        is_comment = text.startswith(_COMMENT_SIGNS)
        if record.margin is None:
            # Only comments so far. They belong to a form that is set apart only if they have its
            # sentence. A second sentence shows that the first has no form.
            if is_apart:
                return is_comment or not record.has_sentence
            return bool(_SENTENCE.match(line)) and record.has_sentence
        # A line is at the margin if it is indented no further than the form's first line.
        at_margin = len(line) - len(text) <= record.margin
        is_closed = record.depth <= 0
        if is_comment:
            return at_margin or (is_apart and is_closed)
        if text[0] != "(":  # after a whole form, it may be a note such as "parse failed"
            return is_closed and at_margin and text[0] not in ":)" and (is_apart or ")" not in text)
        if is_closed:
            return at_margin or (is_apart and _opening(text) in self._openings)
        # The record is still open, and this line opens a bracket: its own, or a new record's?
        is_endless = len(record.pieces) > _RECORDS_AT_ONCE and not self._spans_lines
        return at_margin and (is_endless or _opening(text) in self._openings)

    def _settled(self, record: _OpenRecord) -> Iterator[tuple[int, str]]:
        """A record's first line and text. If it never closed, its pieces may each be a record."""
        pieces = record.pieces
        if not pieces:
            return
        if record.depth <= 0:
            text = "\n".join(piece.text() for piece in pieces)
            _, form = _comments_and_form(text)
            self._spans_lines = self._spans_lines or "\n" in form
            yield pieces[0].line, text
            return
        # If forms here take one line each, every piece is a record. Otherwise blank lines cut.
        _, first = _comments_and_form("\n".join(pieces[0].lines))
        by_line = not (self._spans_lines or "\n" in first or _BARE_OPENING.fullmatch(first))
        records: list[tuple[int, list[str]]] = []
        for piece in pieces:
            if by_line or piece.is_apart or not records:
                records.append((piece.line, []))
            records[-1][1].extend(piece.lines)
        yield from ((line, "\n".join(lines)) for line, lines in records)


def declaration(record: str) -> str:
    """The line of CoNLL-U Plus that a record begins with, if any. It belongs to the whole file."""
    found = _DECLARATION.match(record)
    return found[0] if found else ""


def _opening(text: str) -> str:
    """How a form opens: "(" for `( (S`, "/" for `(s / sleep`, and the tag for `(ROOT`.

    Without a bracket it is a line break, which equals none of those.
    """
    found = _OPENING.match(text)
    return found[found.lastindex or 0] if found else "\n"


def _comments_and_form(record: str) -> tuple[str, str]:
    """The comments that a record begins with, and the rest."""
    form = _COMMENTS.sub("", record, count=1)
    return record[: len(record) - len(form)], form.strip()


def _note(pattern: re.Pattern[str], comments: str) -> str:
    found = pattern.search(comments)
    return (found[1] or found[2] or "").strip() if found else ""
