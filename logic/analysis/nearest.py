"""The nearest shape of the training set, by rules/nearest.lp.

Every grounding step slows a Control's later steps, so each batch gets an Engine of its own.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from logic.solver.engine import Engine
from logic.solver.text import Row


class Shape(NamedTuple):
    """Address numbers, once for each position. Only shapes of one group are compared."""

    group: int
    addresses: tuple[int, ...]


class Comparison(NamedTuple):
    """A shape beside the training set. Classes and addresses are numbers."""

    classes: list[int]
    #: The occurrences in training of shapes with the same signature, and whether they are too few.
    support: int
    scarce: bool
    #: None if training has no shape of the group.
    nearest: Shape | None
    #: What is "extra" and what is "missing" beside the nearest.
    class_difference: list[tuple[str, int]]
    address_difference: list[tuple[str, int]]


class Rivals:
    """Shapes of the training set with their counts, and the class of each address."""

    def __init__(
        self,
        counts: Mapping[Shape, int],
        classes: Sequence[int],
        *,
        multiset: bool,
        min_support: int,
    ) -> None:
        self._classes = classes
        self._multiset = multiset
        self._settings = f"min_support({min_support}). {'multiset.' * multiset}\n"
        self._shapes = sorted(counts)
        self._numbers = {shape: number for number, shape in enumerate(self._shapes)}
        self._facts: dict[int, list[str]] = defaultdict(list)
        for shape, number in self._numbers.items():
            rival = f"rival({number},{shape.group},{counts[shape]})."
            self._facts[shape.group].append(rival + self._members(number, shape))

    def compare(self, shapes: Iterable[Shape]) -> dict[Shape, Comparison]:
        subjects = {-index: shape for index, shape in enumerate(set(shapes), 1)}
        facts = [self._settings]
        for group in {shape.group for shape in subjects.values()}:
            facts += self._facts.get(group, ())
        for number, shape in subjects.items():
            facts += [f"subject({number},{shape.group}).", self._members(number, shape)]
            if shape in self._numbers:
                facts.append(f"same({number},{self._numbers[shape]}).")
        engine = Engine()
        engine.ground("".join(facts), ["nearest.lp"])
        traits = grouped(engine.rows("subject_trait", 3))
        twins: dict[int, int] = dict(engine.rows("twins", 2))
        scarce = set(engine.rows("scarce", 1))
        nearest: dict[int, int] = dict(engine.rows("nearest", 2))
        classes = grouped(engine.rows("class_difference", 4))
        addresses = grouped(engine.rows("address_difference", 3))
        return {
            shape: Comparison(
                classes=[trait for trait, _ in traits[number]],
                support=twins[number],
                scarce=(number,) in scarce,
                nearest=self._shapes[nearest[number]] if number in nearest else None,
                class_difference=[(side.name, trait) for side, trait, _ in classes[number]],
                address_difference=[(side.name, address) for side, address in addresses[number]],
            )
            for number, shape in subjects.items()
        }

    def _members(self, number: int, shape: Shape) -> str:
        counts = Counter(shape.addresses)
        members = ";".join(f"{number},{address},{self._classes[address]}" for address in counts)
        repeated = [(a, n) for a, n in counts.items() if n > 1] if self._multiset else []
        copies = "".join(f"copies({number},{address},{count})." for address, count in repeated)
        return f"member({members}).{copies}\n" if members else ""


def grouped(rows: Iterable[Row]) -> defaultdict[Hashable, list[Row]]:
    """Rows without their first argument, by that argument."""
    groups = defaultdict(list)
    for row in rows:
        groups[row[0]].append(row[1:])
    return groups
