"""Putting together the explanation of a test example.

A *theory* is the rules under one *collapse*, which is a choice of addresses and words that count as
the same. The rules check an example against training at four *gates*, and its *verdict* is the
first gate that it fails, or else "admissible". A helper explains each sort of failure:

    positions   G1 and G3: an address, or a word at an address, that training lacks
    structure   G2: a shape of tree that training lacks
    compounds   G4: a combination of words that training lacks

What fails comes from the rules. The helpers only choose which training examples to quote.
"""

from __future__ import annotations

from collections.abc import Mapping

from logic.analysis.explain.compounds import NewCompounds
from logic.analysis.explain.names import CollapseNames
from logic.analysis.explain.positions import PositionExplainer
from logic.analysis.explain.result import Explanation
from logic.analysis.explain.structure import StructureExplainer
from logic.analysis.explain.training import TrainingIndex
from logic.corpus import Example
from logic.theory.judgement import Judgement
from logic.theory.theory import Theory
from logic.theory.verdicts import Verdict


class Explainer:
    """Explains any test example under one theory. It is slow to make, and quick to ask."""

    def __init__(self, theory: Theory, training: TrainingIndex) -> None:
        self.theory = theory
        #: Finds the rows of the training set that have a word or a shape, to quote them.
        self.training = training
        #: What the rules derive: the verdicts, and the parts of examples that fail.
        self.judgement = Judgement(theory)
        self.names = CollapseNames(self.judgement.quotient.maps, theory.encoding)
        self.positions = PositionExplainer(self.judgement, training, self.names)
        self.structure = StructureExplainer(self.judgement, training, self.names)
        self.compounds = NewCompounds(self.judgement)

    def explain(self, example: Example, defaults: Mapping[str, Verdict]) -> Explanation:
        """`defaults` has the example's verdict under each default collapse."""
        indices = range(len(example.words))
        positions = tuple(self.positions.explain(example, index) for index in indices)
        gates_failed = [position.gate for position in positions]
        structure = self.structure.findings(example.shape.template)
        return Explanation(
            line=example.line,
            sentence=example.sentence,
            type=example.type,
            collapse=self.theory.collapse.name,
            control=self.theory.collapse.control,  # whether it is too coarse on purpose
            criteria=self.theory.criteria,
            verdict=self.judgement.verdict(example),
            positions=positions,
            compounds=tuple(self.compounds.of(example, gates_failed)),
            # The failing compounds of whole nodes, such as a new order of words.
            arrangements=tuple(self.compounds.arrangements_of(example)),
            unsupported=structure.unsupported,
            signature_support=structure.least_support,
            nearest=structure.nearest,
            defaults=defaults,
        )
