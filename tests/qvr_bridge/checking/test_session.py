import pytest

from logic.errors import LimitError, RuleError
from logic.solver.worker import Limits
from qvr_bridge import parse_term, read_declarations, read_terms
from qvr_bridge.checking.session import TermSession
from tests.qvr_bridge.generators import EXAMPLES


def test_a_session_judges_a_new_term_by_the_rules_that_it_has_loaded():
    calc = read_declarations(EXAMPLES / "calc.qvr").signatures["Calc"]
    session = TermSession(calc, dict(read_terms(EXAMPLES / "calc.terms")))
    session.load(EXAMPLES / "simple_types.lp")
    with pytest.raises(RuleError, match="undefined"):
        session.add("odd(Word + 1) :- word(_, Word).")
    number = session.number(parse_term("Fun(Num, Call(BoundVar(0), BoundVar(0)))"))
    assert session.violations(number) == ["only_functions_are_called"]
    derivation = session.derivation(number)
    assert (derivation.holds, session.derivation(2).holds) == (False, True)

    # Queries see every term, with the node numbers that derivations show.
    (answer,) = session.query(f"violation(Node, _), node({number}, Node)")
    assert derivation.premises[1].remark.endswith(f"node {answer['Node']}")
    assert len(session.query("term(Term, _)")) == 7


def test_a_query_over_too_many_nodes_is_refused_and_derivations_still_work(monkeypatch):
    monkeypatch.setattr("qvr_bridge.checking.session.NODES_PER_MEGABYTE", 1)
    calc = read_declarations(EXAMPLES / "calc.qvr").signatures["Calc"]
    terms = dict.fromkeys(range(1, 201), parse_term("Fun(Num, BoundVar(0))"))
    session = TermSession(calc, terms, limits=Limits(megabytes=500))
    with pytest.raises(LimitError, match="600 nodes"):
        session.query("fault(Node, Rule)")
    assert session.derivation(200).holds
    assert len(session.query("operation(Name, 0, Sort)")) == 1


@pytest.mark.parametrize("only_failures", [False, True])
@pytest.mark.parametrize(
    ("leaf", "cause"),
    [('Builtin("succ")', "breaks no_succ"), ("BoundVar(999)", "unbound variable")],
)
def test_a_derivation_shows_a_failure_however_late_it_comes(only_failures, leaf, cause):
    calc = read_declarations(EXAMPLES / "calc.qvr").signatures["Calc"]
    term = parse_term("Fun(Num, " * 300 + leaf + ")" * 300)
    session = TermSession(calc, {1: parse_term('Builtin("zero")'), 2: term})
    session.add('violation(Node, no_succ) :- word(Node, "succ").')
    derivation = session.derivation(2, only_failures=only_failures)
    assert derivation.holds is False
    assert cause in str(derivation).splitlines()[-1]
