import itertools

import pytest
import torch

from qvr_bridge import loads, make_term
from tests.qvr_bridge.nn.support import close

SOURCE = """signature S
    sorts
        Clause : object [dim=32]
        Word : data [dim=32]
    constructors
        Acts : Word, Word -> Clause
encoder E : S
decoder D : S
"""


def test_a_default_pair_gives_back_words_in_places_where_training_never_showed_them():
    words = [f"w{n}" for n in range(60)]
    model = loads(SOURCE, vocabularies={"Word": words})
    encoder, decoder = model.encoders["E"], model.decoders["D"]
    training = [make_term("Acts", *pair) for pair in itertools.product(words[:20], words[20:40])]
    optimizer = torch.optim.Adam(model.parameters(), 0.005)
    for _ in range(60):
        optimizer.zero_grad()
        (-decoder.log_prob(training, encoder(training)).mean()).backward()
        optimizer.step()
    test = [make_term("Acts", *pair) for pair in itertools.product(words[20:], words[:20])]
    assert decoder.reconstructs(test, encoder(test)).float().mean() > 0.95


@pytest.mark.parametrize("count", [1, 2, 5, 700])
def test_words_start_at_one_length_and_well_apart(count):
    words = list(range(count))
    vectors = loads(SOURCE, vocabularies={"Word": words}).encoders["E"].embeddings["Word"](words)
    cosines = vectors @ vectors.T / 32
    close(cosines.diagonal(), torch.ones(count))
    assert (cosines - torch.eye(count)).max() < 0.65
