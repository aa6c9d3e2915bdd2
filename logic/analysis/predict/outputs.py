"""Whether a model's outputs are right: each is parsed, and compared with its example's gold.

A form is a meaning written in some notation, such as an SQL query, and the gold is the form that
the test set expects. Output and gold are compared as trees, so spacing and the names of variables
do not count. Benchmarks such as SCAN are the exception: they expect plain strings, which
`test.outputs` has by the examples' lines, and which are compared token by token.

The model's file is a table. By now its rows are joined: each is paired with its test example.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from logic.analysis.predict.join import Join, Unjoined
from logic.analysis.predict.model_file import ModelFile
from logic.corpus import Corpus, Difference, Example, Inventory, check_comparable, first_difference
from logic.corpus.example import PRIMITIVE
from logic.corpus.inventory import NEUTRAL
from logic.corpus.layouts.rows import TableRow
from logic.corpus.notations import output_parser, properties, recognise, without_dialect
from logic.corpus.notations.json_tree import load_object
from logic.errors import CorpusError, LimitError

#: How an output is wrong: in its "structure", a "word" or a "mark" (a detail such as definiteness),
#: or else by being no form at all.
Mistake = Literal[Difference, "malformed"]
MISTAKES: tuple[Mistake, ...] = get_args(Mistake)

_EMPTY = "the output is empty"


class Outcome(NamedTuple):
    """How a model did on one test example."""

    #: The example's line in the test set.
    line: int
    #: The line of its row in the model's file.
    row: int
    #: True or false. From a table of accuracies by type, it is the accuracy of the example's type.
    right: float
    #: Why the output is no form, if it is none.
    malformed: str | None = None
    #: These two are None if the file says only right or wrong.
    difference: Mistake | None = None
    output: str | None = None
    #: The limit on one form that the output passes, if it passes one.
    past_limit: str | None = None

    @property
    def is_unreadable(self) -> bool:
        """Whether the output counts as wrong without having been compared with the gold."""
        return bool(self.malformed or self.past_limit)


class GradedColumn(NamedTuple):
    """The result for each joined row, in the order of the join."""

    outcomes: list[Outcome]
    #: The rows whose outputs may be right or wrong, since comparing them would take too long.
    undecided: list[Unjoined]


class Grader:
    """Grades any column of a model's file. Columns are known by their indices.

    `strict` asks a dependency parse for the gold's subtypes, lemmas, tags and features too.
    """

    def __init__(self, file: ModelFile, joined: Join, test: Corpus, strict: bool) -> None:
        self.file, self.joined, self.test, self.strict = file, joined, test, strict

    def grade(self, column: int) -> GradedColumn:
        results = list(self._results(column))
        return GradedColumn(
            outcomes=[result for result in results if isinstance(result, Outcome)],
            undecided=[result for result in results if isinstance(result, Unjoined)],
        )

    def outcomes(self, column: int) -> Iterator[Outcome]:
        """The outcomes one at a time, for a caller that may need only the first few."""
        return (result for result in self._results(column) if isinstance(result, Outcome))

    def is_all_gold(self, column: int) -> bool:
        return all(outcome.right for outcome in self.outcomes(column))

    def holds_forms(self, column: int) -> bool:
        """Whether any cell of a column looks like something that the model could have written."""
        return any(
            recognise([cell]) or self._output_tokens.issuperset(cell.split())
            for cell in self.file.sample(column)
        )

    def notation_of(self, column: int) -> str:
        """The notation in which a column's outputs are read.

        It is the test set's, unless they are in another that can be compared with it, as ReCOGS
        can with COGS.
        """
        test_notation = self.test.inventory.notation
        apparent_notation = recognise(self.file.sample(column))
        if apparent_notation is None or apparent_notation == without_dialect(test_notation):
            return test_notation
        try:
            check_comparable(Inventory(notation=apparent_notation), self.test.inventory)
        except CorpusError:  # broken outputs may look like anything
            return test_notation
        return apparent_notation

    @property
    def measure(self) -> str:
        """What a right output shares with the gold, in words that can follow "Right means"."""
        notation = without_dialect(self.test.inventory.notation)
        if self.test.outputs:
            return "the same tokens as the gold"
        if notation == "sql":
            return (
                "the same tree as the gold query, values included, "
                "which is neither Spider's exact set match nor execution accuracy"
            )
        if properties(notation).compared_as != "dependencies":
            return "the same tree or graph as the gold, as a whole"
        if self.strict:
            return "the gold's head, relation, lemma, UPOS and features for every word"
        return "the gold's head and universal relation for every word"

    @cached_property
    def _output_tokens(self) -> set[str]:
        """The vocabulary of a benchmark whose outputs are plain strings, as SCAN's are."""
        return {token for output in self.test.outputs.values() for token in output.split()}

    def _results(self, column: int) -> Iterator[Outcome | Unjoined]:
        notation = self.notation_of(column)
        for row, gold in self.joined.pairs:
            yield self._result(gold, row, row.cells[column], notation)

    def _result(
        self, gold: Example, row: TableRow, output: str, notation: str
    ) -> Outcome | Unjoined:
        def outcome(mistake: Mistake | None) -> Outcome:
            return Outcome(gold.line, row.line, mistake is None, difference=mistake, output=output)

        if gold.line in self.test.outputs:
            gold_tokens, tokens = self.test.outputs[gold.line].split(), output.split()
            if gold_tokens and not tokens:
                return outcome("malformed")._replace(malformed=_EMPTY)
            return outcome(_token_difference(gold_tokens, tokens))
        if output and output == gold.form:
            return outcome(None)
        try:
            parsed = read_output(output, notation, gold)
        except CorpusError as error:
            return outcome("malformed")._replace(malformed=error.cause)
        except LimitError as error:
            # The gold is within the limit. To leave the row out would reward a runaway decoder.
            return outcome("structure")._replace(past_limit=error.cause)
        gold_notation = self.test.inventory.notation
        try:
            return outcome(first_difference(gold, parsed, gold_notation, strict=self.strict))
        except LimitError as error:
            return Unjoined(row.line, error.cause)


def read_output(output: str, notation: str, gold: Example) -> Example:
    """A model's output as it is graded.

    One that is malformed raises `CorpusError`, and one that is too large `LimitError`.
    """
    if not output:
        raise CorpusError(_EMPTY)
    # A JSON tree may come inside a corpus's row, as in {"sentence": …, "tree": …}.
    if notation == NEUTRAL and "tree" in (record := load_object(output)):
        output = json.dumps(record["tree"])
    parsed = output_parser(notation)(output, gold)
    example = Example(0, "", "", *parsed, form=output)  # it has no line, sentence or type
    if example.shape is PRIMITIVE:  # a lone word
        raise CorpusError("this is a primitive, which has no positions")
    return example


def _token_difference(gold: list[str], output: list[str]) -> Difference | None:
    if output == gold:
        return None
    return "word" if len(output) == len(gold) else "structure"
