import csv
import hashlib
import json
import re
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from logic import Study, demo_paths
from tests.running import KANLOG, kanlog

TRAIN, TEST = demo_paths()


def test_the_table_names_the_kind_the_gates_and_the_control():
    text = kanlog("coverage").stdout
    assert "Totals (set signatures)" in text
    assert "role (control)" in text
    assert re.search(r"primitive_noun +(0.000 G3 +){4}1.000", text)
    assert "400 examples, 2 primitives" in text


def test_the_groups_on_cogs(shared):
    text = kanlog("coverage", *(shared / "data/cogs" / n for n in ("train.tsv", "gen.tsv"))).stdout
    assert re.search(r"argument-position shifts +(0.000 +){3}0.998–1.000( +[0-9.–]+) +1.000", text)
    assert re.search(r"arg\+tau +0.9592 +20,144 +0 +856 +0", text)


def test_json_and_examples(tmp_path):
    examples = tmp_path / "examples.jsonl"
    done = kanlog(
        "coverage", TRAIN, TEST, "-c", "arg", "-c", "id", "--json", "--examples", examples
    )
    data = json.loads(done.stdout)
    assert data["signature"] == "set"
    assert data["train"]["sha256"] == hashlib.sha256(TRAIN.read_bytes()).hexdigest()
    assert (data["train"]["rows"], data["train"]["examples"], data["test"]["rows"]) == (
        402,
        400,
        100,
    )
    records = list(map(json.loads, examples.read_text().splitlines()))
    assert [record["line"] for record in records] == list(range(1, 101))
    for result in data["results"]:
        assert result.keys() >= {"coverage", "signatures"}
        for verdict in ("admissible", "G1", "G2", "G3"):
            count = sum(record["verdicts"][result["collapse"]] == verdict for record in records)
            assert result[verdict] == count == sum(t[verdict] for t in result["by_type"].values())


def test_exports():
    rows = list(csv.DictReader(kanlog("coverage", "--table", "csv").stdout.splitlines()))
    totals = {row["collapse"]: int(row["admissible"]) for row in rows if row["scope"] == "all"}
    assert totals == {r.collapse: r.admissible for r in Study(TRAIN, TEST).coverage()}
    assert r"primitive\_noun & 0.000 G3" in kanlog("coverage", "--table", "latex").stdout
    assert "| primitive_noun | 0.000 G3" in kanlog("coverage", "--table", "markdown").stdout


def test_thresholds():
    share = Study(TRAIN, TEST).coverage("arg")["arg"].coverage
    kanlog("coverage", "-c", "arg", "--fail-under", share, "--fail-over", share)
    assert (
        "below" in kanlog("coverage", "-c", "arg", "--fail-under", share + 0.001, status=1).stderr
    )
    assert "above" in kanlog("coverage", "-c", "arg", "--fail-over", share - 0.001, status=1).stderr
    for bound in "90", "nan":
        assert "from 0 to 1" in kanlog("coverage", "--fail-under", bound, status=2).stderr


def test_columns_are_named_without_claiming_a_header(tmp_path):
    pairs = tmp_path / "pairs.txt"
    pairs.write_text("IN: jump twice OUT: I_JUMP I_JUMP\n")
    assert "1 example, in columns named in, out" in kanlog("coverage", pairs, pairs).stdout


def test_what_adds_nothing_is_left_out_and_rare_templates_are_noted(shared):
    geo = shared / "data/geoquery"
    text = kanlog("coverage", geo / "tmcd-train.tsv", geo / "tmcd-test.tsv").stdout
    assert "arg adds nothing to last" in text
    assert not re.search(r"^arg +0\.", text, re.MULTILINE)
    assert "--signature local" not in text
    welsh = shared / "data/ud-welsh"
    files = welsh / "train.conllu", welsh / "test.conllu"
    done = kanlog("coverage", *files, "-c", "id", "--signature", "set")
    assert "--signature local" in " ".join(done.stdout.split())


@pytest.mark.parametrize("broken_train", [True, False])
def test_bad_files(tmp_path, broken_train):
    path = tmp_path / "my.tsv"
    files = (path, TEST) if broken_train else (TRAIN, path)
    assert f"error: {path}: " in kanlog("coverage", *files, status=2).stderr
    path.write_text("")
    assert re.search("my.tsv.*empty", kanlog("coverage", *files, status=2).stderr)
    rows = TRAIN.read_text().splitlines(keepends=True)
    path.write_text("".join([*rows[:6], "A b c .\tcat ( x _ 1 ) AND\ttype\n", *rows[6:]]))
    assert f"error: {path}:7: " in kanlog("coverage", *files, status=2).stderr
    assert f"{path}:7: " in kanlog("coverage", *files, "--skip-bad").stderr


