import numpy as np
import pytest
import torch
from torch.nn import functional

from logic.errors import KanlogError
from qvr_bridge import (
    CompileError,
    Encoder,
    Model,
    ar_decoder,
    bow_encoder,
    list_to_term,
    load_checkpoint,
    loads,
    register_factory,
    resolve,
    save_checkpoint,
    seq_signature,
    term_to_list,
    tree_decoder,
    tree_lstm_encoder,
)
from qvr_bridge.nn import factories
from qvr_bridge.resolver.encoders import FACTORY_OPTIONS
from tests.qvr_bridge.nn.equations import network
from tests.qvr_bridge.nn.support import T, case, close, extended, random_codec, well_formed


def test_the_front_end_knows_every_shipped_factory():
    assert set(FACTORY_OPTIONS) == set(factories.FACTORIES)


@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("Gated", lambda cell, head, tail: cell(head, tail)),
        ("Bag", lambda _, head, tail: head + tail),
        (
            "Mixed",
            lambda m, h, t: m.output(functional.gelu(m.hidden(torch.cat([m.head(h), m.tail(t)])))),
        ),
    ],
)
def test_list_factories(name, step):
    encoder = case("factories").encoders[name]
    a, b = encoder.embeddings["A"](["a", "b"])
    cell = encoder.rules["Cons"].module
    close(encoder(list_to_term("ab")), step(cell, a, step(cell, b, torch.zeros(12))))


def test_tree_factory():
    encoder = case("factories").encoders["Branching"]
    left, right = encoder.rules["Leaf"].module(encoder.embeddings["L"]([1, 2]))
    node = encoder.rules["Node"].module
    joined = torch.cat([node.label(encoder.embeddings["B"](["+"])[0]), left, right])
    gate = network(node.gate, joined).sigmoid()
    expected = gate * network(node.candidate, joined).tanh() + (1 - gate) * (left + right) / 2
    close(encoder(T('Node("+", Leaf(1), Leaf(2))')), expected)


def test_factories_match_by_shape_and_keep_declared_widths():
    term = T('Play("do", Rest)')
    for options, width in {"]": 32, ", dim=5]": 5, "]\n dim Tune = 9": 9}.items():
        model = extended("list_autoencoder", f"encoder E : Melody [factory=rnn_encoder{options}")
        assert model.encoders["E"](term).shape == (width,)


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ("encoder E : Melody [factory=rnn]", "unknown factory"),
        ("encoder E : Melody [factory=tree_lstm_encoder]", "wrong shape"),
        ("encoder E : Melody [factory=gnn_encoder]", "no vertex kinds"),
        ("encoder E : Melody [factory=bow_encoder, size=3]", "size"),
        ("encoder E : Melody [factory=bow_encoder]\n dim Note = 3", "width 3"),
        ("encoder E : Melody [factory=role_binding]\n dim Note = 3", "one width"),
        ("encoder E : Melody [factory=rnn_encoder, dim=5]\n dim Note = 3", "would be ignored"),
        (
            "encoder E : Melody [factory=role_binding]\n"
            "decoder D : Melody [inverts=E]\n dim Tune = 3",
            "`dim Tune = 3` would be ignored, since `D` gives `Tune` the width 32",
        ),
        ("decoder D : Melody [inverts=Pack]\n body |-> recursive", "cannot be inverted"),
        ("encoder E : Melody\n op Rest |-> tanh(1, 2)", "cannot take 2"),
        ("encoder E : Melody\n op Rest |-> tahn(1)", "did you mean tan"),
        ('encoder E : Melody\n op Rest |-> param("p", 0)', 'param\\("name", WIDTH\\)'),
        ('encoder E : Melody\n op Rest |-> param("p", 32) + param("p", 1)', "already param"),
    ],
)
def test_faults_are_compile_errors_with_a_position(declaration, message):
    with pytest.raises(CompileError, match=message) as error:
        extended("list_autoencoder", declaration)
    assert error.value.line >= 18


def test_a_dim_line_leaves_the_other_widths_as_declared():
    model = extended("list_autoencoder", "encoder E : Melody [factory=rnn_encoder]\n dim Note = 3")
    assert model.encoders["E"].widths == {"Tune": 32, "Note": 3}


def test_a_checkpoint_with_an_ignored_dim_line_still_loads(tmp_path):
    overruled = "\nencoder E : Melody [factory=rnn_encoder, dim=5]\n dim Note = 3"
    save_checkpoint(Model(resolve(case("list_autoencoder").source + overruled)), tmp_path)
    assert load_checkpoint(tmp_path).encoders["E"].widths == {"Tune": 5, "Note": 5}


@pytest.mark.parametrize(
    ("label", "vocabularies"), [("B", {"B": ("+",), "L": (1, 2)}), ("L", {"L": (1, 2, "+")})]
)
def test_a_tree_decoder_finds_leaves_and_labels_in_any_order(label, vocabularies):
    signature = loads(f"""signature S {{
        sorts {{ Tree : object, B : data, L : data }}
        constructors {{ Node : {label}, Tree, Tree -> Tree, Leaf : L -> Tree }}
    }}""").signatures["S"]
    assert tree_decoder(signature, 4, [1, 2], ["+"]).vocabularies == vocabularies


