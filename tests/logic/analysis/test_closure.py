import json
import math
import random
from itertools import chain, combinations, islice, product

import pytest
from click.testing import CliRunner

from logic import Criteria, KanlogError, Study, close, close_each, demo_paths
from logic.analysis.closure import assignment, close_assignments
from logic.cli.main import main
from logic.corpus import Tree
from logic.solver.terms import Compound
from logic.study import corpora_of
from tests import reference

TEMPLATE = ("", "agent", "theme")
WORDS = ("cat", 'say "hi"', "猫")
SECTIONS = list(product(WORDS, repeat=len(TEMPLATE)))


def subsets(items):
    return list(map(set, chain(*(combinations(items, n) for n in range(len(items) + 1)))))


CONSTRAINTS = [(at, frozenset(words)) for at in range(len(TEMPLATE)) for words in subsets(WORDS)]


def up(sections):
    return {(at, words) for at, words in CONSTRAINTS if all(t[at] in words for t in sections)}


def down(constraints):
    return {t for t in SECTIONS if all(t[at] in words for at, words in constraints)}


def closed(sections, template=TEMPLATE):
    return close_assignments({template: sections})[0]


@pytest.fixture(scope="module")
def demo():
    with Study(*demo_paths()) as study:
        yield study


@pytest.mark.parametrize("seed", range(20))
def test_the_closure_is_up_then_down_and_obeys_its_laws(seed):
    rng = random.Random(seed)
    larger = rng.choices(SECTIONS, k=rng.randint(1, 5))
    smaller = rng.sample(larger, rng.randint(1, len(larger)))
    closure = closed(larger)
    extent = set(closure)
    assert extent == down(up(larger))
    assert (closure.size, closure.given) == (len(extent), len(set(larger)))
    assert closure.contains(SECTIONS) == [section in extent for section in SECTIONS]
    assert set(larger) <= extent, "extensive"
    assert set(closed(smaller)) <= extent, "monotone"
    again = closed(extent)
    assert again.factors == closure.factors and again.is_fixed_point, "idempotent"
    least = [set(closure.factors[address]) for address in TEMPLATE]
    assert up(extent) == {(at, words) for at, words in CONSTRAINTS if least[at] <= words}


def test_the_fixed_points_are_exactly_the_rectangles():
    axes = [WORDS, WORDS[:2]]
    rectangles = [set(product(*sides)) for sides in product(*map(subsets, axes))]
    sets = {("", f"a{n}"): each for n, each in enumerate(subsets(list(product(*axes)))[1:])}
    found = [closure.is_fixed_point for closure in close_assignments(sets)]
    assert found == [each in rectangles for each in sets.values()]
    assert sum(found) == 7 * 3


def test_a_huge_product_is_never_enumerated():
    template = ("", *sorted(f"a{n}" for n in range(63)))
    closure = closed([(word,) * 64 for word in "wxyz"], template)
    assert (closure.size, closure.is_fixed_point) == (4**64, False)
    assert next(iter(closure)) == ("w",) * 64 and tuple("wxyz" * 16) in closure
    assert tuple("wxyq" * 16) not in closure


def test_siblings_pool_their_words():
    def phrase(*adjectives):
        return Tree("cat", [("amod", Tree(word)) for word in adjectives]).example()

    closure = close([phrase("big", "red")])
    assert (closure.size, closure.factors["amod"]) == (4, ("big", "red"))
    assert phrase("red", "red") in closure and phrase("red") not in closure
    assert close(phrase(*words[1:]) for words in closure).is_fixed_point


@pytest.mark.parametrize("copies", [2, 3])
def test_a_fixed_point_needs_every_order_of_the_siblings(copies):
    rows = [("cat", *words) for words in product(["big", "red"], repeat=copies)]
    template = ("", *["amod"] * copies)
    assert closed(rows, template).is_fixed_point
    for missing in rows:
        assert not closed([row for row in rows if row != missing], template).is_fixed_point


