"""How easy each test example should be for a model, as rules/predict.lp derives it.

A position is a word at an address, such as *barn* at `theme.agent.nmod_in` under *cat*. It is
counted in training in six ways, the rungs of a ladder, and each count is its support on that rung:

    labels         any word at *.agent.nmod_in       word_labels    barn at *.agent.nmod_in
    address        any word at the whole address     word_head      barn at *.nmod_in under cat
    word_label     barn at *.nmod_in                 word_address   barn at the whole address

On each rung an example has the support of its rarest position. A support of N scores N / (N + 1),
and ease is the mean of the six scores. The rules count only the distinct addresses and words, which
they know by numbers. `Ladder` looks those counts up for each example.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from logic.corpus import Example
from logic.corpus.address import ROOT, split
from logic.errors import CorpusError
from logic.presentation import Table, Tabular
from logic.theory.corpora import Corpora

_SHOWN = 10  # the hardest examples in a table


#: A position's parent's word ("" at the root), and its own word.
WordLink = tuple[str, str]


class Weakness(NamedTuple):
    """The position of an example that has the least support, and the rung on which it has it."""

    rung: str
    support: int
    address: str
    head: str
    word: str


class Ease(NamedTuple):
    """How easy the test example on a line should be, from 0 to 1, and what is rarest in it."""

    line: int
    ease: float
    reason: str


@dataclass(frozen=True)
class Forecast(Tabular):
    """The ease of each test example, in the order of the file."""

    eases: Sequence[Ease] = field(repr=False)
    examples: Sequence[Example] = field(repr=False)

    def __iter__(self) -> Iterator[Ease]:
        return iter(self.eases)

    def __len__(self) -> int:
        return len(self.eases)

    def records(self) -> list[dict[str, Any]]:
        """One for each test example."""
        pairs = zip(self.examples, self.eases, strict=True)
        return [example.record() | ease._asdict() for example, ease in pairs]

    def to_json(self) -> list[dict[str, Any]]:
        return [ease._asdict() for ease in self.eases]

    def tables(self, shown: int = _SHOWN) -> list[Table]:
        by_type = defaultdict(list)
        for example, ease in zip(self.examples, self.eases, strict=True):
            by_type[example.type].append(ease.ease)
        means = sorted((sum(eases) / len(eases), name) for name, eases in by_type.items())
        types = [(name or "all", len(by_type[name]), f"{mean:.3f}") for mean, name in means]
        ranked = sorted(zip(self.eases, self.examples, strict=True), key=lambda pair: pair[0].ease)
        hardest = [
            (str(line), f"{ease:.3f}", reason, excerpt(example))
            for (line, ease, reason), example in ranked[:shown]
        ]
        title = f"The {len(hardest):,} hardest of {len(self):,} examples"
        return [
            Table("Mean ease, hardest first", ("type", "examples", "ease"), types),
            Table(title, ("line", "ease", "reason", "example"), hardest, left=4),
        ]


def excerpt(example: Example, width: int = 60) -> str:
    """The start of an example's sentence, or else of its form."""
    text = " ".join((example.sentence or example.form).split() or example.words)
    return text if len(text) <= width else text[: width - 1] + "…"


def predict(corpora: Corpora, examples: Sequence[Example]) -> Forecast:
    """The ease of some of a study's test examples."""
    if not examples:
        raise CorpusError("the test set has no example")
    ladder, reason_for = Ladder(corpora, examples), cache(_reason)
    eases = []
    for example in examples:
        millionths, weakness = ladder.climb(example)
        eases.append(Ease(example.line, millionths / 1e6, reason_for(weakness)))
    return Forecast(eases, examples)


