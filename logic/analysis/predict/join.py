"""Which test example each row of a model's predictions is about.

Rows find their examples by their sentences if they have them. Otherwise they are taken in order,
but only if nothing in the file contradicts that order: its own gold, its ids or its types.

There are two more ways. A dependency parser's rows find their examples by their tokens. And if the
file has a copy of the gold, the expected outputs, in another order, the rows are joined by that.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from logic.analysis.predict.cells import squeezed
from logic.analysis.predict.model_file import ModelFile
from logic.analysis.predict.tokens import match_by_tokens
from logic.corpus import Corpus, Example, write_form
from logic.corpus.layouts.rows import TableRow
from logic.corpus.notations import properties, recognise
from logic.errors import CorpusError

#: What a user may ask for, and how the rows were joined in the end.
JoinKind = Literal["sentence", "row"]
JoinedBy = Literal[JoinKind, "gold", "tokens", "type"]

ORDER_HINT = (
    "put the rows in the test set's order, or add a column with the sentences;\n"
    "if they are in its order already, say so with --join row"
)

_QUOTES = re.compile(r"[\"'`\u2018-\u201f]")
_NUMBERED_ID = re.compile(r"(\D*)(\d{1,18})")  # such as 7 or dev_7
_MOST_RIVALS = 100  # of the examples with one text, that a row chooses between


class Unjoined(NamedTuple):
    """A row of the predictions that counts as neither right nor wrong."""

    line: int
    cause: str


class Join(NamedTuple):
    """Every row of a model's file: with its example, or with the reason that it has none."""

    by: JoinedBy
    pairs: list[tuple[TableRow, Example]]
    unjoined: list[Unjoined]
    #: The column that holds the test set's sentences, if any does.
    sentence_column: int | None = None
    #: The lines of the test sentences that a parser cut otherwise than the gold.
    cut_otherwise: Sequence[int] = ()


def join(file: ModelFile, test: Corpus, by: JoinKind | None = None) -> Join:
    """Join the rows as `by` says. Without it, choose, and refuse an order that is in doubt."""
    column = sentence_column(file, test.examples)
    if by == "row":
        return _by_row(file, test)._replace(sentence_column=column)
    if file.is_treebank:
        return _by_tokens(file, test)
    if column is not None:
        joined = _by_text(file, column, test, "sentence", lambda example: example.sentence)
        return joined._replace(sentence_column=column)

    has_sentences = any(example.sentence for example in test.examples)
    if by == "sentence" and not has_sentences:
        raise CorpusError("the test set has no sentences to join by", hint="use --join row")
    claims_sentences = any(_is_prose(file.sample(column)) for column in file.named_as("sentence"))
    if by == "sentence" or (has_sentences and claims_sentences):
        raise CorpusError(
            "no row has a sentence of the test set",
            file=file.name,
            hint="if the rows are the test set's, in its order, use --join row",
        )
    if (column := _gold_in_another_order(file, test)) is not None:
        return _by_text(file, column, test, "gold", lambda example: gold_of(example, test))
    joined = _by_row(file, test)
    _check_ids(file)
    _check_types(file, joined)
    return joined


def gold_of(example: Example, test: Corpus) -> str:
    """What a model should write for an example: its form or, as in SCAN, its output."""
    gold = test.outputs.get(example.line) or example.form
    return gold or write_form(example._replace(sentence=""))


def sentence_column(file: ModelFile, test: Sequence[Example]) -> int | None:
    """The column with the most test sentences, if any has one. It is never the model's outputs."""
    if len(file.columns) == 1:
        return None
    sentences = {_loose(example.sentence) for example in test} - {""}
    hits = {
        column: sum(_loose(cell) in sentences for cell in file.cells(column))
        for column in file.columns
        if file.roles[column] != "output"
    }
    return max(hits, key=lambda column: hits[column]) if any(hits.values()) else None


def _is_prose(cells: Sequence[str]) -> bool:
    """A column such as `text` may hold a model's forms instead."""
    notation = recognise(cells)
    return bool(cells) and (notation is None or properties(notation).is_sentence)


def _loose(text: str) -> str:
    """Without what tokenizers and spreadsheets change: case, spaces and quotation marks."""
    tight = squeezed(text)
    return _QUOTES.sub("", tight) or tight


def _by_text(
    file: ModelFile,
    column: int,
    test: Corpus,
    by: Literal["sentence", "gold"],
    text_of: Callable[[Example], str],
) -> Join:
    """Each example takes one row that has its text.

    Of several examples with one text, a row prefers one that it spells exactly, and then one whose
    type it names. Otherwise they take their rows in turn.
    """
    waiting: dict[str, list[Example]] = defaultdict(list)
    for example in test.examples:
        waiting[_loose(text_of(example))].append(example)
    waiting.pop("", None)
    taken_by: dict[str, int] = {}  # for each text, the line of the last row that joined by it
    pairs, unjoined = [], []
    for row in file.rows:
        text = row.cells[column]
        key = _loose(text)
        if alike := waiting.get(key):
            exact = [example for example in alike[:_MOST_RIVALS] if text_of(example) == text]
            typed = [example for example in exact if example.type in row.cells]
            example = (typed or exact or alike)[0]
            alike.remove(example)
            pairs.append((row, example))
            taken_by[key] = row.line
        elif key in taken_by:
            unjoined.append(Unjoined(row.line, f"repeats the {by} of line {taken_by[key]}"))
        else:
            cause = f"no test example has this {by}" if key else f"there is no {by}"
            unjoined.append(Unjoined(row.line, cause))
    return Join(by, pairs, unjoined)


