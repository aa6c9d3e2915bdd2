"""The compounds for which an example fails, and what each of their words was seen with."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from logic.analysis.explain.result import Company, NewCompound
from logic.corpus import Example
from logic.solver.terms import value_of
from logic.theory.judgement import Judgement
from logic.theory.sites import Neighbours, Sites
from logic.theory.verdicts import Gate

_MOST_COMPANY = 20


class _Member(NamedTuple):
    """One of a site's two words, as the collapse sees it. A parent's class is left out."""

    kind: int
    own_class: int | None
    other_class: int | None


class NewCompounds:
    """What one theory derives of compounds. The company of words is only for showing."""

    def __init__(self, judgement: Judgement) -> None:
        self._judgement, self._sort = judgement, judgement.quotient.compounds
        self._company = cache(self._count_company)
        self._seen_with = cache(self._commonest_company)

    def of(self, example: Example, gates: Sequence[Gate | None]) -> Iterator[NewCompound]:
        """Those whose two words pass the earlier gates: any other is bound to be new."""
        if not self._failing:
            return
        for sites, index, compounds in self._sort.derived.of_sites(example):
            new = sorted(
                self._failing[compound] for compound in compounds if compound in self._failing
            )
            first, second = sites.places(example)[index]
            if new and not (gates[first] or gates[second]):
                context = list(sites.contexts([example]))[index]
                one, other = (self._seen_with(sites, member) for member, _ in self._sides(context))
                for name, support in dict(reversed(new)).items():  # each file's least support
                    yield NewCompound(name, sites.relation, (first, second), support, (one, other))

    @cached_property
    def _failing(self) -> dict[str, tuple[str, int]]:
        """Each compound that fails, with the name of its file and its support."""
        failing = [part.key for part in self._judgement.failures if part.sort == self._sort.name]
        support = self._judgement.support(self._sort, failing)
        return {compound: (_file_of(compound), support.get(compound, 0)) for compound in failing}

    def _commonest_company(self, sites: Sites[Any], member: _Member) -> Company:
        counts = self._company(sites)[member]
        return Company(tuple(word for word, _ in counts.most_common(_MOST_COMPANY)), len(counts))

    def _count_company(self, sites: Sites[Any]) -> dict[_Member, Counter[str]]:
        company: dict[_Member, Counter[str]] = defaultdict(Counter)
        for site, count in sites.train.items():
            for member, partner in self._sides(site):
                company[member][partner] += count
        return company

    def _sides(self, site: Neighbours) -> list[tuple[_Member, str]]:
        """Each of the site's two words in its place, with the other word."""
        maps, number = self._judgement.quotient.maps, self._judgement.theory.encoding.address_number
        word, other_address, other = site[-3:]
        here = maps.classes[number[site[1]]] if site[3:] else None
        there = maps.classes[number[other_address]]
        return [
            (_Member(maps.kinds[word], here, there), other),
            (_Member(maps.kinds[other], there, here), word),
        ]


def _file_of(compound: str) -> str:
    """A compound's term is a pair of its file's name and what the file derived."""
    match value_of(compound):
        case ("", (str(name), _)):
            return name
    return "an added rule"
