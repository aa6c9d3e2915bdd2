import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from logic import KanlogError, Study, demo_paths
from logic.cli.main import main
from logic.search.runner import Search
from logic.solver.worker import Worker


def kanlog(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def words(text):
    return " ".join(text.split())


def admissible(*arguments):
    results = json.loads(kanlog("coverage", *arguments, "--json").stdout)["results"]
    return [result["admissible"] for result in results]


def lines(path):
    return path.read_bytes().splitlines(keepends=True)


@pytest.fixture
def files(tmp_path):
    return [tmp_path / shutil.copy(path, tmp_path) for path in demo_paths()]


def test_discover_writes_a_collapse_that_coverage_confirms(tmp_path):
    result = kanlog("discover", "--merges", 2, "--json", "-o", tmp_path / "found.lp")
    first, second = json.loads(result.stdout)["frontier"]
    assert (first["merges"], first["classes"], first["optimal"]) == (1, [["agent", "theme"]], True)
    assert admissible("-c", tmp_path / "found.lp") == [second["admissible"]]
    assert "fitted to this test set" in words(result.stderr)


def test_split_replaces_a_data_sets_files_only_by_force(files, tmp_path):
    dev = shutil.copy(files[0], tmp_path / "dev.tsv")
    before = list(map(lines, files))
    result = kanlog("split", dev, "--test-size", 10, "-o", tmp_path)
    assert result.exit_code == 2 and "train.tsv, test.tsv exist already" in result.stderr
    with pytest.raises(KanlogError, match="force"):
        Study(dev).split(10).write(tmp_path)
    assert list(map(lines, files)) == before
    assert kanlog("split", dev, "--test-size", 10, "-o", tmp_path, "--force").exit_code == 0
    assert len(lines(files[1])) == 10


@pytest.mark.parametrize("command", ["repair", "discover", "split demo --test-size 10"])
def test_a_killed_solver_is_no_limit_and_no_success(command, monkeypatch):
    def stream(worker, *_):
        yield worker.call(os.kill, worker.call(os.getpid), signal.SIGKILL)

    monkeypatch.setattr(Worker, "stream", stream)
    result = kanlog(*command.split(), "--json", *["--gate", "g2"] * ("split" in command))
    assert (result.exit_code, json.loads(result.stdout)["stopped"]) == (2, "crash")
    assert "was killed" in result.stderr and "memory-limit" not in result.stderr


def test_discover_fails_when_the_target_is_out_of_reach():
    result = kanlog("discover", "--target", 1, "--merges", 1, "--keep-apart", "agent,theme")
    assert result.exit_code == 1
    assert "No merges reach the target" in result.stdout
    assert "{agent, theme}" not in result.stdout


def test_repair_copies_rows_that_coverage_confirms(files, tmp_path):
    train, test = files
    out = tmp_path / "more.tsv"
    result = kanlog("repair", train, test, "-c", "arg", "--pool", test, "-o", out)
    assert result.exit_code == 0
    assert "must leave it" in words(result.stdout)
    assert '"wombat" in arg' in result.stdout
    assert set(lines(out)) < set(lines(test))
    assert admissible(train, out, test, "-c", "arg") == [100]


def test_repair_without_a_pool_measures_and_writes_nothing(tmp_path):
    result = kanlog("repair", "-c", "arg", "-o", tmp_path / "more.tsv")
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert "With 4 rows added" in words(result.stdout)
    assert "Nothing was written" in words(result.stdout) and "would leak" in words(result.stdout)


def test_repair_fails_and_lists_what_the_pool_lacks(files):
    train, test = files
    result = kanlog("repair", train, test, "-c", "arg", "--pool", train, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["added"]) == (1, [])
    assert '"wombat" in arg' in [gap["part"] for gap in report["gaps"]]


def test_split_writes_files_that_coverage_confirms(files, tmp_path):
    folder = tmp_path / "new" / "split"
    result = kanlog("split", files[0], "--test-size", 10, "--gate", "G3", "-o", folder, "--json")
    train, test = folder / "train.tsv", folder / "test.tsv"
    assert json.loads(result.stdout)["gates"] == {"G1": 0, "G2": 0, "G3": 10, "G4": 0}
    assert sorted(lines(train) + lines(test)) == sorted(lines(files[0]))
    assert "the atom divergence is 0." in words(result.stderr)
    assert admissible(train, test, "-c", "last", "-c", "arg") == [0, 10]


@pytest.mark.parametrize("option", ["--time-limit", "--target"])
def test_nan_is_no_limit_and_no_target(option):
    result = kanlog("discover", option, "nan")
    assert result.exit_code == 2
    assert "nan is not a number" in result.output


@pytest.mark.parametrize(
    ("seconds", "message"), [(60, "No split exists"), (1e-9, "not proved that none exists")]
)
def test_split_says_why_it_has_nothing(tmp_path, seconds, message):
    arguments = ["--passes-under", "id", "--time-limit", seconds, "-o", tmp_path / "split"]
    result = kanlog("split", "demo", "--test-size", 5, *arguments)
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert message in words(result.stdout)


def test_no_search_overwrites_an_input(files, tmp_path):
    train, test = files
    other = tmp_path / shutil.copy(test, tmp_path / "other.tsv")
    before = list(map(lines, (train, test, other)))
    for arguments in (
        ["discover", train, test, "-o", test],
        ["discover", train, test, "--reject", other, "-o", other],
        ["repair", train, test, "--pool", other, "-o", other],
        ["repair", train, test, "-o", train],
        ["split", train, "--test-size", 5, "-o", tmp_path],
    ):
        result = kanlog(*arguments)
        assert (result.exit_code, "would overwrite an input" in result.stderr) == (2, True)
    assert list(map(lines, (train, test, other))) == before


def test_a_closed_pipe_does_not_lose_the_file(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    arguments = [sys.executable, "-m", "logic", "repair", "-o", tmp_path / "more.tsv"]
    arguments += ["--pool", demo_paths()[1]]
    done = subprocess.run(arguments, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert done.stderr == b""
    assert lines(tmp_path / "more.tsv")


@pytest.mark.parametrize(
    "command",
    [
        "discover --merges 1 --from role --keep-apart arg,pred,",
        "repair -c role",
        "split demo --test-size 5 --passes-under role",
    ],
)
def test_the_control_is_marked(command):
    assert "role (control)" in words(kanlog(*command.split()).stdout)


def test_ctrl_c_writes_the_best_so_far(files, tmp_path, monkeypatch):
    monkeypatch.setattr(Search, "solve", lambda *_: signal.raise_signal(signal.SIGINT))
    train, test = files
    result = kanlog("repair", train, test, "--pool", test, "-o", tmp_path / "more.tsv")
    assert result.exit_code == 130
    assert "the search was interrupted" in words(result.stdout)
    assert admissible(train, tmp_path / "more.tsv", test, "-c", "id") == [100]


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "discover --from id --merges 2",
        "split demo --test-size 30",
        "split demo --test-size 20 --dev-size 5 --fails-under last+parent --passes-under last",
    ],
)
def test_results_do_not_depend_on_the_process(command, tmp_path, monkeypatch):
    outputs = set()
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        folder = tmp_path / seed
        folder.mkdir()
        arguments = [sys.executable, "-m", "logic", *command.split(), "-o", "out"]
        subprocess.run(arguments, cwd=folder, check=True, capture_output=True)
        outputs.add(tuple(p.read_bytes() for p in sorted(folder.rglob("*")) if p.is_file()))
    assert len(outputs) == 1


@pytest.mark.parametrize(
    ("test_form", "advice"), [("f(a)", "nothing to merge"), ("f(new)", "--from last+tau")]
)
def test_discover_says_what_to_try_when_no_merge_helps(test_form, advice, tmp_path):
    (tmp_path / "train.txt").write_text("f(a)\ng(b)\n")
    (tmp_path / "test.txt").write_text(f"{test_form}\n")
    assert advice in words(kanlog("discover", tmp_path / "train.txt", tmp_path / "test.txt").stdout)


@pytest.mark.parametrize(
    "search",
    [("discover", "--merges", 1), ("repair", "--budget", 1, "--pool", demo_paths()[1])],
    ids=["discover", "repair"],
)
def test_a_file_that_is_printed_has_standard_output_to_itself(search, tmp_path):
    assert kanlog(*search, "-o", tmp_path / "out").exit_code == 0
    printed = kanlog(*search, "-o", "-")
    assert printed.stdout == (tmp_path / "out").read_text()
    assert "It is proved" in printed.stderr
    assert kanlog(*search, "-o", "-", "--json").exit_code == 2
