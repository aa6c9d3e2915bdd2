import pytest

from logic.corpus import ReadOptions, Tree, parse_form, read_corpus, tree_key
from qvr_bridge import parse_term, resolve
from qvr_bridge.checking.flat import NodeColumn, column
from qvr_bridge.corpus import corpus_source, example_term, term_tree


def check_round_trip(examples):
    terms = [parse_term(str(example_term(example))) for example in examples]
    module = resolve(corpus_source(terms))
    flats = module.signatures["Meaning"].checker.check(terms)
    assert module.decoders["Write"].depth == max(
        max(column(f.nodes, NodeColumn.DEPTH)) for f in flats
    )
    assert [tree_key(term_tree(term).example()) for term in terms] == list(map(tree_key, examples))


def test_definiteness_counts_and_order_does_not():
    forms = ["f ( a = x , b = * y )", "f ( b = * y , a = x )", "f ( a = x , b = y )"]
    first, reordered, indefinite = (example_term(parse_form(form)) for form in forms)
    assert first == reordered != indefinite


def test_awkward_words_and_attributes():
    child = Tree('"] # \\ {dim}', attributes={"Case": "Nom", "é": "語"}, mark="*")
    check_round_trip([Tree("x" * 200, [("a.b", child), ("a.b", Tree("End"))]).example()])
    check_round_trip([Tree("alone").example()])


def test_the_deepest_tree():
    tree = Tree("w")
    for _ in range(200):
        tree = Tree("w", [("next", tree)])
    check_round_trip([tree.example()])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "column_name"),
    [
        ("cogs/dev.tsv", None),
        ("amr/test.txt", None),
        ("ud-welsh/test.conllu", None),
        ("geoquery/tmcd-test.tsv", None),
        ("top/validation.tsv", "en_parse"),
    ],
)
def test_real_corpora(shared, file, column_name):
    check_round_trip(
        read_corpus(shared / "data" / file, ReadOptions(column=column_name)).examples[:200]
    )
