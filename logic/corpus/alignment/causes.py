"""What in a tree accounts for each function word of its sentence, as learned from a training set.

In "a cake was eaten by Emma .", the tokens "a", "was", "by" and "." spell no word of the tree. They
are *function words*. Each has a *cause* at some *position*, a node of the tree:

    "a"     cake is a noun without the mark `*` of a definite one      a `CategoryCause`
    "by"    eat has an edge `agent` to a child that stands after it    an `EdgeCause`
    "."     eat is the root                                            a `RootCause`

In a program, a word that no token spells may be a cause too: `loc_2` brings "in" (a `WordCause`).
`CauseScores` counts how well each cause goes with each token in training, and then scores the
positions of any row for one of its function words.

Positions are numbered in preorder. A position's *place* has its parent and the index of the token
that spells its word. If a tree has one node twice, one position is the *original*. The other is a
copy, which has no tokens of its own and so causes nothing.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from logic.corpus.alignment.places import Alignment, Place

#: The score of a position that has no cause for a token. It is not 0, so that it has a logarithm.
_NO_CAUSE = 1e-9
#: If tokens spell a category's words this often, its words do not count as causes one by one.
_NEARLY_ALWAYS = 0.95

#: The sides of a word on which a token may stand. A word that no token spells has no sides.
BEFORE, NO_SIDE, AFTER = -1, 0, 1


class CategoryCause(NamedTuple):
    category: str
    mark: str


class EdgeCause(NamedTuple):
    """An edge to a child. It is a cause at the parent, so "by" stays when "Emma" is cut out."""

    label: str
    #: The side of the parent's word on which the child's word stands.
    child_side: int


class WordCause(NamedTuple):
    word: str


class RootCause(NamedTuple):
    pass


#: These differ in the number or the types of their fields, so no two sorts are equal as tuples.
Cause = CategoryCause | EdgeCause | WordCause | RootCause

#: A cause, a function word of the same row, and the side of the cause's word on which that stands.
Meeting = tuple[Cause, str, int]


class RowOutline(NamedTuple):
    """A row without what does not bear on its function words. Many rows share one outline."""

    # These have an entry for each position.
    places: tuple[Place, ...]
    labels: tuple[str, ...]
    categories: tuple[str, ...]
    marks: tuple[str, ...]
    #: The word, or "" if it does not count as a cause.
    words: tuple[str, ...]
    #: For each token of the sentence: a function word in lower case, or "" if it spells a word.
    tokens: tuple[str, ...]

    def function_words(self) -> list[tuple[int, str]]:
        """Each function word, after its index in the sentence."""
        return [(index, token) for index, token in enumerate(self.tokens) if token]

    def causes(self) -> dict[int, set[Cause]]:
        """The causes at each position that is no copy."""
        causes: dict[int, set[Cause]] = {}
        for position, place in enumerate(self.places):
            if place.parent in causes:
                causes[place.parent].add(self.edge_to(position))
            if place.original == position:
                causes[position] = {CategoryCause(self.categories[position], self.marks[position])}
                if self.words[position]:
                    causes[position].add(WordCause(self.words[position]))
                if position == 0:
                    causes[position].add(RootCause())
        return causes

    def edge_to(self, child: int) -> EdgeCause:
        place = self.places[child]
        if place.token is None or place.original != child:
            return EdgeCause(self.labels[child], NO_SIDE)
        return EdgeCause(self.labels[child], _side(self.places[place.parent], place.token))


class CauseScores:
    """How well each cause goes with each function word in a training set."""

    def __init__(self, training: Sequence[Alignment]) -> None:
        self._spelled_categories = _spelled_categories(training)
        self._dice = _dice_coefficients(Counter(self.outline(row) for row in training))

    def outline(self, alignment: Alignment) -> RowOutline:
        example = alignment.example
        tokens = [token.lower() for token in alignment.tokens]
        if tokens:  # a form may state indices although its row has no sentence
            for place in alignment.places:
                for index in place.anchor:  # the tokens that spell its word
                    tokens[index] = ""
        words = [
            "" if category in self._spelled_categories else word
            for word, category in zip(example.words, example.categories, strict=True)
        ]
        marks = example.marks or ("",) * len(words)
        labels, categories = example.shape.labels, example.categories
        return RowOutline(alignment.places, labels, categories, marks, tuple(words), tuple(tokens))

    def of_function_words(self, outline: RowOutline) -> dict[int, list[float]]:
        """For the index of each function word, a score for each position: its best cause's."""
        places = outline.places
        node_causes = {
            position: [cause for cause in causes if not isinstance(cause, EdgeCause)]
            for position, causes in outline.causes().items()
        }
        edges = [
            (place.parent, child, outline.edge_to(child))
            for child, place in enumerate(places)
            if place.parent in node_causes
        ]
        scores_by_index = {}
        for index, token in outline.function_words():
            sides = [_side(place, index) for place in places]
            possible: dict[int, list[Cause]] = {
                position: list(causes) for position, causes in node_causes.items()
            }
            for parent, child, edge in edges:
                is_beyond_both_ends = sides[child] == sides[parent] != NO_SIDE
                if not is_beyond_both_ends:  # an edge's tokens lie between its two words
                    possible[parent].append(edge)
            scores = scores_by_index[index] = [_NO_CAUSE] * len(places)
            for position, causes in possible.items():
                side = sides[position]
                scores[position] += max(self._dice.get((cause, token, side), 0) for cause in causes)
        return scores_by_index


def _dice_coefficients(rows_by_outline: Mapping[RowOutline, int]) -> dict[Meeting, float]:
    """For each meeting: twice its count, over the count of its cause plus that of its token."""
    cause_counts: Counter[Cause] = Counter()
    token_counts: Counter[str] = Counter()
    meeting_counts: Counter[Meeting] = Counter()
    for outline, rows in rows_by_outline.items():
        function_words = outline.function_words()
        tokens_in_row = Counter(token for _, token in function_words)
        meetings_in_row: Counter[Meeting] = Counter()
        for position, causes in outline.causes().items():
            place = outline.places[position]
            tokens_with_sides = {(token, _side(place, index)) for index, token in function_words}
            for cause in causes:
                cause_counts[cause] += rows
                meetings_in_row.update([(cause, token, side) for token, side in tokens_with_sides])
        for token, count in tokens_in_row.items():
            token_counts[token] += rows * count
        # A cause cannot meet a token more often than the row has that token.
        for (cause, token, side), count in meetings_in_row.items():
            meeting_counts[cause, token, side] += rows * min(count, tokens_in_row[token])
    return {
        (cause, token, side): 2 * count / (cause_counts[cause] + token_counts[token])
        for (cause, token, side), count in meeting_counts.items()
    }


def _spelled_categories(training: Iterable[Alignment]) -> set[str]:
    """The categories whose words nearly always have a token."""
    spelled: dict[str, int] = defaultdict(int)
    total: dict[str, int] = defaultdict(int)
    alike_rows = Counter((row.example.categories, row.places) for row in training)
    for (categories, places), rows in alike_rows.items():
        for category, place in zip(categories, places, strict=True):
            total[category] += rows
            if place.token is not None:
                spelled[category] += rows
    return {category for category in total if spelled[category] >= _NEARLY_ALWAYS * total[category]}


def _side(place: Place, index: int) -> int:
    """The side of a place's word on which the token at an index stands."""
    if place.token is None:
        return NO_SIDE
    return BEFORE if index < place.token else AFTER
