"""Reads a model's predictions, in whatever layout they were saved, as one table: a `ModelFile`.

A corpus may refuse a broken row, but here every row is kept: a broken output is a wrong answer, and
the rows after it must stay in step with the test set.

`read_predictions` tries each kind of file in turn: one JSON document, a log of fairseq, a parser's
own format, and last any table. Each reader gives None for a file of another kind. A form is a
meaning in some notation, such as a bracketed tree. A `Block` is some lines from a line number on.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from logic.analysis.predict.cells import unwrapped
from logic.analysis.predict.json_rows import read_in_memory, read_json_document
from logic.analysis.predict.model_file import ModelFile, Predictions
from logic.analysis.predict.text_table import read_text_table
from logic.corpus.layouts.bracketed import Brackets
from logic.corpus.layouts.frames import ParquetFile, is_parquet
from logic.corpus.layouts.header import plain_name
from logic.corpus.layouts.multiline import FORM, SENTENCE, Paragraphs
from logic.corpus.layouts.rows import TableRow
from logic.corpus.layouts.table import SAMPLE_SIZE
from logic.corpus.layouts.text import Block, TextFile
from logic.corpus.layouts.treebank import ConlluSentences
from logic.errors import CorpusError

_FAIRSEQ_GOLD = re.compile(r"T-(?P<number>\d+)\t(?P<text>.*)")
_FAIRSEQ_OUTPUT = re.compile(
    r"(?P<kind>[HD])-(?P<number>\d+)\t"
    r"-?(?:[\d.]+(?:e[-+]?\d+)?|inf|nan)(?:\t|$)"  # its score
    r"(?P<text>.*)"
)
_PARSER_HEADER = ("sentence", "prediction")


def read_predictions(source: Predictions, notation: str, columns: Sequence[str] = ()) -> ModelFile:
    """Read predictions for a test set in this notation.

    `columns` are those that the user asked for. A row with one of their names is a header.
    """
    if isinstance(source, str | os.PathLike):
        text = ParquetFile(source) if is_parquet(os.fspath(source)) else TextFile(source)
        name, lines = text.name, [line for block in text.blocks() for line in block.lines]
        asked_names = [plain_name(column) for column in columns if not column.isdigit()]
        file = (
            read_json_document(name, lines)
            or _fairseq_log(name, lines)
            or _parser_file(name, lines, notation)
            or read_text_table(name, lines, asked_names)
        )
    else:
        file = read_in_memory(source)
    if not file.rows:
        raise CorpusError("there are no predictions", file=file.name)
    rows = [TableRow(line, [unwrapped(cell) for cell in cells]) for line, cells in file.rows]
    return replace(file, rows=rows)


def _fairseq_log(name: str, lines: list[str]) -> ModelFile | None:
    """What fairseq-generate prints, or some lines of it. It goes through the test set by length.

    The lines T-7, H-7 and D-7 hold the eighth example's gold (the expected output), hypothesis and
    detokenized hypothesis. Of several hypotheses for one example, the first is the best.
    """
    golds: dict[int, str] = {}  # all three by the example's number
    hypotheses: dict[int, TableRow] = {}
    detokenized: dict[int, TableRow] = {}
    for line, text in enumerate(lines, 1):
        if match := _FAIRSEQ_GOLD.match(text):
            golds.setdefault(int(match["number"]), match["text"].strip())
        elif match := _FAIRSEQ_OUTPUT.match(text):
            outputs = hypotheses if match["kind"] == "H" else detokenized
            outputs.setdefault(int(match["number"]), TableRow(line, [match["text"].strip()]))
    rows = [
        TableRow(row.line, [*row.cells, golds.get(number, "")])
        for number, row in sorted((hypotheses | detokenized).items())
    ]
    return ModelFile(name, ("prediction", "gold"), rows) if rows else None


def _parser_file(name: str, lines: list[str], notation: str) -> ModelFile | None:
    """A parser's own file: CoNLL-U, or bracketed forms that have comments or span lines."""
    filled_lines = [line.strip() for line in lines if line.strip()]
    if not filled_lines:
        return None
    body = [line for line in filled_lines if not line.startswith(("#", ";"))]  # without comments
    block = Block(1, lines)
    if notation == "conllu" and (not body or ConlluSentences.fits(name, block)):
        rows = _sentences_and_forms(ConlluSentences(name, block), block)
        return ModelFile(name, _PARSER_HEADER, rows, is_treebank=True)
    if notation in ("penman", "brackets"):
        return _bracketed_file(name, lines, body, has_comments=len(body) < len(filled_lines))
    return None


def _bracketed_file(
    name: str, lines: list[str], body: list[str], *, has_comments: bool
) -> ModelFile | None:
    """`body` has the lines that are neither blank nor comments: none, if every parse failed."""
    has_columns = sum("\t" in line for line in body) > len(body) / 2
    has_trees = not body or any(line.startswith("(") for line in body)
    if has_columns or not has_trees:
        return None
    layout = Brackets(name, Block(1, lines[:SAMPLE_SIZE]))
    rows = _sentences_and_forms(layout, Block(1, lines))
    forms = [form for _line, (_sentence, form) in rows]
    spans_lines = any("\n" in form and form.count("(") == form.count(")") for form in forms)
    if spans_lines or has_comments:
        return ModelFile(name, _PARSER_HEADER, rows)
    return None  # one output on each line, where a blank line is an output too


def _sentences_and_forms(layout: Paragraphs, block: Block) -> list[TableRow]:
    """A row for each record. One that the layout cannot read has an empty output."""
    rows = []
    for batch in layout.batches([block]):
        rows += [TableRow(line, [cells[SENTENCE], cells[FORM]]) for line, cells in batch.each()]
        rows += [TableRow(fault.line or 0, ["", ""]) for fault in batch.faults]
    return sorted(rows)
