"""Two corpora as the facts that rules/corpus.lp describes.

A fact is written as the text of its arguments, and only when a rule first reads its predicate. With
eat(agent: Emma) as the only training example, these are some of them:

    child/3           addr(0),"agent",addr(1)
    seen/2            addr(0),"eat"      addr(1),"Emma"
    observed/2        0,1                                   template 0 occurs once,
    train_member/2    0,addr(0)          0,addr(1)          and has these addresses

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
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

from logic.corpus.example import Example, siblings
from logic.solver.program import Facts
from logic.solver.statement import Predicate
from logic.solver.terms import quote
from logic.theory.encoding import Encoding, Template
from logic.theory.sites import NODE, SITE_KINDS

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
        **_of_families(encoding),
        **_of_examples(encoding),
        **_of_sites(encoding),
    }
    one_at_a_time = threading.Lock()  # threads that write at once only fight over the interpreter

    def written(write: Callable[[], Iterable[str]]) -> list[str]:
        with one_at_a_time:
            return list(write())

    return {_predicate(name): partial(written, write) for name, write in writers.items()}


def _of_addresses(encoding: Encoding) -> _Writers:
    term, quoted = encoding.address_term, encoding.quote

    def subtypes() -> Iterator[str]:
        for label in sorted({edge.label for edge in encoding.edges}):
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
        for corpus, passed_over in ((train, set()), (test, trained)):
            for (word, category), count in corpus.categories.items():
                if category and word not in passed_over:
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

    def with_counts(pairs: Mapping[tuple[str, str], int]) -> list[str]:
        return [f"{term[path]},{quoted(word)},{count}" for (path, word), count in pairs.items()]

    return {
        "seen/2": lambda: written(train),
        "tested/2": lambda: written(test),
        "seen_count/3": lambda: with_counts(train),
        "tested_count/3": lambda: with_counts(test),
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
        "observed/2": lambda: _counts(sorted(encoding.template_counts.items())),
        "test_template/1": lambda: (str(number[template]) for template in test),
        "train_member/2": lambda: members(train),
        "test_member/2": lambda: members(test),
        "repeats/3": repeats,
    }


def _of_families(encoding: Encoding) -> _Writers:
    def parents() -> Iterator[str]:
        for family, (parent, *_) in enumerate(encoding.families):
            yield f"{family},{encoding.terms[parent]}"

    def children() -> Iterator[str]:
        for family, (_, *addresses) in enumerate(encoding.families):
            yield from (f"{family},{encoding.terms[child]}" for child in addresses)

    def of_test_templates() -> Iterator[str]:
        for template in encoding.test.templates:
            number = encoding.template_number[template]
            yield from (f"{number},{family}" for family in encoding.template_families[number])

    return {
        "family/2": parents,
        "family_child/2": children,
        "family_count/2": lambda: _counts(encoding.family_counts.items()),
        "test_family/2": of_test_templates,
    }


def _of_examples(encoding: Encoding) -> _Writers:
    test, training = encoding.test_examples, encoding.train_examples
    nodes = encoding.sites_of((NODE,))
    term, quoted = encoding.address_term, encoding.quote

    def templates(examples: Iterable[Example]) -> Iterator[str]:
        number = encoding.template_number
        return (f"{example.line},{number[example.shape.template]}" for example in examples)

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
        named = [(str(example.line), example) for example in test]
        named += [(f"train({example.line})", example) for example in training()]
        for name, example in named:
            for path, copy, word in siblings(example.positions()):
                yield f"{name},{term[path]},{copy},{quoted(word)}"

    return {
        "template/2": lambda: templates(test),
        "position/3": lambda: positions(test),
        "sentence/2": lambda: sentences(test),
        "type/2": lambda: (f"{example.line},{quoted(example.type)}" for example in test),
        "has_node/2": lambda: nodes.by_line(test),
        "train_template/2": lambda: templates(training()),
        "train_position/3": lambda: positions(training()),
        "train_sentence/2": lambda: sentences(training()),
        "train_has_node/2": lambda: nodes.by_line(training()),
        "sibling/4": sibling_positions,
    }


def _of_sites(encoding: Encoding) -> _Writers:
    """under/4, beside/6, node/3 and the like, which the table of each kind of site writes."""

    def written(predicate: Predicate) -> list[str]:
        table = encoding.sites[SITE_KINDS[predicate]]
        return table.facts(predicate, table.numbers)

    return {str(predicate): partial(written, predicate) for predicate in SITE_KINDS}


def _counts(counted: Iterable[tuple[int, int]]) -> list[str]:
    return [f"{number},{count}" for number, count in counted]


def _predicate(name_and_arity: str) -> Predicate:
    name, arity = name_and_arity.split("/")
    return Predicate(name, int(arity))
