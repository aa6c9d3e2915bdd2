"""The audit's tables, with the test example that each row opens and the training row beside it.

The audit finds what a test set shares with training, and what hangs on a single training row.

A report's page shows these tables. It *holds* only some test examples, and a row can open only one
of those. Examples are known by their lines.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from logic.analysis.audit import Audit, Duplicate, Match, SingleWitness, UnseenWord
from logic.corpus import Corpus, Example
from logic.files import telling_name
from logic.presentation import Table

#: The rows that a page holds of each list.
MOST_ROWS = 5_000

# A test row that training has too, a row repeated in one corpus, a word that training lacks, and an
# (address, word) pair that rests on one training row.
_AuditFinding = Match | Duplicate | UnseenWord | SingleWitness


class TrainingRow(NamedTuple):
    """A training example, with the name of its own file and its line in that file."""

    file: str
    line: int
    example: Example


class AuditLink(NamedTuple):
    """What a row of a table opens: a test example, and perhaps a training row beside it."""

    test_line: int
    beside: TrainingRow | None = None


class AuditList(NamedTuple):
    table: Table
    #: One for each row. None if the page holds no test example that the row concerns.
    links: Sequence[AuditLink | None]


def audit_lists(audit: Audit, training: Corpus, held: Sequence[Example]) -> list[AuditList]:
    """The tables that have rows. `held` are the test examples that the page can open."""
    linker = _Linker(training, held)
    # In the order of `audit.tables`.
    findings_of_tables: list[Sequence[_AuditFinding]] = [
        audit.leaks,
        audit.recurring_forms,
        audit.recurring_sentences,
        audit.duplicates,
        audit.unseen_words,
        audit.single_witnesses,
    ]
    return [
        AuditList(table, [linker.link(finding) for finding in findings[:MOST_ROWS]])
        for table, findings in zip(audit.tables(MOST_ROWS), findings_of_tables, strict=True)
        if table.rows
    ]


class _Linker:
    """Finds the test example that a finding concerns, and the shortest if there are several."""

    def __init__(self, training: Corpus, held: Sequence[Example]) -> None:
        self._training = training
        self._training_example = {example.line: example for example in training.examples}
        self._held_lines = {example.line for example in held}
        self._line_with_pair: dict[tuple[str, str], int] = {}
        for example in sorted(held, key=lambda example: len(example.words)):
            for pair in example.positions():
                self._line_with_pair.setdefault(pair, example.line)
        self._line_with_word: dict[str, int] = {}
        for (_, word), line in self._line_with_pair.items():
            self._line_with_word.setdefault(word, line)

    def link(self, finding: _AuditFinding) -> AuditLink | None:
        test_line = self._test_line(finding)
        if test_line is None:
            return None
        if isinstance(finding, Match | SingleWitness):
            return AuditLink(test_line, self._training_row(finding.train_line))
        return AuditLink(test_line)

    def _test_line(self, finding: _AuditFinding) -> int | None:
        match finding:
            case Match(line=line) if line in self._held_lines:
                return line
            case Duplicate(corpus="test", lines=lines):
                return min(self._held_lines.intersection(lines), default=None)
            case UnseenWord(word=word):
                return self._line_with_word.get(word)
            case SingleWitness(address=address, word=word):
                return self._line_with_pair.get((address, word), self._line_with_word.get(word))
        return None

    def _training_row(self, line: int) -> TrainingRow:
        """`line` counts through all training files, as an example's does."""
        path, line_in_file = self._training.locate(line)
        files = [info.path for info in self._training.inventory.files]
        file = telling_name(path, files) if path else "training"
        return TrainingRow(file, line_in_file, self._training_example[line])
