import json

import pytest

from logic.corpus import parse_form, read_corpus, tree_key
from logic.errors import KanlogError
from qvr_bridge import parse_term, resolve
from qvr_bridge.induction import InducedSignature, induce

FORMS = [
    "size(state('ohio'))",
    "size(city('austin', _))",
    "size(city('salem', 'or'))",
    "count(river(all))",
    "count(river(in(state('utah'))))",
    "count(lake(all))",
    "count(border('ohio', 'utah'))",
    "count(border('utah', 'ohio'))",
]


def example(form):
    return parse_form(form, "functional")


@pytest.fixture(scope="module")
def induced():
    return induce(map(example, FORMS))


def test_functions_have_their_arities_and_constants_their_sorts(induced):
    signature = resolve(induced.source()).signatures["Meaning"]
    sorts = {name: operation.arguments for name, operation in signature.operations.items()}
    assert sorts["all"] == ()
    assert sorts["size"] == sorts["river"] == sorts["lake"] == ("Expr",)
    assert sorts["border"] == 2 * sorts["state"]
    assert len({*sorts["state"], *sorts["city"], "Expr"}) == 4
    assert induced.vocabularies[sorts["city"][1]] == ["_", "or"]


@pytest.mark.parametrize(
    ("form", "is_well_formed"),
    [
        ("count(lake(in(state('new york'))))", True),
        ("size(city('reno', _))", True),
        ("size(city('reno'))", False),
        ("size(state(river(all)))", False),
        ("area(state('ohio'))", False),
    ],
)
def test_new_names_and_nestings_are_well_formed_and_new_arities_are_not(
    induced, form, is_well_formed
):
    term = induced.term(example(form))
    (error,) = resolve(induced.source()).signatures["Meaning"].checker.errors([term])
    assert (error is None) == is_well_formed
    if is_well_formed:
        assert tree_key(induced.tree(term).example()) == tree_key(example(form))
    else:
        with pytest.raises(KanlogError, match="not a term of the induced signature"):
            induced.tree(term)


def test_awkward_words_get_distinct_names():
    forms = ["BoundVar(Data(Expr))", "a.b(a_b(x), a_b(y, z))", "2(Unknown(x), _(y))"]
    check_round_trip([example(form) for form in forms])


def test_arguments_that_write_one_word_in_two_ways_do_not_share_a_sort():
    shared = [f"{function}({word})" for function in "fgh" for word in "abc"]
    check_round_trip([example(form) for form in [*shared, "f(x)", "g('x')", "h(x)"]])


def test_the_constructors_are_read_back_from_their_file(induced, tmp_path):
    path = tmp_path / "constructors.json"
    path.write_text(json.dumps(induced.to_json()))
    assert InducedSignature.read(path) == induced
    path.write_text("[]")
    with pytest.raises(KanlogError, match="not the constructors.json"):
        InducedSignature.read(path)


def check_round_trip(examples):
    induced = induce(examples)
    terms = [parse_term(str(induced.term(each))) for each in examples]
    resolve(induced.source()).signatures["Meaning"].checker.check(terms)
    trees = [induced.tree(term).example() for term in terms]
    assert list(map(tree_key, trees)) == list(map(tree_key, examples))


@pytest.mark.slow
@pytest.mark.parametrize(
    "file",
    [
        "geoquery/iid-train.json",
        "geoquery-prolog/train.tsv",
        "atis-lambda/test.tsv",
        "overnight/calendar-train.tsv",
        "cogs/dev.tsv",
        "amr/test.txt",
    ],
)
def test_real_corpora(shared, file):
    check_round_trip(read_corpus(shared / "data" / file).examples[:500])
