import random
from collections import Counter
from itertools import islice

import pytest

from logic.errors import KanlogError, LimitError
from logic.solver.terms import Compound
from logic.solver.worker import Limits
from qvr_bridge import resolve
from qvr_bridge.checking.enumeration import _search, enumerate_terms
from qvr_bridge.checking.facts import grounded, signature_rows
from qvr_bridge.terms import from_preorder
from tests.qvr_bridge.generators import case_signature, random_signature
from tests.qvr_bridge.transcription import all_terms


@pytest.mark.slow
def test_clingo_lists_each_term_once():
    rng, total = random.Random(0), 0
    for _ in range(60):
        signature = random_signature(rng, closed=True)
        context = tuple(rng.choices(list(signature.sorts), k=rng.randint(0, 1)))
        for depth in range(3):
            expected = list(islice(all_terms(signature, context, "O0", depth), 300))
            if len(expected) > 20:
                break
        if len(expected) < 300:
            chunks = _search(signature, depth, "O0", context)  # here, to spare starting a worker
            found = [from_preorder(nodes) for chunk in islice(chunks, 4) for nodes in chunk]
            assert Counter(found) == Counter(expected)
            total += len(found)
    assert total > 1000


def test_the_context_ends_with_index_zero():
    terms = enumerate_terms(case_signature("lambda_calculus"), 0, "Ty", ["Ty", "Expr"])
    assert sorted(map(str, terms)) == ["BoundVar(1)", "Num"]


def test_the_search_does_not_grow_with_every_choice_of_operations_above_a_node():
    forks = "".join(f", C{number} : T, T -> T" for number in range(30))
    text = "signature S { sorts { T : object } constructors { Z : -> T" + forks + " } }"
    rows = signature_rows(resolve(text).signatures["S"]) | {"root": [(Compound("top"), "T")]}
    engine = grounded(rows | {"depth": [(2,)]}, "signature", "terms", "enumerate")
    assert len(engine.rows("expected", 2)) == 1 + 2 + 4


def test_an_open_vocabulary_is_named():
    with pytest.raises(KanlogError, match="Word has an open vocabulary"):
        list(enumerate_terms(case_signature("sequence_modes"), 1))


@pytest.mark.slow
def test_an_endless_listing_stops_at_the_time_limit():
    with pytest.raises(LimitError, match="too many terms"):
        list(enumerate_terms(case_signature("lambda_calculus"), 50, limits=Limits(seconds=0.5)))
