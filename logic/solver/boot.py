"""Starting and ending a solver's process.

A command starts its solvers first, so that they boot while it imports the rest of kanlog. This
module must therefore import nothing slow, such as clingo.
"""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

#: What the child runs. Its arguments are the caller's `sys.path`, so that it finds the same code.
_START = "import sys; sys.path[:] = sys.argv[1:]; from logic.solver.worker import serve; serve()"

#: Processes that have booted ahead, and that no `Worker` has taken yet.
_spares: list[subprocess.Popen[bytes]] = []


@contextmanager
def booted_ahead(count: int) -> Iterator[None]:
    """Start some processes now. Those that nobody takes are ended with the block."""
    _spares.extend(_launch() for _ in range(count))
    try:
        yield
    finally:
        while _spares:
            with _spares.pop() as unused:
                unused.kill()


def take_process() -> subprocess.Popen[bytes]:
    """A process for a `Worker`: one that has booted ahead, or else a new one."""
    try:
        return _spares.pop(0)
    except IndexError:
        return _launch()


def end_process(process: subprocess.Popen[bytes], owner: int) -> None:
    """Kill a solver's process, if the caller has the process id `owner`.

    A forked copy of the owner also runs this when it exits, and must leave the solver alone.
    """
    if os.getpid() == owner:
        process.kill()
        process.wait()
        with suppress(OSError):
            assert process.stdin is not None
            process.stdin.close()


def _launch() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, *map(os.path.abspath, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is for the caller to handle
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same, on Windows
    )
