import runpy
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from pyDatalog import pyDatalog

from logic import CollapseText, RuleError, Study, demo_paths
from logic.corpus import Tree
from tests import reference

#: The gates from base facts alone, with set signatures. They share nothing with rules/.
GATES = """
known(C) <= train_address(A) & sigma(A, C)
lan(C, K) <= seen(A, W) & sigma(A, C) & tau(W, K)
has(T, C) <= test_member(T, A) & sigma(A, C)
has(T, C) <= train_member(T, A) & sigma(A, C)
exceeds(T, U) <= has(T, C) & ~has(U, C)
supported(T) <= observed(U, N) & ~exceeds(T, U) & ~exceeds(U, T)
g1(L) <= template(L, T) & has(T, C) & ~known(C)
g2(L) <= template(L, T) & ~supported(T)
g3(L) <= position(L, A, W) & sigma(A, C) & tau(W, K) & ~lan(C, K)
verdict(L, 'G1') <= g1(L)
verdict(L, 'G2') <= g2(L) & ~g1(L)
verdict(L, 'G3') <= g3(L) & ~g1(L) & ~g2(L)
verdict(L, 'admissible') <= template(L, T) & ~g1(L) & ~g2(L) & ~g3(L)
"""
SIGMAS = {
    "id": """
sigma(A, A) <= root(A)
sigma(A, A) <= child(P, Label, A)
""",
    "last": """
sigma(A, 0) <= root(A)
sigma(A, Label) <= child(P, Label, A)
""",
    "arg": """
core(Label) <= Label.in_(('agent', 'theme', 'recipient', 'nsubj:pass'))
sigma(A, 0) <= root(A)
sigma(A, 1) <= child(P, Label, A) & core(Label)
sigma(A, Label) <= child(P, Label, A) & ~core(Label)
""",
}
TAUS = {
    "": "tau(W, W) <= word(W)",
    "tau": """
beaten(W, K) <= category_count(W, K, N) & category_count(W, J, M) & (M > N)
beaten(W, K) <= category_count(W, K, N) & category_count(W, J, N) & (J < K)
tau(W, K) <= category_count(W, K, N) & ~beaten(W, K)
""",
}


def one_word(word):
    return Study([Tree(word).example()], [Tree(word).example()])


@pytest.fixture(scope="module")
def demo():
    with Study(*demo_paths()) as study:
        yield study


@pytest.mark.parametrize("corpus", ["demo", 0, 1])
def test_a_second_engine_derives_the_same_verdicts(corpus):
    met = set()
    with Study(*(demo_paths() if corpus == "demo" else reference.random_split(corpus))) as study:
        for result in study.coverage(["id", "last", "arg+tau"]):
            sigma, _, tau = result.collapse.partition("+")
            datalog = study.datalog(derived=False)
            assert "verdict/2" not in datalog.relations and "sigma/2" not in datalog.relations
            datalog.load(SIGMAS[sigma] + TAUS[tau] + GATES)
            assert datalog.ask("verdict(L, V)") == set(enumerate(result.verdicts, 1))
            met |= set(result.verdicts)
    assert len(met) == 4


def test_clauses_over_derived_relations(demo):
    datalog = demo.datalog("arg")
    datalog.load("(failures[T] == len_(L)) <= verdict(L, 'g3') & type(L, T)")
    assert datalog.ask("failures[T] == N") == {("primitive_noun", 10), ("primitive_verb", 10)}
    assert datalog.ask("sigma('theme.nmod_in', C)") == {("nmod_in",)}
    assert datalog.ask("lan('arg', ('word', 'badger'))") == {()}
    assert datalog.ask("repeats(T, A, N)") == set()
    assert len(datalog.ask("upper(A, W)")) == demo.coverage("arg")["arg"].cost.upper_pairs


def test_clauses_written_in_python(demo):
    with demo.datalog("arg") as datalog:
        blocked, verdict, Line = datalog.terms("blocked, verdict, Line")
        _ = blocked(Line) <= verdict(Line, "g2")
        assert len(blocked(Line).data) == 10
    assert len(datalog.ask("blocked(L)")) == 10


def test_classes_that_look_alike_stay_apart(demo):
    rules = 'sigma(A, x) :- root(A). sigma(A, "x") :- last(A, _).'
    assert demo.datalog(CollapseText("x", rules)).ask("known(C)") == {("x",), ('"x"',)}


