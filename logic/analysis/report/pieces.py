"""Why an example's structure passes or fails gate G2, as data for the report's page.

An *address* is the path of labels to a place in a tree, and a *collapse* sorts addresses into
*classes* that count as the same. Gate G1 stops an example that has a class which training lacks.
Gate G2 then judges its *pieces*. A piece is the example's whole *template*, which is all its
addresses. Under "local" signatures it is instead a *family*: one address with its children.

A piece passes if training has one with the same classes, as often as the user demands, which by
default is once. The rules have decided that. This file adds what a reader needs: a similar piece
from training, how the two differ, and which addresses to mark in the tree. If the test piece has
the classes {agent, nmod} and the similar one {agent, theme}, then nmod is *extra* and is marked,
and theme is *missing*.

A `Template` has addresses as text, such as "agent.nmod_in". A `JudgedPiece` has the explainer's
numbers for them. The page numbers only those that it shows, and a `PieceFinding` has those numbers.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from logic.analysis.explain.explainer import Explainer
from logic.analysis.explain.nearest import Addresses
from logic.analysis.explain.result import ShapeDifference
from logic.analysis.explain.structure import JudgedPiece
from logic.analysis.report.held import HeldExamples, Numbering
from logic.theory.encoding import Template

#: A piece is compared with so many of training's, to quote a similar one: if it fails, and if not.
_COMPARED_IF_FAILING, _COMPARED_IF_PASSING = 200, 3


class PieceFinding(NamedTuple):
    """What the rules say of a piece, beside a similar one from training."""

    fails: bool
    #: The page's number for a family's own address. None for a template.
    address: int | None
    #: The classes of the template's addresses, or of the family's children.
    classes: tuple[str, ...]
    #: How often training has a piece with these classes.
    support: int
    #: The classes that it has beyond the similar one, and those that it lacks.
    extra: tuple[str, ...]
    missing: tuple[str, ...]
    #: The page's numbers for the addresses to mark in the tree.
    marked: tuple[int, ...]
    #: The page's number for the training example that has the similar one.
    source: int | None


class _FamilyInClass(NamedTuple):
    """A family of training. Its parent is known only by its class, as gate G2 compares it."""

    parent_class: int
    children: Addresses


class PieceFindings:
    """Makes the findings on pieces under one collapse, and numbers the distinct ones."""

    def __init__(self, explainer: Explainer, held: HeldExamples) -> None:
        self._explainer = explainer
        #: The page's examples, with its numbers for addresses and for quoted training examples.
        self._held = held
        self._encoding = explainer.theory.encoding
        #: For each address, the number of its class.
        self._class_of = explainer.judgement.quotient.maps.classes
        self.findings: Numbering[PieceFinding] = Numbering()
        self._number_of_finding: dict[JudgedPiece, int] = {}

    def of_template(self, template: Template) -> list[int]:
        """The numbers of the findings on its failing pieces, or else on its rarest piece.

        There are none if one of its addresses already fails G1.
        """
        if any(self._explainer.positions.class_gate(address) for address in template):
            return []
        pieces = self._explainer.structure.pieces(template)
        failing = [piece for piece in pieces if piece.fails]
        shown = failing or [min(pieces, key=lambda piece: piece.support)]
        for piece in shown:
            if piece not in self._number_of_finding:  # many templates share a family
                self._number_of_finding[piece] = self.findings.add(self._finding(piece))
        return [self._number_of_finding[piece] for piece in shown]

    def _finding(self, piece: JudgedPiece) -> PieceFinding:
        structure = self._explainer.structure
        most = _COMPARED_IF_FAILING if piece.fails else _COMPARED_IF_PASSING
        similar = structure.comparable_with(piece).nearest(piece.members, most)

        difference = ShapeDifference()
        if piece.fails and similar is not None:
            difference = structure.class_difference(piece.members, similar)
        marked = self._to_blame(piece, difference) if piece.fails else []
        return PieceFinding(
            fails=piece.fails,
            address=None if piece.parent is None else self._page_number(piece.parent),
            classes=structure.class_names(piece.members),
            support=piece.support,
            extra=difference.extra,
            missing=difference.missing,
            marked=tuple(self._page_number(address) for address in marked),
            source=None if similar is None else self._source(piece, similar),
        )

    def _to_blame(self, piece: JudgedPiece, difference: ShapeDifference) -> list[int]:
        """The addresses that are extra. If the piece only lacks some or is too rare, its top."""
        extra = [
            address
            for address in piece.members
            if self._explainer.names.of_class(self._class_of[address]) in difference.extra
        ]
        top = piece.members[0] if piece.parent is None else piece.parent
        return extra or [top]

    def _page_number(self, address: int) -> int:
        return self._held.addresses[self._encoding.paths[address]]

    def _source(self, piece: JudgedPiece, similar: Addresses) -> int:
        """The page's number for the smallest training example that has the similar piece."""
        if piece.parent is None:
            template = tuple(self._encoding.paths[address] for address in similar)
        else:
            family = _FamilyInClass(self._class_of[piece.parent], similar)
            template = self._smallest_template[family]
        training = self._explainer.training
        return self._held.sources.add(training.row(training.example_with(template)))

    @cached_property
    def _smallest_template(self) -> dict[_FamilyInClass, Template]:
        """The smallest training template with each family."""
        encoding = self._encoding
        smallest: dict[_FamilyInClass, Template] = {}
        for template in sorted(encoding.train.templates, key=len):
            for number in encoding.template_families[encoding.template_number[template]]:
                parent, *children = encoding.families[number]
                family = _FamilyInClass(self._class_of[parent], tuple(children))
                smallest.setdefault(family, template)
        return smallest
