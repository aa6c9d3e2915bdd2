"""Where a wrong output differs from the gold: one line for each clause, arc or word that does.

A form is a meaning written in some notation. The gold is the form that a test set expects, and the
output is a model's. Each line has the output on the left and the gold on the right. What differs is
marked, here by brackets:

>>> from logic.corpus import parse_form
>>> gold = parse_form("ASK { M0 :directs ?film . M1 :edits ?film . M2 :likes M0 }")
>>> output = parse_form("ASK { M1 :edits ?x . M0 :writes ?x }")
>>> for line in marked_lines(gold, output, "sparql"):
...     print(line)
M0 [:writes] ?film | M0 [:directs] ?film
 | [M2] [:likes] [M0]

The marks are made on the very graphs that `first_difference` compares, so what grading ignores is
never marked: here, the order of the clauses and the variable's name. `renaming.py` goes on from
those graphs. Token strings and dependency parses are simpler, and are marked in this file.
"""

from __future__ import annotations

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import zip_longest

from logic.corpus.equality.compared import compared_graphs
from logic.corpus.equality.difference import are_parses, first_difference, graded_columns
from logic.corpus.equality.lines import MarkedLine, MarkedTerm
from logic.corpus.equality.renaming import lines_under_best_renaming
from logic.corpus.example import Example
from logic.corpus.notations import properties

#: Pairing nodes takes time in proportion to the two sizes multiplied. Beyond this, it is not tried,
#: and the whole output is marked.
_MOST_NODE_PAIRS = 250_000


def marked_lines(
    gold: Example, output: Example, notation: str, *, strict: bool = False
) -> list[MarkedLine]:
    """The differences, in the gold's order. There are none just when the output is right."""
    if first_difference(gold, output, notation, strict=strict) is None:
        return []
    if are_parses(gold, output, notation):
        return _marked_words(gold.form, output.form, strict)
    compared = compared_graphs(gold, output, notation)
    if len(compared.gold.nodes) * len(compared.output.nodes) > _MOST_NODE_PAIRS:
        return [MarkedLine((MarkedTerm(output.form, is_marked=True),), (MarkedTerm(gold.form),))]
    return lines_under_best_renaming(compared, properties(notation).compared_as)


# Token strings


def marked_tokens(gold: Sequence[str], output: Sequence[str]) -> list[MarkedLine]:
    """The differences between two outputs that are plain strings, as SCAN's actions are.

    >>> print(*marked_tokens("LEFT JUMP LEFT JUMP".split(), "LEFT JUMP LEFT RUN".split()))
    token 4: [RUN] | token 4: [JUMP]
    """
    # Long repeats would mislead the matcher, so the common start is set aside first.
    common = 0
    while common < min(len(gold), len(output)) and gold[common] == output[common]:
        common += 1
    matcher = SequenceMatcher(None, output[common:], gold[common:], autojunk=False)
    return [
        MarkedLine(
            _marked_span(output, common + output_start, common + output_end),
            _marked_span(gold, common + gold_start, common + gold_end),
        )
        for change, output_start, output_end, gold_start, gold_end in matcher.get_opcodes()
        if change != "equal"
    ]


def _marked_span(tokens: Sequence[str], start: int, end: int) -> tuple[MarkedTerm, ...]:
    """`tokens[start:end]`, after their numbers from 1."""
    if start == end:
        return ()
    numbers = f"token {end}:" if end == start + 1 else f"tokens {start + 1} to {end}:"
    return MarkedTerm(numbers), MarkedTerm(" ".join(tokens[start:end]), is_marked=True)


# Dependency parses, in CoNLL-U. `words_of` gives each word's columns by their names.


def graded_words(form: str, strict: bool) -> list[tuple[str, ...]]:
    """For each word of a sentence, its name and then each graded column, as text.

    One such word is `("1 the", "det", "of 2 cats")`. `strict` grades more columns.
    """
    from logic.corpus.notations.conllu import words_of  # a notation is loaded when it is needed

    rows = (line.split("\t") for line in form.split("\n"))
    names = [f"{cells[0]} {cells[1]}" for cells in rows if cells[0].isdecimal()]
    name_by_id = ["ROOT", *names]

    def shown(value: object) -> str:
        if isinstance(value, int):  # the head's ID
            return f"of {name_by_id[value]}"
        if isinstance(value, tuple):  # the features
            return "|".join("=".join(feature) for feature in value) or "_"
        return str(value)

    return [
        (name, *(shown(word[column]) for column in graded_columns(strict)))
        for name, word in zip(names, words_of(form), strict=True)
    ]


def _marked_words(gold: str, output: str, strict: bool) -> list[MarkedLine]:
    """A line for each word with a wrong column, and for each that only one parse has."""
    from logic.corpus.notations.conllu import words_of

    columns = graded_columns(strict)
    words = zip_longest(words_of(output), words_of(gold))
    texts = zip_longest(graded_words(output, strict), graded_words(gold, strict), fillvalue=())
    lines = []
    for (output_word, gold_word), (output_texts, gold_texts) in zip(words, texts, strict=True):
        # One flag for the word's name, and one for each column.
        if output_word and gold_word:
            differs = [False, *(output_word[column] != gold_word[column] for column in columns)]
        else:
            differs = [True] * (1 + len(columns))
        if any(differs):
            output_terms = tuple(map(MarkedTerm, output_texts, differs))
            lines.append(MarkedLine(output_terms, tuple(map(MarkedTerm, gold_texts, differs))))
    return lines
