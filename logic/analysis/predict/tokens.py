"""A dependency parser's sentences, matched with a treebank's by their tokens.

A parser that starts from raw text may cut it into other sentences or tokens than the treebank
has. Such a sentence cannot be graded, and is left out. A parse that failed is another matter: it
must count as wrong. The two are told apart by their letters, since cutting a text loses none.

    treebank    yes  |  a b  |  c d  |  no  |  e f g  |  end
    parser      yes  |  a b c d      |  no  |  e f    |  end

First each parse takes a test example with the very same words: here *yes*, *no* and *end*. What is
left lies in gaps between those matches. In the first gap both sides spell "abcd", so the parser
only cut it otherwise. In the second a letter is lost, so `e f` is a failed parse of `e f g`.

A parse and an example's form are both CoNLL-U: a line for each token, with its ID and then its
text. Rows and examples are known by their indices.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from logic.corpus import Example
from logic.corpus.layouts.rows import TableRow


class TokenMatch(NamedTuple):
    pairs: list[tuple[TableRow, Example]]
    #: The examples whose text the parser has, cut into other sentences or tokens.
    cut_otherwise: list[Example]


class _UnmatchedRun(NamedTuple):
    """A gap: some rows without a match, and the examples between their neighbours' matches."""

    rows: range
    examples: range


def match_by_tokens(rows: Sequence[TableRow], examples: Sequence[Example]) -> TokenMatch:
    """Each row holds a sentence, which may be empty, and a parse."""
    sentences = [row.cells[0] for row in rows]
    parses = [row.cells[1] for row in rows]
    example_of = _with_same_words(parses, examples)
    free = set(range(len(examples))).difference(example_of.values())  # those without a row
    by_sentence = {examples[index].sentence: index for index in free if examples[index].sentence}
    cut_otherwise: set[int] = set()

    for gap in _gaps(example_of, len(rows), len(examples)):
        gold_letters = {
            index: _letters(examples[index].form) for index in gap.examples if index in free
        }
        parser_letters = "".join(_letters(parses[row]) for row in gap.rows)
        if parser_letters == "".join(gold_letters.values()):
            cut_otherwise.update(gold_letters)
            continue
        # Text was lost, so some parse failed, though others in the gap may only be cut otherwise.
        cut_otherwise.update(_contained(gold_letters, parser_letters))
        for row, index in _likely_examples(gap.rows, list(gold_letters), sentences, by_sentence):
            has_failed = _letters(parses[row]) != _letters(examples[index].form)
            if has_failed and index in free:
                example_of[row] = index
                free.remove(index)

    return TokenMatch(
        pairs=[(rows[row], examples[index]) for row, index in example_of.items()],
        cut_otherwise=[examples[index] for index in sorted(free & cut_otherwise)],
    )


def _with_same_words(parses: Sequence[str], examples: Sequence[Example]) -> dict[int, int]:
    """For each row, an example with its words: of several, the next after the last match."""
    free_by_words = defaultdict(list)
    for index, example in enumerate(examples):
        free_by_words[_words(example.form)].append(index)
    example_of: dict[int, int] = {}
    next_example = 0
    for row, parse in enumerate(parses):
        if candidates := free_by_words.get(_words(parse)):
            choice = bisect_left(candidates, next_example)
            if choice == len(candidates):  # all stand before the last match
                choice = 0
            example_of[row] = candidates.pop(choice)
            next_example = example_of[row] + 1
    return example_of


def _gaps(example_of: Mapping[int, int], row_count: int, example_count: int) -> list[_UnmatchedRun]:
    """If the matches around a gap are out of the test set's order, no example is between them."""
    # Each match as (row, example), with one more before the first row and after the last.
    matches = [(-1, -1), *example_of.items(), (row_count, example_count)]
    return [
        _UnmatchedRun(range(row_above + 1, row_below), range(example_above + 1, example_below))
        for (row_above, example_above), (row_below, example_below) in pairwise(matches)
        if row_below > row_above + 1
    ]


def _contained(gold_letters: Mapping[int, str], parser_letters: str) -> Iterator[int]:
    """The examples whose letters the parser has.

    A letter serves one example, and the longest choose first. So a lost "No" is not found again
    in "Not now".
    """
    for index in sorted(gold_letters, key=lambda index: -len(gold_letters[index])):
        if gold_letters[index] in parser_letters:
            parser_letters = parser_letters.replace(gold_letters[index], " ", 1)
            yield index


def _likely_examples(
    rows: range, examples: Sequence[int], sentences: Sequence[str], by_sentence: Mapping[str, int]
) -> Iterator[tuple[int, int]]:
    """Rows of a gap, each with the example that it seems to be a parse of.

    That is the one with its sentence. Where sentences are lacking it is the one in its place, if
    the gap has as many rows as examples.
    """
    for place, row in enumerate(rows):
        if sentences[row] and by_sentence:
            if sentences[row] in by_sentence:
                yield row, by_sentence[sentences[row]]
        elif len(rows) == len(examples):
            yield row, examples[place]


def _tokens(parse: str) -> list[list[str]]:
    """The ID and the text of each line that has them.

    An ID is a word's number, a multiword token's range such as 3-4, or an empty node's such as 3.1.
    """
    cells = (line.split("\t", 2)[:2] for line in parse.split("\n") if line[:1].isdigit())
    return [pair for pair in cells if len(pair) == 2]


def _words(parse: str) -> tuple[str, ...]:
    return tuple(text for token_id, text in _tokens(parse) if token_id.isdecimal())


def _letters(parse: str) -> str:
    r"""The text without its spaces. A multiword token stands for the words in its range.

    >>> _letters("1\tvin\n2-3\tdu\n2\tde\n3\tle\n4\tpays")
    'vindupays'
    """
    pieces = []
    range_end = ""  # while inside a multiword token, the ID of its last word
    for token_id, text in _tokens(parse):
        is_empty_node = "." in token_id
        if not range_end and not is_empty_node:
            pieces += text.split()
            range_end = token_id.partition("-")[2]
        elif token_id == range_end:
            range_end = ""
    return "".join(pieces)
