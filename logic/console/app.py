"""What the `kanlog` and `kanlog-qvr` commands share: lazy subcommands, errors and exit codes."""

from __future__ import annotations

import atexit
import errno
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import click

from logic.errors import KanlogError, Terminated
from logic.presentation import visible
from logic.solver.boot import booted_ahead

# Exit statuses.
CHECK_FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130
TERMINATED = 143

TOO_DEEP = "error: a term is nested too deeply"
_WINDOWS = sys.platform == "win32"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class App(click.Group):
    """A group whose commands are imported only when they run.

    `modules` gives, for each command, the module that holds it as `command`, and its summary.
    `solvers` says how many clingo processes a command usually needs. They take a while to start,
    so they start while the command is being imported.
    """

    def __init__(
        self,
        name: str,
        summary: str,
        modules: Mapping[str, tuple[str, str]],
        solvers: Callable[[str], int] = lambda command: 0,
    ) -> None:
        settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
        super().__init__(name, help=summary, context_settings=settings)
        self.modules = modules
        self.solvers = solvers
        click.version_option(package_name="kanlog")(self)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.modules)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Start a command's solvers before it is imported, unless it will not run."""
        will_run = not (ctx.resilient_parsing or {"-h", "--help"} & set(args))
        if args[0] in self.modules and will_run:
            ctx.with_resource(booted_ahead(self.solvers(args[0])))
        return super().resolve_command(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.modules:
            return None
        module, _ = self.modules[cmd_name]
        command: click.Command = import_module(module).command
        command.name = cmd_name
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands without importing them."""
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in self.modules.items()])

    def main(self, args: Sequence[str] | None = None, *others: Any, **settings: Any) -> Any:
        # On Windows click would expand a quoted glob, and of its test files only the last would be
        # tested. The readers expand globs, so all that is left of a shell's work is the ~.
        if args is None and _WINDOWS:
            args = [os.path.expanduser(argument) for argument in sys.argv[1:]]
        with _sigterm_as_interrupt(), _checking_output():
            return super().main(args, *others, windows_expand_args=False, **settings)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command. A fault that the user can mend gives a message and an exit status."""
        if isinstance(sys.stdout, io.TextIOWrapper):
            encoding = None if sys.stdout.isatty() else "utf-8"
            sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
        gc.set_threshold(500_000)  # corpora are millions of objects, and almost none form cycles
        try:
            return super().invoke(ctx)
        except KanlogError as error:
            click.echo(f"error: {visible(str(error))}", err=True)
            ctx.exit(BAD_INPUT)
        except RecursionError:
            click.echo(TOO_DEEP, err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("interrupted", err=True)
            ctx.exit(INTERRUPTED)
        finally:
            atexit.register(gc.freeze)  # or else Python would look through all of them as it exits


@contextmanager
def _sigterm_as_interrupt() -> Iterator[None]:
    """Let SIGTERM act like Ctrl-C, so that work is kept and no scratch file stays behind.

    A second SIGTERM ends the program at once.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    owner = os.getpid()

    def terminate(*_: object) -> None:
        if os.getpid() != owner:  # a forked reader has nothing to keep
            os._exit(TERMINATED)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        raise Terminated

    previous = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        # `terminate` leaves the default handler behind, which tells that it has run.
        was_terminated = signal.signal(signal.SIGTERM, previous) == signal.SIG_DFL
        if was_terminated:
            sys.exit(TERMINATED)


@contextmanager
def _checking_output() -> Iterator[None]:
    """End with a failing status if standard output cannot be written, as on a full disk."""
    sys.stdout = sys.stdout or io.StringIO()  # it is None if the caller closed it
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        is_unread = error.errno == (errno.EINVAL if _WINDOWS else errno.EPIPE)
        if error.filename or not (is_unread or error.errno in _NO_ROOM):
            raise
        with suppress(OSError):  # or else Python tries again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if is_unread:  # as after `| head`
            sys.exit(CHECK_FAILED)
        with suppress(OSError):
            click.echo(f"error: cannot write the output: {error.strerror}", err=True)
        sys.exit(BAD_INPUT)
