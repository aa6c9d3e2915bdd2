import random

import numpy as np
import pytest
import torch
from torch.nn.utils import prune

from logic.errors import KanlogError
from qvr_bridge import BodyError, GraphArrays, IllFormedError, gnn_encoder, graph_signature, loads
from qvr_bridge.nn.encoder import graph
from tests.qvr_bridge.nn import equations
from tests.qvr_bridge.nn.support import assert_same_gradients, case, close, extended

MIXED = graph_signature(
    "G",
    {"A": 3, "B": 5},
    {"aa": ("A", "A", False, 4), "ab": ("A", "B", False), "ba": ("B", "A", True, 2)},
)


def random_graph(rng):
    payloads = {"A": "xyz", "B": ["x", 1, None]}
    kinds = rng.choices("AB", k=rng.randint(1, 6))
    vertices = [(kind, rng.choice(payloads[kind])) for kind in kinds]
    ends = [rng.choices(range(len(vertices)), k=2) for _ in range(rng.choice([0, 3, 20]))]
    edges = [((vertices[s][0] + vertices[t][0]).lower(), s, t) for s, t in ends]
    edges = [edge if edge[0] == "ab" else (*edge, rng.choice("pq")) for edge in edges]
    return vertices, [edge for edge in edges if edge[0] != "bb"]


def permuted(rng, vertices, edges):
    order = rng.sample(range(len(vertices)), len(vertices))
    edges = [(kind, order.index(s), order.index(t), *rest) for kind, s, t, *rest in edges]
    return [vertices[old] for old in order], rng.sample(edges, len(edges))


@pytest.mark.parametrize("readout", ["mean", "sum", "max"])
def test_mixed_widths_follow_the_equations_whatever_the_order_of_vertices(readout, monkeypatch):
    monkeypatch.setattr(graph, "CPU_VERTICES", 20)
    rng = random.Random(readout)
    encoder = gnn_encoder(MIXED, iterations=2, readout=readout, aggregate=readout).double()
    graphs = [random_graph(rng) for _ in range(20)]
    ours = encoder.forward_graphs(graphs)
    theirs = torch.stack([equations.encode_graph(encoder, *g) for g in graphs])
    torch.testing.assert_close(ours, theirs)
    assert_same_gradients(ours, theirs, encoder.parameters())
    torch.testing.assert_close(ours, encoder.forward_graphs(permuted(rng, *g) for g in graphs))
    torch.testing.assert_close(ours[3], encoder.forward_graph(*graphs[3]))


@pytest.mark.parametrize("name", ["typed_graph", "brace_typed_graph"])
def test_written_rules_give_the_values_worked_by_hand(name):
    encoder = case(name).encoders["Diffuse"]
    a, b, z = torch.randn(3, 16)
    vertices = [("Station", a), ("Zone", z), ("Station", b.tolist())]
    edges = [("track", 0, 2), ("lies_in", 0, 1), ("lies_in", 2, 1)]
    # One round levels the stations at their mean, and the zone takes the mean of what they send.
    codes = encoder.forward_graphs([(vertices, edges), (vertices[:2], []), ([], [])])
    close(codes, torch.stack([(a + b) / 2, a / 2, 0 * a]))


def test_the_code_of_an_empty_graph_is_zero():
    close(gnn_encoder(MIXED).forward_graph([], []), [0.0] * 5)
    assert gnn_encoder(MIXED).forward_graphs([]).shape == (0, 5)


TWO_WIDTHS = """signature G
    vertex_kinds
        A : data [dim=3]
        B : data [dim=5]
encoder E : G
    readout |-> """


