import random
from collections import Counter
from itertools import combinations
from unittest.mock import Mock

import pytest

from logic import CollapseText, Criteria, KanlogError, LimitError, Study, demo_paths
from logic.corpus import Tree
from logic.search.discover import frontier, reduction
from logic.search.discover.problem import Demand, Lack
from logic.search.discover.pruning import Bound
from logic.search.gates import gate_rules
from logic.search.runner import Search
from logic.solver.engine import Engine
from logic.solver.terms import Compound
from tests import reference

OWN = """
#const depth_limit = 1.
start("agent"; "ccomp").
merge(A) :- last(A, L), start(L).
sigma(A, (L, deep)) :- merge(A), last(A, L), depth(A, D), D > depth_limit.
tau(W, pet) :- word(W), W = ("cat"; "dog").
"""


def partitions(items):
    if not items:
        yield []
        return
    for rest in partitions(items[1:]):
        yield [[items[0]], *rest]
        for index, block in enumerate(rest):
            yield [*rest[:index], [items[0], *block], *rest[index + 1 :]]


def brute_force(train, test, start, signature, rejects=(), apart=()):
    """For each number of merges, the most admissible and then the fewest upper pairs."""
    sigma, tau = reference.maps(start, train, test)
    reject_tau = reference.maps(start, train, rejects)[1]
    addresses = {a for e in [*train, *test] for a, _ in reference.positions(e)}
    seen = {pair for example in train for pair in reference.positions(example)}
    words = Counter(map(tau, {word for _, word in seen}))
    classes = sorted(set(map(sigma, addresses)), key=repr)
    scores = {}
    for partition in partitions(classes):
        block = {class_: n for n, members in enumerate(partition) for class_ in members}

        def merged(address, block=block):
            return block.get(sigma(address), sigma(address))

        if any(merged((one,)) == merged((other,)) for one, other in apart):
            continue
        if "admissible" in reference.verdicts_under(train, rejects, merged, reject_tau, signature):
            continue
        admitted = reference.verdicts_under(train, test, merged, tau, signature).count("admissible")
        sizes = Counter(map(merged, {address for address, _ in seen}))
        upper = sum(sizes[b] * words[kind] for b, kind in {(merged(a), tau(w)) for a, w in seen})
        for merges in range(len(classes) - len(partition), len(classes)):
            scores[merges] = max(scores.get(merges, (-1, 0)), (admitted, -upper))
    return [scores[merges] for merges in sorted(scores)]


def corpora(seed):
    labels = random.Random(seed).sample(reference.LABELS[:5], 5)
    words = [*reference.WORDS, *"abcdef"]
    train = reference.random_corpus(seed, 14, labels=labels[seed % 2 :], words=words, depth=2)
    return train, reference.random_corpus(-seed - 1, 20, labels=labels, words=words, depth=2)


def scores(found):
    return [(m.admissible, -m.cost.upper_pairs) for m in (found.start, *found.frontier)]


@pytest.fixture(scope="module")
def demo():
    with Study(*demo_paths()) as study:
        yield study


@pytest.mark.parametrize("signature", reference.SIGNATURES)
@pytest.mark.parametrize(("seed", "start"), [(0, "last"), (1, "last"), (3, "last+tau")])
def test_the_frontier_is_that_of_brute_force(seed, start, signature, monkeypatch):
    monkeypatch.setattr(frontier, "FEW_CLASSES", 10 * (seed % 2))
    train, test = corpora(seed)
    with Study(train, test) as study:
        found = study.discover(9, start, Criteria(signature))
    assert scores(found) == brute_force(train, test, start, signature)
    assert found.optimal
    assert found.best.admissible > found.start.admissible


