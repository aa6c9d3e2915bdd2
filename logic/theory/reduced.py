"""A theory over smaller corpora that get the same verdicts.

Once the rules have derived sigma and tau, one address stands for each class and one word for each
kind, and what is then equal is given once. Of training, only what the test set can use is given.
The gates are the shipped ones, unchanged. tests/logic/theory/test_reduced.py holds the two equal.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import cache, cached_property
from itertools import compress
from operator import itemgetter
from typing import Any

from logic.solver.database import Facts, Program
from logic.solver.statement import Predicate, Statement, given
from logic.solver.terms import Row, Value
from logic.theory.blindness import keeps_sites_apart, reads_parents, sees_classes_only
from logic.theory.collapses import COMPOUND, SIGMA, TAU
from logic.theory.facts import Family, Template
from logic.theory.maps import Maps
from logic.theory.pieces import Pieces, Writers
from logic.theory.sites import BESIDE, SITES, Site, SiteTable, count_facts
from logic.theory.theory import Theory

#: The number of an address with a word, as the rules are given them.
Pair = tuple[int, Any]

#: Some sites of each kind.
Asked = Mapping[Predicate, Iterable[Site]]

_MOST_REMEMBERED = 4
#: Under these names, the rules for compounds read classes and kinds as the collapse calls them.
_NAMED = {SIGMA: Predicate("named_sigma", 2), TAU: Predicate("named_tau", 2)}


class Whole:
    """A theory's own facts, with what the rules call each part of the test set."""

    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self.maps = Maps(theory)
        #: The kinds of site that the compounds are made of.
        self.site_kinds = [kind for kind in SITES if kind in theory.program.needs(COMPOUND)]

    def template(self, template: Template) -> int:
        return self.theory.encoding.template_number[template]

    def family(self, family: Family) -> int:
        return self.theory.encoding.family_number[family]

    def class_term(self, number: int) -> Value:
        return self.maps.class_value(number)

    def pairs(self, pairs: Iterable[tuple[str, str]]) -> Iterable[Pair]:
        """Each (address, word) pair, with the address as the number in addr(Number)."""
        return ((self.theory.encoding.address_number[path], word) for path, word in pairs)

    def sites(self, kind: Predicate, sites: Iterable[Site]) -> Iterable[int]:
        return map(self.theory.encoding.sites(kind).number.__getitem__, sites)

    def terms(
        self, name: str, arity: int, *files: str, **facts: Iterable[Sequence[Value]]
    ) -> list[Row]:
        """A predicate's rows, with more shipped rule files, and facts by predicate."""
        return self.theory.extended(*files, statements=(), **facts).terms(name, arity)

    def about(self, pairs: Iterable[tuple[str, str]] = (), sites: Asked | None = None) -> Whole:
        """The same, but it need only answer for these pairs and sites."""
        return self


