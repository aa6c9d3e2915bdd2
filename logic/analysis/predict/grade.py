"""From a model's file to its result on each test example.

The file may hold outputs, which are graded here; right and wrong, as another scorer judged them;
or a paper's accuracies by type, where a type is the benchmark's name for what an example tests.

To mark a model is to find its `Outcome` on each example. First each row is joined to its test
example. Then the columns with results are chosen, one for each model, and each is read as outputs
or as flags for right and wrong. An output is right if it says the same as the gold, the expected
form. Where the order or the column was only assumed, `doubts` stops on signs of a misreading.

A column is known by its index, and its role is what its name suggests, such as "right" or "wrong".
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple

from logic.analysis.predict import doubts
from logic.analysis.predict.accuracies import TypeTable, type_table
from logic.analysis.predict.cells import BLANK, JUDGEMENTS, as_flag
from logic.analysis.predict.columns import choose_models, holds_flags
from logic.analysis.predict.join import Join, JoinedBy, JoinKind, Unjoined, join
from logic.analysis.predict.model_file import ModelFile, Predictions
from logic.analysis.predict.outputs import Grader, Outcome
from logic.analysis.predict.reading import read_predictions
from logic.corpus import Corpus
from logic.errors import CorpusError, LimitError

OneMeans = Literal["right", "wrong"]
Holds = Literal["outputs", "right_or_wrong", "accuracies"]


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


class Marked(NamedTuple):
    """One model's results. Each of its file's `rows` has an outcome, or is in `unjoined`."""

    file: str
    joined_by: JoinedBy
    #: The name of the column that was read, or its number from 1, and what is in it.
    column: str
    holds: Holds
    rows: int
    #: In the order of the test set.
    outcomes: list[Outcome]
    unjoined: list[Unjoined]
    #: The lines of the test sentences that a parser cut into other sentences or tokens.
    cut_otherwise: Sequence[int] = ()
    #: For each type that shares a row of accuracies with others, that row's name.
    pooled: Mapping[str, str] = MappingProxyType({})
    #: What "right" means, in words.
    measure: str = "what the file says"
    #: How outputs were graded: the notation that they were read in, and `Grading.strict`.
    notation: str = ""
    strict: bool = False


def mark(source: Predictions, test: Corpus, grading: Grading) -> Marked:
    """The results of one model."""
    models = mark_each(source, test, grading)
    if len(models) > 1:
        raise CorpusError(
            f"there are several models: {', '.join(model.column for model in models)}",
            file=models[0].file,
            hint="name one with --against-column",
        )
    return models[0]


def mark_each(source: Predictions, test: Corpus, grading: Grading) -> list[Marked]:
    """Read predictions, join them to a test set, and mark each model's column."""
    _check_options(grading)
    file = read_predictions(source, test.inventory.notation, grading.columns)
    table = None if grading.join else type_table(file, test)
    if table:
        columns = [table.file.column(name) for name in grading.columns] or table.models()
        models = [_mark_accuracies(table, column, test, grading) for column in columns]
    else:
        models = _mark_rows(file, test, grading)
    for model in models:
        if not model.outcomes:
            cause = f"no row with a prediction in column {model.column} joins the test set"
            raise CorpusError(cause, file=file.name)
    return models


def _check_options(grading: Grading) -> None:
    if grading.join not in (None, "sentence", "row"):
        raise CorpusError(f'join is "sentence" or "row", not {grading.join!r}')
    if grading.one_means not in (None, "right", "wrong"):
        raise CorpusError(f'one_means is "right" or "wrong", not {grading.one_means!r}')


def _mark_rows(file: ModelFile, test: Corpus, grading: Grading) -> list[Marked]:
    """Mark a file that has a row for each example. What the user has not settled is checked."""
    joined = join(file, test, grading.join)
    if not joined.pairs:
        raise CorpusError("no row joins the test set", file=file.name)
    grader = Grader(file, joined, test, grading.strict)
    is_order_assumed = joined.by == "row" and not grading.join
    if is_order_assumed:
        doubts.check_stated_gold(grader)
    columns = [file.column(name) for name in grading.columns] or choose_models(grader)
    models = []
    for column in columns:
        if holds_flags(file, column):
            models.append(_mark_flags(file, joined, column, grading))
            continue
        model = _mark_outputs(grader, column)
        if is_order_assumed:
            doubts.check_order(grader, model.outcomes)
        if not grading.columns:
            doubts.check_column(grader, column, model.outcomes, columns)
        models.append(model)
    return models


