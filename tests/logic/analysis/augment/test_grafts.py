import json
import os
import re
import subprocess
import sys

import pytest

from logic import KanlogError, ReadOptions, Study, demo_paths
from logic.corpus import Tree, parse_form, read_corpus, tree_key, write_form
from logic.corpus.alignment import Aligner
from logic.corpus.notations import cogs, recogs
from tests import reference
from tests.cogs_grammar import Grammar

ANIMALS = [
    (
        "The cat kicked an owl on the mat .",
        "kick ( agent = * cat , theme = owl ( nmod . on = * mat ) )",
    ),
    ("The owl jumped .", "jump ( agent = * owl )"),
    ("An ant jumped .", "jump ( agent = ant )"),
    ("Bo jumped .", "jump ( agent = Bo )"),
    ("Bo kicked the cat .", "kick ( agent = Bo , theme = * cat )"),
    ("Bo kicked an ant .", "kick ( agent = Bo , theme = ant )"),
    ("The cat wanted to nap .", "want ( agent = * cat , xcomp = nap ( agent = * cat ) )"),
]


def grafts(train, collapse, test=None, **options):
    with Study(train, test, keep_training=True) as study:
        result = study.augment(collapse, **options)
    return [row for row in result.records() if row["made_by"] == "graft"]


def forms(train, collapse, **options):
    return {row["sentence"]: row["form"] for row in grafts(train, collapse, budget=999, **options)}


def written(path, collapse, tmp_path, column=None, **choices):
    """The new rows as their file gives them, once they are seen to be what the result says."""
    new, options = tmp_path / f"new{path.suffix}", ReadOptions(column=column)
    with Study(path, options=options, keep_training=True) as study:
        result = study.augment(collapse, **choices)
    result.write(new)
    corpus = read_corpus(new, options)
    assert result.grafted and corpus.inventory.notation == study.train.notation
    assert [e._replace(line=0, form="") for e in corpus.examples] == [
        e._replace(line=0, form="") for e in result
    ]
    return corpus


def test_a_modified_object_becomes_a_subject_under_arg_alone():
    made = forms(ANIMALS, "arg")
    assert made["An owl on the mat jumped ."] == "jump ( agent = owl ( nmod . on = * mat ) )"
    assert "An owl on the mat jumped ." not in forms(ANIMALS, "last")
    assert forms(ANIMALS, "arg", depth=0) == forms(ANIMALS, "tau") == {}


@pytest.mark.parametrize("size", [2, 3, 5, 8, 15, 30, 60])
def test_a_corpus_too_small_to_align_gives_no_wrong_row(size, tmp_path):
    lines = demo_paths()[0].read_text().splitlines(keepends=True)
    (tmp_path / "few.tsv").write_text("".join(lines[size : 2 * size]))
    grammar = Grammar(demo_paths()[0])
    with Study(tmp_path / "few.tsv") as study:
        made = [each.example for each in study.augment("arg", budget=300).grafted]
    assert [
        e.sentence for e in made if not grammar.accepts(e.sentence, write_form(e, "cogs-varfree"))
    ] == []
    assert made or size < 8


def test_a_and_an_agree_with_a_grafted_word():
    rows = grafts(ANIMALS, "arg+tau", budget=999)
    text = " ".join(row["sentence"] for row in rows).lower()
    assert " a cat " in text and " an owl " in text
    assert not re.search(r"\b(a [aeiou]|an [^aeiou])", text)


def test_a_controlled_subject_follows_its_controller():
    owl = "owl ( nmod . on = * mat )"
    expected = f"want ( agent = {owl} , xcomp = nap ( agent = {owl} ) )"
    assert forms(ANIMALS, "arg")["An owl on the mat wanted to nap ."] == expected


@pytest.mark.parametrize(
    "collapse", ["arg", "last+tau", "rec+tau", "arg+tau+parent", "arg+sibling"]
)
def test_every_row_is_admissible_by_the_definition(collapse):
    train = read_corpus(demo_paths()[0]).examples
    with Study(train) as study:
        result = study.augment(collapse, budget=300)
    sigma, tau = reference.maps(collapse, train, result.examples)
    verdicts = reference.verdicts_under(
        train, result.examples, sigma, tau, signature="local", kinds=collapse.split("+")
    )
    assert set(verdicts) == {"admissible"} and result.grafted
    assert len({e.sentence for e in [*result, *train]}) == len(result) + len(
        {e.sentence for e in train}
    )


