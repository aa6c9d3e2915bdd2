"""Fitting a table to a width.

rich lays out a table only where text must be wrapped: at 0.1 ms a cell it is too slow for long
answers, and it would break figures across lines.

>>> print(*layout([["type", "examples"], ["recursion", "1,000"]], left=1, room=80), sep="\\n")
type       examples
───────────────────
recursion     1,000
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

#: The header, and then the rows.
TableText = Sequence[Sequence[str]]
#: The spaces between two columns.
_GAP = 2
_LONGEST_RULE = 200


def layout(cells: TableText, left: int, room: int) -> Iterator[str]:
    """The lines of a table, within `room` characters if that is possible.

    The first `left` columns are text, and the others are figures.
    """
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    excess = _total(widths) - room
    is_names_and_figures = left == 1 and len(widths) > 1
    if excess <= 0:
        yield from _aligned(cells, widths, left)
    elif not is_names_and_figures:
        yield from _wrapped(cells, left, room)
    elif widths[0] > excess or len(widths) == 2:  # narrowing the column of names makes it fit
        yield from _aligned(cells, [max(widths[0] - excess, 0), *widths[1:]], left)
    else:  # the figures alone are too wide, so they come in two blocks
        middle = (len(widths) + 1) // 2
        yield from layout([row[:middle] for row in cells], left, room)
        yield ""
        yield from layout([[row[0], *row[middle:]] for row in cells], left, room)


def _aligned(cells: TableText, widths: Sequence[int], left: int) -> Iterator[str]:
    """The table in columns of these widths. A first cell that is too wide gets its own line."""
    for number, row in enumerate(cells):
        if _width(row[0]) > widths[0]:
            yield row[0]
            row = ["", *row[1:]]
        padded = []
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            padding = " " * (width - _width(cell))
            padded.append(cell + padding if column < left else padding + cell)
        yield (" " * _GAP).join(padded).rstrip()
        if number == 0:
            yield "─" * min(_total(widths), _LONGEST_RULE)


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)


def _wrapped(cells: TableText, left: int, room: int) -> Iterator[str]:
    """The table with its text wrapped inside the cells."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, name in enumerate(cells[0]):
        table.add_column(Text(name), justify="left" if index < left else "right", overflow="fold")
    for row in cells[1:]:
        table.add_row(*map(Text, row))
    for segments in Console(width=room, height=1).render_lines(table):
        yield "".join(segment.text for segment in segments).rstrip()


def _width(text: str) -> int:
    """The columns that a text takes in a terminal, where 猫 takes two."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
