import math

import pytest
import torch
from torch.nn import functional

from qvr_bridge import BodyError, CompileError, loads
from qvr_bridge.nn.bodies.functions import FUNCTIONS
from qvr_bridge.nn.bodies.learned import KINDS
from qvr_bridge.resolver.bodies import BUILTINS
from tests.qvr_bridge.nn.support import close

ROWS = WIDTH = 4  # equal, so that a mix-up of the two axes cannot hide behind a shape error


def body(text, **options):
    return loads(f"loss L\n    {text}", **options).losses.entries[0].body.eval()


EXPECTED = {
    "v + s * w / 2 - 1": lambda v, w, s: v + s * w / 2 - 1,
    "-v % 0.3": lambda v, w, s: torch.fmod(-v, 0.3),
    "(v > s || not (w < 0.5)) && v != w": lambda v, w, s: (v > s) | (w >= 0.5),
    "(v >= s) - (v <= w) + (v == v)": lambda v, w, s: (v >= s) * 1.0 - (v <= w) * 1.0 + 1,
    "v * sum(w)": lambda v, w, s: v * w.sum(),
    "sum(s) + mean(s) + max(s)": lambda v, w, s: 3 * s,
    "v * [1, 2, s, 4]": lambda v, w, s: v * torch.tensor([1, 2, s, 4]),
    "stack(v, w) * s + v": lambda v, w, s: torch.stack([v, w]) * s + v,
    "sum(stack([v, w]))": lambda v, w, s: torch.stack([v.sum(), w.sum()]),
    "stack(v, w)[1, -2]": lambda v, w, s: w[-2],
    "v[argmax(w)] + v[[0, 1]]": lambda v, w, s: v[w.argmax()] + v[:2],
    "[v, w][argmin([s, 0.5])]": lambda v, w, s: v if s < 0.5 else w,
    "sum(filter([v, w], x -> x[0] > s))": lambda v, w, s: v * (v[0] > s) + w * (w[0] > s),
    "length(filter(v, x -> x > s))": lambda v, w, s: (v > s).sum(),
    "fold([v, w], s, a -> x -> a * x)": lambda v, w, s: s * v * w,
    "map(v, x -> x * s)": lambda v, w, s: v * s,
    "logsumexp_over([s, 1], x -> 2 * x)": lambda v, w, s: torch.tensor([2 * s, 2]).logsumexp(0),
    "logsumexp(v, w, s)": lambda v, w, s: (v.exp() + w.exp() + s.exp()).log(),
    "min(v, s) + max(v, w) + max([v, w])": lambda v, w, s: v.minimum(s) + 2 * v.maximum(w),
    "concat(v, s, 1)": lambda v, w, s: torch.cat([v, torch.tensor([s, 1])]),
    "dot(v, w) + v.sum() + length(v)": lambda v, w, s: v @ w + v.sum() + WIDTH,
    "pow(v, s) + clamp(v, 0.2, s + 0.2)": lambda v, w, s: v**s + v.clamp(0.2, s + 0.2),
    "prelu(-v, s) + threshold(v, s, 9)": lambda v, w, s: -v * s + functional.threshold(v, s, 9),
    "leaky_relu(-v, s) + elu(-v, 2)": lambda v, w, s: -v * s + functional.elu(-v, 2),
    "norm(v) + norm(v, 1) + normalize(v, 1)": lambda v, w, s: v.norm() + v.sum() + v / v.sum(),
    "layer_norm(v) + rms_norm(v)": lambda v, w, s: (
        functional.layer_norm(v, [4]) + functional.rms_norm(v, [4])
    ),
    "cummax(v) + cummin(w) + sort(v) - flip(w)": lambda v, w, s: (
        v.cummax(0)[0] + w.cummin(0)[0] + v.sort()[0] - w.flip(0)
    ),
    "int(5 * v) + real(2) + weight(s) + weight_value(s)": lambda v, w, s: (
        (5 * v).trunc() + 2 + 2 * s
    ),
    "dropout(v) + alpha_dropout(v, 0.9) + rrelu(-v)": lambda v, w, s: 2 * v + functional.rrelu(-v),
    "swish(v)": lambda v, w, s: functional.silu(v),
    "cross_entropy(v, softmax(w))": lambda v, w, s: functional.cross_entropy(v, w.softmax(0)),
    "cross_entropy(v, argmax(w))": lambda v, w, s: functional.cross_entropy(v, w.argmax()),
    "bce_with_logits(v, w)": lambda v, w, s: functional.binary_cross_entropy_with_logits(v, w),
}
ALONG = """softmax log_softmax softmin glu cumsum cumprod
sum mean prod var std amin amax argmin argmax logsumexp"""
SPELT_OUT = {name for name in FUNCTIONS if any(f"{name}(" in text for text in EXPECTED)}
for name in sorted(FUNCTIONS.keys() - SPELT_OUT - {"parse"} | {"relu", "sum", "logsumexp", "exp"}):
    function = getattr(functional, name, None) or getattr(torch, name)
    axis = [-1] if name in ALONG.split() else []
    EXPECTED[f"{name}(3 * v - 1)"] = lambda v, w, s, f=function, axis=axis: f(3 * v - 1, *axis)


