"""The skeleton of a COGS form, which is all but its words, and the plan for reading such forms.

A form is cut at its brackets into *pieces*: a predicate, its arguments, the next predicate, and so
on. Each such pair is a *conjunct*. A piece has a word and a *part*, which is all the rest of it.
The parts of a form are its *skeleton*:

    piece   ;* cake   ( x _ 3   ; eat . theme   ( x _ 1 , x _ 3   AND eat . agent   ( x _ 1 , Emma
    word    cake                eat                               eat               Emma
    part    *         (x_3      theme           (x_1 x_3          agent             (x_1 name

A conjunct with one argument gives a variable its word. One with two is also an edge of a graph,
whose *nodes* are the variables and the *constants* (names, and `?`). The graph is unfolded into a
tree, in which a shared node stands under each of its parents. The tree's nodes, in preorder, are
its *positions*. A `Plan` has that tree, and says which piece has the word for each position:

>>> plan = PLANS["*", "(x_3 ", "theme", "(x_1 x_3", "agent", "(x_1 name"]
>>> plan.pick_words(("cake", "", "eat", "", "eat", "Emma")), plan.categories
(('eat', 'cake', 'Emma'), ('verb', 'noun', 'name'))

A corpus has few distinct pieces and skeletons, so each is read only once.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from sys import intern
from typing import NamedTuple

from logic.corpus.example import Shape
from logic.corpus.memo import Memo, PairMemo
from logic.corpus.notations._conjuncts import (
    DEFINITE,
    WORD,
    Edges,
    is_role,
    label_of,
    unfold_conjuncts,
)
from logic.corpus.notations._messages import quote
from logic.errors import CorpusError

#: The categories of constants.
CONSTANTS = ("name", "wh")
#: The mark of a noun that has no conjunct of its own, and is named only by its modifiers.
UNDECLARED = "undeclared"
UNMATCHED = "the brackets do not match"

_VARIABLE = r"x\s*_\s*(\d+)"
_PREDICATE = re.compile(rf"\s*(?:;|AND\b)\s*(?:(\*)\s*)?({WORD})((?:\s*\.\s*{WORD})*)\s*")
_ARGUMENTS = re.compile(rf"\(\s*{_VARIABLE}\s*(?:,\s*(?:{_VARIABLE}|({WORD}))\s*)?")

#: From the words of a form's pieces, picks some.
_Pick = Callable[[Sequence[str]], tuple[str, ...]]


@dataclass(frozen=True, slots=True)
class Plan:
    """How to read the forms that have one skeleton."""

    shape: Shape
    #: Picks the word of each position.
    pick_words: _Pick
    #: Picks, for each conjunct, the word of the earliest conjunct with the same first argument. In
    #: a sound form that is its own word too, as both conjuncts of `x _ 1` above say *eat*.
    pick_heads: _Pick
    #: For each position: its category, its mark (such as the `*` of a definite noun), and its node,
    #: which is a variable such as x_3, or for a constant the index of its predicate's piece.
    categories: tuple[str, ...]
    marks: tuple[str, ...]
    nodes: list[str]


def _part_and_word(piece: str) -> tuple[str, str]:
    """A piece's part of the skeleton, and its word. Parts are strings, which are quick to hash.

    A predicate's part is its label, or else its mark. The part of an argument list is `(`, its
    first variable, a space, and any second variable or the category of a constant.
    """
    if predicate := _PREDICATE.fullmatch(piece):
        definite, word, label = predicate.groups("")
        if not (definite and label):
            return intern(definite or label_of(label)), intern(word)
    elif arguments := _ARGUMENTS.fullmatch(piece):
        head, variable, constant = arguments.groups("")
        if constant:
            dependent = "wh" if constant == "?" else "name"
        else:
            dependent = f"x_{variable}" if variable else ""
        return intern(f"(x_{head} {dependent}"), intern(constant)
    if piece.startswith("("):
        raise CorpusError(f"expected arguments such as ( x _ 1 , Emma ), found {quote(piece)}")
    if not re.match(r"\s*(;|AND\b)", piece):
        raise CorpusError(f"expected AND or ; after a conjunct, found {quote(piece or ')')}")
    raise CorpusError(f"expected a predicate such as eat . agent, found {quote(piece.lstrip(';'))}")


class _Conjunct(NamedTuple):
    """A conjunct without its words."""

    #: The label of an edge, or else the mark of the noun that is introduced.
    predicate: str
    head: str
    #: A variable, the category of a constant, or "" if the conjunct is no edge.
    dependent: str


def _conjunct(parts: tuple[str, str]) -> _Conjunct:
    predicate, arguments = parts
    if predicate.startswith("(") or not arguments.startswith("("):
        raise CorpusError(UNMATCHED)
    head, dependent = arguments[1:].split(" ")
    has_label = predicate not in ("", DEFINITE)
    if has_label and not dependent:
        raise CorpusError(f"the role {predicate} of {head} needs two arguments")
    if dependent and not has_label:
        raise CorpusError(f"a conjunct of {head} has two arguments but no role")
    return _Conjunct(predicate, head, dependent)


def _plan(skeleton: tuple[str, ...]) -> Plan:
    """Build a skeleton's graph, and unfold it. A piece is known by its index in the skeleton."""
    piece_with_word: dict[str, int] = {}  # by node
    categories: dict[str, str] = {}  # by node, for all but the nouns
    marks: dict[str, str] = {}  # by node, for the nouns that a conjunct introduces
    head_pieces: list[int] = []  # for each conjunct, `piece_with_word` of its first argument
    edges: Edges = {}
    dependents: set[str] = set()
    constants: set[str] = set()
    for piece in range(0, len(skeleton), 2):  # a predicate, whose arguments are the next piece
        predicate, head, dependent = _CONJUNCTS[skeleton[piece], skeleton[piece + 1]]
        head_pieces.append(piece_with_word.setdefault(head, piece))
        if not dependent:
            if head in marks:
                raise CorpusError(f"the variable {head} is introduced twice")
            marks[head] = predicate
            continue
        if dependent in CONSTANTS:
            constant = str(piece)  # each mention of a constant is a node of its own
            constants.add(constant)
            categories[constant] = dependent
            piece_with_word[constant] = piece + 1
            dependent = constant
        edges.setdefault(head, []).append((predicate, dependent))
        dependents.add(dependent)
        if is_role(predicate):  # such as agent, and unlike nmod
            categories[head] = "verb"

    shape, nodes = unfold_conjuncts(piece_with_word.keys(), dependents, edges, constants)
    for node in edges.keys() - categories.keys() - marks.keys():
        marks[node] = UNDECLARED
    return Plan(
        shape,
        _picker([piece_with_word[node] for node in nodes]),
        _picker(head_pieces),
        tuple([categories.get(node, "noun") for node in nodes]),
        tuple([marks.get(node, "") for node in nodes]),
        nodes,
    )


def _picker(indices: Sequence[int]) -> _Pick:
    """A quick function from a tuple to the tuple of its items at these indices."""
    if len(indices) > 1:
        return itemgetter(*indices)
    # For one index `itemgetter` gives no tuple, but for a slice it does.
    return itemgetter(slice(indices[0], indices[0] + 1) if indices else slice(0))


# A `Memo` is a dict that calls its function for a key that it lacks, and keeps the result.
_CONJUNCTS = Memo(_conjunct)
#: `PLANS[skeleton]` is the plan for that skeleton.
PLANS = Memo(_plan, size=20_000)
#: From a form's pieces to its skeleton and the word of each piece.
skeleton_and_words = PairMemo(_part_and_word).columns
