"""Each shortcut in logic/theory, held to the rules that it stands for."""

import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest

import logic
from logic import Criteria, Study
from logic.analysis.coverage.cost import cost
from logic.solver.statement import Predicate, given
from logic.theory.judgement import Judgement
from tests.logic.theory.random_files import random_corpora

COLLAPSES = ["id", "rec+tau", "last+parent", "arg+tau+sibling", "role+across", "deep+parent+across"]
CRITERIA = [
    Criteria("set"),
    Criteria("multiset", min_support=2),
    Criteria("local", ordered=True),
    Criteria("set", min_support=3, ordered=True),
]


@pytest.fixture(scope="module", params=range(2))
def theories(request):
    with Study(*random_corpora(request.param)) as study:
        yield [study.theory(*each) for each in product(COLLAPSES, CRITERIA)]


def without_shortcuts(theory):
    """Any added statement, however idle, leaves everything to the rules."""
    whole = theory.extended(statements=given("idle", [(1,)]))
    assert not whole.is_unedited
    return whole


def test_python_counts_exactly_the_atoms_that_the_rules_derive(theories):
    for theory in theories:
        judgement, whole = Judgement(theory), without_shortcuts(theory)

        def derived(predicate, whole=whole):
            return set(whole.database.texts(whole.program, predicate))

        for sort in judgement.quotient.sorts.values():
            asked = {part: sort.arguments(part) for part in judgement.asked(sort)}
            counted = {predicate: set(write()) for predicate, write in sort.facts(asked).items()}
            own = Predicate(f"asked_{sort.name}", sort.arity)
            assert counted[own] == derived(own)
            for predicate, atoms in counted.items():
                assert atoms <= derived(predicate), predicate
            # Of training, it leaves out only parts that are not in question.
            trained = Predicate(f"trained_{sort.name}", sort.arity)
            assert counted[trained] & counted[own] == derived(trained) & counted[own]


def test_a_judgement_is_the_same_with_and_without_shortcuts(theories):
    for theory in theories:
        quick, whole = Judgement(theory), Judgement(without_shortcuts(theory))
        assert quick.quotient.maps.class_texts == whole.quotient.maps.class_texts
        assert quick.verdicts == whole.verdicts
        assert quick.failures == whole.failures
        assert cost(quick) == cost(whole)
        for name, sort in quick.quotient.sorts.items():
            parts = quick.asked(sort)
            supports = quick.support(sort, parts), whole.support(whole.quotient.sorts[name], parts)
            first, second = ({part: n for part, n in each.items() if n} for each in supports)
            assert first == second


def test_the_recorded_digests_are_those_of_the_shipped_rules():
    root = Path(logic.__file__).parents[1]
    subprocess.run([sys.executable, root / ".ci" / "digests.py", "--check"], check=True)
