"""The collapse whose verdicts best tell a model's right answers from its wrong ones.

A *collapse* says what counts as the same, and so admits some test examples and refuses others. Here
it is a *candidate*: a set of *identifications* from a menu, such as "merge agent and theme". Its
score is the mean of two recalls: the share of the model's right answers that it admits, and of the
wrong ones that it refuses. `Marked` is one model's results, marked right or wrong.

For each model, a local search (`Climb`) finds the best candidate. Three checks say how far to trust
it: the search is run again for each fold of a cross-validation; each bootstrap resample chooses
among the candidates tried, which counts as a *win* for the identifications that it chooses; and the
score is set beside that of the examples' length alone.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count

from logic.analysis.predict.grade import Marked
from logic.errors import KanlogError
from logic.search.fit.climb import Climb
from logic.search.fit.identifications import (
    COMPOUNDS,
    DEEP,
    Identification,
    following,
    implied,
    read_menu,
)
from logic.search.fit.judge import Judge
from logic.search.fit.result import Fit
from logic.search.fit.scores import Results
from logic.search.fit.trust import cross_validated, is_significant, score_of_length
from logic.search.inputs import inputs_of
from logic.search.runner import Progress
from logic.theory.collapses import Collapse, CollapseSpec, CollapseText, spec_name
from logic.theory.corpora import Corpora
from logic.theory.theory import Criteria

#: By default, the merges on offer, and the steps that the search may take.
TRIES = 28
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
        blocks = results.blocks  # it makes the samples: all results, the folds and the resamples
        best_of_sample = climb.search(results.usable([blocks.whole, *blocks.folds()]), tries)
        held_out = cross_validated(results, best_of_sample)
        winner, winner_without = climb.settle()
        resamples = results.usable(blocks.resamples())
        best_of_resample = climb.choose_again(resamples)
        wins = Counter(chain.from_iterable(implied(best_of_resample[r]) for r in resamples))
        if marked.holds == "accuracies":
            # Only each type's accuracy is known, so examples cannot be counted as separate trials.
            # Instead, the whole interval of the cross-validated score must be above chance.
            beats_chance = held_out.low > 0.5
        else:
            beats_chance = held_out.auc > 0.5 and is_significant(results, winner, climb.tried)
        return Fit(
            model=model,
            criteria=criteria,
            examples=len(results.credits),
            left_out=len(corpora.test.examples) - len(results.credits),
            recalls=results.recalls(blocks.whole, winner),
            cross_validated=held_out,
            by_length=score_of_length(results, corpora.test.examples),
            beats_chance=beats_chance,
            unit=results.unit,
            resamples=len(resamples),
            tried=len(climb.tried),
            candidate=winner,
            wins=wins,
            without={made: results.score(rest) for made, rest in winner_without.items()},
            menu=menu,
            inputs=inputs,
        )

    return [fitted(model, marked) for model, marked in models.items()]


def can_fit(marked: Marked) -> bool:
    """Whether a model's results differ from one example to another."""
    return len({outcome.right for outcome in marked.outcomes}) > 1


def _files(corpora: Corpora, specs: Sequence[CollapseSpec]) -> dict[Identification, Collapse]:
    """The user's files, each checked as a collapse, and the shipped ones that suit the corpora."""
    encoding, shipped = corpora.encoding, [*corpora.default_compounds, DEEP]
    is_small = sum(map(len, encoding.templates)) <= _MOST_POSITIONS_FOR_ACROSS
    has_one_notation = len(corpora.notations) < 2
    if is_small and has_one_notation and encoding.nodes.has_tokens:  # word order is known
        shipped.append("across")
    collapses = [corpora.theory(spec).collapse for spec in _named_apart(specs)]
    collapses += [corpora.collapse(name) for name in shipped]
    return {following(collapse): collapse for collapse in collapses}


def _named_apart(specs: Sequence[CollapseSpec]) -> Iterator[CollapseSpec]:
    """The menu knows a file by its name, so rules given as text are renamed if theirs is taken.

    >>> specs = [CollapseText("mine", "a."), CollapseText("mine", "b."), CollapseText("deep", "c.")]
    >>> [spec.name for spec in _named_apart(specs)]
    ['mine', 'mine (2)', 'deep (2)']
    """
    paths = [spec_name(spec) for spec in specs if not isinstance(spec, CollapseText)]
    taken = {*COMPOUNDS, DEEP, *paths}
    for spec in dict.fromkeys(specs):
        if isinstance(spec, CollapseText):
            names = chain([spec.name], (f"{spec.name} ({number})" for number in count(2)))
            free_name = next(name for name in names if name not in taken)
            taken.add(free_name)
            yield CollapseText(free_name, spec.text)
        else:
            yield spec
