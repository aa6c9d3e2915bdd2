import json
import random
from collections import Counter
from dataclasses import replace
from itertools import groupby
from statistics import mean

import pytest
from click.testing import CliRunner

from logic import CollapseText, Criteria, KanlogError, Study, demo_paths
from logic.analysis.predict.against import mark_models
from logic.analysis.predict.grade import Grading
from logic.cli.main import main
from logic.corpus import parse_form
from logic.search.fit.collapse_file import collapse_text
from logic.search.fit.fit import fit
from logic.search.fit.identifications import (
    LAST,
    Identification,
    combined,
    read_menu,
    subjects,
)
from logic.search.fit.judge import Judge
from logic.study import corpora_of
from tests import reference

PARTIAL = CollapseText(
    "prepositions",
    """step(Label) :- subtype(Label, "nmod").
    sigma(A, modifier) :- last(A, Label), step(Label).""",
)


@pytest.fixture(scope="module")
def demo():
    with Study(*demo_paths()) as study:
        yield study


def admitted(study, collapse, *criteria):
    (result,) = study.coverage(collapse, *criteria, cost=False)
    return [verdict == "admissible" for verdict in result.verdicts]


def plain_maps(chosen, category_of):
    """sigma and tau, from what each identification is said to mean."""
    group = {}
    for kind, labels in chosen:
        if kind == "merge":
            joined = frozenset().union(*(group.get(label, {label}) for label in labels))
            group |= dict.fromkeys(joined, joined)
    forgotten = {group.get(each[0], each[0]) for kind, each in chosen if kind == "repeats"}

    def sigma(address):
        labels = [group.get(label, label) for label in address]
        if LAST in chosen:
            return tuple(labels[-1:])
        runs = ([label] if label in forgotten else run for label, run in groupby(labels))
        return tuple(label for run in runs for label in run)

    def tau(word):
        return (category_of(word),) if ("category", (category_of(word),)) in chosen else word

    return sigma, tau


@pytest.mark.parametrize(
    ("criteria", "depth"),
    [
        (Criteria("set"), 3),
        (Criteria("local"), 1),
        (Criteria("multiset"), 2),
        (Criteria("local", 2), 3),
    ],
    ids=str,
)
def test_each_candidate_has_the_verdicts_that_its_identifications_mean(criteria, depth):
    rng, few = random.Random(depth), {"labels": reference.LABELS[3:7], "words": reference.WORDS[2:]}
    train = reference.random_corpus(rng.random(), 60, depth=depth, **few)
    test = reference.random_corpus(rng.random(), 80, depth=4, **few)
    _, category_of = reference.maps("tau", train, test)
    with Study(train, test) as study:
        files = {
            Identification("compound", (name,)): corpora_of(study).collapse(name)
            for name in ("parent", "sibling")
        }
        menu = read_menu(study.theory(), files, 10)
        judge = Judge(corpora_of(study), criteria, menu)
        for _ in range(8):
            chosen = rng.sample(menu.identifications, rng.randrange(6))
            verdicts = reference.verdicts_under(
                train,
                test,
                *plain_maps(chosen, category_of),
                *vars(criteria).values(),
                subjects(chosen, "compound"),
            )
            candidate = combined(*chosen)
            judge.judge_all([candidate])
            expected = [verdict == "admissible" for verdict in verdicts]
            assert [digit == "0" for digit in judge.digits(judge.refused(candidate))] == expected
        written = CollapseText("written", collapse_text(candidate, files, ""))
        assert admitted(study, written, criteria) == expected


PLANTED = ["id", "rec", "last", "arg", "tau", "arg+tau", "rec+parent", "last+sibling"]


@pytest.fixture(scope="module")
def fits(demo):
    """Each made-up model's results and its fit, from one run."""
    chosen = [Identification("merge", ("agent", "theme")), Identification("category", ("verb",))]
    models = {name: admitted(demo, name) for name in PLANTED}
    models["lstm"] = admitted(demo, CollapseText("own", collapse_text(combined(*chosen), {}, "")))
    rng = random.Random(0)
    models |= {f"coin {n}": [rng.random() < 0.5 for _ in demo.test.examples] for n in range(3)}
    found = fit(corpora_of(demo), mark_models(corpora_of(demo), models, Grading()), tries=10)
    return {each.model: (models[each.model], each) for each in found}


@pytest.mark.parametrize("planted", PLANTED)
def test_a_planted_collapse_is_recovered(demo, fits, planted):
    results, found = fits[planted]
    assert (found.score, found.beats_chance) == (1, True)
    assert admitted(demo, found.collapse) == results
    assert all(each["gain"] is None or each["gain"] > 0 for each in found.records())
    assert bool(found.identifications) == (planted != "id")


def test_the_answer_is_in_words_and_the_shares_tell_what_is_steady(fits):
    _, found = fits["lstm"]
    assert "treats agent and theme alike;" in found.finding
    assert "does not generalize over depth" in found.finding
    shares = {each["identification"]: each["share"] for each in found.records()}
    assert shares["merge agent and theme"] > 0.8 > 0.2 > shares[str(LAST)]
    assert found.unit == "types" and 0.5 < found.cross_validated.auc <= 1


def test_the_finding_states_only_what_the_resamples_support_and_the_largest_gain_first(fits):
    _, found = fits["lstm"]
    gains_and_shares = {
        Identification("merge", ("ccomp", "xcomp")): (0.002, 0.9),
        Identification("merge", ("agent", "theme")): (0.1, 0.7),
        Identification("category", ("noun",)): (0.2, 1),
        LAST: (0.1, 0.4),
    }
    found = replace(
        found,
        candidate=frozenset(gains_and_shares),
        without={each: found.score - gain for each, (gain, _) in gains_and_shares.items()},
        wins=Counter({each: n * found.resamples for each, (_, n) in gains_and_shares.items()}),
    )
    assert found.finding == (
        "The model lstm treats words alike within the category noun; treats agent and theme alike."
    )
    assert "last label; merge ccomp and xcomp." in " ".join(found.remarks())


