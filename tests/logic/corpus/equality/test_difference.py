import random
from itertools import permutations

import penman
import pytest

from logic.corpus import first_difference, parse_form, read_corpus, tree_key
from logic.errors import CorpusError
from tests.logic.corpus.samples import FORMS

WASH = "(w / wash-01 :ARG0 (o / otter) :ARG1 o)"
WASH_COGS = "otter(x_1) AND wash.agent(x_2, x_1) AND wash.theme(x_2, x_1)"
WASH_RECOGS = "otter(1) ; wash(2) AND agent(2, 1) AND theme(2, 1)"
OWLS = "(S (NP (N owls)) (VP (V hoot)))"
ALARM = "[IN:SET wake me [SL:TIME at 6 : 30 ] [SL:DAY today ] , do n't ? ]"
SELF_JOIN = "SELECT a.x FROM t AS a JOIN t AS b ON a.k = b.up"
CORRELATED = "SELECT a.x FROM t a WHERE a.y > (SELECT avg(b.y) FROM t b WHERE b.k = a.k)"
SCOPES = "(and (exists $1 (p $1)) (exists $1 (q $1)))"
LET = "(let (x0 (A) x1 (B)) (f :a x0 :b x1))"


@pytest.mark.parametrize(
    ("notation", "gold", "old", "new", "expected"),
    [
        ("penman", WASH, ":ARG1 o", ":ARG1 (p / otter)", "structure"),
        ("penman", WASH, ") :ARG1 o", " :ARG1-of w)", None),
        ("penman", WASH, ") :ARG1 o", " :ARG1 w)", "structure"),
        ("penman", WASH, WASH, "(o / otter :ARG0-of (w / wash-01 :ARG1 o))", "structure"),
        ("penman", WASH, "otter", "owl", "word"),
        ("penman", "(o / otter :mod (w / wet))", ":mod", ":domain-of", None),
        ("penman", "(o / otter :mod (w / wet))", ":mod", ":domain", "structure"),
        ("penman", "(o / otter :mode wet)", "wet", "(w / wet)", "mark"),
        ("cogs", WASH_COGS, "theme(x_2, x_1)", "theme(x_2, x_3) AND otter(x_3)", "structure"),
        ("cogs", WASH_COGS, "x_1", "x_7", None),
        ("cogs", WASH_COGS, "otter", "* otter", "mark"),
        ("recogs", WASH_RECOGS, "theme(2, 1)", "theme(2, 3) AND otter(3)", "structure"),
        ("functional", "f(a, b)", "a, b", "b, a", "word"),
        ("brackets", OWLS, OWLS, "(S (VP (V hoot)) (NP (N owls)))", "structure"),
        ("brackets", "(NP (A big) (A red))", "big) (A red", "red) (A big", "word"),
        ("brackets", f"( {OWLS} )", "( (S", "(ROOT (S", None),
        ("brackets", f"( {OWLS} (. .))", "( (S", "(TOP (S", None),
        ("brackets", OWLS, "(S", "(SQ", "structure"),
        ("brackets", OWLS, "(NP", "(NP-1", "mark"),
        ("top", ALARM, " : 30 ] [SL:DAY today ] , do n't ?", ":30] [sl:day today], don't?", None),
        ("top", "[IN:CALL [SL:WHO मेरी दादी ] ]", "मेरी दादी", "मेरीदादी", "word"),
        ("top", ALARM, "at 6", "at6", "word"),
        ("top", ALARM, "] [SL:DAY today ] ,", "] , [SL:DAY today ]", "mark"),
        ("top", "[IN:A [SL:B b ] [SL:C c ] ]", "B b ] [SL:C c", "C c ] [SL:B b", "structure"),
        ("sparql", "ASK { ?a :p M0 . ?a :q ?b }", "?b }", "?b . ?a :p M0 }", None),
        ("sparql", "SELECT ?a { ?a :p ?b }", "SELECT ?a", "SELECT ?b", "structure"),
        ("lambda", SCOPES, "$1 (q $1)", "$2 (q $2)", None),
        ("lambda", SCOPES, "$1 (q $1)", "$2 (q $1)", "structure"),
        ("lispress", LET, "x0", "x5", None),
        ("lispress", LET, ":a x0 :b x1", ":b x1 :a x0", None),
        ("lispress", LET, ":a x0 :b x1", ":a x1 :b x0", "structure"),
        ("lispress", LET, "(A)", "A", "mark"),
        ("sql", SELF_JOIN, SELF_JOIN, "select T1.X from T T1 inner join t T2 on T1.k=T2.up;", None),
        ("sql", SELF_JOIN, "a.x", "b.x", "word"),
        ("sql", SELF_JOIN, "JOIN", "LEFT JOIN", "structure"),
        ("sql", SELF_JOIN, "SELECT", "SELECT DISTINCT", "structure"),
        ("sql", CORRELATED, "= a.k", "= b.k", "mark"),
        ("sql", CORRELATED, "b.y", "y", None),
        ("sql", "SELECT a FROM t WHERE p AND (q OR r)", "p AND (q OR r)", "(r OR q) AND p", None),
        ("sql", "SELECT a FROM t WHERE p AND (q OR r)", "(q OR r)", "q OR r", "structure"),
        ("sql", "SELECT a FROM t WHERE b = 'x'", "'x'", "'X'", "word"),
        ("sql", "SELECT a FROM t ORDER BY a", "BY a", "BY a ASC", None),
        ("sql", "SELECT a FROM t ORDER BY a", "BY a", "BY a DESC", "word"),
        ("sql", "SELECT a FROM t UNION SELECT a FROM u", "UNION", "UNION ALL", "word"),
        ("sql", "WITH zz AS (SELECT a FROM t) SELECT zz.a FROM zz", "zz", "other", None),
    ],
)
def test_an_edit(notation, gold, old, new, expected):
    assert old in gold
    forms = parse_form(gold, notation), parse_form(gold.replace(old, new), notation)
    assert first_difference(*forms, notation) == expected
    assert first_difference(*forms[::-1], notation) == expected


