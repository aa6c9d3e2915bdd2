"""Constituency brackets: `(S (NP (N Emma)) (VP (V ran)))`.

Each constituent becomes a *position*, a node of the tree, numbered in preorder. Its tag is both its
*label*, the name of the edge from its parent, and its *category*. Its word is its token if it holds
just one, and otherwise its tag again:

    position   0   1    2      3    4
    parent     -1  0    1      0    3
    category   S   NP   N      VP   V
    word       S   NP   Emma   VP   ran

An index, as in `NP-SBJ-1` and `*T*-1`, is cut off and kept as a *mark*. Marks count when two trees
are compared, but not when an example is judged against training.
"""

from __future__ import annotations

import re

from logic.corpus.example import SHAPES, TOP, Parsed
from logic.corpus.notations._nesting import Nested, nest
from logic.errors import CorpusError

#: The label and category of a token that stands beside others under one tag.
TOKEN = "token"

_NO_BREAK = "\xa0\u2007\u202f"
_UNUSUAL = re.compile(rf"[{_NO_BREAK}\\]")
# A template for two patterns, in which {0} is a run of a token's characters. The four groups are an
# opening bracket, its tag, a closing bracket and a token. Only a token may hold a no-break space.
_LEXEME = r"(\()\s*({0})?|(\))|({0}(?:[" + _NO_BREAK + r"]+{0})*)"
# In the first, a bracket after a backslash is part of a token.
_ESCAPED_TOKEN = re.compile(_LEXEME.format(r"(?:\\[()]|[^\s()])++"))
_PLAIN_TOKEN = re.compile(_LEXEME.format(r"[^\s()]++"))
_ANY_INDEX = re.compile(r"[-=]\d")
_TAG_INDICES = re.compile(r"(.*?[^\W\d].*?)((?:[-=]\d+)+)")  # NP-SBJ and -1, or NP and =2-1
_TRACE_INDICES = re.compile(r"(\*(?:[^*]+\*)?)(-\d+)")  # *T* and -1


def parse(form: str) -> Parsed:
    """A form's shape, and for each position its word, category and mark. It has no attributes."""
    tree = _nested(form)
    if len(tree) == 1 and isinstance(tree[0], list):
        tree = tree[0]  # the Penn Treebank wraps each tree in a bracket with no tag
    if tree and isinstance(tree[0], list):
        tree = [TOP, *tree]  # several trees hang from one added root
    rows: list[tuple[int, str, str]] = []  # each position's parent, tag and word
    stack: list[tuple[int, str | Nested]] = [(-1, tree)]
    while stack:
        parent, node = stack.pop()
        if isinstance(node, str):
            rows.append((parent, TOKEN, node))
        elif len(node) < 2 or not isinstance(tag := node[0], str):
            raise CorpusError("each bracket must hold a tag and then a token or constituents")
        elif len(node) == 2 and isinstance(node[1], str):
            rows.append((parent, tag, node[1]))
        else:
            stack += [(len(rows), child) for child in reversed(node[1:])]
            rows.append((parent, tag, tag))
    parents, tags, words = zip(*rows, strict=True)
    marks: tuple[str, ...] = ()
    if _ANY_INDEX.search(form):
        tags, words, marks = _without_indices(parents, tags, words)
    # `SHAPES` gives the shape with these parents and labels. The root has no label.
    return SHAPES[parents, ("", *tags[1:])], words, tags, marks, ()


def _nested(form: str) -> Nested:
    """A form as nested lists: `(NP (N Emma))` is `["NP", ["N", "Emma"]]`."""
    # Most forms are cut at spaces and brackets alone, which is quicker than the patterns.
    if not _UNUSUAL.search(form):
        return nest(form.replace("(", " ( ").replace(")", " ) ").split())
    # Where brackets balance only without escapes, the backslash is a token, as in (SYM \).
    unescaped_opening = form.count("(") - form.count("\\(")
    unescaped_closing = form.count(")") - form.count("\\)")
    pattern = _ESCAPED_TOKEN if unescaped_opening == unescaped_closing else _PLAIN_TOKEN
    return nest(token for groups in pattern.findall(form) for token in groups if token)


def _without_indices(
    parents: tuple[int, ...], tags: tuple[str, ...], words: tuple[str, ...]
) -> tuple[tuple[str, ...], ...]:
    """The tags, the words, and the indices as marks, numbered in the order of their first use.

    >>> _without_indices((-1, 0, 0), ("S", "NP-SBJ-7", "NP"), ("S", "Emma", "*T*-7"))
    (('S', 'NP-SBJ', 'NP'), ('S', 'Emma', '*T*'), ('', '-1', '-1'))
    """
    numbers: dict[str, str] = {}

    def renumbered(index: re.Match[str]) -> str:
        return numbers.setdefault(index[0], str(len(numbers) + 1))

    inner = set(parents)  # the positions that have children
    rows = []
    for position, (tag, word) in enumerate(zip(tags, words, strict=True)):
        indices = ""
        if indexed_tag := _TAG_INDICES.fullmatch(tag):
            tag, indices = indexed_tag.groups()
        if position in inner:
            word = tag
        elif trace := _TRACE_INDICES.fullmatch(word):
            word, indices = trace[1], indices + trace[2]
        mark = re.sub(r"\d+", renumbered, indices)
        rows.append((tag, word, mark))
    return tuple(zip(*rows, strict=True))
