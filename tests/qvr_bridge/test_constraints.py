import random
import re

import pytest

from logic.errors import LimitError, RuleError
from logic.solver.database import Database
from logic.solver.engine import Engine
from logic.solver.program import Program
from logic.solver.statement import Predicate
from logic.solver.worker import Limits, Worker
from qvr_bridge import parse_term, read_declarations, resolve
from qvr_bridge.checking.node_facts import NodeFacts, NumberedTerm, node_rules
from qvr_bridge.constraints import Constraints
from tests.qvr_bridge.generators import EXAMPLES, mutated, random_signature, random_term
from tests.qvr_bridge.transcription import all_terms, has_sort


@pytest.fixture
def calc():
    return read_declarations(EXAMPLES / "calc.qvr").signatures["Calc"]


@pytest.fixture
def rules(tmp_path):
    def write(text):
        (tmp_path / "extra.lp").write_text(text)
        return tmp_path / "extra.lp"

    return write


def simple_type(term, context=()):
    match term.op, term.args:
        case "Num", ():
            return "num"
        case "To", (source, target):
            return simple_type(source), simple_type(target)
        case "Builtin", (name,):
            return "num" if name == "zero" else ("num", "num")
        case "BoundVar", (index,):
            return context[index]
        case "Fun", (given, body):
            result = simple_type(body, (simple_type(given), *context))
            return result and (simple_type(given), result)
    function, argument = (simple_type(part, context) for part in term.args)
    return function[1] if isinstance(function, tuple) and function[0] == argument else None


def test_simple_typing_agrees_with_a_type_checker(calc, monkeypatch):
    monkeypatch.setattr("qvr_bridge.constraints.NODES_AT_ONCE", 5000)
    terms = list(all_terms(calc, (), "Expr", 3))[::-9]
    errors = Constraints(EXAMPLES / "simple_types.lp").errors(calc, terms)
    assert [error is None for error in errors] == [bool(simple_type(term)) for term in terms]
    assert errors.count(None) > 20


def test_a_fact_for_every_node_gives_the_same_verdicts():
    rng, worker = random.Random(0), Worker()
    program = Program(statement for file in node_rules() for statement in file.statements)
    for _ in range(20):
        signature = random_signature(rng)
        context = rng.choices(list(signature.sorts), k=2)
        terms = [random_term(rng, signature, "O0", context) for _ in range(15)]
        terms += [mutated(rng, signature, term) for term in terms]
        flats = map(signature.checker.flattener("O0", context).flatten, terms)
        numbered = [NumberedTerm(0, next(flats))]
        for number, flat in enumerate(flats, 1):
            numbered.append(numbered[-1].followed_by(number, flat))
        base = NodeFacts(signature.checker.table).of(numbered)
        worker.on_engine(Engine.reset)
        rows = Database(base, worker).rows(program, Predicate("well_formed", 1))
        expected = [
            (n,) for n, term in enumerate(terms) if has_sort(signature, context, term, "O0")
        ]
        assert sorted(rows) == expected


def test_a_rejected_term_names_the_constraint_and_the_place(calc, rules):
    path = rules(
        """
        violation(Node, unused(Position)) :- bound_by(Variable, Node, Position),
                                             not refers(_, Variable).
        violation(Node, "too far") :- de_bruijn(Node, Index), Index > 0.
        """
    )
    texts = [
        "Fun(Num, BoundVar(0))",
        "Num",
        "Fun(Num, Call(BoundVar(0), Fun(Num, BoundVar(1))))",
        "Fun(Num, Fun(Num, Call(BoundVar(0), BoundVar(1))))",
    ]
    fine, ill_sorted, unused, far = Constraints(path).errors(calc, map(parse_term, texts))
    assert (fine, ill_sorted.rule) == (None, "wrong_sort")
    assert (unused.rule, unused.path, unused.item) == ("unused(0)", (("Fun", 1), ("Call", 1)), 2)
    assert str(far) == "constraint too far is broken at Fun[1].Fun[1].Call[1], by BoundVar(1)"


