"""Why an atom holds, and why one does not, from the rules themselves.

A stratified program grounds to bare facts, so no rule instance is left to inspect. Instead each
rule is grounded again for just the atom in question, against what is already derived.

That is done with a `Question` to the database: the solutions of some literals, given that the
rule's head is the goal. A literal goes in as a `RulePattern`, which is clingo text in pieces, with
each predicate's name as a `Predicate`: `(Predicate("p", 1), "(X)")` is p(X). `why` gathers such
steps from the goal downwards, and then picks those that are not circular. `whynot` adds a rule's
premises one at a time, to find those that fail.

Of a `Statement`, `normal` means that it has one atom as its head, `source` is its text if someone
wrote it, and `trusted` means that it is kanlog's own and runs without limits. A *fast path* is a
rule that only computes quickly what a plainer one defines.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from logic.solver.database import Database, GoalMatch, Question
from logic.solver.interactive.clause import Atom, Literal, clause, variables_in
from logic.solver.program import Program
from logic.solver.statement import Predicate, RulePattern, Statement
from logic.solver.syntax_tree import is_safe
from logic.solver.terms import Row, Value, term

#: A proof is cut off once it has explained this many atoms.
MOST_ATOMS = 500
#: Of a recursive rule, so many instances are kept for one atom, as some may be circular.
_MOST_INSTANCES = 500
#: Counting a premise's solutions stops here. The count only orders the premises.
_MOST_SOLUTIONS_COUNTED = 20


class Premise(NamedTuple):
    """A literal of a rule's body, and its atom if that is ground."""

    literal: Literal
    atom: Atom | None
    #: None if it cannot be tried, because its variables get no value.
    holds: bool | None = True


class Inference(NamedTuple):
    """One step of a proof: a rule with values for its variables. A base fact has no rule."""

    rule: Statement | None
    bindings: Mapping[str, Value]
    premises: tuple[Premise, ...]

    @property
    def is_fast_path(self) -> bool:
        return self.rule is not None and self.rule.is_fast_path

    @property
    def needs(self) -> list[Atom]:
        """The atoms that must be proved first: those of the positive premises."""
        return [atom for literal, atom, _ in self.premises if atom and literal.positive]


FACT = Inference(None, {}, ())


class Prover:
    """Explains the atoms of one program."""

    def __init__(self, database: Database, program: Program) -> None:
        self.database = database
        self.program = program

    def holds(self, atom: Atom) -> bool:
        pattern = atom.predicate, f"({','.join(map(term, atom.arguments))})"
        (answers,) = self._ask([Question(terms=(), body=[pattern])])
        return bool(answers)

    def rule_for(self, predicate: Predicate, arguments: tuple[Value, ...]) -> Statement:
        """A rule that derives an atom. The atom must hold, and be no base fact."""
        atom = Atom(predicate, arguments)
        return next(step.rule for step in self._steps([atom])[atom] if step.rule)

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
        """Ways to derive each atom.

        One is enough if its rule is not recursive. Otherwise all are kept, as some may be circular.
        """
        steps = {atom: [FACT] if self._is_base_fact(atom) else [] for atom in atoms}
        for recursive in (False, True):
            tries = [
                (atom, rule)
                for atom in atoms
                for rule in self._rules(atom.predicate)
                if not steps[atom] and self._is_recursive(rule) == recursive
            ]
            questions = [
                _question(rule, atom, clause(rule).body, whole_head=True) for atom, rule in tries
            ]
            answers = self._ask(questions, limit=_MOST_INSTANCES if recursive else 1)
            for (atom, rule), rows in zip(tries, answers, strict=True):
                if recursive or not steps[atom]:
                    steps[atom] += (_step(rule, clause(rule).body, row) for row in rows)
        for atom in atoms:
            if not steps[atom]:  # it was chosen in the one answer set, or given with the question
                rules = self.program.definitions.get(atom.predicate, ())
                choice = next((rule for rule in rules if not rule.normal), None)
                steps[atom].append(Inference(choice, {}, ()))
        return steps

    def _rules(self, predicate: Predicate) -> list[Statement]:
        """The written rules that have this predicate as their one head."""
        rules = self.program.definitions.get(predicate, ())
        return [rule for rule in rules if rule.normal and rule.source]

    def _is_base_fact(self, atom: Atom) -> bool:
        """Whether an atom that holds would hold without any rules."""
        if atom.predicate not in self.database.base:
            return False
        return not self._rules(atom.predicate) or Prover(self.database, Program([])).holds(atom)

    def _is_recursive(self, rule: Statement) -> bool:
        return any(rule.heads & self.program.needs(read) for read in rule.reads)

    def _attempt(self, rule: Statement, goal: Atom) -> Inference:
        """How far a rule gets towards a false goal: which premises hold, and which then fail."""
        body, equations = clause(rule).body, _head_equations(rule, goal)
        kept, failed = self._premises_that_hold_together(rule, goal, [*body, *equations])
        ((row,),) = self._ask([_question(rule, goal, kept)], limit=1)
        step = _step(rule, kept, row)
        atoms = {premise.literal: premise.atom for premise in step.premises}
        atoms |= self._ground_atoms(body, step.bindings)
        atoms |= self._counterexamples(failed, step.bindings)
        holds = {**dict.fromkeys(failed, False), **dict.fromkeys(kept, True)}
        shown = [*body, *(equation for equation in equations if equation in failed)]
        premises = tuple(
            Premise(literal, atoms.get(literal), holds.get(literal)) for literal in shown
        )
        return step._replace(premises=premises)

    def _premises_that_hold_together(
        self, rule: Statement, goal: Atom, premises: Sequence[Literal]
    ) -> tuple[list[Literal], list[Literal]]:
        """Premises that have a common solution, and those that have none in common with them.

        The premises are added one by one, each time the one with the fewest solutions.
        """
        kept: list[Literal] = []
        failed: list[Literal] = []
        while True:
            questions = {
                literal: question
                for literal in premises
                if literal not in kept and literal not in failed
                if _is_safe(question := _question(rule, goal, [*kept, literal]))
            }
            answers = self._ask(list(questions.values()), _MOST_SOLUTIONS_COUNTED)
            solutions = dict(zip(questions, map(len, answers), strict=True))
            failed += [literal for literal in solutions if not solutions[literal]]
            holding = [literal for literal in solutions if solutions[literal]]
            if not holding:
                return kept, failed
            kept.append(min(holding, key=lambda literal: solutions[literal]))

    def _counterexamples(
        self, failed: Iterable[Literal], bindings: Mapping[str, Value]
    ) -> dict[Literal, Atom]:
        """For each failed literal such as `not fails(7, _)`, an atom that contradicts it."""
        atoms = {}
        for literal in failed:
            if not (literal.predicate and literal.negated and "_" in literal.arguments):
                continue
            # Each `_` gets a variable, under a name that no user is likely to have written.
            terms = [
                f"Any'{index}" if argument == "_" else argument
                for index, argument in enumerate(literal.arguments)
            ]
            positive = literal.predicate, f"({','.join(terms)})"
            question = Question(terms, [*_equations(bindings), positive])
            if _is_safe(question) and (rows := self._ask([question], limit=1)[0]):
                atoms[literal] = Atom(literal.predicate, rows[0])
        return atoms

    def _ground_atoms(
        self, body: Iterable[Literal], bindings: Mapping[str, Value]
    ) -> dict[Literal, Atom]:
        """The atom of each literal whose variables all have values, whether or not it holds."""
        questions = {
            literal: question
            for literal in body
            if literal.predicate and "_" not in literal.arguments
            if bindings.keys() >= set(literal.variables)
            if _is_safe(question := Question(literal.arguments, _equations(bindings)))
        }
        answers = self._ask(list(questions.values()), limit=1)
        return {
            literal: Atom(literal.predicate, rows[0])
            for literal, rows in zip(questions, answers, strict=True)
            if rows and literal.predicate
        }


