"""Independent tasks shared out among several databases, each with a clingo process of its own."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from typing import TypeVar

from logic.solver.database import Database

Task = TypeVar("Task")
Result = TypeVar("Result")


def share_out(
    databases: Sequence[Database], work: Callable[[Database, Task], Result], tasks: Sequence[Task]
) -> list[Result]:
    """`work(database, task)` for each task, in order, on whichever database is free.

    The threads here only wait for the solvers' processes. The first error, or Ctrl-C, ends the
    work on all of them.
    """
    if len(databases) == 1:
        return [work(databases[0], task) for task in tasks]
    free = list(databases)

    def run(task: Task) -> Result:
        database = free.pop(0)  # there is one for each thread
        try:
            return work(database, task)
        finally:
            free.append(database)

    futures: list[Future[Result]] = []
    with ThreadPoolExecutor(len(databases)) as pool:
        try:
            futures.extend(pool.submit(run, task) for task in tasks)
            for future in as_completed(futures):
                future.result()
        finally:
            # After an error, end the tasks that still run. One may start its solver anew before
            # it notices, so the solvers are interrupted again and again.
            pool.shutdown(wait=False, cancel_futures=True)
            while any(future.running() for future in futures):
                for database in databases:
                    database.worker.interrupt()
                time.sleep(0.01)
    return [future.result() for future in futures]
