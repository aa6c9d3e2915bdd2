"""JSON trees, which may hold any kind of analysis.

Where the sentences spell their trees' words, as in COGS, the general answers of family.py serve. An
*abstract* corpus is another matter. Its trees have words that no token spells, as the `male` above
a name or the `time` of a tense in the Parallel Meaning Bank. Nothing then says which tokens a
subtree covers, and a silent parent may depend on its child. So nothing is grafted, and a word is
swapped only for one that training has under the same parent.
"""

from __future__ import annotations

from collections.abc import Iterator

from logic.analysis.augment.families.family import NotationFamily, Occurrence
from logic.corpus import Corpus
from logic.corpus.alignment import Alignment


class JsonTrees(NotationFamily):
    def __init__(self, corpus: Corpus, notation: str) -> None:
        super().__init__(corpus, notation)
        rows = self.aligner.training
        self._is_abstract = 2 * sum(map(_has_silent_word, rows)) > len(rows)
        if self._is_abstract:
            self.most_swaps_in_a_row = 3

    def occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        words, parents = alignment.example.words, alignment.example.shape.parents
        for occurrence in super().occurrences(alignment):
            setting = occurrence.setting
            if self._is_abstract:
                above = frozenset(words[parents[at]] for at in occurrence.positions if at)
                setting = setting._replace(inflection=(setting.inflection, above))
            yield occurrence._replace(setting=setting)

    @property
    def obstacle(self) -> str | None:
        if self._is_abstract:
            return "most trees have words that their sentences do not spell, so no cut is sure"
        return None


def _has_silent_word(alignment: Alignment) -> bool:
    return bool(alignment.tokens) and any(place.token is None for place in alignment.places[1:])
