"""Why the shape of a test example passes or fails gate G2, and what in training is most like it.

An *address* is the path of labels to a node, and a *template* is all the addresses of one tree. A
*collapse* merges addresses into *classes*. Gate G2 looks up *pieces* of a template in training, by
their *signature*, which is their classes. By default the one piece is the whole template. With
"local" signatures, the pieces are its *families*: each address with its children.

    the template {ROOT, agent, agent.nmod_in} has the families
    ROOT with {agent},  agent with {agent.nmod_in},  and agent.nmod_in with {}

The rules have decided which signatures fail, and have counted their *support*: their occurrences in
training. This file reads both back, and compares a piece with the nearest that training has.
Addresses are numbers here, as in the theory's `Encoding`, but for those of a `Template`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from logic.analysis.explain.names import CollapseNames
from logic.analysis.explain.nearest import Addresses, ObservedPieces, signature_classes
from logic.analysis.explain.result import Nearest, ShapeDifference, Unsupported
from logic.analysis.explain.training import TrainingIndex
from logic.corpus.in_words import address_in_words
from logic.theory.encoding import Template
from logic.theory.judgement import Judgement
from logic.theory.quotient import Part


class JudgedPiece(NamedTuple):
    """A whole template, or one of its families, as gate G2 sees it."""

    #: The address at the top of a family. None for a whole template.
    parent: int | None
    #: The family's children, or all the template's addresses.
    members: Addresses
    support: int
    fails: bool


class TemplateFindings(NamedTuple):
    """The part of an explanation that depends on the template alone."""

    #: The pieces that fail.
    unsupported: tuple[Unsupported, ...]
    #: The support of its rarest piece.
    least_support: int
    nearest: Nearest


class StructureExplainer:
    """Explains any template of the test set under one collapse."""

    def __init__(self, judgement: Judgement, training: TrainingIndex, names: CollapseNames) -> None:
        self._training = training
        self._names = names
        self._encoding = judgement.theory.encoding
        self._is_local = judgement.theory.criteria.signature == "local"
        self._is_multiset = judgement.theory.criteria.signature == "multiset"
        #: For each address, the number of its class.
        self._class_of = judgement.quotient.maps.classes
        self._signatures = judgement.quotient.signatures
        self._failures = judgement.failures
        signatures_of_test_set = judgement.asked(self._signatures)
        self._support = judgement.support(self._signatures, signatures_of_test_set)
        #: The findings on a template. Many examples share one, so each is examined once.
        self.findings = cache(self._examine)

    def pieces(self, template: Template) -> list[JudgedPiece]:
        """What G2 judges in a template: all of it, or each of its families."""
        encoding, tables = self._encoding, self._signatures.pieces
        judged = []
        for piece_number in tables.of_template[encoding.template_number[template]]:
            if self._is_local:
                family = encoding.families[piece_number]
                parent, members = family[0], family[1:]
            else:
                parent, members = None, self._addresses_of(template)
            signature = tables.signature[piece_number]
            fails = Part("signature", signature) in self._failures
            judged.append(JudgedPiece(parent, members, self._support.get(signature, 0), fails))
        return judged

    def comparable_with(self, piece: JudgedPiece) -> ObservedPieces:
        """Training's templates or, for a family, its families whose parent has the same class."""
        if piece.parent is None:
            return self._templates
        return self._families.get(self._class_of[piece.parent]) or self._index({})

    def class_names(self, members: Addresses) -> tuple[str, ...]:
        """The names of the classes in a signature, sorted. Only a multiset signature repeats."""
        return self._sorted_names(self._classes(members))

    def class_difference(self, members: Addresses, observed: Addresses) -> ShapeDifference:
        """The classes that a test piece has beyond one from training, and those that it lacks."""
        in_test, in_training = Counter(self._classes(members)), Counter(self._classes(observed))
        return ShapeDifference(
            extra=self._sorted_names((in_test - in_training).elements()),
            missing=self._sorted_names((in_training - in_test).elements()),
        )

    def _examine(self, template: Template) -> TemplateFindings:
        pieces = self.pieces(template)
        return TemplateFindings(
            unsupported=tuple(self._unsupported(piece) for piece in pieces if piece.fails),
            least_support=min(piece.support for piece in pieces),
            nearest=self._nearest(template),
        )

    def _unsupported(self, piece: JudgedPiece) -> Unsupported:
        """A piece that fails G2, and how it differs from the most similar one in training."""
        nearest = self.comparable_with(piece).nearest(piece.members)
        return Unsupported(
            address=None if piece.parent is None else self._encoding.paths[piece.parent],
            classes=self.class_names(piece.members),
            support=piece.support,
            difference=None if nearest is None else self.class_difference(piece.members, nearest),
        )

    def _nearest(self, template: Template) -> Nearest:
        """The most similar training template, with a row that has it and the differences."""
        addresses = self._addresses_of(template)
        nearest_addresses = self._templates.nearest(addresses)
        assert nearest_addresses is not None  # a training set is never empty
        nearest = tuple(self._encoding.paths[address] for address in nearest_addresses)
        example = self._training.example_with(nearest)
        extra, missing = sorted({*template} - {*nearest}), sorted({*nearest} - {*template})
        in_words = {path: address_in_words(example, path) for path in missing}
        return Nearest(
            template=nearest,
            count=self._encoding.train.templates[nearest],
            source=self._training.row(example),
            classes=self.class_difference(addresses, nearest_addresses),
            addresses=ShapeDifference(tuple(extra), tuple(missing)),
            missing_in_words={path: words for path, words in in_words.items() if words},
        )

    @cached_property
    def _templates(self) -> ObservedPieces:
        """The templates of the training set."""
        counts = self._encoding.train.templates
        return self._index({self._addresses_of(template): counts[template] for template in counts})

    @cached_property
    def _families(self) -> dict[int, ObservedPieces]:
        """The children in each family of the training set, by the class of their parent."""
        counts: dict[int, Counter[Addresses]] = defaultdict(Counter)
        for number, count in self._encoding.family_counts.items():
            parent, *children = self._encoding.families[number]
            counts[self._class_of[parent]][tuple(children)] += count
        return {class_: self._index(children) for class_, children in counts.items()}

    def _index(self, counts: Mapping[Addresses, int]) -> ObservedPieces:
        return ObservedPieces(counts, self._class_of, multiset=self._is_multiset)

    def _addresses_of(self, template: Template) -> Addresses:
        return self._encoding.template_addresses[self._encoding.template_number[template]]

    def _classes(self, members: Addresses) -> list[int]:
        return signature_classes(members, self._class_of, multiset=self._is_multiset)

    def _sorted_names(self, classes: Iterable[int]) -> tuple[str, ...]:
        return tuple(sorted(self._names.of_class(class_) for class_ in classes))
