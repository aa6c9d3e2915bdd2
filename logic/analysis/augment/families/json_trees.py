"""What `augment` may change in JSON trees, which may hold any kind of analysis.

A *swap* makes a new row by replacing an *occurrence* of a word with another that training has in
the same *setting*. A *graft* replaces a whole subtree. Where the sentences spell their trees'
words, as in COGS, the base class does both.

An *abstract* corpus is another matter. Most of its trees have *silent* words, which no token
spells, such as the `male` above a name in the Parallel Meaning Bank. Nothing then says which tokens
a subtree covers, so nothing is grafted. And a silent parent may depend on its child, so a word is
swapped only for one that training has under the same parent: "Tom" for "Bob", but not for "Ann".
"""

from __future__ import annotations

from collections.abc import Iterator

from logic.analysis.augment.families.family import NotationFamily
from logic.analysis.augment.families.occurrences import Occurrence
from logic.corpus import Corpus
from logic.corpus.alignment import Alignment
from logic.corpus.alignment.places import has_silent_word


class JsonTrees(NotationFamily):
    def __init__(self, corpus: Corpus, notation: str) -> None:
        super().__init__(corpus, notation)
        rows = self.aligner.training
        # The first place is the root's. It is never cut out, so it does no harm by being silent.
        abstract_rows = [row for row in rows if row.tokens and has_silent_word(row.places[1:])]
        self._is_abstract = len(abstract_rows) > len(rows) / 2
        if self._is_abstract:
            self.most_swaps_in_a_row = 3  # as in all natural text, lest one row be repeated often

    def occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        """In an abstract corpus, a word's setting includes the words of its parents."""
        words, parents = alignment.example.words, alignment.example.shape.parents
        for occurrence in self.literal_occurrences(alignment):
            setting = occurrence.setting
            if self._is_abstract:
                above = [parents[position] for position in occurrence.positions]
                parent_words = frozenset(words[parent] for parent in above if parent >= 0)
                # A swap needs equal inflections, so it now needs equal parents too.
                setting = setting._replace(inflection=(setting.inflection, parent_words))
            yield occurrence._replace(setting=setting)

    @property
    def why_no_grafts(self) -> str | None:
        if self._is_abstract:
            return "most trees have words that their sentences do not spell, so no cut is sure"
        return None
