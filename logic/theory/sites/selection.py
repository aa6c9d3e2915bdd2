"""Which corpus, and which example, has each site of the kinds that some rules read.

A *site* is a numbered place in an example, such as a word with its parent. Sites that occur
together are one *context*, which is known by the number of its first site (see kind.py). Sites are
costly to count, so a program gets these facts only for the kinds that it reads.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from logic.corpus import Example
from logic.solver.program import Facts
from logic.solver.statement import Predicate
from logic.theory.sites.kind import Sites


class SiteSelection:
    """The sites of some kinds. `tables` has one table for each kind."""

    def __init__(
        self,
        tables: Sequence[Sites[Any]],
        train_examples: Callable[[], Sequence[Example]],
        test_examples: Sequence[Example],
    ) -> None:
        self._tables = tables
        self._train_examples, self._test_examples = train_examples, test_examples

    def contexts_of(self, example: Example) -> tuple[int, ...]:
        """The numbers of a test example's contexts."""
        return tuple(
            table.test_numbers[context]
            for table in self._tables
            for context in table.contexts([example])
        )

    @cached_property
    def example_contexts(self) -> list[tuple[int, ...]]:
        """`contexts_of` each test example, in order."""
        return [self.contexts_of(example) for example in self._test_examples]

    @cached_property
    def facts(self) -> Facts:
        """For each predicate, a function that writes the arguments of its facts.

        The functions are made once, since programs share work only if theirs are the very same.
        """
        if not self._tables:
            return {}

        def sites(in_training: bool) -> list[str]:
            return [str(site) for site, _ in self._counted(in_training)]

        def counts(in_training: bool) -> list[str]:
            return [f"{site},{count}" for site, count in self._counted(in_training)]

        return {
            Predicate("seen_site", 1): lambda: sites(in_training=True),
            Predicate("tested_site", 1): lambda: sites(in_training=False),
            Predicate("seen_site_count", 2): lambda: counts(in_training=True),
            Predicate("tested_site_count", 2): lambda: counts(in_training=False),
            Predicate("site", 2): lambda: self.by_line(self._test_examples),
            Predicate("train_site", 2): lambda: self.by_line(self._train_examples()),
        }

    def by_line(self, examples: Sequence[Example]) -> list[str]:
        """Each example's line with each of its sites, as the arguments of a fact."""
        return [
            f"{example.line},{site}"
            for table in self._tables
            for example in examples
            for context in table.contexts([example])
            for site in table.site_numbers(context, table.numbers)
        ]

    def _counted(self, in_training: bool) -> Iterator[tuple[int, int]]:
        """Each site of one corpus, with how often it occurs."""
        for table in self._tables:
            counts = table.train if in_training else table.test
            for context, count in counts.items():
                for site in table.site_numbers(context, table.numbers):
                    yield site, count
