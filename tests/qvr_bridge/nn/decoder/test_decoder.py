import math

import pytest
import torch
from torch.nn.utils import prune

from logic.errors import KanlogError, LimitError
from qvr_bridge import BodyError, Context, IllFormedError, UninhabitedError, list_to_term, loads
from qvr_bridge.checking.enumeration import enumerate_terms
from qvr_bridge.nn.base import arrays
from qvr_bridge.nn.decoder import sampling, shortcuts
from tests.qvr_bridge.nn.equations import Scorer
from tests.qvr_bridge.nn.support import (
    T,
    assert_is_the_sampled_distribution,
    assert_same_gradients,
    case,
    close,
    extended,
    random_codec,
    well_formed,
)


def declared(name, text, **options):
    return extended(name, text, **options).decoders["D"]


@pytest.mark.parametrize("seed", range(40))
def test_scores_and_gradients_follow_the_equations(seed):
    model, rng = random_codec(seed, 3)
    decoder, signature = model.decoders["D"], model.signatures["S"]
    context = Context()
    for sort in rng.choices(list(signature.sorts), k=seed % 3):
        context = context.push(sort, torch.randn(decoder.widths[sort]).double())
    codes = torch.randn(14, decoder.width).double().requires_grad_()
    terms = well_formed(rng, signature, 60, context.sorts, depth=4)[:8]  # some are too deep
    terms += decoder.sample(codes[len(terms) :], context)
    scope, scorer = tuple(entry[:2] for entry in reversed(context.entries)), Scorer(decoder)
    ours = decoder.log_prob(terms, codes, context)
    theirs = [scorer.score(t, "O0", code, 3, scope) for t, code in zip(terms, codes, strict=True)]
    torch.testing.assert_close(ours, torch.stack(theirs))
    assert ours[8:].isfinite().all()
    possible = torch.stack([score for score in theirs if score.isfinite()])
    if possible.any():
        assert_same_gradients(ours[ours.isfinite()], possible, [codes, *decoder.parameters()])


@pytest.mark.parametrize(
    ("name", "signature", "depth"),
    [
        ("lambda_calculus", "Calc", 2),
        ("index_sort", "Lets", 2),
        ("list_autoencoder", "Melody", 3),
        ("logical_forms", "Meaning", 2),
    ],
)
def test_probabilities_sum_to_one_and_samples_match_them(name, signature, depth):
    decoder = declared(name, f"decoder D : {signature} [depth={depth}]\n body |-> recursive")
    terms = list(enumerate_terms(decoder.signature, depth))
    assert_is_the_sampled_distribution(decoder, terms, 2 * torch.randn(decoder.width))


def test_a_choice_that_cannot_finish_is_not_offered():
    decoder = loads("""signature S
        sorts
            A : object [dim=3]
            B : object [dim=4]
        constructors
            Stop : -> A
            Into : B -> A
            Out : A -> B
            Both : B, B -> B
        binders
            With : binds (x : B) in (a : A) -> A
decoder D : S [depth=3]
        body |-> recursive""").decoders["D"]
    code = torch.randn(3)
    assert_is_the_sampled_distribution(decoder, list(enumerate_terms(decoder.signature, 3)), code)
    terms = list(enumerate_terms(decoder.signature, 3, context=["B"]))
    assert_is_the_sampled_distribution(decoder, terms, code, Context().push("B", torch.randn(4)))
    decoder.depth = 0
    with pytest.raises(UninhabitedError, match="B has no term"):
        decoder.sample(torch.zeros(4), sort="B")


@pytest.mark.parametrize("seed", range(10))
def test_greedy_terms_are_well_formed_and_are_what_reconstructs_foretells(seed):
    model, _ = random_codec(seed, 4)
    decoder = model.decoders["D"]
    codes = 3 * torch.randn(40, decoder.width).double()
    greedy, sampled = decoder.greedy(codes), decoder.sample(codes)
    assert decoder.reconstructs(greedy, codes).all()
    same = [a == b for a, b in zip(greedy, sampled, strict=True)]
    assert decoder.reconstructs(sampled, codes).tolist() == same
    assert decoder.greedy(codes[0]) == greedy[0]


def test_depth_counts_edges_and_deeper_terms_are_impossible():
    model = case("list_autoencoder")
    terms = [list_to_term(["do"] * n, "Play", "Rest") for n in (6, 7, 9)]
    scores = model.decoders["Unpack"].log_prob(terms, model.encoders["Pack"](terms))
    assert scores[0].isfinite()
    assert scores[1:].tolist() == [-math.inf] * 2
    scores[0].backward()
    assert all(p.grad.isfinite().all() for p in model.parameters() if p.grad is not None)
    with pytest.raises(IllFormedError):
        model.decoders["Unpack"].log_prob(T("Play(Rest, Rest)"), torch.zeros(32))


