"""Compound files that see whole examples: word order, gaps and shared variables."""

import pytest

from logic import CollapseText, CorpusError, Criteria, KanlogError, RuleError, Study
from logic.corpus import read_corpus
from logic.corpus.alignment import Aligner
from logic.theory.collapses import available
from logic.theory.verdicts import VERDICTS
from tests import reference
from tests.logic.theory.random_files import random_graphs

ACTIVE = {
    "sentence": "Liam helped the cat on the table .",
    "form": "* cat ( x _ 3 ) ; * table ( x _ 6 ) ; help . agent ( x _ 1 , Liam ) "
    "AND help . theme ( x _ 1 , x _ 3 ) AND cat . nmod . on ( x _ 3 , x _ 6 )",
}
PASSIVE = {
    "sentence": "The cat on the table was helped by Liam .",
    "form": "* cat ( x _ 1 ) ; * table ( x _ 4 ) ; cat . nmod . on ( x _ 1 , x _ 4 ) "
    "AND help . theme ( x _ 6 , x _ 1 ) AND help . agent ( x _ 6 , Liam )",
}
RELATIVE = {
    "sentence": "Liam saw the cat that slept .",
    "form": "* cat ( x _ 3 ) ; see . agent ( x _ 1 , Liam ) AND see . theme ( x _ 1 , x _ 3 ) "
    "AND cat . nmod ( x _ 3 , x _ 5 ) AND sleep . agent ( x _ 5 , x _ 3 )",
}
STAR = "SELECT ?x0 WHERE { ?x0 ns:a ?x1 . ?x0 ns:a ?x2 }"
CYCLE = "SELECT ?x0 WHERE { ?x0 ns:a ?x1 . ?x1 ns:a ?x2 . ?x2 ns:a ?x3 . ?x3 ns:a ?x0 }"
SHARING = """
compound(Node, (Class, OtherClass)) :- corefers(Node, Other), node(Node, A, _), node(Other, B, _),
                                       sigma(A, Class), sigma(B, OtherClass).
"""


@pytest.fixture(scope="module")
def voice():
    with Study([ACTIVE], [PASSIVE, RELATIVE]) as study:
        yield study


def counts(study, collapse):
    (result,) = study.coverage(collapse, cost=False)
    return [getattr(result, verdict) for verdict in VERDICTS]


def test_an_active_does_not_license_its_passive(voice):
    assert [r.verdicts[0] for r in voice.coverage(["id", "last+across"])] == ["admissible", "G4"]


@pytest.mark.parametrize("copied", [False, True])
def test_an_explanation_points_at_the_words(voice, copied, tmp_path):
    (tmp_path / "copy.lp").write_text(available()["across"].read_text())
    explanation = voice.explain(1, f"last+{tmp_path / 'copy.lp' if copied else 'across'}")
    (new,) = explanation.arrangements
    assert (new.term, new.tokens) == ('("theme",before,"nmod_on")', (1, 4, 6))
    assert "The [cat] on the [table] was [helped] by Liam ." in explanation.reasons[0].text
    assert explanation.marks == ["G4", "G4", "G4", None]


def test_a_proof_points_at_the_words(voice):
    proof = str(voice.session("last+across").why("verdict(1, g4)"))
    assert "The cat on the [table] was helped by Liam ." in proof


def test_nodes_can_be_queried_under_any_collapse(voice):
    session = voice.session("id")
    tokens = session.query("has_node(2, _Node), node(_Node, _, Word), token(_Node, Index)")
    assert tokens.rows == [("Liam", 0), ("cat", 3), ("see", 1), ("sleep", 5)]
    gaps = session.query("gap(_Gap), corefers(_Gap, _N), node(_Gap, Gap, _), node(_N, Filler, _)")
    assert gaps.rows == [("theme.nmod.agent", "theme")]
    assert session.query("train_has_node(1, _N), top(_N, _N), node(_N, _, W)").rows == [("help",)]


def test_a_typed_rule_may_read_nodes_and_keeps_the_shipped_files_pointers(voice, tmp_path):
    session = voice.session("last+across")
    session.add("compound(Node, Index) :- token(Node, Index), top(Node, Node).")
    session.save(tmp_path / "typed.lp")
    assert session.verdicts()[1] == "G4"
    assert len(voice.explain(1, tmp_path / "typed.lp").arrangements) == 2


def test_shared_variables_tell_a_star_from_a_cycle(tmp_path):
    (tmp_path / "sharing.lp").write_text(SHARING)
    with Study([STAR], [STAR.replace("x2", "x5"), CYCLE]) as study:
        without, sharing = study.coverage(["id", f"id+{tmp_path}/sharing.lp"])
        with pytest.raises(RuleError, match="order of words"):
            study.coverage("across")
    assert without.verdicts == ("admissible", "admissible")
    assert sharing.verdicts == ("admissible", "G4")


