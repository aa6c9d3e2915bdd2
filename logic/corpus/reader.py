"""Reading a source into an inventory, or into a corpus that also keeps its examples."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from logic.corpus.corpus import Corpus, Original
from logic.corpus.counting import count_batch, count_shard
from logic.corpus.example import PRIMITIVE, Example, Parsed
from logic.corpus.inventory import NEUTRAL, FileInfo, Inventory, check_comparable
from logic.corpus.layouts.columns import are_few, flat_trees
from logic.corpus.layouts.frames import MemoryRows, ParquetFile, is_parquet, rows_of
from logic.corpus.layouts.options import ReadOptions
from logic.corpus.layouts.pairs import ParallelFiles, is_parallel, without_partners
from logic.corpus.layouts.records import Batch, Records, read_records
from logic.corpus.layouts.rows import Origin
from logic.corpus.layouts.text import TextFile, expand
from logic.errors import CorpusError, KanlogError
from logic.files import StrPath
from logic.gc_pause import collector_paused

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

#: A path, a glob, "-" for standard input, or several of these. Or examples. Or a table in memory:
#: a frame, a Hugging Face data set, or a list of dicts, tuples or strings.
Source = StrPath | Iterable[Any]
#: Called with the number of rows newly read.
Progress = Callable[[int], object]

_DEFAULTS = ReadOptions()
_SHARD_SIZE = 4_000_000  # characters of forms in one task for an executor
_EXAMPLES_AT_ONCE = 5000
_ITEMS_SEEN = 20  # to tell paths from rows
_PATH = re.compile(r"[^\s({]+|[^\t\n{]*(?:\.\w{1,8}|[/\\]\*+)")

_new_example = partial(tuple.__new__, Example)  # twice as quick as calling Example


def read_inventory(
    source: Source,
    options: ReadOptions = _DEFAULTS,
    *,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Inventory:
    """Count a corpus as it streams by, in memory that follows what is distinct in it.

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
        reading = _Reading(options, progress)
        for file in files:
            if executor is None:
                reading.read(file)
            else:
                reading.share_out(file, executor, jobs)
        return reading.finish()


def read_corpus(
    source: Source, options: ReadOptions = _DEFAULTS, *, progress: Progress | None = None
) -> Corpus:
    """Read a corpus and keep its examples.

    The lines of several files are numbered on, as if the files were one. Examples given as
    objects keep their lines if all differ, and are otherwise numbered from 1.
    """
    files, given = open_source(source, keep=True)
    if not files:
        examples = list(given)
        if len({example.line for example in examples} - {0}) < len(examples):
            examples = [example._replace(line=line) for line, example in enumerate(examples, 1)]
        return Corpus(examples, read_inventory(examples, progress=progress))
    corpus = Corpus([], Inventory())
    reading = _Reading(options, progress)
    for file in files:
        reading.read(file, corpus)
    corpus.inventory = reading.finish()
    return corpus


def read_beginnings(
    source: Source, options: ReadOptions, count: int, more: int = 0
) -> Iterator[Corpus]:
    """For each file, a corpus of its first so many examples. It cannot copy rows.

    Up to `more` examples follow those. They are not counted, and a fault among them ends them.
    """
    for file in open_source(source)[0]:
        records = read_records(file, options)
        original = Original(file, records.rows, records.columns, False, None, [], {})
        corpus = Corpus([], Inventory(notation=records.notation), originals=[original])
        rows = chain.from_iterable(map(Batch.one_by_one, records.batches))
        for batch in rows:
            _keep(batch, count_batch(batch, options.skip_bad, corpus.inventory), 0, corpus)
            if len(corpus.examples) == count:
                break
        with suppress(KanlogError):
            for batch in islice(rows, more):
                _keep(batch, count_batch(batch, False, Inventory()), 0, corpus)
        corpus.inventory.files.append(_info(file, records))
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
            for sentence, form, parsed in zip(batch.sentences, batch.forms, trees, strict=True):
                if parsed and parsed[0] is not PRIMITIVE:
                    yield _new_example((0, sentence, "", *parsed, form))
        if file.sha256 != info.sha256:
            raise CorpusError("the file has changed since it was read", file=info.path)


