"""What can be wrong with a .qvr file, a term or a graph.

A .qvr file declares a signature, which says what trees (*terms*) or graphs are well formed. Faults
in a text have a line and a column; faults in a term or a graph have a path to the part at fault.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

from logic.errors import KanlogError, did_you_mean

EXCERPT_WIDTH = 76


class Location(NamedTuple):
    """A place in a source text. Lines and columns count from 1."""

    file: str | None  # None for a text that came from no file
    line: int
    column: int
    line_text: str  # the whole of that line

    def __repr__(self) -> str:
        return f"{self.file or '<text>'}:{self.line}:{self.column}"

    def excerpt(self) -> str:
        """The line, cut to fit a terminal, above a caret that points at the column."""
        # In a long line, start so that the caret is three quarters of the way across.
        start = max(0, self.column - 1 - EXCERPT_WIDTH * 3 // 4)
        shown = self.line_text[start : start + EXCERPT_WIDTH]
        shown = "".join(character if character.isprintable() else " " for character in shown)
        return f"{shown}\n{' ' * (self.column - 1 - start)}^"


class SourceError(KanlogError):
    """A fault at a position of a source text, which is shown under a caret."""

    def __init__(self, cause: str, at: Location, hint: str | None = None) -> None:
        super().__init__(
            cause,
            file=at.file or "<text>",
            line=at.line,
            column=at.column,
            hint=f"{at.excerpt()}\n{hint}" if hint else at.excerpt(),
        )


class ParseError(SourceError):
    """The text is not QVR, or not a term."""


class CompileError(SourceError):
    """A declaration parses but means nothing."""


class IllFormedError(KanlogError):
    """A term or a graph breaks a typing rule or a user's constraint.

    `rule` names what was broken, such as `wrong_sort`. `path` leads to the fault: in a term,
    (operation, argument number from 0) pairs from the root down; in a graph, one pair of
    "vertex" or "edge" and its number. `item` is the place of the term or graph in its batch.
    """

    def __init__(
        self,
        cause: str,
        *,
        rule: str,
        path: tuple[tuple[str, int], ...],
        expected: str | None = None,
        found: str | None = None,
        item: int = 0,
        hint: str | None = None,
    ) -> None:
        super().__init__(cause, hint=hint)
        self.rule = rule
        self.path = path
        self.expected = expected
        self.found = found
        self.item = item


def refuse_unknown(names: Iterable[str], known: Collection[str], option: str, noun: str) -> None:
    """Raise if a caller's keyword argument, such as `rules=`, names something that is not known."""
    for name in names:
        if name not in known:
            cause = f"{option}= names {name}, which is no {noun}"
            raise KanlogError(cause, hint=did_you_mean(str(name), known))
