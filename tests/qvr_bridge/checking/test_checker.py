import pickle
import random
from struct import iter_unpack

import pytest

from logic.errors import KanlogError, LimitError
from logic.solver.engine import Engine
from qvr_bridge import IllFormedError, Term, bound_var, make_term, parse_term
from qvr_bridge.checking.flat import DATA, INDEX, VARIABLE, NodeColumn, ShapeColumn, column
from qvr_bridge.checking.flatten import Flattener
from qvr_bridge.terms import unchecked_term, word_key
from tests.qvr_bridge.generators import case_signature, mutated, random_signature, random_term
from tests.qvr_bridge.transcription import has_sort


@pytest.fixture
def calc():
    return case_signature("lambda_calculus")


@pytest.mark.slow
def test_clingo_agrees_with_the_transcribed_rules():
    rng = random.Random(0)
    accepted, broken = 0, set()
    for _ in range(150):
        signature = random_signature(rng)
        for _ in range(3):
            sort = rng.choice(list(signature.sorts))
            context = tuple(rng.choices(list(signature.sorts), k=rng.randint(0, 3)))
            terms = [random_term(rng, signature, sort, context) for _ in range(15)]
            terms += [mutated(rng, signature, term) for term in terms * 2]
            errors = signature.checker.errors(terms, sort, context)
            for term, error in zip(terms, errors, strict=True):
                assert (error is None) == has_sort(signature, context, term, sort), term
            accepted += errors.count(None)
            broken |= {error.rule for error in errors if error}
    assert 5000 < accepted < 15000
    assert len(broken) == 7


@pytest.mark.parametrize(
    ("text", "rule", "path", "message"),
    [
        ("Num", "wrong_sort", (), "expected a term of sort Expr, found Num of sort Ty"),
        ("Fix(3)", "wrong_sort", (("Fix", 0),), "found the word 3"),
        ("Builtin(Num)", "wrong_sort", (("Builtin", 0),), "expected a word of sort Prim"),
        ("Fix(Call(BoundVar(0)))", "wrong_arity", (("Fix", 0),), "2 arguments to Call"),
        ("Cal(Num)", "unknown_operation", (), "did you mean Call?"),
        ("Builtin(zero)", "unknown_operation", (("Builtin", 0),), 'as in "zero"'),
        ('Builtin("zro")', "word_outside_vocabulary", (("Builtin", 0),), 'did you mean "zero"?'),
        ("BoundVar(0)", "unbound_variable", (), "no variable in scope"),
        ("Fix(BoundVar(-1))", "unbound_variable", (("Fix", 0),), "an index from 0 to 0"),
        ("Fun(BoundVar(0), BoundVar(0))", "unbound_variable", (("Fun", 0),), "at Fun[0]:"),
        ("Fix(BoundVar(<True>))", "malformed_variable", (("Fix", 0),), "one integer"),
        (
            "Fix(Fun(BoundVar(0), BoundVar(0)))",
            "variable_of_another_sort",
            (("Fix", 0), ("Fun", 0)),
            "at Fix[0].Fun[0]: expected a term of sort Ty, found BoundVar(0) of sort Expr",
        ),
    ],
)
def test_an_error_says_where_and_why(calc, text, rule, path, message):
    with pytest.raises(IllFormedError) as caught:
        calc.checker.check([parse_term('Builtin("zero")'), parse_term(text)])
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.rule, error.path, error.item) == (rule, path, 1)
    assert message in str(error)


def test_an_index_points_at_a_variable_of_any_sort():
    checker = case_signature("index_sort").checker
    terms = map(parse_term, ['Let(Lit("one"), Ref(0))', "Ref(0)", 'Let(Ref(0), Lit("one"))'])
    rules = [error and error.rule for error in checker.errors(terms)]
    assert rules == [None, "unbound_variable", "unbound_variable"]
    assert checker.errors([parse_term("Ref(0)")], context=["Num"]) == [None]


@pytest.mark.parametrize("value", [None, [1], {}, object()])
def test_what_is_no_word_is_refused_even_by_an_open_vocabulary(value):
    checker = case_signature("sequence_modes").checker
    terms = [unchecked_term("More", value, make_term("Stop")), value]
    assert None not in checker.errors(terms)


def test_the_verdict_comes_from_the_rules(calc, monkeypatch):
    ground = Engine.ground

    def leniently(engine, files):
        return ground(engine, "fits(Node, anything) :- word(Node, _).", files)

    monkeypatch.setattr(Engine, "ground", leniently)
    assert calc.checker.errors([parse_term('Builtin("unheard of")')]) == [None]


def test_known_shapes_need_no_solver_and_checked_terms_no_walk(calc, monkeypatch):
    term = parse_term('Fix(Fix(Call(BoundVar(0), Builtin("zero"))))')
    (flat,) = calc.checker.check([term])
    monkeypatch.setattr(Engine, "ground", None)
    calc.checker.check([parse_term('Fix(Call(BoundVar(0), Builtin("zero")))')])
    monkeypatch.setattr(Flattener, "flatten", None)
    assert calc.checker.check([term], "Expr")[0] is flat


def test_acceptance_holds_for_one_signature_sort_and_context(calc):
    term = bound_var(0)
    calc.checker.check([term], context=["Expr"])
    assert calc.checker.errors([term])[0]
    assert calc.checker.errors([term], "Ty", ["Expr"])[0]
    assert case_signature("list_autoencoder").checker.errors([term], context=["Note"])[0]