def test_each_production_has_its_own_factor_and_each_child_its_own_width():
    decoder = case("mixed_widths").decoders["Expand"]
    code = torch.randn(12)
    odds = [
        decoder.log_prob(
            [T(f"{op}(Lit(0), Lit(1))"), T(f"{op}(Lit(2), Lit(0.5))")], code, sort="Sum"
        ).diff()
        for op in ("Plus", "Times")
    ]
    assert abs(odds[0] - odds[1]) > 1e-3
    assert len(set(decoder.sample(torch.randn(200, 20)))) > 20


def test_written_heads_are_used_and_the_depth_limit_masks_fixed_positions():
    decoder = case("written_heads").decoders["Fixed"]
    terms = [T("Bit(0)"), T("Pair(Bit(0), Bit(1))")]
    close(decoder.log_prob(terms, torch.zeros(3)).exp(), [1 / 4, 1 / 8])
    code = torch.tensor([0.5, -1.0, 9.0])
    pair, bit = (2 * code[:2]).softmax(0)
    expected = [
        bit * (-code[:2]).softmax(0)[0],
        pair * (-code[:2]).softmax(0)[0] * (-2 * code[:2]).softmax(0)[1],
    ]
    close(decoder.log_prob(terms, code).exp(), torch.stack(expected))

    # At the limit Fun and Fix are gone, and Builtin and BoundVar keep the logits 1 and 5.
    masked = declared(
        "lambda_calculus", "decoder D : Calc [depth=1]\n structure(v) |-> [1, 0, 0, 0, 0, 5]"
    )
    score = masked.log_prob(T("Fix(BoundVar(0))"), torch.zeros(32))
    close(score.exp(), 1 / (math.e + 4) * math.exp(5) / (math.exp(5) + math.e))


@pytest.mark.parametrize(
    ("body", "logits"),
    [
        ("map(embeds, e -> sum(e) / 32)", [0.0, 2.0, 1.0]),
        ("levels", [2.0, 1.0, 0.0]),
        ("0", [0.0, 0.0, 0.0]),
    ],
)
def test_written_binder_select_sees_annotations_innermost_first(body, logits):
    decoder = declared(
        "lambda_calculus",
        f"""decoder D : Calc [depth=2]
            structure(v) |-> 0
            factor(v) |-> map(filter([1, 2, 3], i -> i <= n), i -> i)
            binder_select(v) |-> {body}""",
    )
    terms = [T(f"Split(Num, Num, Fix(BoundVar({i})))") for i in range(3)]
    scores = decoder.log_prob([*terms, T("Fix(BoundVar(0))")], torch.zeros(32))
    close(scores[:3].softmax(0), torch.tensor(logits).softmax(0))
    assert decoder.log_prob(decoder.sample(torch.zeros(50, 32)), torch.zeros(32)).isfinite().all()


@pytest.mark.parametrize(
    ("head", "message"),
    [
        ("structure(v) |-> [1]", "at least 2 logits"),
        ("factor(v) |-> [v]", "n = 2 vectors"),
        ("factor(v) |-> [v, [1, 2]]", "width 3"),
    ],
)
def test_a_written_head_of_the_wrong_size_is_refused(head, message):
    decoder = declared("written_heads", f"decoder D : Bits\n {head}")
    with pytest.raises(BodyError, match=message):
        decoder.log_prob(T("Pair(Bit(0), Bit(1))"), torch.zeros(3))


def test_an_open_vocabulary_comes_from_the_caller():
    text = "decoder D : Text [depth=1]\n body |-> recursive"
    with pytest.raises(KanlogError, match="Word has an open vocabulary"):
        declared("sequence_modes", text).sample(torch.zeros(8))
    decoder = declared("sequence_modes", text, vocabularies={"Word": ["a", 1]})
    assert decoder.log_prob(T('More("1", Stop)'), torch.zeros(8)) == -math.inf
    terms = [T("Stop"), T('More("a", Stop)'), T("More(1, Stop)")]
    assert_is_the_sampled_distribution(decoder, terms, torch.randn(8))
    with pytest.raises(KanlogError, match="did you mean Word"):
        declared("sequence_modes", text, vocabularies={"Words": ["a"]})


def test_sampling_is_seeded():
    decoder, codes = case("lambda_calculus").decoders["Unfold"], torch.randn(30, 32)
    assert (
        decoder.sample(codes, seed=3)
        == decoder.sample(codes, seed=3)
        != decoder.sample(codes, seed=4)
    )
    torch.manual_seed(5)
    first = decoder(codes)
    torch.manual_seed(5)
    assert decoder(codes) == first != decoder(codes)


