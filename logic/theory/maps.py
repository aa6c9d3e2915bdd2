"""sigma and tau as the rules derive them, read back with their classes and kinds numbered.

sigma gives each address (a path of labels) a *class*, and tau gives each word a *kind*. Both are
arbitrary clingo terms. They are read as text and never parsed unless they are to be shown, since
all else needs only to know which are equal.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from logic.solver.terms import Value, value_of
from logic.theory.collapses import SIGMA, TAU
from logic.theory.theory import Theory

#: The arguments of a tau atom, such as `"cat",noun`. The quoted word may hold a comma.
_WORD_AND_KIND = re.compile(r'("(?:[^"\\]|\\.)*"),(.*)', re.DOTALL)


class Maps:
    """A class has the number of its first address, and a kind that of its first word.

    So `class_texts` and `kind_texts` also give the term of a class or a kind, by its number.
    """

    def __init__(self, theory: Theory) -> None:
        theory.check()
        # Collapses with the same rules for one map, such as arg and arg+tau, read it once.
        kept, rules = theory.encoding.kept, theory.program.slice
        texts, classes = kept((SIGMA, *rules([SIGMA])), lambda: _classes(theory))
        #: The class of each address, as clingo text and by its number.
        self.class_texts: Sequence[str] = texts
        self.classes: tuple[int, ...] = classes
        texts, kinds = kept((TAU, *rules([TAU])), lambda: _kinds(theory))
        #: The kind of each of the encoding's words as clingo text, and each word's kind by number.
        self.kind_texts: Sequence[str] = texts
        self.kinds: dict[str, int] = kinds

    def class_value(self, number: int) -> Value:
        return value_of(self.class_texts[number])

    def kind_value(self, number: int) -> Value:
        return value_of(self.kind_texts[number])


def _classes(theory: Theory) -> tuple[list[str], tuple[int, ...]]:
    """The class of each address, as text and as a number."""
    addresses = theory.encoding.terms
    # Each text is like `addr(7),arg`. Only the addresses that are not their own class are kept.
    rows = (text.partition("),") for text in theory.database.texts(theory.sigma_program, SIGMA))
    merged = {f"{address})": class_ for address, _, class_ in rows if f"{address})" != class_}
    # If sigma sees only last labels, it was derived for one address with each.
    stand_ins = theory.encoding.terms_by_label if theory.sees_last_labels_only else addresses
    texts = list(map(merged.get, stand_ins, addresses))  # merged.get(stand_in, default=address)
    return texts, tuple(_first_equal(texts))


def _kinds(theory: Theory) -> tuple[list[str], dict[str, int]]:
    """The kind of each word, as text and as a number. An unmapped word is a kind of its own."""
    words = theory.encoding.words
    rows = map(_WORD_AND_KIND.fullmatch, theory.database.texts(theory.program, TAU))
    derived = {row[1]: row[2] for row in rows if row}
    texts = [derived.get(word) or f"word({word})" for word in map(theory.encoding.quote, words)]
    return texts, dict(zip(words, _first_equal(texts), strict=True))


def _first_equal(texts: list[str]) -> list[int]:
    """For each text, the index of the first that equals it.

    >>> _first_equal(["a", "b", "a"])
    [0, 1, 0]
    """
    first: dict[str, int] = {}
    return [first.setdefault(text, index) for index, text in enumerate(texts)]