def test_the_gates_see_word_order_too(tmp_path):
    with Study(demo_paths()[0]) as study:
        result = study.augment("arg+tau+across", budget=400)
    assert result.refused_grafts["gates"] and result.grafted
    assert not any("agent.nmod_in" in example.shape.addresses for example in result)


@pytest.mark.parametrize(("depth", "deepest"), [(None, 3), (1, 1), (7, 7)])
def test_the_depth_bounds_recursion(depth, deepest):
    rows = grafts(demo_paths()[0], "last", depth=depth, budget=900)
    assert max(row["form"].count("ccomp") for row in rows) == deepest
    with pytest.raises(KanlogError, match="depth must be from 0"):
        grafts(ANIMALS, "arg", depth=1000)


def test_a_deep_program_gives_no_deeper_graft_than_can_be_read(tmp_path):
    (tmp_path / "a.txt").write_text("".join(f"{'f(g(' * n}a{'))' * n}\n" for n in range(1, 95, 6)))
    with Study(tmp_path / "a.txt") as study:
        result = study.augment("last")
    assert result.depth == 30 and result.grafted
    assert max(example.words.count("f") for example in result) <= 31


def test_no_test_sentence_is_made_and_no_test_word_is_used():
    test = [("An owl on the mat jumped .", "jump ( agent = elk )")]
    with Study(ANIMALS, test) as study:
        result = study.augment("arg+tau", budget=5000)
    assert result.test_sentences == 1 and result.grafted
    assert not any(e.sentence == test[0][0] or "elk" in e.words for e in result)


def test_a_seed_gives_the_same_rows_in_every_process(tmp_path):
    for hashing in "12":
        command = f"augment demo -c arg+tau --budget 600 -o {hashing}.tsv".split()
        environment = os.environ | {"PYTHONHASHSEED": hashing}
        subprocess.run(
            [sys.executable, "-m", "logic", *command],
            cwd=tmp_path,
            env=environment,
            check=True,
            capture_output=True,
        )
    assert (tmp_path / "1.tsv").read_text() == (tmp_path / "2.tsv").read_text()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (['f(g("a b"),c)', "h(f(k(),c))"], 'h(f(g("a b"),c))'),
        (["f ( g ( a ) , c )", "h ( f ( k , c ) )"], "h ( f ( g ( a ) , c ) )"),
        (['(f (g "a )") c)', "(h (f (k) c))"], '(h (f (g "a )") c))'),
    ],
)
def test_a_program_without_a_sentence_keeps_the_look_of_training(old, new, tmp_path):
    (tmp_path / "train.txt").write_text("\n".join(old) + "\n")
    assert new in [row["form"] for row in grafts(tmp_path / "train.txt", "last")]


def test_json_trees_are_grafted(tmp_path):
    def noun(word, *children):
        return Tree(word, [("mod", Tree(child, category="adj")) for child in children], "noun")

    rows = {
        "old cats eat": Tree("eat", [("nsubj", noun("cats", "old"))], "verb"),
        "owls eat": Tree("eat", [("nsubj", noun("owls"))], "verb"),
        "eat ants": Tree("eat", [("obj", noun("ants"))], "verb"),
    }
    made = forms([tree.example(sentence=text) for text, tree in rows.items()], "arg")
    assert list(made) == ["eat old cats"]
    assert json.loads(made["eat old cats"])["children"][0]["children"][0]["word"] == "old"


def test_a_row_without_tokens_is_not_joined_to_one_with_tokens():
    def row(sentence, label, noun, *adjectives):
        phrase = Tree(noun, [("mod", Tree(word, category="adj")) for word in adjectives], "noun")
        return Tree("eat", [(label, phrase)], "verb").example(sentence=sentence)

    rows = [
        row(" ", "nsubj", "elks", "big", "red"),
        row("old cats eat", "nsubj", "cats", "old"),
        row("owls eat", "nsubj", "owls"),
        row("eat ants", "obj", "ants"),
        Tree("eat", category="verb").example(sentence="eat"),
    ]
    assert list(forms(rows, "arg")) == ["eat old cats"]


def test_an_intent_without_tokens_is_not_joined_to_one_with_tokens(tmp_path):
    rows = ["[IN:A go [SL:X [IN:B [SL:Y home ] ] ] ]", "[IN:D [SL:X [IN:B [SL:Z [IN:C ] ] ] ] ]"]
    (tmp_path / "top.txt").write_text("\n".join([*rows, "[IN:A go ]"]) + "\n")
    assert grafts(tmp_path / "top.txt", "last") == []


