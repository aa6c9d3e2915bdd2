"""Everything that a report shows: coverage, the examples, models' results and an audit."""

from __future__ import annotations

import gc
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any, NamedTuple, Protocol

from logic.analysis.audit import Audit, audit
from logic.analysis.coverage.coverage import Coverage
from logic.analysis.coverage.coverage import coverage as covered
from logic.analysis.coverage.tally import Tally
from logic.analysis.explain.explain import explain_all, forget, read, training_of
from logic.analysis.explain.result import Explanation
from logic.analysis.predict.against import compare
from logic.analysis.predict.comparison import Comparison, Score
from logic.analysis.predict.grade import Marked
from logic.analysis.report.parts import Parts, sample
from logic.analysis.report.sheet import Sheet, sheet
from logic.corpus import Example
from logic.gc_pause import collector_paused
from logic.presentation import Table, Tabular
from logic.theory.collapses import CollapseSpec, find, spec_name
from logic.theory.corpora import Corpora
from logic.theory.theory import Criteria
from logic.theory.verdicts import VERDICTS, Verdict

#: Beyond this many types, the rarest share one row of the heat map.
MOST_TYPES = 60
_MANY_PAIRS = 100_000


class Cell(NamedTuple):
    """Some test examples under one collapse, and a few of them explained."""

    tally: Tally
    explanations: Sequence[Explanation]


class TypeRow(NamedTuple):
    """A row of the heat map, with one cell for each collapse."""

    name: str
    cells: Sequence[Cell]
    #: How each model did on the row's examples.
    scores: Sequence[Score]

    @property
    def score(self) -> Score | None:
        """The first model's."""
        return self.scores[0] if self.scores else None


class Finding(Protocol):
    """What `fit` found for a model. Searches lie above analyses, so the study hands it in."""

    @property
    def finding(self) -> str: ...
    def remarks(self) -> list[str]: ...
    def tables(self) -> list[Table]: ...
    def to_json(self) -> dict[str, Any]: ...


@dataclass(frozen=True, repr=False)
class Report(Tabular):
    """`logic.report_html` makes a page of it."""

    coverage: Coverage
    #: The comment at the top of each collapse's files.
    summaries: Mapping[str, str]
    #: The default collapses that are not shown, each with the one to which it adds nothing.
    left_out: Mapping[str, str]
    rows: Sequence[TypeRow]
    audit: Audit
    models: Sequence[Comparison]
    fits: Mapping[str, Finding]
    #: The examples that the page holds, the row of each, and a sheet for each collapse.
    parts: Parts
    row_of: Sequence[int]
    sheets: Sequence[Sheet]

    @property
    def comparison(self) -> Comparison | None:
        """The first model's results."""
        return self.models[0] if self.models else None

    def tables(self) -> list[Table]:
        model = [table for each in self.models for table in each.tables()]
        return [*self.coverage.tables(), *model, *(t for t in self.audit.tables() if t.rows)]

    def records(self) -> list[dict[str, Any]]:
        """Those of its coverage. Its audit and its comparison have their own."""
        return self.coverage.records()

    def to_json(self) -> dict[str, Any]:
        cells = (cell for row in self.rows for cell in row.cells)
        models = [each.to_json() for each in self.models]
        return {
            "coverage": self.coverage.to_json(),
            "explanations": [each.to_json() for cell in cells for each in cell.explanations],
            "model": models[0] if models else None,
            "other_models": models[1:],
            "fits": [each.to_json() for each in self.fits.values()],
            "audit": self.audit.to_json(),
        }


