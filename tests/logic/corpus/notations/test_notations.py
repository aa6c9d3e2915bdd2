import json
import random
import re
from itertools import count

import conllu
import pytest

from logic.corpus import Tree, parse_form, read_corpus, tree_key, write_form
from logic.corpus.limits import MAX_DEPTH, MAX_LABEL, MAX_POSITIONS
from logic.corpus.notations import recognise
from logic.errors import CorpusError, LimitError
from tests.logic.corpus.samples import AMR, CONLLU, FORMS


def shown(example):
    """Each position as address=word/category."""
    rows = zip(example.shape.addresses, example.words, example.categories, strict=True)
    return sorted(f"{address}={word}/{category}" for address, word, category in rows)


@pytest.mark.parametrize("notation", FORMS)
def test_notations_are_recognised(notation):
    assert recognise(FORMS[notation]) == notation


@pytest.mark.parametrize("notation", ["cogs", "cogs-varfree", "recogs"])
def test_cogs_notations_give_the_same_positions(notation):
    modifier, control, relative = (shown(parse_form(form, notation)) for form in FORMS[notation])
    assert modifier == [
        "=fetch/verb",
        "agent=heron/noun",
        "theme.nmod_in=barn/noun",
        "theme=flute/noun",
    ]
    assert control == [
        "=refuse/verb",
        "agent=Siân/name",
        "xcomp.agent=Siân/name",
        "xcomp=yawn/verb",
    ]
    assert relative == [
        "=tickle/verb",
        "agent=?/wh",
        "theme.nmod.agent=lynx/noun",
        "theme.nmod=yawn/verb",
        "theme=lynx/noun",
    ]


def test_a_bare_noun_phrase_is_rooted_at_its_head_noun():
    conjuncts = [
        *("lynx(x_1)", "lynx.nmod(x_1,x_3)", "see.agent(x_3,x_1)", "see.theme(x_3,x_5)"),
        *("gecko(x_5)", "gecko.nmod(x_5,x_7)", "yawn.agent(x_7,x_5)"),
    ]
    expected = (
        "lynx ( nmod = see ( agent = lynx , theme = gecko ( nmod = yawn ( agent = gecko ) ) ) )"
    )
    for order in (conjuncts, conjuncts[::-1]):
        assert tree_key(parse_form(" AND ".join(order))) == tree_key(parse_form(expected))


def test_joined_recogs_sentences_hang_from_one_root():
    form = "lynx(1) ; Kofi(2) ; yawn(3) AND agent(3, 1) AND wade(4) AND agent(4, 2)"
    assert shown(parse_form(form)) == [
        "=<root>/<root>",
        "root.agent=Kofi/name",
        "root.agent=lynx/noun",
        "root=wade/verb",
        "root=yawn/verb",
    ]
    with pytest.raises(CorpusError, match="not connected"):
        parse_form(f"barn(9) ; {form}")


def test_a_name_may_have_a_modifier():
    form = "yawn.agent(x_3, Kofi) AND Kofi.nmod.in(Kofi, x_2) AND barn(x_2)"
    expected = parse_form("yawn ( agent = Kofi ( nmod . in = barn ) )")
    assert shown(parse_form(form)) == shown(expected)
    assert tree_key(parse_form(form)) == tree_key(expected)


@pytest.mark.parametrize("notation", ["cogs", "cogs-varfree", "recogs"])
@pytest.mark.parametrize("space", ["", "  "])
def test_spacing_inside_a_form_does_not_matter(notation, space):
    for form in FORMS[notation]:
        respaced = re.sub(r" ?([().,;=_*]) ?", rf"{space}\1{space}", form)
        assert parse_form(respaced)[:-1] == parse_form(form, notation)[:-1]


