"""What every kind of site provides, and how sites are counted and numbered.

A *site* is a place in an example at which a rule file, a *compound file*, can name a combination of
words that training must have. A *context* is some sites that occur together, with all that the
facts tell of them. There are three kinds of site:

    kind      a site is                     a context is        the sites' numbers
    under     a word with its parent        one such site       0, 3, 6, …
    beside    two children of one node      one such site       1, 4, 7, …
    node      one word in its example       a whole example     2, 5, 8, …

The rules know a site by its number. The kinds interleave, so each is numbered without the others.
Each distinct context is kept once, and is known by the number of its first site. If the first
example has two words and the second three, these are the contexts 2 and 8, with the nodes 2, 5 and
8, 11, 14.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Generic, Protocol, TypeVar

from logic.corpus import Example
from logic.solver.statement import Predicate

#: Each kind numbers its sites in steps of this size, so that no two kinds share a number.
_KINDS = 3

#: Gives a corpus's examples, for one pass.
Trees = Callable[[], Iterable[Example]]
Context = TypeVar("Context", bound=Hashable)


class Spelling(Protocol):
    """How facts write an address, which is a path of labels in a tree, and a word."""

    address_term: Mapping[str, str]

    @property
    def quote(self) -> Callable[[str], str]: ...


class Sites(ABC, Generic[Context]):
    """The sites of one kind in both corpora."""

    #: Where the numbers of this kind start: 0, 1 or 2.
    first_number: int
    #: Whether the shipped compound file may give one compound to contexts of unequal `likeness`. If
    #: not, a test context need only be compared with the training contexts of its own likeness.
    likenesses_share_compounds: bool

    def __init__(self, train: Trees, test: Sequence[Example], spelling: Spelling) -> None:
        self._train, self._test, self._spelling = train, test, spelling

    @abstractmethod
    def contexts(self, examples: Iterable[Example]) -> Iterator[Context]:
        """Every context of these examples."""

    @abstractmethod
    def size(self, context: Context) -> int:
        """The number of its sites."""

    @abstractmethod
    def places(self, example: Example) -> Sequence[tuple[int, ...]]:
        """For each site of the example, in order, the indices of the words that it is about."""

    @abstractmethod
    def facts(self, predicate: Predicate, numbers: Mapping[Context, int]) -> list[str]:
        """The arguments of a predicate's facts, for contexts with their first sites' numbers."""

    @abstractmethod
    def likeness(
        self, contexts: Iterable[Context], classes: Mapping[str, int], kinds: Mapping[str, int]
    ) -> list[Hashable]:
        """For each context, all that the shipped compound file of this kind can see of it.

        Addresses that count as the same have one number in `classes`, and such words have one in
        `kinds`. Contexts of equal likeness get the same compounds, so the rules need see only one.
        """

    @abstractmethod
    def addresses_and_words(self, context: Context) -> tuple[Sequence[str], Sequence[str]]:
        """Those that its facts mention."""

    @cached_property
    def train(self) -> Counter[Context]:
        """How often training has each context."""
        return Counter(self.contexts(self._train()))

    @cached_property
    def test(self) -> Counter[Context]:
        """How often the test set has each context."""
        return Counter(self.contexts(self._test))

    @cached_property
    def test_numbers(self) -> dict[Context, int]:
        """The part of `numbers` for the test set, which needs no reading of the training set."""
        return self.numbered(self.test)

    @cached_property
    def numbers(self) -> dict[Context, int]:
        """The number of each context's first site. Those of the test set come first."""
        return self.numbered(dict.fromkeys(chain(self.test, self.train)))

    def numbered(self, contexts: Iterable[Context]) -> dict[Context, int]:
        """The number of each context's first site, if these contexts were the only ones."""
        numbers, number = {}, self.first_number
        for context in contexts:
            numbers[context] = number
            number += _KINDS * self.size(context)
        return numbers

    def site_numbers(self, context: Context, numbers: Mapping[Context, int]) -> range:
        """Those of one context's sites, given the number of each context's first."""
        first = numbers[context]
        return range(first, first + _KINDS * self.size(context), _KINDS)
