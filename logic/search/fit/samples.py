"""A model's results, counted under each candidate's verdicts, in the whole and in samples of it.

A *candidate* is a collapse that `fit` tries, and it admits or refuses each test example. An
*outcome* is the model's result on one example, with a credit from 0 (wrong) to 1 (right). The
credit is a fraction where only an accuracy for the example's type is known.

Outcomes are drawn by *units*: the benchmark's types if there are enough, and else single examples.
Units are dealt into at most 40 *blocks*, and a `Sample` says how often each block is drawn: once
each for the whole, 0 or 1 for a fold of the cross-validation, any number for a bootstrap resample.
So a candidate's refusals are counted once for each block, and a sample is a weighted sum of those.
"""

from __future__ import annotations

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from operator import mul
from typing import Literal, NamedTuple

from logic.analysis.predict.grade import Marked
from logic.corpus import Example
from logic.search.fit.identifications import Candidate
from logic.search.fit.judge import ExampleBits, Judge
from logic.solver.engine import Engine

FOLDS = 5
RESAMPLES = 200
#: Beyond so many, types or examples are dealt into blocks at random.
_MOST_BLOCKS = 40
#: clingo has only integers, so it is given recalls in billionths.
_BILLION = 10**9

#: How many times each block is drawn.
Sample = tuple[int, ...]


class Counts(NamedTuple):
    """The right and the wrong answers among some examples, in each block."""

    right: tuple[float, ...]
    wrong: tuple[float, ...]

    def drawn(self, sample: Sample) -> tuple[float, float]:
        """The right and the wrong answers in a sample."""
        return sum(map(mul, sample, self.right)), sum(map(mul, sample, self.wrong))


