"""What `augment` may change in programs, such as `population_1(cityid('austin', _))`, SQL and TOP.

A *swap* replaces a word of a training row. In a program, only *values* are swapped: leaves that the
sentence spells. A *graft* replaces a subtree, and training must show that the new subtree's *face*,
what it looks like from outside, fits the *context* of the hole.

In a program a word is its own type: `cityid` takes cities, and `population_1` gives numbers. So a
subtree's face is its top word, and its context is the function that it is an argument of. The
*seams*, where the parts of a new sentence join, must look like something in training too. In
that check, a value's tokens are replaced by its *mask*, so that any state counts as any other.

A *position* is a node of a tree, numbered in preorder. Its *place* has its parent and its tokens.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

from logic.analysis.augment.drafts import Draft
from logic.analysis.augment.families.family import NotationFamily
from logic.analysis.augment.families.occurrences import Occurrence, Setting, token_before
from logic.analysis.augment.families.splicing import EXTENTS, spliced
from logic.analysis.augment.rows import AlignedRow, branches
from logic.corpus import Example
from logic.corpus.alignment import Alignment

#: A comparison has few operands. In a longer list, the siblings say nothing of a value's type.
_MOST_OPERANDS = 4


class Programs(NotationFamily):
    # A graft's form is spliced from the old texts, so its words must stay as they are.
    varies_grafts = False

    def occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        """Only values are swapped, and only those whose positions are all in one context.

        So "the biggest city in texas" changes each `state_name = 'texas'`, but "more than 1 pet"
        leaves `pets > 1 … LIMIT 1` alone.
        """
        example = alignment.example
        for occurrence in self.literal_occurrences(_with_mentions_shared(alignment)):
            if occurrence.setting.dependents:  # a function
                continue
            contexts = {context_of_word(example, position) for position in occurrence.positions}
            if len(contexts) == 1:
                yield occurrence._replace(context=contexts.pop())

    def contexts_of_words(self) -> set[tuple[Hashable, str]]:
        """Each context of training, with each word that stands in it."""
        return {
            (context_of_word(example, position), word)
            for example in self.corpus.examples
            for position, word in enumerate(example.words)
        }

    @property
    def why_no_grafts(self) -> str | None:
        """Grafts are possible in the notations whose text can be spliced."""
        return None if self.notation in EXTENTS else super().why_no_grafts

    def head(self, row: AlignedRow, position: int) -> str:
        """What stands for a word when trees are compared: a value's category, or else the word."""
        is_value = not row.children[position] and row.places[position].token is not None
        return row.example.categories[position] if is_value else row.example.words[position]

    def face(self, row: AlignedRow, top: int) -> Hashable:
        return row.example.words[top]

    def context(self, row: AlignedRow, hole: int) -> Hashable:
        return context_of_word(row.example, hole)

    def has_unsure_seams(self, row: AlignedRow) -> bool:
        """A program's sentence is only loosely aligned, so its seams are always checked."""
        return bool(row.tokens)

    def masked_tokens(self, row: AlignedRow) -> list[str]:
        """Each token with the head of its node: the "of" of `loc_2` is not that of `state`."""
        owners = [self.head(row, owner) for owner in row.owners]
        tokens = zip(super().masked_tokens(row), owners, strict=True)
        return [f"{token} {owner}" if token else "" for token, owner in tokens]

    def mask(self, row: AlignedRow, position: int) -> str | None:
        """A value is seen as its function: "texas" as `stateid`."""
        if row.children[position]:
            return None
        return row.example.words[row.places[position].parent]

    def form(self, draft: Draft) -> str:
        """The text of a graft, from the `chain` of old subtrees that it nests."""
        return spliced(draft.chain, self.notation)


class Sql(Programs):
    """Only strings and numbers are swapped. Another column might not be in the row's database."""

    def occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        for occurrence in super().occurrences(alignment):
            if occurrence.setting.category in ("string", "number"):
                yield occurrence


class Slots(Programs):
    """TOP. A value must suit the token before it, as "7 am" suits "at" and "tomorrow" does not."""

    words_are_tokens = True  # the form holds the sentence, so no token may change on its own
    most_swaps_in_a_row = 3

    def occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        for occurrence in super().occurrences(alignment):
            before = token_before(alignment, occurrence.positions[0])
            setting = Setting(occurrence.setting.category, dependents=(), inflection=before)
            yield occurrence._replace(setting=setting)

    def inner_tokens(self, alignment: Alignment) -> Sequence[str]:
        """The first token keeps its capital when it moves inside a sentence."""
        return alignment.tokens

    def is_capitalised(self, alignment: Alignment) -> bool:
        """A token gets no capital when it moves to the start."""
        return False

    def face(self, row: AlignedRow, top: int) -> Hashable:
        """All values look alike from outside, and an intent is its own name."""
        return self.head(row, top)

    def mask(self, row: AlignedRow, position: int) -> str | None:
        """A value is seen as the name of its slot."""
        return row.example.shape.labels[position]


def context_of_word(example: Example, position: int) -> tuple[str, ...]:
    """The parent's word and the label. A value has the words beside it too, such as its column.

    >>> from logic.corpus import parse_form
    >>> context_of_word(parse_form("equal(max(age), 40)", "functional"), 1)
    ('equal', '1')
    """
    shape = example.shape
    parent = shape.parents[position]
    if parent < 0:
        return ()
    # A subtree has the positions from its top to before `ends[top]`.
    children, ends = branches(shape.parents)
    if children[position] or len(children[parent]) > _MOST_OPERANDS:
        return example.words[parent], shape.labels[position]
    beside: list[str] = []
    for sibling in children[parent]:
        is_short = ends[sibling] - sibling <= 2  # a column, or a function of one
        is_fellow_value = example.categories[sibling] == example.categories[position]
        if is_short and not is_fellow_value:
            beside += example.words[sibling : ends[sibling]]
    return example.words[parent], shape.labels[position], *beside


def _with_mentions_shared(alignment: Alignment) -> Alignment:
    """An alignment in which a position without tokens has those of another with its word.

    A query may have 'texas' twice although its question says it once.
    """
    positions = list(zip(alignment.example.words, alignment.places, strict=True))
    mentioned = {word: place for word, place in positions if place.length}
    places = [place if place.length else mentioned.get(word, place) for word, place in positions]
    return alignment._replace(places=tuple(places))
