"""Gate G4, wherever a collapse works."""

import csv
import json
from functools import cache
from itertools import groupby

import pytest

from logic import (
    CollapseText,
    Criteria,
    KanlogError,
    LimitError,
    RuleError,
    Study,
    compare,
    demo_paths,
)
from logic.cli.explanation import render
from logic.corpus import Tree, parse_form
from logic.theory.verdicts import VERDICTS
from tests import reference
from tests.running import kanlog

TRAIN = ["size(city(all))", "next(state(all))", "size(state(one))", "and(all, one)"]
TEST = ["next(city(all))", "size(state(all))", "next(one)", "and(all, all(one))"]


def examples(forms):
    return [parse_form(form, "functional")._replace(line=n) for n, form in enumerate(forms, 1)]


@pytest.fixture
def study():
    with Study(examples(TRAIN), examples(TEST)) as study:
        yield study


@cache
def expected(name):
    with open(reference.EXPECTED / name, encoding="utf-8") as lines:
        rows = csv.DictReader(lines, delimiter="\t")
        return {k: list(own) for k, own in groupby(rows, lambda r: (r["train"], r["test"]))}


@pytest.mark.parametrize("files", expected("compounds.tsv"), ids=lambda files: files[1])
def test_every_expected_row_on_the_public_corpora(files, shared):
    rows = expected("compounds.tsv")[files]
    with Study(*(shared / "data" / name for name in files)) as study:
        coverage = study.coverage([row["collapse"] for row in rows], cost=False)
        divergence = study.divergence()
    found = [[getattr(result, verdict) for verdict in VERDICTS] for result in coverage]
    assert found == [[int(row[verdict]) for verdict in VERDICTS] for row in rows]
    (row,) = expected("divergences.tsv")[files]
    assert [f"{d:.4f}" for d in divergence] == [row["atom_divergence"], row["compound_divergence"]]


@pytest.mark.parametrize(
    ("split", "least", "most"), [("template_around_right", 0, 0), ("simple", 0.99, 1)]
)
def test_the_defaults_tell_the_truth_about_scan(shared, split, least, most):
    files = (shared / f"data/scan/tasks_{part}_{split}.txt" for part in ("train", "test"))
    *_, last = json.loads(kanlog("coverage", *files, "--json").stdout)["results"]
    assert last["collapse"] == "last+parent+sibling"
    assert least <= last["coverage"] <= most


def test_the_defaults_of_programs_work_on_standard_input(tmp_path):
    (tmp_path / "test.txt").write_text("\n".join(TEST))
    done = kanlog("coverage", "-", tmp_path / "test.txt", "--json", input="\n".join(TRAIN))
    assert json.loads(done.stdout)["results"][-1]["G4"] == 2


@pytest.mark.parametrize("command", ["coverage", "facts", "repair"])
def test_a_named_compound_works_on_standard_input(command):
    train, test = demo_paths()
    piped = kanlog(command, "-", test, "-c", "arg+parent", input=train.read_text()).stdout
    assert piped.splitlines()[2:] == kanlog(command, "-c", "arg+parent").stdout.splitlines()[2:]


def test_without_a_compound_file_the_training_file_is_read_only_once(tmp_path):
    train, test = demo_paths()
    (copy := tmp_path / "train.tsv").write_bytes(train.read_bytes())
    with Study(copy, test) as study:
        copy.unlink()
        assert study.coverage("last")["last"].admissible == 50
        assert len(study.theory("last").terms("verdict", 2)) == 100


def test_an_explanation_names_the_pair_and_its_company(study):
    explanation = study.explain(1, "last+parent")
    assert explanation.marks == ["G4", "G4", None]
    ((gate, subject, text),) = explanation.reasons
    assert (gate, subject) == ("G4", "next at ROOT over city at 1 in next(city(…))")
    assert text.endswith("next was seen over state, and city under size")
    assert render(explanation).count("✗ G4") == 2
    assert json.dumps(explanation.to_json()["compounds"][0]["positions"]) == "[0, 1]"