def test_templates_are_refused_together_and_closed_apart():
    examples = reference.random_corpus(0, 40)
    with pytest.raises(KanlogError, match="no common closure"):
        close(examples)
    with pytest.raises(KanlogError, match="no example"):
        close([])
    closures = {closure.template: closure for closure in close_each(examples)}
    assert closures.keys() == {example.shape.template for example in examples}
    assert all(example in closures[example.shape.template] for example in examples)
    with pytest.raises(KanlogError, match="sequence of"):
        _ = ["too"] * 99 in closures[examples[0].shape.template]


@pytest.mark.parametrize("collapse", ["id", "last", "arg+tau"])
def test_adm_holds_just_the_examples_that_the_gates_admit(demo, collapse):
    words = {word for _, word in demo.train.pairs}
    verdicts = demo.coverage(collapse)[collapse].verdicts
    asked = {
        example: verdict == "admissible"
        for example, verdict in islice(zip(demo.test.examples, verdicts, strict=True), 30)
        if verdict != "G2" and words >= set(example.words)
    }
    assert len(asked) > 10
    for example, admitted in asked.items():
        assert (example in demo.closure(template=example, collapse=collapse)) == admitted


def test_adm_adds_up_to_the_cost_and_is_a_fixed_point(demo):
    criteria = Criteria(min_support=4, ordered=True)
    all_adm = [
        demo.closure(template=template, collapse="arg", criteria=criteria)
        for template in demo.train.templates
    ]
    cost = demo.coverage("arg", criteria)["arg"].cost
    assert math.log10(sum(adm.size for adm in all_adm)) == pytest.approx(cost.log10_admitted)
    smallest = min(all_adm, key=lambda adm: adm.size)
    assert closed(smallest, smallest.template).is_fixed_point


def test_a_template_may_have_addresses_of_neither_corpus(demo):
    deep = "agent.nmod_in.nmod_near.nmod_in.nmod_near"
    assert deep not in corpora_of(demo).encoding.paths
    adm = demo.closure(template=f"ROOT, {deep}", collapse="last")
    assert len(adm.template) == 6
    assert adm.factors[deep] == adm.factors["agent.nmod_in.nmod_near"] != ()
    assert demo.closure(template=deep).size == 0
    with pytest.raises(KanlogError, match="did you mean agent"):
        demo.closure(template="agnet")


def test_typed_facts_give_what_python_gives():
    small = {"labels": ["agent", "theme"], "words": ["cat", "dog"], "depth": 1}
    train, test = (reference.random_corpus(seed, 30, **small) for seed in (1, 2))
    closures = close_each([*test[:12], *train[:3]])
    with Study(train, test) as study:
        theory = study.theory("arg").extended(
            "queries/closure.lp",
            select=[(n,) for n in range(1, 13)],
            select_train=[(1,), (2,), (3,)],
        )
        rows = {name: theory.rows(name, n) for name, n in [("intent", 3), ("extent", 2)]}
        fixed = theory.rows("fixed_point", 1)
        numbers = [
            corpora_of(study).encoding.template_number[closure.template] for closure in closures
        ]
    assert {closure.is_fixed_point for closure in closures} == {True, False}
    sections = {e.line: e for e in test} | {Compound("train", (e.line,)): e for e in train}
    for number, closure in zip(numbers, closures, strict=True):
        intent = {(a, w) for a, words in closure.factors.items() for w in words}
        assert {(a, w) for n, a, w in rows["intent"] if n == number} == intent
        inside = {name for concept, name in rows["extent"] if concept.arguments == (number,)}
        extent = set(closure)
        assert inside == {
            name
            for name, example in sections.items()
            if example.shape.template == closure.template and assignment(example) in extent
        }
        assert ((number,) in fixed) == closure.is_fixed_point


def test_typed_facts_tell_siblings_apart_by_their_order():
    words = list(product(["big", "red"], repeat=2))
    test = [Tree("cat", [("amod", Tree(word)) for word in pair]).example() for pair in words]
    with Study([Tree("cat").example()], test) as study:
        for lines in subsets(range(1, 5))[1:]:
            theory = study.theory().extended("queries/closure.lp", select=zip(lines))
            assert bool(theory.terms("fixed_point", 1)) == (lines in ({1}, {4}, {1, 2, 3, 4}))


