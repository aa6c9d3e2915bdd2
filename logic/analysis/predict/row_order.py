"""Pairs the rows of a model's predictions with the test examples in order, and checks that order.

The first row goes with the first example, and so on. Two things may put the counts out of step, and
both are allowed for:

- The test files may have rows that gave no example, and the model may have answered those too. Such
  a row was skipped as malformed, or is a primitive: a bare word, as COGS has.
- In a file of one output on each line, a blank line may be an empty output.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from logic.analysis.predict.model_file import ModelFile
from logic.corpus import Corpus, Example
from logic.corpus.layouts.rows import TableRow
from logic.errors import CorpusError

ORDER_HINT = (
    "put the rows in the test set's order, or add a column with the sentences;\n"
    "if they are in its order already, say so with --join row"
)

_NUMBERED_ID = re.compile(r"(?P<prefix>\D*)(?P<number>\d{1,18})")  # such as 7 or dev_7


class NoExample(NamedTuple):
    """Stands in the place of a test row that gave no example."""

    cause: str


def pair_in_order(
    file: ModelFile, test: Corpus
) -> list[tuple[TableRow, Example | NoExample]] | None:
    """None unless the file has a row for each example, or for each row of the test files."""
    for places in (test.examples, _test_rows(test)):
        if rows := _as_so_many_rows(file, len(places)):
            return list(zip(rows, places, strict=True))
    return None


def _test_rows(test: Corpus) -> list[Example | NoExample]:
    by_line: dict[int, Example | NoExample] = {example.line: example for example in test.examples}
    for line in test.primitive_lines:
        by_line[line] = NoExample("its test row is a primitive")
    # An example's line counts through all the test files, but a skipped row's through its own.
    lines_before = 0
    for file in test.inventory.files:
        for skipped in test.inventory.skipped:
            if skipped.file == file.path:
                by_line[lines_before + skipped.line] = NoExample("its test row was skipped")
        lines_before += file.lines
    return [by_line[line] for line in sorted(by_line)]


def _as_so_many_rows(file: ModelFile, count: int) -> list[TableRow] | None:
    """The file as `count` rows, if need be with blank lines as empty outputs, or else None.

    The lines `f(a)`, blank, `f(b)`, blank can be 2 rows, 3 or 4.
    """
    if len(file.rows) == count:
        return file.rows
    line_numbers = file.lines[:count]  # only a file of one column has any
    if len(line_numbers) < count:
        return None
    takes_every_line = line_numbers == file.lines
    if not (takes_every_line or line_numbers[-1] == file.rows[-1].line):
        return None
    row_by_line = {row.line: row for row in file.rows}
    return [row_by_line.get(line, TableRow(line, [""])) for line in line_numbers]


def check_ids(file: ModelFile) -> None:
    """Refuse rows that are numbered, each with a number of its own, and not in that order."""
    any_may_be_ids = not file.has_names and len(file.columns) > 1 and len(file.rows) > 2
    for column in file.columns if any_may_be_ids else file.named_as("id"):
        ids = [match for cell in file.cells(column) if (match := _NUMBERED_ID.fullmatch(cell))]
        numbers = [int(match["number"]) for match in ids]
        prefixes = {match["prefix"] for match in ids}
        are_ids = len(set(numbers)) == len(file.rows) and len(prefixes) == 1
        if are_ids and numbers != sorted(numbers):
            first = ", ".join(file.cells(column)[:5])
            cause = f"the ids in column {file.title(column)} are out of order: {first}, …"
            raise CorpusError(cause, file=file.name, hint=ORDER_HINT)


def check_types(file: ModelFile, pairs: Sequence[tuple[TableRow, Example]]) -> None:
    """Refuse rows that name one of the test set's types, but not their example's.

    A type is the benchmark's name for what an example tests.
    """
    types = {example.type for _, example in pairs} - {""}
    for column in file.named_as("type"):
        if "pred" in file.title(column).lower():  # the model's own guess at the type
            continue
        for row, example in pairs:
            if (stated := row.cells[column]) in types and stated != example.type:
                raise CorpusError(
                    f"this row has the type {stated}, but the example in its place has "
                    f"{example.type or 'none'}",
                    file=file.name,
                    line=row.line,
                    hint=ORDER_HINT,
                )
