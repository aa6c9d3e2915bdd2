"""Compounds derived from the facts of every site of both corpora, as a user's rules need.

A *site* is a numbered place in an example, such as a word with its parent, and sites that occur
together are one *context*. A user's rules may read anything of a site, so none can be left out.
The rules derive compound(Site, Term), a combination of words that training must have too, and
perhaps involves(Site, Term, Node), a further word for explanations to point at.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable
from functools import cached_property
from typing import Any

from logic.solver.statement import Predicate
from logic.theory.collapses import COMPOUND, INVOLVES
from logic.theory.compounds.source import CompoundSource, ContextCompounds, SiteAtoms
from logic.theory.sites import Sites
from logic.theory.theory import Theory


class EverySite(CompoundSource):
    """The compounds of one kind of site.

    All of training is counted into `trained` at once, since a user's rules may give one compound
    to sites of several kinds.
    """

    def __init__(self, theory: Theory, sites: Sites[Any], trained: Counter[str]) -> None:
        super().__init__(sites, trained)
        self._theory = theory
        self._compound_atoms = self._read(COMPOUND)
        for context, times in sites.train.items():
            self._count(self._compound_atoms.compounds(context), times)

    def compounds(self, contexts: Collection[Hashable]) -> list[ContextCompounds]:
        return [self._compound_atoms.compounds(context) for context in contexts]

    def _involved_nodes(self, context: Hashable, site_index: int, term: str) -> list[int]:
        return self._involves_atoms.involved(context, site_index, term)

    @cached_property
    def _involves_atoms(self) -> SiteAtoms:
        return self._read(INVOLVES)

    def _read(self, predicate: Predicate) -> SiteAtoms:
        atoms = self._theory.database.texts(self._theory.program, predicate)
        return SiteAtoms(atoms, self.sites, self.sites.numbers)
