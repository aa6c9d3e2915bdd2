"""Sites of two neighbouring words: a word with its parent, or two children of one node.

A *site* is a place at which a rule file can name a combination of words that training must have.
`Sites`, in kind.py, says what each method is for. The tree greet(agent: wombat, theme: Ines) has

    two `under` sites    ("greet", "agent", "wombat")    ("greet", "theme", "Ines")
    one `beside` site    ("greet", "agent", "wombat", "theme", "Ines")

An *address* is the path of labels to a word, and a *position* is a word's index in its example.
Where the sites lie depends only on a tree's `Shape`, so it is worked out once for each shape.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations

from logic.corpus import Example, Shape
from logic.errors import LimitError
from logic.solver.statement import Predicate
from logic.theory.sites.kind import Sites

UNDER, BESIDE = Predicate("under", 4), Predicate("beside", 6)
#: Pairs of siblings grow with the square of a node's children. Beyond the first count they are no
#: default, and beyond the second they are refused.
MANY_CHILDREN, MAX_CHILDREN = 50, 200

#: One site, as above: the parent's word, and then each child's address and word.
Neighbours = tuple[str, ...]


class NeighbourSites(Sites[Neighbours]):
    """`Sites` groups sites that occur together into *contexts*. Here each is one of its own."""

    #: How the first of a site's two words stands to the second: "over" or "beside".
    relation: str
    likenesses_share_compounds = False

    def size(self, context: Neighbours) -> int:
        return 1


class UnderSites(NeighbourSites):
    """A word with its parent. The shipped file for these is compounds/parent.lp."""

    relation = "over"
    first_number = 0

    def contexts(self, examples: Iterable[Example]) -> Iterator[Neighbours]:
        for example in examples:
            words, addresses = example.words, example.shape.addresses
            for parent, child in _parent_and_child(example.shape):
                yield words[parent], addresses[child], words[child]

    def places(self, example: Example) -> Sequence[tuple[int, ...]]:
        return _parent_and_child(example.shape)

    def addresses_and_words(self, context: Neighbours) -> tuple[Sequence[str], Sequence[str]]:
        parent, address, word = context
        return [address], [parent, word]

    def facts(self, predicate: Predicate, numbers: Mapping[Neighbours, int]) -> list[str]:
        term, quote = self._spelling.address_term, self._spelling.quote
        return [
            f"{number},{quote(parent)},{term[address]},{quote(word)}"
            for (parent, address, word), number in numbers.items()
        ]

    def likeness(
        self, contexts: Iterable[Neighbours], classes: Mapping[str, int], kinds: Mapping[str, int]
    ) -> list[Hashable]:
        """parent.lp sees the kinds of both words, and the class of the child's address."""
        return [
            (kinds[parent], classes[address], kinds[word]) for parent, address, word in contexts
        ]


class BesideSites(NeighbourSites):
    """Two children of one node. The shipped file for these is compounds/sibling.lp."""

    relation = "beside"
    first_number = 1

    def contexts(self, examples: Iterable[Example]) -> Iterator[Neighbours]:
        for example in examples:
            words, addresses = example.words, example.shape.addresses
            for parent, left, right in _parent_and_two_children(example.shape):
                yield words[parent], addresses[left], words[left], addresses[right], words[right]

    def places(self, example: Example) -> Sequence[tuple[int, ...]]:
        return [(left, right) for _, left, right in _parent_and_two_children(example.shape)]

    def addresses_and_words(self, context: Neighbours) -> tuple[Sequence[str], Sequence[str]]:
        parent, left_address, left_word, right_address, right_word = context
        return [left_address, right_address], [parent, left_word, right_word]

    def facts(self, predicate: Predicate, numbers: Mapping[Neighbours, int]) -> list[str]:
        """Siblings have no order, so each site has a fact for both."""
        term, quote = self._spelling.address_term, self._spelling.quote
        rows: list[str] = []
        for (parent, left_address, left_word, right_address, right_word), number in numbers.items():
            start = f"{number},{quote(parent)}"
            left = f"{term[left_address]},{quote(left_word)}"
            right = f"{term[right_address]},{quote(right_word)}"
            rows += [f"{start},{left},{right}", f"{start},{right},{left}"]
        return rows

    def likeness(
        self, contexts: Iterable[Neighbours], classes: Mapping[str, int], kinds: Mapping[str, int]
    ) -> list[Hashable]:
        """sibling.lp sees each child's class and kind, in no order, and not the parent."""
        return [
            frozenset([(classes[left], kinds[left_word]), (classes[right], kinds[right_word])])
            for _, left, left_word, right, right_word in contexts
        ]


@lru_cache(maxsize=20_000)
def _parent_and_child(shape: Shape) -> list[tuple[int, int]]:
    """The positions of each `under` site."""
    return [(parent, child) for parent, children in _children(shape).items() for child in children]


@lru_cache(maxsize=20_000)
def _parent_and_two_children(shape: Shape) -> list[tuple[int, int, int]]:
    """The positions of each `beside` site."""
    children_of = _children(shape)
    if (most := max(map(len, children_of.values()), default=0)) > MAX_CHILDREN:
        raise LimitError(
            f"a node has {most:,} children, and the limit for pairs of siblings is {MAX_CHILDREN}",
            hint="leave out sibling, as in -c last+parent",
        )
    return [
        (parent, left, right)
        for parent, children in children_of.items()
        for left, right in combinations(children, 2)
    ]


def _children(shape: Shape) -> dict[int, list[int]]:
    """The children of each position that has any. Position 0 is the root."""
    children = defaultdict(list)
    for position in range(1, len(shape.parents)):
        children[shape.parents[position]].append(position)
    return children
