"""Functional notation, as in FunQL and COVR: `answer(cityid('des moines', _))`.

Each symbol is a node of the tree. The label of its edge is its number as an argument, from "1".

A form is split into its symbols and the punctuation between them. The punctuation, its *skeleton*,
decides the tree, and is read once for all forms that share it. A *mark* keeps what the word does
not: `QUOTED` for a string, and `NULLARY` for `f()` as against `f`.

>>> SYMBOL.split("f(g(a), b)")
['', 'f', '(', 'g', '(', 'a', '), ', 'b', ')']
>>> shape, words, categories, _, _ = parse("f(g(a), b)")
>>> shape.parents, shape.labels, categories
((-1, 0, 1, 0), ('', '1', '1', '2'), ('function', 'function', 'constant', 'constant'))
"""

from __future__ import annotations

import re

from logic.corpus.example import Example, Parsed, Shape
from logic.corpus.memo import Memo
from logic.corpus.notations._messages import quote
from logic.corpus.notations._terms import NULLARY, QUOTED, STRING, term_shape, unquote
from logic.corpus.tree import Tree
from logic.errors import CorpusError

# A symbol without quotes. It may have spaces inside it, as in `new york`.
_BARE = r"""[^\s(),;'"](?:[^(),;]*[^\s(),;])?"""
SYMBOL = re.compile(f"({STRING}|{_BARE})")


def parse(form: str) -> Parsed:
    """A form's shape, and each node's word, category and mark. It has no attributes."""
    pieces = SYMBOL.split(form)
    punctuation, words = pieces[::2], pieces[1::2]
    shape, categories, marks = _PLANS[tuple(punctuation)]  # few forms differ in their punctuation
    if "'" in form or '"' in form:
        marks = tuple(
            QUOTED + mark if word[0] in "'\"" else mark
            for word, mark in zip(words, marks, strict=True)
        )
        return shape, tuple(map(unquote, words)), categories, marks, ()
    # Runs of spaces inside a symbol become one.
    return shape, tuple(map(" ".join, map(str.split, words))), categories, marks, ()


def write(example: Example) -> str:
    return _written(Tree.of(example))


def _written(tree: Tree) -> str:
    symbol = tree.word
    if QUOTED in tree.mark or not re.fullmatch(_BARE, symbol) or symbol != " ".join(symbol.split()):
        symbol = "'" + re.sub(r"['\\]", r"\\\g<0>", symbol) + "'"
    # By length first, so that "10" follows "9".
    arguments = sorted(tree.children, key=lambda child: (len(child[0]), child[0]))
    labels = [label for label, _ in arguments]
    if labels != [str(number + 1) for number in range(len(labels))]:
        raise CorpusError(f"functional notation has the labels 1, 2, …, not {', '.join(labels)}")
    if arguments or NULLARY in tree.mark:
        return f"{symbol}({', '.join([_written(child) for _, child in arguments])})"
    return symbol


def _plan(skeleton: tuple[str, ...]) -> tuple[Shape, tuple[str, ...], tuple[str, ...]]:
    """The shape, categories and marks, from the punctuation before and after each symbol."""
    # What stands before the first symbol, and the gap after each symbol, without spaces.
    before, *gaps = ["".join(gap.split()) for gap in skeleton]
    if before or not gaps:
        raise CorpusError(f"expected a symbol, found {quote(before)}")
    parents, marks = [], []
    unclosed = [-1]  # the symbols whose ( is open, after the root's parent
    for position, gap in enumerate(gaps):
        parents.append(unclosed[-1])
        marks.append(NULLARY if gap.startswith("()") else "")
        is_last = position + 1 == len(gaps)
        if gap == "(":
            unclosed.append(position)
            continue
        # Any other gap must close some brackets, or none, and then have a comma unless it is last.
        gap = gap.removeprefix("()")
        rest = gap.lstrip(")")
        closed = len(gap) - len(rest)
        if closed >= len(unclosed):
            raise CorpusError("a ) has no ( before it")
        del unclosed[len(unclosed) - closed :]
        if "'" in rest or '"' in rest:
            raise CorpusError("a quotation mark is not closed")
        has_root_ended = len(unclosed) == 1
        if has_root_ended and (rest or not is_last):
            raise CorpusError("more text follows the end of the form")
        if rest != ("" if is_last else ","):
            raise CorpusError(f"expected a comma and an argument, or ), found {quote(rest or '…')}")
    if len(unclosed) > 1:
        raise CorpusError("a ( is not closed")
    # `term_shape` numbers the arguments, and gives the shape and the categories.
    return *term_shape(parents), tuple(marks)


#: Indexing this calls `_plan`, once for each distinct skeleton.
_PLANS = Memo(_plan, size=20_000)
