"""Reading a source into an inventory, or into a corpus that also keeps its examples.

A source is some files, a table in memory, or examples that are parsed already. An inventory counts
what is distinct in their trees, so a training set of any size can stream into one. `_Counter` takes
each file's records in batches, and counts them here or sends them to workers in larger shards.

A row's form is its meaning as text. Parsing it gives a tuple whose first item is the tree's shape.
That is `PRIMITIVE` for a row with one bare word, which gives a category and is no example.
"""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from logic.corpus.corpus import Corpus, Original
from logic.corpus.counting import count_batch, count_shard, count_streamed
from logic.corpus.example import PRIMITIVE, Example, Parsed
from logic.corpus.inventory import NEUTRAL, FileInfo, Inventory, check_comparable
from logic.corpus.layouts.columns import are_few, flat_trees
from logic.corpus.layouts.options import ReadOptions
from logic.corpus.layouts.records import Batch, Records, read_records
from logic.corpus.layouts.rows import Origin
from logic.corpus.layouts.text import TextFile
from logic.corpus.sources import Source, open_file, open_source
from logic.errors import CorpusError, KanlogError
from logic.gc_pause import collector_paused

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

#: Called with the number of rows newly read.
RowCounter = Callable[[int], object]

_DEFAULTS = ReadOptions()
#: One task for an executor has forms of about this many characters.
_SHARD_SIZE = 4_000_000
#: Examples that are given as objects are counted so many at a time.
_EXAMPLES_AT_ONCE = 5000

#: Makes an `Example` from a tuple of all its fields, twice as quickly as calling the class.
_new_example = partial(tuple.__new__, Example)


def read_inventory(
    source: Source,
    options: ReadOptions = _DEFAULTS,
    *,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: RowCounter | None = None,
) -> Inventory:
    """Count a corpus as it streams by, keeping what is distinct in it and four bytes for each row.

    With `jobs` above 1, that many processes parse and count shards of it. So does an `executor`,
    on any machines: it is sent text, not paths, and `jobs` then says how many workers to keep busy.
    """
    files, examples = open_source(source)
    total = Inventory()
    if not files:
        while some := list(islice(examples, _EXAMPLES_AT_ONCE)):
            total.merge(Inventory.of(some))
            if progress:
                progress(len(some))
        return _not_empty(total)
    with ExitStack() as stack:
        if executor is None and jobs > 1:
            from logic.corpus.processes import Processes

            executor = stack.enter_context(Processes(jobs))
        elif executor is not None and jobs <= 1:
            jobs = os.cpu_count() or 1
        counter = _Counter(options, progress)
        for file in files:
            if executor is None:
                counter.count(file)
            else:
                counter.share_out(file, executor, jobs)
        return counter.finish()


def read_corpus(
    source: Source, options: ReadOptions = _DEFAULTS, *, progress: RowCounter | None = None
) -> Corpus:
    """Read a corpus and keep its examples.

    The lines of several files are numbered on, as if the files were one. Examples given as
    objects keep their lines if all differ, and are otherwise numbered from 1.
    """
    files, given = open_source(source, keep=True)
    if not files:
        examples = list(given)
        distinct_lines = {example.line for example in examples if example.line}
        if len(distinct_lines) < len(examples):
            examples = [example._replace(line=line) for line, example in enumerate(examples, 1)]
        return Corpus(examples, read_inventory(examples, progress=progress))
    corpus = Corpus([], Inventory())
    counter = _Counter(options, progress)
    for file in files:
        counter.count_and_keep(file, corpus)
    corpus.inventory = counter.finish()
    return corpus