def test_concepts_are_ordered_by_their_extents(demo):
    example = demo.training.examples[0]
    number = corpora_of(demo).encoding.template_number[example.shape.template]
    root = corpora_of(demo).encoding.address("")
    theory = demo.theory("arg").extended(
        "queries/closure.lp",
        select_train=[(example.line,)],
        select_template=[(number,)],
        constrain=[(number, root, example.words[0])],
    )
    order = {(low.name, high.name) for low, high in theory.rows("subconcept", 2) if low != high}
    assert order == {("closure", "adm"), ("closure", "down")}
    sizes = [size for concept, _, size in theory.rows("factor_size", 3) if concept.name == "adm"]
    assert math.prod(sizes) == demo.closure(template=example, collapse="arg").size
    down = {(a, w) for concept, a, w in theory.rows("factor", 3) if concept.name == "down"}
    anywhere = product(example.shape.template[1:], chain(*theory.rows("word", 1)))
    assert down == {("", example.words[0]), *anywhere}


def test_adm_on_a_template_of_training_alone():
    train = [Tree("run", [("agent", Tree(word))]).example() for word in ("cat", "dog")]
    with Study(train, [Tree("run").example()]) as study:
        number = corpora_of(study).encoding.template_number["", "agent"]
        rows = (
            study.theory()
            .extended("queries/closure.lp", select_template=[(number,)])
            .rows("factor", 3)
        )
    assert {row[1:] for row in rows} == {("", "run"), ("agent", "cat"), ("agent", "dog")}


def test_an_empty_concept_lies_below_every_other(demo):
    example = demo.example(3)  # one of its addresses is new
    number = corpora_of(demo).encoding.template_number[example.shape.template]
    theory = demo.theory().extended(
        "queries/closure.lp", select=[(3,)], select_template=[(number,)]
    )
    order = {(low.name, high.name) for low, high in theory.rows("subconcept", 2) if low != high}
    assert order == {("adm", "closure")}
    factors = {(a, w) for concept, a, w in theory.rows("factor", 3) if concept.name == "adm"}
    adm = demo.closure(template=example)
    assert factors == {(address, word) for address in adm.template for word in adm.factors[address]}


def run(*arguments):
    return CliRunner().invoke(main, ["closure", *arguments])


def test_the_command(demo):
    examples = [e for e in demo.test.examples if e.type == "primitive_verb"]
    lines = [example.line for example in examples]
    result = run("--type", "primitive_verb", "--list", "2", "--contains", str(lines[0]), "--json")
    closure = demo.closure(lines)
    assert result.exit_code == 0
    assert json.loads(result.stdout) == {
        "closures": [{**closure.to_json(), "listing": list(map(list, islice(closure, 2)))}],
        "contains": {str(lines[0]): True},
    }
    result = run("--template", "agent", "-c", "arg", "--contains", "yawn ( agent = sofa )")
    assert result.exit_code == 1
    assert "no member" in result.stdout and "lack sofa" in " ".join(result.stderr.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give either"),
        (["--lines", "1", "--template", "agent"], "give either"),
        (["--lines", "1", "-c", "arg"], "depends on no collapse"),
        (["--lines", "one"], "no line or range"),
        (["--lines", "1, 500 - 600"], "no test example starts on lines 500 to 600"),
        (["--type", "primitive_verbs"], "did you mean primitive_verb"),
        (["--template", "agent..theme"], "empty label"),
        (["--lines", "1", "--contains", "(("], "--contains"),
    ],
)
def test_the_command_refuses(arguments, message):
    result = run(*arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_a_candidate_is_read_in_the_notation_of_the_corpus(tmp_path):
    (rows := tmp_path / "rows.tsv").write_text("one\tf(A, a)\ntwo\tg(A, b)\n")
    options = "--format", "prolog", "--lines", "1,2", "--contains", "f(A, b)"
    assert run(str(rows), str(rows), *options).exit_code == 0
