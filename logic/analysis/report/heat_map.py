"""The report's heat map: a row for each type of test example, and a column for each collapse.

A *type* is the benchmark's name for what an example tests. A *collapse* is a choice of addresses
and words that count as the same. Under it each example has a *verdict*: "admissible", or the gate
(G1 to G4) at which training lacks something that it needs. A cell counts the verdicts of one type
under one collapse, and explains a few of its examples. Each row ends with the models' scores.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from logic.analysis.coverage.tally import Tally
from logic.analysis.explain.result import Explanation
from logic.analysis.predict.comparison import Comparison, Score
from logic.corpus import Example
from logic.theory.verdicts import VERDICTS, Verdict

#: Beyond this many types, the rarest share one row.
MOST_TYPES = 60


class HeatCell(NamedTuple):
    """The test examples of one type under one collapse, and a few of them explained."""

    tally: Tally
    explanations: Sequence[Explanation]


class TypeRow(NamedTuple):
    """A row of the heat map, with one cell for each collapse."""

    name: str
    cells: Sequence[HeatCell]
    #: How each model did on the row's examples.
    scores: Sequence[Score]

    @property
    def score(self) -> Score | None:
        """How the first model did."""
        return self.scores[0] if self.scores else None


class HeatMap:
    """Sorts a test set into rows. Call `add_column` for each collapse, and then `rows`."""

    def __init__(self, test: Sequence[Example], explained_per_cell: int) -> None:
        self._test = test
        self._explained_per_cell = explained_per_cell
        #: For each row by its name, the indices of its examples, the smallest examples first.
        self._members = _members_of_rows(test)
        #: For each test example, the number of its row.
        self.row_of = [0] * len(test)
        for row, members in enumerate(self._members.values()):
            for index in members:
                self.row_of[index] = row
        #: For each row by its name, the cells of the columns that were added so far.
        self._cells: dict[str, list[HeatCell]] = {name: [] for name in self._members}

    def add_column(
        self, verdicts: Sequence[Verdict], explain: Callable[[list[Example]], list[Explanation]]
    ) -> None:
        """Add a collapse, given its verdict on each test example and a way to explain some."""
        for name, members in self._members.items():
            tally = Tally(**Counter[str](verdicts[index] for index in members))
            chosen = _most_telling(members, verdicts, self._explained_per_cell)
            explanations = explain([self._test[index] for index in chosen]) if chosen else []
            self._cells[name].append(HeatCell(tally, explanations))

    def rows(self, models: Sequence[Comparison]) -> list[TypeRow]:
        """The rows, with the scores of these graded models."""
        results = [{outcome.line: outcome.right for outcome in model.outcomes} for model in models]
        rows = []
        for name, members in self._members.items():
            lines = [self._test[index].line for index in members]
            scores = [_score(right_by_line, lines) for right_by_line in results]
            rows.append(TypeRow(name, self._cells[name], scores))
        return rows


def _members_of_rows(test: Sequence[Example]) -> dict[str, list[int]]:
    sizes = Counter(example.type for example in test)
    types_with_a_row = list(sizes)
    if len(sizes) > MOST_TYPES:
        types_with_a_row = [type_ for type_, _ in sizes.most_common(MOST_TYPES - 1)]
    row_of_type = {type_: type_ or "(no type)" for type_ in sorted(types_with_a_row)}
    if list(sizes) == [""]:
        row_of_type[""] = "all examples"
    shared_row = f"({len(sizes) - len(types_with_a_row):,} rarer types)"

    members: dict[str, list[int]] = {name: [] for name in [*row_of_type.values(), shared_row]}
    for index in sorted(range(len(test)), key=lambda index: len(test[index].words)):
        members[row_of_type.get(test[index].type, shared_row)].append(index)
    return {name: indices for name, indices in members.items() if indices}


def _most_telling(members: Sequence[int], verdicts: Sequence[Verdict], most: int) -> list[int]:
    """Examples of each verdict in turn, the failures and the commoner verdicts first.

    >>> _most_telling([0, 1, 2, 3], ["admissible", "G1", "G3", "G3"], most=4)
    [2, 1, 0, 3]
    """
    with_verdict = defaultdict(list)
    for index in members:
        with_verdict[verdicts[index]].append(index)
    order = sorted(
        VERDICTS, key=lambda verdict: (verdict == "admissible", -len(with_verdict[verdict]))
    )
    turns = zip_longest(*(with_verdict[verdict][:most] for verdict in order))
    return [index for turn in turns for index in turn if index is not None][:most]


def _score(right_by_line: Mapping[int, float], lines: Iterable[int]) -> Score:
    """How many of these examples a model gets right, and for how many it has a result."""
    results = [right_by_line[line] for line in lines if line in right_by_line]
    return Score(sum(results), len(results))