@pytest.mark.parametrize(("seed", "signature"), list(enumerate(reference.SIGNATURES, 4)))
def test_constraints_hold_as_under_brute_force(seed, signature, monkeypatch):
    monkeypatch.setattr(frontier, "FEW_CLASSES", 0)
    train, test = corpora(seed)
    judged = reference.verdicts(train, test, "last", signature)
    coarsest = reference.verdicts_under(train, test, lambda _: 0, str, signature)
    rejects = [e for e, a, b in zip(test, judged, coarsest, strict=True) if a != b == "admissible"]
    rejects = [*rejects[:2], Tree("cat", [("unheard", Tree("dog"))]).example()]
    apart = list(combinations(["agent", "theme", "ccomp"], 2))
    with Study(train, test) as study:
        found = study.discover(
            4,
            criteria=Criteria(signature),
            reject=rejects,
            keep_apart=[["Agent", "theme", " ccomp"]],
        )
    expected = brute_force(train, test, "last", signature, rejects, apart)[:5]
    assert scores(found) == expected != brute_force(train, test, "last", signature)[:5]


def test_the_bound_rules_out_only_what_gains_too_little():
    cases_out = groups_out = 0
    for seed in range(100):
        rng = random.Random(seed)
        needs = [frozenset(rng.sample(range(7), rng.choice([0, 1, 1, 2, 3]))) for _ in range(12)]
        cases = {Lack(frozenset(), frozenset(Demand(c, 1) for c in own)): own for own in needs}
        worth = {case: rng.randint(1, 4) for case in cases}
        admitted = {
            grouped: {case for case, own in cases.items() if own.issubset(grouped)}
            for size in range(5)
            for grouped in combinations(range(8), size)
        }
        gains = {grouped: sum(map(worth.get, each)) for grouped, each in admitted.items()}
        gain = max(gains.values()) - seed % 3
        bound = Bound(worth, 4, gain)
        for grouped, each in admitted.items():
            allowed = sum(map(bound.shortfall, grouped)) <= bound.leeway
            assert gains[grouped] < gain or (allowed and each <= bound.hopeful)
            groups_out += not allowed
        cases_out += len(cases) - len(bound.hopeful)
    assert cases_out > 0 < groups_out


@pytest.mark.parametrize("seed", range(4))
def test_where_only_words_are_lacking_the_bounds_lose_no_optimum(seed, monkeypatch):
    monkeypatch.setattr(frontier, "FEW_CLASSES", 0)
    rng = random.Random(seed)

    def flat(size):
        leaves = ([(label, Tree(rng.choice("abcdefg"))) for label in "uvwxy"] for _ in range(size))
        return [Tree("top", own).example() for own in leaves]

    train, test = flat(9), flat(30)
    with Study(train, test) as study:
        found = study.discover(3)
    assert scores(found) == brute_force(train, test, "last", "set")[:4]
    assert found.optimal


TEMPLATES = "test_template(0). observed(1, 1). test_member(0, 7). train_member(1, 7)."
FAMILIES = "test_family(0, 0). family_count(1, 1)."


@pytest.mark.parametrize(
    ("signature", "facts", "verdict"),
    [
        ("set", TEMPLATES, "admissible"),
        ("set", f"{TEMPLATES} test_member(0, 8).", "g2"),
        ("set", f"{TEMPLATES} train_member(1, 8).", "g2"),
        ("local", f"{FAMILIES} family(0, 7; 1, 8).", "g2"),
        ("local", f"{FAMILIES} family(0, 7; 1, 7). family_child(0, 8).", "g2"),
    ],
)
def test_a_class_that_lacks_no_word_still_tells_pieces_apart(signature, facts, verdict):
    engine = Engine()
    given = "merges(0). address(7..8). train_address(7..8). template(0, 0). rival(0, 1)."
    engine.ground(gate_rules(signature) + given + facts, ["search/discover.lp"])
    assert engine.answer_sets([("verdict", 2)], 0) == [[[(0, Compound(verdict))]]]


def test_a_merge_may_serve_only_to_supply_a_signature():
    train, test = (
        [Tree("top", [(x, Tree("w")) for x in xs]).example() for xs in each]
        for each in (["a", "b"], ["ab"])
    )
    with Study(train, test) as study:
        found = study.discover(1)
    assert (found.start.admissible, found.best.admissible) == (0, 1)


