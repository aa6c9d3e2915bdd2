"""What one theory derives, read back in the user's terms and indexed for explanations."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple, TypeVar

from logic.analysis.explain.compounds import NewCompounds
from logic.analysis.explain.evidence import Evidence, Occurrence, Training
from logic.analysis.explain.nearest import Addresses, Neighbours
from logic.analysis.explain.result import (
    Difference,
    Nearest,
    Position,
    Unsupported,
)
from logic.corpus import Example
from logic.presentation import place
from logic.solver.terms import Compound, Value
from logic.theory.facts import Family, Template
from logic.theory.judgement import Judgement
from logic.theory.quotient import Pair, Part
from logic.theory.theory import Theory
from logic.theory.verdicts import Gate

Item = TypeVar("Item")


def _shown(value: Value) -> str:
    """A readable class as it is shown: without quotes, and with a tuple's parts joined by dots."""
    if isinstance(value, Compound) and not value.name and value.arguments:
        return ".".join(map(_shown, value.arguments))
    return place(str(value))


class JudgedPiece(NamedTuple):
    """A template, or with local signatures one of its families, as gate G2 sees it."""

    family: Family | None
    support: int
    fails: bool


class Structure(NamedTuple):
    """The part of an explanation that depends on the template alone."""

    unsupported: tuple[Unsupported, ...]
    support: int
    nearest: Nearest


