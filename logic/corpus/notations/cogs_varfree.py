"""COGS forms without variables: `eat ( agent = Emma , theme = * cake ( nmod . on = plate ) )`.

For speed, a form is not parsed token by token. It is cut at each `=`, so that a piece is one word
with the punctuation and the label after it, such as `* cake ( nmod . on`. A piece without its word
is a part of the form's skeleton: here the mark `*` for *the*, the category noun, `(` and `nmod_on`.

A corpus has few distinct pieces and skeletons. So `_piece` reads each piece once, `_plan` builds
each skeleton's tree once, and most forms are read by looking both up.
"""

from __future__ import annotations

import re
from functools import lru_cache
from sys import intern

from logic.corpus.example import SHAPES, Example, Parsed, Shape
from logic.corpus.memo import Memo, PairMemo
from logic.corpus.notations._conjuncts import (
    DEFINITE,
    WORD,
    is_role,
    label_of,
    leaf_category,
    parse_primitive,
    written_label,
)
from logic.corpus.notations._messages import quote
from logic.errors import CorpusError

_PIECE = re.compile(
    rf"\s*(?:(\*)\s*)?({WORD})\s*"  # the mark and the word, and then either
    rf"(?:(\(|(?:\)\s*)*,)\s*({WORD}(?:\s*\.\s*{WORD})*)\s*"  # punctuation and the next label,
    r"|((?:\)\s*)*))"  # or the brackets that close the form
)


def parse(form: str) -> Parsed:
    """A form's shape, words, categories and marks. A lone word is a primitive, with no tree."""
    if "=" not in form:
        if "(" in form and not form.startswith("LAMBDA"):
            raise CorpusError(f"expected role = word in the brackets of {quote(form)}")
        return parse_primitive(form.removeprefix(DEFINITE).lstrip())
    skeleton, words = _read_pieces(form.split("="))
    shape, categories, marks = _PLANS[skeleton]
    return shape, words, categories, marks, ()


def write(example: Example) -> str:
    shape, marks = example.shape, example.marks or [""] * len(example.words)
    pieces, unclosed = [], list[int]()
    for position, parent in enumerate(shape.parents):
        if position and parent == position - 1:  # in preorder, a first child
            unclosed.append(parent)
            pieces.append("(")
        elif position:
            while unclosed[-1] != parent:
                unclosed.pop()
                pieces.append(")")
            pieces.append(",")
        if position:
            pieces += written_label(_writable(shape.labels[position])), "="
        if marks[position] == DEFINITE:
            pieces.append(DEFINITE)
        pieces.append(_writable(example.words[position]))
    return " ".join(pieces + [")"] * len(unclosed))


@lru_cache(maxsize=20_000)
def _writable(text: str) -> str:
    if not re.fullmatch(WORD, text):
        raise CorpusError(f"{quote(text)} cannot be written in variable-free COGS notation")
    return text


def _piece(text: str) -> tuple[str, str]:
    """A piece's part of the skeleton (mark, category, punctuation and next label), and its word."""
    found = _PIECE.fullmatch(text)
    if not found:
        raise CorpusError(f"expected a word and then ( role =, a comma or ), found {quote(text)}")
    mark, word, punctuation, label, closing = found.groups("")
    part = (mark, leaf_category(word), "".join((punctuation or closing).split()), label_of(label))
    return intern(" ".join(part)), intern(word)


def _plan(skeleton: tuple[str, ...]) -> tuple[Shape, tuple[str, ...], tuple[str, ...]]:
    """The shape, categories and marks of the forms with this skeleton. Each part is one node."""
    parents, labels = [-1], [""]
    categories, marks = [], []
    unclosed: list[int] = []  # the nodes whose ( is open
    for position, part in enumerate(skeleton):
        mark, category, punctuation, label = part.split(" ")
        marks.append(mark)
        categories.append(category)
        if punctuation == "(":
            unclosed.append(position)
        closed = punctuation.count(")")
        if closed + bool(label) > len(unclosed):
            raise CorpusError("a ) or a comma has no ( before it")
        del unclosed[len(unclosed) - closed :]
        is_last = position + 1 == len(skeleton)
        if bool(label) == is_last:  # every piece but the last ends with a label
            raise CorpusError(
                f"expected = after {label}" if label else "an = has no role before it"
            )
        if label:
            parents.append(unclosed[-1])
            labels.append(label)
            if is_role(label):
                categories[unclosed[-1]] = "verb"
    if unclosed:
        raise CorpusError("a ( is not closed")
    return SHAPES[tuple(parents), tuple(labels)], tuple(categories), tuple(marks)


# Both remember their results.
_read_pieces = PairMemo(_piece).columns
_PLANS = Memo(_plan, size=20_000)