@pytest.mark.parametrize(
    ("text", "rejects"),
    [
        ('violation(R, x) :- term(_, R), #count { N : op(N, "Fun") } > 1.', "Fun.*Fun"),
        ('violation(R, x) :- term(T, R), node(T, N), op(N, "To").', "To"),
        ('used :- bound_var(_). violation(0, "a :- b") :- not used.', "^(?!.*BoundVar)"),
        ('w("zero"). w(W) :- word(_, W). violation(0, x) :- w(W) : vocabulary(_, W).', "succ"),
        ('{ seen } :- op(_, "Call"), 1 = 2. violation(0, x) :- not seen, op(_, "To").', "To"),
        ('violation(0, "a :- b").', ""),
    ],
)
def test_no_rule_sees_another_term(calc, rules, monkeypatch, text, rejects):
    monkeypatch.setattr("qvr_bridge.constraints.NODES_ALONE", 11)
    terms = list(all_terms(calc, (), "Expr", 2))
    errors = Constraints(rules(text)).errors(calc, terms)
    assert list(map(bool, errors)) == [bool(re.search(rejects, str(term))) for term in terms]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (':- op(_, "Fun").', "extra.lp:1: this constraint has no name"),
        ('violation(N, x) :- opp(N, "Fun").', "did you mean op/2"),
        ("fits(N, mine) :- op(N, _).", "fits/2 belongs to the typing rules"),
        ('bad(N) :- op(N, "Fun").', "no rule derives violation/2"),
        ("violation(N, x) :- not op(N, 1).", "unsafe variable N"),
        ("violation(name, N) :- op(N, _).", "does not start with a node"),
        ("{ violation(N, x) } :- op(N, _).", "several answer sets"),
    ],
)
def test_faulty_rules(calc, rules, text, message):
    with pytest.raises(RuleError, match=message):
        Constraints(rules(text)).errors(calc, [parse_term('Builtin("zero")')])


@pytest.mark.slow
def test_endless_rules_are_stopped(calc, rules):
    path = rules("n(0). n(X + 1) :- n(X). violation(N, x) :- op(N, _), n(-1).")
    with pytest.raises(LimitError, match="time limit"):
        Constraints(path, limits=Limits(seconds=1)).errors(calc, [parse_term('Builtin("zero")')])


MIXED = """signature S {
    sorts { Tune : object, Note : data vocab { "do", "re" }, Lyric : data }
    constructors { Rest : -> Tune, Play : Note, Tune -> Tune, Sing : Lyric, Tune -> Tune }
}"""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('violation(N, no) :- op(N, "play").', 'no operation "play".*did you mean "Play"'),
        ("violation(N, no) :- op(N, play).", 'no operation play.*did you mean "Play"'),
        ('violation(N, no) :- op(N, ("Rest"; "Pley")).', 'no operation "Pley"'),
        ('violation(N, no) :- op(N, O), O = "Pley".', 'no operation "Pley"'),
        ('violation(N, no) :- term(_, N), #count { M : op(M, "Pley") } > 1.', '"Pley"'),
        ('bad("Pley"). violation(N, no) :- op(N, O), bad(O).', 'no operation "Pley"'),
        ('violation(N, no) :- node(_, N), not has_sort(N, "tune").', 'no sort "tune"'),
        ('violation(N, no) :- word(N, "doh"), has_sort(N, "Note").', 'no word "doh"'),
        ('violation(N, no) :- op(P, "Play"), child(P, 0, N), word(N, "Do").', 'no word "Do"'),
        ('violation(N, no) :- word(N, -1), has_sort(N, "Note").', "no word -1"),
    ],
)
def test_a_name_that_the_signature_lacks_is_refused(rules, text, message):
    constraints = Constraints(rules(f"% A slip.\n{text}"))
    with pytest.raises(RuleError, match=f"(?s)extra.lp:2: .*{message}"):
        constraints.errors(resolve(MIXED).signatures["S"], [parse_term("Rest")])


def test_a_tuple_of_one_is_not_taken_for_the_name_in_it(rules):
    text = 'tag("Rest"; ("other",)). violation(N, no) :- op(N, O), tag(O).'
    (error,) = Constraints(rules(text)).errors(resolve(MIXED).signatures["S"], [parse_term("Rest")])
    assert error.rule == "no"


def test_an_open_sort_may_have_any_word(rules):
    constraints = Constraints(rules('violation(N, no) :- word(N, "la").'))
    terms = [parse_term('Sing("la", Rest)'), parse_term('Play("do", Rest)')]
    sung, played = constraints.errors(resolve(MIXED).signatures["S"], terms)
    assert (sung.rule, played) == ("no", None)


def test_a_lexicon_may_exceed_a_closed_vocabulary_but_not_miswrite_it(rules, calc):
    text = 'odd("succ"; "pred"). violation(N, no) :- word(N, W), odd(W).'
    assert Constraints(rules(text)).errors(calc, [parse_term('Builtin("succ")')])[0].rule == "no"
    for wrong in (text.replace("succ", "Succ"), 'violation(N, no) :- word(N, "pred").'):
        with pytest.raises(RuleError, match="has no word"):
            Constraints(rules(wrong)).check_names(calc)
