import random

import numpy as np
import pytest
import torch

from logic.errors import KanlogError
from qvr_bridge import BodyError, Context, Encoder, IllFormedError, list_to_term, loads
from qvr_bridge.nn.encoder import sharing
from tests.qvr_bridge.generators import CASES
from tests.qvr_bridge.nn import equations
from tests.qvr_bridge.nn.support import (
    T,
    assert_same_gradients,
    case,
    close,
    extended,
    random_codec,
    well_formed,
)

TWINS = [T("Fun(Num, Fun(Num, BoundVar(0)))"), T("Fun(Num, Fun(Num, BoundVar(1)))")]


@pytest.fixture(params=["apart", "shared"])
def equal_subterms(request, monkeypatch):
    """Run a test as it is, and with equal subterms shared as they are in a large batch."""
    if request.param == "shared":
        monkeypatch.setattr(sharing, "MANY_NODES", 0)


def line(*words):
    return list_to_term(words, "More", "Stop")


def text_encoder(rules, **options):
    return extended("sequence_modes", f"encoder E : Text\n{rules}", **options).encoders["E"]


@pytest.mark.parametrize("path", sorted(CASES.glob("*.qvr")), ids=lambda path: path.stem)
def test_every_case_loads_and_encodes(path):
    model = case(path.stem)
    assert model.signatures
    for encoder in model.encoders.values():
        if encoder.signature.sorts:
            terms = well_formed(random.Random(0), encoder.signature, 40)
            codes = encoder(terms)
            assert codes.isfinite().all()
            close(codes[-1], encoder(terms[-1]))


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.usefixtures("equal_subterms")
def test_codes_and_gradients_follow_the_equations(seed):
    model, rng = random_codec(seed, 4)
    encoder, signature = model.encoders["E"], model.signatures["S"]
    context = Context()
    for sort in rng.choices(list(signature.sorts), k=seed % 3):
        context = context.push(sort, torch.randn(encoder.widths[sort]).double().requires_grad_())
    terms = well_formed(rng, signature, 100, context.sorts)[:12]
    scope = tuple((entry.sort, entry.vector) for entry in reversed(context.entries))
    ours = encoder(terms, context)
    theirs = torch.stack([equations.encode(encoder, term, "O0", scope) for term in terms])
    torch.testing.assert_close(ours, theirs)
    assert_same_gradients(ours, theirs, [*encoder.parameters(), *(vector for _, vector in scope)])


@pytest.mark.usefixtures("equal_subterms")
def test_second_derivatives_follow_the_equations():
    encoder = extended("lambda_calculus", "encoder E : Calc").double().encoders["E"]
    weight = encoder.rules["Fun"].network.hidden.weight
    slopes = [
        torch.autograd.grad(codes.square().sum(), weight, create_graph=True)[0]
        for codes in (
            encoder(TWINS),
            torch.stack([equations.encode(encoder, t, "Expr") for t in TWINS]),
        )
    ]
    assert_same_gradients(*slopes, encoder.parameters())


def test_default_variables_are_told_apart_by_level():
    encoder = extended("lambda_calculus", "encoder E : Calc").encoders["E"]
    for twins in (TWINS, [T("Fix(Fix(BoundVar(0)))"), T("Fix(Fix(BoundVar(1)))")]):
        assert torch.dist(*encoder(twins)) > 0.01


@pytest.mark.usefixtures("equal_subterms")
def test_written_var_init_computes_what_is_written_and_sees_the_level():
    close(*case("lambda_calculus").encoders["Fold"](TWINS))
    encoder = extended(
        "lambda_calculus",
        """encoder E : Calc
            op Num |-> 5
            op Fun(t, body) |-> body
            op Split(l, r, body) |-> body
            var_init Expr from Ty as t |-> t + 100 * level""",
    ).encoders["E"]
    terms = [*TWINS, T("Fun(Num, Split(Num, Num, BoundVar(0)))")]
    close(encoder(terms)[:, 0], [105.0, 5.0, 205.0])


@pytest.mark.usefixtures("equal_subterms")
def test_an_index_gives_the_vector_of_its_variable_and_needs_no_width():
    encoder = extended(
        "index_sort",
        """encoder E : Lets
            op Lit(n) |-> 3
            op Ref(v) |-> 2 * v
            op Let(value, body) |-> body
            var_init Expr from Expr as value |-> value + 1""",
    ).encoders["E"]
    close(encoder(T('Let(Lit("one"), Let(Ref(0), Ref(0)))')), [18.0] * 16)
    with pytest.raises(IllFormedError):
        encoder(T("Ref(0)"))


