"""kanlog show: how a file is read, for checking before anything is computed.

It reads only the beginning of each file, and draws the first examples' trees:

    whistle (verb)              The heron [whistled] .
    └─ agent: heron (noun, *)   The [heron]

Each line is a *position*, or node: its label, its word, and in brackets its category and any
*mark*, such as the * of a definite noun. Beside it stand the tokens that its subtree spans.

The *layout* is the file's format, such as a table, and the *notation* is how its trees are written.
A *primitive* is a row with a bare word.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import click

from logic.console import output
from logic.console.options import format_options, json_option, report_skipped, train_and_test
from logic.corpus import Corpus, Example, ReadOptions
from logic.corpus.alignment import Aligner
from logic.corpus.reader import read_beginnings
from logic.presentation import branches

_WIDTH = 100
#: The alignment is learned from so many of the first rows.
_LEARNED_FROM = 2000


class _ShownPosition(NamedTuple):
    """A node of a tree, with its part of the sentence as indices of tokens."""

    address: str
    word: str
    category: str
    #: The tokens that spell its word. There may be none.
    tokens: range
    #: The tokens of its subtree, if they are adjacent.
    span: range | None
    #: The position that it repeats, as where one noun is the agent of two verbs.
    copy_of: int | None

    def to_json(self) -> dict[str, Any]:
        span = [self.span.start, self.span.stop] if self.span else None
        return self._asdict() | {"tokens": list(self.tokens), "span": span}


class _ShownExample(NamedTuple):
    example: Example
    #: The tokens of its sentence.
    tokens: Sequence[str]
    positions: list[_ShownPosition]
    #: What a model should write, in a corpus such as SCAN, whose trees are the inputs.
    output: str | None

    def to_json(self) -> dict[str, Any]:
        return {
            **self.example.record(),
            "form": self.example.form,
            "tokens": list(self.tokens),
            "positions": [position.to_json() for position in self.positions],
            "output": self.output,
        }


class _ShownFile(NamedTuple):
    """What was recognised in a file."""

    file: str
    layout: str
    notation: str
    #: In a JSON file, the key under which the rows lie, if any.
    rows: str | None
    #: The name or number of the column that has each role, such as "form" or "sentence".
    columns: dict[str, str]
    examples: list[_ShownExample]

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"examples": [shown.to_json() for shown in self.examples]}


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
    shown_files = []
    for corpus in read_beginnings(source, read_options, count, more=_LEARNED_FROM):
        report_skipped(corpus.inventory)
        shown = _shown_file(corpus, count)
        shown_files.append(shown)
        if not as_json:
            output.echo("\n".join(_file_lines(shown)))
    if as_json:
        output.print_json([shown.to_json() for shown in shown_files])


def _shown_file(corpus: Corpus, count: int) -> _ShownFile:
    (original,) = corpus.originals  # the corpus's one file, with what was recognised in it
    layout, columns = original.layout, original.columns
    column_names = {}
    for role, index in zip(("form", "sentence", "type", "output"), columns.indices, strict=True):
        if layout.has_columns and index is not None and index < layout.width:
            heading = layout.header[index] if layout.header else ""
            column_names[role] = heading or str(index + 1)
    aligner = Aligner(corpus.examples, columns.notation)
    return _ShownFile(
        file=original.file.name,
        layout=original.file.description or layout.description,
        notation=columns.notation,
        rows=layout.rows or None,
        columns=column_names,
        examples=[
            _shown_example(example, aligner, corpus.outputs.get(example.line))
            for example in corpus.examples[:count]
        ],
    )


def _shown_example(example: Example, aligner: Aligner, its_output: str | None) -> _ShownExample:
    alignment = aligner.align(example)
    spans = aligner.spans(alignment).cuts
    positions = []
    for index, (address, word) in enumerate(example.positions()):
        place = alignment.places[index]
        positions.append(
            _ShownPosition(
                address=address,
                word=word,
                category=example.categories[index],
                tokens=place.anchor,
                span=spans[index],
                copy_of=None if place.original == index else place.original,
            )
        )
    return _ShownExample(example, alignment.tokens, positions, its_output)


def _file_lines(shown: _ShownFile) -> Iterator[str]:
    yield f"{shown.file}: {shown.notation} notation, in {shown.layout}"
    if columns := dict(shown.columns):
        if shown.rows and "form" in columns:
            columns["form"] = f"{shown.rows}.{columns['form']}"
        named = [f"{role} {name}" for role, name in columns.items()]
        absent = [f"no {role}" for role in ("sentence", "type") if role not in columns]
        yield "Columns: " + ", ".join(named + absent)
    for example in shown.examples:
        yield ""
        yield from _example_lines(example, shown.notation)
    yield ""


def _example_lines(shown: _ShownExample, notation: str) -> Iterator[str]:
    example = shown.example
    type_ = f" ({example.type})" if example.type else ""
    yield f"Line {example.line}{type_}: {example.sentence}".rstrip(": ")
    if shown.output is not None:
        yield _excerpt(f"  output: {shown.output}")
    elif notation != "conllu":  # whose form is a table of many lines
        yield _excerpt(f"  form: {' '.join(example.form.split())}")
    tree_lines = list(_tree(example))
    width = min(max(len(line) for line in tree_lines), _WIDTH // 2)
    for line, position in zip(tree_lines, shown.positions, strict=True):
        yield f"{line:{width}}   {_phrase(position, shown.tokens)}".rstrip()


def _tree(example: Example) -> Iterator[str]:
    """A line for each position."""
    for index, branch in enumerate(branches(example.shape.parents)):
        label = f"{example.shape.labels[index]}: " if branch else ""  # the root has neither
        category, mark = example.categories[index], example.marks[index] if example.marks else ""
        notes = [category] if mark == category else [category, mark]
        yield f"  {branch}{label}{example.words[index]} ({', '.join(filter(None, notes))})"


def _phrase(position: _ShownPosition, sentence: Sequence[str]) -> str:
    """A subtree's tokens if they are adjacent, with those of its own word in square brackets."""
    spelling = position.tokens
    if not spelling or not sentence:
        span = position.span or range(0)
        return " ".join(_shortened(sentence[span.start : span.stop], 8))
    span = position.span or spelling
    before = _shortened(sentence[span.start : spelling.start], 5)
    word = " ".join(sentence[spelling.start : spelling.stop])
    after = _shortened(sentence[spelling.stop : span.stop], 5)
    again = [] if position.copy_of is None else ["again"]
    return " ".join([*before, f"[{word}]", *after, *again])


def _shortened(tokens: Sequence[str], most: int) -> Sequence[str]:
    half = most // 2
    return tokens if len(tokens) <= most else [*tokens[:half], "…", *tokens[-half:]]


def _excerpt(text: str) -> str:
    return text if len(text) <= _WIDTH else text[: _WIDTH - 1] + "…"