def test_compounds_are_counted_like_pairs():
    train = examples(["f(a)", "f(a)", "g(b)", "g(b)", "f(b)"])
    with Study(train, examples(["f(a)", "f(b)"])) as study:
        criteria = Criteria(min_support=2)
        assert study.coverage("parent", criteria)["parent"].verdicts == ("admissible", "G4")
        assert "together once, not the 2" in study.explain(2, "parent", criteria).reasons[0].text
        assert sorted(study.session("parent", criteria).query("support(Line, Count)").rows) == [
            (1, 2),
            (2, 1),
        ]


def test_one_file_may_derive_all_three_and_its_compounds_read_the_total_maps(study):
    text = """sigma(A, L) :- last(A, L).  tau(("city"; "state"), place).
    compound(S, (H, C, K)) :- under(S, P, A, W), tau(P, H), sigma(A, C), tau(W, K)."""
    verdicts = study.coverage(CollapseText("my.lp", text))["my.lp"].verdicts
    assert verdicts[:3] == ("admissible", "admissible", "G4")


def test_a_collapse_may_still_have_a_compound_predicate_of_its_own(study):
    text = 'compound(A, P) :- child(P, "1", A). sigma(A, first) :- compound(A, _).'
    assert study.coverage(CollapseText("my.lp", text))["my.lp"].gates == ("G1", "G2", "G3")