def test_no_output_overwrites_an_input(tmp_path):
    test = shutil.copy(TEST, tmp_path)
    assert "overwrite" in kanlog("coverage", TRAIN, test, "--examples", test, status=2).stderr
    assert (tmp_path / "test.tsv").read_bytes() == TEST.read_bytes()
    lexicon = tmp_path / "lexicon.tsv"
    lexicon.write_text(words := "word\tanimacy\npelican\tanimate\n")
    refused = kanlog("coverage", "--lexicon", lexicon, "--examples", lexicon, status=2)
    assert ("overwrite" in refused.stderr, lexicon.read_text()) == (True, words)


def test_training_may_come_from_standard_input_or_several_files(tmp_path):
    rows = TRAIN.read_text().splitlines(keepends=True)
    (tmp_path / "a.tsv").write_text("".join(rows[:100]))
    (tmp_path / "b.tsv").write_text("".join(rows[100:]))
    runs = [
        kanlog("coverage", "--json"),
        kanlog("coverage", "-", TEST, "--json", input="".join(rows)),
        kanlog("coverage", tmp_path / "a.tsv", tmp_path / "b.tsv", TEST, "--json", "--jobs", 1),
    ]
    first, *others = (json.loads(run.stdout)["results"] for run in runs)
    assert others == [first, first]


def test_ctrl_c_ends_an_endless_collapse_and_its_solvers(tmp_path):
    endless = tmp_path / "endless.lp"
    endless.write_text("sigma(A, x) :- address(A). p(0). p(N + 1) :- p(N).")
    command = [KANLOG, "coverage", "-c", endless, "-c", "arg"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not any(child.memory_info().rss > 80e6 for child in process.children()):
            assert process.poll() is None
            time.sleep(0.05)
        solvers = process.children()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=20)[1] == "interrupted\n"
    assert process.returncode == 130
    assert not any(solver.is_running() for solver in solvers)


@pytest.mark.parametrize(
    "options", [("-c", "arg+tau"), ("-c", "rec", "--signature", "local", "--min-support", 9)]
)
def test_stock_clingo_derives_the_same_verdicts(tmp_path, options):
    program, examples = tmp_path / "program.lp", tmp_path / "examples.jsonl"
    program.write_text(kanlog("facts", *options).stdout, encoding="utf-8")
    stock = subprocess.run([sys.executable, "-m", "clingo", program, "0"], capture_output=True)
    kanlog("coverage", *options, "--examples", examples)
    records = map(json.loads, examples.read_text().splitlines())
    expected = [(str(r["line"]), r["verdicts"][options[1]].lower()) for r in records]
    assert sorted(re.findall(r"verdict\((\d+),(\w+)\)", stock.stdout.decode())) == sorted(expected)
    assert stock.stderr == b""


def test_collapses_are_listed():
    listed = json.loads(kanlog("collapses", "--json").stdout)
    names = {"id", "rec", "last", "arg", "role", "tau", "parent", "sibling", "across", "deep"}
    assert {entry["collapse"] for entry in listed} == names
    assert "Addresses with the same last label" in kanlog("collapses").stdout
    assert "sigma(Address, Label)" in kanlog("collapses", "last").stdout


def test_query():
    answers = json.loads(
        kanlog("query", TRAIN, TEST, "verdict(Line, g2)", "-c", "arg", "--json").stdout
    )
    verdicts = Study(TRAIN, TEST).coverage("arg")["arg"].verdicts
    assert answers == [{"Line": line} for line, v in enumerate(verdicts, 1) if v == "G2"]
    assert "syntax error" in kanlog("query", "verdict(", status=2).stderr


def test_no_output_passes_a_terminal_escape_on(tmp_path):
    path = tmp_path / "escapes.tsv"
    path.write_text("A cat ran .\trun ( agent = cat )\t\x1b]0;hi\x07\x9bx\n", encoding="utf-8")
    for how in "--table=csv", "--table=markdown", "--table=latex", "--json", "--examples=-":
        arguments = [path, path, "-c", "id", "--type-column=3", how]
        printed = kanlog("coverage", *arguments).stdout
        assert "0;hi" in printed and printed.replace("\n", "").isprintable()
