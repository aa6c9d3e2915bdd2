"""COGS and SLOG forms with variables: `* cake ( x _ 3 ) ; eat . theme ( x _ 1 , x _ 3 ) AND …`.

A form is cut at its brackets into predicates and argument lists. Few of these pieces are distinct,
so each is read once, into its word and the rest. A form's rests are its skeleton. Few skeletons
are distinct either, so each is unfolded once, into a plan that picks the words in position order.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from sys import intern
from typing import NamedTuple

from logic.corpus.example import Parsed, Shape
from logic.corpus.memo import Memo
from logic.corpus.notations.events import (
    DEFINITE,
    WORD,
    Edges,
    label_of,
    parse_primitive,
    picker,
    unfold_conjuncts,
)
from logic.corpus.notations.messages import quote
from logic.errors import CorpusError

_VARIABLE = r"x\s*_\s*(\d+)"
_PREDICATE = re.compile(rf"\s*(?:;|AND\b)\s*(?:(\*)\s*)?({WORD})((?:\s*\.\s*{WORD})*)\s*")
_ARGUMENTS = re.compile(rf"\(\s*{_VARIABLE}\s*(?:,\s*(?:{_VARIABLE}|({WORD}))\s*)?")

_UNDECLARED = "undeclared"  # the mark of a noun that only its modifiers name

_Pick = Callable[[Sequence[str]], tuple[str, ...]]


class _Plan(NamedTuple):
    shape: Shape
    pick_words: _Pick
    categories: tuple[str, ...]
    marks: tuple[str, ...]
    #: A variable's later words, and its first word for each of them. They must agree.
    pick_repeated: _Pick
    pick_first: _Pick


def parse(form: str) -> Parsed:
    pieces = f";{form}".replace("(", ")(").split(")")
    if pieces.pop() or form.startswith("LAMBDA"):
        return parse_primitive(form)
    skeleton, words = zip(*map(_read_piece, pieces), strict=False)
    shape, pick_words, categories, marks, pick_repeated, pick_first = _PLANS[skeleton]
    if pick_repeated(words) != pick_first(words):
        pairs = zip(pick_first(words), pick_repeated(words), strict=True)
        one, other = next(pair for pair in pairs if pair[0] != pair[1])
        raise CorpusError(f"one variable has two words, {one} and {other}")
    return shape, pick_words(words), categories, marks, ()


def _piece(text: str) -> tuple[str, str]:
    """A piece's part of the skeleton, and its word.

    The part is the label or the definiteness for a predicate, and for arguments `(` and their
    nodes, with a constant's category in its place.
    """
    if found := _PREDICATE.fullmatch(text):
        definite, word, label = found.groups("")
        if not (definite and label):
            return intern(definite or label_of(label)), intern(word)
    elif found := _ARGUMENTS.fullmatch(text):
        head, variable, constant = found.groups("")
        category = "wh" if constant == "?" else "name" if constant else ""
        return intern(f"(x_{head} {f'x_{variable}' if variable else category}"), intern(constant)
    if text.startswith("("):
        raise CorpusError(f"expected arguments such as ( x _ 1 , Emma ), found {quote(text)}")
    if not re.match(r"\s*(;|AND\b)", text):
        raise CorpusError(f"expected AND or ; after a conjunct, found {quote(text or ')')}")
    raise CorpusError(f"expected a predicate such as eat . agent, found {quote(text.lstrip(';'))}")


def _plan(skeleton: tuple[str, ...]) -> _Plan:
    if len(skeleton) % 2:
        raise CorpusError("the brackets do not match")
    variables: dict[str, int] = {}  # the piece that holds each node's word
    constants: dict[str, int] = {}
    categories: dict[str, str] = {}
    declared: dict[str, str] = {}
    edges: Edges = {}
    repeated, first = [], []
    for index in range(0, len(skeleton), 2):
        label, arguments = skeleton[index : index + 2]
        if label.startswith("(") or not arguments.startswith("("):
            raise CorpusError("the brackets do not match")
        head, dependent = arguments[1:].split(" ")
        if head in variables:
            repeated.append(index)
            first.append(variables[head])
        else:
            variables[head] = index
        if label and label != DEFINITE:
            if not dependent:
                raise CorpusError(f"the role {label} of {head} needs two arguments")
            if not dependent.startswith("x_"):
                category, dependent = dependent, str(index)
                categories[dependent], constants[dependent] = category, index + 1
            edges.setdefault(head, []).append((label, dependent))
        elif dependent:
            raise CorpusError(f"a conjunct of {head} has two arguments but no role")
        elif head in declared:
            raise CorpusError(f"the variable {head} is introduced twice")
        else:
            declared[head] = label
    shape, nodes, verbs = unfold_conjuncts(variables, edges, constants)
    pieces = variables | constants
    for node in variables:
        categories[node] = "verb" if node in verbs else "noun"
        if node not in verbs:
            declared.setdefault(node, _UNDECLARED)
    return _Plan(
        shape,
        picker([pieces[node] for node in nodes]),
        tuple([categories[node] for node in nodes]),
        tuple([declared.get(node, "") for node in nodes]),
        picker(repeated),
        picker(first),
    )


_read_piece = Memo(_piece).__getitem__
_PLANS = Memo(_plan, size=20_000)
