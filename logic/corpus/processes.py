"""The child processes that count a large corpus when `jobs` is above 1.

They are started afresh, and not through multiprocessing, for two reasons. A user's script then
needs no `if __name__ == "__main__"`. And a child inherits no other child's pipe, so it sees its own
close when the caller ends, even if the caller was killed.

A task is pickled to a child's standard input, and its result or error comes back on the standard
output. `Processes` is the caller's side, and `serve` the child's.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from logic.errors import LimitError

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Processes(ThreadPoolExecutor):
    """An executor whose threads each hand their tasks to a process of their own."""

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs)
        self._of_thread = threading.local()
        self._started: list[subprocess.Popen[bytes]] = []

    def submit(self, task: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._call, (task, args, kwargs))

    def __exit__(self, *_: object) -> None:
        """Kill the processes, so that threads which wait for one end. Then close the pipes."""
        self.shutdown(wait=False, cancel_futures=True)
        for process in self._started:
            process.kill()
        self.shutdown()
        for process in self._started:  # a thread may have started one in the meantime
            with suppress(OSError), process:
                process.kill()

    def _call(self, request: object) -> Any:
        """Send a task to this thread's process, which is started for its first, and await it."""
        if not hasattr(self._of_thread, "process"):
            self._of_thread.process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, *map(os.path.abspath, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C is for the caller to handle
            )
            self._started.append(self._of_thread.process)
        process = self._of_thread.process
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            result, error = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise LimitError("a reading process was killed", hint="try fewer --jobs") from None
        if error:
            raise error
        return result


def serve() -> None:
    """A process's loop. It exits as soon as its caller does, even in the middle of a task."""
    requests: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever else prints goes to standard error, and not among the replies
    threading.Thread(target=listen, daemon=True).start()
    while True:
        task, args, kwargs = requests.get()
        reply: tuple[object, Exception | None]
        try:
            reply = task(*args, **kwargs), None
        except Exception as error:
            reply = None, error
        with suppress(OSError):
            pickle.dump(reply, replies)
            replies.flush()
