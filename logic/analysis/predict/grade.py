"""Whether each of a model's predictions is right."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from logic.analysis.predict import column_names as names
from logic.analysis.predict.accuracies import TypeTable, type_table
from logic.analysis.predict.columns import choose, holds_flags
from logic.analysis.predict.join import Join, JoinedBy, JoinKind, Unjoined, join
from logic.analysis.predict.model_file import (
    BLANK,
    JUDGEMENTS,
    Predictions,
    Sheet,
    flag,
    read_predictions,
)
from logic.corpus import Corpus, Example, Inventory, check_comparable, first_difference
from logic.corpus.example import PRIMITIVE
from logic.corpus.inventory import NEUTRAL
from logic.corpus.notations import output_parser, recognise
from logic.corpus.notations.json_tree import load_object
from logic.errors import CorpusError, KanlogError

#: Where a wrong output first differs from the gold.
Difference = Literal["structure", "word", "mark", "malformed"]
DIFFERENCES: tuple[Difference, ...] = get_args(Difference)
OneMeans = Literal["right", "wrong"]


class Grading(NamedTuple):
    """How to read a model's file. What is left out is recognised, or else asked for."""

    #: A name or a number from 1. Several give several models.
    column: str | Sequence[str] | None = None
    join: JoinKind | None = None
    #: What 1, true and yes mean in a column of right and wrong.
    one_means: OneMeans | None = None
    #: Whether a dependency parse needs the gold's subtypes, lemmas, tags and features too.
    strict: bool = False

    @property
    def columns(self) -> Sequence[str]:
        return [self.column] if isinstance(self.column, str) else self.column or ()


class Outcome(NamedTuple):
    """How a model did on one test example."""

    #: The example's line in the test set, and its row's line in the predictions.
    line: int
    row: int
    #: True or false. From a table of accuracies, that of the example's type.
    right: float
    #: Why the output is no form, if it is none.
    malformed: str | None = None
    #: Both are None unless the file holds outputs.
    difference: Difference | None = None
    output: str | None = None


class Marked(NamedTuple):
    """One model's results. Every row of its file has an outcome, or did not join."""

    file: str
    joined_by: JoinedBy
    column: str
    holds: Literal["outputs", "right_or_wrong", "accuracies"]
    rows: int
    #: In the order of the test set.
    outcomes: list[Outcome]
    unjoined: list[Unjoined]
    #: The lines of the test sentences that a parser cut otherwise than the gold.
    cut_otherwise: Sequence[int]
    #: For each type that shares a row of accuracies with others, that row's name.
    pooled: Mapping[str, str]
    #: The notation in which outputs were read, and whether parses were graded strictly.
    notation: str = ""
    strict: bool = False


def mark(source: Predictions, test: Corpus, grading: Grading) -> Marked:
    """The results of one model."""
    first, *others = mark_each(source, test, grading)
    if others:
        raise CorpusError(
            f"there are several models: {', '.join(each.column for each in (first, *others))}",
            file=first.file,
            hint="name one with --against-column",
        )
    return first


def mark_each(source: Predictions, test: Corpus, grading: Grading) -> list[Marked]:
    """Read predictions, join them to a test set, and mark each model's column."""
    sheet = read_predictions(source, test.inventory.notation, grading.columns)
    table = None if grading.join else type_table(sheet, test.examples)
    marked = list(_by_type(table, test, grading) if table else _by_example(sheet, test, grading))
    for each in marked:
        if not each.outcomes:
            raise CorpusError(
                f"no row with a prediction in column {each.column} joins the test set",
                file=sheet.name,
            )
    return marked


def _by_type(table: TypeTable, test: Corpus, grading: Grading) -> Iterator[Marked]:
    sheet = table.sheet
    for column in list(map(sheet.column, grading.columns)) or table.models():
        given = table.accuracies(column, _one_is_right(sheet, column, grading) is not False)
        of_type: dict[str, tuple[int, float]] = {}
        pooled: dict[str, str] = {}
        unjoined = list(table.unjoined)
        for (row, types), accuracy in zip(table.pairs, given, strict=True):
            if accuracy is None:
                unjoined.append(Unjoined(row.line, "it has no accuracy"))
                continue
            of_type |= dict.fromkeys(types, (row.line, accuracy))
            pooled |= dict.fromkeys(types if len(types) > 1 else (), row.cells[table.label])
        outcomes = [Outcome(e.line, *of_type[e.type]) for e in test.examples if e.type in of_type]
        title, rows = sheet.title(column), len(sheet.rows)
        yield Marked(
            sheet.name, "type", title, "accuracies", rows, outcomes, sorted(unjoined), (), pooled
        )


