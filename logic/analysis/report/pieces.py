"""Why an example's structure passes or fails gate G2, with a similar structure from training.

An *address* is the path of labels to a place in a tree, and a *collapse* sorts addresses into
*classes* that count as the same. Gate G1 stops an example that has a class which training lacks.
Gate G2 then judges its *pieces*. A piece is the example's whole template, which is all its
addresses. Under "local" signatures it is instead a family: one address with its children.

A piece passes if training has one with the same classes, as often as the user demands, which by
default is once. The rules have decided that. This file adds what a reader needs: a similar piece
from training, how the two differ, and which addresses to mark in the tree.

An address goes by three names here. Its path is text, such as "agent.nmod_in". The theory has a
number for it, which everything in `_PieceAddresses` uses. The page has another, which findings use.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from logic.analysis.explain.explainer import Explainer, JudgedPiece
from logic.analysis.explain.result import ShapeDifference
from logic.analysis.report.held import HeldExamples, Numbering
from logic.theory.encoding import Family, Template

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


class _PieceAddresses(NamedTuple):
    """A piece's addresses: a family's own with its children, or no parent and a template's."""

    parent: int | None
    members: tuple[int, ...]

    @classmethod
    def of_family(cls, family: Family) -> _PieceAddresses:
        parent, *children = family
        return cls(parent, tuple(children))


class PieceFindings:
    """Makes the findings on pieces under one collapse, and numbers the distinct ones."""

    def __init__(self, explainer: Explainer, held: HeldExamples) -> None:
        self._explainer, self._held = explainer, held
        self._class_of = explainer.class_numbers
        self.findings: Numbering[PieceFinding] = Numbering()
        self._number_of_shape: dict[_PieceAddresses, int] = {}

    def of_template(self, template: Template) -> list[int]:
        """The numbers of the findings on its failing pieces, or else on its rarest piece.

        There are none if one of its addresses already fails G1.
        """
        has_unknown_class = any(self._explainer.class_gate(path) is not None for path in template)
        if has_unknown_class:
            return []
        pieces = self._explainer.pieces(template)
        failing = [piece for piece in pieces if piece.fails]
        shown = failing or [min(pieces, key=lambda piece: piece.support)]
        return [self._number(template, piece) for piece in shown]

    def _number(self, template: Template, piece: JudgedPiece) -> int:
        if piece.family:
            shape = _PieceAddresses.of_family(piece.family)
        else:
            shape = _PieceAddresses(parent=None, members=self._explainer.numbered(template))
        if shape not in self._number_of_shape:  # many templates share a family
            self._number_of_shape[shape] = self.findings.add(self._finding(piece, shape))
        return self._number_of_shape[shape]

    def _finding(self, piece: JudgedPiece, shape: _PieceAddresses) -> PieceFinding:
        explainer = self._explainer
        if shape.parent is None:
            in_training = explainer.templates
        else:
            in_training = explainer.families[self._class_of[shape.parent]]
        most = _COMPARED_IF_FAILING if piece.fails else _COMPARED_IF_PASSING
        similar = in_training.nearest(shape.members, most)

        difference = ShapeDifference()
        if piece.fails and similar is not None:
            difference = explainer.class_difference(shape.members, similar)
        marked = self._to_blame(shape, difference) if piece.fails else []
        return PieceFinding(
            fails=piece.fails,
            address=None if shape.parent is None else self._page_number(shape.parent),
            classes=tuple(sorted(map(explainer.class_name, in_training.classes(shape.members)))),
            support=piece.support,
            extra=difference.extra,
            missing=difference.missing,
            marked=tuple(self._page_number(address) for address in marked),
            source=None
            if similar is None
            else self._source(_PieceAddresses(shape.parent, similar)),
        )

    def _to_blame(self, shape: _PieceAddresses, difference: ShapeDifference) -> list[int]:
        """The addresses that are extra. If the piece only lacks some or is too rare, its top."""
        extra = [
            address
            for address in shape.members
            if self._explainer.class_name(self._class_of[address]) in difference.extra
        ]
        top = shape.members[0] if shape.parent is None else shape.parent
        return extra or [top]

    def _page_number(self, address: int) -> int:
        path = self._explainer.encoding.paths[address]
        return self._held.addresses[path]

    def _source(self, shape: _PieceAddresses) -> int:
        """The page's number for the smallest training example with such a piece."""
        if shape.parent is None:
            template = tuple(self._explainer.encoding.paths[address] for address in shape.members)
        else:
            template = self._smallest_template[self._family_key(shape)]
        training = self._explainer.training
        return self._held.sources.add(training.row(training.example_with(template)))

    def _family_key(self, shape: _PieceAddresses) -> tuple[int, tuple[int, ...]]:
        """A family by its parent's class and its children.

        The parent's own address is left out, since a similar family from training is only known to
        have a parent of the same class.
        """
        assert shape.parent is not None
        return self._class_of[shape.parent], shape.members

    @cached_property
    def _smallest_template(self) -> dict[tuple[int, tuple[int, ...]], Template]:
        """The smallest training template with each family, by `_family_key`."""
        encoding = self._explainer.encoding
        smallest: dict[tuple[int, tuple[int, ...]], Template] = {}
        for template in sorted(encoding.train.templates, key=len):
            for number in encoding.template_families[encoding.template_number[template]]:
                family = _PieceAddresses.of_family(encoding.families[number])
                smallest.setdefault(self._family_key(family), template)
        return smallest
