"""Sites of two neighbouring words: a word with its parent, or two children of one node.

A *site* is a place at which a compound file can name a combination of words (kind.py describes the
methods). In greet(agent: wombat, theme: Ines), there are two `under` sites and one `beside` site:

    ("greet", "agent", "wombat")    ("greet", "theme", "Ines")
    ("greet", "agent", "wombat", "theme", "Ines")

Where the sites lie depends only on a tree's `Shape`, so it is worked out once for each shape.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, combinations
from operator import itemgetter
from typing import Any

from logic.corpus import Example, Shape
from logic.errors import LimitError
from logic.solver.statement import Predicate
from logic.theory.sites.kind import Sites

UNDER, BESIDE = Predicate("under", 4), Predicate("beside", 6)
#: Pairs of siblings grow with the square of a node's children. Beyond the first count they are no
#: default, and beyond the second they are refused.
MANY_CHILDREN, MAX_CHILDREN = 50, 200

#: The parent's word, and then each child's address and word.
Neighbours = tuple[str, ...]


class NeighbourSites(Sites[Neighbours]):
    """Each site is a context of its own."""

    kind: Predicate
    #: How the first of a site's two positions stands to the second.
    relation: str
    likeness_decides = True

    def contexts(self, examples: Iterable[Example]) -> Iterator[Neighbours]:
        return sites(self.kind, examples)

    def size(self, context: Neighbours) -> int:
        return 1

    def places(self, example: Example) -> Sequence[tuple[int, ...]]:
        """The last two positions of each site: a parent and its child, or the two siblings."""
        return [place[-2:] for place in places(self.kind, example.shape)]

    def addresses_and_words(self, context: Neighbours) -> tuple[Sequence[str], Sequence[str]]:
        return context[1::2], context[::2]


class UnderSites(NeighbourSites):
    kind = UNDER
    relation = "over"
    first_number = 0

    def facts(self, predicate: Predicate, numbers: Mapping[Neighbours, int]) -> list[str]:
        term, quote = self._spelling.address_term, self._spelling.quote
        return [
            f"{number},{quote(parent)},{term[address]},{quote(word)}"
            for (parent, address, word), number in numbers.items()
        ]

    def likeness(
        self, contexts: Iterable[Neighbours], classes: Mapping[str, int], kinds: Mapping[str, int]
    ) -> list[Hashable]:
        return [
            (kinds[parent], classes[address], kinds[word]) for parent, address, word in contexts
        ]


class BesideSites(NeighbourSites):
    kind = BESIDE
    relation = "beside"
    first_number = 1

    def facts(self, predicate: Predicate, numbers: Mapping[Neighbours, int]) -> list[str]:
        term, quote = self._spelling.address_term, self._spelling.quote
        rows: list[str] = []
        for (parent, address, word, other_address, other_word), number in numbers.items():
            start = f"{number},{quote(parent)}"
            one, other = (
                f"{term[address]},{quote(word)}",
                f"{term[other_address]},{quote(other_word)}",
            )
            rows += [f"{start},{one},{other}", f"{start},{other},{one}"]  # siblings have no order
        return rows

    def likeness(
        self, contexts: Iterable[Neighbours], classes: Mapping[str, int], kinds: Mapping[str, int]
    ) -> list[Hashable]:
        return [
            frozenset(
                [(classes[address], kinds[word]), (classes[other_address], kinds[other_word])]
            )
            for _, address, word, other_address, other_word in contexts
        ]


@lru_cache(maxsize=20_000)
def places(kind: Predicate, shape: Shape) -> list[tuple[int, ...]]:
    """For each site of a shape, the positions of the parent and of its one or two children."""
    families = defaultdict(list)
    for position, parent in enumerate(shape.parents[1:], 1):
        families[parent].append(position)
    if kind == UNDER:
        return [(parent, child) for parent, children in families.items() for child in children]
    if (most := max(map(len, families.values()), default=0)) > MAX_CHILDREN:
        raise LimitError(
            f"a node has {most:,} children, and the limit for pairs of siblings is {MAX_CHILDREN}",
            hint="leave out sibling, as in -c last+parent",
        )
    return [
        (parent, *pair)
        for parent, children in families.items()
        for pair in combinations(children, 2)
    ]


def sites(kind: Predicate, examples: Iterable[Example]) -> Iterator[Neighbours]:
    """Every under or beside site of these examples, in the order of `places`."""
    cells = chain.from_iterable(
        _picker(kind, example.shape)(example.words + example.shape.addresses)
        for example in examples
    )
    width = kind.arity - 1  # the cells of one site: all its arguments but its number
    return zip(*[cells] * width, strict=True)  # cuts the one stream into tuples of that width


@lru_cache(maxsize=20_000)
def _picker(kind: Predicate, shape: Shape) -> Callable[[tuple[str, ...]], Any]:
    """A function from `words + addresses` of an example to the cells of all its sites, end to end.

    Position p has its word at index p, and its address at size + p. `itemgetter` picks them in C.
    """
    size, picked = len(shape.parents), []
    for parent, *children in places(kind, shape):
        picked.append(parent)
        for child in children:
            picked += [size + child, child]
    return itemgetter(*picked) if picked else lambda cells: ()
