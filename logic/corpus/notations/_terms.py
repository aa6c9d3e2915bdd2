"""What the notations of programs share: quoted symbols and numbered arguments.

In `size(town('New York'), 2)`, each symbol is a node of the tree, and its edge is labelled with its
number among its parent's arguments. A node's word is its symbol without the quotes. That it had
quotes is kept in its mark, which counts only when two programs are compared.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from logic.corpus.example import SHAPES, Shape
from logic.corpus.layouts.text import normal
from logic.corpus.notations._messages import quote
from logic.errors import CorpusError

STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""

# Marks: the symbol was quoted; it was applied to no arguments.
QUOTED = "'"
NULLARY = "()"


def unquote(symbol: str) -> str:
    """A symbol's word. The empty string keeps its quotes, since a word is never empty."""
    if symbol[0] not in "'\"":
        return " ".join(symbol.split())
    return re.sub(r"""\\(['"\\])""", r"\1", symbol[1:-1]) or "''"


def json_string(literal: str) -> str:
    """The text of a string in double quotes that has JSON's escapes."""
    if "\\" not in literal:
        return literal[1:-1]
    try:
        return normal(json.loads(literal, strict=False))  # in Unicode's composed form, as files are
    except (ValueError, CorpusError):
        cause = f'expected an escape such as \\" or \\n at each backslash in {quote(literal)}'
        raise CorpusError(cause) from None


def term_shape(parents: Sequence[int]) -> tuple[Shape, tuple[str, ...]]:
    """The shape and the categories of a term, from each node's parent. Node 0 is the root.

    >>> term_shape([-1, 0, 0])  # such as f(a, b)
    (Shape((-1, 0, 0), ('', '1', '2')), ('function', 'constant', 'constant'))
    """
    arities, labels = [0] * len(parents), [""]
    for parent in parents[1:]:
        arities[parent] += 1
        labels.append(str(arities[parent]))
    categories = tuple(["function" if arity else "constant" for arity in arities])
    return SHAPES[tuple(parents), tuple(labels)], categories