@pytest.mark.usefixtures("equal_subterms")
def test_sequence_modes_give_the_values_worked_by_hand():
    encoders = case("sequence_modes").encoders
    terms = [line("a", "b", "c"), line(), line("b"), line("c", "a")]

    def words(name):
        return encoders[name].embeddings["Word"](["a", "b", "c"])

    a, b, c = words("Decay")
    close(encoders["Decay"](terms), torch.stack([a + b / 2 + c / 4, 0 * a, b, c + a / 2]))
    a, b, c = words("Forward")
    close(encoders["Forward"](terms), torch.stack([c + b / 2 + a / 4, 0 * a, b, a + c / 2]))
    a, b, c = words("Attend")
    first, second = (a @ c).exp(), (b @ c).exp()
    close(encoders["Attend"](terms)[0], c + (first * a + second * b) / (1 + first + second))


@pytest.mark.usefixtures("equal_subterms")
def test_attention_chains_nest_under_binders_and_in_each_other():
    model = loads("""signature S
        sorts
            L : object [dim=3]
            W : data [dim=3, vocab=["a", "b"]]
        constructors
            End : W -> L
            Link : L, W, L -> L
        binders
            Let : binds (x : L : v : L) in (b : L) -> L
encoder E : S
        op End(w) |-> w
        op Link(h, w, before) attention seen |-> tanh(h - w) + before / 2 + fold(
            seen, 0, s -> k -> s / 3 + k)
        op Let(v, b) |-> v * b
        var_init L from L as v |-> sin(v)""").double()
    encoder = model.encoders["E"]

    def fold(term, scope):
        if isinstance(term, str):
            return encoder.embeddings["W"]([term])[0]
        if term.op == "BoundVar":
            return scope[term.args[0]]
        if term.op == "End":
            return fold(term.args[0], scope)
        if term.op == "Let":
            value = fold(term.args[0], scope)
            return value * fold(term.args[1], [value.sin(), *scope])
        links, memory = [], 0
        while term.op == "Link":
            links.append([fold(argument, scope) for argument in term.args[:2]])
            term = term.args[2]
        output = fold(term, scope)
        for head, word in links:
            output = (head - word).tanh() + output / 2 + memory
            memory = (memory / 3 + head) / 3 + word
        return output

    terms = well_formed(random.Random(1), encoder.signature, 2000, depth=5)
    terms = sorted(terms, key=lambda term: len(str(term)))[-60:]
    assert sum(str(term).count("Link") for term in terms) > 100
    ours, theirs = encoder(terms), torch.stack([fold(term, []) for term in terms])
    torch.testing.assert_close(ours, theirs)
    assert_same_gradients(ours, theirs, encoder.parameters())


def test_lists_of_vectors_reduce_across_the_list_and_can_be_indexed():
    for body, expected in {
        "sum(seen)": lambda a, b, c: a + b,
        "mean(seen)": lambda a, b, c: (a + b) / 2,
        "fold(seen, w, s -> k -> seen[0])": lambda a, b, c: a,
    }.items():
        encoder = text_encoder(f" op More(w, rest) attention seen |-> {body}")
        close(encoder(line("a", "b", "c")), expected(*encoder.embeddings["Word"](["a", "b", "c"])))


def test_a_scalar_fills_the_width_and_other_widths_are_refused():
    assert text_encoder(" op Stop |-> 0.0")([line("a"), line()]).shape == (2, 8)
    with pytest.raises(BodyError, match="width 8, found a vector of width 16") as error:
        text_encoder(" op More(w, rest) |-> concat(w, rest)")(line("a"))
    assert error.value.column == 23


@pytest.mark.parametrize(
    ("term", "rule"),
    [
        ("Call(Num, Num)", "wrong_sort"),
        ('Builtin("nine")', "word_outside_vocabulary"),
        ("Fun(Num, BoundVar(1))", "unbound_variable"),
    ],
)
def test_no_ill_formed_term_reaches_torch(term, rule):
    model = case("lambda_calculus")
    calls = []
    for module in model.modules():
        module.register_forward_pre_hook(lambda module, _: calls.append(module))
    terms = [TWINS[0], T(term)]
    for call in (
        model.encoders["Fold"].forward,
        lambda t: model.decoders["Unfold"].log_prob(t, torch.zeros(32)),
    ):
        with pytest.raises(IllFormedError) as error:
            call(terms)
        assert (error.value.rule, error.value.item) == (rule, 1)
        assert error.value.path
    assert not calls


def test_words_are_keyed_by_type_and_value():
    words = [
        "train",
        "to",
        "float",
        "get",
        "type",
        "keys",
        "",
        "a.b",
        "a_b",
        1,
        "1",
        1.0,
        True,
        b"1",
    ]
    codes = case("sequence_modes").encoders["Decay"]([line(word) for word in words])
    assert len(codes.unique(dim=0)) == len(words)


