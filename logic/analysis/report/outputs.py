"""A model's result on each example of a page, with the differences that grading found.

The gold is what the model should have written. Grading has said whether each output is right; for a
wrong one, corpus/equality/marks.py lists the clauses, arcs or words in which it differs.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from logic.analysis.predict.comparison import Comparison
from logic.analysis.predict.outputs import Outcome, read_output
from logic.corpus import Corpus, Example
from logic.corpus.equality.difference import are_parses
from logic.corpus.equality.lines import MarkedLine
from logic.corpus.equality.marks import graded_words, marked_lines, marked_tokens


class ShownOutcome(NamedTuple):
    """How a model did on one example. A file of right and wrong gives only the first field."""

    is_right: bool
    #: Why the output is no form, if it is none.
    malformed: str | None = None
    differences: Sequence[MarkedLine] = ()
    #: Of a dependency parse, these two have only the columns that are graded.
    output: str | None = None
    gold: str | None = None


def shown_outcomes(
    model: Comparison, examples: Sequence[Example], test: Corpus
) -> list[ShownOutcome | None]:
    """One for each example, or None where the model has no result of that example's own."""
    if model.holds == "accuracies":  # only a figure for each type
        return [None] * len(examples)
    outcome_of = {outcome.line: outcome for outcome in model.outcomes}
    # `golds` has one for each outcome, in the same order.
    gold_of = dict(zip(outcome_of, model.golds, strict=True))
    return [
        _shown(outcome_of[example.line], gold_of[example.line], example, model, test)
        if example.line in outcome_of
        else None
        for example in examples
    ]


def _shown(
    outcome: Outcome, gold: str, example: Example, model: Comparison, test: Corpus
) -> ShownOutcome:
    is_right, output, notation = bool(outcome.right), outcome.output, test.inventory.notation
    if output is None:
        return ShownOutcome(is_right)
    if example.line in test.outputs:  # the gold is a plain string, as SCAN's actions are
        differences = [] if is_right else marked_tokens(gold.split(), output.split())
        return ShownOutcome(is_right, outcome.malformed, differences, output, gold)

    differences = []
    if not (is_right or outcome.is_unreadable):
        form = read_output(output, model.notation, example)  # the output, parsed
        differences = marked_lines(example, form, notation, strict=model.strict)
    # Dependency parses are long, so only what is graded is shown.
    if are_parses(example, example._replace(form=output), notation):
        gold = _graded_text(gold, model.strict)
        if outcome.is_unreadable:
            output = "\n".join(line for line in output.split("\n") if not line.startswith("#"))
        else:
            output = _graded_text(output, model.strict)
    return ShownOutcome(is_right, outcome.malformed, differences, output, gold)


def _graded_text(parse: str, strict: bool) -> str:
    return "\n".join(" ".join(word) for word in graded_words(parse, strict))