def test_the_front_end_knows_every_builtin():
    assert set(FUNCTIONS) | set(KINDS) == BUILTINS


@pytest.mark.parametrize("text", EXPECTED)
@pytest.mark.slow
def test_a_batch_means_what_each_row_means(text):
    names = {"v": torch.rand(ROWS, WIDTH), "w": torch.rand(ROWS, WIDTH), "s": torch.rand(ROWS)}
    expected = torch.stack(
        [EXPECTED[text](*row) for row in zip(*names.values(), strict=True)]
    ).float()

    def finish(frame, value):
        tensor = frame.tensor(value)
        return tensor if tensor.dim() >= expected.dim() else tensor[:, None].expand(-1, WIDTH)

    run = body(text)
    torch.testing.assert_close(run.batch(names, ROWS, finish), expected, equal_nan=True)
    first = {name: value[:1] for name, value in names.items()}
    torch.testing.assert_close(run.batch(first, 1, finish), expected[:1], equal_nan=True)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("7 / 2", 3.5),
        ("-7 % 2", -1),
        ("1 / 0", math.inf),
        ("2 - 3 - 4", -5),
        ('("a", 1) == ("a", 1) && "1" != 1', True),
        ("false && missing", False),
        ("unit == unit", True),
        ("sum([])", 0),
        ("map([x -> y -> x - y], f -> f(5, 3))", [2]),
    ],
)
def test_plain_values(text, value):
    assert body(text)({}) == value


def test_noise_is_drawn_for_each_row_and_only_in_training():
    run = body("dropout([1, 1, 1, 1, 1, 1, 1, 1])")
    close(run.vectors({}, 50, 8), torch.ones(50, 8))
    assert len(run.train().vectors({}, 50, 8).unique(dim=0)) > 20


@pytest.mark.parametrize(
    ("text", "message", "column"),
    [
        ("1 + missing", "nothing here is called missing", 9),
        ("2 * (v + [1, 2])", "must match", None),
        ("1 + [v][3]", "a list of 1 has no member 3", None),
        ("v[0.5]", "whole number", None),
        ('tanh("a")', "expected numbers, found 'a'", 5),
        ("max([])", "the list is empty", 5),
        ("map(v, 3)", "expected a function", 5),
        ("v.backward()", "no method backward", 7),
        ('linear("l", 3, 2, v)', "takes width 3", 5),
    ],
)
def test_faults_name_their_place(text, message, column):
    with pytest.raises(BodyError, match=message) as error:
        body(text)({"v": torch.ones(4)})
    assert error.value.line == 2
    assert column in (None, error.value.column)


SETTINGS = {
    **dict.fromkeys(["leaky_relu", "elu", "celu", "hardshrink", "softshrink"], (0.3,)),
    "softplus": (2, 1),
    "hardtanh": (-0.2, 0.4),
}


@pytest.mark.parametrize(("name", "settings"), SETTINGS.items())
def test_an_activation_takes_torchs_settings_and_never_changes_its_input(name, settings):
    v, written = torch.linspace(-2, 2, 9), ", ".join(map(str, settings))
    close(body(f"{name}(v)")({"v": v}), getattr(functional, name)(v))
    close(body(f"{name}(v, {written})")({"v": v}), getattr(functional, name)(v, *settings))
    surplus = f"{name} cannot take {len(settings) + 2} arguments"
    with pytest.raises(CompileError, match=surplus):
        body(f"{name}(v, {written}, 1)")
    with pytest.raises(BodyError, match=surplus):
        body(f"v.{name}({written}, 1)")({"v": v})
    assert torch.equal(v, torch.linspace(-2, 2, 9))
