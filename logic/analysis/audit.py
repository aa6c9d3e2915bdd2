"""An audit of a split: what its test set shares with training, and what hangs on single rows.

It lists test examples that training has too (*leaks*), or whose tree (*form*) or sentence it has;
repeated rows; test words that training lacks; and *single witnesses*. Such a witness is a *pair*, a
word at an address in the tree, that training has just once. A *primitive* is a row with a bare
word. No collapse plays a part: rows are compared as they are.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal, NamedTuple, TypeVar

from logic.analysis.overlap import RowKey, form_keys, row_keys, twins, without_constants
from logic.corpus import Corpus, Example
from logic.presentation import Table, Tabular, listed, place
from logic.theory.corpora import Corpora

T = TypeVar("T")
#: Makes a table with this title of these findings.
Tabulate = Callable[[str, Sequence[T]], Table]
SetName = Literal["test", "train"]


class Match(NamedTuple):
    """A test example, and the first training row that has its sentence, its form or both."""

    line: int
    train_line: int
    shared: Literal["both", "form", "sentence"]
    sentence: str


class Duplicate(NamedTuple):
    """Examples of one corpus with the same sentence and the same form."""

    corpus: SetName
    lines: tuple[int, ...]
    sentence: str


class UnseenWord(NamedTuple):
    """A test word that no training sentence has."""

    word: str
    test_examples: int
    #: Whether training has it as a primitive.
    primitive: bool


class SingleWitness(NamedTuple):
    """A pair that training has once, with the test examples that have the pair, and its word."""

    address: str
    word: str
    train_line: int
    test_examples_with_pair: int
    test_examples_with_word: int


@dataclass(frozen=True, repr=False)
class Audit(Tabular):
    """The findings, each list with the weightiest first. Forms are compared as trees.

    A test example is in at most one of the first three lists: the first that applies.
    """

    #: Test examples that are training rows too. Only these are contamination.
    leaks: Sequence[Match]
    #: Test examples whose form training has with another sentence, such as a paraphrase.
    recurring_forms: Sequence[Match]
    #: Test examples whose sentence training has with another form.
    recurring_sentences: Sequence[Match]
    duplicates: Sequence[Duplicate]
    unseen_words: Sequence[UnseenWord]
    single_witnesses: Sequence[SingleWitness]
    #: How many test examples have a training row's form, if constants are disregarded.
    template_overlap: int
    #: How many test examples have some unseen word, and how many have some such pair.
    with_unseen_word: int
    with_single_witness: int
    #: Both corpora, by which tables name a row's file and its line there.
    corpora: dict[SetName, Corpus] = field(compare=False)

    def repeated_rows(self, corpus: str) -> int:
        """The examples of "test" or "train" that repeat an earlier one."""
        groups = [duplicate for duplicate in self.duplicates if duplicate.corpus == corpus]
        return sum(len(group.lines) - 1 for group in groups)

    def tables(self, shown: int = 10) -> list[Table]:
        """One for each kind of finding, with its first rows."""

        def table(title: str, findings: Sequence[T], tabulate: Tabulate[T]) -> Table:
            first = findings[:shown]
            return tabulate(f"{title}: {len(first):,} of {len(findings):,}", first)

        return [
            table("Leaks: test examples that are training rows too", self.leaks, self._matches),
            table("Forms that recur with another sentence", self.recurring_forms, self._matches),
            table("Sentences with another form", self.recurring_sentences, self._matches),
            table("Duplicates", self.duplicates, self._duplicates),
            table("Unseen words", self.unseen_words, self._unseen_words),
            table("Pairs with a single witness", self.single_witnesses, self._single_witnesses),
        ]

    def records(self) -> list[dict[str, Any]]:
        """One for each finding, and for each line of a duplicate. What does not apply is None."""
        names = {"both": "leak", "form": "recurring form", "sentence": "recurring sentence"}
        matches = chain(self.leaks, self.recurring_forms, self.recurring_sentences)
        records = [{"finding": names[match.shared], **match._asdict()} for match in matches]
        for corpus, lines, sentence in self.duplicates:
            key = "line" if corpus == "test" else "train_line"
            duplicate = {"finding": "duplicate", "first_line": lines[0], "sentence": sentence}
            records += [duplicate | {key: line} for line in lines]
        for word, count, primitive in self.unseen_words:
            unseen = {"word": word, "test_examples_with_word": count, "primitive": primitive}
            records.append({"finding": "unseen word", **unseen})
        for witness in self.single_witnesses:
            records.append({"finding": "single witness", **witness._asdict()})
        keys = ["finding", *Match._fields, "first_line", *SingleWitness._fields, "primitive"]
        return [dict.fromkeys(keys) | record for record in records]

    def to_json(self) -> dict[str, Any]:
        return {
            name: value if isinstance(value, int) else [row._asdict() for row in value]
            for name, value in vars(self).items()
            if name != "corpora"
        }

    def _matches(self, title: str, matches: Sequence[Match]) -> Table:
        rows = [
            (self._row("test", line), self._row("train", train_line), sentence)
            for line, train_line, _, sentence in matches
        ]
        return Table(title, ["test line", "training line", "example"], rows, left=3)

    def _duplicates(self, title: str, duplicates: Sequence[Duplicate]) -> Table:
        rows = [
            (corpus, listed([self._row(corpus, line) for line in lines], ", "), sentence)
            for corpus, lines, sentence in duplicates
        ]
        return Table(title, ["set", "lines", "example"], rows, left=3)

    def _unseen_words(self, title: str, words: Sequence[UnseenWord]) -> Table:
        rows = [
            (word, "only as a primitive" if is_primitive else "never", count)
            for word, count, is_primitive in words
        ]
        return Table(title, ["word", "in training", "test examples"], rows, left=2)

    def _single_witnesses(self, title: str, witnesses: Sequence[SingleWitness]) -> Table:
        header = ["word", "address", "training line", "tests with the pair", "with the word"]
        rows = [
            (word, place(address), self._row("train", line), with_pair, with_word)
            for address, word, line, with_pair, with_word in witnesses
        ]
        return Table(title, header, rows, left=3)

    def _row(self, name: SetName, line: int) -> str:
        return self.corpora[name].row_name(line)


def audit(corpora: Corpora) -> Audit:
    """Audit a training set and its test set."""
    train, test = corpora.training.examples, corpora.test.examples
    theory = corpora.theory().extended("queries/audit.lp")
    unseen = {word for (word,) in theory.terms("unseen_word", 1)}
    seen_once = set(theory.rows("single_witness", 2))  # as (address, word)

    # For each test example, its pairs that training has once.
    rare_pairs = [seen_once.intersection(example.positions()) for example in test]
    # How many test examples have each word, and each such pair.
    with_word = Counter(chain.from_iterable(set(example.words) for example in test))
    with_pair = Counter(chain.from_iterable(rare_pairs))
    # A word that has a category and is in no training sentence was given by a primitive.
    known = {word for word, _ in corpora.train.categories}
    words = [UnseenWord(word, with_word[word], word in known) for word in sorted(unseen)]
    witnesses = [
        SingleWitness(address, word, example.line, with_pair[address, word], with_word[word])
        for example in train
        for address, word in sorted(seen_once.intersection(example.positions()))
    ]
    keys = row_keys([*train, *test])
    train_keys, test_keys = keys[: len(train)], keys[len(train) :]
    matches = _matches(train, train_keys, test, test_keys)
    return Audit(
        leaks=[match for match in matches if match.shared == "both"],
        recurring_forms=[match for match in matches if match.shared == "form"],
        recurring_sentences=[match for match in matches if match.shared == "sentence"],
        duplicates=_duplicates("test", test, test_keys) + _duplicates("train", train, train_keys),
        unseen_words=sorted(words, key=lambda word: -word.test_examples),
        single_witnesses=sorted(witnesses, key=_examples_at_stake, reverse=True),
        template_overlap=_template_overlap(train, test),
        with_unseen_word=sum(not unseen.isdisjoint(example.words) for example in test),
        with_single_witness=sum(1 for pairs in rare_pairs if pairs),
        corpora={"train": corpora.training, "test": corpora.test},
    )


def _examples_at_stake(witness: SingleWitness) -> tuple[int, int]:
    return witness.test_examples_with_pair, witness.test_examples_with_word


def _matches(
    train: Sequence[Example],
    train_keys: Sequence[RowKey],
    test: Sequence[Example],
    test_keys: Sequence[RowKey],
) -> list[Match]:
    """For each test example that shares anything with training, the most that it shares."""
    line_of_form: dict[Hashable, int] = {}
    line_of_sentence: dict[str, int] = {}
    for example, key in zip(train, train_keys, strict=True):
        line_of_form.setdefault(key.form, example.line)
        line_of_sentence.setdefault(key.sentence, example.line)

    matches = []
    twin_indices = twins(test_keys, train_keys)
    for example, key, twin in zip(test, test_keys, twin_indices, strict=True):
        line, text = example.line, example.sentence or example.form
        if twin is not None:
            matches.append(Match(line, train[twin].line, "both", text))
        elif key.form in line_of_form:
            matches.append(Match(line, line_of_form[key.form], "form", text))
        elif key.sentence and key.sentence in line_of_sentence:
            matches.append(Match(line, line_of_sentence[key.sentence], "sentence", text))
    return matches


def _duplicates(
    name: SetName, examples: Sequence[Example], keys: Sequence[RowKey]
) -> list[Duplicate]:
    """The groups of equal rows in one corpus, the largest first."""
    groups = defaultdict(list)
    for example, key in zip(examples, keys, strict=True):
        groups[key].append(example)
    repeated = sorted((group for group in groups.values() if len(group) > 1), key=len, reverse=True)
    return [
        Duplicate(name, tuple(row.line for row in group), group[0].sentence or group[0].form)
        for group in repeated
    ]


def _template_overlap(train: Sequence[Example], test: Sequence[Example]) -> int:
    """How many test examples have a training row's form, apart from names and numbers."""
    keys = form_keys([without_constants(example) for example in chain(train, test)])
    trained = set(keys[: len(train)])
    return sum(key in trained for key in keys[len(train) :])
