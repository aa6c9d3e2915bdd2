import copy
import pickle
import subprocess
import sys

import pytest

import qvr_bridge
from qvr_bridge import CompileError, parse_term, read_declarations, resolve
from tests.qvr_bridge.generators import CASES

BASE = """
signature S {
    sorts { T : object dim 4, W : data dim 4 vocab { "a" } }
    constructors { Nil : -> T, Cons : W, T -> T }
    binders { Lam : binds (x : T : t : W) in (b : T) -> T }
}
signature G { vertex_kinds { V : data dim 4 } edge_kinds { e : V -> V } }
signature Box[X] { sorts { B : object dim 4, X : data dim 9 } constructors { Put : X -> B } }
signature Pair[X, Y] { sorts { P : object dim 4 } constructors { Both : X, Y -> P } }
deduction Chain : A -> B { atoms { X } rule glue : X, X |- X }
object Line : Real 1
"""

# The § marks where the caret belongs.
FAULTS = [
    ("signature §S { }", "repeated signature"),
    ("signature N { sorts { A : object, §A : data } }", "repeated sort `A`"),
    ("signature N[A, §A] { }", "repeated parameter"),
    ("signature N { sorts { A : §thing } }", "unknown kind"),
    ("signature N { sorts { A : object dim §0 } }", "a width must be"),
    ("signature N\n sorts\n  A : object [§dims=3]", "did you mean dim?"),
    ("signature N\n sorts\n  A : data [vocab=[§a]]", "double quotes"),
    ("signature N { sorts { A : data vocab §{ } } }", "at least one word"),
    ('signature N { sorts { A : object §vocab { "a" } } }', "only a data sort"),
    ('signature N { sorts { A : data vocab { 1, "1", 1.0, §1. } } }', "repeated word 1.0"),
    ('signature N { sorts { A : data vocab { "a", -1, "b", §"a", "c" } } }', 'repeated word "a"'),
    ("signature N { sorts { Aa : object } constructors { C : §Aaa -> Aa } }", "did you mean Aa?"),
    ("signature N { sorts { A : data } constructors { C : -> §A } }", "gives an object sort"),
    ("signature N { sorts { A : object } constructors { §Data : -> A } }", "reserved"),
    (
        "signature N { sorts { A : object } constructors { C : -> A }"
        " binders { §C : binds (x : A) in (b : A) -> A } }",
        "repeated operation",
    ),
    ("signature N { vertex_kinds { A : data, §A : data } }", "repeated vertex kind"),
    ("signature N { vertex_kinds { A : data } edge_kinds { e : A -- §B } }", "unknown vertex kind"),
    ("encoder E : §Later\nsignature Later { }", "unknown signature"),
    ("encoder E : S\ndecoder §E : S", "repeated name"),
    ("encoder E : S [§dim=4]", "unknown option"),
    ("encoder E over S { dim §U = 4 }", "unknown sort"),
    ("encoder E over S { dim T = 4, dim §T = 4 }", "repeated width"),
    ("signature N { sorts { A : object } } encoder §E over N", "no width for `A`"),
    ("encoder E over S { §Con(w, t) |-> w }", "did you mean Cons?"),
    ("encoder E over S { Nil |-> 0.0, §Nil |-> 1.0 }", "repeated rule"),
    ("encoder E over S { §Cons(w) |-> w }", "all of the arguments or none"),
    ("encoder E over S { Cons(w, §w) |-> w }", "repeated argument"),
    ("encoder E over S { Cons(w, t) |-> map(w, k -> k) + §k }", "unknown name `k`"),
    ("encoder E over S { Cons(w, t) |-> §sigmod(w) }", "did you mean sigmoid?"),
    ("encoder E over S { Nil |-> §F(1) } encoder F over S", "declared above it"),
    ("encoder E over S { §Nil recurrent s |-> s }", "`recurrent` needs"),
    ("encoder E over S { §Lam(a, b) attention s |-> a }", "`attention` needs"),
    ("encoder E over S { var_init §T |-> level }", "no binder binds"),
    ("encoder E over S { var_init T from W |-> 1 var_init §T from W |-> 2 }", "repeated var_init"),
    ("encoder E over S { iterations §2 }", "no vertex kinds"),
    ("encoder E over G { iterations §0.5 }", "from 0"),
    ("encoder E over G { message[§V](a, b) |-> a }", "unknown edge kind"),
    ("encoder E over G { init V(p) |-> p, init §V(p) |-> p }", "repeated `init`"),
    ("encoder E over G using gnn_encoder [readout=§median]", "unknown readout"),
    ("encoder E over S using rnn_encoder [§layers=2]", "unknown option"),
    ("encoder E : S [factory=rnn_encoder]\n op §Nil |-> 0.0", "would be ignored"),
    ("decoder D : S [depth=§-1]", "the depth must be"),
    ("decoder D : §G", "no object sort"),
    ("decoder D : S [inverts=§Nobody]", "unknown encoder"),
    ("encoder E : G\ndecoder D : S [inverts=§E]", "is not over `S`"),
    ("decoder D over S { structure(v) |-> §n }", "unknown name"),
    ("decoder D over S { factor(v) |-> n §factor(v) |-> n }", "repeated head"),
    (
        "signature N { sorts { A : object dim 2 } constructors { C : A -> A } } decoder D : §N",
        "has no terms",
    ),
    ("encoder E : §Box", "takes the sorts (X), and got 0"),
    ("encoder E : §S(W)", "takes no sorts"),
    ("encoder E : Box(§Nothing)", "unknown sort"),
    ("encoder E : Box(§T)", "of the kind data"),
    ("signature N { sorts { W : data } } encoder E : Box(§W)", "ambiguous"),
    (
        "signature N[X] { sorts { A : object } constructors { Nil : -> A } } encoder E : N(§T)",
        "Nil",
    ),
    ("loss L { 1 } loss §L { 2 }", "repeated loss"),
    ("loss L { §nothing(term) }", "unknown function"),
    ("loss L on encoder §Nobody { 1 }", "unknown encoder"),
    ("loss L on rule §glu in Chain { 1 }", "did you mean glue?"),
    ("loss L [on=§sort(T)]\n 1", "unknown site"),
    ("loss L [§global, on=chart(Chain)]\n 1", "stands alone"),
    ("deduction D : A -> B { semiring §Tropical }", "unknown semiring"),
    ("deduction D : A -> B { §axioms = f }", "not supported"),
    ("deduction D : A -> B { rule r : X |- X @ §bounded }", "not supported"),
    ("deduction D : A -> B { rule r : X |- X @ §parent=q }", "not supported"),
    ("deduction D : A -> B { §binders Lam }", "not supported"),
    ("loss L { §compose(a, b) }", "`compose` is not supported"),
    ('deduction D : A -> B { start §Nn atoms { N } lexicon { "a" : N = a } }', "did you mean N?"),
    ("deduction D : A -> B { rule r : X |- f(§Y) }", "occurs in no premise"),
    ('deduction D : A -> B { lexicon { "a" : §N = a } }', "unknown atom"),
    ("program P : Line -> §Plane\n return 1", "unknown object"),
    ("program P(x) : Line -> Line\n let y = §z\n let z = x\n return y", "unknown name"),
    ("export §Nothing", "unknown declaration"),
]


