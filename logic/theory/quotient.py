"""Two corpora as they look under a collapse, found by numbering and counting what is equal.

A collapse merges addresses (paths of labels) into *classes*, and words into *kinds*. What is then
left of an example is its *parts*, which are of four *sorts*. If `agent` and `theme` are the class
arg, and the kinds are noun and verb, then eat(agent: cat, theme: cake) has these:

    sort       parts                         their carrier
    class      root, arg                     the template: all the tree's addresses
    signature  {root, arg}                   the template
    pair       (root, verb), (arg, noun)     a word at its address, such as cat at agent
    compound   a noun as a verb's arg        a context: words that combine (see sites/)

A *carrier* is a number that no collapse changes and that many examples share. So the way from an
example to its parts has two steps, `carriers` and `carried_by`, and only the second is taken anew
for each collapse. `Encoding` numbers the carriers, and `Maps` the classes and kinds.

rules/quotient.lp defines all this, but counting is quicker in Python. `PartSort.facts` gives
exactly the atoms that quotient.lp derives for the parts in question, as
tests/logic/theory/test_quotient.py checks. Whether a part passes is not decided here.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from logic.corpus import Example
from logic.solver.statement import Predicate
from logic.theory.compounds import Compounds
from logic.theory.maps import Maps
from logic.theory.signatures import Signatures, signatures_of
from logic.theory.theory import Theory

Key = TypeVar("Key", bound=Hashable)
#: The numbers of a class and of a kind.
Pair = tuple[int, int]
#: For each predicate, a function that gives the arguments of its atoms as clingo text.
Atoms = dict[Predicate, Callable[[], list[str]]]


class Part(NamedTuple):
    """A part of any sort."""

    sort: str
    #: What tells it from the others of its sort.
    key: Any


class PartSort(ABC, Generic[Key]):
    """The parts of one sort. A part is known by its `Key`."""

    #: The name and the number of arguments of a part's term, such as pair(Class, Kind).
    name: str
    arity = 1

    @abstractmethod
    def carriers_of(self, example: Example) -> tuple[int, ...]:
        """The numbers of the carriers that a test example has."""

    @property
    @abstractmethod
    def carriers(self) -> Sequence[tuple[int, ...]]:
        """`carriers_of` each test example, in order."""

    @abstractmethod
    def carried_by(self, carriers: Iterable[int]) -> dict[int, Collection[Key]]:
        """The parts of each of these carriers."""

    @abstractmethod
    def arguments(self, part: Key) -> str:
        """The part's arguments, as clingo prints them."""

    @property
    @abstractmethod
    def trained(self) -> Mapping[Key, int]:
        """How often training has each part. It is complete for those that `carried_by` gave."""

    def facts(self, asked: Mapping[Key, str]) -> Atoms:
        """The atoms about some parts of the test set, each given with its `arguments`.

        asked_NAME lists these parts, trained_NAME those that training has, and trained_NAME_count
        says how often.
        """

        def trained() -> list[str]:
            return [arguments for part, arguments in asked.items() if part in self.trained]

        return {
            Predicate(f"asked_{self.name}", self.arity): lambda: list(asked.values()),
            Predicate(f"trained_{self.name}", self.arity): trained,
            Predicate(f"trained_{self.name}_count", self.arity + 1): lambda: self._counts(asked),
        }

    def _counts(self, parts: Iterable[Key]) -> list[str]:
        counts = self.trained
        return [f"{self.arguments(part)},{counts[part]}" for part in parts if part in counts]


class _TemplateSort(PartSort[int]):
    """Parts that an example's template carries."""

    def __init__(self, theory: Theory, maps: Maps) -> None:
        self._theory, self._encoding, self._maps = theory, theory.encoding, maps

    def carriers_of(self, example: Example) -> tuple[int, ...]:
        return (self._encoding.template_number[example.shape.template],)

    @property
    def carriers(self) -> Sequence[tuple[int, ...]]:
        return self._encoding.example_templates


class ClassSort(_TemplateSort):
    """A class is known by its number in `Maps`."""

    name = "class"

    def carried_by(self, carriers: Iterable[int]) -> dict[int, Collection[int]]:
        classes, addresses = self._maps.classes, self._encoding.template_addresses
        return {
            template: {classes[address] for address in addresses[template]} for template in carriers
        }

    def arguments(self, part: int) -> str:
        return self._maps.class_texts[part]

    @cached_property
    def trained(self) -> Counter[int]:
        """The number of training addresses in each class."""
        classes = self._maps.classes
        return Counter([classes[address] for address in self._encoding.train_addresses])

    def facts(self, asked: Mapping[int, str]) -> Atoms:
        """The quotient has no counts for classes: one training address is enough."""
        atoms = super().facts(asked)
        del atoms[Predicate("trained_class_count", 2)]
        return atoms

    @cached_property
    def steps(self) -> dict[int, set[int]]:
        """For each class, the classes one *step* before it: those of its addresses' parents.

        Only training counts. With the address agent.nmod_in, agent is a step before nmod_in.
        """
        classes, parents = self._maps.classes, self._encoding.parents
        steps = defaultdict(set)
        for address in self._encoding.train_addresses[1:]:  # the first is the root
            steps[classes[address]].add(classes[parents[address]])
        return dict(steps)

    def leading_to(self, classes: Iterable[int]) -> set[int]:
        """These classes, and all from which steps lead to one of them."""
        reached = set(classes)
        pending = list(reached)
        while pending:
            new = self.steps.get(pending.pop(), set()) - reached
            reached |= new
            pending += new
        return reached


