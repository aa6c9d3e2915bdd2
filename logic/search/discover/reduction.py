"""From a study and the user's constraints to the problem that discover searches.

discover merges *classes* of addresses (paths of labels) so as to admit more test examples. Here
each example becomes its *lack*: the shapes, and the words in classes, that training does not have.
`LackReader` reads those off a `Quotient`, which is two corpora as counts under a collapse. The user
may name classes to *keep apart*, and *rejects*, which are examples that must stay inadmissible.

A class has three spellings: its clingo term, such as `"agent"`; its name, which users read and
type; and its number in the problem, from 0 in the order of names. The rejects are a test set of
their own with another quotient, so the terms are what joins the two.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations

from logic.corpus import Corpus, Example, check_comparable
from logic.errors import KanlogError, LimitError
from logic.search.discover.lacks import LackReader
from logic.search.discover.problem import Lack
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
        #: `sigma` has the term of each path's class, and `names` the name of each term.
        self._classes = classes = Classes(theory, quotient.maps)
        trained = {classes.sigma[path] for path, _ in corpora.train.pairs}
        if len(trained) > MAX_CLASSES:
            raise LimitError(
                f"{theory.collapse.name} gives the training addresses {len(trained):,} classes, "
                f"and the limit is {MAX_CLASSES}",
                hint="start from a coarser collapse, such as last",
            )
        #: Each class's term with its name, in the order of their numbers. Rejects may add more.
        self.names = dict(sorted(classes.names.items(), key=lambda named: named[1]))
        rejected = self._rejected_lacks(rejects) if rejects else []
        apart = [pair for group in keep_apart for pair in self._pairs_in(group)]
        self.problem = self._reader(quotient, classes).problem(examples, rejected, apart)

    def _numbers(self) -> dict[Value, int]:
        return {class_: number for number, class_ in enumerate(self.names)}

    def _reader(self, quotient: Quotient, classes: Classes) -> LackReader:
        numbers = self._numbers()
        return LackReader(quotient, {path: numbers[term] for path, term in classes.sigma.items()})

    def _rejected_lacks(self, rejects: Corpus) -> Iterable[Lack]:
        """What the examples that must stay out now lack."""
        train, start, criteria = self._corpora.train, self._theory.collapse, self._theory.criteria
        check_comparable(train, rejects.inventory)
        no_trees = list  # only compounds need the training rows, and discover takes none
        with theories_over(
            self._corpora, train, rejects.inventory, criteria, no_trees, rejects.examples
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
            return self._reader(judgement.quotient, classes).lacks(rejects.examples)

    def _pairs_in(self, group: Sequence[str]) -> Iterable[tuple[int, int]]:
        """Every two of some classes, each given by its name or by one of its addresses."""
        if isinstance(group, str) or len(group) < 2:
            raise KanlogError(f"{group!r} does not list two classes to keep apart")
        class_called = {path: class_ for path, class_ in self._classes.sigma.items() if path}
        class_called |= {name: class_ for class_, name in self.names.items()}
        typed: dict[Value, str] = {}  # each class of the group, with what the user called it
        for name in group:
            for class_ in {class_called[match] for match in spellings(name, class_called, "class")}:
                if class_ in typed:
                    raise KanlogError(
                        f"{typed[class_]} and {name} cannot be kept apart: "
                        f"they are one class of {self._theory.collapse.name}",
                        hint="start from a finer collapse",
                    )
                typed[class_] = name
        numbers = self._numbers()
        return combinations([numbers[class_] for class_ in typed], 2)
