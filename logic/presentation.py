"""Results as text: tables for papers, spreadsheets and notebooks, and shared turns of phrase.

Each result of an analysis gives its `Table`s, and a table writes itself as Markdown, LaTeX, CSV or
HTML. A corpus's text stays text in each: it is escaped, and its control characters are written out.

An *address* is the path of labels to a node of a tree, such as `agent.nmod_in`. A *collapse* is a
rule file that says which addresses and words count as the same.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # not an argument of the \\ above
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "–": "--",
}
# An underscore inside a word is no emphasis, so type names stay readable.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
#: A cell of a figure column: a number, a score such as "0.5 of 8,079", or one with its interval.
_NUMBER = r"[-+]?\d[\d,]*(?:\.\d+)?"
_FIGURE = re.compile(
    rf"(?P<value>{_NUMBER})"
    rf"(?: of (?P<total>{_NUMBER})| \((?P<low>{_NUMBER}) to (?P<high>{_NUMBER})\))?"
)
_NO_FIGURE = ("–", "none")
#: The start of a cell that a spreadsheet would take for a formula.
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
#: Control characters in corpus text are shown, so that they cannot steer the terminal.
_VISIBLE = {code: f"\\x{code:02x}" for code in (*range(10), *range(11, 32), *range(127, 160))}
#: The control characters that `json.dumps` leaves as they are: DEL, and those that follow it.
_HIGH_CONTROL = re.compile("[\x7f-\x9f]")
#: A list in a sentence is cut after this many items. The data keeps them all.
_MOST_LISTED = 6


class Table(NamedTuple):
    """A titled table. The first `left` columns are text, and the others are figures."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    left: int = 1

    def markdown(self) -> str:
        header, *rows = (
            [_MARKDOWN.sub(r"\\\g<0>", cell) for cell in row] for row in self._one_line_cells()
        )
        rule = [":--" if index < self.left else "--:" for index in range(len(header))]
        lines = [f"| {' | '.join(row)} |\n" for row in (header, rule, *rows)]
        return _MARKDOWN.sub(r"\\\g<0>", _one_line(self.title)) + "\n\n" + "".join(lines)

    def latex(self) -> str:
        """A tabular that needs the booktabs package."""
        escapes = str.maketrans(_LATEX)
        header, *rows = (
            " & ".join(cell.translate(escapes) for cell in row) + " \\\\\n"
            for row in self._one_line_cells()
        )
        columns = "l" * self.left + "r" * (len(self.header) - self.left)
        return (
            f"% {_one_line(self.title)}\n\\begin{{tabular}}{{{columns}}}\n\\toprule\n"
            f"{header}\\midrule\n{''.join(rows)}\\bottomrule\n\\end{{tabular}}\n"
        )

    def for_spreadsheet(self) -> Table:
        """The table with its figures as numbers, one to a column. The text columns stay text.

        >>> table = Table("", ["type", "gain", "G3"], [["+1", "+0.1183", "0.250 of 8,079"]])
        >>> table.for_spreadsheet()[1:3]
        (['type', 'gain', 'G3', 'G3: total'], [['+1', 0.1183, 0.25, 8079]])
        """
        header = list(self.header[: self.left])
        rows = [list(row[: self.left]) for row in self.rows]
        for column, name in enumerate(self.header[self.left :], self.left):
            cells = [_figures_in(row[column]) for row in self.rows]
            for figure in _FIGURE.groupindex:  # value, total, low and high
                if figure == "value" or any(figure in cell for cell in cells):
                    header.append(name if figure == "value" else f"{name}: {figure}")
                    for row, cell in zip(rows, cells, strict=True):
                        row.append(cell.get(figure, ""))
        return self._replace(header=header, rows=rows)

    def csv(self) -> str:
        """Figures are numbers. Text that a spreadsheet would run gets a leading apostrophe."""
        import csv
        import io

        def inert(cell: str) -> str:
            return f"'{visible(cell)}" if _FORMULA.match(cell) else visible(cell)

        text, table = io.StringIO(), self.for_spreadsheet()
        csv.writer(text, lineterminator="\n").writerows(
            [inert(cell) if isinstance(cell, str) else cell for cell in row]
            for row in (table.header, *table.rows)
        )
        return text.getvalue()

    def html(self) -> str:
        from html import escape

        def line(tag: str, row: Sequence[str]) -> str:
            sides = ["left" if index < self.left else "right" for index in range(len(row))]
            cells = (
                f'<{tag} style="text-align: {side}">{escape(cell)}</{tag}>'
                for side, cell in zip(sides, row, strict=True)
            )
            return f"<tr>{''.join(cells)}</tr>"

        header, *rows = self._one_line_cells()
        return (
            f"<table><caption>{escape(_one_line(self.title))}</caption>"
            f"<thead>{line('th', header)}</thead>"
            f"<tbody>{''.join(line('td', row) for row in rows)}</tbody></table>"
        )

    def _repr_html_(self) -> str:
        return self.html()

    def _one_line_cells(self) -> list[list[str]]:
        """The header and then the rows, as text without line breaks."""
        return [[_one_line(cell_text(cell)) for cell in row] for row in (self.header, *self.rows)]


