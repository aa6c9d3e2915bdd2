"""One step of a proof, and the question to the database that finds it.

clingo keeps no rule instances, so an instance is found by asking for solutions of the rule's body,
given that its head is the *goal*, the atom to explain. For the goal hop(1, 3) and the rule

    hop(X, Z) :- edge(X, Y), edge(Y, Z).

`instance_question` asks for the variables, and then for the arguments of each positive atom:

    terms    X  Z  Y    X  Y    Y  Z
    answer   1  3  2    1  2    2  3

`inference_of` reads that answer as X=1, Z=3, Y=2, with the premises edge(1, 2) and edge(2, 3).
`clause(rule)` is a rule taken apart: the arguments of its `head`, and the literals of its `body`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from logic.solver.database import GoalMatch, Question
from logic.solver.interactive.clause import Atom, Literal, clause, variables_in
from logic.solver.program import Program
from logic.solver.statement import Predicate, Statement
from logic.solver.syntax_tree import is_safe
from logic.solver.terms import Row, Value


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
        """Whether its rule only computes quickly what a plainer one defines."""
        return self.rule is not None and self.rule.is_fast_path

    @property
    def needs(self) -> list[Atom]:
        """The atoms that must be proved first: those of the positive premises."""
        return [atom for literal, atom, _ in self.premises if atom and literal.positive]


FACT = Inference(None, {}, ())


def written_rules(program: Program, predicate: Predicate) -> list[Statement]:
    """The rules that someone wrote with this predicate as their one head: no choices, no data."""
    rules = program.definitions.get(predicate, ())
    return [rule for rule in rules if rule.normal and rule.source]


def instance_question(
    rule: Statement, goal: Atom, literals: Sequence[Literal], *, whole_head: bool = False
) -> Question:
    """Asks for the solutions of some literals of a rule's body, when its head is the goal.

    Arithmetic in the head, such as N*M, needs the whole body to bind it, and is matched with the
    goal only if `whole_head` is set.
    """
    head = clause(rule).head or ()
    matched = [text if whole_head or can_be_matched(text) else "_" for text in head]
    arguments = [text for literal in literals if literal.positive for text in literal.arguments]
    is_whole_body = all(literal in literals for literal in clause(rule).body)
    return Question(
        terms=[*_variables(rule, literals), *arguments],
        body=[literal.pattern for literal in literals],
        goal=GoalMatch(matched, goal.arguments),
        trusted=rule.trusted and is_whole_body,  # a part of a body may have endless solutions
    )


def inference_of(rule: Statement, literals: Sequence[Literal], answer: Row) -> Inference:
    """The step that an answer to `instance_question` stands for."""
    values = iter(answer)
    bindings = {variable: next(values) for variable in _variables(rule, literals)}
    premises = []
    for literal in literals:
        atom = None
        if literal.predicate and literal.positive:
            atom = Atom(literal.predicate, tuple(islice(values, len(literal.arguments))))
        premises.append(Premise(literal, atom))
    return Inference(rule, bindings, tuple(premises))


def can_be_matched(text: str) -> bool:
    """Whether a term's value gives values to its variables. So it is for f(X), but not for N*M."""
    return is_safe(f":- goal({text}).")


def _variables(rule: Statement, literals: Sequence[Literal]) -> list[str]:
    """The variables that get values from the goal and from these literals of the rule's body."""
    in_head = variables_in(",".join(filter(can_be_matched, clause(rule).head or ())))
    in_body = (name for literal in literals for name in literal.variables)
    return list(dict.fromkeys([*in_head, *in_body]))
