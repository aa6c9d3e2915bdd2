"""An explanation as data, and in the words that the terminal, notebooks and the report share.

A *collapse* merges addresses (paths of labels) into *classes*, and words into *kinds*. Under it, an
example's *verdict* is "admissible" or the first *gate* that it fails. Each gate asks whether
training has one thing, and has a record here that words its failure:

    G1  the class of each address                        Position
    G2  the signature, or classes, of the tree's shape   Unsupported
    G3  each word's kind in its address's class          Position
    G4  each compound, or combination of words           NewCompound, NewArrangement

*Support* is how often training has the thing. A *template* is a tree's addresses, and a *primitive*
is a row with a bare word. Where labels are numbers, as in the address 1.2, `in_words` spells out
the words on the way.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from logic.presentation import Table, Tabular, listed, marked, place, times
from logic.theory.collapses import CONTROLS
from logic.theory.theory import Criteria
from logic.theory.verdicts import Gate, Verdict

#: A failure names this many of the places where its word was seen, if each comes with its words.
_MOST_PLACES_IN_WORDS = 3


def _at(address: str, in_words: str) -> str:
    """An address, and if it is numbered, the words on the way: `1.1 in answer(city(all))`."""
    return f"{place(address)} in {in_words}" if in_words else place(address)


@dataclass(frozen=True)
class QuotedRow:
    """A training example as it is quoted. The line counts from the start of its file."""

    file: str | None
    line: int
    #: The logical form, where the corpus has no sentences.
    sentence: str


@dataclass(frozen=True)
class Witness:
    """A training pair, how often it occurs, and the smallest example that has it."""

    address: str
    word: str
    count: int
    source: QuotedRow
    #: As for a `Position`, in that example.
    in_words: str = ""

    def __str__(self) -> str:
        return f"{self.word} at {_at(self.address, self.in_words)}"


@dataclass(frozen=True)
class Position:
    """One node of the example's tree, with what training says about it."""

    address: str
    word: str
    #: The index of the parent position, and the edge from it. The root has -1 and "".
    parent: int
    label: str
    #: None where the address or the word stands for itself.
    address_class: str | None
    word_class: str | None
    gate: Gate | None
    #: The occurrences in training that speak for it, and the distinct pairs among them.
    support: int
    pairs: int
    #: A few of these pairs: first those with its word, then those with its address.
    witnesses: tuple[Witness, ...]
    #: If it fails, the addresses at which training has its word, the most frequent first.
    elsewhere: tuple[Witness, ...]
    #: Whether training has its word as a primitive, and in no sentence.
    only_primitive: bool
    #: If its address is numbered, the words on the way to it, such as `answer(city(all))`.
    in_words: str = ""

    def __str__(self) -> str:
        return f"{self.word} at {_at(self.address, self.in_words)}"

    @property
    def evidence(self) -> str:
        """What was seen that speaks for the position."""
        if not self.support:
            return "an added rule admits it"
        what = f"words of kind {self.word_class} were seen" if self.word_class else "seen"
        return f"{what} {times(self.support)} {self._where}"

    @property
    def _where(self) -> str:
        if self.address_class is None:
            return f"at {place(self.address)}"
        return f"in class {self.address_class}"

    def failure(self, criteria: Criteria) -> str:
        """Why the position fails its gate."""
        if self.gate == "G1":
            if self.address_class is None:
                return "no training example has this address"
            return f"no training address is in its class, {self.address_class}"
        if self.support:
            return f"{self.evidence}, fewer than the {criteria.min_support:,} demanded"
        if self.only_primitive:
            story = f"{self.word} was seen only as a primitive"
        elif self.elsewhere:
            story = f"{self.word} was seen only at {self._places_elsewhere}"
        else:
            story = f"{self.word} never occurs in training"
        if self.word_class:
            return f"no word of kind {self.word_class} was seen {self._where}; {story}"
        return f"{story}, never {self._where}" if self.elsewhere else story

    @property
    def _places_elsewhere(self) -> str:
        places = [
            f"{_at(witness.address, witness.in_words)} ({times(witness.count)})"
            for witness in self.elsewhere
        ]
        unnamed = len(places) - _MOST_PLACES_IN_WORDS
        if unnamed > 1 and any(witness.in_words for witness in self.elsewhere):
            places[_MOST_PLACES_IN_WORDS:] = [f"{unnamed:,} more"]
        return listed(places)


@dataclass(frozen=True)
class ShapeDifference:
    """The classes or addresses that an example adds to an observed piece, and that it lacks."""

    extra: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.extra or self.missing)

    def describe(self, in_words: Mapping[str, str]) -> str:
        """Such as "adds theme, and lacks agent". `in_words` has the words of numbered addresses."""
        return ", and ".join(
            f"{verb} {listed([_at(name, in_words.get(name, '')) for name in names])}"
            for verb, names in (("adds", self.extra), ("lacks", self.missing))
            if names
        )

    def __str__(self) -> str:
        return self.describe({})


