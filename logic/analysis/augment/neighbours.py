"""Which kinds of word training has next to which, so that fewer swaps are proposed in vain.

A swap replaces a word of a training row, its *host*. A *slot* is some hosts with the words that may
replace them. The collapse in use sorts words into *kinds*, and addresses (paths of labels) into
*classes*. Both are known by number here.

A collapse with `parent` or `sibling` also asks, at gate G4, that training has a word in the same
*company*: under such a parent, over such a child, or beside such a sibling. Most swaps would fail
that. This file narrows a slot to the words that are worth proposing. It judges none: the gates do
that afterwards.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from logic.analysis.augment.families.family import Occurrence
from logic.analysis.augment.hosts import Slot, grouped
from logic.theory.quotient import Quotient
from logic.theory.sites import BESIDE, UNDER


# `relation` only keeps a `_Below` from being equal, as a tuple, to an `_Above`.
class _Below(NamedTuple):
    """At an address of this class, under a parent of this kind."""

    class_: int
    parent_kind: int
    relation: str = "below"


class _Above(NamedTuple):
    """Over a child of this class and kind."""

    child_class: int
    child_kind: int
    relation: str = "above"


class _Beside(NamedTuple):
    """At an address of this class, next to a sibling of that class and kind."""

    class_: int
    sibling_class: int
    sibling_kind: int


_Company = _Below | _Above | _Beside


class SeenCompany:
    """The companies of the training set, as far as the collapse looks at them."""

    def __init__(self, rules: Quotient) -> None:
        theory = rules.theory
        self._kind = kind = rules.maps.kinds
        self._class = class_ = dict(zip(theory.encoding.paths, rules.maps.classes, strict=True))
        self._sees_parents = UNDER in theory.site_kinds
        self._sees_siblings = BESIDE in theory.site_kinds
        #: The kinds of word that training has in each company.
        self._seen: dict[_Company, set[int]] = defaultdict(set)
        if self._sees_parents:
            for parent, address, word in theory.encoding.sites[UNDER].train:
                self._seen[_Below(class_[address], kind[parent])].add(kind[word])
                self._seen[_Above(class_[address], kind[word])].add(kind[parent])
        if self._sees_siblings:
            for _, address, word, other, sibling in theory.encoding.sites[BESIDE].train:
                self._seen[_Beside(class_[address], class_[other], kind[sibling])].add(kind[word])
                self._seen[_Beside(class_[other], class_[address], kind[word])].add(kind[sibling])
        #: What `narrowed` has given, by the `id` of the slot.
        self._narrowed: dict[int, list[Slot]] = {}

    def narrowed(self, slot: Slot) -> list[Slot]:
        """A slot's hosts by their neighbours, each with the words that training has there too."""
        if id(slot) not in self._narrowed:
            # The slot's words by their kind.
            words = grouped((self._kind[word], word) for word in slot.spellings)
            parts = self._narrowed[id(slot)] = []
            alike = grouped((frozenset(self._companies(host)), host) for host in slot.hosts)
            for companies, hosts in alike.items():
                kinds = set(words).intersection(*(self._seen[company] for company in companies))
                spellings = {word: slot.spellings[word] for kind in kinds for word in words[kind]}
                parts.append(Slot(slot.addresses, spellings, hosts))
        return self._narrowed[id(slot)]

    def _companies(self, host: Occurrence) -> Iterator[_Company]:
        """One for each neighbour of the host, other than itself in another position."""
        example = host.alignment.example
        parents, addresses = example.shape.parents, example.shape.addresses
        for position in host.positions:
            class_ = self._class[addresses[position]]
            for other, word in enumerate(example.words):
                if word == host.word:
                    continue
                if self._sees_parents and other == parents[position]:
                    yield _Below(class_, self._kind[word])
                elif self._sees_parents and parents[other] == position:
                    yield _Above(self._class[addresses[other]], self._kind[word])
                elif self._sees_siblings and parents[other] == parents[position]:
                    yield _Beside(class_, self._class[addresses[other]], self._kind[word])