@pytest.mark.parametrize(
    ("readout", "kinds", "width"),
    [
        ("concat(mean(embeds), max(embeds))", "BB", 10),
        ("length(embeds)", "AB", 1),
        ('dropout(linear("r", 3, 7, sum(embeds)))', "AA", 7),
        ('linear("a", 3, 2, embeds[0]) + linear("b", 5, 2, embeds[2])', "AAB", 2),
    ],
)
def test_empty_graphs_have_the_width_of_a_written_readout(readout, kinds, width):
    encoder, empty = loads(TWO_WIDTHS + readout).encoders["E"], ([], [])
    noise = torch.get_rng_state()
    close(encoder.forward_graphs([empty, empty]), torch.zeros(2, width))
    assert encoder.forward_graphs([]).shape == (0, width)
    assert torch.equal(noise, torch.get_rng_state())
    assert all(part.training for part in encoder.modules())
    filled = [(kind, "word") for kind in kinds], []
    assert encoder.forward_graphs([empty, filled]).shape == (2, width)


def test_a_readout_gives_vectors_of_one_width(monkeypatch):
    graphs = [([(kind, "word")], []) for kind in "AB"]
    with pytest.raises(BodyError, match="a readout gives one vector"):
        loads(TWO_WIDTHS + "stack(embeds)").encoders["E"](graphs)
    with pytest.raises(BodyError, match="cannot be told"):
        loads(TWO_WIDTHS + "embeds[500]").encoders["E"].forward_graph([], [])
    for vertices_at_once in (100, 1):
        monkeypatch.setattr(graph, "CPU_VERTICES", vertices_at_once)
        with pytest.raises(KanlogError, match="codes of different widths"):
            loads(TWO_WIDTHS + "embeds[0]").encoders["E"](graphs)


def test_rules_left_out_are_learned_and_written_ones_can_embed_tokens():
    encoder = extended(
        "typed_graph",
        """encoder E : Transit
            init Station(name) |-> 2 * embed("stations", 16, name)
            readout |-> concat(mean(embeds), embeds[0])""",
    ).encoders["E"]
    graphs = [
        ([("Station", name), ("Zone", 1), ("Station", "b")], [("track", 0, 2), ("lies_in", 0, 1)])
        for name in "ab"
    ]
    codes = encoder.forward_graphs(graphs)
    assert codes.shape == (2, 32)
    assert torch.dist(*codes) > 1e-3
    codes.sum().backward()
    assert all(parameter.grad.any() for parameter in encoder.parameters() if parameter.numel())


def test_the_factory_width_is_for_kinds_that_declare_none():
    model = loads("""signature G
        vertex_kinds
            A : data [dim=3]
            B : data
encoder E : G [factory=gnn_encoder, dim=7]""")
    assert model.encoders["E"].widths == {"A": 3, "B": 7}


def test_bad_graphs_are_refused():
    encoder = case("typed_graph").encoders["Learned"]
    with pytest.raises(IllFormedError, match="wrong kinds"):
        encoder.forward_graph([("Zone", 1), ("Zone", 2)], [("track", 0, 1)])
    with pytest.raises(KanlogError, match="vectors of width 16"):
        encoder.forward_graph([("Zone", torch.zeros(3))], [])
    with pytest.raises(KanlogError, match="no graphs"):
        case("list_autoencoder").encoders["Pack"].forward_graph([], [])


def test_each_vertex_has_its_final_state():
    rng, encoder = random.Random(0), gnn_encoder(MIXED, iterations=2)
    graphs = [([], []), *(random_graph(rng) for _ in range(8))]
    for kind, width in (("A", 3), ("B", 5)):
        for ours, (vertices, edges) in zip(
            encoder.vertex_codes(graphs, of=kind), graphs, strict=True
        ):
            states = equations.encode_graph(encoder, vertices, edges, vertex_codes=True)
            own = [s[None] for s, vertex in zip(states, vertices, strict=True) if vertex[0] == kind]
            close(ours, torch.cat([torch.zeros(0, width), *own]))
    with pytest.raises(KanlogError, match="choose a kind"):
        encoder.vertex_codes(graphs)


