"""Two corpora as the facts that rules/corpus.lp describes.

A fact is written as the text of its arguments, such as `addr(1),"cat"` for seen/2. Each predicate's
facts are written only when a rule first reads them.

The numbers are those of `Encoding`. An *address* is a path of labels in a tree, a *pair* is an
address with a word, a *template* is all the addresses of a tree, and a *family* is one address with
its children. A *site* is a place where words combine, such as a word with its parent. An example is
known by its line. In a predicate's name, "seen" and "observed" mean in training, and "tested" in
the test set.
"""

from __future__ import annotations

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from logic.corpus.example import Example, siblings
from logic.solver.program import Facts
from logic.solver.statement import Predicate
from logic.solver.terms import quote
from logic.theory.encoding import Encoding, Template
from logic.theory.sites import SITE_KINDS, Sites

#: For each predicate, as "name/arity", a function that gives the arguments of its facts.
_Writers = dict[str, Callable[[], Iterable[str]]]

#: The general part of a label: "nmod" of COGS's nmod_in, or "obl" of UD's obl:tmod.
_SUBTYPED = re.compile(r"nmod(?=_)|[^:]+(?=:)")


def corpus_facts(encoding: Encoding, lexicon: Iterable[tuple[str, str, str]]) -> Facts:
    """All the base facts. `lexicon` has rows of a word, a key and a value."""
    writers = {
        **_of_addresses(encoding),
        **_of_words(encoding, lexicon),
        **_of_pairs(encoding),
        **_of_templates(encoding),
        **_of_examples(encoding),
        **_of_sites(encoding),
    }
    one_at_a_time = threading.Lock()  # threads that write at once only fight over the interpreter

    def written(write: Callable[[], Iterable[str]]) -> list[str]:
        with one_at_a_time:
            return list(write())

    return {_predicate(name): partial(written, write) for name, write in writers.items()}


def site_facts(encoding: Encoding, kinds: tuple[Predicate, ...]) -> Facts:
    """Which corpus, and which example, has each site of these kinds."""
    tables = [encoding.sites[kind] for kind in kinds]

    def counted(in_training: bool) -> Iterator[tuple[int, int]]:
        """Each site of one corpus, with how often it occurs."""
        for table in tables:
            for context, count in (table.train if in_training else table.test).items():
                yield from ((site, count) for site in table.site_numbers(context, table.numbers))

    writers: dict[str, Callable[[], list[str]]] = {
        "seen_site/1": lambda: [str(site) for site, _ in counted(True)],
        "tested_site/1": lambda: [str(site) for site, _ in counted(False)],
        "seen_site_count/2": lambda: [f"{site},{count}" for site, count in counted(True)],
        "tested_site_count/2": lambda: [f"{site},{count}" for site, count in counted(False)],
        "site/2": lambda: _sites_by_line(tables, encoding.test_examples),
        "train_site/2": lambda: _sites_by_line(tables, encoding.train_examples()),
    }
    facts: Facts = {_predicate(name): write for name, write in writers.items()}
    # Programs share what they derive only if the very same functions give their facts.
    return encoding.site_facts.setdefault(kinds, facts) if kinds else {}


def _of_addresses(encoding: Encoding) -> _Writers:
    term, quoted = encoding.address_term, encoding.quote

    def subtypes() -> Iterator[str]:
        for label in sorted({label for _, label, _ in encoding.edges}):
            if match := _SUBTYPED.match(label):
                yield f"{quote(label)},{quote(match[0])}"

    return {
        "root/1": lambda: encoding.terms[:1],  # it sorts first
        "child/3": lambda: (
            f"{term[parent]},{quoted(label)},{term[path]}" for parent, label, path in encoding.edges
        ),
        "path/2": lambda: (f"{term[path]},{quote(path)}" for path in encoding.paths),
        "subtype/2": subtypes,
        "train_address/1": lambda: (encoding.terms[number] for number in encoding.train_addresses),
    }


def _of_words(encoding: Encoding, lexicon: Iterable[tuple[str, str, str]]) -> _Writers:
    train, test, quoted = encoding.train, encoding.test, encoding.quote

    def categories() -> Iterator[str]:
        """Those of training and, for a word to which it gives none, those of the test set."""
        trained = {word for word, category in train.categories if category}
        new = [((word, c), n) for (word, c), n in test.categories.items() if word not in trained]
        for (word, category), count in (*train.categories.items(), *new):
            if category:
                yield f"{quoted(word)},{quoted(category)},{count}"

    return {
        "word/1": lambda: map(quoted, encoding.words),
        "category_count/3": categories,
        "listed/3": lambda: (
            ",".join(map(quoted, row))
            for row in sorted({*train.attributes, *test.attributes, *lexicon})
        ),
    }


