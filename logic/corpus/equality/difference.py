"""How a model's output differs from the gold form, in the terms of the gold form's notation.

A form is a meaning written in some notation, and the gold is the form that the test set expects.
Both forms become graphs, without whatever their notation ignores. The graphs are then compared with
ever less detail, to say whether they differ in a mark, in a word or in structure. A mark is what a
form says beyond a word, such as the `*` of a definite noun.

>>> from logic.corpus import parse_form
>>> def against_gold(output):
...     forms = (parse_form(form, "cogs-varfree") for form in ("nap ( agent = cat )", output))
...     return first_difference(*forms, "cogs-varfree")
>>> against_gold("nap ( agent = * cat )")
'mark'
>>> against_gold("nap ( agent = dog )")
'word'
>>> against_gold("nap ( theme = cat )")
'structure'

Dependency parses are not made into graphs. They are compared word by word.
"""

from __future__ import annotations

from typing import Literal

from logic.corpus.equality.compared import compared_graphs
from logic.corpus.equality.graph import Detail, Graph, are_isomorphic
from logic.corpus.example import Example
from logic.corpus.notations import properties
from logic.errors import LimitError

Difference = Literal["structure", "word", "mark"]


def first_difference(
    gold: Example, output: Example, notation: str, *, strict: bool = False
) -> Difference | None:
    """The weightiest way in which two forms differ, or None if they say the same.

    "word" means that they have one structure, and "mark" that they also have the same words.
    `notation` is the gold form's. The output may be in any that can be compared with it.
    `strict` asks more of a dependency parse: subtypes of relations, lemmas, UPOS and features.
    If it takes too long to tell whether they are the same, `LimitError` is raised.
    """
    if are_parses(gold, output, notation):
        return _dependency_difference(gold.form, output.form, strict)
    gold_graph, output_graph, is_ordered = compared_graphs(gold, output, notation)
    if is_ordered:
        gold_graph = _with_order_in_labels(gold_graph)
        output_graph = _with_order_in_labels(output_graph)
    if are_isomorphic(gold_graph, output_graph, Detail.MARKS):
        return None
    if not _are_shown_to_differ(gold_graph, output_graph, Detail.WORDS):
        return "mark"
    if not _are_shown_to_differ(gold_graph, output_graph, Detail.STRUCTURE):
        return "word"
    return "structure"


def _are_shown_to_differ(gold: Graph, output: Graph, detail: Detail) -> bool:
    """Whether a wrong output differs at this detail too, as far as can be told within the limit.

    With less detail more nodes look alike, so the comparison may pass its limit only now. The
    output is wrong all the same.
    """
    try:
        return not are_isomorphic(gold, output, detail)
    except LimitError:
        return False


def _with_order_in_labels(tree: Graph) -> Graph:
    """Each label gets its child's number. Nodes are numbered as written, so order then counts."""
    edges = [(source, f"{target} {label}", target) for source, label, target in tree.edges]
    return tree._replace(edges=edges)


# Dependency parses


def are_parses(gold: Example, output: Example, notation: str) -> bool:
    """Whether both forms are CoNLL-U. Against a treebank, an output may also be a JSON tree."""
    is_treebank = properties(notation).compared_as == "dependencies"
    return is_treebank and "\t" in gold.form and "\t" in output.form


def graded_columns(strict: bool) -> dict[str, Difference]:
    """What a parser must get right of each word, weightiest first, and what a fault is called."""
    if not strict:
        return {"universal relation": "structure", "head": "structure"}
    return {
        "relation": "structure",
        "head": "structure",
        "word": "word",
        "upos": "mark",
        "features": "mark",
    }


def _dependency_difference(gold: str, output: str, strict: bool) -> Difference | None:
    from logic.corpus.notations.conllu import words_of  # a notation is loaded when it is needed

    gold_words, output_words = words_of(gold), words_of(output)
    if len(gold_words) != len(output_words):
        return "structure"
    for column, difference in graded_columns(strict).items():
        pairs = zip(gold_words, output_words, strict=True)
        if any(gold_word[column] != output_word[column] for gold_word, output_word in pairs):
            return difference
    return None
