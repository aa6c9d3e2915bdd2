"""The compounds for which an example fails, and what each of their words was seen with."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from logic.analysis.explain.result import Company, NewArrangement, NewCompound
from logic.corpus import Example
from logic.theory.compounds import Instance, file_and_term
from logic.theory.judgement import Judgement
from logic.theory.sites import NodeSites
from logic.theory.sites.neighbours import Neighbours, NeighbourSites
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
        """Those of two neighbouring words, given the gate that each position fails by itself.

        One with such a word is left out, since it is bound to be new.
        """
        least: dict[tuple[str, str, tuple[int, ...]], NewCompound] = {}
        for term, sites, context, positions in self._instances(example):
            if isinstance(sites, NeighbourSites) and not any(gates[at] for at in positions):
                (name, _), (first, second) = self._names[term], positions
                one, other = (self._seen_with(sites, member) for member, _ in self._sides(context))
                support = self._support.get(term, 0)
                new = NewCompound(name, sites.relation, (first, second), support, (one, other))
                known = least.setdefault((name, sites.relation, positions), new)
                if support < known.support:  # a file may give one site several compounds
                    least[name, sites.relation, positions] = new
        return iter(least.values())

    def arrangements_of(self, example: Example) -> Iterator[NewArrangement]:
        """Those of nodes, each with the words that it concerns."""
        for term, sites, context, positions in self._instances(example):
            if isinstance(sites, NodeSites):
                name, own_term = self._names[term]
                tokens = tuple(context.tokens_of(positions))
                yield NewArrangement(
                    name=name,
                    term=own_term,
                    positions=positions,
                    tokens=tokens,
                    pointer=context.pointing_at(positions) if tokens else "",
                    support=self._support.get(term, 0),
                )

    def _instances(self, example: Example) -> Iterable[Instance]:
        return self._sort.derived.instances(example, self._names) if self._names else ()

    @cached_property
    def _names(self) -> dict[str, tuple[str, str]]:
        """Each compound that fails, with the name of its file and that file's term for it."""
        failing = (part.key for part in self._judgement.failures if part.sort == self._sort.name)
        return {term: file_and_term(term, self._judgement.theory.encoding) for term in failing}

    @cached_property
    def _support(self) -> dict[str, int]:
        return self._judgement.support(self._sort, self._names)

    def _commonest_company(self, sites: NeighbourSites, member: _Member) -> Company:
        counts = self._company(sites)[member]
        return Company(tuple(word for word, _ in counts.most_common(_MOST_COMPANY)), len(counts))

    def _count_company(self, sites: NeighbourSites) -> dict[_Member, Counter[str]]:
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
