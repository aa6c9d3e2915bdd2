"""Why a test example gets its verdict: what the rules derive, read back in the user's terms.

A theory is read once and kept with the study, so later explanations ground nothing in it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from logic.analysis.coverage.coverage import Coverage, coverage
from logic.analysis.explain.evidence import Training
from logic.analysis.explain.reading import Reading
from logic.analysis.explain.result import (
    Explanation,
)
from logic.corpus import Example
from logic.theory.corpora import Corpora
from logic.theory.theory import Criteria, Theory
from logic.theory.verdicts import Verdict

#: The theories of one study that are kept.
_MOST_THEORIES = 4


def explain(corpora: Corpora, theory: Theory, line: int) -> Explanation:
    """Explain the test example that starts on this line, under any theory of the study."""
    return explain_all(corpora, theory, [corpora.example(line)])[0]


def explain_all(
    corpora: Corpora, theory: Theory, examples: Sequence[Example], defaults: Coverage | None = None
) -> list[Explanation]:
    """Explain many test examples at once, which is quicker than one by one.

    `defaults` is the coverage under the default collapses and the theory's criteria, if at hand.
    """
    criteria = theory.criteria
    reading, ladders = read(corpora, theory), _memory(corpora).ladders
    if criteria not in ladders:
        defaults = defaults or coverage(corpora, None, criteria, with_cost=False)
        ladders[criteria] = _by_line(defaults)

    def explained(example: Example) -> Explanation:
        positions = tuple(reading.positions(example))
        structure = reading.structure(example.shape.template)
        return Explanation(
            line=example.line,
            sentence=example.sentence,
            type=example.type,
            collapse=theory.collapse.name,
            control=theory.collapse.control,
            criteria=criteria,
            verdict=reading.judgement.verdict(example),
            positions=positions,
            compounds=tuple(reading.compounds.of(example, [p.gate for p in positions])),
            arrangements=tuple(reading.compounds.arrangements_of(example)),
            unsupported=structure.unsupported,
            signature_support=structure.support,
            nearest=structure.nearest,
            defaults=dict(
                zip(corpora.default_collapses, ladders[criteria][example.line], strict=True)
            ),
        )

    return list(map(explained, examples))


def read(corpora: Corpora, theory: Theory) -> Reading:
    """The theory's reading, which the study keeps for a while."""
    with corpora.database.lock:
        training, readings, _ = _memory(corpora)
        key = theory.criteria, theory.program.statements
        readings[key] = reading = readings.pop(key, None) or Reading(theory, training)
        if len(readings) > _MOST_THEORIES:
            del readings[next(iter(readings))]
    return reading


def forget(corpora: Corpora) -> None:
    """Drop the readings that the study keeps."""
    _memory(corpora).readings.clear()


def training_of(corpora: Corpora) -> Training:
    return _memory(corpora).training


def _memory(corpora: Corpora) -> _Memory:
    with corpora.database.lock:
        if "explain" not in corpora.remembered:
            corpora.remembered["explain"] = _Memory(Training(corpora.training), {}, {})
        memory: _Memory = corpora.remembered["explain"]
    return memory


class _Memory(NamedTuple):
    """What is kept for one study."""

    training: Training
    readings: dict[object, Reading]
    ladders: dict[Criteria, dict[int, tuple[Verdict, ...]]]


def _by_line(coverage: Coverage) -> dict[int, tuple[Verdict, ...]]:
    """Each test example's verdicts."""
    rows = zip(*(result.verdicts for result in coverage), strict=True)
    return dict(zip((example.line for example in coverage.examples), rows, strict=True))