def _mark_outputs(grader: Grader, column: int) -> Marked:
    outcomes, undecided = grader.grade(column)
    if not outcomes:
        raise LimitError(undecided[0].cause, file=grader.file.name, line=undecided[0].line)
    model = _marked(grader.file, grader.joined, column, "outputs", outcomes, undecided)
    notation = grader.notation_of(column)
    return model._replace(measure=grader.measure, notation=notation, strict=grader.strict)


def _mark_flags(file: ModelFile, joined: Join, column: int, grading: Grading) -> Marked:
    one_is_right = _one_means(file, column, grading) == "right"
    outcomes, blank = [], []
    for row, example in joined.pairs:
        cell = row.cells[column].casefold()
        if (is_one := as_flag(cell)) is not None:
            # A word such as "wrong" speaks for itself. Only 1 and 0 depend on the column.
            right = JUDGEMENTS.get(cell, is_one == one_is_right)
            outcomes.append(Outcome(example.line, row.line, right))
        elif cell in BLANK:
            blank.append(Unjoined(row.line, "it says neither right nor wrong"))
        else:
            raise CorpusError(
                f"{row.cells[column]!r:.40} in column {file.title(column)} "
                "is neither right nor wrong",
                file=file.name,
                line=row.line,
                hint="write 1 or 0, true or false, or right or wrong",
            )
    return _marked(file, joined, column, "right_or_wrong", outcomes, blank)


def _one_means(file: ModelFile, column: int, grading: Grading) -> OneMeans:
    """What 1 means in a column of flags. Without a header it means right.

    Under a name that does not say, such as `t5`, it might mean either, so the user is asked.
    """
    if grading.one_means:
        return grading.one_means
    if file.roles[column] == "wrong":
        return "wrong"
    is_all_words = all(cell.casefold() in (*JUDGEMENTS, *BLANK) for cell in file.sample(column))
    if file.roles[column] == "right" or is_all_words or not file.has_names:
        return "right"
    raise CorpusError(
        f"does 1 in column {file.title(column)} mean right or wrong?",
        file=file.name,
        hint="say so with --one-means right or --one-means wrong",
    )


def _marked(
    file: ModelFile,
    joined: Join,
    column: int,
    holds: Holds,
    outcomes: list[Outcome],
    without_outcome: list[Unjoined],
) -> Marked:
    """Each joined row is in `outcomes` or in `without_outcome`."""
    return Marked(
        file=file.name,
        joined_by=joined.by,
        column=file.title(column),
        holds=holds,
        rows=len(joined.pairs) + len(joined.unjoined),
        outcomes=sorted(outcomes),
        unjoined=sorted(joined.unjoined + without_outcome),
        cut_otherwise=joined.cut_otherwise,
    )


def _mark_accuracies(table: TypeTable, column: int, test: Corpus, grading: Grading) -> Marked:
    """Each example counts as right at its type's rate."""
    file = table.file
    are_error_rates = (grading.one_means or table.role(column)) == "wrong"
    accuracy_of: dict[str, float] = {}  # all three by type
    row_line_of: dict[str, int] = {}
    pooled: dict[str, str] = {}
    unjoined = list(table.unjoined)
    for (row, types), rate in zip(table.typed_rows, table.rates(column), strict=True):
        if rate is None:
            unjoined.append(Unjoined(row.line, "it has no accuracy"))
            continue
        for name in types:
            accuracy_of[name] = 1 - rate if are_error_rates else rate
            row_line_of[name] = row.line
            if len(types) > 1:
                pooled[name] = row.cells[table.type_column]
    outcomes = [
        Outcome(example.line, row_line_of[example.type], accuracy_of[example.type])
        for example in test.examples
        if example.type in accuracy_of
    ]
    return Marked(
        file=file.name,
        joined_by="type",
        column=file.title(column),
        holds="accuracies",
        rows=len(file.rows),
        outcomes=outcomes,
        unjoined=sorted(unjoined),
        pooled=pooled,
    )
