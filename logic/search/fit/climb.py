"""Which collapses to try for one model. There are millions, so they are searched locally.

A *candidate* collapse is a set of *identifications*, each one thing that a model might treat alike:
two labels (a "merge"), the words of a "category", "repeats" of a label, or all paths with one last
label (`LAST`); or else a rule file. It is the better, the more of the model's right answers it
admits and the more of its wrong ones it refuses. These two shares are its *recalls*. Candidates are
frozensets, so `candidate ^ {x}` switches x on or off, and `combined` drops what is redundant.

The search opens with every single identification. From the best of those it *climbs*: it tries
candidates that are one step away, moves to the best, and goes on until none is better. It climbs
once for all the results, and once for each fold of the cross-validation, which must not see the
results that it is later scored on. Each of these is a `Sample`.

The solver is asked about *cases*: candidates that differ only in their categories are one case (see
judge.py). These are all proposals. The gates judge each, and the rules choose among them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain, combinations
from math import ceil

from logic.search.fit.identifications import (
    LAST,
    Candidate,
    Identification,
    Menu,
    combined,
    subjects,
)
from logic.search.fit.judge import Judge, case_of
from logic.search.fit.samples import Results, Sample

#: The cases that a sample tries before it looks again at which is best.
_AT_ONCE = 3
#: Up to so many categories, each case is tried with every choice of them.
_FEW_CATEGORIES = 5
#: Whole paths, and last labels alone.
_BASES = (Candidate(), Candidate([LAST]))


class Climb:
    """The search for one model. `report` is told how far it has come."""

    def __init__(
        self, menu: Menu, judge: Judge, results: Results, report: Callable[[str], object]
    ) -> None:
        self._menu, self._judge, self._results, self._report = menu, judge, results, report
        self._categories = categories = menu.categories
        count = len(categories)
        sizes = range(count + 1) if count <= _FEW_CATEGORIES else (0, count)
        self._category_choices = [
            Candidate(chosen) for size in sizes for chosen in combinations(categories, size)
        ]
        #: The identifications that make a new case.
        self._steps = [*menu.repeats, *menu.merges, *menu.files]
        self._opening_gain = cache(self._gain)
        #: Every candidate that some sample has tried.
        self.tried: set[Candidate] = set()

    def search(self, samples: Sequence[Sample], tries: int) -> dict[Sample, Candidate]:
        """Each sample's best after the opening and so many more cases, or a third for a fold."""
        opening = self._opening()
        self._try(opening)
        best = self._results.choose(dict.fromkeys(samples, self._results.distinct(opening)))
        return self._climb(best, set(map(case_of, opening)), tries)

    def choose_again(self, samples: Sequence[Sample]) -> dict[Sample, Candidate]:
        """Each sample's best of what has been tried, with its own choice of categories."""
        best = self._results.choose(dict.fromkeys(samples, self._results.distinct(self.tried)))
        return self._climb(best, opening_cases=set(), tries=0)

    def settle(self) -> tuple[Candidate, dict[Identification, Candidate]]:
        """The best for all the results, and what is left of it without each identification.

        None of those is as good, so every identification earns its place.
        """
        whole = self._results.whole
        while True:
            best = self.choose_again([whole])[whole]
            without = {identification: best - {identification} for identification in best}
            if self.tried.issuperset(without.values()):
                return best, without
            self._try(list(without.values()))

    def _opening(self) -> list[Candidate]:
        """Each base alone, with any one step, and with all repeats forgotten at once."""
        additions = [[], *([step] for step in self._steps), self._menu.repeats]
        starts = {combined(*base, *added) for base in _BASES for added in additions}
        with_categories = chain.from_iterable(map(self._same_case, starts))
        # With a compound, each choice of categories is a case of its own, so only one is added.
        with_all = [
            start.union(self._categories) for start in starts if subjects(start, "compound")
        ]
        return [*with_categories, *with_all]

    def _climb(
        self, best: dict[Sample, Candidate], opening_cases: set[Candidate], tries: int
    ) -> dict[Sample, Candidate]:
        """Move each sample's best uphill. All move in step, so that the solvers stay busy."""
        # The cases that each sample has spent its tries on.
        asked = {sample: set[Candidate]() for sample in best}

        def state(sample: Sample) -> tuple[Candidate, int]:
            """A sample's climb is over once a round leaves this as it was."""
            return best[sample], len(asked[sample])

        def neighbours(sample: Sample) -> list[Candidate]:
            """Take up a few new cases, and give every neighbour whose case the sample knows."""
            current = best[sample]
            moves = list(self._moves(sample, current)) if tries else []
            allowed = tries if sample == self._results.whole else ceil(tries / 3)
            known = opening_cases | asked[sample]
            new_cases = [case for case in dict.fromkeys(map(case_of, moves)) if case not in known]
            asked[sample].update(new_cases[: min(_AT_ONCE, allowed - len(asked[sample]))])

            known |= asked[sample] | {case_of(current)}
            moves += (current ^ {category} for category in self._categories)
            known_moves = (move for move in moves if case_of(move) in known)
            return [current, *chain.from_iterable(map(self._same_case, known_moves))]

        climbing = list(best)
        while climbing:
            before = {sample: state(sample) for sample in climbing}
            choices = {sample: neighbours(sample) for sample in climbing}
            self._try(list(chain.from_iterable(choices.values())))
            best |= self._results.choose(choices)
            climbing = [sample for sample in climbing if state(sample) != before[sample]]
        return best

    def _moves(self, sample: Sample, current: Candidate) -> Iterator[Candidate]:
        """The candidates one step away, the likeliest to be better first.

        To save time, a fold takes only the steps that helped it in the opening.
        """
        base = current & {LAST}
        gains = {step: self._opening_gain(sample, base, step) for step in self._steps}
        steps = sorted(self._steps, key=lambda step: -gains[step])

        yield combined(*(current ^ {LAST}))
        # A file may take the place of all that was done to addresses, as LAST does.
        kept = [made for made in current if made.kind not in ("last", "repeats", "merge")]
        yield from (combined(*kept, file) for file in self._menu.files if file.kind == "file")
        yield from (combined(*current, step) for step in steps if gains[step] > 0)
        yield from (current ^ {category} for category in self._categories)
        if sample != self._results.whole:
            return

        structural = current.difference(self._categories)
        yield combined(*(current - {LAST}), *self._menu.repeats)
        yield from (current - {made} for made in sorted(structural))
        labels = {label for made in structural for label in made.subjects}

        def may_help_in_company(step: Identification) -> bool:
            """A step that does nothing alone may do much if it is a file, or shares a label."""
            return step in self._menu.files or not labels.isdisjoint(step.subjects)

        steps.sort(key=may_help_in_company, reverse=True)
        yield from (combined(*current, step) for step in steps)

    def _gain(self, sample: Sample, base: Candidate, step: Identification) -> float:
        """How much a step added to a base's two recalls in the opening."""

        def best(candidates: list[Candidate]) -> float:
            return max(sum(self._results.recalls(sample, candidate)) for candidate in candidates)

        if step.kind == "compound":
            starts = base, base.union(self._categories)
            return max(best([start | {step}]) - best([start]) for start in starts)
        return best(self._same_case(combined(*base, step))) - best(self._same_case(base))

    def _same_case(self, candidate: Candidate) -> list[Candidate]:
        """The candidate, and some with other categories, which cost the solver nothing more."""
        if subjects(candidate, "compound"):
            return [candidate]
        return [candidate, *(case_of(candidate) | chosen for chosen in self._category_choices)]

    def _try(self, candidates: Sequence[Candidate]) -> None:
        self.tried.update(candidates)
        self._report(f"trying {len(self.tried):,} collapses")
        self._judge.judge_all(candidates)