def test_the_rules_try_no_group_that_no_example_needs():
    engine = Engine(["--opt-mode=ignore"])
    engine.ground("merges(1). address(1..2). next(1, 2).", ["search/discover.lp"])
    assert engine.answer_sets([("joins", 2)], 0) == [[[]]]


def test_the_rules_hold_merges_to_the_leeway():
    engine = Engine(["--opt-mode=ignore"])
    facts = "merges(1). address(1..3). next(1, 2; 2, 3). shortfall(1, 0; 2, 2; 3, 4). leeway(4)."
    engine.ground(f"{facts} serves(1).", ["search/discover.lp"])
    groups = [sorted(a for a, _ in joins) for (joins,) in engine.answer_sets([("joins", 2)], 0)]
    assert sorted(groups) == [[], [1, 2], [1, 3]]


def test_the_rules_write_each_partition_in_one_way_and_merge_nothing_in_vain():
    def answer_sets(mode):
        engine = Engine([f"--opt-mode={mode}"])
        facts = "merges(2). address(1..5). next(N, N + 1) :- N = 1..4. serves(1..2)."
        engine.ground(facts, ["search/discover.lp"])
        return engine.answer_sets([("joins", 2)], 0)

    assert len(answer_sets("ignore")) == sum(len(each) >= 3 for each in partitions(range(5)))
    assert answer_sets("enum,0,0,0") == [[[]]]


def test_rejects_are_judged_with_the_categories_that_coverage_would_give_them():
    def clause(role, word, category):
        return Tree("run", [(role, Tree(word, [], category))], "verb").example()

    train = [clause("agent", "cat", "noun"), clause("theme", "Kim", "name")]
    train.append(clause("goal", "Bo", "name"))
    test = [clause("goal", "dog", "noun"), clause("agent", "Lee", "name")]
    rejects = [clause("theme", "Lee", "noun")]  # training lacks Lee, which is a noun in these
    with Study(train, test) as study:
        found = study.discover(2, collapse="last+tau", reject=rejects)
    assert scores(found) == brute_force(train, test, "last+tau", "set", rejects)[:3]


@pytest.mark.parametrize("start", ["id", "rec+tau", "tau", CollapseText("own.lp", OWN)])
def test_the_file_holds_its_start_and_moves_to_another_corpus(start):
    train, test = corpora(2)
    with Study(train, test) as study:
        found = study.discover(1, collapse=start)
        again = study.coverage([found.start.collapse])["found"]
        assert (again.admissible, again.cost) == (found.start.admissible, found.start.cost)
        further = study.discover(1, collapse=found.best.collapse)
    assert found.start.admissible < found.best.admissible == further.start.admissible
    renumbering = Tree("unheard", [("aaa", Tree("unheard"))]).example()
    with Study(train, [*test, renumbering]) as other:
        moved = other.coverage([found.best.collapse])["found"]
    assert moved.admissible == found.best.admissible


def test_a_target_ends_the_frontier_at_the_fewest_merges(demo):
    full = demo.discover(3)
    found = demo.discover(target=full.frontier[1].coverage)
    assert full.frontier[0].coverage < found.best.coverage
    assert (found.reached, found.best.merges, found.optimal) == (True, 2, True)
    assert demo.discover(target=0).frontier == []
    beyond = demo.discover(1, target=1)
    assert not beyond.reached
    train, test = demo.training.examples, demo.test.examples
    coarsest = reference.verdicts_under(train, test, lambda _: 0, str)
    assert beyond.ceiling == coarsest.count("admissible") / len(test) < 1
    assert demo.discover(1, collapse="id+tau", target=1).ceiling == 1


