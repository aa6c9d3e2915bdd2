"""Numbers for the distinct addresses, templates, families and pairs of two corpora.

In the tree greet(agent: wombat(nmod_in: barn)):

    an address   is a path of labels from the root     "agent.nmod_in"; the root's is ""
    a pair       is an address with a word             ("agent.nmod_in", "barn")
    the template is all the tree's addresses           ("", "agent", "agent.nmod_in")
    a family     is one address with its children      "agent" over "agent.nmod_in"
    a site       is a place where words combine        "barn" under "wombat"

Each has a numbering of its own, from 0. Addresses, templates and families are numbered over both
corpora, pairs within each, and sites in sites/. An address thus has three forms: its *path*
"agent.nmod_in", its *number* 2, and its *term* addr(2), which is how the rules see it.

A corpus comes as an `Inventory`, which counts its distinct templates and pairs. A treebank has a
million pairs, so most tables here are built when they are first read.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import Any, NamedTuple

from logic.corpus.address import split
from logic.corpus.example import Example
from logic.corpus.inventory import Inventory
from logic.solver.statement import Predicate
from logic.solver.terms import Compound, Value, quote
from logic.theory.encoding.families import Families, Family
from logic.theory.encoding.last_labels import LabelStandIns, LastStep
from logic.theory.encoding.recent import RecentResults
from logic.theory.sites import (
    BESIDE,
    NODE,
    UNDER,
    BesideSites,
    NodeSites,
    Sites,
    SiteSelection,
    Trees,
    UnderSites,
)

#: A tree's paths, sorted. A path is repeated if siblings share a label.
Template = tuple[str, ...]


class PairColumns(NamedTuple):
    """Some (address, word) pairs, as one list for each half. A pair's number is its index."""

    addresses: list[int]
    words: list[str]


