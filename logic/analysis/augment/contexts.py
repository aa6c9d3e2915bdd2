"""Which words and subtrees may stand where, as rules/queries/contexts.lp and grafts.lp decide.

A *context* is what surrounds a hole, such as "the argument of `population_1`". A *face* is what the
surroundings can tell of the filler, such as its top word, `city`. Each family of notations says
what they are. This module numbers them, gives the rules the pairs that training has, and reads back
which faces fit which contexts.

An *address* is a path of labels from the root of a tree, and a *class* is some addresses that the
collapse in use counts as one. A subtree needs both a fitting face and a fitting class.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from logic.theory.quotient import Quotient
from logic.theory.theory import Theory

#: Comparing every two contexts is quadratic, so only this many, with the most faces, are compared.
_COMPARED_CONTEXTS = 200

Item = TypeVar("Item", bound=Hashable)


class Socket(NamedTuple):
    """A kind of hole: the class of its address, by number, and its context."""

    class_: int
    context: Hashable


class Shelf(NamedTuple):
    """A kind of subtree: the class of the address where it was seen, by number, and its face."""

    class_: int
    face: Hashable


def fitting_words(
    theory: Theory, seen: Collection[tuple[Hashable, str]]
) -> dict[Hashable, set[str]]:
    """The words that fit each context, given those that training has there."""
    fitting = defaultdict(set)
    if seen:
        contexts, words = _numbered(c for c, _ in seen), _numbered(word for _, word in seen)
        pairs = [(contexts[context], words[word]) for context, word in seen]
        context_by_number, word_by_number = list(contexts), list(words)
        # `terms` gives the arguments of each atom `fits/2` that the rules derive.
        for context, word in _with_contexts(theory, pairs).terms("fits", 2):
            fitting[context_by_number[context]].add(word_by_number[word])
    return fitting


def fitting_shelves(
    rules: Quotient, seen: Collection[tuple[Socket, Shelf]]
) -> dict[Socket, list[Shelf]]:
    """The shelves whose subtrees may stand in each socket, given those that training has there."""
    sockets, shelves = _numbered(socket for socket, _ in seen), _numbered(s for _, s in seen)
    contexts = _numbered(socket.context for socket in sockets)
    faces = _numbered(shelf.face for shelf in shelves)
    pairs = [(contexts[socket.context], faces[shelf.face]) for socket, shelf in seen]
    # A class has the number of its first address, so that address stands for it.
    encoding = rules.theory.encoding
    address = {s.class_: encoding.address(encoding.paths[s.class_]) for s in sockets}
    theory = _with_contexts(rules.theory, pairs).extended(
        "queries/grafts.lp",
        # Each keyword is a predicate, with the arguments of its facts.
        socket=[(n, address[s.class_], contexts[s.context]) for s, n in sockets.items()],
        shelf=[(n, address[s.class_], faces[s.face]) for s, n in shelves.items()],
    )
    socket_by_number, shelf_by_number = list(sockets), list(shelves)
    fitting = defaultdict(list)
    for shelf, socket in sorted(theory.terms("may_stand", 2)):
        fitting[socket_by_number[socket]].append(shelf_by_number[shelf])
    return fitting


def _with_contexts(theory: Theory, pairs: Sequence[tuple[int, int]]) -> Theory:
    """The theory with the rules on contexts, and training's (context, face) pairs as facts."""
    distinct = sorted(set(pairs))
    commonest = Counter(context for context, _ in distinct).most_common(_COMPARED_CONTEXTS)
    compared = [(context,) for context, _ in commonest]
    return theory.extended("queries/contexts.lp", context_face=distinct, compared=compared)


def _numbered(items: Iterable[Item]) -> dict[Item, int]:
    return {item: number for number, item in enumerate(dict.fromkeys(items))}