class Tabular:
    """A result that a notebook shows as its tables."""

    def tables(self) -> Sequence[Table]:
        raise NotImplementedError

    def records(self) -> list[dict[str, Any]]:
        """Its rows for a data frame: dicts that have the same keys, and no nested values."""
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return "".join(table.html() for table in self.tables())


def _figures_in(cell: object) -> dict[str, object]:
    """The numbers in a cell of a figure column, by the names of the groups of `_FIGURE`."""
    if cell in _NO_FIGURE:
        return {}
    match = _FIGURE.fullmatch(cell) if isinstance(cell, str) else None
    if not match:
        return {"value": cell}
    texts = {name: text.replace(",", "") for name, text in match.groupdict().items() if text}
    return {name: float(text) if "." in text else int(text) for name, text in texts.items()}


def cell_text(cell: object) -> str:
    """A cell as it is shown: a count has commas between its thousands."""
    return f"{cell:,}" if type(cell) is int else str(cell)


def share(value: float, digits: int = 4) -> str:
    """A share that is printed as 0 or 1 only if it is exactly that."""
    step = 10**-digits
    if value not in (0, 1):
        value = min(max(value, step), 1 - step)
    return f"{value:.{digits}f}"


def percent(value: float, digits: int = 1) -> str:
    """A share in percent, without the sign. It gets more digits rather than round to 0 or 100.

    >>> percent(0.25, 0), percent(0.001, 0), percent(0.9999, 0), percent(1, 0)
    ('25', '0.1', '99.99', '100')
    """
    while 0 < value < 1 and round(100 * value, digits) in (0, 100):
        digits += 1
    return f"{100 * value:.{digits}f}"


def visible(text: str) -> str:
    """Text whose control characters are written out, as in `\\x1b`."""
    return text.translate(_VISIBLE)


def _one_line(text: str) -> str:
    return visible(" ".join(text.split()))


def json_text(data: object, indent: int | None = None) -> str:
    """JSON with letters as they are, and every control character escaped."""
    text = json.dumps(data, indent=indent, ensure_ascii=False)
    return _HIGH_CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def place(address: str) -> str:
    """An address as it is shown. The root's is empty, and so gets a name."""
    return address or "ROOT"


def marked(collapse: str, control: bool) -> str:
    """A collapse's name, which says so if it is a control: one that is too coarse on purpose."""
    return f"{collapse} (control)" if control else collapse


def branches(parents: Sequence[int]) -> list[str]:
    """What stands before each node of a tree that is drawn with a line for each node.

    `parents` has the index of each node's parent, or -1 for the root. The nodes are in preorder.

    >>> branches([-1, 0, 1, 0])
    ['', '├─ ', '│  └─ ', '└─ ']
    """
    last_child = {parent: node for node, parent in enumerate(parents)}
    drawn: list[str] = []
    margins: list[str] = []  # for each node, what the lines of its children start with
    for node, parent in enumerate(parents):
        if parent < 0:
            branch = margin = ""
        elif last_child[parent] == node:
            branch, margin = margins[parent] + "└─ ", margins[parent] + "   "
        else:
            branch, margin = margins[parent] + "├─ ", margins[parent] + "│  "
        drawn.append(branch)
        margins.append(margin)
    return drawn


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def listed(items: Sequence[str], last: str = " and ") -> str:
    """Items as a phrase.

    >>> listed("abc"), listed("abcdefghij")
    ('a, b and c', 'a, b, c, d, e and 5 more')
    """
    if len(items) > _MOST_LISTED:
        items = [*items[: _MOST_LISTED - 1], f"{len(items) - _MOST_LISTED + 1:,} more"]
    all_but_last = ", ".join(items[:-1])
    return last.join(part for part in (all_but_last, *items[-1:]) if part)
