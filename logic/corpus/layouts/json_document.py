"""A file that is one JSON document, as `json.dump` writes it, turned into JSON Lines.

The layouts read lines. So an array of objects becomes one line for each object, and a lone
object becomes one line. The text is read whole and checked first, so that an error has its line.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import IO

from logic.corpus.limits import MAX_JSON_DOCUMENT, MAX_LINE, too_deep, too_long
from logic.errors import CorpusError, LimitError

_BEFORE_RECORD = re.compile(r"\s*[\[,]\s*")
_LINE_BREAK = re.compile(r"[\r\n]\s*")


def read_document(name: str, start: str, stream: IO[str]) -> str:
    """The whole text, of which `start` has been read already. It is checked to be JSON."""
    pieces, size = [start], len(start)
    while piece := stream.read(MAX_LINE):
        pieces.append(piece)
        size += len(piece)
        if size > MAX_JSON_DOCUMENT:
            cause = f"this JSON is longer than {MAX_JSON_DOCUMENT:,} characters, which is the limit"
            raise LimitError(cause, file=name, hint="save its records as JSON Lines")
    text = "".join(pieces)
    try:
        json.loads(text, object_pairs_hook=len)  # the hook keeps the records out of memory
    except json.JSONDecodeError as error:
        excerpt = text[error.pos : error.pos + 30]
        if error.msg != "Extra data":
            cause = f"not JSON: {error.msg}: {excerpt!r}"
        elif error.pos > MAX_LINE and "\n" not in text[:MAX_LINE]:  # JSON Lines, after all
            raise too_long("line", file=name, line=1) from None
        else:
            cause = f"not JSON: more text follows its end: {excerpt!r}"
        raise CorpusError(cause, file=name, line=error.lineno) from None
    except ValueError as error:  # a number with too many digits
        raise CorpusError(f"not JSON: {error}", file=name) from None
    except RecursionError:
        raise CorpusError(too_deep().cause, file=name, line=1) from None
    return text


def on_one_line(document: str) -> str:
    return _LINE_BREAK.sub(" ", document)


def array_lines(array: str) -> Iterator[str]:
    """A line for each record of an array that is not empty, and blank lines between them.

    A record stays on the line where it starts. If two records start on one line, the second is
    known by the next number, so the records of an array on one line are numbered from 1.

    >>> list(array_lines('[\\n{"a": 1}, {"a":\\n 2}]'))
    ['', '{"a": 1}', '{"a": 2}']
    """
    decoder = json.JSONDecoder()
    start, end = 0, 0  # where the last record stands in `array`
    line_in_file, lines_given = 1, 0  # the line where it starts, and the lines yielded so far
    while gap := _BEFORE_RECORD.match(array, end):
        line_in_file += array.count("\n", start, gap.end())
        start = gap.end()
        _, end = decoder.raw_decode(array, start)
        blank_lines = max(0, line_in_file - lines_given - 1)
        yield from [""] * blank_lines
        yield on_one_line(array[start:end])
        lines_given += blank_lines + 1
