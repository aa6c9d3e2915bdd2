"""The tokens of the notations that state them: COGS's indices, CoNLL-U, brackets and TOP.

Each reader gives an example's tokens, and an *anchor* for each *position* (each node of its tree,
in preorder): the range of tokens that spell its word. It is `SILENT`, or empty, if none do.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from logic.corpus.alignment.mentions import tokenize
from logic.corpus.alignment.places import SILENT
from logic.corpus.example import Example

#: The tag of a trace in the Penn Treebank. A trace is a leaf, but no token.
_TRACE = "-NONE-"


class Stated(NamedTuple):
    tokens: tuple[str, ...]
    anchors: tuple[range, ...]
    #: The position that each token belongs to, if the notation says that too.
    owners: tuple[int, ...] | None = None


def _cogs(example: Example) -> Stated:
    """`x _ 3` is token 3, and `?` is token 0. A name is its occurrence nearest to its head."""
    from logic.corpus.notations.cogs import token_indices

    tokens, indices = tokenize(example.sentence), list(token_indices(example.form))
    for position, word in enumerate(example.words):
        if indices[position] is None and word == "?":
            indices[position] = 0
        elif indices[position] is None:
            head = indices[example.shape.parents[position]] or 0
            nearest = [(abs(n - head), n) for n, token in enumerate(tokens) if token == word]
            indices[position] = min(nearest)[1] if nearest else None
    return Stated(tokens, tuple([SILENT if n is None else range(n, n + 1) for n in indices]))


def _conllu(example: Example) -> Stated:
    from logic.corpus.notations.conllu import tokens_and_ids

    # `ids` has each position's ID, which is its token's index plus 1. An added root has 0.
    tokens, ids = tokens_and_ids(example.form)
    owners = sorted((position for position, id_ in enumerate(ids) if id_), key=ids.__getitem__)
    return Stated(tokens, tuple([range(max(id_ - 1, 0), id_) for id_ in ids]), tuple(owners))


def _brackets(example: Example) -> Stated:
    """The tokens are the leaves, other than traces. Each belongs to its own position."""
    inner = set(example.shape.parents)
    anchors, leaves = [], list[int]()
    for position, tag in enumerate(example.categories):
        if position in inner or tag == _TRACE:
            anchors.append(SILENT)
        else:
            anchors.append(range(len(leaves), len(leaves) + 1))
            leaves.append(position)
    return Stated(tuple([example.words[leaf] for leaf in leaves]), tuple(anchors), tuple(leaves))


class _OpenBracket(NamedTuple):
    is_slot: bool
    #: The position of the intent that it is, or that it is a slot of.
    intent: int
    tokens_before: int
    positions_before: int


def _top(example: Example) -> Stated | None:
    """In `[IN:GET_WEATHER rain [SL:DATE today ] ]`, the intent and the slot's value are positions.

    A slot's text spells its value, and other tokens belong to the intent around them. A form that
    omits part of its sentence states nothing.
    """
    pieces = example.form.replace("[", " [ ").replace("]", " ] ").split()
    tokens: list[str] = []
    anchors: list[range] = []
    owners: list[int] = []
    unclosed: list[_OpenBracket] = []
    remaining = iter(pieces)
    for piece in remaining:
        if piece == "[":
            is_slot = next(remaining).upper().startswith("SL:")
            intent = unclosed[-1].intent if is_slot else len(anchors)
            unclosed.append(_OpenBracket(is_slot, intent, len(tokens), len(anchors)))
            if not is_slot:
                anchors.append(SILENT)
        elif piece == "]":
            is_slot, _, start, positions_before = unclosed.pop()
            if is_slot and len(anchors) == positions_before:  # it holds no intent, so it is a value
                owners[start:] = [len(anchors)] * (len(tokens) - start)
                anchors.append(range(start, len(tokens)))
        else:
            tokens.append(piece)
            owners.append(unclosed[-1].intent)
    if example.sentence and "".join(example.sentence.split()).lower() != "".join(tokens).lower():
        return None
    return Stated(tuple(tokens), tuple(anchors), tuple(owners))


#: For each notation that states its tokens, the function that reads them from an example.
READERS: dict[str, Callable[[Example], Stated | None]] = {
    "cogs": _cogs,
    "conllu": _conllu,
    "brackets": _brackets,
    "top": _top,
}
