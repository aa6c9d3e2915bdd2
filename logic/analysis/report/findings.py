"""What the rules say of a page's examples under one collapse, with the training that bears on it.

Many parts get the same finding, so each distinct finding is listed once, and parts give its number.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from logic.analysis.explain.explainer import Explainer, JudgedPiece
from logic.analysis.explain.nearest import Addresses
from logic.analysis.explain.result import ShapeDifference
from logic.analysis.report.held import HeldExamples, Numbering
from logic.corpus import Example
from logic.theory.encoding import Family, Template
from logic.theory.verdicts import Gate, Verdict

#: A piece is compared with so many of training's, to quote a similar one: if it fails, and if not.
_COMPARED_IF_FAILING, _COMPARED_IF_PASSING = 200, 3
#: The search for two members of one class looks at so many addresses or words.
_MOST_LOOKED_AT = 2_000


class PairFinding(NamedTuple):
    """What the rules say of an (address, word) pair."""

    gate: Gate | None
    support: int
    #: The number of the training pair that speaks for it best, if any does.
    witness: int | None


class PieceFinding(NamedTuple):
    """What the rules say of a template or a family, beside a similar one from training."""

    fails: bool
    #: With local signatures, the number of the family's own address.
    address: int | None
    classes: tuple[str, ...]
    support: int
    #: The classes that it has beyond the similar one, and those that it lacks.
    extra: tuple[str, ...]
    missing: tuple[str, ...]
    #: The numbers of the addresses to mark in the tree.
    marked: tuple[int, ...]
    #: The number of the training example that has the similar one.
    source: int | None


class CompoundFinding(NamedTuple):
    """What the rules say of a compound that fails."""

    #: How its first word stands to its second, such as "over".
    relation: str
    support: int
    #: The words that training has in the second's place next to the first, and the other way round.
    company_of_first: str
    company_of_second: str


class FailingSite(NamedTuple):
    """Where an example has a compound of two neighbouring words that fails."""

    first_position: int
    second_position: int
    finding: int


class Arrangement(NamedTuple):
    """A compound of whole nodes that fails in an example, such as a new order of words."""

    #: The compound file that sees it, and that file's term for it.
    file: str
    term: str
    support: int
    #: The positions that it concerns, its own node first, and the indices of their tokens.
    positions: tuple[int, ...]
    tokens: tuple[int, ...]


class ArrangedSentence(NamedTuple):
    tokens: Sequence[str]
    arrangements: list[Arrangement]


class Findings(NamedTuple):
    """One collapse's findings. Lists follow the numbers in `HeldExamples`."""

    verdicts: list[Verdict]
    #: Each address's class and each word's kind. None where it stands for itself.
    classes: list[str | None]
    kinds: list[str | None]
    #: For each pair, the number of its finding.
    pairs: list[int]
    pair_findings: list[PairFinding]
    #: For each template that passes G1, the findings on its failing pieces, or else on its rarest.
    templates: list[list[int]]
    piece_findings: list[PieceFinding]
    #: By the index of each example that a compound stops.
    compounds: dict[int, list[FailingSite]]
    compound_findings: list[CompoundFinding]
    #: By the index of each example that an arrangement stops.
    arranged: dict[int, ArrangedSentence]
    #: To illustrate the collapse: two addresses that count as one, and two words, if there are any.
    alike: list[tuple[str, str]]


def findings_under(
    explainer: Explainer, held: HeldExamples, verdicts: list[Verdict], earlier: Sequence[Findings]
) -> Findings:
    """The findings under one collapse. `earlier` has those of the collapses shown before it."""
    classes = [explainer.address_class(address) for address in held.addresses]
    kinds = [explainer.word_class(word) for word in held.words]

    pair_findings: Numbering[PairFinding] = Numbering()
    pairs = [pair_findings[_pair_finding(explainer, held, *pair)] for pair in held.pairs]

    pieces = _PieceFindings(explainer, held)
    templates = [pieces.of_template(template) for template in held.templates]

    compound_findings: Numbering[CompoundFinding] = Numbering()
    compounds, arranged = {}, {}
    for index, example in enumerate(held.examples):
        if explainer.judgement.sort_of(verdicts[index]) is explainer.quotient.compounds:
            compounds[index] = _failing_sites(explainer, example, compound_findings)
            if sentence := _arranged_sentence(explainer, example):
                arranged[index] = sentence

    earlier_classes = [findings.classes for findings in earlier]
    alike = [
        _two_alike(held.addresses, classes, earlier_classes, lambda address: address.count(".")),
        _two_alike(held.words, kinds, [], lambda word: not word.isalpha()),
    ]
    return Findings(
        verdicts=verdicts,
        classes=classes,
        kinds=kinds,
        pairs=pairs,
        pair_findings=list(pair_findings),
        templates=templates,
        piece_findings=list(pieces.findings),
        compounds=compounds,
        compound_findings=list(compound_findings),
        arranged=arranged,
        alike=[two for two in alike if two],
    )


def _pair_finding(explainer: Explainer, held: HeldExamples, address: str, word: str) -> PairFinding:
    support = explainer.support(address, word)
    best = explainer.evidence(address, word).best(address, word) if support else None
    return PairFinding(explainer.gate(address, word), support, best and held.witnesses[best])


