"""The benchmarks' files, as published, are cut into all their rows with no option."""

import pytest

from logic.corpus import ReadOptions
from logic.corpus.layouts.records import read_records
from logic.corpus.sources import open_file


@pytest.mark.parametrize(
    ("name", "notation", "rows", "sentence"),
    [
        ("scan/tasks_train_addprim_jump.txt", "scan", 14_670, "in"),
        ("mcwq/mcd1-dev.txt", "sparql", 5_408, "in"),
        ("smcalflow/v1-valid.jsonl.gz", "lispress", 14_757, "user_utterance.original_text"),
        ("smcalflow/v2-valid.jsonl.gz", "lispress", 14_751, "user_utterance.original_text"),
        ("sql/spider-dev.json", "sql", 1_034, "question"),
        ("sql/geography-train.txt", "sql", 550, 0),
    ],
)
@pytest.mark.slow
def test_published_layouts(shared, name, notation, rows, sentence):
    records = read_records(open_file(str(shared / "data" / name)), ReadOptions())
    batches = list(records.batches)
    lines = {line for batch in batches for line in batch.lines}
    assert (records.notation, len(lines)) == (notation, rows)
    assert all(all(batch.forms) and not batch.faults for batch in batches)
    assert (records.header or range(2))[records.columns.sentence] == sentence
    assert not any(any(batch.types) for batch in batches)
