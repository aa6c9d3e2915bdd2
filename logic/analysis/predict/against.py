"""Models' results beside the verdicts and the forecast."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath

from logic.analysis.coverage.coverage import Coverage
from logic.analysis.coverage.coverage import coverage as covered
from logic.analysis.coverage.tally import CollapseResult
from logic.analysis.predict.auc import auc, lead
from logic.analysis.predict.column_names import is_generic
from logic.analysis.predict.comparison import CollapseScores, Comparison, Score, scores_by
from logic.analysis.predict.ease import predict
from logic.analysis.predict.grade import Grading, Marked, mark, mark_each
from logic.analysis.predict.model_file import Predictions
from logic.analysis.predict.side_by_side import SideBySide
from logic.corpus import Corpus, Example, write_form
from logic.errors import KanlogError
from logic.files import StrPath
from logic.theory.corpora import Corpora
from logic.theory.verdicts import VERDICTS

#: A file, several files, or predictions by the name of their model.
Models = StrPath | Iterable[StrPath] | Mapping[str, Predictions]


def against(
    corpora: Corpora, predictions: Predictions, coverage: Coverage | None, grading: Grading
) -> Comparison:
    """See `Study.against`."""
    marked = mark(predictions, corpora.test, grading)
    return compare(corpora, by_name([marked]), coverage).models[0]


def against_each(
    corpora: Corpora, models: Models, coverage: Coverage | None, grading: Grading
) -> SideBySide:
    """See `Study.against_each`."""
    return compare(corpora, mark_models(corpora, models, grading), coverage)


def mark_models(corpora: Corpora, models: Models, grading: Grading) -> dict[str, Marked]:
    """Each model's results, by a name that tells it from the others."""
    if isinstance(models, Mapping):
        found = {name: mark(source, corpora.test, grading) for name, source in models.items()}
    else:
        files = [models] if isinstance(models, str | os.PathLike) else dict.fromkeys(models)
        marked = [each for file in files for each in mark_each(file, corpora.test, grading)]
        found = by_name(marked)
    if not found:
        raise KanlogError("no model was given")
    return found


def compare(
    corpora: Corpora, models: Mapping[str, Marked], coverage: Coverage | None
) -> SideBySide:
    """Set results that are already marked beside the verdicts and the forecast."""
    coverage = coverage or covered(corpora, with_cost=False)
    lines = {outcome.line for marked in models.values() for outcome in marked.outcomes}
    joined = [example for example in corpora.test.examples if example.line in lines]
    ease = {each.line: each.ease for each in predict(corpora, joined)}
    return SideBySide(
        [_comparison(name, marked, corpora.test, coverage, ease) for name, marked in models.items()]
    )


def by_name(marked: Sequence[Marked]) -> dict[str, Marked]:
    """A model goes by its file's name or, if it shares the file or heads a column, by that.

    Where that tells no two apart, each gets its file's name and the nearest folder that differs.
    A name ends up in pages that are sent to others, so it never holds a whole path.
    """
    files = [each.file for each in marked]

    def short(each: Marked) -> str:
        stem = os.path.basename(each.file).removesuffix(".gz").rsplit(".", 1)[0]
        return stem if files.count(each.file) == 1 and is_generic(each.column) else each.column

    def long(each: Marked) -> str:
        name = _telling_name(each.file, files)
        return f"{name}:{each.column}" if files.count(each.file) > 1 else name

    for name in (short, long):
        if len(named := {name(each): each for each in marked}) == len(marked):
            return named
    return {f"{short(each)} ({number})": each for number, each in enumerate(marked, 1)}


def _telling_name(file: str, files: Sequence[str]) -> str:
    """A file's name, after the nearest folder's if another file has that name too.

    >>> _telling_name("/home/ana/lstm/out/a.txt", ["/home/ana/t5/out/a.txt"])
    'lstm/a.txt'
    """
    path = PurePath(os.path.abspath(file))
    others = {PurePath(os.path.abspath(other)) for other in files} - {path}
    namesakes = [other for other in others if other.name == path.name]
    for height, folder in enumerate(reversed(path.parts[1:-1]), 2):
        if any(other.parts[-height:] != path.parts[-height:] for other in namesakes):
            return f"{folder}/{path.name}"
    return path.name


def _form(example: Example) -> str:
    return example.form or write_form(example._replace(sentence=""))


def _comparison(
    model: str,
    marked: Marked,
    test: Corpus,
    coverage: Coverage,
    ease: Mapping[int, float],
) -> Comparison:
    index = {example.line: at for at, example in enumerate(test.examples)}
    joined = [index[outcome.line] for outcome in marked.outcomes]
    examples = [test.examples[at] for at in joined]
    right = [outcome.right for outcome in marked.outcomes]
    types = [marked.pooled.get(example.type, example.type) for example in examples]
    clusters = types if marked.holds == "accuracies" else None
    eases = [ease[example.line] for example in examples]
    shortness = [-len(example.words) for example in examples]

    def under(result: CollapseResult) -> CollapseScores:
        verdicts = [result.verdicts[at] for at in joined]
        scores = scores_by(verdicts, right)
        admitted = [verdict == "admissible" for verdict in verdicts]
        both = zip(marked.outcomes, admitted, strict=True)
        surprises = [] if clusters else [each for each, yes in both if each.right != yes]
        return CollapseScores(
            result.collapse,
            result.control,
            result.label,
            {verdict: scores.get(verdict, Score()) for verdict in VERDICTS},
            auc(admitted, right, clusters=clusters),
            [each.line for each in surprises if not each.right],
            [each.line for each in surprises if each.right],
        )

    return Comparison(
        model=model,
        **marked._asdict(),
        criteria=coverage.criteria,
        overall=Score(sum(right), len(right)),
        by_type=scores_by(types, right),
        by_collapse=list(map(under, coverage)),
        ease_auc=auc(eases, right, clusters=clusters),
        length_auc=auc(shortness, right, clusters=clusters),
        ease_over_length=lead(eases, shortness, right, clusters=clusters),
        examples=examples,
        golds=[test.outputs.get(example.line) or _form(example) for example in examples],
        eases=eases,
        unpredicted=len(index) - len(joined) - len(marked.cut_otherwise),
    )
