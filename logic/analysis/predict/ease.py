"""How easy each test example should be for a model, and why: the result of `Study.predict`.

An example is a tree, and each word in it has an address: the labels on the way to it, such as
`theme.agent`. An example's ease runs from 0 to 1, by how often training has its words and
addresses. `ladder.py` counts them in six ways, which it calls rungs, and finds the rarest part.
This file puts that part into words, such as `"barn" at *.nmod_in occurs only once in training`,
where `*` stands for any labels.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from logic.analysis.predict.ladder import Ladder, Weakness
from logic.corpus import Example
from logic.corpus.address import ROOT, split
from logic.errors import CorpusError
from logic.presentation import Table, Tabular
from logic.theory.corpora import Corpora

_SHOWN = 10  # the hardest examples in a table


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
        return [self._by_type(), self._hardest(shown)]

    def _by_type(self) -> Table:
        """A type is the benchmark's name for what an example tests."""
        by_type = defaultdict(list)
        for example, ease in zip(self.examples, self.eases, strict=True):
            by_type[example.type].append(ease.ease)
        means = sorted((sum(eases) / len(eases), name) for name, eases in by_type.items())
        rows = [(name or "all", len(by_type[name]), f"{mean:.3f}") for mean, name in means]
        return Table("Mean ease, hardest first", ("type", "examples", "ease"), rows)

    def _hardest(self, shown: int) -> Table:
        ranked = sorted(zip(self.eases, self.examples, strict=True), key=lambda pair: pair[0].ease)
        rows = [
            (str(line), f"{ease:.3f}", reason, excerpt(example))
            for (line, ease, reason), example in ranked[:shown]
        ]
        title = f"The {len(rows):,} hardest of {len(self):,} examples"
        return Table(title, ("line", "ease", "reason", "example"), rows, left=4)


def excerpt(example: Example, width: int = 60) -> str:
    """The start of an example's sentence, or else of its form."""
    text = " ".join((example.sentence or example.form).split() or example.words)
    return text if len(text) <= width else text[: width - 1] + "…"


def predict(corpora: Corpora, examples: Sequence[Example]) -> Forecast:
    """The ease of some of a study's test examples."""
    if not examples:
        raise CorpusError("the test set has no example")
    ladder = Ladder(corpora, examples)
    reason_for = cache(_reason)  # many examples share a weakness
    eases = []
    for example in examples:
        millionths, weakness = ladder.climb(example)
        eases.append(Ease(example.line, millionths / 1e6, reason_for(weakness)))
    return Forecast(eases, examples)


def _reason(weakness: Weakness) -> str:
    count = weakness.support
    how_often = {0: "never occurs", 1: "occurs only once"}.get(count, f"occurs {count:,} times")
    return f"{_rarest_part(weakness)} {how_often} in training"


def _rarest_part(weakness: Weakness) -> str:
    """What the rung counts of the word and its address. The head is the word above it."""
    rung, _, address, head, word = weakness
    if address == ROOT:
        return f'"{word}" as the root' if rung.startswith("word") else "the root"
    parent, label = split(address)
    if parent == ROOT:
        last_two_labels = label
    else:
        _, parent_label = split(parent)
        last_two_labels = f"*.{parent_label}.{label}"
    return {
        "labels": f"the address {last_two_labels}",
        "address": f"the address {address}",
        "word_label": f'"{word}" at *.{label}',
        "word_labels": f'"{word}" at {last_two_labels}',
        "word_head": f'"{word}" at *.{label} under "{head}"',
        "word_address": f'"{word}" at {address}',
    }[rung]
