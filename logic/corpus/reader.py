"""Reading a source into an inventory, or into a corpus that also keeps its examples.

A *source* is some files, a table in memory, or examples that are parsed already. An *inventory*
counts what is distinct in their trees, so a training set of any size can stream into one.

>>> rows = [("The cat slept .", "sleep ( agent = * cat )"), ("Bo slept .", "sleep ( agent = Bo )")]
>>> read_inventory(rows)
<Inventory of 2 examples: 1 templates, 3 pairs>
>>> read_corpus(rows).examples[1].words
('sleep', 'Bo')

A file's rows come as *batches*, column by column and not yet parsed. A row's *form* is its meaning
as text. Parsing it gives a tuple whose first item is the tree's shape. That is `PRIMITIVE` for a
row with one bare word, which gives a category and is no example.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

from logic.corpus.corpus import Corpus
from logic.corpus.counting import count_batch, count_streamed
from logic.corpus.example import PRIMITIVE, Example, Parsed
from logic.corpus.inventory import FileInfo, Inventory
from logic.corpus.layouts.columns import are_few
from logic.corpus.layouts.options import ReadOptions
from logic.corpus.layouts.records import Batch, read_records
from logic.corpus.layouts.rows import Origin
from logic.corpus.layouts.text import TextFile
from logic.corpus.originals import Original
from logic.corpus.shards import count_in_shards
from logic.corpus.sources import Source, open_file, open_source
from logic.corpus.totals import Totals, file_info, not_empty
from logic.errors import CorpusError, KanlogError
from logic.gc_pause import collector_paused

if TYPE_CHECKING:
    from concurrent.futures import Executor

#: Called with the number of rows newly read.
RowCounter = Callable[[int], object]

_DEFAULTS = ReadOptions()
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
    progress = progress or _ignore
    if not files:
        inventory = Inventory()
        while some := list(islice(examples, _EXAMPLES_AT_ONCE)):
            inventory.merge(Inventory.of(some))
            progress(len(some))
        return not_empty(inventory)
    totals = Totals(options)
    with ExitStack() as stack:
        if executor is None and jobs > 1:
            from logic.corpus.processes import Processes

            executor = stack.enter_context(Processes(jobs))
        if executor is None:
            for file in files:
                _count(file, totals, progress)
        else:
            workers = jobs if jobs > 1 else os.cpu_count() or 1
            count_in_shards(files, totals, executor, workers, progress)
    return totals.finish()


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
    totals = Totals(options)
    corpus = Corpus([], totals.inventory)
    for file in files:
        _count_and_keep(file, totals, corpus, progress or _ignore)
    totals.finish()
    return corpus


def read_beginnings(
    source: Source, options: ReadOptions, count: int, more: int = 0
) -> Iterator[Corpus]:
    """For each file, a corpus of its first `count` examples, for looking at, not for writing out.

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
        corpus.inventory.files.append(file_info(file, records))
        not_empty(corpus.inventory)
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
                batch = batch.only(wanted, faults=[])
            trees = count_batch(batch, options.skip_bad, Inventory())
            for sentence, form, tree in zip(batch.sentences, batch.forms, trees, strict=True):
                if tree and tree[0] is not PRIMITIVE:
                    yield _new_example((0, sentence, "", *tree, form))  # no line, and no type
        if file.sha256 != info.sha256:
            raise CorpusError("the file has changed since it was read", file=info.path)


def _count(file: TextFile, totals: Totals, progress: RowCounter) -> None:
    """Count a file in this process, and keep nothing of its rows."""
    records = totals.open(file)
    last_row = 0
    for batch in records.batches:
        with collector_paused():
            count_streamed(batch, totals.options.skip_bad, totals.inventory)
        last_row = batch.lines[-1] if batch.lines else last_row
        progress(len(batch.lines) + len(batch.faults))
    totals.end_file(file_info(file, records, last_row))


def _count_and_keep(file: TextFile, totals: Totals, corpus: Corpus, progress: RowCounter) -> None:
    """Count a file, and give the corpus its examples and what it needs to copy their rows."""
    records = totals.open(file)
    earlier_lines = sum(info.lines for info in totals.inventory.files)
    earlier_examples = len(corpus.examples)
    starts: list[int] = []  # the line on which each row starts, even a malformed one
    # Where rows share lines, as in nested JSON, `batch.lines` has the rows' numbers and
    # `batch.origins` their lines. In other files, `batch.origins` is empty.
    origins: dict[int, Origin] = {}
    last_row = 0
    for batch in records.batches:
        with collector_paused():
            trees = count_batch(batch, totals.options.skip_bad, totals.inventory)
            _keep(batch, trees, corpus, offset=earlier_lines)
            del trees  # before the collector can look through them
        origins.update(zip(batch.lines, batch.origins, strict=False))
        starts += [origin.line for origin in batch.origins] or batch.lines
        starts += (fault.line or 0 for fault in batch.faults)
        last_row = batch.lines[-1] if batch.lines else last_row
        progress(len(batch.lines) + len(batch.faults))
    totals.end_file(file_info(file, records, last_row))

    # A column that was guessed to hold types holds something else if its values hardly repeat.
    new = corpus.examples[earlier_examples:]
    if records.columns.is_type_guessed and not are_few([example.type for example in new]):
        corpus.examples[earlier_examples:] = [example._replace(type="") for example in new]
    kind = records.notation, records.header, records.table_kind
    corpus.originals.append(
        Original(file, records.layout, records.columns, records.paragraphs, kind, starts, origins)
    )


def _keep(batch: Batch, trees: list[Parsed | None], corpus: Corpus, offset: int = 0) -> None:
    """Add a batch's examples to a corpus, with `offset` added to their lines."""
    # `outputs` is empty unless the forms are a model's inputs, as SCAN's commands are.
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


def _ignore(rows: int) -> None:
    """The `progress` of a caller who gives none."""