def test_a_sum_of_messages_tells_hexane_from_cyclohexane():
    signature = graph_signature("M", {"Atom": 32}, {"b": ("Atom", "Atom", False)})
    graphs = [([("Atom", "C")] * 6, [("b", i, (i + 1) % 6) for i in range(n)]) for n in (5, 6)]
    for aggregate, differ in (("mean", False), ("sum", True)):
        codes = gnn_encoder(signature, readout="sum", aggregate=aggregate).forward_graphs(graphs)
        assert (torch.dist(*codes) > 1e-3) == differ


WEIGHTED = """signature G
    vertex_kinds
        V : data [dim=2]
        W : data [dim=2, vocab=["w"]]
    edge_kinds
        e : V -> V [dim=2]
encoder E : G
"""


@pytest.mark.parametrize(
    ("entries", "code"),
    [
        ("iterations 1\n aggregate sum\n readout |-> sum_pool", [8, -1]),
        ("iterations 1\n aggregate max\n readout |-> max_pool", [6, 1]),
        ("iterations 1\n readout |-> mean_pool", [4 / 3, -0.5 / 3]),
        ("iterations 0\n readout |-> sum_pool", [3, 3]),
    ],
)
def test_written_rules_see_edge_payloads(entries, code):
    rules = " message[e](a, b, weight) |-> a * weight\n update[V](own, got) |-> got\n "
    encoder = loads(WEIGHTED + rules + entries).encoders["E"]
    vertices = [("V", np.array([1, 2])), ("V", torch.tensor([2.0, 1])), ("V", [0, 0])]
    edges = [("e", 0, 2, np.array([2, -1])), ("e", np.int32(1), torch.tensor(2), [3, 1])]
    close(encoder.forward_graph(vertices, edges), code)


def test_words_and_vectors_mix_and_a_closed_kind_has_its_rows_at_once():
    encoder = loads(WEIGHTED + " iterations 0").encoders["E"]
    assert [tuple(p.shape) for p in encoder.graph.init["W"].parameters()] == [(1, 2)]
    vertices = [("V", np.ones(2)), ("W", "w"), ("V", np.float32(0.5)), ("V", 0.5), ("V", (2, 3))]
    (codes,) = encoder.vertex_codes([(vertices, [])])
    close(codes[[0, 4]], [[1, 1], [2, 3]])
    assert torch.equal(codes[2], codes[3])
    assert torch.equal(codes[1], encoder.graph.init["W"].table.weight[0])


def test_pruned_layers_are_heeded():
    rng, encoder = random.Random(1), gnn_encoder(MIXED)
    graphs = [random_graph(rng) for _ in range(9)]
    before = encoder.forward_graphs(graphs)
    message, cell = encoder.graph.message["aa from A"], encoder.graph.update["A"].cell
    for layer, name in (
        (message.hidden, "weight"),
        (message.output, "weight"),
        (cell, "weight_ih"),
    ):
        prune.identity(layer, name)
        close(encoder.forward_graphs(graphs), before)
        getattr(layer, f"{name}_orig").data *= 2
        earlier, before = before, encoder.forward_graphs(graphs)
        assert not torch.allclose(earlier, before)


def as_arrays(vertices, edges):
    """A graph of MIXED with integers as words, and the same as tuples, kind after kind."""
    number = {word: n for n, word in enumerate(["x", "y", "z", 1, None, "p", "q"])}
    order = sorted(range(len(vertices)), key=lambda n: vertices[n][0])
    listed = [(vertices[n][0], number[vertices[n][1]]) for n in order]
    edges = [(k, order.index(s), order.index(t), *map(number.get, p)) for k, s, t, *p in edges]
    first_b = sum(kind == "A" for kind, _ in listed)
    arrays = GraphArrays({}, {}, {})
    for kind in "AB":
        arrays.vertices[kind] = np.array([word for k, word in listed if k == kind], int)
    for kind in ("aa", "ab", "ba"):
        own = [edge for edge in edges if edge[0] == kind]
        ends = torch.tensor([edge[1:3] for edge in own], dtype=torch.long).view(-1, 2)
        arrays.edges[kind] = (ends - torch.tensor([first_b * (end == "b") for end in kind])).T
        if kind != "ab":
            arrays.edge_payloads[kind] = torch.tensor([edge[3] for edge in own], dtype=torch.long)
    return arrays, (listed, edges)