@collector_paused()
def report(
    corpora: Corpora,
    collapses: Iterable[CollapseSpec] | CollapseSpec | None,
    criteria: Criteria,
    examples: int,
    models: Mapping[str, Marked],
    fits: Mapping[str, Finding],
    seed: int,
) -> Report:
    """See `Study.report`."""
    wanted = corpora.named(collapses or None)
    specs = {spec_name(spec): spec for spec in wanted}
    coverage = covered(corpora, wanted, criteria)
    defaults = None if collapses else coverage
    left_out = {r.collapse: r.same_as for r in coverage if r.same_as and not collapses}
    coverage = coverage.without_repeats() if left_out else coverage
    compared = compare(corpora, models, coverage).models if models else []
    _free_solvers(corpora)
    findings = audit(corpora)
    test = corpora.test.examples
    groups = _groups(test)
    row_of = {index: row for row, group in enumerate(groups.values()) for index in group}
    in_order = [row_of[index] for index in range(len(test))]
    held = sample(test, (zip(in_order, result.verdicts, strict=True) for result in coverage))
    parts = Parts([test[index] for index in held], training_of(corpora))
    columns = []
    sheets: list[Sheet] = []
    for result in coverage:
        chosen = [_telling(group, result.verdicts, examples) for group in groups.values()]
        asked = [test[index] for index in chain.from_iterable(chosen)]
        _free_solvers(corpora)
        theory = corpora.theory(specs[result.collapse], criteria)
        verdicts = [result.verdicts[index] for index in held]
        sheets.append(sheet(parts, read(corpora, theory), verdicts, sheets))
        found = iter(explain_all(corpora, theory, asked, defaults) if asked else ())
        forget(corpora)  # on a treebank, a reading is as large as the corpus
        gc.collect(0)
        tallies: Iterable[Counter[str]] = (
            Counter(result.verdicts[index] for index in group) for group in groups.values()
        )
        columns.append(
            [
                Cell(Tally(**tally), [next(found) for _ in indices])
                for tally, indices in zip(tallies, chosen, strict=True)
            ]
        )
    right = [{each.line: each.right for each in model.outcomes} for model in compared]
    rows = [
        TypeRow(name, cells, [_score(own, (test[i] for i in group)) for own in right])
        for (name, group), *cells in zip(groups.items(), *columns, strict=True)
    ]
    summaries = {name: " ".join(p.summary for p in find(spec)) for name, spec in specs.items()}
    held_rows = [row_of[index] for index in held]
    return Report(
        coverage,
        summaries,
        left_out,
        rows,
        findings,
        compared,
        fits,
        parts,
        held_rows,
        sheets,
    )


def _free_solvers(corpora: Corpora) -> None:
    """clingo frees nothing, so on a large corpus each step starts with new processes."""
    if len(corpora.train.pairs) > _MANY_PAIRS:
        corpora.close()
    corpora.database.tidy()


def _groups(test: Sequence[Example]) -> dict[str, list[int]]:
    """For each row's name, the indices of its examples, the smallest examples first."""
    sizes = Counter(example.type for example in test)
    kept = sizes if len(sizes) <= MOST_TYPES else dict(sizes.most_common(MOST_TYPES - 1))
    names = {name: name or "(no type)" for name in sorted(kept)}
    if list(sizes) == [""]:
        names[""] = "all examples"
    rest = f"({len(sizes) - len(kept):,} rarer types)"
    groups: dict[str, list[int]] = {name: [] for name in [*names.values(), rest]}
    for index in sorted(range(len(test)), key=lambda index: len(test[index].words)):
        groups[names.get(test[index].type, rest)].append(index)
    return {name: group for name, group in groups.items() if group}


def _telling(group: Sequence[int], verdicts: Sequence[Verdict], most: int) -> list[int]:
    """Examples of each verdict in turn, the failures and the commoner verdicts first."""
    by_verdict = defaultdict(list)
    for index in group:
        by_verdict[verdicts[index]].append(index)
    order = sorted(VERDICTS, key=lambda v: (v == "admissible", -len(by_verdict[v])))
    turns = zip_longest(*(by_verdict[verdict][:most] for verdict in order))
    return [index for turn in turns for index in turn if index is not None][:most]


def _score(right: Mapping[int, float], examples: Iterable[Example]) -> Score:
    results = [right[example.line] for example in examples if example.line in right]
    return Score(sum(results), len(results))
