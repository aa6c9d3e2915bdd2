"""Aligning any example, of the training set or not, by what the training set shows.

An example is a sentence and a tree, whose nodes, in preorder, are its *positions*. To align it is
to give each position a *place*: its *anchor*, the tokens that spell its word, and its *original*,
the position that it repeats if one node stands in two places.

Some notations *state* the anchors, as COGS does with `x _ 3`. For the others they are *learned*: a
glossary finds each word's *mentions* in the sentence, and those are shared among its positions.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from logic.corpus.alignment.mentions import Glossary, tokenize
from logic.corpus.alignment.places import Alignment, Place, places_of
from logic.corpus.alignment.repeats import Claim, copied_from, share_out
from logic.corpus.alignment.spans import FunctionWords, Spans, spans_of, tied_positions
from logic.corpus.alignment.stated import READERS, Stated
from logic.corpus.example import VARIABLE, Example, Shape
from logic.corpus.memo import Memo
from logic.corpus.notations import properties


class Aligner:
    """Aligns the examples of one notation. It learns from `training` only when it first must."""

    def __init__(self, training: Sequence[Example], notation: str) -> None:
        self._training = training
        self._read_stated = READERS.get(notation)
        about = properties(notation)
        # True also of the notations that have COGS's addresses, such as ReCOGS.
        self._is_cogs = "cogs" in (notation, about.addresses_of)
        self._forms_are_sentences = about.is_sentence
        # In a program, two equal constants are no more one thing than two equal numbers are.
        self._may_have_copies = not about.is_program and about.compared_as != "slots"

    def align(self, example: Example) -> Alignment:
        """The place of each position. With no sentence, tokens are only those that are stated."""
        stated = self._stated(example)
        if stated is None:
            return self._learned(example)
        # Indexing calls `_stated_places`, once for each distinct key.
        places = _STATED_PLACES[example.shape.parents, example.shape.nodes, stated.anchors]
        doubtful = _NO_WORDS
        # A word is doubtful if the sentence has it once more, outside the anchors.
        if stated.owners is None:
            mentions = {place.token for place in places}
            others = (token for index, token in enumerate(stated.tokens) if index not in mentions)
            doubtful = frozenset(others).intersection(example.words)
        return Alignment(example, stated.tokens, places, doubtful)

    def spans(self, alignment: Alignment) -> Spans:
        """The owner of each token, and the subtrees that can be cut out."""
        if not alignment.tokens:
            # With no sentence, any subtree can be cut that would not part a copy from its original.
            tied = tied_positions(alignment.places)
            positions = range(len(alignment.places))
            return Spans((), tuple([None if n in tied else range(0) for n in positions]))
        stated = None if self._is_cogs else self._stated(alignment.example)
        if stated and stated.owners:
            return spans_of(alignment.places, stated.owners)
        return self._function_words.spans(alignment)

    @cached_property
    def training(self) -> list[Alignment]:
        """The alignment of each training example."""
        return [self.align(example) for example in self._training]

    @cached_property
    def _glossary(self) -> Glossary:
        return Glossary(self._training)

    @cached_property
    def _function_words(self) -> FunctionWords:
        return FunctionWords(self.training)

    def _stated(self, example: Example) -> Stated | None:
        return self._read_stated(example) if self._read_stated and example.form else None

    def _learned(self, example: Example) -> Alignment:
        words, nodes = example.words, example.shape.nodes
        tokens = tokenize(example.form if self._forms_are_sentences else example.sentence)
        mentions = self._glossary.mentions(words, tokens) if tokens else {}
        if self._is_cogs and tokens and "?" in words:
            mentions["?"] = [range(1)]  # it stands for the first token, "who" or "what"

        # The positions that want a mention. A shared node wants one only at its first position.
        positions: dict[str, list[int]] = {word: [] for word in mentions}
        for position, word in enumerate(words):
            if word in positions and (not nodes or nodes[position] in (position, -1)):
                positions[word].append(position)
        claims = [
            (tuple(positions[word]), tuple(sorted([(m.start, m.stop) for m in mentions[word]])))
            for word in mentions
        ]
        doubtful = [word for word in mentions if len(mentions[word]) > len(positions[word])]
        if VARIABLE in words and example.marks:
            nodes = _variables_as_nodes(example)
        sharing = _Sharing(example.shape, nodes, tuple(claims), self._may_have_copies)
        places = _LEARNED_PLACES[sharing]  # `_learned_places`, remembered
        return Alignment(example, tokens, places, frozenset(doubtful) or _NO_WORDS)


_NO_WORDS: frozenset[str] = frozenset()


class _Sharing(NamedTuple):
    """All that decides an example's places. It names no word, so that many examples share it."""

    shape: Shape
    #: For each position, the first that is the same node, or -1 for a constant. Empty if unknown.
    nodes: tuple[int, ...]
    #: For each word that is mentioned: its positions, and the start and stop of each mention.
    claims: tuple[tuple[tuple[int, ...], tuple[tuple[int, int], ...]], ...]
    may_have_copies: bool


def _learned_places(sharing: _Sharing) -> tuple[Place, ...]:
    parents = sharing.shape.parents
    claims = [
        Claim(positions, tuple([range(*mention) for mention in mentions]))
        for positions, mentions in sharing.claims
    ]
    anchors = share_out(parents, claims)
    if sharing.nodes:
        originals = [n if first < 0 else first for n, first in enumerate(sharing.nodes)]
    elif sharing.may_have_copies:
        originals = copied_from(parents, anchors, claims)
    else:
        originals = list(range(len(parents)))
    return places_of(parents, anchors, originals)


def _stated_places(
    tree: tuple[tuple[int, ...], tuple[int, ...], tuple[range, ...]],
) -> tuple[Place, ...]:
    """Two positions are one node if the form says so, or if they are one mention of a name."""
    parents, nodes, anchors = tree
    first_with_anchor: dict[range, int] = {}
    originals = []
    for position, anchor in enumerate(anchors):
        if nodes and nodes[position] >= 0:
            originals.append(nodes[position])
        else:
            originals.append(first_with_anchor.setdefault(anchor, position) if anchor else position)
    return places_of(parents, anchors, originals)


def _variables_as_nodes(example: Example) -> tuple[int, ...]:
    """For each position, the first with the same variable, which its mark names, or itself."""
    first_with_mark: dict[str, int] = {}
    return tuple(
        first_with_mark.setdefault(mark, position) if word == VARIABLE else position
        for position, (word, mark) in enumerate(zip(example.words, example.marks, strict=True))
    )


_LEARNED_PLACES = Memo(_learned_places, size=20_000)
_STATED_PLACES = Memo(_stated_places, size=20_000)
