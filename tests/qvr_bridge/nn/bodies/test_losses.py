import math

import pytest
import torch
from torch.distributions import Normal
from torch.nn import functional

from logic.errors import KanlogError
from qvr_bridge import BodyError, CompileError, loads
from tests.qvr_bridge.nn.support import T, case, close, extended

NUMBERS = [T("Zero"), T("Next(Zero)"), T("Next(Next(Zero))")]


def test_all_seven_sites_fire():
    model = case("seven_sites")
    with model.step() as step:
        model.decoders["Guess"](model.encoders["Count"](NUMBERS[1]))
        model.programs["Noise"]()
        model.deductions["Chain"](["x", "x", "x"])
    model.encoders["Count"](NUMBERS)  # outside the step
    assert step.total == 1411111
    assert step.fires["per_firing"] == 4


def test_a_batch_fires_once_for_each_term_and_only_in_its_own_model():
    model, other = case("seven_sites"), case("seven_sites")
    with model.step() as step, other.step() as quiet:
        codes = model.encoders["Count"](NUMBERS)
        model.decoders["Guess"].log_prob(NUMBERS, codes)
        model.decoders["Guess"].greedy(codes[:2])
    assert (step.total, quiet.total) == (53001, 1)


def test_direct_evaluation():
    losses = case("seven_sites").losses
    assert losses.evaluate() == 1111111
    assert losses.evaluate_on("rule", "glue", {}, "Chain") == 100000
    assert losses.evaluate_on("encoder", "SpanCode") == 0
    assert [loss.name for loss in losses.by_attachment("chart", "Chain")] == ["per_chart"]
    assert case("factories").losses is None


@pytest.mark.parametrize("site", ["encoder(Count)", "decoder(Guess)"])
@pytest.mark.parametrize(
    "body",
    [
        "-Guess(Count(term)).log_prob(term)",
        "-Guess.log_prob(term, Count(term))",
        "-Guess(code).log_prob(term)",
    ],
)
def test_reconstruction_losses_do_not_fire_themselves(site, body):
    model = extended("seven_sites", f"loss own [weight=beta * 2, on={site}]\n {body}")
    with model.step(beta=0.25, term="shadowed") as step:
        scores = model.decoders["Guess"].log_prob(NUMBERS, model.encoders["Count"](NUMBERS))
    close(step.parts["own"], -scores.sum() / 2)
    assert step.fires["own"] == step.fires["per_encoding"] == 3
    assert step.total.requires_grad


def test_the_four_canonical_bodies():
    model = extended(
        "seven_sites",
        """loss reconstruction [on=encoder(Count)]
            -Guess(Count(input)).log_prob(input)
loss consistency
            cross_entropy(p, q)
loss parsing [on=deduction(Chain)]
            -chart.goal_weight()
loss supervised
            bce_with_logits(pred, target)""",
    )
    p, q = torch.randn(3), torch.rand(3).softmax(0)
    with model.step(p=p, q=q, target=torch.ones(4)) as step:
        code = model.encoders["Count"](NUMBERS[2])
        step.bind(pred=code)
        model.deductions["Chain"](["x"] * 4)
    close(step.parts["reconstruction"], -model.decoders["Guess"].log_prob(NUMBERS[2], code))
    close(step.parts["consistency"], functional.cross_entropy(p, q))
    close(step.parts["parsing"], -math.log(5))
    close(step.parts["supervised"], -functional.logsigmoid(code).mean())
    assert step.fires["parsing"] == step.fires["per_chart"] == 1


def test_global_losses_fire_for_each_example_as_they_would_alone():
    model = case("lambda_calculus")
    terms = [T("Fix(BoundVar(0))"), T('Builtin("zero")')]
    with model.step(each={"term": terms}) as step:
        pass
    close(step.total, sum(model.losses.evaluate({"term": term}) for term in terms))
    assert step.fires == {"nll": 2}