@pytest.mark.parametrize(
    ("notation", "index", "expected"),
    [
        ("functional", 0, "=answer|1=size|1.1=town|1.1.1=tŷ croes|1.1.2=_"),
        ("functional", 1, "=count|1=near|1.1=find|1.1.1=grey heron|1.2=next to|1.3=scene"),
        ("functional", 2, "=answer|1=named|1.1=o'neill (inn), the|1.2=\\"),
        ("sexpr", 0, "=answer|1=size|1.1=town|1.1.1=tŷ croes|1.1.2=_"),
        ("sexpr", 2, "=()|1=lambda|1.1=x|1.2=owns|1.2.1='kofi|1.2.2=x|2=flute"),
        ("brackets", 0, "=S|NP=NP|NP.Det=the|NP.N=heron|VP=VP|VP.V=yawned"),
        ("brackets", 1, r"=S|NP=NP|NP.N=Siân|VP=VP|VP.V=fetched|VP.NP=NP|VP.NP.Det=a|"
         r"VP.NP.N=flute|\.=."),
        ("top", 0, "=IN:SET_ALARM|SL:TIME=at six"),
        ("top", 1, "=IN:GET_ROUTE|SL:PLACE=IN:GET_HOME|SL:PLACE.SL:CONTACT=Siân"),
        ("penman", 1, "=lynx|ARG0-of=tickle-01|ARG0-of.ARG1=lynx|ARG0-of.polarity=-"),
        ("penman", 2, "=barn|quant=3"),
        ("json", 1, r"=a|x\.y=b"),
    ],
)  # fmt: skip
def test_positions(notation, index, expected):
    example = parse_form(FORMS[notation][index], notation)
    assert "|".join(map("=".join, example.positions())) == expected


def test_a_reentrant_node_is_unfolded_with_its_subtree():
    positions = set(parse_form(FORMS["penman"][0]).positions())
    assert {("ARG0.name.op1", "Siân"), ("ARG1.ARG0.name.op1", "Siân")} < positions


def test_penman_files(save):
    first, second = read_corpus(save(AMR, "bank.txt")).examples
    assert (first.line, first.sentence) == (3, "The lynx refuses to yawn .")
    assert (second.line, second.sentence, second.type) == (10, "Three barns", "counting")
    assert shown(second) == ["=barn/concept", "quant=3/constant"]
    assert first.categories[0] == "frame"


def test_trees_that_span_lines_need_no_blank_line_between_them(save):
    text = "( (S (NP (N Kofi))\n\t(VP (V yawned))))\n(S (NP (N Ines))\n   (VP (V waded)))\n"
    corpus = read_corpus(save(text, "trees.mrg"))
    assert [(e.line, e.words[-1]) for e in corpus.examples] == [(1, "yawned"), (3, "waded")]


def test_conllu(save):
    corpus = read_corpus(save(CONLLU, "bank.conllu"))
    first, second = corpus.examples
    assert (first.line, first.sentence) == (1, "Siân can't yawn.")
    assert shown(first) == [
        "=yawn/VERB",
        "advmod:neg=n't/PART",
        "aux=can/AUX",
        "nsubj=Siân/PROPN",
        "punct=./PUNCT",
    ]
    assert (second.line, second.type) == (11, "two_roots")
    assert second.shape.template == ("", "root", "root", "root.nsubj", "root.nsubj")
    assert {("Siân", "Gender", "Fem"), ("lynx", "Number", "Plur")} < corpus.inventory.attributes


@pytest.mark.slow
def test_conllu_agrees_with_the_librarys_own_trees(shared):
    def tree(node):
        token = node.token
        word = token["form"] if token["lemma"] == "_" else token["lemma"]
        children = [(child.token["deprel"], tree(child)) for child in node.children]
        return Tree(word, children, token["upos"], token["upos"], token["feats"] or {})

    path = shared / "data/ud-welsh/test.conllu"
    expected = [tree(each.to_tree()) for each in conllu.parse(path.read_text(encoding="utf-8"))]
    assert [Tree.of(example) for example in read_corpus(path).examples] == expected


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("\t4\taux", "\t9\taux", 1, "the HEAD 9 is not a word"),
        ("\t4\taux", "\t2\taux", 1, "cycle"),
        ("\t4\taux", "\t_\taux", 5, "expected a HEAD"),
        ("\t4\taux", "\tfour\taux", 5, "four"),
        ("\tAUX\t_", "\tAUX", 5, "found 9"),
        ("_\n\n# text = Herons", "_\n# text = Herons", 12, "expected the ID 6, found 1"),
    ],
)
def test_malformed_conllu(save, old, new, line, cause):
    with pytest.raises(CorpusError, match=cause) as caught:
        read_corpus(save(CONLLU.replace(old, new)))
    assert caught.value.line == line


