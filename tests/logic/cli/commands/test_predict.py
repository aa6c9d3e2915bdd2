import json

import pytest
from click.testing import CliRunner

from logic import demo_paths
from logic.cli.main import main


def predict(*arguments, **settings):
    return CliRunner().invoke(main, ["predict", *map(str, arguments)], **settings)


@pytest.fixture(scope="module")
def outputs():
    """A model that gets only the demo's in-distribution rows right, and one stray row."""
    rows = [line.split("\t") for line in demo_paths()[1].read_text().splitlines()]
    lines = [f"{s}\t{form if kind == 'in_distribution' else form[:-2]}\n" for s, form, kind in rows]
    return "".join(["input\tprediction\n", *lines, "Stray .\tx\n"])


def test_json_is_a_list_of_line_ease_and_reason():
    rows = json.loads(predict("--json").stdout)
    assert [row["line"] for row in rows] == list(range(1, 101))
    assert all(row.keys() == {"line", "ease", "reason"} and 0 <= row["ease"] <= 1 for row in rows)


def test_the_table_lists_the_hardest():
    text = predict("--show", 3).stdout
    assert "The 3 hardest of 100" in text and text.count("never occurs in training") == 3


def test_against_in_words(outputs):
    text = " ".join(predict("--against", "-", input=outputs).stdout.split())
    assert "100 of 101 rows joined by sentence" in text
    assert "Right: 10 (0.1000). Wrong: 90, of which malformed: 90." in text
    for part in ("role (control)", "length (baseline)", "Admissible but wrong", "102 no test"):
        assert part in text


def test_against_as_json(outputs):
    result = json.loads(predict("--against", "-", "-c", "last", "--json", input=outputs).stdout)
    assert [result[key] for key in ("rows", "joined", "right", "malformed")] == [101, 100, 10, 90]
    assert [scores["collapse"] for scores in result["by_collapse"]] == ["last"]
    assert result["by_type"]["in_distribution"] == {"right": 10, "total": 10, "accuracy": 1}
    assert result["auc"]["ease"]["low"] > 0.9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-c", "last"], "need --against"),
        (["--against", "missing.tsv"], "missing.tsv: cannot read"),
    ],
)
def test_bad_usage(arguments, cause):
    result = predict(*arguments)
    assert result.exit_code == 2 and cause in result.stderr


def test_files_and_columns_give_models_side_by_side(outputs, tmp_path):
    (tmp_path / "mine.tsv").write_text(outputs)
    (tmp_path / "theirs.csv").write_text("a,b\n" + "1,0\n" * 30 + "0,1\n" * 70)
    arguments = [
        "--against",
        tmp_path / "mine.tsv",
        "--against",
        tmp_path / "theirs.csv",
        "--one-means",
        "right",
        "-c",
        "id",
    ]
    models = json.loads(predict(*arguments, "--json").stdout)["models"]
    assert [(each["model"], each["right"]) for each in models] == [
        ("mine", 10),
        ("a", 30),
        ("b", 70),
    ]
    text = " ".join(predict(*arguments).stdout.split())
    assert (
        "mine 100 10 0.100 0 0 0 90 a 100 30 0.300 – – – –" in text and "ease less length" in text
    )
