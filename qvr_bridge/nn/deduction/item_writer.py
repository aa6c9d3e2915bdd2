"""A deduction's items as clingo terms, and back.

A deduction is a weighted parser, and an *item* is something that it derives: a tuple of a *functor*
(a name) and its arguments, or else a *leaf*. `("atom", "S")` is a leaf, the constant S.

>>> from logic.solver.terms import term
>>> writer = ItemWriter()
>>> value = writer.to_clingo(("span", 0, 2.5, ("atom", "S")))
>>> print(term(value))
("span",0,other("2.5"),atom("S"))
>>> writer.from_clingo(value)
('span', 0, 2.5, ('atom', 'S'))
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, TypeAlias

from logic.errors import KanlogError, LimitError
from logic.solver.terms import Compound, Value, facts

#: A nested tuple, such as ("span", 0, 2, ("atom", "S")), or one of its leaves.
ChartItem: TypeAlias = Any

MAX_NESTING = 100


@dataclass(frozen=True)
class RuleVariable:
    """Stands in a rule's item for any part. Its name is one that clingo takes for a variable."""

    name: str


class ItemWriter:
    """Converts items. It notes the leaves and functors that it writes, and can read only those."""

    def __init__(self) -> None:
        self.leaves: dict[Value, ChartItem] = {}  # by their clingo terms
        self.functors: set[tuple[str, int]] = set()  # names with their arities

    def copy(self) -> ItemWriter:
        copy = ItemWriter()
        copy.leaves, copy.functors = dict(self.leaves), set(self.functors)
        return copy

    def to_clingo(self, item: ChartItem, room: int = MAX_NESTING) -> Value:
        """An item as a clingo term. `room` is how much deeper it may nest."""
        leaf: Value
        match item:
            case RuleVariable(name):
                return Compound(name)
            case tuple(["atom", str(name)]):
                leaf = Compound("atom", (name,))
            case tuple([str(functor), *arguments]):
                if not room:
                    raise LimitError(f"an item nests deeper than {MAX_NESTING}")
                self.functors.add((functor, len(arguments)))
                parts = [self.to_clingo(argument, room - 1) for argument in arguments]
                # A compound with no name is a tuple.
                return Compound("", (functor, *parts))
            case str():
                leaf = item
            case int() if type(item) is int and abs(item) < 2**31:
                leaf = item
            case int() | float() | bytes() | None:  # clingo has no such terms, or wraps them
                leaf = Compound("other", (repr(item),))
            case _:
                raise KanlogError(
                    f"{item!r:.60} is no item",
                    hint='an item is a tuple that starts with a name: ("edge", 1, ("atom", "S"))',
                )
        self.leaves[leaf] = item
        return leaf

    def from_clingo(self, value: Value) -> Hashable:
        if isinstance(value, Compound) and not value.name:
            return value.arguments[0], *map(self.from_clingo, value.arguments[1:])
        leaf: Hashable = self.leaves[value]
        return leaf

    def vocabulary(self) -> str:
        """The ASP text by which rules/deduction/nesting.lp takes apart any item of these parts.

        That is a fact `constant(Leaf)` for each leaf, and for each arity, here 1, the rules

            compound((Name,X1),Name,1) :- part((Name,X1)).
            argument((Name,X1),1,X1) :- part((Name,X1)).
        """
        text = facts("constant", ((leaf,) for leaf in self.leaves))
        for arity in sorted({arity for _, arity in self.functors}):
            whole = "(Name," + ",".join(f"X{place}" for place in range(1, arity + 1)) + ")"
            heads = [f"argument({whole},{place},X{place})" for place in range(1, arity + 1)]
            for head in (f"compound({whole},Name,{arity})", *heads):
                text += f"{head} :- part({whole}).\n"
        return text
