"""What a long command is doing, on one line of the terminal that leaves no trace.

`with status("solving") as say:` shows that text, and `say` replaces it. Blocks may be nested, and
the innermost text is shown. Nothing appears for the first second, or if standard error is no
terminal.
"""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from logic.presentation import visible

#: Work that is done sooner shows nothing, and does not load rich.
_QUIET_SECONDS = 1.0


@contextmanager
def status(text: str, *, shown: bool = True) -> Iterator[Callable[[str], None]]:
    """Show a text while the block runs, and yield a function that replaces the text."""
    if not shown:
        yield lambda text: None
        return
    depth = len(_LINE.texts)
    _LINE.texts.append(text)

    def say(text: str) -> None:
        _LINE.texts[depth] = text

    if sys.stderr.isatty():
        _LINE.show_soon()
    try:
        yield say
    finally:
        if depth == 0:  # or else the line goes on, with the outer block's text
            _LINE.hide()
        _LINE.texts.pop()


@contextmanager
def progress(description: str, *, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """Show a count while the block runs, and yield a function that adds to it."""
    done = 0

    def advance(amount: int) -> None:
        nonlocal done
        done += amount
        say(f"{description} {done:,}")

    with status(f"{description} 0", shown=shown) as say:
        yield advance


def hide_status() -> None:
    """Make way for something that is printed. The line stays away until another block opens."""
    _LINE.hide()


class _Line:
    """The status line. A thread draws it, with the time taken and the innermost task's text."""

    def __init__(self) -> None:
        #: One for each `status` block that is open, the innermost last.
        self.texts: list[str] = []
        self._hidden = threading.Event()
        self._thread: threading.Thread | None = None

    def show_soon(self) -> None:
        if self._thread is None:
            self._hidden.clear()
            self._thread = threading.Thread(target=self._show, daemon=True)
            self._thread.start()

    def hide(self) -> None:
        if self._thread is not None:
            self._hidden.set()
            self._thread.join()
            self._thread = None

    def _show(self) -> None:
        start = time.monotonic()
        if self._hidden.wait(_QUIET_SECONDS):
            return
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        def text() -> Text:
            innermost = visible(self.texts[-1])  # with its control characters written out
            return Text(f"[{time.monotonic() - start:.0f} s] {innermost}")

        with Live(
            console=Console(stderr=True),
            get_renderable=text,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        ):
            self._hidden.wait()


_LINE = _Line()
