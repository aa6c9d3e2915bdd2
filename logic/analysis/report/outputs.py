"""A model's result on each example of a page, with the differences that grading found.

The gold is what the model should have written: a plain string, or a *form*, which is a tree written
in some *notation* such as SQL or CoNLL-U. Grading has said whether each output is right; for a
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
    #: A sentence that says why the output was not compared with the gold, if it was not.
    why_unread: str | None = None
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
    graded = {
        outcome.line: (outcome, gold)
        for outcome, gold in zip(model.outcomes, model.golds, strict=True)
    }
    shown: list[ShownOutcome | None] = []
    for example in examples:
        if example.line not in graded:
            shown.append(None)
            continue
        outcome, gold = graded[example.line]
        if outcome.output is None:
            shown.append(ShownOutcome(bool(outcome.right)))
        elif example.line in test.outputs:  # the gold is a plain string, as SCAN's actions are
            shown.append(_shown_string(outcome, outcome.output, gold))
        else:
            gold_notation = test.inventory.notation
            shown.append(_shown_form(outcome, outcome.output, gold, example, model, gold_notation))
    return shown


def _shown_string(outcome: Outcome, output: str, gold: str) -> ShownOutcome:
    """An output that is compared token by token."""
    differences = [] if outcome.right else marked_tokens(gold.split(), output.split())
    return ShownOutcome(bool(outcome.right), _why_unread(outcome), differences, output, gold)


def _shown_form(
    outcome: Outcome,
    output: str,
    gold: str,
    example: Example,
    model: Comparison,
    gold_notation: str,
) -> ShownOutcome:
    """An output that is compared as a tree.

    The model's notation is mostly the gold's, but a model may write ReCOGS where the gold is COGS.
    """
    differences = []
    if not (outcome.right or outcome.is_unreadable):
        parsed_output = read_output(output, model.notation, example)
        differences = marked_lines(example, parsed_output, gold_notation, strict=model.strict)
    # Dependency parses are long, so only what is graded is shown.
    if are_parses(example, example._replace(form=output), gold_notation):
        gold = _graded_text(gold, model.strict)
        if outcome.is_unreadable:
            output = _without_comments(output)
        else:
            output = _graded_text(output, model.strict)
    return ShownOutcome(bool(outcome.right), _why_unread(outcome), differences, output, gold)


def _why_unread(outcome: Outcome) -> str | None:
    if outcome.malformed:
        return f"Its output is malformed: {outcome.malformed}"
    if outcome.past_limit:
        return f"Its output is too large to read, and counts as wrong: {outcome.past_limit}"
    return None


def _graded_text(parse: str, strict: bool) -> str:
    return "\n".join(" ".join(word) for word in graded_words(parse, strict))


def _without_comments(parse: str) -> str:
    return "\n".join(line for line in parse.split("\n") if not line.startswith("#"))
