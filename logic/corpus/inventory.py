"""What is distinct in a corpus, with counts. It is all that the rules need of a training set.

An example is a tree. An address is the labels on the way from its root, such as `theme.nmod_on`,
and a position is a word at an address. A template is all the addresses of one example. A primitive
is a row with one bare word, which gives that word's category and is no example.

>>> from logic.corpus import parse_form
>>> inventory = Inventory.of([parse_form("nap ( agent = Bo )"), parse_form("nap ( agent = Al )")])
>>> inventory.templates
Counter({('', 'agent'): 2})
>>> inventory.pairs
Counter({('', 'nap'): 2, ('agent', 'Bo'): 1, ('agent', 'Al'): 1})
"""

from __future__ import annotations

from array import array
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain, compress
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from logic.corpus.notations import properties
from logic.errors import CorpusError

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from logic.corpus.example import Attributes, Example, Shape

#: The notation of JSON trees and of examples made in Python. Their labels may be anyone's.
NEUTRAL = "json"


class Skipped(NamedTuple):
    """A malformed row that was passed over. The line counts from the start of its file."""

    file: str
    line: int
    cause: str


class FileInfo(NamedTuple):
    """One file of a corpus. Its rows are its examples, its primitives and its skipped rows."""

    path: str
    sha256: str
    notation: str
    lines: int
    rows: int
    examples: int
    primitives: int
    #: The names of the columns, if a row was read as a header.
    header: tuple[str, ...] = ()


@dataclass(repr=False)
class Inventory:
    """Counts of templates, (address, word) pairs and (word, category) pairs. Inventories add up."""

    #: Examples by `Shape.template`.
    templates: Counter[tuple[str, ...]] = field(default_factory=Counter)
    #: Positions by (address, word).
    pairs: Counter[tuple[str, str]] = field(default_factory=Counter)
    #: Positions by (word, category). A word known only from a primitive has the count 0.
    categories: Counter[tuple[str, str]] = field(default_factory=Counter)
    #: (word, key, value) triples, such as a treebank's features.
    attributes: set[tuple[str, str, str]] = field(default_factory=set)
    examples: int = 0
    primitives: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    files: list[FileInfo] = field(default_factory=list)
    notation: str = NEUTRAL
    #: If the rows were streamed and not kept, the `sentence_hash` of each. It spares reading them
    #: again to learn that no test sentence is among them, which is a fifteenth of a run on COGS.
    sentence_hashes: array[int] = field(default_factory=lambda: array("I"), compare=False)

    @classmethod
    def of(cls, examples: Iterable[Example]) -> Inventory:
        """The inventory of some examples."""
        inventory = cls()
        rows = list(map(attrgetter("shape", "words", "categories", "attributes"), examples))
        if rows:
            inventory.count(*zip(*rows, strict=True))
        return inventory

    def count(
        self,
        shapes: Sequence[Shape],
        words: Sequence[tuple[str, ...]],
        categories: Sequence[tuple[str, ...]],
        attributes: Sequence[tuple[Attributes, ...]],
    ) -> None:
        """Add examples, given column by column.

        Counting whole columns runs in C, and takes two thirds as long as a loop over the examples.
        """
        flatten = chain.from_iterable
        all_words = list(flatten(words))
        self.examples += len(shapes)
        self.templates.update(map(attrgetter("template"), shapes))
        addresses = flatten(map(attrgetter("addresses"), shapes))
        self.pairs.update(zip(addresses, all_words, strict=True))
        self.categories.update(zip(all_words, flatten(categories), strict=True))
        # `compress` leaves out the words of the examples that have no attributes.
        described = set(zip(flatten(compress(words, attributes)), flatten(attributes), strict=True))
        self.attributes.update((word, *pair) for word, pairs in described for pair in pairs)

    def count_primitive(self, word: str, category: str) -> None:
        """Add a row that only gives a word's category."""
        self.primitives += 1
        self.categories.setdefault((word, category), 0)

    def merge(self, other: Inventory) -> None:
        """Add another inventory to this one, in place."""
        check_comparable(self, other)
        self.templates.update(other.templates)
        self.pairs.update(other.pairs)
        self.categories.update(other.categories)  # unlike +, this keeps counts of 0
        self.attributes |= other.attributes
        self.examples += other.examples
        self.primitives += other.primitives
        self.skipped += other.skipped
        self.sentence_hashes += other.sentence_hashes
        self.files += other.files
        if self.notation == NEUTRAL:
            self.notation = other.notation

    def __add__(self, other: Inventory) -> Inventory:
        total = Inventory()
        total.merge(self)
        total.merge(other)
        return total

    def __repr__(self) -> str:
        return (
            f"<Inventory of {self.examples:,} examples: "
            f"{len(self.templates):,} templates, {len(self.pairs):,} pairs>"
        )


def sentence_key(sentence: str) -> str:
    """Letter case and spacing do not make another sentence."""
    return "".join(sentence.casefold().split())


def sentence_hash(sentence: str) -> int:
    """A number that sentences with one key share, in every process."""
    return crc32(sentence_key(sentence).encode(errors="surrogatepass"))


def check_comparable(first: Inventory, second: Inventory) -> None:
    """Raise unless an address means the same in the notations of both inventories."""
    # Some notations, such as COGS and ReCOGS, give a tree the same addresses as another does.
    addressings = {
        properties(name).addresses_of or name for name in (first.notation, second.notation)
    }
    if len(addressings - {NEUTRAL}) > 1:
        raise CorpusError(
            f"{_described(first)} cannot be compared with {_described(second)}",
            hint="their addresses mean different things; "
            "if a notation was mistaken, name it with --format",
        )


def check_apart(train: Inventory, test: Inventory) -> None:
    """Raise if a test file is among the training files, under any name.

    One file may be tested against itself alone, since nobody does that by mistake.
    """
    if len(train.files) + len(test.files) <= 2:
        return
    trained = {file.sha256: file.path for file in train.files if file.examples}
    for file in test.files:
        if twin := trained.get(file.sha256):
            other_name = f", as {twin}" if twin != file.path else ""
            raise CorpusError(
                f"this test file is also a training file{other_name}",
                file=file.path,
                hint="name each file for one set only; does a glob match too much?",
            )


def _described(inventory: Inventory) -> str:
    name = inventory.files[0].path if inventory.files else "a corpus"
    return f"{name} (in {inventory.notation} notation)"
