"""What each test example lacks, read off the counts of two corpora under a collapse.

A collapse sorts addresses (paths of labels) into *classes*, and words into *kinds*. An example's
*lack* is what it has and training does not:

- *signatures*: the classes of its *template* (the shape of its tree) or, with local signatures,
  those of each *family* (a node with its children);
- *demands*: a word in a class, with the word's *suppliers*, the classes in which training has it.

A `Quotient` has counted all this. It knows a class by the number of its first address, and a
signature by the number of the first template or family that has it. The search wants classes
numbered from 0, and signatures spelled out as classes, so this file translates.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from logic.corpus import Example
from logic.search.counting import summed
from logic.search.discover.problem import ClassBits, ClassSignature, Demand, Lack, MergeProblem
from logic.theory.quotient import Quotient


class LackReader:
    """Reads one quotient. `number_of_path` has the search's number for the class of each path."""

    def __init__(self, quotient: Quotient, number_of_path: Mapping[str, int]) -> None:
        self._quotient = quotient
        self._encoding, self._signature_kind = quotient.theory.encoding, quotient.theory.signature
        #: By an address's number, the search's number for its class. A class of the quotient is
        #: the number of one of its addresses, so this translates those too.
        self._class_of = [number_of_path[path] for path in self._encoding.paths]
        #: For each kind of word, the classes in which training has it.
        self._suppliers: dict[int, ClassBits] = defaultdict(int)
        for class_, kind in quotient.pairs.distinct:
            self._suppliers[kind] |= 1 << self._class_of[class_]
        self._signature = cache(self._spelled_out)
        self._observed = frozenset(map(self._signature, quotient.signatures.trained))

    def problem(
        self, wanted: Iterable[Example], rejected: Iterable[Lack], apart: Iterable[tuple[int, int]]
    ) -> MergeProblem:
        """Admit the `wanted` examples but no `rejected` lack, and keep some classes `apart`."""
        class_sizes, kind_of = self._quotient.classes.trained, self._quotient.maps.kinds
        return MergeProblem(
            signature_kind=self._signature_kind,
            addresses=Counter({self._class_of[class_]: n for class_, n in class_sizes.items()}),
            words=Counter(self._suppliers[kind_of[word]] for word in self._encoding.train_words),
            observed=self._observed,
            wanted=self.lacks(wanted),
            rejected=frozenset(rejected),
            apart=frozenset(apart),
        )

    def lacks(self, examples: Iterable[Example]) -> Counter[Lack]:
        """How many of these test examples have each lack."""
        signatures, pairs = self._quotient.signatures, self._quotient.pairs
        # The quotient finds what an example has through *carriers*, which many examples share: the
        # number of its template, and a number for each position, which is a word at an address.
        examples_with = Counter(
            (signatures.carriers_of(example)[0], pairs.carriers_of(example)) for example in examples
        )
        signatures_of = signatures.carried_by({template for template, _ in examples_with})
        every_position = range(len(self._encoding.test.pairs))
        demand_at = {
            position: Demand(self._class_of[class_], self._suppliers[kind])
            for position, [(class_, kind)] in pairs.carried_by(every_position).items()
        }

        def lack(template: int, positions: Iterable[int]) -> Lack:
            demands = (demand_at[position] for position in positions)
            return Lack.among(
                map(self._signature, signatures_of[template]), demands, self._observed
            )

        return summed((lack(*carriers), count) for carriers, count in examples_with.items())

    def _spelled_out(self, signature: int) -> ClassSignature:
        """The classes of the family or the template with this number."""
        if self._signature_kind == "local":
            parent, *children = (self._class_of[a] for a in self._encoding.families[signature])
            return ClassSignature.of("local", parent=[parent], members=children)
        members = [self._class_of[a] for a in self._encoding.template_addresses[signature]]
        return ClassSignature.of(self._signature_kind, parent=[], members=members)
