"""Which words training has next to which. It proposes words for gate G4, and judges none."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from logic.corpus import Example, Inventory
from logic.theory.collapses import Collapse
from logic.theory.corpora import Corpora, theories_over
from logic.theory.judgement import Judgement
from logic.theory.quotient import Quotient
from logic.theory.sites import BESIDE, UNDER
from logic.theory.theory import Criteria

#: Where a word would stand: the side, the child's class or its own, and its neighbour's kind and,
#: for a sibling, class.
Company = tuple[Literal["below", "above", "beside"], int, int, int]


class Neighbours:
    """The kinds of word that training has in each company, for the sites that compounds read."""

    def __init__(self, rules: Quotient) -> None:
        theory = rules.theory
        self.kind = kind = rules.maps.kinds
        self._class = at = dict(zip(theory.encoding.paths, rules.maps.classes, strict=True))
        self._under, self._beside = UNDER in theory.site_kinds, BESIDE in theory.site_kinds
        counts: Counter[tuple[Company, int]] = Counter()
        if self._under:
            for (parent, address, word), count in theory.encoding.sites[UNDER].train.items():
                counts[("below", at[address], kind[parent], 0), kind[word]] += count
                counts[("above", at[address], kind[word], 0), kind[parent]] += count
        if self._beside:
            for (_, a, word, b, other), count in theory.encoding.sites[BESIDE].train.items():
                counts[("beside", at[a], kind[other], at[b]), kind[word]] += count
                counts[("beside", at[b], kind[word], at[a]), kind[other]] += count
        self._seen: dict[Company, set[int]] = defaultdict(set)
        self._over: dict[tuple[int, frozenset[int]], set[int]] = {}
        for (company, own), count in counts.items():
            if count >= theory.criteria.min_support:
                self._seen[company].add(own)

    def below(self, parent: int, address: str) -> list[Company]:
        """The company of a word at this address, under a word of this kind."""
        return [("below", self._class[address], parent, 0)] * self._under

    def above(self, address: str, child: int) -> list[Company]:
        """The company of a word over a child of this kind."""
        return [("above", self._class[address], child, 0)] * self._under

    def beside(self, address: str, other_address: str, other: int) -> list[Company]:
        """The company of a word at an address, next to a sibling of this kind."""
        return [("beside", self._class[address], other, self._class[other_address])] * self._beside

    def around(self, example: Example, word: str) -> Iterator[Company]:
        """The company of one word of an example, at all its positions."""
        parents, addresses, words = example.shape.parents, example.shape.addresses, example.words
        for at in (at for at, own in enumerate(words) if own == word):
            for other, parent in enumerate(parents):
                if words[other] == word:
                    continue
                if other == parents[at]:
                    yield from self.below(self.kind[words[other]], addresses[at])
                elif parent == at:
                    yield from self.above(addresses[other], self.kind[words[other]])
                elif parent == parents[at]:
                    yield from self.beside(addresses[at], addresses[other], self.kind[words[other]])

    def among(self, kinds: set[int], companies: Iterable[Company]) -> set[int]:
        """Those of some kinds that training has in each of these companies."""
        for company in companies:
            kinds = kinds & self._seen.get(company, set())
        return kinds

    def over_some(self, kinds: set[int], address: str, children: set[int]) -> set[int]:
        """Those of some kinds that training has over one of these kinds of child."""
        if not self._under:
            return kinds if children else set()
        key = self._class[address], frozenset(children)
        if key not in self._over:
            each = (self._seen.get(("above", key[0], child, 0), ()) for child in children)
            self._over[key] = set().union(*each)
        return kinds & self._over[key]


def admissible(
    corpora: Corpora, collapse: Collapse, criteria: Criteria, examples: Sequence[Example]
) -> list[bool]:
    """The rules' verdict on proposed examples, as a test set."""
    sets = corpora.train, Inventory.of(examples)
    with theories_over(corpora, *sets, criteria, corpora.training_trees, examples) as under:
        return [verdict == "admissible" for verdict in Judgement(under(collapse)).verdicts]
