import csv
import gc
import math
import os
import pickle
from dataclasses import astuple

import psutil
import pytest

from logic import (
    CollapseText,
    CorpusError,
    Criteria,
    KanlogError,
    LimitError,
    Limits,
    Study,
    Tally,
    demo_paths,
)
from logic.corpus import Tree
from logic.solver.parse import parse
from logic.study import corpora_of
from logic.theory.verdicts import VERDICTS
from tests import reference


@pytest.fixture(scope="module", params=["cogs", "cogs-varfree"])
def cogs(request, cogs_files):
    if request.param != "cogs":
        folder = request.getfixturevalue("shared") / "data" / request.param
        cogs_files = folder / "train.tsv", folder / "gen.tsv"
    with Study(*cogs_files) as study:
        yield study


@pytest.mark.parametrize("signature", reference.SIGNATURES)
def test_every_expected_row_on_cogs(cogs, signature):
    with open(reference.EXPECTED / "cogs-gen.tsv", encoding="utf-8") as lines:
        rows = [r for r in csv.DictReader(lines, delimiter="\t") if r["signature"] == signature]
    expected = {
        (r["collapse"], r["type"]): Tally(*(int(r.get(v, 0)) for v in VERDICTS)) for r in rows
    }
    found = {}
    for result in cogs.coverage(dict.fromkeys(r["collapse"] for r in rows), Criteria(signature)):
        found[result.collapse, "all"] = Tally(*(getattr(result, v) for v in VERDICTS))
        found |= {(result.collapse, name): tally for name, tally in result.by_type.items()}
    assert len(expected) >= 6 * 22
    assert found == expected


def test_the_published_figures_and_the_costs_on_cogs(cogs):
    found = {
        r.collapse: (round(r.coverage, 4), *astuple(r.cost)[1:4], round(r.cost.log10_admitted, 2))
        for r in cogs.coverage()
    }
    assert found == {
        "id": (0.2555, 92, 2562, 2562, 16.96),
        "rec": (0.2950, 61, 3526, 1735, 20.55),
        "last": (0.3439, 40, 6121, 546, 22.03),
        "arg": (0.6923, 16, 7075, 309, 22.76),
        "tau": (0.8582, 92, 19032, 0, 25.12),
        "arg+tau": (0.9592, 16, 19032, 0, 25.12),
        "role": (0.7610, 2, 11670, 42, 23.57),
    }
    assert (cogs.train.examples, cogs.train.primitives) == (24012, 143)


def test_the_ordered_extension_on_cogs(cogs):
    coverage = cogs.coverage(["last", "arg"], Criteria(ordered=True))
    assert [result.admissible for result in coverage] == [7818, 15138]


@pytest.mark.parametrize("seed", range(8))
def test_random_corpora_agree_with_the_reference(seed):
    train, test = reference.random_split(seed)
    with Study(train, test, solvers=1 + seed % 2) as study:
        for kind in reference.SIGNATURES:
            for result in study.coverage(reference.COLLAPSES, Criteria(kind)):
                name = result.collapse
                assert list(result.verdicts) == reference.verdicts(train, test, name, kind)
                expected = reference.cost(train, test, name, kind)
                assert astuple(result.cost) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(4))
def test_extensions_agree_with_the_reference_in_the_fold_and_in_the_verdict_rule(seed):
    train, test = reference.random_split(seed, train_size=60)
    kind = reference.SIGNATURES[seed % 3]
    with Study(train, test) as study:
        for least, ordered in (1, False), (1, True), (3, False), (2, True):
            criteria = Criteria(kind, least, ordered)
            for result in study.coverage(["id", "last", "arg+tau"], criteria):
                expected = reference.verdicts(train, test, result.collapse, kind, least, ordered)
                assert list(result.verdicts) == expected
                by_rule = sorted(study.theory(result.collapse, criteria).rows("verdict", 2))
                assert [verdict.name for _, verdict in by_rule] == [v.lower() for v in expected]


def test_the_random_corpora_reach_every_verdict():
    splits = map(reference.random_split, range(8))
    assert {v for split in splits for v in reference.verdicts(*split, "last+parent")} == set(
        VERDICTS
    )


def test_collapses_of_one_run_do_not_disturb_each_other():
    labels = ["a", "b", "c"]
    train, test = (reference.random_corpus(seed, 5, labels=labels) for seed in (1, 2))
    merging = "sigma(A, one) :- last(A, ({})). sigma(A, two) :- last(A, {})."
    ab, ac = (CollapseText(n, merging.format(f'"a";"{n[1]}"', f'"{n[2]}"')) for n in ("abc", "acb"))
    both = CollapseText("both", "sigma(A, L) :- last(A, L). tau(W, any) :- word(W).")
    specs = ["last", "arg", "arg+tau", "role", ab, ac, both, "id", "tau"]
    with Study(train, test) as study:
        alone = [study.coverage(spec).results[0] for spec in specs]
        together = study.coverage(specs)
    assert [(r.verdicts, r.cost) for r in together] == [(r.verdicts, r.cost) for r in alone]
    assert alone[4].cost.classes == alone[5].cost.classes and alone[4].cost != alone[5].cost


# The first leads the one bucket, the second is its deputy, and the others are their subsets.
NESTED = [Tree("w", [(x, Tree("w")) for x in xs]) for xs in ("abc", "abd", "ad", "bd", "bc", "b")]


