"""The reduced run, held to the whole one."""

import pytest

from logic import CollapseText, Criteria, Study
from logic.analysis.coverage.cost import cost
from logic.solver.terms import term
from logic.theory.maps import Maps
from logic.theory.reduced import Reduced, Whole, least_facts
from logic.theory.verdicts import Failures, Fold, Gates
from tests import reference


def failures(rules):
    found = Failures(rules)
    return found.templates, found.unlicensed, found.novel


@pytest.mark.parametrize("seed", range(6))
def test_verdicts_and_cost_are_those_of_the_whole_facts(seed):
    train, test = reference.random_split(seed, 60, 30)
    kind = reference.SIGNATURES[seed % 3]
    least, ordered = [(1, False), (2, False), (1, True), (2, True)][seed % 4]
    with Study(train, test) as study:
        for name in ["id", "rec", "arg+tau", *reference.COMPOUNDS]:
            theory = study.theory(name, Criteria(kind, least, ordered))
            reduced = least_facts(theory)
            assert isinstance(reduced, Reduced)
            assert failures(reduced) == failures(Whole(theory))
            expected = reference.verdicts(train, test, name, kind, least, ordered)
            assert list(map(Failures(reduced).verdict, test)) == expected
            assert Fold(test).verdicts(Gates(reduced)) == expected
            found = cost(reduced)
            for figure in "classes", "signatures", "lower_pairs":
                assert [(getattr(found, figure),)] == theory.terms(figure, 1)
            assert found.upper_pairs == sum(size for _, size in theory.terms("choices", 2))


BY_LABEL = [
    "sigma(A, L) :- last(A, L).",
    "sigma(A, A) :- address(A).",
    'sigma(A, core) :- last(A, ("agent"; "theme")).',
    'start(A, L) :- last(A, L), not last(A, "agent"). sigma(A, (L, 1)) :- start(A, L).',
    'last(A, "x") :- root(A). sigma(A, L) :- last(A, L).',
]
NOT_BY_LABEL = [
    "target(T) :- T = addr(1). sigma(A, T) :- last(A, _), target(T).",
    "sigma(A, (A, 1)) :- address(A).",
    "sigma(A, N) :- last(A, L), N = #count { B : last(B, L) }.",
    "sigma(A, late) :- last(A, L), last(B, L), B < A.",
    "sigma(A, D) :- depth(A, D).",
    "sigma(A, L) :- child(P, _, A), last(P, L).",
    "sigma(addr(N), N / 2) :- address(addr(N)).",
    "sigma(A, addr(1)) :- last(A, _).",
    "same(A, A) :- address(A). sigma(A, many) :- last(A, L), last(B, L), not same(A, B).",
    "sigma(A, known) :- train_address(A).",
    "size(N) :- N = #count { A : address(A) }. sigma(A, (L, N)) :- last(A, L), size(N).",
]


@pytest.mark.parametrize("text", BY_LABEL + NOT_BY_LABEL)
def test_one_address_stands_for_a_label_only_if_the_rules_cannot_tell(text, study):
    theory = study.theory(CollapseText("my.lp", text))
    whole = [term(class_) for _, class_ in sorted(theory.terms("sigma", 2))]
    assert Maps(theory).class_texts == whole


BY_CLASS = [
    "compound(S, (C, K)) :- under(S, _, A, W), sigma(A, C), tau(W, K).",
    "compound(S, C) :- under(S, P, A, W), sigma(A, C), tau(W, K), tau(P, H).",
    "compound(S, (C, K, D, L)) :- beside(S, _, A, W, B, V), sigma(A, C), sigma(B, D), "
    "tau(W, K), tau(V, L), C > D.",
    "compound(S, (H, C, K)) :- under(S, P, A, W), tau(P, H), sigma(A, C), tau(W, K). "
    "compound(S, (K, C, H)) :- under(S, P, A, W), tau(P, H), sigma(A, C), tau(W, K).",
    "compound(S, (C, K)) :- under(S, P, A, _), sigma(A, C), tau(P, K).",
    'own("agent"). compound(S, K) :- beside(S, P, A, _, _, _), sigma(A, C), own(C), tau(P, K).',
]
NOT_BY_CLASS = [
    "named(L) :- last(_, L). compound(S, (C, K)) :- under(S, _, A, W), sigma(A, C), named(C), "
    "tau(W, K).",
    "compound(S, (P, W)) :- under(S, P, _, W).",
    "compound(S, D) :- under(S, _, A, _), depth(A, D).",
    "compound(S, S) :- under(S, _, _, _).",
    "compound(S, K) :- under(S, W, _, W), tau(W, K).",
    "compound(S, (K, N)) :- under(S, _, _, W), tau(W, K), N = #count { T : under(T, _, _, W) }.",
    "two(S, P, W) :- under(S, P, _, W). compound(S, (P, W)) :- two(S, P, W).",
]


@pytest.mark.parametrize("text", BY_CLASS + NOT_BY_CLASS)
def test_sites_are_reduced_only_if_the_rules_cannot_tell(text, study, tmp_path):
    (tmp_path / "my.lp").write_text(text)
    theory = study.theory(f"last+tau+{tmp_path / 'my.lp'}")
    assert failures(least_facts(theory)) == failures(Whole(theory))


@pytest.fixture(scope="module")
def study():
    with Study(corpus(1), corpus(2)) as study:
        yield study


def corpus(seed):
    return reference.random_corpus(seed, 25, labels=["agent", "theme", "ccomp"])
