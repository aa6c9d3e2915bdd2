import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from logic.corpus import Tree, parse_form, tree_key
from logic.errors import KanlogError
from qvr_bridge import SemanticParser, load_checkpoint, save_checkpoint
from qvr_bridge.nn import parsing

STATES = ["ohio", "utah", "iowa", "texas", "maine", "idaho", "new york", "new mexico"]


def example(function, state):
    parsed = parse_form(f"{function}(state('{state}'))", "functional")
    return parsed._replace(sentence=f"{function} of {state}")


TRAIN = [example(function, state) for function in ("size", "capital") for state in STATES]


def keys(trees):
    return [tree_key(tree.example()) for tree in trees]


def test_a_parser_learns_its_training_set_and_copies_new_names(monkeypatch, tmp_path):
    parser = SemanticParser(TRAIN, width=32)
    optimizer = torch.optim.Adam(parser.parameters(), 0.01)
    for _ in range(150):
        optimizer.zero_grad()
        parser(parser.training_pairs).backward()
        optimizer.step()
    test = [*TRAIN, example("size", "oregon"), example("capital", "new jersey")]
    sentences, gold = [row.sentence for row in test], keys(map(Tree.of, test))
    assert keys(parser.parse(sentences)) == gold
    assert all(part.training for part in parser.modules())

    save_checkpoint(parser, tmp_path)
    loaded = load_checkpoint(tmp_path, into=SemanticParser(TRAIN, width=32))
    monkeypatch.setattr(parsing, "SENTENCES_AT_ONCE", 5)
    assert keys(loaded.parse(sentences)) == gold
    assert loaded.parse([]) == []


def test_every_training_term_is_within_the_parsers_depth():
    deep = parse_form("next(" * 30 + "state('ohio')" + ")" * 30, "functional")
    parser = SemanticParser([deep._replace(sentence="far")], width=4)
    assert parser(parser.training_pairs).isfinite()


def test_what_a_parser_cannot_read_is_refused():
    with pytest.raises(KanlogError, match="number 2 is empty"):
        SemanticParser([TRAIN[0], TRAIN[1]._replace(sentence="")])
    with pytest.raises(KanlogError, match="even width"):
        SemanticParser(TRAIN, width=5)
    with pytest.raises(KanlogError, match="a list of sentences"):
        SemanticParser(TRAIN, width=4).parse("size of ohio")


@pytest.mark.slow
def test_the_example_parser_writes_and_grades_its_predictions(tmp_path):
    for name, rows in {"train": TRAIN[1:], "test": TRAIN[:1]}.items():
        lines = [f"{row.sentence}\t{row.form}\n" for row in rows]
        (tmp_path / f"{name}.tsv").write_text("".join(lines))
    script = Path(__file__).parents[3] / "examples" / "qvr_parser.py"
    command = [sys.executable, script, "train.tsv", "test.tsv", "out.jsonl", "--seconds", "0.5"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert json.loads((tmp_path / "out.jsonl").read_text())
