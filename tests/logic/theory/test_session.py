import re

import clingo
import pytest
from clingo import ast

from logic import Criteria, KanlogError, LimitError, Limits, Study, demo_paths
from logic.solver.library import rules_folder
from logic.solver.statement import render
from logic.solver.terms import term, values
from tests import reference

PREPOSITIONS = 'sigma(A, mod) :- last(A, L), subtype(L, "nmod").'


@pytest.fixture(scope="module")
def demo():
    with Study(*demo_paths(), limits=Limits(seconds=2)) as study:
        yield study


def in_order(session):
    return tuple(session.verdicts().values())


def test_questions_on_cogs(shared):
    folder = shared / "data" / "cogs"
    session = Study(folder / "train.tsv", folder / "gen.tsv").session("arg")
    assert len(session.query("verdict(Line, g2)")) == 856
    assert 'not offers(arg, word("Paula"))' in str(session.why("verdict(1, g3)"))
    session.use_collapse("arg+tau")
    assert (1, "G3", "admissible") in session.changes()
    assert len(session.changes()) == 5606


@pytest.mark.parametrize("comment", ["%* a *%", "%* a %* b *% c *%", "%* 50% *%", "% a\n"])
def test_a_comment_inside_a_query_is_passed_over(demo, comment):
    answers = demo.session("last").query(f"X = 1..3, {comment} X > 2")
    assert answers.to_json() == [{"X": 3}]


def test_queries(demo):
    session = demo.session("last")
    examples = demo.test.examples
    result = demo.coverage("last")["last"]

    def column(query):
        return [row[0] for row in session.query(query).rows]

    assert column("N = #count { L : verdict(L, g3) }") == [result.G3]
    assert column("?- example(L), L < 4, not verdict(L, _).") == []
    assert column("example(L), L < 4?") == [1, 2, 3]
    assert len(column("verdict(L, (g2; g3))")) == result.G2 + result.G3
    assert column("sentence(1, S)") == [examples[0].sentence]
    assert session.query("position(1, A, W)").rows == sorted(set(examples[0].positions()))
    assert column("position(1, _A, W), root(_A)") == [examples[0].words[0]]
    assert session.query("example(1)").rows == [()]
    assert session.query("example(0)").rows == []
    assert session.query("verdict(1, V), X = f(1)").to_json() == [
        {"V": result.verdicts[0].lower(), "X": "f(1)"}
    ]


def test_addresses_are_typed_and_shown_as_paths(demo):
    session = demo.session("id")
    words = sorted((word,) for path, word in demo.train.pairs if path == "theme")
    assert session.query('seen("theme", W)').rows == words
    assert session.query('lan("theme", word(W))').rows == words
    assert session.query('A = "theme", word(W), not not seen(A, W)').rows == [
        ("theme", word) for (word,) in words
    ]
    assert session.query('child("", "theme", A), last(A, "theme")').rows == [("theme",)]
    session.add("twice(A) :- child(P, L, A), last(P, L).")
    assert session.query('twice("ccomp.ccomp")').rows == [()]
    session.use_collapse("last")
    assert session.query('sigma("theme", "theme")').rows == [()]
    with pytest.raises(KanlogError, match='did you mean "theme"'):
        session.query('seen("thme", W)')


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("verdict(L", "syntax error"),
        ("verdit(L, V)", "did you mean verdict/2"),
        ("not verdict(L, g1)", "unsafe variable L"),
        ("example(L). example(M)", "one query at a time"),
        ("", "empty"),
        ('verdict(L, "G2")', "did you mean g2"),
        ('N = #count { L : fails(L, "g3") }', "did you mean g3"),
        ("verdict(L, V), V != admisible", "did you mean admissible"),
        ("verdict(L, ok)", "there are: admissible, g1"),
        ('example(L), not type(L, "primitve_verb")', 'did you mean "primitive_verb"'),
        ("type(L, primitive_verb)", 'did you mean "primitive_verb"'),
        ("example(4294967297)", "32-bit"),
        ("X = 2147483648", "32-bit"),
        ("X = 0x100000001", "32-bit"),
        ("X = " + "f(" * 3000 + "x" + ")" * 3000, "nested"),
        ("X = 1" + "+1" * 6000, "characters"),
    ],
)
def test_bad_queries(demo, query, cause):
    with pytest.raises(KanlogError, match=cause):
        demo.session().query(query)


def test_constants_that_may_be_meant_are_accepted_and_only_doubted(demo):
    session = demo.session("arg")
    assert session.query('X = -2147483648, Y = 2147483647, Z = "4294967297"').rows == [
        (-(2**31), 2**31 - 1, "4294967297")
    ]
    assert not session.query('type(L, T), T < "a", verdict(L, g1)')
    session.add('type(3, "mine")')
    assert session.query('type(L, "mine")').rows == [(3,)]
    for query, meant in [
        ('seen(A, "pelcan")', '"pelican"'),
        ("seen(A, pelican)", '"pelican"'),
        ("seen(agent, W)", '"agent"'),
        ('sigma(A, "ARG")', "arg"),
    ]:
        assert not session.query(query)
        assert [doubt.split()[-1] for doubt in session.doubts(query)] == [f"{meant}?"]
    assert session.doubts('seen("agent", "pelican"), verdict(L, g1)') == []


