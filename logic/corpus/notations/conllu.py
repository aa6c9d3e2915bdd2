"""CoNLL-U sentences, which have a line of ten cells for each word:

    ID  FORM  LEMMA  UPOS  XPOS  FEATS        HEAD  DEPREL  DEPS  MISC
    1   Owls  owl    NOUN  _     Number=Plur  2     nsubj   _     _

In the tree, a word hangs from its HEAD by the label DEPREL. It is known by its LEMMA, its category
is UPOS, and its attributes are FEATS. Here, as everywhere in kanlog, a `form` is the text of a
whole analysis, so the cell FORM is called the `spelling`.

The library `conllu` reads the IDs, heads and features. It is asked once for each distinct value,
which is about four times as quick as having it build every sentence.
"""

from __future__ import annotations

from functools import cache, lru_cache
from operator import itemgetter
from sys import intern
from typing import TypeVar

from conllu.exceptions import ParseException
from conllu.parser import parse_dict_value, parse_id_value, parse_int_value

from logic.corpus.example import TOP, Attributes, Parsed, Shape
from logic.errors import CorpusError

_NAMES = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"
_COLUMNS = 10

Entry = TypeVar("Entry")


def parse(form: str) -> Parsed:
    """A sentence's shape, and each position's word, category, mark and attributes.

    The positions are the tree's nodes in preorder. A mark is what two equal forms must share beyond
    their words. An error's line counts from the sentence's first.
    """
    # These lists are indexed by ID. The ID 0 is no word: it stands above the roots.
    labels, words, categories = [""], [TOP], [TOP]
    features: list[Attributes] = [()]
    heads = []  # of the IDs from 1
    for number, line in enumerate(form.split("\n"), 1):
        if line.startswith("#"):
            if line.startswith("# global.columns") and not line.endswith(_NAMES):
                raise CorpusError(
                    f"CoNLL-U Plus is read only with the columns {_NAMES}", line=number
                )
            continue
        cells = line.split("\t")
        try:
            if len(cells) != _COLUMNS:
                raise CorpusError(
                    f"expected {_COLUMNS} columns separated by tabs, found {len(cells)}"
                )
            id_text, spelling, lemma, upos, _, feats, head, deprel, _, _ = cells
            id_ = _word_id(id_text)
            if id_ is None:
                continue
            if id_ != len(words):
                raise CorpusError(f"expected the ID {len(words)}, found {id_text}")
            word = spelling if lemma == "_" else lemma
            if not (word and upos and deprel):
                raise CorpusError("a column is empty, where _ should stand")
            heads.append(_head(head))
            features.append(_features(feats))
        except (CorpusError, ParseException, ValueError) as error:
            raise CorpusError(str(error), line=number) from None
        labels.append(deprel)
        words.append(intern(word))
        categories.append(intern(upos))

    # From here on, the words are in the tree's order and no longer in the sentence's.
    ids, parents = _preorder(heads)
    labels[ids[0]] = ""  # no edge leads to the tree's root
    # The form states the categories, so they are marks too: a parse with another UPOS differs.
    tags = _picked(categories, ids)
    shape = Shape(parents, _picked(labels, ids))
    return shape, _picked(words, ids), tags, tags, _picked(features, ids)


def _picked(by_id: list[Entry], ids: list[int]) -> tuple[Entry, ...]:
    """The entries of some IDs. Reading a treebank is slower with a loop than with `itemgetter`."""
    return itemgetter(*ids)(by_id) if len(ids) > 1 else (by_id[ids[0]],)


def words_of(form: str) -> list[dict[str, object]]:
    """What a parser is graded on, for each word of a sentence that `parse` has read."""
    return [
        {
            "head": _head(head),
            "relation": deprel,
            "universal relation": deprel.partition(":")[0],
            "word": spelling if lemma == "_" else lemma,
            "upos": upos,
            "features": _features(feats),
        }
        for _, spelling, lemma, upos, _, feats, head, deprel, _, _ in _word_lines(form)
    ]


def tokens_and_ids(form: str) -> tuple[tuple[str, ...], list[int]]:
    """The spelling of each word, and the ID at each position, of a sentence that `parse` has read.

    The position from which several roots hang has the ID 0.
    """
    spellings, heads = [], []
    for _, spelling, _, _, _, _, head, _, _, _ in _word_lines(form):
        spellings.append(spelling)
        heads.append(_head(head))
    ids, _ = _preorder(heads)
    return tuple(spellings), ids


def _word_lines(form: str) -> list[list[str]]:
    """The cells of each line but the comments, the contractions and the empty nodes."""
    lines = [line.split("\t") for line in form.split("\n") if not line.startswith("#")]
    return [cells for cells in lines if _word_id(cells[0]) is not None]


def _preorder(heads: list[int]) -> tuple[list[int], tuple[int, ...]]:
    """The IDs from the root down, and each one's parent as an index into them.

    `heads` begins with the HEAD of the word 1. If several words are roots, the ID 0 comes first.

    >>> _preorder([2, 0, 2])
    ([2, 1, 3], (-1, 0, 0))
    """
    if not heads:
        raise CorpusError("the sentence has no words")
    if max(heads) > len(heads):
        raise CorpusError(f"the HEAD {max(heads)} is not a word of this sentence")
    children: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for id_ in range(len(heads), 0, -1):  # backwards, so that the stack gives the first child first
        children[heads[id_ - 1]].append(id_)
    has_one_root = len(children[0]) == 1
    stack = children[0] if has_one_root else [0]
    order = []
    while stack:
        id_ = stack.pop()
        order.append(id_)
        stack += children[id_]
    words_reached = len(order) if has_one_root else len(order) - 1
    if words_reached < len(heads):
        cut_off = min(set(range(1, len(heads) + 1)).difference(order))
        raise CorpusError(f"the heads above word {cut_off} form a cycle")
    position = dict(zip(order, range(len(order)), strict=True))
    return order, (-1, *[position[heads[id_ - 1]] for id_ in order[1:]])


@cache
def _word_id(text: str) -> int | None:
    """A word's ID, or None for a multiword range or an empty node."""
    id_ = parse_id_value(text)
    if id_ is None:
        raise CorpusError("the token has no ID")
    return id_ if isinstance(id_, int) else None


@cache
def _head(text: str) -> int:
    head = parse_int_value(text)
    if head is None or head < 0:
        raise CorpusError(f"expected a HEAD, found {text or 'nothing'}")
    return head


@lru_cache(maxsize=100_000)
def _features(text: str) -> Attributes:
    features = parse_dict_value(text) or {}
    return tuple(sorted((key, value or "") for key, value in features.items()))
