"""The group of each example, such as its dialogue, from a column that the reader passed over.

`split --group-by COLUMN` never puts two rows of one group in different sets. Examples do not keep
their other columns, so the text of the files, which the corpus holds, is read once more.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace

from logic.corpus import Corpus, Example, ReadOptions
from logic.corpus.layouts.records import read_records
from logic.corpus.layouts.text import Block, TextFile, normal
from logic.errors import CorpusError

#: A column, named as `--column` would name it, or a function of an example.
GroupBy = str | Callable[[Example], Hashable]


def groups_of(
    corpus: Corpus, group_by: GroupBy | None, options: ReadOptions
) -> list[Hashable | None]:
    """For each example its group, or None if it has none, as when its cell is empty."""
    if group_by is None:
        return [None] * len(corpus.examples)
    if callable(group_by):
        return [group_by(example) for example in corpus.examples]
    if not corpus.originals or not all(file.layout.has_columns for file in corpus.originals):
        raise CorpusError(
            f"there is no column {group_by}, as this corpus has no columns",
            hint="in Python, group_by may be a function of an example",
        )
    cells = _cells_by_line(corpus, str(group_by), options)
    return [cells[example.line] or None for example in corpus.examples]


def _cells_by_line(corpus: Corpus, column: str, options: ReadOptions) -> dict[int, str]:
    """A column's cells. Lines are counted through all the files, as `example.line` is."""
    # The reader gives the column's cells if it is told that they are the sentences.
    options = replace(options, sentence_column=column, type_column="none")
    cells: dict[int, str] = {}
    lines_before = 0
    for info, original in zip(corpus.inventory.files, corpus.originals, strict=True):
        for batch in read_records(_KeptText(original.file), options).batches:
            lines = [lines_before + line for line in batch.lines]
            cells.update(zip(lines, batch.sentences, strict=True))
        lines_before += info.lines
    return cells


class _KeptText(TextFile):
    """The text of a file that has been read. A pipe or a data frame could not give it twice."""

    def __init__(self, file: TextFile) -> None:
        super().__init__(file.path)
        self._lines = file.written()

    def blocks(self) -> Iterator[Block]:
        # All of it, from line 1.
        yield Block(1, [normal(line).rstrip("\r\n") for line in self._lines])
