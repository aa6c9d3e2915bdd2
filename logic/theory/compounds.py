"""The compounds that a theory's rules derive, read back by site and counted over training.

A user's compound file is given every site of both corpora. The shipped files, if unedited, are
given one context for all that look alike to them: `parent` cannot tell "cat under see" from "dog
under see" once tau has merged the nouns. Either way it is the rules that derive each compound.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Any

from logic.corpus import Example
from logic.solver.database import Facts
from logic.theory.collapses import COMPOUND, SIGMA, TAU
from logic.theory.maps import Maps
from logic.theory.sites import SITE_KINDS, Sites
from logic.theory.theory import Theory
from logic.theory.unedited import is_unedited

#: The terms of one site's compounds, as clingo prints them.
Terms = Sequence[str]


class Compounds:
    """They are derived for the test contexts that are asked about."""

    def __init__(self, theory: Theory, maps: Maps) -> None:
        #: How often training has each compound. It is complete for those that were given out.
        self.trained: Counter[str] = Counter()
        files = theory.collapse.compound_files
        are_shipped = theory.is_unedited and all(map(is_unedited, files))
        source = _StandIns if are_shipped else _EverySite
        self._kinds = [
            source(theory, maps, theory.encoding.sites[kind], self.trained)
            for kind in theory.site_kinds
        ]
        if not are_shipped:  # one compound may then come from sites of several kinds
            for kind in self._kinds:
                kind.terms_of([])

    def of_contexts(self, numbers: Collection[int]) -> dict[int, Collection[str]]:
        """The compounds of some test contexts, each known by the number of its first site."""
        compounds: dict[int, Collection[str]] = {}
        for kind in self._kinds:
            asked = {
                c: number for c, number in kind.sites.test_numbers.items() if number in numbers
            }
            for number, terms in zip(asked.values(), kind.terms_of(asked), strict=True):
                compounds[number] = terms[0] if len(terms) == 1 else set().union(*terms)
        return compounds

    def of_sites(self, example: Example) -> Iterable[tuple[Sites[Any], int, Terms]]:
        """For each site of a test example: its kind, its index among those, and its compounds."""
        for kind in self._kinds:
            contexts = list(kind.sites.contexts([example]))
            for index, terms in enumerate(chain.from_iterable(kind.terms_of(contexts))):
                yield kind.sites, index, terms


class _EverySite:
    """The compounds of one kind of site, derived from the whole facts."""

    def __init__(
        self, theory: Theory, maps: Maps, sites: Sites[Any], trained: Counter[str]
    ) -> None:
        self.sites = sites
        self._theory, self._maps, self._trained = theory, maps, trained

    def terms_of(self, contexts: Collection[Hashable]) -> list[list[Terms]]:
        """For each context, the compounds of each of its sites."""
        derived = self._derived
        return [_in_context(derived, self.sites, c, self.sites.numbers) for c in contexts]

    @cached_property
    def _derived(self) -> Mapping[int, Terms]:
        theory, sites = self._theory, self.sites
        derived = _by_site(theory.database.texts(theory.program, COMPOUND))
        for context, count in sites.train.items():
            _add(self._trained, _in_context(derived, sites, context, sites.numbers), count)
        return derived


class _StandIns(_EverySite):
    """The same, derived for one context of each likeness."""

    def terms_of(self, contexts: Collection[Hashable]) -> list[list[Terms]]:
        likenesses = self._likeness(contexts)
        stand_ins = dict(zip(likenesses, contexts, strict=True))
        if not (self.sites.likeness_decides or self._terms):  # any other may have their compounds
            stand_ins |= zip(self._train_likenesses, self.sites.train, strict=True)
        if new := {like: c for like, c in stand_ins.items() if like not in self._terms}:
            numbers = self.sites.numbered(new.values())
            rules = self._theory.program
            derived = _by_site(self._theory.database.derive(rules, self._facts(numbers), COMPOUND))
            for likeness, context in new.items():
                self._terms[likeness] = _in_context(derived, self.sites, context, numbers)
                _add(self._trained, self._terms[likeness], self._train_counts.get(likeness, 0))
        return [self._terms[likeness] for likeness in likenesses]

    @cached_property
    def _terms(self) -> dict[Hashable, list[Terms]]:
        """What has been derived so far, by likeness."""
        return {}

    @cached_property
    def _train_likenesses(self) -> list[Hashable]:
        return self._likeness(self.sites.train)

    @cached_property
    def _train_counts(self) -> dict[Hashable, int]:
        counts = dict.fromkeys(self._train_likenesses, 0)
        for likeness, count in zip(self._train_likenesses, self.sites.train.values(), strict=True):
            counts[likeness] += count
        return counts

    def _likeness(self, contexts: Iterable[Hashable]) -> list[Hashable]:
        return self.sites.likeness(contexts, self._class_of_path, self._maps.kinds)

    @cached_property
    def _class_of_path(self) -> dict[str, int]:
        return dict(zip(self._theory.encoding.paths, self._maps.classes, strict=True))

    def _facts(self, numbers: Mapping[Hashable, int]) -> Facts:
        """The facts of some contexts, with the classes and kinds of what they mention."""
        encoding, maps = self._theory.encoding, self._maps
        paths, words = set[str](), set[str]()
        for context in numbers:
            its_paths, its_words = self.sites.addresses_and_words(context)
            paths.update(its_paths)
            words.update(its_words)
        addresses = [encoding.address_number[path] for path in paths]
        return {
            SIGMA: lambda: [f"{encoding.terms[a]},{maps.class_texts[a]}" for a in addresses],
            TAU: lambda: [f"{encoding.quote(w)},{maps.kind_texts[maps.kinds[w]]}" for w in words],
            **{
                predicate: partial(self.sites.facts, predicate, numbers)
                for predicate, kind in SITE_KINDS.items()
                if encoding.sites[kind] is self.sites
            },
        }


def _by_site(atoms: Iterable[str]) -> dict[int, list[str]]:
    """From the arguments of compound/2 to the terms of each site."""
    terms = defaultdict(list)
    for atom in atoms:
        site, _, term = atom.partition(",")
        terms[int(site)].append(term)
    return terms


def _in_context(
    derived: Mapping[int, Terms], sites: Sites[Any], context: Hashable, numbers: Mapping[Any, int]
) -> list[Terms]:
    return [derived.get(site, ()) for site in sites.site_numbers(context, numbers)]


def _add(counts: Counter[str], sites: Iterable[Terms], times: int) -> None:
    for term in chain.from_iterable(sites) if times else ():
        counts[term] += times
