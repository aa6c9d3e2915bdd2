"""The lines of a CoNLL-U sentence, as objects whose cells can be edited.

A sentence has three sorts of line beside its comments, told apart by the ID:

    3-4   du    a *contraction*: one token of the text, which stands for the words 3 and 4
    3     de    a *word*
    5.1   _     an *empty node*, which stands for an elided word and is not in the text

>>> cells = [("1-2", "du"), ("1", "de"), ("2", "le")]
>>> lines = [TokenLine(id_, form, *["_"] * 8) for id_, form in cells]
>>> [line.form for line in lines if line.is_word], [line.form for line in surface_lines(lines)]
(['de', 'le'], ['du'])
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache


@dataclass(slots=True)
class TokenLine:
    """The ten cells of one line, under CoNLL-U's names. `form` is the token as it is spelled."""

    id: str
    form: str
    lemma: str
    upos: str
    xpos: str
    feats: str
    head: str
    deprel: str
    deps: str
    misc: str

    @property
    def is_word(self) -> bool:
        return self.id.isdecimal()

    @property
    def is_contraction(self) -> bool:
        return "-" in self.id

    @property
    def is_empty_node(self) -> bool:
        return "." in self.id

    @property
    def word_indices(self) -> range:
        """The words that a word's or a contraction's line stands for, counted from 0."""
        first, _, last = self.id.partition("-")
        return range(int(first) - 1, int(last or first))

    def __str__(self) -> str:
        word = self.id, self.form, self.lemma, self.upos, self.xpos, self.feats
        return "\t".join([*word, self.head, self.deprel, self.deps, self.misc])


def token_lines(text: str) -> list[TokenLine]:
    """Every line of a well-formed sentence but the comments, each in a new object."""
    return [TokenLine(*cells) for cells in _cells(text)]


@lru_cache(maxsize=5000)  # `augment` edits each sentence many times
def _cells(text: str) -> list[list[str]]:
    return [line.split("\t") for line in text.split("\n") if line[0] != "#"]


def surface_lines(lines: Iterable[TokenLine]) -> list[TokenLine]:
    """The tokens of the text: the contractions, and the words outside them."""
    surface = []
    last_contracted_id = 0
    for line in lines:
        if line.is_word:
            if int(line.id) > last_contracted_id:
                surface.append(line)
        elif line.is_contraction:
            last_contracted_id = line.word_indices.stop
            surface.append(line)
    return surface
