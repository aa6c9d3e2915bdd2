"""Several splits side by side: their sizes, how far their two sets diverge, and their coverage.

*Coverage* is the share of test examples that training licenses under a collapse, or choice of what
counts as the same. A *divergence* compares two frequency distributions, P in training and Q in the
test set, as 1 - sum(P**alpha * Q**(1 - alpha)). It is taken over *atoms*, which are words, and over
*compounds*, which are words with their parents and the label between.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from logic.analysis.coverage.coverage import Coverage, coverage, describe
from logic.errors import KanlogError
from logic.presentation import Table, Tabular, share
from logic.theory.collapses import CollapseSpec, link
from logic.theory.corpora import Corpora
from logic.theory.theory import Criteria, Theory

#: The weight of the training set in each divergence, from Keysers et al. (2020).
ATOM_ALPHA, COMPOUND_ALPHA = 0.5, 0.1
#: The compounds that a divergence counts.
DIVERGENCE = "last+parent"


class Divergence(NamedTuple):
    """From 0, where both sets have the same frequencies, to 1, where they share nothing."""

    atoms: float
    compounds: float

    def records(self) -> list[dict[str, Any]]:
        return [self.to_json()]

    def to_json(self) -> dict[str, Any]:
        return {"atom_divergence": self.atoms, "compound_divergence": self.compounds}


class ComparedSplit(NamedTuple):
    name: str
    divergence: Divergence
    coverage: Coverage


@dataclass(frozen=True)
class Splits(Tabular):
    """The result of `compare`. Index it by a split's name."""

    splits: Sequence[ComparedSplit]

    def __getitem__(self, name: str) -> ComparedSplit:
        return {split.name: split for split in self.splits}[name]

    def __iter__(self) -> Iterator[ComparedSplit]:
        return iter(self.splits)

    def records(self) -> list[dict[str, Any]]:
        """One for each split and collapse."""
        return [
            {**_figures(split), **result.counts()}
            for split in self.splits
            for result in split.coverage
        ]

    def tables(self, *, plain: bool = False) -> list[Table]:
        """One row for each split. With `plain`, its cells are numbers."""
        labels = {r.collapse: r.label for split in self.splits for r in split.coverage}
        rows = []
        for split in self.splits:
            shares = {result.collapse: result.coverage for result in split.coverage}
            cells = [*_figures(split).values(), *(shares.get(name, "") for name in labels)]
            rows.append([_cell(value, plain) for value in cells])
        header = ["split", "train", "test", "also in train"]
        header += ["atom divergence", "compound divergence"]
        title = f"Divergence and coverage of each split ({self.splits[0].coverage.criteria})"
        return [Table(title, [*header, *labels.values()], rows)]

    def to_json(self) -> dict[str, Any]:
        return {
            **vars(self.splits[0].coverage.criteria),
            "splits": [
                {
                    **_figures(split),
                    "train": describe(split.coverage.train),
                    "test": describe(split.coverage.test),
                    "results": [result.to_json() for result in split.coverage],
                }
                for split in self.splits
            ],
        }


def side_by_side(
    splits: Iterable[tuple[str, Corpora]],
    collapses: Iterable[CollapseSpec] | CollapseSpec | None,
    criteria: Criteria,
    words: CollapseSpec | None,
) -> Splits:
    """See `logic.compare`."""
    found: dict[str, ComparedSplit] = {}
    for name, corpora in splits:
        if name in found:
            raise KanlogError(f"two splits are called {name}")
        collapses = collapses and corpora.named(collapses)  # an iterator serves only once
        covered = coverage(corpora, collapses, criteria, with_cost=False)
        found[name] = ComparedSplit(name, divergence(corpora, words), covered)
    if not found:
        raise KanlogError("no split was given")
    return Splits(list(found.values()))


def divergence(corpora: Corpora, words: CollapseSpec | None = None) -> Divergence:
    """See `Study.divergence`."""
    files = corpora.collapse(DIVERGENCE).files
    if words is not None:
        own = corpora.collapse(words)
        if own.address_files or own.compound_files:
            raise KanlogError(
                f"{own.name} is no collapse of words alone", hint="it must derive tau and no more"
            )
        files += own.files
    theory = Theory(corpora.database, corpora.encoding, link("divergence", files), Criteria())
    theory.check_effect()
    return divergence_under(theory)


def divergence_under(theory: Theory) -> Divergence:
    """Over this theory's kinds of words and its compounds."""
    theory = theory.extended("queries/divergence.lp")
    total = {(corpus.name, sort.name): count for corpus, sort, count in theory.terms("total", 3)}
    # Each row is a sort, a count in training, a count in the test set, and how many have those.
    overlaps = theory.terms("overlap", 4)

    def between(sort: str, alpha: float) -> float:
        def blend(train: int, test: int) -> float:
            return float(train**alpha * test ** (1 - alpha))

        sizes = total["train", sort], total["test", sort]
        if not all(sizes):  # an empty set is like another empty one, and unlike all else
            return float(any(sizes))
        shared = math.fsum(n * blend(*counts) for own, *counts, n in overlaps if own.name == sort)
        return abs(round(1 - shared / blend(*sizes), 12))

    return Divergence(between("atom", ATOM_ALPHA), between("compound", COMPOUND_ALPHA))


def _cell(value: object, plain: bool) -> object:
    if value is None:
        return ""
    return share(value, 3) if isinstance(value, float) and not plain else value


def _figures(split: ComparedSplit) -> dict[str, Any]:
    return {
        "name": split.name,
        "train": split.coverage.train.examples,
        "test": split.coverage.test.examples,
        "leaks": split.coverage.leaks,
        **split.divergence.to_json(),
    }
