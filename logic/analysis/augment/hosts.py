"""Where a swap can put which word.

An *address* is a path of labels from the root, such as `theme.nmod_in`. A *host* is an occurrence
of a word in a training row that another word could replace. Hosts that have the same addresses and
ask the same of the new word form a *slot*. The collapse sorts addresses into classes and words into
kinds. The rules say which kinds each slot takes: those that the collapse admits at all the slot's
addresses, mostly because training has a word of that kind at another address of the same class.

What a host asks of the new word is its *setting*: a category, dependents and an inflection. In a
program it has a *context* too, such as the function whose argument it is.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from logic.analysis.augment.contexts import fitting_words
from logic.analysis.augment.families.family import NotationFamily, Occurrence, Setting
from logic.corpus import Example
from logic.theory.quotient import Quotient

#: For each word, how a sentence must write it.
Spellings = Mapping[str, str]


class Slot(NamedTuple):
    """Occurrences at the same addresses, which the same words may replace."""

    addresses: tuple[str, ...]
    #: The words that may stand here.
    spellings: Spellings
    hosts: Sequence[Occurrence]


class _Site(NamedTuple):
    """What the occurrences of one slot share."""

    setting: Setting
    context: Hashable
    addresses: tuple[str, ...]


class Hosts:
    """The slots at each address, as rules/queries/augment.lp fills them."""

    def __init__(self, family: NotationFamily, rules: Quotient) -> None:
        #: The number of each word's kind.
        self._kinds = rules.maps.kinds
        self._occurrences: dict[_Site, list[Occurrence]] = defaultdict(list)
        #: The words that have dependents somewhere.
        self.heads: set[str] = set()
        for alignment in family.aligner.training:
            shape = alignment.example.shape
            for host in family.occurrences(alignment):
                addresses = tuple(sorted([shape.addresses[n] for n in host.positions]))
                self._occurrences[_Site(host.setting, host.context, addresses)].append(host)
            self.heads.update([alignment.example.words[parent] for parent in shape.parents[1:]])
        self._spellings = _spellings(self._occurrences)
        for setting, spellings in self._spellings.items():
            # Add the words that training has only as primitives, rows with a bare word.
            spellings |= {word: word for word in family.primitives_in(setting, spellings)}
        #: The words that cannot be swapped in, since no training sentence shows how to write them.
        self.unshown = sorted(set(self._kinds).difference(*self._spellings.values()))

        #: The words that training has at each address.
        self._seen = grouped(family.corpus.inventory.pairs)
        self._slots: dict[str, list[Slot]] = defaultdict(list)
        kinds, admitted = self._ask(rules)
        #: The number of (address, word) pairs that the collapse admits and training lacks.
        self.newly_admitted = admitted - len(family.corpus.inventory.pairs)
        # For each context, the words that training has in it or in a like one.
        words_in = fitting_words(rules.theory, family.contexts_of_words())
        fitting: dict[Hashable, Spellings] = {}  # many slots share theirs
        for site, hosts in self._occurrences.items():
            if (key := (site.setting, site.context, kinds[site])) not in fitting:
                fitting[key] = {
                    word: spelling
                    for word, spelling in self._spellings[site.setting].items()
                    if self._kinds[word] in kinds[site]
                    and (site.context is None or word in words_in[site.context])
                }
            slot = Slot(tuple(dict.fromkeys(site.addresses)), fitting[key], hosts)
            for address in slot.addresses:
                self._slots[address].append(slot)

    def slots(self, address: str) -> Sequence[Slot]:
        return self._slots.get(address, ())

    def wanted(self, address: str) -> set[str]:
        """The words that training lacks at an address, and that some row can host there."""
        words = set[str]().union(*(slot.spellings for slot in self.slots(address)))
        return words.difference(self._seen[address])

    def peers(self, example: Example, position: int) -> Sequence[tuple[str, str]]:
        """What may replace the word at a position, as (word, spelling): its kind in its setting.

        There is nothing for a word that has dependents, or is spelled by several tokens.
        """
        return self._peers.get((example.line, position), ())

    @cached_property
    def _peers(self) -> dict[tuple[int, int], list[tuple[str, str]]]:
        """`peers`, by an example's line and a position."""
        by_kind = grouped(
            ((setting, self._kinds[word]), (word, spelling))
            for setting, spellings in self._spellings.items()
            for word, spelling in spellings.items()
            if not setting.dependents and " " not in spelling
        )
        return {
            (host.alignment.example.line, position): peers
            for site, occurrences in self._occurrences.items()
            if not site.setting.dependents
            for host in occurrences
            if " " not in host.spelling
            and len(peers := by_kind[site.setting, self._kinds[host.word]]) > 1
            for position in host.positions
        }

    def _ask(self, rules: Quotient) -> tuple[dict[_Site, frozenset[int]], int]:
        """The kinds of word that each site may host, and how many pairs the collapse admits.

        `encoding` numbers the addresses, and `maps` has each address's class and each word's kind,
        as numbers. The rules' admitted_words/2 counts the words that each address admits.
        """
        encoding, maps = rules.theory.encoding, rules.maps
        settings = {setting: number for number, setting in enumerate(self._spellings)}
        class_of = dict(zip(encoding.paths, maps.classes, strict=True))
        # The rules get one slot for the sites that have one setting and the same classes.
        alike = list(
            grouped(
                ((site.setting, frozenset([class_of[address] for address in site.addresses])), site)
                for site in self._occurrences
            ).values()
        )
        # Each keyword is a predicate, with the arguments of its facts.
        theory = rules.theory.extended(
            "queries/augment.lp",
            slot=[(number, settings[sites[0].setting]) for number, sites in enumerate(alike)],
            slot_address=[
                (number, encoding.address(address))
                for number, sites in enumerate(alike)
                for address in dict.fromkeys(sites[0].addresses)
            ],
            spelled=[
                (word, settings[setting])
                for setting, spellings in self._spellings.items()
                for word in spellings
            ],
        )
        # The rules name a kind by its term. They derive `hosts(Slot, Kind)`.
        kind_number = {maps.kind_value(kind): kind for kind in set(maps.kinds.values())}
        hosted = grouped((slot, kind_number[kind]) for slot, kind in theory.terms("hosts", 2))
        kinds: dict[_Site, frozenset[int]] = {}
        for number, sites in enumerate(alike):
            kinds |= dict.fromkeys(sites, frozenset(hosted[number]))
        return kinds, sum(words for _, words in theory.terms("admitted_words", 2))


def _spellings(occurrences: Mapping[_Site, Sequence[Occurrence]]) -> dict[Setting, dict[str, str]]:
    """For each setting, its words with their commonest spellings."""
    counts: dict[Setting, Counter[tuple[str, str]]] = defaultdict(Counter)
    for site, hosts in occurrences.items():
        counts[site.setting].update([(host.word, host.spelling) for host in hosts])
    commonest: dict[Setting, dict[str, str]] = {setting: {} for setting in counts}
    for setting, spelled_words in counts.items():
        for (word, spelling), _ in reversed(spelled_words.most_common()):
            commonest[setting][word] = spelling  # a commoner spelling comes later, and replaces it
    return commonest


Group = TypeVar("Group", bound=Hashable)
Member = TypeVar("Member")


def grouped(pairs: Iterable[tuple[Group, Member]]) -> dict[Group, list[Member]]:
    """The second items of some pairs, by their first."""
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups
