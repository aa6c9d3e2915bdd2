"""One form at a time: from text to an example, and back.

A *form* is a tree written as text in some *notation*, such as COGS's or SQL. A *primitive* is a
form that only gives one word's category, and so has no tree.
"""

from __future__ import annotations

from logic.corpus.example import PRIMITIVE, Example
from logic.corpus.layouts.text import normal
from logic.corpus.notations import parser, recognise, writer
from logic.errors import CorpusError


def parse_form(text: str, notation: str | None = None) -> Example:
    """The example that a form denotes, in the given notation or the one that it looks like.

    A malformed form raises `CorpusError`, and one that is too large `LimitError`.

    >>> parse_form("eat . agent ( x _ 1 , Emma )").words
    ('eat', 'Emma')
    """
    form = normal(text).strip()
    if not form:
        raise CorpusError("the form is empty")
    notation = notation or recognise([form])
    if notation is None:
        raise CorpusError("this is not a form in any known notation")
    parsed = parser(notation)(form)
    example = Example(0, "", "", *parsed, form)  # with no line, sentence or type
    if example.shape is PRIMITIVE:
        raise CorpusError("this is a primitive, which has no positions")
    return example


def write_form(example: Example, notation: str = "json") -> str:
    """An example's tree on one line, in one of `WRITABLE_FORMATS`.

    In "json" it is a whole row of a corpus, with the sentence and the type if there are any.

    >>> write_form(parse_form("* cat ( x _ 1 ) ; nap . agent ( x _ 2 , x _ 1 )"), "cogs-varfree")
    'nap ( agent = * cat )'
    """
    return writer(notation)(example)
