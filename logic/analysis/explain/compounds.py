"""The compounds for which an example fails gate G4, and what their words were seen with instead.

A *compound* is a combination of words that training must have, as a rule file defines it. It is
found at a *site*, of which there are two sorts:

- Two neighbouring words: one over the other, or two children of one parent. If *eat* over *rock* is
  new, the result is a `NewCompound`. It names each word's *partners* in training: what *eat* is
  over there, and what *rock* is under.
- A node, seen with its whole sentence, as for word order. The result is a `NewArrangement`.

A *position* is a node of the example, by its index. A *collapse* merges addresses into *classes*,
and words into *kinds*, which are numbers here. *Support* is how often training has a compound.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from logic.analysis.explain.result import NewArrangement, NewCompound, Partners
from logic.corpus import Example
from logic.theory.compounds import Instance, file_and_term
from logic.theory.judgement import Judgement
from logic.theory.sites import NodeSites
from logic.theory.sites.neighbours import Neighbours, NeighbourSites
from logic.theory.verdicts import Gate

#: The partners of one word that an explanation keeps.
_MOST_PARTNERS = 20


class _Half(NamedTuple):
    """One of two neighbouring words as the collapse sees it, with the place of its partner.

    A site of a word under its parent does not say where the parent is, so that class is None.
    """

    kind: int
    its_class: int | None
    partner_class: int | None


class _FileAndWords(NamedTuple):
    """Where in an example a compound file sees two words. It may give them several compounds."""

    file: str
    relation: str
    positions: tuple[int, ...]


class NewCompounds:
    """Finds, in any test example, the compounds that fail under one collapse."""

    def __init__(self, judgement: Judgement) -> None:
        self._judgement = judgement
        #: The compounds of both corpora. Each is known by its clingo term, as text.
        self._compounds = judgement.quotient.compounds
        self._partner_counts = cache(self._count_partners)
        self._partners = cache(self._commonest_partners)

    def of(self, example: Example, gates: Sequence[Gate | None]) -> list[NewCompound]:
        """The example's failing compounds of two neighbouring words: the rarest for each two.

        `gates` has the gate that each position fails by itself. A compound with such a position
        is left out, since it is bound to be new.
        """
        rarest: dict[_FileAndWords, NewCompound] = {}
        for term, sort_of_site, site, positions in self._failing_instances(example):
            has_failing_word = any(gates[index] for index in positions)
            if has_failing_word or not isinstance(sort_of_site, NeighbourSites):
                continue
            file, _ = self._failing[term]
            support = self._support.get(term, 0)
            file_and_words = _FileAndWords(file, sort_of_site.relation, positions)
            if file_and_words in rarest and rarest[file_and_words].support <= support:
                continue
            first, second = positions
            (first_half, _), (second_half, _) = self._halves(site)
            rarest[file_and_words] = NewCompound(
                name=file,
                relation=sort_of_site.relation,
                positions=(first, second),
                support=support,
                seen_with=(
                    self._partners(sort_of_site, first_half),
                    self._partners(sort_of_site, second_half),
                ),
            )
        return list(rarest.values())

    def arrangements_of(self, example: Example) -> Iterator[NewArrangement]:
        """The example's failing compounds of whole nodes, each with the words that it concerns."""
        for term, sort_of_site, sentence, positions in self._failing_instances(example):
            if isinstance(sort_of_site, NodeSites):
                file, term_in_file = self._failing[term]
                tokens = tuple(sentence.tokens_of(positions))
                yield NewArrangement(
                    name=file,
                    term=term_in_file,
                    positions=positions,
                    tokens=tokens,
                    pointer=sentence.pointing_at(positions) if tokens else "",
                    support=self._support.get(term, 0),
                )

    def _failing_instances(self, example: Example) -> Iterable[Instance]:
        """Each failing compound of an example, with its site and the positions that it joins."""
        return self._compounds.derived.instances(example, self._failing) if self._failing else ()

    @cached_property
    def _failing(self) -> dict[str, tuple[str, str]]:
        """Each compound that fails, with the name of its file and that file's term for it."""
        terms = (part.key for part in self._judgement.failures if part.sort == self._compounds.name)
        return {term: file_and_term(term, self._judgement.theory.encoding) for term in terms}

    @cached_property
    def _support(self) -> dict[str, int]:
        return self._judgement.support(self._compounds, self._failing)

    def _commonest_partners(self, sites: NeighbourSites, half: _Half) -> Partners:
        counts = self._partner_counts(sites)[half]
        return Partners(tuple(word for word, _ in counts.most_common(_MOST_PARTNERS)), len(counts))

    def _count_partners(self, sites: NeighbourSites) -> dict[_Half, Counter[str]]:
        """For each half of a training site, how often each word is its partner."""
        counts: dict[_Half, Counter[str]] = defaultdict(Counter)
        for site, occurrences in sites.train.items():
            for half, partner in self._halves(site):
                counts[half][partner] += occurrences
        return counts

    def _halves(self, site: Neighbours) -> list[tuple[_Half, str]]:
        """Each of the site's two words in its place, with its partner."""
        if len(site) == 3:  # a word under its parent
            first, second_address, second = site
            first_class = None
        else:  # two children of one parent
            _, first_address, first, second_address, second = site
            first_class = self._class(first_address)
        second_class = self._class(second_address)
        kinds = self._judgement.quotient.maps.kinds
        return [
            (_Half(kinds[first], first_class, second_class), second),
            (_Half(kinds[second], second_class, first_class), first),
        ]

    def _class(self, address: str) -> int:
        number = self._judgement.theory.encoding.address_number[address]
        return self._judgement.quotient.maps.classes[number]
