"""The training rows by the places of their words, and the words that the rules let into each."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from logic.analysis.augment.alignment import Alignment, Host, Setting
from logic.analysis.augment.neighbours import Neighbours
from logic.corpus import Example
from logic.theory.quotient import Quotient


class Slot(NamedTuple):
    """Rows that have a word at the same addresses, in the same setting."""

    addresses: tuple[str, ...]
    #: The words that may stand there, each as a sentence must write it.
    spellings: Mapping[str, str]
    #: Each as the fields of a `Host`.
    hosts: Sequence[tuple[Example, str, str]]


class Hosts:
    """The slots at each address, as rules/queries/augment.lp fills them."""

    def __init__(self, alignment: Alignment, rules: Quotient) -> None:
        corpus, found = alignment.corpus, defaultdict(list)
        #: The words that have dependents.
        self.heads: set[str] = set()
        for example in corpus.examples:
            words = example.words
            for place, setting, spelling in alignment.shown(example):
                found[setting, place.addresses].append((example, words[place.first], spelling))
                if place.children:
                    self.heads.add(words[place.first])
        spellings = _spellings(found)
        primitives = [entry for entry, count in corpus.inventory.categories.items() if not count]
        for setting, known in spellings.items():
            if alignment.is_bare(setting, known):
                known |= {word: word for word, category in primitives if category == setting[0]}
        #: The words that no sentence shows in a way that could be copied.
        self.unshown = sorted(set(rules.maps.kinds).difference(*spellings.values()))

        encoding, maps = rules.theory.encoding, rules.maps
        settings = {setting: number for number, setting in enumerate(spellings)}
        class_of = dict(zip(encoding.paths, maps.classes, strict=True))
        # The rules get one slot for those that differ only in addresses of the same classes.
        alike = grouped(
            ((setting, frozenset(map(class_of.__getitem__, addresses))), addresses)
            for setting, addresses in found
        )
        theory = rules.theory.extended(
            "queries/augment.lp",
            slot=[(n, settings[setting]) for n, (setting, _) in enumerate(alike)],
            slot_address=[
                (n, encoding.address(address))
                for n, own in enumerate(alike.values())
                for address in dict.fromkeys(own[0])
            ],
            spelled=[(word, settings[own]) for own, words in spellings.items() for word in words],
        )
        admitted = sum(words for _, words in theory.terms("admitted_words", 2))
        #: The pairs that the collapse admits and training lacks.
        self.newly_admitted: int = admitted - len(corpus.inventory.pairs)

        number = {maps.kind_value(kind): kind for kind in set(maps.kinds.values())}
        kinds = grouped((slot, number[kind]) for slot, kind in theory.terms("hosts", 2))

        @cache
        def fitting(setting: Setting, kinds: frozenset[int]) -> dict[str, str]:
            return {w: own for w, own in spellings[setting].items() if maps.kinds[w] in kinds}

        self._slots: dict[str, list[Slot]] = defaultdict(list)
        for n, ((setting, _), own) in enumerate(alike.items()):
            fit = fitting(setting, frozenset(kinds[n]))
            for addresses in own:
                slot = Slot(tuple(dict.fromkeys(addresses)), fit, found[setting, addresses])
                for address in slot.addresses:
                    self._slots[address].append(slot)
        self._seen = grouped(corpus.inventory.pairs)

    def slots(self, address: str) -> Sequence[Slot]:
        return self._slots.get(address, ())

    def wanted(self, address: str) -> set[str]:
        """The words that training lacks at an address, and that some row can host there."""
        words = set[str]().union(*(slot.spellings for slot in self.slots(address)))
        return words.difference(self._seen[address])


def by_company(slot: Slot, neighbours: Neighbours) -> Iterator[Slot]:
    """A slot's rows by the neighbours of their word, with the words that training has there too."""
    words = grouped((neighbours.kind[word], word) for word in slot.spellings)
    kinds = set(words)
    hosts = map(Host._make, slot.hosts)
    alike = grouped((frozenset(neighbours.around(h.example, h.word)), h) for h in hosts)
    for companies, own in alike.items():
        fitting = (word for kind in neighbours.among(kinds, companies) for word in words[kind])
        yield Slot(slot.addresses, {word: slot.spellings[word] for word in fitting}, own)


def _spellings(
    found: Mapping[tuple[Setting, tuple[str, ...]], Sequence[tuple[Example, str, str]]],
) -> dict[Setting, dict[str, str]]:
    """For each setting, its words with their commonest spellings."""
    counts: dict[Setting, Counter[tuple[str, str]]] = defaultdict(Counter)
    for (setting, _), hosts in found.items():
        counts[setting].update([host[1:] for host in hosts])
    return {
        setting: dict(spelled for spelled, _ in reversed(own.most_common()))
        for setting, own in counts.items()
    }


def grouped(pairs: Iterable[Sequence[Any]]) -> dict[Any, list[Any]]:
    """The second items of some pairs, by their first."""
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups
