"""A model's results, counted under each candidate's verdicts, in the whole and in samples of it.

A *candidate* is a collapse that `fit` tries, and it admits or refuses each test example. A *result*
is how the model did on one example, as a *credit* from 0 (wrong) to 1 (right). The credit is a
fraction where only an accuracy for the example's type is known.

A candidate has two *recalls*: the share of the right answers that it admits, and the share of the
wrong ones that it refuses. If a model has 80 right and 20 wrong, and a candidate refuses 8 of the
right and 15 of the wrong, they are 0.9 and 0.75. Its *score* is their mean.

The results are dealt into *blocks*, and a `Sample`, such as a fold of the cross-validation, says
how often each block is drawn. So a candidate's refusals are counted once for each block, and any
sample's are a weighted sum of those.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from operator import mul
from typing import Literal, NamedTuple

from logic.analysis.predict.grade import Marked
from logic.corpus import Example
from logic.search.fit.blocks import FOLDS, ResultBlocks, Sample
from logic.search.fit.identifications import Candidate, simplest_first
from logic.search.fit.judge import ExampleBits, Judge


class Counts(NamedTuple):
    """The right and the wrong answers among some examples, in each block."""

    right: tuple[float, ...]
    wrong: tuple[float, ...]

    def drawn(self, sample: Sample) -> tuple[float, float]:
        """The right and the wrong answers in a sample: two dot products."""
        return sum(map(mul, sample, self.right)), sum(map(mul, sample, self.wrong))


class Results:
    """One model's results (`marked`). The `judge` says which examples each candidate refuses."""

    def __init__(self, marked: Marked, test: Sequence[Example], judge: Judge, seed: int) -> None:
        self._judge = judge
        index_of_line = {example.line: index for index, example in enumerate(test)}
        # `indices`, `credits` and `units` each have one entry for each result.
        #: Where its example is in the test set. Not every example need have a result.
        self.indices = [index_of_line[outcome.line] for outcome in marked.outcomes]
        self.credits = [outcome.right for outcome in marked.outcomes]
        # Types that share one reported accuracy count as one.
        types = [marked.pooled.get(test[index].type, test[index].type) for index in self.indices]
        has_only_accuracies = marked.holds == "accuracies"  # one for each type
        by_type = has_only_accuracies or len(set(types)) >= FOLDS
        self.unit: Literal["types", "examples"] = "types" if by_type else "examples"
        #: The name of its unit. The results of one unit are always drawn together.
        self.units = types if by_type else [str(index) for index in self.indices]
        self.blocks = ResultBlocks(self.units, seed)

        indices_in_cell = defaultdict(list)
        results = zip(self.indices, self.blocks.of_results, self.credits, strict=True)
        for index, block, credit in results:
            indices_in_cell[block, credit].append(index)
        #: By a block and a credit, the examples that have both. `_count` counts each cell at once.
        self._cells = {cell: judge.bits(indices) for cell, indices in indices_in_cell.items()}

        # A search asks about the same few sets and samples many times.
        count = cache(self._count)
        all_answers = count(judge.bits(self.indices))
        #: Gives the right and the wrong answers in a sample.
        self.totals = cache(all_answers.drawn)
        #: Gives the `Counts` among the examples that a candidate does not admit.
        self.refused = cache(lambda candidate: count(judge.refused(candidate)))

    def usable(self, samples: Iterable[Sample]) -> list[Sample]:
        """The samples with both right and wrong answers, without which there are no recalls."""
        return [sample for sample in samples if all(self.totals(sample))]

    def recalls(self, sample: Sample, candidate: Candidate) -> tuple[float, float]:
        """The share of the right answers that it admits, and of the wrong ones that it refuses."""
        refused_right, refused_wrong = self.refused(candidate).drawn(sample)
        all_right, all_wrong = self.totals(sample)
        return 1 - refused_right / all_right, refused_wrong / all_wrong

    def score(self, candidate: Candidate) -> float:
        """The mean of its two recalls on all the results."""
        return sum(self.recalls(self.blocks.whole, candidate)) / 2

    def admitted(self, candidate: Candidate) -> list[bool]:
        """For each result, whether the candidate admits its example."""
        is_refused = self._judge.digits(self._judge.refused(candidate))
        return [is_refused[index] == "0" for index in self.indices]

    def distinct(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """Of candidates that no sample can tell apart, only the simplest."""
        simplest: dict[Counts, Candidate] = {}
        for candidate in simplest_first(candidates):
            simplest.setdefault(self.refused(candidate), candidate)
        return list(simplest.values())

    def _count(self, examples: ExampleBits) -> Counts:
        right: list[float] = [0] * self.blocks.count
        wrong = right.copy()
        for (block, credit), cell in self._cells.items():
            in_cell = (cell & examples).bit_count()
            right[block] += in_cell * credit
            wrong[block] += in_cell * (1 - credit)
        return Counts(tuple(right), tuple(wrong))
