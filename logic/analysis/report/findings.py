"""Why each test example of a page passes or fails under one collapse, as data for the page.

The rules have judged every part of an example against training, at four gates: its addresses (G1),
the pieces of its structure (G2), its words at their addresses (G3), and its combinations of words,
the compounds (G4). A collapse lets several addresses count as one class, and words as one kind.

This file reads those judgements back, and decides nothing. A finding is the judgement on one part,
with its support, which is how often training has the part, and with a training example to quote.
Many parts get the same finding, so each is listed once, and a part gives its finding's number.
For instance, `pair_findings[pairs[7]]` is the finding on (address, word) pair number 7.

`HeldExamples` has the page's examples, and numbers their addresses, words, pairs and templates. A
template is all the addresses of one tree. A witness is a training pair that the page quotes.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from logic.analysis.explain.explainer import Explainer
from logic.analysis.report.alike import alike_addresses, alike_words
from logic.analysis.report.held import HeldExamples, Numbering
from logic.analysis.report.pieces import PieceFinding, PieceFindings
from logic.corpus import Example
from logic.theory.verdicts import Gate, Verdict


class PairFinding(NamedTuple):
    """What the rules say of an (address, word) pair."""

    gate: Gate | None
    support: int
    #: The training pair that speaks for it best, if any does, by its number among the witnesses.
    witness: int | None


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

    #: Indices among the example's words.
    first_position: int
    second_position: int
    #: An index into `Findings.compound_findings`.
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
    """An example's failing arrangements, with the tokens of its sentence that they point at."""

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
    """The findings under the explainer's collapse, whose verdicts on the held examples are given.

    `earlier` has the findings of the collapses that are shown before it.
    """
    classes = [explainer.names.address_class(address) for address in held.addresses]
    kinds = [explainer.names.word_kind(word) for word in held.words]

    pair_findings: Numbering[PairFinding] = Numbering()
    pairs = [pair_findings.add(_pair_finding(explainer, held, *pair)) for pair in held.pairs]

    pieces = PieceFindings(explainer, held)
    templates = [pieces.of_template(template) for template in held.templates]

    compound_findings: Numbering[CompoundFinding] = Numbering()
    compounds, arranged = {}, {}
    for index, example in enumerate(held.examples):
        # Each gate reads one sort of part. G4 reads compounds: words in combination.
        failing_sort_of_part = explainer.judgement.sort_of(verdicts[index])
        if failing_sort_of_part is explainer.judgement.quotient.compounds:
            compounds[index] = _failing_sites(explainer, example, compound_findings)
            if sentence := _arranged_sentence(explainer, example):
                arranged[index] = sentence

    earlier_classes = [findings.classes for findings in earlier]
    alike = [
        alike_addresses(list(held.addresses), classes, earlier_classes),
        alike_words(list(held.words), kinds),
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
    support = explainer.positions.support(address, word)
    best = explainer.positions.evidence(address, word).best(address, word) if support else None
    witness = None if best is None else held.witnesses.add(best)
    return PairFinding(explainer.positions.gate(address, word), support, witness)


def _failing_sites(
    explainer: Explainer, example: Example, findings: Numbering[CompoundFinding]
) -> list[FailingSite]:
    """The new compounds of two neighbouring words, in an example that a compound stops."""
    gates_failed = [None for _ in example.words]  # it got this far, so no position fails by itself
    sites = []
    for compound in explainer.compounds.of(example, gates_failed):
        of_first, of_second = compound.seen_with
        finding = CompoundFinding(
            compound.relation, compound.support, str(of_first), str(of_second)
        )
        sites.append(FailingSite(*compound.positions, findings.add(finding)))
    return sites


def _arranged_sentence(explainer: Explainer, example: Example) -> ArrangedSentence | None:
    arrangements = [
        Arrangement(os.path.basename(new.name), new.term, new.support, new.positions, new.tokens)
        for new in explainer.compounds.arrangements_of(example)
    ]
    if not arrangements:
        return None
    (context,) = explainer.theory.encoding.nodes.contexts([example])
    return ArrangedSentence(context.alignment.tokens, arrangements)
