"""What the page's script is given: JSON, compressed, as base64. script/data.js reads it.

The page shows why each test example passes or fails under each *collapse*, a choice of what counts
as the same. An example's *verdict* is "admissible", or the first of four *gates* (checks) that
stops it. Its tree is given as *pairs* of a word and an *address*, the path to that word from the
root.

To keep the page small, what repeats is listed once and referred to by its place in the list.
`report.held` has the page's test examples in that form, and a `Numbering` makes such a list.

A named tuple becomes a JSON array, so the script takes its fields in the order of their definition.
"""

from __future__ import annotations

import base64
import json
import os
import zlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from logic.analysis.report.held import HeldExamples, Numbering
from logic.gc_pause import collector_paused
from logic.theory.verdicts import VERDICTS

if TYPE_CHECKING:
    from logic.analysis.report.audit_lists import AuditLink, TrainingRow
    from logic.analysis.report.outputs import ShownOutcome
    from logic.analysis.report.report import Report
    from logic.html.tables import PageTable

#: The one name of each gate, wherever the page names it.
GATE_NAMES = {"G1": "Addresses", "G2": "Structure", "G3": "Pairs", "G4": "Compounds"}
#: The best number of positions for the example that opens the page, and the most that still do.
_IDEAL_SIZE, _LARGEST_SIZE = 3, 12


def opening_example(report: Report) -> int:
    """The index of the example that opens the page: a short one whose verdict can be changed."""
    # The examples' verdicts under each collapse, but for the controls, too coarse on purpose.
    columns = [
        findings.verdicts
        for findings, result in zip(report.findings, report.coverage, strict=True)
        if not result.control
    ]
    if not columns:  # only controls were asked for
        columns = [report.findings[0].verdicts]

    def drawbacks(index: int) -> tuple[int, ...]:
        """What speaks against an example, the weightiest first."""
        verdicts = [column[index] for column in columns]
        size = len(report.held.pairs_of[index])
        admitting = verdicts.count("admissible")
        is_alike_everywhere = admitting in (0, len(columns))
        stops_early = verdicts[0] in ("G1", "G2")
        distance = abs(size - _IDEAL_SIZE)
        return size > _LARGEST_SIZE, is_alike_everywhere, stops_early, distance, -admitting

    return min(range(len(report.held.examples)), key=drawbacks)


def first_failing_collapse(report: Report) -> int:
    """The number of the collapse under which the list starts: the first that stops an example."""
    failing = (number for number, result in enumerate(report.coverage) if result.coverage < 1)
    return next(failing, 0)


@collector_paused()
def packed(
    report: Report, opening: int, tables: Sequence[PageTable], charts: Mapping[str, str]
) -> str:
    """The data of a page. `opening` indexes its first example, and `charts` has SVG by name."""
    data = {
        "opening": opening,
        "criteria": vars(report.coverage.criteria),
        "gateNames": GATE_NAMES,
        "isSample": len(report.held.examples) < report.coverage.test.examples,
        "rows": [row.name for row in report.rows],  # of the heat map: the types of example
        **_examples(report),
        **_from_training(report.held),
        "collapses": _collapses(report),
        "models": _models(report),
        **_tables(tables),
        "charts": charts,
    }
    text = json.dumps(data, separators=(",", ":"), check_circular=False)
    return base64.b64encode(zlib.compress(text.encode(), 4)).decode()


def _examples(report: Report) -> dict[str, Any]:
    """The page's test examples, and the lists of parts that they refer to by number."""
    held, examples = report.held, report.held.examples
    shapes: Numbering[tuple[int, ...]] = Numbering()  # trees, as the parent of each node
    shape_of = [shapes.add(example.shape.parents) for example in examples]
    last_label = {
        address: label
        for example in examples
        for address, label in zip(example.shape.addresses, example.shape.labels, strict=True)
    }
    return {
        "examples": {  # by column: each list has an entry for each example
            "line": [example.line for example in examples],
            "sentence": [example.sentence or example.form for example in examples],
            "row": report.row_of,
            "shape": shape_of,
            "template": held.template_of,  # the number of its set of addresses
            "pairs": held.pairs_of,
            "gold": _golds(report),
        },
        "shapes": list(shapes),
        "pairs": held.address_and_word,
        "addresses": [(address, last_label[address]) for address in held.addresses],
        "words": list(held.words),
    }


def _golds(report: Report) -> list[str | None]:
    """Each example's right answer, from the first model that has it."""
    golds: list[str | None] = [None] * len(report.held.examples)
    for outcomes_of_model in report.outcomes:
        for index, outcome in enumerate(outcomes_of_model):
            if outcome and not golds[index]:
                golds[index] = outcome.gold
    return golds


def _from_training(held: HeldExamples) -> dict[str, Any]:
    """What the page quotes. A *witness* is a pair in training, and its *source* a row with it."""
    witnesses = held.quoted_witnesses()  # this numbers more sources, so it comes first
    return {
        "whereabouts": held.whereabouts,  # for each word, where training has it
        "primitives": held.primitives,  # the words that training has only as bare words
        "witnesses": witnesses,
        "sources": [
            (os.path.basename(source.file or "training"), source.line, source.sentence)
            for source in held.sources
        ],
    }


def _collapses(report: Report) -> list[dict[str, Any]]:
    """For each collapse, the fields of its `Findings`: why each example passes or fails."""
    return [
        {
            **findings._asdict(),
            "verdicts": [VERDICTS.index(verdict) for verdict in findings.verdicts],
            "name": result.label,
            "gates": result.gates,
        }
        for findings, result in zip(report.findings, report.coverage, strict=True)
    ]


def _models(report: Report) -> list[dict[str, Any]]:
    return [
        {
            "name": model.model,
            "holds": model.holds,  # what its file has, such as "outputs" or only "accuracies"
            "outcomes": [_outcome(outcome) for outcome in outcomes],
        }
        for model, outcomes in zip(report.models, report.outcomes, strict=True)
    ]


def _outcome(outcome: ShownOutcome | None) -> tuple[Any, ...] | None:
    """The golds are listed once for all models, and an output only if it is not its gold."""
    if outcome is None:
        return None
    output = None if outcome.output == outcome.gold else outcome.output
    return outcome.is_right, outcome.why_unread, outcome.differences, output


def _tables(tables: Sequence[PageTable]) -> dict[str, Any]:
    """The tables, and the training rows that their links show beside a test example."""
    training_rows: Numbering[TrainingRow] = Numbering()
    as_data = [_table(table, training_rows) for table in tables]
    return {"tables": as_data, "trainingRows": [_training_row(row) for row in training_rows]}


def _table(page_table: PageTable, training_rows: Numbering[TrainingRow]) -> dict[str, Any]:
    def link_data(link: AuditLink) -> tuple[int, int | None]:
        return link.test_line, training_rows.add(link.beside) if link.beside else None

    table, exported = page_table.table, page_table.table.for_spreadsheet()
    rows = [list(row) for row in table.rows]
    return {
        "name": page_table.name,
        "header": table.header,
        "rows": rows,
        "left": table.left,  # the number of text columns, before the figures
        "exported": None if exported.rows == rows else exported._asdict(),
        "links": [link_data(link) if link else None for link in page_table.links],
    }


def _training_row(row: TrainingRow) -> tuple[Any, ...]:
    example, shape = row.example, row.example.shape
    sentence = example.sentence or example.form
    return row.file, row.line, sentence, shape.parents, shape.labels, example.words
