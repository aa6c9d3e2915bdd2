"""Tokens and brackets as nested lists, for the notations that are made of nothing else."""

from __future__ import annotations

from collections.abc import Iterable

from logic.corpus.limits import MAX_DEPTH, too_deep
from logic.errors import CorpusError

Nested = list["str | Nested"]


def nest(
    tokens: Iterable[str], opening: str = "(", closing: str = ")", limit: int = MAX_DEPTH
) -> Nested:
    """The one bracketed list that the tokens make up.

    >>> nest("( a ( b ) c )".split())
    ['a', ['b'], 'c']
    """
    current: Nested = []
    outer: list[Nested] = []  # the lists that are open around `current`
    for token in tokens:
        if token == opening:
            if len(outer) > limit:
                raise too_deep()
            outer.append(current)
            inner: Nested = []
            current.append(inner)
            current = inner
        elif token != closing:
            current.append(token)
        elif outer:
            current = outer.pop()
        else:
            raise CorpusError(f"a {closing} has no {opening} before it")
    if outer:
        raise CorpusError(f"a {opening} is not closed")
    if not current or isinstance(current[0], str):
        raise CorpusError(f"expected {opening} at the start of the form")
    if len(current) > 1:
        raise CorpusError("more text follows the end of the form")
    return current[0]