def read_beginnings(
    source: Source, options: ReadOptions, count: int, more: int = 0
) -> Iterator[Corpus]:
    """For each file, a corpus of its first `count` examples, which cannot copy their rows.

    Up to `more` further examples are kept but not counted. A fault among those is no error: the
    corpus just ends before it.
    """
    for file in open_source(source).files:
        records = read_records(file, options)
        original = Original(
            file,
            records.layout,
            records.columns,
            paragraphs=False,
            kind=None,
            starts=[],
            origins={},
        )
        corpus = Corpus([], Inventory(notation=records.notation), originals=[original])
        rows = chain.from_iterable(map(Batch.one_by_one, records.batches))
        for batch in rows:
            _keep(batch, count_batch(batch, options.skip_bad, corpus.inventory), corpus)
            if len(corpus.examples) == count:
                break
        with suppress(KanlogError):
            for batch in islice(rows, more):
                _keep(batch, count_batch(batch, skip_bad=False, inventory=Inventory()), corpus)
        corpus.inventory.files.append(_file_info(file, records))
        _not_empty(corpus.inventory)
        yield corpus


def stream_again(
    files: Iterable[FileInfo], options: ReadOptions, is_wanted: Callable[[str], bool] | None = None
) -> Iterator[Example]:
    """The examples of files that were read before, without their lines and types.

    With `is_wanted`, only the rows whose sentences it accepts are parsed.
    """
    for info in files:
        file = open_file(info.path)
        for batch in read_records(file, options).batches:
            if is_wanted:
                wanted = [row for row, text in enumerate(batch.sentences) if is_wanted(text)]
                batch = batch.only(wanted, [])
            trees = count_batch(batch, options.skip_bad, Inventory())
            for sentence, form, tree in zip(batch.sentences, batch.forms, trees, strict=True):
                if tree and tree[0] is not PRIMITIVE:
                    yield _new_example((0, sentence, "", *tree, form))  # no line, and no type
        if file.sha256 != info.sha256:
            raise CorpusError("the file has changed since it was read", file=info.path)


class _RowTotals(NamedTuple):
    rows: int = 0
    examples: int = 0
    primitives: int = 0


class _Counter:
    """Counts the files of one source into one inventory, in their order."""

    def __init__(self, options: ReadOptions, progress: RowCounter | None) -> None:
        self._options = options
        self._progress = progress or (lambda rows: None)
        self._total = Inventory()
        self._at_last_file_end = _RowTotals()
        #: The shards that an executor is counting. After a file's last shard comes its `FileInfo`.
        self._under_way: deque[Future[Inventory] | FileInfo] = deque()

    def count(self, file: TextFile) -> None:
        """Count a file in this process."""
        records = self._records(file)
        last_row = 0
        for batch in records.batches:
            with collector_paused():
                count_streamed(batch, self._options.skip_bad, self._total)
            last_row = _last_row(batch) or last_row
            self._progress(len(batch.lines) + len(batch.faults))
        self._end_file(_file_info(file, records, last_row))

    def count_and_keep(self, file: TextFile, corpus: Corpus) -> None:
        """Count a file, and give the corpus its examples and what it needs to copy their rows."""
        records = self._records(file)
        earlier_lines = sum(info.lines for info in self._total.files)
        earlier_examples = len(corpus.examples)
        starts: list[int] = []  # the line on which each row starts, even a malformed one
        origins: dict[int, Origin] = {}
        last_row = 0
        for batch in records.batches:
            with collector_paused():
                trees = count_batch(batch, self._options.skip_bad, self._total)
                _keep(batch, trees, corpus, offset=earlier_lines)
                del trees  # before the collector can look through them
            origins.update(zip(batch.lines, batch.origins, strict=False))
            starts += [origin.line for origin in batch.origins] or batch.lines
            starts += (fault.line or 0 for fault in batch.faults)
            last_row = _last_row(batch) or last_row
            self._progress(len(batch.lines) + len(batch.faults))
        self._end_file(_file_info(file, records, last_row))

        # A column that was guessed to hold types holds something else if its values hardly repeat.
        new = corpus.examples[earlier_examples:]
        if records.columns.is_type_guessed and not are_few([example.type for example in new]):
            corpus.examples[earlier_examples:] = [example._replace(type="") for example in new]
        kind = records.notation, records.header, records.table_kind
        corpus.originals.append(
            Original(
                file, records.layout, records.columns, records.paragraphs, kind, starts, origins
            )
        )

    def share_out(self, file: TextFile, executor: Executor, workers: int) -> None:
        """Submit a file's shards, with only so many under way as keep the workers busy."""
        records = self._records(file)
        last_row = 0
        for shard in _shards(records.batches):
            self._under_way.append(executor.submit(count_shard, shard, self._options.skip_bad))
            self._collect(leaving=2 * workers)
            last_row = max(last_row, *map(_last_row, shard))
        self._under_way.append(_file_info(file, records, last_row))

    def finish(self) -> Inventory:
        """The inventory of all the files."""
        self._collect(leaving=0)
        total = _not_empty(self._total)
        # If every tree is a single word, the file was most likely misread. Only a JSON tree says
        # outright that it has no children.
        if total.notation != NEUTRAL and set(map(len, total.templates)) == {1}:
            raise flat_trees(total.files[0].path, total.notation)
        return total

    def _collect(self, leaving: int) -> None:
        """Wait for the oldest shards and add them up, until only so many are under way."""
        while len(self._under_way) > leaving:
            oldest = self._under_way.popleft()
            if isinstance(oldest, FileInfo):
                self._end_file(oldest)
            else:
                counted = oldest.result()
                self._total.merge(counted)
                self._progress(_row_count(counted))

    def _records(self, file: TextFile) -> Records:
        """A file's records. Its notation must be comparable with that of the files before it."""
        records = read_records(file, self._options)
        as_yet_empty = Inventory(notation=records.notation, files=[_file_info(file, records)])
        check_comparable(self._total, as_yet_empty)
        self._total.merge(Inventory(notation=records.notation))
        return records

    def _end_file(self, info: FileInfo) -> None:
        """Add a file to the total's list, with all that was counted since the file before it."""
        total, before = self._total, self._at_last_file_end
        now = _RowTotals(_row_count(total), total.examples, total.primitives)
        total.files.append(
            info._replace(
                rows=now.rows - before.rows,
                examples=now.examples - before.examples,
                primitives=now.primitives - before.primitives,
            )
        )
        self._at_last_file_end = now