@pytest.mark.parametrize(("text", "message"), FAULTS)
def test_a_fault_is_reported_where_it_is(text, message):
    before = (BASE + text).partition("§")[0].split("\n")
    with pytest.raises(CompileError) as caught:
        resolve(BASE + text.replace("§", ""))
    assert message in str(caught.value)
    assert (caught.value.line, caught.value.column) == (len(before), len(before[-1]) + 1)


def test_a_parameter_is_really_substituted():
    module = read_declarations(CASES / "parametric.qvr")
    signature = module.encoders["Press"].signature
    assert signature is module.decoders["Lift"].signature
    assert list(signature.sorts) == ["Pile", "Colour"]
    terms = map(parse_term, ['Push("red", Empty)', 'Push("pink", Empty)'])
    assert [error is None for error in signature.checker.errors(terms)] == [True, False]


def test_an_object_argument_brings_its_operations():
    encoder = resolve(BASE + "encoder E over Pair[T, W] { dim X = 7 }").encoders["E"]
    assert encoder.widths == {"P": 4, "T": 7, "W": 4}
    assert list(encoder.signature.operations) == ["Both", "Nil", "Cons", "Lam"]
    assert encoder.signature.checker.check([parse_term('Both(Lam("a", BoundVar(0)), "a")')])