def test_a_file_may_have_private_predicates_with_the_names_of_these_facts(voice):
    rules = """
    head(Site, Word) :- under(Site, Word, _, _).
    involves(Site, Word, 1) :- head(Site, Word).
    compound(Site, Word) :- involves(Site, Word, _).
    """
    explanation = voice.explain(1, CollapseText("own.lp", rules))
    assert (explanation.verdict, explanation.arrangements) == ("admissible", ())


def test_what_cannot_take_such_a_file_says_so(voice):
    with pytest.raises(KanlogError, match="cannot take compounds"):
        voice.closure(template="agent theme", collapse="last+across")


def across_by_definition(alignment, sigma):
    classes = [sigma(address) for address, _ in reference.positions(alignment.example)]
    places = alignment.places
    return {
        (own, place.token < head, between)
        for place, own in zip(places[1:], classes[1:], strict=True)
        if None not in (head := places[place.parent].token, place.token)
        for other, between in zip(places, classes, strict=True)
        if other.token is not None and not other.is_gap
        if min(head, place.token) < other.token < max(head, place.token)
    }


@pytest.mark.parametrize("seed", range(3))
def test_across_and_deep_agree_with_their_definitions(seed):
    train, test = random_graphs(seed, 12 * seed + 6), random_graphs(-1 - seed, 80)
    with Study(train, test) as study:
        found = study.coverage(["last+across", "deep"], Criteria("set"))
    train, test = read_corpus(train).examples, read_corpus(test).examples
    align, last = Aligner(train, "penman").align, reference.SIGMAS["last"]
    seen = set().union(*(across_by_definition(align(example), last) for example in train))
    expected = [
        "G4" if v == "admissible" and across_by_definition(align(example), last) - seen else v
        for example, v in zip(test, reference.verdicts(train, test, "last"), strict=True)
    ]
    assert list(found["last+across"].verdicts) == expected
    assert "G4" in expected or not seed

    deepest = max(len(a) for example in train for a, _ in reference.positions(example))
    deep = reference.verdicts_under(train, test, lambda a: len(a) > deepest or a[-1:], str)
    assert list(found["deep"].verdicts) == deep


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folder", "train", "test", "collapse", "expected"),
    [
        ("cogs", "train.tsv", "gen.tsv", "last+tau", [19827, 0, 1173, 0, 0]),
        ("cogs", "train.tsv", "gen.tsv", "last+tau+across", [19222, 0, 1173, 0, 605]),
        ("cogs", "train.tsv", "gen.tsv", "deep+tau+across", [18299, 1641, 455, 0, 605]),
        ("slog", "dev.tsv", "test.tsv", "last+tau+across", [4045, 0, 1, 0, 0]),
        (
            "model-results/ud-english",
            "train.conllu.gz",
            "test.conllu.gz",
            "last+tau+across",
            [464, 0, 435, 10, 5],
        ),
    ],
)
def test_the_counts_on_public_corpora(shared, folder, train, test, collapse, expected):
    with Study(shared / "data" / folder / train, shared / "data" / folder / test) as study:
        assert counts(study, collapse) == expected


@pytest.mark.slow
def test_learned_tokens_give_the_verdicts_of_stated_ones_on_cogs(shared):
    def verdicts(train, test):
        with Study(shared / "data" / train, shared / "data" / test) as study:
            return study.coverage("last+tau+across", cost=False).results[0].verdicts

    stated = verdicts("cogs/train.tsv", "cogs/gen.tsv")
    learned = verdicts("cogs-varfree/train.tsv", "cogs-varfree/gen.tsv")
    agreeing = sum(one == other for one, other in zip(stated, learned, strict=True))
    assert agreeing >= 0.99 * len(stated)
    with (
        Study(shared / "data/cogs/train.tsv", shared / "data/cogs-varfree/gen.tsv") as mixed,
        pytest.raises(CorpusError, match="one notation"),
    ):
        mixed.coverage("across")


def test_deep_has_one_class_for_all_that_is_too_deep():
    with Study(["f(a, b)"], ["f(g(a), g(a, b))"]) as study:
        classes = {path: str(class_) for path, class_ in study.theory("deep").rows("sigma", 2)}
    too_deep = dict.fromkeys(["1.1", "2.1", "2.2"], "too_deep")
    assert classes == {"": "root", "1": "1", "2": "2", **too_deep}
