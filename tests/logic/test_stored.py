"""What earlier releases wrote or read must open unchanged, and give what it gave then."""

from pathlib import Path

import pytest

from logic import Study, demo_paths
from logic.corpus import parse_form
from logic.theory.verdicts import VERDICTS

#: Each release made its files with `discover -o`, `fit -o` and the REPL's `save`.
STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize(
    ("name", "counts_then"),
    [
        ("0.1.0/discovered.lp", [56, 24, 0, 20, 0]),
        ("0.1.0/typed.lp", [80, 0, 10, 10, 0]),
        ("0.2.0/discovered.lp", [60, 40, 0, 0, 0]),
        ("0.2.0/fitted.lp", [56, 0, 0, 20, 24]),
        ("0.2.0/typed.lp", [56, 0, 10, 20, 14]),
    ],
)
def test_a_stored_rule_file_gives_the_same_verdicts(name, counts_then):
    with Study(*demo_paths()) as study:
        (result,) = study.coverage(STORED / name)
    assert [getattr(result, verdict) for verdict in VERDICTS] == counts_then


def test_a_stored_grammar_gives_the_same_tree():
    example = parse_form("append echo A1 , C3", str(STORED / "0.2.0" / "pcfg.lark"))
    assert list(example.positions()) == [
        ("", "append"),
        ("1", "echo"),
        ("1.1", "string"),
        ("1.1.1", "A1"),
        ("2", "string"),
        ("2.1", "C3"),
    ]