@dataclass(frozen=True)
class Nearest:
    """The observed template that differs from the example's in the fewest classes."""

    template: tuple[str, ...]
    count: int
    source: QuotedRow
    classes: ShapeDifference
    addresses: ShapeDifference
    #: The words on the way to each numbered address that the example lacks, as `source` has them.
    missing_in_words: Mapping[str, str]

    def describe(self, in_words: Mapping[str, str]) -> str:
        """How the example differs from it. `in_words` has the words of numbered addresses."""
        seen = f"seen {times(self.count)}"
        addresses = self.addresses.describe(in_words)
        if not (self.addresses or self.classes):
            return f"A template with these very addresses was {seen}."
        if not self.classes:
            return f"One with the same classes was {seen}. This example {addresses}."
        if not self.addresses:
            return f"The nearest was {seen}. This example {self.classes}."
        if self.classes == self.addresses:
            return f"The nearest was {seen}. This example {addresses}."
        return (
            f"The nearest was {seen}. In classes, this example {self.classes}. "
            f"In addresses, it {addresses}."
        )

    def __str__(self) -> str:
        return self.describe(self.missing_in_words)


@dataclass(frozen=True)
class Unsupported:
    """A signature for which the example fails gate G2."""

    #: With local signatures, the address whose children these are. Otherwise None.
    address: str | None
    #: The classes of the template, or of the children.
    classes: tuple[str, ...]
    support: int
    #: How they differ from the nearest in training. None if there is nothing to compare with.
    difference: ShapeDifference | None

    def failure(self, criteria: Criteria, in_words: Mapping[str, str]) -> str:
        """Why it fails. `in_words` has the words of the classes that are numbered addresses."""
        classes = listed(self.classes, last=", ")
        if self.address is None:
            what, nearest = f"the signature {{{classes}}}", "the nearest template"
        else:
            children = f"with the children {{{classes}}}" if classes else "without children"
            what, nearest = f"its class {children}", "the most similar children seen"
        if self.support:
            seen = times(self.support)
            return f"{what} was seen {seen}, fewer than the {criteria.min_support:,} demanded"
        if not self.difference:
            return f"{what} was never seen"
        return f"{what} was never seen; beside {nearest}, it {self.difference.describe(in_words)}"


@dataclass(frozen=True)
class Partners:
    """The words that training has next to one word of a compound, in the other word's place."""

    #: The commonest few, of `total`.
    words: tuple[str, ...]
    total: int

    def __str__(self) -> str:
        not_kept = [""] * (self.total - len(self.words))  # `listed` only counts these
        return listed([*self.words, *not_kept]) or "no word"


@dataclass(frozen=True)
class NewCompound:
    """Two words for which the example fails gate G4."""

    #: The compound file that sees it.
    name: str
    #: How the first word stands to the second: "over" or "beside".
    relation: str
    #: Their indices among the example's positions.
    positions: tuple[int, int]
    support: int
    #: What the first word was seen with instead, and what the second was.
    seen_with: tuple[Partners, Partners]

    def failure(self, positions: Sequence[Position], criteria: Criteria) -> str:
        first, second = (
            f"{position.word} ({position.word_class})" if position.word_class else position.word
            for position in (positions[index] for index in self.positions)
        )
        seen = "never seen together"
        if self.support:
            seen = f"seen together {times(self.support)}, not the {criteria.min_support:,} demanded"
        converse = "under" if self.relation == "over" else self.relation
        return (
            f"they were {seen} in these places; {first} was seen {self.relation} "
            f"{self.seen_with[0]}, and {second} {converse} {self.seen_with[1]}"
        )


@dataclass(frozen=True)
class NewArrangement:
    """A compound of one node for which the example fails gate G4, such as a new order of words."""

    #: The compound file that sees it, and the term that this file gives it.
    name: str
    term: str
    #: Indices among the example's positions: the node, and then the others that the file names.
    positions: tuple[int, ...]
    #: The indices of their tokens in the sentence.
    tokens: tuple[int, ...]
    #: The sentence with these tokens in square brackets, or "" if there are none.
    pointer: str
    support: int

    def failure(self, positions: Sequence[Position], criteria: Criteria) -> str:
        seen = "never seen"
        if self.support:
            seen = f"seen {times(self.support)}, fewer than the {criteria.min_support:,} demanded"
        others = [str(positions[index]) for index in self.positions[1:]]
        where = f"in “{self.pointer}”, " if self.pointer else ""
        company = f" with {listed(others)}" if others else ""
        return f"{where}it makes the {self.name} compound {self.term}{company}, which was {seen}"


class Reason(NamedTuple):
    """One failure in words: its gate, what fails, and why."""

    gate: Gate
    subject: str
    text: str


