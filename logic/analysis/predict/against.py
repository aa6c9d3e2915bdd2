"""Whether a model fails where kanlog says that it should: its results beside the verdicts.

A collapse is a choice of what to treat alike, such as all nouns. Under each, a test example gets a
verdict: "admissible" if training has all its parts, or else the first check that it fails. An
example also has an ease, from 0 to 1, by how often training has its parts.

A model's file is first marked, which gives right or wrong for each example. `compare` then counts
the accuracy under each verdict. It also measures, as an area under the ROC curve, how well the
verdicts and the ease tell right from wrong, with the example's shortness as a baseline.

`Corpora` is a training set with its test set, and a `Coverage` has a result for each collapse.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence

from logic.analysis.coverage.coverage import Coverage
from logic.analysis.coverage.coverage import coverage as compute_coverage
from logic.analysis.coverage.tally import CollapseResult
from logic.analysis.predict.auc import auc, lead
from logic.analysis.predict.column_names import role_of
from logic.analysis.predict.comparison import (
    CollapseScores,
    Comparison,
    Score,
    SideBySide,
    scores_by,
)
from logic.analysis.predict.ease import predict
from logic.analysis.predict.grade import Grading, Marked, mark, mark_each
from logic.analysis.predict.join import gold_of
from logic.analysis.predict.model_file import Predictions
from logic.analysis.predict.outputs import Outcome
from logic.corpus import Corpus
from logic.errors import KanlogError
from logic.files import StrPath, telling_name
from logic.theory.corpora import Corpora
from logic.theory.verdicts import VERDICTS

#: A file, several files, or predictions by the name of their model.
Models = StrPath | Iterable[StrPath] | Mapping[str, Predictions]


def against(
    corpora: Corpora, predictions: Predictions, coverage: Coverage | None, grading: Grading
) -> Comparison:
    """Mark one model and compare it. Without `coverage`, the verdicts are computed here."""
    marked = mark(predictions, corpora.test, grading)
    return compare(corpora, by_name([marked]), coverage).models[0]


def against_each(
    corpora: Corpora, models: Models, coverage: Coverage | None, grading: Grading
) -> SideBySide:
    """Mark several models and compare each."""
    return compare(corpora, mark_models(corpora, models, grading), coverage)


def mark_models(corpora: Corpora, models: Models, grading: Grading) -> dict[str, Marked]:
    """Each model's results, by a name that tells it from the others."""
    test = corpora.test
    if isinstance(models, Mapping):
        named = {name: mark(source, test, grading) for name, source in models.items()}
    else:
        files = [models] if isinstance(models, str | os.PathLike) else dict.fromkeys(models)
        named = by_name([model for file in files for model in mark_each(file, test, grading)])
    if not named:
        raise KanlogError("no model was given")
    return named


def compare(
    corpora: Corpora, models: Mapping[str, Marked], coverage: Coverage | None
) -> SideBySide:
    """Set results that are already marked beside the verdicts and the forecast."""
    coverage = coverage or compute_coverage(corpora, with_cost=False)
    lines = {outcome.line for marked in models.values() for outcome in marked.outcomes}
    graded = [example for example in corpora.test.examples if example.line in lines]
    ease = {line: ease for line, ease, _ in predict(corpora, graded)}
    return SideBySide(
        [_comparison(name, marked, corpora.test, coverage, ease) for name, marked in models.items()]
    )


def by_name(models: Sequence[Marked]) -> dict[str, Marked]:
    """Name each model: by its column if that is a name such as `t5`, and otherwise by its file.

    If two get one name, all go by their files, with the nearest folder that differs. A name ends up
    in pages that are sent to others, so it never holds a whole path.
    """
    files = [model.file for model in models]

    def short_name(model: Marked) -> str:
        is_generic = model.column.isdecimal() or role_of(model.column) is not None
        if is_generic and files.count(model.file) == 1:
            return os.path.basename(model.file).removesuffix(".gz").rsplit(".", 1)[0]
        return model.column

    def long_name(model: Marked) -> str:
        name = telling_name(model.file, files)
        return f"{name}:{model.column}" if files.count(model.file) > 1 else name

    for name_of in (short_name, long_name):
        named = {name_of(model): model for model in models}
        if len(named) == len(models):
            return named
    return {f"{short_name(model)} ({number})": model for number, model in enumerate(models, 1)}


def _comparison(
    model: str,
    marked: Marked,
    test: Corpus,
    coverage: Coverage,
    ease: Mapping[int, float],
) -> Comparison:
    """One model's figures. `ease` is by the examples' lines."""
    index_of = {example.line: index for index, example in enumerate(test.examples)}
    graded = [index_of[outcome.line] for outcome in marked.outcomes]  # indices in the test set
    examples = [test.examples[index] for index in graded]
    right = [outcome.right for outcome in marked.outcomes]
    types = [marked.pooled.get(example.type, example.type) for example in examples]
    # A paper's table gives one accuracy for each type of example, or for several types pooled.
    # The examples that share such a figure are one cluster: they are no independent evidence.
    clusters = types if marked.holds == "accuracies" else None
    eases = [ease[example.line] for example in examples]
    shortness = [-len(example.words) for example in examples]

    return Comparison(
        model=model,
        **marked._asdict(),  # a Comparison has all the fields of Marked too
        criteria=coverage.criteria,
        overall=Score(sum(right), len(right)),
        by_type=scores_by(types, right),
        by_collapse=[_by_verdict(result, graded, marked.outcomes, clusters) for result in coverage],
        ease_auc=auc(eases, right, clusters=clusters),
        length_auc=auc(shortness, right, clusters=clusters),
        ease_over_length=lead(eases, shortness, right, clusters=clusters),
        examples=examples,
        golds=[gold_of(example, test) for example in examples],
        eases=eases,
        unpredicted=len(test.examples) - len(graded) - len(marked.cut_otherwise),
    )


def _by_verdict(
    result: CollapseResult,
    graded: Sequence[int],
    outcomes: Sequence[Outcome],
    clusters: Sequence[str] | None,
) -> CollapseScores:
    """A model's scores under one collapse. `graded` has each outcome's index in the test set."""
    verdicts = [result.verdicts[index] for index in graded]
    admitted = [verdict == "admissible" for verdict in verdicts]
    right = [outcome.right for outcome in outcomes]
    scores = scores_by(verdicts, right)
    admissible_but_wrong, inadmissible_but_right = [], []
    if not clusters:  # a type's accuracy does not say which examples were right
        for outcome, is_admitted in zip(outcomes, admitted, strict=True):
            if is_admitted and not outcome.right:
                admissible_but_wrong.append(outcome.line)
            elif outcome.right and not is_admitted:
                inadmissible_but_right.append(outcome.line)
    return CollapseScores(
        collapse=result.collapse,
        control=result.control,
        label=result.label,
        by_verdict={verdict: scores.get(verdict, Score()) for verdict in VERDICTS},
        auc=auc(admitted, right, clusters=clusters),
        admissible_but_wrong=admissible_but_wrong,
        inadmissible_but_right=inadmissible_but_right,
    )
