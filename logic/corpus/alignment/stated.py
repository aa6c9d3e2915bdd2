"""Aligning the notations that state their tokens: COGS's indices, CoNLL-U, brackets and TOP.

A *position* is a node of an example's tree, numbered in preorder. Each reader below finds the
example's tokens, and an *anchor* for each position: the range of tokens that spell its word. The
anchor is `SILENT`, or empty, if none do. From the anchors follow the positions' *places*, which
also say whether a position only repeats another, its *original*.

>>> from logic.corpus import parse_form
>>> stated = READERS["top"](parse_form("[IN:GET_WEATHER rain [SL:DATE next week ] ]", "top"))
>>> stated.alignment.tokens, [place.anchor for place in stated.alignment.places], stated.owners
(('rain', 'next', 'week'), [range(0, 0), range(1, 3)], (0, 1, 1))
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from logic.corpus.alignment.mentions import tokenize
from logic.corpus.alignment.places import NO_WORDS, SILENT, Alignment, Place, places_of
from logic.corpus.example import Example
from logic.corpus.notations import cogs

#: The tag of a trace in the Penn Treebank. A trace is a leaf, but no token.
_TRACE = "-NONE-"


class Stated(NamedTuple):
    """What a form says of its sentence."""

    alignment: Alignment
    #: The position that each token belongs to, if the notation says that too.
    owners: tuple[int, ...] | None = None


def _cogs(example: Example) -> Stated | None:
    """`x _ 3` is token 3, and `?` is token 0. A name is its occurrence nearest to its head.

    A form states nothing if its numbers are evidently not those of its words' tokens.
    """
    tokens, indices = _cogs_tokens(example.sentence), cogs.token_indices(example.form)
    for position, word in enumerate(example.words):
        if indices[position] is None:
            head = indices[example.shape.parents[position]] or 0
            indices[position] = 0 if word == "?" else _nearest(word, tokens, head)
    last_index = max(filter(None, indices), default=0)
    if tokens and last_index >= len(tokens):
        return None
    # The words that the sentence has at some index that no position states.
    other_tokens = [token for index, token in enumerate(tokens) if index not in indices]
    doubtful = frozenset(other_tokens).intersection(example.words) or NO_WORDS
    places = _cogs_places(example.shape.parents, example.shape.nodes, tuple(indices))
    alignment = Alignment(example, tokens, places, doubtful)
    if doubtful and _is_misnumbered(alignment):
        return None
    return Stated(alignment)


def _is_misnumbered(alignment: Alignment) -> bool:
    """Whether the sentence spells some word, but at none of the indices that the form gives it."""
    confirmed = {
        word
        for position, word in enumerate(alignment.example.words)
        if word == "?" or "".join(alignment.spelling(position)).lower() == word.lower()
    }
    return not alignment.doubtful <= confirmed


def _cogs_tokens(sentence: str) -> tuple[str, ...]:
    """COGS counts what stands between spaces, so "Mr." is one token of "Mr. Bo slept ."."""
    tokens = tuple(sentence.split())
    has_attached_stop = bool(tokens) and len(tokens[-1]) > 1 and not tokens[-1][-1].isalnum()
    return tokenize(sentence) if has_attached_stop else tokens


def _nearest(name: str, tokens: Sequence[str], head: int) -> int | None:
    """The index of the name's token that is nearest to the token at `head`, if it has any."""
    indices = [index for index, token in enumerate(tokens) if token == name]
    if len(indices) == 1:
        return indices[0]
    return min(indices, key=lambda index: abs(index - head), default=None)


def _conllu(example: Example) -> Stated:
    from logic.corpus.notations import conllu  # only now, since it loads a library

    # `ids` has each position's ID, which counts the tokens from 1. An added root has the ID 0.
    tokens, ids = conllu.tokens_and_ids(example.form)
    anchors = [range(id_ - 1, id_) if id_ else SILENT for id_ in ids]
    with_tokens = [position for position, id_ in enumerate(ids) if id_]
    owners = sorted(with_tokens, key=lambda position: ids[position])
    return _with_owners(example, tokens, anchors, owners)


def _brackets(example: Example) -> Stated:
    """The tokens are the leaves, other than traces. Each belongs to its own position."""
    with_children = set(example.shape.parents)
    anchors: list[range] = []
    leaves: list[int] = []
    for position, tag in enumerate(example.categories):
        if position in with_children or tag == _TRACE:
            anchors.append(SILENT)
        else:
            anchors.append(range(len(leaves), len(leaves) + 1))
            leaves.append(position)
    return _with_owners(example, [example.words[leaf] for leaf in leaves], anchors, leaves)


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
    pieces = iter(example.form.replace("[", " [ ").replace("]", " ] ").split())
    tokens: list[str] = []
    owners: list[int] = []
    anchors: list[range] = []  # one for each position so far
    unclosed: list[_OpenBracket] = []
    for piece in pieces:
        next_position = len(anchors)
        if piece == "[":
            is_slot = next(pieces).upper().startswith("SL:")
            intent = unclosed[-1].intent if is_slot else next_position
            unclosed.append(_OpenBracket(is_slot, intent, len(tokens), next_position))
            if not is_slot:
                anchors.append(SILENT)
        elif piece == "]":
            bracket = unclosed.pop()
            holds_an_intent = next_position > bracket.positions_before
            if bracket.is_slot and not holds_an_intent:  # so its text is a value
                value = range(bracket.tokens_before, len(tokens))
                owners[value.start :] = [next_position] * len(value)
                anchors.append(value)
        else:
            tokens.append(piece)
            owners.append(unclosed[-1].intent)
    if example.sentence and "".join(example.sentence.split()).lower() != "".join(tokens).lower():
        return None
    return _with_owners(example, tokens, anchors, owners)


def _with_owners(
    example: Example, tokens: Sequence[str], anchors: Sequence[range], owners: Sequence[int]
) -> Stated:
    places = _places(example.shape.parents, example.shape.nodes, tuple(anchors))
    return Stated(Alignment(example, tuple(tokens), places), tuple(owners))


@lru_cache(maxsize=20_000)
def _cogs_places(
    parents: tuple[int, ...], shared: tuple[int, ...], indices: tuple[int | None, ...]
) -> tuple[Place, ...]:
    anchors = [SILENT if index is None else range(index, index + 1) for index in indices]
    return _places(parents, shared, tuple(anchors))


@lru_cache(maxsize=20_000)
def _places(
    parents: tuple[int, ...], shared: tuple[int, ...], anchors: tuple[range, ...]
) -> tuple[Place, ...]:
    """Two positions are one node if the form says so, or if they are one mention of a name.

    `shared` is the tree's `Shape.nodes`: for each position of a graph, the first that is the same
    node, or -1 for a constant such as a name. It is empty if the notation shares no nodes.
    """
    first_with_anchor: dict[range, int] = {}
    originals = []
    for position, anchor in enumerate(anchors):
        if shared and shared[position] >= 0:
            originals.append(shared[position])
        elif anchor:
            originals.append(first_with_anchor.setdefault(anchor, position))
        else:
            originals.append(position)
    return places_of(parents, anchors, originals)


#: For each notation that states its tokens, the function that reads them from an example.
READERS: dict[str, Callable[[Example], Stated | None]] = {
    "cogs": _cogs,
    "conllu": _conllu,
    "brackets": _brackets,
    "top": _top,
}
