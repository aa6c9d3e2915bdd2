"""Signs that a low score comes from how a model's file was read, and not from the model.

A model may really get nothing right, so a low score alone is reported as it is. Grading stops only
if something else in the file points to another order or another column. Each message shows the
first wrong outputs beside their gold, and names the option that overrules the doubt.

The gold is the output that the test set expects. A join by row assumes that the file's rows are in
the test set's order. A `Grader` holds the joined file, and grades any of its columns on request.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from logic.analysis.predict.cells import as_flag, squeezed
from logic.analysis.predict.columns import holds_flags
from logic.analysis.predict.join import ORDER_HINT, gold_of
from logic.analysis.predict.outputs import Grader, Outcome
from logic.errors import CorpusError

_ROWS_SHOWN = 3
_WIDTH_SHOWN = 100
_ROWS_TRIED = 200  # of a column that is not being graded


def check_stated_gold(grader: Grader) -> None:
    """Refuse a join by row if the file's own gold is mostly not that of the rows' examples."""
    for column in filter(grader.holds_forms, grader.file.named_as("gold")):
        tried = islice(grader.outcomes(column), _ROWS_TRIED)
        read = [outcome for outcome in tried if not outcome.malformed]
        if 2 * _count_right(read) < len(read):
            cause = f"the gold in column {grader.file.title(column)} is not the test set's"
            raise _doubt(grader, f"{cause}, row for row", read, ORDER_HINT)


def check_order(grader: Grader, outcomes: Sequence[Outcome]) -> None:
    """Refuse a join by row if far more outputs would be right in another order."""
    right, total = _count_right(outcomes), len(outcomes)
    if 2 * right >= total:
        return
    golds = Counter(squeezed(gold_of(example, grader.test)) for _, example in grader.joined.pairs)
    outputs = Counter(squeezed(outcome.output or "") for outcome in outcomes)
    # The outputs that equal their own row's gold as text, and those that equal any row's.
    in_place = sum(output == gold for output, gold in _squeezed_pairs(grader, outcomes))
    anywhere = (golds & outputs).total()
    is_whole_set = anywhere == total and 2 * in_place < total
    is_far_more = anywhere > 4 * max(right, in_place) and anywhere >= max(2, total / 20)
    if is_whole_set or is_far_more:
        cause = (
            f"row for row, {right:,} of {total:,} outputs are right, but {anywhere:,} are the gold "
            "of some test example: the rows seem to be in another order"
        )
        raise _doubt(grader, cause, outcomes, ORDER_HINT)


def check_column(
    grader: Grader, column: int, outcomes: Sequence[Outcome], models: Sequence[int]
) -> None:
    """Refuse a column with no right output, or mostly malformed ones, if there is a likelier one.

    `models` are the columns that are graded anyway.
    """
    file, total = grader.file, len(outcomes)
    is_mostly_malformed = 2 * sum(bool(outcome.malformed) for outcome in outcomes) > total
    if _count_right(outcomes) and not is_mostly_malformed:
        return
    title = file.title(column)
    state = "most outputs are malformed" if is_mostly_malformed else "no output is right"
    overrule = f"to grade column {title} as it is, name it with --against-column"

    for other in file.columns:
        if other not in models and _does_better(grader, other, _count_right(outcomes) / total):
            cause = f"in column {title} {state}, but column {file.title(other)} says otherwise"
            hint = f"to read column {file.title(other)}, name it with --against-column;\n{overrule}"
            raise _doubt(grader, cause, outcomes, hint)

    around_gold = sum(
        bool(outcome.malformed) and gold in output
        for outcome, (output, gold) in zip(outcomes, _squeezed_pairs(grader, outcomes), strict=True)
    )
    if around_gold >= max(2, total / 20):
        cause = f"{state}, but {around_gold:,} of {total:,} hold their gold with other text around"
        raise _doubt(grader, cause, outcomes, f"remove that text, or,\n{overrule}")


def _does_better(grader: Grader, column: int, accuracy: float) -> bool:
    """Whether a column, which does not claim to be the gold, has or reports more right outputs."""
    file = grader.file
    if file.roles[column] == "right" and holds_flags(file, column):
        results = [bool(as_flag(cell)) for cell in file.sample(column)]
    elif file.roles[column] not in ("gold", "form") and grader.holds_forms(column):
        results = [bool(each.right) for each in islice(grader.outcomes(column), _ROWS_TRIED)]
    else:
        return False
    return sum(results) > 2 * accuracy * len(results)


def _count_right(outcomes: Sequence[Outcome]) -> int:
    return sum(bool(outcome.right) for outcome in outcomes)


def _squeezed_pairs(grader: Grader, outcomes: Sequence[Outcome]) -> list[tuple[str, str]]:
    """Each output with its gold."""
    return [
        (squeezed(outcome.output or ""), squeezed(gold_of(example, grader.test)))
        for outcome, (_, example) in zip(outcomes, grader.joined.pairs, strict=True)
    ]


def _doubt(grader: Grader, cause: str, outcomes: Sequence[Outcome], hint: str) -> CorpusError:
    examples = {example.line: example for _, example in grader.joined.pairs}
    lines = []
    for outcome in [outcome for outcome in outcomes if not outcome.right][:_ROWS_SHOWN]:
        gold = gold_of(examples[outcome.line], grader.test)
        lines.append(f"line {outcome.row}: {_start(outcome.output or '')}")
        lines.append("gold: ".rjust(len(f"line {outcome.row}: ")) + _start(gold))
    return CorpusError(cause, file=grader.file.name, hint="\n".join([*lines, hint]))


def _start(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _WIDTH_SHOWN else f"{text[:_WIDTH_SHOWN]}…"
