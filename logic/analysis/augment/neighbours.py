"""Which kinds of word training has next to which, so that fewer swaps are proposed in vain.

A swap replaces a word of a training row, its *host*. A *slot* is some hosts with the words that may
replace them. The collapse in use sorts words into *kinds*, and addresses (paths of labels) into
*classes*. Both are known by number here.

A collapse with `parent` or `sibling` also asks, at gate G4, that training has a word in the same
*company*: under such a parent, over such a child, or beside such a sibling. Most swaps would fail
that. This file narrows a slot to the words that are worth proposing. It judges none: the *gates*,
the rules' tests of whether training licenses an example, do that afterwards.

Suppose that training has `owl` as a theme of `see`, but never under `feed`. Under `arg+parent`, the
slot of agents is then cut in two: the agents of `see` may become `owl`, and those of `feed` not.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from logic.analysis.augment.families.occurrences import Occurrence
from logic.analysis.augment.hosts import Slot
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
        #: The number of each word's kind, and of each address's class.
        self._kind = kind = rules.maps.kinds
        self._class = class_ = rules.maps.class_of_path
        self._sees_parents = UNDER in theory.site_kinds
        self._sees_siblings = BESIDE in theory.site_kinds
        #: The kinds of word that training has in each company.
        self._seen: dict[_Company, set[int]] = defaultdict(set)
        # `sites` lists training's distinct (parent, child) and (parent, sibling, sibling) groups.
        if self._sees_parents:
            for parent, address, word in theory.encoding.sites[UNDER].train:
                self._seen[_Below(class_[address], kind[parent])].add(kind[word])
                self._seen[_Above(class_[address], kind[word])].add(kind[parent])
        if self._sees_siblings:
            for _, left_address, left, right_address, right in theory.encoding.sites[BESIDE].train:
                left_class, right_class = class_[left_address], class_[right_address]
                self._seen[_Beside(left_class, right_class, kind[right])].add(kind[left])
                self._seen[_Beside(right_class, left_class, kind[left])].add(kind[right])
        #: What `narrowed` has given, by the `id` of the slot. Every slot lasts for the whole run.
        self._narrowed: dict[int, list[Slot]] = {}

    def narrowed(self, slot: Slot) -> list[Slot]:
        """A slot's hosts by their neighbours, each with the words that training has there too."""
        if id(slot) not in self._narrowed:
            self._narrowed[id(slot)] = list(self._parts(slot))
        return self._narrowed[id(slot)]

    def _parts(self, slot: Slot) -> Iterator[Slot]:
        words_of_kind = defaultdict(list)
        for word in slot.spellings:
            words_of_kind[self._kind[word]].append(word)
        hosts_by_companies = defaultdict(list)
        for host in slot.hosts:
            hosts_by_companies[frozenset(self._companies(host))].append(host)
        for companies, hosts in hosts_by_companies.items():
            kinds = set(words_of_kind).intersection(*(self._seen[company] for company in companies))
            words = [word for kind in kinds for word in words_of_kind[kind]]
            yield Slot(slot.addresses, {word: slot.spellings[word] for word in words}, hosts)

    def _companies(self, host: Occurrence) -> Iterator[_Company]:
        """One for each neighbour of the host, other than itself in another position."""
        example = host.alignment.example
        parents, addresses = example.shape.parents, example.shape.addresses
        for position in host.positions:  # the numbers of its nodes in the tree
            class_ = self._class[addresses[position]]
            for neighbour, word in enumerate(example.words):
                if word == host.word:
                    continue
                if self._sees_parents and neighbour == parents[position]:
                    yield _Below(class_, self._kind[word])
                elif self._sees_parents and parents[neighbour] == position:
                    yield _Above(self._class[addresses[neighbour]], self._kind[word])
                elif self._sees_siblings and parents[neighbour] == parents[position]:
                    yield _Beside(class_, self._class[addresses[neighbour]], self._kind[word])
