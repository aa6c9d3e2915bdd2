"""Signs that a low score comes from how a model's file was read, and not from the model.

A model may really get nothing right, so a low score alone is reported as it is. Grading stops only
if something else in the file points to another order or another column. Each message shows the
first wrong outputs beside their gold, and names the option that overrules the doubt.

The gold is the output that the test set expects. A join by row assumes that the file's rows are in
the test set's order. A `Grader` holds the joined file, and grades any of its columns on request:
it gives an `Outcome` for each row. Columns are known by their indices.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from logic.analysis.predict.cells import as_flag, squeezed
from logic.analysis.predict.columns import holds_flags
from logic.analysis.predict.join import gold_of
from logic.analysis.predict.outputs import Grader, Outcome
from logic.analysis.predict.row_order import ORDER_HINT
from logic.errors import CorpusError

_ROWS_SHOWN = 3
_WIDTH_SHOWN = 100
_ROWS_TRIED = 200  # of a column that is not being graded


class _Attempt(NamedTuple):
    """An output and its gold, without spaces or letter case: for a rough comparison as text."""

    output: str
    gold: str


def check_stated_gold(grader: Grader) -> None:
    """Refuse a join by row if the file's own gold is mostly not that of the rows' examples."""
    for column in filter(grader.holds_forms, grader.file.named_as("gold")):
        tried = islice(grader.outcomes(column), _ROWS_TRIED)
        compared = [outcome for outcome in tried if not outcome.is_unreadable]
        if _count_right(compared) < len(compared) / 2:
            cause = f"the gold in column {grader.file.title(column)} is not the test set's"
            raise _doubt(grader, f"{cause}, row for row", compared, ORDER_HINT)


def check_order(grader: Grader, outcomes: Sequence[Outcome]) -> None:
    """Refuse a join by row if far more outputs would be right in another order."""
    right, total = _count_right(outcomes), len(outcomes)
    if right >= total / 2:
        return
    attempts = _attempts(grader, outcomes)
    golds = Counter(attempt.gold for attempt in attempts)
    outputs = Counter(attempt.output for attempt in attempts)
    equal_in_place = sum(attempt.output == attempt.gold for attempt in attempts)
    equal_in_best_order = (golds & outputs).total()
    is_shuffled_gold = equal_in_best_order == total and equal_in_place < total / 2
    is_far_more = equal_in_best_order > 4 * max(right, equal_in_place)
    if is_shuffled_gold or (is_far_more and _is_no_accident(equal_in_best_order, total)):
        cause = (
            f"row for row, {right:,} of {total:,} outputs are right, but {equal_in_best_order:,} "
            "are the gold of some test example: the rows seem to be in another order"
        )
        raise _doubt(grader, cause, outcomes, ORDER_HINT)


def check_column(
    grader: Grader, column: int, outcomes: Sequence[Outcome], graded_columns: Sequence[int]
) -> None:
    """Refuse a column with no right output, or mostly malformed ones, if the file suggests why.

    Either a column that is not being graded does far better, or the outputs hold their gold inside
    other text, as in `<pad> … </s>`.
    """
    file, right, total = grader.file, _count_right(outcomes), len(outcomes)
    malformed = [outcome for outcome in outcomes if outcome.malformed]
    is_mostly_malformed = len(malformed) > total / 2
    if right and not is_mostly_malformed:
        return
    title = file.title(column)
    symptom = "most outputs are malformed" if is_mostly_malformed else "no output is right"
    overrule = f"to grade column {title} as it is, name it with --against-column"

    for rival in file.columns:
        if rival not in graded_columns and _does_twice_as_well(grader, rival, right / total):
            cause = f"in column {title} {symptom}, but column {file.title(rival)} says otherwise"
            hint = f"to read column {file.title(rival)}, name it with --against-column;\n{overrule}"
            raise _doubt(grader, cause, outcomes, hint)

    wrapped = sum(attempt.gold in attempt.output for attempt in _attempts(grader, malformed))
    if _is_no_accident(wrapped, total):
        cause = f"{symptom}, but {wrapped:,} of {total:,} hold their gold with other text around"
        raise _doubt(grader, cause, outcomes, f"remove that text, or,\n{overrule}")


def _does_twice_as_well(grader: Grader, column: int, accuracy: float) -> bool:
    """Whether a column's outputs, or its 1s and 0s, are right at over twice this accuracy."""
    file = grader.file
    role = file.roles[column]  # what its name suggests
    may_be_gold = role in ("gold", "form")
    if role == "right" and holds_flags(file, column):
        results = [bool(as_flag(cell)) for cell in file.sample(column)]
    elif not may_be_gold and grader.holds_forms(column):
        tried = islice(grader.outcomes(column), _ROWS_TRIED)
        results = [bool(outcome.right) for outcome in tried]
    else:
        return False
    return sum(results) > 2 * accuracy * len(results)


def _is_no_accident(rows: int, total: int) -> bool:
    """Whether a sign shows in enough rows to be believed: two, and one in twenty."""
    return rows >= max(2, total / 20)


def _count_right(outcomes: Sequence[Outcome]) -> int:
    return sum(bool(outcome.right) for outcome in outcomes)


def _golds(grader: Grader, outcomes: Sequence[Outcome]) -> list[str]:
    example_by_line = {example.line: example for _, example in grader.joined.pairs}
    return [gold_of(example_by_line[outcome.line], grader.test) for outcome in outcomes]


def _attempts(grader: Grader, outcomes: Sequence[Outcome]) -> list[_Attempt]:
    return [
        _Attempt(squeezed(outcome.output or ""), squeezed(gold))
        for outcome, gold in zip(outcomes, _golds(grader, outcomes), strict=True)
    ]


def _doubt(grader: Grader, cause: str, outcomes: Sequence[Outcome], hint: str) -> CorpusError:
    """An error whose hint begins with the first wrong outputs, each above its gold."""
    wrong = [outcome for outcome in outcomes if not outcome.right]
    shown = sorted(wrong, key=lambda outcome: outcome.row)[:_ROWS_SHOWN]
    lines = []
    for outcome, gold in zip(shown, _golds(grader, shown), strict=True):
        heading = f"line {outcome.row}: "
        lines.append(heading + _shortened(outcome.output or ""))
        lines.append("gold: ".rjust(len(heading)) + _shortened(gold))
    return CorpusError(cause, file=grader.file.name, hint="\n".join([*lines, hint]))


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _WIDTH_SHOWN else f"{text[:_WIDTH_SHOWN]}…"
