"""How `augment` makes new rows in the notations of COGS, where each word is one token's lemma.

For a *swap*, this lists the *occurrences* of words that can be replaced, each with its *setting*:
what the new word must share with the old. A verb's roles and the function word before it tell its
inflection, so `eat` has three settings in "Bo ate it", "It was eaten" and "Bo wanted to eat".

For a *graft*, this writes the *draft*, a tree joined from several rows, in the notation.

A *position* is a node of a tree, and its *place* says which token spells it. A *function word* is a
token that spells no word of the tree. A *primitive* is a row with one bare word, such as "wombat".
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

from logic.analysis.augment.drafts import Draft
from logic.analysis.augment.families.family import NotationFamily
from logic.analysis.augment.families.occurrences import (
    Occurrence,
    Setting,
    positions_by_word,
    token_before,
)
from logic.analysis.augment.rows import AlignedRow, branches
from logic.corpus import Shape
from logic.corpus.alignment import Alignment
from logic.corpus.notations import cogs, cogs_varfree, recogs
from logic.corpus.notations._conjuncts import is_role


class Cogs(NotationFamily):
    def occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        """The words that have a token. An inflected word must have just one."""
        example, places = alignment.example, alignment.places
        for positions in positions_by_word(alignment):
            first = positions[0]
            word = example.words[first]
            setting = _uninflected_setting(example.shape, example.categories, positions)
            if not alignment.tokens:  # a form without a sentence
                yield Occurrence(alignment, word, positions, setting, word)
                continue
            tokens = {places[position].token for position in positions}
            if None in tokens:
                continue
            if setting.category in self._inflecting:
                if len(tokens) > 1:  # each may be inflected in its own way
                    continue
                before = _function_word_before(alignment, first)
                setting = Setting(setting.category, setting.dependents, inflection=before)
            yield Occurrence(alignment, word, positions, setting, self.spelling(alignment, first))

    def primitives_in(self, setting: Setting, spellings: Mapping[str, str]) -> Sequence[str]:
        """The words seen only as bare lemmas, if the setting's other words are uninflected too."""
        if setting.category in self._inflecting:
            # One or two words prove nothing, for a past tense may look like its lemma.
            uninflected = sum(word == spelling for word, spelling in spellings.items())
            if uninflected < max(3, 0.9 * len(spellings)):
                return ()
        return self._primitives.get(setting.category, ())

    @property
    def why_no_grafts(self) -> None:
        """Nothing prevents grafts."""
        return None

    def mask(self, row: AlignedRow, position: int) -> str | None:
        """Where a graft's joins are compared with training, every word is seen as its category."""
        return row.example.categories[position]

    def form(self, draft: Draft) -> str:
        example = draft.example()
        if self.notation == "cogs-varfree":
            return cogs_varfree.write(example)
        # A variable's number is its token's index: `x _ 3`. Without a sentence, it is the first
        # position of its node, which `originals` gives.
        indices = draft.token_indices if draft.tokens else draft.originals
        write = cogs.write_with_indices if self.notation == "cogs" else recogs.write_with_indices
        return write(example, [index or 0 for index in indices])

    @cached_property
    def _inflecting(self) -> set[str]:
        """The categories in which some word is not written as it is."""
        inflecting = set()
        for row in self.aligner.training:
            if not row.tokens:
                continue
            words, categories = row.example.words, row.example.categories
            for word, category, place in zip(words, categories, row.places, strict=True):
                if category in inflecting or place.token is None:
                    continue
                token = row.tokens[place.token]
                if token != word and token.lower() != word.lower():
                    inflecting.add(category)
        return inflecting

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


def _function_word_before(alignment: Alignment, position: int) -> str:
    """The token before a position's word, or "" if that token spells a word too."""
    index = alignment.places[position].token
    if not index or index - 1 in [place.token for place in alignment.places]:
        return ""
    return token_before(alignment, position)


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
