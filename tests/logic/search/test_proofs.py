"""`repair` and `split` claim a proof only if moving rows cannot change the collapse."""

import pytest

from logic import CollapseText, Study
from logic.corpus import parse_form


def row(form, sentence):
    return parse_form(form)._replace(sentence=sentence)


def coverage(train, test, collapse):
    with Study(train, test) as study:
        return study.coverage(collapse).results[0].coverage


def compound_file(condition):
    """Its first rule stops nothing, and keeps the file from applying to nothing."""
    rules = f"compound(Node, any) :- node(Node, _, _). compound(Node, marked) :- {condition}."
    return CollapseText("marked.lp", rules)


@pytest.mark.parametrize(
    "condition", ["gap(Node)", "corefers(Node, _)", "head(Node, Up), token(Node, T), token(Up, T)"]
)
def test_what_is_learned_from_the_training_rows_voids_a_proof(condition):
    # Training suggests that "zork" spells q, so the first test row has one q in two places. The
    # second has "zork" without q. Adding it withdraws the suggestion, and both rows pass.
    train = [row("f(q(q))", "f q q"), row("h(q)", "h zork"), row("g(a)", "g a")]
    test = [row("f(q(q))", "f zork"), row("g(b)", "g b zork")]
    collapse = compound_file(condition)
    with Study(train, test) as study:
        repair = study.repair(collapse)
    assert coverage([*train, test[1]], test, collapse) == 1
    assert (len(repair.added), repair.coverage, repair.optimal) == (2, 1, False)


ALL_ALIKE_UNLESS = "sigma(A, all) :- address(A), not {}. sigma(A, A) :- address(A), {}."
NEW_PAIRS_IF = """compound(S, any) :- under(S, _, _, _).
compound(S, (Parent, Word)) :- under(S, Parent, _, Word), {}."""


@pytest.mark.parametrize(
    ("rules", "condition", "helpful_form"),
    [
        (ALL_ALIKE_UNLESS, "depth(_, 2)", "c(a, b)"),
        (ALL_ALIKE_UNLESS, 'path(_, "1.1")', "c(a, b)"),
        (ALL_ALIKE_UNLESS, 'last(_, "3")', "c(a, b)"),
        (ALL_ALIKE_UNLESS, 'word("z")', "c(a, b)"),
        (NEW_PAIRS_IF, 'under(_, "z", _, _)', "g(c, b)"),
        (NEW_PAIRS_IF, 'node(_, _, "z")', "g(c, b)"),
    ],
    ids=["depth", "path", "last", "word", "under", "node"],
)
def test_a_users_rule_that_sees_other_rows_voids_a_proof(rules, condition, helpful_form):
    # The condition holds only with the pool's second row, and the first helps only without it.
    collapse = CollapseText("own.lp", rules.format(condition, condition))
    train, test = [parse_form("f(a, b)")], [parse_form("f(c, b)")]
    pool = [parse_form(helpful_form), parse_form("f(z(a), b, b)")]
    with Study(train, test) as study:
        repair = study.repair(collapse, pool=pool)
        assert study.repair(collapse).optimal  # without a pool, no row joins the corpora
    assert coverage([*train, pool[0]], test, collapse) == 1
    assert (repair.coverage, repair.optimal) == (0, False)


def test_a_users_rule_keeps_its_proof_if_the_pool_brings_nothing_that_it_reads():
    # This token/1 is the file's own, and has nothing to do with sentences.
    own = CollapseText("own.lp", "token(L) :- last(_, L). sigma(A, L) :- last(A, L), token(L).")
    with Study([parse_form("f(a, b)")], [parse_form("f(c, b)")]) as study:
        repair = study.repair(own, pool=[parse_form("g(c, z)")])
    assert (repair.coverage, repair.optimal) == (1, True)


def test_split_does_not_deny_a_split_that_dropping_a_row_would_allow():
    collapse = CollapseText("own.lp", ALL_ALIKE_UNLESS.format("depth(_, 2)", "depth(_, 2)"))
    train, test, dropped = map(parse_form, ["f(a, b)", "f(b, a)", "g(z(z))"])
    with Study([train, test, dropped], keep_training=True) as study:
        split = study.split(1, "id", collapse)
    assert (coverage([train], [test], "id"), coverage([train], [test], collapse)) == (0, 1)
    assert (split.found, split.optimal, split.is_provable) == (False, False, False)
