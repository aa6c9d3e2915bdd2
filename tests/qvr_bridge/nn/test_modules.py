"""Models as ordinary torch modules: optimizers, state, copies, devices and checkpoints."""

import copy
import json
import os
import pickle
import random

import pytest
import torch

from logic.errors import KanlogError
from qvr_bridge import list_to_term, load_checkpoint, loads, resolve, save_checkpoint
from qvr_bridge.nn.model import Model
from qvr_bridge.nn.pairs import unused_by
from qvr_bridge.nn.training.trainer import Settings, Trainer
from tests.qvr_bridge.generators import CASES
from tests.qvr_bridge.nn.support import T, case, close, extended, well_formed

MANY = [list_to_term([n, f"w{n}"], "More", "Stop") for n in range(100)]
TIED = """encoder Bind : Text [factory=role_binding, dim=256]
decoder Unbind : Text [inverts=Bind]
    body |-> recursive"""


def test_closed_vocabularies_have_their_rows_at_once():
    table = case("list_autoencoder").encoders["Pack"].embeddings["Note"]
    assert [tuple(block.shape) for block in table.parameters()] == [(5, 32)]


def test_new_words_reach_an_optimizer_made_earlier():
    encoder = case("sequence_modes").encoders["Decay"]
    optimizer = torch.optim.Adam(encoder.parameters(), 0.01)
    for terms in (MANY[:5], MANY):
        optimizer.zero_grad()
        before = torch.cat([encoder(terms[:3]), encoder(terms[3:])])
        before.sum().backward()
        optimizer.step()
        assert (encoder(terms) < before).all()


def test_state_loads_into_a_fresh_module_whatever_words_it_has_met():
    source, target = (case("sequence_modes").encoders["Decay"] for _ in range(2))
    codes = source(MANY[:50])
    target(MANY[::-1])
    for fresh in (target, case("sequence_modes").encoders["Decay"]):
        fresh.load_state_dict(source.state_dict())
        assert torch.equal(fresh(MANY[:50]), codes)
    assert torch.equal(target(MANY[:49:-1]).flip(0), source(MANY[50:]))


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))]
)
def test_copies_compute_with_their_own_weights(duplicate):
    model = extended("seven_sites", "loss own\n -Guess.log_prob(term, Count(term))")
    names = {"term": T("Next(Zero)")}
    model.deductions["Chain"](["x"])
    before, twin = model.losses.evaluate_on("global", env=names), duplicate(model)
    for parameter in model.parameters():
        parameter.data.zero_()
    assert twin.losses.evaluate_on("global", env=names) == before
    assert model.losses.evaluate_on("global", env=names) != before
    with twin.step(**names) as step:
        twin.encoders["Count"](names["term"])
    assert step.fires["per_encoding"] == 1
    assert duplicate(twin.encoders["Count"])(names["term"]).any()


def test_dropout_is_off_in_evaluation_mode():
    model = extended("sequence_modes", "encoder E : Text\n op More(w, rest) |-> dropout(w)")
    encoder = model.encoders["E"]
    assert (encoder(MANY) == 0).any()
    model.eval()
    assert (encoder(MANY) != 0).all()


@pytest.mark.parametrize("name", ["lambda_calculus", "index_sort"])
def test_every_tensor_is_made_on_the_models_device(name):
    signature = {"lambda_calculus": "Calc", "index_sort": "Lets"}[name]
    pairs = f"encoder E : {signature}\ndecoder D : {signature}\n body |-> recursive\n"
    model = extended(name, pairs + TIED.replace("Text", signature))
    terms = well_formed(random.Random(0), model.signatures[signature], 40)
    for encoder, decoder in (("E", "D"), ("Bind", "Unbind")):
        encoder, decoder = model.encoders[encoder], model.decoders[decoder]
        expected = decoder.log_prob(terms, encoder(terms))
        with torch.device("meta"):  # a tensor made with no device cannot meet the model's
            assert torch.equal(decoder.log_prob(terms, encoder(terms)), expected)
            assert len(decoder.sample(encoder(terms))) == len(terms)


def test_mixed_precision_trains():
    model, network = case("lambda_calculus"), case("typed_graph").encoders["Learned"]
    terms = well_formed(random.Random(0), model.signatures["Calc"], 40)
    graph = [("Station", 1), ("Station", 2), ("Zone", 1)], [("track", 0, 1), ("lies_in", 0, 2)]
    totals = []
    for enabled in (False, True):
        with torch.autocast("cpu", enabled=enabled), model.step({"term": terms}) as step:
            totals.append(step.total + network.forward_graph(*graph).sum())
        totals[-1].backward()
    close(*totals, 0.01)


@pytest.mark.slow
def test_training_tells_apart_terms_that_differ_in_one_variable():
    model = extended("lambda_calculus", "encoder E : Calc\ndecoder D : Calc\n body |-> recursive")
    terms = [
        T(f"{binder}{binder}BoundVar({i})))") for binder in ("Fun(Num, ", "Fix(") for i in (0, 1)
    ]
    trainer = Trainer(model, terms, Settings("E", "D", 120, 4, 0.01, 0, 0.0))
    while trainer.step < 120:
        trainer.advance()
    codes = model.encoders["E"](terms)
    assert (model.decoders["D"].log_prob(terms, codes).exp() > 0.9).all()
    assert model.decoders["D"].greedy(codes) == terms


