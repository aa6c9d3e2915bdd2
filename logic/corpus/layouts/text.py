"""A file, a gzip file or standard input, as blocks of whole lines.

Every reader of a corpus starts here. A block is some thousands of lines, so that a file of any size
streams by in little memory. On the way the bytes are hashed, and the text is checked to be UTF-8
and normalised. With `keep`, the text is also stored as it was written, so that rows can later be
copied into another file unchanged.
"""

from __future__ import annotations

import hashlib
import io
import json
import os
import re
import sys
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from logic.corpus.layouts.json_document import array_lines, on_one_line, read_document
from logic.corpus.limits import MAX_LINE, too_long
from logic.errors import CorpusError
from logic.files import StrPath

STDIN = "-"

_BLOCK_SIZE = 1 << 18  # characters; less than MAX_LINE, so only a block's last line can be too long
_LINES_AT_ONCE = 2000  # in a block that is made from records
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx and .xls files begin
_ARRAY_OF_OBJECTS = re.compile(r'\s*\[\s*\{\s*"')
_JSON_START = re.compile(r'\{"|\[(?:["\[\d]|true|false)')
_INDENTED_OBJECT = re.compile(r'\s*+\{[ \t]*[\r\n]\s*"')


class Block(NamedTuple):
    """Consecutive lines, without their ends, and the number of the first."""

    start: int
    lines: list[str]


class Copy(NamedTuple):
    """The text of a record on its way into another file, and where it came from."""

    file: TextFile
    line: int
    text: str


def expand(patterns: Iterable[StrPath]) -> list[str]:
    """The files that some paths and globs name, each glob's in alphabetical order."""
    paths = []
    for pattern in [os.fspath(path) for path in patterns]:
        if os.path.exists(pattern) or not any(wildcard in pattern for wildcard in "*?["):
            paths.append(pattern)
            continue
        from glob import glob

        matches = sorted(filter(os.path.isfile, glob(os.path.expanduser(pattern), recursive=True)))
        if not matches:
            raise CorpusError("no file matches this pattern", file=pattern)
        paths += matches
    return paths


def normal(text: str) -> str:
    """Text in Unicode's composed form. A NUL, or a byte that was not UTF-8, is an error."""
    try:
        if not text.isascii():
            text.encode()  # bytes that are not UTF-8 were decoded to surrogates, which this refuses
    except UnicodeEncodeError as error:
        index, cause = error.start, "not UTF-8 text"
    else:
        index, cause = text.find("\0"), "not UTF-8 text: it has a NUL character"
    if index < 0:
        return unicodedata.normalize("NFC", text)
    hint = 'save the file as UTF-8: a spreadsheet calls that "CSV UTF-8"'
    raise CorpusError(cause, line=text.count("\n", 0, index) + 1, hint=hint)


def line_end(text: str) -> str:
    """How the lines of a text end."""
    end = text[len(text.rstrip("\r\n")) :]
    return "\r\n" if end.startswith("\r\n") else end[:1] or "\n"