@pytest.mark.parametrize(
    ("notation", "form", "cause"),
    [
        ("cogs", "lynx ( x _ 1", "expected ) at the end"),
        ("cogs", "lynx ( x _ 1 ) yawn . agent ( x _ 2 , x _ 1 )", "expected AND or ;"),
        ("cogs", "yawn . agent ( x _ 2 , x _ 1 )", "no conjunct gives a word to the variable x_1"),
        ("cogs", "lynx ( x _ 1 ) AND yawn . agent ( x _ 2 , Kofi )", "not connected"),
        ("cogs", "lynx ( x _ 1 ) AND * lynx ( x _ 1 )", "introduced twice"),
        ("cogs", "see . agent ( x _ 1 , Kofi ) AND eat . theme ( x _ 1 , Ines )", "see and eat"),
        ("cogs", "see . agent ( x _ 1 )", "needs two arguments"),
        ("cogs", "see ( x _ 1 , Kofi )", "no role"),
        ("cogs", "a ( x _ 1 ) AND b . c ( x _ 2 , x _ 2 )", "nothing leads to x_2"),
        ("cogs", "LAMBDA a . lynx ( a", "expected a primitive"),
        ("cogs", "Kofi", "primitive"),
        ("recogs", "The lynx ( 1 ) ; yawn ( 2 ) AND agent ( 2 , 1 )", 'found "The lynx ( 1 )"'),
        ("recogs", "lynx ( 1 ) AND agent ( 2 , 1 )", "the variable 2"),
        ("cogs-varfree", "yawn ( agent = lynx", "not closed"),
        ("cogs-varfree", "yawn ( agent = lynx ) )", "has no ( before it"),
        ("cogs-varfree", "yawn ( lynx )", "expected role = word"),
        ("cogs-varfree", "yawn = lynx", "no role before it"),
        ("functional", "f(a, )", "expected a comma and an argument"),
        ("functional", "f(a) g(b)", "more text follows"),
        ("functional", "f('a)", "quotation mark"),
        ("functional", "f(g(a)", "not closed"),
        ("sexpr", "(f a))", "has no ( before it"),
        ("brackets", "(S (NP) (V ran))", "must hold a tag"),
        ("top", "[IN:A [IN:B ] ]", "expected [SL:"),
        ("penman", "(a / b) (c / d)", "more text follows"),
        ("penman", "(a / b :ARG0)", "no target"),
        ("penman", "(a / b :ARG0 (a / c))", "introduced twice"),
        ("penman", "(a :ARG0 (b / c))", "no concept"),
        ("penman", '(a /" b)', "quotation mark is not closed"),
        ("json", '{"word": "a", "childern": []}', "did you mean children?"),
        ("json", '{"word": "a", "children": [{"word": "b"}]}', "no label"),
        ("json", '{"word": 3}', "must be a string"),
        ("json", r'{"word": "a\u0000"}', "NUL"),
        (None, "just some words", "any known notation"),
    ],
)
def test_malformed_forms(notation, form, cause):
    with pytest.raises(CorpusError, match=re.escape(cause)):
        parse_form(form, notation)


