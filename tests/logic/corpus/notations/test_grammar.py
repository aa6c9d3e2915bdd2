"""A user's own grammar as a notation."""

import multiprocessing
import random
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import lark
import pytest

from logic.corpus import ReadOptions, Tree, notations, parse_form, read_corpus, read_inventory
from logic.corpus.notations import _compiling, _lalr, parser
from logic.errors import CorpusError, LimitError
from tests.logic.corpus.notations.programs import PROGRAMS, drawn

PCFG = Path(__file__).parents[4] / "examples/pcfg.lark"
SUMS = """\
?start: sum
?sum: atom | sum "+" atom -> plus
?atom: number | pair | call | "(" sum ")"
number: SIGN? INT
pair: "<" _two ["," number] ">"
_two: atom "," atom
call: NAME "(" (named_label | rest_label) ")"
named_label: NAME "=" sum
rest_label: "*" atom+
SIGN: "-"
%import common (INT, WS)
%import common.CNAME -> NAME
%ignore WS
"""


@pytest.mark.parametrize(
    ("form", "tree"),
    [
        ("1 + (- 2 + 3)", "plus(1, plus(- 2, 3))"),
        ("<1, 2>", "pair(1, 2)"),
        ("f(base = 1 + 2)", "f(base=plus(1, 2))"),
        ("f(* 1 2)", "f(rest=1, rest=2)"),
    ],
)
def test_larks_tree_is_the_tree(save, form, tree):
    assert drawn(Tree.of(parse_form(form, str(save(SUMS, "sums.lark"))))) == tree


def test_a_category_is_a_rules_name(save):
    example = parse_form("<1, f(x=2)>", str(save(SUMS, "sums.lark")))
    assert example.categories == ("pair", "number", "call", "number")


@pytest.mark.parametrize("notation", sorted(PROGRAMS.keys() - {"sql"}))
def test_our_loop_agrees_with_larks_own(notation):
    text = Path(notations.__file__).with_name(f"{notation}.lark").read_text(encoding="utf-8")
    ours, theirs = _lalr.Parser(notation, text), lark.Lark(text, parser="lalr", regex=True)

    def outcome(parse, form):
        try:
            return parse(form)
        except (CorpusError, lark.UnexpectedInput):
            return None

    rng = random.Random(0)
    forms = list(PROGRAMS[notation])
    for form in rng.choices(forms, k=300):
        cut, source = rng.randrange(len(form)), rng.randrange(len(form))
        forms.append(
            form[:cut] + form[source:][: rng.randrange(4)] + form[cut + rng.randrange(3) :]
        )
    assert [outcome(ours.parse, f) for f in forms] == [outcome(theirs.parse, f) for f in forms]


def test_a_token_may_outrank_what_is_ignored(save):
    grammar = 'start: line (_END line)*\nline: /\\w+/+\n_END.2: "\\n"\n%ignore /\\s/\n'
    example = parse_form("a b \n c", str(save(grammar, "lines.lark")))
    assert example.words == ("start", "a b", "c")


def test_equal_forms_are_parsed_once():
    assert parser("scan")("jump twice") is parser("scan")(" ".join(["jump", "twice"]))


def test_workers_need_no_access_to_the_grammar(save):
    corpus, grammar = save("1 + 2\n<1, 2>\n3 + 4\n"), save(SUMS, "sums.lark")
    options = ReadOptions(format=grammar)
    grammar.unlink()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        inventory = read_inventory(corpus, options, executor=pool)
    assert inventory == read_inventory(corpus, options)
    assert (inventory.examples, inventory.notation) == (3, str(grammar))


def test_an_edited_grammar_is_read_again(save):
    for rule in ("one", "other"):
        grammar = save(f'?start: {rule}\n{rule}: "a"\n', "my.lark")
        assert parse_form("a", str(grammar)).words == (rule,)


