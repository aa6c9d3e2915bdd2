"""Aligning an example whose form does not say which tokens spell its words.

A *position* is a node of the example's tree, numbered in preorder. Aligning gives each a *place*:
its *anchor*, the tokens that spell its word, and its *original*, the position that it repeats if
one node stands in two places. Take "Bo wanted to run", with this tree:

    0 want ( agent = 1 Bo , xcomp = 2 run ( agent = 3 Bo ) )

1. A glossary, learned from training, finds each word's *mentions*: Bo is token 0, want is token 1.
2. A word's positions and mentions are its *claim*. Bo's has positions 1 and 3, and one mention.
3. `share_out` gives the mention to position 1. That leaves position 3 as a copy, with original 1.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from operator import attrgetter

from logic.corpus.alignment.mentions import Glossary, Mentions, tokenize
from logic.corpus.alignment.places import NO_WORDS, Alignment, Place, places_of
from logic.corpus.alignment.repeats import Claim, copied_from, share_out
from logic.corpus.example import VARIABLE, Example
from logic.corpus.notations import properties


class LearnedAligner:
    """Aligns the examples of one notation by the glossary of a training set."""

    def __init__(self, training: Sequence[Example], notation: str) -> None:
        self._training = training
        about = properties(notation)
        # True also of the notations that have COGS's addresses, such as ReCOGS.
        self._is_cogs = "cogs" in (notation, about.addresses_of)
        self._forms_are_sentences = about.is_sentence  # as SCAN's commands are
        # In a program, two equal constants are no more one thing than two equal numbers are.
        self._may_have_copies = not about.is_program and about.compared_as != "slots"

    def align(self, example: Example) -> Alignment:
        tokens = tokenize(example.form if self._forms_are_sentences else example.sentence)
        mentions = self._glossary.mentions(example.words, tokens) if tokens else {}
        if self._is_cogs and tokens and "?" in example.words:
            mentions["?"] = [range(1)]  # it stands for the first token, "who" or "what"
        claims = _claims(example, mentions)
        doubtful = frozenset(
            word for word, claim in claims.items() if len(claim.mentions) > len(claim.positions)
        )
        originals = _stated_originals(example)
        if originals is None and not self._may_have_copies:
            originals = tuple(range(len(example.words)))
        places = _places(example.shape.parents, tuple(claims.values()), originals)
        return Alignment(example, tokens, places, doubtful or NO_WORDS)

    @cached_property
    def _glossary(self) -> Glossary:
        return Glossary(self._training)


def _claims(example: Example, mentions: Mentions) -> dict[str, Claim]:
    """The claim of each mentioned word. A position that the form states to be a copy wants none."""
    nodes = example.shape.nodes  # of a graph: each position's original, or -1 for a constant
    positions: dict[str, list[int]] = {word: [] for word in mentions}
    for position, word in enumerate(example.words):
        is_copy = bool(nodes) and nodes[position] not in (position, -1)
        if word in positions and not is_copy:
            positions[word].append(position)
    return {
        word: Claim(tuple(positions[word]), tuple(sorted(ranges, key=attrgetter("start"))))
        for word, ranges in mentions.items()
    }


def _stated_originals(example: Example) -> tuple[int, ...] | None:
    """Each position's original, if the form says which are one variable or one node of a graph."""
    if VARIABLE not in example.words or not example.marks:
        nodes = example.shape.nodes  # empty for a tree, and with -1 for a graph's constant
        originals = [position if first < 0 else first for position, first in enumerate(nodes)]
        return tuple(originals) or None
    # All variables have one word, and the mark tells them apart.
    first_with_mark: dict[str, int] = {}
    return tuple(
        first_with_mark.setdefault(mark, position) if word == VARIABLE else position
        for position, (word, mark) in enumerate(zip(example.words, example.marks, strict=True))
    )


@lru_cache(maxsize=20_000)  # the arguments name no word, so many examples share them
def _places(
    parents: tuple[int, ...], claims: tuple[Claim, ...], originals: tuple[int, ...] | None
) -> tuple[Place, ...]:
    """The places of a tree. Without `originals`, they are guessed from the anchors."""
    anchors = share_out(parents, claims)
    return places_of(parents, anchors, originals or copied_from(parents, anchors, claims))
