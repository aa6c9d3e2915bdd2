"""S-expressions: `(answer (cityid "des moines" _))`.

A list is a node whose word is its first symbol. The other items are its children, with the labels
"1", "2" and so on, as in functional notation. A *mark* keeps what the word does not: `QUOTED` for a
string, and `NULLARY` for `(f)` as against `f`.
"""

from __future__ import annotations

import re

from logic.corpus.example import Parsed
from logic.corpus.notations._nesting import Nested, nest
from logic.corpus.notations._terms import NULLARY, QUOTED, term_shape, unquote
from logic.errors import CorpusError

#: The word of a list that does not begin with a symbol.
LIST = "()"

# A single quote opens a string only if one closes it at the end of a token: 'a is Lisp's symbol.
TOKEN = re.compile(r"""[()]|"(?:[^"\\]|\\.)*+"|'(?:[^'\\()]|\\.)*+'(?![^\s)])|[^\s()]+""")


def parse(form: str) -> Parsed:
    """A form's shape, and each node's word, category and mark in preorder. It has no attributes."""
    tokens = TOKEN.findall(form)
    is_atom = len(tokens) == 1 and form not in ("(", ")")
    # Terms to visit, each with its parent's number. `nest` turns brackets into Python lists.
    stack: list[tuple[int, str | Nested]] = [(-1, form if is_atom else nest(tokens))]
    parents: list[int] = []
    words, marks = [], []
    while stack:
        parent, term = stack.pop()
        mark = ""
        if isinstance(term, list):
            if term and isinstance(term[0], str):
                term, arguments = term[0], term[1:]
                mark = "" if arguments else NULLARY
            else:
                term, arguments = LIST, term
            stack += [(len(parents), argument) for argument in reversed(arguments)]
        if len(term) > 1 and term[0] == term[-1] and term[0] in "'\"":
            term, mark = unquote(term), QUOTED + mark
        elif term[0] == '"':
            raise CorpusError("a quotation mark is not closed")
        parents.append(parent)
        words.append(term)
        marks.append(mark)
    # `term_shape` numbers the arguments, and gives each node a category.
    shape, categories = term_shape(parents)
    return shape, tuple(words), categories, tuple(marks), ()
