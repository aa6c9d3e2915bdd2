"""Whether a model's outputs are right: each is parsed, and compared with its example's gold.

The gold is the form that the test set expects: a meaning in some notation, such as an SQL query.
The two are compared as trees, so spacing and the names of variables do not count. SCAN is the
exception. There the forms are the inputs, and `test.outputs` has the actions, compared as tokens.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from logic.analysis.predict.join import Join
from logic.analysis.predict.model_file import ModelFile
from logic.corpus import Corpus, Difference, Example, Inventory, check_comparable, first_difference
from logic.corpus.example import PRIMITIVE
from logic.corpus.inventory import NEUTRAL
from logic.corpus.notations import output_parser, properties, recognise, without_dialect
from logic.corpus.notations.json_tree import load_object
from logic.errors import CorpusError, KanlogError

#: How an output is wrong: where it first differs from the gold, unless it is no form at all.
Mistake = Literal[Difference, "malformed"]
MISTAKES: tuple[Mistake, ...] = get_args(Mistake)


class Outcome(NamedTuple):
    """How a model did on one test example."""

    #: The example's line in the test set, and its row's line in the predictions.
    line: int
    row: int
    #: True or false. From a table of accuracies, that of the example's type.
    right: float
    #: Why the output is no form, if it is none.
    malformed: str | None = None
    #: Both are None unless the file holds outputs.
    difference: Mistake | None = None
    output: str | None = None


class Grader:
    """Grades any column of a model's file whose rows are joined to a test set.

    `strict` asks a dependency parse for the gold's subtypes, lemmas, tags and features too.
    """

    def __init__(self, file: ModelFile, joined: Join, test: Corpus, strict: bool) -> None:
        self.file, self.joined, self.test, self.strict = file, joined, test, strict

    def outcomes(self, column: int) -> Iterator[Outcome]:
        """One for each joined row, in the order of the join."""
        notation = self.notation_of(column)
        for row, example in self.joined.pairs:
            output, cause = row.cells[column], None
            mistake: Mistake | None
            try:
                mistake = self._difference(example, output, notation)
            except KanlogError as error:
                mistake, cause = "malformed", error.cause
            yield Outcome(example.line, row.line, mistake is None, cause, mistake, output)

    def is_all_gold(self, column: int) -> bool:
        return all(outcome.right for outcome in self.outcomes(column))

    def holds_forms(self, column: int) -> bool:
        """Whether any cell of a column looks like something that the model could have written."""
        return any(
            recognise([cell]) or self._output_tokens.issuperset(cell.split())
            for cell in self.file.sample(column)
        )

    def notation_of(self, column: int) -> str:
        """The test set's, unless the outputs are in another that can be compared with it."""
        ours = self.test.inventory.notation
        theirs = recognise(self.file.sample(column))
        if theirs is None or theirs == without_dialect(ours):
            return ours
        try:
            check_comparable(Inventory(notation=theirs), self.test.inventory)
        except CorpusError:  # broken outputs may look like anything
            return ours
        return theirs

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

    def _difference(self, gold: Example, output: str, notation: str) -> Difference | None:
        if gold.line in self.test.outputs:
            return _token_difference(self.test.outputs[gold.line].split(), output.split())
        if output and output == gold.form:
            return None
        parsed = read_output(output, notation, gold)
        return first_difference(gold, parsed, self.test.inventory.notation, strict=self.strict)


def read_output(output: str, notation: str, gold: Example) -> Example:
    """A model's output as it is graded. One that is malformed raises `CorpusError`."""
    if not output:
        raise CorpusError("the output is empty")
    if notation == NEUTRAL and "tree" in (row := load_object(output)):  # a JSON tree in its row
        output = json.dumps(row["tree"])
    parsed = output_parser(notation)(output, gold)
    shape, *_ = parsed
    if shape is PRIMITIVE:  # a lone word
        raise CorpusError("this is a primitive, which has no positions")
    return Example(0, "", "", *parsed, output)  # no line, sentence or type


def _token_difference(gold: list[str], output: list[str]) -> Difference | None:
    if gold and not output:
        raise CorpusError("the output is empty")
    if output == gold:
        return None
    return "word" if len(output) == len(gold) else "structure"
