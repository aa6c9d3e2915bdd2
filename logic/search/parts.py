"""The parts of test examples, numbered for searches that choose the rows of a training set.

A *part* is anything in an example that training must have, once a collapse has merged addresses
(paths of labels) into *classes* and words into *kinds*. There are four *sorts*, each judged by one
*gate*. "The cat ran" has these:

    class       root; agent
    signature   {root, agent}, the classes of its tree
    pair        run in root; cat in agent
    compound    cat under run, if the collapse asks for such combinations

The *quotient* is the corpora seen as parts. It knows a part by its sort and a *key* within that
sort. It finds an example's parts through *carriers*, numbered things that many examples share. The
shape of a tree carries its classes and its signature, and "cat at agent" carries one pair.

`Parts` gives every part one plain number, so that a row is just a set of numbers. The two functions
at the end write such sets as facts for the solver.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import count

from logic.corpus import Example
from logic.solver.terms import Compound, Value, facts
from logic.theory.judgement import Judgement
from logic.theory.quotient import Part
from logic.theory.theory import Theory
from logic.theory.verdicts import Gate

#: The number that a search knows a part by.
PartNumber = int


class Parts:
    """The parts of a theory's test examples. A theory is the rules over two corpora.

    Each part takes the next of the `numbers`, so objects that draw on one series share no number.
    """

    def __init__(self, theory: Theory, numbers: Iterator[int] | None = None) -> None:
        numbers = numbers or count()
        judgement = Judgement(theory)
        self.quotient = judgement.quotient
        self._gate_of_sort = {sort.name: gate for gate, sort in judgement.gates.items()}
        self.by_number: dict[PartNumber, Part] = {}
        #: By a sort's name and then by a carrier's number, the parts that the carrier has.
        self._carried: dict[str, dict[int, list[PartNumber]]] = {}
        for name, sort in self.quotient.sorts.items():
            # `sort.carriers` has a tuple of carriers for each test example.
            test_carriers = set().union(*sort.carriers)
            keys_of_carrier = sort.carried_by(test_carriers)
            all_keys = sorted(set().union(*keys_of_carrier.values()))
            number_of = {key: next(numbers) for key in all_keys}
            self.by_number |= {number: Part(name, key) for key, number in number_of.items()}
            self._carried[name] = {
                carrier: [number_of[key] for key in keys]
                for carrier, keys in keys_of_carrier.items()
            }

    def of(self, example: Example) -> frozenset[PartNumber]:
        """All the parts of a test example."""
        return frozenset(
            part
            for name, sort in self.quotient.sorts.items()
            for carrier in sort.carriers_of(example)
            for part in self._carried[name][carrier]
        )

    def gate(self, part: PartNumber) -> Gate:
        """The gate that judges it."""
        return self._gate_of_sort[self.by_number[part].sort]

    @cached_property
    def compounds(self) -> frozenset[PartNumber]:
        return frozenset(n for n, part in self.by_number.items() if part.sort == "compound")

    @cached_property
    def terms(self) -> dict[PartNumber, Compound]:
        """Each part as a clingo term, such as class(3) or signature(8).

        The gates read a pair as pair(Class, Kind). So pair 20 in class 3 is pair(3, 20): its own
        number serves as its kind.
        """
        class_number = {key: n for n, (sort, key) in self.by_number.items() if sort == "class"}
        terms: dict[PartNumber, Compound] = {}
        for number, (sort, key) in self.by_number.items():
            if sort == "pair":
                class_, _kind = key
                terms[number] = Compound(sort, (class_number[class_], number))
            else:
                terms[number] = Compound(sort, (number,))
        return terms

    @cached_property
    def lacking(self) -> frozenset[PartNumber]:
        """The parts that training does not have. Classes are left out: a pair brings its class."""
        sorts = self.quotient.sorts
        return frozenset(
            number
            for number, (sort, key) in self.by_number.items()
            if sort != "class" and key not in sorts[sort].trained
        )


def row_facts(
    rows: Mapping[Value, Iterable[PartNumber]], terms: Mapping[PartNumber, Compound]
) -> str:
    """What each row supplies, as facts such as `row_part(7, pair(3, 20))` for chosen_rows.lp."""
    supplied = ((row, terms[part]) for row, parts in rows.items() for part in sorted(parts))
    return facts("row_part", supplied)


def example_facts(
    examples: Mapping[Value, Iterable[PartNumber]], terms: Mapping[PartNumber, Compound]
) -> str:
    """What each example asks for, as facts such as `has_part(7, pair, pair(3, 20))`.

    verdicts.lp judges only the examples that have a template, so each is given one of its own.
    """
    asked = (
        (example, Compound(terms[part].name), terms[part])
        for example, parts in examples.items()
        for part in sorted(parts)
    )
    templates = ((example, example) for example in examples)
    return facts("template", templates) + facts("has_part", asked)
