"""The area under the ROC curve, and the difference between two such areas, with 95% intervals.

A row is a test example, which a model got right or wrong. Its score is a forecast of that.

The intervals are DeLong's (DeLong, DeLong and Clarke-Pearson 1988). A right row's placement is the
share of the wrong rows that it outscores, and a wrong row's is the share of the right rows that
outscore it. The area is the mean of either kind, and the variances of the two means add up.

Say that the wrong rows score 0.1 and 0.4, and the right ones 0.4 and 0.9. A tie counts half, so the
right rows' placements are 0.75 and 1, and the area is 0.875.

A row's credit is 1 if it is right and 0 if it is wrong. A row with the credit 0.3 counts as 0.3 of
a right row and 0.7 of a wrong one.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

_NORMAL_QUANTILE = 1.959964  # 97.5% of a normal distribution lies below


class Auc(NamedTuple):
    """The chance that a right row outscores a wrong one, ties counting half, and a 95% interval."""

    auc: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.auc:.3f} ({self.low:.3f} to {self.high:.3f})"


class Lead(NamedTuple):
    """One AUC less another on the same rows, and a 95% interval."""

    difference: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.difference:+.3f} ({self.low:+.3f} to {self.high:+.3f})"


class _Placements(NamedTuple):
    """An area, and how far each row's placement lies above that mean."""

    area: float
    #: For each row, that distance if it counts as right, and if it counts as wrong.
    if_right: list[float]
    if_wrong: list[float]


def auc(
    scores: Sequence[float], right: Sequence[float], *, clusters: Sequence[Hashable] | None = None
) -> Auc | None:
    """How well the scores rank right rows above wrong ones. None unless there are both.

    `right` has each row's credit. `clusters` gives each row's group, if the rows of a group are not
    independent, as when all take their credit from one published accuracy.

    >>> auc([0.1, 0.4, 0.4, 0.9], [False, False, True, True]).auc
    0.875
    """
    if not 0 < sum(right) < len(right):
        return None
    placements = _placements(scores, right)
    area, margin = placements.area, _margin(placements, right, clusters)
    return Auc(area, max(area - margin, 0), min(area + margin, 1))


def lead(
    scores: Sequence[float],
    rivals: Sequence[float],
    right: Sequence[float],
    *,
    clusters: Sequence[Hashable] | None = None,
) -> Lead | None:
    """By how much the scores rank the rows better than the rival scores do."""
    if not 0 < sum(right) < len(right):
        return None
    first, second = _placements(scores, right), _placements(rivals, right)
    gap = _Placements(
        first.area - second.area,
        [a - b for a, b in zip(first.if_right, second.if_right, strict=True)],
        [a - b for a, b in zip(first.if_wrong, second.if_wrong, strict=True)],
    )
    margin = _margin(gap, right, clusters)
    return Lead(gap.area, max(gap.area - margin, -1), min(gap.area + margin, 1))


def _placements(scores: Sequence[float], right: Sequence[float]) -> _Placements:
    credits_by_score = defaultdict(list)
    for score, credit in zip(scores, right, strict=True):
        credits_by_score[score].append(credit)
    all_right = sum(right)
    all_wrong = len(right) - all_right
    # By score: the placement of a right row, and that of a wrong row.
    outscores, outscored_by = {}, {}
    wins = 0.0  # the pairs of a right and a wrong row in which the right one scores higher
    wrong_below, right_from_here = 0.0, float(all_right)
    for score, credits in sorted(credits_by_score.items()):
        right_here = sum(credits)
        wrong_here = len(credits) - right_here
        outscores[score] = (wrong_below + wrong_here / 2) / all_wrong
        outscored_by[score] = (right_from_here - right_here / 2) / all_right
        wins += right_here * (wrong_below + wrong_here / 2)
        wrong_below += wrong_here
        right_from_here -= right_here
    area = wins / all_right / all_wrong
    return _Placements(
        area,
        [outscores[score] - area for score in scores],
        [outscored_by[score] - area for score in scores],
    )


def _margin(
    placements: _Placements, right: Sequence[float], clusters: Sequence[Hashable] | None
) -> float:
    """Half the width of the 95% interval. One right or one wrong cluster gives no estimate.

    This is Obuchowski's (1997) form for clusters, which is DeLong's if each row is a cluster.
    """
    all_right = sum(right)
    all_wrong = len(right) - all_right
    # What the right rows of each cluster add to the area's error, and what its wrong rows add.
    of_right: dict[Hashable, float] = defaultdict(float)
    of_wrong: dict[Hashable, float] = defaultdict(float)
    for row, credit in enumerate(right):
        cluster = clusters[row] if clusters else row
        if credit > 0:
            of_right[cluster] += credit * placements.if_right[row] / all_right
        if credit < 1:
            of_wrong[cluster] += (1 - credit) * placements.if_wrong[row] / all_wrong
    if min(len(of_right), len(of_wrong)) < 2:
        return math.inf
    cluster_count = len(of_right.keys() | of_wrong.keys())
    variance = sum(
        sum(error**2 for error in errors.values()) * len(errors) / (len(errors) - 1)
        for errors in (of_right, of_wrong)
    )
    # A cluster with both right and wrong rows moves both means.
    covariance = sum(error * of_wrong.get(cluster, 0) for cluster, error in of_right.items())
    variance += 2 * covariance * cluster_count / (cluster_count - 1)
    quantile = _student_quantile(cluster_count - 1) if clusters else _NORMAL_QUANTILE
    return quantile * math.sqrt(max(variance, 0))


def _student_quantile(freedom: int) -> float:
    """Close to the 97.5% point of Student's t, which allows for there being few clusters."""
    return 1.96 + 2.38 / freedom + 2.6 / freedom**2 + 5.8 / math.pow(freedom, 3.5)