def _equations(bindings: Mapping[str, Value]) -> list[RulePattern]:
    """Literals that give the variables their values."""
    return [(f"{name} = {term(value)}",) for name, value in bindings.items()]


def _variables(rule: Statement, body: Sequence[Literal]) -> list[str]:
    """The variables that get values from the goal and from these literals of the rule's body."""
    in_head = variables_in(",".join(filter(_can_be_matched, clause(rule).head or ())))
    in_body = (name for literal in body for name in literal.variables)
    return list(dict.fromkeys([*in_head, *in_body]))


def _head_equations(rule: Statement, goal: Atom) -> list[Literal]:
    """The head's arithmetic as premises: for the head p(N*M) and the goal p(7), `N*M = 7`."""
    return [
        Literal(pattern=(f"{text} = {term(value)}",), variables=variables_in(text))
        for text, value in zip(clause(rule).head or (), goal.arguments, strict=True)
        if not _can_be_matched(text)
    ]


def _question(
    rule: Statement, goal: Atom, body: Sequence[Literal], *, whole_head: bool = False
) -> Question:
    """Asks for the solutions of some of a rule's body, when its head is the goal.

    An answer has the values of `_variables`, and then the arguments of each positive atom.
    Arithmetic in the head, such as N*M, needs the whole body to bind it, and is matched only with
    `whole_head`.
    """
    head = clause(rule).head or ()
    arguments = [argument for literal in body if literal.positive for argument in literal.arguments]
    is_whole_body = all(literal in body for literal in clause(rule).body)
    matched = [text if whole_head or _can_be_matched(text) else "_" for text in head]
    return Question(
        [*_variables(rule, body), *arguments],
        [literal.pattern for literal in body],
        goal=GoalMatch(matched, goal.arguments),
        trusted=rule.trusted and is_whole_body,
    )


def _can_be_matched(text: str) -> bool:
    """Whether a term's value gives values to its variables. So it is for f(X), but not for N*M."""
    return is_safe(f":- goal({text}).")


def _is_safe(question: Question) -> bool:
    return is_safe(question.text("answer", lambda predicate: predicate.name))


def _step(rule: Statement, body: Sequence[Literal], answer: Row) -> Inference:
    """The inference that an answer to `_question` stands for."""
    values = iter(answer)
    bindings = dict(zip(_variables(rule, body), values, strict=False))
    premises = []
    for literal in body:
        atom = None
        if literal.predicate and literal.positive:
            atom = Atom(literal.predicate, tuple(islice(values, len(literal.arguments))))
        premises.append(Premise(literal, atom))
    return Inference(rule, bindings, tuple(premises))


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