def test_two_studies_and_the_global_context_do_not_mix():
    pyDatalog.clear()
    pyDatalog.assert_fact("seen", "global", "fact")
    with one_word("True") as first, one_word("Cat") as second:
        one, two = first.datalog(), second.datalog()
        one.load("+mine(1)")
        with one, two:
            assert pyDatalog.ask("seen(A, W)") == {("", "Cat")}
            assert one.ask("seen(A, W)") == {("", "True")}
        for other in (two, first.datalog()):
            with pytest.raises(RuleError, match="mine/1"):
                other.ask("mine(X)")
    assert pyDatalog.ask("seen(A, W)") == {("global", "fact")}


def test_threads_do_not_mix():
    both_inside = Barrier(2, timeout=30)

    def work(word):
        with one_word(word) as study, study.datalog() as datalog:
            both_inside.wait()
            datalog.load("mine(W) <= seen(A, W)")
            both_inside.wait()
            return set().union(*(datalog.ask("mine(W)") for _ in range(50)))

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(work, ["cat", "dog"])) == [{("cat",)}, {("dog",)}]


def test_threads_may_share_one_context(demo):
    datalog = demo.datalog("arg")
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(datalog.ask, ["verdict(L, 'g2') & type(L, T)"] * 16))
    assert [len(answer) for answer in answers] == [10] * 16


def test_faulty_text_is_reported_and_the_context_survives(demo):
    datalog = demo.datalog()
    with pytest.raises(RuleError, match="<datalog>:2"):
        datalog.load("+fine(1)\nbroken(X <=")
    with pytest.raises(RuleError, match="misspelt/1"):
        datalog.ask("root(A) & misspelt(A)")
    assert datalog.ask("root(A)") == {("",)}


def test_a_body_joined_as_in_python_or_prolog_is_refused():
    with Study(*demo_paths()) as study:
        datalog = study.datalog("arg")
        hard, of_type = "verdict(L, 'g3')", "type(L, 'primitive_verb')"
        for body in "{}, {}", "{} and {}", "({}, {})", "({} or {})", "{} & (not {})", "{},\n{}":
            with pytest.raises(RuleError, match="write & for"):
                datalog.load(f"  both(L) <= {body.format(hard, of_type)}")
        with pytest.raises(RuleError, match="write & for"):
            datalog.ask(f"{hard} and {of_type}")
        datalog.load(f"+p(1), +p(2)\nboth(L) <= {hard} & {of_type} & (X == (1, 2))")
        assert (len(datalog.ask("both(L)")), len(datalog.ask("p(X)"))) == (10, 2)


@pytest.mark.parametrize(
    "body", ["{}, {}", "{} and {}", "({}, {})", "({} and {})", "({} or {})", "({},\n    {})"]
)
def test_a_condition_that_python_would_drop_in_another_module_is_refused(demo, body, tmp_path):
    body = body.format("seen('agent', Word)", "seen('theme', Word)")
    (tmp_path / "mine.py").write_text(f"def define(seen, both, Word):\n    both(Word) <= {body}\n")
    define = runpy.run_path(str(tmp_path / "mine.py"))["define"]
    datalog = demo.datalog()
    with pytest.raises(RuleError, match=r"mine.py:2: pyDatalog cannot join"), datalog:
        define(*datalog.terms("seen, both, Word"))
    with pytest.raises(RuleError, match="both/1"):  # no part of the clause was taken
        datalog.ask("both(Word)")


def test_a_module_that_is_edited_and_run_again_is_checked_as_it_now_stands(demo, tmp_path):
    def both_with(joint):
        clause = f"both(Word) <= seen('agent', Word){joint} seen('theme', Word)"
        (tmp_path / "mine.py").write_text(f"def define(seen, both, Word):\n    {clause}\n")
        define = runpy.run_path(str(tmp_path / "mine.py"))["define"]
        with demo.datalog() as datalog:
            define(*datalog.terms("seen, both, Word"))
        return datalog.ask("both(Word)")

    both = demo.datalog().ask("seen('agent', Word) & seen('theme', Word)")
    for _ in range(2):
        with pytest.raises(RuleError, match="write & for"):
            both_with(",")
        assert both_with(" &") == both


def test_a_condition_that_python_would_drop_under_with_is_refused():
    with Study(*demo_paths()) as study:
        datalog = study.datalog()
        seen, both, Word = datalog.terms("seen, both, Word")
        with pytest.raises(RuleError, match=r"test_datalog.py:\d+: pyDatalog cannot join"):  # noqa: SIM117
            with datalog:
                both(Word) <= seen("agent", Word), seen("theme", Word)
        with datalog:
            both(Word) <= seen("agent", Word) & seen("theme", Word)  # noqa: B015
        agents, themes = (datalog.ask(f"seen('{role}', Word)") for role in ("agent", "theme"))
        assert datalog.ask("both(Word)") == agents & themes != agents
