"""Printing: results on standard output, and notes on standard error.

So a result can be piped while the notes stay on the terminal. All text but JSON passes through
`visible`, which keeps the control characters of a user's data from acting on the terminal.
"""

from __future__ import annotations

import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence

import click

from logic.console.layout import layout
from logic.console.status import hide_status
from logic.presentation import Table, cell_text, json_text, visible


def echo(text: str = "") -> None:
    """Print a result as it is."""
    click.echo(visible(text))


def _wrapped(text: str) -> str:
    return textwrap.fill(visible(text), min(shutil.get_terminal_size((100, 24)).columns, 100))


def paragraph(text: str) -> None:
    """Print a result in words, wrapped to the terminal."""
    click.echo(_wrapped(text))


def note(text: str) -> None:
    """Tell the user something that is not the result."""
    hide_status()
    click.echo(_wrapped(f"note: {text}"), err=True)


def print_json(data: object) -> None:
    click.echo(json_text(data, indent=2))


def print_tables(tables: Iterable[Table]) -> None:
    """Print tables, each under its title and followed by an empty line."""
    for table in tables:
        print_table(table.header, table.rows, left=table.left, title=table.title)
        click.echo()


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, left: int = 1, title: str = ""
) -> None:
    """Print a table whose first `left` columns are text and whose others are figures.

    In a pipe it is as wide as it needs to be. In a terminal it fits, and nothing is cut.
    """
    cells = [
        [visible(cell_text(cell)).replace("\n", " ") for cell in row] for row in (header, *rows)
    ]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    if title:
        click.secho(_wrapped(title), bold=True)
    click.echo("\n".join(layout(cells, left, room)))