def test_a_placeholder_lends_its_width_and_may_stand_for_itself():
    module = resolve(
        BASE + "signature N { sorts { U : data } } encoder E : Box(U)\nencoder F : Box(X)"
    )
    assert module.encoders["E"].widths == {"B": 4, "U": 9}
    assert module.encoders["F"].widths == {"B": 4, "X": 9}


def test_an_index_sort_needs_no_width():
    text = (CASES / "index_sort.qvr").read_text() + "encoder E : Lets"
    assert resolve(text).encoders["E"].widths == {"Expr": 16, "Num": 16}


def test_a_constructor_called_readout_in_the_brace_form():
    text = "signature N { sorts { A : object dim 2 } constructors { readout : -> A } }"
    assert list(resolve(text + "encoder E over N { readout |-> 1 }").encoders["E"].rules) == [
        "readout"
    ]


def test_the_caller_may_add_names():
    text = BASE + "encoder E over S { Cons(w, t) |-> layer(w) }"
    assert "Cons" in resolve(text, names=["layer"]).encoders["E"].rules


def test_a_loss_may_come_before_its_target():
    loss = resolve(BASE + "loss L on encoder E { beta } encoder E : S").losses["L"]
    assert (loss.attachment_kind, loss.target, loss.weight.value) == ("encoder", "E", 1)


def test_seven_sites_survive_copying():
    module = read_declarations(CASES / "seven_sites.qvr")
    assert len({loss.attachment_kind for loss in module.losses.values()}) == 7
    for twin in (pickle.loads(pickle.dumps(module)), copy.deepcopy(module)):
        assert twin == module
        assert twin.encoders["Count"].signature.checker is twin.signatures["Unary"].checker
        assert twin.programs["Noise"].name.at.line == module.programs["Noise"].at.line


def test_checking_needs_no_torch():
    code = (
        "import sys, qvr_bridge.cli.commands.check;"
        f"qvr_bridge.read_declarations({str(CASES / 'seven_sites.qvr')!r});"
        "assert not {'torch', 'numpy'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_missing_torch_names_the_extra(monkeypatch):
    monkeypatch.setattr(qvr_bridge, "find_spec", lambda name: name != "torch")
    with pytest.raises(ImportError, match=r"need torch\n.*pip install '\.\[neural\]'"):
        qvr_bridge.loads("")


def test_the_originals_names_for_the_parts_of_a_signature():
    signature = resolve("""signature Σ
    sorts
        τ : object
        W : data [vocab=["a", 1]]
    constructors
        Say : W, τ -> τ
    binders
        λ : binds (x : τ : t : W, y : τ) in (body : τ) -> τ""").signatures["Σ"]
    assert [sort.vocab_values for sort in signature.sorts.values()] == [(), ("a", 1)]
    (say,), (binder,) = signature.constructors.values(), signature.binders.values()
    assert (say.domain, say.codomain, say.arity) == (("W", "τ"), "τ", 2)
    assert [(v.var, v.sort, v.annot_sort) for v in binder.binds] == [
        ("x", "τ", "W"),
        ("y", "τ", None),
    ]
    assert (binder.scoped[0].arg, binder.domain(), binder.arity) == ("body", ("W", "τ"), 2)
    assert signature.checker.errors([qvr_bridge.parse_term("λ(1, BoundVar(1))")]) == [None]
