"""ReCOGS forms: `* cake ( 30 ) ; Emma ( 7 ) ; eat ( 4 ) AND agent ( 4 , 7 ) AND theme ( 4 , 30 )`.

A conjunct with one number gives that variable its word, and a conjunct with two is an edge. The
numbers are arbitrary, so unlike in COGS, few forms are alike, and each is unfolded on its own.

To *unfold* is to make a tree of the graph, with a shared variable under each of its parents. The
tree's nodes, in preorder, are its *positions*. The `*` of a definite noun is kept as a *mark*.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from logic.corpus.example import TOP, Example, Parsed
from logic.corpus.memo import Memo
from logic.corpus.notations._conjuncts import (
    WORD,
    Edges,
    is_role,
    label_of,
    leaf_category,
    nodes_in_order,
    parse_primitive,
    unfold_conjuncts,
    written_label,
)
from logic.corpus.notations._messages import quote
from logic.errors import CorpusError

# A conjunct with the separator before it, and without its closing bracket.
_CONJUNCT = re.compile(
    rf"""\s* (?:;|AND\b) \s*
        (?: (?P<mark>\*) \s* )?
        (?P<name> {WORD} (?:\s*\.\s*{WORD})* ) \s*
        \( \s* (?P<first>\d+) \s* (?: , \s* (?P<second>\d+) \s* )?""",
    re.VERBOSE,
)
#: The published corpus draws its variables from so many numbers.
_NUMBERS = 60


class _WordConjunct(NamedTuple):
    """`* cake ( 30 )`"""

    variable: str
    word: str
    mark: str


class _EdgeConjunct(NamedTuple):
    """`theme ( 4 , 30 )`"""

    head: str
    label: str
    dependent: str


def parse(form: str) -> Parsed:
    """A form's shape, and each position's word, category and mark. It has no attributes.

    Like every notation's parser, this is given a form with no spaces around it.
    """
    # A `;` is put in front, so that every conjunct has a separator before it.
    *conjuncts, after_last = f";{form}".split(")")
    if after_last or form.startswith("LAMBDA"):
        return parse_primitive(form)  # a bare word or a LAMBDA term, which has no tree
    declared: dict[str, _WordConjunct] = {}
    edges: Edges = {}
    dependents, verbs = set(), set()
    for text in conjuncts:
        conjunct = _CONJUNCTS[text]  # `_conjunct`, remembered
        if isinstance(conjunct, _EdgeConjunct):
            edges.setdefault(conjunct.head, []).append((conjunct.label, conjunct.dependent))
            dependents.add(conjunct.dependent)
            if is_role(conjunct.label):  # such as agent, and unlike nmod
                verbs.add(conjunct.head)
        elif conjunct.variable in declared:
            raise CorpusError(f"the variable {conjunct.variable} is introduced twice")
        else:
            declared[conjunct.variable] = conjunct

    main_verbs = sorted(verbs - dependents)
    if len(main_verbs) > 1:  # ReCOGS joins sentences to make longer examples
        # They hang from one added root, whose variable, word and category are all `TOP`.
        declared[TOP] = _WordConjunct(TOP, TOP, "")
        edges[TOP] = [("root", verb) for verb in main_verbs]
        dependents.update(main_verbs)

    # `variables` has the variable at each position.
    shape, variables = unfold_conjuncts(declared.keys(), dependents, edges)
    _, words, marks = zip(*[declared[variable] for variable in variables], strict=True)
    categories = [
        "verb" if variable in verbs else leaf_category(word)
        for variable, word in zip(variables, words, strict=True)
    ]
    if variables[0] == TOP:
        categories[0] = TOP
    return shape, words, tuple(categories), marks, ()


def write_with_indices(example: Example, indices: Sequence[int]) -> str:
    """A tree as a form: the nouns, then each verb with its roles, then the modifiers.

    Each kind is in the sentence's order, by `indices`, which has the index of each position's
    token. The variables look random, but one tree always gets the same.
    """
    nodes = [node for node in nodes_in_order(example, indices) if node.word != TOP]
    random = Random(" ".join(example.words))
    drawn = random.sample(range(max(_NUMBERS, len(nodes))), len(nodes))
    variables = dict(zip([node.token for node in nodes], drawn, strict=True))
    nouns, verbs, modifiers = list[str](), list[str](), list[str]()
    for node in nodes:
        variable = variables[node.token]
        declaration = f"{node.mark} {node.word} ( {variable} )".lstrip()
        (verbs if node.category == "verb" else nouns).append(declaration)
        for label, child in node.edges:
            edge = f"{written_label(label)} ( {variable} , {variables[indices[child]]} )"
            (verbs if is_role(label) else modifiers).append(edge)
    return " ; ".join(filter(None, [*nouns, " AND ".join(verbs + modifiers)]))


def _conjunct(text: str) -> _WordConjunct | _EdgeConjunct:
    if match := _CONJUNCT.fullmatch(text):
        mark, name, first, second = match.groups("")
        if second and not mark:
            return _EdgeConjunct(first, label_of(name), second)
        if not second and "." not in name:
            return _WordConjunct(first, name, mark)
    shown = quote(f"{text.lstrip(';')})")
    raise CorpusError(f"expected a conjunct such as cake ( 3 ) or theme ( 4 , 3 ), found {shown}")


_CONJUNCTS = Memo(_conjunct)
