"""CoNLL-U sentences. The label is DEPREL, the word LEMMA, the category UPOS; FEATS are attributes.

`conllu` reads the IDs, heads and features. It is asked once for each distinct value, not for each
token, which is about four times as quick as having it build every sentence.
"""

from __future__ import annotations

from sys import intern

from conllu.exceptions import ParseException
from conllu.parser import parse_dict_value, parse_id_value, parse_int_value

from logic.corpus.example import TOP, Attributes, Parsed, Shape
from logic.corpus.memo import Memo
from logic.errors import CorpusError

_NAMES = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"
_COLUMNS = 10


def parse(form: str) -> Parsed:
    # The label, word, category and features of each ID. The ID 0 stands above the roots.
    tokens: list[tuple[str, str, str, Attributes]] = [("", TOP, TOP, ())]
    heads = []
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
            id_, text, lemma, upos, _, feats, head, deprel, _, _ = cells
            if _IDS[id_] is None:
                continue
            if _IDS[id_] != len(tokens):
                raise CorpusError(f"expected the ID {len(tokens)}, found {id_}")
            word = text if lemma == "_" else lemma
            if not (word and upos and deprel):
                raise CorpusError("a column is empty, where _ should stand")
            heads.append(_HEADS[head])
            tokens.append((deprel, intern(word), intern(upos), _FEATURES[feats]))
        except (CorpusError, ParseException, ValueError) as error:
            raise CorpusError(str(error), line=number) from None
    order, parents = _preorder(heads)
    labels, words, categories, attributes = zip(*[tokens[id_] for id_ in order], strict=True)
    # The form states the categories, so they are marks too.
    return Shape(parents, ("", *labels[1:])), words, categories, categories, attributes


def words_of(form: str) -> list[dict[str, object]]:
    """What a parser is graded on, for each word of a sentence that `parse` has read."""
    rows = [line.split("\t") for line in form.split("\n") if not line.startswith("#")]
    return [
        {
            "head": _HEADS[head],
            "relation": deprel,
            "universal relation": deprel.partition(":")[0],
            "word": text if lemma == "_" else lemma,
            "upos": upos,
            "features": _FEATURES[feats],
        }
        for id_, text, lemma, upos, _, feats, head, deprel, _, _ in rows
        if _IDS[id_] is not None
    ]


def tokens_and_ids(form: str) -> tuple[tuple[str, ...], list[int]]:
    """The FORM of each word, and the ID at each position, of a sentence that `parse` has read.

    The position from which several roots hang has the ID 0.
    """
    rows = [line.split("\t") for line in form.split("\n") if not line.startswith("#")]
    words = [(text, _HEADS[head]) for id_, text, _, _, _, _, head, *_ in rows if _IDS[id_]]
    return tuple([text for text, _ in words]), _preorder([head for _, head in words])[0]


def _preorder(heads: list[int]) -> tuple[list[int], tuple[int, ...]]:
    """The IDs from the root down, and each one's parent as an index into them."""
    if not heads:
        raise CorpusError("the sentence has no words")
    if max(heads) > len(heads):
        raise CorpusError(f"the HEAD {max(heads)} is not a word of this sentence")
    children: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for id_ in range(len(heads), 0, -1):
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


def _word_id(text: str) -> int | None:
    """A word's ID, or None for a multiword range or an empty node."""
    id_ = parse_id_value(text)
    if id_ is None:
        raise CorpusError("the token has no ID")
    return id_ if isinstance(id_, int) else None


def _head(text: str) -> int:
    head = parse_int_value(text)
    if head is None or head < 0:
        raise CorpusError(f"expected a HEAD, found {text or 'nothing'}")
    return head


def _features(text: str) -> Attributes:
    features = parse_dict_value(text) or {}
    return tuple(sorted((key, value or "") for key, value in features.items()))


_IDS = Memo(_word_id)
_HEADS = Memo(_head)
_FEATURES = Memo(_features)
