"""What the rules say of a report's parts under one collapse, with the training that bears on it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from logic.analysis.explain.nearest import Addresses
from logic.analysis.explain.reading import JudgedPiece, Reading
from logic.analysis.explain.result import Difference
from logic.analysis.report.parts import Numbering, Parts
from logic.theory.facts import Family, Template
from logic.theory.verdicts import Gate, Verdict

#: The training signatures with which each one that fails is compared, and the templates of each.
_MOST_COMPARED = 200
_MOST_LOOKED_AT = 2_000


class PairFinding(NamedTuple):
    """What the rules say of an (address, word) pair."""

    gate: Gate | None
    support: int
    #: The number of the training pair that speaks for it best, if any does.
    witness: int | None


class PieceFinding(NamedTuple):
    """What the rules say of a template or a family, with a like one from training."""

    fails: bool
    #: With local signatures, the number of the family's own address.
    address: int | None
    classes: tuple[str, ...]
    support: int
    #: The classes that it has beyond the like one, and those that it lacks.
    extra: tuple[str, ...]
    missing: tuple[str, ...]
    #: The numbers of the addresses to mark, and of the training example.
    marked: tuple[int, ...]
    source: int | None


class Sheet(NamedTuple):
    """One collapse's findings. Lists follow the numbers in `Parts`."""

    verdicts: list[Verdict]
    #: None where an address or a word stands for itself.
    classes: list[str | None]
    kinds: list[str | None]
    #: For each pair, the number of its finding.
    pairs: list[int]
    pair_findings: list[PairFinding]
    #: For each template that passes G1, the numbers of its pieces that fail, or else of its rarest.
    templates: list[list[int]]
    piece_findings: list[PieceFinding]
    #: For each example that G4 stops: two positions and a finding's number, for each new compound.
    compounds: dict[int, list[tuple[int, int, int]]]
    #: Each has the relation, the support, and the words that each of the two was seen with.
    compound_findings: list[tuple[str, int, str, str]]
    #: Two addresses that count as the same, and two words, where there are such.
    alike: list[tuple[str, str]]


def sheet(
    parts: Parts, reading: Reading, verdicts: list[Verdict], earlier: Sequence[Sheet]
) -> Sheet:
    classes = list(map(reading.address_class, parts.addresses))
    kinds = list(map(reading.word_class, parts.words))
    of_pairs: Numbering[PairFinding] = Numbering()
    pairs = [of_pairs[finding] for finding in _pair_findings(parts, reading)]
    pieces = _Pieces(parts, reading)
    templates = list(map(pieces.of_template, parts.templates))
    of_compounds: Numbering[tuple[str, int, str, str]] = Numbering()
    compounds = {
        at: [
            (*new.positions, of_compounds[new.relation, new.support, str(one), str(other)])
            for new in reading.compounds.of(example, [None] * len(example.words))
            for one, other in [new.seen_with]
        ]
        for at, example in enumerate(parts.examples)
        if reading.judgement.sort_of(verdicts[at]) is reading.quotient.compounds
    }
    alike = [
        _alike(parts.addresses, classes, [each.classes for each in earlier], _depth),
        _alike(parts.words, kinds, [], lambda word: not word.isalpha()),
    ]
    return Sheet(
        verdicts,
        classes,
        kinds,
        pairs,
        list(of_pairs),
        templates,
        list(pieces.findings),
        compounds,
        list(of_compounds),
        list(filter(None, alike)),
    )


def _pair_findings(parts: Parts, reading: Reading) -> Iterator[PairFinding]:
    for pair in parts.pairs:
        support = reading.support(*pair)
        best = reading.evidence(*pair).best(*pair) if support else None
        yield PairFinding(reading.gate(*pair), support, best and parts.witnesses[best])


class _Pieces:
    """Numbers the findings on templates and families."""

    def __init__(self, parts: Parts, reading: Reading) -> None:
        self._parts, self._reading = parts, reading
        self.findings: Numbering[PieceFinding] = Numbering()
        self._of_family: dict[Family, int] = {}

    def of_template(self, template: Template) -> list[int]:
        if any(map(self._reading.class_gate, template)):
            return []
        pieces = self._reading.pieces(template)
        shown = [p for p in pieces if p.fails] or [min(pieces, key=lambda piece: piece.support)]
        return [self._number(template, piece) for piece in shown]

    def _number(self, template: Template, piece: JudgedPiece) -> int:
        if not piece.family:
            return self.findings[self._finding(self._reading.numbered(template), piece)]
        if piece.family not in self._of_family:
            self._of_family[piece.family] = self.findings[self._finding(piece.family[1:], piece)]
        return self._of_family[piece.family]

    def _finding(self, own: Addresses, piece: JudgedPiece) -> PieceFinding:
        reading, family, paths = self._reading, piece.family, self._reading.encoding.paths
        class_of, numbers = reading.class_numbers, self._parts.addresses
        others = reading.families[class_of[family[0]]] if family else reading.templates
        like = others.nearest(own, _MOST_COMPARED if piece.fails else 3)
        difference, source = Difference(), None
        if like is not None:
            difference = reading.class_difference(own, like) if piece.fails else difference
            template = tuple(paths[number] for number in like)
            if family:
                template = self._with_family[class_of[family[0]], like]
            source = self._parts.sources[reading.training.with_template(template)]
        marked = [n for n in own if reading.class_name(class_of[n]) in difference.extra]
        if piece.fails and not marked:  # it lacks something, or is too rare
            marked = [(family or own)[0]]
        return PieceFinding(
            piece.fails,
            numbers[paths[family[0]]] if family else None,
            tuple(sorted(map(reading.class_name, others.classes(own)))),
            piece.support,
            difference.extra,
            difference.missing,
            tuple(numbers[paths[number]] for number in marked),
            source,
        )

    @cached_property
    def _with_family(self) -> dict[tuple[int, Addresses], Template]:
        """By its own class and its children, the smallest training template with each family."""
        encoding, class_of = self._reading.encoding, self._reading.class_numbers
        return {
            (class_of[family[0]], family[1:]): template
            for template in sorted(encoding.train.templates, key=len, reverse=True)
            for number in encoding.template_families[encoding.template_number[template]]
            for family in [encoding.families[number]]
        }


def _depth(address: str) -> int:
    return address.count(".")


def _alike(
    numbers: Mapping[str, int],
    names: Sequence[str | None],
    earlier: Iterable[Sequence[str | None]],
    oddness: Callable[[str], int],
) -> tuple[str, str] | None:
    """Two plain members of one class, if possible two that the earlier collapses keep apart."""
    first: dict[str, str] = {}
    found = []
    for member in sorted(numbers, key=oddness)[:_MOST_LOOKED_AT]:
        if (name := names[numbers[member]]) and first.setdefault(name, member) != member:
            found.append((first[name], member))

    def times_merged(pair: tuple[str, str]) -> int:
        one, other = map(numbers.__getitem__, pair)
        return sum(own[one] is not None and own[one] == own[other] for own in earlier)

    return min(found, key=times_merged, default=None)