@pytest.mark.parametrize(
    ("plain", "is_sure"), [("states near ohio", True), ("ohio near states", False)]
)
def test_nested_mentions_are_sure_if_the_word_is_known_to_come_first(plain, is_sure):
    def row(sentence, form):
        return parse_form(form, "functional")._replace(sentence=sentence)

    nested = row("states near states", "states(near(states))")
    siblings = row("states and states", "and(states, states)")
    backwards = row("utah or ohio", "or(ohio, utah)")
    aligner = Aligner([row(plain, "states(near(ohio))"), backwards, nested, siblings], "functional")
    assert aligner.may_confuse_mentions(aligner.align(nested)) is not is_sure
    assert aligner.may_confuse_mentions(aligner.align(siblings))


def test_a_tree_may_list_its_children_against_the_order_of_its_sentence():
    """A copy then comes before its original, and so may the second of two equal words."""

    def backwards(tree):
        children = [(label, backwards(child)) for label, child in reversed(tree.children)]
        return Tree(tree.word, children, tree.category, tree.mark)

    demo = read_corpus(demo_paths()[0]).examples
    with Study([backwards(Tree.of(e)).example(sentence=e.sentence) for e in demo]) as study:
        made = [graft.example for graft in study.augment("arg+tau", budget=1500).grafted]
    in_order = [backwards(Tree.of(e)).example(sentence=e.sentence) for e in made]
    grammar = Grammar(demo_paths()[0])
    assert all(grammar.accepts(e.sentence, write_form(e, "cogs-varfree")) for e in in_order)
    assert any(address.startswith("xcomp.agent.") for e in made for address in e.shape.addresses)


def test_a_treebank_s_lines_are_numbered_anew(tmp_path):
    def sentence(text, *lines):
        cells = [line.split() for line in lines]
        rows = [
            f"{n}\t{w}\t{w.lower()}\t{tag}\t_\t_\t{head}\t{label}\t_\t_"
            for n, w, tag, head, label in cells
        ]
        return f"# text = {text}\n" + "\n".join(rows).replace("of'em\tof'em", "of'em\t_") + "\n\n"

    (tmp_path / "a.conllu").write_text(
        sentence(
            "Owls of'em nap",
            "1 Owls NOUN 4 nsubj",
            "2-3 of'em _ _ _",
            "2 of ADP 3 case",
            "3 them PRON 1 nmod",
            "4 nap VERB 0 root",
        )
        + sentence("Feed owls!", "1 Feed VERB 0 root", "2 owls NOUN 1 obj", "3 ! PUNCT 1 punct")
        + sentence(
            "Feed owls of them!",
            "1 Feed VERB 0 root",
            "2 owls NOUN 1 iobj",
            "3 of ADP 4 case",
            "4 them PRON 2 nmod",
            "5 ! PUNCT 1 punct",
        )
    )
    made = {e.sentence: e.form for e in written(tmp_path / "a.conllu", "arg", tmp_path).examples}
    lines = [line.split("\t") for line in made["Feed owls of'em!"].splitlines()[1:]]
    assert [(cells[0], cells[1], cells[6], cells[9]) for cells in lines] == [
        ("1", "Feed", "0", "_"),
        ("2", "owls", "1", "_"),
        ("3-4", "of'em", "_", "SpaceAfter=No"),
        ("3", "of", "4", "_"),
        ("4", "them", "2", "_"),
        ("5", "!", "1", "_"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("file", ["cogs/gen.tsv", "slog/dev.tsv"])
def test_the_published_forms_are_written_letter_for_letter(shared, file):
    corpus = read_corpus(shared / "data" / file)
    for row in Aligner(corpus.examples[::7], "cogs").training:
        indices = [place.token for place in row.places]
        assert cogs.write_with_indices(row.example, indices) == row.example.form


@pytest.mark.slow
def test_recogs_is_written_as_published_but_for_its_numbers(shared):
    def renumbered(form):
        numbers = list(dict.fromkeys(re.findall(r"\d+", form)))
        return re.sub(r"\d+", lambda number: str(numbers.index(number[0])), form)

    corpus = read_corpus(shared / "data/recogs/dev.tsv")
    for row in Aligner(corpus.examples, "recogs").training:
        form = recogs.write_with_indices(row.example, [place.token for place in row.places])
        assert renumbered(form) == renumbered(row.example.form)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("cogs-varfree/train.tsv", "cogs/train.tsv"),
        ("cogs/dev.tsv", "cogs/dev.tsv"),
        ("recogs/dev.tsv", "cogs/dev.tsv"),
        ("slog/dev-varfree.tsv", "slog/dev.tsv"),
        ("slog/dev.tsv", "slog/dev.tsv"),
    ],
)
def test_a_separate_grammar_accepts_every_row(shared, tmp_path, file, words):
    grammar = Grammar(shared / "data" / words)
    assert not grammar.accepts("The cake ate Emma .", "eat ( agent = Emma , theme = * cake )")
    assert grammar.accepts("Emma ate the cake .", "eat ( agent = Emma , theme = * cake )")
    made = written(shared / "data" / file, "arg+tau", tmp_path, depth=12, budget=2000).examples
    assert [
        e.sentence for e in made if not grammar.accepts(e.sentence, write_form(e, "cogs-varfree"))
    ] == []
    assert len(set(map(tree_key, made))) > 1900
    for example in made:
        for noun, index in re.findall(r"(?:^|[*;D] )([a-z]+) \( x _ (\d+) \)", example.form):
            assert example.sentence.split()[int(index)].lower() == noun


