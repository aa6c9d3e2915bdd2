"""Which test example each row of a model's predictions is about.

To join a row is to find that example. The first of these ways that fits the file is taken:

    tokens     a dependency parser's sentences go to the examples with the same words
    sentence   a column holds the test set's sentences
    gold       a column holds the gold (the expected outputs), in another order than the test set
    row        the rows are taken in order, unless their own ids or types contradict it

A form is a meaning in some notation, such as SQL. A type is the benchmark's name for what an
example tests. A column is known by its index, and its role is what its name suggests it holds.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from logic.analysis.predict.cells import squeezed
from logic.analysis.predict.model_file import ModelFile
from logic.analysis.predict.row_order import NoExample, check_ids, check_types, pair_in_order
from logic.analysis.predict.tokens import match_by_tokens
from logic.corpus import Corpus, Example, write_form
from logic.corpus.layouts.rows import TableRow
from logic.corpus.notations import properties, recognise
from logic.errors import CorpusError

#: What a user may ask for.
JoinKind = Literal["sentence", "row"]
#: How the rows were joined in the end. "type" is for a table of accuracies: see `accuracies.py`.
JoinedBy = Literal[JoinKind, "gold", "tokens", "type"]

_QUOTES = re.compile(r"[\"'`\u2018-\u201f]")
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
    sentences = sentence_column(file, test)
    if by == "row":
        return _by_row(file, test)._replace(sentence_column=sentences)
    if file.is_treebank:
        return _by_tokens(file, test)
    if sentences is not None:
        joined = _by_text(file, sentences, test, "sentence", lambda example: example.sentence)
        return joined._replace(sentence_column=sentences)
    _check_no_sentences_were_meant(file, test, by)
    if (golds := _gold_in_another_order(file, test)) is not None:
        return _by_text(file, golds, test, "gold", lambda example: gold_of(example, test))
    joined = _by_row(file, test)
    check_ids(file)
    check_types(file, joined.pairs)
    return joined


def gold_of(example: Example, test: Corpus) -> str:
    """What a model should write for an example: its meaning as text, or in SCAN its actions."""
    gold = test.outputs.get(example.line) or example.form
    return gold or write_form(example._replace(sentence=""))


def sentence_column(file: ModelFile, test: Corpus) -> int | None:
    """The column with the most test sentences, if any has one.

    A model may echo its input. So a column is passed over if it is named as outputs, or if it has
    outputs with only a few sentences among them.
    """
    if len(file.columns) == 1:
        return None
    sentences = {_loose(example.sentence) for example in test.examples} - {""}
    hits_by_column = {}
    for column, role in enumerate(file.roles):
        hits = sum(_loose(cell) in sentences for cell in file.cells(column))
        if not hits or role == "output":
            continue
        is_evident = role == "sentence" or hits >= len(file.rows) / 2
        cells = file.sample(column)
        if is_evident or (_is_prose(cells) and not _has_the_words_of_outputs(cells, test)):
            hits_by_column[column] = hits
    return max(hits_by_column, key=lambda column: hits_by_column[column], default=None)


def _check_no_sentences_were_meant(file: ModelFile, test: Corpus, by: JoinKind | None) -> None:
    """No column has test sentences. Refuse that if the user, or a column's name, expects some."""
    test_has_sentences = any(example.sentence for example in test.examples)
    if by == "sentence" and not test_has_sentences:
        raise CorpusError("the test set has no sentences to join by", hint="use --join row")
    file_has_sentences = any(_is_prose(file.sample(column)) for column in file.named_as("sentence"))
    if by == "sentence" or (test_has_sentences and file_has_sentences):
        raise CorpusError(
            "no row has a sentence of the test set",
            file=file.name,
            hint="if the rows are the test set's, in its order, use --join row",
        )


def _is_prose(cells: Sequence[str]) -> bool:
    """Whether cells are sentences. Under a name such as `text` they may be a model's outputs."""
    notation = recognise(cells)  # None unless most cells are forms
    return bool(cells) and (notation is None or properties(notation).is_sentence)


