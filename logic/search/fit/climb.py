"""Which collapses to try for one model. There are millions, so they are searched locally.

A *candidate* collapse is a frozenset of *identifications*, each one thing that a model might treat
alike, such as two labels or the words of a category. It is the better, the more of the model's
right answers it admits and the more of its wrong ones it refuses.

The search opens with every single identification. From the best of those it *climbs*: it tries
candidates that are one move away (`Moves`), goes to the best, and goes on until none is better. It
climbs once for all the results, and once for each fold of the cross-validation, which must not see
the results that it is later scored on. Each of these is a `Sample`, and has a `_Climber`.

Candidates that differ only in which categories of words they merge are one *case*, since the
`Judge` can put their verdicts together from the same answers of the solver. That is the slow part,
so a climber has a number of *tries*, and spends one on each new case that it takes up.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from math import ceil

from logic.search.fit.blocks import Sample
from logic.search.fit.choice import choose
from logic.search.fit.identifications import Candidate, Identification, Menu
from logic.search.fit.judge import Judge, case_of
from logic.search.fit.moves import Moves
from logic.search.fit.scores import Results

#: The cases that a climber takes up before it looks again at which candidate is best.
_AT_ONCE = 3


@dataclass
class _Climber:
    """How far one sample's climb has come."""

    sample: Sample
    best: Candidate
    tries_left: int
    #: The cases that it may move to: the opening's, and those that it has spent a try on. It never
    #: sees those of other climbers, which were chosen with results that a fold must not know.
    cases: set[Candidate]
    #: If so, it only switches categories on and off.
    keeps_structure: bool = False

    def take_up(self, moves: Iterable[Candidate]) -> None:
        """Spend tries on the first few new cases among these candidates."""
        new_cases = [case for case in dict.fromkeys(map(case_of, moves)) if case not in self.cases]
        taken = new_cases[: min(_AT_ONCE, self.tries_left)]
        self.cases.update(taken)
        self.tries_left -= len(taken)

    def state(self) -> tuple[Candidate, int]:
        """The climb is over once a round leaves this as it was."""
        return self.best, self.tries_left


class Climb:
    """The search for one model. `report` is told how far it has come."""

    def __init__(
        self, menu: Menu, judge: Judge, results: Results, report: Callable[[str], object]
    ) -> None:
        self._judge, self._results, self._report = judge, results, report
        self._moves = Moves(menu, results)
        self._whole = results.blocks.whole
        #: Every candidate that some sample has tried.
        self.tried: set[Candidate] = set()

    def search(self, samples: Sequence[Sample], tries: int) -> dict[Sample, Candidate]:
        """Each sample's best after the opening and so many more cases, or a third for a fold."""
        opening = self._moves.opening()
        self._try(opening)
        opening_cases = set(map(case_of, opening))
        climbers = []
        for sample, best in self._best_among(opening, samples).items():
            allowed = tries if sample == self._whole else ceil(tries / 3)
            climbers.append(_Climber(sample, best, allowed, opening_cases.copy()))
        return self._climb(climbers)

    def choose_again(self, samples: Sequence[Sample]) -> dict[Sample, Candidate]:
        """Each sample's best of what has been tried, with its own choice of categories.

        What has been tried depends on all the results, so this is not for a fold.
        """
        starts = self._best_among(self.tried, samples).items()
        climbers = [
            _Climber(sample, best, tries_left=0, cases=set(), keeps_structure=True)
            for sample, best in starts
        ]
        return self._climb(climbers)

    def settle(self) -> tuple[Candidate, dict[Identification, Candidate]]:
        """The best for all the results, and what is left of it without each identification.

        None of those is as good, so every identification earns its place.
        """
        while True:
            best = self.choose_again([self._whole])[self._whole]
            without = {identification: best - {identification} for identification in best}
            if self.tried.issuperset(without.values()):
                return best, without
            self._try(list(without.values()))

    def _best_among(
        self, candidates: Iterable[Candidate], samples: Sequence[Sample]
    ) -> dict[Sample, Candidate]:
        return choose(self._results, dict.fromkeys(samples, self._results.distinct(candidates)))

    def _climb(self, climbers: Sequence[_Climber]) -> dict[Sample, Candidate]:
        """Move each climber uphill. All move in step, so that the solvers stay busy."""
        climbing = climbers
        while climbing:
            before = {climber.sample: climber.state() for climber in climbing}
            choices = {climber.sample: self._neighbours(climber) for climber in climbing}
            self._try(list(chain.from_iterable(choices.values())))
            chosen = choose(self._results, choices)
            for climber in climbing:
                climber.best = chosen[climber.sample]
            climbing = [
                climber for climber in climbing if climber.state() != before[climber.sample]
            ]
        return {climber.sample: climber.best for climber in climbers}

    def _neighbours(self, climber: _Climber) -> list[Candidate]:
        """Let it take up a few new cases, and give its best and all that it can then move to."""
        current = climber.best
        moves = [] if climber.keeps_structure else [*self._moves.away_from(current, climber.sample)]
        climber.take_up(moves)
        open_cases = climber.cases | {case_of(current)}
        neighbours = [current]
        for move in [*moves, *self._moves.switching_a_category(current)]:
            if case_of(move) in open_cases:
                neighbours += self._moves.same_case(move)
        return neighbours

    def _try(self, candidates: Sequence[Candidate]) -> None:
        self.tried.update(candidates)
        self._report(f"trying {len(self.tried):,} collapses")
        self._judge.judge_all(candidates)
