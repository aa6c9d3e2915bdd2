import gc
import json
import weakref
from collections import Counter

import click
import pytest
from click.testing import CliRunner

from logic import CollapseText, Criteria, Study, demo_paths
from logic.analysis.explain.explain import explain, explain_all
from logic.cli.explanation import render
from logic.cli.main import main
from logic.corpus import Tree, parse_form
from logic.study import corpora_of
from logic.theory.defaults import PAPER_COLLAPSES
from tests import reference


@pytest.fixture(scope="module")
def demo():
    with Study(*demo_paths()) as study:
        yield study


@pytest.fixture(scope="module")
def split():
    train, test = reference.random_split(0, 40, 40)
    with Study(train, test) as study:
        yield study, train, test


def traits(example, sigma, kind):
    classes = Counter(sigma(address) for address, _ in reference.positions(example))
    return classes if kind == "multiset" else Counter(set(classes))


@pytest.mark.parametrize("collapse", ["id", "rec", "arg+tau"])
@pytest.mark.parametrize(
    "criteria",
    [
        Criteria("set"),
        Criteria("multiset"),
        Criteria("local"),
        Criteria("local", 3),
        Criteria("set", 2),
    ],
    ids=str,
)
def test_every_part_agrees_with_the_definitions(split, collapse, criteria):
    study, train, test = split
    kind, least = criteria.signature, criteria.min_support
    sigma, tau = reference.maps(collapse, train, test)
    support = Counter((sigma(a), tau(w)) for e in train for a, w in reference.positions(e))
    known = {name for name, _ in support}
    observed = Counter(s for e in train for s in reference.signatures(e, sigma, kind))
    ladder = {c: reference.verdicts(train, test, c, kind, least) for c in PAPER_COLLAPSES}
    explanations = explain_all(corpora_of(study), study.theory(collapse, criteria), test)
    for index, (example, found) in enumerate(zip(test, explanations, strict=True)):
        assert found.defaults == {name: verdicts[index] for name, verdicts in ladder.items()}
        assert found.verdict == ladder[collapse][index]
        assert found.verdict == (found.reasons[0].gate if found.reasons else "admissible")
        for (a, w), position in zip(reference.positions(example), found.positions, strict=True):
            count = support[sigma(a), tau(w)]
            gate = "G1" if sigma(a) not in known else "G3" if count < least else None
            assert (position.gate, position.support) == (gate, count)
            for witness in position.witnesses + position.elsewhere:
                pair = witness.address, witness.word
                assert pair in train[witness.source.line - 1].positions()
                assert witness.count == study.train.pairs[pair]
        counts = sorted(observed[s] for s in reference.signatures(example, sigma, kind))
        assert sorted(u.support for u in found.unsupported) == [n for n in counts if n < least]
        assert found.signature_support == counts[0]

        own = traits(example, sigma, kind)
        apart = [(own - t, t - own) for t in (traits(e, sigma, kind) for e in train)]
        nearest = found.nearest
        extra, missing = apart[nearest.source.line - 1]
        assert (extra + missing).total() == min((a + b).total() for a, b in apart)
        assert len(nearest.classes.extra) == extra.total()
        assert len(nearest.classes.missing) == missing.total()
        assert train[nearest.source.line - 1].shape.template == nearest.template
        addresses = set(nearest.template) - {*nearest.addresses.missing}
        assert addresses | {*nearest.addresses.extra} == set(example.shape.template)
        assert found.headline in click.unstyle(render(found, 200))


def test_the_ordered_extension_draws_on_preceding_classes():
    train = [Tree("run", [("agent", Tree("cat"))]).example()]
    with Study(train, [Tree("run", [("agent", Tree("run"))]).example()]) as study:
        assert "only at ROOT (once), never at agent" in study.explain(1).reasons[0].text
        ordered = study.explain(1, "id", Criteria(ordered=True))
    assert ordered.verdict == "admissible"
    assert [str(witness) for witness in ordered.positions[1].witnesses] == ["run at ROOT"]


def test_typed_rules_count(demo):
    line = next(e.line for e in demo.test.examples if e.type == "primitive_verb")
    session = demo.session("arg")
    assert explain(corpora_of(demo), session.theory, line).verdict == "G3"
    session.add("offers(root, Kind) :- tau(_, Kind).")
    assert "an added rule admits it" in render(explain(corpora_of(demo), session.theory, line))
    session.add("tau(W, any) :- word(W).")
    found = explain(corpora_of(demo), session.theory, line)
    assert (found.verdict, found.positions[0].word_class) == ("admissible", "any")


def test_a_changed_collapse_of_the_same_name_is_read_again(demo):
    texts = ["sigma(A, A) :- address(A).", "sigma(A, one) :- address(A)."]
    found = [demo.explain(2, CollapseText("mine", text)).verdict for text in texts]
    assert found == ["G1", "admissible"]


def test_a_numbered_address_comes_with_its_words():
    train = ["answer(exclude(river(all), loc(all)))", "answer(size(state(texas)))"]
    test = ["answer(exclude(river(all), loc(texas)))", "answer(size(city(austin, tx)))"]
    with Study(*([parse_form(form) for form in forms] for forms in (train, test))) as study:
        (reason,) = study.explain(1).reasons
        assert reason.subject == "texas at 1.2.1 in answer(exclude(…, loc(texas)))"
        assert "only at 1.1.1 in answer(size(state(texas))) (once)" in reason.text
        assert "size at 1 in answer(size(…)): seen once" in render(study.explain(2), 200)
        assert "adds 1.1.2 in answer(size(city(…, tx)))" in render(study.explain(2), 200)
        for criteria in Criteria("set"), Criteria("local"):
            supplies = json.dumps(
                study.repair("id", criteria=criteria).to_json()["added"], ensure_ascii=False
            )
            assert "in 1.2.1, as in answer(exclude(…, loc(texas)))" in supplies
            assert "}, as in answer(size(city(austin, tx)))" in supplies


def test_explaining_keeps_no_study_alive():
    study = Study(*reference.random_split(1))
    study.explain(1)
    watched = weakref.ref(study)
    del study
    gc.collect()
    assert watched() is None


def test_corpus_text_cannot_steer_the_terminal_or_a_notebook():
    hostile = "\x1b[2J<b>"
    examples = [Tree(hostile, [(hostile, Tree("x"))]).example(sentence=hostile, type=hostile)]
    with Study(examples, examples) as study:
        found = study.explain(1)
    assert "\x1b[2J" not in render(found) and "<b>" not in found._repr_html_()


def test_the_command():
    result = CliRunner().invoke(main, ["explain", "3", "--json"])
    data = json.loads(result.stdout)
    assert (data["verdict"], data["gates"], data["admitted_by"]) == ("G1", ["G1", "G2"], "rec")
    assert data["nearest"]["addresses"]["extra"] == ["theme.nmod_in.nmod_in.nmod_in"]
    result = CliRunner().invoke(main, ["explain", "999"])
    assert result.exit_code == 2 and "the nearest starts on line 100" in result.stderr
    result = CliRunner().invoke(main, ["explain", "train.tsv", "test.tsv"])
    assert result.exit_code == 2 and "must be a line of the test file" in result.stderr


@pytest.mark.slow
def test_paula(shared):
    files = [str(shared / "data/cogs" / name) for name in ("train.tsv", "gen.tsv")]
    text = CliRunner().invoke(main, ["explain", *files, "1", "-c", "arg"]).stdout
    assert "G3 under arg" in text and "├─ agent: Paula  ✗ G3" in text
    assert "Paula was seen only as a primitive" in text
    assert "  tau is the first of the default collapses that admits it" in text
