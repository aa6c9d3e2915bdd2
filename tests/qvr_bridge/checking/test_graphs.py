import random
from struct import pack

import pytest

from logic.errors import KanlogError
from qvr_bridge import IllFormedError, resolve
from tests.qvr_bridge.generators import case_signature

VERTICES = [("Station", "a"), ("Station", ["any", "payload"]), ("Zone", "z")]


@pytest.fixture
def checker():
    return case_signature("typed_graph").checker


def test_flat_form(checker):
    flat, empty = checker.check_graphs([(VERTICES, [("lies_in", 1, 2), ("track", 0, 1)]), ([], [])])
    assert flat.vertex_kinds == pack("3i", 0, 0, 1)
    assert flat.payloads == ("a", ["any", "payload"], "z")
    assert flat[2:5] == (pack("2i", 1, 0), pack("2i", 1, 0), pack("2i", 2, 1))
    assert not any(empty)


@pytest.mark.parametrize(
    ("vertices", "edge", "rule", "message"),
    [
        (
            [],
            ("lies_in", 2, 0),
            "edge_between_wrong_kinds",
            "Station -> Zone, found Zone -> Station",
        ),
        ([], ("trak", 0, 1), "unknown_edge_kind", "did you mean track?"),
        ([], ("track", 0, 3), "missing_vertex", "at edge 1: expected ends from 0 to 2"),
        ([], ("track", -2, 0), "missing_vertex", "found -2 and 0"),
        ([(None, 1)], ("track", 0, 1), "unknown_vertex_kind", "found None"),
        ([("Zoen", 1)], ("track", 0, 1), "unknown_vertex_kind", "at vertex 3"),
    ],
)
def test_faults(checker, vertices, edge, rule, message):
    with pytest.raises(IllFormedError) as caught:
        checker.check_graphs([(VERTICES, []), (VERTICES + vertices, [("track", 0, 1), edge])])
    assert (caught.value.rule, caught.value.item) == (rule, 1)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    "graph", [None, ([],), (["Station"], []), (VERTICES, [("track", 0)]), ([], [("track", 0.0, 1)])]
)
def test_what_is_no_graph(checker, graph):
    with pytest.raises(KanlogError, match="not a pair of vertices and edges"):
        checker.check_graphs([graph])


def test_random_graphs_agree_with_the_definition():
    source = (
        "signature G { vertex_kinds { A : data, B : data } edge_kinds { d : A -> B, u : A -- B } }"
    )
    checker = resolve(source).signatures["G"].checker
    allowed = {("d", "A", "B"), ("u", "A", "B"), ("u", "B", "A")}
    rng, verdicts = random.Random(0), []
    for _ in range(200):
        kinds = rng.choices("AB", k=3)
        edges = [(rng.choice("du"), rng.randrange(3), rng.randrange(3)) for _ in range(2)]
        try:
            verdicts.append(bool(checker.check_graphs([([(kind, 0) for kind in kinds], edges)])))
        except IllFormedError:
            verdicts.append(False)
        assert verdicts[-1] == all((kind, kinds[a], kinds[b]) in allowed for kind, a, b in edges)
    assert 10 < sum(verdicts) < 190


LADEN = """signature G {
    vertex_kinds { A : data vocab { "x", 1 }, B : data }
    edge_kinds { plain : A -> B, open : A -> B dim 2, closed : A -- B dim 2 vocab { "x", "y" } }
}"""


@pytest.mark.parametrize(
    ("payload", "edge", "rule"),
    [
        (1, ("open", 0, 1, [0.5, 1]), None),
        ("x", ("closed", 1, 0, "y"), None),
        ("y", ("plain", 0, 1), "word_outside_vocabulary"),
        (True, ("plain", 0, 1), "word_outside_vocabulary"),
        ([0.5], ("plain", 0, 1), "word_outside_vocabulary"),
        ("x", ("closed", 0, 1, 1), "word_outside_vocabulary"),
        ("x", ("open", 0, 1), "missing_payload"),
        ("x", ("plain", 0, 1, None), "unexpected_payload"),
    ],
)
def test_payloads(payload, edge, rule):
    checker = resolve(LADEN).signatures["G"].checker
    edges = [("plain", 0, 1), ("closed", 0, 1, "x")]
    graphs = [([("A", 1), ("B", 0)], edges), ([("A", payload), ("B", 0)], [*edges, edge])]
    if rule is None:
        assert checker.check_graphs(graphs)[1].edge_payloads[-1] == edge[-1]
    else:
        with pytest.raises(IllFormedError) as caught:
            checker.check_graphs(graphs)
        assert (caught.value.rule, caught.value.item) == (rule, 1)
