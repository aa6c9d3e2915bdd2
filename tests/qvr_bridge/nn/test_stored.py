"""Checkpoints that earlier releases wrote. Each `results.jsonl` is what d3e37a4 makes of them."""

import json
from pathlib import Path

import pytest
import torch

from qvr_bridge import load_checkpoint, loads, save_checkpoint
from tests.qvr_bridge.nn.support import T, close

HERE = Path(__file__).parent


def assert_gives_the_stored_results(model, folder):
    for line in (folder / "results.jsonl").read_text().splitlines():
        stored = json.loads(line)
        term, decoder = T(stored["term"]), model.decoders[stored["decoder"]]
        code = model.encoders[stored["encoder"]](term)
        close(code, stored["code"], 1e-4)
        close(decoder.log_prob(term, code), stored["score"], 1e-3)
        assert str(decoder.greedy(code)) == stored["greedy"]
        assert str(decoder.sample(code, seed=0, temperature=20)) == stored["sample"]


@pytest.mark.parametrize("name", ["format_1", "format_2"])
def test_the_codes_and_terms_are_the_same_and_stay_so_when_saved_again(name, tmp_path):
    model = load_checkpoint(HERE / name)
    assert_gives_the_stored_results(model, HERE / name)
    save_checkpoint(model, tmp_path)
    assert_gives_the_stored_results(load_checkpoint(tmp_path), HERE / name)


def test_an_old_checkpoint_loads_into_a_model_of_today():
    index = json.loads((HERE / "format_2" / "checkpoint.json").read_text())
    model = loads(index["source"], vocabularies=index["vocabularies"])
    assert_gives_the_stored_results(
        load_checkpoint(HERE / "format_2", into=model), HERE / "format_2"
    )
    assert all(parameter.requires_grad for parameter in model.parameters())


def test_an_old_decoder_still_gives_no_variable_of_a_data_sort():
    model, term = load_checkpoint(HERE / "format_2"), T("For(Say(BoundVar(0)))")
    assert model.decoders["Write"].log_prob(term, model.encoders["Read"](term)) == -torch.inf


def test_format_1_gives_the_scores_of_its_own_release():
    model = load_checkpoint(HERE / "format_1")
    for encoder, decoder, term, score in json.loads((HERE / "format_1/scores.json").read_text()):
        with torch.no_grad():
            code = model.encoders[encoder](T(term))
            close(model.decoders[decoder].log_prob(T(term), code), score, 1e-4)
