"""How easy each test example should be for a model, as rules/predict.lp derives it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from logic.corpus import Example
from logic.corpus.address import ROOT, split
from logic.errors import CorpusError
from logic.tabular import Table, Tabular

if TYPE_CHECKING:
    from logic.study import Study

#: A position's address, its parent's word ("" at the root) and its word.
Spot = tuple[str, str, str]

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

    def to_json(self) -> list[dict[str, Any]]:
        return [ease._asdict() for ease in self.eases]

    def tables(self, shown: int = _SHOWN) -> list[Table]:
        by_type = defaultdict(list)
        for example, each in zip(self.examples, self.eases, strict=True):
            by_type[example.type].append(each.ease)
        means = sorted((sum(eases) / len(eases), name) for name, eases in by_type.items())
        types = [(name or "all", len(by_type[name]), f"{mean:.3f}") for mean, name in means]
        ranked = sorted(zip(self.eases, self.examples, strict=True), key=lambda pair: pair[0].ease)
        hardest = [
            (str(each.line), f"{each.ease:.3f}", each.reason, excerpt(example))
            for each, example in ranked[:shown]
        ]
        title = f"The {len(hardest):,} hardest of {len(self):,} examples"
        return [
            Table("Mean ease, hardest first", ("type", "examples", "ease"), types),
            Table(title, ("line", "ease", "reason", "example"), hardest, left=4),
        ]


def excerpt(example: Example, width: int = 60) -> str:
    """The start of an example's sentence, or else of its words."""
    text = example.sentence or " ".join(example.words)
    return text if len(text) <= width else text[: width - 1] + "…"


def predict(study: Study, examples: Sequence[Example]) -> Forecast:
    """The ease of some of a study's test examples."""
    if not examples:
        raise CorpusError("the test set has no example")
    counts = Counter(chain.from_iterable(map(_spots, study.training.examples)))
    tested = [list(_spots(example)) for example in examples]
    spots = sorted({*counts, *chain.from_iterable(tested)})
    number = {spot: index for index, spot in enumerate(spots)}
    address = cache(study.encoding.address)
    theory = study.theory().extended(
        "predict.lp",
        spot=[(index, address(path), head, word) for index, (path, head, word) in enumerate(spots)],
        spot_count=[(number[spot], count) for spot, count in counts.items()],
        test_spot=[
            (example.line, number[spot])
            for example, own in zip(examples, tested, strict=True)
            for spot in own
        ],
    )
    ease: dict[int, int] = dict(theory.terms("ease", 2))
    reason = {
        line: _reason(rung.name, spots[index], count)
        for line, rung, index, count in theory.terms("ease_reason", 4)
    }
    return Forecast([Ease(e.line, ease[e.line] / 1e6, reason[e.line]) for e in examples], examples)


def _spots(example: Example) -> Iterator[Spot]:
    words = (*example.words, "")  # the root's parent is -1
    heads = map(words.__getitem__, example.shape.parents)
    return zip(example.shape.addresses, heads, example.words, strict=True)


def _reason(rung: str, spot: Spot, count: int) -> str:
    """What a rung sees of a spot, and its support, in words."""
    path, head, word = spot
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
