"""An explanation as data, and in the words that the terminal, notebooks and the report share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from logic.presentation import Table, Tabular, listed, marked, place, times
from logic.theory.collapses import CONTROLS
from logic.theory.theory import Criteria
from logic.theory.verdicts import Gate, Verdict


@dataclass(frozen=True)
class Source:
    """A training example. The line counts from the start of its file."""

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
    source: Source

    def __str__(self) -> str:
        return f"{self.word} at {place(self.address)}"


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
    #: The first few of these pairs, by: having its word, having its address, being frequent.
    witnesses: tuple[Witness, ...]
    #: If it fails, the addresses at which training has its word, the most frequent first.
    elsewhere: tuple[Witness, ...]
    #: Whether training has its word as a primitive alone.
    only_primitive: bool

    def __str__(self) -> str:
        return f"{self.word} at {place(self.address)}"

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
            places = [f"{place(w.address)} ({times(w.count)})" for w in self.elsewhere]
            story = f"{self.word} was seen only at {listed(places)}"
        else:
            story = f"{self.word} never occurs in training"
        if self.word_class:
            return f"no word of kind {self.word_class} was seen {self._where}; {story}"
        return f"{story}, never {self._where}" if self.elsewhere else story


@dataclass(frozen=True)
class Difference:
    """What the example has beyond a shape of the training set, and what it lacks of it."""

    extra: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.extra or self.missing)

    def __str__(self) -> str:
        sides = {"adds": self.extra, "lacks": self.missing}
        parts = (f"{verb} {listed(list(map(place, side)))}" for verb, side in sides.items() if side)
        return ", and ".join(parts)


@dataclass(frozen=True)
class Nearest:
    """The observed template with the fewest other classes, and then the fewest other addresses."""

    template: tuple[str, ...]
    count: int
    source: Source
    classes: Difference
    addresses: Difference

    def __str__(self) -> str:
        seen = f"seen {times(self.count)}"
        if not (self.addresses or self.classes):
            return f"A template with these very addresses was {seen}."
        if not self.classes:
            return f"One with the same classes was {seen}. This example {self.addresses}."
        if self.classes == self.addresses or not self.addresses:
            return f"The nearest was {seen}. This example {self.classes}."
        return (
            f"The nearest was {seen}. In classes, this example {self.classes}. "
            f"In addresses, it {self.addresses}."
        )


@dataclass(frozen=True)
class Unsupported:
    """A signature for which the example fails gate G2."""

    #: With local signatures, the address whose children these are. Otherwise None.
    address: str | None
    #: The classes of the template, or of the children.
    classes: tuple[str, ...]
    support: int
    #: How they differ from the nearest in training. None if there is nothing to compare with.
    difference: Difference | None

    def failure(self, criteria: Criteria) -> str:
        if self.address is None:
            what = f"the signature {{{listed(self.classes, last=', ')}}}"
        elif self.classes:
            what = f"its class with the children {{{listed(self.classes, last=', ')}}}"
        else:
            what = "its class without children"
        if self.support:
            seen = times(self.support)
            return f"{what} was seen {seen}, fewer than the {criteria.min_support:,} demanded"
        other = "the nearest template" if self.address is None else "the most similar children seen"
        beside = f"; beside {other}, it {self.difference}" if self.difference else ""
        return f"{what} was never seen{beside}"


@dataclass(frozen=True)
class Company:
    """The words that training has next to one word of a compound, in the other's place."""

    #: The most frequent few, of `total`.
    words: tuple[str, ...]
    total: int

    def __str__(self) -> str:
        return listed([*self.words, *[""] * (self.total - len(self.words))]) or "no word"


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
    seen_with: tuple[Company, Company]

    def failure(self, positions: Sequence[Position], criteria: Criteria) -> str:
        one, other = (positions[index] for index in self.positions)
        first, second = (
            f"{p.word} ({p.word_class})" if p.word_class else p.word for p in (one, other)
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
    """One failure in words."""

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
        return next((name for name, v in self.defaults.items() if v == "admissible"), None)

    @property
    def reasons(self) -> list[Reason]:
        """Every failure, by gate. A position that is repeated is named once."""
        criteria = self.criteria
        found = [Reason(p.gate, str(p), p.failure(criteria)) for p in self.positions if p.gate]
        for piece in self.unsupported:
            subject = "the template" if piece.address is None else place(piece.address)
            found.append(Reason("G2", subject, piece.failure(criteria)))
        for compound in self.compounds:
            first, second = (self.positions[index] for index in compound.positions)
            subject = f"{first} {compound.relation} {second}"
            found.append(Reason("G4", subject, compound.failure(self.positions, criteria)))
        for new in self.arrangements:
            subject = str(self.positions[new.positions[0]])
            found.append(Reason("G4", subject, new.failure(self.positions, criteria)))
        return sorted(dict.fromkeys(found), key=lambda reason: reason.gate)

    @property
    def marks(self) -> list[Gate | None]:
        """For each position, the gate that it fails, alone or as one word of a compound."""
        paired = {index for compound in self.compounds for index in compound.positions}
        paired.update(index for new in self.arrangements for index in new.positions)
        return [p.gate or ("G4" if at in paired else None) for at, p in enumerate(self.positions)]

    @property
    def licensed(self) -> list[Position]:
        """The distinct positions that fail no gate."""
        return list({(p.address, p.word): p for p in self.positions if not p.gate}.values())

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
            [place(p.address), p.word, p.address_class or "", gate or "licensed", p.support]
            for p, gate in zip(self.positions, self.marks, strict=True)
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