@dataclass(frozen=True)
class Explanation(Tabular):
    """Why one test example gets its verdict under one collapse."""

    line: int
    sentence: str
    type: str
    collapse: str
    #: Whether the collapse is too coarse on purpose.
    control: bool
    criteria: Criteria
    verdict: Verdict
    #: In preorder.
    positions: tuple[Position, ...]
    unsupported: tuple[Unsupported, ...]
    compounds: tuple[NewCompound, ...]
    arrangements: tuple[NewArrangement, ...]
    #: The least number of occurrences in training among the example's signatures.
    signature_support: int
    nearest: Nearest
    #: The verdict under each default collapse, with the same criteria.
    defaults: Mapping[str, Verdict]

    @property
    def admitted_by(self) -> str | None:
        """The first default collapse that admits the example."""
        admitting = (name for name, verdict in self.defaults.items() if verdict == "admissible")
        return next(admitting, None)

    @property
    def reasons(self) -> list[Reason]:
        """Every failure, by gate. A position that is repeated is named once."""
        criteria, positions = self.criteria, self.positions
        reasons = [
            Reason(position.gate, str(position), position.failure(criteria))
            for position in positions
            if position.gate
        ]
        in_words = self._addresses_in_words
        # Under `last`, the class called 1 is not the address 1, and has no words of its own.
        classes_are_addresses = not any(position.address_class for position in positions)
        for piece in self.unsupported:
            subject = "the template"
            if piece.address is not None:
                subject = _at(piece.address, in_words.get(piece.address, ""))
            text = piece.failure(criteria, in_words if classes_are_addresses else {})
            reasons.append(Reason("G2", subject, text))
        for compound in self.compounds:
            first, second = (positions[index] for index in compound.positions)
            subject = f"{first} {compound.relation} {second}"
            reasons.append(Reason("G4", subject, compound.failure(positions, criteria)))
        for arrangement in self.arrangements:
            subject = str(positions[arrangement.positions[0]])
            reasons.append(Reason("G4", subject, arrangement.failure(positions, criteria)))
        return sorted(dict.fromkeys(reasons), key=lambda reason: reason.gate)

    @property
    def comparison(self) -> str:
        """How the example differs from the nearest observed template."""
        return self.nearest.describe(self._addresses_in_words)

    @property
    def _addresses_in_words(self) -> dict[str, str]:
        """The words on the way to each numbered address of the example or the nearest template."""
        of_example = {position.address: position.in_words for position in self.positions}
        return {**self.nearest.missing_in_words, **of_example}

    @property
    def marks(self) -> list[Gate | None]:
        """For each position, the gate that it fails, alone or as one word of a compound."""
        in_compounds = {index for compound in self.compounds for index in compound.positions}
        in_compounds.update(index for new in self.arrangements for index in new.positions)
        return [
            position.gate or ("G4" if index in in_compounds else None)
            for index, position in enumerate(self.positions)
        ]

    @property
    def licensed(self) -> list[Position]:
        """The distinct positions that fail no gate."""
        passing = (position for position in self.positions if not position.gate)
        return list({(position.address, position.word): position for position in passing}.values())

    @property
    def headline(self) -> str:
        return f"{self.verdict} under {marked(self.collapse, self.control)}, with {self.criteria}"

    @property
    def remedy(self) -> str:
        """Which default collapse admits the example first."""
        if self.admitted_by is None:
            return "None of the default collapses admits it."
        if self.admitted_by in CONTROLS:
            return f"Only {self.admitted_by} admits it, a control that is too coarse on purpose."
        return f"{self.admitted_by} is the first of the default collapses that admits it."

    def tables(self) -> list[Table]:
        rows = [
            [
                _at(position.address, position.in_words),
                position.word,
                position.address_class or "",
                gate or "licensed",
                position.support,
            ]
            for position, gate in zip(self.positions, self.marks, strict=True)
        ]
        header = ["address", "word", "class", "status", "support"]
        title = " ".join([f"Line {self.line}:", self.sentence, f"({self.headline})"])
        tables = [Table(title, header, rows, left=4)]
        if reasons := self.reasons:
            tables.append(Table("Why it fails", ["gate", "where", "why"], reasons, left=3))
        names = [marked(name, name in CONTROLS) for name in self.defaults]
        return [*tables, Table(self.remedy, names, [list(self.defaults.values())], len(names))]

    def records(self) -> list[dict[str, Any]]:
        """One for each position, in preorder, with the gate that it fails."""
        keys = ("address", "word", "address_class", "word_class", "support")
        return [
            {"line": self.line, **{key: getattr(position, key) for key in keys}, "gate": gate}
            for position, gate in zip(self.positions, self.marks, strict=True)
        ]

    def to_json(self) -> dict[str, Any]:
        data = asdict(self)
        criteria = data.pop("criteria")
        return {
            **data,
            **criteria,
            "gates": list(dict.fromkeys(reason.gate for reason in self.reasons)),
            "reasons": [reason._asdict() for reason in self.reasons],
            "admitted_by": self.admitted_by,
        }
