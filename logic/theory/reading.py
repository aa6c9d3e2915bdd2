"""Reading a study's two corpora, and keeping no more of the training set than is needed.

Most questions need only an `Inventory` of the training set: counts of its distinct shapes, and of
its words in their places. So its rows are kept only if they are asked for, or likely to be needed.
Otherwise the files are read again on demand. The test set is always held, as a `Corpus`, which is
the rows with their inventory.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from logic.corpus import (
    Corpus,
    Example,
    Inventory,
    ReadOptions,
    Source,
    read_corpus,
    read_inventory,
)
from logic.corpus.reader import stream_again
from logic.corpus.sources import is_in_memory
from logic.errors import CorpusError
from logic.solver.worker import Worker
from logic.theory.defaults import defaults_of

if TYPE_CHECKING:
    from concurrent.futures import Executor

#: The bytes from which reading is worth sharding, and worth a progress display.
LARGE_CORPUS = 20_000_000


class TrainingSet:
    """A training set that has been read once, into a whole corpus or only into its counts."""

    def __init__(self, source: Source, options: ReadOptions, read: Corpus | Inventory) -> None:
        self._source, self._options = source, options
        self.inventory = read.inventory if isinstance(read, Corpus) else read
        #: The rows, once they are held.
        self._corpus = read if isinstance(read, Corpus) else None
        self._was_kept = self._corpus is not None

    def corpus(self) -> Corpus:
        """The rows, which are held from now on."""
        if self._corpus is None:
            self._corpus = self._read_again()
        return self._corpus

    def trees(self, is_wanted: Callable[[str], bool] | None = None) -> Iterable[Example]:
        """The examples for one pass, or only those whose sentence `is_wanted`.

        Unless the first reading kept them, they are streamed from their files if those allow it.
        """
        files = self.inventory.files
        if not self._was_kept and files and self._are_files_rereadable():
            return stream_again(files, self._options, is_wanted)
        examples = self.corpus().examples
        if is_wanted is None:
            return examples
        return [example for example in examples if is_wanted(example.sentence)]

    def _are_files_rereadable(self) -> bool:
        return all(os.path.isfile(file.path) for file in self.inventory.files)  # a pipe is not

    def _read_again(self) -> Corpus:
        first, hint = self.inventory, "pass keep_training=True"
        if isinstance(self._source, Iterator) and not first.files:
            raise CorpusError("the training examples were streamed", hint=hint)
        if not self._are_files_rereadable():
            raise CorpusError("the training set cannot be read twice", hint=hint)
        corpus = read_corpus([file.path for file in first.files] or self._source, self._options)
        if corpus.inventory.pairs != first.pairs or corpus.inventory.templates != first.templates:
            raise CorpusError("the training set has changed since it was read")
        return corpus


def read_both(
    train: Source,
    test: Source | None,
    options: ReadOptions,
    *,
    keep_training: bool,
    jobs: int,
    executor: Executor | None,
    progress: Callable[[int], None] | None,
    idle_worker: Worker | None,
) -> tuple[TrainingSet, Corpus]:
    """Both corpora. With `jobs` or an `executor`, other processes count shards of the training set.

    `idle_worker` is a solver's process that has nothing to do yet, and so may help.
    """

    def with_rows(source: Source | None) -> Corpus:
        if source is None:
            return Corpus([], Inventory())
        return read_corpus(source, options=options, progress=progress)

    def counts_alone() -> Inventory:
        return read_inventory(train, options, jobs=jobs, executor=executor, progress=progress)

    if keep_training or is_in_memory(train):
        return TrainingSet(train, options, with_rows(train)), with_rows(test)
    if jobs > 1 or executor:
        # The test set comes second, since each forked reader would inherit a copy of it.
        return TrainingSet(train, options, counts_alone()), with_rows(test)

    # The test set comes first, since its notation tells whether the training rows will be needed.
    is_in_small_files = 0 < plain_size(train) < LARGE_CORPUS
    if idle_worker is None or not is_in_small_files:
        test_set = with_rows(test)
        read = with_rows(train) if _needs_training_rows(test_set) else counts_alone()
        return TrainingSet(train, options, read), test_set

    # Meanwhile the worker counts the training set. If its rows are needed, that work is dropped.
    await_counts = idle_worker.begin(read_inventory, train, options)
    test_set = with_rows(test)
    if _needs_training_rows(test_set):
        idle_worker.stop()
        return TrainingSet(train, options, with_rows(train)), test_set
    with idle_worker.unlimited():  # the limits of time and memory are meant for rules
        return TrainingSet(train, options, await_counts()), test_set


def _needs_training_rows(test_set: Corpus) -> bool:
    """Whether the default rules for its notation ask which words occur together."""
    return defaults_of(test_set.inventory.notation).has_compounds


def plain_size(source: Source) -> int:
    """The bytes of a source that is all ordinary, uncompressed files. For any other, 0."""
    parts = source if isinstance(source, list | tuple) else [source]
    paths = [os.path.abspath(part) for part in parts if isinstance(part, str | os.PathLike)]
    ordinary = (
        os.path.isfile(path) and not (path.startswith(("/dev/", "/proc/")) or path.endswith(".gz"))
        for path in paths
    )
    return sum(map(os.path.getsize, paths)) if all(ordinary) else 0
