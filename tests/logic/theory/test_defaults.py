import json

import pytest
from click.testing import CliRunner

from logic import Criteria, Study, demo_paths
from logic.cli.main import main

# Each word of the test sentence has the children that it has in some training sentence.
TRAIN = [
    "(s / see :ARG0 (c / cat :mod (b / big)) :ARG1 (d / dog))",
    "(s / see :ARG1 (d / dog :mod (b / big)))",
]
TEST = ["(s / see :ARG0 (c / cat :mod (b / big)) :ARG1 (d / dog :mod (e / big)))"]


@pytest.fixture
def graphs(tmp_path):
    for name, forms in ("train.txt", TRAIN), ("test.txt", TEST):
        (tmp_path / name).write_text("\n\n".join(forms) + "\n")
    return [str(tmp_path / "train.txt"), str(tmp_path / "test.txt")]


def test_natural_text_takes_local_signatures_unless_another_is_chosen(graphs):
    with Study(*graphs) as study:
        default, chosen = study.coverage("id"), study.coverage("id", Criteria("set"))
        assert (default.criteria, default["id"].verdicts) == (Criteria("local"), ("admissible",))
        assert chosen["id"].verdicts == ("G2",)
        assert study.explain(1).verdict == "admissible"
        assert study.coverage("id", Criteria(min_support=2)).criteria == Criteria("local", 2)


@pytest.mark.parametrize("command", ["coverage", "repair", "discover"])
def test_each_command_names_the_signature_that_it_took(graphs, command):
    for options, signature in ([], "local"), (["--signature", "set"], "set"):
        result = CliRunner().invoke(main, [command, *graphs, *options, "--json"])
        assert json.loads(result.stdout)["signature"] == signature


def test_a_slot_under_a_new_intent_is_seen_by_default():
    train = ["[IN:CALL call [SL:WHO Kim ] ]", "[IN:TEXT text [SL:WHO Lee ] ]"]
    with Study(train, ["[IN:CALL call [SL:WHO Lee ] ]"]) as study:
        coverage = study.coverage()
    assert (coverage["last"].admissible, coverage["last+parent+sibling"].G4) == (1, 1)


def test_augment_needs_no_collapse():
    with Study(*demo_paths()) as study:
        assert study.augment(budget=5).collapse == "arg+tau"
    with Study(["f(g(a))", "g(b)"]) as study:
        assert study.augment(budget=5).collapse == "last"
