"""The REPL's loop, which passes a `Shell` each entry from a terminal or a pipe.

An *entry* is a command, a rule or a query, and may take several lines. The shell says when one is
complete, and runs it.
"""

from __future__ import annotations

import io
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress

import click

from logic.console import output
from logic.console.app import BAD_INPUT, TOO_DEEP
from logic.console.shell import Shell
from logic.errors import KanlogError, Terminated
from logic.presentation import visible


def converse(shell: Shell) -> None:
    """Run a shell until its input ends. With piped input, any error makes the exit status 2."""
    if sys.stdin.isatty():
        _interactive(shell)
    else:
        _piped(shell)


def _interactive(shell: Shell) -> None:
    _warm_in_background(shell)
    from logic.console.prompt import terminal

    prompt = terminal(shell)
    output.paragraph(shell.banner())
    with suppress(EOFError):  # Ctrl-D, or the command `quit`
        while True:
            text = ""
            try:
                text = prompt.prompt(shell.prompt())
                _run(shell, text)
            except Terminated:
                raise
            except KeyboardInterrupt:
                if text:
                    click.echo("interrupted; the session is intact", err=True)
            _warm_in_background(shell)


def _piped(shell: Shell) -> None:
    failed = False
    with suppress(EOFError):
        for line, text in _entries(shell):
            failed |= not _run(shell, text, f"<stdin>:{line}: ")
    if failed:
        raise SystemExit(BAD_INPUT)


def _entries(shell: Shell) -> Iterator[tuple[int, str]]:
    """Each complete entry with the line where it starts. An empty line ends any entry."""
    lines: list[str] = []
    number = 0
    stream = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", errors="replace")
    for number, line in enumerate(stream, 1):
        lines.append(line)
        if not line.strip() or shell.is_complete("".join(lines)):
            yield number - len(lines) + 1, "".join(lines)
            lines = []
    yield number - len(lines) + 1, "".join(lines)


def _run(shell: Shell, text: str, place: str = "") -> bool:
    """Run one entry, and say whether it succeeded. An error is printed after its `place`."""
    try:
        shell.run(text)
    except KanlogError as error:
        click.echo(f"error: {place}{visible(str(error))}", err=True)
        return False
    except RecursionError:
        click.echo(TOO_DEEP, err=True)
        return False
    return True


def _warm_in_background(shell: Shell) -> None:
    """Let the solver work out what the next question needs, while the user reads and types."""

    def warm() -> None:
        with suppress(KanlogError):  # the next question reports it
            shell.session.warm()

    threading.Thread(target=warm, daemon=True).start()