def test_typed_rules_take_precedence_and_are_saved_as_a_collapse(demo, tmp_path):
    session = demo.session("arg")
    session.add(PREPOSITIONS)
    session.add('sigma("xcomp", special)')
    session.add("hard(L) :- verdict(L, g3).")
    start = session.verdicts()
    session.retract('core("theme")')
    assert session.changes()
    assert session.changes() == [
        (line, start[line], now)
        for line, now in sorted(session.verdicts().items())
        if now != start[line]
    ]
    left_out = session.save(tmp_path / "my.lp")
    assert [rule.line for rule in left_out] == [3]
    assert demo.coverage(tmp_path / "my.lp").results[0].verdicts == in_order(session)


def test_facts_extend_the_data_and_the_collapse_until_retracted(demo):
    session = demo.session("last")
    start = session.verdicts()
    line, path, word = session.query("verdict(L, g3), position(L, A, W), unlicensed(A, W)").rows[0]
    session.add(f"seen({term(path)}, {term(word)})")
    assert (line, "G3", "admissible") in session.changes()
    assert "typed:1" in str(session.why(f"seen({term(path)}, {term(word)})"))
    session.retract(1)
    assert session.verdicts() == start
    session.use_collapse("arg")
    session.add('core("xcomp")')
    assert session.query('sigma("xcomp", arg)').rows == [()]


def test_a_failed_change_leaves_the_session_as_it_was(demo):
    session = demo.session("arg")
    session.add("hard(L) :- verdict(L, g3).")
    before = session.query("hard(L)").rows
    for text, error in [
        ("p(0). p(N + 1) :- p(N).", LimitError),
        ("sigma(A, (x; y)) :- root(A).", KanlogError),
        ("sigma(A, x) :- seen(A, _).", KanlogError),
        (":- hard(L).", KanlogError),
        ("{ a }.", KanlogError),
        ("q(X) :- nothing(X).", KanlogError),
    ]:
        with pytest.raises(error):
            session.add(text)
        assert session.query("hard(L)").rows == before
    assert len(session.workspace.typed) == 1


def test_a_clash_of_typed_rules_is_blamed_on_those_rules(demo):
    session = demo.session("last")
    session.add("helper(1). helper(2).")
    session.add('sigma(A, doer) :- last(A, "agent").')
    with pytest.raises(KanlogError, match=r"(?s)^typed:3: sigma gives .*does line 4 need"):
        session.add('sigma(A, actor) :- last(A, "agent").')


def test_load_and_reload(demo, tmp_path):
    words, views = tmp_path / "words.lp", tmp_path / "views.lp"
    words.write_text('tau(W, C) :- attr(W, "category", C).')
    views.write_text("% hard(Line): it fails.\nhard(L) :- verdict(L, g3).")
    session = demo.session("arg")
    session.load(views)
    session.load(words)
    assert in_order(session) == demo.coverage("arg+tau").results[0].verdicts
    words.write_text("tau(W, W) :- word(W).")
    session.reload()
    assert len(session.query("hard(L)")) == demo.coverage("arg")["arg"].G3
    assert [h.text for p, h in session.predicates().items() if p.name == "hard"] == ["it fails."]
    words.write_text("tau(W, X) :- word(W).")
    with pytest.raises(KanlogError, match="words.lp:1: unsafe"):
        session.reload()
    assert in_order(session) == demo.coverage("arg").results[0].verdicts


def test_every_shipped_predicate_has_help_and_one_home(demo):
    session = demo.session("id")
    assert [str(p) for p, help in session.predicates().items() if not help] == []
    documented = [predicate for file in session.theory.files for predicate in file.help]
    assert len(documented) == len(set(documented))


def test_proofs_speak_in_the_main_predicates_unless_asked_for_all(demo):
    session = demo.session("arg")
    inner = {p.name for p, help in session.predicates().items() if help.inner}
    assert 25 < len(session.predicates()) - len(inner) < 50

    def opened(goal, **how):
        proof = session.why(goal, **how)
        below = [node for top in proof.premises for _, node in [*top.walk()][1:]]
        steps = [node for node in below if node.premises and node.rule]
        ours = [node for node in steps if node.rule.trusted]
        return {node.text.partition("(")[0] for node in ours}, {node.rule.file for node in ours}

    for goal in "verdict(10, g2)", "verdict(9, g2)", "verdict(9, g3)", "upper(A, W)":
        names, files = opened(goal)
        assert names and not names & inner
        assert not any("fast" in file for file in files)
    assert "`why all` opens it" in str(session.why("verdict(9, g2)"))
    names, files = opened("verdict(9, g2)", all_steps=True)
    assert "fingerprint" in names and "rules/fast/equal_signatures.lp" in files
    assert 'core("agent")' in str(session.why('sigma("agent", arg)'))