class Encoding:
    """Two corpora, numbered. The numbers stay the same whatever rules are run on them.

    Addresses and templates are numbered in sorted order, so the root is address 0, and the order of
    the rows does not matter. `train_trees` gives the training examples for one pass, and
    `train_examples` gives them to keep. Neither is called unless a rule needs whole examples.
    """

    def __init__(
        self,
        train: Inventory,
        test: Inventory,
        train_trees: Trees,
        test_examples: Sequence[Example],
        notations: Collection[str],
        train_examples: Callable[[], Sequence[Example]] = list,
    ) -> None:
        self.train, self.test = train, test
        self.train_examples, self.test_examples = train_examples, test_examples

        self.templates: list[Template] = sorted(train.templates.keys() | test.templates.keys())
        self.template_number = {template: n for n, template in enumerate(self.templates)}

        self.paths: list[str] = sorted(set(chain.from_iterable(self.templates)))
        self.address_number = {path: n for n, path in enumerate(self.paths)}
        #: Each address's term as clingo text, by its number and by its path.
        self.terms = [f"addr({number})" for number in range(len(self.paths))]
        self.address_term: Mapping[str, str] = dict(zip(self.paths, self.terms, strict=True))
        #: Gives a word as clingo text.
        self.quote = cache(quote)

        trees = cache(lambda: list(train_trees()))  # so that files are read once for all kinds
        self.nodes = NodeSites(trees, test_examples, self, notations)
        #: The table of each kind of site, by the predicate that tells of it.
        self.sites: dict[Predicate, Sites[Any]] = {
            UNDER: UnderSites(trees, test_examples, self),
            BESIDE: BesideSites(trees, test_examples, self),
            NODE: self.nodes,
        }
        self._selections: dict[tuple[Predicate, ...], SiteSelection] = {}
        #: A cache for tables that several collapses share, such as the class of each address.
        self.recent = RecentResults(most=12)

    # Addresses.

    def address(self, path: str) -> Compound:
        """The term that stands for an address of either corpus."""
        return Compound("addr", (self.address_number[path],))

    def path(self, address: Compound) -> str:
        """The path of an address term."""
        return self.paths[address.arguments[0]]  # type: ignore[index]

    def readable(self, value: Value) -> Value:
        """A clingo term with every address in it replaced by its path."""
        if not isinstance(value, Compound):
            return value
        match value:
            case ("addr", (int(number),)) if 0 <= number < len(self.paths):
                return self.paths[number]
        return Compound(value.name, tuple(map(self.readable, value.arguments)))

    @cached_property
    def edges(self) -> list[LastStep]:
        """The edge that leads to each address but the root."""
        return [LastStep(*split(path), path) for path in self.paths[1:]]

    @cached_property
    def parents(self) -> list[int]:
        """The number of each address's parent, or -1 for the root."""
        return [-1, *(self.address_number[edge.parent] for edge in self.edges)]

    @cached_property
    def train_addresses(self) -> list[int]:
        return sorted(set(self.train_pairs.addresses))

    @cached_property
    def label_stand_ins(self) -> LabelStandIns:
        """One address for each last label."""
        return LabelStandIns(self.edges, self.address_term)

    # Words.

    @cached_property
    def words(self) -> list[str]:
        """Those of either corpus, sorted, with those that are only listed with a category."""
        positioned = {word for _, word in chain(self.train.pairs, self.test.pairs)}
        categorised = {word for word, _ in chain(self.train.categories, self.test.categories)}
        return sorted(positioned | categorised)

    @cached_property
    def train_words(self) -> set[str]:
        """Those that stand in some training tree."""
        return set(self.train_pairs.words)

    # Pairs, numbered in their inventory's order.

    @cached_property
    def train_pairs(self) -> PairColumns:
        return self._columns(self.train)

    @cached_property
    def test_pairs(self) -> PairColumns:
        return self._columns(self.test)

    def pair_numbers(self, example: Example) -> tuple[int, ...]:
        """For each word of a test example, the number of its pair in `test_pairs`."""
        number_of = self._test_pair_number
        return tuple([number_of[pair] for pair in example.positions()])

    @cached_property
    def _test_pair_number(self) -> dict[tuple[str, str], int]:
        return {pair: number for number, pair in enumerate(self.test.pairs)}

    def _columns(self, corpus: Inventory) -> PairColumns:
        return PairColumns(
            addresses=[self.address_number[path] for path, _ in corpus.pairs],
            words=[word for _, word in corpus.pairs],
        )

    # Templates and families, by their numbers.

    @cached_property
    def template_addresses(self) -> list[tuple[int, ...]]:
        """For each template, the numbers of its addresses."""
        number_of = self.address_number
        return [tuple([number_of[path] for path in template]) for template in self.templates]

    @cached_property
    def templates_alone(self) -> list[tuple[int]]:
        """[(0,), (1,), …]: each template's number in a tuple, the form that its families have."""
        return [(number,) for number in range(len(self.templates))]

    @cached_property
    def template_counts(self) -> dict[int, int]:
        """How many training examples have each template."""
        counts = self.train.templates.items()
        return {self.template_number[template]: count for template, count in counts}

    @property
    def families(self) -> list[Family]:
        """Each family, as an address's number and then its children's."""
        return self._families.by_number

    @property
    def template_families(self) -> list[list[int]]:
        """For each template, the numbers of its families."""
        return self._families.of_template

    @cached_property
    def family_counts(self) -> dict[int, int]:
        """How many training examples have each family."""
        return self._families.counts(self.template_counts)

    @cached_property
    def _families(self) -> Families:
        return Families(self.template_addresses, self.parents)

    # Sites.

    def sites_of(self, kinds: tuple[Predicate, ...]) -> SiteSelection:
        """The sites of some kinds taken together. The same kinds always give the same object."""
        tables = [self.sites[kind] for kind in kinds]
        selection = SiteSelection(tables, self.train_examples, self.test_examples)
        return self._selections.setdefault(kinds, selection)

    # The test examples, in order, each as the numbers of what it has.

    @cached_property
    def index_of_line(self) -> dict[int, int]:
        """From the line on which a test example starts to its index."""
        return {example.line: index for index, example in enumerate(self.test_examples)}

    @cached_property
    def example_templates(self) -> list[tuple[int]]:
        """Each has one template. It is in a tuple, so that callers treat it as they do pairs."""
        alone, number_of = self.templates_alone, self.template_number
        return [alone[number_of[example.shape.template]] for example in self.test_examples]

    @cached_property
    def example_pairs(self) -> list[tuple[int, ...]]:
        return [self.pair_numbers(example) for example in self.test_examples]