class Reduced(Whole):
    """An address is addr(Class), and a word is the number of its kind."""

    def __init__(self, theory: Theory) -> None:
        super().__init__(theory)
        encoding, reads = theory.encoding, theory.program.needs(Predicate("feature", 2))
        key = self.maps.classes, theory.criteria.signature
        pieces: Pieces = encoding.remembered.pop(key, None) or Pieces(encoding, key[0], reads)
        self.pieces = encoding.remembered[key] = pieces
        for old in list(encoding.remembered)[:-_MOST_REMEMBERED]:
            encoding.remembered.pop(old, None)
        self._pairs: Iterable[tuple[str, str]] = encoding.test.pairs
        self._asked: Asked | None = None
        self._site_table = cache(self._count_sites)
        self._rules = cache(self._gate_rules)
        addresses, words = encoding.train_pairs
        classes, kinds = self.maps.classes.__getitem__, self.maps.kinds.__getitem__
        #: What each training pair becomes, in the inventory's order.
        self.seen = list(zip(map(classes, addresses), map(kinds, words), strict=True))

    def about(self, pairs: Iterable[tuple[str, str]] = (), sites: Asked | None = None) -> Whole:
        narrow = copy(self)
        narrow._pairs, narrow._asked = pairs, sites or {}
        narrow._site_table = cache(narrow._count_sites)
        vars(narrow).pop("_facts", None)
        return narrow

    def template(self, template: Template) -> int:
        return self.pieces.template_number[template]

    def family(self, family: Family) -> int:
        return self.pieces.family_number(family)

    def class_term(self, number: int) -> Value:
        return number

    def pairs(self, pairs: Iterable[tuple[str, str]]) -> Iterable[Pair]:
        return _mapped(pairs, self._classes_of, self._kinds_of)

    def sites(self, kind: Predicate, sites: Iterable[Site]) -> Iterable[int]:
        return map(self._site_table(kind).number.__getitem__, self._sites(kind, sites))

    def terms(
        self, name: str, arity: int, *files: str, **facts: Iterable[Sequence[Value]]
    ) -> list[Row]:
        stated = (rule for name, rows in facts.items() for rule in given(name, rows))
        program = Program([*self._rules(*files), *stated], self._facts)
        return self.theory.database.rows(program, Predicate(name, arity))

    def _gate_rules(self, *files: str) -> list[Statement]:
        """The theory's, but for those whose results are given as facts."""
        theory = self.theory.extended(*files) if files else self.theory
        return [
            rule.renamed(_NAMED) if rule in self.theory.compound_rules else rule
            for rule in theory.program.statements
            if rule.heads.isdisjoint(self._facts)
        ]

    @cached_property
    def seen_counts(self) -> Counter[Pair]:
        return _summed(self.seen, self.theory.encoding.train.pairs.values())

    @cached_property
    def kind_sizes(self) -> Counter[int]:
        """How many training words each kind has."""
        return Counter(self._kinds_of(set(self.theory.encoding.train_pairs[1])))

    @cached_property
    def _facts(self) -> Facts:
        encoding, maps, pieces = self.theory.encoding, self.maps, self.pieces
        tested = cache(lambda: dict.fromkeys(self.pairs(self._pairs)))
        ordered = self.theory.criteria.ordered  # then a class may draw on any other

        @cache
        def usable() -> Iterable[Pair]:
            return dict.fromkeys(self.seen if ordered else filter(tested().__contains__, self.seen))

        def edges() -> list[str]:
            trained = encoding.train_addresses[1:]
            steps = {(maps.classes[encoding.parents[n]], maps.classes[n]) for n in trained}
            return [f'addr({parent}),"",addr({child})' for parent, child in steps]

        kinds = dict.fromkeys(maps.kinds.values())
        writers: Writers = {
            TAU: lambda: [f"{kind},{kind}" for kind in kinds],
            Predicate("tested", 2): lambda: [f"addr({c}),{k}" for c, k in tested()],
            Predicate("seen", 2): lambda: [f"addr({c}),{k}" for c, k in usable()],
            Predicate("seen_count", 3): lambda: [
                f"addr({c}),{k},{self.seen_counts[c, k]}" for c, k in usable()
            ],
            Predicate("child", 3): edges,
            Predicate("kind_size", 2): lambda: [f"{k},{n}" for k, n in self.kind_sizes.items()],
            _NAMED[SIGMA]: lambda: [f"addr({c}),{maps.class_texts[c]}" for c in set(maps.classes)],
            _NAMED[TAU]: lambda: [f"{kind},{maps.kind_texts[kind]}" for kind in kinds],
        }
        for kind in self.site_kinds:
            writers[kind] = lambda kind=kind: self._site_table(kind).facts("addr({})".format, str)  # type: ignore[misc]
        sites = count_facts(self._site_table, self.site_kinds)
        every = ordered or self._pairs is encoding.train.pairs
        return writers | sites | pieces.facts | pieces.class_facts(every)

    def _sites(self, kind: Predicate, sites: Iterable[Site]) -> Iterable[Site]:
        wanted = reads_parents(self.theory.compound_rules, kind)
        above = self._kinds_of if wanted else lambda words: (0 for _ in words)
        return _mapped(sites, above, *[self._classes_of, self._kinds_of] * (kind.arity // 2 - 1))

    def _classes_of(self, paths: Iterable[str]) -> Iterable[int]:
        numbers = map(self.theory.encoding.address_number.__getitem__, paths)
        return map(self.maps.classes.__getitem__, numbers)

    def _kinds_of(self, words: Iterable[str]) -> Iterable[int]:
        return map(self.maps.kinds.__getitem__, words)

    def _count_sites(self, kind: Predicate) -> SiteTable:
        whole = self.theory.encoding.sites(kind)
        asked = whole.test if self._asked is None else Counter(self._asked.get(kind, ()))
        test = _summed(self._sites(kind, asked), asked.values())
        trained, counts = list(self._sites(kind, whole.train)), list(whole.train.values())
        if keeps_sites_apart(self.theory.compound_rules):  # so no other site can support one
            wanted = {*test, *map(itemgetter(0, 3, 4, 1, 2), test if kind == BESIDE else ())}
            usable = list(map(wanted.__contains__, trained))
            trained, counts = list(compress(trained, usable)), list(compress(counts, usable))
        return SiteTable(kind, _summed(trained, counts), lambda: test)


def least_facts(theory: Theory) -> Whole:
    """The reduced theory, unless some rule could tell it from the whole."""
    reducible = theory.is_as_shipped and sees_classes_only(theory.compound_rules)
    return Reduced(theory) if reducible else Whole(theory)


def _mapped(rows: Iterable[Site], *maps: Callable[[Iterable[str]], Iterable[int]]) -> Iterable[Any]:
    """The rows with each column put through one of the maps. The loops run in C."""
    rows = list(rows)
    columns = (own(map(itemgetter(at), rows)) for at, own in enumerate(maps))
    return zip(*columns, strict=True)


def _summed(keys: Iterable[Any], counts: Iterable[int]) -> Counter[Any]:
    total: Counter[Any] = Counter()
    for key, count in zip(keys, counts, strict=True):
        total[key] = total.get(key, 0) + count
    return total
