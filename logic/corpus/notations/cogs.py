"""Reading and writing the logical forms of COGS and SLOG, which have variables.

A form's *conjuncts*, between `;` or `AND`, make a graph of variables and *constants* (names, and
`?`). The number of a variable is the index of its token in the sentence. The graph is unfolded into
a tree, whose nodes in preorder are its *positions*. Each has a word, a category and a *mark*, which
is what the form says beyond the word, such as the `*` of a definite noun.

>>> form = "* cake ( x _ 3 ) ; eat . agent ( x _ 1 , Emma ) AND eat . theme ( x _ 1 , x _ 3 )"
>>> shape, words, categories, marks, _ = parse(form)
>>> shape.labels, words, categories, marks
(('', 'agent', 'theme'), ('eat', 'Emma', 'cake'), ('verb', 'name', 'noun'), ('', '', '*'))
>>> token_indices(form)
[1, None, 3]

Many forms differ only in their words. So a form is cut into *pieces*, and these into words and a
*skeleton*, which is all the rest. `_cogs_skeleton.py` builds the tree once for each skeleton, as a
*plan* that only has to be filled with a form's words.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from logic.corpus.example import Example, Parsed
from logic.corpus.notations._cogs_skeleton import (
    CONSTANTS,
    PLANS,
    UNDECLARED,
    UNMATCHED,
    skeleton_and_words,
)
from logic.corpus.notations._conjuncts import (
    DEFINITE,
    WORD,
    nodes_in_order,
    parse_primitive,
    written_label,
)
from logic.errors import CorpusError

_ARGUMENT = re.compile(rf"(?<=[(,])\s*({WORD})\s*(?=[,)])")
_NAME_AS_HEAD = re.compile(rf"\(\s*({WORD})\s*,")
#: How a variable begins that only stands in for a name. No token's index is written so.
_NAME_VARIABLE = "x_00"


def parse(form: str) -> Parsed:
    """A form's shape, and each position's word, category and mark. It has no attributes."""
    pieces = _cut(form)
    after_last_bracket = pieces.pop()
    if after_last_bracket or form.startswith("LAMBDA"):
        return parse_primitive(form)  # a bare word or a LAMBDA term, which has no tree
    if len(pieces) % 2:
        raise CorpusError(UNMATCHED)
    try:
        skeleton, words = skeleton_and_words(pieces)
    except CorpusError:
        if names := _names_with_dependents(form):
            return _parse_with_variables_for(names, form)
        raise
    plan = PLANS[skeleton]
    # Each conjunct repeats the word of its first variable, and must agree with the earlier ones.
    conjunct_words = words[::2]
    if plan.pick_heads(words) != conjunct_words:
        for earlier, later in zip(plan.pick_heads(words), conjunct_words, strict=True):
            if earlier != later:
                raise CorpusError(f"one variable has two words, {earlier} and {later}")
    return plan.shape, plan.pick_words(words), plan.categories, plan.marks, ()


def write_with_indices(example: Example, indices: Sequence[int]) -> str:
    """A tree as a form: its definite nouns, then the other conjuncts, each in the sentence's order.

    `indices` has the index of each position's token.
    """
    arguments = [
        word if category in CONSTANTS else f"x _ {index}"
        for word, category, index in zip(example.words, example.categories, indices, strict=True)
    ]
    definites, conjuncts = [], []
    for node in nodes_in_order(example, indices):
        head = node.word if node.category in CONSTANTS else f"x _ {node.token}"
        if node.mark == DEFINITE:
            definites.append(f"{DEFINITE} {node.word} ( {head} )")
        elif node.category == "noun" and node.mark != UNDECLARED:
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
    skeleton, _ = skeleton_and_words(_cut(form)[:-1])
    return [
        int(node[2:]) if node.startswith("x_") and not node.startswith(_NAME_VARIABLE) else None
        for node in PLANS[skeleton].nodes
    ]


def _cut(form: str) -> list[str]:
    """Predicates and argument lists in turn, and last whatever follows the last bracket.

    A `;` is put in front, so that every predicate has a separator before it.

    >>> _cut("cat(x_1) AND nap.agent(x_2,x_1)")
    [';cat', '(x_1', ' AND nap.agent', '(x_2,x_1', '']
    """
    return f";{form}".replace("(", ")(").split(")")


def _names_with_dependents(form: str) -> list[str]:
    """The names that are a first argument, as in `Emma . nmod . in ( Emma , x _ 3 )`."""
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
