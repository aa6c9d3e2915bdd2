"""A solver process that can be ended and replaced.

clingo cannot be interrupted while it grounds, never frees a symbol, and crashes on very deep
terms. In a process of its own none of that reaches the caller.

>>> worker = Worker()
>>> worker.call(divmod, 7, 2)
(3, 1)
>>> _ = worker.on_engine(Engine.ground, "p(1). p(2).")  # the child keeps one clingo `Engine`
>>> worker.on_engine(Engine.rows, "p", 1)
[(1,), (2,)]

`Worker` is the caller's side, and `serve` the child's. Requests and replies are pickled through the
child's standard input and output. On each side a thread moves what arrives into a queue, so that
the caller can check its limits while it waits, and the child notices if the caller is gone.
"""

from __future__ import annotations

import gc
import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, Concatenate, Literal, NamedTuple, ParamSpec, TypeVar

from logic.errors import CrashError, LimitError
from logic.solver.boot import end_process, take_process
from logic.solver.engine import Engine

P = ParamSpec("P")
T = TypeVar("T")

_USE_LESS_MEMORY = "try --jobs 1, a coarser collapse such as last, or a part of the corpus"
#: While a reply is awaited, the limits are checked this often.
_POLL_SECONDS = 0.05
_MEGABYTE = 2**20


class Limits(NamedTuple):
    """What one step over a user's rules may take."""

    seconds: float = 60.0
    megabytes: float = 2048.0


UNLIMITED = Limits(float("inf"), float("inf"))


class _WorkerRequest(NamedTuple):
    """What the caller sends: a function to run, in the way of the `Worker` method of that name."""

    method: Literal["call", "on_engine", "stream"]
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


class _WorkerReply(NamedTuple):
    """What the child sends back.

    It first says its `pid`. It answers a request with a `result`, or a stream with each `item` and
    then `done`. An `error` ends either.
    """

    kind: Literal["pid", "result", "item", "done", "error"]
    payload: Any = None


