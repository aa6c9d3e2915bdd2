"""A training set and a test set, read once and handed to solvers as facts.

reading.py reads the two: the test set with its rows, and the training set at least as an
`Inventory`, which counts its distinct shapes and words. They are then numbered (`Encoding`) and
offered as facts to one `Database` for each solver, a clingo in a process of its own.

`Corpora.theory` joins those facts to a *collapse*, the rule files that say which addresses (paths
of labels) and words count as the same, and to `Criteria`, which say how strictly training must show
each thing. Where the user chooses neither, they follow from the corpora's *notation*, such as
CoNLL-U.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

from logic.corpus import (
    Corpus,
    Example,
    Inventory,
    ReadOptions,
    Source,
    check_apart,
    check_comparable,
    read_lexicon,
)
from logic.corpus.sources import open_file
from logic.errors import CorpusError
from logic.files import StrPath
from logic.solver import parse
from logic.solver.database import Database
from logic.solver.worker import Limits, Worker
from logic.theory import collapses
from logic.theory.collapses import (
    Collapse,
    CollapseSpec,
    CollapseText,
)
from logic.theory.defaults import Defaults, defaults_of, notation_of
from logic.theory.encoding import Encoding
from logic.theory.facts import corpus_facts
from logic.theory.reading import read_both
from logic.theory.sites import MANY_CHILDREN, Trees
from logic.theory.theory import Criteria, Theory

if TYPE_CHECKING:
    from concurrent.futures import Executor


class Corpora:
    """What every analysis takes: both corpora, their facts, and the solvers that hold them.

    `limits` bound the time and memory of a user's rules, and `solvers` is the number of processes.
    `lexicon` is a file of words' attributes. The other arguments go to `read_both`.
    """

    def __init__(
        self,
        train: Source,
        test: Source | None,
        *,
        options: ReadOptions,
        lexicon: StrPath | None,
        limits: Limits,
        keep_training: bool,
        jobs: int,
        solvers: int,
        executor: Executor | None,
        progress: Callable[[int], None] | None,
    ) -> None:
        workers = [Worker(limits) for _ in range(max(solvers, 1))]
        for worker in workers:
            worker.start()  # it boots while the corpora are read
        training, self.test = read_both(
            train,
            test,
            options,
            keep_training=keep_training,
            jobs=jobs,
            executor=executor,
            progress=progress,
            idle_worker=workers[-1] if solvers > 1 else None,
        )
        self._training, self.options = training, options
        #: The training set's counts. The property `training` has its rows.
        self.train = training.inventory
        #: Gives the training examples for one pass, without holding them.
        self.training_trees = training.trees
        inventories = self.train, self.test.inventory
        check_comparable(*inventories)
        check_apart(*inventories)
        #: The notations of the two corpora. They may differ, if both write addresses alike.
        self.notations = {inventory.notation for inventory in inventories if inventory.examples}

        files = [*self.train.files, *self.test.inventory.files]
        #: The files that were read, which no output may overwrite.
        self.inputs: list[StrPath] = [
            path for file in files for path in open_file(file.path).paths(file.path)
        ]
        #: The user's attributes of words, as rows of a word, a key and a value.
        self.lexicon: set[tuple[str, str, str]] = set()
        if lexicon:
            self.inputs.append(lexicon)
            words = {word for inventory in inventories for word, _ in inventory.categories}
            self.lexicon = read_lexicon(lexicon, words)

        self.encoding = Encoding(
            *inventories,
            train_trees=training.trees,
            test_examples=self.test.examples,
            notations=self.notations,
            train_examples=lambda: training.corpus().examples,
        )
        facts = corpus_facts(self.encoding, self.lexicon)
        #: One for each solver. Work that is not shared out among them goes to the first.
        self.databases = [Database(facts, worker) for worker in workers]
        self.database = self.databases[0]
        #: The theory that was asked for last, which is mostly asked for again.
        self._latest: Theory | None = None
        #: What analyses keep between questions, each under a name of its own.
        self.remembered: dict[str, Any] = {}

    def close(self) -> None:
        """End the solvers' processes. They start again if they are needed."""
        for database in self.databases:
            database.restart()

    @property
    def training(self) -> Corpus:
        """The training set with its rows."""
        return self._training.corpus()

    @property
    def notation(self) -> str:
        return notation_of(self.train, self.test.inventory)

    @property
    def defaults(self) -> Defaults:
        """The collapses and the signature that are used where none are given."""
        defaults = defaults_of(self.notation)
        if defaults.has_compounds and "sibling" not in self.default_compounds:
            return defaults.without_siblings()
        return defaults

    @property
    def default_collapses(self) -> Sequence[str]:
        return self.defaults.collapses

    def settled(self, criteria: Criteria) -> Criteria:
        """The criteria with their signature named: if none was chosen, the notation's default."""
        return replace(criteria, signature=criteria.signature_for(self.notation))

    @cached_property
    def default_compounds(self) -> Sequence[str]:
        """The shipped files that ask for pairs of words: with a parent, and with a sibling.

        Pairs of siblings are left out where they are very many.
        """
        # A template lists all the addresses of a tree, so if all are short, no node is too wide.
        templates = chain(self.train.templates, self.test.inventory.templates)
        if max(map(len, templates), default=0) > MANY_CHILDREN:
            shapes = {example.shape for example in chain(self.training_trees(), self.test.examples)}
            if any(max(Counter(shape.parents).values()) > MANY_CHILDREN for shape in shapes):
                return ["parent"]
        return ["parent", "sibling"]

    def named(self, specs: Iterable[CollapseSpec] | CollapseSpec | None) -> list[CollapseSpec]:
        """One collapse, several, or with None the default ones, as a list without repeats."""
        if isinstance(specs, str | os.PathLike | CollapseText):
            return [specs]
        return list(dict.fromkeys(self.default_collapses if specs is None else specs))

    def example(self, line: int) -> Example:
        """The test example that starts on this line."""
        for example in self.test.examples:
            if example.line == line:
                return example
        nearest = min(
            self.test.examples, key=lambda example: abs(example.line - line), default=None
        )
        hint = f"the nearest starts on line {nearest.line}" if nearest else None
        raise CorpusError(f"no test example starts on line {line}", hint=hint)

    def collapse(self, spec: CollapseSpec) -> Collapse:
        """Read and parse a collapse. A solver's process parses it, since clingo may crash."""
        with self.database.lock:
            call = self.database.worker.call
            files = [call(parse.parse, part.text, part.name) for part in collapses.find(spec)]
        return collapses.link(collapses.spec_name(spec), files)

    def theory(self, collapse: CollapseSpec = "id", criteria: Criteria = Criteria()) -> Theory:
        """The rules under one collapse, whose predicates can be read."""
        linked, criteria = self.collapse(collapse), self.settled(criteria)
        latest = self._latest
        if latest is None or (latest.collapse, latest.criteria) != (linked, criteria):
            latest = Theory(self.database, self.encoding, linked, criteria)
            latest.check_effect()
            self._latest = latest
        return latest


@contextmanager
def theories_over(
    corpora: Corpora,
    train: Inventory,
    test: Inventory,
    criteria: Criteria,
    train_trees: Trees,
    test_examples: Sequence[Example],
) -> Iterator[Callable[[Collapse], Theory]]:
    """Yield a function from a collapse to its theory over other sets than the study's.

    They have the study's lexicon and limits, and a solver of their own, which ends with the block.
    """
    worker = Worker(corpora.database.worker.limits)
    worker.start()
    try:
        encoding = Encoding(train, test, train_trees, test_examples, corpora.notations)
        database = Database(corpus_facts(encoding, corpora.lexicon), worker)
        yield lambda collapse: Theory(database, encoding, collapse, corpora.settled(criteria))
    finally:
        worker.stop()