@pytest.mark.parametrize("kind", reference.SIGNATURES)
@pytest.mark.parametrize("seed", [2, 3, None])
def test_colliding_fingerprints_change_nothing(kind, seed):
    nested = [tree.example() for tree in NESTED]
    train, test = reference.random_split(seed, 40, 40) if seed else (nested[:3], nested)
    with Study(train, test) as study:
        theory = study.theory("last", Criteria(kind)).extended()
        theory.files = [
            file._replace(statements=tuple(map(weightless, file.statements)))
            for file in theory.files
        ]
        assert theory.rows("bucket", 1) == [(0,)]
        assert theory.rows("outlier", 2)
        found = [verdict.name for _, verdict in sorted(theory.rows("verdict", 2))]
        assert found == [v.lower() for v in reference.verdicts(train, test, "last", kind)]
        assert theory.rows("signatures", 1) == [(reference.cost(train, test, "last", kind)[1],)]


def weightless(statement):
    if [head.name for head in statement.heads] == ["weight"]:
        return parse("weight(Class, 0) :- known(Class).", "test").statements[0]
    return statement


def test_the_demo_shows_every_gate_and_every_default_collapse_adds_something():
    coverage = Study(*demo_paths()).coverage()
    assert {verdict for result in coverage for verdict in result.verdicts} == set(VERDICTS[:-1])
    assert not any(result.same_as for result in coverage)
    ladder = [coverage[name].admissible for name in ("id", "rec", "last", "arg", "arg+tau")]
    assert ladder == sorted(set(ladder))
    assert [result.collapse for result in coverage if result.control] == ["role"]


def test_a_collapse_that_adds_nothing_is_marked():
    examples = [Tree("f", [("1", Tree(word))]).example() for word in "ab"]
    coverage = Study(examples[:1], examples[1:]).coverage(["last", "arg", "last+tau"])
    assert [result.same_as for result in coverage] == [None, "last", None]
    assert [result.collapse for result in coverage.without_repeats()] == ["last", "last+tau"]


def test_without_cost_the_output_omits_it():
    study = Study(*demo_paths())
    coverage = study.coverage("arg", cost=False)
    assert "upper_pairs" not in coverage.to_json()["results"][0]
    assert coverage["arg"].verdicts == study.coverage("arg")["arg"].verdicts
    with pytest.raises(KanlogError, match="cost"):
        _ = coverage["arg"].cost


def test_results_outlive_the_solver_and_can_be_pickled():
    study = Study(*demo_paths())
    solver = psutil.Process(corpora_of(study).database.worker.call(os.getpid))
    coverage = study.coverage()
    del study
    gc.collect()
    assert not solver.is_running()
    assert pickle.loads(pickle.dumps(coverage)).to_json() == coverage.to_json()


def test_a_study_that_tries_many_collapses_replaces_its_solver():
    study = Study(*demo_paths())
    expected = study.coverage("last")["last"].verdicts
    for number in range(25):
        variant = CollapseText("my.lp", f"sigma(A, (L, {number})) :- last(A, L).")
        assert study.coverage(variant)["my.lp"].verdicts == expected
    assert corpora_of(study).database.worker.starts > 1


def test_what_cannot_be_judged():
    with pytest.raises(CorpusError, match="test set has no example"):
        Study(demo_paths()[0]).coverage()
    with pytest.raises(KanlogError, match="no signature kind"):
        Criteria("bag")
    examples = reference.random_corpus(0, 3)
    with pytest.raises(CorpusError, match="streamed"):
        Study(iter(examples), examples).theory().rows("train_sentence", 2)


def test_the_ordered_extension_lists_classes_times_words_only_if_asked_and_under_the_limits():
    root_words = [Tree(f"w{number}").example() for number in range(3000)]
    wide = Tree("w0", [(f"label{number}", Tree("w0")) for number in range(3000)]).example()
    with Study([*root_words, wide], [wide], limits=Limits(megabytes=100)) as study:
        result = study.coverage("id", Criteria(ordered=True))["id"]
        assert (result.admissible, result.cost.upper_pairs) == (1, 3001 * 3000)
        with pytest.raises(LimitError, match=r"order(ed)?\.lp.*memory limit"):
            study.theory("id", Criteria(ordered=True)).rows("allows", 2)
        with pytest.raises(LimitError, match=r"order\.lp.*memory limit"):
            study.theory("id", Criteria(ordered=True)).rows("ordered_lan", 2)


@pytest.mark.parametrize("seed", range(2))
def test_what_fails_at_each_gate_can_be_asked_in_terms_of_the_corpora(seed):
    train, test = reference.random_split(seed)
    causes = {
        "g1": "position(Line, _Address, _), unknown(_Address)",
        "g2": "template(Line, _Template), unsupported_template(_Template)",
        "g3": "position(Line, _Address, _Word), unlicensed(_Address, _Word)",
        "g4": "site(Line, _Site), novel(_Site, _)",
    }
    with Study(train, test) as study:
        session = study.session("rec+parent")
        for gate, cause in causes.items():
            assert session.query(cause).rows == session.query(f"fails(Line, {gate})").rows != []


def test_a_tally_of_no_examples_has_no_coverage():
    assert math.isnan(Tally().coverage) and Tally().dominant_gate is None