def test_a_type_is_all_that_counts(demo):
    gains = demo.coverage(["last", "arg"])
    name = next(
        name for name, tally in gains["arg"].by_type.items() if tally != gains["last"].by_type[name]
    )
    found = demo.discover(1, types=name.upper())
    tally = demo.coverage([found.best.collapse])["found"].by_type[name]
    assert (found.types, found.examples) == ([name], tally.total)
    assert found.best.admissible == tally.admissible


def test_an_interrupt_keeps_the_best_so_far(demo):
    def press_ctrl_c(text):
        if "merge 2" in text:
            raise KeyboardInterrupt

    found = demo.discover(2, progress=press_ctrl_c)
    assert found.stopped == "interrupt"
    assert [merging.optimal for merging in found.frontier] == [True, False]
    assert found.best.admissible == found.frontier[0].admissible > found.start.admissible


def test_nothing_is_proved_without_time(demo):
    found = demo.discover(2, time_limit=1e-9)
    assert (found.stopped, found.optimal, found.best.classes) == ("time limit", False, [])


def test_a_search_for_a_target_that_stops_before_any_merge_claims_no_proof(demo):
    found = demo.discover(None, "id", types="deeper_clauses", target=1, time_limit=1e-9)
    assert (found.stopped, found.reached, found.optimal) == ("time limit", False, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep_apart": [["agent", "them"]]}, "no class is called 'them'\n  did you mean theme"),
        ({"keep_apart": [["agent"]]}, "does not list two classes"),
        ({"keep_apart": [["agent", "theme"]], "collapse": "arg"}, "one class of arg"),
        ({"types": "none such"}, "no type is called"),
        ({"reject": demo_paths()[0]}, r"train.tsv:\d+: this example is to be rejected"),
        ({"target": 90}, "from 0 to 1"),
        ({"merges": 0}, "at least 1"),
        ({"time_limit": float("nan")}, "above 0"),
    ],
)
def test_bad_requests_are_refused(demo, options, message):
    with pytest.raises(KanlogError, match=message):
        demo.discover(**options)


def test_too_many_classes_are_refused(demo, monkeypatch):
    monkeypatch.setattr(reduction, "MAX_CLASSES", 3)
    with pytest.raises(LimitError, match="the limit is 3"):
        demo.discover()


def test_cogs(cogs_files):
    with Study(*cogs_files) as study:
        found = study.discover(5, time_limit=300)
    assert [m.admissible for m in found.frontier] == [14_538, 15_321, 15_910, 15_972, 15_980]
    assert found.frontier[0].classes == [["agent", "theme"]]
    assert found.optimal


def test_a_search_that_runs_out_of_time_in_the_solver_still_gives_its_greedy_best(monkeypatch):
    def clause(role, word):
        return Tree("run", [(role, Tree(word))]).example()

    train = [clause(f"role{n}", f"word{n}") for n in range(12)]
    test = [
        *[clause("role1", "word2")] * 3,
        *[clause("role3", "word4")] * 2,
        clause("role5", "word6"),
    ]
    monkeypatch.setattr(Search, "solve", Mock(side_effect=KeyboardInterrupt))
    with Study(train, test) as study:
        assert scores(study.discover(2))[-1][0] == 5
        assert scores(study.discover(2, keep_apart=[["role1", "role2"]]))[-1][0] == 3
    both = Tree("run", [("role1", Tree("word1")), ("role2", Tree("word2"))]).example()
    with Study(train, [both]) as study:  # it lacks a signature, and no word
        assert study.discover(1).frontier[0].classes == [["role1", "role2"]]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("label", ["a\rb", "a\r\nb", 'a"%\r'])
def test_the_file_loads_whatever_its_labels_hold(label, line_end, tmp_path):
    train = [Tree("f", [(label, Tree("x")), ("z", Tree("y"))]).example()]
    test = [Tree("f", [(label, Tree("y")), ("z", Tree("x"))]).example()]
    path = tmp_path / "found.lp"
    with Study(train, test) as study:
        study.discover(1).write(path)
        path.write_bytes(path.read_bytes().replace(b"\n", line_end))
        assert study.coverage(path).results[0].admissible == 1