def chain_of(notation, depth):
    numbers = range(depth)
    return {
        "cogs": "".join(f"a.b(x_{n},x_{n + 1}) AND " for n in numbers) + f"a(x_{depth})",
        "recogs": "".join(f"a({n}) AND b({n},{n + 1}) AND " for n in numbers) + f"a({depth})",
        "cogs-varfree": "a(b=" * depth + "a" + ")" * depth,
        "functional": "a(" * depth + "a" + ")" * depth,
        "sexpr": "(a " * depth + "a" + ")" * depth,
        "brackets": "(A " * depth + "(A a)" + ")" * depth,
        "penman": "".join(f"(v{n} / a :b " for n in numbers) + "c" + ")" * depth,
        "json": '{"label":"b","word":"a","children":[' * depth
        + '{"label":"b","word":"a"}'
        + "]}" * depth,
        "conllu": "\n".join(f"{n + 1}\ta\ta\tX\t_\t_\t{n}\tb\t_\t_" for n in range(depth + 1)),
        "top": "[IN:A [SL:B " * depth + "a" + " ] ]" * depth,
    }[notation]


@pytest.mark.parametrize("notation", [*FORMS, "conllu"])
def test_the_limit_on_nesting(notation):
    example = parse_form(chain_of(notation, MAX_DEPTH), notation)
    assert example.shape.template[-1].count(".") + 1 == MAX_DEPTH
    assert tree_key(example) == tree_key(example)
    assert write_form(example).count('"word"') == MAX_DEPTH + 1
    for depth in (MAX_DEPTH + 1, 3000):
        with pytest.raises(LimitError, match="levels deep"):
            parse_form(chain_of(notation, depth), notation)


def test_the_limits_on_positions_and_labels():
    doubling = "".join(f"a.b(x_{n},x_{n + 1}) AND a.c(x_{n},x_{n + 1}) AND " for n in range(80))
    with pytest.raises(LimitError, match="positions"):
        parse_form(doubling + "a(x_80)")
    assert len(parse_form(f"f({'a,' * (MAX_POSITIONS - 2)}a)").words) == MAX_POSITIONS
    with pytest.raises(LimitError, match="positions"):
        parse_form(f"f({'a,' * (MAX_POSITIONS - 1)}a)")
    with pytest.raises(LimitError, match="label"):
        parse_form(f"a ( {'b' * (MAX_LABEL + 1)} = c )")


def random_tree(rng, words, labels, depth=3):
    children = labels(rng.randint(depth == 3, 3) if depth else 0)
    children = [(label, random_tree(rng, words, labels, depth - 1)) for label in children]
    return Tree(rng.choice(words), children, mark="" if children else rng.choice(["", "*"]))


def conjuncts_of(tree, variable, numbers, recogs):
    name = (lambda n: n) if recogs else (lambda n: f"x _ {n}")
    found = [f"{tree.mark} {tree.word} ( {name(variable)} )"]
    for label, child in tree.children:
        below = next(numbers)
        predicate = label.replace("_", " . ") if recogs else f"{tree.word} . {label}"
        found += [f"{predicate} ( {name(variable)} , {name(below)} )"]
        found += conjuncts_of(child, below, numbers, recogs)
    return found


@pytest.mark.parametrize("seed", range(40))
def test_a_random_tree_survives_every_cogs_notation(seed):
    rng = random.Random(seed)
    roles = ["agent", "theme", "nmod_in"]
    tree = random_tree(rng, ["lynx", "o'hare", "猫", "a\\b"], lambda n: rng.choices(roles, k=n))
    example = tree.example()
    assert Tree.of(example) == tree
    forms = [("cogs-varfree", write_form(example, "cogs-varfree"))]
    forms += [("json", json.dumps(json.loads(write_form(example))["tree"]))]
    for notation in ("cogs", "recogs"):
        conjuncts = conjuncts_of(tree, 0, count(rng.randint(1, 50)), notation == "recogs")
        rng.shuffle(conjuncts)
        forms.append((notation, " AND ".join(conjuncts)))
    for notation, form in forms:
        assert tree_key(parse_form(form, notation)) == tree_key(example), form


