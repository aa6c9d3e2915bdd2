"""Corpora as QVR terms, and back.

A *term* is a tree whose constructors have fixed arities, so a node's attributes and children become
a linked list, its `Parts`. `corpus_source` writes the .qvr file for such terms from the templates
below: their *signature* (the types), and two pairs of networks that turn terms into vectors and
back.

Two examples get the same term exactly when they have the same tree in the sense of
`logic.corpus.tree_key`: marks and attributes count, and the order of children does not.

>>> from logic.corpus import parse_form
>>> example_term(parse_form("nap ( agent = * cat )"))
Node("", "nap", Child("agent", Node("*", "cat", End), End))
"""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from logic.corpus import Example, Tree, tree_key
from logic.corpus.limits import MAX_DEPTH, too_deep
from logic.errors import KanlogError
from qvr_bridge.checking.faults import brief
from qvr_bridge.terms import Term, show_word, unchecked_term

END = unchecked_term("End")
DIM = 128  # the width of the default networks' vectors
BINDING_DIM = 4096  # that of Bind and Unbind

SIGNATURE = """\
# A corpus's trees. A mark is what a form says beyond the word, such as * for a definite noun.
signature Meaning
    sorts
        Tree : object [dim={dim}]
        Parts : object [dim={dim}]
{data_sorts}
    constructors
        Node : Mark, Word, Parts -> Tree
        End : -> Parts
{constructors}
"""
NETWORKS = """
# The default networks.
encoder Read : Meaning

decoder Write : Meaning [depth={depth}]
    body |-> recursive

loss recover
    -Write.log_prob(term, Read(term))

# Each child's code under its own signed permutation, which the decoder undoes.
encoder Bind : Meaning [factory=role_binding, dim={binding_dim}]

decoder Unbind : Meaning [depth={depth}, inverts=Bind]
    body |-> recursive

loss unbind
    -Unbind.log_prob(term, Bind(term))
"""
# Each is declared only if the corpus has words of its first sort.
CONSTRUCTORS = {
    "Label": "Child : Label, Tree, Parts -> Parts",
    "Key": "Attribute : Key, Value, Parts -> Parts",
}
# The sorts of each constructor's first arguments, which are its words.
WORD_SORTS = {
    "Node": ("Mark", "Word"),
    "Child": ("Label",),
    "Attribute": ("Key", "Value"),
    "End": (),
}
TERMS_AT_ONCE = 2000


def example_term(example: Example) -> Term:
    """An example's tree as a term of the signature that `corpus_source` writes."""
    key: Any = tree_key(example)  # (word, mark, attributes, *children), in a canonical order
    return _node(*key)


def _node(word: str, mark: str, attributes: Sequence[tuple[str, str]], *children: Any) -> Term:
    """The term of one node of a `tree_key`, in which each child is its label and then its node."""
    parts = END
    for label, *child in reversed(children):
        parts = unchecked_term("Child", label, _node(*child), parts)
    for key, value in reversed(attributes):
        parts = unchecked_term("Attribute", key, value, parts)
    return unchecked_term("Node", mark, word, parts)


def term_tree(term: Term) -> Tree:
    """The tree that such a term stands for. Words get the default category."""
    return _tree(term, 0)


def _tree(term: object, depth: int) -> Tree:
    if depth > MAX_DEPTH:
        raise too_deep()
    match term:
        case Term(op="Node", args=(str(mark), str(word), parts)):
            children: list[tuple[str, Tree]] = []
            attributes: dict[str, str] = {}
        case _:
            raise _not_a_tree(term, "Node(mark, word, parts)")
    # Each case binds `parts` anew, to the rest of the list.
    while True:
        match parts:
            case Term(op="End", args=()):
                return Tree(word, children, mark=mark, attributes=attributes)
            case Term(op="Child", args=(str(label), child, parts)):
                children.append((label, _tree(child, depth + 1)))
            case Term(op="Attribute", args=(str(key), str(value), parts)):
                if key in attributes:
                    raise KanlogError(f"{show_word(word)} has the attribute {show_word(key)} twice")
                attributes[key] = value
            case _:
                raise _not_a_tree(parts, "Child, Attribute or End")


def _not_a_tree(found: object, expected: str) -> KanlogError:
    return KanlogError(
        f"not the term of a corpus's tree: expected {expected}, found {brief(found)}",
        hint="for the terms of an induced signature, give its constructors.json",
    )


def levels_of(terms: Iterable[Term]) -> Iterator[tuple[int, list[Term]]]:
    """Each depth, with the subterms at that depth. The depths start again for each batch of terms.

    Only one batch is in memory at a time, so the terms may come from a generator.
    """
    remaining = iter(terms)
    while level := list(islice(remaining, TERMS_AT_ONCE)):
        depth = 0
        while level:
            yield depth, level
            level = [below for term in level for below in term._args if isinstance(below, Term)]
            depth += 1


def corpus_source(terms: Iterable[Term], dim: int = DIM, binding_dim: int = BINDING_DIM) -> str:
    """A .qvr file whose vocabularies and depth cover these terms of examples."""
    words: dict[str, set[Any]] = {sort: set() for sort in ("Mark", "Word", "Label", "Key", "Value")}
    depth = 0
    for edges, level in levels_of(terms):
        depth = max(depth, edges)
        # Each distinct constructor of this level, with its leading arguments, the words.
        distinct = {(term._op, term._args[: len(WORD_SORTS[term._op])]) for term in level}
        for op, leading_words in distinct:
            for sort, word in zip(WORD_SORTS[op], leading_words, strict=True):
                words[sort].add(word)
    signature = SIGNATURE.format(
        dim=dim,
        data_sorts="\n".join(_data_sort(sort, seen, dim) for sort, seen in words.items() if seen),
        constructors="\n".join(
            f"        {line}" for sort, line in CONSTRUCTORS.items() if words[sort]
        ),
    )
    return signature + NETWORKS.format(depth=depth, binding_dim=binding_dim)


def _data_sort(name: str, words: Iterable[str], dim: int) -> str:
    """The declaration of a sort with these words as its vocabulary, wrapped into lines."""
    lines = [""]
    for word in map(show_word, sorted(words)):
        if lines[-1] and len(lines[-1]) + len(word) > 86:
            lines.append("")
        lines[-1] += f" {word},"
    listed = textwrap.indent("\n".join(lines), " " * 11)
    return f"        {name} : data [dim={dim}, vocab=[\n{listed}\n        ]]"
