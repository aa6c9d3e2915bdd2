"""From a study and the constraints on merges to the problem that discover searches.

discover merges *classes* of addresses so as to admit more test examples. Here each example becomes
its *lack*: the shapes (as *signatures*, or sets of classes) and the words in classes that training
does not have. They are read off a `Quotient`, which is the corpora as counts under a collapse.

A class has three spellings: its clingo term, its number in a quotient (that of its first address),
and its number in the problem, from 0 in the order of names. Examples that must stay out are a test
set of their own with another quotient, so the terms are what joins the two.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import combinations

from logic.corpus import Corpus, Example, check_comparable
from logic.errors import KanlogError, LimitError
from logic.search.counting import summed
from logic.search.discover.problem import ClassBits, ClassSignature, Demand, Lack, MergeProblem
from logic.search.inputs import spellings
from logic.solver.terms import Value
from logic.theory.classes import Classes
from logic.theory.corpora import Corpora, theories_over
from logic.theory.judgement import Judgement
from logic.theory.quotient import Quotient
from logic.theory.theory import Theory

#: The most classes that a starting collapse may give the training addresses.
MAX_CLASSES = 500


class Reduction:
    """A theory's classes with their names and numbers, and the problem over those numbers."""

    def __init__(
        self,
        corpora: Corpora,
        theory: Theory,
        examples: Sequence[Example],
        keep_apart: Iterable[Sequence[str]],
        rejects: Corpus | None,
    ) -> None:
        self._corpora, self._theory = corpora, theory
        quotient = Quotient(theory)
        self._classes = classes = Classes(theory, quotient.maps)
        known = {classes.sigma[path] for path, _ in corpora.train.pairs}
        if len(known) > MAX_CLASSES:
            raise LimitError(
                f"{theory.collapse.name} gives the training addresses {len(known):,} classes, "
                f"and the limit is {MAX_CLASSES}",
                hint="start from a coarser collapse, such as last",
            )
        #: Each class with its name, in the order of their numbers.
        self.names = dict(sorted(classes.names.items(), key=lambda named: named[1]))
        rejected = self._rejected(rejects) if rejects else []
        apart = [pair for group in keep_apart for pair in self._pairs(group)]
        self.problem = self._reducer(quotient, classes).problem(examples, rejected, apart)

    def _numbers(self) -> dict[Value, int]:
        return {class_: number for number, class_ in enumerate(self.names)}

    def _reducer(self, quotient: Quotient, classes: Classes) -> _Reducer:
        numbers, paths = self._numbers(), quotient.theory.encoding.paths
        renumbered = {c: numbers[classes.sigma[paths[c]]] for c in set(quotient.maps.classes)}
        return _Reducer(quotient, renumbered)

    def _rejected(self, rejects: Corpus) -> Iterable[Lack]:
        """What the examples that must stay out now lack."""
        train, start, criteria = self._corpora.train, self._theory.collapse, self._theory.criteria
        check_comparable(train, rejects.inventory)
        with theories_over(
            self._corpora, train, rejects.inventory, criteria, list, rejects.examples
        ) as under:
            judgement = Judgement(under(start))
            if "admissible" in judgement.verdicts:
                admitted = rejects.examples[judgement.verdicts.index("admissible")]
                file, line = rejects.locate(admitted.line)
                raise KanlogError(
                    f"this example is to be rejected, but {start.name} already admits it",
                    file=file,
                    line=line,
                    hint="merges only admit more; remove it, or start from a finer collapse",
                )
            classes = Classes(judgement.theory, judgement.quotient.maps)
            # Classes that only these examples have are numbered, but merging them gains nothing.
            self.names |= {c: name for c, name in classes.names.items() if c not in self.names}
            return self._reducer(judgement.quotient, classes).lacks(rejects.examples)

    def _pairs(self, group: Sequence[str]) -> Iterable[tuple[int, int]]:
        """Every two of some classes, each given by its name or by one of its addresses."""
        if isinstance(group, str) or len(group) < 2:
            raise KanlogError(f"{group!r} does not list two classes to keep apart")
        known = {name: class_ for class_, name in self.names.items()}
        meanings = {path: class_ for path, class_ in self._classes.sigma.items() if path} | known
        typed: dict[Value, str] = {}
        for name in group:
            for class_ in {meanings[found] for found in spellings(name, meanings, "class")}:
                if class_ in typed:
                    raise KanlogError(
                        f"{typed[class_]} and {name} cannot be kept apart: "
                        f"they are one class of {self._theory.collapse.name}",
                        hint="start from a finer collapse",
                    )
                typed[class_] = name
        return combinations(map(self._numbers().__getitem__, typed), 2)


class _Reducer:
    """Reads lacks off a quotient. `number` maps its numbers of classes to the problem's."""

    def __init__(self, quotient: Quotient, number: Mapping[int, int]) -> None:
        self._quotient, self._number = quotient, number
        self._encoding, self._kind = quotient.theory.encoding, quotient.theory.signature
        #: For each kind of word, the classes in which training has it.
        self._suppliers: dict[int, ClassBits] = defaultdict(int)
        for class_, kind in quotient.pairs.distinct:
            self._suppliers[kind] |= 1 << number[class_]
        self._signature = cache(self._signature_of)
        self._observed = frozenset(map(self._signature, quotient.signatures.trained))

    def problem(
        self, wanted: Iterable[Example], rejected: Iterable[Lack], apart: Iterable[tuple[int, int]]
    ) -> MergeProblem:
        addresses, kinds = self._quotient.classes.trained, self._quotient.maps.kinds
        return MergeProblem(
            signature_kind=self._kind,
            addresses=Counter({self._number[class_]: n for class_, n in addresses.items()}),
            words=Counter(self._suppliers[kinds[word]] for word in self._encoding.train_words),
            observed=self._observed,
            wanted=self.lacks(wanted),
            rejected=frozenset(rejected),
            apart=frozenset(apart),
        )

    def lacks(self, examples: Iterable[Example]) -> Counter[Lack]:
        """How many of these test examples have each lack."""
        signatures, pairs = self._quotient.signatures, self._quotient.pairs
        # Each example as the number of its template, and those of its (address, word) positions.
        alike = Counter((signatures.carriers_of(e)[0], pairs.carriers_of(e)) for e in examples)
        of_template = signatures.carried_by({template for template, _ in alike})
        of_position = pairs.carried_by(range(len(self._encoding.test.pairs)))
        demands = {
            position: Demand(self._number[class_], self._suppliers[kind])
            for position, [(class_, kind)] in of_position.items()
        }

        def lack(template: int, positions: Iterable[int]) -> Lack:
            its_signatures = map(self._signature, of_template[template])
            its_demands = (demands[position] for position in positions)
            return Lack.among(its_signatures, its_demands, self._observed)

        return summed((lack(*carriers), count) for carriers, count in alike.items())

    def _signature_of(self, piece: int) -> ClassSignature:
        """The classes of the template or family after which the quotient names a signature."""
        is_local, classes = self._kind == "local", self._quotient.maps.classes
        pieces = self._encoding.families if is_local else self._encoding.template_addresses
        numbers = [self._number[classes[address]] for address in pieces[piece]]
        if is_local:
            parent, *children = numbers
            return ClassSignature.of(self._kind, parent=[parent], members=children)
        return ClassSignature.of(self._kind, parent=[], members=numbers)
