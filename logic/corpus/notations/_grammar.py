"""Any lark grammar as a notation.

A notation reads a form, such as `jump twice`, into kanlog's tree: lists with an entry for each
node, or position, in preorder. A position has a parent, the label of its edge, a word, a category
and a mark. The mark is whatever else two equal forms must share, such as a variable's name.

Each node of lark's tree is a position. Its word is its tokens, or else its rule's name. Its
category is its rule's name, and its children are numbered. Three names of rules say more:

    …_label    no position: its word is the label of its children, which thus have no order
    variable   a position with the word <var>; those with the same tokens are one variable
    binder     a variable that is new within its parent

>>> shape, words, categories, _, _ = positions(
...     Tree("call", ["find", Tree("name", ["Ohio"]), Tree("key_label", ["by", Tree("size", [])])])
... )
>>> shape.labels, words, categories
(('', '1', 'by'), ('find', 'Ohio', 'size'), ('call', 'name', 'size'))
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from sys import intern
from typing import Any

from lark import Tree

from logic.corpus.example import SHAPES, VARIABLE, Parsed
from logic.corpus.limits import FORMS_REMEMBERED, MAX_POSITIONS, too_many_positions
from logic.corpus.memo import Memo
from logic.corpus.notations._lalr import Parser
from logic.corpus.notations._messages import quote
from logic.errors import CorpusError

#: A node as lark gives it: a rule's name over tokens and nodes.
LarkTree = Tree[Any]

_LABEL = "_label"

#: A node that waits for its position: the node, its parent's position, its label, and the marks of
#: the variables that are bound there, by their names. It is a plain tuple for the sake of speed.
_Pending = tuple[LarkTree, int, str, Mapping[str, str]]

# A rule's name and a child's number as plain strings. A Memo is a dict that computes each value
# once, and looking it up is quicker than making the string again for each node.
_RULES: Memo[str, str] = Memo(lambda name: intern(str(name)))  # lark's names are its own tokens
_NUMBERS: Memo[int, str] = Memo(str)


@lru_cache(maxsize=32)
def grammar_parser(path: str, text: str) -> Callable[[str], Parsed]:
    """The function that reads one form by a grammar. Equal forms are parsed once."""
    parse = Parser(path, text).parse
    return lru_cache(maxsize=FORMS_REMEMBERED)(lambda form: positions(parse(form)))


def shipped_grammar(name: str, rewriter: object = None) -> Parser:
    """The parser of a grammar in this folder, for a notation that rewrites lark's tree."""
    path = Path(__file__).with_name(name)
    return Parser(str(path), path.read_text(encoding="utf-8"), rewriter, is_shipped=True)


def positions(root: LarkTree | str) -> Parsed:
    """The positions of lark's tree, by the conventions at the top of this file."""
    if not isinstance(root, Tree):  # ?start gave way to a lone token
        root = Tree("start", [root])
    rows: list[tuple[int, str, str, str, str]] = []  # parent, label, word, category and mark
    stack: list[_Pending] = [(root, -1, "", {})]
    while stack:
        node, parent, label, bound = stack.pop()
        rule = _RULES[node.data]
        position = len(rows)
        if position > MAX_POSITIONS:
            raise too_many_positions()
        tokens = []
        below: list[_Pending] = []
        number = 0  # of the children that have no label of their own
        for child in node.children:
            if type(child) is str:
                tokens.append(child)
            elif child is None:  # an optional part that is missing
                continue
            elif child.data.endswith(_LABEL):
                below += _labelled(child, position, bound)
            else:
                number += 1
                below.append((child, position, _NUMBERS[number], bound))
        word = intern(" ".join(tokens)) or rule
        if rule == "variable" or rule == "binder":
            mark = bound.get(word, word)  # a free variable is marked by its name
            rows.append((parent, label, VARIABLE, "variable", mark))
        else:  # the form states the category, so it is a mark too
            rows.append((parent, label, word, rule, rule))
        for child, _, _, _ in below:
            if _RULES[child.data] == "binder":
                below = _bind(below, position, bound)
                break
        stack += reversed(below)
    parents, labels, words, categories, marks = zip(*rows, strict=True)
    # `SHAPES` gives the shape with these parents and labels. There are no attributes.
    return SHAPES[parents, labels], words, categories, marks, ()


def _word(node: LarkTree) -> str:
    return " ".join([child for child in node.children if type(child) is str])


def _labelled(edge: LarkTree, parent: int, bound: Mapping[str, str]) -> list[_Pending]:
    """The nodes under a label. Of labels inside labels, the innermost counts."""
    nodes = []
    stack = [(edge, "")]
    while stack:
        node, label = stack.pop()
        if not node.data.endswith(_LABEL):
            nodes.append((node, parent, label, bound))
            continue
        word = _word(node)
        children = [child for child in node.children if isinstance(child, Tree)]
        if word and not children:
            raise CorpusError(f"the rule {node.data} gives the label {quote(word)} to no node")
        label = word or _RULES[node.data].removesuffix(_LABEL)
        stack += [(child, label) for child in reversed(children)]
    return nodes


def _bind(siblings: list[_Pending], parent: int, bound: Mapping[str, str]) -> list[_Pending]:
    """The siblings, in a scope where each binder among them has a mark that no other binder has.

    The mark is its name and its parent's position, so two variables called `x` stay apart.
    """
    names = [_word(node) for node, *_ in siblings if node.data == "binder"]
    bound = {**bound, **{name: f"{name} {parent}" for name in names}}
    return [(node, parent, label, bound) for node, _, label, _ in siblings]
