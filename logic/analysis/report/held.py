"""The test examples that a page holds, cut into numbered parts.

COGS's 21,000 test examples have about 11,000 distinct (address, word) pairs. The page stores each
pair once, and an example as the numbers of its pairs. That keeps it small enough to send.

An address is the path of labels to a word, such as "agent.nmod_in", and a template is all addresses
of one example. A witness is a training pair that the page quotes, and a source is a training row.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from random import Random
from typing import Generic, NamedTuple, TypeVar

from logic.analysis.explain.result import QuotedRow
from logic.analysis.explain.training import SeenPair, TrainingIndex
from logic.corpus import Example

#: A report holds a sample of a test set with more examples, or more distinct (address, word) pairs.
MOST_EXAMPLES, MOST_PAIRS = 25_000, 40_000
#: The page names so many of the addresses at which training has a word.
_MOST_ADDRESSES_SHOWN = 3

_Numbered = TypeVar("_Numbered", bound=Hashable)


class Numbering(dict[_Numbered, int], Generic[_Numbered]):
    """Distinct things with their numbers. Iterating gives them in the order of their numbers.

    >>> words = Numbering()
    >>> words.add("cat"), words.add("dog"), words.add("cat"), list(words)
    (0, 1, 0, ['cat', 'dog'])
    """

    def add(self, thing: _Numbered) -> int:
        """The thing's number. A new thing gets the next."""
        return self.setdefault(thing, len(self))


class Whereabouts(NamedTuple):
    """Where training has a word."""

    address_count: int
    #: The word at its commonest addresses, as numbers of witnesses.
    witnesses: list[int]


class QuotedWitness(NamedTuple):
    """A word at an address in training."""

    address: str
    word: str
    occurrences: int
    #: The number of a training example that has it.
    source: int


def sample(test: Sequence[Example], groupings: Iterable[Iterable[Hashable]]) -> list[int]:
    """The indices of the examples to hold: one of each group, and then others at random.

    A grouping names a group for every example, such as its type with its verdict under a collapse.
    """
    shuffled = list(range(len(test)))
    Random(0).shuffle(shuffled)
    held: set[int] = set()
    for grouping in groupings:
        group_of = list(grouping)
        # Each member takes the place of the one before, so a random one of each group remains.
        member_of_group = {group_of[index]: index for index in shuffled}
        held.update(member_of_group.values())
    pairs = {pair for index in held for pair in test[index].positions()}
    for index in shuffled:
        if len(held) >= MOST_EXAMPLES or len(pairs) >= MOST_PAIRS:
            break
        held.add(index)
        pairs.update(test[index].positions())
    return sorted(held)


class HeldExamples:
    """What some test examples are made of, and what training has of it, under no collapse."""

    def __init__(self, examples: Sequence[Example], training: TrainingIndex) -> None:
        self.examples = examples
        self._training = training
        self.pairs: Numbering[tuple[str, str]] = Numbering()
        self.templates: Numbering[tuple[str, ...]] = Numbering()
        self.addresses: Numbering[str] = Numbering()
        self.words: Numbering[str] = Numbering()
        #: The training pairs and the training examples that the page quotes. Findings add more.
        self.witnesses: Numbering[SeenPair] = Numbering()
        self.sources: Numbering[QuotedRow] = Numbering()

        #: For each example, the number of each position's pair, and the number of its template.
        self.pairs_of = [
            [self.pairs.add(pair) for pair in example.positions()] for example in examples
        ]
        self.template_of = [self.templates.add(example.shape.template) for example in examples]
        #: For each pair, the numbers of its address and its word.
        self.address_and_word = [
            (self.addresses.add(address), self.words.add(word)) for address, word in self.pairs
        ]
        #: For each word, where training has it.
        self.whereabouts = [self._whereabouts(word) for word in self.words]
        #: The numbers of the words that training has only as primitives, rows with a bare word.
        self.primitives = [
            number for word, number in self.words.items() if word in training.primitives
        ]

    def _whereabouts(self, word: str) -> Whereabouts:
        seen_pairs = self._training.pairs_of(word)
        commonest = seen_pairs[:_MOST_ADDRESSES_SHOWN]
        return Whereabouts(len(seen_pairs), [self.witnesses.add(pair) for pair in commonest])

    def quoted_witnesses(self) -> list[QuotedWitness]:
        """Each witness with a training example that has it. This adds those to `sources`."""
        return [
            QuotedWitness(
                witness.address, witness.word, witness.count, self.sources.add(witness.source)
            )
            for witness in self._training.witnesses(self.witnesses)
        ]
