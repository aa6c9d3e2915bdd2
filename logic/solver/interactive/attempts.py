"""Why an atom does not hold: how far each rule gets towards it.

Suppose that the *goal* hop(1, 4) is false, and that the only edge is edge(1, 2). For the rule

    hop(X, Z) :- edge(X, Y), edge(Y, Z), X < Z.

the premises are added one at a time, and the database is asked whether they still have a common
solution with X=1 and Z=4. Those that do are *kept*. The *attempt* is then an `Inference` in which
edge(1, 2) and 1 < 4 hold, and edge(2, 4) fails.

`instance_question` asks for such solutions, and `inference_of` reads one. `clause(rule)` is a rule
taken apart: the arguments of its `head`, and the literals of its `body`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from logic.solver.database import Database, Question
from logic.solver.interactive.clause import Atom, Literal, clause, variables_in
from logic.solver.interactive.inference import (
    Inference,
    Premise,
    can_be_matched,
    inference_of,
    instance_question,
    written_rules,
)
from logic.solver.program import Program
from logic.solver.statement import RulePattern, Statement
from logic.solver.syntax_tree import is_safe
from logic.solver.terms import Row, Value, term

#: Counting a premise's solutions stops here. The count only orders the premises.
_MOST_SOLUTIONS_COUNTED = 20


class Attempts:
    """Tries the rules of one program on atoms that do not hold."""

    def __init__(self, database: Database, program: Program) -> None:
        self._database, self._program = database, program

    def towards(self, goal: Atom) -> list[Inference]:
        """For each rule whose head fits a false goal, the attempt that gets furthest."""
        rules = written_rules(self._program, goal.predicate)
        fitting = self._ask([instance_question(rule, goal, ()) for rule in rules], limit=1)
        return [
            self._attempt(rule, goal) for rule, fits in zip(rules, fitting, strict=True) if fits
        ]

    def _ask(self, questions: Sequence[Question], limit: int) -> list[list[Row]]:
        return self._database.ask(self._program, questions, limit)

    def _attempt(self, rule: Statement, goal: Atom) -> Inference:
        """How far a rule gets towards a false goal: which premises hold, and which then fail."""
        body, equations = clause(rule).body, _head_equations(rule, goal)
        kept, failed = self._premises_that_hold_together(rule, goal, [*body, *equations])
        ((row,),) = self._ask([instance_question(rule, goal, kept)], limit=1)
        step = inference_of(rule, kept, row)
        # Each literal is shown as an atom if it has one, and else as it is written.
        atoms = {premise.literal: premise.atom for premise in step.premises}
        atoms |= self._ground_atoms(body, step.bindings)
        atoms |= self._counterexamples(failed, step.bindings)
        # A literal that is in neither list could not be tried, and gets None.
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
            untried = [literal for literal in premises if literal not in (*kept, *failed)]
            questions = {
                literal: question
                for literal in untried
                if _can_be_asked(question := instance_question(rule, goal, [*kept, literal]))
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
            if _can_be_asked(question) and (rows := self._ask([question], limit=1)[0]):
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
            if _can_be_asked(question := Question(literal.arguments, _equations(bindings)))
        }
        answers = self._ask(list(questions.values()), limit=1)
        return {
            literal: Atom(literal.predicate, rows[0])
            for literal, rows in zip(questions, answers, strict=True)
            if rows and literal.predicate
        }


def _equations(bindings: Mapping[str, Value]) -> list[RulePattern]:
    """Literals that give the variables their values, such as `X = 1`."""
    return [(f"{name} = {term(value)}",) for name, value in bindings.items()]


def _head_equations(rule: Statement, goal: Atom) -> list[Literal]:
    """The head's arithmetic as premises: for the head p(N*M) and the goal p(7), `N*M = 7`."""
    return [
        Literal(pattern=(f"{text} = {term(value)}",), variables=variables_in(text))
        for text, value in zip(clause(rule).head or (), goal.arguments, strict=True)
        if not can_be_matched(text)
    ]


def _can_be_asked(question: Question) -> bool:
    """Whether all its variables get values. `X < Y` cannot be asked before X and Y have them."""
    return is_safe(question.text("answer", lambda predicate: predicate.name))
