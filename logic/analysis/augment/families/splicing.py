"""Grafting the text of forms in which each subtree is one stretch of text.

The new form is made of the old ones' characters, so it keeps their spacing and their quotes.

A graft is a *chain* of links. A link is the subtree of a training row at the position `top`, less
the one at `hole`, which the next link fills. Positions are numbered in preorder, from the root's 0.
So `f(_, b)`, `g(_)` and `a` give `f(g(a), b)`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest

from logic.analysis.augment.chains import Link
from logic.corpus.notations import functional, sexpr


def spliced(chain: Sequence[Link], notation: str) -> str:
    """The form of a chain."""
    before, after = [], []
    for row, top, hole in chain:
        form = row.example.form
        subtrees = extents(form, notation)
        whole = subtrees[top] if top else range(len(form))  # with any text around the root
        if hole is None:
            before.append(form[whole.start : whole.stop])
        else:
            before.append(form[whole.start : subtrees[hole].start])
            after.append(form[subtrees[hole].stop : whole.stop])
    return "".join(before + after[::-1])


@lru_cache(maxsize=20_000)
def extents(form: str, notation: str) -> list[range]:
    """The characters of each position's subtree, in a form that is known to be well-formed.

    >>> extents("f(g(a), b)", "functional")
    [range(0, 10), range(2, 6), range(4, 5), range(8, 9)]
    """
    return EXTENTS[notation](form)


def _closings(tokens: Iterable[re.Match[str]], opening: str, closing: str) -> dict[int, int]:
    """For the index of each opening bracket, the index after the bracket that closes it.

    >>> _closings(re.finditer("[()]", "f(g(a))"), "(", ")")
    {1: 7, 3: 6}
    """
    closings, unclosed = {}, []
    for token in tokens:
        if token[0] == opening:
            unclosed.append(token.start())
        elif token[0] == closing and unclosed:
            closings[unclosed.pop()] = token.end()
    return dict(sorted(closings.items()))


def _functional(form: str) -> list[range]:
    """From each symbol to the bracket that closes its arguments, or to its own end."""
    tokens = list(re.finditer(f"{functional.SYMBOL.pattern}|[()]", form))
    closings = _closings(tokens, "(", ")")
    subtrees = []
    for token, following in zip_longest(tokens, tokens[1:]):
        if token[0] not in ("(", ")"):
            has_arguments = following is not None and following[0] == "("
            stop = closings[following.start()] if has_arguments else token.end()
            subtrees.append(range(token.start(), stop))
    return subtrees


def _sexpr(form: str) -> list[range]:
    """One for each list, and for each symbol that is an argument."""
    tokens = list(sexpr.TOKEN.finditer(form))
    closings = _closings(tokens, "(", ")")
    subtrees, previous = [], ""
    for token in tokens:
        if token[0] == "(":
            subtrees.append(range(token.start(), closings[token.start()]))
        elif token[0] != ")" and previous != "(":  # the first symbol of a list is its word
            subtrees.append(range(*token.span()))
        previous = token[0]
    return subtrees


def _brackets(form: str) -> list[range]:
    """One for each bracket that has a tag."""
    closings = _closings(re.finditer(r"[()]", form), "(", ")")
    tagged = {bracket.start() for bracket in re.finditer(r"\((?=\s*[^\s(])", form)}
    return [range(start, stop) for start, stop in closings.items() if start in tagged]


def _top(form: str) -> list[range]:
    """An intent is its bracket, and a value is the text of its slot."""
    closings = _closings(re.finditer(r"[\[\]]", form), "[", "]")
    subtrees = []
    for node in _INTENT_OR_VALUE.finditer(form):
        if node["slot"]:
            subtrees.append(range(*node.span("value")))
        else:
            subtrees.append(range(node.start(), closings[node.start()]))
    return subtrees


# In TOP, the start of `[IN:GET_WEATHER …]`, or a whole slot of plain text, `[SL:DATE today ]`.
_INTENT_OR_VALUE = re.compile(
    r"\[\s*IN:|\[\s*(?P<slot>SL:[^\s\[\]]*+)\s*(?P<value>[^\[\]]*?)\s*\]", re.IGNORECASE
)

#: The notations that can be spliced.
EXTENTS: dict[str, Callable[[str], list[range]]] = {
    "functional": _functional,
    "sexpr": _sexpr,
    "brackets": _brackets,
    "top": _top,
}
