"""What two rows can share: a sentence, a form, both, or a form apart from its constants.

A *form* is a row's tree, however it was written. A row's *twin* has the same sentence and the same
form, and a *leak* is a test example with a twin in training. *Marks* are what a form says beyond
its words, such as the `*` of a definite noun, or which variable a variable is.

The audit, `coverage`, `repair` and `split` all use these keys, so they agree on what a leak is.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from logic.corpus import Example, tree_key
from logic.corpus.example import VARIABLE
from logic.corpus.inventory import sentence_hash, sentence_key
from logic.errors import CorpusError
from logic.theory.corpora import Corpora

#: The categories that the notations give to names and literals.
CONSTANTS = frozenset({"constant", "entity", "name", "string", "number", "date", "time", "value"})
_ANY_CONSTANT = "<constant>"


class RowKey(NamedTuple):
    """Equal for two rows that have the same sentence and the same form."""

    #: Empty if the row has no sentence.
    sentence: str
    form: Hashable


def row_keys(examples: Sequence[Example]) -> list[RowKey]:
    """A key for each example. Keys from different calls cannot be compared."""
    sentences = [sentence_key(example.sentence) for example in examples]
    return [RowKey(*key) for key in zip(sentences, form_keys(examples), strict=True)]


def form_keys(examples: Sequence[Example]) -> list[Hashable]:
    """For each example, a key that it shares with just those that have the same tree."""
    # Building a tree is slow. If no other example has the same words, those serve as the key.
    bags = [tuple(sorted(example.words)) for example in examples]
    examples_with = Counter(bags)
    tree_keys: dict[Hashable, Hashable] = {}  # by how a form is written, so each is built once
    keys: list[Hashable] = []
    for example, bag in zip(examples, bags, strict=True):
        if examples_with[bag] == 1:
            keys.append(bag)
            continue
        as_written = example.shape, example.words, example.marks, example.attributes
        if as_written not in tree_keys:
            tree_keys[as_written] = tree_key(example)
        keys.append(tree_keys[as_written])
    return keys


def without_constants(example: Example) -> Example:
    """The example with one word for all its constants, and no marks but those of its variables."""
    tagged = zip(example.words, example.categories, strict=True)
    words = [_ANY_CONSTANT if category in CONSTANTS else word for word, category in tagged]
    marked = zip(example.words, example.marks or [""] * len(words), strict=True)
    marks = [mark if word == VARIABLE else "" for word, mark in marked]
    return example._replace(words=tuple(words), marks=tuple(marks))


def twins(keys: Sequence[RowKey], others: Sequence[RowKey]) -> list[int | None]:
    """For each row, the index of one of the others that is its twin, if any.

    Where either of two rows has no sentence, their forms alone decide. A twin with the very
    sentence is preferred to one with none, and otherwise the first.
    """
    by_row: dict[RowKey, int] = {}
    by_form: dict[Hashable, int] = {}
    for index, key in enumerate(others):
        by_row.setdefault(key, index)
        by_form.setdefault(key.form, index)

    def twin(key: RowKey) -> int | None:
        if not key.sentence:
            return by_form.get(key.form)
        return by_row.get(key, by_row.get(RowKey("", key.form)))

    return [twin(key) for key in keys]


def are_among(examples: Sequence[Example], others: Sequence[Example]) -> list[bool]:
    """For each example, whether one of the others has its sentence and its form."""
    keys = row_keys([*examples, *others])
    return [twin is not None for twin in twins(keys[: len(examples)], keys[len(examples) :])]


def count_leaks(corpora: Corpora) -> int | None:
    """How many test examples are training rows too. None if training cannot be read again.

    That is so if it was streamed from a pipe. Of a file, only rows with a test sentence are parsed.
    """
    if "leaks" not in corpora.remembered:
        corpora.remembered["leaks"] = _count_leaks(corpora)
    leaks: int | None = corpora.remembered["leaks"]
    return leaks


def _count_leaks(corpora: Corpora) -> int | None:
    train = corpora.train  # its counts, and no rows
    # A twin in training would have put the example's shape of tree (its template), and each word at
    # its place there (a pair), among those counts. That rules out most examples unread.
    suspects = [
        example
        for example in corpora.test.examples
        if example.shape.template in train.templates
        and all(pair in train.pairs for pair in example.positions())
    ]
    if not suspects:
        return 0
    sentences = {sentence_key(example.sentence) for example in suspects}

    # The counts may include a hash of each sentence, which can rule out the rest.
    if train.sentence_hashes and "" not in sentences:
        # A training row without a sentence may be the twin of any example.
        hashes = {sentence_hash(""), *(sentence_hash(example.sentence) for example in suspects)}
        if hashes.isdisjoint(train.sentence_hashes):
            return 0

    def may_be_a_twin(sentence: str) -> bool:
        key = sentence_key(sentence)
        either_has_none = not key or "" in sentences
        return key in sentences or either_has_none

    try:
        rows = list(corpora.training_trees(may_be_a_twin))
    except CorpusError:  # `coverage` needs no second reading, and must not fail for this count
        return None
    return sum(are_among(suspects, rows)) if rows else 0
