"""A CoNLL-U file, cut into sentences at its blank lines.

    # text = Owls hoot
    1   Owls   owl    NOUN   _   _   2   nsubj   _   _
    2   hoot   hoot   VERB   _   _   0   root    _   _

Such a sentence is a *record*. Its *form*, the text that is parsed later, is the whole of it with
its comments. Two variants are brought to this shape. CoNLL-U Plus declares its own columns in a
comment, `# global.columns = ID FORM HEAD …`: they are put in the usual order, and back again when a
record is written. A file that was saved by a spreadsheet loses its quotation marks.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from logic.corpus.layouts.multiline import Paragraphs, RecordText, comments_and_form
from logic.corpus.layouts.text import Block
from logic.corpus.limits import MAX_LINE, too_long
from logic.errors import CorpusError

_USUAL_COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
#: Ten cells, with an ID in the first and a HEAD in the seventh.
_TOKEN_LINE = re.compile(r"\d[\d.-]*(\t[^\t]*){5}\t(\d+|_)(\t[^\t]+){3}\s*$")
#: The comment by which CoNLL-U Plus names its own columns.
_DECLARATION = re.compile(r"^# ?global\.columns ?=(.*)\n?", re.MULTILINE)
#: The start of a token's line whose ID is 2 or more.
_LATER_TOKEN = re.compile(r"(?:[2-9]|[1-9]\d+)(?:[.-]\d+)?\t")
#: A whole cell in a spreadsheet's quotation marks, inside which `""` stands for `"`.
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"((?:[^"\t\n]|"")++)"(?![^\t\n])')
#: Lines with text and the blank lines below them, or blank lines alone.
_PARAGRAPH = re.compile(r"\n+|(?:.+\n)+\n*")
#: A spreadsheet pads every line to ten cells, even a comment or a blank one, and quotes some.
_SPREADSHEET_LINE = re.compile(r'"#|#.*\t\t$|\t\t+$')
_MOST_BLANK_LINES = 1000  # that are carried from one block to the next


class ConlluSentences(Paragraphs):
    """The layout of the file `name`, whose variant is recognised from `head`, its first lines."""

    description = "sentences between blank lines"

    def __init__(self, name: str, head: Block) -> None:
        super().__init__(name)
        self._is_from_spreadsheet = any(map(_SPREADSHEET_LINE.match, head.lines))
        declared = _DECLARATION.search(self._unquoted("\n".join(head.lines)))
        #: The names of this file's columns, in its order.
        self.columns = declared[1].split() if declared else _USUAL_COLUMNS
        missing = [column for column in ("ID", "HEAD", "DEPREL") if column not in self.columns]
        if "FORM" not in self.columns and "LEMMA" not in self.columns:
            missing.append("FORM or LEMMA")
        if missing:
            raise CorpusError(f"global.columns names no {missing[0]}", file=name, line=head.start)

    @staticmethod
    def fits(name: str, head: Block) -> bool:
        """Whether a file's name or its first lines show it to be CoNLL-U."""
        return (
            name.lower().removesuffix(".gz").endswith((".conllu", ".conllup", ".cupt"))
            or bool(_DECLARATION.match(head.lines[0]))
            or any(map(_TOKEN_LINE.match, head.lines))
        )

    def _records(self, blocks: Iterable[Block]) -> Iterator[RecordText]:
        """Each sentence, once the next has begun: until then it may go on in the next block."""
        latest, latest_line = "", 0  # the sentence that has not been given yet, and its first line
        for start, lines in blocks:
            # The latest sentence is cut again, together with this block.
            text = latest + self._unquoted("\n".join(map(str.rstrip, lines))) + "\n"
            line = latest_line or start  # where the next paragraph starts
            latest, latest_line = "", line
            for paragraph in _PARAGRAPH.findall(text):
                if latest.strip() and self._starts_mid_sentence(paragraph):
                    latest += paragraph
                else:
                    if latest.strip():
                        yield RecordText(latest_line, latest.rstrip())
                    latest, latest_line = paragraph, line
                line += paragraph.count("\n")
                if len(latest) > MAX_LINE and len(latest.rstrip()) > MAX_LINE:
                    raise too_long("record", file=self._name, line=latest_line)
            if latest.endswith("\n" * _MOST_BLANK_LINES):  # too many to cut again with each block
                yield RecordText(latest_line, latest.rstrip())
                latest, latest_line = "", 0
        yield RecordText(latest_line, latest.rstrip())

    def _starts_mid_sentence(self, paragraph: str) -> bool:
        """The rest of a sentence that a stray blank line has cut is no sentence of its own."""
        return self.columns[0] == "ID" and bool(_LATER_TOKEN.match(paragraph))

    def _unquoted(self, text: str) -> str:
        if not self._is_from_spreadsheet:
            return text
        return _QUOTED_CELL.sub(lambda cell: cell[1].replace('""', '"'), text)

    def _form(self, record: str, below_comments: str) -> str:
        """The whole record, with its columns in the usual order."""
        if "global.columns" in record and (declared := _DECLARATION.search(record)):
            if declared[1].split() != self.columns:
                raise CorpusError("global.columns differs from that at the top of the file")
            record = _DECLARATION.sub("#\n", record)  # an empty comment keeps the lines' numbers
        if self.columns == _USUAL_COLUMNS:
            return record
        return "\n".join(map(self._in_usual_order, record.split("\n")))

    def _in_usual_order(self, line: str) -> str:
        if line.startswith("#"):
            return line
        if len(cells := line.split("\t")) != len(self.columns):
            cause = f"expected {len(self.columns)} columns separated by tabs, found {len(cells)}"
            raise CorpusError(f"{cause} in {line:.30}")
        by_column = dict(zip(self.columns, cells, strict=True))
        return "\t".join(by_column.get(column, "_") for column in _USUAL_COLUMNS)

    def _with_form(self, record: str, form: str) -> str:
        """A new form in this file's columns. Each token keeps the extra cells that its ID had."""
        if self.columns == _USUAL_COLUMNS:
            return form
        _, old_lines = comments_and_form(self._unquoted(record))
        old_by_id = {token.get("ID"): token for token in _tokens(old_lines, self.columns)}
        comments, new_lines = comments_and_form(form)
        lines = []
        for new_token in _tokens(new_lines, _USUAL_COLUMNS):
            token = old_by_id.get(new_token["ID"], {}) | new_token
            lines.append("\t".join(token.get(column, "_") for column in self.columns))
        return comments + "\n".join(lines)


def _tokens(lines: str, columns: list[str]) -> list[dict[str, str]]:
    """Each line's cells, by the names of their columns."""
    return [dict(zip(columns, line.split("\t"), strict=False)) for line in lines.split("\n")]


def declaration(record: str) -> str:
    """The line of CoNLL-U Plus that a record begins with, if any. It belongs to the whole file."""
    declared = _DECLARATION.match(record)
    return declared[0] if declared else ""
