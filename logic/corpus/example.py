"""What every reader gives: an example, unfolded into positions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from logic.corpus.address import ROOT, extend


class Shape:
    """An unfolded tree without its words, shared by the examples that have it.

    Positions are in preorder. Position 0 is the root, with parent -1 and label "".
    """

    __slots__ = ("addresses", "labels", "parents", "template")

    def __init__(self, parents: tuple[int, ...], labels: tuple[str, ...]) -> None:
        self.parents = parents
        self.labels = labels
        addresses: list[str] = []
        for parent, label in zip(parents, labels, strict=True):
            addresses.append(extend(addresses[parent], label) if parent >= 0 else ROOT)
        self.addresses = tuple(addresses)
        #: The addresses, sorted, once for each position.
        self.template = tuple(sorted(addresses))


class Example(NamedTuple):
    """One row of a corpus. `words` and `categories` have one entry for each position."""

    line: int
    sentence: str
    type: str
    shape: Shape
    words: tuple[str, ...]
    categories: tuple[str, ...]

    def positions(self) -> Iterator[tuple[str, str]]:
        """The (address, word) pairs."""
        return zip(self.shape.addresses, self.words, strict=True)
