"""A table of two columns, with a model's input and output on each line, as in SCAN.

>>> line = "IN: jump twice OUT: I_JUMP I_JUMP"
>>> table = MarkedPairs("scan.txt", Block(1, [line]))
>>> table.sample.columns
[['jump twice'], ['I_JUMP I_JUMP']]
>>> table.edited(line, {0: "look twice", 1: "I_LOOK I_LOOK"})
'IN: look twice OUT: I_LOOK I_LOOK\\n'
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from logic.corpus.layouts.rows import Edit, Layout, TableRow, TableRows, one_line
from logic.corpus.layouts.text import Block, line_end
from logic.errors import CorpusError, KanlogError

#: Its two groups are the two cells, with the spaces around them.
_PAIR = re.compile(r"\s*IN:(.*?\s)OUT:(.*)", re.IGNORECASE)


class MarkedPairs(Layout):
    """The layout of the file `name`, whose first lines are `head`."""

    description = "IN: … OUT: …"
    header = ("in", "out")
    width = 2
    separator = "OUT:"

    def __init__(self, name: str, head: Block) -> None:
        self._name = name
        self.sample = self._rows(head)

    @staticmethod
    def fits(lines: Sequence[str]) -> bool:
        """Whether at least half of the lines are such pairs."""
        return 2 * sum(bool(_PAIR.match(line)) for line in lines) >= len(lines)

    def batches(self, blocks: Iterable[Block]) -> Iterator[TableRows]:
        return map(self._rows, blocks)

    def edited(self, text: str, edit: Edit) -> str:
        """A line with new cells, by column. The spaces around each cell stay."""
        line = re.split("[\r\n]", text)[0]
        pair = _PAIR.search(line)
        assert pair
        for column in sorted(edit, reverse=True):  # from the right, so that the spans stay true
            start, end = pair.span(column + 1)
            old, cell = line[start:end], one_line(edit[column])
            new = old.replace(old.strip(), cell, 1) if old.strip() else f" {cell}{old}"
            line = line[:start] + new + line[end:]
        return line + line_end(text)

    def _rows(self, block: Block) -> TableRows:
        """The pairs in some lines, and an error for each other line but blanks and comments."""
        rows = []
        faults: list[KanlogError] = []
        for line, text in enumerate(block.lines, block.start):
            pair = _PAIR.match(text)
            if pair and " OUT: " not in pair[2]:  # or two rows have lost the line end between them
                rows.append(TableRow(line, [pair[1].strip(), pair[2].strip()]))
            elif text.strip() and not text.startswith("#"):
                cause = "expected IN: and an input, then OUT: and an output"
                faults.append(CorpusError(cause, file=self._name, line=line))
        return TableRows.of(rows, self.width, faults)
