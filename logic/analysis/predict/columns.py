"""Which columns of a model's file are graded. None is ever chosen because it grades well.

The file is a table with a row for each test example. A column may hold forms, which are meanings
in a notation such as SQL: a model's outputs, or the gold that they should equal. Or it may hold
flags, which say right or wrong. A column is known by its index. Its role is what its name suggests,
if anything: "output" for `prediction`, or "answer" for `response`, which may also be the gold's.
A `Grader` holds the file with each row's test example, and can grade any column.

Columns about the example or the run are set aside. Of the rest, the first of these is taken:

1. text under a name such as `prediction`;
2. right and wrong under a name such as `correct` or `is_wrong`;
3. forms, but for a copy of the gold;
4. any right and wrong.

Several columns of one kind are several models, if a header names them. Otherwise the user is asked.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from logic.analysis.predict.cells import are_mostly_flags
from logic.analysis.predict.model_file import ModelFile
from logic.analysis.predict.outputs import Grader
from logic.corpus.notations import recognise
from logic.errors import CorpusError

_FIGURE = re.compile(r"[-+.,:/ eETZ%]*\d[-+\d.,:/ eETZ%]*")  # a number, a date or a time


def holds_flags(file: ModelFile, column: int) -> bool:
    """Whether a column says yes or no.

    Under a name such as `correct`, any cells but forms count, so that a stray value is reported.
    """
    cells = file.sample(column)
    if file.roles[column] in ("right", "wrong"):
        return not recognise(cells)  # which gives a notation if most cells are forms
    return are_mostly_flags(cells)


def choose_models(grader: Grader) -> list[int]:
    """One column for each model in the grader's file."""
    file, roles = grader.file, grader.file.roles
    candidates = [column for column in file.columns if not _is_aside(grader, column)]
    flags = [column for column in candidates if holds_flags(file, column)]
    texts = [
        column for column in candidates if column not in flags and not _holds_figures(file, column)
    ]

    if named_outputs := [column for column in texts if roles[column] == "output"]:
        return named_outputs
    for role in ("right", "wrong"):
        if named_flags := [column for column in flags if roles[column] == role]:
            return named_flags
    if len(texts) == 1 and not flags and not file.has_names:  # even if every output is broken
        return texts

    forms = [column for column in texts if roles[column] == "answer" or grader.holds_forms(column)]
    if len(texts) + len(flags) > 1:
        forms = _without_the_gold(grader, forms, texts, flags)
    models = forms or flags
    if len(models) == 1 or (models and file.has_names):
        return models
    raise _which_column(file, models or texts)


def _without_the_gold(
    grader: Grader, forms: list[int], texts: list[int], flags: list[int]
) -> list[int]:
    """The columns of forms, less a copy of the gold. It looks just like a perfect model's outputs.

    `texts` are all columns of text, with `forms` among them.
    """
    file = grader.file
    # Among several named columns of forms, a name without a role, such as `t5`, is a model's.
    may_name_models = file.has_names and len(forms) > 1
    suspects = [column for column in forms if file.roles[column] or not may_name_models]
    copies = [column for column in suspects if grader.is_all_gold(column)]
    imperfect = [column for column in forms if column not in copies]
    if imperfect or not forms:  # the usual case
        return imperfect
    if len(copies) > 1:  # the gold, and then a perfect model
        return copies[-1:]
    [copy] = copies
    if texts == [copy] and file.roles[copy] != "answer":  # the gold, beside right and wrong
        return []
    raise _which_column(file, texts + flags)  # a perfect model, or the gold beside broken outputs


def _is_aside(grader: Grader, column: int) -> bool:
    """Whether a column is about the example, or about the run."""
    file, joined = grader.file, grader.joined
    role = file.roles[column]
    if column == joined.sentence_column or role in ("gold", "type", "bookkeeping"):
        return True
    if len(file.columns) == 1:
        return False
    cells = file.sample(column)
    is_sentence = role == "sentence" and not recognise(cells)
    is_type = bool(cells) and all(
        row.cells[column] == example.type for row, example in joined.pairs
    )
    return role == "id" or is_sentence or is_type


def _holds_figures(file: ModelFile, column: int) -> bool:
    cells = file.sample(column)
    return bool(cells) and all(_FIGURE.fullmatch(cell) for cell in cells)


def _which_column(file: ModelFile, candidates: Sequence[int]) -> CorpusError:
    titles = ", ".join(file.title(column) for column in sorted(candidates))
    if len(candidates) > 1:
        cause = f"several columns may hold the predictions: {titles}"
    else:
        cause = "no column holds a model's outputs, or right and wrong"
    hint = "name the column with --against-column, once for each model"
    return CorpusError(cause, file=file.name, hint=hint)