class SignatureSort(_TemplateSort):
    """A signature is known by its number in `Signatures`.

    What has a signature is a *piece*: a whole template, or each of its nodes with its children.
    """

    name = "signature"

    @cached_property
    def pieces(self) -> Signatures:
        return signatures_of(self._theory, self._maps)

    def carried_by(self, carriers: Iterable[int]) -> dict[int, Collection[int]]:
        signature, of_template = self.pieces.signature, self.pieces.of_template
        return {
            template: [signature[piece] for piece in of_template[template]] for template in carriers
        }

    def arguments(self, part: int) -> str:
        return str(part)

    @property
    def trained(self) -> Mapping[int, int]:
        return self.pieces.trained


class PairSort(PartSort[Pair]):
    """A pair is known by the numbers of its class and its kind."""

    name = "pair"
    arity = 2

    def __init__(self, theory: Theory, maps: Maps, classes: ClassSort) -> None:
        self._encoding, self._maps, self._classes = theory.encoding, maps, classes
        self._ordered = theory.criteria.ordered

    def carriers_of(self, example: Example) -> tuple[int, ...]:
        return self._encoding.pair_numbers(example)

    @property
    def carriers(self) -> Sequence[tuple[int, ...]]:
        return self._encoding.example_pairs

    def carried_by(self, carriers: Iterable[int]) -> dict[int, Collection[Pair]]:
        classes, kinds = self._maps.classes, self._maps.kinds
        addresses, words = self._encoding.test_pairs
        return {number: [(classes[addresses[number]], kinds[words[number]])] for number in carriers}

    def at(self, path: str, word: str) -> Pair:
        """The pair of a word at an address."""
        return self._maps.classes[self._encoding.address_number[path]], self._maps.kinds[word]

    def arguments(self, part: Pair) -> str:
        class_, kind = part
        return f"{self._maps.class_texts[class_]},{self._maps.kind_texts[kind]}"

    @cached_property
    def distinct(self) -> Counter[Pair]:
        """How many distinct (address, word) pairs of training become each pair."""
        return Counter(self._of_training())

    @cached_property
    def trained(self) -> dict[Pair, int]:
        counts = dict.fromkeys(self.distinct, 0)
        for pair, count in zip(
            self._of_training(), self._encoding.train.pairs.values(), strict=True
        ):
            counts[pair] += count
        return counts

    def facts(self, asked: Mapping[Pair, str]) -> Atoms:
        """The atoms about some test pairs, and about those of their classes that training has.

        Under --ordered, a class takes the words of those that lead to it, so their pairs count too.
        """
        classes = {class_ for class_, _ in asked}
        if self._ordered:
            classes, kinds = self._classes.leading_to(classes), {kind for _, kind in asked}
            trained = [
                (class_, kind)
                for class_, kind in self.distinct
                if class_ in classes and kind in kinds
            ]
        else:
            trained = [pair for pair in asked if pair in self.distinct]
        trained_classes = classes & self._classes.trained.keys()
        text = self._maps.class_texts

        def steps() -> list[str]:
            return [
                f"{text[before]},{text[class_]}"
                for class_ in trained_classes
                for before in self._classes.steps.get(class_, ())
            ]

        return {
            Predicate("asked_pair", 2): lambda: list(asked.values()),
            Predicate("trained_pair", 2): lambda: [self.arguments(pair) for pair in trained],
            Predicate("trained_pair_count", 3): lambda: self._counts(trained),
            Predicate("trained_class", 1): lambda: [text[class_] for class_ in trained_classes],
            Predicate("trained_step", 2): steps,
        }

    def _of_training(self) -> Iterable[Pair]:
        """The (class, kind) of each distinct (address, word) of training, in its order."""
        addresses, words = self._encoding.train_pairs
        classes, kinds = self._maps.classes, self._maps.kinds
        return zip(
            [classes[address] for address in addresses],
            [kinds[word] for word in words],
            strict=True,
        )


class CompoundSort(PartSort[str]):
    """A compound is known by the text of its term. `Compounds` has the rules derive them."""

    name = "compound"

    def __init__(self, theory: Theory, maps: Maps) -> None:
        self._sites = theory.encoding.sites_of(theory.site_kinds)
        self.derived = Compounds(theory, maps)

    def carriers_of(self, example: Example) -> tuple[int, ...]:
        return self._sites.contexts_of(example)

    @property
    def carriers(self) -> Sequence[tuple[int, ...]]:
        return self._sites.example_contexts

    def carried_by(self, carriers: Iterable[int]) -> dict[int, Collection[str]]:
        return self.derived.of_contexts(set(carriers))

    def arguments(self, part: str) -> str:
        return part

    @property
    def trained(self) -> Mapping[str, int]:
        return self.derived.trained


class Quotient:
    """Both corpora of a theory, as parts. Each sort is worked out when it is first asked for."""

    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self.maps = maps = Maps(theory)
        self.classes = ClassSort(theory, maps)
        self.signatures = SignatureSort(theory, maps)
        self.pairs = PairSort(theory, maps, self.classes)
        self.compounds = CompoundSort(theory, maps)
        sorts: list[PartSort[Any]] = [self.classes, self.signatures, self.pairs]
        if theory.site_kinds:
            sorts.append(self.compounds)
        #: By name. Without a compound file, there are no compounds.
        self.sorts = {sort.name: sort for sort in sorts}
