"""The result of `Study.against`: a model's results beside kanlog's, as data, tables and words.

A collapse is a choice of what to treat alike, and a control is one that is too coarse on purpose.
Under each, a test example has a verdict: "admissible" if training has all its parts, or else the
first check that it fails. Its ease, from 0 to 1, says how often training has its parts. An AUC says
how well either one tells the examples that the model got right from those that it got wrong.

A row of the model's file is joined if its test example was found. The gold is the output that the
test set expects, and an example's type is the benchmark's name for what it tests. The figures are
computed in `against.py`. `Comparison` presents them for one model, and `SideBySide` for several.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from logic.analysis.predict.auc import Auc, Lead
from logic.analysis.predict.ease import excerpt
from logic.analysis.predict.grade import Holds
from logic.analysis.predict.join import JoinedBy, Unjoined
from logic.analysis.predict.outputs import MISTAKES, Mistake, Outcome
from logic.corpus import Example
from logic.presentation import Table, Tabular, share
from logic.theory.theory import Criteria
from logic.theory.verdicts import VERDICTS, Verdict


class Score(NamedTuple):
    """How many of some examples a model got right. From accuracies by type, it is an estimate."""

    right: float = 0
    total: int = 0

    @property
    def accuracy(self) -> float | None:
        return self.right / self.total if self.total else None

    def __str__(self) -> str:
        return "–" if self.accuracy is None else f"{share(self.accuracy, 3)} of {self.total:,}"

    def to_json(self) -> dict[str, Any]:
        return {**self._asdict(), "accuracy": self.accuracy}


def scores_by(groups: Iterable[str], right: Iterable[float]) -> dict[str, Score]:
    """The score of each group, given each example's group and result."""
    scores: dict[str, Score] = {}
    for (group, credit), count in sorted(Counter(zip(groups, right, strict=True)).items()):
        before = scores.get(group, Score())
        scores[group] = Score(before.right + credit * count, before.total + count)
    return scores


@dataclass(frozen=True)
class CollapseScores:
    """A model's results by the verdicts of one collapse."""

    collapse: str
    control: bool
    #: The collapse's name, marked if it is a control.
    label: str
    by_verdict: Mapping[Verdict, Score]
    #: How well being admissible tells right from wrong. It is also the mean of the two recalls.
    auc: Auc | None
    #: The surprises, as lines of the test set. A table of accuracies by type gives none.
    admissible_but_wrong: Sequence[int] = field(repr=False)
    inadmissible_but_right: Sequence[int] = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        return {
            "collapse": self.collapse,
            "control": self.control,
            "by_verdict": {name: score.to_json() for name, score in self.by_verdict.items()},
            "auc": self.auc and self.auc._asdict(),
            "admissible_but_wrong": self.admissible_but_wrong,
            "inadmissible_but_right": self.inadmissible_but_right,
        }