class Ladder:
    """The support on each rung for the positions of some test examples."""

    def __init__(self, corpora: Corpora, examples: Sequence[Example]) -> None:
        encoding = corpora.encoding
        # Links that training has equally often at the same addresses share one number.
        numbers: dict[frozenset[tuple[str, int]], int] = {}
        #: The number that the rules know a link by, unless training lacks it.
        self.link_number = {
            link: numbers.setdefault(frozenset(counts.items()), len(numbers))
            for link, counts in _link_counts(corpora.training_trees(), examples).items()
        }
        # The facts seen_under(Address, Link, Count).
        seen_under = [
            (encoding.address(address), number, count)
            for counts, number in numbers.items()
            for address, count in counts
        ]
        self.theory = theory = corpora.theory().extended("predict.lp", seen_under=seen_under)
        heights = {rung.name: height for rung, height in theory.terms("rung", 2)}
        self._rungs = rungs = sorted(heights, key=lambda rung: heights[rung])
        #: The score of each support, in millionths.
        self._score: dict[int, int] = dict(theory.terms("score", 2))

        # A list of supports has one for each rung. The rules leave out those that are 0.
        of_address = {path: [0] * len(rungs) for path in encoding.paths}
        for address, rung, support in theory.terms("address_rung", 3):
            of_address[encoding.path(address)][rungs.index(rung.name)] = support
        #: By address and word. The rung word_head needs the parent too, so it is in `_of_link`.
        self._of_pair = {pair: of_address[pair[0]].copy() for pair in encoding.test.pairs}
        for address, word, rung, support in theory.terms("word_rung", 4):
            self._of_pair[encoding.path(address), word][rungs.index(rung.name)] = support
        self._of_link = {
            (label, link): support for label, link, support in theory.terms("link_rung", 3)
        }

    def climb(self, example: Example) -> tuple[int, Weakness]:
        """An example's ease in millionths and its weakest position, as ease/2 and weakest/4."""
        shape, links = example.shape, links_of(example)
        by_position = [self._of_pair[pair] for pair in example.positions()]
        by_rung: list[Sequence[int]] = list(zip(*by_position, strict=True))
        by_rung[self._rungs.index("word_head")] = [
            self._of_link.get((label, self.link_number.get(link)), 0)
            for label, link in zip(shape.labels, links, strict=True)
        ]
        least = [min(supports) for supports in by_rung]
        ease = sum(self._score[support] for support in least) // len(least)
        lowest = least.index(min(least))  # the lowest rung with the least support
        support, address, link = min(zip(by_rung[lowest], shape.addresses, links, strict=True))
        return ease, Weakness(self._rungs[lowest], support, address, *link)


def links_of(example: Example) -> list[WordLink]:
    """The link at each of an example's positions."""
    heads = (*example.words, "")  # the root's parent is -1
    parents = example.shape.parents
    return [(heads[parent], word) for parent, word in zip(parents, example.words, strict=True)]


def _link_counts(
    training: Iterable[Example], test: Iterable[Example]
) -> dict[WordLink, Counter[str]]:
    """How often training has each link of the test examples, at each address."""
    asked = {link for example in test for link in links_of(example)}
    counts: dict[WordLink, Counter[str]] = defaultdict(Counter)
    for example in training:
        for address, link in zip(example.shape.addresses, links_of(example), strict=True):
            if link in asked:
                counts[link][address] += 1
    return counts


def _reason(weakness: Weakness) -> str:
    """What a rung sees of a position, and its support, in words."""
    rung, count, path, head, word = weakness
    if path == ROOT:
        thing = f'"{word}" as the root' if rung.startswith("word") else "the root"
    else:
        parent, label = split(path)
        labels = label if parent == ROOT else f"*.{split(parent)[1]}.{label}"
        thing = {
            "labels": f"the address {labels}",
            "address": f"the address {path}",
            "word_label": f'"{word}" at *.{label}',
            "word_labels": f'"{word}" at {labels}',
            "word_head": f'"{word}" at *.{label} under "{head}"',
            "word_address": f'"{word}" at {path}',
        }[rung]
    seen = {0: "never occurs", 1: "occurs only once"}.get(count, f"occurs {count:,} times")
    return f"{thing} {seen} in training"