class Worker:
    """Runs module-level functions in a child process, one at a time, under `limits`.

    The process starts on first use. Passing a limit, a crash or Ctrl-C ends it, and the next call
    starts another, with an empty Engine; `starts` tells callers that this has happened.
    """

    #: `start` sets these for each process: what kills it, and its replies, with None at their end.
    _end_process: Callable[[], object]
    _replies: SimpleQueue[_WorkerReply | None]

    def __init__(self, limits: Limits = Limits()) -> None:
        self.limits = limits
        #: How many processes it has started.
        self.starts = 0
        self._process: subprocess.Popen[bytes] | None = None
        #: The solver's process id, as it reports it. In a virtual environment on Windows,
        #: `_process` is only a launcher, whose memory says nothing.
        self._pid: int | None = None

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> None:
        """Start the process now, so that it boots while the caller does something else."""
        if self.running:
            return
        self.stop()
        self._process = process = take_process()
        self._pid = None
        self.starts += 1
        # The process is also killed once this object is collected, or Python exits.
        self._end_process = weakref.finalize(self, end_process, process, os.getpid())
        self._replies = _listen(process.stdout)

    def stop(self) -> None:
        """End the process, whatever it is doing."""
        if self._process is not None:
            self._process = None
            self._end_process()

    @contextmanager
    def unlimited(self) -> Iterator[None]:
        """Lift the limits, for work that is known to finish."""
        limits, self.limits = self.limits, UNLIMITED
        try:
            yield
        finally:
            self.limits = limits

    def limited_if(self, is_limited: bool) -> AbstractContextManager[None]:
        """Keep the limits for a block, or lift them."""
        return nullcontext() if is_limited else self.unlimited()

    def interrupt(self) -> None:
        """Make a request that another thread is waiting for fail at once."""
        if process := self._process:
            process.kill()

    def megabytes(self) -> float:
        """The process's resident memory."""
        import psutil

        with suppress(psutil.Error):
            if self._process is not None and self._pid is not None:
                return float(psutil.Process(self._pid).memory_info().rss / _MEGABYTE)
        return 0.0

    def call(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `function(*args)` in the child process, and return its result."""
        return self.begin(function, *args, **kwargs)()

    def begin(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Callable[[], T]:
        """Start `function(*args)` in the child process, and return a function that awaits it.

        The worker takes no other request until that function has been called.
        """
        self._send(_WorkerRequest("call", function, args, kwargs))
        return self._result

    def on_engine(
        self, function: Callable[Concatenate[Engine, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `function(engine, *args)` on the Engine that the process keeps between calls."""
        self._send(_WorkerRequest("on_engine", function, args, kwargs))
        return self._result()  # type: ignore[no-any-return]

    def stream(
        self, function: Callable[P, Iterator[T]], *args: P.args, **kwargs: P.kwargs
    ) -> Iterator[T]:
        """Run a generator in the child process. Leaving it unfinished ends the process."""
        self._send(_WorkerRequest("stream", function, args, kwargs))
        yield from self._receive()

    def _send(self, request: _WorkerRequest) -> None:
        # An Engine that died unnoticed must be reported, not replaced by an empty one.
        if self._process is None or request.method != "on_engine":
            self.start()
        assert self._process is not None and self._process.stdin is not None
        try:
            _write(self._process.stdin, request)
        except OSError:  # a broken pipe, or on Windows EINVAL
            pass  # a dead process shows when its reply is awaited
        except BaseException:
            self.stop()  # half a request may have been sent
            raise

    def _result(self) -> Any:
        (result,) = self._receive()
        return result

    def _receive(self) -> Iterator[Any]:
        """The result of the last request, or the items of its stream. A limit ends the process."""
        finished = False
        try:
            check_limits = self._limit_check()
            while not finished:
                try:
                    reply = self._replies.get(timeout=_POLL_SECONDS)
                except Empty:
                    check_limits()
                    continue
                if reply is None:
                    raise CrashError(
                        "the solver crashed or was killed",
                        hint=f"is a term nested very deeply? If memory ran out, {_USE_LESS_MEMORY}",
                    )
                match reply.kind:
                    case "pid":
                        self._pid = reply.payload
                    case "item":
                        yield reply.payload
                        check_limits()
                    case "done":
                        finished = True
                    case "result":
                        finished = True
                        yield reply.payload
                    case "error":
                        finished = True
                        raise reply.payload
        finally:
            if not finished:
                self.stop()

    def _limit_check(self) -> Callable[[], None]:
        """A function that raises once the current request has used more than the limits allow.

        Memory counts from the first check, since the process may hold much from earlier requests.
        """
        seconds, megabytes = self.limits
        deadline = time.monotonic() + seconds
        baseline: float | None = None

        def check() -> None:
            nonlocal baseline
            if time.monotonic() > deadline:
                raise LimitError(
                    f"stopped at the time limit of {seconds:g} s",
                    hint="does a rule build ever larger terms? If not, raise --time-limit",
                )
            if megabytes != UNLIMITED.megabytes and self._pid is not None:
                used = self.megabytes()
                baseline = used if baseline is None else baseline
                if used - baseline > megabytes:
                    raise LimitError(
                        f"stopped at the memory limit of {megabytes:g} MB",
                        hint="does a rule build ever larger terms? If not, raise --memory-limit",
                    )

        return check


def _write(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def _listen(
    pipe: IO[bytes] | None, at_end: Callable[[], object] = lambda: None
) -> SimpleQueue[Any]:
    """A queue of the messages that arrive on a pipe, with None after the last."""
    assert pipe is not None
    messages: SimpleQueue[Any] = SimpleQueue()

    def read() -> None:
        try:
            with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
                while True:
                    messages.put(pickle.load(pipe))
        finally:
            messages.put(None)
            at_end()

    threading.Thread(target=read, daemon=True).start()
    return messages


def serve() -> None:
    """The child's loop. It exits as soon as its caller does, even in the middle of grounding."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever else prints goes to standard error, and not among the replies
    requests = _listen(sys.stdin.buffer, at_end=lambda: os._exit(0))
    with suppress(OSError):
        _write(replies, _WorkerReply("pid", os.getpid()))
    engine = Engine()
    gc.set_threshold(1_000_000)  # symbols come by the million, and hold no cycles
    for request in iter(requests.get, None):
        try:
            for reply in _replies_to(request, engine):
                _write(replies, reply)
        except RecursionError:
            _write(replies, _WorkerReply("error", LimitError("a term is nested too deeply")))
        except MemoryError:
            no_memory = LimitError("the solver ran out of memory", hint=_USE_LESS_MEMORY)
            _write(replies, _WorkerReply("error", no_memory))
        except Exception as error:
            _write(replies, _WorkerReply("error", error))


def _replies_to(request: _WorkerRequest, engine: Engine) -> Iterator[_WorkerReply]:
    method, function, args, kwargs = request
    if method == "stream":
        for item in function(*args, **kwargs):
            yield _WorkerReply("item", item)
        yield _WorkerReply("done")
    elif method == "on_engine":
        yield _WorkerReply("result", function(engine, *args, **kwargs))
    else:
        yield _WorkerReply("result", function(*args, **kwargs))
