from itertools import pairwise

import pytest

from logic import KanlogError
from logic.corpus import read_inventory
from logic.corpus.demo import demo_paths, write_corpus
from logic.study import Study


def test_the_packaged_demo_is_what_the_grammar_writes(tmp_path):
    for written, packaged in zip(write_corpus(tmp_path), demo_paths(), strict=True):
        assert written.read_text() == packaged.read_text()


def test_seed_and_vocabulary(tmp_path):
    demo = read_inventory(demo_paths()[0])
    assert read_inventory(write_corpus(tmp_path, seed=1, force=True)[0]).pairs != demo.pairs
    wide = read_inventory(write_corpus(tmp_path, 900, vocabulary=20, force=True)[0])
    assert wide.examples == 900
    assert len(wide.categories) > 10 * len(demo.categories)


def test_the_demo_shows_every_gate_and_each_collapse_adds_something():
    with Study(*demo_paths()) as study:
        results = study.coverage(["id", "rec", "last", "arg", "arg+tau"]).to_json()["results"]
    assert all(any(result[gate] for result in results) for gate in ("G1", "G2", "G3"))
    assert all(a["admissible"] < b["admissible"] for a, b in pairwise(results))


def test_no_test_example_is_a_training_row(tmp_path):
    for paths in demo_paths(), write_corpus(tmp_path, 2000, 500):
        with Study(*paths) as study:
            assert study.audit().leaks == []


def test_a_data_sets_own_files_are_not_replaced(tmp_path):
    (tmp_path / "test.tsv").write_text("mine")
    with pytest.raises(KanlogError, match="test.tsv exists"):
        write_corpus(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
