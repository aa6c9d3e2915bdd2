"""kanlog show: how a file is read, for checking before anything is computed.

It reads only the beginning of each file. `_reading` gathers what was recognised as JSON, and the
drawing is made from that. The *layout* is the file's format, such as a table, and the *notation* is
how its trees are written.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import click

from logic.console import output
from logic.console.options import format_options, json_option, report_skipped, train_and_test
from logic.corpus import Corpus, Example, ReadOptions
from logic.corpus.alignment import Aligner
from logic.corpus.reader import read_beginnings

_WIDTH = 100
#: The alignment is learned from so many of the first rows.
_LEARNED_FROM = 2000


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE... | cogs]")
@click.option(
    "-n", "--count", type=click.IntRange(min=1), default=3, show_default=True, help="Rows to draw."
)
@json_option
@format_options
def command(files: tuple[str, ...], count: int, as_json: bool, read_options: ReadOptions) -> None:
    """Draw the first rows' trees, with the notation and the columns that were recognised.

    Each position is drawn as its label, its word, and its category in brackets. Beside it stands
    its part of the sentence, with its own token in [square brackets]. Where the notation does not
    state the tokens, they are learned from the first 2,000 rows. The rest of a file is not read.
    Primitive rows have no tree, and are passed over. Without files, the demo corpus is used.
    """
    source = train_and_test(files)[0] if files in ((), ("demo",), ("cogs",)) else files
    readings = []
    for corpus in read_beginnings(source, read_options, count, more=_LEARNED_FROM):
        report_skipped(corpus.inventory)
        reading = _reading(corpus, count)
        readings.append(reading)
        if not as_json:
            output.echo("\n".join(_drawn(reading, corpus.examples)))
    if as_json:
        output.print_json(readings)


def _reading(corpus: Corpus, count: int) -> dict[str, Any]:
    """What was recognised in a file, as JSON."""
    (original,) = corpus.originals
    header, columns = original.layout.header, original.columns
    names = [
        header[i] if header and header[i] else str(i + 1) for i in range(original.layout.width)
    ]
    aligner = Aligner(corpus.examples, columns.notation)
    roles = zip(("form", "sentence", "type", "output"), columns.indices, strict=True)
    return {
        "file": original.file.name,
        "layout": original.file.description or original.layout.description,
        "notation": columns.notation,
        "rows": original.layout.rows or None,
        "columns": {
            role: names[index]
            for role, index in roles
            if original.layout.has_columns and index is not None and index < len(names)
        },
        "examples": [
            _aligned(example, aligner) | {"output": corpus.outputs.get(example.line)}
            for example in corpus.examples[:count]
        ],
    }


def _aligned(example: Example, aligner: Aligner) -> dict[str, Any]:
    """An example as JSON, with the tokens of each position's own word and of its subtree."""
    alignment = aligner.align(example)
    cuts = aligner.spans(alignment).cuts
    positions = []
    for position, (address, word) in enumerate(example.positions()):
        place, cut = alignment.places[position], cuts[position]
        positions.append(
            {
                "address": address,
                "word": word,
                "category": example.categories[position],
                "tokens": list(place.anchor),
                "span": [cut.start, cut.stop] if cut else None,
                "copy_of": None if place.original == position else place.original,
            }
        )
    tokens = list(alignment.tokens)
    return {**example.record(), "form": example.form, "tokens": tokens, "positions": positions}


def _drawn(reading: dict[str, Any], examples: Sequence[Example]) -> Iterator[str]:
    yield f"{reading['file']}: {reading['notation']} notation, in {reading['layout']}"
    if columns := reading["columns"]:
        if reading["rows"] and "form" in columns:  # the rows lie under this key of a JSON file
            columns = columns | {"form": f"{reading['rows']}.{columns['form']}"}
        named = [f"{role} {name}" for role, name in columns.items()]
        absent = [f"no {role}" for role in ("sentence", "type") if role not in columns]
        yield "Columns: " + ", ".join(named + absent)
    for example, aligned in zip(examples, reading["examples"], strict=False):
        yield ""
        type_ = f" ({example.type})" if example.type else ""
        yield f"Line {example.line}{type_}: {example.sentence}".rstrip(": ")
        if aligned["output"] is not None:
            yield _excerpt(f"  output: {aligned['output']}")
        elif reading["notation"] != "conllu":
            yield _excerpt(f"  form: {' '.join(example.form.split())}")
        lines = list(_tree(example))
        width = min(max(map(len, lines)), _WIDTH // 2)
        for line, position in zip(lines, aligned["positions"], strict=True):
            yield f"{line:{width}}   {_phrase(position, aligned['tokens'])}".rstrip()
    yield ""


def _phrase(position: dict[str, Any], tokens: Sequence[str]) -> str:
    """A subtree's tokens if they are adjacent, with those of its own word in square brackets."""
    own = position["tokens"]
    if not own or not tokens:
        start, stop = position["span"] or (0, 0)
        return " ".join(_shortened(tokens[start:stop], 8))
    start, stop = position["span"] or (own[0], own[-1] + 1)
    word = f"[{' '.join(tokens[own[0] : own[-1] + 1])}]"
    before, after = _shortened(tokens[start : own[0]], 5), _shortened(tokens[own[-1] + 1 : stop], 5)
    again = [] if position["copy_of"] is None else ["again"]
    return " ".join([*before, word, *after, *again])


def _shortened(tokens: Sequence[str], most: int) -> Sequence[str]:
    half = most // 2
    return tokens if len(tokens) <= most else [*tokens[:half], "…", *tokens[-half:]]


def _excerpt(text: str) -> str:
    return text if len(text) <= _WIDTH else text[: _WIDTH - 1] + "…"


def _tree(example: Example) -> Iterator[str]:
    """A line for each position. They come in preorder, so a parent precedes its children."""
    shape = example.shape
    last_child = {parent: position for position, parent in enumerate(shape.parents)}
    marks = example.marks or [""] * len(example.words)
    margins: list[str] = []  # what stands before the children of each position
    for position, parent in enumerate(shape.parents):
        word, category = example.words[position], example.categories[position]
        mark = marks[position] if marks[position] != category else ""
        node = f"{word} ({', '.join(filter(None, (category, mark)))})"
        if parent < 0:
            margins.append("  ")
            yield f"  {node}"
        else:
            branch, below = ("└─ ", "   ") if last_child[parent] == position else ("├─ ", "│  ")
            margins.append(margins[parent] + below)
            yield f"{margins[parent]}{branch}{shape.labels[position]}: {node}"
