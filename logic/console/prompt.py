"""The REPL's prompt: history, completion, highlighting and multi-line input.

The user enters commands, and rules and queries in clingo's syntax, which is close to Prolog's. The
`Shell` that runs them also says what can be completed, and when an entry needs no further line.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import click
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.filters import has_focus
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import PygmentsLexer
from pygments.lexers.prolog import PrologLexer

from logic.console.shell import Shell, usage

_COMMANDS_ON_FILES = ("load", "save", "collapse")
_MOST_COMPLETIONS = 200
#: The mode of a file that its owner alone may read and write.
_PRIVATE = 0o600


def terminal(shell: Shell) -> PromptSession[str]:
    """A prompt at which Enter runs a complete entry, and otherwise starts its next line."""
    keys = KeyBindings()

    @keys.add("enter", filter=has_focus("DEFAULT_BUFFER"))
    def run_or_continue(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if shell.is_complete(buffer.text) or not buffer.document.current_line.strip():
            buffer.validate_and_handle()
        else:
            buffer.newline()

    return PromptSession(
        history=_history(),
        completer=ShellCompleter(shell),
        complete_while_typing=False,
        lexer=PygmentsLexer(PrologLexer),
        key_bindings=keys,
        multiline=True,
    )


class ShellCompleter(Completer):
    """Commands, predicates with their meaning, files, and inside quotes the session's strings."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterator[Completion]:
        text, shell = document.text_before_cursor, self._shell
        command, space, rest = text.lstrip(" :").partition(" ")
        if space and command in _COMMANDS_ON_FILES:
            part = rest.rpartition("+")[2]  # a collapse may join several files
            yield from _matching(part, shell.choices(command))
            yield from PathCompleter(expanduser=True).get_completions(
                Document(part), complete_event
            )
        elif text.count('"') % 2:  # inside a string
            yield from _matching(text.rpartition('"')[2], shell.strings())
        else:
            word = re.split(r"\W", text)[-1]
            if space:
                yield from _matching(word, shell.choices(command))
            elif word == command:
                yield from _matching(word, shell.commands())
            yield from self._predicates(word)

    def _predicates(self, start: str) -> Iterator[Completion]:
        for predicate, help in self._shell.session.predicates().items():
            if predicate.name.startswith(start):
                meaning = help.text if help else ""
                yield Completion(predicate.name, -len(start), usage(predicate, help), meaning)


def _matching(start: str, words: Iterable[str]) -> Iterator[Completion]:
    completions = (Completion(word, -len(start)) for word in words if word.startswith(start))
    return islice(completions, _MOST_COMPLETIONS)


def _history() -> History:
    """Earlier entries, in a file that only the user can read, or else in memory."""
    path = Path(click.get_app_dir("kanlog"), "history")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=_PRIVATE)
        # `touch` sets the mode of a new file only. A link to /dev/null must leave that as it is.
        if path.is_file():
            path.chmod(path.stat().st_mode & _PRIVATE)
        path.open("a+b").close()  # raises unless the file can be both read and written
    except OSError:
        return InMemoryHistory()  # a read-only home is no reason to refuse a session
    return FileHistory(path)
