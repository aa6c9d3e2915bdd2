"""Which of a table's columns hold the forms, the sentences and the types.

A form is a sentence's meaning in some notation, such as an SQL query. A type is the benchmark's
name for what a row tests, such as `cp_recursion`. Columns are known by their indices, from 0.

An option goes first, then a column's name, and last what its first cells look like. The forms are
never guessed between: if two columns hold forms, the user is asked.

>>> from logic.corpus.layouts.text import Block
>>> lines = ["1;How big is Ohio?;size(ohio);easy", "2;Who runs Utah?;governor(utah);easy"]
>>> columns = choose_columns(TableReader("geo.csv", [Block(1, lines)]), ReadOptions())
>>> columns.notation, columns.form, columns.sentence, columns.type
('functional', 2, 1, 3)
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from logic.corpus.layouts.header import (
    FORM_NAMES,
    OUTPUT_NAMES,
    SENTENCE_NAMES,
    SURE_SENTENCE_NAMES,
    TYPE_NAMES,
)
from logic.corpus.layouts.options import ReadOptions
from logic.corpus.layouts.table import LONG_SAMPLE_SIZE, TableReader
from logic.corpus.notations import FORMATS, parser, properties, without_dialect
from logic.errors import CorpusError, KanlogError
from logic.presentation import listed

_MOST_TYPES = 100  # in a column that is not named as the types'
_MOST_LONE_TYPES = 25  # if no value recurs there. COGS has 21 types.
_TRIALS = 20  # cells of a column that are parsed, to see whether it holds forms
_REMARK_NAMES = ("remarks", "remark", "notes", "note", "comments", "comment")
#: One word that could name a type, such as `obj_pp` or `in-domain`.
_LABEL = re.compile(r"[^\W\d][\w+./-]*")


class Columns(NamedTuple):
    """The forms' notation, and the index of each column that is read. None if there is none."""

    notation: str
    form: int
    sentence: int | None
    type: int | None
    #: Where the form is a model's input, and so the sentence too, the column of its output.
    output: int | None = None
    #: Whether the types' column was chosen by its cells, and not by a name or an option.
    is_type_guessed: bool = False

    @property
    def indices(self) -> tuple[int, int | None, int | None, int | None]:
        return self.form, self.sentence, self.type, self.output


def choose_columns(
    table: TableReader, options: ReadOptions, *, is_pair: bool = False, preferred: int | None = None
) -> Columns:
    """The columns that the options name, and otherwise those that the first rows suggest.

    `is_pair` says that the table is a model's input and then its output, either of which may be the
    form. `preferred` is the forms' column if several could be.
    """
    if not table.sample:
        raise CorpusError("the table has no rows below its header", file=table.name)
    form = _form_column(table, options, preferred)
    notation = options.format or table.notations.get(form)
    if notation is None:
        raise _unrecognised(table, f"column {options.column} holds no forms in a known notation")

    type_ = None
    if not options.has_no_types:
        type_ = table.column(options.type_column) if options.type_column else table.find(TYPE_NAMES)
    # The columns beside the forms' that hold no IDs, and those of them that are free text.
    others = [index for index in range(table.width) if index != form and not _are_ids(table, index)]
    texts = [index for index in others if index != type_ and _holds_plain_text(table, index)]

    sentence: int | None
    if options.sentence_column:
        sentence = table.column(options.sentence_column)
    elif is_pair:
        sentence = 0
    elif properties(notation).is_sentence:
        sentence = form
    else:
        sentence = _sentence_column(table, form, texts)

    output = None
    if sentence == form:  # the form is the model's input, as in SCAN
        other_of_pair = 1 - form
        output = other_of_pair if is_pair else _output_column(table, texts)

    # Under a header, a column with another name is the types' only if nothing else is left over:
    # beside the forms, there are just that column and the sentences.
    may_guess_type = not table.header or len(others) <= 2
    is_type_settled = type_ is not None or is_pair or options.has_no_types
    if is_type_settled or not may_guess_type:
        return Columns(notation, form, sentence, type_, output)
    taken = (sentence, output, table.find(OUTPUT_NAMES), table.find(_REMARK_NAMES))
    left_over = [index for index in texts if index not in taken]
    type_ = _unnamed_type_column(table.sample_columns, form, left_over)
    return Columns(notation, form, sentence, type_, output, is_type_guessed=type_ is not None)


