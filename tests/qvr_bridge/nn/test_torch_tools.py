"""torch's own tools on our modules, with open vocabularies, which are the hard case."""

import copy
import threading
from functools import partial

import pytest
import torch
from safetensors import torch as safetensors
from torch.optim.optimizer import _global_optimizer_pre_hooks
from torch.optim.swa_utils import AveragedModel
from torch.utils.checkpoint import checkpoint

from logic.errors import KanlogError
from qvr_bridge import list_to_term, load_checkpoint, loads, make_term, rnn_encoder, save_checkpoint
from tests.qvr_bridge.nn.support import case, close

SOURCE = """signature S
    sorts
        E : object [dim=4]
        W : data [dim=4]
    constructors
        Leaf : W -> E
        And : E, E -> E
decoder D : S
encoder C : S
"""


def leaves(words):
    return [make_term("Leaf", word) for word in words]


def encoder():
    return loads(SOURCE).encoders["C"]


def step(module, optimizer, words):
    optimizer.zero_grad()
    module(leaves(words)).square().sum().backward()
    optimizer.step()


def test_new_words_change_no_parameters_identity_and_need_no_hook():
    module = encoder()
    before = dict(module.named_parameters())
    step(module, torch.optim.Adam(module.parameters()), range(1000))
    assert [(n, id(p)) for n, p in module.named_parameters()] == [
        (n, id(p)) for n, p in before.items()
    ]
    assert not _global_optimizer_pre_hooks


def test_nothing_grows_in_evaluation_and_an_unseen_word_keeps_its_vector():
    module = encoder().eval()
    state = copy.deepcopy(module.state_dict())
    codes = module(leaves(range(1000)))
    torch.testing.assert_close(module.state_dict(), state, rtol=0, atol=0)
    assert len(codes.unique(dim=0)) == 1000
    close(module(leaves(range(999, -1, -1))).flip(0), codes)
    close(module.train()(leaves(range(1000))), codes)


@pytest.mark.parametrize("use_buffers", [False, True])
@pytest.mark.parametrize("loaded", [False, True])
def test_an_average_follows_words_that_come_after_it_was_made(use_buffers, loaded):
    module, earlier = encoder(), encoder()
    average = AveragedModel(module, use_buffers=use_buffers).eval()
    if loaded:
        earlier(leaves(range(500, 600)))
        module.load_state_dict(earlier.state_dict())
    optimizer, vectors = torch.optim.Adam(module.parameters(), 0.05), []
    for words in (range(2), range(200), range(300, -1, -1)):
        step(module, optimizer, words)
        average.update_parameters(module)
        vectors.append(module.embeddings["W"].eval()(range(600)).detach())
        module.train()
    close(average.module.embeddings["W"](range(600)), torch.stack(vectors).mean(0))


@pytest.mark.parametrize("weights_first", [False, True])
def test_an_optimizer_resumes_in_either_order(weights_first):
    module, twin = encoder(), encoder()
    optimizer = torch.optim.Adam(module.parameters())
    step(module, optimizer, range(65))
    if weights_first:
        twin.load_state_dict(module.state_dict())
    resumed = torch.optim.Adam(twin.parameters())
    resumed.load_state_dict(copy.deepcopy(optimizer.state_dict()))
    twin.load_state_dict(module.state_dict())
    step(module, optimizer, range(300))
    step(twin, resumed, range(300))
    assert all(map(torch.equal, module.parameters(), twin.parameters()))


def test_words_that_were_encoded_before_follow_their_rows_through_a_load():
    saved, loading = loads(SOURCE).encoders["C"], loads(SOURCE).encoders["C"]
    saved(leaves("abc"))
    loading(leaves("cb"))
    loading.load_state_dict(saved.state_dict())
    close(loading(leaves("abcd")), saved(leaves("abcd")))


def test_a_state_is_all_tensors():
    module, twin = encoder(), encoder()
    codes = module(leaves(range(200)))
    twin.load_state_dict(safetensors.load(safetensors.save(module.state_dict())))
    assert torch.equal(twin(leaves(range(200))), codes)


@pytest.mark.parametrize(("body", "many"), [("x * w + y", False), ("x * w[0] + y", True)])
def test_a_supplied_parameter_is_trained_and_saved(body, many, tmp_path):
    def layers(value):
        parameter = torch.nn.Parameter(torch.full((4,), value))
        return {"w": [parameter] if many else parameter}

    model = loads(f"{SOURCE}    op And(x, y) |-> {body}", layers=layers(2.0))
    term = make_term("And", *leaves("ab"))
    model.encoders["C"](term).sum().backward()
    (supplied,) = model.encoders["C"].rules["And"].parameters()
    assert supplied.grad.any()
    save_checkpoint(model, tmp_path)
    loaded = load_checkpoint(tmp_path, layers=layers(0.0))
    assert torch.equal(loaded.encoders["C"](term), model.encoders["C"](term))


