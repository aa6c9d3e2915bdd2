"""What the two ways of deriving compounds have in common.

A *site* is a numbered place in an example, and sites that occur together are one *context* (see
sites/kind.py). A compound file's rules derive two predicates:

    compound(Site, Term)          training must have this term too
    involves(Site, Term, Node)    an explanation of it should also point at this word

Only *node* sites can involve others. Each of those is one word, and its context is its example.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from logic.theory.sites import NodeSites, Sites

#: For each site of one context, in order, the terms of its compounds as clingo prints them.
ContextCompounds = list[Sequence[str]]


class SiteAtoms:
    """The atoms of compound/2 or of involves/3, sorted by site.

    `atoms` has each one's arguments as text, such as `6,("parent",a)`. `first_sites` has the number
    of each context's first site, as the rules were told it.
    """

    def __init__(
        self, atoms: Iterable[str], sites: Sites[Any], first_sites: Mapping[Hashable, int]
    ) -> None:
        self._sites, self._first_sites = sites, first_sites
        #: For each site, the text of its atoms' other arguments.
        self._by_site: dict[int, list[str]] = defaultdict(list)
        for atom in atoms:
            site, _, rest = atom.partition(",")
            if site.isdecimal():  # `Theory.check_effect` reports a compound of anything else
                self._by_site[int(site)].append(rest)

    def compounds(self, context: Hashable) -> ContextCompounds:
        """What the atoms of compound/2 say of a context."""
        sites = self._sites.site_numbers(context, self._first_sites)
        return [self._by_site.get(site, ()) for site in sites]

    def involved(self, context: Hashable, site_index: int, term: str) -> list[int]:
        """What the atoms of involves/3 say: see `CompoundSource.involved`."""
        nodes = self._sites.site_numbers(context, self._first_sites)
        derived = set(self._by_site.get(nodes[site_index], ()))
        return [index for index, node in enumerate(nodes) if f"{term},{node}" in derived]


class CompoundSource(ABC):
    """Has the rules derive the compounds of one kind of site, and counts those of training.

    `trained` is where it counts. The sources of all kinds share it.
    """

    def __init__(self, sites: Sites[Any], trained: Counter[str]) -> None:
        self.sites = sites
        self._trained = trained

    @abstractmethod
    def compounds(self, contexts: Collection[Hashable]) -> list[ContextCompounds]:
        """Those of each context. After this call, `trained` is complete for them."""

    def involved(self, context: Hashable, site_index: int, term: str) -> list[int]:
        """The sites that one site's compound involves, all by their index in the context."""
        if not isinstance(self.sites, NodeSites):
            return []
        return self._involved_nodes(context, site_index, term)

    @abstractmethod
    def _involved_nodes(self, context: Hashable, site_index: int, term: str) -> list[int]:
        """`involved`, for node sites."""

    def _count(self, compounds: ContextCompounds, times: int) -> None:
        """Record that training has a context with these compounds so many times."""
        if times:  # a compound that training lacks must get no entry
            for term in chain.from_iterable(compounds):
                self._trained[term] += times
