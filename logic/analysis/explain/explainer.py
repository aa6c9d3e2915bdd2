"""What one theory derives, read back in the user's terms and matched with training examples.

An explanation says which parts of a test example fail which *gate*, and quotes the training rows
that license the rest. The collapse in use merges addresses (paths of labels) into *classes*, and
words into *kinds*. Then a *position*, which is a word at an address, fails G1 if training lacks its
class, and G3 if training lacks its *pair*: its kind in its class. A *piece* fails G2 if training
lacks its *signature*, or classes. A piece is the whole *template* (all the tree's addresses) or,
with local signatures, a *family* (one address and its children). G4 is in compounds.py.

Failures, and *support* (how often training has a part), come from the rules. Only what to quote is
chosen here.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from typing import NamedTuple, TypeVar

from logic.analysis.explain.compounds import NewCompounds
from logic.analysis.explain.nearest import Addresses, ObservedPieces
from logic.analysis.explain.result import (
    Explanation,
    Nearest,
    Position,
    ShapeDifference,
    Unsupported,
)
from logic.analysis.explain.training import Evidence, SeenPair, TrainingIndex
from logic.corpus import Example
from logic.corpus.in_words import address_in_words, in_words
from logic.presentation import place
from logic.solver.terms import Compound, Value
from logic.theory.encoding import Family, Template
from logic.theory.judgement import Judgement
from logic.theory.quotient import Pair, Part
from logic.theory.theory import Theory
from logic.theory.verdicts import Gate, Verdict

Item = TypeVar("Item")


class JudgedPiece(NamedTuple):
    """A template, or with local signatures one of its families, as gate G2 sees it."""

    #: The numbers of an address and then of its children. None for a whole template.
    family: Family | None
    support: int
    fails: bool


class _TemplateFindings(NamedTuple):
    """The part of an explanation that depends on the template alone."""

    unsupported: tuple[Unsupported, ...]
    least_support: int
    nearest: Nearest


class Explainer:
    """Explains any test example under one theory. It asks the solver only when it is made."""

    def __init__(self, theory: Theory, training: TrainingIndex) -> None:
        self.encoding = theory.encoding
        self.criteria = theory.criteria
        #: Finds training's pairs and rows, to quote them.
        self.training = training
        #: The rules' verdicts, and the gate that each failing part fails.
        self.judgement = judgement = Judgement(theory)
        #: The corpora's parts as the collapse sees them: classes, signatures and pairs.
        self.quotient = quotient = judgement.quotient
        #: The number of each address's class, by the address's number.
        self.class_numbers = quotient.maps.classes
        self.compounds = NewCompounds(judgement)
        self._collapse = theory.collapse
        self._maps = quotient.maps
        self._failures = judgement.failures
        pairs, signatures = quotient.pairs, quotient.signatures
        # `asked` gives those that the test set has. Only their support is fetched.
        self._pair_support = judgement.support(pairs, judgement.asked(pairs))
        self._signature_support = judgement.support(signatures, judgement.asked(signatures))

        self._words_of_kind: dict[int, list[str]] = defaultdict(list)
        for word, kind in self._maps.kinds.items():
            self._words_of_kind[kind].append(word)

        # Many examples ask the same, so each of these is worked out once.
        self.class_name = cache(self._name_class)
        self._kind_name = cache(self._name_kind)
        self._pairs_by_class = cache(self._group_pairs_by_class)
        self._evidence = cache(self._gather_evidence)
        self._template_findings = cache(self._examine_template)

    def explain(self, example: Example, defaults: Mapping[str, Verdict]) -> Explanation:
        """`defaults` has the example's verdict under each default collapse."""
        positions = tuple(self._position(example, index) for index in range(len(example.words)))
        findings = self._template_findings(example.shape.template)
        gates = [position.gate for position in positions]
        return Explanation(
            line=example.line,
            sentence=example.sentence,
            type=example.type,
            collapse=self._collapse.name,
            control=self._collapse.control,  # whether it is too coarse on purpose
            criteria=self.criteria,
            verdict=self.judgement.verdict(example),
            positions=positions,
            compounds=tuple(self.compounds.of(example, gates)),
            # The failing compounds of whole nodes, such as a new order of words.
            arrangements=tuple(self.compounds.arrangements_of(example)),
            unsupported=findings.unsupported,
            signature_support=findings.least_support,
            nearest=findings.nearest,
            defaults=defaults,
        )

    # Positions: gates G1 and G3.

    def gate(self, address: str, word: str) -> Gate | None:
        """The gate that a test position fails, by its class or else by its pair."""
        pair = Part("pair", self.quotient.pairs.at(address, word))
        return self.class_gate(address) or self._failures.get(pair)

    def class_gate(self, address: str) -> Gate | None:
        """The gate that the class of a test address fails."""
        return self._failures.get(Part("class", self._class(address)))

    def support(self, address: str, word: str) -> int:
        """The occurrences in training that speak for a test position."""
        return self._pair_support.get(self.quotient.pairs.at(address, word), 0)

    def evidence(self, address: str, word: str) -> Evidence:
        """The pairs in training that speak for a test position."""
        return self._evidence(self.quotient.pairs.at(address, word))

    def address_class(self, address: str) -> str | None:
        """The name of an address's class, or None if the address stands for itself."""
        class_ = self._class(address)
        # An address that is merged with nothing has its own clingo term as its class.
        is_itself = self._maps.class_texts[class_] == str(self.encoding.address(address))
        return None if is_itself else self.class_name(class_)

    def word_class(self, word: str) -> str | None:
        """The name of a word's kind, or None if the word stands for itself."""
        kind = self._maps.kinds[word]
        # A word that is merged with nothing has the kind `word(W)`.
        is_itself = self._maps.kind_texts[kind] == f"word({self.encoding.quote(word)})"
        return None if is_itself else self._kind_name(kind)

    def _position(self, example: Example, index: int) -> Position:
        address, word = example.shape.addresses[index], example.words[index]
        gate, evidence = self.gate(address, word), self.evidence(address, word)
        return Position(
            address=address,
            word=word,
            parent=example.shape.parents[index],
            label=example.shape.labels[index],
            address_class=self.address_class(address),
            word_class=self.word_class(word),
            gate=gate,
            support=self.support(address, word),
            pairs=evidence.distinct_pairs,
            witnesses=self.training.witnesses(evidence.first_few(address, word)),
            elsewhere=self.training.witnesses_of(word) if gate else (),
            only_primitive=word in self.training.primitives,  # seen only as a bare word
            in_words=in_words(example, [index]),
        )

    def _class(self, address: str) -> int:
        return self.class_numbers[self.encoding.address_number[address]]

    def _gather_evidence(self, pair: Pair) -> Evidence:
        class_, kind = pair
        # Under ordered criteria, a word seen in a class also speaks for the classes after it.
        classes = self.quotient.classes.leading_to([class_]) if self.criteria.ordered else {class_}
        pairs_in = self._pairs_by_class(kind)
        pairs = (seen for source in classes for seen in pairs_in.get(source, ()))
        return Evidence(pairs, self.encoding.train.pairs)

    def _group_pairs_by_class(self, kind: int) -> dict[int, list[SeenPair]]:
        """The training pairs whose word is of this kind, by the class of their address."""
        pairs = defaultdict(list)
        for word in self._words_of_kind[kind]:
            for pair in self.training.pairs_of(word):
                pairs[self._class(pair.address)].append(pair)
        return pairs

    # Templates and families: gate G2.

    def pieces(self, template: Template) -> list[JudgedPiece]:
        """What has a signature in a test template: all of it, or each of its families."""
        pieces = self.quotient.signatures.pieces  # tables that know each piece by its number
        is_local = self.criteria.signature == "local"
        return [
            JudgedPiece(
                family=self.encoding.families[number] if is_local else None,
                support=self._signature_support.get(pieces.signature[number], 0),
                fails=Part("signature", pieces.signature[number]) in self._failures,
            )
            for number in pieces.of_template[self.encoding.template_number[template]]
        ]

    @cached_property
    def templates(self) -> ObservedPieces:
        """The templates of the training set."""
        counts = self.encoding.train.templates
        return self._observed({self.numbered(template): counts[template] for template in counts})

    @cached_property
    def families(self) -> dict[int, ObservedPieces]:
        """The children in each family of the training set, by the class of their parent."""
        counts: dict[int, Counter[Addresses]] = defaultdict(Counter)
        for number, count in self.encoding.family_counts.items():
            parent, *children = self.encoding.families[number]
            counts[self.class_numbers[parent]][tuple(children)] += count
        observed = {class_: self._observed(children) for class_, children in counts.items()}
        return defaultdict(lambda: self._observed({}), observed)

    def numbered(self, template: Template) -> Addresses:
        """The numbers of a template's addresses."""
        return self.encoding.template_addresses[self.encoding.template_number[template]]

    def class_difference(self, piece: Addresses, observed: Addresses) -> ShapeDifference:
        """The classes that a test piece has beyond an observed one, and those that it lacks."""
        classes = self.templates.classes
        return _difference(classes(piece), classes(observed), self.class_name)

    def _observed(self, counts: Mapping[Addresses, int]) -> ObservedPieces:
        multiset = self.criteria.signature == "multiset"
        return ObservedPieces(counts, self.class_numbers, multiset=multiset)

    def _examine_template(self, template: Template) -> _TemplateFindings:
        pieces = self.pieces(template)
        return _TemplateFindings(
            tuple(self._unsupported(template, piece) for piece in pieces if piece.fails),
            min(piece.support for piece in pieces),
            self._nearest(template),
        )

    def _unsupported(self, template: Template, piece: JudgedPiece) -> Unsupported:
        """A piece that fails G2, and how it differs from the most similar one in training."""
        if piece.family:
            parent, *children = piece.family
            members = tuple(children)
            address = self.encoding.paths[parent]
            observed = self.families[self.class_numbers[parent]]
        else:
            members, address, observed = self.numbered(template), None, self.templates
        nearest = observed.nearest(members)
        classes = tuple(sorted(map(self.class_name, observed.classes(members))))
        difference = None if nearest is None else self.class_difference(members, nearest)
        return Unsupported(address, classes, piece.support, difference)

    def _nearest(self, template: Template) -> Nearest:
        """The most similar training template, with a row that has it and the differences."""
        numbers = self.templates.nearest(self.numbered(template))
        assert numbers is not None  # a training set is never empty
        observed = tuple(self.encoding.paths[number] for number in numbers)
        example = self.training.example_with(observed)
        addresses = _difference(set(template), set(observed), str)
        missing = {address: address_in_words(example, address) for address in addresses.missing}
        return Nearest(
            template=observed,
            count=self.encoding.train.templates[observed],
            source=self.training.row(example),
            classes=self.class_difference(self.numbered(template), numbers),
            addresses=addresses,
            missing_in_words={address: words for address, words in missing.items() if words},
        )

    # Names.

    def _name_class(self, class_: int) -> str:
        return _name(self.encoding.readable(self._maps.class_value(class_)))

    def _name_kind(self, kind: int) -> str:
        return _name(self.encoding.readable(self._maps.kind_value(kind)))


def _name(value: Value) -> str:
    """A class or a kind as it is shown: without quotes, and with dots between a tuple's parts."""
    if isinstance(value, Compound) and not value.name and value.arguments:
        return ".".join(map(_name, value.arguments))
    return place(str(value))


def _difference(
    in_example: Iterable[Item], in_training: Iterable[Item], name: Callable[[Item], str]
) -> ShapeDifference:
    example, training = Counter(in_example), Counter(in_training)
    return ShapeDifference(
        extra=tuple(sorted(map(name, (example - training).elements()))),
        missing=tuple(sorted(map(name, (training - example).elements()))),
    )