def form_columns(table: TableReader, options: ReadOptions) -> list[int]:
    """The columns that could hold the forms."""
    recognised = _recognised(table)
    if not (notation := options.format):
        return list(recognised)
    named = without_dialect(notation)
    if in_notation := [index for index, look in table.notations.items() if look == named]:
        return [index for index in in_notation if index in recognised] or in_notation
    # No column looks like the notation, which may be a user's own: see which ones it can parse.
    parsed = [
        index
        for index, cells in enumerate(table.sample_columns)
        if _largest_tree(cells, notation) > 1 and not table.holds_json(index)
    ]
    return parsed or list(recognised)


def with_forms_in_sample(table: TableReader, options: ReadOptions) -> TableReader:
    """The table, with a longer sample if it shows no forms: a sorted file may begin with words."""
    return table if form_columns(table, options) else table.resampled(LONG_SAMPLE_SIZE)


def are_few(types: Collection[str]) -> bool:
    """Whether a column that was guessed to hold types, once read whole, has few enough values."""
    distinct = set(types) - {""}
    return len(distinct) <= _MOST_TYPES and (2 * len(distinct) <= len(types) or _are_labels(types))


def _recognised(table: TableReader) -> dict[int, str]:
    """The columns that look like forms, less those that are better taken for something else."""
    # SCAN's commands are forms, but beside forms of another kind they are the sentences.
    programs = {
        index: notation
        for index, notation in table.notations.items()
        if not properties(notation).is_sentence
    }
    candidates = programs or table.notations
    # A sentence or a type may end in brackets, as a form does.
    named_otherwise = table.find(SURE_SENTENCE_NAMES), table.find(TYPE_NAMES)
    likely = {index: candidates[index] for index in candidates if index not in named_otherwise}
    return likely or candidates


def _holds_plain_text(table: TableReader, index: int) -> bool:
    """Whether a column has cells, and they are neither forms nor JSON."""
    is_filled = any(table.sample_columns[index])
    return is_filled and index not in _recognised(table) and not table.holds_json(index)


def _form_column(table: TableReader, options: ReadOptions, preferred: int | None) -> int:
    """The one column of forms. If there are several or none, the error says what to do."""
    if options.column is not None:
        return table.column(str(options.column))
    if options.format and table.width == 1:
        return 0
    candidates = form_columns(table, options)
    if preferred is None:
        # A column named after its notation, such as lispress beside fully_typed_lispress.
        named = [index for index, name in table.notations.items() if table.find([name]) == index]
        preferred = next((index for index in candidates if index in named), None)
    if len(candidates) == 1:
        return candidates[0]
    if preferred is not None and (candidates or options.format):
        return preferred
    if candidates:
        names = [
            f"{table.title(index)} ({table.notations.get(index, options.format)})"
            for index in candidates
        ]
        cause = f"several columns hold forms: {listed(names, ', ')}"
        raise CorpusError(cause, file=table.name, hint="choose one with --column")
    if options.format:
        if (named_form := table.find(FORM_NAMES)) is not None:
            return named_form
        if all(_largest_tree(cells, options.format) for cells in table.sample_columns):
            raise flat_trees(table.name, options.format)
    raise _unrecognised(table, "no column holds forms in a known notation")


def flat_trees(file: str, notation: str) -> CorpusError:
    """The error for a notation that reads each cell as one symbol, and so is likely mistaken."""
    return CorpusError(
        f"in {notation} notation every tree here has one node, so there is nothing to compare",
        file=file,
        hint="name the right notation with --format, or column with --column; kanlog show may help",
    )


