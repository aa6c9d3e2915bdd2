"""`kanlog show`, and files in pairs on the command line."""

import json

from click.testing import CliRunner

from logic.cli.main import main
from logic.corpus import read_corpus
from logic.corpus.demo import demo_paths


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_the_first_rows_are_drawn_and_the_rest_is_not_read(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text('text,form\nBig ?,"size(town(bala), km)"\nOh,f(a\n' + "No,f(a)\n" * 3)
    assert run("show", path, "-n", 1).stdout.splitlines()[:-1] == [
        f'{path}: functional notation, in cells separated by ","',
        "Columns: form form, sentence text, no type",
        "",
        "Line 2: Big ?",
        "  form: size(town(bala), km)",
        "  size (function)            Big ?",
        "  ├─ 1: town (function)",
        "  │  └─ 1: bala (constant)",
        "  └─ 2: km (constant)",
    ]
    assert "a.csv:3: " in run("show", path).stderr
    (shown,) = json.loads(run("show", path, "--json", "--skip-bad").stdout)
    assert shown["columns"] == {"form": "form", "sentence": "text"}
    assert [example["line"] for example in shown["examples"]] == [2, 4, 5]
    assert shown["examples"][0]["positions"][2]["address"] == "1.1"


def test_each_word_is_drawn_with_its_part_of_the_sentence(tmp_path):
    path = tmp_path / "a.tsv"
    path.write_text(
        "The cat wanted to nap .\twant ( agent = * cat , xcomp = nap ( agent = * cat ) )\n"
        "The owl hid .\thide ( agent = * owl )\nBo hid .\thide ( agent = Bo )\n"
    )
    assert run("show", path, "-n", 1).stdout.splitlines()[5:-1] == [
        "  want (verb)                  The cat [wanted] to nap .",
        "  ├─ agent: cat (noun, *)      The [cat]",
        "  └─ xcomp: nap (verb)         [nap]",
        "     └─ agent: cat (noun, *)   [cat] again",
    ]
    (shown,) = json.loads(run("show", path, "--json").stdout)
    subject, _, copy = shown["examples"][0]["positions"][1:]
    assert (subject["tokens"], subject["span"], copy["copy_of"]) == ([1], [0, 2], 1)


def test_skipped_rows_are_counted_and_only_a_few_are_listed(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("f(g(a)\n" * 500 + "f(a)\n")
    lines = run("show", path, "--skip-bad").stderr.splitlines()
    assert (lines[0], lines[6:]) == ("note: skipped 500 malformed rows", ["  and 495 more"])


def test_both_halves_of_a_pair_may_be_named(tmp_path):
    examples = read_corpus(demo_paths()[0]).examples
    (tmp_path / "all.src").write_text("".join(e.sentence + "\n" for e in examples))
    (tmp_path / "all.tgt").write_text("".join(e.form + "\n" for e in examples))
    folder = tmp_path / "split"
    assert run("split", *tmp_path.iterdir(), "--test-size", 3, "-o", folder).exit_code == 0
    files = [folder / name for name in ("train.src", "train.tgt", "test.src", "test.tgt")]
    result = json.loads(run("coverage", *files, "-c", "last", "--json").stdout)
    assert (len(result["train"]["files"]), result["test"]["examples"]) == (1, 3)