def test_a_loss_is_one_number_for_each_fire():
    with pytest.raises(BodyError, match="one number for each fire"):
        case("lambda_calculus").losses.evaluate({"term": [T("Fix(BoundVar(0))")] * 2})
    model = extended("seven_sites", "loss own\n -mean(Guess.log_prob(terms, Count(terms)))")
    scores = model.decoders["Guess"].log_prob(NUMBERS, model.encoders["Count"](NUMBERS))
    close(model.losses.evaluate_on("global", env={"terms": NUMBERS}), 1 - scores.mean())


def test_rule_and_chart_losses_in_the_brace_form():
    model = case("brace_deduction")
    assert model.deductions["Clause"](["kim", "sings"]).attached_loss == 4
    term = T('More("a", Stop)')
    with model.step(beta=20, term=term) as step:
        assert model.deductions["Clause"](["kim", "sings"]).attached_loss == 4
    assert step.fires == {"effort": 1, "coverage": 1, "small_codes": 1}
    close(step.parts["small_codes"], 2 * model.encoders["Decay"](term).square().sum())


@pytest.mark.parametrize(
    ("body", "total"),
    [
        ("J - I", 2 + 2 + 3 + 3),
        ("exp(weight) + antecedents[0][1]", 1 + 1 + 2 + 2),
        ('conclusion[2] == 3 && rule == "glue" && deduction == "Chain"', 3),
    ],
)
def test_a_rule_loss_sees_its_firing(body, total):
    model = extended("seven_sites", f"loss own [on=rule(glue, Chain)]\n {body}")
    with model.step() as step:
        model.deductions["Chain"](["x"] * 3)
    close(step.parts["own"], total)


@pytest.mark.parametrize("text", ["loss own [on=encoder(Cuont)]\n 1", "loss per_step\n 1"])
def test_unknown_targets_and_repeated_names_do_not_compile(text):
    with pytest.raises(CompileError):
        extended("seven_sites", text)


REGRESSION = """program Fit(x) : Line -> Line
    sample slope <- Normal(loc=param("centre", 1), scale=1)
    let mean_y = slope * x
    observe y <- Normal(loc=mean_y, scale=0.5)
    score prior = -square(slope)
    return (mean_y, Guess(Count(example)).sample())
loss evidence [on=program(Fit)]
    -log_joint + 0 * sum(x + slope + result[0])
"""


def test_an_observation_is_never_drawn():
    program = extended("seven_sites", REGRESSION, layers={"example": T("Zero")}).programs["Fit"]
    with pytest.raises(KanlogError, match="Fit needs a value for y"):
        program(torch.ones(2), y=None)


def test_a_program_records_its_trace_and_sees_other_declarations():
    model = extended("seven_sites", REGRESSION, layers={"example": T("Zero")})
    x, y = torch.tensor([1.0, 2.0]), torch.tensor([0.5, 0.0])
    with model.step() as step:
        trace = model.programs["Fit"].trace(x, y=y)
    (centre,), slope = model.programs["Fit"].parameters(), trace["slope"]
    expected = (
        Normal(centre, 1).log_prob(slope) + Normal(slope * x, 0.5).log_prob(y).sum() - slope**2
    )
    close(step.parts["evidence"], -expected[0])
    assert trace["result"][1].op in ("Zero", "Next")
    assert step.fires["per_decoding"] == 1
    step.total.backward()
    assert centre.grad.any()
    close(model.programs["Fit"](x=x, y=y, slope=3)[0], 3 * x)
    assert model().shape == ()  # the export


def test_program_faults():
    fit = extended("seven_sites", REGRESSION, layers={"example": T("Zero")}).programs["Fit"]
    with pytest.raises(KanlogError, match="needs a value for y"):
        fit(1.0)
    with pytest.raises(KanlogError, match="no further input or draw z"):
        fit(1.0, y=1.0, z=1.0)
    program = "object R : Real 1\nprogram P : R -> R\n sample z <- {}\n return z"
    for draw, message in {"Normel(loc=0)": "did you mean Normal", "Normal(loc=0)": "scale"}.items():
        with pytest.raises(CompileError, match=message):
            loads(program.format(draw))
    with pytest.raises(BodyError, match="scale"):
        loads(program.format("Normal(loc=0, scale=-1)")).programs["P"]()