@pytest.mark.parametrize("notation", ["recogs", "cogs-varfree"])
def test_sharing_counts_only_where_both_notations_state_it(notation):
    for row, gold in enumerate(FORMS["cogs"]):
        found = [first_difference(parse_form(gold), parse_form(f), "cogs") for f in FORMS[notation]]
        assert found == [None if other == row else "structure" for other in range(3)]


@pytest.mark.parametrize(
    ("old", "new", "lenient", "strict"),
    [
        ("2 det", "5 det", "structure", "structure"),
        ("0 root", "0 dep", "structure", "structure"),
        ("3 obj", "3 obj:x", None, "structure"),
        ("saw see", "saw _", None, "word"),
        ("Tense=Past", "_", None, "mark"),
    ],
)
def test_dependencies(old, new, lenient, strict):
    gold = (
        "1 the the DET _ _ 2 det _ _\n2 cat cat NOUN _ _ 3 nsubj _ _\n"
        "3 saw see VERB _ Tense=Past 0 root _ _\n4 the the DET _ _ 5 det _ _\n"
        "5 dog dog NOUN _ _ 3 obj _ _"
    )
    output = gold.replace(old, new)
    if new == "5 det":  # the two articles change heads, which leaves the tree as it was
        output = output.replace("4 the the DET _ _ 5", "4 the the DET _ _ 2")
    forms = [parse_form(text.replace(" ", "\t"), "conllu") for text in (gold, output)]
    assert first_difference(*forms, "conllu") == lenient
    assert first_difference(*forms, "conllu", strict=True) == strict


#: How each notation writes a variable, a conjunct, and a query for a variable.
QUERIES = {
    "sparql": ("?v{}", "{1} :{0} {2}", " . ", "SELECT {} WHERE {{ {} }}"),
    "lambda": ("${}", "({} {} {})", " ", "(lambda {} e (and {}))"),
    "prolog": ("V{}", "{}({}, {})", ", ", "answer({}, ({}))"),
    "recogs": ("{}", "{}({}, {})", " AND ", "ask(99) AND for(99, {}) AND {}"),
}


def query(rng, notation, triples):
    """A query for variable 0, with any names for the variables and the conjuncts in any order."""
    variable, conjunct, separator, frame = QUERIES[notation]
    names = [variable.format(number) for number in rng.sample(range(50), 4)]
    conjuncts = [conjunct.format(label, names[a], names[b]) for label, a, b in triples]
    if notation == "recogs":
        conjuncts += [f"thing({name}) AND has(99, {name})" for name in names]
    rng.shuffle(conjuncts)
    return parse_form(frame.format(names[0], separator.join(conjuncts)), notation)


@pytest.mark.parametrize("notation", QUERIES)
def test_forms_are_equal_just_when_renaming_and_reordering_make_them_so(notation):
    rng = random.Random(0)
    possible = [(label, a, b) for label in "pq" for a, b in permutations(range(4), 2)]
    renamings = [(0, *rest) for rest in permutations((1, 2, 3))]
    for _ in range(200):
        triples = rng.sample(possible, rng.randint(2, 6))
        gold, again = query(rng, notation, triples), query(rng, notation, triples)
        assert sorted(gold.positions()) == sorted(again.positions())
        assert first_difference(gold, again, notation) is None
        assert tree_key(gold) == tree_key(again)

        edited = {*triples[1:], rng.choice([each for each in possible if each not in triples])}
        same = any({(by, to[a], to[b]) for by, a, b in triples} == edited for to in renamings)
        output = query(rng, notation, sorted(edited))
        assert (first_difference(gold, output, notation) is None) == same
        assert notation == "recogs" or (tree_key(gold) == tree_key(output)) == same


@pytest.mark.slow
def test_an_amr_bank_laid_out_anew(shared):
    rng = random.Random(0)
    changed = 0
    for gold in read_corpus(shared / "data/amr/test.txt").examples:
        graph = penman.decode(gold.form)
        triples = rng.sample(graph.triples, len(graph.triples))
        tree = penman.configure(penman.Graph(triples, top=graph.top))
        tree.reset_variables("v{i}")
        output = parse_form(penman.format(tree), "penman")
        changed += tree_key(output) != tree_key(gold)
        assert first_difference(gold, output, "penman") is None
    assert changed > 10


@pytest.mark.slow
def test_mbert_on_mcwq(shared):
    golds, outputs = (
        (shared / f"data/mcwq/mcd1-{name}.txt").read_text(encoding="utf-8").splitlines()
        for name in ("test", "mbert")
    )

    def is_right(row, output):
        gold = parse_form(row.partition("OUT:")[2], "sparql")
        try:
            return first_difference(gold, parse_form(output, "sparql"), "sparql") is None
        except CorpusError:
            return False

    assert (sum(map(is_right, golds, outputs)), len(golds)) == (2821, 5310)