def _by_tokens(file: ModelFile, test: Corpus) -> Join:
    pairs, cut_otherwise = match_by_tokens(file.rows, test.examples)
    joined = {row.line for row, _ in pairs}
    cause = "no test sentence is left with these tokens"
    unjoined = [Unjoined(row.line, cause) for row in file.rows if row.line not in joined]
    lines = [example.line for example in cut_otherwise]
    return Join("tokens", pairs, unjoined, sentence_column=0, cut_otherwise=lines)


def _by_row(file: ModelFile, test: Corpus) -> Join:
    if joined := _in_step(file, test):
        return joined
    rows = "is 1 row" if len(file.rows) == 1 else f"are {len(file.rows):,} rows"
    raise CorpusError(
        f"there {rows} for {len(test.examples):,} test examples, so they cannot be joined by row",
        file=file.name,
        hint="give one row for each example, or add a column with the sentences;\n"
        "a header is recognised by a name such as prediction or correct",
    )


def _in_step(file: ModelFile, test: Corpus) -> Join | None:
    """The join by row, if there is a row for each example, or for each row of the test files."""
    # A slot is an example, or the reason why a row of the test files has none.
    for slots in (test.examples, _test_rows(test)):
        if rows := _exactly(len(slots), file):
            both = list(zip(rows, slots, strict=True))
            pairs = [(row, slot) for row, slot in both if isinstance(slot, Example)]
            unjoined = [Unjoined(row.line, slot) for row, slot in both if isinstance(slot, str)]
            return Join("row", pairs, unjoined)
    return None


def _test_rows(test: Corpus) -> list[Example | str]:
    """Each row of the test files: its example, or why it has none."""
    slots: dict[int, Example | str] = {example.line: example for example in test.examples}
    slots |= dict.fromkeys(test.primitive_lines, "its test row is a primitive")  # a bare word
    offset = 0  # an example's line counts through all the files, a skipped row's through its own
    for file in test.inventory.files:
        skipped = (row.line + offset for row in test.inventory.skipped if row.file == file.path)
        slots |= dict.fromkeys(skipped, "its test row was skipped")
        offset += file.lines  # how many it has
    return [slots[line] for line in sorted(slots)]


def _exactly(count: int, file: ModelFile) -> list[TableRow] | None:
    """The file as so many rows, if need be with blank lines as empty outputs, or else None."""
    if len(file.rows) == count:
        return file.rows
    # These are line numbers. Only a file of one column has any, so a blank row is one cell.
    lines = file.lines[:count]
    if len(lines) < count:
        return None
    # The count must take in every line, or else end just at the last that is not blank.
    if lines == file.lines or lines[-1] == file.rows[-1].line:
        filled = {row.line: row for row in file.rows}
        return [filled.get(line, TableRow(line, [""])) for line in lines]
    return None


def _gold_in_another_order(file: ModelFile, test: Corpus) -> int | None:
    """A column named as the gold that holds the test set's forms, but not row for row."""
    columns = file.named_as("gold")
    if not columns:
        return None
    golds = {example.line: _loose(gold_of(example, test)) for example in test.examples}
    known = set(golds.values())
    in_step = _in_step(file, test)
    for column in columns:
        cells = {row.line: _loose(row.cells[column]) for row in file.rows}
        # Unless most of its cells are the test set's forms, the column is something else.
        if 2 * sum(cell in known for cell in cells.values()) <= len(cells):
            continue
        # A row that `in_step` made of a blank line is not in `cells`.
        if in_step is None or any(
            cells.get(row.line) in known and cells[row.line] != golds[example.line]
            for row, example in in_step.pairs
        ):
            return column
    return None


def _check_ids(file: ModelFile) -> None:
    """Refuse rows that are numbered, each with a number of its own, and not in that order."""
    is_unnamed = not file.has_names and len(file.columns) > 1 and len(file.rows) > 2
    candidates = file.columns if is_unnamed else file.named_as("id")
    for column in candidates:
        ids = [match for cell in file.cells(column) if (match := _NUMBERED_ID.fullmatch(cell))]
        numbers = [int(match[2]) for match in ids]
        are_ids = len(set(numbers)) == len(file.rows) and len({match[1] for match in ids}) == 1
        if are_ids and numbers != sorted(numbers):
            first = ", ".join(file.cells(column)[:5])
            cause = f"the ids in column {file.title(column)} are out of order: {first}, …"
            raise CorpusError(cause, file=file.name, hint=ORDER_HINT)


def _check_types(file: ModelFile, joined: Join) -> None:
    """Refuse rows that name one of the test set's types, but not their example's."""
    types = {example.type for _, example in joined.pairs} - {""}
    for column in file.named_as("type"):
        if "pred" in file.title(column).lower():  # the model's own guess at the type
            continue
        for row, example in joined.pairs:
            if (stated := row.cells[column]) in types and stated != example.type:
                raise CorpusError(
                    f"this row has the type {stated}, but the example in its place has "
                    f"{example.type or 'none'}",
                    file=file.name,
                    line=row.line,
                    hint=ORDER_HINT,
                )