def _of_pairs(encoding: Encoding) -> _Writers:
    train, test = encoding.train.pairs, encoding.test.pairs
    term, quoted = encoding.address_term, encoding.quote

    def written(pairs: Iterable[tuple[str, str]]) -> list[str]:
        return [f"{term[path]},{quoted(word)}" for path, word in pairs]

    return {
        "seen/2": lambda: written(train),
        "tested/2": lambda: written(test),
        "seen_count/3": lambda: map("{},{}".format, written(train), train.values()),
        "tested_count/3": lambda: map("{},{}".format, written(test), test.values()),
    }


def _of_templates(encoding: Encoding) -> _Writers:
    train, test = encoding.train.templates, encoding.test.templates
    term, number = encoding.address_term, encoding.template_number

    def members(templates: Iterable[Template]) -> list[str]:
        return [
            f"{number[template]},{term[path]}"
            for template in sorted(templates)
            for path in dict.fromkeys(template)
        ]

    def repeats() -> Iterator[str]:
        for template in encoding.templates:
            for path, count in Counter(template).items():
                if count > 1:
                    yield f"{number[template]},{term[path]},{count}"

    return {
        "observed/2": lambda: (f"{number[t]},{count}" for t, count in sorted(train.items())),
        "test_template/1": lambda: (str(number[template]) for template in test),
        "train_member/2": lambda: members(train),
        "test_member/2": lambda: members(test),
        "repeats/3": repeats,
        "family/2": lambda: (
            f"{n},addr({parent})" for n, (parent, *_) in enumerate(encoding.families)
        ),
        "family_child/2": lambda: (
            f"{n},addr({child})"
            for n, (_, *children) in enumerate(encoding.families)
            for child in children
        ),
        "family_count/2": lambda: (f"{n},{count}" for n, count in encoding.family_counts.items()),
        "test_family/2": lambda: (
            f"{number[template]},{family}"
            for template in test
            for family in encoding.template_families[number[template]]
        ),
    }


def _of_examples(encoding: Encoding) -> _Writers:
    test, training = encoding.test_examples, encoding.train_examples
    term, quoted = encoding.address_term, encoding.quote

    def templates(examples: Iterable[Example]) -> Iterator[str]:
        return (f"{e.line},{encoding.template_number[e.shape.template]}" for e in examples)

    def positions(examples: Iterable[Example]) -> list[str]:
        return [
            f"{example.line},{term[path]},{quoted(word)}"
            for example in examples
            for path, word in example.positions()
        ]

    def sentences(examples: Iterable[Example]) -> Iterator[str]:
        return (f"{example.line},{quote(example.sentence)}" for example in examples)

    def sibling_positions() -> Iterator[str]:
        """Positions that share their address with another, each with a number among those."""
        named = [(str(e.line), e) for e in test] + [(f"train({e.line})", e) for e in training()]
        for name, example in named:
            for path, copy, word in siblings(example.positions()):
                yield f"{name},{term[path]},{copy},{quoted(word)}"

    return {
        "template/2": lambda: templates(test),
        "position/3": lambda: positions(test),
        "sentence/2": lambda: sentences(test),
        "type/2": lambda: (f"{example.line},{quoted(example.type)}" for example in test),
        "has_node/2": lambda: _sites_by_line([encoding.nodes], test),
        "train_template/2": lambda: templates(training()),
        "train_position/3": lambda: positions(training()),
        "train_sentence/2": lambda: sentences(training()),
        "train_has_node/2": lambda: _sites_by_line([encoding.nodes], training()),
        "sibling/4": sibling_positions,
    }


def _of_sites(encoding: Encoding) -> _Writers:
    def written(predicate: Predicate) -> list[str]:
        table = encoding.sites[SITE_KINDS[predicate]]
        return table.facts(predicate, table.numbers)

    return {str(predicate): partial(written, predicate) for predicate in SITE_KINDS}


def _sites_by_line(tables: Iterable[Sites[Any]], examples: Sequence[Example]) -> list[str]:
    """Each example's line with each of its sites of some kinds."""
    return [
        f"{example.line},{site}"
        for table in tables
        for example in examples
        for context in table.contexts([example])
        for site in table.site_numbers(context, table.numbers)
    ]


def _predicate(name_and_arity: str) -> Predicate:
    name, arity = name_and_arity.split("/")
    return Predicate(name, int(arity))
