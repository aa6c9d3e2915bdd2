"""Which mention of a word goes with which of its positions, where it has several of either.

A *position* is a node of an example's tree, numbered in preorder, and a *mention* is the range of
tokens that spell a word in the sentence. The mention that a position gets is its *anchor*. A
position without one is *silent*.

The tree of "Emma said that Emma wanted to run" has Emma three times: as the agent of say, of want
and of run. So two mentions must serve three positions. The best choice leaves no word with
dependents silent, then breaks the fewest subtrees' spans, then gives a token to each word's
shallowest position, and then keeps words nearest to their parents. A silent position is a *copy* of
the anchored one that is fewest edges away, its *original*.

Here the positions are 0 say, 1 Emma, 2 want, 3 Emma, 4 run and 5 Emma. Each word has a `Claim`:

>>> parents = [-1, 0, 0, 2, 2, 4]
>>> emma = Claim(positions=(1, 3, 5), mentions=(range(0, 1), range(3, 4)))
>>> verbs = [Claim((0,), (range(1, 2),)), Claim((2,), (range(4, 5),)), Claim((4,), (range(6, 7),))]
>>> anchors = share_out(parents, [emma, *verbs])
>>> anchors[1], anchors[3], anchors[5] == SILENT
(range(0, 1), range(3, 4), True)
>>> copied_from(parents, anchors, [emma, *verbs])
[0, 1, 2, 3, 4, 3]
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, permutations
from typing import NamedTuple

from logic.corpus.alignment.places import SILENT, Anchors, path

#: The ways that are tried for one word. The likeliest come first.
_MOST_CHOICES = 60
#: In a larger tree, a word's mentions simply go to its positions in order.
_LARGEST_SEARCHED = 100


class Claim(NamedTuple):
    """The positions of one word, in preorder, and its mentions, in the sentence's order."""

    positions: tuple[int, ...]
    mentions: tuple[range, ...]


def share_out(parents: Sequence[int], claims: Sequence[Claim]) -> list[range]:
    """The anchor of each position. The words take turns to improve on the plain order."""
    anchors = [SILENT] * len(parents)
    for claim in claims:
        for position, mention in zip(claim.positions, claim.mentions, strict=False):
            anchors[position] = mention
    # The words that leave a choice: they have a mention, and several positions or mentions.
    repeated = [claim for claim in claims if len(claim.positions) * len(claim.mentions) > 1]
    if not repeated or len(parents) > _LARGEST_SEARCHED:
        return anchors
    cost = _cost(parents, anchors, repeated)
    for claim in repeated:
        # With a mention for each position, the plain order stands unless a span is broken.
        if len(claim.positions) == len(claim.mentions) and not cost.broken_spans:
            continue
        for choice in islice(_choices(claim), _MOST_CHOICES):
            trial = [choice.get(position, anchor) for position, anchor in enumerate(anchors)]
            if (trial_cost := _cost(parents, trial, repeated)) < cost:
                anchors, cost = trial, trial_cost
    return anchors


def copied_from(parents: Sequence[int], anchors: Anchors, claims: Sequence[Claim]) -> list[int]:
    """The original of each position: a silent subtree copies the nearest mentions of its words."""
    originals = list(range(len(parents)))
    subtree_has_tokens = [bool(anchor) for anchor in anchors]
    for position in reversed(range(1, len(parents))):  # children before their parents
        subtree_has_tokens[parents[position]] |= subtree_has_tokens[position]
    for claim in claims:
        mentioned = [position for position in claim.positions if anchors[position]]
        for position in claim.positions:
            if mentioned and not subtree_has_tokens[position]:
                distances = [len(path(parents, position, anchored)) for anchored in mentioned]
                originals[position] = mentioned[distances.index(min(distances))]
    return originals


def _choices(claim: Claim) -> Iterator[dict[int, range]]:
    """Each way to give a word's mentions to its positions. Those that keep the order come first."""
    size = min(len(claim.positions), len(claim.mentions))
    silent = dict.fromkeys(claim.positions, SILENT)
    for order in permutations(range(size)):
        for positions in combinations(claim.positions, size):
            for mentions in combinations(claim.mentions, size):
                reordered = [mentions[index] for index in order]
                yield silent | dict(zip(positions, reordered, strict=True))


class _Disorder(NamedTuple):
    """The cost of a choice. Less is better, and an earlier field outweighs all later ones."""

    #: The silent positions that have an anchored one below them.
    silent_heads: int
    #: The subtrees between whose words stands a word from outside.
    broken_spans: int
    #: The words that are silent at their shallowest position. A copy lies deeper than its original.
    shallow_copies: int
    #: The tokens from each word to its head, summed.
    arc_lengths: int


def _cost(parents: Sequence[int], anchors: Anchors, claims: Sequence[Claim]) -> _Disorder:
    # The anchored words are ranked 0, 1, 2… in the sentence's order, which skips function words.
    starts = sorted(anchor.start for anchor in anchors if anchor)
    rank_of = {start: rank for rank, start in enumerate(starts)}
    # The ranks of each position's word. The loop adds those of the rest of its subtree.
    ranks_below = [[rank_of[anchor.start]] if anchor else [] for anchor in anchors]
    silent_heads: set[int] = set()
    broken_spans = arc_lengths = 0
    for position in reversed(range(1, len(parents))):  # children before their parents
        parent, ranks = parents[position], ranks_below[position]
        if not ranks:
            continue
        if max(ranks) - min(ranks) >= len(ranks):  # as with 0, 1, 3, where 2 is from outside
            broken_spans += 1
        ranks_below[parent] += ranks
        if not anchors[parent]:
            silent_heads.add(parent)
        elif anchors[position]:
            arc_lengths += abs(anchors[position].start - anchors[parent].start)
    shallow_copies = _shallow_copies(parents, anchors, claims)
    return _Disorder(len(silent_heads), broken_spans, shallow_copies, arc_lengths)


def _shallow_copies(parents: Sequence[int], anchors: Anchors, claims: Sequence[Claim]) -> int:
    """How many words are silent at one of their shallowest positions."""
    depths = [0]
    for parent in parents[1:]:
        depths.append(depths[parent] + 1)
    words = 0
    for claim in claims:
        least_depth = min(depths[position] for position in claim.positions)
        shallowest = [position for position in claim.positions if depths[position] == least_depth]
        if not all(anchors[position] for position in shallowest):
            words += 1
    return words
