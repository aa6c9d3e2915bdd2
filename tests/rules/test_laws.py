"""The laws of the Kan extensions, tried on what the solver derives under random collapses."""

import random
from collections import Counter
from itertools import chain, combinations, product

import pytest

from logic import CollapseText, Criteria, Study
from logic.solver.terms import quote
from logic.study import corpora_of
from tests import reference

FILES = ("queries/order.lp", "queries/support.lp", "queries/relations.lp")
CRITERIA = [
    Criteria(),
    Criteria("multiset"),
    Criteria("local"),
    Criteria(ordered=True),
    Criteria(min_support=3),
    Criteria("local", min_support=2, ordered=True),
]


def collapse_of(sigma, tau):
    rules = [f"sigma(A, {number}) :- path(A, {quote(path)})." for path, number in sigma.items()]
    rules += [f"tau({quote(word)}, {number})." for word, number in tau.items()]
    return CollapseText("random", "\n".join(rules))


def subsets(items):
    return map(set, chain.from_iterable(combinations(items, n) for n in range(len(items) + 1)))


class Case:
    """Random maps on a study's addresses and words, with the relations that the rules derive."""

    def __init__(self, study, seed, classes, kinds):
        rng = random.Random(seed)
        self.study = study
        self.seen = set(study.train.pairs)
        words = sorted({word for _, word in self.seen | set(study.test.inventory.pairs)})
        self.sigma = {path: rng.randrange(classes) for path in corpora_of(study).encoding.paths}
        self.tau = {word: rng.randrange(kinds) for word in words}
        self.grid = set(product({a for a, _ in self.seen}, {w for _, w in self.seen}))
        self.blocks = sorted(self.image(self.grid))
        self.theory = study.theory(collapse_of(self.sigma, self.tau)).extended(*FILES)

    def __getitem__(self, name):
        return set(self.theory.rows(name, 2))

    def image(self, pairs):
        return {(self.sigma[address], self.tau[word]) for address, word in pairs}

    def pullback(self, blocks):
        return {(a, w) for a, w in self.grid if (self.sigma[a], self.tau[w]) in blocks}


@pytest.fixture(scope="module", params=range(3))
def study(request):
    small = {"labels": reference.LABELS[:2], "words": reference.WORDS[:4], "depth": 2}
    train = reference.random_corpus(request.param, 16, **small)
    with Study(train, reference.random_corpus(f"test {request.param}", 60, **small)) as study:
        yield study


@pytest.fixture(scope="module")
def cases(study):
    sizes = [(1, 1), (2, 2), (3, 3), (3, 3), (9, 1), (2, 9)]
    return [Case(study, seed, *size) for seed, size in enumerate(sizes)]


def test_fibres_partition_the_training_addresses_and_words(cases):
    for case in cases:
        assert case["fibre"] == {(case.sigma[a], a) for a, _ in case.seen}
        assert case["word_fibre"] == {(case.tau[w], w) for _, w in case.seen}


def test_the_incidence_relation_lies_between_lower_and_upper(cases):
    for case in cases:
        assert case["lower"] <= case.seen <= case["upper"]
        assert case["newly_admitted"] == case["upper"] - case.seen
    assert any(set() < case["lower"] < case.seen < case["upper"] for case in cases)


def test_both_adjunctions(cases):
    for case in cases:
        lan, ran = case["lan"], case["ran"]
        for relation in subsets(case.blocks):
            pulled = case.pullback(relation)
            assert (lan <= relation) == (case.seen <= pulled)
            assert (pulled <= case.seen) == (relation <= ran)


def test_upper_and_lower_are_the_nearest_fibre_constant_relations(cases):
    for case in cases:
        constant = [case.pullback(relation) for relation in subsets(case.blocks)]
        upper, lower = case["upper"], case["lower"]
        assert upper in constant and lower in constant
        assert all(upper <= relation for relation in constant if case.seen <= relation)
        assert all(relation <= lower for relation in constant if relation <= case.seen)


def test_each_axis_alone_and_both_together(cases):
    for case in cases:

        def along_sigma(pairs, case=case):
            found = {(case.sigma[a], w) for a, w in pairs}
            return {(a, w) for a, w in case.grid if (case.sigma[a], w) in found}

        def along_tau(pairs, case=case):
            found = {(a, case.tau[w]) for a, w in pairs}
            return {(a, w) for a, w in case.grid if (a, case.tau[w]) in found}

        assert case["structural"] == along_sigma(case.seen)
        assert case["lexical"] == along_tau(case.seen)
        assert case["upper"] == along_tau(case["structural"]) == along_sigma(case["lexical"])


