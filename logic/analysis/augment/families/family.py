"""What swapping and grafting ask about a notation, with the most general answers.

A *swap* makes a new row by replacing one word of a training row, and a *graft* by replacing a
subtree, which leaves a *hole*. A *position* is a node of a tree, numbered in preorder. An
*alignment* gives each position a *place*: the tokens that spell its word, and its *original* if it
is only a copy of another position. The indices of those tokens are the place's *anchor*. A copy of
one of its own ancestors, as in a relative clause, is a *gap*. *Function words* are the tokens that
spell no word. A position's *address* is the path of edge labels to it, such as `theme.nmod_in`.

Some notations say more at a position than its word: a *mark*, such as `*` for a definite noun, or
*attributes*, which are (key, value) pairs such as ("Number", "Sing"). In the others, an example's
`marks` and `attributes` are empty.

For swaps: which words of a row can be replaced (`occurrences`), what the new word must share with
the old (`Setting`), and how the row then reads (`swapped`).

For grafts: which rows and subtrees can be cut (`can_be_cut`, `can_move`), what decides whether a
subtree fits a hole (`face`, `context`), when and how to check the joins, or *seams*, against
training (`has_unsure_seams`, `masked_tokens`), and how to write the result (`grafted`).
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from math import inf
from typing import NamedTuple

from logic.analysis.augment.chains import AlignedRow, Draft, branches
from logic.analysis.augment.sentences import (
    Capitals,
    capitalised,
    ending,
    joined,
    replace_word,
    spaces_before,
)
from logic.corpus import Corpus, NewRow
from logic.corpus.alignment import Aligner, Alignment
from logic.corpus.alignment.mentions import SPELLINGS, unquoted
from logic.corpus.notations import json_tree

#: A category's function words are trusted once training has them together this often.
_SURE_PHRASINGS = 10


class Setting(NamedTuple):
    """What a new word must share with the one that it replaces."""

    category: str
    #: What it must have been seen to govern, such as a verb's roles.
    dependents: Hashable
    #: What decides how it is written, such as its features or the token before it.
    inflection: Hashable = ()


class Occurrence(NamedTuple):
    """A word of a training row that can be replaced, at all its positions."""

    alignment: Alignment
    word: str
    positions: tuple[int, ...]
    setting: Setting
    #: How the word is written inside a sentence.
    spelling: str
    #: Where the word stands, if only the words that fit there may replace it (see contexts.py).
    context: Hashable = None


class NotationFamily:
    """A training set in one notation, aligned."""

    #: Whether a form holds its sentence's tokens, so that a word is written just as it is.
    words_are_tokens = False
    #: Whether a graft's words are swapped for others of their kind too.
    varies_grafts = True
    #: How many swaps one row may host. In natural text, a rare address is in a single sentence,
    #: which would otherwise be repeated, slips and all, for every word that fits it.
    most_swaps_in_a_row: float = inf

    def __init__(self, corpus: Corpus, notation: str) -> None:
        self.corpus, self.notation = corpus, notation
        self.aligner = Aligner(corpus.examples, notation)
        self.capitals = Capitals(self.aligner.training)

    # Swaps

    def occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        """The words that can be replaced: those that the sentence has letter for letter."""
        example = alignment.example
        for positions in positions_by_word(alignment):
            word, first = example.words[positions[0]], positions[0]
            if alignment.tokens:
                spellings = {self.spelling(alignment, position) for position in positions}
                if spellings != {unquoted(word)}:
                    continue
            children = branches(example.shape.parents).children
            labels = {example.shape.labels[child] for n in positions for child in children[n]}
            stated = [column[first] for column in (example.marks, example.attributes) if column]
            is_unquoted = word == unquoted(word)
            # The word's mark and attributes follow only if it has them: (True,) or (True, "*").
            # The length may vary, since inflections are only compared whole.
            inflection = (is_unquoted, *filter(None, stated))
            setting = Setting(example.categories[first], frozenset(labels), inflection)
            yield Occurrence(alignment, word, positions, setting, unquoted(word))

    def spelling(self, alignment: Alignment, position: int) -> str:
        """A position's tokens, without a capital that they have only for starting the sentence."""
        place = alignment.places[position]
        if place.token is None:
            return ""
        is_recased = place.token == 0 and not self.words_are_tokens
        tokens = self.capitals.inner_tokens(alignment) if is_recased else alignment.tokens
        return " ".join(tokens[place.token : place.token + place.length])

    def contexts_of_words(self) -> set[tuple[Hashable, str]]:
        """Each `Occurrence.context` with each word that training has there."""
        return set()

    def primitives_in(self, setting: Setting, spellings: Mapping[str, str]) -> Sequence[str]:
        """The words known only from primitive rows that may stand in a setting, as they are.

        A primitive row is a bare word, such as "wombat". It gives the word's category and no use.
        """
        return ()

    def swapped(self, old: Occurrence, word: str, spelling: str) -> NewRow | None:
        """The row with another word in it, unless the sentence has that word already."""
        example, tokens = old.alignment.example, list(old.alignment.tokens)
        form = replace_word(example.form, unquoted(old.word), unquoted(word))
        if not example.sentence:
            return NewRow(example.line, None, form)
        spaces = spaces_before(tokens, example.sentence)
        # If deleting the new word changes the sentence, then the sentence has it.
        if spaces is None or replace_word(example.sentence, spelling, "") != example.sentence:
            return None
        end = ending(example.sentence, tokens, spaces)
        needs_capital = not self.words_are_tokens and self.capitals.starts_with_one(tokens)
        for position in old.positions:
            if anchor := old.alignment.places[position].anchor:
                tokens[anchor.start] = spelling
                for index in anchor[1:]:  # the old word had several tokens
                    tokens[index] = spaces[index] = ""
        if needs_capital:
            tokens[0] = capitalised(tokens[0])
        return NewRow(example.line, joined(tokens, spaces) + end, form)

    # Grafts

    @property
    def obstacle(self) -> str | None:
        """Why no subtree can be grafted, if that is so."""
        return f"kanlog cannot write new forms in {self.notation} notation"

    @cached_property
    def rows(self) -> list[AlignedRow]:
        """The training rows that can be cut."""
        rows = []
        for alignment in filter(self.can_be_cut, self.aligner.training):
            if (spaces := self.spaces(alignment)) is not None:
                spans, tokens = self.aligner.spans(alignment), self.inner_tokens(alignment)
                is_capitalised = self.is_capitalised(alignment)
                rows.append(AlignedRow(alignment, spans, tokens, spaces, is_capitalised))
        return rows

    def can_be_cut(self, alignment: Alignment) -> bool:
        """Whether every word's tokens are sure, and every copy is as large as its original.

        A graft repeats the whole of a copy's original, so training must do so too. A gap is exempt,
        since it lies inside its original and is written without children.
        """
        # A subtree has the positions from its top to before `ends[top]`.
        ends = branches(alignment.example.shape.parents).ends
        return not alignment.doubtful and all(
            place.is_gap or ends[position] - position == ends[place.original] - place.original
            for position, place in enumerate(alignment.places)
            if place.original != position
        )

    def spaces(self, alignment: Alignment) -> list[str] | None:
        """The space before each token, or None if the tokens do not make up the sentence."""
        return spaces_before(alignment.tokens, alignment.example.sentence)

    def inner_tokens(self, alignment: Alignment) -> Sequence[str]:
        """The tokens, with the first as it would be written inside a sentence."""
        return self.capitals.inner_tokens(alignment, words_are_tokens=self.words_are_tokens)

    def is_capitalised(self, alignment: Alignment) -> bool:
        return self.capitals.starts_with_one(alignment.tokens)

    def can_move(self, row: AlignedRow, top: int) -> bool:
        """Whether a subtree that can be cut out may also replace another, or be replaced."""
        return True

    def head(self, row: AlignedRow, position: int) -> str:
        """What stands for a position's word when grafts compare trees: here, its category.

        A path down a tree that meets the same head twice is recursive.
        """
        return row.example.categories[position]

    def face(self, row: AlignedRow, top: int) -> Hashable:
        """What the rest of a row can tell of a subtree."""
        attributes = row.example.attributes
        return self.head(row, top), attributes[top] if attributes else ()

    def context(self, row: AlignedRow, hole: int) -> Hashable:
        """What a subtree can tell of the rest of its row.

        The theme of "What did Bo eat ?" and that of "Bo ate it ." differ in their parent's function
        words, and in where they stand.
        """
        # `row.cuts` maps the top of each subtree that can be cut out to its range of tokens. The
        # root, position 0, is always there, and stands in for a parent that cannot be cut out.
        parent = row.places[hole].parent
        hole_range, whole_sentence = row.cuts[hole], row.cuts[0]
        parent_range = row.cuts.get(parent, whole_sentence)
        parent_token = row.places[parent].token
        precedes_parents_word = parent_token is not None and hole_range.start < parent_token
        starts_parents_phrase = hole_range.start == parent_range.start
        # A key, only ever compared whole: two holes are alike if they agree in all five parts.
        return (
            self.head(row, parent),
            row.example.shape.labels[hole],  # the edge from the parent, such as `theme`
            row.function_words[parent],
            precedes_parents_word,
            starts_parents_phrase,
        )

    def has_unsure_seams(self, row: AlignedRow) -> bool:
        """Whether the row may be cut at the wrong tokens, so that its grafts' seams need checking.

        That is so if some word has no token, or if the row has function words and training seldom
        has one of its categories with the function words that it has here. In a corpus of two rows,
        the full stop may well be taken for part of the last name.
        """
        has_silent_word = any(place.token is None for place in row.places)
        is_rare = any(self._phrasings[each] < _SURE_PHRASINGS for each in _phrasings(row))
        return bool(row.tokens) and (has_silent_word or (is_rare and any(row.function_words)))

    @cached_property
    def _phrasings(self) -> Counter[tuple[str, ...]]:
        return Counter([phrasing for row in self.rows for phrasing in _phrasings(row)])

    def masked_tokens(self, row: AlignedRow) -> list[str]:
        """The tokens as the seams see them. An empty one is passed over."""
        tokens = [token.lower() for token in row.tokens]
        for position, place in enumerate(row.places):
            if place.token is not None and tokens and (mask := self.mask(row, position)):
                blanks = [""] * (place.length - 1)
                tokens[place.token : place.token + place.length] = [f"<{mask}>", *blanks]
        return tokens

    def mask(self, row: AlignedRow, position: int) -> str | None:
        """What the seams see in place of a word's tokens, or None to let them see the tokens."""
        return None if row.children[position] else row.example.categories[position]

    def grafted(self, draft: Draft) -> NewRow | None:
        """The sentence and form of a draft, which is a graft's tokens and tree.

        Its `chain` lists the pieces of training rows that it is made of, from the outside in. Each
        fills the hole of the one before, so the first is from the host.
        """
        host = draft.chain[0].row
        line, old_sentence = host.example.line, host.example.sentence
        if host.is_capitalised:
            draft.tokens[0] = capitalised(draft.tokens[0])
        sentence = joined(draft.tokens, draft.spaces) + ending(
            old_sentence, host.tokens, host.spaces
        )
        return NewRow(line, sentence if old_sentence else None, self.form(draft))

    def form(self, draft: Draft) -> str:
        """The text of a graft's tree in this notation."""
        return json_tree.write_tree(draft.example())


