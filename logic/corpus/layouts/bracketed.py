"""A file of bracketed trees or graphs, cut into records even where some are broken.

A *form* is one tree or graph, on any number of lines. A *record* is a form with the comments above
it. A sound record ends where its brackets balance. The work is in ending one that never closes, so
that it neither swallows the rest of the file nor leaves remains that look whole.

Two signs help. A line is *at the margin* if it is indented no further than its form's first line.
And a form's *opening* is how it starts, such as `(S` or `( (`. An unclosed record ends before a
line at the margin that is a comment, or that has the opening of an earlier form:

>>> lines = ["(S (NP Kofi)", "   (VP ran)", "(S (NP Ama)", "   (VP sat))"]
>>> Brackets("trees.txt", Block(1, lines)).sample.lines
[1, 3]

A bracket at the margin with a new opening may go on with the record or begin another. So it begins
a *segment* of lines, and the choice waits. If the record closes after all, its segments are one
record. If not, it is cut between them:

>>> Brackets("trees.txt", Block(1, ["(S (NP Kofi)", "(VP ran))"])).sample.lines
[1]
>>> Brackets("trees.txt", Block(1, ["(S (NP Kofi)", "(FRAG yes)"])).sample.lines
[1, 2]
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from logic.corpus.layouts.multiline import SENTENCE_NOTE, Paragraphs, RecordText, comments_and_form
from logic.corpus.layouts.text import Block
from logic.corpus.limits import MAX_LINE, too_long

_COMMENT_SIGNS = ("#", ";")
#: Where forms take one line each, an unclosed record ends after so many segments.
_MOST_SEGMENTS = 1000
#: An escaped character or a string. In a treebank, `")` is a token and the end of its bracket.
_NO_BRACKETS = re.compile(r'\\.|"(?!\)[^"])(?:[^"\\]|\\.)*+"')
#: A bracket, and then a second bracket, a variable and its slash, or a tag.
_OPENING = re.compile(r"\(\s*(?:(\()|[^\s()/]*+\s*(/)|([^\s()]*))")
#: A line such as `(ROOT`, whose form must go on below it.
_BARE_OPENING = re.compile(r"[(\s]*+[^\s()]*")


@dataclass
class _Segment:
    """Lines from one place where a record could start up to the next."""

    first_line: int
    is_below_blank: bool
    lines: list[str] = field(default_factory=list)

    def text(self) -> str:
        return "\n".join(["", *self.lines] if self.is_below_blank else self.lines)


@dataclass
class _OpenRecord:
    """The lines of a record that is being read, and what `add` has counted in them."""

    segments: list[_Segment] = field(default_factory=list)
    open_brackets: int = 0
    characters: int = 0
    #: The indent of the form's first line. None while there are only comments.
    margin: int | None = None

    @property
    def is_closed(self) -> bool:
        return self.open_brackets <= 0

    @property
    def has_sentence(self) -> bool:
        """Whether a comment gives the sentence, as `# ::snt Kofi ran` does."""
        lines = (line for segment in self.segments for line in segment.lines)
        return any(map(SENTENCE_NOTE.match, lines))

    def add(self, number: int, line: str, blanks_above: int) -> None:
        """Add the line with this number, which is not blank."""
        text = line.lstrip()
        indent = len(line) - len(text)
        if not self.segments:
            self.segments.append(_Segment(number, is_below_blank=False))
        elif text[0] == "(" and self.margin is not None and indent <= self.margin:
            self.segments.append(_Segment(number, is_below_blank=blanks_above > 0))
        else:
            self.segments[-1].lines += [""] * blanks_above
            self.characters += blanks_above
        self.segments[-1].lines.append(line)
        self.characters += len(line)
        if text.startswith(_COMMENT_SIGNS):
            return
        if self.margin is None:
            self.margin = indent
        if '"' in text or "\\" in text:
            text = _NO_BRACKETS.sub("", text)
        self.open_brackets += text.count("(") - text.count(")")


class Brackets(Paragraphs):
    """The layout of the file `name`. It learns how forms look here from those that it has read."""

    description = "bracketed records"

    def __init__(self, name: str, head: Block) -> None:
        super().__init__(name)
        self._openings_seen: set[str] = set()
        #: Whether any form that closed has had more than one line.
        self._forms_span_lines = False
        self.sample = self._rows(self._records([head]))

    @staticmethod
    def fits(head: Block) -> bool:
        """Whether the first line is a bracketed form or its start, with no column beside it."""
        lines = filter(None, map(str.strip, head.lines))
        line = next((line for line in lines if not line.startswith(_COMMENT_SIGNS)), "")
        if not line.startswith("(") or "\t" in line or "|||" in line:
            return False
        return line.endswith(")") or line.count("(") > line.count(")")

    def _records(self, blocks: Iterable[Block]) -> Iterator[RecordText]:
        record = _OpenRecord()
        blanks_above = 0
        for start, lines in blocks:
            for number, line in enumerate(map(str.rstrip, lines), start):
                if not line:
                    blanks_above += 1
                    continue
                if self._ends_before(line, record, is_below_blank=blanks_above > 0):
                    yield from self._finish(record)
                    record = _OpenRecord()
                if record.margin is None and not line.lstrip().startswith(_COMMENT_SIGNS):
                    self._openings_seen.add(_opening(line.lstrip()))
                record.add(number, line, blanks_above)
                blanks_above = 0
                if record.characters > MAX_LINE:
                    raise too_long("record", file=self._name, line=record.segments[0].first_line)
        yield from self._finish(record)

    def _ends_before(self, line: str, record: _OpenRecord, *, is_below_blank: bool) -> bool:
        """Whether a line begins the next record."""
        text = line.lstrip()
        is_comment = text.startswith(_COMMENT_SIGNS)
        if record.margin is None:  # only comments so far
            if is_below_blank:  # they belong to a form down there only if they have its sentence
                return is_comment or not record.has_sentence
            # A second sentence shows that the first has no form.
            return bool(SENTENCE_NOTE.match(line)) and record.has_sentence

        is_at_margin = len(line) - len(text) <= record.margin
        if is_comment:
            return is_at_margin or (is_below_blank and record.is_closed)
        if text[0] != "(":
            # Below a whole form, this is a remark such as "parse failed", or else what a surplus
            # bracket has cut off that form, such as ":ARG1 b)".
            is_remark = text[0] not in ":)" and (is_below_blank or ")" not in text)
            return record.is_closed and is_at_margin and is_remark
        if record.is_closed:
            return is_at_margin or (is_below_blank and _opening(text) in self._openings_seen)
        is_endless = len(record.segments) > _MOST_SEGMENTS and not self._forms_span_lines
        return is_at_margin and (is_endless or _opening(text) in self._openings_seen)

    def _finish(self, record: _OpenRecord) -> Iterator[RecordText]:
        """One record if the brackets have closed, and otherwise perhaps several."""
        if not record.is_closed:
            yield from self._cut_apart(record.segments)
        elif record.segments:
            text = "\n".join(segment.text() for segment in record.segments)
            _, form = comments_and_form(text)
            if "\n" in form:
                self._forms_span_lines = True
            yield RecordText(record.segments[0].first_line, text)

    def _cut_apart(self, segments: list[_Segment]) -> Iterator[RecordText]:
        """Where forms take one line each, every segment is a record. Otherwise blank lines cut."""
        first, *later = segments
        _, first_form = comments_and_form("\n".join(first.lines))
        first_spans_lines = "\n" in first_form or bool(_BARE_OPENING.fullmatch(first_form))
        is_one_line_each = not (self._forms_span_lines or first_spans_lines)
        start, lines = first.first_line, first.lines
        for segment in later:
            if is_one_line_each or segment.is_below_blank:
                yield RecordText(start, "\n".join(lines))
                start, lines = segment.first_line, []
            lines += segment.lines
        yield RecordText(start, "\n".join(lines))


def _opening(text: str) -> str:
    """How a form opens: "(" for `( (S`, "/" for `(s / sleep`, and the tag for `(ROOT`.

    Without a bracket it is a line break, which equals none of those.
    """
    opening = _OPENING.match(text)
    return opening[opening.lastindex or 0] if opening else "\n"
