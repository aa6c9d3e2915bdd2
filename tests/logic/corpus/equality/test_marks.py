"""The marks are held to grading: none on a right output, and only real ones on a wrong output."""

import random
from itertools import permutations

import pytest

from logic.corpus import Tree, first_difference, parse_form, read_corpus
from logic.corpus.equality.marks import graded_words, marked_lines, marked_tokens
from logic.errors import CorpusError
from tests.logic.corpus.samples import FORMS


def marks(gold, output, notation, **options):
    forms = parse_form(gold, notation), parse_form(output, notation)
    return [str(line) for line in marked_lines(*forms, notation, **options)]


def texts(side):
    return tuple(term.text for term in side)


def check_against_grading(gold, output, notation):
    lines = marked_lines(gold, output, notation)
    assert bool(lines) == (first_difference(gold, output, notation) is not None)
    for line in lines:
        assert texts(line.output) != texts(line.gold)
        assert all(any(term.is_marked for term in side) for side in line if side)
    return lines


@pytest.mark.parametrize(
    ("notation", "gold", "output", "expected"),
    [
        ("functional", "f(g(a), b)", "f(g(c), b)", ["g –1→ [c] | g –1→ [a]"]),
        ("functional", "f(g(a, b))", "f(g(a))", [" | g [–2→] [b]"]),
        (
            "functional",
            "f(g(a, b))",
            "f(h(g(a, b)))",
            ["[h] –1→ g | [f] –1→ g", "f [–1→] [h] | "],
        ),
        (
            "cogs-varfree",
            "nap ( agent = * cat )",
            "nap ( agent = cat )",
            ["nap –agent→ cat [(no mark)] | nap –agent→ cat [(*)]"],
        ),
        (
            "penman",
            "(w / wash :ARG0 (o / otter) :ARG1 o)",
            "(w / wash :ARG0 (o / otter) :ARG1 (p / otter))",
            ["wash –ARG1→ [otter #2] | wash –ARG1→ [otter]"],
        ),
        (
            "brackets",
            "(S (NP (D the) (N owl)) (VP (V saw) (NP (N mice))))",
            "(S (NP (D the) (A old) (N owl)) (VP (V saw) (NP (N mice))))",
            ["NP (the old owl) [–A→] [old] | "],
        ),
        (
            "top",
            "[IN:A [SL:B b ] [SL:C c ] ]",
            "[IN:A [SL:C c ] [SL:B b ] ]",
            ["b [after] c | b [before] c"],
        ),
        (
            "lambda",
            "(lambda $0 e (and (flight $0) (to $0 rome:ci)))",
            "(lambda $7 e (and (to $7 oslo:ci) (flight $7)))",
            ["to –2→ [oslo:ci] | to –2→ [rome:ci]"],
        ),
    ],
)
def test_one_fault_gets_its_own_line_and_nothing_else_is_marked(notation, gold, output, expected):
    assert marks(gold, output, notation) == expected


@pytest.mark.parametrize("notation", FORMS)
def test_in_every_notation_only_other_forms_are_marked(notation):
    forms = [parse_form(form, notation) for form in FORMS[notation]]
    for gold in forms:
        for output in forms:
            assert bool(check_against_grading(gold, output, notation)) == (gold is not output)


def tree_of(arcs, word="w0"):
    return Tree(word, [(label, tree_of(arcs, to)) for at, label, to in arcs if at == word])


def test_with_distinct_words_the_marked_arcs_are_those_that_the_other_tree_lacks():
    rng = random.Random(0)
    for _ in range(300):
        size = rng.randint(2, 12)

        def arc_to(number):
            return f"w{rng.randrange(number)}", rng.choice("abc"), f"w{number}"

        gold = [arc_to(number) for number in range(1, size)]
        output = [arc_to(n) if rng.random() < 0.2 else arc for n, arc in enumerate(gold, 1)]
        rng.shuffle(output)
        lines = check_against_grading(tree_of(gold).example(), tree_of(output).example(), "json")
        for side, (ours, theirs) in enumerate([(output, gold), (gold, output)]):
            expected = {(at, f"–{label}→", to) for at, label, to in set(ours) - set(theirs)}
            assert {texts(line[side]) for line in lines if line[side]} == expected


def test_with_repeated_words_a_wrong_tree_has_marks_and_a_right_one_none():
    rng = random.Random(1)

    def tree(depth):
        children = [(rng.choice("AB"), tree(depth - 1)) for _ in range(rng.randint(0, depth))]
        return Tree(rng.choice("xy"), children, mark=rng.choice(["", "", "", "*"]))

    for notation in "json", "brackets", "top", "sparql":
        for _ in range(150):
            check_against_grading(tree(2).example(), tree(2).example(), notation)