def json_value(value: Any) -> object:
    """What stands in JSON for a value that has no place there, such as an array or a date."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


class TextFile:
    """A file that is read once, by `blocks`.

    Reading fills in the attributes: `is_array` at the start, `lines` and `kept` block by block, and
    `sha256` at the end. After that, `written`, `paths` and `contents` serve to copy rows.

    Whatever is not lines of text is seen as JSON Lines, with one object on each line. This class
    does so for a JSON array or object, and its subclasses for Parquet and the like. `contents`
    turns such lines back into the file's own kind.
    """

    #: What `kanlog show` calls it, where that says more than the layout of its lines.
    description = ""

    def __init__(self, path: StrPath, *, keep: bool = False) -> None:
        self.path = os.fspath(path)
        self.name = "<stdin>" if self.path == STDIN else self.path
        #: The extension that suits a copy.
        self.suffix = os.path.splitext(self.path.removesuffix(".gz"))[1] or ".txt"
        #: How many lines have been read so far.
        self.lines = 0
        self.sha256 = ""
        #: The text just as it was written, less any byte-order marks, if asked to keep it.
        self.kept: list[str] = []
        #: Whether it is a JSON array of objects.
        self.is_array = False
        self._keep = keep

    def blocks(self) -> Iterator[Block]:
        """The lines, with any line end taken for a newline, in Unicode's composed form."""
        digest = hashlib.sha256()
        try:
            with ExitStack() as stack:
                yield from self._text_blocks(self._open(stack, digest))
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise CorpusError(f"cannot read: {cause}", file=self.name) from None
        self.sha256 = digest.hexdigest()

    def written(self) -> list[str]:
        """The lines that were kept, each with its end."""
        lines = io.StringIO("".join(self.kept), newline="").readlines()
        if lines and not lines[-1].endswith(("\n", "\r")):
            lines[-1] += line_end(lines[0])
        return lines

    def paths(self, path: StrPath) -> list[str]:
        """The files that a copy named `path` consists of: one, but two for parallel files."""
        return [os.fspath(path)]

    def contents(self, path: StrPath, header: str, rows: Sequence[Copy]) -> Sequence[str | bytes]:
        """What each of `paths(path)` must hold to have these rows."""
        if all(file.is_array for file in {self, *(row.file for row in rows)}):
            return ["[\n" + ",\n".join(row.text.strip() for row in rows) + "\n]\n"]
        return [header + "".join(row.text for row in rows)]

    def _open(self, stack: ExitStack, digest: hashlib._Hash) -> IO[str]:
        """The text, unzipped if need be. The bytes go into `digest` as they are read."""
        raw = sys.stdin.buffer if self.path == STDIN else stack.enter_context(open(self.path, "rb"))  # noqa: SIM115
        binary: Any = io.BufferedReader(_Hashing(raw, digest), _BLOCK_SIZE)
        if binary.peek(2).startswith(b"\x1f\x8b"):
            import gzip

            binary = gzip.GzipFile(fileobj=binary)
        if binary.peek(4).startswith(_WORKBOOKS):
            hint = "save the sheet as CSV UTF-8, or unpack the archive"
            raise CorpusError("this is a workbook or an archive", file=self.name, hint=hint)
        return io.TextIOWrapper(binary, "utf-8-sig", errors="surrogateescape", newline="")

    def _text_blocks(self, stream: IO[str]) -> Iterator[Block]:
        """A stream's blocks. If it starts as one JSON document does, it is read whole."""
        text = _next_lines(stream)
        is_one_long_line = len(text) > MAX_LINE and not re.search("[\r\n].", text)
        if _ARRAY_OF_OBJECTS.match(text):
            self.is_array = True
            yield from self._line_blocks(array_lines(read_document(self.name, text, stream)))
        elif _INDENTED_OBJECT.match(text) or (is_one_long_line and _JSON_START.match(text)):
            document = read_document(self.name, text, stream)
            yield self._block(on_one_line(document) + "\n", is_limited=False)
        else:
            while text:
                yield self._block(text)
                text = _next_lines(stream)

    def _record_blocks(self, records: Iterable[object]) -> Iterator[Block]:
        """Records as JSON Lines. None is a blank line."""
        encode = json.JSONEncoder(ensure_ascii=False, default=json_value).encode
        return self._line_blocks("" if record is None else encode(record) for record in records)

    def _line_blocks(self, lines: Iterator[str]) -> Iterator[Block]:
        while block := list(islice(lines, _LINES_AT_ONCE)):
            for line, text in enumerate(block, self.lines + 1):
                if len(text) > MAX_LINE:
                    raise too_long("record", file=self.name, line=line)
            yield self._block("\n".join(block) + "\n")

    def _block(self, text: str, *, is_limited: bool = True) -> Block:
        """Cut the next text into lines, and count them. `is_limited` refuses a very long line."""
        if "\ufeff" in text:  # files that were joined keep their byte-order marks
            text = re.sub(r"(?<![^\r\n])\ufeff", "", text)  # at the start of a line
        if self._keep:
            self.kept.append(text)
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        try:
            lines = normal(text).split("\n")
        except CorpusError as error:
            error.file, error.line = self.name, self.lines + (error.line or 1)
            raise
        if not lines[-1]:
            lines.pop()
        start = self.lines + 1
        self.lines += len(lines)
        if is_limited and lines and len(lines[-1]) > MAX_LINE:
            raise too_long("line", file=self.name, line=self.lines)
        return Block(start, lines)


def _next_lines(stream: IO[str]) -> str:
    """A block's worth of whole lines. A line past the limit is cut off a little after it."""
    return stream.read(_BLOCK_SIZE) + stream.readline(MAX_LINE + 2)


def peek(name: str, blocks: Iterable[Block], size: int) -> tuple[Block, Iterator[Block]]:
    """A file's *head*, and its blocks again, so that looking at the head uses nothing up.

    The head runs from the first line with text until it has `size` such lines.

    >>> head, blocks = peek("a.txt", [Block(1, ["", "a", "", "b", "c"])], size=2)
    >>> head
    Block(start=2, lines=['a', '', 'b'])
    """
    blocks = iter(blocks)
    blocks_read: list[Block] = []
    head = Block(0, [])
    lines_with_text = 0
    for block in blocks:
        if not lines_with_text:
            blocks_read.clear()  # blank blocks at the top are dropped
        blocks_read.append(block)
        for number, line in enumerate(block.lines, block.start):
            if line.strip():
                if not lines_with_text:
                    head = Block(number, [])
                lines_with_text += 1
            if lines_with_text:
                head.lines.append(line)
            if lines_with_text == size:
                return head, chain(blocks_read, blocks)
    if not lines_with_text:
        raise CorpusError("the file is empty", file=name)
    return head, iter(blocks_read)


class _Hashing(io.RawIOBase):
    """Hashes the bytes that pass through, since a pipe cannot be read twice."""

    def __init__(self, source: IO[bytes], digest: hashlib._Hash) -> None:
        self._source = source
        self._digest = digest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._source.read(len(buffer))
        self._digest.update(data)
        buffer[: len(data)] = data
        return len(data)
