"""The parts of the quotient, numbered for searches that choose the rows of a training set.

A *part* is anything in an example that training must have, once a collapse has merged addresses
into classes and words into kinds. There are four *sorts*: a class; a signature (the classes of a
shape); a pair (a kind in a class); and a compound (words together). `Quotient` knows each part by a
*key* within its sort, and finds an example's parts through its *carriers*, which many examples
share.

`Parts` gives every part one plain number, so that a row is just a set of numbers. It can put a part
into words again, and the two functions at the end write such sets as facts for the solver.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import count

from logic.corpus import Example
from logic.corpus.in_words import in_words
from logic.solver.terms import Compound, Value, facts, term
from logic.theory.classes import Classes
from logic.theory.compounds import Instance, file_and_term
from logic.theory.judgement import Judgement
from logic.theory.quotient import Part
from logic.theory.sites import BESIDE, UNDER
from logic.theory.theory import Theory
from logic.theory.verdicts import Gate

#: The number that a search knows a part by.
PartNumber = int


class Parts:
    """The parts of a theory's test examples. Theories that share `numbers` share no part."""

    def __init__(self, theory: Theory, numbers: Iterator[int] | None = None) -> None:
        judgement, numbers = Judgement(theory), numbers or count()
        self._theory, self._quotient = theory, judgement.quotient
        #: In the order in which they apply.
        self.gates = list(judgement.gates)
        self._gate_of_sort = {sort.name: gate for gate, sort in judgement.gates.items()}
        self._parts: dict[PartNumber, Part] = {}
        self._numbers: dict[Part, PartNumber] = {}
        #: For each sort and each of its carriers, the parts that the carrier has.
        self._carried: dict[str, dict[int, list[PartNumber]]] = {}
        for name, sort in self._quotient.sorts.items():
            carried = sort.carried_by(set().union(*sort.carriers))
            number = dict(zip(sorted(set().union(*carried.values())), numbers, strict=False))
            self._parts |= {n: Part(name, key) for key, n in number.items()}
            self._numbers |= {Part(name, key): n for key, n in number.items()}
            self._carried[name] = {c: [number[key] for key in keys] for c, keys in carried.items()}

    def of(self, example: Example) -> frozenset[PartNumber]:
        """All the parts of a test example."""
        return frozenset(
            part
            for name, sort in self._quotient.sorts.items()
            for carrier in sort.carriers_of(example)
            for part in self._carried[name][carrier]
        )

    def gate(self, part: PartNumber) -> Gate:
        """The gate that judges it."""
        return self._gate_of_sort[self._parts[part].sort]

    @cached_property
    def compounds(self) -> frozenset[PartNumber]:
        return frozenset(n for n, part in self._parts.items() if part.sort == "compound")

    @cached_property
    def terms(self) -> dict[PartNumber, Compound]:
        """Each part as a term over these numbers. A pair's own number serves as its kind."""
        terms: dict[PartNumber, Compound] = {}
        for number, (sort, key) in self._parts.items():
            if sort == "pair":
                class_, _kind = key
                terms[number] = Compound(sort, (self._numbers[Part("class", class_)], number))
            else:
                terms[number] = Compound(sort, (number,))
        return terms

    @cached_property
    def lacking(self) -> frozenset[PartNumber]:
        """The parts that training does not have. Classes are left out: a pair brings its class."""
        sorts = self._quotient.sorts
        return frozenset(
            number
            for number, (sort, key) in self._parts.items()
            if sort != "class" and key not in sorts[sort].trained
        )

    def describe(self, part: PartNumber, example: Example) -> str:
        """A part in words. If its address is numbered, also as it stands in an example of it."""
        sort, key = self._parts[part]
        encoding = self._theory.encoding
        positions: Iterable[int]
        # A class has the number of its first address, and a kind that of its first word.
        if sort == "class":
            return f"class {self._class_name(encoding.paths[key])}"
        if sort == "pair":
            class_, kind = key
            name = self._placed(encoding.paths[class_], encoding.words[kind])
            pairs = [self._quotient.pairs.at(*position) for position in example.positions()]
            positions = [pairs.index(key)]
        elif sort == "signature":
            name = self._signature(key)
            is_local = self._theory.criteria.signature == "local"
            positions = self._family_in(example, key) if is_local else range(len(example.words))
        else:
            instance, *_ = self._quotient.compounds.derived.instances(example, {key})
            name, positions = self._compound(example, instance), instance.positions
        words = in_words(example, positions)
        return f"{name}, as in {words}" if words else name

    def _family_in(self, example: Example, family: int) -> list[int]:
        """The positions of a node and its children, whose classes are those of this family."""
        encoding = self._theory.encoding
        parent, *children = (self._class_name(encoding.paths[a]) for a in encoding.families[family])
        classes = [self._class_name(address) for address in example.shape.addresses]
        for node in (index for index, name in enumerate(classes) if name == parent):
            below = [child for child, above in enumerate(example.shape.parents) if above == node]
            if {classes[child] for child in below} == set(children):
                return [node, *below]
        return []

    def _signature(self, piece: int) -> str:
        encoding, kind = self._theory.encoding, self._theory.criteria.signature
        if kind == "local":
            parent, *children = (
                self._class_name(encoding.paths[a]) for a in encoding.families[piece]
            )
            return f"{parent} over {{{', '.join(sorted(set(children)))}}}"
        names = list(map(self._class_name, encoding.templates[piece]))
        return f"signature {{{', '.join(sorted(set(names) if kind == 'set' else names))}}}"

    def _compound(self, example: Example, instance: Instance) -> str:
        first, *others = (list(example.positions())[index] for index in instance.positions)
        sites = self._theory.encoding.sites
        if instance.sites is sites[BESIDE]:
            return f"{self._placed(*first)} beside {self._placed(*others[0])}"
        if instance.sites is sites[UNDER]:
            _, parent_word = first
            return f"{self._placed(*others[0])} under {self._kind_name(parent_word)}"
        return "{} {}".format(*file_and_term(instance.term, self._theory.encoding))

    def _placed(self, path: str, word: str) -> str:
        return f"{self._kind_name(word)} in {self._class_name(path)}"

    def _kind_name(self, word: str) -> str:
        kind = self._classes.tau[word]
        return term(word) if kind == Compound("word", (word,)) else str(kind)

    def _class_name(self, path: str) -> str:
        return self._classes.names[self._classes.sigma[path]]

    @cached_property
    def _classes(self) -> Classes:
        return Classes(self._theory, self._quotient.maps)


def row_facts(
    rows: Mapping[Value, Iterable[PartNumber]], terms: Mapping[PartNumber, Compound]
) -> str:
    """What rows supply, as search/chosen_rows.lp reads it."""
    supplied = ((row, terms[part]) for row, parts in rows.items() for part in sorted(parts))
    return facts("row_part", supplied)


def example_facts(
    examples: Mapping[Value, Iterable[PartNumber]], terms: Mapping[PartNumber, Compound]
) -> str:
    """What examples ask for, as verdicts.lp reads it."""
    parts = ((line, terms[part]) for line, numbers in examples.items() for part in sorted(numbers))
    by_sort = ((line, Compound(part.name), part) for line, part in parts)
    return facts("template", ((line, line) for line in examples)) + facts("has_part", by_sort)
