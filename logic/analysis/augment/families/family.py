"""What grafting asks about a notation, with the answers that suit most notations.

A *graft* makes a new row by cutting a subtree out of a training row, which leaves a *hole*, and
filling that with a subtree of another: "[ ] slept ." and "the cat on a mat". The methods below come
in the order in which grafting needs them:

1. Which rows and subtrees can be cut (`rows`, `can_move`).
2. Which subtree fits which hole: training must have its `face` in the hole's `context`.
3. Whether the joins, or *seams*, need a check against training's sentences (`has_unsure_seams`),
   and how tokens are compared in that check (`masked_tokens`).
4. How the new row is written (`grafted`).

A *position* is a node of a tree, numbered in preorder. An *alignment* gives each position a
*place*: the token that spells its word, and its *original* if it only repeats another position, as
the agent of "to nap" does in "Bo wanted to nap". *Function words* are tokens that spell no word.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

from logic.analysis.augment.drafts import Draft
from logic.analysis.augment.families.swapping import WordSwapper
from logic.analysis.augment.rows import AlignedRow, branches
from logic.analysis.augment.sentences import capitalised, ending, joined, spaces_before
from logic.corpus import NewRow
from logic.corpus.alignment import Alignment
from logic.corpus.alignment.places import has_silent_word
from logic.corpus.notations import json_tree

#: A category's function words are trusted once training has them together this often.
_SURE_PHRASINGS = 10

#: A node's category with its function words, such as ("noun", ("the",)).
Phrasing = tuple[str, tuple[str, ...]]


class _HoleContext(NamedTuple):
    parent_head: str
    #: The edge from the parent, such as `theme`.
    label: str
    parent_function_words: tuple[str, ...]
    precedes_parents_word: bool
    starts_parents_phrase: bool


class NotationFamily(WordSwapper):
    """All that `augment` knows of a notation: the base class's swaps, and the grafts here."""

    #: Whether a graft's words are swapped for others of their kind too.
    varies_grafts = True

    @property
    def why_no_grafts(self) -> str | None:
        """The reason why no subtree can be grafted. A family that can graft gives None."""
        return f"kanlog cannot write new forms in {self.notation} notation"

    # 1. Cutting

    @cached_property
    def rows(self) -> list[AlignedRow]:
        """The training rows that can be cut. Either all of them have tokens, or none has."""
        training = self.aligner.training
        # A part without tokens would leave a hole in the sentence of a row that has them.
        alike = [alignment for alignment in training if alignment.tokens] or training
        rows = []
        for alignment in filter(self.can_be_cut, alike):
            if (spaces := self.spaces(alignment)) is not None:
                spans, tokens = self.aligner.spans(alignment), self.inner_tokens(alignment)
                is_capitalised = self.is_capitalised(alignment)
                rows.append(AlignedRow(alignment, spans, tokens, spaces, is_capitalised))
        return rows

    def can_be_cut(self, alignment: Alignment) -> bool:
        """Whether every word's tokens are sure, and every copy is as large as its original.

        A graft repeats the whole of a copy's original, so training must do so too. A *gap*, as in a
        relative clause, is exempt: it lies inside its original and is written without children.
        """
        if alignment.doubtful or self.aligner.may_confuse_mentions(alignment):
            return False
        ends = branches(alignment.example.shape.parents).ends

        def size(top: int) -> int:
            return ends[top] - top

        return all(
            place.is_gap or size(position) == size(place.original)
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
        """Whether the token that comes to stand first in this sentence needs a capital."""
        return self.capitals.starts_with_one(alignment.tokens)

    def can_move(self, row: AlignedRow, top: int) -> bool:
        """Whether a subtree that can be cut out may also replace another, or be replaced."""
        return True

    # 2. Fitting. Faces and contexts are keys, which are only ever compared whole.

    def head(self, row: AlignedRow, position: int) -> str:
        """What stands for a position's word when grafts compare trees: here, its category.

        A path down a tree that meets the same head twice is recursive.
        """
        return row.example.categories[position]

    def face(self, row: AlignedRow, top: int) -> Hashable:
        """What a subtree looks like from outside: its head, and attributes such as its number."""
        attributes = row.example.attributes
        return self.head(row, top), attributes[top] if attributes else ()

    def context(self, row: AlignedRow, hole: int) -> Hashable:
        """What the rest of a row looks like from a hole.

        The theme of "What did Bo eat ?" and that of "Bo ate it ." differ in their parent's function
        words, and in where they stand.
        """
        # `row.cuts` maps the top of each subtree that can be cut out to its range of tokens. The
        # root, position 0, is always there, and stands in for a parent that cannot be cut out.
        parent = row.places[hole].parent
        hole_start = row.cuts[hole].start
        parent_start = row.cuts.get(parent, row.cuts[0]).start
        parent_token = row.places[parent].token
        return _HoleContext(
            self.head(row, parent),
            row.example.shape.labels[hole],
            row.function_words[parent],
            precedes_parents_word=parent_token is not None and hole_start < parent_token,
            starts_parents_phrase=hole_start == parent_start,
        )

    # 3. Seams

    def has_unsure_seams(self, row: AlignedRow) -> bool:
        """Whether the row may be cut at the wrong tokens, so that its grafts' seams need checking.

        That is so if some word has no token. It is also so if the row has function words and a
        phrasing that training seldom has. In a corpus of two rows, the full stop may well be taken
        for part of the last name.
        """
        if not row.tokens:
            return False
        if has_silent_word(row.places):
            return True
        counts = self._phrasing_counts
        has_rare_phrasing = any(counts[phrasing] < _SURE_PHRASINGS for phrasing in _phrasings(row))
        return has_rare_phrasing and any(row.function_words)

    @cached_property
    def _phrasing_counts(self) -> Counter[Phrasing]:
        return Counter([phrasing for row in self.rows for phrasing in _phrasings(row)])

    def masked_tokens(self, row: AlignedRow) -> list[str]:
        """The tokens as the check of seams sees them: "in New York" as "in", "<city>", ""."""
        tokens = [token.lower() for token in row.tokens]
        for position, place in enumerate(row.places):
            if place.token is not None and tokens and (mask := self.mask(row, position)):
                blanks = [""] * (place.length - 1)  # these keep the indices as they are
                tokens[place.token : place.token + place.length] = [f"<{mask}>", *blanks]
        return tokens

    def mask(self, row: AlignedRow, position: int) -> str | None:
        """What that check sees in place of a word's tokens, or None to let it see the tokens."""
        return None if row.children[position] else row.example.categories[position]

    # 4. Writing

    def grafted(self, draft: Draft) -> NewRow | None:
        """The sentence and form of a *draft*, which is a graft's tokens and tree.

        Its `host` is the training row with the outermost hole.
        """
        host = draft.host
        if not self.words_are_tokens:
            self.articles.make_agree(draft.tokens, draft.token_indices)
        if host.is_capitalised:
            draft.tokens[0] = capitalised(draft.tokens[0])
        end = ending(host.example.sentence, host.tokens, host.spaces)
        sentence = joined(draft.tokens, draft.spaces) + end if host.example.sentence else None
        return NewRow(host.example.line, sentence, self.form(draft))

    def form(self, draft: Draft) -> str:
        """The text of a graft's tree in this notation."""
        return json_tree.write_tree(draft.example())


def _phrasings(row: AlignedRow) -> list[Phrasing]:
    return list(zip(row.example.categories, row.function_words, strict=True))
