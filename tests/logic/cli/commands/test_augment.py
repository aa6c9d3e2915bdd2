import json

import pytest
from click.testing import CliRunner

from logic.cli.main import main

ROWS = (
    b"id,question,program\r\n"
    b"1,\"well, how big is ohio\",size(stateid('ohio'))\r\n"
    b"2,lakes in utah,count(lake(stateid('utah')))\r\n"
)


def kanlog(*arguments):
    return CliRunner().invoke(main, ["augment", *map(str, arguments)])


@pytest.fixture
def train(tmp_path):
    (tmp_path / "train.csv").write_bytes(ROWS)
    return tmp_path / "train.csv"


def test_the_rows_are_laid_out_as_training_is(train, tmp_path):
    result = kanlog(train, "-c", "last+parent", "-o", tmp_path / "new.csv", "--json")
    swapped = ROWS.replace(b"ohio", b"?").replace(b"utah", b"ohio").replace(b"?", b"utah")
    swapped = swapped.replace(b"\n1,", b"\n,").replace(b"\n2,", b"\n,")
    assert (tmp_path / "new.csv").read_bytes() == swapped
    assert "are empty in the new rows: id." in result.stderr
    summary = json.loads(result.stdout)
    assert (summary["rows"], summary["supplied"]) == (2, 2)


def test_without_a_file_there_is_only_the_summary(train):
    result = kanlog(train, "-c", "last", "--budget", 1)
    assert "beyond the budget of 1" in result.stdout and "Nothing was written" in result.stdout


def test_no_row_leaves_no_file(train, tmp_path):
    result = kanlog(train, "-c", "id", "-o", tmp_path / "new.csv")
    assert result.exit_code == 1 and "No row was made" in result.stdout
    assert not (tmp_path / "new.csv").exists()


def test_a_test_set_only_takes_its_sentences_out(train, tmp_path):
    test = tmp_path / "test.csv"
    test.write_text(
        "question,program\nLakes in Ohio,count(lake(stateid('ohio')))\nx,f(stateid('iowa'))\n"
    )
    result = kanlog(train, test, "-c", "last", "-o", tmp_path / "new.csv")
    assert "made and left out: 1." in result.stdout
    assert (tmp_path / "new.csv").read_text().splitlines()[1:] == [
        ",\"well, how big is utah\",size(stateid('utah'))"
    ]


def test_files_can_be_read_as_one(train, tmp_path):
    (tmp_path / "more.csv").write_bytes(ROWS.replace(b"ohio", b"iowa"))
    result = kanlog(train, tmp_path / "more.csv", "--as-one", "-c", "last", "--json")
    assert json.loads(result.stdout)["supplied"] == 3


def test_a_notation_without_grafts_is_told_so(tmp_path):
    (tmp_path / "a.txt").write_text("to bos\t( lambda $0 e ( to $0 bos ) )\n")
    assert "cannot write new forms in lambda" in kanlog(tmp_path / "a.txt", "-c", "last").stdout


def test_refusals(train):
    assert "overwrite an input" in kanlog(train, "-c", "last", "-o", train).stderr
    assert train.read_bytes() == ROWS
