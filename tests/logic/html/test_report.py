import base64
import json
import re
import zlib
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from logic import Criteria, Study, demo_paths, report_html
from logic.analysis.explain.explain import explain_all
from logic.analysis.report.heat_map import MOST_TYPES
from logic.cli.main import main
from logic.corpus import Tree
from logic.study import corpora_of
from tests import reference
from tests.logic.html.awkward import awkward_report


@pytest.fixture(scope="module")
def demo_report():
    with Study(*demo_paths()) as study:
        return study.report(against=[e.line % 3 > 0 for e in study.test.examples], fit=False)


def test_each_cell_has_its_tally_and_examples_of_its_own(demo_report):
    assert len(demo_report.rows) == 10
    for row in demo_report.rows:
        assert row.score == demo_report.comparison.by_type[row.name]
        for result, (tally, explanations) in zip(demo_report.coverage, row.cells, strict=True):
            assert tally == result.by_type[row.name]
            assert len({each.line for each in explanations}) == 3
            for each in explanations:
                assert (each.type, each.collapse) == (row.name, result.collapse)
                assert each.verdict == result.verdicts[each.line - 1]


def test_rare_types_share_a_row_and_each_verdict_gets_an_example():
    train = [Tree("cat").example()]
    trees = [Tree("cat"), Tree("dog"), Tree("cat", [("new", Tree("cat"))])]
    test = [trees[n % 3].example(type=f"t{n}") for n in range(MOST_TYPES + 40)]
    with Study(train, test) as study:
        report = study.report()
    assert len(report.rows) == MOST_TYPES and report.rows[-1].name == "(41 rarer types)"
    assert sum(row.cells[0].tally.total for row in report.rows) == len(test)
    verdicts = {each.verdict for each in report.rows[-1].cells[0].explanations}
    assert verdicts == {"admissible", "G1", "G3"}
    assert "<code>rec</code> adds nothing to <code>id</code>" in report_html(report)


def test_a_page_on_which_nothing_is_admitted():
    with Study(*demo_paths()) as study:
        page = report_html(study.report("role", Criteria(min_support=10**6), examples=0))
    assert "<strong>0.0%</strong>" in page and "<figure" not in page


def test_corpus_text_stays_text():
    page = report_html(awkward_report())
    assert page.count("<script") == 2 and "<img" not in page and "\x1b" not in page
    assert "&lt;script&gt;alert(1)" in page and "{{7*7}}" in page


@pytest.mark.parametrize(
    "criteria",
    [Criteria(), Criteria("multiset", 2), Criteria("local"), Criteria(ordered=True)],
    ids=str,
)
def test_the_findings_say_what_explain_says(criteria):
    names = ["id", "last+parent", "arg+tau"]
    with Study(*reference.random_split(0, 40, 40)) as study:
        report = study.report(names, criteria, examples=0)
        held = report.held
        for name, findings in zip(names, report.findings, strict=True):
            for at, found in enumerate(
                explain_all(corpora_of(study), study.theory(name, criteria), held.examples)
            ):
                assert findings.verdicts[at] == found.verdict
                for pair, position in zip(held.pairs_of[at], found.positions, strict=True):
                    gate, support, witness = findings.pair_findings[findings.pairs[pair]]
                    assert (gate, support) == (position.gate, position.support)
                    best = [(w.address, w.word, w.count) for w in position.witnesses[:1]]
                    assert ([] if witness is None else [list(held.witnesses)[witness]]) == best
                pieces = [
                    findings.piece_findings[n] for n in findings.templates[held.template_of[at]]
                ]
                if found.verdict != "G1":
                    failing = [(p.classes, p.support) for p in pieces if p.fails and p.marked]
                    assert failing == [(u.classes, u.support) for u in found.unsupported]
                assert bool(findings.compounds.get(at)) == (found.verdict == "G4")


def test_a_large_test_set_is_sampled_and_the_page_says_so(monkeypatch):
    monkeypatch.setattr("logic.analysis.report.held.MOST_EXAMPLES", 15)
    with Study(*demo_paths()) as study:
        report = study.report("id", examples=0)
    assert set(report.row_of) == set(range(10))
    assert "holds a sample: 15 of the 100 test examples" in report_html(report)