@pytest.mark.parametrize("coin", range(3))
def test_random_results_are_called_chance(fits, coin):
    _, found = fits[f"coin {coin}"]
    assert found.score > found.cross_validated.auc
    assert not found.beats_chance and "better than chance" in found.finding


def test_word_order_and_depth_can_be_chosen(cogs_files):
    with Study(*cogs_files) as study:
        results = admitted(study, "deep+tau+across")
        found = study.fit(results, tries=6)
    assert found.score == 1
    assert {"follow deep", "demand the compound across"} <= set(found.identifications)


def test_the_compounds_of_several_files_stay_apart_in_one():
    train = [parse_form("a(b)"), parse_form("b(a)"), parse_form("c(a)"), parse_form("b(c)")]
    down = CollapseText("down", "compound(S, (P, W)) :- under(S, P, _, W).")
    up = CollapseText("up", "compound(S, (W, P)) :- under(S, P, _, W).")
    with Study(train, [parse_form("a(c)"), parse_form("a(b)")]) as study:
        files = {
            Identification("compound", (c.name,)): corpora_of(study).collapse(c) for c in (down, up)
        }
        written = CollapseText("written", collapse_text(combined(*files), files, ""))
        assert study.coverage(written)["written"].verdicts == ("G4", "admissible")


def test_a_users_file_is_one_more_identification_and_is_written_out(demo):
    words = CollapseText("animals", 'step("heron"; "walrus"). tau(W, animal) :- step(W).')
    results = admitted(demo, "role")
    found = demo.fit(results, also=[PARTIAL, words, "role"], tries=2)
    assert (found.score, found.identifications) == (1, ["follow role"])
    assert admitted(demo, found.collapse) == results

    files = {each: rules for each, rules in found.menu.files.items() if each.kind == "file"}
    del files[Identification("file", ("role",))], files[Identification("file", ("deep",))]
    text = collapse_text(combined(LAST, *files), files, "both\nend.")
    by_hand = """sigma(A, root) :- root(A).  tau(("heron"; "walrus"), animal).
    sigma(A, modifier) :- last(A, L), subtype(L, "nmod").
    sigma(A, L) :- last(A, L), not subtype(L, "nmod")."""
    ours, theirs = demo.coverage([CollapseText("ours", text), CollapseText("theirs", by_hand)])
    assert (ours.verdicts, ours.cost) == (theirs.verdicts, theirs.cost)


def test_the_finding_denies_nothing_that_a_file_with_compounds_does(demo):
    found = demo.fit(admitted(demo, "arg+tau+sibling"), also="arg+tau+sibling", tries=1)
    assert found.finding == "The model predictions follows arg+tau+sibling."


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        (["mine", "mine"], "follow mine"),
        (["deep", "mine"], "follow deep (2)"),
        (["parent", "mine"], "follow parent (2)"),
    ],
)
def test_rules_are_on_offer_whatever_their_name(demo, names, chosen):
    one_class, words = "sigma(A, all) :- address(A).", 'tau("heron", animal).'
    results = admitted(demo, CollapseText("planted", one_class))
    found = demo.fit(results, also=map(CollapseText, names, [one_class, words]), tries=1)
    assert (found.score, found.identifications) == (1, [chosen])
    assert admitted(demo, found.collapse) == results


def test_length_is_the_baseline(demo, fits):
    results, found = fits["last"]
    rows = [(len(e.words), right) for e, right in zip(demo.test.examples, results, strict=True)]
    scores = [
        sum(mean((n <= cut) == kind for n, right in rows if right == kind) for kind in (0, 1)) / 2
        for cut in range(20)
    ]
    assert found.by_length == pytest.approx(max(scores))


def test_results_that_are_all_alike_are_refused(demo):
    with pytest.raises(KanlogError, match="nothing to tell apart"):
        demo.fit([True] * 100)


def test_the_command_writes_a_collapse_that_loads(demo, tmp_path):
    results = admitted(demo, "last")
    model, rules = tmp_path / "lstm.txt", tmp_path / "fitted.lp"
    model.write_text("".join(f"{right:d}\n" for right in results))
    arguments = ["fit", "--against", str(model), "--tries", "1"]
    found = json.loads(CliRunner().invoke(main, [*arguments, "--json", "-o", str(rules)]).stdout)
    assert (found["model"], found["score"], found["chosen"]) == ("lstm", 1, [str(LAST)])
    assert admitted(demo, rules) == results
    refused = CliRunner().invoke(main, [*arguments, "-o", str(model)])
    assert refused.exit_code == 2 and "overwrite an input" in refused.stderr


def test_accuracies_by_type_are_fitted_for_each_model(demo, tmp_path):
    rows = [
        f"{name},{tally.coverage},0.{len(name) % 9}"
        for name, tally in demo.coverage("arg")["arg"].by_type.items()
    ]
    (tmp_path / "paper.csv").write_text("\n".join(["type,first,second", *rows]))
    result = CliRunner().invoke(
        main, ["fit", "--against", str(tmp_path / "paper.csv"), "--tries", "3"]
    )
    text = " ".join(result.stdout.split())
    assert "first on 100 examples" in text and "forget all but the last label yes" in text
    assert "right answers of second from its wrong ones better than chance" in text