@pytest.mark.slow
def test_slog_s_rare_constructions_keep_their_share(shared):
    train = read_corpus(shared / "data/slog/dev-varfree.tsv").examples
    made = grafts(train, "arg+tau", budget=6000)
    for construction in r"^Wh.* did ", r"^Who [a-z]+ed ", r" was [a-z]+ed to ":
        old = sum(bool(re.search(construction, e.sentence)) for e in train) / len(train)
        new = sum(bool(re.search(construction, row["sentence"])) for row in made) / len(made)
        assert new > 2 / 3 * old > 0, construction


def actions(command):
    """SCAN's meaning, after Lake and Baroni (2018)."""
    for word, order in (" and ", 1), (" after ", -1):
        if word in command:
            return [action for part in command.split(word)[::order] for action in actions(part)]
    verb, *rest = command.split()
    if rest[-1:] in (["twice"], ["thrice"]):
        return actions(command.rpartition(" ")[0]) * (2 + (rest[-1] == "thrice"))
    act = [f"I_{verb.upper()}"] * (verb != "turn")
    turn = [f"I_TURN_{side.upper()}" for side in rest[-1:]]
    return (turn + act) * 4 if "around" in rest else turn * len(rest) + act


@pytest.mark.slow
@pytest.mark.parametrize("split", ["addprim_jump", "length"])
def test_scan_s_rows_obey_its_interpreter_and_all_are_test_rows(shared, split):
    train, test = (shared / f"data/scan/tasks_{part}_{split}.txt" for part in ("train", "test"))
    with Study(train, keep_training=True) as study:
        made = study.augment("last+tau", times=40).records()
    assert len(made) > 20 and all(actions(r["form"]) == r["output"].split() for r in made)
    with Study(train, test, keep_training=True) as study:
        result = study.augment("last+tau")
    assert len(result) == 0 < result.test_sentences


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "column"),
    [
        ("top/train.tsv", "en_parse"),
        ("ud-welsh/train.conllu", None),
        ("geoquery/template-train.json", None),
        ("syntax-cogs/dev.tsv", None),
    ],
)
def test_a_real_corpus_s_new_sentences_have_the_words_of_their_trees(
    shared, tmp_path, file, column
):
    corpus = written(shared / "data" / file, "last", tmp_path, column, budget=400)
    for row in Aligner(corpus.examples, corpus.inventory.notation).training:
        if corpus.inventory.notation == "functional":
            values = re.findall(r"(?:state|city|river)id \( '([^']+)'", row.example.form)
            assert all(value in row.example.sentence for value in values)
        elif "-" not in row.example.form:  # a contraction is not the sum of its words
            assert "".join(row.example.sentence.split()).startswith("".join(row.tokens))


def test_abstract_json_trees_get_only_swaps_under_the_same_parent():
    def row(verb, role, sex, name):
        named = {"label": role, "word": sex, "children": [{"label": "name", "word": name}]}
        return {"sentence": f"{name} {verb}", "tree": {"word": verb, "children": [named]}}

    rows = [
        row("sang", "agent", "<m>", "bob"),
        row("sang", "agent", "<f>", "ann"),
        row("fell", "theme", "<m>", "tom"),
    ]
    with Study(rows) as study:
        made = study.augment()
    assert "no cut is sure" in made.without_grafts
    assert sorted(example.sentence for example in made) == ["bob fell", "tom sang"]
    assert {example.words[1] for example in made} == {"<m>"}
