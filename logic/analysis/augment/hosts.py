"""Where a swap can put which word, as rules/queries/augment.lp decides.

A *swap* makes a new row by replacing one word of a training row, its *host*. An *address* is a path
of labels from a tree's root, such as `theme.nmod_in`. The *collapse* in use sorts addresses into
*classes* and words into *kinds*, and so admits words at addresses where training lacks them.

Hosts that have the same addresses and ask the same of a new word form a *slot*. A word may stand in
a slot if three things hold:

- The collapse admits its kind at all the slot's addresses.
- Training shows how to spell it in the slot's *setting*: a category, dependents and an inflection.
- If the slot has a *context*, such as the function whose argument it is, the word fits that.

Suppose that training has "The cat saw Ivy" and "Bo fed the owl", and that `agent` and `theme` are
one class. Then "cat" is a host in the slot of nouns at `agent`, and `owl` is *wanted* there.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from logic.analysis.augment.contexts import fitting_words
from logic.analysis.augment.families import NotationFamily
from logic.analysis.augment.families.occurrences import Occurrence, Setting
from logic.analysis.augment.vocabulary import SlotKey, TrainingWords
from logic.theory.quotient import Quotient


class Slot(NamedTuple):
    """Hosts at the same addresses, which the same words may replace."""

    addresses: tuple[str, ...]
    #: The words that may stand here, each with how a sentence must write it.
    spellings: Mapping[str, str]
    hosts: Sequence[Occurrence]


class Hosts:
    """The slots at each address. Nothing in it changes once it is made."""

    def __init__(self, family: NotationFamily, words: TrainingWords, rules: Quotient) -> None:
        training_pairs = family.corpus.inventory.pairs
        #: The words that training has at each address.
        self._seen_at: dict[str, list[str]] = defaultdict(list)
        for address, word in training_pairs:
            self._seen_at[address].append(word)
        admitted = _ask_the_rules(words, rules)
        #: The number of (address, word) pairs that the collapse admits and training lacks.
        self.newly_admitted = admitted.pair_count - len(training_pairs)

        words_in_context = fitting_words(rules.theory, family.contexts_of_words())
        # Many slots take the same words, and share one mapping of them.
        shared: dict[tuple[Setting, Hashable, frozenset[int]], dict[str, str]] = {}
        self._slots_at: dict[str, list[Slot]] = defaultdict(list)
        for key, hosts in words.occurrences.items():
            setting, context, kinds = key.setting, key.context, admitted.kinds[key]
            if (setting, context, kinds) not in shared:
                shared[setting, context, kinds] = {
                    word: spelling
                    for word, spelling in words.spellings[setting].items()
                    if words.kind_of[word] in kinds
                    and (context is None or word in words_in_context[context])
                }
            addresses = tuple(dict.fromkeys(key.addresses))  # each once
            slot = Slot(addresses, shared[setting, context, kinds], hosts)
            for address in addresses:
                self._slots_at[address].append(slot)

    def slots(self, address: str) -> Sequence[Slot]:
        return self._slots_at.get(address, ())

    def wanted(self, address: str) -> set[str]:
        """The words that training lacks at an address, and that some row can host there."""
        words = set[str]().union(*(slot.spellings for slot in self.slots(address)))
        return words.difference(self._seen_at[address])


class _AdmittedWords(NamedTuple):
    #: The kinds of word that each slot takes, by number.
    kinds: dict[SlotKey, frozenset[int]]
    #: How many (address, word) pairs the collapse admits, those of training included.
    pair_count: int


def _ask_the_rules(words: TrainingWords, rules: Quotient) -> _AdmittedWords:
    """Give augment.lp the slots and spellings as facts, and read what it derives."""
    # `encoding` has the addresses. `maps` has each address's class and each word's kind.
    encoding, maps = rules.theory.encoding, rules.maps
    class_of = maps.class_of_path
    setting_number = {setting: number for number, setting in enumerate(words.spellings)}

    # Slots with one setting and the same classes get one answer, so the rules see only the first.
    alike: dict[tuple[Setting, frozenset[int]], list[SlotKey]] = defaultdict(list)
    for key in words.occurrences:
        alike[key.setting, frozenset([class_of[address] for address in key.addresses])].append(key)
    groups = list(alike.values())
    asked = {number: group[0] for number, group in enumerate(groups)}
    theory = rules.theory.extended(
        "queries/augment.lp",
        # Each keyword is a predicate, with the arguments of its facts.
        slot=[(number, setting_number[key.setting]) for number, key in asked.items()],
        slot_address=[
            (number, encoding.address(address))
            for number, key in asked.items()
            for address in dict.fromkeys(key.addresses)
        ],
        spelled=[
            (word, setting_number[setting])
            for setting, spellings in words.spellings.items()
            for word in spellings
        ],
    )

    # The rules derive `hosts(Slot, Kind)`, in which a kind is its term and not its number.
    kind_number = {maps.kind_value(kind): kind for kind in set(maps.kinds.values())}
    kinds_of_group: list[set[int]] = [set() for _ in groups]
    for number, kind_term in theory.terms("hosts", 2):
        kinds_of_group[number].add(kind_number[kind_term])
    kinds: dict[SlotKey, frozenset[int]] = {}
    for group, group_kinds in zip(groups, kinds_of_group, strict=True):
        kinds |= dict.fromkeys(group, frozenset(group_kinds))
    # `admitted_words(Address, Count)` says how many words each address admits.
    return _AdmittedWords(kinds, sum(count for _, count in theory.terms("admitted_words", 2)))
