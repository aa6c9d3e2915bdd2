"""A dependency parser's sentences, matched with a treebank's by their tokens.

A parser that starts from raw text may cut it into other sentences or tokens than the treebank
has. Such a sentence cannot be graded, and is left out. A parse that failed is another matter: it
must count as wrong. The two are told apart by their letters, since cutting a text loses none.

First each parse takes a test example with the very same words. What is left lies in gaps between
those matches. In each gap, the letters of the parser's rows are compared with the examples'. A
parse and an example's form are both CoNLL-U: a line for each token, with its ID and then its text.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from logic.corpus import Example
from logic.corpus.layouts.rows import TableRow


class TokenMatch(NamedTuple):
    pairs: list[tuple[TableRow, Example]]
    #: The examples whose text the parser has, cut into other sentences or tokens.
    cut_otherwise: list[Example]


def match_by_tokens(rows: Sequence[TableRow], examples: Sequence[Example]) -> TokenMatch:
    """Each row holds a sentence, which may be empty, and a parse."""
    sentences = [row.cells[0] for row in rows]
    parses = [row.cells[1] for row in rows]
    example_of = _with_same_words(parses, examples)  # rows and examples go by their indices
    free = set(range(len(examples))).difference(example_of.values())
    by_sentence = {examples[index].sentence: index for index in free if examples[index].sentence}
    cut_otherwise: set[int] = set()

    for gap, between in list(_gaps(example_of, len(rows), len(examples))):
        gold_letters = {index: _letters(examples[index].form) for index in between if index in free}
        parser_letters = "".join(_letters(parses[row]) for row in gap)
        if parser_letters == "".join(gold_letters.values()):
            cut_otherwise.update(gold_letters)
            continue
        cut_otherwise.update(_contained(gold_letters, parser_letters))
        # Text was lost, so some parse failed. It belongs to its sentence, or else to its place.
        # Places tell only if the gap has as many rows as examples: the first goes with the first.
        by_place = (
            dict(zip(gap, gold_letters, strict=True)) if len(gap) == len(gold_letters) else {}
        )
        for row in gap:
            has_sentence = bool(sentences[row] and by_sentence)
            index = by_sentence.get(sentences[row]) if has_sentence else by_place.get(row)
            if index in free and _letters(parses[row]) != _letters(examples[index].form):
                example_of[row] = index
                free.remove(index)

    return TokenMatch(
        [(rows[row], examples[index]) for row, index in example_of.items()],
        [examples[index] for index in sorted(free & cut_otherwise)],
    )


def _contained(gold_letters: dict[int, str], parser_letters: str) -> Iterator[int]:
    """The examples whose letters the parser has.

    A letter serves one example, and the longest choose first. So a lost "No" is not found again
    in "Not now".
    """
    for index in sorted(gold_letters, key=lambda index: -len(gold_letters[index])):
        if gold_letters[index] in parser_letters:
            parser_letters = parser_letters.replace(gold_letters[index], " ", 1)
            yield index


def _with_same_words(parses: Sequence[str], examples: Sequence[Example]) -> dict[int, int]:
    """An example for each parse that has its words. Of several, the next after the last match."""
    waiting = defaultdict(list)
    for index, example in enumerate(examples):
        waiting[_words(example.form)].append(index)
    example_of: dict[int, int] = {}
    expected = 0
    for row, parse in enumerate(parses):
        if alike := waiting.get(_words(parse)):
            following = bisect_left(alike, expected)
            example_of[row] = alike.pop(following if following < len(alike) else 0)
            expected = example_of[row] + 1
    return example_of


def _gaps(
    example_of: dict[int, int], row_count: int, example_count: int
) -> Iterator[tuple[range, range]]:
    """Each run of rows without a match, and the examples between its neighbours' matches.

    If those matches are out of the test set's order, no example is between them.
    """
    # Each match as (row, example), with one more before the first row and after the last.
    anchors = [(-1, -1), *example_of.items(), (row_count, example_count)]
    for (row_above, example_above), (row_below, example_below) in pairwise(anchors):
        if row_below > row_above + 1:
            yield range(row_above + 1, row_below), range(example_above + 1, example_below)


def _tokens(parse: str) -> list[list[str]]:
    """The ID and the FORM of each line that has them."""
    cells = (line.split("\t", 2)[:2] for line in parse.split("\n") if line[:1].isdigit())
    return [pair for pair in cells if len(pair) == 2]


def _words(parse: str) -> tuple[str, ...]:
    return tuple(word for number, word in _tokens(parse) if number.isdecimal())


def _letters(parse: str) -> str:
    """The text without its spaces. A multiword token, such as `3-4 du`, stands for its words."""
    pieces = []
    range_end = ""  # the ID of the last word of the multiword token that is open
    for number, word in _tokens(parse):
        is_empty_node = "." in number
        if not range_end and not is_empty_node:
            pieces += word.split()
            range_end = number.partition("-")[2]
        elif number == range_end:
            range_end = ""
    return "".join(pieces)