def test_recursive_proofs_are_well_founded(demo):
    session = demo.session()
    session.add("edge(1,2; 2,1; 2,3; 3,1). reach(Y) :- reach(X), edge(X, Y). reach(3).")
    proved = [node.text for _, node in session.why("reach(2)").walk() if "reach" in node.text]
    assert proved == ["reach(2)", "reach(1)", "reach(3)"]


def test_whynot_blames_the_arithmetic_of_a_head_and_no_premise_that_holds(demo):
    session = demo.session("last")
    session.add("width(2). height(3). area(W*H) :- width(W), height(H).")
    assert [(node.text, node.holds) for node in session.why("area(7)").premises] == [
        ("width(2)", True),
        ("height(3)", True),
        ("(2*3) = 7", False),
    ]
    assert [node.text for node in session.why("area(6)").premises] == ["width(2)", "height(3)"]


def test_whynot_names_the_premise_that_fails(demo):
    session = demo.session("last")
    failed = session.why('trained_pair("agent", word("pelican"))')
    assert failed.holds is False
    assert [(node.text, node.holds) for node in failed.premises] == [
        ('lexical_lan(word("pelican"), "ccomp.theme")', True),
        ('sigma("ccomp.theme", "agent")', False),
    ]
    line = session.query("verdict(L, g3)").rows[0][0]
    failed = session.why(f"verdict({line}, admissible)").premises[0]
    (culprit,) = [node for node in failed.premises if not node.holds]
    assert culprit.text == f"not fails({line}, g3)"
    assert culprit.premises[0].rule.file == "rules/verdicts.lp"
    assert session.why("example(0)").premises[0].text == "template(0, Template)"


@pytest.mark.parametrize(
    ("collapse", "kind"), [("rec", "set"), ("arg+tau", "multiset"), ("role", "local")]
)
@pytest.mark.slow
def test_every_step_of_a_printed_proof_is_a_true_instance_of_its_rule(collapse, kind):
    study = Study(*reference.random_split(1, 20, 25))
    session = study.session(collapse, Criteria(kind))
    judge = StockClingo(session)
    goals = [f"verdict({line}, {v.lower()})" for line, v in session.verdicts().items()]
    goals += ["supported(S)", "upper(A, W)", "support(1, N)", "precedes(B, C)", "depth(A, 2)"]
    steps = 0
    for goal in goals:
        for _, node in session.why(goal, all_steps=True).walk():
            if node.rule:
                head, positive = judge.instance(node.rule, node.bindings)
                assert head == squeezed(node.text)
                assert positive <= {squeezed(premise.text) for premise in node.premises}
                line = (rules_folder().parent / node.rule.file).read_text().splitlines()
                assert node.rule.source.splitlines()[0] in line[node.rule.line - 1]
                steps += 1
            elif node.remark == "fact":
                assert squeezed(node.text) in judge.facts
            else:
                assert node.remark == "(as above)" or not re.match(r"\w+\(.*\)$", node.text)
    assert steps > 80


def squeezed(text):
    return text.replace(" ", "")


class StockClingo:
    """The whole program in a plain Control, to check instances without our prover."""

    def __init__(self, session):
        self.show = session.show
        self.control = clingo.Control(["--warn=none"])
        for predicate, rows in session.database.base.items():
            self.control.add("".join(f"{predicate.name}({row})." for row in rows()))
        self.control.ground([("base", [])])
        self.facts = {self.text(atom.symbol) for atom in self.control.symbolic_atoms}
        self.parts = 0
        self.ground("\n".join(render(s.pattern) for s in session.theory.program.statements))

    def ground(self, text):
        self.parts += 1
        self.control.add(f"part{self.parts}", [], text)
        self.control.ground([(f"part{self.parts}", [])])

    def text(self, symbol):
        arguments = ",".join(term(self.show(each)) for each in values(symbol.arguments))
        return squeezed(f"{symbol.name}({arguments})")

    def instance(self, statement, bindings):
        """The head and positive body of the rule under these bindings, if its body is true."""
        nodes = []
        ast.parse_string(render(statement.pattern), nodes.append)
        rule = nodes[1]
        positive = [text for text in map(str, rule.body) if re.match(r"\w+\(.*\)$", text)]
        values = [f"{name} = {term(each)}" for name, each in bindings.items()]
        name = f"instance{self.parts}"
        body = "; ".join([*values, *map(str, rule.body), "#true"])
        self.ground(f"{name}(({rule.head}, {', '.join(positive)})) :- {body}.")
        (atom,) = self.control.symbolic_atoms.by_signature(name, 1)
        assert atom.is_fact
        head, *premises = map(self.text, atom.symbol.arguments[0].arguments)
        return head, set(premises)
