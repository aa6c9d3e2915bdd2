"""A table of accuracies by type, as papers publish it.

    type            LSTM    T5
    cp_recursion    0.0     0.5 ± 0.1
    others          32.1    90.0

The types may also stand in the header, with a row for each model.

A type is the benchmark's name for what an example tests. `type_table` recognises such a table, and
finds the test set's types that each row stands for: one, or for a row such as `others` all that
have no row of their own. Columns are known by their indices.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from logic.analysis.predict.cells import BLANK
from logic.analysis.predict.column_names import Role, role_of
from logic.analysis.predict.join import Unjoined, sentence_column
from logic.analysis.predict.model_file import ModelFile
from logic.corpus import Corpus
from logic.corpus.layouts.header import plain_name
from logic.corpus.layouts.rows import TableRow
from logic.errors import CorpusError, did_you_mean

#: A number, perhaps with a percent sign, and perhaps with a deviation or a footnote after it.
_ACCURACY = re.compile(
    r"(?P<number>\d+(?:[.,]\d*)?(?:[eE][-+]?\d+)?|[.,]\d+)\s*(?P<percent>%?)(?:\s*[±+(*†].*)?"
)
#: The name of a row for all types without one. Papers on COGS pool the lexical types so.
_OTHERS = re.compile(r"(all)?(others?|rest|remaining|lex(ical)?)(types)?(acc(uracy)?)?")
#: What may end a column's name without changing what it holds, as in `error_rate_(%)`.
_UNIT = re.compile(r"(?<=[a-z])(_rates?)?(_?[(\[]?(in_)?(%|pct|percent(age)?)[)\]]?)?$")
_PERCENT = re.compile(r"%|(?<![a-z])(pct|percent)", re.IGNORECASE)
_MOST_STRAY_ROWS = 100  # that name no type, such as means and totals


class TypedRow(NamedTuple):
    row: TableRow
    #: The test set's types that the row stands for.
    types: list[str]


class TypeTable(NamedTuple):
    """A file with a row for each type, and a column for each model."""

    file: ModelFile
    #: The column of the types' names.
    type_column: int
    typed_rows: list[TypedRow]
    #: The rows that stand for no type.
    unjoined: list[Unjoined]

    def models(self) -> list[int]:
        """The columns of figures that are not named as counts, deviations and the like.

        If all have such names, those named as scores are taken, or else the last with no name.
        """
        with_figures = [column for column in self.file.columns if self._figures(column)]
        models = [
            column
            for column in with_figures
            if column != self.type_column and self.role(column) not in ("id", "type", "bookkeeping")
        ]
        scores = [
            column for column in with_figures if self._name(column).endswith(("score", "scores"))
        ]
        unnamed = [column for column in with_figures if not self._name(column)]
        return models or scores or unnamed[-1:]

    def has_only_figures(self) -> bool:
        """Whether there are columns beside that of the types, and each has figures."""
        others = [column for column in self.file.columns if column != self.type_column]
        return bool(others) and all(map(self._figures, others))

    def role(self, column: int) -> Role | None:
        """What a column's name says that it holds: "wrong" for error rates, for example."""
        return role_of(self._name(column)) if self.file.header else None

    def rates(self, column: int) -> list[float | None]:
        """A share for each of `typed_rows`. A table is in percent if it says so, or passes 1."""
        figures = [figure for model in {column, *self.models()} for figure in self._figures(model)]
        is_percent = _PERCENT.search(self.file.title(column)) or any(
            figure["percent"] or _number(figure) > 1 for figure in figures
        )
        return [self._rate(row, column, 100 if is_percent else 1) for row, _ in self.typed_rows]

    def _rate(self, row: TableRow, column: int, whole: int) -> float | None:
        """A cell as a share of `whole`, which is 1 or 100. None if it is blank."""
        cell = row.cells[column]
        if cell.casefold() in BLANK:
            return None
        figure = _ACCURACY.fullmatch(cell)
        if not figure or _number(figure) > whole:
            raise CorpusError(
                f"{cell!r:.40} in column {self.file.title(column)} is no accuracy",
                file=self.file.name,
                line=row.line,
                hint="write a share from 0 to 1, or a percentage",
            )
        return _number(figure) / whole

    def _name(self, column: int) -> str:
        """A column's name in lower case and without its unit, or "" if it has none."""
        return _UNIT.sub("", plain_name(self.file.header[column])) if self.file.header else ""

    def _figures(self, column: int) -> list[re.Match[str]]:
        cells = (row.cells[column] for row, _ in self.typed_rows)
        return [figure for cell in cells if (figure := _ACCURACY.fullmatch(cell))]


