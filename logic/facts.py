"""Two corpora as the facts that rules/corpus.lp describes."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain

from logic.corpus.address import ROOT, split
from logic.corpus.example import Example
from logic.inventory import Inventory
from logic.solver.database import Facts
from logic.solver.statement import Predicate
from logic.solver.text import Compound, Value, facts, quote

Template = tuple[str, ...]
#: An address's number, then its children's.
Family = tuple[int, ...]

_SUBTYPED = re.compile(r"nmod(?=_)|[^:]+(?=:)")


class Encoding:
    """Numbers the distinct addresses and templates, and writes facts over these numbers.

    Numbers follow sorted order, so they do not depend on the order in which rows were read.
    """

    def __init__(self, train: Inventory, test: Inventory) -> None:
        self.train = train
        self.test = test
        self.templates: list[Template] = sorted(train.templates.keys() | test.templates.keys())
        self.template_number = {template: n for n, template in enumerate(self.templates)}
        self.paths: list[str] = sorted(set(chain.from_iterable(self.templates)))
        self.address_number = {path: n for n, path in enumerate(self.paths)}
        self._digits = {path: str(n) for path, n in self.address_number.items()}
        self._quote = cache(quote)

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

    def facts(
        self,
        test_examples: Sequence[Example],
        train_examples: Callable[[], Sequence[Example]],
        lexicon: Iterable[tuple[str, str, str]],
    ) -> Facts:
        """Each base predicate with the function that writes its facts."""
        train, test = self.train, self.test
        writers: dict[str, Callable[[str], Iterable[str]]] = {
            "root/1": lambda name: self._addresses(name, [ROOT] if self.paths else []),
            "child/3": self._children,
            "path/2": lambda name: facts(name, ((self.address(p), p) for p in self.paths)),
            "subtype/2": lambda name: facts(name, self._subtypes()),
            "train_address/1": lambda name: self._addresses(name, {a for a, _ in train.pairs}),
            "word/1": lambda name: _pooled(name, map(self._quote, self._words())),
            "category_count/3": self._categories,
            "listed/3": lambda name: facts(
                name, sorted({*train.attributes, *test.attributes, *lexicon})
            ),
            "seen/2": lambda name: self._pairs(name, train.pairs),
            "tested/2": lambda name: self._pairs(name, test.pairs),
            "seen_count/3": lambda name: _pooled(
                name, (f"{self._pair(*pair)},{n}" for pair, n in train.pairs.items())
            ),
            "observed/2": lambda name: _pooled(
                name, (f"{self.template_number[t]},{n}" for t, n in train.templates.items())
            ),
            "test_template/1": lambda name: _pooled(
                name, (str(self.template_number[t]) for t in test.templates)
            ),
            "train_member/2": lambda name: self._members(name, train.templates),
            "test_member/2": lambda name: self._members(name, test.templates),
            "repeats/3": self._repeats,
            "family/2": lambda name: _pooled(
                name, (f"{n},addr({family[0]})" for family, n in self._family_number.items())
            ),
            "family_child/2": self._family_children,
            "family_count/2": self._family_counts,
            "test_family/2": self._test_families,
            "template/2": lambda name: self._templates(name, test_examples),
            "position/3": lambda name: self._positions(name, test_examples),
            "type/2": lambda name: self._texts(name, ((e.line, e.type) for e in test_examples)),
            "sentence/2": lambda name: self._texts(
                name, ((e.line, e.sentence) for e in test_examples)
            ),
            "train_template/2": lambda name: self._templates(name, train_examples()),
            "train_position/3": lambda name: self._positions(name, train_examples()),
            "train_sentence/2": lambda name: self._texts(
                name, ((e.line, e.sentence) for e in train_examples())
            ),
        }

        def entry(signature: str) -> tuple[Predicate, Callable[[], str]]:
            name, arity = signature.split("/")
            return Predicate(name, int(arity)), lambda: "".join(writers[signature](name))

        return dict(map(entry, writers))

    def _words(self) -> list[str]:
        positioned = (word for _, word in chain(self.train.pairs, self.test.pairs))
        categorised = (word for word, _ in chain(self.train.categories, self.test.categories))
        return sorted({*positioned, *categorised})

    def _pair(self, path: str, word: str) -> str:
        return f"addr({self._digits[path]}),{self._quote(word)}"

    def _addresses(self, name: str, paths: Iterable[str]) -> str:
        return _pooled(name, (f"addr({self._digits[path]})" for path in sorted(paths)))

    def _children(self, name: str) -> str:
        digits, quoted = self._digits, self._quote
        steps = enumerate(map(split, self.paths[1:]), 1)
        rows = (f"addr({digits[parent]}),{quoted(label)},addr({n})" for n, (parent, label) in steps)
        return _pooled(name, rows)

    def _subtypes(self) -> list[tuple[str, str]]:
        labels = sorted({split(path)[1] for path in self.paths[1:]})
        return [(label, match[0]) for label in labels if (match := _SUBTYPED.match(label))]

    def _categories(self, name: str) -> str:
        counts = self.train.categories.copy()
        counts.update(self.test.categories)  # unlike +, this keeps a primitive's count of 0
        quoted = self._quote
        rows = (f"{quoted(word)},{quoted(kind)},{n}" for (word, kind), n in counts.items() if kind)
        return _pooled(name, rows)

    def _pairs(self, name: str, pairs: Iterable[tuple[str, str]]) -> str:
        digits, quoted = self._digits, self._quote
        return _pooled(name, [f"addr({digits[path]}),{quoted(word)}" for path, word in pairs])

    def _members(self, name: str, templates: Iterable[Template]) -> Iterator[str]:
        for template in templates:
            addresses = ";".join(map(self._digits.__getitem__, dict.fromkeys(template)))
            yield f"{name}({self.template_number[template]},addr({addresses})).\n"

    def _repeats(self, name: str) -> str:
        rows = (
            f"{number},addr({self._digits[path]}),{count}"
            for number, template in enumerate(self.templates)
            for path, count in Counter(template).items()
            if count > 1
        )
        return _pooled(name, rows)

    @cached_property
    def families(self) -> dict[Template, list[Family]]:
        """Each template's families."""
        number = self.address_number
        parent = [-1, *(number[split(path)[0]] for path in self.paths[1:])]

        def of(template: Template) -> list[Family]:
            members = {number[path]: [number[path]] for path in template}
            for address in list(members)[1:]:
                members[parent[address]].append(address)
            return list(map(tuple, members.values()))

        return {template: of(template) for template in self.templates}

    @cached_property
    def _family_number(self) -> dict[Family, int]:
        distinct = dict.fromkeys(chain.from_iterable(self.families.values()))
        return {family: n for n, family in enumerate(distinct)}

    def _family_children(self, name: str) -> Iterator[str]:
        for (_, *children), number in self._family_number.items():
            if children:
                yield f"{name}({number},addr({';'.join(map(str, children))})).\n"

    def _family_counts(self, name: str) -> str:
        counts: dict[int, int] = defaultdict(int)
        for template, count in self.train.templates.items():
            for family in self.families[template]:
                counts[self._family_number[family]] += count
        return _pooled(name, (f"{number},{count}" for number, count in counts.items()))

    def _test_families(self, name: str) -> Iterator[str]:
        for template in self.test.templates:
            numbers = ";".join(str(self._family_number[f]) for f in self.families[template])
            yield f"{name}({self.template_number[template]},({numbers})).\n"

    def _templates(self, name: str, examples: Iterable[Example]) -> str:
        number = self.template_number
        return _pooled(name, (f"{e.line},{number[e.shape.template]}" for e in examples))

    def _positions(self, name: str, examples: Iterable[Example]) -> str:
        pair = cache(self._pair)
        rows = (
            f"{e.line},{text}" for e in examples for text in map(pair, e.shape.addresses, e.words)
        )
        return _pooled(name, rows)

    def _texts(self, name: str, texts: Iterable[tuple[int, str]]) -> str:
        return _pooled(name, (f"{line},{quote(text)}" for line, text in texts))


def _pooled(name: str, rows: Iterable[str], per_line: int = 16) -> str:
    """Facts written `name(row; row; ...).`, which clingo reads faster than one fact a row."""
    rows = list(rows)
    lines = (";".join(rows[at : at + per_line]) for at in range(0, len(rows), per_line))
    return "".join(f"{name}({line}).\n" for line in lines)