def _by_example(sheet: Sheet, test: Corpus, grading: Grading) -> Iterator[Marked]:
    joined = join(sheet, test, grading.join)

    def compared(column: int) -> Iterator[Outcome]:
        return _compare_outputs(sheet, joined, column, test, grading.strict)

    columns = list(map(sheet.column, grading.columns)) or choose(
        sheet, joined, test, lambda column: all(outcome.right for outcome in compared(column))
    )
    for column in columns:
        is_flags = holds_flags(sheet, column)
        if is_flags:
            one_is_right = _one_is_right(sheet, column, grading)
            if one_is_right is None and not grading.columns:
                _check_meaning(sheet, column, is_alone=len(columns) == 1)
            outcomes, blank = _read_flags(sheet, joined, column, one_is_right is not False)
        else:
            outcomes, blank = list(compared(column)), []
        yield Marked(
            sheet.name,
            joined.by,
            sheet.title(column),
            "right_or_wrong" if is_flags else "outputs",
            len(joined.pairs) + len(joined.unjoined),
            sorted(outcomes),
            sorted(joined.unjoined + blank),
            joined.cut_otherwise,
            {},
            "" if is_flags else _output_notation(sheet, column, test),
            grading.strict,
        )


def _one_is_right(sheet: Sheet, column: int, grading: Grading) -> bool | None:
    if grading.one_means:
        return grading.one_means == "right"
    return names.one_is_right(sheet.title(column))


def _check_meaning(sheet: Sheet, column: int, *, is_alone: bool) -> None:
    """Under a model's name, or under none, 1 means right. Under any other name it might not."""
    is_model = column in sheet.named(names.MODEL) + sheet.named(names.OUTPUT) or not is_alone
    is_worded = all(cell.casefold() in JUDGEMENTS for cell in sheet.sample(column))
    if (
        sheet.has_names
        and not is_worded
        and (column in sheet.named(names.PROPERTY) or not is_model)
    ):
        raise CorpusError(
            f"does 1 in column {sheet.title(column)} mean right or wrong?",
            file=sheet.name,
            hint="say so with --one-means right or --one-means wrong",
        )


def _read_flags(
    sheet: Sheet, joined: Join, column: int, one_is_right: bool
) -> tuple[list[Outcome], list[Unjoined]]:
    outcomes, blank = [], []
    for row, example in joined.pairs:
        cell = row.cells[column].casefold()
        if (is_one := flag(cell)) is not None:
            right = JUDGEMENTS.get(cell, is_one == one_is_right)
            outcomes.append(Outcome(example.line, row.line, right))
        elif cell in BLANK:
            blank.append(Unjoined(row.line, "it says neither right nor wrong"))
        else:
            raise CorpusError(
                f"{row.cells[column]!r:.40} in column {sheet.title(column)} "
                "is neither right nor wrong",
                file=sheet.name,
                line=row.line,
                hint="write 1 or 0, true or false, or right or wrong",
            )
    return outcomes, blank


def _output_notation(sheet: Sheet, column: int, test: Corpus) -> str:
    ours = test.inventory.notation
    theirs = recognise(sheet.sample(column)) or ours
    try:
        check_comparable(Inventory(notation=theirs), test.inventory)
    except CorpusError:  # broken outputs may look like anything
        return ours
    return theirs


def _compare_outputs(
    sheet: Sheet, joined: Join, column: int, test: Corpus, strict: bool
) -> Iterator[Outcome]:
    ours, theirs = test.inventory.notation, _output_notation(sheet, column, test)
    for row, example in joined.pairs:
        output, cause = row.cells[column], None
        try:
            if example.line in test.outputs:
                difference = _token_difference(test.outputs[example.line].split(), output.split())
            else:
                difference = _difference(example, ours, output, theirs, strict)
        except KanlogError as error:
            difference, cause = "malformed", error.cause
        yield Outcome(example.line, row.line, difference is None, cause, difference, output)


def _token_difference(gold: list[str], output: list[str]) -> Difference | None:
    """For a benchmark whose forms are its inputs, and whose outputs are strings."""
    if gold and not output:
        raise CorpusError("the output is empty")
    return None if output == gold else "word" if len(output) == len(gold) else "structure"


def _difference(
    gold: Example, gold_notation: str, output: str, notation: str, strict: bool
) -> Difference | None:
    if output and output == gold.form:
        return None
    return first_difference(gold, read_output(output, notation, gold), gold_notation, strict=strict)


def read_output(output: str, notation: str, gold: Example) -> Example:
    """A model's output as it is graded. One that is malformed raises `CorpusError`."""
    if not output:
        raise CorpusError("the output is empty")
    if notation == NEUTRAL and "tree" in (row := load_object(output)):
        output = json.dumps(row["tree"])
    parsed = output_parser(notation)(output, gold)
    if parsed[0] is PRIMITIVE:
        raise CorpusError("this is a primitive, which has no positions")
    return Example(0, "", "", *parsed, output)