class Reading:
    """What one theory derives, indexed for explanations."""

    def __init__(self, theory: Theory, training: Training) -> None:
        self.encoding = theory.encoding
        self.criteria = theory.criteria
        self.training = training
        self.judgement = judgement = Judgement(theory)
        self.quotient = quotient = judgement.quotient
        self.maps = quotient.maps
        self.class_numbers = quotient.maps.classes
        self.compounds = NewCompounds(judgement)
        self._failures = judgement.failures
        self._pair_support = judgement.support(quotient.pairs, judgement.asked(quotient.pairs))
        signatures = quotient.signatures
        self._signature_support = judgement.support(signatures, judgement.asked(signatures))

        self._of_kind: dict[int, list[str]] = defaultdict(list)
        for word, kind in self.maps.kinds.items():
            self._of_kind[kind].append(word)
        self._in_class = cache(self._by_class)
        self.class_name = cache(self._class_name)
        self._kind_name = cache(lambda kind: self._name(self.maps.kind_value(kind)))
        self._structures: dict[Template, Structure] = {}
        self._evidence: dict[Pair, Evidence] = {}

    def positions(self, example: Example) -> Iterator[Position]:
        shape = example.shape
        return map(self._position, shape.addresses, example.words, shape.parents, shape.labels)

    def _position(self, address: str, word: str, parent: int, label: str) -> Position:
        gate, evidence = self.gate(address, word), self.evidence(address, word)
        return Position(
            address=address,
            word=word,
            parent=parent,
            label=label,
            address_class=self.address_class(address),
            word_class=self.word_class(word),
            gate=gate,
            support=self.support(address, word),
            pairs=evidence.pairs,
            witnesses=self.training.witnesses(evidence.first(address, word)),
            elsewhere=self.training.everywhere(word) if gate else (),
            only_primitive=word in self.training.primitives,
        )

    def gate(self, address: str, word: str) -> Gate | None:
        """The gate that a test position fails, by its class or else by its pair."""
        pair = Part("pair", self.quotient.pairs.at(address, word))
        return self.class_gate(address) or self._failures.get(pair)

    def class_gate(self, address: str) -> Gate | None:
        """The gate that the class of a test address fails."""
        return self._failures.get(Part("class", self._class(address)))

    def support(self, address: str, word: str) -> int:
        """The occurrences in training that speak for a test position."""
        return self._pair_support.get(self.quotient.pairs.at(address, word), 0)

    def evidence(self, address: str, word: str) -> Evidence:
        class_, kind = pair = self.quotient.pairs.at(address, word)
        if pair not in self._evidence:
            sources = (
                self.quotient.classes.leading_to([class_]) if self.criteria.ordered else [class_]
            )
            rows = (row for source in sources for row in self._in_class(kind).get(source, ()))
            self._evidence[pair] = Evidence(rows, self.encoding.train.pairs)
        return self._evidence[pair]

    def address_class(self, address: str) -> str | None:
        """Its class's name, or None if it stands for itself."""
        class_ = self._class(address)
        is_itself = self.maps.class_texts[class_] == str(self.encoding.address(address))
        return None if is_itself else self.class_name(class_)

    def word_class(self, word: str) -> str | None:
        """Its kind's name, or None if it stands for itself."""
        kind = self.maps.kinds[word]
        is_itself = self.maps.kind_texts[kind] == f"word({self.encoding.quote(word)})"
        return None if is_itself else self._kind_name(kind)

    def _class(self, path: str) -> int:
        return self.class_numbers[self.encoding.address_number[path]]

    def _by_class(self, kind: int) -> dict[int, list[Occurrence]]:
        found = defaultdict(list)
        for word in self._of_kind[kind]:
            for occurrence in self.training.occurrences(word):
                found[self._class(occurrence[0])].append(occurrence)
        return found

    def structure(self, template: Template) -> Structure:
        if template not in self._structures:
            pieces = self.pieces(template)
            self._structures[template] = Structure(
                tuple(self._failure(template, p.family, p.support) for p in pieces if p.fails),
                min(piece.support for piece in pieces),
                self._nearest(template),
            )
        return self._structures[template]

    def pieces(self, template: Template) -> list[JudgedPiece]:
        """What has a signature in a test template: all of it, or each of its families."""
        pieces, local = self.quotient.signatures.pieces, self.criteria.signature == "local"
        return [
            JudgedPiece(
                family=self.encoding.families[piece] if local else None,
                support=self._signature_support.get(pieces.signature[piece], 0),
                fails=Part("signature", pieces.signature[piece]) in self._failures,
            )
            for piece in pieces.of_template[self.encoding.template_number[template]]
        ]

    @cached_property
    def templates(self) -> Neighbours:
        counts = {self.numbered(t): n for t, n in self.encoding.train.templates.items()}
        return self._neighbours(counts)

    @cached_property
    def families(self) -> dict[int, Neighbours]:
        """By the class of their own address."""
        counts: dict[int, Counter[Addresses]] = defaultdict(Counter)
        for family, count in self.encoding.family_counts.items():
            parent, *children = self.encoding.families[family]
            counts[self.class_numbers[parent]][tuple(children)] += count
        found = {parent: self._neighbours(each) for parent, each in counts.items()}
        return defaultdict(lambda: self._neighbours({}), found)

    def _neighbours(self, counts: Mapping[Addresses, int]) -> Neighbours:
        multiset = self.criteria.signature == "multiset"
        return Neighbours(counts, self.class_numbers, multiset=multiset)

    def numbered(self, template: Template) -> Addresses:
        return self.encoding.template_addresses[self.encoding.template_number[template]]

    def _failure(self, template: Template, family: Family | None, support: int) -> Unsupported:
        address, own, others = None, self.numbered(template), self.templates
        if family:
            address, own = self.encoding.paths[family[0]], family[1:]
            others = self.families[self.class_numbers[family[0]]]
        nearest = others.nearest(own)
        classes = tuple(sorted(map(self.class_name, others.classes(own))))
        difference = None if nearest is None else self.class_difference(own, nearest)
        return Unsupported(address, classes, support, difference)

    def _nearest(self, own: Template) -> Nearest:
        nearest = self.templates.nearest(self.numbered(own))
        assert nearest is not None  # a training set is never empty
        template = tuple(self.encoding.paths[number] for number in nearest)
        return Nearest(
            template,
            self.encoding.train.templates[template],
            self.training.with_template(template),
            self.class_difference(self.numbered(own), nearest),
            _difference(set(own), set(template), str),
        )

    def class_difference(self, own: Addresses, other: Addresses) -> Difference:
        classes = self.templates.classes
        return _difference(classes(own), classes(other), self.class_name)

    def _class_name(self, number: int) -> str:
        return self._name(self.maps.class_value(number))

    def _name(self, value: Value) -> str:
        return _shown(self.encoding.readable(value))


def _difference(
    own: Iterable[Item], other: Iterable[Item], name: Callable[[Item], str]
) -> Difference:
    ours, theirs = Counter(own), Counter(other)
    sides = ours - theirs, theirs - ours
    return Difference(*(tuple(sorted(map(name, side.elements()))) for side in sides))