def _failing_sites(
    explainer: Explainer, example: Example, findings: Numbering[CompoundFinding]
) -> list[FailingSite]:
    """The new compounds of an example whose positions all pass the earlier gates."""
    sites = []
    for compound in explainer.compounds.of(example, [None] * len(example.words)):
        of_first, of_second = compound.seen_with
        finding = CompoundFinding(
            compound.relation, compound.support, str(of_first), str(of_second)
        )
        sites.append(FailingSite(*compound.positions, findings[finding]))
    return sites


def _arranged_sentence(explainer: Explainer, example: Example) -> ArrangedSentence | None:
    arrangements = [
        Arrangement(os.path.basename(new.name), new.term, new.support, new.positions, new.tokens)
        for new in explainer.compounds.arrangements_of(example)
    ]
    if not arrangements:
        return None
    (context,) = explainer.encoding.nodes.contexts([example])
    return ArrangedSentence(context.alignment.tokens, arrangements)


class _PieceFindings:
    """Makes and numbers the findings on templates or, with local signatures, on families."""

    def __init__(self, explainer: Explainer, held: HeldExamples) -> None:
        self._explainer, self._held = explainer, held
        self.findings: Numbering[PieceFinding] = Numbering()
        self._number_of_family: dict[Family, int] = {}

    def of_template(self, template: Template) -> list[int]:
        if any(self._explainer.class_gate(address) for address in template):
            return []
        pieces = self._explainer.pieces(template)
        failing = [piece for piece in pieces if piece.fails]
        shown = failing or [min(pieces, key=lambda piece: piece.support)]
        return [self._number(template, piece) for piece in shown]

    def _number(self, template: Template, piece: JudgedPiece) -> int:
        if not piece.family:
            return self.findings[self._finding(piece, None, self._explainer.numbered(template))]
        if piece.family not in self._number_of_family:
            finding = self._finding(piece, piece.family[0], piece.family[1:])
            self._number_of_family[piece.family] = self.findings[finding]
        return self._number_of_family[piece.family]

    def _finding(self, piece: JudgedPiece, parent: int | None, members: Addresses) -> PieceFinding:
        """`members` are a template's addresses, or else the children of the address `parent`."""
        explainer, class_of = self._explainer, self._explainer.class_numbers
        in_training = (
            explainer.templates if parent is None else explainer.families[class_of[parent]]
        )
        most = _COMPARED_IF_FAILING if piece.fails else _COMPARED_IF_PASSING
        similar = in_training.nearest(members, most)

        difference = ShapeDifference()
        if piece.fails and similar is not None:
            difference = explainer.class_difference(members, similar)
        marked = [
            member
            for member in members
            if explainer.class_name(class_of[member]) in difference.extra
        ]
        if piece.fails and not marked:  # it lacks something, or is too rare: mark its top
            marked = [members[0] if parent is None else parent]

        return PieceFinding(
            fails=piece.fails,
            address=None if parent is None else self._held_number(parent),
            classes=tuple(sorted(map(explainer.class_name, in_training.classes(members)))),
            support=piece.support,
            extra=difference.extra,
            missing=difference.missing,
            marked=tuple(self._held_number(address) for address in marked),
            source=None if similar is None else self._source(parent, similar),
        )

    def _held_number(self, address: int) -> int:
        """The page's number for an address, from the theory's."""
        return self._held.addresses[self._explainer.encoding.paths[address]]

    def _source(self, parent: int | None, members: Addresses) -> int:
        """The number of the smallest training example with this template, or such a family."""
        explainer = self._explainer
        if parent is None:
            template = tuple(explainer.encoding.paths[address] for address in members)
        else:
            template = self._smallest_template[explainer.class_numbers[parent], members]
        return self._held.sources[explainer.training.row(explainer.training.example_with(template))]

    @cached_property
    def _smallest_template(self) -> dict[tuple[int, Addresses], Template]:
        """The smallest training template with each family, by its parent's class and children."""
        encoding, class_of = self._explainer.encoding, self._explainer.class_numbers
        smallest = {}
        for template in sorted(encoding.train.templates, key=len, reverse=True):
            for number in encoding.template_families[encoding.template_number[template]]:
                family = encoding.families[number]
                smallest[class_of[family[0]], family[1:]] = template
        return smallest


def _two_alike(
    numbers: Mapping[str, int],
    classes: Sequence[str | None],
    earlier_classes: Iterable[Sequence[str | None]],
    oddness: Callable[[str], int],
) -> tuple[str, str] | None:
    """Two plain members of one class, if possible two that the earlier collapses keep apart."""
    first_member: dict[str, str] = {}
    candidates = []
    for member in sorted(numbers, key=oddness)[:_MOST_LOOKED_AT]:
        class_ = classes[numbers[member]]
        if class_ and first_member.setdefault(class_, member) != member:
            candidates.append((first_member[class_], member))

    def times_merged_earlier(candidate: tuple[str, str]) -> int:
        one, other = (numbers[member] for member in candidate)
        return sum(each[one] is not None and each[one] == each[other] for each in earlier_classes)

    return min(candidates, key=times_merged_earlier, default=None)
