import math
from collections import Counter

import pytest
import torch

from logic.errors import KanlogError
from qvr_bridge import Context, NoTermWarning, loads
from qvr_bridge.checking.enumeration import enumerate_terms
from qvr_bridge.constraints import Constraints
from qvr_bridge.nn.decoder import beam, constrained
from tests.qvr_bridge.generators import CASES
from tests.qvr_bridge.nn.support import close, extended, random_codec

EXAMPLES = CASES.parents[2] / "examples" / "qvr"


@pytest.fixture(scope="module")
def typed():
    return Constraints(EXAMPLES / "simple_types.lp")


def calc(depth):
    source = (EXAMPLES / "calc.qvr").read_text()
    return loads(f"{source}\ndecoder D : Calc [depth={depth}]").decoders["D"]


def assert_frequencies(samples, terms, probabilities):
    counts, draws = Counter(samples), len(samples)
    assert set(counts) <= set(terms)
    for term, p in zip(terms, probabilities.tolist(), strict=True):
        assert abs(counts[term] - draws * p) < 4.5 * math.sqrt(draws * p) + 3


@pytest.mark.parametrize(
    ("name", "signature", "depth", "scope"),
    [
        ("lambda_calculus", "Calc", 2, []),
        ("lambda_calculus", "Calc", 1, ["Expr", "Ty", "Expr"]),
        ("index_sort", "Lets", 2, []),
        ("list_autoencoder", "Melody", 3, []),
        ("logical_forms", "Meaning", 2, []),
    ],
)
def test_a_wide_beam_equals_brute_force(name, signature, depth, scope):
    decoder = extended(name, f"decoder D : {signature} [depth={depth}]").double().decoders["D"]
    context = Context()
    for sort in scope:
        context = context.push(sort, torch.randn(decoder.widths[sort]))
    terms = list(enumerate_terms(decoder.signature, depth, context=scope))
    codes = 2 * torch.randn(2, decoder.width)
    for code, pairs in zip(codes, decoder.beam(codes, len(terms), context), strict=True):
        scores = decoder.log_prob(terms, code, context).tolist()
        possible = {term: s for term, s in zip(terms, scores, strict=True) if s > -math.inf}
        assert dict(pairs) == pytest.approx(possible)
        assert [score for _, score in pairs] == pytest.approx(sorted(possible.values())[::-1])


@pytest.mark.parametrize("seed", range(6))
def test_a_narrow_beam_scores_truly_in_any_batch_and_width_one_is_greedy(seed, monkeypatch):
    decoder = random_codec(seed, 3)[0].decoders["D"]
    codes = 3 * torch.randn(5, decoder.width).double()
    assert [pairs[0][0] for pairs in decoder.beam(codes, 1)] == decoder.greedy(codes)
    together = decoder.beam(codes, 3)
    monkeypatch.setattr(beam, "NUMBERS_AT_ONCE", 1)
    for code, pairs, apart in zip(codes, together, decoder.beam(codes, 3), strict=True):
        terms, scores = zip(*pairs, strict=True)
        close(decoder.log_prob(terms, code), scores)
        assert terms == tuple(dict(apart))
    assert decoder.beam(codes[:0], 3) == []


@pytest.mark.parametrize("first_width", [2, 8])
@pytest.mark.slow
def test_samples_under_rules_match_the_renormalised_probabilities(typed, first_width, monkeypatch):
    monkeypatch.setattr(constrained, "WIDENING", first_width)
    decoder, code = calc(2), torch.randn(32)
    decoder.structure["Expr"].bias.data[1] += 2.5  # most calls are ill typed
    every = list(enumerate_terms(decoder.signature, 2))
    errors = typed.errors(decoder.signature, every)
    terms = [term for term, error in zip(every, errors, strict=True) if error is None]
    scores = decoder.log_prob(terms, code)
    assert scores.exp().sum() < 0.3
    samples = decoder.sample(code.expand(3000, -1), seed=0, rules=typed)
    assert_frequencies(samples, terms, scores.softmax(0))

    best = sorted(zip(scores.tolist(), terms, strict=True), key=lambda pair: -pair[0])
    found = decoder.beam(code, len(every), count=5, rules=typed)
    assert [term for term, _ in found] == [term for _, term in best[:5]]


def test_every_kind_of_decoding_gives_only_terms_that_pass(typed):
    decoder, codes = calc(4), 3 * torch.randn(60, 32)
    greedy = decoder.greedy(codes)
    errors = typed.errors(decoder.signature, greedy)
    mended = decoder.greedy(codes, rules=EXAMPLES / "simple_types.lp")
    assert any(errors)
    assert [a == b for a, b in zip(greedy, mended, strict=True)] == [not e for e in errors]
    beams = decoder.beam(codes, 3, rules=typed)
    assert set(map(len, beams)) == {3}
    terms = [*mended, *decoder.sample(codes, rules=typed), *(t for b in beams for t, _ in b)]
    assert not any(typed.errors(decoder.signature, terms))


def test_when_no_term_passes_it_says_so(tmp_path):
    (tmp_path / "none.lp").write_text("violation(Root, never) :- term(_, Root).")
    decoder, options = calc(3), {"rules": Constraints(tmp_path / "none.lp"), "effort": 20}
    with pytest.warns(NoTermWarning, match="2 codes"):
        assert decoder.sample(torch.zeros(2, 32), **options) == [None, None]
    with pytest.warns(NoTermWarning):
        assert decoder.beam(torch.zeros(32), 2, **options) == []


def test_a_beam_gives_up_terms_that_grow_too_large():
    pairs = calc(8).beam(torch.zeros(32), 50, max_nodes=3)
    assert pairs
    assert all(len(list(term.walk())) <= 4 for term, _ in pairs)


def test_a_temperature_divides_the_logits_of_every_choice():
    decoder, code = calc(1), 2 * torch.randn(32)
    samples = decoder.sample(code.expand(4000, -1), seed=0, temperature=0.5)
    assert set(decoder.sample(code.expand(20, -1), temperature=1e-6)) == {decoder.greedy(code)}
    for parameter in (*decoder.structure.parameters(), *decoder.primitive.parameters()):
        parameter.data *= 2
    terms = list(enumerate_terms(decoder.signature, 1))
    assert_frequencies(samples, terms, decoder.log_prob(terms, code).exp())


@pytest.mark.parametrize("width", [0, 1.5, 10**7])
def test_a_bad_width_is_refused(width):
    with pytest.raises(KanlogError, match="whole number"):
        calc(1).beam(torch.zeros(32), width)
