"""A split as a problem for the solver, which can prove that no split drops fewer rows.

A *division* puts each row in training, dev or test, or drops it. The solver chooses the atoms
held(Row, Set) and dropped(Row) of rules/search/split.lp, and every other row is trained on.

Held-out rows must fail under one *collapse* (a choice of what counts as the same) and pass under
another. An example passes if training has all its *parts*, and the `Task` has each row's parts
under both collapses, as numbers. So the facts tell of each row twice. For row 7:

    row_part(7, Part)                 it supplies its parts under both collapses, if trained on
    has_part(fails(7), Sort, Part)    if it is held out, it is two examples that ask for parts,
    has_part(passes(7), Sort, Part)   one under each collapse

With a dev set, a test row must also fail against training and dev together. That is a third
example, fails_with_dev(7), whose parts have numbers of their own and are supplied by with_dev(7).
A *tie* is a sentence, a form or a group, and rows that share one may not be in two sets.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from logic.search.gates import gate_rules
from logic.search.parts import PartNumber, example_facts, row_facts
from logic.search.split.task import Division, RowPlace, SetSizes, Task, rows_in
from logic.search.split.withholding import RowScope, Withholding
from logic.solver.optimize import Choice, Problem
from logic.solver.terms import Compound, Value, facts

#: One row that stands for all those that stay in training in any case.
_REST = Compound("rest")
_SET_NAMES = {RowPlace.TEST: Compound("test"), RowPlace.DEV: Compound("dev")}


def split_problem(
    task: Task,
    corpus: Withholding,
    scope: RowScope,
    sizes: SetSizes,
    proposal: Division | None,
    *,
    seed: int,
    rounds: int,
) -> Problem:
    """The problem, with a `proposal` from which to begin, if there is one.

    `scope.testable` are the rows that could be held out, and `scope.movable` all that could leave
    training.
    """
    movable = sorted(scope.movable)
    text = "".join(
        [
            _part_facts(task, scope),
            facts("trained", [(_REST,), (Compound("with_dev", (_REST,)),)]),
            facts("row", [(row,) for row in movable]),
            facts("tie", [(row, tie) for row in movable for tie in sorted(corpus.rows[row].ties)]),
            facts("size", [(_SET_NAMES[place], size) for place, size in sizes.by_place().items()]),
            facts("wanted", [(Compound(gate.lower()),) for gate in task.gates]),
        ]
    )
    return Problem(
        rules=gate_rules(),
        facts=partial(str, text),  # a function that gives the text, and can be pickled
        files=["search/chosen_rows.lp", "search/split.lp"],
        choices=[("held", 2), ("dropped", 1)],
        proposal=_choices_of(proposal) if proposal else None,
        seed=seed,
        rounds=rounds,
    )


def _part_facts(task: Task, scope: RowScope) -> str:
    """The parts that each row supplies, and those that each testable row asks for."""
    supplies: dict[Value, set[PartNumber]] = defaultdict(set)
    asks: dict[Value, frozenset[PartNumber]] = {}
    for row, example in enumerate(task.examples):
        supplier: Value = row if row in scope.movable else _REST
        parts = {"fails": task.failing.of(example), "passes": task.passing.of(example)}
        supplies[supplier].update(parts["fails"], parts["passes"])
        if task.failing_with_dev:
            parts["fails_with_dev"] = task.failing_with_dev.of(example)
            supplies[Compound("with_dev", (supplier,))].update(parts["fails_with_dev"])
        if row in scope.testable:
            asks.update({Compound(role, (row,)): asked for role, asked in parts.items()})

    terms = task.failing.terms | task.passing.terms  # each part's clingo term, by its number
    if task.failing_with_dev:
        terms |= task.failing_with_dev.terms
    return row_facts(supplies, terms) + example_facts(asks, terms)


def division_of(choices: Iterable[Choice], rows: int) -> Division:
    """What the solver's choices say of so many rows."""
    places_by_name = {name: place for place, name in _SET_NAMES.items()}
    division = [RowPlace.TRAIN] * rows
    for choice in choices:
        match choice:
            case "held", (row, set_name):
                division[row] = places_by_name[set_name]
            case "dropped", (row,):
                division[row] = RowPlace.DROPPED
    return division


def _choices_of(division: Division) -> list[Choice]:
    choices: list[Choice] = [("dropped", (row,)) for row in rows_in(division, RowPlace.DROPPED)]
    for place, name in _SET_NAMES.items():
        choices += [("held", (row, name)) for row in rows_in(division, place)]
    return choices
