"""Going through many answer sets, each of which holds a few of the program's atoms."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TypeVar

import clingo

from logic.solver.engine import Engine
from logic.solver.terms import Row, values

T = TypeVar("T")


def each_answer_set(
    engine: Engine, predicates: Sequence[tuple[str, int]], read: Callable[[str, Row], T]
) -> Iterator[list[T]]:
    """For each answer set, its atoms of these predicates, which are given as (name, arity).

    An atom is yielded as `read(name, arguments)`. That is called once for each distinct atom,
    however many answer sets hold it.
    """

    @cache
    def converted(atom: clingo.Symbol) -> T:
        return read(atom.name, values(atom.arguments))

    engine.ground("".join(f"#show {name}/{arity}." for name, arity in predicates))
    engine.control.configuration.solve.models = 0  # type: ignore[union-attr]  # 0 means all
    with engine.control.solve(yield_=True) as models:
        for model in models:
            yield list(map(converted, model.symbols(shown=True)))