def test_sigma_is_monotone_into_the_least_such_preorder(cases):
    for case in cases:
        trained = {address for address, _ in case.seen}
        generated = {(case.sigma[a], case.sigma[b]) for a, b in case["prefix"] if b in trained}
        assert generated <= case["precedes"]
        while more := {(a, d) for a, b in generated for c, d in generated if b == c} - generated:
            generated |= more
        assert case["precedes"] == generated


def test_the_ordered_extension_is_the_union_over_what_precedes(cases):
    for case in cases:
        lan = case["lan"]
        union = {(above, k) for below, above in case["precedes"] for c, k in lan if c == below}
        assert lan <= case["ordered_lan"] == union


@pytest.mark.parametrize("least", [1, 2, 5])
def test_ordered_and_graded_sums_over_what_precedes(study, cases, least):
    # Merging at depth 2 leaves some classes with one path to them, and others with several.
    mixed = CollapseText("mixed", 'sigma(A, one) :- depth(A, 2), last(A, "theme").')
    for collapse in "id", "rec", mixed, collapse_of(cases[0].sigma, cases[0].tau):
        theory = study.theory(collapse, Criteria(min_support=least, ordered=True))
        order, sums = theory.rows("precedes", 2), Counter()
        for lower, kind, count in theory.rows("pair_support", 3):
            sums.update({(above, kind): count for below, above in order if below == lower})
        allowed = {pair for pair in sums if sums[pair] >= least}
        assert set(theory.rows("allows", 2)) == allowed
        asked = {row[:2] for row in theory.rows("asked_in", 4)}
        assert allowed & asked <= set(theory.rows("offers", 2)) <= allowed
        size = dict(theory.rows("kind_size", 2))
        assert sorted(theory.rows("upper_size", 2), key=str) == sorted(
            ((c, sum(size[k] for at, k in allowed if at == c)) for (c,) in theory.rows("known", 1)),
            key=str,
        )


def test_supports_count_occurrences(study, cases):
    for case in cases:
        counts = Counter()
        for (address, word), count in study.train.pairs.items():
            counts[case.sigma[address], case.tau[word]] += count
        assert {(c, k): n for c, k, n in case.theory.rows("pair_support", 3)} == counts
        graded = study.theory(collapse_of(case.sigma, case.tau), Criteria(min_support=3))
        assert set(graded.rows("allows", 2)) == {pair for pair in counts if counts[pair] >= 3}


@pytest.mark.parametrize("signature", reference.SIGNATURES)
def test_an_example_passes_each_threshold_up_to_its_support(study, signature):
    support = dict(study.theory("last", Criteria(signature)).extended(*FILES).rows("support", 2))
    assert len(set(support.values())) > 2
    for least in (1, 2, 4):
        verdicts = study.coverage("last", Criteria(signature, least))["last"].verdicts
        assert [v == "admissible" for v in verdicts] == [support[n] >= least for n in range(1, 61)]


@pytest.mark.parametrize("criteria", CRITERIA, ids=str)
def test_a_coarser_collapse_never_loses_an_admissible_example(study, criteria):
    rng = random.Random(str(criteria))
    finest = Case(study, 0, 1000, 1000)
    sigma, tau = finest.sigma, finest.tau
    admitted = []
    for size in (1000, 5, 3, 2, 1):
        merged = {number: rng.randrange(size) for number in [*sigma.values(), *tau.values()]}
        sigma, tau = ({key: merged[n] for key, n in old.items()} for old in (sigma, tau))
        verdicts = study.coverage(collapse_of(sigma, tau), criteria)["random"].verdicts
        admitted.append({n for n, verdict in enumerate(verdicts) if verdict == "admissible"})
    assert all(finer <= coarser for finer, coarser in combinations(admitted, 2))
    assert admitted[0] < admitted[-1]


def test_the_figures_on_cogs(cogs_files):
    figures = {"last": (6121, 546, 7818), "arg": (7075, 309, 15138)}
    with Study(*cogs_files) as study:
        for name, (upper, lower, ordered) in figures.items():
            theory = study.theory(name).extended("queries/relations.lp")
            assert len(theory.terms("upper", 2)) == upper
            assert len(theory.terms("lower", 2)) == lower
            assert len(theory.terms("newly_admitted", 2)) == upper - 2562
            assert study.coverage(name, Criteria(ordered=True))[name].admissible == ordered
        assert (
            len(study.theory("arg+tau").extended("queries/relations.lp").terms("upper", 2)) == 19032
        )
