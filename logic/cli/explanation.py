"""An explanation as text for a terminal.

It shows one test example's tree, why it fails, and what training licenses in it. A *gate*, G1 to
G4, checks that training has some part of the example, and the *verdict* is the first that it fails.

A *position* is a word at an address (a path of labels), and a *template* is a tree's addresses. A
*collapse* says which addresses and words count as the same. A position's *witnesses* are the
(address, word) pairs of training that count as the same as it.
"""

from __future__ import annotations

import os
import shutil
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

import click

from logic.analysis.explain.result import Explanation, QuotedRow
from logic.presentation import branches, marked, times, visible
from logic.theory.collapses import CONTROLS

#: If an example has more licensed positions than this, each shows only one witness.
_MANY_POSITIONS = 8
_NARROWEST, _WIDEST = 40, 100


class _Paragraph(NamedTuple):
    """Text to be wrapped, and what stands before its first line and before its other lines."""

    text: str
    first: str = "  "
    rest: str = "  "

    def wrapped(self, width: int) -> str:
        return textwrap.fill(
            visible(self.text),
            max(width, _NARROWEST),
            initial_indent=self.first,
            subsequent_indent=self.rest,
            break_on_hyphens=False,
        )


def render(explanation: Explanation, width: int | None = None) -> str:
    """The text, with colours that `click.echo` drops in a pipe and `click.unstyle` removes."""
    width = width or min(shutil.get_terminal_size((_WIDEST, 24)).columns, _WIDEST)
    blocks = [_heading(explanation, width), "\n".join(_tree(explanation))]
    sections = {
        "Why it fails": _failures(explanation),
        "What training licenses": _licences(explanation),
        "The nearest observed template": _nearest(explanation),
        "Under the default collapses": _default_verdicts(explanation),
    }
    for title, paragraphs in sections.items():
        if lines := [paragraph.wrapped(width) for paragraph in paragraphs]:
            blocks.append("\n".join([click.style(title, bold=True), *lines]))
    return "\n\n".join(blocks)


def _heading(explanation: Explanation, width: int) -> str:
    type_ = f" ({explanation.type})" if explanation.type else ""
    sentence = f": {explanation.sentence}" if explanation.sentence else ""
    example = _Paragraph(f"Line {explanation.line}{type_}{sentence}", first="").wrapped(width)
    verdict = _Paragraph(explanation.headline, first="").wrapped(width)
    colour = "green" if explanation.verdict == "admissible" else "red"
    return f"{example}\n{click.style(verdict, fg=colour, bold=True)}"


def _tree(explanation: Explanation) -> Iterator[str]:
    """A line for each position, with a cross and the gate if it fails one."""
    positions = explanation.positions
    drawn = branches([position.parent for position in positions])
    for position, branch, gate in zip(positions, drawn, explanation.marks, strict=True):
        label = f"{visible(position.label)}: " if position.parent >= 0 else ""
        word = visible(position.word)
        if gate:
            word = click.style(f"{word}  ✗ {gate}", fg="red", bold=True)
        yield f"  {branch}{label}{word}"


def _failures(explanation: Explanation) -> Iterator[_Paragraph]:
    for gate, subject, text in explanation.reasons:
        label = f"  {gate}  "
        yield _Paragraph(f"{subject}: {text}.", first=label, rest=" " * len(label))


def _licences(explanation: Explanation) -> Iterator[_Paragraph]:
    licensed = explanation.licensed
    for position in licensed:
        witnesses = position.witnesses
        if len(licensed) > _MANY_POSITIONS:
            witnesses = witnesses[:1]
        witness_count = position.pairs  # of which `witnesses` has only the first few
        shown = [(witness.address, witness.word) for witness in witnesses]
        # If training has this very word here and nothing like it, one short line says so.
        if witness_count == 1 and shown == [(position.address, position.word)]:
            yield _Paragraph(f"{position}: seen {times(position.support)}", rest="    ")
            yield _indented(_quoted(witnesses[0].source))
            continue
        yield _Paragraph(f"{position}: {position.evidence}", rest="    ")
        for witness in witnesses:
            yield _indented(f"{witness}, {times(witness.count)}; {_quoted(witness.source)}")
        if more := witness_count - len(witnesses):
            yield _indented(f"and {more:,} more {'pair' if more == 1 else 'pairs'}")


def _nearest(explanation: Explanation) -> Iterator[_Paragraph]:
    yield _Paragraph(explanation.comparison)
    yield _indented(_quoted(explanation.nearest.source))


def _default_verdicts(explanation: Explanation) -> Iterator[_Paragraph]:
    """The verdict under each of the seven or eight collapses that `coverage` shows by default.

    Those that are too coarse on purpose, the controls, are marked.
    """
    verdicts = {
        marked(name, name in CONTROLS): verdict for name, verdict in explanation.defaults.items()
    }
    column = max(map(len, verdicts)) + 2
    for name, verdict in verdicts.items():
        yield _Paragraph(f"{name:<{column}}{verdict}")
    yield _Paragraph(explanation.remedy)


def _indented(text: str) -> _Paragraph:
    return _Paragraph(text, first=" " * 6, rest=" " * 8)


def _quoted(row: QuotedRow) -> str:
    where = f"{os.path.basename(row.file)}:" if row.file else "training example "
    return f"{where}{row.line}  {row.sentence}"
