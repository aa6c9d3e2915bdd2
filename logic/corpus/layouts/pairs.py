"""A model's input beside its output: `IN: … OUT: …` on one line, or two parallel files.

Either way the table has two columns. In parallel files, such as `train.src` and `train.tgt`, a row
is the lines with one number. They pose as one file of JSON Lines, `{"src": …, "tgt": …}`, and a
copy of some rows is taken apart into two files again.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from logic.corpus.layouts.rows import Edit, Layout, TableRow, TableRows
from logic.corpus.layouts.text import Block, Copy, TextFile, line_end, normal
from logic.errors import CorpusError, KanlogError
from logic.files import StrPath

_MARKED = re.compile(r"\s*IN:(.*?\s)OUT:(.*)", re.IGNORECASE)
_SIDES = (("src", "tgt"), ("source", "target"))
#: A path's stem, its side and any `.gz`.
_SIDE = re.compile(rf"(.*\.)({'|'.join(chain(*_SIDES))})(\.gz|)", re.DOTALL)


class MarkedPairs(Layout):
    """Lines such as `IN: jump twice OUT: I_JUMP I_JUMP`."""

    description = "IN: … OUT: …"
    header, width, separator = ("in", "out"), 2, "OUT:"

    def __init__(self, name: str, head: Block) -> None:
        self._name = name
        self.sample = self._rows(head)

    @staticmethod
    def fits(lines: Sequence[str]) -> bool:
        """Whether at least half of the lines are such pairs."""
        return 2 * sum(bool(_MARKED.match(line)) for line in lines) >= len(lines)

    def batches(self, blocks: Iterable[Block]) -> Iterator[TableRows]:
        return map(self._rows, blocks)

    def edited(self, text: str, edit: Edit) -> str:
        line = re.split("[\r\n]", text)[0]
        found = _MARKED.search(line)
        assert found
        for column in sorted(edit, reverse=True):  # from the right, so that the spans stay true
            start, end = found.span(column + 1)
            old = found[column + 1]
            new = old.replace(old.strip(), _one_line(edit[column]), 1)
            line = line[:start] + (new if old.strip() else f" {new}") + line[end:]
        return line + line_end(text)

    def _rows(self, block: Block) -> TableRows:
        rows, faults = [], list[KanlogError]()
        for line, text in enumerate(block.lines, block.start):
            found = _MARKED.match(text)
            if found and " OUT: " not in found[2]:  # two rows that lost the line end between them
                rows.append(TableRow(line, [found[1].strip(), found[2].strip()]))
            elif text.strip() and not text.startswith("#"):
                cause = "expected IN: and an input, then OUT: and an output"
                faults.append(CorpusError(cause, file=self._name, line=line))
        return TableRows.of(rows, 2, faults)


class ParallelFiles(TextFile):
    """`x.src` and `x.tgt`, by the name of either. They are given as JSON Lines with those keys."""

    def __init__(self, path: StrPath, *, keep: bool = False) -> None:
        super().__init__(path, keep=keep)
        self.sides = [TextFile(each, keep=keep) for each in pair_of(self.path)]
        self.description = f"parallel files {' and '.join(side.name for side in self.sides)}"
        self._keys = [_SIDE.sub(r"\2", side.path) for side in self.sides]

    def blocks(self) -> Iterator[Block]:
        yield from self._record_blocks(self._records())
        self.sha256 = "+".join(side.sha256 for side in self.sides)

    def paths(self, path: StrPath) -> list[str]:
        return pair_of(os.fspath(path))

    def contents(self, path: StrPath, header: str, rows: Sequence[Copy]) -> Sequence[str | bytes]:
        """The two files with these rows, or JSON Lines if `path` names neither side of a pair.

        A cell that was not edited is copied from its line just as that was written.
        """
        if len(self.paths(path)) == 1:
            return super().contents(path, header, rows)
        files = {row.file for row in rows if isinstance(row.file, ParallelFiles)}
        written = {id(file): [side.written() for side in file.sides] for file in files}
        sides: tuple[list[str], ...] = [], []
        for file, line, text in rows:
            cells = json.loads(text).values()
            for side, lines, cell in zip(sides, written[id(file)], cells, strict=True):
                old = lines[line - 1] if line <= len(lines) else "\n"
                is_kept = normal(old).rstrip("\r\n") == cell
                side.append(old if is_kept else _one_line(cell) + line_end(old))
        return list(map("".join, sides))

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
    """The input's file and the output's, if the path names either. Otherwise the path alone."""
    if found := _SIDE.fullmatch(path):
        stem, side, gzip = found.groups()
        return [stem + each + gzip for sides in _SIDES if side in sides for each in sides]
    return [path]


def is_parallel(path: str) -> bool:
    pair = pair_of(path)
    return len(pair) == 2 and all(map(os.path.isfile, pair))


def without_partners(paths: Iterable[str]) -> tuple[str, ...]:
    """Some paths, less each that only names the other half of a pair that is named before it."""
    kept: list[str] = []
    partners: set[str] = set()
    for path in paths:
        if (whole := os.path.abspath(path)) in partners:
            partners.remove(whole)
            continue
        kept.append(path)
        if is_parallel(whole):
            partners |= set(pair_of(whole)) - {whole}
    return tuple(kept)


def _one_line(cell: str) -> str:
    if "\n" in cell or "\r" in cell:
        raise CorpusError("this layout has no room for a line break inside a row")
    return cell
