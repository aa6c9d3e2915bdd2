"""Sections 1.2 and 3 of QVR's semantics of structural compression, rule by rule."""

import math

import pytest
import torch

from qvr_bridge import CompileError, Context, IllFormedError, ParseError, UninhabitedError, loads
from qvr_bridge.checking.enumeration import enumerate_terms
from tests.qvr_bridge.nn.support import T, assert_is_the_sampled_distribution, close

SIGNATURE = """signature S
    sorts
        E : object [dim=2]
        Ty : object [dim=2]
        W : data [dim=2, vocab=["a", "b"]]
        I : index
    constructors
        Say : W -> E
        And : E, E -> E
        Or : E, E -> E
        Ref : I -> E
        Base : -> Ty
        Wrap : Ty -> Ty
    binders
        Fun : binds (x : E : t : Ty) in (body : E) -> E
        For : binds (w : W, i : I) in (body : E) -> E
"""
CHECKER = loads(SIGNATURE).signatures["S"].checker
ZERO = torch.zeros(2)


def decoder(*heads, depth=2):
    lines = "".join(f"\n    {head}" for head in heads)
    return loads(f"{SIGNATURE}decoder D : S [depth={depth}]{lines}").decoders["D"]


def broken_rule(term, sort="E", context=()):
    (error,) = CHECKER.errors([term], sort, context)
    return error and error.rule


def context_of(*sorts):
    context = Context()
    for sort in sorts:
        context = context.push(sort, torch.randn(2))
    return context


# 1.2: contexts and terms


def test_a_data_leaf_is_a_word_of_the_vocabulary():
    assert [broken_rule(word, "W") for word in "ac"] == [None, "word_outside_vocabulary"]


@pytest.mark.parametrize("sort", ["E", "W", "I"])
def test_a_bound_variable_has_the_sort_of_its_entry_counted_from_the_innermost(sort):
    rules = [broken_rule(T(f"BoundVar({i})"), sort, [sort, "Ty"]) for i in range(3)]
    assert rules == ["variable_of_another_sort", None, "unbound_variable"]


def test_a_constructor_takes_a_term_of_each_arguments_sort():
    terms = ['And(Say("a"), Say("b"))', 'And(Say("a"), Base)', 'And(Say("a"))']
    assert [broken_rule(T(term)) for term in terms] == [None, "wrong_sort", "wrong_arity"]


def test_a_binder_extends_the_context_of_its_scope_and_not_of_its_annotation():
    assert broken_rule(T("Fun(BoundVar(0), BoundVar(0))"), context=["Ty"]) is None
    assert broken_rule(T("Fun(BoundVar(0), BoundVar(0))")) == "unbound_variable"
    assert broken_rule(T("For(Say(BoundVar(1)))")) is None
    assert broken_rule(T("For(Say(BoundVar(0)))")) == "variable_of_another_sort"


@pytest.mark.parametrize("name", ["Data", "BoundVar"])
def test_the_leaf_tags_cannot_be_declared(name):
    with pytest.raises(CompileError, match="reserved"):
        loads(SIGNATURE.replace("Say", name))


# 3: decoders


@pytest.mark.parametrize(
    ("sort", "scope"), [("E", ()), ("E", ("W", "E")), ("Ty", ("Ty", "W", "Ty"))]
)
def test_each_sort_and_context_has_a_distribution_over_all_its_terms_up_to_the_depth(sort, scope):
    kernel, code, context = decoder(depth=1), torch.randn(2), context_of(*scope)
    terms = list(enumerate_terms(kernel.signature, 1, sort, scope))
    scores = kernel.log_prob(terms, code, context, sort)
    assert scores.isfinite().all()
    assert_is_the_sampled_distribution(kernel, terms, code, context, sort=sort)
    found = dict(kernel.beam(code, len(terms), context, sort))
    assert found == pytest.approx(dict(zip(terms, scores.tolist(), strict=True)), abs=1e-4)


def test_a_data_sort_is_decoded_by_primitive():
    kernel = decoder("primitive(v) |-> [0, 1]")
    close(kernel.log_prob(["a", "b"], ZERO, sort="W"), torch.tensor([0.0, 1.0]).log_softmax(0))
    assert kernel.log_prob("b", ZERO, sort="W").shape == ()
    assert kernel.greedy(ZERO, sort="W") == "b"
    assert [word for word, _ in kernel.beam(ZERO, 5, sort="W")] == ["b", "a"]
    assert_is_the_sampled_distribution(kernel, ["a", "b"], ZERO, sort="W")


def test_a_word_makes_the_round_trip_alone():
    model = loads(f"{SIGNATURE}encoder C : S\ndecoder D : S")
    code = model.encoders["C"]("b", sort="W")
    assert model.decoders["D"].greedy(code, sort="W") == "b"


