import random
from statistics import NormalDist, mean, variance

import pytest

from logic.analysis.predict.auc import auc, lead


def by_pairs(rows):
    rights, wrongs = ([score for score, right in rows if right is kind] for kind in (True, False))
    return sum((a > b) + (a == b) / 2 for a in rights for b in wrongs) / len(rights) / len(wrongs)


def noisy(seed, size):
    rng = random.Random(seed)
    results = [rng.random() < 0.6 for _ in range(size)]
    return [(round(rng.gauss(right, 1), seed % 3), right) for right in results]


@pytest.mark.parametrize("seed", range(6))
def test_the_area_counts_pairs(seed):
    rows = noisy(seed, 50)
    assert auc(*zip(*rows, strict=True)).auc == pytest.approx(by_pairs(rows))


def test_the_interval_is_that_of_resampling_rows():
    rows, rng = noisy(1, 100), random.Random(0)
    areas = sorted(by_pairs(rng.choices(rows, k=len(rows))) for _ in range(1000))
    _, low, high = auc(*zip(*rows, strict=True))
    assert (low, high) == pytest.approx((areas[25], areas[-26]), abs=0.015)


def delong(*columns, right):
    """The direct formula: the first column's area, less the second's if any, and its margin."""

    def win(a, b):
        wins = [(scores[a] > scores[b]) + (scores[a] == scores[b]) / 2 for scores in columns]
        return wins[0] - sum(wins[1:])

    rights, wrongs = ([row for row, r in enumerate(right) if r == kind] for kind in (True, False))
    of_right = [mean(win(a, b) for b in wrongs) for a in rights]
    of_wrong = [mean(win(a, b) for a in rights) for b in wrongs]
    error = (variance(of_right) / len(rights) + variance(of_wrong) / len(wrongs)) ** 0.5
    return mean(of_right), NormalDist().inv_cdf(0.975) * error


@pytest.mark.parametrize("rights", [2, 5, 995])
def test_the_intervals_are_delongs_even_when_few_rows_are_right(rights):
    rng = random.Random(rights)
    right = [row < rights for row in range(1000)]
    scores, rivals = ([round(rng.gauss(0, 1), 1) for _ in right] for _ in range(2))
    area, margin = delong(scores, right=right)
    expected = area, max(area - margin, 0), min(area + margin, 1)
    assert auc(scores, right) == pytest.approx(expected, abs=1e-6)
    gap, margin = delong(scores, rivals, right=right)
    expected = gap, max(gap - margin, -1), min(gap + margin, 1)
    assert lead(scores, rivals, right) == pytest.approx(expected, abs=1e-6)


def test_the_extremes():
    assert auc([1, 2], [True, True]) is None
    assert auc([1, 1, 2, 2], [False, False, True, True]) == (1, 1, 1)
    assert auc([1] * 4, [False, False, True, True]) == (0.5, 0.5, 0.5)
    assert auc([1, 1, 2], [False, False, True]) == (1, 0, 1)  # one right row shows no spread


def test_the_paired_interval_is_that_of_resampling_rows():
    rng = random.Random(0)
    rows = [(score, score + rng.gauss(0, 1), right) for score, right in noisy(1, 100)]

    def difference(rows):
        return by_pairs([row[::2] for row in rows]) - by_pairs([row[1:] for row in rows])

    drawn = sorted(difference(rng.choices(rows, k=len(rows))) for _ in range(600))
    found = lead(*zip(*rows, strict=True))
    assert found.difference == pytest.approx(difference(rows))
    assert found[1:] == pytest.approx((drawn[15], drawn[-16]), abs=0.02)


def test_a_row_that_is_right_in_part_counts_as_both_and_its_cluster_as_one():
    scores, shares = [1, 2, 3, 4, 5, 6], [0.25, 0, 0.5, 0.75, 0.25, 1]
    rows = [(s, n < 4 * share) for s, share in zip(scores, shares, strict=True) for n in range(4)]
    found = auc(scores, shares, clusters=scores)
    assert found.auc == pytest.approx(by_pairs(rows))
    assert auc(scores * 50, shares * 50, clusters=scores * 50) == pytest.approx(found)
