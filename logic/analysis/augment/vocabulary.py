"""The words of a training set that can be replaced, and how sentences write each word.

An *occurrence* is a word of a training row that another word could replace. What it asks of the new
word is its *setting*: a category, dependents and an inflection. The verb of "Bo ate a cake" and
that of "Ivy saw the owl" have one setting. From these two rows, that setting has the *spellings*
{"eat": "ate", "see": "saw"}, so either verb can be written in the other's place.

An *address* is a path of labels from a tree's root, such as `theme.nmod_in`, and a *position* is
the number of a node in its tree. The collapse in use sorts words into *kinds*, known by number.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from logic.analysis.augment.families import NotationFamily
from logic.analysis.augment.families.occurrences import Occurrence, Setting
from logic.corpus import Example


class SlotKey(NamedTuple):
    """What some occurrences share, so that the same words may replace them all."""

    setting: Setting
    #: In a program, what surrounds the word, such as the function whose argument it is. Or None.
    context: Hashable
    #: Sorted. There are several if the row has the word at several positions.
    addresses: tuple[str, ...]


class SpelledWord(NamedTuple):
    word: str
    spelling: str


class TrainingWords:
    """The occurrences of a training set, and the spellings that they show."""

    def __init__(self, family: NotationFamily, kind_of: Mapping[str, int]) -> None:
        self.kind_of = kind_of
        self.occurrences = _occurrences(family)
        #: For each setting, its words with their commonest spellings.
        self.spellings = _commonest_spellings(self.occurrences)
        for setting, spellings in self.spellings.items():
            # Add the words that training has only as primitives, rows with a bare word.
            spellings |= {word: word for word in family.primitives_in(setting, spellings)}
        #: The words that cannot be swapped in, since no training sentence shows how to write them.
        self.unshown = sorted(set(kind_of).difference(*self.spellings.values()))

    def peers(self, example: Example, position: int) -> Sequence[SpelledWord]:
        """The words with the kind and the setting of a training word, itself among them.

        There are none for a word that has dependents, has several tokens, or is alone in its kind.
        """
        return self._peers_by_line_and_position.get((example.line, position), ())

    @cached_property
    def _peers_by_line_and_position(self) -> dict[tuple[int, int], list[SpelledWord]]:
        by_setting_and_kind: dict[tuple[Setting, int], list[SpelledWord]] = defaultdict(list)
        for setting, spellings in self.spellings.items():
            for word, spelling in spellings.items():
                if _is_simple(setting, spelling):
                    kind = self.kind_of[word]
                    by_setting_and_kind[setting, kind].append(SpelledWord(word, spelling))
        peers_at = {}
        for key, occurrences in self.occurrences.items():
            for occurrence in occurrences:
                if not _is_simple(key.setting, occurrence.spelling):
                    continue
                peers = by_setting_and_kind[key.setting, self.kind_of[occurrence.word]]
                if len(peers) > 1:
                    for position in occurrence.positions:
                        peers_at[occurrence.alignment.example.line, position] = peers
        return peers_at


def _is_simple(setting: Setting, spelling: str) -> bool:
    return not setting.dependents and " " not in spelling


def _occurrences(family: NotationFamily) -> dict[SlotKey, list[Occurrence]]:
    groups = defaultdict(list)
    for alignment in family.aligner.training:
        address_of = alignment.example.shape.addresses
        for occurrence in family.occurrences(alignment):
            addresses = tuple(sorted([address_of[position] for position in occurrence.positions]))
            groups[SlotKey(occurrence.setting, occurrence.context, addresses)].append(occurrence)
    return groups


def _commonest_spellings(
    occurrences: Mapping[SlotKey, Sequence[Occurrence]],
) -> dict[Setting, dict[str, str]]:
    counts: dict[Setting, Counter[tuple[str, str]]] = defaultdict(Counter)
    for key, group in occurrences.items():
        counts[key.setting].update([(occurrence.word, occurrence.spelling) for occurrence in group])
    commonest: dict[Setting, dict[str, str]] = {setting: {} for setting in counts}
    for setting, spelled_words in counts.items():
        for (word, spelling), _ in reversed(spelled_words.most_common()):
            commonest[setting][word] = spelling  # a commoner spelling comes later, and replaces it
    return commonest