def test_structure_chooses_among_constructors_then_binders_then_bound_var():
    kernel, context = decoder("structure(v) |-> [1, 2, 3, 4, 5, 6, 7]", depth=1), context_of("E")
    chosen = torch.arange(7.0).log_softmax(0)
    close(kernel.log_prob([T("Ref(0)"), T("BoundVar(0)")], ZERO, context), chosen[[3, 6]])


def test_binder_select_chooses_among_the_variables_of_the_sort():
    kernel = decoder("binder_select(v) |-> levels")
    terms = [T("BoundVar(0)"), T("BoundVar(2)")]
    close(kernel.log_prob(terms, ZERO, context_of("E", "W", "E")).diff(), [-2.0])


def test_a_variable_of_a_data_sort_is_a_choice_beside_the_words():
    kernel = decoder("structure[W](v) |-> [0, 1]", "primitive(v) |-> 0")
    terms = [T("For(Say(BoundVar(1)))"), T('For(Say("a"))')]
    close(kernel.log_prob(terms, ZERO).diff(), [-1 - math.log(2)])


def test_an_inverse_pair_gives_back_a_variable_of_a_data_sort():
    pair = "encoder C : S [factory=role_binding, dim=512]\ndecoder D : S [inverts=C]"
    model, terms = loads(SIGNATURE + pair), [T('For(And(Say(BoundVar(1)), Say("a")))')]
    assert model.decoders["D"].greedy(model.encoders["C"](terms)) == terms


def test_the_chosen_production_selects_the_factor():
    kernel = decoder(
        "structure[E](v) |-> 0",
        "primitive(v) |-> v",
        "factor[And](v) |-> [[9, 0], [0, 9]]",
        "factor[Or](v) |-> [[0, 9], [9, 0]]",
        "factor[E](v) |-> map(filter([1, 2], i -> i <= n), i -> v)",
    )
    terms = [T(f'{op}(Say("{x}"), Say("{y}"))') for op in ("And", "Or") for x, y in ("ab", "ba")]
    close(kernel.log_prob(terms, ZERO).diff(), [-18.0, 0.0, 18.0], 1e-4)


@pytest.mark.parametrize(
    ("head", "message"),
    [
        ("factor[Base](v) |-> []", "no arguments"),
        ("factor[Andd](v) |-> [v]", "did you mean And"),
        ("structure[And](v) |-> v", "unknown sort"),
    ],
)
def test_a_head_for_nothing_is_refused(head, message):
    with pytest.raises(CompileError, match=message):
        decoder(head)


def test_a_binder_decodes_its_annotation_and_then_its_scope_with_that_vector_in_the_context():
    kernel = decoder(
        "factor[Fun](v) |-> [v + 1, v + 5]", "binder_select(v) |-> map(embeds, e -> e[0])"
    )
    terms = [T(f"Fun(Base, Fun(Base, BoundVar({i})))") for i in (1, 0)]
    close(kernel.log_prob(terms, ZERO).diff(), [5.0])


@pytest.mark.parametrize("name", ["n", "embeds", "levels"])
def test_a_heads_parameter_shadows_a_supplied_name(name):
    heads = "factor[Fun]({0}) |-> [{0} + 1, {0} + 5]", "binder_select({0}) |-> {0}"
    kernel = decoder(*(head.format(name) for head in heads))
    terms = [T(f"Fun(Base, Fun(Base, BoundVar({i})))") for i in (1, 0)]
    close(kernel.log_prob(terms, torch.tensor([0.0, 3.0])).diff().abs(), [3.0])


def test_at_depth_0_only_terminating_productions_are_left():
    kernel, context = decoder(depth=0), context_of("E")
    terms = [T('Say("a")'), T('Say("b")'), T("Ref(0)"), T("BoundVar(0)")]
    assert_is_the_sampled_distribution(kernel, terms, torch.randn(2), context)
    assert kernel.log_prob(T('And(Say("a"), Say("a"))'), ZERO) == -math.inf
    assert loads(f"{SIGNATURE}decoder D over S depth 0 {{ }}").decoders["D"].depth == 0


def test_without_a_terminating_production_there_is_a_typed_error():
    source = "signature S { sorts { A : object dim 2, B : object dim 2 } "
    source += "constructors { Into : B -> A, Stop : -> B } } decoder D over S depth 0"
    with pytest.raises(UninhabitedError):
        loads(source).decoders["D"].sample(ZERO)
    with pytest.raises(UninhabitedError):
        decoder().sample(ZERO, sort="I")


def test_only_a_term_of_the_sort_has_a_score():
    with pytest.raises(IllFormedError):
        decoder().log_prob(T("Base"), ZERO)


def test_recursive_is_the_only_body():
    assert decoder("body |-> recursive").depth == 2
    with pytest.raises(ParseError, match="recursive"):
        decoder("body |-> iterative")
