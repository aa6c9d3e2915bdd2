"""One line of a table that shows where a model's output differs from the gold, the expected form.

>>> output = MarkedTerm("nap"), MarkedTerm("dog", is_marked=True)
>>> gold = MarkedTerm("nap"), MarkedTerm("cat", is_marked=True)
>>> print(MarkedLine(output, gold))
nap [dog] | nap [cat]
"""

from __future__ import annotations

from typing import NamedTuple


class MarkedTerm(NamedTuple):
    """A piece of text, which is marked if the other side of its line lacks it."""

    text: str
    is_marked: bool = False

    def __str__(self) -> str:
        return f"[{self.text}]" if self.is_marked else self.text


class MarkedLine(NamedTuple):
    """One difference. `gold` is empty if the line is extra, and `output` if it is missing."""

    output: tuple[MarkedTerm, ...]
    gold: tuple[MarkedTerm, ...]

    def __str__(self) -> str:
        return " | ".join(" ".join(map(str, side)) for side in self)