LABELS = torch.tensor([1.0, 20.0, 300.0])


@pytest.mark.parametrize("labels", [LABELS, LABELS.numpy(), LABELS.tolist()])
@pytest.mark.parametrize("size", [1, 2, 3])
def test_each_example_has_its_own_names_at_every_site(labels, size):
    sites = {
        "encoder(Count)": "code[0]",
        "decoder(Guess)": "code[0]",
        "program(Noise)": "1",
        "deduction(Chain)": "length(input)",
        "chart(Chain)": "exp(chart.goal_weight())",
        "rule(glue, Chain)": "1",
    }
    text = "".join(f"loss l{n} [on={s}]\n y * {b}\n" for n, (s, b) in enumerate(sites.items()))
    model = extended("seven_sites", text)
    with model.step(each={"y": labels}) as step:
        codes = torch.cat(
            [model.encoders["Count"](NUMBERS[n : n + size]) for n in range(0, 3, size)]
        )
        model.decoders["Guess"].greedy(codes)
        for length in (1, 2, 3):
            model.programs["Noise"]()
            model.deductions["Chain"](["x"] * length)
    weighted = (LABELS @ codes[:, 0]).item()
    totals = [weighted, weighted, 321, 941, 621, 20 + 4 * 300]
    close(torch.stack([step.parts[f"l{n}"] for n in range(6)]), totals, 1e-4)


@pytest.mark.slow
def test_a_site_loss_learns_each_examples_label():
    model = extended("seven_sites", "loss own [on=encoder(Count)]\n bce_with_logits(code[0], y)")
    encoder, labels = model.encoders["Count"], torch.tensor([1.0, 0, 1])
    optimizer = torch.optim.Adam(model.parameters(), 0.05)
    for _ in range(200):
        with model.step(each={"y": labels}) as step:
            encoder(NUMBERS)
        optimizer.zero_grad()
        step.total.backward()
        optimizer.step()
    close(encoder(NUMBERS)[:, 0].sigmoid(), labels, 0.05)


@pytest.mark.parametrize("terms", [NUMBERS[:2], NUMBERS * 2])
def test_a_call_for_other_examples_than_the_steps_is_refused(terms):
    model = extended("seven_sites", "loss own [on=encoder(Count)]\n y")
    with pytest.raises(KanlogError, match="y has 3 values"), model.step(each={"y": LABELS}):
        model.encoders["Count"](terms)


@pytest.mark.parametrize(
    ("body", "y"),
    [
        ("bce_with_logits(code[0], y)", torch.ones(3)),
        ("mean(square(code[0] - 2 * y))", [1, 0, 1]),
        ("mean(mean(square(code - y)))", torch.ones(3, 4)),
        ("cross_entropy([code[0], code[1], code[2]], y)", torch.tensor([0, 1, 1])),
    ],
)
def test_a_batch_of_labels_is_not_spread_over_every_example(body, y):
    model = extended("seven_sites", f"loss own [on=encoder(Count)]\n {body}")
    with pytest.raises(BodyError, match="each="), model.step(y=y):
        model.encoders["Count"](NUMBERS)
    with model.step() as step:
        step.bind(each={"y": y})
        model.encoders["Count"](NUMBERS)
    assert step.fires["own"] == 3


def test_a_shared_vector_as_wide_as_the_batch_is_no_accident():
    model = extended("seven_sites", "loss own [on=encoder(Count)]\n sum(square(code - centre))")
    with model.step(centre=torch.ones(4)) as step:
        codes = model.encoders["Count"]([*NUMBERS, NUMBERS[0]])
    close(step.parts["own"], (codes - 1).square().sum())


def test_a_class_in_a_list_of_one_is_no_distribution():
    body = "cross_entropy([code[0], code[1], code[2]], y)"
    model = extended("seven_sites", f"loss own [on=encoder(Count)]\n {body}")
    with pytest.raises(BodyError, match="give a class"), model.step() as step:
        step.bind(each={"y": torch.tensor([[0], [2], [1]])})
        model.encoders["Count"](NUMBERS)
