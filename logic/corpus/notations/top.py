"""TOP brackets, of task-oriented parsing: `[IN:SEND_MESSAGE text [SL:RECIPIENT my sister ] ]`.

An intent (`IN:`) is a node of the tree. A slot (`SL:`) is an edge to the intents in it or, if it
has none, to a leaf with its text. Other tokens, such as *text* here, are no nodes. They are kept in
their intent's mark, which counts only when two forms are compared.

>>> shape, words, _, marks, _ = parse("[IN:SEND_MESSAGE text [SL:RECIPIENT my sister ] ]")
>>> shape.labels, words, marks
(('', 'SL:RECIPIENT'), ('IN:SEND_MESSAGE', 'my sister'), ('text', ''))
"""

from __future__ import annotations

import unicodedata
from itertools import pairwise

from logic.corpus.example import Parsed
from logic.corpus.limits import MAX_DEPTH
from logic.corpus.notations._nesting import Nested, nest
from logic.corpus.tree import Tree
from logic.errors import CorpusError


def parse(form: str) -> Parsed:
    """A form's shape, and each node's word, category, mark and attributes, in preorder."""
    tokens = form.replace("[", " [ ").replace("]", " ] ").split()
    return _intent(nest(tokens, "[", "]", 2 * MAX_DEPTH)).flattened()  # two brackets to a level


def untokenized(text: str) -> str:
    """Text without the spaces that a tokenizer puts around punctuation and before n't.

    `parse` keeps a form's spaces. Grading compares two forms' words and marks after this step.

    >>> untokenized("do n't wake me at 6 : 30 !")
    "don't wake me at 6:30!"
    """
    tokens = text.split()
    pieces = tokens[:1]
    for before, token in pairwise(tokens):
        clings = _is_punctuation(before[-1]) or _is_punctuation(token[0]) or token.startswith("n't")
        pieces.append(token if clings else f" {token}")
    return "".join(pieces)


def _is_punctuation(character: str) -> bool:
    """Whether Unicode calls a character punctuation (P) or a symbol (S), the underscore aside.

    `not isalnum()` would also take in vowel signs, such as Devanagari's, which are parts of words.
    """
    return unicodedata.category(character).startswith(("P", "S")) and character != "_"


def _intent(bracket: Nested) -> Tree:
    """The tree of an intent's bracket, which is given as a list of tokens and inner brackets."""
    name, tokens, slots = _parts(bracket, "IN:")
    children = []
    for slot in slots:
        label, text, intents = _parts(slot, "SL:")
        for intent in intents:
            children.append((label, _intent(intent)))
        if intents:  # the slot has no leaf, so its own tokens go into this intent's mark
            tokens += text
        else:
            children.append((label, Tree(" ".join(text) or label, category="value")))
    return Tree(name, children, category="intent", mark=" ".join(tokens))


def _parts(bracket: Nested, prefix: str) -> tuple[str, list[str], list[Nested]]:
    """A bracket's name, its own tokens, and the brackets in it."""
    name, *rest = bracket or [""]
    if not isinstance(name, str) or not name.upper().startswith(prefix):
        raise CorpusError(f"expected [{prefix}…, as intents and slots alternate")
    tokens = [item for item in rest if isinstance(item, str)]
    return name.upper(), tokens, [item for item in rest if isinstance(item, list)]
