"""Which node of a tree each function word of its sentence belongs to.

A *position* is a node of the tree, numbered in preorder, and its *anchor* is the range of tokens
that spell its word. The other tokens are *function words*, and each needs an *owner*: the position
that takes it along when a subtree is cut out of the sentence.

    a  [cake]  was  [eaten]  by  the  [cat]  .        eat ( theme = cake , agent = * cat )

`CauseScores` says how well each position suits each function word, going by the training set. The
function words between two anchors go to positions on the tree's path between those two, and in the
path's order. So "by the" may go to (eat, eat), (eat, cat) or (cat, cat), but not to (cat, eat). The
choice with the greatest product of scores wins, here (eat, cat).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import log
from typing import NamedTuple

from logic.corpus.alignment.causes import CauseScores, RowOutline
from logic.corpus.alignment.places import Alignment, Place, path
from logic.corpus.alignment.spans import Spans, spans_of
from logic.corpus.memo import Memo

#: A position takes a token against the path's order only if it suits it this many times better.
_OVERRULING_RATIO = 3


class FunctionWords:
    """Gives the function words of any row their owners, by what a training set shows."""

    def __init__(self, training: Sequence[Alignment]) -> None:
        self._scores = CauseScores(training)
        # An outline is a row with its content words blanked, so many rows share one result.
        self._spans_by_outline = Memo(self._find_spans)

    def spans(self, alignment: Alignment) -> Spans:
        """The owner of each token, and the subtrees that can then be cut out."""
        return self._spans_by_outline[self._scores.outline(alignment)]

    def _find_spans(self, outline: RowOutline) -> Spans:
        places = outline.places
        # Where a tree has one node twice, only the position that is the `original` owns tokens.
        anchored = [
            position
            for position, place in enumerate(places)
            if place.length and place.original == position
        ]
        anchored.sort(key=lambda position: places[position].anchor.start)
        owners = [0] * len(outline.tokens)
        if not anchored:  # the root owns every token, and so only the whole row is a cut
            return spans_of(places, owners)
        for position in anchored:
            for index in places[position].anchor:
                owners[index] = position
        scores_by_index = self._scores.of_function_words(outline)
        for indices, way in _runs(places, anchored, len(owners)):
            scores = [scores_by_index[index] for index in indices]
            in_order = _owners_along(way, scores)
            for index, owner, token_scores in zip(indices, in_order, scores, strict=True):
                best_score = max(token_scores)
                is_overruled = best_score > _OVERRULING_RATIO * token_scores[owner]
                owners[index] = token_scores.index(best_score) if is_overruled else owner
        return spans_of(places, owners)


def _runs(
    places: Sequence[Place], anchored: Sequence[int], token_count: int
) -> Iterator[tuple[range, list[int]]]:
    """Each run of function words, with the path between the positions to its left and right.

    `anchored` is in the sentence's order. At either end of the sentence, the path ends at the root.
    """
    parents = [place.parent for place in places]
    anchors = [(places[position].anchor, position) for position in anchored]
    start, end = (range(0), 0), (range(token_count, token_count), 0)
    for (left_anchor, left), (right_anchor, right) in pairwise([start, *anchors, end]):
        if between := range(left_anchor.stop, right_anchor.start):
            yield between, path(parents, left, right)


class _RunOwners(NamedTuple):
    """Owners for the first few tokens of a run."""

    log_score: float
    owners: tuple[int, ...]


def _owners_along(way: Sequence[int], scores: Sequence[Sequence[float]]) -> tuple[int, ...]:
    """The best owners for a run of tokens that never step back along a path (Viterbi's method).

    `scores` has, for each token, a score for each position. Below, the first token would prefer
    position 1 and the second position 0. That is against the order, so the first gives way.

    >>> _owners_along([0, 1], [[0.4, 0.5], [0.9, 0.1]])
    (0, 0)
    """
    # For each position of the path, the best choice in which it owns the latest token.
    ending_at = [_RunOwners(0.0, ())] * len(way)
    for token_scores in scores:
        best_so_far = ending_at[0]  # of those that end at this step of the path or before it
        for step, position in enumerate(way):
            if ending_at[step].log_score > best_so_far.log_score:
                best_so_far = ending_at[step]
            log_score = best_so_far.log_score + log(token_scores[position])
            ending_at[step] = _RunOwners(log_score, (*best_so_far.owners, position))
    return max(ending_at, key=lambda choice: choice.log_score).owners
