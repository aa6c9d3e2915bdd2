import pytest

from logic.solver.database import Database, Question
from logic.solver.parse import parse
from logic.solver.program import Program
from logic.solver.statement import Predicate
from logic.solver.worker import Worker

P, Q = Predicate("p", 2), Predicate("q", 2)


@pytest.fixture(scope="module")
def database():
    return Database({Q: lambda: ["1,2", "3,3"]}, Worker())


def program(text):
    return Program(parse(text, "rules.lp").statements)


def test_programs_that_define_a_predicate_differently_stay_apart(database):
    swapped, diagonal = program("p(A, B) :- q(B, A)."), program("p(A, A) :- q(A, _).")
    for _ in range(2):
        assert sorted(database.rows(swapped, P)) == [(2, 1), (3, 3)]
        assert sorted(database.rows(diagonal, P)) == [(1, 1), (3, 3)]


def test_a_private_goal_is_derived_apart_from_the_public_one_of_its_name(database):
    private = P._replace(scope="mine.lp")
    (swap,) = program("p(A, B) :- r(B, A).").statements
    swap = swap.renamed({P: private, Predicate("r", 2): P})
    both = Program([swap, *program("p(A, B) :- q(A, B).").statements])
    facts = {Q: lambda: ["1,2"]}
    assert database.derive(both, facts, P) == ["1,2"]
    assert database.derive(both, facts, private) == ["2,1"]


def test_every_question_of_a_batch_counts_towards_a_restart():
    database = Database({Q: lambda: ["1,2"]}, Worker())
    unanswered = Question(["X"], [(Q, "(X,X)")])
    for questions, stays in ((1, True), (1000, False)):
        database.ask(Program([]), [unanswered] * questions)
        database.tidy(10_000)
        assert database.worker.running == stays


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("p(A, B) :- q(A, B).", {(1, 2), (3, 3)}),
        ("p(A, B) :- q(B, A).", {(2, 1), (3, 3)}),
        ("p(A, A) :- q(A, A).", {(3, 3)}),
        ("p(1, B) :- q(1, B).", {(1, 2)}),
        ("p(A, B) :- q(A, B). p(0, 0).", {(0, 0), (1, 2), (3, 3)}),
        ("p(A, B) :- r(A, B). r(A, B) :- s(A, B). s(A, B) :- q(A, B).", {(1, 2), (3, 3)}),
        ("p(A, B) :- r(A, B). r(A, B) :- p(A, B).", set()),
        ("p(A, B) :- r(A, B). r(B, A) :- p(A, B). r(1, 2).", {(1, 2), (2, 1)}),
        ("p(A, B) :- r(B, A). r(A, B) :- s(A, B). 1 { s(5, 6) } 1.", {(6, 5)}),
    ],
)
def test_copies_and_near_copies_keep_their_meaning(database, text, rows):
    assert set(database.rows(program(text), P)) == rows
