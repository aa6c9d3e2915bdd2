"""A training set and a test set, read once and handed to solvers as facts.

Most questions need only an `Inventory` of the training set: counts of its distinct shapes and
(address, word) pairs. So its rows are kept only if asked for, or if they are likely to be needed.
Otherwise they are streamed or read again on demand. The test set is always held.

The two inventories are numbered (`Encoding`) and offered as facts to one `Database` for each
solver, a clingo in a process of its own. `theory` then joins them to a *collapse*, the rule files
that say which addresses and words count as the same.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property, partial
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
    read_corpus,
    read_inventory,
    read_lexicon,
)
from logic.corpus.inventory import FileInfo
from logic.corpus.reader import stream_again
from logic.corpus.sources import is_in_memory, open_file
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
from logic.theory.sites import MANY_CHILDREN, Trees
from logic.theory.theory import Criteria, Theory

if TYPE_CHECKING:
    from concurrent.futures import Executor

#: The bytes from which reading is worth sharding, and worth a progress display.
LARGE_CORPUS = 20_000_000


class Corpora:
    """What every analysis takes: both corpora, their facts, and the solvers that hold them.

    `Study` describes the arguments.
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
        spare = workers[-1]  # used only if there are several
        read = partial(read_corpus, options=options, progress=progress)
        read_test = cache(lambda: Corpus([], Inventory()) if test is None else read(test))

        # The test set is read first, unless the training set is read in shards: forked readers
        # would each inherit a copy of it.
        keep_training = keep_training or is_in_memory(train)
        counted_by_spare = None  # once the spare has begun, a function that waits for its count
        if not (keep_training or jobs > 1 or executor):
            if solvers > 1 and 0 < plain_size(train) < LARGE_CORPUS:
                # The spare solver has nothing to do yet, so both corpora are read at once.
                counted_by_spare = spare.begin(read_inventory, train, options)
            # The default collapses of programs have compounds, which need the training rows.
            keep_training = defaults_of(read_test().inventory.notation).has_compounds
            if keep_training and counted_by_spare:
                spare.stop()

        self._training: Callable[[], Corpus]
        if keep_training:
            kept = read(train)
            self.train, self._training = kept.inventory, lambda: kept
        else:
            if counted_by_spare:
                with spare.unlimited():
                    self.train = counted_by_spare()
            else:
                self.train = read_inventory(
                    train, options, jobs=jobs, executor=executor, progress=progress
                )
            self._training = cache(partial(_read_again, train, self.train, options))
        self.test = read_test()
        check_comparable(self.train, self.test.inventory)
        check_apart(self.train, self.test.inventory)
        self.options = options
        #: Those of the two corpora, which may differ if their addresses are alike.
        self.notations = {c.notation for c in (self.train, self.test.inventory) if c.examples}
        files = [*self.train.files, *self.test.inventory.files]
        #: The files that were read, which no output may overwrite.
        self.inputs: list[StrPath] = [
            *(path for file in files for path in open_file(file.path).paths(file.path)),
            *([lexicon] if lexicon else []),
        ]
        self.lexicon: set[tuple[str, str, str]] = set()
        if lexicon:
            known = (*self.train.categories, *self.test.inventory.categories)
            self.lexicon = read_lexicon(lexicon, {word for word, _ in known})
        training = self._training
        streamed = () if keep_training else self.train.files
        #: Gives the training examples for one pass. Files that are not held are streamed again.
        #: It may be given a function that says which sentences are wanted.
        self.training_trees = partial(_trees, streamed, options, training)
        self.encoding = Encoding(
            self.train,
            self.test.inventory,
            self.training_trees,
            self.test.examples,
            self.notations,
            lambda: training().examples,
        )
        facts = corpus_facts(self.encoding, self.lexicon)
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
        return self._training()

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
        """The compound files to use. Pairs of siblings are left out where they are very many."""
        # A template lists all the addresses of a tree, so if all are short, no node is too wide.
        templates = chain(self.train.templates, self.test.inventory.templates)
        if max(map(len, templates), default=0) > MANY_CHILDREN:
            shapes = {example.shape for example in chain(self.training_trees(), self.test.examples)}
            if any(max(Counter(shape.parents).values()) > MANY_CHILDREN for shape in shapes):
                return ["parent"]
        return ["parent", "sibling"]

    def named(self, specs: Iterable[CollapseSpec] | CollapseSpec | None) -> list[CollapseSpec]:
        """One collapse, several, or with None the default ones, as a list without repeats."""
        given: Any = self.default_collapses if specs is None else specs
        single = isinstance(given, str | os.PathLike | CollapseText)
        return list(dict.fromkeys([given] if single else given))

    def example(self, line: int) -> Example:
        """The test example that starts on this line."""
        for example in self.test.examples:
            if example.line == line:
                return example
        nearest = min(self.test.examples, key=lambda e: abs(e.line - line), default=None)
        hint = f"the nearest starts on line {nearest.line}" if nearest else None
        raise CorpusError(f"no test example starts on line {line}", hint=hint)

    def collapse(self, spec: CollapseSpec) -> Collapse:
        """Read and parse a collapse."""
        with self.database.lock:
            call = self.database.worker.call
            files = [call(parse.parse, part.text, part.name) for part in collapses.find(spec)]
        return collapses.link(collapses.spec_name(spec), files)

    def theory(self, collapse: CollapseSpec = "id", criteria: Criteria = Criteria()) -> Theory:
        """The rules under one collapse, whose predicates can be read."""
        linked, criteria, latest = self.collapse(collapse), self.settled(criteria), self._latest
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


def plain_size(source: Source) -> int:
    """The bytes of a source that is all ordinary, uncompressed files. For any other, 0."""
    parts = source if isinstance(source, list | tuple) else [source]
    paths = [os.path.abspath(part) for part in parts if isinstance(part, str | os.PathLike)]
    ordinary = (
        os.path.isfile(path) and not (path.startswith(("/dev/", "/proc/")) or path.endswith(".gz"))
        for path in paths
    )
    return sum(map(os.path.getsize, paths)) if all(ordinary) else 0


def _trees(
    files: Sequence[FileInfo],
    options: ReadOptions,
    held: Callable[[], Corpus],
    is_wanted: Callable[[str], bool] | None = None,
) -> Iterable[Example]:
    """Training examples, streamed from `files` if those can be read again, and else from `held`."""
    if files and all(os.path.isfile(file.path) for file in files):
        return stream_again(files, options, is_wanted)
    examples = held().examples
    return [e for e in examples if is_wanted(e.sentence)] if is_wanted else examples


def _read_again(source: Source, first: Inventory, options: ReadOptions) -> Corpus:
    """The training set with its rows. `first` is what the first reading counted."""
    if isinstance(source, Iterator) and not first.files:
        raise CorpusError("the training examples were streamed", hint="pass keep_training=True")
    paths = [file.path for file in first.files]
    if not all(map(os.path.isfile, paths)):
        raise CorpusError("the training set cannot be read twice", hint="pass keep_training=True")
    corpus = read_corpus(paths or source, options)
    if corpus.inventory.pairs != first.pairs or corpus.inventory.templates != first.templates:
        raise CorpusError("the training set has changed since it was read")
    return corpus