def test_declarations_may_have_the_names_of_torch_attributes():
    model = loads("""signature keys
        sorts
            training : object [dim=2]
        constructors
            to : -> training
            float : training -> training
encoder train : keys
decoder eval : keys
        body |-> recursive""").eval()
    term = T("float(to)")
    assert model.decoders["eval"].log_prob(term, model.encoders["train"](term)) < 0


def test_parameters_are_substituted():
    model = case("parametric")
    term = T('Push("red", Empty)')
    assert model.decoders["Lift"].log_prob(term, model.encoders["Press"](term)).isfinite()
    with pytest.raises(IllFormedError):
        model.encoders["Press"](T('Push("pink", Empty)'))


@pytest.mark.slow
def test_a_list_of_ten_thousand_encodes_and_scores():
    model = extended("list_autoencoder", "decoder Long : Melody [depth=10000]\n body |-> recursive")
    term = list_to_term(["do", "re"] * 5000, "Play", "Rest")
    score = model.decoders["Long"].log_prob(term, model.encoders["Pack"](term))
    score.backward()
    assert -1e6 < score < -1000
    assert model.encoders["Pack"].rules["Play"].network.weight.grad.any()


def test_other_sorts_contexts_and_empty_lists():
    encoder = case("lambda_calculus").encoders["Fold"]
    assert encoder([]).shape == (0, 32)
    close(encoder(T("Num"), sort="Ty"), encoder.rules["Num"].network.vector)
    outer, inner = torch.randn(2, 32)
    context = Context().push("Expr", outer, T("Num")).push("Ty", inner)
    close(encoder(T("BoundVar(1)"), context), outer)
    assert (context.depth(), context.type_of(1), context.var(0) is inner) == (2, T("Num"), True)
    assert [index for index, _ in context.by_sort("Expr")] == [1]
    with pytest.raises(KanlogError, match="width 32"):
        encoder(T("BoundVar(0)"), Context().push("Expr", torch.zeros(3)))
    with pytest.raises(IllFormedError):
        encoder("Num")


def test_written_bodies_learn_through_layers():
    supplied = torch.nn.Linear(8, 8)
    encoder = text_encoder(
        """ op Stop |-> param("start", 8)
 op More(w, rest) |-> gru("cell", 8, 8, own(w),
    mlp("f", 16, 8, concat(w, linear("g", 8, 8, rest))))""",
        layers={"own": supplied},
    )
    encoder([line("a", "b"), line("c")]).sum().backward()
    assert all(parameter.grad.any() for parameter in encoder.parameters() if parameter.numel())
    assert sum(p.numel() > 0 for p in encoder.parameters()) == 1 + 1 + 4 + 2 + 4 + 2
    assert supplied.weight.grad is not None


def test_equal_subterms_share_a_vector_only_under_a_rule_without_noise():
    copies = [T('Builtin("zero")')] * sharing.MANY_NODES
    plain = extended("lambda_calculus", "encoder E : Calc").encoders["E"]
    rows = []
    plain.rules["Builtin"].network.register_forward_pre_hook(lambda _, x: rows.append(len(x[0])))
    assert torch.equal(*plain(copies)[[0, -1]])
    assert rows == [1]
    noisy = extended("lambda_calculus", "encoder E : Calc\n op Builtin(w) |-> dropout(w)")
    assert not torch.equal(*noisy.encoders["E"](copies)[[0, -1]])


@pytest.mark.filterwarnings("ignore:Full backward hook")
def test_a_rules_hooks_run():
    encoder = extended("lambda_calculus", "encoder E : Calc").encoders["E"]
    term, seen = T('Builtin("zero")'), []
    plain = encoder(term)
    rule = encoder.rules["Builtin"]
    with rule.register_forward_hook(lambda _, __, vectors: 2 * vectors):
        close(encoder(term), 2 * plain)
    rule.register_full_backward_pre_hook(lambda _, gradients: seen.append(gradients[0].sum()))
    encoder(term).sum().backward()
    assert seen == [len(plain)]


