"""Decoders that attend to a source and copy from it, and callers' own heads."""

import math

import pytest
import torch
from torch import nn

from logic.errors import KanlogError
from qvr_bridge import CompileError, Decoder, list_to_term, loads, term_to_list
from qvr_bridge.checking.enumeration import enumerate_terms
from tests.qvr_bridge.nn.support import (
    T,
    assert_is_the_sampled_distribution,
    assert_same_gradients,
    close,
)

SOURCE = """signature S
    sorts
        E : object [dim=8]
        Name : data [dim=8]
        Unit : data [dim=8, vocab=["m", "km"]]
    constructors
        Stop : -> E
        Say : Name, E -> E
        Measure : Unit -> E
    binders
        For : binds (name : Name) in (body : E) -> E
decoder D : S [depth=2, memory=5]
"""
WORDS = [["new", "km", "new", None], ["a", "masked"], ["other", "m", "a", 7]]
MASK = torch.tensor([[1, 1, 1, 1], [1, 0, 0, 0], [1, 1, 1, 1]]).bool()


def decoder(heads=""):
    return loads(SOURCE + heads, vocabularies={"Name": ["a"]}).double().decoders["D"]


def sources(rows=slice(None)):
    memory = torch.randn(3, 4, 5, generator=torch.Generator().manual_seed(1)).double()
    memory[~MASK] = math.nan
    return {"memory": 3 * memory[rows], "mask": MASK[rows], "words": WORDS[rows]}


def terms_with(parser, names):
    return list(enumerate_terms(parser.signature.with_vocabularies({"Name": names}), 2))


@pytest.mark.parametrize("heads", ["", "    factor[Say](v) |-> [v, -v]"])
def test_scores_samples_and_beams_agree_on_one_distribution(heads):
    parser, code, first = decoder(heads), torch.randn(8).double(), sources(slice(1))
    terms = terms_with(parser, ["a", "new", "km"])
    assert_is_the_sampled_distribution(parser, terms, code, **first)
    scores = dict(zip(terms, parser.log_prob(terms, code, **first).tolist(), strict=True))
    assert dict(parser.beam(code, len(terms) + 1, **first)) == pytest.approx(scores)


def test_each_term_of_a_batch_sees_only_its_own_source():
    parser, codes = decoder(), torch.randn(3, 8).double().requires_grad_()
    terms = [T('Say("new", Say("km", Stop))'), T('Say("a", Measure("m"))'), T("Say(7, For(Stop))")]
    together = parser.log_prob(terms, codes, **sources())
    apart = [parser.log_prob(terms[n], codes[n], **sources(slice(n, n + 1))) for n in range(3)]
    close(together, torch.stack(apart))
    assert_same_gradients(together, torch.stack(apart), [codes, *parser.parameters()])
    for search in (parser.greedy, lambda codes, **source: parser.beam(codes, 3, **source)):
        alone = [search(codes[n], **sources(slice(n, n + 1))) for n in range(3)]
        for own, batched in zip(alone, search(codes, **sources()), strict=True):
            assert own == batched or dict(own) == pytest.approx(dict(batched))
    assert parser.reconstructs(parser.greedy(codes, **sources()), codes, **sources()).all()


def test_a_word_is_the_sum_of_its_ways_and_only_what_is_on_offer_is_copied():
    parser, codes = decoder("    primitive(v) |-> 0"), torch.zeros(3, 8)
    for pointer in parser.copy.parameters():
        pointer.data.zero_()

    def chances(word, sort):
        return parser.log_prob(word, codes, sort=sort, **sources()).exp()

    close(chances("new", "Name"), [2 / 4, 0, 0])
    close(chances("a", "Name"), [1 / 4, 1, 2 / 5])
    close(chances("masked", "Name"), [0, 0, 0])
    close(chances("km", "Unit"), [2 / 3, 1 / 2, 1 / 3])
    unmarked = {"memory": sources()["memory"], "mask": MASK}
    close(parser.log_prob("new", codes, sort="Name", **unmarked).exp(), [0, 0, 0])


def test_rules_judge_each_source_apart(tmp_path):
    (tmp_path / "r.lp").write_text('violation(N, long) :- term(_, N), not op(N, "Say").')
    parser, codes = decoder(), torch.randn(3, 8).double()
    terms = parser.sample(codes, rules=tmp_path / "r.lp", **sources())
    assert {term.op for term in terms} == {"Say"}
    assert parser.log_prob(terms, codes, **sources()).isfinite().all()


def test_training_learns_to_copy_names_that_it_never_saw():
    parser = loads(SOURCE.replace("dim=8", "dim=16"), vocabularies={"Name": ["a"]}).decoders["D"]
    optimizer, code = torch.optim.Adam(parser.parameters(), 0.03), torch.zeros(16)
    source = {"memory": 3 * torch.eye(5)[None, :3]}
    for step in range(40):
        words = [f"{step}.{position}" for position in range(3)]
        optimizer.zero_grad()
        term = list_to_term([words[2], words[0]], "Say", "Stop")
        (-parser.log_prob(term, code, words=[words], **source)).backward()
        optimizer.step()
    assert term_to_list(parser.greedy(code, words=[["x", "y", "z"]], **source)) == ["z", "x"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"memory": None}, "was given none"),
        ({"memory": torch.zeros(3, 4, 6)}, r"\(batch, length, 5\), not \(3, 4, 6\)"),
        ({"memory": torch.zeros(2, 4, 5)}, "3 codes, and the memory has 2"),
        ({"mask": MASK.long()}, "Boolean"),
        ({"mask": ~MASK}, "source 0 has no position"),
        ({"words": ["a b", "c", "d"]}, "a list of words for each"),
        ({"words": torch.ones(3, 4)}, "a list of words for each"),
        ({"words": [["w"] * 5] * 3}, "5 words, and the memory has 4"),
    ],
)
def test_a_bad_source_is_refused(changes, message):
    with pytest.raises(KanlogError, match=message):
        decoder().greedy(torch.zeros(3, 8), **sources() | changes)


def test_a_memory_must_be_declared_with_one_width():
    plain = loads(SOURCE.replace(", memory=5", ""), vocabularies={"Name": ["a"]}).decoders["D"]
    with pytest.raises(KanlogError, match="does not attend"):
        plain.greedy(torch.zeros(3, 8), **sources())
    with pytest.raises(CompileError, match="one width"):
        decoder("    dim Name = 3")
    assert loads(SOURCE + "decoder B over S memory 7 depth 3").decoders["B"].memory_width == 7


class MeanOfSource(nn.Module):
    def forward(self, vectors, memory, mask):
        return vectors + (memory.sum((1, 2)) / mask.sum(1))[:, None, None]


def test_callers_give_their_own_heads():
    signature, head = decoder().signature, nn.Linear(8, 2)
    options = {"vocabularies": {"Name": ["a"]}, "primitive": {"Unit": head}}
    own = Decoder(signature, memory=5, attention=MeanOfSource(), **options)
    code, memory = torch.randn(8), torch.randn(1, 4, 5)
    expected = head(code + memory.sum() / 4).log_softmax(0)
    close(own.log_prob(["m", "km"], code, sort="Unit", memory=memory), expected)
    with pytest.raises(KanlogError, match="the structure of E must give 5 numbers"):
        Decoder(signature, structure={"E": head}, **options).greedy(code)
    with pytest.raises(KanlogError, match="did you mean Say"):
        Decoder(signature, factor={"Sayy": head})
