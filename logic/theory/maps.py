"""sigma and tau as the rules derive them, read back with their classes and kinds numbered.

sigma gives each address (a path of labels) a *class*, and tau gives each word a *kind*. Both are
arbitrary clingo terms. They are read as text, and parsed only if they are to be shown, since all
else needs only to know which are equal. A class has the number of its first address:

    address        0: ""    1: "agent"    2: "agent.nmod_in"    3: "theme"
    class_texts    root     arg           "nmod_in"             arg
    classes        0        1             2                     1

So `class_texts[3]` is the class of address 3, and `class_texts[1]` is also the text of class 1.
Likewise a kind has the number of its first word, among the sorted words of both corpora.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

from logic.solver.terms import Value, value_of
from logic.theory.collapses import SIGMA, TAU
from logic.theory.theory import Theory

#: The arguments of a tau atom, such as `"cat",noun`. The quoted word may hold a comma.
_WORD_AND_KIND = re.compile(r'(?P<word>"(?:[^"\\]|\\.)*"),(?P<kind>.*)', re.DOTALL)


class Maps:
    """The two maps of one theory, which is some rules over two numbered corpora."""

    #: For each address by its number, its class as clingo text, and its class's number.
    class_texts: Sequence[str]
    classes: tuple[int, ...]
    #: For each word by its number, its kind as clingo text. For each word, its kind's number.
    kind_texts: Sequence[str]
    kinds: dict[str, int]

    def __init__(self, theory: Theory) -> None:
        theory.check()
        self._paths = theory.encoding.paths
        # Theories with the same rules for one map, such as arg and arg+tau, read it once.
        recent = theory.encoding.recent
        sigma_key = (SIGMA, *theory.program.slice([SIGMA]))
        tau_key = (TAU, *theory.program.slice([TAU]))
        self.class_texts, self.classes = recent.get(sigma_key, lambda: _read_sigma(theory))
        self.kind_texts, self.kinds = recent.get(tau_key, lambda: _read_tau(theory))

    def class_value(self, number: int) -> Value:
        return value_of(self.class_texts[number])

    def kind_value(self, number: int) -> Value:
        return value_of(self.kind_texts[number])

    @cached_property
    def class_of_path(self) -> dict[str, int]:
        """`classes`, by each address's path."""
        return dict(zip(self._paths, self.classes, strict=True))


def _read_sigma(theory: Theory) -> tuple[list[str], tuple[int, ...]]:
    """The class of each address, as text and as a number."""
    merged = {}  # the class of each address that is not a class of its own
    for atom in theory.database.texts(theory.sigma_program, SIGMA):
        address, _, class_ = atom.partition(",")  # as in `addr(7),arg`
        if class_ != address:
            merged[address] = class_
    # If sigma sees only last labels, it was derived for one address with each, its stand-in. Where
    # a stand-in is a class of its own, so is each address that it stands for.
    addresses = stand_ins = theory.encoding.terms
    if theory.sees_last_labels_only:
        stand_ins = theory.encoding.label_stand_ins.terms
    texts = [
        merged.get(stand_in, address)
        for stand_in, address in zip(stand_ins, addresses, strict=True)
    ]
    return texts, tuple(_first_equal(texts))


def _read_tau(theory: Theory) -> tuple[list[str], dict[str, int]]:
    """The kind of each word, as text and as a number."""
    words, quote = theory.encoding.words, theory.encoding.quote
    atoms = map(_WORD_AND_KIND.fullmatch, theory.database.texts(theory.program, TAU))
    derived = {atom["word"]: atom["kind"] for atom in atoms if atom}
    # The shipped rules give every word a kind. If edited ones leave a word out, it stands alone.
    texts = [derived.get(word) or f"word({word})" for word in map(quote, words)]
    return texts, dict(zip(words, _first_equal(texts), strict=True))


def _first_equal(texts: list[str]) -> list[int]:
    """For each text, the index of the first that equals it.

    >>> _first_equal(["a", "b", "a"])
    [0, 1, 0]
    """
    first: dict[str, int] = {}
    return [first.setdefault(text, index) for index, text in enumerate(texts)]
