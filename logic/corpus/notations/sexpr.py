"""S-expressions: `(answer (cityid "des moines" _))`, with the addresses of functional notation."""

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
    tokens = TOKEN.findall(form)
    is_atom = len(tokens) == 1 and form not in "()"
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
    shape, categories = term_shape(parents)
    return shape, tuple(words), categories, tuple(marks), ()