def type_table(file: ModelFile, test: Corpus) -> TypeTable | None:
    """The file as such a table, if a column or the header names types, each of them once."""
    types = {example.type for example in test.examples}
    if len(file.rows) > len(types) + _MOST_STRAY_ROWS or sentence_column(file, test) is not None:
        return None
    # Each type by its name without case or punctuation, and by its exact name, which goes first.
    names = sorted(types - {""})
    by_spelling = {_loose(name): name for name in names} | {name: name for name in names}
    file = _headed(file)
    types_in_header = sum(_loose(name) in by_spelling for name in file.header[1:])
    if types_in_header > max(1, len(file.header) / 3):
        file = _transposed(file)
    for column in file.columns:
        type_of_row = [
            by_spelling.get(cell) or by_spelling.get(_loose(cell)) for cell in file.cells(column)
        ]
        listed = [name for name in type_of_row if name]
        if listed and len(set(listed)) == len(listed):
            table = _with_typed_rows(file, column, type_of_row, sorted(types.difference(listed)))
            if table.models():
                return table
            if table.has_only_figures() and len(file.rows) < len(test.examples):
                others = ", ".join(file.title(other) for other in file.columns if other != column)
                cause = f"this table by type has no column of accuracies, only {others}"
                hint = "give each type's share that is right, in a column named as the model"
                raise CorpusError(cause, file=file.name, hint=hint)
            return None
    return None


def _with_typed_rows(
    file: ModelFile, type_column: int, type_of_row: Sequence[str | None], unlisted: list[str]
) -> TypeTable:
    """`unlisted` are the types that no row names. The first row such as `others` takes them."""
    typed_rows, unjoined = [], []
    for row, name in zip(file.rows, type_of_row, strict=True):
        cell = row.cells[type_column]
        if name:
            typed_rows.append(TypedRow(row, [name]))
        elif unlisted and _OTHERS.fullmatch(_loose(cell)):
            typed_rows.append(TypedRow(row, unlisted))
            unlisted = []
        else:
            hint = did_you_mean(cell, unlisted)
            cause = f"no test example has the type {cell!r:.40}"
            unjoined.append(Unjoined(row.line, f"{cause}; {hint}" if hint else cause))
    return TypeTable(file, type_column, typed_rows, unjoined)


def _headed(file: ModelFile) -> ModelFile:
    """The file with the row above its first figures as the header: papers name models freely."""
    has_figures = [any(_ACCURACY.fullmatch(cell) for cell in row.cells) for row in file.rows]
    first = has_figures.index(True) if any(has_figures) else 0
    if file.header or first == 0:
        return file
    above = file.rows[first - 1].cells
    is_title = all(cell.casefold() in BLANK for cell in above[1:])  # it names no model
    return file if is_title else ModelFile(file.name, tuple(above), file.rows[first:])


def _transposed(file: ModelFile) -> ModelFile:
    """The file with its columns as rows. For messages, each has the line of the first row."""
    header, *rows = zip(file.header, *(row.cells for row in file.rows), strict=True)
    return ModelFile(file.name, header, [TableRow(file.rows[0].line, list(row)) for row in rows])


def _loose(name: str) -> str:
    """So that "CP recursion" is cp_recursion."""
    return re.sub(r"[\W_]", "", name.casefold())


def _number(figure: re.Match[str]) -> float:
    return float(figure["number"].replace(",", "."))
