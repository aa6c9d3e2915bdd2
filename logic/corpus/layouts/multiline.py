"""Records that span lines: a treebank's sentences, and bracketed trees and graphs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from logic.corpus.layouts.rows import Edit, Layout, TableRow, TableRows
from logic.corpus.layouts.text import Block, line_end
from logic.corpus.limits import MAX_LINE, too_long
from logic.errors import CorpusError, KanlogError

FORM, SENTENCE, TYPE = range(3)

# A note is CoNLL-U's `# text = …` up to the line's end, or PENMAN's `::snt …` up to the next key.
_NOTE = r"^#(?:[^\S\n]*{}[^\S\n]*=[^\S\n]*(.*)|.*?::{}[^\S\n](.*?)(?:\s::[a-z]|$))"
_SENTENCE = re.compile(_NOTE.format("text", "snt"), re.MULTILINE)
_TYPE = re.compile(_NOTE.format("type", "type"), re.MULTILINE)
_COMMENTS = re.compile(r"(?:[ \t]*[#;].*\n?|\n)*")
_COMMENT = ("#", ";")
_RECORDS_AT_ONCE = 1000

_COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
_TOKEN_LINE = re.compile(r"\d[\d.-]*(\t[^\t]*){5}\t(\d+|_)(\t[^\t]+){3}\s*$")
_DECLARATION = re.compile(r"^# ?global\.columns ?=(.*)\n?", re.MULTILINE)
_LATER_TOKEN = re.compile(r"(?:[2-9]|[1-9]\d+)(?:[.-]\d+)?\t")
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"((?:[^"\t\n]|"")++)"(?![^\t\n])')

# An escaped bracket or a string. In a treebank, `")` is a token and the end of its bracket.
_NO_BRACKETS = re.compile(r'\\.|"(?!\)[^"])(?:[^"\\]|\\.)*+"')
_OPENING = re.compile(r"\(\s*(?:(\()|[^\s()/]*+\s*(/)|([^\s()]*))")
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
                start, stop = note.span(note.lastindex or 0)
                new = new[:start] + " ".join(edit[column].splitlines()) + new[stop:]
        return (new + record[len(body) :]).replace("\n", end)

    def _rows(self, records: Iterable[tuple[int, str]]) -> TableRows:
        rows, faults = [], list[KanlogError]()
        for line, text in records:
            comments, form = _part(text)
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
        return below_comments

    def _with_form(self, record: str, form: str) -> str:
        """Other comments, such as a translation or an ID, would be false of the new form."""
        comments = _part(record)[0]
        notes = {"snt": _note(_SENTENCE, comments), "type": _note(_TYPE, comments)}
        return "".join(f"# ::{key} {note}\n" for key, note in notes.items() if note) + form


class ConlluSentences(Paragraphs):
    """CoNLL-U, and CoNLL-U Plus, whose columns are put in the usual order. A form has comments."""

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
        first, held = 0, ""  # the last of a block may go on in the next
        for start, lines in blocks:
            text = held + self._unquoted("\n".join(map(str.rstrip, lines))) + "\n"
            line, held = first or start, ""
            first = line
            for paragraph in re.findall(r"\n+|(?:.+\n)+\n*", text):
                # The rest of a sentence that a blank line has cut is no sentence of its own.
                if held.strip() and _LATER_TOKEN.match(paragraph) and self.columns[0] == "ID":
                    held += paragraph
                else:
                    if held.strip():
                        yield first, held.rstrip()
                    first, held = line, paragraph
                line += paragraph.count("\n")
                if len(held) > MAX_LINE and len(held.rstrip()) > MAX_LINE:
                    raise too_long("record", file=self._name, line=first)
            if held.endswith("\n" * 1000):  # blank lines are not carried along without end
                yield first, held.rstrip()
                first, held = 0, ""
        yield first, held.rstrip()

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
        return "\n".join(map(self._usual, record.split("\n")))

    def _usual(self, line: str) -> str:
        if line.startswith("#"):
            return line
        if len(cells := line.split("\t")) != len(self.columns):
            cause = f"expected {len(self.columns)} columns separated by tabs, found {len(cells)}"
            raise CorpusError(f"{cause} in {line:.30}")
        named = dict(zip(self.columns, cells, strict=True))
        return "\t".join(named.get(column, "_") for column in _COLUMNS)

    def _with_form(self, record: str, form: str) -> str:
        if self.columns == _COLUMNS:
            return form
        old = (line.split("\t") for line in _part(self._unquoted(record))[1].split("\n"))
        rows = (dict(zip(self.columns, cells, strict=False)) for cells in old)
        tokens = {row.get("ID"): row for row in rows}
        comments, body = _part(form)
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


class Brackets(Paragraphs):
    """Bracketed forms. A record ends where its brackets balance.

    One that never closes ends before a comment, or before a line that opens as records here do,
    such as `( (` or `(ROOT`. So it neither swallows the file nor leaves remains that look whole.
    """

    description = "bracketed records"

    def __init__(self, name: str, head: Block) -> None:
        super().__init__(name)
        self._openings: set[str] = set()
        self._spans_lines = False
        records = list(self._records([head]))  # for what it learns
        self.sample = self._rows(records)

    @staticmethod
    def fits(head: Block) -> bool:
        """Whether the first line is a bracketed form or its start, with no column beside it."""
        lines = filter(None, map(str.strip, head.lines))
        line = next((line for line in lines if not line.startswith(_COMMENT)), "")
        if not line.startswith("(") or "\t" in line or "|||" in line:
            return False
        return line.endswith(")") or line.count("(") > line.count(")")

    def _records(self, blocks: Iterable[Block]) -> Iterator[tuple[int, str]]:
        pieces: list[_Piece] = []
        depth = size = gap = 0
        margin = -1  # the indent of the record's form, once that has begun
        for start, lines in blocks:
            for number, line in enumerate(map(str.rstrip, lines), start):
                if not (text := line.lstrip()):
                    gap += 1
                    continue
                indent, is_comment = len(line) - len(text), text.startswith(_COMMENT)
                opens = text[0] == "(" and indent <= margin
                if margin < 0:  # comments set apart are no part of a record, unless its sentence
                    ends = gap > 0 and (is_comment or not _has_sentence(pieces))
                    ends = ends or (bool(_SENTENCE.match(line)) and _has_sentence(pieces))
                elif is_comment:
                    ends = indent <= margin or gap > 0 >= depth
                elif depth <= 0:
                    ends = opens or self._may_start(text, indent <= margin, gap > 0)
                else:
                    is_endless = len(pieces) > _RECORDS_AT_ONCE and not self._spans_lines
                    ends = opens and (is_endless or _opening(text) in self._openings)
                if ends or not pieces:
                    yield from self._settled(pieces, depth)
                    pieces, depth, size, margin = [_Piece(number, [], False)], 0, 0, -1
                elif opens:
                    pieces.append(_Piece(number, [], gap > 0))
                else:
                    pieces[-1].lines += [""] * gap
                    size += gap
                pieces[-1].lines.append(line)
                gap, size = 0, size + len(line)
                if not is_comment:
                    if margin < 0:
                        margin = indent
                        self._openings.add(_opening(text))
                    if '"' in text or "\\" in text:
                        text = _NO_BRACKETS.sub("", text)
                    depth += text.count("(") - text.count(")")
                if size > MAX_LINE:
                    raise too_long("record", file=self._name, line=pieces[0].line)
        yield from self._settled(pieces, depth)

    def _may_start(self, text: str, at_margin: bool, is_apart: bool) -> bool:
        """Whether a line starts a record, after one that has closed. It may be "parse failed"."""
        if text[0] == "(":
            return is_apart and _opening(text) in self._openings
        return at_margin and text[0] not in ":)" and (is_apart or ")" not in text)

    def _settled(self, pieces: list[_Piece], depth: int) -> Iterator[tuple[int, str]]:
        """The record that some pieces make. If it is not closed, they may be records after all."""
        if not pieces:
            return
        if depth <= 0:
            text = "\n".join("\n" * piece.is_apart + "\n".join(piece.lines) for piece in pieces)
            self._spans_lines = self._spans_lines or "\n" in _part(text)[1]
            yield pieces[0].line, text
            return
        first = _part("\n".join(pieces[0].lines))[1]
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
    """How a form opens: with a second bracket, with a variable and a slash, or with some tag."""
    found = _OPENING.match(text)
    return found[found.lastindex or 0] if found else "\n"


def _has_sentence(pieces: list[_Piece]) -> bool:
    return any(_SENTENCE.match(line) for piece in pieces for line in piece.lines)


def _part(record: str) -> tuple[str, str]:
    """The comments that a record begins with, and the rest."""
    form = _COMMENTS.sub("", record, count=1)
    return record[: len(record) - len(form)], form.strip()


def _note(pattern: re.Pattern[str], comments: str) -> str:
    found = pattern.search(comments)
    return (found[1] or found[2] or "").strip() if found else ""
