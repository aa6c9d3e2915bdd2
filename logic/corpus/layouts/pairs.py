"""A pair of parallel files, such as `train.src` and `train.tgt`: a model's inputs and its outputs.

Each file is a *side*, and a row is the two lines with one number. The rest of the reader takes one
file of lines, so the pair poses as one file of JSON Lines:

    train.src    train.tgt    as it is read
    copy A1      A1           {"src": "copy A1", "tgt": "A1"}

When some of these rows are copied, they are taken apart into two files again.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from logic.corpus.layouts.rows import one_line
from logic.corpus.layouts.text import Block, Copy, TextFile, line_end, normal
from logic.errors import CorpusError
from logic.files import StrPath

#: The extensions of the inputs' file and of the outputs' file.
_EXTENSIONS = (("src", "tgt"), ("source", "target"))
_SIDE_PATH = re.compile(
    rf"(?P<stem>.*\.)(?P<extension>{'|'.join(chain(*_EXTENSIONS))})(?P<gzip>\.gz|)", re.DOTALL
)


class ParallelFiles(TextFile):
    """Both sides, opened by the path of either. With `keep`, their rows can be copied later."""

    def __init__(self, path: StrPath, *, keep: bool = False) -> None:
        super().__init__(path, keep=keep)
        self.sides = [TextFile(side_path, keep=keep) for side_path in pair_of(self.path)]
        self.description = f"parallel files {' and '.join(side.name for side in self.sides)}"
        #: The keys of a row's JSON, which are the sides' extensions, such as "src" and "tgt".
        self._keys = [_SIDE_PATH.sub(r"\g<extension>", side.path) for side in self.sides]

    def blocks(self) -> Iterator[Block]:
        yield from self._record_blocks(self._records())
        self.sha256 = "+".join(side.sha256 for side in self.sides)

    def paths(self, path: StrPath) -> list[str]:
        return pair_of(os.fspath(path))

    def contents(self, path: StrPath, header: str, rows: Sequence[Copy]) -> Sequence[str | bytes]:
        """The two files with these rows, or JSON Lines if `path` names neither side of a pair.

        Each row is a line of JSON, perhaps edited, with the pair and the line that it came from.
        A cell that was not edited is copied from that line just as it was written.
        """
        if len(self.paths(path)) == 1:
            return super().contents(path, header, rows)
        sources = {row.file for row in rows if isinstance(row.file, ParallelFiles)}
        # For each pair that rows come from, the lines of its two files as they were written.
        old_sides: dict[TextFile, list[list[str]]] = {
            source: [side.written() for side in source.sides] for source in sources
        }
        new_sides: list[list[str]] = [[], []]
        for row in rows:
            cells = json.loads(row.text).values()
            for new_lines, old_lines, cell in zip(
                new_sides, old_sides[row.file], cells, strict=True
            ):
                old = old_lines[row.line - 1] if row.line <= len(old_lines) else "\n"
                is_unedited = normal(old).rstrip("\r\n") == cell
                new_lines.append(old if is_unedited else one_line(cell) + line_end(old))
        return ["".join(lines) for lines in new_sides]

    def _records(self) -> Iterator[object]:
        """A dict for each pair of lines, or None where both are blank."""
        lines = (chain.from_iterable(block.lines for block in side.blocks()) for side in self.sides)
        for number, cells in enumerate(zip_longest(*lines), 1):
            if not any(cell and cell.strip() for cell in cells):
                yield None
            elif None in cells:
                short, long = self.sides if cells[0] is None else self.sides[::-1]
                cause = f"{short.name} has no line {number:,}, so the two files are not parallel"
                hint = "give them as many lines, or rename one to read the other alone"
                raise CorpusError(cause, file=long.name, line=number, hint=hint)
            else:
                yield dict(zip(self._keys, cells, strict=True))


def pair_of(path: str) -> list[str]:
    """The inputs' file and the outputs', if the path names either. Otherwise the path alone.

    >>> pair_of("dev.tgt.gz"), pair_of("dev.tsv")
    (['dev.src.gz', 'dev.tgt.gz'], ['dev.tsv'])
    """
    side = _SIDE_PATH.fullmatch(path)
    if not side:
        return [path]
    [extensions] = [pair for pair in _EXTENSIONS if side["extension"] in pair]
    return [side["stem"] + extension + side["gzip"] for extension in extensions]


def is_parallel(path: str) -> bool:
    """Whether a path names one side of a pair, and both files exist."""
    pair = pair_of(path)
    return len(pair) == 2 and all(map(os.path.isfile, pair))


def without_partners(paths: Iterable[str]) -> tuple[str, ...]:
    """Some paths, less each that only names the other side of a pair that is named before it."""
    kept: list[str] = []
    partners: set[str] = set()
    for path in paths:
        if (absolute := os.path.abspath(path)) in partners:
            partners.remove(absolute)
            continue
        kept.append(path)
        if is_parallel(absolute):
            partners |= set(pair_of(absolute)) - {absolute}
    return tuple(kept)
