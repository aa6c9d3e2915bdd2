"""Why an atom holds, and why one does not, from the rules themselves.

A stratified program grounds to bare facts, so no rule instance is left to inspect. Instead each
rule is grounded again for just the atom in question, against what is already derived.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from logic.solver.database import Database, Program, Question
from logic.solver.interactive.clause import Atom, Literal, clause, variables_in
from logic.solver.parse import is_safe
from logic.solver.statement import Predicate, Statement
from logic.solver.terms import Row, Value, term

#: A proof is cut off once it has explained this many atoms.
MOST_ATOMS = 500
#: Counting a premise's solutions stops here. The count only orders the premises.
_ENOUGH = 20


class Premise(NamedTuple):
    """A literal of a rule's body, and its atom if that is ground."""

    literal: Literal
    atom: Atom | None
    #: None if it cannot be tried, because its variables get no value.
    holds: bool | None = True


class Inference(NamedTuple):
    """A rule with values for its variables. A base fact has no rule."""

    rule: Statement | None
    bindings: Mapping[str, Value]
    premises: tuple[Premise, ...]

    @property
    def is_fast_path(self) -> bool:
        return self.rule is not None and self.rule.is_fast_path

    @property
    def needs(self) -> list[Atom]:
        """The positive premises."""
        return [p.atom for p in self.premises if p.atom is not None and p.literal.positive]


FACT = Inference(None, {}, ())


class Prover:
    """Explains the atoms of one program."""

    def __init__(self, database: Database, program: Program) -> None:
        self.database = database
        self.program = program

    def holds(self, atom: Atom) -> bool:
        return bool(self._ask([Question((), [_pattern(atom)])])[0])

    def rule_for(self, predicate: Predicate, arguments: tuple[Value, ...]) -> Statement:
        """A rule that derives an atom which holds."""
        atom = Atom(predicate, arguments)
        return next(step.rule for step in self._steps([atom])[atom] if step.rule)

    def why(self, goal: Atom, fast_paths: bool) -> dict[Atom, Inference]:
        """A step for the goal, which must hold, and for the positive premises of each step.

        No atom supports itself. Beyond MOST_ATOMS, premises are left without a step, as are those
        of a fast path unless `fast_paths`.
        """
        candidates: dict[Atom, list[Inference]] = {}
        frontier = [goal]
        while frontier and len(candidates) < MOST_ATOMS:
            found = self._steps(frontier[: MOST_ATOMS - len(candidates)])
            candidates |= found
            steps = chain.from_iterable(found.values())
            premises = (a for s in steps if fast_paths or not s.is_fast_path for a in s.needs)
            frontier = [atom for atom in dict.fromkeys(premises) if atom not in candidates]
        return _well_founded(candidates)

    def whynot(self, goal: Atom) -> list[Inference]:
        """For each rule whose head fits a false goal, the attempt that gets furthest."""
        rules = self._rules(goal.predicate)
        fitting = self._ask([_question(rule, goal, ()) for rule in rules], limit=1)
        return [
            self._attempt(rule, goal) for rule, fits in zip(rules, fitting, strict=True) if fits
        ]

    def _ask(self, questions: Sequence[Question], limit: int | None = None) -> list[list[Row]]:
        return self.database.ask(self.program, questions, limit)

    def _steps(self, atoms: Sequence[Atom]) -> dict[Atom, list[Inference]]:
        """Ways to derive each atom: all of them where recursion might make some circular."""
        steps = {a: [FACT] if self._is_base_fact(a) else [] for a in atoms}
        definitions = self.program.definitions
        tries = [(atom, r) for atom in atoms for r in self._rules(atom.predicate)]
        for recursive in (False, True):
            batch = [(atom, rule) for atom, rule in tries if self._recursive(rule) == recursive]
            batch = [(atom, rule) for atom, rule in batch if not steps[atom]]
            questions = [_question(rule, atom, clause(rule).body) for atom, rule in batch]
            answers = self._ask(questions, MOST_ATOMS if recursive else 1)
            for (atom, rule), rows in zip(batch, answers, strict=True):
                if recursive or not steps[atom]:
                    steps[atom] += (_step(rule, clause(rule).body, row) for row in rows)
        for atom in atoms:
            if not steps[atom]:  # chosen in the one answer set, or given with the question
                choices = (rule for rule in definitions.get(atom.predicate, ()) if not rule.normal)
                steps[atom].append(Inference(next(choices, None), {}, ()))
        return steps

    def _rules(self, predicate: Predicate) -> list[Statement]:
        return [r for r in self.program.definitions.get(predicate, ()) if r.normal and r.source]

    def _is_base_fact(self, atom: Atom) -> bool:
        if atom.predicate not in self.database.base:
            return False
        return not self._rules(atom.predicate) or Prover(self.database, Program([])).holds(atom)

    def _recursive(self, rule: Statement) -> bool:
        return any(rule.heads & self.program.needs(read) for read in rule.reads)

    def _attempt(self, rule: Statement, goal: Atom) -> Inference:
        """Keep premises while they have a solution together, the most selective first."""
        body = clause(rule).body
        kept: list[Literal] = []
        failed: list[Literal] = []
        while True:
            rest = [literal for literal in body if literal not in (*kept, *failed)]
            rest = [
                literal for literal in rest if _is_safe(_question(rule, goal, [*kept, literal]))
            ]
            answers = self._ask([_question(rule, goal, [*kept, each]) for each in rest], _ENOUGH)
            sizes = dict(zip(rest, map(len, answers), strict=True))
            failed += [literal for literal in rest if not sizes[literal]]
            if not any(sizes.values()):
                break
            kept.append(min(filter(sizes.get, rest), key=sizes.__getitem__))

        ((row,),) = self._ask([_question(rule, goal, kept)], limit=1)
        step = _step(rule, kept, row)
        atoms = {premise.literal: premise.atom for premise in step.premises}
        atoms |= self._evaluate(body, step.bindings)
        atoms |= self._counterexamples(failed, step.bindings)
        holds = {**dict.fromkeys(failed, False), **dict.fromkeys(kept, True)}
        premises = tuple(
            Premise(literal, atoms.get(literal), holds.get(literal)) for literal in body
        )
        return step._replace(premises=premises)

    def _counterexamples(
        self, failed: Iterable[Literal], bindings: Mapping[str, Value]
    ) -> dict[Literal, Atom]:
        """For each failed literal such as `not fails(7, _)`, an atom that contradicts it."""
        values = [(f"{name} = {term(value)}",) for name, value in bindings.items()]
        atoms = {}
        for literal in failed:
            if literal.predicate and literal.negated and "_" in literal.arguments:
                terms = [f"Any'{n}" if a == "_" else a for n, a in enumerate(literal.arguments)]
                question = Question(terms, [*values, (literal.predicate, f"({','.join(terms)})")])
                for row in self._ask([question], limit=1)[0] if _is_safe(question) else ():
                    atoms[literal] = Atom(literal.predicate, row)
        return atoms

    def _evaluate(
        self, body: Iterable[Literal], bindings: Mapping[str, Value]
    ) -> dict[Literal, Atom]:
        """The atom of each literal that the bindings make ground."""
        ground = [
            literal
            for literal in body
            if literal.predicate
            and bindings.keys() >= set(literal.variables)
            and "_" not in literal.arguments
        ]
        values = [(f"{name} = {term(value)}",) for name, value in bindings.items()]
        questions = [Question(literal.arguments, values) for literal in ground]
        questions = [q if _is_safe(q) else Question((), [("#false",)]) for q in questions]
        return {
            literal: Atom(literal.predicate, rows[0])
            for literal, rows in zip(ground, self._ask(questions, limit=1), strict=True)
            if rows and literal.predicate
        }


