"""Why an atom holds, from the rules themselves.

A stratified program grounds to bare facts, so no rule instance is left to inspect. Instead each
rule is grounded again for just the atom in question, against what is already derived. That gives a
*step*, an `Inference`: the rule, values for its variables, and its premises (see inference.py).

`why` gathers steps from the goal downwards, and then picks those that are not circular. Take

    reach(1).  edge(1, 2).  edge(2, 2).
    reach(Y) :- reach(X), edge(X, Y).

Both reach(1) and reach(2) itself give a step for reach(2), and only the first is a proof.

A *fast path* is a rule in rules/fast/, which only computes quickly what a plainer one defines.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

from logic.solver.database import Database, Question
from logic.solver.interactive.clause import Atom, alternatives, clause
from logic.solver.interactive.inference import (
    FACT,
    Inference,
    inference_of,
    instance_question,
    written_rules,
)
from logic.solver.program import Program
from logic.solver.statement import Predicate, Statement
from logic.solver.terms import Row, term

#: A proof is cut off once it has explained this many atoms.
MOST_ATOMS = 500
#: Of a recursive rule, so many instances are kept for one atom, as some may be circular.
_MOST_INSTANCES = 500


class Prover:
    """Proves the atoms of one program."""

    def __init__(self, database: Database, program: Program) -> None:
        self.database = database
        self.program = program

    def holds(self, atom: Atom) -> bool:
        literal = atom.predicate, f"({','.join(map(term, atom.arguments))})"  # as text in pieces
        (answers,) = self._ask([Question(terms=(), body=[literal])])
        return bool(answers)

    def step_for(self, atom: Atom) -> Inference:
        """One way to derive an atom, which must hold."""
        return self._steps([atom])[atom][0]

    def why(self, goal: Atom, fast_paths: bool) -> dict[Atom, Inference]:
        """A step for the goal, which must hold, and for the positive premises of each step.

        No atom supports itself. After MOST_ATOMS atoms, the remaining premises get no step. The
        premises of a rule in rules/fast/ get one only with `fast_paths`.
        """
        candidates: dict[Atom, list[Inference]] = {}
        frontier = [goal]
        while frontier and len(candidates) < MOST_ATOMS:
            new = self._steps(frontier[: MOST_ATOMS - len(candidates)])
            candidates |= new
            steps = chain.from_iterable(new.values())
            opened = (step for step in steps if fast_paths or not step.is_fast_path)
            premises = (atom for step in opened for atom in step.needs)
            frontier = [atom for atom in dict.fromkeys(premises) if atom not in candidates]
        return _well_founded(candidates)

    def _ask(self, questions: Sequence[Question], limit: int | None = None) -> list[list[Row]]:
        return self.database.ask(self.program, questions, limit)

    def _steps(self, atoms: Sequence[Atom]) -> dict[Atom, list[Inference]]:
        """At least one step for each atom, all of which hold. The simplest kind of step wins."""
        steps = {atom: [FACT] for atom in atoms if self._is_base_fact(atom)}
        for recursive in (False, True):
            steps |= self._instances([atom for atom in atoms if atom not in steps], recursive)
        return {atom: steps.get(atom) or [FACT] for atom in atoms}

    def _instances(self, atoms: Sequence[Atom], recursive: bool) -> dict[Atom, list[Inference]]:
        """Steps for those atoms that the recursive rules derive, or that the other rules do.

        One is enough if its rule is not recursive. Otherwise many are kept: some may be circular.
        """
        tries = [
            (atom, rule)
            for atom in atoms
            for rule in self._rules_for(atom.predicate)
            if self._is_recursive(rule) == recursive
        ]
        questions = [  # each asks for the solutions of a whole body that give this very atom
            instance_question(rule, atom, clause(rule).body, whole_head=True)
            for atom, rule in tries
        ]
        answers = self._ask(questions, limit=_MOST_INSTANCES if recursive else 1)
        steps: dict[Atom, list[Inference]] = defaultdict(list)
        for (atom, rule), rows in zip(tries, answers, strict=True):
            if rows and (recursive or atom not in steps):
                steps[atom] += (inference_of(rule, clause(rule).body, row) for row in rows)
        return steps

    def _rules_for(self, predicate: Predicate) -> list[Statement]:
        """The written rules with this head, and then one for each choice that offers it."""
        choices = (rule for rule in self.program.definitions.get(predicate, ()) if not rule.normal)
        offers = (rule for choice in choices for rule in alternatives(choice))
        chosen = [rule for rule in offers if predicate in rule.heads]
        return [*written_rules(self.program, predicate), *chosen]

    def _is_base_fact(self, atom: Atom) -> bool:
        """Whether an atom that holds would hold without any rules."""
        if atom.predicate not in self.database.base:
            return False
        has_rules = bool(written_rules(self.program, atom.predicate))
        return not has_rules or Prover(self.database, Program([])).holds(atom)

    def _is_recursive(self, rule: Statement) -> bool:
        return any(rule.heads & self.program.needs(read) for read in rule.reads)


def _well_founded(candidates: Mapping[Atom, Sequence[Inference]]) -> dict[Atom, Inference]:
    """Choose steps bottom up, so that each atom's premises are proved before it is."""
    # A step waits under the first of its premises that is not proved yet.
    waiting: dict[Atom, list[tuple[Atom, Inference]]] = defaultdict(list)
    queue = [(atom, step) for atom, steps in candidates.items() for step in steps]
    proof: dict[Atom, Inference] = {}
    for atom, step in queue:  # the queue grows as premises are proved
        open_premises = [need for need in step.needs if need in candidates and need not in proof]
        if open_premises:
            waiting[open_premises[0]].append((atom, step))
        elif atom not in proof:
            proof[atom] = step
            queue += waiting.pop(atom, [])
    return proof
