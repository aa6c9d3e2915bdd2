"""Anytime optimisation: ever better answer sets, and at last a proof that none is better.

The search goes in rounds, each with twice the effort of the one before. In a round, each
strategy has a turn at the whole problem, and then small parts of the best answer are chosen anew.
Effort is counted in *conflicts*, the dead ends that the solver meets, and never in seconds, so two
runs take the same steps.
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
_FIRST_CONFLICTS, _FIRST_PARTS = 2000, 10
#: In any round, the parts together get as many conflicts as one strategy.
_CONFLICTS_PER_PART = _FIRST_CONFLICTS // _FIRST_PARTS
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
    """One grounded problem, and the best answer set that has been found for it."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        engine = Engine(["--models=0"])
        engine.ground(problem.rules + problem.facts(), problem.files)
        self.control = engine.control
        #: For each atom that may be chosen, its plain form and its solver literal. To assume the
        #: literal makes the atom true, and to assume its negative makes it false.
        self.choices: dict[clingo.Symbol, Choice] = {}
        self.literals: dict[clingo.Symbol, int] = {}
        for name, arity in problem.choices:
            for atom in self.control.symbolic_atoms.by_signature(name, arity):
                symbol = atom.symbol
                self.choices[symbol] = name, values(symbol.arguments)
                self.literals[symbol] = atom.literal
        #: The chosen atoms of the best answer set, and its cost at each level of priority.
        self.best: list[clingo.Symbol] = []
        self.cost: list[int] | None = None
        self.random = random.Random(problem.seed)

    def run(self) -> Iterator[list[Choice]]:
        if self.problem.proposal is not None:
            yield from self._solve("bb", _FIRST_CONFLICTS, self._exactly(self.problem.proposal))
        for round_number in islice(count(), self.problem.rounds):
            effort = 2**round_number
            conflicts = min(_FIRST_CONFLICTS * effort, _MOST_CONFLICTS)
            for strategy in self.problem.strategies:
                is_proved = yield from self._solve(strategy, conflicts)
                if is_proved:
                    return
            if len(self.best) <= 2:  # it has no small part to choose anew
                continue
            for _ in range(_FIRST_PARTS * effort):
                kept = self._most_of_the_best()
                yield from self._solve("bb,hier", _CONFLICTS_PER_PART, kept)
        raise OutOfRounds

    def _exactly(self, proposal: Collection[Choice]) -> list[int]:
        """The literals that make these choices, and no others."""
        proposed = set(proposal)
        return [
            literal if self.choices[atom] in proposed else -literal
            for atom, literal in self.literals.items()
        ]

    def _most_of_the_best(self) -> list[int]:
        """The literals of all but a few of the best choices, at random."""
        size = len(self.best)
        freed = self.random.randint(1, min(size, 4 + size // 10))
        return [self.literals[atom] for atom in self.random.sample(sorted(self.best), size - freed)]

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
                    yield [self.choices[atom] for atom in self.best]
                if not self.cost:  # there is nothing to optimise
                    return True
            return bool(models.get().exhausted)
