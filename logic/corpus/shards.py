"""Counting a large corpus on an executor's workers.

This process cuts each file into *batches* of rows that are not yet parsed, and groups those into
larger *shards*. A worker parses one shard and returns its *inventory*, the counts of what is
distinct in its trees. The inventories are added up in the order of the files, so the result, or
the first error, is the one that a single process would give.

Only a few shards are under way at a time, so memory stays level however large the corpus is.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from logic.corpus.counting import count_shard
from logic.corpus.inventory import FileInfo, Inventory
from logic.corpus.layouts.records import Batch
from logic.corpus.layouts.text import TextFile
from logic.corpus.totals import Totals, file_info, row_count
from logic.errors import KanlogError

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

#: One task for an executor has forms of about this many characters.
SHARD_SIZE = 4_000_000

Shard = list[Batch]


def count_in_shards(
    files: Iterable[TextFile],
    totals: Totals,
    executor: Executor,
    workers: int,
    progress: Callable[[int], object],
) -> None:
    """Add the files to `totals`. `progress` is called with the number of rows newly counted."""
    # The shards under way, oldest first. What else `_cut` gives waits for its turn among them.
    queue: deque[Future[Inventory] | FileInfo | KanlogError] = deque()

    def collect_oldest() -> None:
        oldest = queue.popleft()
        if isinstance(oldest, KanlogError):
            raise oldest
        if isinstance(oldest, FileInfo):
            totals.end_file(oldest)
        else:
            counted = oldest.result()
            totals.inventory.merge(counted)
            progress(row_count(counted))

    for step in _cut(files, totals):
        if isinstance(step, list):
            queue.append(executor.submit(count_shard, step, totals.options.skip_bad))
        else:
            queue.append(step)
        while len(queue) > 2 * workers:  # enough to keep each of them busy
            collect_oldest()
    while queue:
        collect_oldest()


def _cut(files: Iterable[TextFile], totals: Totals) -> Iterator[Shard | FileInfo | KanlogError]:
    """Each file's shards and then its `FileInfo`.

    An error in reading is given last, and not raised: the rows before it are not parsed yet, and
    may hold an earlier one.
    """
    shard: Shard = []
    size = 0
    try:
        for file in files:
            records = totals.open(file)
            last_row = 0
            for batch in records.batches:
                shard.append(batch._replace(types=(), outputs=()))  # no count needs these columns
                size += sum(map(len, batch.forms))
                last_row = batch.lines[-1] if batch.lines else last_row
                if size >= SHARD_SIZE:
                    yield shard
                    shard, size = [], 0
            if shard:
                yield shard
                shard, size = [], 0
            yield file_info(file, records, last_row)
    except KanlogError as error:
        if shard:
            yield shard
        yield error
