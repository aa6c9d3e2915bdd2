"""COGS and SLOG forms with variables: `* cake ( x _ 3 ) ; eat . theme ( x _ 1 , x _ 3 ) AND …`.

The conjuncts make a graph, whose *nodes* are variables and names. It is *unfolded* into a tree, in
which a shared node stands under each of its parents. The tree's nodes, in preorder, are its
*positions*. A *mark* is what the form says beyond a word, such as the `*` of a definite noun.

A form is cut at its brackets into predicates and argument lists. Few of these pieces are distinct,
so each is read once, into its word and the rest. A form's rests are its skeleton. Few skeletons
are distinct either, so each is unfolded once, into a plan that picks the words in position order.

    pieces      * cake       ( x _ 3      eat . theme      ( x _ 1 , x _ 3
    words       cake                      eat
    skeleton    *            (x_3         theme            (x_1 x_3
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from sys import intern
from typing import NamedTuple

from logic.corpus.example import Example, Parsed, Shape
from logic.corpus.memo import Memo, PairMemo
from logic.corpus.notations._conjuncts import (
    DEFINITE,
    WORD,
    Edges,
    is_role,
    label_of,
    nodes_in_order,
    parse_primitive,
    picker,
    unfold_conjuncts,
    written_label,
)
from logic.corpus.notations._messages import quote
from logic.errors import CorpusError

_VARIABLE = r"x\s*_\s*(\d+)"
_PREDICATE = re.compile(rf"\s*(?:;|AND\b)\s*(?:(\*)\s*)?({WORD})((?:\s*\.\s*{WORD})*)\s*")
_ARGUMENTS = re.compile(rf"\(\s*{_VARIABLE}\s*(?:,\s*(?:{_VARIABLE}|({WORD}))\s*)?")
_ARGUMENT = re.compile(rf"(?<=[(,])\s*({WORD})\s*(?=[,)])")
_NAME_AS_HEAD = re.compile(rf"\(\s*({WORD})\s*,")

_CONSTANTS = ("name", "wh")
_NAME_VARIABLE = "x_00"  # how a variable begins that only stands in for a name
_UNMATCHED = "the brackets do not match"
_UNDECLARED = "undeclared"  # the mark of a noun that only its modifiers name

_Pick = Callable[[Sequence[str]], tuple[str, ...]]


class _Plan(NamedTuple):
    """How to read the forms that have one skeleton."""

    shape: Shape
    #: From the words of the pieces, picks the word of each position.
    pick_words: _Pick
    categories: tuple[str, ...]
    marks: tuple[str, ...]
    #: For each conjunct, picks the word that its variable was given first.
    pick_heads: _Pick
    #: The node at each position: a variable such as x_3, or a number for a constant.
    nodes: list[str]


def parse(form: str) -> Parsed:
    """A form's shape, and each position's word, category and mark. It has no attributes."""
    *pieces, after_last = _cut(form)
    if after_last or form.startswith("LAMBDA"):
        return parse_primitive(form)  # a bare word or a LAMBDA term, which has no tree
    if len(pieces) % 2:
        raise CorpusError(_UNMATCHED)
    try:
        skeleton, words = _read_pieces(pieces)
    except CorpusError:
        if names := _names_with_dependents(form):
            return _parse_with_variables_for(names, form)
        raise
    # Indexing calls `_plan`, once for each distinct skeleton.
    shape, pick_words, categories, marks, pick_heads, _ = _PLANS[skeleton]
    # Pieces alternate, so these are the words of the conjuncts. Those of one variable must agree.
    predicates = words[::2]
    if pick_heads(words) != predicates:
        pairs = zip(pick_heads(words), predicates, strict=True)
        one, other = next(pair for pair in pairs if pair[0] != pair[1])
        raise CorpusError(f"one variable has two words, {one} and {other}")
    return shape, pick_words(words), categories, marks, ()


def write_with_indices(example: Example, indices: Sequence[int]) -> str:
    """The definite nouns, and then the other conjuncts, each in the sentence's order.

    `indices` has the index of each position's token.
    """
    arguments = [
        word if category in _CONSTANTS else f"x _ {index}"
        for word, category, index in zip(example.words, example.categories, indices, strict=True)
    ]
    definites, conjuncts = [], []
    for node in nodes_in_order(example, indices):
        head = node.word if node.category in _CONSTANTS else f"x _ {node.token}"
        if node.mark == DEFINITE:
            definites.append(f"{DEFINITE} {node.word} ( {head} )")
        elif node.category == "noun" and node.mark != _UNDECLARED:
            conjuncts.append(f"{node.word} ( {head} )")
        for label, child in node.edges:
            conjuncts.append(
                f"{node.word} . {written_label(label)} ( {head} , {arguments[child]} )"
            )
    return " ; ".join(filter(None, [*definites, " AND ".join(conjuncts)]))


def token_indices(form: str) -> list[int | None]:
    """For each position of a form that `parse` has read: 3 for `x _ 3`, and None for a constant."""
    if names := _names_with_dependents(form):
        form = _with_variables_for(names, form)
    skeleton, _ = _read_pieces(_cut(form)[:-1])
    return [
        int(node[2:]) if node.startswith("x_") and not node.startswith(_NAME_VARIABLE) else None
        for node in _PLANS[skeleton].nodes
    ]


def _cut(form: str) -> list[str]:
    """Predicates and argument lists in turn, and last whatever follows the last bracket."""
    return f";{form}".replace("(", ")(").split(")")


def _names_with_dependents(form: str) -> list[str]:
    return sorted({name for name in _NAME_AS_HEAD.findall(form) if name[0].isupper()})


def _with_variables_for(names: list[str], form: str) -> str:
    """Skeletons leave names out, so a name that has dependents needs a variable to link them."""
    variables = {name: f"{_NAME_VARIABLE}{index}" for index, name in enumerate(names)}
    form = _ARGUMENT.sub(lambda argument: variables.get(argument[1], argument[0]), form)
    return form + "".join(f" AND {name}({variable})" for name, variable in variables.items())


def _parse_with_variables_for(names: list[str], form: str) -> Parsed:
    """The names are read as nouns, and then get their own category back."""
    shape, words, categories, marks, _ = parse(_with_variables_for(names, form))
    pairs = zip(words, categories, strict=True)
    categories = tuple("name" if word in names else category for word, category in pairs)
    return shape, words, categories, marks, ()


def _piece(text: str) -> tuple[str, str]:
    """A piece's part of the skeleton, and its word.

    A predicate's part is its label, or else its mark. The part of an argument list is `(` and its
    nodes, with a constant's category in the constant's place.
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
        raise CorpusError(_UNMATCHED)
    head, dependent = arguments[1:].split(" ")
    has_label = predicate not in ("", DEFINITE)
    if has_label and not dependent:
        raise CorpusError(f"the role {predicate} of {head} needs two arguments")
    if dependent and not has_label:
        raise CorpusError(f"a conjunct of {head} has two arguments but no role")
    return _Conjunct(predicate, head, dependent)