def test_runaway_terms_are_given_up_or_refused(monkeypatch):
    decoder = declared(
        "written_heads",
        """decoder D : Bits [depth=60]
            structure(v) |-> v
            primitive(v) |-> v
            factor(v) |-> map(filter([1, 2], i -> i <= n), i -> v)""",
    )
    codes = torch.tensor([[1.0, 0, 0], [0, 1.0, 0]])
    assert decoder.greedy(codes, max_nodes=100) == [None, T("Bit(1)")]
    monkeypatch.setattr(sampling, "MAX_NODES", 1000)
    with pytest.raises(LimitError, match="max_nodes"):
        decoder.greedy(codes)


def test_wrong_codes_are_refused():
    decoder = case("list_autoencoder").decoders["Unpack"]
    assert decoder.sample(torch.zeros(0, 32)) == []
    assert decoder.log_prob([], torch.zeros(0, 32)).shape == (0,)
    with pytest.raises(KanlogError, match="width 32, not a vector of width 3"):
        decoder.sample(torch.zeros(3))
    with pytest.raises(KanlogError, match="1 terms and 2 codes"):
        decoder.log_prob([T("Rest")], torch.zeros(2, 32))
    with pytest.raises(KanlogError, match="nan"):
        decoder.greedy(torch.full((32,), math.nan))


def test_scopes_of_very_different_sizes_share_a_batch():
    decoder = declared(
        "lambda_calculus", "decoder D : Calc [depth=99]\n body |-> recursive"
    ).double()
    terms = [T("Fix(" * n + f"BoundVar({n // 2})" + ")" * n) for n in (1, 3, 20, 90)]
    code, scorer = torch.randn(32).double(), Scorer(decoder)
    expected = torch.stack([scorer.score(term, "Expr", code, 99) for term in terms])
    torch.testing.assert_close(decoder.log_prob(terms, code), expected)


WORDS = """signature S
    sorts
        A : object [dim=3]
        W : data [dim=4]
    constructors
        Say : W -> A
        Then : W, A -> A
decoder D : S [depth=1]
    body |-> recursive"""


def test_a_vocabulary_in_blocks_gives_what_it_gives_whole(monkeypatch):
    words = list("abcdefgh")
    decoder = loads(WORDS, vocabularies={"W": words}).double().decoders["D"]
    terms = list(enumerate_terms(decoder.signature.with_vocabularies({"W": words}), 1))
    codes = (5 * torch.randn(len(terms), 3)).double().requires_grad_()
    whole, greedy = decoder.log_prob(terms, codes), decoder.greedy(codes)
    assert len(set(greedy)) > 2

    monkeypatch.setattr(shortcuts, "LARGE", 7)
    monkeypatch.setattr(shortcuts, "BLOCK", 3)
    monkeypatch.setattr(shortcuts, "ROWS", 50)
    monkeypatch.setattr(arrays, "LOGITS_AT_ONCE", 15)
    monkeypatch.setattr(arrays, "FEWEST_ROWS", 1)
    torch.testing.assert_close(in_blocks := decoder.log_prob(terms, codes), whole)
    assert_same_gradients(in_blocks, whole, [codes, *decoder.parameters()])
    assert decoder.greedy(codes) == greedy
    assert decoder.reconstructs(greedy, codes).all()
    assert decoder.reconstructs(terms, codes[0]).tolist() == [t == greedy[0] for t in terms]
    assert_is_the_sampled_distribution(decoder, terms, codes[0], draws=1500)
    assert decoder.log_prob(T('Say("unlisted")'), codes[0]) == -math.inf


def test_a_term_with_nothing_to_choose_is_certain_and_has_a_gradient():
    source = WORDS.replace("        Then : W, A -> A\n", "")
    decoder = loads(source, vocabularies={"W": ["a"]}).decoders["D"]
    code = torch.randn(3, requires_grad=True)
    scores = decoder.log_prob([T('Say("a")'), T('Say("b")')], code)
    assert scores.tolist() == [0, -math.inf]
    scores[0].backward()
    assert not code.grad.any()


@pytest.mark.parametrize("name", ["factor.[Play]", "primitive.[Note]"])
def test_a_pruned_head_scores_with_its_latest_weights(name):
    decoder = case("list_autoencoder").double().decoders["Unpack"]
    head = prune.l1_unstructured(decoder.get_submodule(name), "weight", 0.5)
    head.weight_orig.data *= 3
    term, code = T('Play("do", Rest)'), torch.randn(32).double()
    close(decoder.log_prob(term, code), Scorer(decoder).score(term, "Tune", code, 6))


def test_a_head_for_one_sort_comes_before_the_head_for_all():
    heads = " structure(v) |-> [9, 0, 0, 0, 0]\n structure[Expr](v) |-> [0, 0, 9, 0, 0, 0]"
    decoder = declared("lambda_calculus", f"decoder D : Calc [depth=1]\n{heads}")
    term = decoder.greedy(torch.zeros(32))
    assert (term.op, term.args[0].op) == ("Fun", "Num")
    with pytest.raises(KanlogError, match="object sort `Expr` has no primitive"):
        declared("lambda_calculus", "decoder D : Calc\n primitive[Expr](v) |-> v")
