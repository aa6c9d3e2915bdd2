"""The notations of COGS, where each word is the lemma of one token of the sentence.

A verb's roles and the function word before it tell its inflection: "ate", "was eaten", "to eat".

This tells `augment` how to make new rows from COGS's. For a swap, it lists the *occurrences* of
words that can be replaced, each with its *setting*: what the new word must share with the old. For
a graft, it writes the *draft*, a tree joined from several rows, as a form. A *position* is a node
of a tree, and its *place* says which token spells it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

from logic.analysis.augment.chains import AlignedRow, Draft, branches
from logic.analysis.augment.families.family import (
    NotationFamily,
    Occurrence,
    Setting,
    positions_by_word,
    token_before,
)
from logic.corpus import Shape
from logic.corpus.alignment import Alignment
from logic.corpus.notations import cogs, cogs_varfree, recogs
from logic.corpus.notations._conjuncts import is_role


class Cogs(NotationFamily):
    def occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        example, places = alignment.example, alignment.places
        for positions in positions_by_word(alignment):
            first = positions[0]
            word, category = example.words[first], example.categories[first]
            setting = _uninflected_setting(example.shape, example.categories, positions)
            if not alignment.tokens:  # a form without a sentence
                yield Occurrence(alignment, word, positions, setting, word)
                continue
            tokens = {places[position].token for position in positions}
            if None in tokens:
                continue
            if category in self._inflecting:
                if len(tokens) > 1:  # each may be inflected in its own way
                    continue
                token = places[first].token
                # Only a function word, which spells no word of the tree, tells the inflection.
                follows_word = token and any(place.token == token - 1 for place in places)
                before = "" if follows_word else token_before(alignment, first)
                setting = Setting(category, setting.dependents, before)
            yield Occurrence(alignment, word, positions, setting, self.spelling(alignment, first))

    def primitives_in(self, setting: Setting, spellings: Mapping[str, str]) -> Sequence[str]:
        """The words seen only as bare lemmas, if the setting's other words are uninflected too."""
        # One or two words prove nothing, for a past tense may look like its lemma.
        uninflected = sum(word == spelling for word, spelling in spellings.items())
        if setting.category in self._inflecting and uninflected < max(3, 0.9 * len(spellings)):
            return ()
        return self._primitives.get(setting.category, ())

    @property
    def obstacle(self) -> None:
        """Nothing prevents grafts."""
        return None

    def mask(self, row: AlignedRow, position: int) -> str | None:
        """Where a graft's joins are compared with training, every word is seen as its category."""
        return row.example.categories[position]

    def form(self, draft: Draft) -> str:
        example = draft.example()
        if self.notation == "cogs-varfree":
            return cogs_varfree.write(example)
        # Without a sentence, the variables are simply numbered from the root down.
        indices = draft.anchors if draft.tokens else draft.originals
        write = cogs.write_with_indices if self.notation == "cogs" else recogs.write_with_indices
        return write(example, [index or 0 for index in indices])

    @cached_property
    def _inflecting(self) -> set[str]:
        """The categories in which some word is not written as it is."""
        return {
            category
            for row in self.aligner.training
            for word, category, place in zip(
                row.example.words, row.example.categories, row.places, strict=True
            )
            if row.tokens
            and place.token is not None
            and row.tokens[place.token].lower() != word.lower()
        }

    @cached_property
    def _primitives(self) -> dict[str, list[str]]:
        """The words that have only a primitive row, by category.

        A bare word is read as a noun. If some such word proves to be a verb, as in SLOG without
        variables, then the others may be verbs too, and none is used.
        """
        # By (word, category). A primitive row adds its key with the count 0.
        counts = self.corpus.inventory.categories
        used = {word for (word, _), count in counts.items() if count}
        primitives: dict[str, list[str]] = {}
        for (word, category), count in counts.items():
            if not count:
                primitives.setdefault(category, []).append(word)
        return {category: words for category, words in primitives.items() if used.isdisjoint(words)}


@lru_cache(maxsize=20_000)
def _uninflected_setting(
    shape: Shape, categories: tuple[str, ...], positions: tuple[int, ...]
) -> Setting:
    """A word's category and roles. A questioned role is another one, as in "did Ivy eat"."""
    children = branches(shape.parents).children
    roles = {
        shape.labels[child] + ("?" if categories[child] == "wh" else "")
        for position in positions
        for child in children[position]
        if is_role(shape.labels[child])
    }
    return Setting(categories[positions[0]], frozenset(roles))
