"""The training examples that speak for a position, or show where its word was seen instead.

A *position* is a word at an address (a path of labels) in a test example, and a *pair* is the same
without regard to any example. A *witness* is a training pair with a row to quote for it. A
*template* is a tree's addresses, and a *primitive* is a row with a bare word.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from logic.analysis.explain.result import QuotedRow, Witness
from logic.corpus import Corpus, Example
from logic.corpus.in_words import address_in_words
from logic.theory.encoding import Template

#: The witnesses that an explanation keeps for each position.
MOST_WITNESSES = 3


class SeenPair(NamedTuple):
    """A word at an address in training, and how often it occurs there."""

    address: str
    word: str
    occurrences: int


class TrainingIndex:
    """Where training has each word, pair and template.

    Of the examples that have a pair or a template, the one with the fewest words is quoted.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._example_with_pair: dict[tuple[str, str], Example] = {}
        self._example_with_template: dict[Template, Example] = {}
        smallest_first = sorted(corpus.examples, key=lambda row: (len(row.words), row.line))
        for example in smallest_first:
            self._example_with_template.setdefault(example.shape.template, example)
            for pair in example.positions():
                self._example_with_pair.setdefault(pair, example)

        self._pairs_of_word: dict[str, list[SeenPair]] = defaultdict(list)
        for (address, word), count in corpus.inventory.pairs.items():
            self._pairs_of_word[word].append(SeenPair(address, word, count))
        for pairs in self._pairs_of_word.values():
            pairs.sort(key=_commonest_first)
        self._witnesses_of_word: dict[str, tuple[Witness, ...]] = {}

        known_words = {word for word, _ in corpus.inventory.categories}
        #: The words that occur as primitives, and in no sentence.
        self.primitives = known_words - self._pairs_of_word.keys()

    def pairs_of(self, word: str) -> list[SeenPair]:
        """Each address at which training has the word, the commonest first."""
        return self._pairs_of_word.get(word, [])

    def witnesses(self, pairs: Iterable[SeenPair]) -> tuple[Witness, ...]:
        """The pairs, each with an example to quote."""
        witnesses = []
        for address, word, count in pairs:
            example = self._example_with_pair[address, word]
            words = address_in_words(example, address, word)
            witnesses.append(Witness(address, word, count, self.row(example), words))
        return tuple(witnesses)

    def witnesses_of(self, word: str) -> tuple[Witness, ...]:
        """A witness for each of `pairs_of(word)`."""
        if word not in self._witnesses_of_word:
            self._witnesses_of_word[word] = self.witnesses(self.pairs_of(word))
        return self._witnesses_of_word[word]

    def example_with(self, template: Template) -> Example:
        return self._example_with_template[template]

    def row(self, example: Example) -> QuotedRow:
        """A training example as it is quoted."""
        file, line = self._corpus.locate(example.line)
        return QuotedRow(file, line, example.sentence or example.form)


class Evidence:
    """The training pairs that speak for one kind of word in one class, ranked for quoting.

    For *cake* at `agent`, that very pair comes first. Then come *cake* at other addresses, other
    words at `agent`, and the rest. Within each group, the commonest comes first.
    """

    def __init__(self, pairs: Iterable[SeenPair], counts: Counter[tuple[str, str]]) -> None:
        """`counts` has the occurrences of every (address, word) in training."""
        self._pairs = sorted(pairs, key=_commonest_first)
        self._counts = counts
        self._with_word: dict[str, list[SeenPair]] = defaultdict(list)
        self._with_address: dict[str, list[SeenPair]] = defaultdict(list)
        for pair in self._pairs:
            self._with_address[pair.address].append(pair)
            self._with_word[pair.word].append(pair)

    @property
    def distinct_pairs(self) -> int:
        return len(self._pairs)

    def first_few(self, address: str, word: str) -> list[SeenPair]:
        """The pairs to quote for a position."""
        ranked = (pair for group in self._groups(address, word) for pair in group[:MOST_WITNESSES])
        return list(dict.fromkeys(ranked))[:MOST_WITNESSES]

    def best(self, address: str, word: str) -> SeenPair | None:
        """The first of `first_few`, if there is one."""
        return next((group[0] for group in self._groups(address, word) if group), None)

    def _groups(self, address: str, word: str) -> list[Sequence[SeenPair]]:
        count = self._counts[address, word]
        return [
            [SeenPair(address, word, count)] if count else [],
            self._with_word.get(word, ()),
            self._with_address.get(address, ()),
            self._pairs,
        ]


def _commonest_first(pair: SeenPair) -> tuple[int, SeenPair]:
    return -pair.occurrences, pair
