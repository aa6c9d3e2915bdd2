"""Several splits side by side: their sizes, how far their two sets diverge, and their coverage.

*Coverage* is the share of test examples that training licenses under a collapse, or choice of what
counts as the same. A *divergence* compares two frequency distributions, P in training and Q in the
test set, as 1 - sum(P**alpha * Q**(1 - alpha)). It is taken over *atoms*, which are words, and over
*compounds*, which are words with their parents and the label between.
"""

from __future__ import annotations

import math
from collections import defaultdict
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
#: The rules for the compounds that a divergence counts: a word with its parent and its last label.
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
        labels = self.collapse_labels()
        rows = []
        for split in self.splits:
            shares = {result.collapse: result.coverage for result in split.coverage}
            cells = [*_figures(split).values(), *(shares.get(name) for name in labels)]
            rows.append([_cell(value, plain) for value in cells])
        header = ["split", "train", "test", "also in train"]
        header += ["atom divergence", "compound divergence"]
        title = f"Divergence and coverage of each split ({self.splits[0].coverage.criteria})"
        return [Table(title, [*header, *labels.values()], rows)]

    def collapse_labels(self) -> dict[str, str]:
        """The heading of each collapse that any of the splits has, by the collapse's name."""
        results = (result for split in self.splits for result in split.coverage)
        return {result.collapse: result.label for result in results}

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
    """Measure each named split in turn. `Corpora` is a training set with its test set.

    `criteria` say how strictly examples are judged, and `words` is as for `divergence`.
    """
    compared: dict[str, ComparedSplit] = {}
    for name, corpora in splits:
        if name in compared:
            raise KanlogError(f"two splits are called {name}")
        if collapses:
            collapses = corpora.named(collapses)  # as a list, since an iterator serves only once
        its_coverage = coverage(corpora, collapses, criteria, with_cost=False)
        compared[name] = ComparedSplit(name, divergence(corpora, words), its_coverage)
    if not compared:
        raise KanlogError("no split was given")
    return Splits(list(compared.values()))


def divergence(corpora: Corpora, words: CollapseSpec | None = None) -> Divergence:
    """Both divergences of a split. `words` may merge words, so that all cities count as one."""
    rule_files = corpora.collapse(DIVERGENCE).files
    if words is not None:
        of_words = corpora.collapse(words)
        if of_words.address_files or of_words.compound_files:
            raise KanlogError(
                f"{of_words.name} is no collapse of words alone",
                hint="it must derive tau and no more",
            )
        rule_files += of_words.files
    theory = Theory(corpora.database, corpora.encoding, link("divergence", rule_files), Criteria())
    theory.check_effect()
    return divergence_under(theory)


def divergence_under(theory: Theory) -> Divergence:
    """Over the atoms and compounds of a theory, which is the rules under one collapse."""
    counting = theory.extended("queries/divergence.lp")
    # A sort is "atom" or "compound", and a corpus is "train" or "test".
    totals = {(corpus.name, sort.name): total for corpus, sort, total in counting.terms("total", 3)}
    shared: dict[str, list[_SharedUnits]] = defaultdict(list)
    for sort, in_train, in_test, units in counting.terms("overlap", 4):
        shared[sort.name].append(_SharedUnits(in_train, in_test, units))

    def of_sort(sort: str, alpha: float) -> float:
        return _divergence(shared[sort], totals["train", sort], totals["test", sort], alpha)

    return Divergence(of_sort("atom", ATOM_ALPHA), of_sort("compound", COMPOUND_ALPHA))


class _SharedUnits(NamedTuple):
    """So many atoms or compounds each occur this often in training, and this often in the test."""

    in_train: int
    in_test: int
    units: int


def _divergence(
    shared: Iterable[_SharedUnits], train_total: int, test_total: int, alpha: float
) -> float:
    """The formula, from counts. What only one set has adds nothing to its sum.

    Training has *cat* and *dog* once each, and the test set has *cat* and *rat*:

    >>> _divergence([_SharedUnits(in_train=1, in_test=1, units=1)], 2, 2, alpha=0.5)
    0.5
    """
    if not (train_total and test_total):  # an empty set is like another, and unlike all else
        return 0.0 if train_total == test_total else 1.0

    def blend(in_train: int, in_test: int) -> float:
        return float(in_train**alpha * in_test ** (1 - alpha))

    overlap = math.fsum(units * blend(in_train, in_test) for in_train, in_test, units in shared)
    # Rounding errors must not make equal sets differ, nor give -0.0.
    return abs(round(1 - overlap / blend(train_total, test_total), 12))


def _cell(value: object, plain: bool) -> object:
    if value is None:
        return ""
    return share(value, 3) if isinstance(value, float) and not plain else value


def _figures(split: ComparedSplit) -> dict[str, Any]:
    """A split's name, sizes and divergences. `leaks` counts test examples that training has."""
    return {
        "name": split.name,
        "train": split.coverage.train.examples,
        "test": split.coverage.test.examples,
        "leaks": split.coverage.leaks,
        **split.divergence.to_json(),
    }
