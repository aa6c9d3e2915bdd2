"""No test row reaches training unasked."""

import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pytest
from click.testing import CliRunner

from logic import KanlogError, Study, demo_paths
from logic.cli.main import main


def kanlog(command):
    return CliRunner().invoke(main, command.split())


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in demo_paths():
        shutil.copy(path, tmp_path)


@pytest.mark.parametrize(
    "command",
    [
        "coverage *.tsv test.tsv",
        "explain train.tsv ./test.tsv test.tsv 1",
        "closure train.tsv *.tsv --lines 1",
        "predict test.tsv train.tsv test.tsv",
    ],
)
def test_a_test_file_among_the_training_files_is_refused(command):
    result = kanlog(command)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "this test file is also a training file" in result.stderr


@pytest.mark.parametrize("alias", [os.symlink, os.link, shutil.copy])
def test_it_is_known_under_any_name_in_python_too(alias):
    alias("test.tsv", "extra.tsv")
    with pytest.raises(KanlogError, match="test.tsv: .* training file, as extra.tsv"):
        Study(["train.tsv", "extra.tsv"], "test.tsv")


def test_one_file_twice_is_deliberate_and_noted():
    result = kanlog("coverage test.tsv test.tsv -c id")
    assert result.exit_code == 0 and "the test file is the training file" in result.stderr
    assert "count twice" in kanlog("coverage train.tsv tr*.tsv test.tsv -c id").stderr


@pytest.mark.parametrize("command", ["split --test-size 10"])
def test_a_command_without_a_test_set_does_not_train_on_one(command):
    result = kanlog(f"{command} train.tsv test.tsv")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "would read test.tsv as training data" in result.stderr
    assert kanlog(f"{command} train.tsv test.tsv --as-one").exit_code == 0


def test_a_quoted_glob_is_one_test_set_on_windows_too(monkeypatch, capsys):
    rows = Path("test.tsv").read_text().splitlines(keepends=True)
    Path("test.tsv").write_text("".join(rows[:50]))
    Path("test2.tsv").write_text("".join(rows[50:]))
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**{**vars(os), "name": "nt"}))
    monkeypatch.setattr("logic.console.app._WINDOWS", True)
    monkeypatch.setenv("HOME", os.getcwd())
    monkeypatch.setattr(sys, "argv", ["kanlog", "coverage", "~/train.tsv", "test*.tsv", "-c", "id"])
    main(standalone_mode=False)
    assert "test   test.tsv, test2.tsv" in capsys.readouterr().out