def _keep(batch: Batch, trees: list[Parsed | None], corpus: Corpus, offset: int = 0) -> None:
    """Add a batch's examples to a corpus, with `offset` added to their lines."""
    corpus.outputs.update(zip((line + offset for line in batch.lines), batch.outputs, strict=False))
    rows = zip(batch.lines, batch.sentences, batch.types, trees, batch.forms, strict=True)
    for line, sentence, type_, tree, form in rows:
        if tree is None:
            continue
        shape = tree[0]
        if shape is PRIMITIVE:
            corpus.primitive_lines.append(line + offset)
        else:
            corpus.examples.append(_new_example((line + offset, sentence, type_, *tree, form)))


def _shards(batches: Iterable[Batch]) -> Iterator[list[Batch]]:
    """The batches in groups of about `_SHARD_SIZE`, without the columns that no count needs."""
    shard: list[Batch] = []
    size = 0
    for batch in batches:
        shard.append(batch._replace(types=(), outputs=()))
        size += sum(map(len, batch.forms))
        if size >= _SHARD_SIZE:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


def _file_info(file: TextFile, records: Records, last_row: int = 0) -> FileInfo:
    """What is known of a file before its rows are counted.

    If rows share lines, as in a JSON array, the number of the last row is beyond the last line.
    """
    lines = max(file.lines, last_row)
    return FileInfo(
        file.name,
        file.sha256,
        records.notation,
        lines,
        rows=0,
        examples=0,
        primitives=0,
        header=records.header,
    )


def _last_row(batch: Batch) -> int:
    return batch.lines[-1] if batch.lines else 0


def _row_count(inventory: Inventory) -> int:
    return inventory.examples + inventory.primitives + len(inventory.skipped)


def _not_empty(inventory: Inventory) -> Inventory:
    """The inventory, or an error that says why it has no example."""
    if inventory.examples:
        return inventory
    if inventory.skipped:
        file, line, cause = inventory.skipped[0]
        raise CorpusError(f"{cause}, and no other row is an example", file=file, line=line)
    raise CorpusError(
        "there are no examples" + (", only primitives" if inventory.primitives else ""),
        file=inventory.files[0].path if inventory.files else None,
    )
