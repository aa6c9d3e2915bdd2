"""Independent questions shared out among solver processes."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import TypeVar

from logic.solver.database import Database

Task = TypeVar("Task")
Result = TypeVar("Result")


def share_out(
    databases: Sequence[Database], work: Callable[[Database, Task], Result], tasks: Sequence[Task]
) -> list[Result]:
    """Do each task on whichever database is free. The threads here only wait for processes.

    The first error, or Ctrl-C, ends the work on all of them.
    """
    if len(databases) == 1:
        return [work(databases[0], task) for task in tasks]
    waiting = deque(enumerate(tasks))
    outcomes: SimpleQueue[tuple[int, Result] | BaseException] = SimpleQueue()

    def serve(database: Database) -> None:
        try:
            while True:
                try:
                    index, task = waiting.popleft()
                except IndexError:
                    return
                outcomes.put((index, work(database, task)))
        except BaseException as error:
            outcomes.put(error)

    threads = [threading.Thread(target=serve, args=[each], daemon=True) for each in databases]
    results: dict[int, Result] = {}
    try:
        for thread in threads:
            thread.start()
        while len(results) < len(tasks):
            outcome = outcomes.get()
            if isinstance(outcome, BaseException):
                raise outcome
            results[outcome[0]] = outcome[1]
    except BaseException:
        waiting.clear()
        for thread, database in zip(threads, databases, strict=True):
            while thread.is_alive():
                database.worker.interrupt()
                thread.join(0.01)
        raise
    return [results[index] for index in range(len(tasks))]