def _plan(skeleton: tuple[str, ...]) -> _Plan:
    """Build its graph and unfold it. A piece is known by its index in the skeleton."""
    word_pieces: dict[str, int] = {}  # for each node, the piece that has its word
    categories: dict[str, str] = {}  # for each node but the nouns
    marks: dict[str, str] = {}
    edges: Edges = {}
    # `head_pieces` has, for each conjunct, the first piece that gives its variable a word.
    head_pieces, dependents, constants = [], set(), set()
    for piece in range(0, len(skeleton), 2):  # a predicate, and then its arguments
        predicate, head, dependent = _CONJUNCTS[skeleton[piece], skeleton[piece + 1]]
        head_pieces.append(word_pieces.setdefault(head, piece))
        if not dependent:
            if head in marks:
                raise CorpusError(f"the variable {head} is introduced twice")
            marks[head] = predicate
            continue
        if dependent in _CONSTANTS:  # each mention of a constant is a node of its own
            category, dependent = dependent, str(piece)
            word_pieces[dependent], categories[dependent] = piece + 1, category
            constants.add(dependent)
        edges.setdefault(head, []).append((predicate, dependent))
        dependents.add(dependent)
        if is_role(predicate):  # such as agent, and unlike nmod
            categories[head] = "verb"
    shape, nodes = unfold_conjuncts(word_pieces.keys(), dependents, edges, constants)
    for node in edges.keys() - categories.keys() - marks.keys():
        marks[node] = _UNDECLARED
    return _Plan(
        shape,
        picker([word_pieces[node] for node in nodes]),
        tuple([categories.get(node, "noun") for node in nodes]),
        tuple([marks.get(node, "") for node in nodes]),
        picker(head_pieces),
        nodes,
    )


# All remember their results. `_read_pieces` gives the pieces' parts, and their words.
_read_pieces = PairMemo(_piece).columns
_PLANS = Memo(_plan, size=20_000)
_CONJUNCTS = Memo(_conjunct)