def test_two_files_stay_apart(tmp_path):
    for name, word in ("above", "P"), ("below", "W"):
        (tmp_path / f"{name}.lp").write_text(f"compound(S, {word}) :- under(S, P, A, W).")
    both = f"{tmp_path / 'all.lp'}+{tmp_path / 'above.lp'}+{tmp_path / 'below.lp'}"
    (tmp_path / "all.lp").write_text("sigma(A, all) :- address(A).")
    with Study(examples(["f(a)"]), examples(["a(f)"])) as study:
        assert study.coverage(both)[both].verdicts == ("G4",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("compound(W, S) :- under(S, P, A, W).", "no site"),
        ('compound(S, W) :- under(S, "nothing", A, W).', "no rule for compound applies"),
        ("compund(S, W) :- under(S, P, A, W).", "did you mean compound/2"),
        ("compound(S, K) :- under(S, P, A, W), kind(W, K).", "kind/2 is not defined"),
        ("compound(S, W) :- under(S, P, A, W). tau(W, P) :- under(S, P, A, W).", "under/4 is not"),
        ("{ compound(S, W) } :- under(S, P, A, W).", "several answer sets"),
    ],
)
def test_a_faulty_compound_file_is_refused_with_its_line(study, text, cause):
    with pytest.raises(RuleError, match=f"(?s)my.lp:1: .*{cause}"):
        study.coverage(CollapseText("my.lp", text))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("compound(W, S) :- under(S, P, A, W).", "no site"),
        ('compound(S, W) :- under(S, "nothing", A, W).', "no rule for compound applies"),
    ],
)
def test_a_users_folder_may_be_named_like_the_shipped_one(
    study, text, cause, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules" / "compounds").mkdir(parents=True)
    (tmp_path / "rules" / "compounds" / "my.lp").write_text(text)
    with pytest.raises(RuleError, match=f"(?s)my.lp:1: .*{cause}"):
        study.coverage("rules/compounds/my.lp")


def test_a_shipped_compound_need_not_apply():
    with Study(examples(["f(a)"]), examples(["f(a)"])) as study:
        assert study.coverage("sibling")["sibling"].verdicts == ("admissible",)


def test_a_node_with_very_many_children_meets_the_limit_of_siblings_alone():
    wide = [Tree("f", [("1", Tree(f"w{n}")) for n in range(5000)]).example()]
    with Study(wide, wide) as study:
        assert study.coverage("parent")["parent"].admissible == 1
        with pytest.raises(LimitError, match="5,000 children"):
            study.coverage("sibling")


def test_the_defaults_leave_out_siblings_where_a_node_has_many_children():
    for children, name in (50, "last+parent+sibling"), (300, "last+parent"):
        train = [f"f({', '.join(['g(a)'] * children)})"]
        with Study(train, ["f(g(a))"]) as study:
            assert study.coverage().results[-1].collapse == name
            assert study.explain(1, "last").verdict == "G2"


def test_what_sees_each_position_alone_refuses_compounds(study):
    with pytest.raises(KanlogError, match="cannot take compounds"):
        study.discover(collapse="last+parent")
    with pytest.raises(KanlogError, match="cannot take compounds"):
        study.closure(template="1", collapse="last+parent")


def test_repair_supplies_compounds(study):
    pool = examples(["size(city(one))", "next(city(one))", "size(next(one))"])
    repair = study.repair("last+parent", pool=pool)
    assert [example.line for example, _ in repair.added] == [2, 3]
    assert repair.added[0].supplies == ['"city" in 1 under "next", as in next(city(…))']
    assert (repair.admissible_before, repair.admissible_after, repair.optimal) == (1, 3, True)
    assert study.repair("last+parent", pool=pool, budget=1).admissible_after == 2


def test_a_session_derives_g4_and_saves_an_edited_collapse_with_its_compounds(study, tmp_path):
    session = study.session("last+parent+sibling")
    assert session.verdicts()[1] == "G4"
    session.add('tau(("city"; "state"), place).')
    assert [tuple(change) for change in session.changes()] == [(1, "G4", "admissible")]
    session.save(tmp_path / "my.lp")
    (result,) = study.coverage(tmp_path / "my.lp")
    assert list(result.verdicts) == list(session.verdicts().values())
    assert "G4" in result.verdicts


def test_a_compound_can_be_typed_or_loaded(study, tmp_path):
    (tmp_path / "my.lp").write_text(rule := "compound(S, (P, W)) :- under(S, P, _, W).")
    typed, loaded = study.session("last"), study.session("last")
    typed.add(rule)
    loaded.load(tmp_path / "my.lp")
    assert typed.verdicts()[1] == loaded.verdicts()[1] == "G4"


def test_compare_gives_one_row_for_each_split(tmp_path, study):
    for name, forms in ("train", TRAIN), ("test", TEST):
        (tmp_path / name).write_text("\n".join(forms))
    splits = "--split", "new", "train", "test", "--split", "same", "train", "train"
    new, same = json.loads(kanlog("compare", *splits, "--json", cwd=tmp_path).stdout)["splits"]
    assert (new["name"], new["atom_divergence"]) == ("new", study.divergence().atoms)
    assert new["compound_divergence"] > same["compound_divergence"] == 0
    lines = kanlog("compare", *splits, "-c", "last", "--table", "csv", cwd=tmp_path).stdout
    assert lines.splitlines()[2] == "same,4,4,4,0.0,0.0,1.0"
    one_kind = CollapseText("one", "tau(W, any) :- word(W).")
    assert compare({"new": study}, "last", words=one_kind)["new"].divergence.atoms == 0
    with pytest.raises(KanlogError, match="words alone"):
        study.divergence("arg+tau")


def test_training_decides_a_category_whatever_the_other_test_rows():
    def row(word, category):
        return Tree("f", [("1", Tree(word, category=category))]).example()

    train = [row("cat", "noun"), Tree("fish", category="noun").example()]
    for test in [row("fish", "verb")], [row("fish", "verb")] * 5:
        with Study(train, test) as study:
            assert study.coverage("last+tau")["last+tau"].verdicts[0] == "admissible"


def test_two_words_that_were_never_siblings_fail_under_sibling_alone():
    with Study(examples(["f(a, b)", "f(c, d)"]), examples(["f(a, d)", "f(c, d)"])) as study:
        parent, sibling = study.coverage(["parent", "sibling"])
    assert parent.verdicts == ("admissible", "admissible")
    assert sibling.verdicts == ("G4", "admissible")
