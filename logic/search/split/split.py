"""Split: a test set that fails under one collapse and passes under another.

A *collapse* says what counts as the same. A test set that fails under a fine one and passes under a
coarse one tests exactly the generalization between them. A *division* puts each row in training,
dev or test, or *drops* it, if it would give a held-out row away and cannot be held out itself. The
*divergences* measure how far the test set's words and word pairs are from training's.

The search has three stages, and each begins with the best division of the one before:

1. greedy proposals, until one drops no row;
2. the solver, which drops fewer rows or proves that none can, or that no split exists;
3. annealing, first to drop fewer rows if the solver has no proof, and then for the divergences.

Each stage counts its effort in steps, so that a seed gives the same split on any machine.
"""

from __future__ import annotations

import random
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

from logic.corpus import Inventory
from logic.errors import KanlogError
from logic.search.gates import is_steady, refuse_counting
from logic.search.inputs import inputs_of
from logic.search.runner import Progress, Search
from logic.search.split.annealing import Aim, anneal
from logic.search.split.greedy import Withholding
from logic.search.split.groups import GroupBy, groups_of
from logic.search.split.problem import division_of, split_problem
from logic.search.split.referee import Referee, Ruling
from logic.search.split.result import Alternative, Split
from logic.search.split.task import Division, RowPlace, SetSizes, Task, dropped_in, rows_in
from logic.theory.collapses import CollapseSpec
from logic.theory.corpora import Corpora, theories_over
from logic.theory.defaults import PAIRS
from logic.theory.theory import Criteria
from logic.theory.verdicts import GATES, Gate

#: The solver is asked only if the rows in scope have at most so many parts, for each unit of
#: effort. Grounding cannot be counted in steps, and beyond this it takes long and proves nothing.
_MOST_PARTS_FOR_SOLVER = 60_000
#: How often the rows that the rules refute are replaced, before a division is given up.
_MOST_REPLACEMENTS = 8


@dataclass(frozen=True)
class SplitRequest:
    """The options of `Study.split` that decide its result."""

    test_size: int  # in rows, as is dev_size
    dev_size: int
    fails_under: CollapseSpec
    passes_under: CollapseSpec
    criteria: Criteria  # the options of the judgement, such as the kind of signature
    gate: str | None  # the one gate (check) that held-out rows must fail, or None for any
    group_by: GroupBy | None  # a column or a function; the rows of one group are never in two sets
    atom_divergence: float | None  # the most by which the two sets' word frequencies may differ
    may_drop: int  # so many dropped rows count as none
    seed: int
    effort: int  # multiplies the steps of the solver and of the annealing

    def __post_init__(self) -> None:
        refuse_counting(self.criteria, "split")
        if not self.gates:
            hint = f"use one of {', '.join(GATES)}"
            raise KanlogError(f"no gate is called {self.gate!r}", hint=hint)
        for name, least in {"test_size": 1, "dev_size": 0, "may_drop": 0, "effort": 1}.items():
            if getattr(self, name) < least:
                raise KanlogError(f"{name} must be at least {least}")
        if self.atom_divergence is not None and not 0 <= self.atom_divergence <= 1:
            raise KanlogError("the bound on the atom divergence must be from 0 to 1")

    @property
    def sizes(self) -> SetSizes:
        return SetSizes(self.test_size, self.dev_size)

    @property
    def gates(self) -> list[Gate]:
        """The gates that may stop a held-out example."""
        return [gate for gate in GATES if self.gate is None or gate == self.gate.upper()]


