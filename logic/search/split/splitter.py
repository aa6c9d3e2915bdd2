"""The search for a test set that fails under one collapse and passes under another.

A *collapse* says what counts as the same, and so what *parts* an example needs training to have,
such as "cat as an agent". A *division* puts each row in training, dev or test, or *drops* it, if it
would give a held-out row away and cannot be held out itself. The *divergences* measure how far the
test set's words (atoms) and words together (compounds) are from training's.

The search has three stages, and each begins with the best division of the one before:

1. greedy proposals, until one drops no row;
2. the solver, which drops fewer rows or proves that none can, or that no split exists;
3. annealing, first to drop fewer rows if the solver has no proof, and then for the divergences.

Each stage counts its effort in steps, so that a seed gives the same split on any machine. The
stages work on numbered parts, so at the end a `Referee` has the ordinary rules judge the real sets.
"""

from __future__ import annotations

import random
from collections.abc import Hashable, Sequence
from dataclasses import replace

from logic.corpus import Inventory
from logic.search.gates import is_steady
from logic.search.inputs import inputs_of
from logic.search.runner import Search
from logic.search.split.annealing import anneal
from logic.search.split.energy import Aim
from logic.search.split.greedy import proposals, refilled
from logic.search.split.problem import division_of, split_problem
from logic.search.split.referee import Referee, Ruling
from logic.search.split.request import SplitRequest
from logic.search.split.result import Split
from logic.search.split.task import Division, RowPlace, SetSizes, Task, dropped_in, rows_in
from logic.search.split.withholding import Withholding
from logic.theory.corpora import Corpora, theories_over

#: The solver is asked only if the rows in scope have at most so many parts, for each unit of
#: effort. Grounding cannot be counted in steps, and beyond this it takes long and proves nothing.
_MOST_PARTS_FOR_SOLVER = 60_000
#: How often the rows that the rules refute are replaced, before a division is given up.
_MOST_REPLACEMENTS = 8


class Splitter:
    """The search for a split of the study's training set, under one pair of collapses.

    `search` improves `_best`, and may be cut short at any point. `result` then reports on whatever
    it has reached. `groups` has each row's group, or None.
    """

    def __init__(
        self, corpora: Corpora, request: SplitRequest, groups: Sequence[Hashable | None]
    ) -> None:
        self._corpora, self._request = corpora, request
        collapses = corpora.collapse(request.fails_under), corpora.collapse(request.passes_under)
        self.referee = Referee(corpora, *collapses, request.criteria, request.gates)
        # Any row may be trained on or tested, so the whole corpus stands for both sets.
        whole, rows = corpora.train, corpora.training.examples
        with theories_over(corpora, whole, whole, request.criteria, rows.copy, rows) as under:
            failing, passing = (under(collapse) for collapse in collapses)
            has_dev = request.dev_size > 0
            self._task = Task(rows, groups, failing, passing, request.gates, has_dev=has_dev)
        self._withholding = Withholding(self._task.rows)
        no_rows = Inventory()  # any row may be dropped, so none is sure to stay
        #: Whether no choice of rows can change the collapses. Only then does a proof hold.
        self._is_steady = all(
            is_steady(theory, no_rows, whole, same_trees=False) for theory in (failing, passing)
        )

        self._best: Division | None = None
        #: The fewest rows that the first two stages dropped, or None if they found no split.
        self._fewest_dropped: int | None = None
        #: Whether no split does better than that, as long as the collapses are held fixed.
        self._is_proved = False

    def search(self, search: Search) -> None:
        """Run the three stages. `search` has the clock and the solver."""
        request = self._request
        if self.is_too_large(request.sizes):
            return
        chance = random.Random(request.seed)
        self._propose(chance, search)
        self._is_proved = self._fewest_dropped == 0 or self._solve(search)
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
        attempts = proposals(self._withholding, sizes, random.Random(self._request.seed))
        first = next((division for division in attempts if division), None)
        return first is not None and self._confirmed(first, sizes) is not None

    def result(self) -> Split:
        """The best division, if the rules confirm it and it keeps to the bound on atoms."""
        request, referee = self._request, self.referee
        no_split = self._no_split()
        confirmed = self._confirmed(self._best, request.sizes) if self._best else None
        if confirmed is None:
            return no_split
        division, ruling = confirmed
        divergence = referee.divergence(division)
        if request.atom_divergence is not None and divergence.atoms > request.atom_divergence:
            return replace(no_split, least_atom_divergence=divergence.atoms)
        train, dev, test, dropped = (referee.examples(rows_in(division, p)) for p in RowPlace)
        examples = self._task.examples
        # The annealing and the referee may have dropped more rows than the proof was about.
        is_proved_fewest = self._has_proof and len(dropped) == self._fewest_dropped
        return replace(
            no_split,
            train=train,
            dev=dev,
            test=test,
            dropped=dropped,
            verdicts={examples[row].line: verdict for row, verdict in ruling.verdicts.items()},
            divergence=divergence,
            optimal=not dropped or is_proved_fewest,
        )

    @property
    def _has_proof(self) -> bool:
        return self._is_proved and self._is_steady

    def _no_split(self) -> Split:
        """The result with empty sets. It is optimal if it is proved that no split exists."""
        request, referee = self._request, self.referee
        collapses = referee.fails_under, referee.passes_under
        return Split(
            fails_under=referee.fails_under.name,
            passes_under=referee.passes_under.name,
            controls=[collapse.name for collapse in collapses if collapse.control],
            signature=request.criteria.signature_for(self._corpora.notation),
            gate=request.gate,
            seed=request.seed,
            optimal=self.is_too_large(request.sizes) or (self._has_proof and self._best is None),
            is_provable=self._is_steady,
            stopped=None,
            corpus=self._corpora.training,
            inputs=inputs_of(self._corpora, [request.fails_under, request.passes_under]),
        )

    def _propose(self, chance: random.Random, search: Search) -> None:
        for proposal in proposals(self._withholding, self._request.sizes, chance):
            self._offer(proposal, search)
            if self._fewest_dropped == 0:
                return
            search.check_time()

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
            return True  # too few rows can be held out, so no split exists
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
            search.check_time()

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
            replaced = refilled(self._withholding, remainder, sizes, chance)
            if replaced is None:
                break
            division = replaced
        return None