@pytest.mark.parametrize("seed", range(20))
def test_any_word_survives_functional_notation(seed):
    words = ["f", "two words", "it's", "'", '"a"', "a,b", "(", "\\", " pad ", "a;b", "猫"]
    tree = random_tree(random.Random(seed), words, lambda n: [str(i + 1) for i in range(n)])
    example = tree.example()
    again = parse_form(write_form(example, "functional"), "functional")
    assert list(again.positions()) == list(example.positions())


def test_functional_forms_are_written_as_they_were_read():
    assert [write_form(parse_form(f), "functional") for f in FORMS["functional"]] == FORMS[
        "functional"
    ]


def test_what_a_notation_cannot_say_is_refused():
    example = Tree("two words", [("agent", Tree("b"))]).example()
    for notation in ("functional", "cogs-varfree", "penman"):
        with pytest.raises(CorpusError):
            write_form(example, notation)


@pytest.mark.parametrize(
    "output",
    [
        "heron ( 1 ) ; flute ( 2 ) ; barn ( 3 ) ; fetch ( 4 ) AND agent ( 4 , 1 ) "
        "AND theme ( 4 , 2 ) AND nmod . in ( 2 , 3 )",
        FORMS["recogs"][0] + " AND agent ( 5 , 31 )",
        FORMS["recogs"][0].replace("nmod . in ( 8", "nmod . in ( 31"),
        FORMS["cogs"][0].replace("AND flute ( x _ 4 ) ", ""),
    ],
)
def test_near_misses_are_not_the_same_tree(output):
    gold = tree_key(parse_form(FORMS["cogs"][0]))
    assert tree_key(parse_form(FORMS["recogs"][0])) == gold
    assert tree_key(parse_form(output)) != gold


def test_indices_are_neither_labels_nor_words():
    form = "( (S (NP-SBJ-{0} (CD 1-2)) (VP=7 (-LRB- -LRB-) (NP (-NONE- *T*-{1})))) )"
    one, renumbered, unlinked = (parse_form(form.format(*n)) for n in ("11", "22", "12"))
    assert shown(one) == [
        "=S/S",
        "NP-SBJ.CD=1-2/CD",
        "NP-SBJ=NP-SBJ/NP-SBJ",
        "VP.-LRB-=-LRB-/-LRB-",
        "VP.NP.-NONE-=*T*/-NONE-",
        "VP.NP=NP/NP",
        "VP=VP/VP",
    ]
    assert shown(one) == shown(renumbered) == shown(unlinked)
    assert tree_key(one) == tree_key(renumbered) != tree_key(unlinked)


@pytest.mark.parametrize(
    ("form", "notation", "words"),
    [
        ("( (S (V swim)) (. .) )", "brackets", "<root>|S|swim|."),
        ("( (S (NP-SBJ the grey owl) (VP hoots) .) )", "brackets", "S|NP-SBJ|the|grey|owl|hoots|."),
        ("(S (NP the grey owl) (VP hoots))", "brackets", "S|NP|the|grey|owl|hoots"),
        (r"(S (V swim) (SYM :\)) (SYM \(:))", "brackets", r"S|swim|:\)|\(:"),
        (r"(S (V swim) (SYM \))", "brackets", "S|swim|\\"),
        ("(S\xa0(CD\xa010\xa0000)\xa0(N owls))", "brackets", "S|10\xa0000|owls"),
        ("(s1c/cook-01 :ARG0 (s1o/otter))", "penman", "cook-01|otter"),
        ('{"word":"yawn","children":[{"label":"agent","word":"Kofi"}]}', "json", "yawn|Kofi"),
        (
            "(AND (JOIN keeps heron) (JOIN near mere))",
            "sexpr",
            "AND|JOIN|keeps|heron|JOIN|near|mere",
        ),
    ],
)
def test_forms_as_treebanks_write_them(save, form, notation, words):
    corpus = read_corpus(save(form + "\n", "bank.txt"))
    assert (corpus.inventory.notation, "|".join(corpus.examples[0].words)) == (notation, words)
