"""A task as a problem for the solver, which can prove that no split drops fewer rows.

A *collapse* says what counts as the same, and a *division* puts each row in training, dev or test,
or drops it. The solver chooses held(Row, Set) and dropped(Row).

A split holds out rows that fail under one collapse and pass under another. The `Task` has each
row's *parts* under both, as numbers: an example passes if training has all its parts. So each row
*supplies* its parts if it is trained on, and is asked about as two examples, fails(Row) and
passes(Row), if it could be held out. With a dev set there is a third, fails_with_dev(Row), which is
judged against training and dev together. A *tie* is a sentence, form or group that rows share.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from logic.search.gates import gate_rules
from logic.search.parts import PartNumber, example_facts, row_facts
from logic.search.split.greedy import RowScope, Withholding
from logic.search.split.task import Division, RowPlace, SetSizes, Task, rows_in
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
    """The facts that rules/search/split.lp reads, with a division from which to begin."""
    # `scope.testable` are the rows that could be held out, and `scope.movable` all that could leave
    # training. `of` gives an example's parts, and `terms` each part as a clingo term.
    supplies: dict[Value, set[PartNumber]] = defaultdict(set)
    asks: dict[Value, frozenset[PartNumber]] = {}
    for row, example in enumerate(task.examples):
        name: Value = row if row in scope.movable else _REST
        parts = {"fails": task.failing.of(example), "passes": task.passing.of(example)}
        supplies[name].update(*parts.values())
        if task.failing_with_dev:
            parts["fails_with_dev"] = task.failing_with_dev.of(example)
            supplies[Compound("with_dev", (name,))].update(parts["fails_with_dev"])
        if row in scope.testable:
            asks.update({Compound(role, (row,)): asked for role, asked in parts.items()})

    movable = sorted(scope.movable)
    terms = task.failing.terms | task.passing.terms
    if task.failing_with_dev:
        terms |= task.failing_with_dev.terms
    text = "".join(
        [
            row_facts(supplies, terms),
            example_facts(asks, terms),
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


def division_of(choices: Iterable[Choice], rows: int) -> Division:
    """What the solver's choices say of so many rows."""
    places_by_name = {name: place for place, name in _SET_NAMES.items()}
    division = [RowPlace.TRAIN] * rows
    for predicate, (row, *set_name) in choices:
        division[row] = places_by_name[set_name[0]] if predicate == "held" else RowPlace.DROPPED
    return division


def _choices_of(division: Division) -> list[Choice]:
    choices: list[Choice] = [("dropped", (row,)) for row in rows_in(division, RowPlace.DROPPED)]
    for place, name in _SET_NAMES.items():
        choices += [("held", (row, name)) for row in rows_in(division, place)]
    return choices