@pytest.mark.parametrize(
    ("operands", "expected"),
    [
        ([("object", "M1"), ("subject", "M0")], []),
        ([("object", "M1"), ("subject", "M5")], ["[M5] :p M1 | [M0] :p M1"]),
        ([("object", "M0"), ("subject", "M1")], ["[M1] :p [M0] | [M0] :p [M1]"]),
        (
            [("1", "M0"), ("2", "M1")],
            [
                "M0 :p M1 [(relation 1: entity 2: entity)] | "
                "M0 :p M1 [(relation subject: entity object: entity)]"
            ],
        ),
    ],
)
def test_the_operands_of_a_clause_go_by_their_labels(operands, expected):
    gold = parse_form("ASK { M0 :p M1 }", "sparql")
    leaves = [(label, Tree(word, mark="entity")) for label, word in operands]
    output = Tree("ask", [("where", Tree(":p", leaves, mark="relation"))], mark="ask").example()
    assert [str(line) for line in check_against_grading(gold, output, "sparql")] == expected


def query(triples):
    return parse_form(f"ASK {{ {' . '.join(map(' '.join, triples))} }}", "sparql")


def renamed(triples, names):
    return [tuple(names.get(term, term) for term in triple) for triple in triples]


def test_a_query_has_as_few_triples_marked_as_under_any_renaming():
    rng = random.Random(0)
    variables = ["?a", "?b", "?c"]
    renamings = [dict(zip(variables, order, strict=True)) for order in permutations(variables)]
    terms = [*variables, "M0", "M1"]
    possible = [(s, p, o) for p in (":p", ":q", ":r") for s, o in permutations(terms, 2)]
    for _ in range(200):
        gold = rng.sample(possible, rng.randint(2, 7))
        edited = [*gold[rng.randint(0, 1) :], *rng.sample(possible, rng.randint(0, 2))]
        output = renamed(rng.sample(edited, len(edited)), rng.choice(renamings))
        lines = check_against_grading(query(gold), query(output), "sparql")
        extra, missing = ([texts(line[n]) for line in lines if line[n]] for n in (0, 1))
        assert set(missing) <= set(gold) and set(extra).isdisjoint(gold)
        fewest = min(len(set(gold) ^ set(renamed(output, names))) for names in renamings)
        assert len(extra) + len(missing) == fewest


def test_a_parse_is_marked_word_by_word_in_its_graded_columns():
    gold = "# a comment\n1 the the DET _ _ 2 det _ _\n2 cats cat NOUN _ Number=Plur 0 root _ x"
    gold = gold.replace(" ", "\t").replace("#\ta\t", "# a ")
    assert graded_words(gold, False) == [
        ("1 the", "det", "of 2 cats"),
        ("2 cats", "root", "of ROOT"),
    ]
    other_tag = gold.replace("NOUN", "VERB")
    assert marks(gold, other_tag, "conllu") == []
    assert marks(gold, other_tag, "conllu", strict=True) == [
        "2 cats root of ROOT cat [VERB] Number=Plur | 2 cats root of ROOT cat [NOUN] Number=Plur"
    ]
    assert marks(gold, other_tag.replace("det", "amod"), "conllu") == [
        "1 the [amod] of 2 cats | 1 the [det] of 2 cats"
    ]


def test_applying_the_marks_on_tokens_gives_the_gold():
    rng = random.Random(0)
    for _ in range(200):
        gold, output = (rng.choices("AB", k=rng.randint(0, 6)) for _ in range(2))
        lines = marked_tokens(gold, output)
        assert bool(lines) == (gold != output)
        kept = []
        for side, tokens in enumerate([output, gold]):
            spans = [line[side][0].text.strip(":").split()[1::2] for line in lines if line[side]]
            marked = {n for span in spans for n in range(int(span[0]), int(span[-1]) + 1)}
            kept.append([token for n, token in enumerate(tokens, 1) if n not in marked])
        assert kept[0] == kept[1]


@pytest.mark.slow
def test_no_correct_triple_of_mbert_is_marked(shared):
    folder = shared / "data/mcwq"
    golds = read_corpus(folder / "mcd1-test.txt").examples
    outputs = (folder / "mcd1-mbert.txt").read_text(encoding="utf-8").splitlines()
    wrong = 0
    for gold, text in zip(golds, outputs, strict=True):
        try:
            output = parse_form(text, "sparql")
        except CorpusError:
            continue
        lines = check_against_grading(gold, output, "sparql")
        wrong += bool(lines)
        for line in lines:
            assert not line.output or f" {' '.join(texts(line.output))} " not in gold.form
    assert wrong > 2000