def _largest_tree(cells: Sequence[str], notation: str) -> int:
    """The most nodes that a cell's tree has in a notation, or 0 if most cells are not in it."""
    parse, sizes = parser(notation), []
    step = len(cells) // _TRIALS + 1
    cells = [cell for cell in cells[::step] if cell]
    for cell in cells:
        try:
            _, words, *_ = parse(cell)
            sizes.append(len(words))
        except KanlogError:
            continue
    return max(sizes) if 2 * len(sizes) > len(cells) else 0


def _sentence_column(table: TableReader, form: int, texts: list[int]) -> int | None:
    """Among the columns of text, one named as the sentences, or else the most like the forms."""
    samples = table.sample_columns
    surely_named = table.find(SURE_SENTENCE_NAMES)
    if surely_named in texts:
        return surely_named
    # Sentences differ about as often as their forms do, unlike the names of their sources.
    source = table.find(("source", "src"))
    if source is not None and 2 * len(set(samples[source])) <= len(set(samples[form])):
        texts = [index for index in texts if index != source]
    named = [index for name in SENTENCE_NAMES if (index := table.find([name])) in texts]
    spaced = [index for index in texts if any(" " in cell for cell in samples[index])]
    named_and_spaced = [index for index in named if index in spaced]
    spaced_or_before_form = [index for index in texts if index in spaced or index < form]
    candidates = named_and_spaced or named or spaced_or_before_form
    if candidates:
        return max(candidates, key=lambda index: _likeness(samples[index], samples[form]))
    if surely_named is not None and surely_named != form and not any(samples[surely_named]):
        return surely_named  # its first cells are empty, but later ones may not be
    return None


def _output_column(table: TableReader, texts: list[int]) -> int | None:
    """A column named as the outputs, or else the one with the most different cells."""
    if (named := table.find(OUTPUT_NAMES)) in texts:
        return named
    return max(texts, key=lambda index: len(set(table.sample_columns[index])), default=None)


def _unnamed_type_column(
    samples: Sequence[Sequence[str]], form: int, left_over: list[int]
) -> int | None:
    """A column whose values recur or are labels: if possible after the forms, as in COGS."""

    def may_hold_types(cells: Sequence[str]) -> bool:
        if len(set(cells)) < len(cells):
            return True
        # No value recurs, so they may be keys such as g001.
        are_keys = len(cells) > _MOST_LONE_TYPES or all(re.search(r"\d", cell) for cell in cells)
        return _are_labels(cells) and not are_keys

    candidates = [index for index in left_over if may_hold_types(samples[index])]
    candidates = [index for index in candidates if index > form] or candidates
    candidates = [index for index in candidates if _are_labels(samples[index])] or candidates
    return min(candidates, default=None)


def _unrecognised(table: TableReader, cause: str) -> CorpusError:
    return CorpusError(
        cause,
        file=table.name,
        line=table.sample[0].line,
        hint="name the column with --column, and the notation with --format:\n"
        + ", ".join([*FORMATS, "or a grammar of your own, FILE.lark"]),
    )


def _are_ids(table: TableReader, index: int) -> bool:
    """Whether a column has only numbers, and either has an empty name or never repeats one."""
    cells = table.sample_columns[index]
    is_unnamed = bool(table.header) and not table.header[index]
    return all(map(str.isdecimal, cells)) and (is_unnamed or len(set(cells)) == len(cells))


def _are_labels(cells: Collection[str]) -> bool:
    return all(map(_LABEL.fullmatch, set(cells) - {""}))


def _likeness(cells: Sequence[str], forms: Sequence[str]) -> tuple[int, int]:
    """How much like sentences some cells are, as a key to compare.

    First come the pairs of neighbouring words that the cells share with their forms. Then come the
    cells' words, with those that are in the form counted twice.
    """
    pairs = weight = 0
    for cell, form in zip(cells, forms, strict=True):
        words = cell.split()
        pairs += sum(f"{left} {right}" in form for left, right in pairwise(words))
        weight += len(words) + sum(word in form for word in words)
    return pairs, weight
