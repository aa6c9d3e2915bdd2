"""What the rules say of a test set: which parts fail, and the verdict on each example.

An example is judged by its *parts*, such as "a noun as an argument". They are of several *sorts*,
and each *gate*, G1 to G4, asks whether training has the parts of one sort. The *verdict* is the
first gate that some part fails, or else "admissible".

Examples reach their parts through *carriers*, which are numbers that many examples share (see
quotient.py). At G3, "the cat ran" has the carrier "cat at agent", whose part is "a noun as an
argument". If that part fails, so does the carrier, and every example that has it stops at G3.

This is the only place that chooses how the gates are asked, and there are two ways.

- While the shipped rules are unedited, clingo runs rules/gates.lp on the parts that `Quotient` has
  counted. Each gate is asked only about the examples that have passed those before it, and an
  example fails if one of its parts does, as rules/verdicts.lp has it.
- Once a rule is edited or added, clingo derives everything from the corpora's own facts, verdicts
  too, just as for a query.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from logic.corpus import Example
from logic.errors import RuleError
from logic.solver.statement import Predicate
from logic.theory.quotient import Key, Part, PartSort, Quotient
from logic.theory.theory import Theory
from logic.theory.verdicts import NAMED, Gate, Verdict

_GATE, _VERDICT = Predicate("gate", 2), Predicate("verdict", 2)
_PART_FAILS, _PART_SUPPORT = Predicate("part_fails", 2), Predicate("part_support", 2)


class Round(NamedTuple):
    """One gate's turn."""

    gate: Gate
    sort: PartSort[Any]
    #: The carriers that have a failing part, among those of the examples that were asked about.
    failing: set[int]
    #: The indices of the examples that stop here.
    stopped: list[int]


class Judgement:
    """The test set of one theory, judged. Each answer is derived when it is first asked for."""

    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self.quotient = Quotient(theory)

    @cached_property
    def gates(self) -> dict[Gate, PartSort[Any]]:
        """The gates that apply, in their order, each with the sort of part that it judges."""
        theory, sorts = self.theory, self.quotient.sorts
        atoms = theory.database.texts(theory.program, _GATE)  # each is like `g1,class`
        rows = sorted(atom.split(",", 1) for atom in atoms)
        return {_named(gate): sorts[sort] for gate, sort in rows if sort in sorts}

    def sort_of(self, verdict: Verdict) -> PartSort[Any] | None:
        """The sort of part that stops an example with this verdict."""
        return None if verdict == "admissible" else self.gates.get(verdict)

    @cached_property
    def verdicts(self) -> tuple[Verdict, ...]:
        """One for each test example, in order."""
        if not self.theory.is_unedited:
            return self._derived_verdicts()
        verdicts: list[Verdict] = ["admissible"] * len(self.theory.encoding.test_examples)
        for turn in self.rounds():
            for index in turn.stopped:
                verdicts[index] = turn.gate
        return tuple(verdicts)

    def verdict(self, example: Example) -> Verdict:
        """The verdict on one test example."""
        return self.verdicts[self.theory.encoding.index_of_line[example.line]]

    def admissible(self, examples: Iterable[Example]) -> int:
        """How many of these test examples are admissible."""
        return sum(self.verdict(example) == "admissible" for example in examples)

    def rounds(self) -> Iterator[Round]:
        """The test examples taken through the gates, one gate at a time."""
        passing: Sequence[int] = range(len(self.theory.encoding.test_examples))
        for gate in self.gates:
            turn = self.round(gate, passing)
            yield turn
            if stopped := set(turn.stopped):
                passing = [index for index in passing if index not in stopped]

    def round(self, gate: Gate, examples: Sequence[int]) -> Round:
        """Ask one gate about the test examples with these indices."""
        sort = self.gates[gate]
        carriers_of = sort.carriers
        parts_of = sort.carried_by(set().union(*[carriers_of[index] for index in examples]))
        failing_parts = self.failing(sort, set().union(*parts_of.values())).keys()
        failing = {
            carrier for carrier, parts in parts_of.items() if not failing_parts.isdisjoint(parts)
        }
        if not failing:
            return Round(gate, sort, failing, [])
        stopped = [index for index in examples if not failing.isdisjoint(carriers_of[index])]
        return Round(gate, sort, failing, stopped)

    def asked(self, sort: PartSort[Key]) -> set[Key]:
        """All the test set's parts of one sort."""
        parts = sort.carried_by(set(chain.from_iterable(sort.carriers)))
        return set(chain.from_iterable(parts.values()))

    @cached_property
    def failures(self) -> dict[Part, Gate]:
        """Every part of the test set that fails, with its gate."""
        return {
            Part(sort.name, key): gate
            for sort in self.quotient.sorts.values()
            for key, gate in self.failing(sort, self.asked(sort)).items()
        }

    def failing(self, sort: PartSort[Key], parts: Collection[Key]) -> dict[Key, Gate]:
        """Those of some test parts that fail, each with its gate."""
        gates = self._of_parts(self.theory, _PART_FAILS, sort, parts)
        return {part: _named(gate) for part, gate in gates.items()}

    def support(self, sort: PartSort[Key], parts: Collection[Key]) -> dict[Key, int]:
        """The occurrences in training that speak for some test parts. A 0 may be left out."""
        counts = self._of_parts(
            self.theory.extended("queries/support.lp"), _PART_SUPPORT, sort, parts
        )
        return {part: int(count) for part, count in counts.items()}

    def _of_parts(
        self, theory: Theory, predicate: Predicate, sort: PartSort[Key], parts: Collection[Key]
    ) -> dict[Key, str]:
        """For each of some parts, the second argument of predicate(Part, _), if it has one."""
        asked = {part: sort.arguments(part) for part in parts}
        if not asked:
            return {}
        if theory.is_unedited:
            atoms = theory.database.derive(theory.on_quotient, sort.facts(asked), predicate)
        else:
            atoms = theory.database.texts(theory.program, predicate)
        # An atom such as `pair(arg,noun),g3` is cut into `arg,noun` and `g3`.
        start = f"{sort.name}("
        rows = (atom.rpartition("),") for atom in atoms if atom.startswith(start))
        derived = {part.removeprefix(start): value for part, _, value in rows}
        return {part: derived[text] for part, text in asked.items() if text in derived}

    def _derived_verdicts(self) -> tuple[Verdict, ...]:
        """The verdicts as the rules derive them from the corpora's facts."""
        by_line: dict[int, list[Verdict]] = defaultdict(list)
        for line, verdict in self.theory.terms(_VERDICT.name, _VERDICT.arity):
            by_line[line].append(_named(str(verdict)))
        examples = self.theory.encoding.test_examples
        for example in examples:
            if len(verdicts := sorted(by_line[example.line])) != 1:
                given = " and ".join(verdicts) or "no verdict"
                raise RuleError(
                    f"the rules give the test example on line {example.line} {given}",
                    hint="an edited or added rule must leave each example one verdict",
                )
        return tuple(by_line[example.line][0] for example in examples)


def _named(verdict: str) -> Any:
    """From a gate or a verdict as the rules write it to the name that results give it."""
    if verdict not in NAMED:
        raise RuleError(
            f"the rules give the verdict {verdict}, which has no name in results",
            hint=f"the verdicts are {', '.join(NAMED)}; a new gate is named in theory/verdicts.py",
        )
    return NAMED[verdict]