@dataclass(frozen=True, repr=False)
class Comparison(Tabular):
    """A model's results on the test examples that it has a row for. Index it by a collapse."""

    #: The name of its file, or of its column if that names a model.
    model: str
    file: str
    joined_by: JoinedBy
    #: The column that was read, and whether it holds "outputs", "right_or_wrong" or "accuracies".
    column: str
    holds: Holds
    #: What "right" means, in words. For outputs, also the notation that they were read in, and
    #: whether a dependency parse needed the gold's tags too.
    measure: str
    notation: str
    strict: bool
    #: The rows of the predictions: each is joined or not.
    rows: int
    #: The settings under which the verdicts were given.
    criteria: Criteria
    overall: Score
    #: Types that share a row of accuracies stand under its name, which `pooled` gives for each.
    by_type: Mapping[str, Score]
    pooled: Mapping[str, str]
    by_collapse: Sequence[CollapseScores]
    #: How well ease ranks right above wrong, how well a smaller tree does, and the first AUC less
    #: the second. None if all are right or all wrong.
    ease_auc: Auc | None
    length_auc: Auc | None
    ease_over_length: Lead | None
    #: One for each joined example, in the order of the test set, as are the next three.
    outcomes: Sequence[Outcome]
    examples: Sequence[Example]
    #: What the model should have written.
    golds: Sequence[str]
    eases: Sequence[float]
    unjoined: Sequence[Unjoined]
    #: The lines of the test sentences that a parser cut into other sentences or tokens, and the
    #: number of other test examples without a result. Neither count in any figure.
    cut_otherwise: Sequence[int]
    unpredicted: int

    def __getitem__(self, collapse: str) -> CollapseScores:
        return {scores.collapse: scores for scores in self.by_collapse}[collapse]

    def __repr__(self) -> str:
        return f"<Comparison: {self.overall.right:,.0f} of {self.overall.total:,} right>"

    @property
    def malformed(self) -> list[Outcome]:
        """The outputs that could not be parsed. They count as wrong."""
        return [outcome for outcome in self.outcomes if outcome.malformed]

    @property
    def differences(self) -> dict[Mistake, int] | None:
        """The wrong outputs by their first difference from the gold. None without outputs."""
        counts = Counter(outcome.difference for outcome in self.outcomes)
        return {kind: counts[kind] for kind in MISTAKES} if self.holds == "outputs" else None

    @property
    def predictors(self) -> dict[str, Auc | Lead | None]:
        """Every AUC, under the name that tables give it."""
        return {
            **{scores.label: scores.auc for scores in self.by_collapse},
            "ease": self.ease_auc,
            "length (baseline)": self.length_auc,
            "ease less length": self.ease_over_length,
        }

    def summary(self) -> str:
        """What was read, and what was left out."""
        right, total = self.overall
        sentences = [
            f"{self.file}: {self.rows - len(self.unjoined):,} of {self.rows:,} rows joined by "
            f"{self.joined_by}, with {self.holds.replace('_', ' ')} in column {self.column}."
        ]
        if self.holds == "accuracies":
            sentences.append(f"Each of {total:,} examples counts as right at its type's rate.")
        else:
            sentences.append(f"Right: {right:,} ({share(right / total)}).")
            malformed = f", of which malformed: {len(self.malformed):,}" if self.differences else ""
            sentences.append(f"Wrong: {total - right:,}{malformed}.")
        if self.holds == "outputs":
            sentences.append(f"Right means {self.measure}.")
        for name in set(self.pooled.values()):  # at most one, such as "others"
            sentences.append(f"{name} stands for the {len(self.pooled):,} types without a row.")
        left_out = {
            "Test sentences that the parser cut otherwise": len(self.cut_otherwise),
            "Test examples without a result": self.unpredicted,
        }
        sentences += [f"{what}, left out: {count:,}." for what, count in left_out.items() if count]
        if not self.ease_auc:
            sentences.append("There is no AUC, which needs both right and wrong rows.")
        return " ".join(sentences)

    def tables(self, shown: int = 10) -> list[Table]:
        """The tables that have rows. Lists of examples are cut after `shown`."""
        areas = [(name, str(area)) for name, area in self.predictors.items() if area]
        admissible_but_wrong = {s.label: s.admissible_but_wrong for s in self.by_collapse}
        inadmissible_but_right = {s.label: s.inadmissible_but_right for s in self.by_collapse}
        tables = [
            self.by_verdict(),
            self._by_type(),
            self._wrong_outputs(),
            Table("Telling right from wrong", ("predictor", "AUC (95% interval)"), areas),
            self._surprises("Admissible but wrong", admissible_but_wrong, shown),
            self._surprises("Inadmissible but right", inadmissible_but_right, shown),
            *self.faults(shown),
        ]
        return [table for table in tables if table.rows]

    def by_verdict(self) -> Table:
        """The accuracy under each verdict that occurs, for each collapse."""
        occurring = [
            verdict
            for verdict in VERDICTS
            if any(scores.by_verdict[verdict].total for scores in self.by_collapse)
        ]
        header = ["collapse", *occurring]
        rows = [
            [scores.label, *(str(scores.by_verdict[verdict]) for verdict in occurring)]
            for scores in self.by_collapse
        ]
        if self.holds != "accuracies":
            header += ["admissible but wrong", "inadmissible but right"]
            for row, scores in zip(rows, self.by_collapse, strict=True):
                lists = scores.admissible_but_wrong, scores.inadmissible_but_right
                row += [f"{len(lines):,}" for lines in lists]
        return Table(f"Accuracy by verdict, with {self.criteria}", header, rows)

    def faults(self, shown: int) -> list[Table]:
        """The outputs that could not be read, and the rows that did not join."""
        lines_and_causes: dict[str, Sequence[tuple[int, str | None]]] = {
            "Malformed outputs, which count as wrong": [
                (outcome.row, outcome.malformed) for outcome in self.malformed
            ],
            "Outputs too large to read, which count as wrong in structure": [
                (outcome.row, outcome.past_limit) for outcome in self.outcomes if outcome.past_limit
            ],
            "Rows that did not join": self.unjoined,
        }
        tables = []
        for title, faults in lines_and_causes.items():
            rows = [(str(line), cause) for line, cause in sorted(faults)]
            tables.append(_first_rows(title, ("line", "cause"), rows, shown))
        return tables

    def records(self) -> list[dict[str, Any]]:
        """For each joined example, its result, its output and gold, and its ease."""
        rows = zip(self.outcomes, self.golds, self.eases, strict=True)
        return [{**outcome._asdict(), "gold": gold, "ease": ease} for outcome, gold, ease in rows]

    def to_json(self) -> dict[str, Any]:
        areas = {"ease": self.ease_auc, "length": self.length_auc}
        described = ("model", "file", "joined_by", "column", "holds", "measure", "rows")
        return {
            **{key: getattr(self, key) for key in described},
            "joined": self.overall.total,
            "right": self.overall.right,
            "accuracy": self.overall.accuracy,
            "malformed": len(self.malformed),
            "differences": self.differences,
            "cut_otherwise": len(self.cut_otherwise),
            "unpredicted": self.unpredicted,
            "unjoined": [row._asdict() for row in self.unjoined],
            "auc": {name: area and area._asdict() for name, area in areas.items()},
            "ease_over_length": self.ease_over_length and self.ease_over_length._asdict(),
            **vars(self.criteria),
            "by_type": {name: score.to_json() for name, score in self.by_type.items()},
            "pooled": dict(self.pooled),
            "by_collapse": [scores.to_json() for scores in self.by_collapse],
            "examples": [] if self.holds == "accuracies" else self.records(),
        }

    def _by_type(self) -> Table:
        total_ease: dict[str, float] = defaultdict(float)
        for example, value in zip(self.examples, self.eases, strict=True):
            total_ease[self.pooled.get(example.type, example.type)] += value
        rows = [
            (name, total, round(right), share(right / total, 3), f"{total_ease[name] / total:.3f}")
            for name, (right, total) in self.by_type.items()
        ]
        header = ("type", "examples", "right", "accuracy", "mean ease")
        has_types = any(name for name in self.by_type)
        return Table("Accuracy by type", header, rows if has_types else [])

    def _wrong_outputs(self) -> Table:
        wrong = self.overall.total - self.overall.right
        counts = self.differences if self.differences and wrong else {}
        rows = [(kind, count, share(count / wrong, 3)) for kind, count in counts.items()]
        return Table("Wrong outputs", ("first difference", "outputs", "share"), rows)

    def _surprises(
        self, title: str, lines_by_collapse: Mapping[str, Sequence[int]], shown: int
    ) -> Table:
        """The examples on some test lines. Those listed under the most collapses come first."""
        collapses_by_line = defaultdict(list)
        for collapse, lines in lines_by_collapse.items():
            for line in lines:
                collapses_by_line[line].append(collapse)
        examples = [example for example in self.examples if example.line in collapses_by_line]
        examples.sort(key=lambda example: -len(collapses_by_line[example.line]))
        rows = []
        for example in examples:
            collapses = collapses_by_line[example.line]
            is_under_all = len(collapses) == len(lines_by_collapse) > 1
            under = "every collapse" if is_under_all else ", ".join(collapses)
            rows.append((str(example.line), under, excerpt(example)))
        return _first_rows(title, ("test line", "under", "example"), rows, shown)