class Results:
    """One model's results, in the blocks that samples draw."""

    def __init__(self, marked: Marked, test: Sequence[Example], judge: Judge, seed: int) -> None:
        self._judge = judge
        self._random = random.Random(seed)
        index = {example.line: at for at, example in enumerate(test)}
        #: For each outcome, its example's place in the test set, and whether it is right.
        self.places = [index[outcome.line] for outcome in marked.outcomes]
        self.right = [outcome.right for outcome in marked.outcomes]
        types = [marked.pooled.get(test[at].type, test[at].type) for at in self.places]
        by_type = marked.holds == "accuracies" or len(set(types)) >= FOLDS
        self.unit: Literal["types", "examples"] = "types" if by_type else "examples"
        #: For each outcome, what it is drawn with, and the block that this was dealt to.
        self.units = types if by_type else list(map(str, self.places))
        dealt = sorted(set(self.units))
        self._random.shuffle(dealt)
        block = {unit: turn % _MOST_BLOCKS for turn, unit in enumerate(dealt)}
        self.blocks = [block[unit] for unit in self.units]
        self.whole: Sample = (1,) * min(len(dealt), _MOST_BLOCKS)

        # A cell is the examples with one block and one credit.
        cells = defaultdict(list)
        for place, own, credit in zip(self.places, self.blocks, self.right, strict=True):
            cells[own, credit].append(place)
        self._cells = {cell: judge.bits(places) for cell, places in cells.items()}
        self._count = cache(self._counted)
        self._all = self._count(judge.bits(self.places))
        self._totals = cache(self._all.drawn)
        #: The counts among the examples that a candidate does not admit.
        self.refused = cache(lambda candidate: self._count(judge.refused(candidate)))

    def folds(self) -> list[Sample]:
        """Each leaves out some blocks, and each block is left out once."""
        blocks = range(len(self.whole))
        return [tuple(int(b % FOLDS != fold) for b in blocks) for fold in blocks[:FOLDS]]

    def resamples(self) -> list[Sample]:
        """Those that have both right and wrong answers."""
        blocks = range(len(self.whole))
        draws = (Counter(self._random.choices(blocks, k=len(blocks))) for _ in range(RESAMPLES))
        return list(filter(self.has_both, (tuple(draw[b] for b in blocks) for draw in draws)))

    def has_both(self, sample: Sample) -> bool:
        """Whether it has both right and wrong answers, without which there are no recalls."""
        return all(self._totals(sample))

    def recalls(self, sample: Sample, candidate: Candidate) -> tuple[float, float]:
        """The share of the right answers that it admits, and of the wrong ones that it does not."""
        right, wrong = self.refused(candidate).drawn(sample)
        all_right, all_wrong = self._totals(sample)
        return 1 - right / all_right, wrong / all_wrong

    def admitted(self, candidate: Candidate) -> list[bool]:
        """For each outcome, whether the candidate admits its example."""
        digits = self._judge.digits(self._judge.refused(candidate))
        return [digits[place] == "0" for place in self.places]

    def distinct(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """The simplest of those that no sample can tell apart."""
        simplest: dict[Counts, Candidate] = {}
        for candidate in sorted(candidates, key=_simplicity):
            simplest.setdefault(self.refused(candidate), candidate)
        return list(simplest.values())

    def choose(self, among: Mapping[Sample, Sequence[Candidate]]) -> dict[Sample, Candidate]:
        """The best of each sample's candidates, as rules/search/fit/choice.lp has it."""
        samples = list(among)
        # The rules know samples, candidates and identifications by number.
        rows = [(n, *row) for n, s in enumerate(samples) for row in self._unbeaten(s, among[s])]
        candidates = sorted({candidate for _, candidate, _, _ in rows}, key=_simplicity)
        number = {candidate: n for n, candidate in enumerate(candidates)}
        made = {each: n for n, each in enumerate(sorted(set().union(*candidates)))}
        engine = Engine()
        engine.load("makes", 2, [f"{number[c]},{made[each]}" for c in candidates for each in c])
        engine.load(
            "recalls", 4, [f"{n},{number[c]},{right},{wrong}" for n, c, right, wrong in rows]
        )
        engine.ground(files=["search/fit/choice.lp"])
        return {samples[sample]: candidates[chosen] for sample, chosen in engine.rows("chosen", 2)}

    def chance_of(self, candidate: Candidate) -> float:
        """How likely so many right answers are to be admitted if they lie at random (Fisher)."""
        # The right and the wrong answers that it refuses.
        lost, stopped = map(round, self.refused(candidate).drawn(self.whole))
        right, wrong = map(round, self._totals(self.whole))
        refused = lost + stopped
        return sum(
            math.exp(_ways(right, k) + _ways(wrong, refused - k) - _ways(right + wrong, refused))
            for k in range(max(0, refused - wrong), lost + 1)
        )

    def _unbeaten(
        self, sample: Sample, candidates: Sequence[Candidate]
    ) -> Iterator[tuple[Candidate, int, int]]:
        """Candidates with their recalls, less those that another outdoes and nowhere trails."""
        by_recalls = defaultdict(list)
        for candidate in candidates:
            by_recalls[self.recalls(sample, candidate)].append(candidate)
        most = -1.0  # the first recall falls from here on, so only a higher second one keeps up
        for right, wrong in sorted(by_recalls, reverse=True):
            if wrong > most:
                most = wrong
                for candidate in by_recalls[right, wrong]:
                    yield candidate, round(right * _BILLION), round(wrong * _BILLION)

    def _counted(self, examples: ExampleBits) -> Counts:
        right: list[float] = [0] * len(self.whole)
        wrong = right.copy()
        for (block, credit), cell in self._cells.items():
            count = (cell & examples).bit_count()
            right[block] += count * credit
            wrong[block] += count * (1 - credit)
        return Counts(tuple(right), tuple(wrong))


def _simplicity(candidate: Candidate) -> tuple[int, list[object]]:
    return len(candidate), [*sorted(candidate)]


def _ways(count: int, taken: int) -> float:
    """The logarithm of the binomial coefficient."""
    return math.lgamma(count + 1) - math.lgamma(taken + 1) - math.lgamma(count - taken + 1)
