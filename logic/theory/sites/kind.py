"""What every kind of site provides, and how sites are counted and numbered.

A *site* is a place in an example at which a compound file can name a combination of words that
training must have. There are three kinds: a word with its parent, two siblings, and a single node
seen with its whole example. The rules know a site by its number. The kinds interleave: the first
has 0, 3, 6, …, the second 1, 4, 7, … and the third 2, 5, 8, …, so each is numbered without the
others.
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
    """How facts write addresses and words."""

    address_term: Mapping[str, str]

    @property
    def quote(self) -> Callable[[str], str]: ...


class Sites(ABC, Generic[Context]):
    """The sites of one kind in both corpora.

    A *context* is some sites that occur together, with all that the facts tell of them. Each
    distinct context is kept once, and is known by the number of its first site.
    """

    #: Where the numbers of this kind start: 0, 1 or 2.
    first_number: int
    #: Whether the shipped compound file gives contexts of unequal `likeness` no compound in common.
    likeness_decides: bool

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
        """For each site of the example, in order, the positions that it is about."""

    @abstractmethod
    def facts(self, predicate: Predicate, numbers: Mapping[Context, int]) -> list[str]:
        """The arguments of a predicate's facts, for contexts with their first sites' numbers."""

    @abstractmethod
    def likeness(
        self, contexts: Iterable[Context], classes: Mapping[str, int], kinds: Mapping[str, int]
    ) -> list[Hashable]:
        """For each context, all that the shipped compound file of this kind can see of it.

        `classes` and `kinds` number what the collapse makes of each path and each word. Contexts
        of equal likeness get the same compounds, so the rules need see only one of them.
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
        return Counter(self.contexts(self._test))

    @cached_property
    def test_numbers(self) -> dict[Context, int]:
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
