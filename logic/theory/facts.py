"""Two corpora as the facts that rules/corpus.lp describes."""

from __future__ import annotations

import re
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from logic.corpus.address import split
from logic.corpus.example import Example, siblings
from logic.corpus.inventory import Inventory
from logic.solver.database import Facts
from logic.solver.statement import Predicate
from logic.solver.terms import Compound, Value, quote
from logic.theory.sites import (
    BESIDE,
    NODE,
    SITE_KINDS,
    UNDER,
    BesideSites,
    NodeSites,
    Sites,
    Trees,
    UnderSites,
)

Template = tuple[str, ...]
#: An address's number, then its children's.
Family = tuple[int, ...]
Kept = TypeVar("Kept")

_MOST_KEPT = 12
_SUBTYPED = re.compile(r"nmod(?=_)|[^:]+(?=:)")


class PairColumns(NamedTuple):
    """Some (address, word) pairs, as one list for each half."""

    addresses: list[int]
    words: list[str]


class Encoding:
    """Numbers the distinct addresses and templates, and writes facts over these numbers.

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
        self.test_examples, self._train_examples = test_examples, train_examples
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
        self._kept: dict[Hashable, Any] = {}
        self._site_facts: dict[tuple[Predicate, ...], Facts] = {}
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

    def facts(self, lexicon: Iterable[tuple[str, str, str]]) -> Facts:
        """Each base predicate with the function that writes the arguments of its facts."""
        train, test = self.train, self.test
        test_examples, train_examples = self.test_examples, self._train_examples
        at, quoted, number = self.address_term, self.quote, self.template_number
        writers: dict[str, Callable[[], Iterable[str]]] = {
            "root/1": lambda: map(at.__getitem__, self.paths[:1]),
            "child/3": lambda: (f"{at[p]},{quoted(label)},{at[a]}" for p, label, a in self._edges),
            "path/2": lambda: (f"{at[path]},{quote(path)}" for path in self.paths),
            "subtype/2": self._subtypes,
            "train_address/1": lambda: map("addr({})".format, self.train_addresses),
            "word/1": lambda: map(quoted, self.words),
            "category_count/3": self._categories,
            "listed/3": lambda: (
                ",".join(map(quoted, row))
                for row in sorted({*train.attributes, *test.attributes, *lexicon})
            ),
            "seen/2": lambda: [f"{at[a]},{quoted(word)}" for a, word in train.pairs],
            "tested/2": lambda: [f"{at[a]},{quoted(word)}" for a, word in test.pairs],
            "seen_count/3": lambda: (
                f"{at[a]},{quoted(word)},{count}" for (a, word), count in train.pairs.items()
            ),
            "tested_count/3": lambda: (
                f"{at[a]},{quoted(word)},{count}" for (a, word), count in test.pairs.items()
            ),
            **{str(predicate): partial(self._sites, predicate) for predicate in SITE_KINDS},
            "observed/2": lambda: (f"{number[t]},{n}" for t, n in sorted(train.templates.items())),
            "test_template/1": lambda: (str(number[t]) for t in test.templates),
            "train_member/2": lambda: self._members(train.templates),
            "test_member/2": lambda: self._members(test.templates),
            "repeats/3": self._repeats,
            "family/2": lambda: (f"{n},addr({f[0]})" for n, f in enumerate(self.families)),
            "family_child/2": lambda: (
                f"{n},addr({child})" for n, f in enumerate(self.families) for child in f[1:]
            ),
            "family_count/2": lambda: (f"{f},{n}" for f, n in self.family_counts.items()),
            "test_family/2": lambda: (
                f"{number[t]},{family}"
                for t in test.templates
                for family in self.template_families[number[t]]
            ),
            "template/2": lambda: self._templates(test_examples),
            "position/3": lambda: self._positions(test_examples),
            "type/2": lambda: (f"{e.line},{quoted(e.type)}" for e in test_examples),
            "sentence/2": lambda: (f"{e.line},{quote(e.sentence)}" for e in test_examples),
            "train_template/2": lambda: self._templates(train_examples()),
            "train_position/3": lambda: self._positions(train_examples()),
            "has_node/2": lambda: _sites_by_line([self.nodes], test_examples),
            "train_has_node/2": lambda: _sites_by_line([self.nodes], train_examples()),
            "sibling/4": lambda: (
                f"{section.format(e.line)},{at[a]},{copy},{quoted(word)}"
                for section, examples in [("{}", test_examples), ("train({})", train_examples())]
                for e in examples
                for a, copy, word in siblings(e.positions())
            ),
            "train_sentence/2": lambda: (f"{e.line},{quote(e.sentence)}" for e in train_examples()),
        }

        turn = threading.Lock()  # two threads that quote at once mostly fight over the interpreter

        def written(signature: str) -> list[str]:
            with turn:
                return list(writers[signature]())

        def entry(signature: str) -> tuple[Predicate, Callable[[], list[str]]]:
            name, arity = signature.split("/")
            return Predicate(name, int(arity)), partial(written, signature)

        return dict(map(entry, writers))

    def site_facts(self, kinds: tuple[Predicate, ...]) -> Facts:
        """The corpora and the examples that have each site of these kinds."""
        tables = [self.sites[kind] for kind in kinds]

        def counted(corpus: str, pattern: str) -> list[str]:
            return [
                pattern.format(site, count)
                for table in tables
                for context, count in getattr(table, corpus).items()
                for site in table.site_numbers(context, table.numbers)
            ]

        facts: Facts = {
            Predicate("seen_site", 1): partial(counted, "train", "{}"),
            Predicate("tested_site", 1): partial(counted, "test", "{}"),
            Predicate("seen_site_count", 2): partial(counted, "train", "{},{}"),
            Predicate("tested_site_count", 2): partial(counted, "test", "{},{}"),
            Predicate("site", 2): partial(_sites_by_line, tables, self.test_examples),
            Predicate("train_site", 2): lambda: _sites_by_line(tables, self._train_examples()),
        }
        return self._site_facts.setdefault(kinds, facts) if kinds else {}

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
        return [-1, *(self.address_number[parent] for parent, _, _ in self._edges)]

    @cached_property
    def train_addresses(self) -> list[int]:
        return sorted(set(self.train_pairs.addresses))

    @cached_property
    def one_edge_for_each_label(self) -> Facts:
        """child/3 for only the first address with each last label."""
        term = self.address_term
        rows = [f"{term[p]},{quote(label)},{term[a]}" for p, label, a in self._first_edges.values()]
        return {Predicate("child", 3): rows.copy}

    @cached_property
    def terms_by_label(self) -> list[str]:
        """For each address, that first one, as clingo text."""
        first = {label: self.address_term[edge[2]] for label, edge in self._first_edges.items()}
        return [*self.terms[:1], *(first[label] for _, label, _ in self._edges)]

    @cached_property
    def _edges(self) -> list[tuple[str, str, str]]:
        """Parent, label and address. The root sorts first, and has none."""
        return [(*split(path), path) for path in self.paths[1:]]

    @cached_property
    def _first_edges(self) -> dict[str, tuple[str, str, str]]:
        return {edge[1]: edge for edge in reversed(self._edges)}

    # Pairs of an address and a word, numbered in their inventory's order.

    @cached_property
    def train_pairs(self) -> PairColumns:
        return self._columns(self.train)

    @cached_property
    def test_pairs(self) -> PairColumns:
        return self._columns(self.test)

    def pair_numbers(self, example: Example) -> tuple[int, ...]:
        """Those of a test example's positions."""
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
        """Each template's number, as a tuple of one."""
        return [(number,) for number in range(len(self.templates))]

    @cached_property
    def template_counts(self) -> dict[int, int]:
        """How many training examples have each template."""
        return {self.template_number[t]: count for t, count in self.train.templates.items()}

    @cached_property
    def template_families(self) -> list[list[int]]:
        return self._numbered_families[0]

    @cached_property
    def families(self) -> list[Family]:
        return self._numbered_families[1]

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
            for address in list(members)[1:]:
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
        if kinds not in self._example_contexts:
            numbers = [self.context_numbers(kinds, example) for example in self.test_examples]
            self._example_contexts[kinds] = numbers
        return self._example_contexts[kinds]

    def context_numbers(self, kinds: Iterable[Predicate], example: Example) -> tuple[int, ...]:
        """For each of a test example's contexts of these kinds, the number of its first site."""
        tables = [self.sites[kind] for kind in kinds]
        return tuple(t.test_numbers[context] for t in tables for context in t.contexts([example]))

    # The arguments of facts.

    def _sites(self, predicate: Predicate) -> list[str]:
        table = self.sites[SITE_KINDS[predicate]]
        return table.facts(predicate, table.numbers)

    def _subtypes(self) -> Iterator[str]:
        for label in sorted({label for _, label, _ in self._edges}):
            if match := _SUBTYPED.match(label):
                yield f"{quote(label)},{quote(match[0])}"

    def _categories(self) -> Iterator[str]:
        trained = {word for word, category in self.train.categories if category}
        new = (entry for entry in self.test.categories.items() if entry[0][0] not in trained)
        for (word, category), count in chain(self.train.categories.items(), new):
            if category:
                yield f"{self.quote(word)},{self.quote(category)},{count}"

    def _members(self, templates: Iterable[Template]) -> list[str]:
        at = self.address_term
        starts = (
            (f"{self.template_number[t]},", dict.fromkeys(t))
            for t in sorted(templates, key=self.template_number.__getitem__)
        )
        return [start + at[path] for start, paths in starts for path in paths]

    def _repeats(self) -> Iterator[str]:
        for number, template in enumerate(self.templates):
            for path, count in Counter(template).items():
                if count > 1:
                    yield f"{number},{self.address_term[path]},{count}"

    def _templates(self, examples: Iterable[Example]) -> Iterator[str]:
        return (f"{e.line},{self.template_number[e.shape.template]}" for e in examples)

    def _positions(self, examples: Iterable[Example]) -> list[str]:
        at, quoted = self.address_term, self.quote
        return [f"{e.line},{at[a]},{quoted(word)}" for e in examples for a, word in e.positions()]


def _sites_by_line(tables: Iterable[Sites[Any]], examples: Sequence[Example]) -> list[str]:
    """The arguments of facts that join each example's line to its sites of some kinds."""
    return [
        f"{example.line},{site}"
        for table in tables
        for example in examples
        for context in table.contexts([example])
        for site in table.site_numbers(context, table.numbers)
    ]
