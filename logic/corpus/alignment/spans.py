"""Which node each function word belongs to, and so where a subtree can be cut from its sentence.

In "a cake was eaten by Emma", the tokens "a", "was" and "by" spell no word of the tree. Each has a
cause: a node's category with its mark ("a"), an edge to a child ("by"), being the root (the full
stop), or a node's word. Training shows how well each cause goes with each token, by Dice's
coefficient. The tokens between two anchored words then go, in order, to the nodes on the tree's
path between those words. An edge's tokens go to the parent, so "by" stays when "Emma" is cut out.

A *position* is a node of the tree, in preorder. Its *place* has its *anchor*, the tokens that spell
its word, and its *original*, which is another position if it is only a copy. A *mark* is what the
form says beyond a word, such as the `*` of a definite noun.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import log
from typing import NamedTuple

from logic.corpus.alignment.places import Alignment, Place, path
from logic.corpus.memo import Memo

#: A node off the path takes a token only if it suits the token this many times better.
_PULL = 3
#: The score of a node that has no cause to give off a token. A score's logarithm must exist.
_NO_CAUSE = 1e-9
#: If a category's words are anchored this often, its words do not count as causes one by one.
_NEARLY_ALWAYS = 0.95

BEFORE, NOWHERE, AFTER = -1, 0, 1

#: What may give off a function word: ("mark", category, mark), ("word", word), ("root",), or
#: ("edge", label, the side on which the child stands).
Cause = tuple[str | int, ...]


class Spans(NamedTuple):
    #: For each token, the position that it belongs to.
    owners: tuple[int, ...]
    #: For each position, the tokens of its subtree if that can be cut out, or else None.
    cuts: tuple[range | None, ...]


class _Outline(NamedTuple):
    """An aligned row without what does not bear on its function words. Many rows share one."""

    places: tuple[Place, ...]
    labels: tuple[str, ...]
    categories: tuple[str, ...]
    marks: tuple[str, ...]
    #: Each position's word, or "" if it is no cause.
    words: tuple[str, ...]
    #: Each token in lower case, or "" if it spells a word.
    tokens: tuple[str, ...]


class FunctionWords:
    """How well each cause goes with each token, on each side of the word that owns the token."""

    def __init__(self, training: Sequence[Alignment]) -> None:
        self._anchored_categories = anchored_categories(training)
        # How often training has each cause, each token, and each (cause, token, side of the word).
        uses: Counter[Cause] = Counter()
        occurrences: Counter[str] = Counter()
        together: Counter[tuple[Cause, str, int]] = Counter()
        for outline, rows in Counter(map(self._outline, training)).items():
            free = [(index, token) for index, token in enumerate(outline.tokens) if token]
            in_row = Counter(token for _, token in free)
            meetings: Counter[tuple[Cause, str, int]] = Counter()
            for position, causes in _causes(outline).items():
                place = outline.places[position]
                sided = {(token, _side(place, index)) for index, token in free}
                for cause in causes:
                    uses[cause] += rows
                    meetings.update([(cause, token, side) for token, side in sided])
            for token, count in in_row.items():
                occurrences[token] += rows * count
            # A cause cannot meet a token more often than the row has that token.
            for (cause, token, side), count in meetings.items():
                together[cause, token, side] += rows * min(count, in_row[token])
        self._dice = {
            (cause, token, side): 2 * count / (uses[cause] + occurrences[token])
            for (cause, token, side), count in together.items()
        }
        self._spans = Memo(self._find_spans)

    def spans(self, alignment: Alignment) -> Spans:
        return self._spans[self._outline(alignment)]

    def _outline(self, alignment: Alignment) -> _Outline:
        example, tokens = alignment.example, [token.lower() for token in alignment.tokens]
        for place in alignment.places:
            for index in place.anchor:
                if index < len(tokens):
                    tokens[index] = ""
        words = [
            "" if category in self._anchored_categories else word
            for word, category in zip(example.words, example.categories, strict=True)
        ]
        marks = example.marks or ("",) * len(words)
        labels, categories = example.shape.labels, example.categories
        return _Outline(alignment.places, labels, categories, marks, tuple(words), tuple(tokens))

    def _find_spans(self, outline: _Outline) -> Spans:
        places, causes = outline.places, _causes(outline)
        parents = [place.parent for place in places]
        owners = [0] * len(outline.tokens)
        # (first token, position) of the words that have tokens, in the sentence's order.
        anchored = sorted(
            (places[node].anchor.start, node) for node in causes if places[node].anchor
        )
        # With no anchor, or one beyond the sentence, only the whole row is a cut.
        if not anchored or anchored[-1][0] >= len(owners):
            return Spans(tuple(owners), (range(len(owners)), *[None] * (len(places) - 1)))
        for _, node in anchored:
            for index in places[node].anchor:
                owners[index] = node

        # The tokens between each two anchored words. None is an end of the sentence.
        for left, right in pairwise([None, *(node for _, node in anchored), None]):
            start = 0 if left is None else places[left].anchor.stop
            stop = len(owners) if right is None else places[right].anchor.start
            if start >= stop:
                continue
            # The edges of the sentence count as standing above the root.
            way = path(parents, left or 0, right or 0)
            scores = [self._scores(outline, causes, index) for index in range(start, stop)]
            for index, owner in enumerate(_in_order(way, scores), start):
                token_scores = scores[index - start]
                rival = token_scores.index(max(token_scores))
                is_pulled = token_scores[rival] > _PULL * token_scores[owner]
                owners[index] = rival if is_pulled else owner
        return spans_of(places, owners)

    def _scores(self, outline: _Outline, causes: dict[int, set[Cause]], index: int) -> list[float]:
        """How well each position suits the token at an index."""
        places, token = outline.places, outline.tokens[index]
        possible = {node: {c for c in causes[node] if c[0] != "edge"} for node in causes}
        for child, place in enumerate(places):
            # An edge's tokens lie between its two ends, so not on the same side of both.
            if (
                place.parent in causes
                and _side(place, index) * _side(places[place.parent], index) < 1
            ):
                possible[place.parent].add(_edge(outline, child))
        scores = [_NO_CAUSE] * len(places)
        for node, node_causes in possible.items():
            side = _side(places[node], index)
            scores[node] += max(self._dice.get((cause, token, side), 0) for cause in node_causes)
        return scores


def spans_of(places: Sequence[Place], owners: Sequence[int]) -> Spans:
    """Where a tree can be cut, once every token has an owner.

    A subtree can be cut out if it has an anchored word and its tokens are contiguous. No cut may
    part a copy from its original, but the original may be cut out, and the copy then follows it.
    """
    parents = [place.parent for place in places]
    # The tokens of each position. Going backwards, the loop adds those of its subtree.
    indices: list[list[int]] = [[] for _ in places]
    for index, owner in enumerate(owners):
        indices[owner].append(index)
    is_anchored = [bool(place.length) and place.original == n for n, place in enumerate(places)]
    cuts: list[range | None] = [range(len(owners)), *[None] * (len(places) - 1)]
    for position in range(len(places) - 1, 0, -1):
        below = indices[position]
        if is_anchored[position] and below and max(below) - min(below) < len(below):
            cuts[position] = range(min(below), max(below) + 1)
        indices[parents[position]] += below
        is_anchored[parents[position]] |= is_anchored[position]
    for position in tied_positions(places):
        cuts[position] = None
    return Spans(tuple(owners), tuple(cuts))


def tied_positions(places: Sequence[Place]) -> set[int]:
    """The copies, and the positions where a cut would part a copy from its original."""
    parents, tied = [place.parent for place in places], set()
    for position, place in enumerate(places):
        if place.original != position:
            tied.add(position)
            if places[place.parent].original == place.parent:  # or else it follows its parent
                way = path(parents, position, place.original)
                tied.update(set(way) - {min(way), place.original})  # the least is their ancestor
    return tied


def anchored_categories(alignments: Iterable[Alignment]) -> set[str]:
    """The categories whose words nearly always have a token."""
    tallies: dict[str, Counter[bool]] = defaultdict(Counter)
    kinds = Counter((row.example.categories, row.places) for row in alignments)
    for (categories, places), rows in kinds.items():
        for category, place in zip(categories, places, strict=True):
            tallies[category][place.token is not None] += rows
    return {
        name for name, tally in tallies.items() if tally[True] >= _NEARLY_ALWAYS * tally.total()
    }


def _causes(outline: _Outline) -> dict[int, set[Cause]]:
    """What may give off a function word at each position but the copies, which have no tokens."""
    causes: dict[int, set[Cause]] = {}
    for position, place in enumerate(outline.places):
        if place.parent in causes:
            causes[place.parent].add(_edge(outline, position))
        if place.original == position:
            causes[position] = {("mark", outline.categories[position], outline.marks[position])}
            if outline.words[position]:
                causes[position].add(("word", outline.words[position]))
            if position == 0:
                causes[position].add(("root",))
    return causes


def _edge(outline: _Outline, child: int) -> Cause:
    """The cause that the edge to a child is: its label, and the side on which the child stands."""
    place = outline.places[child]
    if place.token is None or place.original != child:
        return "edge", outline.labels[child], NOWHERE
    return "edge", outline.labels[child], _side(outline.places[place.parent], place.token)


def _side(place: Place, index: int) -> int:
    """Whether the token at an index stands before or after a place's word."""
    if place.token is None:
        return NOWHERE
    return BEFORE if index < place.token else AFTER


def _in_order(way: Sequence[int], scores: Sequence[Sequence[float]]) -> list[int]:
    """The best owner for each of some adjacent tokens, such that the owners follow a path."""
    # For each node of the path: the best total and owners so far, if it owns the latest token.
    best: list[tuple[float, list[int]]] = [(0.0, [])] * len(way)
    for token_scores in scores:
        earlier, extended = best[0], []
        for node, candidate in zip(way, best, strict=True):
            if candidate[0] > earlier[0]:
                earlier = candidate
            extended.append((earlier[0] + log(token_scores[node]), [*earlier[1], node]))
        best = extended
    return max(best, key=lambda choice: choice[0])[1]