def test_arrays_give_the_codes_of_the_same_graphs_as_tuples(monkeypatch):
    monkeypatch.setattr(graph, "CPU_VERTICES", 10)
    rng, encoder = random.Random(2), gnn_encoder(MIXED, iterations=2).double()
    arrays, tuples = zip(*(as_arrays(*random_graph(rng)) for _ in range(15)), strict=True)
    expected = torch.stack([equations.encode_graph(encoder, *pair) for pair in tuples])
    torch.testing.assert_close(encoder(arrays), expected)
    torch.testing.assert_close(encoder(tuples), expected)
    torch.testing.assert_close(encoder(arrays[3]), expected[3])
    torch.testing.assert_close(*(encoder.vertex_codes(given, of="B") for given in (arrays, tuples)))


def test_a_batch_of_arrays_may_list_its_edges_in_any_order_and_gives_vectors_a_gradient():
    encoder, x = loads(WEIGHTED).encoders["E"], torch.randn(4, 2, requires_grad=True)
    weights = torch.randn(2, 2)
    batch = GraphArrays(
        {"V": x, "W": [0]}, {"e": [[3, 0], [2, 1]]}, {"e": weights}, {"V": [0, 0, 1, 1], "W": [1]}
    )
    apart = [
        ([("V", x[0]), ("V", x[1])], [("e", 0, 1, weights[1])]),
        ([("V", x[2]), ("V", x[3]), ("W", "w")], [("e", 1, 0, weights[0])]),
    ]
    close(encoder(batch), encoder(apart))
    assert_same_gradients(encoder(batch), encoder(apart), [x])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"edges": {"e": [[0], [2]]}}, "missing vertex at edge 0 of the kind e"),
        ({"edges": {"e": [[-1], [0]]}}, "found -1"),
        ({"edges": {"e": [[0.0], [1.0]]}}, "integers of shape"),
        ({"edges": {"f": [[0], [1]]}, "edge_payloads": {}}, "unknown edge kind"),
        ({"edge_payloads": {}}, "missing payload"),
        ({"edge_payloads": {"e": [1, 2]}}, "one payload for each edge"),
        ({"vertices": {"V": [1, 2], "X": [1]}}, "unknown vertex kind"),
        ({"vertices": {"V": [1, 2], "W": [1]}}, "W has words 0 to 0"),
        ({"vertices": {"V": [1, 2], "W": [[0.0, 1.0]]}}, "word outside vocabulary"),
        ({"vertices": {"V": torch.zeros(2, 3)}}, "vectors of width 2"),
        ({"vertices": {"V": ["a", "b"]}}, "must be an array"),
        ({"batch": torch.tensor([0, 0])}, "takes its batch by kind"),
        ({"batch": {"V": [0, 1]}}, "joins two graphs"),
        ({"batch": {"V": [1, 0]}}, "ascending order"),
    ],
)
def test_bad_arrays_are_refused(changes, message):
    fields = {"vertices": {"V": [1, 2]}, "edges": {"e": [[0], [1]]}, "edge_payloads": {"e": [7]}}
    with pytest.raises(KanlogError, match=message):
        loads(WEIGHTED).encoders["E"](GraphArrays(**fields | changes))


def test_a_large_batch_in_float32_gives_the_codes_and_gradients_of_float64():
    rng, encoder = random.Random(3), gnn_encoder(MIXED, iterations=2)
    graphs = [random_graph(rng) for _ in range(500)]
    results = []
    for dtype in (torch.float32, torch.float64):
        codes = encoder.to(dtype)(graphs)
        used = [parameter for parameter in encoder.parameters() if parameter.numel()]
        results.append([codes, *torch.autograd.grad(codes.square().mean(), used)])
    torch.testing.assert_close(*results, check_dtype=False, atol=1e-5, rtol=1e-4)