class _Reading:
    """The files of one source, counted in order."""

    def __init__(self, options: ReadOptions, progress: Progress | None) -> None:
        self._options = options
        self._progress = progress or (lambda rows: None)
        self._total = Inventory()
        self._counted = (0, 0, 0)  # the rows, examples and primitives of the files finished
        #: Shards under way, and the ends of files among them.
        self._waiting: deque[Future[Inventory] | FileInfo] = deque()

    def read(self, file: TextFile, corpus: Corpus | None = None) -> None:
        """Count a file in this process, and add its examples to a corpus if there is one."""
        records = self._records(file)
        offset = sum(info.lines for info in self._total.files)
        before = len(corpus.examples) if corpus else 0
        starts: list[int] = []
        origins: dict[int, Origin] = {}
        last = 0
        for batch in records.batches:
            with collector_paused():
                results = count_batch(batch, self._options.skip_bad, self._total)
                if corpus is not None:
                    _keep(batch, results, offset, corpus)
                    origins.update(zip(batch.lines, batch.origins, strict=False))
                    starts += [origin.line for origin in batch.origins] or batch.lines
                    starts += (fault.line or 0 for fault in batch.faults)
                del results  # before the collector can look through them
            last = _last(batch) or last
            self._progress(len(batch.lines) + len(batch.faults))
        self._end_file(_info(file, records, last))
        if corpus is not None:
            own = corpus.examples[before:]
            if records.columns.is_type_guessed and not are_few([e.type for e in own]):
                corpus.examples[before:] = [example._replace(type="") for example in own]
            kind = records.notation, records.header, records.layout
            corpus.originals.append(
                Original(
                    file, records.rows, records.columns, records.paragraphs, kind, starts, origins
                )
            )

    def share_out(self, file: TextFile, executor: Executor, workers: int) -> None:
        """Submit a file's shards, with only so many under way as keep the workers busy."""
        records = self._records(file)
        last = 0
        for shard in _shards(records.batches):
            self._waiting.append(executor.submit(count_shard, shard, self._options.skip_bad))
            self._collect(leaving=2 * workers)
            last = max(last, *map(_last, shard))
        self._waiting.append(_info(file, records, last))

    def finish(self) -> Inventory:
        self._collect(leaving=0)
        total = _not_empty(self._total)
        # A JSON tree says outright that it has no children. In any other, text may be misread so.
        if total.notation != NEUTRAL and set(map(len, total.templates)) == {1}:
            raise flat_trees(total.files[0].path, total.notation)
        return total

    def _collect(self, leaving: int) -> None:
        while len(self._waiting) > leaving:
            first = self._waiting.popleft()
            if isinstance(first, FileInfo):
                self._end_file(first)
            else:
                counted = first.result()
                self._total.merge(counted)
                self._progress(_rows(counted))

    def _records(self, file: TextFile) -> Records:
        records, total = read_records(file, self._options), self._total
        check_comparable(total, Inventory(notation=records.notation, files=[_info(file, records)]))
        total.merge(Inventory(notation=records.notation))
        return records

    def _end_file(self, info: FileInfo) -> None:
        total, before = self._total, self._counted
        self._counted = (_rows(total), total.examples, total.primitives)
        rows, examples, primitives = (a - b for a, b in zip(self._counted, before, strict=True))
        total.files.append(info._replace(rows=rows, examples=examples, primitives=primitives))


def _keep(batch: Batch, results: list[Parsed | None], offset: int, corpus: Corpus) -> None:
    """Add a batch's examples to a corpus, given what their forms say."""
    corpus.outputs.update(zip((line + offset for line in batch.lines), batch.outputs, strict=False))
    rows = zip(batch.lines, batch.sentences, batch.types, results, batch.forms, strict=True)
    for line, sentence, type_, parsed, form in rows:
        if parsed is None:
            continue
        if parsed[0] is PRIMITIVE:
            corpus.primitive_lines.append(line + offset)
        else:
            corpus.examples.append(_new_example((line + offset, sentence, type_, *parsed, form)))


def _shards(batches: Iterable[Batch]) -> Iterator[list[Batch]]:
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


def is_in_memory(source: Source) -> bool:
    """Whether a source is a frame or a list of rows, which is held already."""
    if isinstance(source, Iterator | str | os.PathLike):
        return False
    first = list(islice(rows_of(source), _ITEMS_SEEN))
    return bool(first) and not isinstance(first[0], Example) and not _are_paths(source, first)


def open_file(path: str, *, keep: bool = False) -> TextFile:
    kind = ParallelFiles if is_parallel(path) else ParquetFile if is_parquet(path) else TextFile
    return kind(path, keep=keep)


def open_source(source: Source, *, keep: bool = False) -> tuple[list[TextFile], Iterator[Example]]:
    """A source's files, rows in memory counting as one, or else its examples."""
    items: Iterator[Any] = (
        iter([source]) if isinstance(source, str | os.PathLike) else rows_of(source)
    )
    first = list(islice(items, _ITEMS_SEEN))
    items = chain(first, items)
    if not first or isinstance(first[0], Example):
        return [], items
    if _are_paths(source, first):
        return [open_file(path, keep=keep) for path in without_partners(expand(items))], iter(())
    if not isinstance(first[0], str | Mapping | tuple | list):
        kind = type(first[0]).__name__
        raise TypeError(f"a corpus is made of paths, Examples, dicts or strings, not {kind}")
    return [MemoryRows(items, keep=keep)], iter(())


def _are_paths(source: Source, first: list[Any]) -> bool:
    """Strings in a list are rows if they neither name a file nor all look as if they should."""
    if any(isinstance(item, os.PathLike) for item in first):
        return True
    if not all(isinstance(item, str) for item in first):
        return False
    if isinstance(source, str | tuple):
        return True
    return any(map(os.path.isfile, first)) or all(map(_PATH.fullmatch, first))


def _info(file: TextFile, records: Records, last: int = 0) -> FileInfo:
    """`last` is the number of its last row, which is past its last line if rows share lines."""
    lines = max(file.lines, last)
    return FileInfo(file.name, file.sha256, records.notation, lines, 0, 0, 0, records.header)


def _last(batch: Batch) -> int:
    return batch.lines[-1] if batch.lines else 0


def _rows(inventory: Inventory) -> int:
    return inventory.examples + inventory.primitives + len(inventory.skipped)


def _not_empty(inventory: Inventory) -> Inventory:
    if inventory.examples:
        return inventory
    if inventory.skipped:
        file, line, cause = inventory.skipped[0]
        raise CorpusError(f"{cause}, and no other row is an example", file=file, line=line)
    raise CorpusError(
        "there are no examples" + (", only primitives" if inventory.primitives else ""),
        file=inventory.files[0].path if inventory.files else None,
    )