@pytest.mark.parametrize(
    ("grammar", "line", "cause"),
    [
        ('start: a\na: ("x"\n', 2, "the end of the line is not expected"),
        ('start: a\na "x"\n', 2, 'this text is not expected here: "x"'),
        ('start: a\na: "x" ¬\n', 2, "this text is not expected here: ¬"),
        ('// no b here\nstart: a\n\na: b "x"\n', 4, "'b' used but not defined"),
        ("start: a\na: WORD\n", 2, "'WORD' used but not defined"),
        ('start: a\na: "x"\na: "y"\n', 3, "'a' defined more than once"),
        ('begin: "x"\n', 1, "no rule called start"),
        ("", 1, "no rule called start"),
        ('start: a | b\na: "x"\nb: "x"\n', 2, "rules a and b, which fit the same text"),
        ("start: A\nA: /x*/\n", 2, "can match the empty string"),
        ("start: A\nA: /(x/\n", 2, "cannot be compiled"),
        ('start: _a\n?_a: "x"\n', 2, "cannot use the ?rule"),
        ("start: A\n%import nowhere.A\n", 2, "nowhere.lark"),
        ("start: A\n%import some.folder.A\n", 2, "there is no grammar some"),
        ('start: a\na: "a".."z" | "a".."bc"\n', 2, 'range "a".."bc" must be one character'),
        ('start: a\na: "\\x"\n', 2, "a backslash that begins no valid escape"),
        ('start: A -> a\nA: "x" -> b\n', 2, "not allowed in terminals"),
        ('start: a "\\""\na: ""\n', 2, "empty terminals"),
        ('start: a~2\na: "x"~3..1\n', 2, "3..1 isn't allowed"),
        ("start: A\n%import common.A\n", 1, "'A' used but not defined"),
    ],
)
def test_a_faulty_grammar_gets_file_line_and_cause(save, grammar, line, cause):
    path = save(grammar, "my.lark")
    with pytest.raises(CorpusError) as caught:
        ReadOptions(format=path)
    assert cause in caught.value.cause
    assert (caught.value.file, caught.value.line) == (str(path), line)


def test_the_hint_for_rules_in_conflict_mends_them(save):
    grammar = 'start: noun | verb\nnoun: "duck"\nverb: "duck"\n'
    with pytest.raises(CorpusError) as caught:
        ReadOptions(format=save(grammar, "my.lark"))
    assert '"noun.2:" for "noun:"' in caught.value.hint
    mended = save(grammar.replace("noun:", "noun.2:"), "my.lark")
    assert parse_form("duck", str(mended)).categories == ("start", "noun")


def test_a_missing_grammar_and_a_misspelt_format():
    with pytest.raises(CorpusError, match="nowhere.lark: cannot read"):
        ReadOptions(format="nowhere.lark")
    with pytest.raises(CorpusError, match="did you mean sparql"):
        ReadOptions(format="sparkl")
    assert ReadOptions(format="SQL").format == "sql"


def test_a_label_does_not_swallow_words(save):
    grammar = save("start: name_label\nname_label: /\\w+/\n", "my.lark")
    with pytest.raises(CorpusError, match='gives the label "Kofi" to no node'):
        parse_form("Kofi", str(grammar))


@pytest.mark.parametrize(
    ("grammar", "cause"),
    [
        ("start: /(a|aa)+b/", "a pattern of .*my.lark takes more than"),
        ("start: " + " ".join(f'"k{n}"?' for n in range(40)), "too large to compile"),
        ("start: a\n?a.2: a | /a+/", "steps"),
    ],
)
def test_a_slow_grammar_meets_a_limit(save, monkeypatch, grammar, cause):
    monkeypatch.setattr(_compiling, "MAX_COMPILE_SECONDS", 0.3)
    monkeypatch.setattr(_lalr, "MAX_TOKEN_SECONDS", 0.1)
    monkeypatch.setattr(_lalr, "MAX_PARSER_STEPS", 10_000)
    with pytest.raises(LimitError, match=cause):
        parse_form("a" * 80, str(save(grammar, "my.lark")))


@pytest.mark.slow
def test_pcfg_sets_trees_give_its_published_outputs(shared):
    functions = {
        "copy": lambda x: x,
        "reverse": lambda x: x[::-1],
        "shift": lambda x: x[1:] + x[:1],
        "echo": lambda x: x + x[-1:],
        "swap_first_last": lambda x: x[-1:] + x[1:-1] + x[:1],
        "repeat": lambda x: x + x,
        "append": lambda x, y: x + y,
        "prepend": lambda x, y: y + x,
        "remove_first": lambda x, y: y,
        "remove_second": lambda x, y: x,
    }

    def value(tree):
        if tree.category == "string":
            return [letter.word for _, letter in tree.children]
        return functions[tree.word](*(value(child) for _, child in tree.children))

    corpus = read_corpus(shared / "data/pcfg/dev.src", ReadOptions(format=PCFG))
    outputs = (shared / "data/pcfg/dev.tgt").read_text(encoding="utf-8").splitlines()
    assert [value(Tree.of(example)) for example in corpus.examples] == list(map(str.split, outputs))
