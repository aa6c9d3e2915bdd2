"""Any file of rows and columns as a table, with or without a header.

`_layout` looks at the first lines and chooses between `IN: … OUT: …` pairs, JSON Lines and
separated values. `TableReader` then finds columns by name, and gives the rows. It also keeps a
sample of them, to tell which columns hold forms: meanings in a notation such as SQL or COGS's.

>>> table = TableReader("geo.csv", [Block(1, ["Question;Program", "How big?;size(ohio)"])])
>>> table.column("program"), table.notations
(1, {1: 'functional'})
>>> list(table)
[TableRow(line=2, cells=['How big?', 'size(ohio)'])]
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property

from logic.corpus.layouts.delimited import SeparatedValues
from logic.corpus.layouts.header import heading, plain_name
from logic.corpus.layouts.in_out import MarkedPairs
from logic.corpus.layouts.json_lines import JsonLines
from logic.corpus.layouts.rows import Layout, TableRow, TableRows
from logic.corpus.layouts.text import Block, TextFile, peek
from logic.corpus.notations import recognise
from logic.errors import CorpusError, did_you_mean
from logic.files import StrPath

SAMPLE_SIZE = 60  # lines looked at to recognise a layout
LONG_SAMPLE_SIZE = 1000  # if those may be too few
_COMMENT_SIGNS = ("#", "//", "```")
_JSON_STARTS = ('{"', '["', "[{", "[[", "[]", "{}")
#: An array of strings or of lists, indented or on one line.
_OTHER_ARRAY = re.compile(r'\s*+(?:\[$|\[\[?"[^\t]*\]\s*$)')


class TableReader:
    """A table whose layout is recognised from its first lines. Its rows can be read once.

    Blank rows are passed over, and so is a title above the header. If `header_names` are given, in
    lower case, a header must have one of them, or else stand over row numbers. With `ragged`, a
    row below a header may leave out the empty cells at its end.
    """

    def __init__(
        self,
        name: str,
        blocks: Iterable[Block],
        header_names: Sequence[str] = (),
        sample_size: int = SAMPLE_SIZE,
        *,
        ragged: bool = False,
    ) -> None:
        head, self._blocks = peek(name, blocks, sample_size)
        self.name = name
        self._lay_out(_layout(name, head, header_names, ragged))

    def resampled(self, size: int) -> TableReader:
        """The same table, recognised from more lines. Only one of the two can be read."""
        return TableReader(self.name, self._blocks, sample_size=size)

    def laid_out(self, layout: Layout) -> TableReader:
        """The same text in another layout. Only one of the two tables can be read."""
        table = copy(self)
        table._lay_out(layout)
        return table

    def _lay_out(self, layout: Layout) -> None:
        """Take a layout. Every attribute but `name` and the unread blocks follows from it."""
        self.layout = layout
        vars(self).pop("notations", None)  # forget what was cached for another layout
        #: The names of the columns, or nothing if there is no header.
        self.header = layout.header
        #: The header twice, for `find`: in lower case, and then also without qualifiers.
        self._spellings = [[spell(name) for name in self.header] for spell in (plain_name, heading)]
        self.width = layout.width
        self.separator = layout.separator
        #: The first few rows of data.
        self.sample = list(layout.sample.each())
        #: The same cells, column by column.
        self.sample_columns = layout.sample.columns
        if layout.sample.faults and not self.sample:
            raise layout.sample.faults[0]

    @cached_property
    def notations(self) -> dict[int, str]:
        """The notation of each column that looks like forms, by the column's index."""
        notations = {}
        for index, cells in enumerate(self.sample_columns):
            notation = recognise(cells)
            if notation and (notation == "json" or not self.holds_json(index)):
                notations[index] = notation
        return notations

    def holds_json(self, index: int) -> bool:
        """Whether a column's cells are arrays or objects, and so neither sentences nor types."""
        cells = filter(None, self.sample_columns[index])
        return all(cell.startswith(_JSON_STARTS) and cell.endswith(("}", "]")) for cell in cells)

    def __iter__(self) -> Iterator[TableRow]:
        """Each row. One that is too wide or too narrow raises `CorpusError`."""
        for rows in self.batches():
            if rows.faults:
                raise rows.faults[0]
            yield from rows.each()

    def batches(self) -> Iterator[TableRows]:
        """The rows some thousands at a time, with the faults among them."""
        return self.layout.batches(self._blocks)

    def title(self, index: int) -> str:
        """A column's name, or else its number."""
        name = self.header[index] if self.header else ""
        return name or str(index + 1)

    def column(self, name: str) -> int:
        """The index of a column given by its name, in any case, or by its number from 1."""
        if name in self.header:
            return self.header.index(name)
        if (index := self.find([plain_name(name)])) is not None:
            return index
        if name in map(str, range(1, self.width + 1)):
            return int(name) - 1
        choices = ", ".join(self.header) or f"numbered 1 to {self.width}"
        hint = did_you_mean(name, self.header) or f"the columns are {choices}"
        raise CorpusError(f"there is no column {name}", file=self.name, hint=hint)

    def find(self, names: Sequence[str]) -> int | None:
        """The index of the column that has the first of these lower-case names.

        A name with a qualifier, such as "Input sentence", counts only if no column has a plain one.
        """
        for spelt in self._spellings:
            for name in names:
                if name in spelt:
                    return spelt.index(name)
        return None


def read_table(path: StrPath) -> TableReader:
    """Open any table. Iterating over it gives each row's line and cells."""
    file = TextFile(path)
    return TableReader(file.name, file.blocks())


def other_json(file: str) -> CorpusError:
    """The error for JSON that is laid out in no way that can be read as rows."""
    return CorpusError(
        "this JSON is no array of objects, and has no whole object on each line",
        file=file,
        line=1,
        hint='save it as records, [{"sentence": …, "form": …}, …]: in pandas, orient="records"',
    )


def _layout(name: str, head: Block, header_names: Sequence[str], ragged: bool) -> Layout:
    lines = list(filter(None, map(str.strip, head.lines)))
    if ".json" in os.path.basename(name).lower() and _OTHER_ARRAY.match(lines[0]):
        raise other_json(name)
    if MarkedPairs.fits(lines):
        return MarkedPairs(name, head)
    if _is_json(lines):
        # In a lexicon, which expects a column "word", an object with that key is no JSON tree.
        return JsonLines(name, head, trees="word" not in header_names)
    return SeparatedValues(name, head, header_names, ragged=ragged)


def _is_json(lines: list[str]) -> bool:
    """Whether these lines, comments aside, begin as JSON does or are mostly whole objects."""
    lines = [line for line in lines if not line.startswith(_COMMENT_SIGNS)]
    first = lines[0] if lines else ""
    begins_as_json = first == "[" or (first.startswith(("{", "[{")) and "\t" not in first)
    objects = sum(line.startswith("{") and line.rstrip(",").endswith("}") for line in lines)
    return begins_as_json or 2 * objects > len(lines)