def _phrasings(row: AlignedRow) -> list[tuple[str, ...]]:
    """Each position's category with its function words."""
    categories = row.example.categories
    return [
        (category, *words) for category, words in zip(categories, row.function_words, strict=True)
    ]


def positions_by_word(alignment: Alignment) -> list[tuple[int, ...]]:
    """The positions of each word that is more than punctuation, has one category, and is sure."""
    example = alignment.example
    words = example.words
    groups = _equal_words(example.categories, tuple(map(words.index, words)))
    # `SPELLINGS[word]` is the tokens that would spell it. Punctuation and variables have none.
    return [
        positions
        for positions in groups
        if SPELLINGS[words[positions[0]]] and words[positions[0]] not in alignment.doubtful
    ]


@lru_cache(maxsize=20_000)
def _equal_words(
    categories: tuple[str, ...], first_with_word: tuple[int, ...]
) -> list[tuple[int, ...]]:
    """The positions of each word that has one category.

    A word is given as its first position, so that rows with other words share a result.
    """
    groups = defaultdict(list)
    for position, first in enumerate(first_with_word):
        groups[first].append(position)
    return [
        tuple(positions)
        for positions in groups.values()
        if len({categories[position] for position in positions}) == 1
    ]


def token_before(alignment: Alignment, position: int) -> str:
    """The token before a position's word, in lower case. At the start of a sentence it is ""."""
    token = alignment.places[position].token
    return alignment.tokens[token - 1].lower() if token else ""
