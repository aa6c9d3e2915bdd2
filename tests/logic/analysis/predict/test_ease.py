import statistics
from collections import Counter, defaultdict

import pytest

from benchmarks.covr_auc import FLOOR, split_rows
from logic import CorpusError, ReadOptions, Study, demo_paths
from logic.analysis.predict.auc import auc
from logic.analysis.predict.ladder import Ladder, links_of
from logic.corpus import parse_form, read_corpus
from logic.study import corpora_of
from tests.reference import positions, random_split


def views(example):
    """For each position, what each of the six rungs sees."""
    for (address, word), parent in zip(positions(example), example.shape.parents, strict=True):
        head = example.words[parent] if parent >= 0 else None
        last, two = address[-1:], address[-2:]
        rungs = [two, address, (last, word), (two, word), (head, last, word), (address, word)]
        yield list(enumerate(rungs))


def forecast(train, test):
    with Study(map(parse_form, train), map(parse_form, test), keep_training=True) as study:
        return study.predict()


@pytest.mark.parametrize("seed", range(5))
def test_ease_is_the_mean_score_of_the_rarest_position_on_each_rung(seed):
    train, test = random_split(seed, train_size=60)
    counts = Counter(view for example in train for row in views(example) for view in row)
    supports = [
        [min(counts[v] for v in rung) for rung in zip(*views(e), strict=True)] for e in test
    ]
    with Study(train, test) as study:
        eases = list(study.predict())
    assert [each.line for each in eases] == [example.line for example in test]
    expected = [statistics.mean(n / (n + 1) for n in own) for own in supports]
    assert [each.ease for each in eases] == pytest.approx(expected, abs=2e-6)
    assert ["never" in each.reason for each in eases] == [0 in own for own in supports]


def test_the_fold_says_what_the_rule_for_examples_says():
    train, test = random_split(7, train_size=60)
    with Study(train, test) as study:
        ladder = Ladder(corpora_of(study), test)
        links = [
            (
                example.line,
                corpora_of(study).encoding.address(address),
                ladder.link_number.get(link, -1),
            )
            for example in test
            for address, link in zip(example.shape.addresses, links_of(example), strict=True)
        ]
        theory = ladder.theory.extended(link=links)
        eases = dict(theory.terms("ease", 2))
        weakest = [(n, rung.name, count, at) for n, at, rung, count in theory.rows("weakest", 4)]
    assert sorted(weakest) == [(e.line, *ladder.climb(e)[1][:3]) for e in test]
    assert len({rung for _, rung, _, _ in weakest}) > 2
    assert eases == {example.line: ladder.climb(example)[0] for example in test}
    assert len(set(eases.values())) > 5


def test_a_training_file_is_streamed_and_must_not_change(tmp_path, monkeypatch):
    train, test = tmp_path / "train.tsv", demo_paths()[1]
    train.write_text(demo_paths()[0].read_text() + "A bad row .\trun . agent (\tx\n")
    options = ReadOptions(skip_bad=True)
    with Study(train, test, options=options, keep_training=True) as study:
        held = list(study.predict())
    monkeypatch.setattr(Study, "training", None)
    with Study(train, test, options=options) as study:
        assert list(study.predict()) == held
        train.write_text(demo_paths()[0].read_text())
        with pytest.raises(CorpusError, match="has changed"):
            study.predict()


@pytest.mark.parametrize(
    ("form", "reason"),
    [
        ("f(a, b, a)", "the address 3 never occurs"),
        ("f(g(h(a, b)), b)", "the address *.1.2 never occurs"),
        ("f(g(h(g(a))), b)", "the address 1.1.1.1 never occurs"),
        ("g(a)", '"g" as the root never occurs'),
        ("f(a, a)", '"a" at *.2 never occurs'),
        ("f(h(a), b)", '"h" at 1 never occurs'),
        ("k(a, b)", '"a" at *.1 under "k" never occurs'),
        ("f(g(a), b)", '"a" at *.1 under "g" never occurs'),
        ("f(a, b)", '"a" at 1 occurs only once'),
    ],
)
def test_the_reason_is_the_lowest_rung_with_the_least_support(form, reason):
    (ease,) = forecast(["f(a, b)", "f(g(h(a)), b)", "k(c, b)"], [form])
    assert ease.reason == f"{reason} in training"


def test_a_word_counts_under_its_own_parent_where_siblings_share_an_address():
    train = ["v ( r = a ( s = x ) , r = b ( s = y ) )"]
    swapped, same = forecast(train, ["v ( r = a ( s = y ) , r = b ( s = x ) )", *train])
    assert swapped.ease < same.ease
    assert swapped.reason == '"y" at *.s under "a" never occurs in training'


def test_large_counts_do_not_overflow():
    (ease,) = forecast(["f(a)"] * 5000, ["f(a)"])
    assert ease.ease == pytest.approx(5000 / 5001, abs=2e-6)


def test_there_must_be_a_test_set():
    with Study([parse_form("f(a)")]) as study, pytest.raises(CorpusError, match="no example"):
        study.predict()


@pytest.mark.slow
def test_the_pooled_auc_on_covr(shared):
    eases, _, right = zip(*(r for s in split_rows(shared / "data/covr") for r in s), strict=True)
    assert auc(eases, right).auc >= FLOOR


@pytest.mark.slow
def test_the_structural_types_of_cogs_are_the_hardest(shared):
    sample = read_corpus(shared / "data/cogs/gen.tsv").examples[::5]
    with Study(shared / "data/cogs/train.tsv", sample, keep_training=True) as study:
        by_type = defaultdict(list)
        for example, each in zip(study.test.examples, study.predict(), strict=True):
            by_type[example.type].append(each.ease)
    hardest = sorted(by_type, key=lambda name: statistics.mean(by_type[name]))[:3]
    assert set(hardest) == {"cp_recursion", "pp_recursion", "obj_pp_to_subj_pp"}