@dataclass(frozen=True)
class SideBySide(Tabular):
    """One `Comparison` for each model. Index it by a model's name."""

    models: Sequence[Comparison]

    def __getitem__(self, model: str) -> Comparison:
        return {result.model: result for result in self.models}[model]

    def __iter__(self) -> Iterator[Comparison]:
        return iter(self.models)

    def __len__(self) -> int:
        return len(self.models)

    def records(self) -> list[dict[str, Any]]:
        """One for each model and example."""
        return [{"model": result.model, **record} for result in self for record in result.records()]

    def to_json(self) -> dict[str, Any]:
        return {"models": [result.to_json() for result in self]}

    def tables(self, shown: int = 10) -> list[Table]:
        """The tables that have rows. Lists of rows are cut after `shown`."""
        tables = [self._overall(), self._by_type(), self._areas()]
        for result in self:
            for table in (result.by_verdict(), *result.faults(shown)):
                tables.append(table._replace(title=f"{result.model}: {table.title}"))
        return [table for table in tables if table.rows]

    def _overall(self) -> Table:
        """If any model's file has outputs, there is a column for each kind of mistake."""
        mistakes = MISTAKES if any(result.differences for result in self) else ()
        rows = []
        for result in self:
            right, total = result.overall
            counts = result.differences.values() if result.differences else ["–"] * len(mistakes)
            rows.append((result.model, total, round(right), share(right / total, 3), *counts))
        title = "Models, with wrong outputs by their first difference" if mistakes else "Models"
        return Table(title, ("model", "examples", "right", "accuracy", *mistakes), rows)

    def _by_type(self) -> Table:
        types = sorted({name for result in self for name in result.by_type})
        rows = [
            (name, *(str(result.by_type.get(name, Score())) for result in self)) for name in types
        ]
        header = ("type", *(result.model for result in self))
        return Table("Accuracy by type", header, rows if any(types) else [])

    def _areas(self) -> Table:
        rows = []
        for predictor in self.models[0].predictors:
            areas = [result.predictors[predictor] for result in self]
            if any(areas):
                rows.append((predictor, *(str(area or "–") for area in areas)))
        header = ("predictor", *(result.model for result in self))
        return Table("Telling right from wrong: AUC (95% interval)", header, rows)


def _first_rows(
    title: str, header: Sequence[str], rows: Sequence[Sequence[object]], shown: int
) -> Table:
    """A table of the first `shown` rows, whose title says if there are more."""
    if len(rows) > shown:
        title = f"{title}: first {shown:,} of {len(rows):,}"
    return Table(title, header, rows[:shown], left=len(header))