def _pattern(atom: Atom) -> tuple[Predicate, str]:
    return atom.predicate, f"({','.join(map(term, atom.arguments))})"


def _variables(rule: Statement, body: Sequence[Literal]) -> list[str]:
    head = variables_in(",".join(filter(_is_pattern, clause(rule).head or ())))
    return list(dict.fromkeys([*head, *(name for literal in body for name in literal.variables)]))


def _question(rule: Statement, goal: Atom, body: Sequence[Literal]) -> Question:
    """The values of the variables and of the positive atoms, when the rule's head is the goal."""
    head = clause(rule).head or ()
    arguments = [argument for literal in body if literal.positive for argument in literal.arguments]
    whole = len(body) == len(clause(rule).body)
    # Arithmetic in the head, such as N*M, can be matched only once the body has bound it.
    fitted = [text if whole or _is_pattern(text) else "_" for text in head]
    return Question(
        [*_variables(rule, body), *arguments],
        [literal.pattern for literal in body],
        goal=(fitted, goal.arguments),
        trusted=rule.trusted and whole,
    )


def _is_pattern(text: str) -> bool:
    return is_safe(f":- goal({text}).")


def _is_safe(question: Question) -> bool:
    return is_safe(question.text("answer", lambda predicate: predicate.name))


def _step(rule: Statement, body: Sequence[Literal], row: Row) -> Inference:
    values = iter(row)
    bindings = dict(zip(_variables(rule, body), values, strict=False))
    premises = tuple(
        Premise(literal, Atom(literal.predicate, tuple(next(values) for _ in literal.arguments)))
        if literal.predicate and literal.positive
        else Premise(literal, None)
        for literal in body
    )
    return Inference(rule, bindings, premises)


def _well_founded(candidates: Mapping[Atom, Sequence[Inference]]) -> dict[Atom, Inference]:
    """Choose steps bottom up, so that each atom's premises are proved before it is."""
    waiting: dict[Atom, list[tuple[Atom, Inference]]] = defaultdict(list)
    queue = [(atom, step) for atom, steps in candidates.items() for step in steps]
    proof: dict[Atom, Inference] = {}
    for atom, step in queue:  # the queue grows as premises are proved
        open_premises = [p for p in step.needs if p in candidates and p not in proof]
        if open_premises:
            waiting[open_premises[0]].append((atom, step))
        elif atom not in proof:
            proof[atom] = step
            queue += waiting.pop(atom, [])
    return proof
