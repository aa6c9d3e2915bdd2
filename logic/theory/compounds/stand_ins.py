"""Compounds of the shipped files, derived for one site of all that look alike to the rules.

A *site* is a place in an example, and sites that occur together are one *context*. The rules give
each site *compounds*: combinations of words that training must have too. They see an address only
as its *class*, and a word only as its *kind*. So once the nouns are one kind, compounds/parent.lp
cannot tell "cat under see" from "dog under see".

All that a shipped file can see of a context is its *likeness* (`Sites.likeness`). The rules are run
on one context of each likeness, the *stand-in*, and the result holds for the others. This is right
only for the unedited files, and it is still the rules that derive each compound.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from functools import cached_property, partial
from typing import Any

from logic.solver.program import Facts
from logic.solver.statement import Predicate
from logic.theory.collapses import COMPOUND, INVOLVES, SIGMA, TAU
from logic.theory.compounds.source import CompoundSource, ContextCompounds, SiteAtoms
from logic.theory.maps import Maps
from logic.theory.sites import SITE_KINDS, Sites
from logic.theory.theory import Theory


class StandIns(CompoundSource):
    """The compounds of one kind of site, derived for each likeness when it is first asked about.

    Training is counted in step: once a likeness is derived, its training contexts are counted.
    """

    def __init__(
        self, theory: Theory, maps: Maps, sites: Sites[Any], trained: Counter[str]
    ) -> None:
        super().__init__(sites, trained)
        self._theory, self._maps = theory, maps
        #: The compounds of each likeness that has been derived.
        self._compounds: dict[Hashable, ContextCompounds] = {}
        #: For each likeness that has been explained, its stand-in, and that one's involves/3.
        self._involves: dict[Hashable, tuple[Hashable, SiteAtoms]] = {}

    def compounds(self, contexts: Collection[Hashable]) -> list[ContextCompounds]:
        likenesses = self._likenesses(contexts)
        stand_ins = dict(zip(likenesses, contexts, strict=True))
        is_first_call = not self._compounds
        if is_first_call and self.sites.likenesses_share_compounds:
            # A training context of any likeness may have the same compounds, so all are needed.
            stand_ins |= zip(self._train_likenesses, self.sites.train, strict=True)
        new = {
            likeness: stand_in
            for likeness, stand_in in stand_ins.items()
            if likeness not in self._compounds
        }
        if new:
            atoms = self._derive(COMPOUND, new.values())
            for likeness, stand_in in new.items():
                self._compounds[likeness] = compounds = atoms.compounds(stand_in)
                self._count(compounds, self._train_counts.get(likeness, 0))
        return [self._compounds[likeness] for likeness in likenesses]

    def _involved_nodes(self, context: Hashable, site_index: int, term: str) -> list[int]:
        (likeness,) = self._likenesses([context])
        if likeness not in self._involves:
            self._involves[likeness] = context, self._derive(INVOLVES, [context])
        stand_in, atoms = self._involves[likeness]
        return atoms.involved(stand_in, site_index, term)

    def _likenesses(self, contexts: Iterable[Hashable]) -> list[Hashable]:
        return self.sites.likeness(contexts, self._maps.class_of_path, self._maps.kinds)

    @cached_property
    def _train_likenesses(self) -> list[Hashable]:
        """The likeness of each distinct training context, in order."""
        return self._likenesses(self.sites.train)

    @cached_property
    def _train_counts(self) -> dict[Hashable, int]:
        """How often training has each likeness."""
        counts = dict.fromkeys(self._train_likenesses, 0)
        for likeness, count in zip(self._train_likenesses, self.sites.train.values(), strict=True):
            counts[likeness] += count
        return counts

    def _derive(self, predicate: Predicate, contexts: Iterable[Hashable]) -> SiteAtoms:
        """Run the rules on some contexts alone, with their sites numbered afresh."""
        first_sites = self.sites.numbered(contexts)
        facts = {**self._site_facts(first_sites), **self._map_facts(first_sites)}
        atoms = self._theory.database.derive(self._theory.program, facts, predicate)
        return SiteAtoms(atoms, self.sites, first_sites)

    def _site_facts(self, first_sites: Mapping[Hashable, int]) -> Facts:
        """The facts that describe some contexts, each given with the number of its first site."""
        return {
            predicate: partial(self.sites.facts, predicate, first_sites)
            for predicate, kind in SITE_KINDS.items()
            if self._theory.encoding.sites[kind] is self.sites
        }

    def _map_facts(self, contexts: Iterable[Hashable]) -> Facts:
        """sigma(Address, Class) and tau(Word, Kind), for just what these contexts mention."""
        encoding, maps = self._theory.encoding, self._maps
        paths, words = set[str](), set[str]()
        for context in contexts:
            its_paths, its_words = self.sites.addresses_and_words(context)
            paths.update(its_paths)
            words.update(its_words)

        def sigma() -> list[str]:
            numbers = (encoding.address_number[path] for path in paths)
            return [f"{encoding.terms[number]},{maps.class_texts[number]}" for number in numbers]

        def tau() -> list[str]:
            return [f"{encoding.quote(word)},{maps.kind_texts[maps.kinds[word]]}" for word in words]

        return {SIGMA: sigma, TAU: tau}
