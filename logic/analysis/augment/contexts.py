"""Which words and subtrees may stand where, as rules/queries/contexts.lp and grafts.lp decide.

A *context* is what surrounds a hole, such as "the argument of `population_1`". A *face* is what a
filler looks like from outside, such as its top word, `city`. A face fits the contexts in which
training has it, and those that are much like them. If `population_1` and `area_1` share most of
their faces, then each takes the other's too.

Each notation chooses its own contexts and faces, so here they are just keys. This module numbers
them, gives the rules the pairs that training has, and reads back what fits. In a call of
`Theory.extended`, each keyword is a predicate, with the arguments of its facts. `Theory.terms`
gives the arguments of each atom that the rules derive.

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
    """The words that fit each context, given training's (context, word) pairs."""
    fitting: dict[Hashable, set[str]] = defaultdict(set)
    if not seen:
        return fitting
    context_number = _numbered(context for context, _ in seen)
    word_number = _numbered(word for _, word in seen)
    pairs = [(context_number[context], word_number[word]) for context, word in seen]
    contexts, words = list(context_number), list(word_number)
    for context, word in _with_contexts(theory, pairs).terms("fits", 2):
        fitting[contexts[context]].add(words[word])
    return fitting


def fitting_shelves(
    rules: Quotient, seen: Collection[tuple[Socket, Shelf]]
) -> dict[Socket, list[Shelf]]:
    """The shelves whose subtrees may stand in each socket, given those that training has there."""
    sockets = list(dict.fromkeys(socket for socket, _ in seen))
    shelves = list(dict.fromkeys(shelf for _, shelf in seen))
    context_number = _numbered(socket.context for socket in sockets)
    face_number = _numbered(shelf.face for shelf in shelves)
    pairs = [(context_number[socket.context], face_number[shelf.face]) for socket, shelf in seen]
    # The rules take a class as one of its addresses. A class has the number of its first address.
    encoding = rules.theory.encoding
    classes = dict.fromkeys(socket.class_ for socket in sockets)
    address_in = {class_: encoding.address(encoding.paths[class_]) for class_ in classes}
    theory = _with_contexts(rules.theory, pairs).extended(
        "queries/grafts.lp",
        socket=[
            (number, address_in[socket.class_], context_number[socket.context])
            for number, socket in enumerate(sockets)
        ],
        shelf=[
            (number, address_in[shelf.class_], face_number[shelf.face])
            for number, shelf in enumerate(shelves)
        ],
    )
    fitting = defaultdict(list)
    for shelf_number, socket_number in sorted(theory.terms("may_stand", 2)):
        fitting[sockets[socket_number]].append(shelves[shelf_number])
    return fitting


def _with_contexts(theory: Theory, pairs: Sequence[tuple[int, int]]) -> Theory:
    """The theory with the rules on contexts, and training's (context, face) pairs as facts."""
    distinct = sorted(set(pairs))
    commonest = Counter(context for context, _ in distinct).most_common(_COMPARED_CONTEXTS)
    compared = [(context,) for context, _ in commonest]
    return theory.extended("queries/contexts.lp", context_face=distinct, compared=compared)


def _numbered(items: Iterable[Item]) -> dict[Item, int]:
    """The distinct items, numbered from 0 in their order."""
    return {item: number for number, item in enumerate(dict.fromkeys(items))}
