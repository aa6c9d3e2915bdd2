"""The collapse whose verdicts best tell a model's right answers from its wrong ones.

A *collapse* says what counts as the same, and so admits some test examples and refuses others. Here
it is a *candidate*: a set of *identifications* from a menu, such as "merge agent and theme". Its
score is the mean of two recalls: the share of the model's right answers that it admits, and of the
wrong ones that it refuses. `Marked` is one model's results, marked right or wrong.

For each model, a local search (`Climb`) finds the best candidate. Three checks say how far to trust
it: the search is run again for each fold of a cross-validation; each bootstrap resample chooses
among the candidates tried, which counts as a *win* for the identifications that it chooses; and the
score is set beside that of sentence length alone.
"""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain

from logic.analysis.predict.auc import Auc, auc
from logic.analysis.predict.grade import Marked
from logic.corpus import Example
from logic.errors import KanlogError
from logic.search.fit.climb import Climb
from logic.search.fit.identifications import (
    DEEP,
    Candidate,
    Identification,
    following,
    implied,
    read_menu,
)
from logic.search.fit.judge import Judge
from logic.search.fit.result import Fit
from logic.search.fit.samples import FOLDS, Results, Sample
from logic.search.inputs import inputs_of
from logic.search.runner import Progress
from logic.theory.collapses import Collapse, CollapseSpec, CollapseText
from logic.theory.corpora import Corpora
from logic.theory.theory import Criteria

TRIES = 28
_SIGNIFICANCE = 0.01
#: Counted over the distinct shapes of trees. `across`, the compound file for word order, is derived
#: anew for each collapse that is tried with it, so on larger corpora it must be asked for.
_MOST_POSITIONS_FOR_ACROSS = 30_000


def fit(
    corpora: Corpora,
    models: Mapping[str, Marked],
    criteria: Criteria = Criteria(),
    *,
    also: Iterable[CollapseSpec] | CollapseSpec = (),
    tries: int = TRIES,
    seed: int = 0,
    progress: Progress | None = None,
) -> list[Fit]:
    """A fit for each model. `also` adds rule files to the menu, and `tries` widens the search."""
    if tries < 1:
        raise KanlogError("the number of tries must be at least 1")
    for marked in models.values():
        if not can_fit(marked):
            raise KanlogError(
                f"column {marked.column} has nothing to tell apart: all its results are the same",
                file=marked.file,
            )
    specs = [also] if isinstance(also, str | os.PathLike | CollapseText) else list(also)
    files = _files(corpora, specs)
    menu = read_menu(corpora.theory(), files, tries)
    criteria = corpora.settled(criteria)
    judge = Judge(corpora, criteria, menu)
    inputs = [*inputs_of(corpora, specs), *(marked.file for marked in models.values())]

    def fitted(model: str, marked: Marked) -> Fit:
        results = Results(marked, corpora.test.examples, judge, seed)
        climb = Climb(menu, judge, results, progress or (lambda text: None))
        samples = filter(results.has_both, [results.whole, *results.folds()])
        best = climb.search(list(samples), tries)
        held_out = _cross_validated(results, best)
        resamples = results.resamples()
        winner, without = climb.settle()
        again = climb.choose_again(resamples)
        wins = Counter(chain.from_iterable(implied(again[sample]) for sample in resamples))
        if marked.holds == "accuracies":  # its examples are no evidence apart from their types
            beats_chance = held_out.low > 0.5
        else:  # Fisher's test, corrected for the number of candidates that could have won
            rivals = len(results.distinct(climb.tried))
            beats_chance = held_out.auc > 0.5 and results.chance_of(winner) * rivals < _SIGNIFICANCE
        return Fit(
            model=model,
            criteria=criteria,
            examples=len(results.right),
            left_out=len(corpora.test.examples) - len(results.right),
            recalls=results.recalls(results.whole, winner),
            cross_validated=held_out,
            by_length=_by_length(results, corpora.test.examples),
            beats_chance=beats_chance,
            unit=results.unit,
            resamples=len(resamples),
            tried=len(climb.tried),
            candidate=winner,
            wins=wins,
            without={
                each: sum(results.recalls(results.whole, c)) / 2 for each, c in without.items()
            },
            menu=menu,
            inputs=inputs,
        )

    return [fitted(model, marked) for model, marked in models.items()]


def can_fit(marked: Marked) -> bool:
    """Whether a model's results differ from one example to another."""
    return len({outcome.right for outcome in marked.outcomes}) > 1


def _files(corpora: Corpora, specs: Iterable[CollapseSpec]) -> dict[Identification, Collapse]:
    """The user's files, each checked as a collapse, and the shipped ones that suit the corpora."""
    encoding, shipped = corpora.encoding, [*corpora.default_compounds, DEEP]
    is_small = sum(map(len, encoding.templates)) <= _MOST_POSITIONS_FOR_ACROSS
    if is_small and len(corpora.notations) < 2 and encoding.nodes.has_tokens:
        shipped.append("across")
    collapses = [*(corpora.theory(spec).collapse for spec in specs)]
    collapses += map(corpora.collapse, shipped)
    return {following(each): each for each in collapses}


def _by_length(results: Results, test: Sequence[Example]) -> float:
    """The score of admitting just the examples up to some number of positions, at its best."""
    right = sum(results.right)
    wrong = len(results.right) - right
    # For each length, what admitting its examples adds to the sum of the two recalls. That sum
    # is 1 when nothing is admitted.
    gains: dict[int, float] = defaultdict(float)
    for place, credit in zip(results.places, results.right, strict=True):
        gains[len(test[place].words)] += credit / right - (1 - credit) / wrong
    return (1 + max(accumulate(gains[length] for length in sorted(gains)))) / 2


def _cross_validated(results: Results, best: Mapping[Sample, Candidate]) -> Auc:
    """The score if each example is judged by the collapse that was fitted without its fold."""
    by_fold = [results.admitted(best.get(fold, Candidate())) for fold in results.folds()]
    # Fold n is the one that leaves out the blocks with the remainder n.
    admitted = [by_fold[block % FOLDS][at] for at, block in enumerate(results.blocks)]
    # For a yes-or-no prediction, the AUC is the mean of the two recalls.
    score = auc(admitted, results.right, clusters=results.units)
    assert score is not None
    return score
