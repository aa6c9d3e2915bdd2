"""Anytime optimisation: ever better answer sets, and at last a proof that none is better.

The search goes in rounds, each with twice the effort of the one before. In a round, each
strategy has a turn at the whole problem, and then small parts of the best answer are chosen anew.
Effort is counted in conflicts and never in seconds, so two runs take the same steps.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

import clingo

from logic.solver.engine import Engine
from logic.solver.terms import Row, values

#: The name and the arguments of an atom.
Choice = tuple[str, Row]

#: In the first round, the conflicts of each strategy's turn, and how many parts are chosen anew.
_FIRST_CONFLICTS, _NEIGHBOURHOODS = 2000, 10
#: The most that clingo can count.
_MOST_CONFLICTS = 2**31


class Problem(NamedTuple):
    """A program whose shown atoms are its choices."""

    rules: str
    #: Writes the facts. It runs in the solver's process, where the limits apply to it too.
    facts: Callable[[], str]
    #: Shipped rule files to ground with these.
    files: Sequence[str]
    #: The name and arity of each shown predicate.
    choices: Sequence[tuple[str, int]]
    #: The choices of an answer set from which to begin. If there is no such set, it is ignored.
    proposal: Collection[Choice] | None = None
    #: Values of clingo's --opt-strategy, which take turns: core-guided, and branch and bound.
    strategies: Sequence[str] = ("usc,oll,disjoint,stratify", "bb,hier")
    seed: int = 0
    #: The most rounds of search, each twice as long as the one before. None means no limit.
    rounds: int | None = None


class OutOfRounds(Exception):
    """A search has spent its rounds without a proof."""


def improve(problem: Problem) -> Iterator[list[Choice]]:
    """The choices of answer sets, each better than the last.

    It ends only with a proof, or by raising `OutOfRounds`. Run it with `Worker.stream`, and stop
    listening when time is up.
    """
    return _Optimizer(problem).run()


class _Optimizer:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        engine = Engine(["--models=0"])
        engine.ground(problem.rules + problem.facts(), problem.files)
        self.control = engine.control
        atoms = self.control.symbolic_atoms
        #: For each atom that may be chosen, its solver literal and its plain form.
        self.choices = {
            atom.symbol: (atom.literal, (name, values(atom.symbol.arguments)))
            for name, arity in problem.choices
            for atom in atoms.by_signature(name, arity)
        }
        self.best: list[clingo.Symbol] = []
        self.cost: list[int] | None = None

    def run(self) -> Iterator[list[Choice]]:
        shuffle = random.Random(self.problem.seed)
        if self.problem.proposal is not None:
            proposed = set(self.problem.proposal)
            fixed = [lit if atom in proposed else -lit for lit, atom in self.choices.values()]
            yield from self._solve("bb", _FIRST_CONFLICTS, fixed)
        for doubling in islice(count(), self.problem.rounds):
            conflicts = min(_FIRST_CONFLICTS << doubling, _MOST_CONFLICTS)
            for strategy in self.problem.strategies:
                is_proved = yield from self._solve(strategy, conflicts)
                if is_proved:
                    return
            if len(self.best) <= 2:
                continue
            # Keep all but a few of the best choices, and choose those afresh.
            for _ in range(_NEIGHBOURHOODS << doubling):
                freed = shuffle.randint(1, min(len(self.best), 4 + len(self.best) // 10))
                kept = shuffle.sample(sorted(self.best), len(self.best) - freed)
                literals = [self.choices[atom][0] for atom in kept]
                yield from self._solve("bb,hier", _FIRST_CONFLICTS // _NEIGHBOURHOODS, literals)
        raise OutOfRounds

    def _solve(
        self, strategy: str, conflicts: int, fixed: Sequence[int] = ()
    ) -> Generator[list[Choice], None, bool]:
        """Look for better answer sets, and return whether none is left under the fixed literals."""
        settings = self.control.configuration
        settings.solver.opt_strategy = strategy  # type: ignore[union-attr]
        settings.solve.solve_limit = str(conflicts)  # type: ignore[union-attr]
        # "opt,3,7" asks only for answer sets that cost no more than the best so far.
        settings.solve.opt_mode = ",".join(["opt", *map(str, self.cost or ())])  # type: ignore[union-attr]
        with self.control.solve(fixed, yield_=True) as models:
            for model in models:
                if self.cost is None or model.cost < self.cost:
                    self.cost, self.best = model.cost, list(model.symbols(shown=True))
                    yield [self.choices[atom][1] for atom in self.best]
                if not self.cost:  # there is nothing to optimise
                    return True
            return bool(models.get().exhausted)
