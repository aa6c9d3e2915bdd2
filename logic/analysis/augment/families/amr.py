"""Which words `augment` may replace in AMR graphs, written in PENMAN notation.

A *swap* makes a new row by replacing an *occurrence* of a word with another word that training has
in the same *setting*. AMR states no inflection, so the setting includes the tokens on both sides:
"rose" in "the rose is" may give way to "sheep" only if training has "the sheep is".

Nothing is grafted, as kanlog cannot write new graphs.
"""

from __future__ import annotations

from collections.abc import Iterator

from logic.analysis.augment.families.family import NotationFamily
from logic.analysis.augment.families.occurrences import Occurrence, token_before
from logic.corpus.alignment import Alignment


class Graphs(NotationFamily):
    most_swaps_in_a_row = 3  # or else one sentence would be repeated for every word that fits it

    def occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        """The concepts that the sentence spells letter for letter.

        A shared node, which has several positions in the tree, is left alone: "her" or "my" may
        mention it again.
        """
        for occurrence in self.literal_occurrences(alignment):
            if len(occurrence.positions) > 1:
                continue
            (position,) = occurrence.positions
            after = alignment.places[position].anchor.stop  # the index after the word's tokens
            neighbours = token_before(alignment, position), alignment.tokens[after : after + 1]
            yield occurrence._replace(setting=occurrence.setting._replace(inflection=neighbours))
