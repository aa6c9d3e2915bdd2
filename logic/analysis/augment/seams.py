"""Checking that a sentence joined from parts of training rows reads like training at the joins.

A new sentence is made of *stretches*, runs of tokens cut from the rows of a *chain* of links. A
*seam* is where two stretches meet. If a row may have been cut at the wrong token, a seam may be
nonsense: "what is the | the largest state".

So every three adjacent tokens of such a sentence must be adjacent in some training sentence too.
Tokens are compared *masked*, with most content words replaced by their category. Thus "the cat on"
is known if training has "the owl on". The notation's family says which rows are unsure, and how
tokens are masked.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from logic.analysis.augment.chains import Link, stretches
from logic.analysis.augment.families import NotationFamily
from logic.analysis.augment.rows import AlignedRow

Trigram = tuple[str, str, str]


class Seams:
    """The masked trigrams of a training set. They are collected only if some row is unsure."""

    def __init__(self, family: NotationFamily) -> None:
        self._family = family

    def are_known(self, chain: Sequence[Link]) -> bool:
        """Whether the chain's rows are all sure, or else training has each of its trigrams."""
        if not any(link.row in self._unsure_rows for link in chain):
            return True
        tokens: list[str] = []
        for row, start, stop in stretches(chain):
            tokens += self._masked_tokens[row][start:stop]
        return self._training_trigrams.issuperset(_trigrams(tokens))

    @cached_property
    def _unsure_rows(self) -> set[AlignedRow]:
        return {row for row in self._family.rows if self._family.has_unsure_seams(row)}

    @cached_property
    def _masked_tokens(self) -> dict[AlignedRow, list[str]]:
        return {row: self._family.masked_tokens(row) for row in self._family.rows}

    @cached_property
    def _training_trigrams(self) -> set[Trigram]:
        return {trigram for tokens in self._masked_tokens.values() for trigram in _trigrams(tokens)}


def _trigrams(tokens: Sequence[str]) -> list[Trigram]:
    """Empty tokens are passed over, and "" stands for either end of the sentence.

    >>> _trigrams(["in", "<city>", ""])
    [('', 'in', '<city>'), ('in', '<city>', '')]
    """
    padded = ["", *filter(None, tokens), ""]
    return list(zip(padded, padded[1:], padded[2:], strict=False))