def test_several_models_each_have_a_column_and_a_finding():
    with Study(*demo_paths()) as study:
        toy = [verdict == "admissible" for verdict in study.coverage("arg")["arg"].verdicts]
        report = study.report("arg", models={"toy": toy, "perfect": [True] * 100}, examples=0)
    data, page = report.to_json(), report_html(report)
    assert [each["model"] for each in (data["model"], *data["other_models"])] == ["toy", "perfect"]
    assert list(report.fits) == ["toy"] and "treats agent and theme alike" in page
    assert page.count("<small>accuracy</small>") == 2 and "<small>10 of 10</small>" in page


def test_a_page_names_no_path_of_a_collapse(tmp_path):
    files = [tmp_path / "private" / folder / "my.lp" for folder in ("one", "two")]
    for file, rule in zip(
        files, ["sigma(A, L) :- last(A, L).", "sigma(A, x) :- address(A)."], strict=True
    ):
        file.parent.mkdir(parents=True)
        file.write_text(rule)
    collapses = [f"{files[0]}+parent", files[1]]
    with Study(*demo_paths()) as study:
        report = study.report(collapses, against=[True, False] * 50, fit=False, examples=0)
    page = report_html(report)
    data = zlib.decompress(base64.b64decode(re.search('id="data">(.*?)<', page)[1])).decode()
    assert "private" not in page + data and "one/my.lp+parent" in data and "two/my.lp" in page
    assert report.coverage[str(files[1])].admissible


def test_figures_are_written_and_never_as_html(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, [*map(str, arguments), "-c", "id", "-c", "arg"])

    assert "--figures DIR" in run("report", "-o", tmp_path / "x.SVG").stderr
    assert run("report", "--figures", tmp_path).exit_code == 0
    assert run("compare", "--split", "$a^$", *demo_paths(), "--figures", tmp_path).exit_code == 0
    assert len(list(tmp_path.iterdir())) == 8
    for name, text in {"heat-map": "deeper_clauses", "cost": "arg", "splits": "$a^$"}.items():
        assert text in ElementTree.parse(tmp_path / f"{name}.svg").getroot().itertext()
        assert (tmp_path / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    assert "--force" in run("report", "--figures", tmp_path).stderr


def test_the_command_writes_a_page_and_prints_its_data(tmp_path):
    page = tmp_path / "report.html"
    result = CliRunner().invoke(main, ["report", "-o", str(page), "-c", "arg", "--json"])
    data = json.loads(result.stdout)
    assert len(data["explanations"]) == 30 and len(data["audit"]["unseen_words"]) == 2
    text = page.read_text(encoding="utf-8")
    assert text.startswith("<!DOCTYPE html>") and "70.0%" in text
    assert str(demo_paths()[0]) not in text


def test_the_command_never_overwrites_an_input(tmp_path):
    results = tmp_path / "results.txt"
    results.write_text("1\n" * 100)
    result = CliRunner().invoke(main, ["report", "--against", str(results), "-o", str(results)])
    assert result.exit_code == 2 and "would overwrite an input" in result.stderr
    assert results.read_text() == "1\n" * 100
    assert "-o report.html" in CliRunner().invoke(main, ["report"]).stderr


def test_files_of_one_name_go_by_the_folders_that_tell_them_apart(tmp_path):
    runs = ["lstm/1", "lstm/2", "t5/1", "t5/2"]
    for run in runs:
        (tmp_path / run).mkdir(parents=True)
        (tmp_path / run / "my.lp").write_text("sigma(A, L) :- last(A, L).\n")
        (tmp_path / run / "out.txt").write_text("right\nwrong\n" * 50)
    collapses = [tmp_path / run / "my.lp" for run in runs]
    models = [tmp_path / run / "out.txt" for run in runs]
    with Study(*demo_paths()) as study:
        report = study.report(collapses, models=models, fit=False, examples=0)
    assert list(report.short_names.values()) == [f"{run}/my.lp" for run in runs]
    assert [model.model for model in report.models] == [f"{run}/out.txt" for run in runs]


def test_the_first_model_stays_beside_another_of_its_name(tmp_path):
    lstm, t5 = tmp_path / "lstm/out.txt", tmp_path / "t5/out.txt"
    for file, right in (lstm, 30), (t5, 70):
        file.parent.mkdir()
        file.write_text("right\n" * right + "wrong\n" * (100 - right))

    def scores(models):
        report = study.report("id", against=lstm, models=models, fit=False, examples=0)
        return [(model.model, model.overall.right) for model in report.models]

    with Study(*demo_paths()) as study:
        assert scores([t5]) == [("lstm/out.txt", 30), ("t5/out.txt", 70)]
        assert scores({"out": t5}) == [("out (against)", 30), ("out", 70)]
