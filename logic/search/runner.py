"""The clock and the solver process under which a search runs.

A search keeps its best result so far in a variable, and improves it inside a `Search` block:

    best = greedy_proposal()
    with search:
        search.solve(problem, on_better=remember)

Whatever ends the block, the best result is still there, and `search.stopped` says what happened.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Literal, Self

from logic.errors import CrashError, KanlogError, LimitError
from logic.solver.optimize import Choice, OutOfRounds, Problem, improve
from logic.solver.worker import Worker
from logic.theory.corpora import Corpora

#: The seconds that `discover` and `repair` search by default.
TIME_LIMIT = 20.0
#: What cut a search short.
Stop = Literal["time limit", "memory limit", "crash", "interrupt"]
#: Called with a line that says how far a search has come.
Progress = Callable[[str], object]


class _Stopped(Exception):
    def __init__(self, reason: Stop) -> None:
        self.reason: Stop = reason


class Search:
    """A `with` block that a limit or Ctrl-C ends quietly, leaving the reason in `stopped`.

    One search may be entered several times. All its blocks share the `seconds`, which run from
    the start of the first block. None means no time limit.
    """

    def __init__(self, corpora: Corpora, seconds: float | None, progress: Progress | None) -> None:
        if seconds is not None and not seconds > 0:
            raise KanlogError("the time limit must be above 0")
        self.stopped: Stop | None = None
        self.report = progress or (lambda text: None)
        self._seconds = math.inf if seconds is None else seconds
        self._deadline = math.inf
        self._worker: Worker = Worker(corpora.database.worker.limits)
        self._worker.start()  # it boots while the caller prepares its problem

    def __enter__(self) -> Self:
        self._deadline = min(self._deadline, time.monotonic() + self._seconds)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        self._worker.stop()
        if isinstance(error, _Stopped):
            self.stopped = error.reason
        elif isinstance(error, KeyboardInterrupt):
            self.stopped = "interrupt"
        return isinstance(error, _Stopped | KeyboardInterrupt)

    def check_time(self) -> None:
        """End the block if the time is up."""
        self._seconds_left()

    def solve(self, problem: Problem, on_better: Callable[[list[Choice]], object]) -> bool:
        """Pass ever better choices to `on_better`, and return whether the solver has a proof.

        A proof says that the last choices are the best or, if there were none, that the problem
        has no solution. Only a problem with a limit on its rounds can return without a proof.
        """
        self._worker.limits = self._worker.limits._replace(seconds=self._seconds_left())
        try:
            for choices in self._worker.stream(improve, problem):
                on_better(choices)
        except OutOfRounds:
            return False
        except CrashError:
            raise _Stopped("crash") from None
        except LimitError:
            self.check_time()  # if the limit was not that of time, it was that of memory
            raise _Stopped("memory limit") from None
        return True

    def _seconds_left(self) -> float:
        seconds = self._deadline - time.monotonic()
        if seconds <= 0:
            raise _Stopped("time limit")
        return seconds
