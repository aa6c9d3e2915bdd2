"""Reading a lexicon: a table of the attributes of words, such as that *cat* is animate.

A collapse, which says what counts as the same, can then treat the words with one attribute alike.
"""

import sys
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from logic.corpus.layouts.table import TableReader
from logic.corpus.layouts.text import TextFile
from logic.errors import CorpusError
from logic.files import StrPath
from logic.presentation import listed

_WORD_NAMES = ("word", "lemma")
_KEY_NAMES = ("key", "attribute", "feature")
_HINT = "give rows of word, key and value, or a header such as: word, animacy, number"


class _WordAttribute(NamedTuple):
    """One attribute of a word, such as (7, "cat", "animacy", "animate"). A cell may be empty."""

    line: int
    word: str
    key: str
    value: str


def read_lexicon(path: StrPath, words: Collection[str] | None = None) -> set[tuple[str, str, str]]:
    """The (word, key, value) triples of a lexicon.

    Either each row is such a triple, or a header names a column "word" and one for each key.
    An empty cell gives no attribute. A key with capitals is given in lower case too.
    Given a corpus's `words`, a lexicon that has none of them is an error.
    """
    file = TextFile(path)
    blocks = list(file.blocks())
    table = TableReader(file.name, blocks, _WORD_NAMES, ragged=True)
    if not table.separator:  # in JSON, any record may bring a new key
        table = TableReader(file.name, blocks, _WORD_NAMES, sample_size=sys.maxsize)
    triples: set[tuple[str, str, str]] = set()
    for line, word, key, value in _entries(table):
        if value and not (word and key):
            cause = f"the value {value} has no {'key' if word else 'word'}"
            raise CorpusError(cause, file=file.name, line=line)
        if value:
            triples |= {(word, key, value), (word, key.lower(), value)}
    if not triples:
        raise CorpusError("this lexicon gives no attributes", file=file.name, hint=_HINT)
    if words is not None:
        _check_overlap(sorted({word for word, _, _ in triples}), words, file.name)
    return triples


def _check_overlap(in_lexicon: Sequence[str], in_corpora: Collection[str], file: str) -> None:
    """Raise if the lexicon has no word of the corpora, and say if letter case is the cause."""
    if any(word in in_corpora for word in in_lexicon):
        return
    hint = f"it has {listed(in_lexicon)}; kanlog show gives the corpora's words"
    spelling_in_corpora = {word.casefold(): word for word in in_corpora}
    for word in in_lexicon:
        if spelling := spelling_in_corpora.get(word.casefold()):
            hint = f"it has {word}, and they have {spelling}"
            break
    raise CorpusError("no word of this lexicon is in the corpora", file=file, hint=hint)


def _entries(table: TableReader) -> Iterator[_WordAttribute]:
    """The table's entries, in whichever of three layouts it has."""
    word_column = table.find(_WORD_NAMES)
    key_column, value_column = table.find(_KEY_NAMES), table.find(["value"])
    if word_column is None:  # triples without a header
        if table.header or _may_have_a_header(table):
            raise CorpusError('no column is called "word"', file=table.name, hint=_HINT)
        if table.width == 3:
            for line, cells in table:
                yield _WordAttribute(line, cells[0], cells[1], cells[2])
    elif key_column is not None and value_column is not None:  # triples under a header
        for line, cells in table:
            yield _WordAttribute(line, cells[word_column], cells[key_column], cells[value_column])
    else:  # a column for each key
        for line, cells in table:
            for column, key in enumerate(table.header):
                if key and column != word_column:
                    yield _WordAttribute(line, cells[word_column], key, cells[column])


def _may_have_a_header(table: TableReader) -> bool:
    """Whether the second column's first cell occurs once while others repeat, as a name would."""
    counts = list(Counter(row.cells[1] for row in table.sample if table.width > 1).values())
    return bool(counts) and counts[0] == 1 and max(counts) > 1  # a Counter keeps the cells' order