@pytest.mark.parametrize(
    ("leaf", "given", "vocabularies"),
    [
        ("", {"label_vocab": ["+"]}, {"B": ("+",)}),
        ("", {"leaf_vocab": [1], "label_vocab": ["+"]}, {"B": ("+",)}),
        ("", {"leaf_vocab": ["+"]}, {"B": ("+",)}),
        ("L, L", {"leaf_vocab": [1], "label_vocab": ["+"]}, {"B": ("+",), "L": (1,)}),
    ],
)
def test_a_tree_decoder_finds_the_labels_whatever_the_leaves_hold(leaf, given, vocabularies):
    signature = loads(f"""signature S {{
        sorts {{ Tree : object, B : data, L : data }}
        constructors {{ Node : B, Tree, Tree -> Tree, Leaf : {leaf} -> Tree }}
    }}""").signatures["S"]
    assert tree_decoder(signature, 4, **given).vocabularies == vocabularies


@pytest.mark.parametrize(
    "words", [np.arange(2), np.array([0.5, 1.5], np.float32), torch.arange(2)], ids=str
)
def test_a_vocabulary_from_an_array_is_saved(words, tmp_path):
    source = """
        signature S { sorts { T : object dim 4, W : data dim 4 } constructors { Leaf : W -> T } }
        decoder D over S { }
    """
    model = loads(source, vocabularies={"W": words})
    save_checkpoint(model, tmp_path)
    saved, term = load_checkpoint(tmp_path), T(f"Leaf({words[1].item()})")
    assert saved.vocabularies == {"W": words.tolist()}
    code = torch.ones(4)
    close(saved.decoders["D"].log_prob(term, code), model.decoders["D"].log_prob(term, code))


def test_no_term_is_within_zero_nodes():
    decoder, code = ar_decoder(dim=4, vocab=["a"], depth=2), torch.zeros(4)
    assert decoder.greedy(code, max_nodes=0) is None
    assert decoder.beam(code, 2, max_nodes=0) == []


def test_users_add_factories(monkeypatch):
    monkeypatch.setitem(factories.FACTORIES, "scaled", None)

    class Scaled(torch.nn.Module):
        def __init__(self, factor):
            super().__init__()
            self.factor = factor

        def forward(self, head, tail):
            return self.factor * head

    @register_factory("scaled")
    def scaled(signature, factor=1):
        return Encoder(signature, rules={"Play": Scaled(factor)})

    encoder = extended(
        "list_autoencoder", "encoder E : Melody [factory=scaled, factor=3]"
    ).encoders["E"]
    close(encoder(T('Play("re", Rest)')), 3 * encoder.embeddings["Note"](["re"])[0])
    with pytest.raises(CompileError, match="facter"):
        extended("list_autoencoder", "encoder E : Melody [factory=scaled, facter=3]")


def test_a_users_rule_of_the_wrong_width_is_refused():
    encoder = Encoder(seq_signature(dim=4), rules={"Cons": torch.nn.Bilinear(4, 4, 3)})
    with pytest.raises(KanlogError, match="Cons must give width 4"):
        encoder(list_to_term("a"))


def test_shapes_without_a_file():
    signature, term = seq_signature(dim=6), list_to_term(["a", 2])
    assert term_to_list(term) == ["a", 2]
    assert (
        ar_decoder(signature, 6, ["a", 2]).log_prob(term, bow_encoder(signature)(term)).isfinite()
    )
    tree = T('Node("+", Leaf(1), Leaf(2))')
    decoder = tree_decoder(dim=6, leaf_vocab=[1, 2], label_vocab=["+"])
    assert decoder.log_prob(tree, tree_lstm_encoder(dim=6)(tree)).isfinite()


BINDING = """
encoder E : S [factory=role_binding, dim=2048]
decoder D : S [depth=4, inverts=E]
 body |-> recursive"""


@pytest.mark.parametrize("seed", range(15))
def test_role_binding_reconstructs_without_training(seed):
    model, rng = random_codec(seed, 4, BINDING)
    encoder, decoder = model.encoders["E"], model.decoders["D"]
    terms = well_formed(rng, encoder.signature, 60)
    possible = decoder.log_prob(terms, torch.zeros(2048)).isfinite()
    terms = [term for term, can in zip(terms, possible, strict=True) if can]
    assert terms
    assert decoder.greedy(encoder(terms)) == terms


def test_role_binding_is_a_tag_plus_signed_permutations_and_ties_its_decoder():
    model = extended("list_autoencoder", BINDING.replace(": S", ": Melody"))
    encoder, decoder = model.encoders["E"], model.decoders["D"]
    play, rest = encoder.tags(["Play", "Rest"])
    roles, note = encoder.rules["Play"].roles, encoder.embeddings["Note"](["mi"])[0]
    assert roles.order.sort().values.tolist() == [list(range(2048))] * 2
    assert set(roles.sign.flatten().tolist()) == {-1, 1}
    expected = play + roles.sign[0] * note[roles.order[0]] + roles.sign[1] * rest[roles.order[1]]
    close(encoder(T('Play("mi", Rest)')), expected)
    assert not list(decoder.parameters())
