"""The best candidate for each sample of a model's results, as rules/search/fit/choice.lp has it.

A *candidate* is a collapse that `fit` tries: a set of *identifications*, such as "merge agent and
theme". A *sample* is all the results, a fold of the cross-validation or a bootstrap resample. On a
sample, a candidate has two *recalls*: the share of the model's right answers that it admits, and
the share of the wrong ones that it refuses.

This file only states those as facts. The rules choose the highest mean of the two, and on a tie
the fewest identifications.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from logic.search.fit.blocks import Sample
from logic.search.fit.identifications import Candidate, simplest_first
from logic.search.fit.scores import Results
from logic.solver.engine import Engine

#: The recall of the right answers, and that of the wrong ones.
Recalls = tuple[float, float]


def choose(
    results: Results, among: Mapping[Sample, Sequence[Candidate]]
) -> dict[Sample, Candidate]:
    """The best of each sample's candidates."""
    # The rules know samples, candidates and identifications by number.
    samples = list(among)
    contenders = [_contenders(results, sample, among[sample]) for sample in samples]
    candidates = simplest_first(set().union(*contenders))
    candidate_number = {candidate: n for n, candidate in enumerate(candidates)}
    identifications = sorted(set().union(*candidates))
    identification_number = {identification: n for n, identification in enumerate(identifications)}

    makes = [
        f"{candidate_number[candidate]},{identification_number[identification]}"
        for candidate in candidates
        for identification in candidate
    ]
    recalls = [
        f"{sample},{candidate_number[candidate]},{_billionths(right)},{_billionths(wrong)}"
        for sample, recalls_of in enumerate(contenders)
        for candidate, (right, wrong) in recalls_of.items()
    ]
    engine = Engine()
    engine.load("makes", 2, makes)
    engine.load("recalls", 4, recalls)
    engine.ground(files=["search/fit/choice.lp"])
    return {samples[sample]: candidates[chosen] for sample, chosen in engine.rows("chosen", 2)}


def _billionths(recall: float) -> int:
    """clingo has only integers."""
    return round(recall * 10**9)


def _contenders(
    results: Results, sample: Sample, candidates: Iterable[Candidate]
) -> dict[Candidate, Recalls]:
    """The candidates that could win, each with its recalls. The rules are spared the others."""
    with_recalls = defaultdict(list)
    for candidate in candidates:
        with_recalls[results.recalls(sample, candidate)].append(candidate)
    return {
        candidate: recalls
        for recalls in _unbeaten(with_recalls)
        for candidate in with_recalls[recalls]
    }


def _unbeaten(pairs: Iterable[Recalls]) -> Iterator[Recalls]:
    """The Pareto front: no other pair is as high in both recalls.

    >>> list(_unbeaten([(0.9, 0.2), (0.8, 0.1), (0.5, 0.7)]))
    [(0.9, 0.2), (0.5, 0.7)]
    """
    highest_wrong = -1.0
    # The first recall only falls in this order, so a pair needs a higher second one to keep up.
    for right, wrong in sorted(pairs, reverse=True):
        if wrong > highest_wrong:
            highest_wrong = wrong
            yield right, wrong