def test_an_interrupted_check_accepts_nothing(calc, monkeypatch):
    term = parse_term('Builtin("nope")')
    with monkeypatch.context() as patch:
        patch.setattr(Engine, "ground", None)
        with pytest.raises(TypeError):
            calc.checker.check([term])
    assert calc.checker.errors([term])[0].rule == "word_outside_vocabulary"


def test_closing_a_vocabulary():
    open_text = case_signature("sequence_modes")
    closed = open_text.with_vocabularies({"Word": ["a", 1, "a", 1.0]})
    terms = [make_term("More", word, make_term("Stop")) for word in ("a", 1, 1.0, True, "1")]
    assert open_text.checker.errors(terms) == [None] * 5
    assert [error is None for error in closed.checker.errors(terms)] == [True] * 3 + [False] * 2
    with pytest.raises(KanlogError, match="not a data sort with an open vocabulary"):
        closed.with_vocabularies({"Word": ["b"]})


@pytest.mark.parametrize("typo", ["xw123abcd", "w123abce", "w123bcd"])
def test_a_word_is_suggested_from_a_long_vocabulary(typo):
    words = [f"w{number}abcd" for number in range(2000)]
    text = case_signature("sequence_modes").with_vocabularies({"Word": words})
    (error,) = text.checker.errors([make_term("More", typo, make_term("Stop"))])
    assert error.hint == 'did you mean "w123abcd"?'


def test_an_unknown_sort_is_named(calc):
    with pytest.raises(KanlogError, match="did you mean Expr"):
        calc.checker.check([], context=["Exp"])


def test_deep_terms(calc):
    good, bad = bound_var(9999), bound_var(10_000)
    for _ in range(10_000):
        good, bad = make_term("Fix", good), make_term("Fix", bad)
    (flat,) = calc.checker.check([good])
    assert column(flat.nodes, NodeColumn.LINK)[-1] == 0
    (error,) = calc.checker.errors([bad])
    assert len(error.path) == 10_000
    assert len(str(error)) < 200


def test_a_term_past_the_limit_is_refused(calc, monkeypatch):
    monkeypatch.setattr("qvr_bridge.checking.flatten.MAX_NODES", 1000)
    term = make_term("Builtin", "zero")
    for _ in range(100):
        term = make_term("Call", term, term)
    with pytest.raises(LimitError, match="at most"):
        calc.checker.check([term])


@pytest.mark.slow
def test_flat_forms_agree_with_a_recursive_walk():
    rng = random.Random(1)
    linked = 0
    for _ in range(100):
        signature = random_signature(rng)
        checker, context = (
            signature.checker,
            rng.choices(list(signature.sorts), k=rng.randint(0, 2)),
        )
        for _ in range(10):
            term = random_term(rng, signature, "O0", context)
            if not has_sort(signature, context, term, "O0"):
                continue
            (flat,) = checker.check([term], context=context)
            nodes, variables = walk(signature, term, context)
            shapes = list(iter_unpack(f"{len(ShapeColumn)}i", checker.shapes))
            found = []
            for shape, *rest in iter_unpack("6i", flat.nodes):
                symbol, sort, slot, word = shapes[shape]
                sort = list(signature.sorts)[sort]
                word = word_key(checker.words[sort][word]) if symbol == DATA else None
                found.append([symbol, sort, slot, word, *rest])
            assert found == nodes
            rows = iter_unpack("6i", flat.variables)
            assert [(*row[:5], checker.scopes[row[5]]) for row in rows] == variables
            linked += sum(node[-2] >= 0 for node in nodes)
    assert linked > 200


def walk(signature, root, context):
    nodes, variables = [], []

    def bind(scope, sort, binder, annotation):
        sorts = {sort} | (variables[scope[-1]][5] if scope else set())
        number = list(signature.sorts).index(sort)
        variables.append(
            (number, binder, annotation, len(scope), scope[-1] if scope else -1, sorts)
        )
        return [*scope, len(variables) - 1]

    def visit(term, sort, parent, slot, depth, scope):
        node, row = len(nodes), [DATA, sort, slot, None, parent, depth, (scope or [-1])[-1], -1, 0]
        nodes.append(row)
        if not isinstance(term, Term) and signature.sorts[sort].kind == "data":
            row[3] = word_key(term)
        elif not isinstance(term, Term) or term.op == "BoundVar":
            row[0], index = (VARIABLE, term.args[0]) if isinstance(term, Term) else (INDEX, term)
            row[-2] = scope[-1 - index]
            annotation = variables[row[-2]][2]
            row[-1] = 0 if annotation < 0 else nodes[annotation][-1] + 1
        else:
            op, children = signature.operations[term.op], []
            row[0] = list(signature.operations).index(term.op)
            for slot, (argument, wanted) in enumerate(zip(term.args, op.arguments, strict=True)):
                for variable in op.variables if slot == op.first_scoped else ():
                    annotation = (
                        -1 if variable.annotation is None else children[variable.annotation]
                    )
                    scope = bind(scope, variable.sort, node, annotation)
                children.append(visit(argument, wanted, node, slot, depth + 1, scope))
            row[-1] = max((nodes[child][-1] + 1 for child in children), default=0)
        return node

    scope = []
    for sort in context:
        scope = bind(scope, sort, -1, -1)
    visit(root, "O0", -1, 0, 0, scope)
    return nodes, variables