def _has_the_words_of_outputs(cells: Sequence[str], test: Corpus) -> bool:
    """Whether most words are the golds' alone. Nothing else tells SCAN's actions from prose."""
    of_golds = {word for example in test.examples for word in gold_of(example, test).split()}
    of_golds -= {word for example in test.examples for word in example.sentence.split()}
    words = [word for cell in cells for word in cell.split()]
    return sum(word in of_golds for word in words) > len(words) / 2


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
    """Each example takes one row that has its text, loosely compared."""
    free_by_key: dict[str, list[Example]] = defaultdict(list)
    for example in test.examples:
        if key := _loose(text_of(example)):
            free_by_key[key].append(example)
    last_line_by_key: dict[str, int] = {}  # of the rows that joined
    pairs, unjoined = [], []
    # Rows that spell an example exactly go first, so that a looser one cannot take it from them.
    exact_texts = {text_of(example) for example in test.examples}
    for row in sorted(file.rows, key=lambda row: row.cells[column] not in exact_texts):
        text = row.cells[column]
        key = _loose(text)
        if rivals := free_by_key.get(key):
            # A row prefers an example that it spells exactly, and of those one whose type it names.
            exact = [example for example in rivals[:_MOST_RIVALS] if text_of(example) == text]
            exact_with_type = [example for example in exact if example.type in row.cells]
            example = (exact_with_type or exact or rivals)[0]
            rivals.remove(example)
            pairs.append((row, example))
            last_line_by_key[key] = row.line
        elif key in last_line_by_key:
            unjoined.append(Unjoined(row.line, f"repeats the {by} of line {last_line_by_key[key]}"))
        else:
            cause = f"no test example has this {by}" if key else f"there is no {by}"
            unjoined.append(Unjoined(row.line, cause))
    return Join(by, sorted(pairs, key=lambda pair: pair[0].line), sorted(unjoined))


def _by_tokens(file: ModelFile, test: Corpus) -> Join:
    pairs, cut_otherwise = match_by_tokens(file.rows, test.examples)
    joined = {row.line for row, _ in pairs}
    cause = "no test sentence is left with these tokens"
    unjoined = [Unjoined(row.line, cause) for row in file.rows if row.line not in joined]
    lines = [example.line for example in cut_otherwise]
    return Join("tokens", pairs, unjoined, sentence_column=0, cut_otherwise=lines)


def _by_row(file: ModelFile, test: Corpus) -> Join:
    in_order = pair_in_order(file, test)
    if in_order is None:
        rows = "is 1 row" if len(file.rows) == 1 else f"are {len(file.rows):,} rows"
        raise CorpusError(
            f"there {rows} for {len(test.examples):,} test examples, "
            "so they cannot be joined by row",
            file=file.name,
            hint="give one row for each example, or add a column with the sentences;\n"
            "a header is recognised by a name such as prediction or correct",
        )
    pairs, unjoined = [], []
    for row, example in in_order:
        if isinstance(example, NoExample):
            unjoined.append(Unjoined(row.line, example.cause))
        else:
            pairs.append((row, example))
    return Join("row", pairs, unjoined)


def _gold_in_another_order(file: ModelFile, test: Corpus) -> int | None:
    """A column named as the gold that holds the test set's golds, but not row for row."""
    columns = file.named_as("gold")
    if not columns:
        return None
    gold_by_line = {example.line: _loose(gold_of(example, test)) for example in test.examples}
    golds = set(gold_by_line.values())
    in_order = pair_in_order(file, test)
    for column in columns:
        cells = {row.line: _loose(row.cells[column]) for row in file.rows}
        stated_golds = {line: cell for line, cell in cells.items() if cell in golds}
        if len(stated_golds) <= len(cells) / 2:  # the column is something else
            continue
        if in_order is None:
            return column
        for row, example in in_order:
            if isinstance(example, NoExample) or row.line not in stated_golds:
                continue
            if stated_golds[row.line] != gold_by_line[example.line]:
                return column
    return None