class Outer(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.inner, self.scale = case("lambda_calculus"), torch.nn.Linear(32, 32)

    def forward(self, terms):
        codes = self.scale(self.inner.encoders["Fold"](terms))
        with self.inner.step(each={"term": terms}) as step:
            score = self.inner.decoders["Unfold"].log_prob(terms, codes).sum()
        return step.total - score


@pytest.mark.parametrize("tool", ["compile", "grad"])
@pytest.mark.slow
def test_a_model_that_contains_ours_can_be_transformed(tool):
    model = Outer()
    terms = [
        t for t in model.inner.decoders["Unfold"].sample(torch.randn(200, 32), max_nodes=20) if t
    ]
    parameters = {name: p for name, p in model.named_parameters() if p.requires_grad}
    expected = torch.autograd.grad(model(terms), parameters.values(), materialize_grads=True)
    if tool == "grad":
        run = torch.func.grad(lambda given: torch.func.functional_call(model, given, (terms,)))
        found = list(run(parameters).values())
    else:
        loss = torch.compile(model, backend="aot_eager")(terms)
        found = torch.autograd.grad(loss, parameters.values(), materialize_grads=True)
    torch.testing.assert_close(list(found), list(expected), rtol=1e-3, atol=1e-3)


def test_a_new_word_within_torch_func_is_told_what_to_do():
    module = encoder()
    run = torch.func.grad(lambda p: torch.func.functional_call(module, p, (leaves("a"),)).sum())
    with pytest.raises(KanlogError, match="once beforehand"):
        run(dict(module.named_parameters()))
    module(leaves("a"))
    assert run(dict(module.named_parameters()))["embeddings.[W].blocks.0"].any()


def test_an_encoder_made_in_python_is_saved(tmp_path):
    module, term = rnn_encoder(dim=8), list_to_term(range(100))
    code = module(term)
    save_checkpoint(module, tmp_path)
    with pytest.raises(KanlogError, match="into=module"):
        load_checkpoint(tmp_path)
    assert torch.equal(load_checkpoint(tmp_path, into=rnn_encoder(dim=8))(term), code)


def test_no_interleaving_of_saves_and_loads_meets_a_damaged_checkpoint(tmp_path):
    models = [loads(SOURCE) for _ in range(3)]
    save_checkpoint(models[0], tmp_path)
    threads = [
        threading.Thread(target=lambda m=model: [save_checkpoint(m, tmp_path) for _ in range(15)])
        for model in models
    ]
    for thread in threads:
        thread.start()
    while any(thread.is_alive() for thread in threads):
        load_checkpoint(tmp_path)
    loaded = list(load_checkpoint(tmp_path).parameters())
    assert any(all(map(torch.equal, loaded, model.parameters())) for model in models)
    assert len(list(tmp_path.glob("*.safetensors"))) == 1


SHARING = f"""{SOURCE}
encoder Bind : S [factory=role_binding, dim=64]
decoder Unbind : S [inverts=Bind]
encoder Written : S
    op Leaf(w) |-> linear("both", 4, 4, w) + embed("table", 4, "word")
    op And(x, y) |-> linear("both", 4, 4, x + y) + embed("table", 4, "other")
decoder Heads : S
    structure(v) |-> linear("both", 4, 4, v)
deduction G : A -> B
    rule same : n(A) |- m(A) #[learnable]
"""


def results(model):
    terms = [make_term("And", *leaves("ab")), *leaves("c")]
    pairs = [("C", "D"), ("Bind", "Unbind"), ("Written", "Heads")]
    scores = [model.decoders[d].log_prob(terms, model.encoders[e](terms)) for e, d in pairs]
    return torch.cat([*scores, model.deductions["G"]([(("n", 1), 0.5)]).weights])


@pytest.mark.parametrize("on_meta", [False, True])
def test_safetensors_saves_shared_layers_and_a_model_on_meta_takes_them(on_meta, tmp_path):
    model = loads(SHARING, vocabularies={"W": "abc"}).double()
    expected = results(model)
    safetensors.save_file(model.state_dict(), tmp_path / "weights")
    with torch.device("meta" if on_meta else "cpu"):
        twin = loads(SHARING, vocabularies={"W": "abc"})
    twin.load_state_dict(safetensors.load_file(tmp_path / "weights"), assign=True)
    torch.testing.assert_close(results(twin), expected)


def test_a_module_that_holds_an_inverse_pair_is_saved_and_the_decoder_alone_is_not(tmp_path):
    model = loads(SHARING, vocabularies={"W": "abc"})
    pair = torch.nn.ModuleList([model.encoders["Bind"], model.decoders["Unbind"]])
    assert safetensors.load(safetensors.save(pair.state_dict())).keys() == pair.state_dict().keys()
    with pytest.raises(KanlogError, match="holds both"):
        save_checkpoint(pair[1], tmp_path)


def attached_gradient(call, backward_within_step):
    torch.manual_seed(0)
    model = loads(f"{SOURCE}loss size [on=encoder(C)]\n    sum(square(code))")
    scale = torch.ones(1, requires_grad=True)
    with model.step() as step:
        codes = call(lambda factor: factor * model.encoders["C"](leaves("ab")).exp(), scale)
        if backward_within_step:
            (step.total + codes.sum()).backward()
    if not backward_within_step:
        (step.total + codes.sum()).backward()
    assert step.fires == {"size": 2}
    return [p.grad for p in model.encoders["C"].rules["Leaf"].parameters()]


@pytest.mark.parametrize("within_step", [False, True])
def test_an_attached_loss_has_its_gradient_under_checkpointing_or_is_refused(within_step):
    torch.testing.assert_close(
        attached_gradient(partial(checkpoint, use_reentrant=False), within_step),
        attached_gradient(lambda function, scale: function(scale), within_step),
    )
    with pytest.raises(KanlogError, match="size would get no gradient"):
        attached_gradient(partial(checkpoint, use_reentrant=True), within_step)
