import random
from functools import cache

import pytest

from logic.errors import LimitError
from qvr_bridge import resolve
from tests.qvr_bridge.generators import case_signature, random_signature
from tests.qvr_bridge.transcription import premises


def searched_depths(signature, scope):
    @cache
    def has_term(context, sort, depth):
        kind = signature.sorts[sort].kind
        if kind != "object":
            return kind == "data" or bool(context)
        operations = signature.productions(sort)
        return depth >= 0 and (
            sort in context or any(heads(context, op, depth) for op in operations)
        )

    def heads(context, operation, depth):
        goals = premises(operation, context)
        return all(has_term(frozenset(inner), sort, depth - 1) for inner, sort in goals)

    depths = range(20, -1, -1)
    return (
        {sort: d for sort in signature.sorts for d in depths if has_term(scope, sort, d)},
        {op.name: d for op in signature.operations.values() for d in depths if heads(scope, op, d)},
    )


@pytest.mark.slow
def test_least_depths_agree_with_a_search():
    rng = random.Random(0)
    for _ in range(150):
        signature = random_signature(rng)
        for scope in (frozenset(), frozenset(rng.choices(list(signature.sorts), k=2))):
            assert signature.checker.least_depths(scope) == searched_depths(signature, scope)


def test_a_sort_without_a_terminating_constructor():
    depths = case_signature("logical_forms").checker.least_depths()
    assert depths.operations == {"End": 0, "Node": 1, "Arg": 2}


def test_a_chain_far_beyond_the_first_horizon():
    sorts = " ".join(f"S{n} : object" for n in range(40))
    links = " ".join(f"C{n} : S{n - 1} -> S{n}" for n in range(1, 40))
    source = f"signature S {{ sorts {{ {sorts} }} constructors {{ C0 : -> S0 {links} }} }}"
    assert resolve(source).signatures["S"].checker.least_depths().sorts["S39"] == 39


def test_too_many_sorts_of_variables():
    sorts = " ".join(f"S{n} : object" for n in range(13))
    binders = " ".join(f"B{n} : binds (x : S{n}) in (b : S0) -> S0" for n in range(13))
    signature = resolve(f"signature S {{ sorts {{ {sorts} }} binders {{ {binders} }} }}").signatures
    with pytest.raises(LimitError, match="at most 12"):
        signature["S"].checker.least_depths()