@pytest.mark.parametrize(
    ("more", "unused"),
    [
        ("", ["Attend", "Forward", "Bind", "Unbind"]),
        (
            'loss near [on=encoder(Decay)]\n Unbind.log_prob(term, 0 * param("p", 256))',
            ["Attend", "Forward"],
        ),
        (
            "loss far [on=encoder(Attend)]\n sum(Bind(term))",
            ["Attend", "Forward", "Bind", "Unbind"],
        ),
        ("export Attend", ["Forward", "Bind", "Unbind"]),
    ],
)
def test_a_pair_needs_only_what_its_losses_lead_to(more, unused):
    declarations = resolve(f"{(CASES / 'sequence_modes.qvr').read_text()}\n{TIED}\n{more}")
    assert unused_by(declarations, "Decay", None) == unused
    assert list(Model(declarations, left_out=unused).all_losses.by_name) == ["near"] * (
        "near" in more
    )


def test_every_export_can_be_called_and_the_model_does_not_choose_among_several():
    model, term = extended("list_autoencoder", "export Pack\nexport Pack"), T("Rest")
    close(model(term), model.encoders["Pack"](term))
    model = extended("list_autoencoder", "export Pack\nexport Unpack")
    assert model.exports == {"Pack": model.encoders["Pack"], "Unpack": model.decoders["Unpack"]}
    with pytest.raises(KanlogError, match="several exports: Pack, Unpack"):
        model(term)


def test_deep_terms_keep_a_finite_score_and_gradient_whatever_the_decoders_gain():
    model = extended("list_autoencoder", "decoder D : Melody [depth=400]\n body |-> recursive")
    decoder, term = model.decoders["D"], list_to_term(["do"] * 400, "Play", "Rest")
    decoder.factor["Play"].weight.data *= 5
    codes = torch.randn(32) * torch.tensor([[1.0], [1e4]])
    scores = decoder.log_prob(term, codes)
    scores.sum().backward()
    assert scores.isfinite().all()
    assert decoder.factor["Play"].weight.grad.norm().isfinite()
    close(scores, [decoder.log_prob(term, code).item() for code in codes], 1e-3)


def test_a_checkpoint_keeps_words_ties_and_precision(tmp_path):
    words = ["1", 1, 1.0, True, b"\xff", "\ud800", float("inf")]
    model = extended("sequence_modes", TIED, vocabularies={"Word": words}).double()
    terms = [list_to_term([word], "More", "Stop") for word in words]
    model.encoders["Bind"](MANY)
    save_checkpoint(model, tmp_path)
    loaded = load_checkpoint(tmp_path)
    for name in ("Bind", "Decay"):
        assert torch.equal(loaded.encoders[name](MANY), model.encoders[name](MANY))
    assert loaded.decoders["Unbind"].greedy(loaded.encoders["Bind"](terms)) == terms
    assert sorted(path.suffix for path in tmp_path.glob("[!.]*")) == [".json", ".safetensors"]


@pytest.mark.parametrize("renames", [0, 1])
def test_a_save_cut_short_leaves_the_last_checkpoint_whole(tmp_path, monkeypatch, renames):
    first, second, term = case("list_autoencoder"), case("list_autoencoder"), T("Rest")
    save_checkpoint(first, tmp_path)
    allowed = [os.replace] * renames
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", lambda *paths: allowed.pop()(*paths))
        with pytest.raises(IndexError):
            save_checkpoint(second, tmp_path)
    assert torch.equal(
        load_checkpoint(tmp_path).encoders["Pack"](term), first.encoders["Pack"](term)
    )
    save_checkpoint(second, tmp_path)
    assert len([path for path in tmp_path.iterdir() if path.suffix != ".lock"]) == 2


def test_damaged_checkpoints_are_refused(tmp_path):
    with pytest.raises(KanlogError, match="no checkpoint.json"):
        load_checkpoint(tmp_path)
    save_checkpoint(case("list_autoencoder"), tmp_path)
    path = tmp_path / "checkpoint.json"
    index = json.loads(path.read_text())
    changes = [
        {"format_version": 4},
        {"weights": "gone"},
        {"weights": path.name},
        {"tied": {"a": "b"}},
    ]
    changes.append({"source": index["source"].replace('"do", "re"', '"re", "do"')})
    for text in ["{", "[]", "[" * 10**5, *(json.dumps(index | change) for change in changes)]:
        path.write_text(text)
        with pytest.raises(KanlogError, match="checkpoint.json: .*(newer format|damaged)"):
            load_checkpoint(tmp_path)
    path.write_text(json.dumps(index))
    weights = tmp_path / index["weights"]
    whole = weights.read_bytes()
    for content in (b"", whole[:-1], whole[:-1] + bytes([whole[-1] ^ 1])):
        weights.write_bytes(content)
        with pytest.raises(KanlogError, match="safetensors: this file is damaged"):
            load_checkpoint(tmp_path)
    weights.unlink()
    with pytest.raises(KanlogError, match="safetensors: cannot read"):
        load_checkpoint(tmp_path)


def test_a_checkpoint_keeps_empty_tensors_and_needs_the_callers_layers(tmp_path):
    source = """deduction G : A -> B
        rule same : n(A) |- m(A)
loss size
        sum(mine(x))"""
    model, x = loads(source, layers={"mine": torch.nn.Linear(2, 1)}), {"x": torch.ones(2)}
    save_checkpoint(model, tmp_path)
    loaded = load_checkpoint(tmp_path, layers={"mine": torch.nn.Linear(2, 1)})
    assert loaded.losses.evaluate(x) == model.losses.evaluate(x)
    with pytest.raises(KanlogError, match="do not fit"):
        load_checkpoint(tmp_path, layers={"mine": torch.nn.Linear(3, 1)})


def test_tied_heads_follow_the_rows_of_a_loaded_table():
    source, target = (
        extended("sequence_modes", TIED, vocabularies={"Word": w}) for w in ("abc", "cab")
    )
    target.load_state_dict(source.state_dict())
    term = list_to_term("abc", "More", "Stop")
    assert target.decoders["Unbind"].greedy(target.encoders["Bind"](term)) == term
