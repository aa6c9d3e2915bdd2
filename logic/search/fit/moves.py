"""The collapses that the local search of `fit` opens with, and those one step from a given one.

A *candidate* collapse is a set of *identifications*, each one thing that a model might treat alike:
two labels (a "merge"), the words of a "category", "repeats" of a label, or all paths with one last
label (`LAST`); or else a rule file. Candidates are frozensets, so `candidate ^ {x}` switches x on
or off, and `combined` joins identifications and drops what is redundant.

Judging a candidate takes the solver a while. But candidates that differ only in their categories
are one *case*, and are judged at once, unless they demand a *compound* (a combination of words).
So a *step* here is an identification that makes a new case: a merge, repeats or a file.

A candidate is good if it admits the model's right answers and refuses its wrong ones. These two
shares are its *recalls*, on some *sample* of the model's results: all of them, or a fold's.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import combinations

from logic.search.fit.blocks import Sample
from logic.search.fit.identifications import (
    LAST,
    Candidate,
    Identification,
    Menu,
    combined,
    has_compound,
)
from logic.search.fit.judge import case_of
from logic.search.fit.scores import Results

#: Up to so many categories, each case is tried with every choice of them. Beyond, with none or all.
_FEW_CATEGORIES = 5
#: Whole paths, and last labels alone.
_BASES = (Candidate(), Candidate([LAST]))


class Moves:
    """Proposes candidates from a `menu` of identifications, for one model's `results`."""

    def __init__(self, menu: Menu, results: Results) -> None:
        self._menu, self._results = menu, results
        self._steps = [*menu.repeats, *menu.merges, *menu.files]
        self._categories = categories = menu.categories
        count = len(categories)
        sizes = range(count + 1) if count <= _FEW_CATEGORIES else (0, count)
        self._category_choices = [
            Candidate(chosen) for size in sizes for chosen in combinations(categories, size)
        ]
        self._opening_gain = cache(self._gain)

    def opening(self) -> list[Candidate]:
        """Each base alone, with any one step, and with all repeats forgotten at once."""
        additions = [[], *([step] for step in self._steps), self._menu.repeats]
        starts = {combined(*base, *added) for base in _BASES for added in additions}
        opening = [candidate for start in starts for candidate in self.same_case(start)]
        # With a compound, each choice of categories is a case of its own, so only one is added.
        return opening + [start.union(self._categories) for start in starts if has_compound(start)]

    def same_case(self, candidate: Candidate) -> list[Candidate]:
        """The candidate, and some with other categories, which cost the solver nothing more."""
        if has_compound(candidate):
            return [candidate]
        return [candidate, *(case_of(candidate) | chosen for chosen in self._category_choices)]

    def switching_a_category(self, current: Candidate) -> list[Candidate]:
        return [current ^ {category} for category in self._categories]

    def away_from(self, current: Candidate, sample: Sample) -> Iterator[Candidate]:
        """The candidates one step away, the likeliest to be better first.

        The opening must have been judged. To save time, a fold gets only the likely ones.
        """
        base = current & {LAST}
        gains = {step: self._opening_gain(sample, base, step) for step in self._steps}
        steps = sorted(self._steps, key=lambda step: -gains[step])

        yield combined(*(current ^ {LAST}))
        # A file may take the place of all that was done to addresses, as LAST does.
        kept = [made for made in current if made.kind not in ("last", "repeats", "merge")]
        yield from (combined(*kept, file) for file in self._menu.files if file.kind == "file")
        yield from (combined(*current, step) for step in steps if gains[step] > 0)
        yield from self.switching_a_category(current)
        if sample == self._results.blocks.whole:
            yield from self._long_shots(current, steps)

    def _long_shots(self, current: Candidate, steps: list[Identification]) -> Iterator[Candidate]:
        """Forget all repeats in place of LAST; undo an identification; or take any step at all."""
        structural = current.difference(self._categories)
        labels = {label for made in structural for label in made.subjects}

        def may_help_in_company(step: Identification) -> bool:
            """A step that does nothing alone may do much if it is a file, or shares a label."""
            return step in self._menu.files or not labels.isdisjoint(step.subjects)

        yield combined(*(current - {LAST}), *self._menu.repeats)
        yield from (current - {made} for made in sorted(structural))
        for step in sorted(steps, key=may_help_in_company, reverse=True):
            yield combined(*current, step)

    def _gain(self, sample: Sample, base: Candidate, step: Identification) -> float:
        """How much a step added to a base's two recalls in the opening."""

        def best(candidates: list[Candidate]) -> float:
            return max(sum(self._results.recalls(sample, candidate)) for candidate in candidates)

        if step.kind == "compound":  # the opening has it only with no category and with all
            starts = base, base.union(self._categories)
            return max(best([start | {step}]) - best([start]) for start in starts)
        return best(self.same_case(combined(*base, step))) - best(self.same_case(base))
