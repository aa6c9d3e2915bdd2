import math
import random
import re
from collections import Counter

import pytest
import torch

from qvr_bridge import CompileError, load, loads, parse_term
from tests.qvr_bridge.generators import CASES, random_source, random_term

T = parse_term


def case(name, **options):
    return load(CASES / f"{name}.qvr", **options)


def extended(name, more, **options):
    return loads((CASES / f"{name}.qvr").read_text() + "\n" + more, **options)


def close(actual, expected, tolerance=1e-5):
    expected = torch.as_tensor(expected, dtype=actual.dtype)
    torch.testing.assert_close(actual, expected, rtol=tolerance, atol=tolerance)


def random_codec(seed, depth, declarations=None):
    """A random signature with mixed widths, as E and D in float64, and its random generator."""
    rng = random.Random(seed)
    while True:
        source = re.sub(
            "dim=4", lambda _: f"dim={rng.randint(2, 6)}", random_source(rng, closed=True)
        )
        source += (
            declarations or f"\nencoder E : S\ndecoder D : S [depth={depth}]\n body |-> recursive"
        )
        try:
            model = loads(source).double()
        except CompileError:  # its principal sort has no terms
            continue
        signature = model.signatures["S"]
        varied = len(set(well_formed(rng, signature, 30))) > 3
        if varied and signature.checker.least_depths().sorts["O0"] <= depth:
            return model, rng


def well_formed(rng, signature, attempts, context=(), depth=3):
    sort = signature.principal_sort
    terms = [random_term(rng, signature, sort, context, depth) for _ in range(attempts)]
    errors = signature.checker.errors(terms, sort, context)
    return [term for term, error in zip(terms, errors, strict=True) if error is None]


def assert_same_gradients(ours, theirs, inputs):
    inputs = [tensor for tensor in inputs if tensor.requires_grad]
    weights = torch.randn_like(ours)
    gradients = [
        torch.autograd.grad(
            (values * weights).sum(), inputs, materialize_grads=True, retain_graph=True
        )
        for values in (ours, theirs)
    ]
    torch.testing.assert_close(*gradients)
    assert any(gradient.any() for gradient in gradients[0])


def assert_is_the_sampled_distribution(decoder, terms, code, context=None, draws=4000, **options):
    probabilities = decoder.log_prob(terms, code, context, **options).exp().tolist()
    assert sum(probabilities) == pytest.approx(1, abs=1e-5)
    counts = Counter(decoder.sample(code.expand(draws, -1), context, seed=1, **options))
    assert set(counts) <= {term for term, p in zip(terms, probabilities, strict=True) if p}
    for term, p in zip(terms, probabilities, strict=True):
        assert abs(counts[term] - draws * p) < 5 * math.sqrt(draws * p) + 3