def split(
    corpora: Corpora, request: SplitRequest, time_limit: float | None, progress: Progress | None
) -> Split:
    """Search for a split of the training set. If there is none, suggest options that have one."""
    search = Search(corpora, time_limit, progress)
    groups = groups_of(corpora.training, request.group_by, corpora.options)
    splitter = _Splitter(corpora, request, groups)
    with search:  # at the time limit or Ctrl-C, leaves the block and sets `search.stopped`
        splitter.search(search)
    result = splitter.result()
    alternatives: list[Alternative] = []
    if not result.found and result.least_atom_divergence is None and not search.stopped:
        with search:
            search.report("looking for other options that have a split")
            for alternative in _alternatives(corpora, request, groups, splitter, search):
                alternatives.append(alternative)
    return replace(result, stopped=search.stopped, alternatives=alternatives)


def _alternatives(
    corpora: Corpora,
    request: SplitRequest,
    groups: Sequence[Hashable | None],
    failed: _Splitter,
    search: Search,
) -> Iterator[Alternative]:
    """A smaller size with a split under the same pair, and a default pair with one of this size."""
    pair = failed.referee.fails_under.name, failed.referee.passes_under.name
    size = min(request.test_size, len(corpora.training.examples))
    while size := size // 2:
        search.seconds_left()  # raises once the time is up
        if failed.has_proposal(SetSizes(size, request.dev_size)):
            yield Alternative(*pair, size)
            break
    if failed.is_too_large(request.sizes):
        return
    for other in dict.fromkeys([corpora.defaults.split, *PAIRS]):
        search.seconds_left()
        if other != pair:
            changed = replace(request, **other._asdict())
            if _Splitter(corpora, changed, groups).has_proposal(request.sizes):
                yield Alternative(*other, request.test_size)
                break


