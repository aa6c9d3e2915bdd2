"""Telling a table's header from its data, and from a title above it.

A row is a header if it has names that we know, or if its cells look like names and none recurs in
the column below. The lists of names also tell which column is which. A form is a meaning in some
notation, such as `eat(cat)`: its brackets are the usual sign that a row is data.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

from logic.corpus.layouts.rows import TableRow

#: Names that always mean a column of sentences. The last is the path in SMCalFlow's JSON.
SURE_SENTENCE_NAMES = ("sentence", "question", "utterance", "user_utterance.original_text")
#: These further names may also mean something else: `source` may say where a sentence came from.
SENTENCE_NAMES = (*SURE_SENTENCE_NAMES, "input", "source", "src", "text", "query")
OUTPUT_NAMES = ("output", "target", "actions", "answer", "answers", "denotation")
#: A row's type is the benchmark's name for what the row tests.
TYPE_NAMES = ("type", "gen_type", "generalization_type", "category", "distribution", "domain")
FORM_NAMES = ("form", "logical_form", "lf", "program", "parse", "tree", "output", "target")
_KNOWN_NAMES = {*SENTENCE_NAMES, *TYPE_NAMES, *FORM_NAMES, "prediction", "correct", "word", "id"}
#: The `input_` of `input_sentence`. In `target_type` it says more, and stays.
_QUALIFIER = re.compile(r"^(?:input|source|output|target|gold)_(?!type|category|domain)")
_REMARK = re.compile(r" \([^()]*\)$")  # the end of `Form (gold)`
_WORD_BREAK = re.compile(r"-|(?<=[a-z])(?=[A-Z][a-z])")  # in `gen-type` and `genType`
_PHRASE = re.compile(r"[\w -]*")
#: One or two words that begin with a letter, or `#`, or nothing.
_NAME = re.compile(r"(?:[^\W\d][\w.:/-]*(?: [\w.:/-]*\w)?|#)?")


def plain_name(name: str) -> str:
    """A column's name in lower case, with underscores between its words."""
    return "_".join(_WORD_BREAK.sub(" ", name).lower().split())


def heading(name: str) -> str:
    """A plain name without the words that only qualify it.

    >>> heading("Logical form (COGS)"), heading("Input sentence")
    ('logical_form', 'sentence')
    """
    return _QUALIFIER.sub("", plain_name(_REMARK.sub("", name)))


def are_names(cells: Sequence[str]) -> bool:
    """Whether these cells could all be the names of columns: at most two words, and no brackets."""
    return all(map(_NAME.fullmatch, cells))


def find_header(rows: list[TableRow], width: int, names: Sequence[str] = ()) -> TableRow | None:
    """The header among a table's first rows. If names are given, it must have one of them.

    >>> cells = [["Table 1", ""], ["question", "form"], ["How big?", "size(ohio)"]]
    >>> find_header([TableRow(line, row) for line, row in enumerate(cells, 1)], width=2)
    TableRow(line=2, cells=['question', 'form'])
    """
    header = None
    for index, row in enumerate(rows):
        below = rows[index + 1 :]
        if _stands_over_row_numbers(row.cells, below, width):
            return row
        filled = sum(bool(cell) for cell in row.cells)
        is_too_short = filled < min(2, width) or len(row.cells) < width - 1
        if is_too_short:
            continue  # a title, if a header follows
        if names:
            is_header = any(plain_name(cell) in names for cell in row.cells)
        else:
            is_header = _names_columns(row.cells, below)
        if is_header:
            header = row
        # A short row may be a title over the real header. A full row or a form ends the search.
        is_full = (width > 1 and filled == width) or (is_header and len(row.cells) >= width)
        has_form = any(cell.endswith((")", "]")) for cell in row.cells)
        if is_full or has_form:
            break
    return header


def line_below_title(rows: list[TableRow]) -> int:
    """The line where the data of a table with no header starts: 1, unless a title is above it.

    A lone cell could be a row that lost its form. So it is a title only if it is a comment, or if
    a blank row sets it apart from rows that have none between them.
    """
    lone = list(takewhile(_is_lone_text, rows))
    data = rows[len(lone) :][:2]  # two rows show whether blank lines stand between them all
    if not lone or not data:
        return 1
    is_set_apart = data[0].line > lone[-1].line + 1 and data[-1].line == data[0].line + 1
    are_comments = all(row.cells[0].startswith("#") for row in lone)
    return data[0].line if is_set_apart or are_comments else 1


def _is_lone_text(row: TableRow) -> bool:
    return not any(row.cells[1:]) and ")" not in row.cells[0]


def _stands_over_row_numbers(cells: list[str], below: list[TableRow], width: int) -> bool:
    """Whether this is the header of pandas or R, which give their row numbers no name."""
    # Above the numbers, pandas writes an empty cell, and R no cell at all.
    has_empty_corner = len(cells) == width and not cells[0]
    names = cells[1:] if has_empty_corner else cells
    if not names or len(names) != width - 1 or not all(names):
        return False
    has_numbers_below = bool(below) and all(row.cells[0].isdecimal() for row in below)
    return has_numbers_below and (_are_numbered(names) or are_names(names))


def _are_numbered(cells: list[str]) -> bool:
    """Whether these are 0, 1, 2, …, as pandas calls columns that have no names."""
    return cells == list(map(str, range(len(cells))))


def _names_columns(cells: list[str], below: list[TableRow]) -> bool:
    """Whether a row names its columns. In doubt it is data, so that a fault in it is reported."""
    names = [cell for cell in cells if cell]
    known_names = sum(heading(name) in _KNOWN_NAMES for name in names)
    if len(cells) == 1 and cells[0].endswith(")") and not cells[0][0].isupper():
        return False  # a form, such as tree (a)
    if len(set(map(str.casefold, names))) < len(names):
        return False  # a word beside itself as its form, such as Paula, Paula
    if known_names >= min(2, len(cells)) or _has_remark_over_forms(cells, below):
        return True
    if _are_numbered(cells):
        return bool(below) and not any(all(map(str.isdecimal, row.cells)) for row in below)
    if len(cells) == 1 or not are_names(cells):
        return False
    recurs = any(
        name and name == cell for row in below for name, cell in zip(cells, row.cells, strict=False)
    )
    return not recurs


def _has_remark_over_forms(cells: list[str], below: list[TableRow]) -> bool:
    """Whether a row is plain words, and a cell such as `Target form (gold)` only looks like a form.

    It is taken for a heading if every cell below it has brackets, and none spaces them as it does.
    """
    if not below or not all(_PHRASE.fullmatch(_REMARK.sub("", cell)) for cell in cells):
        return False
    for index, cell in enumerate(cells):
        column = [row.cells[index] for row in below if index < len(row.cells)]
        is_heading = bool(_REMARK.search(cell)) and len(cell.partition(" (")[0].split()) > 1
        if is_heading and all("(" in form and " (" not in form for form in column):
            return True
    return False
