"""Counting a large corpus on an executor's workers.

This process cuts each file into *batches* of rows that are not yet parsed, and groups those into
larger *shards*. A worker parses one shard and returns its *inventory*, the counts of what is
distinct in its trees. The inventories are added up in the order of the files, so the result is
the one that a single process would give.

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

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

#: One task for an executor has forms of about this many characters.
SHARD_SIZE = 4_000_000


def count_in_shards(
    files: Iterable[TextFile],
    totals: Totals,
    executor: Executor,
    workers: int,
    progress: Callable[[int], object],
) -> None:
    """Add the files to `totals`. `progress` is called with the number of rows newly counted."""
    # The shards under way, oldest first. After a file's last shard comes its `FileInfo`.
    queue: deque[Future[Inventory] | FileInfo] = deque()

    def collect_oldest() -> None:
        oldest = queue.popleft()
        if isinstance(oldest, FileInfo):
            totals.end_file(oldest)
        else:
            counted = oldest.result()
            totals.inventory.merge(counted)
            progress(row_count(counted))

    for file in files:
        records = totals.open(file)
        last_row = 0
        for shard in _shards(records.batches):
            queue.append(executor.submit(count_shard, shard, totals.options.skip_bad))
            while len(queue) > 2 * workers:  # enough to keep each of them busy
                collect_oldest()
            last_row = max([last_row, *(batch.lines[-1] for batch in shard if batch.lines)])
        queue.append(file_info(file, records, last_row))
    while queue:
        collect_oldest()


def _shards(batches: Iterable[Batch]) -> Iterator[list[Batch]]:
    """The batches in groups of about `SHARD_SIZE`, without the columns that no count needs."""
    shard: list[Batch] = []
    size = 0
    for batch in batches:
        shard.append(batch._replace(types=(), outputs=()))
        size += sum(map(len, batch.forms))
        if size >= SHARD_SIZE:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard
