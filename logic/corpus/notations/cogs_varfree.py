"""COGS forms without variables: `eat ( agent = Emma , theme = * cake ( nmod . on = plate ) )`.

Each word is a *position* of the tree, and hangs by the *label* before its `=`. A *mark* is what the
form says beyond the word: `*` for a definite noun.

For speed, a form is not parsed token by token. It is cut at each `=`, so that a *piece* is one word
with the punctuation and the label after it. A piece without its word is a *part*, and a form's
parts are its *skeleton*. The second piece above is `Emma , theme`, and the third is:

    piece                 word    part: mark, category, punctuation and the next label
    * cake ( nmod . on    cake    * noun ( nmod_on

A corpus has few distinct pieces and skeletons. So `_part_and_word` reads each piece once, `_plan`
builds each skeleton's tree once, and most forms are read by looking both up.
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
    skeleton, words = _skeleton_and_words(form.split("="))
    shape, categories, marks = _PLANS[skeleton]
    return shape, words, categories, marks, ()


def write(example: Example) -> str:
    """An example's tree as a form. Its positions are in preorder, as the form has them."""
    shape, marks = example.shape, example.marks or [""] * len(example.words)
    tokens: list[str] = []
    unclosed: list[int] = []  # the positions whose ( is open
    for position, parent in enumerate(shape.parents):
        if position > 0:
            is_first_child = parent == position - 1
            if is_first_child:
                unclosed.append(parent)
            while unclosed[-1] != parent:
                unclosed.pop()
                tokens.append(")")
            label = written_label(_writable(shape.labels[position]))
            tokens += "(" if is_first_child else ",", label, "="
        if marks[position] == DEFINITE:
            tokens.append(DEFINITE)
        tokens.append(_writable(example.words[position]))
    return " ".join(tokens + [")"] * len(unclosed))


@lru_cache(maxsize=20_000)
def _writable(text: str) -> str:
    if not re.fullmatch(WORD, text):
        raise CorpusError(f"{quote(text)} cannot be written in variable-free COGS notation")
    return text


def _part_and_word(piece: str) -> tuple[str, str]:
    """A piece's part and its word. The part is one string, which is quick to hash."""
    match = _PIECE.fullmatch(piece)
    if not match:
        raise CorpusError(f"expected a word and then ( role =, a comma or ), found {quote(piece)}")
    mark, word, before_label, label, closing = match.groups("")
    punctuation = "".join((before_label or closing).split())
    return intern(f"{mark} {leaf_category(word)} {punctuation} {label_of(label)}"), intern(word)


def _plan(skeleton: tuple[str, ...]) -> tuple[Shape, tuple[str, ...], tuple[str, ...]]:
    """The shape, categories and marks of the forms with this skeleton. A part is a position."""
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
        brackets_needed = closed + 1 if label else closed  # the next word stands inside one
        if brackets_needed > len(unclosed):
            raise CorpusError("a ) or a comma has no ( before it")
        del unclosed[len(unclosed) - closed :]
        is_last = position + 1 == len(skeleton)
        if label and is_last:
            raise CorpusError(f"expected = after {label}")
        if not label and not is_last:
            raise CorpusError("an = has no role before it")
        if label:  # it leads to the next position
            parents.append(unclosed[-1])
            labels.append(label)
            if is_role(label):  # such as agent, and unlike nmod
                categories[unclosed[-1]] = "verb"
    if unclosed:
        raise CorpusError("a ( is not closed")
    return SHAPES[tuple(parents), tuple(labels)], tuple(categories), tuple(marks)


# Both call their function once for each distinct key, and remember the result.
_skeleton_and_words = PairMemo(_part_and_word).columns
_PLANS = Memo(_plan, size=20_000)
