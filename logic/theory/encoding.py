"""Numbers for the distinct addresses, templates, families and pairs of two corpora.

In the tree greet(agent: wombat(nmod_in: barn)):

    an address   is a path of labels from the root     "agent.nmod_in"; the root's is ""
    a pair       is an address with a word             ("agent.nmod_in", "barn")
    the template is all the tree's addresses           ("", "agent", "agent.nmod_in")
    a family     is one address with its children      "agent" over "agent.nmod_in"

Each has a numbering of its own, from 0. Addresses, templates and families are numbered over both
corpora, and pairs within each. Here a *path* is an address as a string, and a *term* is one as the
rules see it, `addr(2)`. Sites, the places where words combine, are numbered in sites/.

A treebank has a million pairs, so columns are built on demand, and with `map(x.__getitem__, ...)`,
which loops in C.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from logic.corpus.address import split
from logic.corpus.example import Example
from logic.corpus.inventory import Inventory
from logic.solver.program import Facts
from logic.solver.statement import Predicate
from logic.solver.terms import Compound, Value, quote
from logic.theory.sites import (
    BESIDE,
    NODE,
    UNDER,
    BesideSites,
    NodeSites,
    Sites,
    Trees,
    UnderSites,
)

#: A tree's paths, sorted. A path is repeated if siblings share a label.
Template = tuple[str, ...]
#: An address's number, then its children's.
Family = tuple[int, ...]
Kept = TypeVar("Kept")

#: Enough for the maps and the signatures of a few collapses.
_MOST_KEPT = 12


class PairColumns(NamedTuple):
    """Some (address, word) pairs, as one list for each half."""

    addresses: list[int]
    words: list[str]


class Encoding:
    """Two corpora, numbered. Facts are written over these numbers, and no collapse changes them.

    Numbers follow sorted order, so they do not depend on the order in which rows were read.
    Sites are not in an inventory, so they are counted from the trees if a rule reads them.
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
        self.test_examples = test_examples
        #: Gives the training rows to keep, where `train_trees` gives them for one pass.
        self.train_examples = train_examples
        self.templates: list[Template] = sorted(train.templates.keys() | test.templates.keys())
        self.template_number = {template: n for n, template in enumerate(self.templates)}
        self.paths: list[str] = sorted(set(chain.from_iterable(self.templates)))
        self.address_number = {path: n for n, path in enumerate(self.paths)}
        #: Each address as clingo text, by its number and by its path.
        self.terms = list(map("addr({})".format, range(len(self.paths))))
        self.address_term: Mapping[str, str] = dict(zip(self.paths, self.terms, strict=True))
        #: Gives a word as clingo text.
        self.quote = cache(quote)
        trees = cache(lambda: list(train_trees()))  # so that files are read once for all kinds
        self.nodes = NodeSites(trees, test_examples, self, notations)
        self.sites: dict[Predicate, Sites[Any]] = {
            UNDER: UnderSites(trees, test_examples, self),
            BESIDE: BesideSites(trees, test_examples, self),
            NODE: self.nodes,
        }
        #: In the order of their last use.
        self._kept: dict[Hashable, Any] = {}
        #: For some kinds of site, what `facts.site_facts` has given.
        self.site_facts: dict[tuple[Predicate, ...], Facts] = {}
        self._example_contexts: dict[tuple[Predicate, ...], list[tuple[int, ...]]] = {}

    def kept(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """What `make` gives. The latest few are kept, for collapses that have them in common."""
        value: Kept = self._kept.pop(key, None) or make()
        self._kept[key] = value
        for old in list(self._kept)[:-_MOST_KEPT]:
            self._kept.pop(old, None)
        return value

    def address(self, path: str) -> Compound:
        """The term that stands for an address of either corpus."""
        return Compound("addr", (self.address_number[path],))

    def path(self, address: Compound) -> str:
        """The path of an address term."""
        return self.paths[address.arguments[0]]  # type: ignore[index]

    def readable(self, value: Value) -> Value:
        """A term with every address in it replaced by its path."""
        if not isinstance(value, Compound):
            return value
        match value:
            case ("addr", (int(number),)) if 0 <= number < len(self.paths):
                return self.paths[number]
        return Compound(value.name, tuple(map(self.readable, value.arguments)))

    # Addresses and words.

    @cached_property
    def words(self) -> list[str]:
        """Those of either corpus, sorted."""
        positioned = {word for _, word in chain(self.train.pairs, self.test.pairs)}
        categorised = {word for word, _ in chain(self.train.categories, self.test.categories)}
        return sorted(positioned | categorised)

    @cached_property
    def train_words(self) -> set[str]:
        return set(self.train_pairs.words)

    @cached_property
    def parents(self) -> list[int]:
        """The number of each address's parent, or -1 for the root."""
        return [-1, *(self.address_number[parent] for parent, _, _ in self.edges)]

    @cached_property
    def train_addresses(self) -> list[int]:
        return sorted(set(self.train_pairs.addresses))

    @cached_property
    def one_edge_for_each_label(self) -> Facts:
        """child/3 for only the first address with each last label.

        A collapse that sees only last labels is derived for these few, and `terms_by_label` spreads
        the result to all the others.
        """
        term = self.address_term
        rows = [f"{term[p]},{quote(label)},{term[a]}" for p, label, a in self._first_edges.values()]
        return {Predicate("child", 3): rows.copy}

    @cached_property
    def terms_by_label(self) -> list[str]:
        """For each address, the term of the first with its last label. The root has its own."""
        first = {label: self.address_term[path] for _, label, path in self._first_edges.values()}
        return [*self.terms[:1], *(first[label] for _, label, _ in self.edges)]

    @cached_property
    def edges(self) -> list[tuple[str, str, str]]:
        """For each address but the root, which sorts first: its parent, its label and itself."""
        return [(*split(path), path) for path in self.paths[1:]]

    @cached_property
    def _first_edges(self) -> dict[str, tuple[str, str, str]]:
        """For each label, the first edge that has it."""
        first: dict[str, tuple[str, str, str]] = {}
        for parent, label, path in self.edges:
            if label not in first:
                first[label] = parent, label, path
        return first

    # Pairs of an address and a word, numbered in their inventory's order.

    @cached_property
    def train_pairs(self) -> PairColumns:
        return self._columns(self.train)

    @cached_property
    def test_pairs(self) -> PairColumns:
        return self._columns(self.test)

    def pair_numbers(self, example: Example) -> tuple[int, ...]:
        """For each word of a test example, the number of its pair in `test_pairs`."""
        return tuple(map(self._test_pair_number.__getitem__, example.positions()))

    @cached_property
    def _test_pair_number(self) -> dict[tuple[str, str], int]:
        return {pair: number for number, pair in enumerate(self.test.pairs)}

    def _columns(self, corpus: Inventory) -> PairColumns:
        numbers = self.address_number
        return PairColumns([numbers[p] for p, _ in corpus.pairs], [w for _, w in corpus.pairs])

    # Templates and families, by their numbers.

    @cached_property
    def template_addresses(self) -> list[tuple[int, ...]]:
        return [tuple(map(self.address_number.__getitem__, t)) for t in self.templates]

    @cached_property
    def templates_alone(self) -> list[tuple[int]]:
        """Each template's number as a tuple of one, which all its examples can share."""
        return [(number,) for number in range(len(self.templates))]

    @cached_property
    def template_counts(self) -> dict[int, int]:
        """How many training examples have each template."""
        return {self.template_number[t]: count for t, count in self.train.templates.items()}

    @cached_property
    def template_families(self) -> list[list[int]]:
        """For each template, the numbers of its families."""
        of_templates, _ = self._numbered_families
        return of_templates

    @cached_property
    def families(self) -> list[Family]:
        """Each family, by its number."""
        _, families = self._numbered_families
        return families

    @cached_property
    def family_counts(self) -> dict[int, int]:
        """How many training examples have each family."""
        counts: dict[int, int] = defaultdict(int)
        for template, count in self.template_counts.items():
            for family in self.template_families[template]:
                counts[family] += count
        return dict(counts)

    @cached_property
    def _numbered_families(self) -> tuple[list[list[int]], list[Family]]:
        parents, numbers = self.parents, dict[Family, int]()

        def families(addresses: Sequence[int]) -> list[int]:
            members = {address: [address] for address in addresses}
            _root, *others = members
            for address in others:
                members[parents[address]].append(address)
            return [numbers.setdefault(tuple(family), len(numbers)) for family in members.values()]

        of_templates = list(map(families, self.template_addresses))
        return of_templates, list(numbers)

    # The test examples, in order, each as the numbers of what it has.

    @cached_property
    def index_of_line(self) -> dict[int, int]:
        return {example.line: index for index, example in enumerate(self.test_examples)}

    @cached_property
    def example_templates(self) -> list[tuple[int]]:
        alone, number = self.templates_alone, self.template_number
        return [alone[number[example.shape.template]] for example in self.test_examples]

    @cached_property
    def example_pairs(self) -> list[tuple[int, ...]]:
        return list(map(self.pair_numbers, self.test_examples))

    def example_contexts(self, kinds: tuple[Predicate, ...]) -> list[tuple[int, ...]]:
        """`context_numbers` of each test example."""
        if kinds not in self._example_contexts:
            numbers = [self.context_numbers(kinds, example) for example in self.test_examples]
            self._example_contexts[kinds] = numbers
        return self._example_contexts[kinds]

    def context_numbers(self, kinds: Iterable[Predicate], example: Example) -> tuple[int, ...]:
        """A test example's sites of these kinds, by *contexts*: groups that occur together.

        Each context is known by the number of its first site.
        """
        tables = [self.sites[kind] for kind in kinds]
        return tuple(t.test_numbers[context] for t in tables for context in t.contexts([example]))