class _Splitter:
    """The search for a split of the study's training set, under one pair of collapses."""

    def __init__(
        self, corpora: Corpora, request: SplitRequest, groups: Sequence[Hashable | None]
    ) -> None:
        self._corpora, self._request = corpora, request
        collapses = corpora.collapse(request.fails_under), corpora.collapse(request.passes_under)
        self.referee = Referee(corpora, *collapses, request.criteria, request.gates)
        # Any row may be trained on or tested, so the whole corpus stands for both sets.
        whole, rows = corpora.train, corpora.training.examples
        with theories_over(corpora, whole, whole, request.criteria, rows.copy, rows) as under:
            failing, passing = theories = [under(collapse) for collapse in collapses]
            has_dev = request.dev_size > 0
            self._task = Task(rows, groups, failing, passing, request.gates, has_dev=has_dev)
        # Steady: no choice of rows can change the collapses, so a proof that fixes them holds.
        self._is_steady = all(
            is_steady(theory, Inventory(), whole, same_trees=False) for theory in theories
        )
        self._withholding = Withholding(self._task.rows)
        self._best: Division | None = None
        #: The fewest rows that the first two stages dropped, or None if they found no split.
        self._fewest_dropped: int | None = None
        #: Whether no split does better than that, as long as the collapses are held fixed.
        self._is_proved = False

    def search(self, search: Search) -> None:
        request = self._request
        if self.is_too_large(request.sizes):
            return
        chance = random.Random(request.seed)
        for proposal in self._withholding.proposals(request.sizes, chance):
            self._offer(proposal, search)
            if self._fewest_dropped == 0:
                self._is_proved = True
                break
            search.seconds_left()
        if not self._is_proved:
            self._is_proved = self._solve(search)

        if not self._is_proved:
            aim = Aim(request.sizes, diverges=False, atom_bound=None, may_drop=request.may_drop)
            self._anneal(aim, chance, search)
        # Only a collapse with compounds has them to push apart.
        diverges = bool(self.referee.fails_under.compound_files)
        if diverges or request.atom_divergence is not None:
            aim = Aim(request.sizes, diverges, request.atom_divergence, request.may_drop)
            self._anneal(aim, chance, search)

    def is_too_large(self, sizes: SetSizes) -> bool:
        """Whether nothing would be left to train on."""
        return sum(sizes) >= len(self._task.rows)

    def has_proposal(self, sizes: SetSizes) -> bool:
        """Whether the search would find a split of these sizes in its first stage."""
        if self.is_too_large(sizes):
            return False
        proposals = self._withholding.proposals(sizes, random.Random(self._request.seed))
        first = next(filter(None, proposals), None)  # the first that succeeds
        return first is not None and self._confirmed(first, sizes) is not None

    def result(self) -> Split:
        """The best division, if the rules confirm it and it keeps to the bound."""
        request, referee = self._request, self.referee
        is_proved = self._is_proved and self._is_steady
        collapses = referee.fails_under, referee.passes_under
        nothing = Split(
            fails_under=referee.fails_under.name,
            passes_under=referee.passes_under.name,
            controls=[collapse.name for collapse in collapses if collapse.control],
            signature=request.criteria.signature_for(self._corpora.notation),
            gate=request.gate,
            seed=request.seed,
            optimal=self.is_too_large(request.sizes) or (is_proved and self._best is None),
            is_provable=self._is_steady,
            stopped=None,
            corpus=self._corpora.training,
            inputs=inputs_of(self._corpora, [request.fails_under, request.passes_under]),
        )
        confirmed = self._confirmed(self._best, request.sizes) if self._best else None
        if confirmed is None:
            return nothing
        division, ruling = confirmed
        divergence = referee.divergence(division)
        if request.atom_divergence is not None and divergence.atoms > request.atom_divergence:
            return replace(nothing, least_atom_divergence=divergence.atoms)
        sets = [referee.examples(rows_in(division, place)) for place in RowPlace]
        train, dev, test, dropped = sets
        examples = self._task.examples
        return replace(
            nothing,
            train=train,
            dev=dev,
            test=test,
            dropped=dropped,
            verdicts={examples[row].line: verdict for row, verdict in ruling.verdicts.items()},
            divergence=divergence,
            optimal=not dropped or (is_proved and len(dropped) == self._fewest_dropped),
        )

    def _offer(self, division: Division | None, search: Search) -> None:
        """Keep a division if it is the first, or drops fewer rows than all before it."""
        if division is None:
            return
        dropped = dropped_in(division)
        if self._fewest_dropped is None or dropped < self._fewest_dropped:
            self._best, self._fewest_dropped = division, dropped
            search.report(f"{dropped:,} rows dropped so far")

    def _solve(self, search: Search) -> bool:
        """Let the solver drop fewer rows, and return whether it has a proof."""
        request, rows = self._request, self._task.rows
        scope = self._withholding.scope()
        if len(scope.testable) < sum(request.sizes):
            return True
        parts = sum(len(rows[row].new) + len(rows[row].known) for row in scope.movable)
        if parts > _MOST_PARTS_FOR_SOLVER * request.effort:
            return False
        problem = split_problem(
            self._task,
            self._withholding,
            scope,
            request.sizes,
            self._best,
            seed=request.seed,
            rounds=request.effort.bit_length(),  # each round is twice as long as the one before
        )
        return search.solve(
            problem, lambda choices: self._offer(division_of(choices, len(rows)), search)
        )

    def _anneal(self, aim: Aim, chance: random.Random, search: Search) -> None:
        if self._best is None:
            return
        search.report("improving the split")
        start, effort = self._best, self._request.effort
        for better in anneal(self._task, self._withholding, start, aim, effort, chance):
            self._best = better
            search.seconds_left()

    def _confirmed(self, division: Division, sizes: SetSizes) -> tuple[Division, Ruling] | None:
        """The division, with any rows that the rules refute dropped and others held out instead."""
        chance = random.Random(self._request.seed)
        for _ in range(_MOST_REPLACEMENTS):
            ruling = self.referee.judge(division)
            if not ruling.refuted:
                return division, ruling
            remainder = list(division)
            for row in ruling.refuted:
                remainder[row] = RowPlace.DROPPED
            refilled = self._withholding.refilled(remainder, sizes, chance)
            if refilled is None:
                break
            division = refilled
        return None
