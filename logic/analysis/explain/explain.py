"""Explaining test examples, and keeping with the study what the next explanation can use again.

A *theory* is the rules under one collapse, or choice of what counts as the same. Its `Explainer`
does the work, and is slow to make but quick to ask, so the last few are kept in
`corpora.remembered`. An explanation also gives the example's verdict under each default collapse,
and those are kept too.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from logic.analysis.coverage.coverage import Coverage, coverage
from logic.analysis.explain.explainer import Explainer
from logic.analysis.explain.result import Explanation
from logic.analysis.explain.training import TrainingIndex
from logic.corpus import Example
from logic.solver.statement import Statement
from logic.theory.corpora import Corpora
from logic.theory.theory import Criteria, Theory
from logic.theory.verdicts import Verdict

#: A study keeps the explainers of this many theories. On a treebank each is as large as the corpus.
_MOST_EXPLAINERS = 4

#: For each test example's line, its verdict under each default collapse.
_DefaultVerdicts = dict[int, tuple[Verdict, ...]]


@dataclass
class _Kept:
    """What a study keeps between explanations, so that later ones ask the solver nothing."""

    training: TrainingIndex
    #: By a theory's criteria and rules. The one that was used last comes last.
    explainers: dict[tuple[Criteria, tuple[Statement, ...]], Explainer] = field(
        default_factory=dict
    )
    default_verdicts: dict[Criteria, _DefaultVerdicts] = field(default_factory=dict)


def explain(corpora: Corpora, theory: Theory, line: int) -> Explanation:
    """Explain the test example that starts on this line, under any theory of the study."""
    return explain_all(corpora, theory, [corpora.example(line)])[0]


def explain_all(
    corpora: Corpora, theory: Theory, examples: Sequence[Example], defaults: Coverage | None = None
) -> list[Explanation]:
    """Explain many test examples at once, which is quicker than one by one.

    `defaults` is the coverage under the default collapses and the theory's criteria, if at hand.
    """
    explainer, kept, criteria = explainer_for(corpora, theory), _kept(corpora), theory.criteria
    if criteria not in kept.default_verdicts:
        defaults = defaults or coverage(corpora, None, criteria, with_cost=False)
        kept.default_verdicts[criteria] = _verdicts_by_line(defaults)
    verdicts = kept.default_verdicts[criteria]
    return [
        explainer.explain(
            example, dict(zip(corpora.default_collapses, verdicts[example.line], strict=True))
        )
        for example in examples
    ]


def explainer_for(corpora: Corpora, theory: Theory) -> Explainer:
    """The theory's explainer. The study keeps the few that were used last."""
    with corpora.database.lock:
        kept = _kept(corpora)
        key = theory.criteria, theory.program.statements
        explainer = kept.explainers.pop(key, None) or Explainer(theory, kept.training)
        kept.explainers[key] = explainer
        if len(kept.explainers) > _MOST_EXPLAINERS:
            oldest = next(iter(kept.explainers))
            del kept.explainers[oldest]
    return explainer


def forget_explainers(corpora: Corpora) -> None:
    """Free the memory of the explainers that the study keeps."""
    _kept(corpora).explainers.clear()


def training_of(corpora: Corpora) -> TrainingIndex:
    """The index of the study's training set, which is built once."""
    return _kept(corpora).training


def _kept(corpora: Corpora) -> _Kept:
    with corpora.database.lock:
        if "explain" not in corpora.remembered:
            corpora.remembered["explain"] = _Kept(TrainingIndex(corpora.training))
        kept: _Kept = corpora.remembered["explain"]
    return kept


def _verdicts_by_line(coverage: Coverage) -> _DefaultVerdicts:
    lines = (example.line for example in coverage.examples)
    verdicts = zip(*(result.verdicts for result in coverage), strict=True)
    return dict(zip(lines, verdicts, strict=True))
