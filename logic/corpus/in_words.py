"""Numbered addresses, shown with the words on the way to them.

An address is the labels on the way from a tree's root, and a position is one node of the tree.
The address `theme.nmod_in` speaks for itself, but `1.2.1` does not. In a GeoQuery program it may be
`answer(exclude(…, traverse_2(stateid(…))))`, from which someone can write a new example.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from logic.corpus.example import Example

_LEFT_OUT = "…"
#: Up to this many, each argument that is left out gets its own "…".
_MOST_ARGUMENTS = 5


def in_words(example: Example, positions: Iterable[int]) -> str:
    """The part of a tree that leads to some positions, or "" if no label on the way is a number.

    A position is given by its index in `example.words`.

    >>> from logic.corpus import parse_form
    >>> example = parse_form("answer(exclude(river(all), traverse_2(stateid(texas))))")
    >>> in_words(example, [5])
    'answer(exclude(…, traverse_2(stateid(…))))'
    """
    parents, labels = example.shape.parents, example.shape.labels
    shown: set[int] = set()
    for position in positions:
        while position >= 0 and position not in shown:
            shown.add(position)
            position = parents[position]
    if not any(labels[position].isdecimal() for position in shown):
        return ""

    children = defaultdict(list)
    for child, parent in enumerate(parents):
        if parent in shown:
            children[parent].append(child)

    # Children follow their parent in preorder, so going backwards writes them first.
    written: dict[int, str] = {}
    for position in sorted(shown, reverse=True):
        arguments = [(labels[child], written.get(child)) for child in children[position]]
        written[position] = example.words[position] + _argument_list(arguments)
    return written[0]


def address_in_words(example: Example, address: str, word: str | None = None) -> str:
    """`in_words` for the example's first position at an address, with this word if one is given."""
    for index, (its_address, its_word) in enumerate(example.positions()):
        if its_address == address and word in (None, its_word):
            return in_words(example, [index])
    return ""


def _argument_list(arguments: list[tuple[str, str | None]]) -> str:
    """A node's children in brackets. Each comes as its label, and its text if it is shown."""
    if not arguments:
        return ""
    if not any(text for _, text in arguments):
        return f"({_LEFT_OUT})"
    labels = [label for label, _ in arguments]
    counts_from_one = labels == [str(number) for number in range(1, len(labels) + 1)]
    if counts_from_one and len(labels) <= _MOST_ARGUMENTS:
        texts = [text or _LEFT_OUT for _, text in arguments]
    else:
        texts = [f"{label}: {text}" for label, text in arguments if text]
    return f"({', '.join(texts)})"