@pytest.mark.parametrize("length", [100, 3000, 20_000])  # the keys of steps outgrow 16 bits
def test_the_steps_of_a_tall_term_stay_in_order(length):
    encoder = text_encoder(" op Stop |-> 0\n op More(word, rest) |-> rest + 1")
    codes = encoder([line(*"a" * length), line("b"), line(*"c" * (length // 2))])
    close(codes[:, 0], [length, 1, length // 2])


@pytest.mark.usefixtures("equal_subterms")
def test_a_chain_of_indices_reads_variables_of_any_width():
    encoder = loads("""signature S
        sorts
            L : object [dim=2]
            Wide : object [dim=3]
            Slot : index
        constructors
            End : -> L
            Link : Slot, L -> L
        binders
            Narrow : binds (x : L) in (b : L) -> L
            Broad : binds (x : Wide) in (b : L) -> L
encoder E : S
        op End |-> 0
        op Link(v, before) attention seen |-> before + sum(v) + fold(
            seen, 0, s -> k -> s + 100 * sum(k))
        op Narrow(b) |-> b
        op Broad(b) |-> b
        var_init L |-> 1
        var_init Wide |-> 1""").encoders["E"]
    pairs = [(0, 0), (0, 1), (1, 0), (1, 1)]  # index 0 sums to 3, and index 1 to 2
    terms = [T(f"Narrow(Broad(Link({first}, Link({second}, End))))") for first, second in pairs]
    close(encoder(terms)[:, 0], [306.0, 305.0, 205.0, 204.0])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.usefixtures("equal_subterms")
def test_each_nodes_code_is_that_of_its_subterm(seed):
    model, rng = random_codec(seed, 3)
    encoder, signature = model.encoders["E"], model.signatures["S"]
    terms = well_formed(rng, signature, 20)
    for term, (nodes, codes) in zip(terms, encoder.node_codes(terms, of="O0"), strict=True):
        assert nodes[0] is term
        close(codes[0], encoder(term))
    lambdas = case("lambda_calculus").encoders["Fold"]
    nodes, codes = lambdas.node_codes(T('Call(Fix(BoundVar(0)), Builtin("zero"))'))
    assert list(map(repr, nodes[1:])) == [
        "Fix(BoundVar(0))",
        "BoundVar(0)",
        'Builtin("zero")',
        "'zero'",
    ]
    close(codes[[1, 3]], lambdas([nodes[1], nodes[3]]))
    close(codes[4], lambdas.embeddings["Prim"](["zero"])[0])
    assert lambdas.node_codes(nodes[3], of="Ty").codes.shape == (0, 32)


@pytest.mark.usefixtures("equal_subterms")
def test_vectors_stand_for_words_of_an_open_vocabulary():
    model = extended("sequence_modes", "decoder D : Text", vocabularies={"Word": ["a"]})
    encoder, given = model.encoders["Decay"], torch.randn(8, requires_grad=True)
    terms = [list_to_term([leaf, "a", np.ones(8)], "More", "Stop") for leaf in (given, "a")]
    word = encoder.embeddings["Word"](["a"])[0]
    codes = encoder(terms)
    close(codes, torch.stack([given, word]) + word / 2 + 1 / 4)
    codes.sum().backward()
    close(given.grad, [1.0] * 8)
    assert model.decoders["D"].log_prob(terms, codes).isneginf().all()
    with pytest.raises(KanlogError, match="vectors of width 8"):
        encoder(list_to_term([torch.ones(3)], "More", "Stop"))
    with pytest.raises(IllFormedError, match="found a vector"):
        case("list_autoencoder").encoders["Pack"](list_to_term([torch.ones(32)], "Play", "Rest"))


def test_the_originals_names_for_an_encoders_rules():
    decay, attend = (case("sequence_modes").encoders[n].op_fns["More"] for n in ("Decay", "Attend"))
    assert (decay.mode, decay.prefix_var, attend.mode, attend.state_var) == (
        "recurrent",
        None,
        "attention",
        None,
    )
    assert (decay.state_var, attend.prefix_var) == (decay.rule.state, attend.rule.state)
    assert {("Expr", "Ty"), "Expr"} <= case("lambda_calculus").encoders["Fold"].var_init_fns.keys()


def test_a_bare_word_is_its_own_only_node():
    encoder = case("list_autoencoder").encoders["Pack"]
    nodes, codes = encoder.node_codes("do", sort="Note")
    assert nodes == ["do"]
    close(codes[0], encoder("do", sort="Note"))


@pytest.mark.parametrize(
    ("option", "given", "meant"),
    [
        ("rules", {"Cal": torch.nn.Identity()}, "Call"),
        ("widths", {"Epxr": 3}, "Expr"),
        ("embeddings", {"Epxr": torch.nn.Identity()}, "Expr"),
        ("variables", {("Expr", "Typ"): torch.nn.Identity()}, "Expr from Ty"),
    ],
)
def test_a_misspelt_name_does_not_silently_leave_the_default(option, given, meant):
    signature = case("lambda_calculus").encoders["Fold"].signature
    with pytest.raises(KanlogError, match=f"{option}= names") as raised:
        Encoder(signature, **{option: given})
    assert meant in raised.value.hint


def test_a_variable_without_annotation_is_named_by_its_sort():
    fold = case("lambda_calculus").encoders["Fold"]
    rules = fold.var_init_fns
    assert Encoder(fold.signature, fold.widths, variables=rules).var_init_fns == rules
