"""Printing: results on standard output, notes and progress on standard error."""

from __future__ import annotations

import json
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from logic.tabular import Table, cell_text

#: Control characters in corpus text are shown, so that they cannot steer the terminal.
_VISIBLE = {code: f"\\x{code:02x}" for code in (*range(10), *range(11, 32), *range(127, 160))}


def visible(text: str) -> str:
    return text.translate(_VISIBLE)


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
    click.echo(_wrapped(f"note: {text}"), err=True)


def print_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2, ensure_ascii=False))


def print_tables(tables: Iterable[Table]) -> None:
    """Print tables, each under its title and followed by an empty line."""
    for table in tables:
        print_table(table.header, table.rows, left=table.left, title=table.title)
        click.echo()


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, left: int = 1, title: str = ""
) -> None:
    """Print a table whose first `left` columns are text and whose others are figures.

    In a pipe it is as wide as it needs to be. In a narrow terminal, text folds and nothing is cut.
    """
    cells = [
        [visible(cell_text(cell)).replace("\n", " ") for cell in row] for row in (header, *rows)
    ]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    full = sum(widths) + 2 * (len(widths) - 1)
    if title:
        click.secho(_wrapped(title), bold=True)
    if sys.stdout.isatty() and full > shutil.get_terminal_size().columns:
        _print_folded(cells, left)
        return

    def line(row: Sequence[str]) -> str:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = (c + gaps[n] if n < left else gaps[n] + c for n, c in enumerate(row))
        return "  ".join(padded).rstrip()

    # rich takes 0.1 ms a cell, which long answers and the coverage command cannot spare.
    head, *body = map(line, cells)
    click.echo("\n".join([head, "─" * full, *body]))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _print_folded(cells: Sequence[Sequence[str]], left: int) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, name in enumerate(cells[0]):
        grid.add_column(Text(name), justify="left" if index < left else "right", overflow="fold")
    for row in cells[1:]:
        grid.add_row(*map(Text, row))
    Console().print(grid)


@contextmanager
def progress(description: str, *, after: int = 100_000) -> Iterator[Callable[[int], None]]:
    """Yield a function that counts work done, shown on a terminal once it passes `after`."""
    done = 0
    bar = None

    def advance(amount: int) -> None:
        nonlocal done, bar
        done += amount
        if bar is None and done >= after and sys.stderr.isatty():
            from rich.console import Console

            bar = Console(stderr=True).status("")
            bar.start()
        if bar is not None:
            bar.update(f"{description} {done:,}")

    try:
        yield advance
    finally:
        if bar is not None:
            bar.stop()
