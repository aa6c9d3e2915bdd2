"""How often training has each part of a test example, as rules/predict.lp counts it.

An example is a tree. A position is a word at an address, which is the labels on the way to it: such
as *barn* at `theme.agent.nmod_in`, under its head *cat*. A position is counted in training in six
ways, the rungs of a ladder, and each count is its support on that rung:

    labels         any word at *.agent.nmod_in       word_labels    barn at *.agent.nmod_in
    address        any word at the whole address     word_head      barn at *.nmod_in under cat
    word_label     barn at *.nmod_in                 word_address   barn at the whole address

On each rung an example has the support of its rarest position. A support of N scores N / (N + 1),
and the example's ease is the mean of the six scores. The rules run once, on the distinct addresses
and words. `Ladder` keeps their results in tables, and looks up each example's positions there.

A link is a head with its word, such as (cat, barn). `Corpora` holds the training and the test set,
and its `encoding` turns an address's text (its path) into the number that the rules use, and back.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from logic.corpus import Example
from logic.theory.corpora import Corpora
from logic.theory.theory import Theory

#: A position's head ("" at the root), and its own word.
WordLink = tuple[str, str]


class Weakness(NamedTuple):
    """The position of an example that has the least support, and the rung on which it has it."""

    rung: str
    support: int
    address: str
    head: str
    word: str


class LadderResult(NamedTuple):
    """What the rules `ease/2` and `weakest/4` would say of an example."""

    ease_in_millionths: int
    weakness: Weakness


class Ladder:
    """The support on each rung for the positions of some test examples. It never changes."""

    def __init__(self, corpora: Corpora, examples: Sequence[Example]) -> None:
        link_counts = _link_counts(corpora.training_trees(), examples)
        #: The number that the rules know a link by, unless training lacks it.
        self.link_number = _numbered(link_counts)
        counts_by_number = {self.link_number[link]: counts for link, counts in link_counts.items()}
        seen_under = [  # facts for the rules: how often training has each link at each address
            (corpora.encoding.address(address), number, count)
            for number, counts in counts_by_number.items()
            for address, count in counts.items()
        ]
        #: The rules with their facts. `terms(name, arity)` gives the arguments of derived atoms.
        self.theory = theory = corpora.theory().extended("predict.lp", seen_under=seen_under)
        heights = {rung.name: height for rung, height in theory.terms("rung", 2)}
        self._rungs = sorted(heights, key=lambda rung: heights[rung])
        #: The score of each support, in millionths.
        self._score: dict[int, int] = dict(theory.terms("score", 2))
        #: By address and word, a support for each of `_rungs`. That of word_head is left at 0.
        self._supports = _supports_by_position(corpora, theory, self._rungs)
        #: By an address's last label and a link's number, the support on word_head.
        self._head_support = {
            (label, link): support for label, link, support in theory.terms("link_rung", 3)
        }

    def climb(self, example: Example) -> LadderResult:
        shape, links = example.shape, links_of(example)
        # A table of supports, first with a row for each position, and then with one for each rung.
        by_position = [self._supports[position] for position in example.positions()]
        by_rung: list[Sequence[int]] = list(zip(*by_position, strict=True))
        by_rung[self._rungs.index("word_head")] = [
            self._head_support.get((label, self.link_number.get(link)), 0)
            for label, link in zip(shape.labels, links, strict=True)
        ]
        least_by_rung = [min(supports) for supports in by_rung]
        ease = sum(self._score[support] for support in least_by_rung) // len(self._rungs)
        # On a tie, the lowest rung is the weakest, and on it the first address.
        weakest = least_by_rung.index(min(least_by_rung))
        support, address, link = min(zip(by_rung[weakest], shape.addresses, links, strict=True))
        return LadderResult(ease, Weakness(self._rungs[weakest], support, address, *link))


def links_of(example: Example) -> list[WordLink]:
    """The link at each of an example's positions."""
    heads = (*example.words, "")  # the root's parent is -1, and so its head is ""
    parents = example.shape.parents
    return [(heads[parent], word) for parent, word in zip(parents, example.words, strict=True)]


def _link_counts(
    training: Iterable[Example], test: Iterable[Example]
) -> dict[WordLink, Counter[str]]:
    """How often training has each link of the test examples, at each address."""
    test_links = {link for example in test for link in links_of(example)}
    counts: dict[WordLink, Counter[str]] = defaultdict(Counter)
    for example in training:
        for address, link in zip(example.shape.addresses, links_of(example), strict=True):
            if link in test_links:
                counts[link][address] += 1
    return counts


def _numbered(link_counts: dict[WordLink, Counter[str]]) -> dict[WordLink, int]:
    """Links with the same counts at every address share a number, which spares the rules work."""
    number_by_counts: dict[frozenset[tuple[str, int]], int] = {}
    return {
        link: number_by_counts.setdefault(frozenset(counts.items()), len(number_by_counts))
        for link, counts in link_counts.items()
    }


def _supports_by_position(
    corpora: Corpora, theory: Theory, rungs: Sequence[str]
) -> dict[tuple[str, str], list[int]]:
    """For each (address, word) of the test set, its support on each rung. The rules omit a 0."""
    encoding = corpora.encoding
    by_address = {address: [0] * len(rungs) for address in encoding.paths}
    for number, rung, support in theory.terms("address_rung", 3):
        by_address[encoding.path(number)][rungs.index(rung.name)] = support
    by_position = {
        (address, word): by_address[address].copy() for address, word in encoding.test.pairs
    }
    for number, word, rung, support in theory.terms("word_rung", 4):
        by_position[encoding.path(number), word][rungs.index(rung.name)] = support
    return by_position
