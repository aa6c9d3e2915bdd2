"""How far a fitted collapse can be trusted: its score on unseen results, chance, and a baseline.

A *candidate* is a collapse that `fit` tries, and it admits or refuses each test example. Its
*score* is the mean of two recalls: the share of the model's right answers that it admits, and of
the wrong ones that it refuses. Chance is 0.5, but the best of many candidates always scores above
that, so the winner's own score proves little.

`Results` has a model's results, each with a *credit* from 0 (wrong) to 1 (right). They are dealt
into *blocks*, and each *fold* of the cross-validation leaves some blocks out.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from logic.analysis.predict.auc import Auc, auc
from logic.corpus import Example
from logic.search.fit.blocks import Sample, fold_without
from logic.search.fit.identifications import Candidate
from logic.search.fit.scores import Results

_SIGNIFICANCE = 0.01


def cross_validated(results: Results, best: Mapping[Sample, Candidate]) -> Auc:
    """The score if each result is judged by the `best` candidate of the fold that left it out."""
    plain = Candidate()  # for a fold that could not be fitted, as all its results are the same
    admitted_by_fold = [results.admitted(best.get(fold, plain)) for fold in results.blocks.folds()]
    admitted = [
        admitted_by_fold[fold_without(block)][result]
        for result, block in enumerate(results.blocks.of_results)
    ]
    # For a yes-or-no prediction, the AUC is the mean of the two recalls.
    score = auc(admitted, results.credits, clusters=results.units)
    assert score is not None
    return score


def score_of_length(results: Results, test: Sequence[Example]) -> float:
    """The baseline: the score of admitting just the examples up to some length, at its best."""
    right = sum(results.credits)
    wrong = len(results.credits) - right
    # For each length, what admitting its examples adds to the sum of the two recalls. That sum
    # is 1 when nothing is admitted.
    gains: dict[int, float] = defaultdict(float)
    for index, credit in zip(results.indices, results.credits, strict=True):
        gains[len(test[index].words)] += credit / right - (1 - credit) / wrong
    return (1 + max(accumulate(gains[length] for length in sorted(gains)))) / 2


def is_significant(results: Results, winner: Candidate, tried: Iterable[Candidate]) -> bool:
    """Fisher's test, with Bonferroni's correction for the candidates that could have won."""
    whole = results.blocks.whole
    refused_right, refused_wrong = map(round, results.refused(winner).drawn(whole))
    right, wrong = map(round, results.totals(whole))
    chance = _fisher(right, wrong, refused_right, refused_wrong)
    return chance * len(results.distinct(tried)) < _SIGNIFICANCE


def _fisher(right: int, wrong: int, refused_right: int, refused_wrong: int) -> float:
    """The chance of refusing so few right answers, if as many examples were refused at random.

    Of the 6 ways to refuse two of four examples, one refuses just the two wrong answers:

    >>> round(_fisher(right=2, wrong=2, refused_right=0, refused_wrong=2), 3)
    0.167
    """
    refused = refused_right + refused_wrong
    all_ways = _log_binomial(right + wrong, refused)
    return sum(
        math.exp(_log_binomial(right, k) + _log_binomial(wrong, refused - k) - all_ways)
        for k in range(max(0, refused - wrong), refused_right + 1)
    )


def _log_binomial(count: int, taken: int) -> float:
    return math.lgamma(count + 1) - math.lgamma(taken + 1) - math.lgamma(count - taken + 1)
