"""Two CPU processes under DistributedDataParallel, with its default options."""

import subprocess
import sys
from datetime import timedelta

import pytest
import torch
from torch import distributed
from torch.nn.parallel import DistributedDataParallel

from logic.errors import KanlogError
from qvr_bridge import list_to_term, load, loads
from tests.qvr_bridge.generators import EXAMPLES
from tests.qvr_bridge.nn.support import case

MELODY = (EXAMPLES / "melody.qvr").read_text()
OPEN = MELODY.replace(', vocab=["do", "re", "mi", "fa", "sol"]', "")
# The second rank's tunes never use Play, nor any word.
TUNES = [list_to_term(notes, "Play", "Rest") for notes in (["do", "re"], [], ["mi"], [])]
GRAPHS = [
    ([("Station", "a"), ("Station", "b"), ("Zone", 1)], [("track", 0, 1), ("lies_in", 0, 2)]),
    ([("Station", "c")], []),
]


class RoundTrip(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, terms):
        with self.model.step(each={"term": terms}) as step:
            pass
        return step.total / len(terms)


def graph_encoder():
    encoder = case("typed_graph").encoders["Learned"]
    encoder(GRAPHS)
    return encoder


JOBS = {
    "melody": (lambda: RoundTrip(load(EXAMPLES / "melody.qvr")), TUNES),
    "open": (lambda: RoundTrip(loads(OPEN, vocabularies={"Note": ["do", "re", "mi"]})), TUNES),
    "graphs": (graph_encoder, GRAPHS),
}


def trained(name, rank=None):
    """The weights after some steps on all the examples, or on one rank's half under DDP."""
    torch.manual_seed(0)
    build, examples = JOBS[name]
    module = build().double()
    run = module if rank is None else DistributedDataParallel(module)
    optimizer = torch.optim.Adam(module.parameters(), 0.01)
    for _ in range(4):
        optimizer.zero_grad()
        run(examples if rank is None else examples[rank::2]).mean().backward()
        optimizer.step()
    return [parameter.detach() for parameter in module.parameters()]


def refusal(before, within):
    """What happens to an encoder that meets some words before it is wrapped, and some after."""
    encoder = loads(OPEN).encoders["Pack"]
    encoder(list_to_term(before, "Play", "Rest"))
    try:
        DistributedDataParallel(encoder)([list_to_term(within, "Play", "Rest")])
    except KanlogError as error:
        return str(error)
    return "no refusal"


def run_rank(rank, folder):
    distributed.init_process_group(
        "gloo", f"file://{folder}/meeting", timedelta(seconds=60), 2, rank
    )
    results = {name: trained(name, rank) for name in JOBS}
    own = [f"word {rank}"]
    results |= {"different": refusal(own, own), "new": refusal(["shared"], own)}
    torch.save(results, f"{folder}/{rank}.pt")
    distributed.destroy_process_group()


@pytest.mark.slow
def test_two_ranks_reach_the_weights_of_one_process_and_never_disagree_on_a_word(
    tmp_path, monkeypatch
):
    if sys.platform == "linux":
        monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    program = "import sys, tests.qvr_bridge.nn.test_distributed as t; "
    program += "t.run_rank(int(sys.argv[1]), sys.argv[2])"
    ranks = [
        subprocess.Popen([sys.executable, "-c", program, rank, tmp_path], cwd=EXAMPLES.parents[1])
        for rank in "01"
    ]
    try:
        assert [rank.wait(120) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    for rank in "01":
        results = torch.load(tmp_path / f"{rank}.pt")
        for name in JOBS:
            torch.testing.assert_close(results[name], trained(name), atol=1e-6, rtol=1e-6)
        assert "to different words" in results["different"]
        assert f'new word "word {rank}" cannot get a row' in results["new"]


def test_a_decoder_has_no_parameters_for_binders_that_its_signature_lacks():
    module = JOBS["melody"][0]()
    module(TUNES).backward()
    assert all(p.grad is not None for p in module.parameters() if p.requires_grad)
