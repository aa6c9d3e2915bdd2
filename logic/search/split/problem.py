"""The search for a split under collapses that are held fixed: proposals, then the solver."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from functools import partial
from itertools import count

from logic.search.parts import PartNumber, Parts, example_facts, row_facts
from logic.search.runner import Search, gate_rules
from logic.search.split.annealing import more_divergent
from logic.search.split.greedy import Demands, Division, Withholding
from logic.solver.optimize import Choice, Problem
from logic.solver.terms import Compound, Value, facts
from logic.theory.collapses import Collapse
from logic.theory.corpora import Corpora, theories_over
from logic.theory.theory import Criteria

#: One proposal for each; see `Withholding.propose`.
_PRICES = (0, 0, math.inf, 30, 10, 3, 0, 0, 0, 0)
#: One row that stands for all that no split would take out of training.
_REST = Compound("rest")


class SplitProblem:
    """The rows of a corpus as their parts under both collapses, which are held as they are."""

    def __init__(
        self,
        corpora: Corpora,
        collapses: Sequence[Collapse],
        criteria: Criteria,
        wanted: Sequence[str],
    ) -> None:
        corpus, numbers = corpora.training, count()
        inventories = corpus.inventory, corpus.inventory
        with theories_over(
            corpora, *inventories, criteria, corpora.training_trees, corpus.examples
        ) as under:
            first, second = (Parts(under(collapse), numbers) for collapse in collapses)
        self._fails = list(map(first.of, corpus.examples))
        self._passes = list(map(second.of, corpus.examples))
        self._terms, self._compounds = first.terms | second.terms, first.compounds
        self._gate = {part: first.gate(part) for part in first.terms}
        self._wanted = wanted
        #: Ever better divisions.
        self.found: list[Division] = []

    def find(self, size: int, seed: int, search: Search) -> None:
        """Look for divisions until the last is the best, or it is certain that there is none."""
        withholding = self._withholding()
        shuffle = random.Random(seed)

        def keep(division: Division | None) -> None:
            if division and (not self.found or len(division.dropped) < len(self.found[-1].dropped)):
                self.found.append(division)
                search.report(f"{len(division.dropped):,} rows dropped so far")

        def keep_choices(choices: list[Choice]) -> None:
            rows: dict[str, list[int]] = {"held": [], "dropped": []}
            for name, (row,) in choices:
                rows[name].append(row)
            keep(Division(**rows))

        for price in _PRICES:
            keep(withholding.propose(size, shuffle, price))
            if self.found and not self.found[-1].dropped:
                return
            search.seconds_left()
        proposal = None
        if self.found:
            best = self.found[-1]._asdict()
            proposal = [(name, (row,)) for name, rows in best.items() for row in rows]
        problem = Problem(
            gate_rules(),
            partial(self._facts, size),
            ["search/chosen_rows.lp", "search/split.lp"],
            [("held", 1), ("dropped", 1)],
            proposal,
            seed=seed,
        )
        search.solve(problem, keep_choices)

    def diverge(self, seed: int, search: Search) -> None:
        """Among divisions as good as the best, find one whose two sets' compounds differ more."""
        compounds = [fails & self._compounds for fails in self._fails]
        if self.found and any(compounds):
            rows = list(map(self._demands, self._fails, self._passes))
            self.found.append(self.found[-1])
            for division in more_divergent(rows, compounds, self.found[-1], random.Random(seed)):
                self.found[-1] = division
                search.seconds_left()

    def _withholding(self) -> Withholding:
        return Withholding(list(map(self._demands, self._fails, self._passes)))

    def _demands(self, fails: frozenset[PartNumber], passes: frozenset[PartNumber]) -> Demands:
        if len(self._wanted) > 1:
            return Demands(fails, passes)
        gate, wanted = self._gate.__getitem__, self._wanted[0].upper()
        without = frozenset(part for part in fails if gate(part) == wanted)
        return Demands(without, passes.union(part for part in fails if gate(part) < wanted))

    def _facts(self, size: int) -> str:
        testable, movable = self._withholding().scope()
        rows: dict[Value, set[PartNumber]] = {_REST: set()}
        for row, (fails, passes) in enumerate(zip(self._fails, self._passes, strict=True)):
            rows.setdefault(row if row in movable else _REST, set()).update(fails, passes)
        examples: dict[Value, frozenset[PartNumber]] = {}
        for row in sorted(testable):
            examples[Compound("fails", (row,))] = self._fails[row]
            examples[Compound("passes", (row,))] = self._passes[row]
        return (
            row_facts(rows, self._terms)
            + example_facts(examples, self._terms)
            + facts("trained", [(_REST,)])
            + facts("row", zip(sorted(movable)))
            + facts("test_size", [(size,)])
            + facts("wanted", zip(map(Compound, self._wanted)))
        )
