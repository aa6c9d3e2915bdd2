import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest

from logic import CorpusError, KanlogError, ReadOptions, Study, demo_paths
from logic.corpus import Tree, parse_form, tree_key
from tests import reference


def augmented(rows, collapse, **options):
    with Study(rows) as study:
        return study.augment(collapse, depth=0, **options)


def sentences(rows, collapse, **options):
    return {example.sentence for example in augmented(rows, collapse, times=99, **options)}


def checked(path, collapse, tmp_path, column=None, **choices):
    """The result and its file, once every row is seen to parse, and to be admissible and new."""
    new, options = tmp_path / f"new{path.suffix}", ReadOptions(column=column)
    with Study(path, options=options, keep_training=True) as study:
        result = study.augment(collapse, depth=0, **choices)
    result.write(new)
    with Study(path, new, options=options) as study:
        assert study.coverage(collapse, cost=False).results[0].admissible == len(result) > 0
    assert [e._replace(line=0, form="") for e in study.test.examples] == [
        e._replace(line=0, form="") for e in result
    ]
    assert all(set(e.positions()) - study.train.pairs.keys() for e in study.test.examples)
    assert len(study.test.inventory.pairs.keys() - study.train.pairs.keys()) == result.supplied
    return result, study.test


def head(path, lines, tmp_path):
    (part := tmp_path / path.name).write_bytes(b"".join(path.read_bytes().splitlines(True)[:lines]))
    return part


def test_a_and_an_agree_with_the_new_word():
    rows = [
        ("A cat saw an owl .", "see ( agent = cat , theme = owl )"),
        ("An elk saw a dog .", "see ( agent = elk , theme = dog )"),
    ]
    assert sentences(rows, "arg") == {
        "An owl saw a dog .",
        "A dog saw an owl .",
        "A cat saw an elk .",
        "An elk saw a cat .",
    }


@pytest.mark.parametrize("article", ["a", "an"])
def test_a_corpus_that_does_not_use_a_and_an_as_english_does_keeps_its_tokens(article):
    rows = [
        (f"{article} {agent} saw {article} {theme}", f"see ( agent = {agent} , theme = {theme} )")
        for agent, theme in [("cat", "owl"), ("elk", "dog")]
    ]
    assert {text.split()[0] for text in sentences(rows, "arg")} == {article}


@pytest.mark.parametrize("with_sentences", ["train", "test"])
def test_a_test_form_is_left_out_if_only_one_set_has_sentences(with_sentences):
    def rows(name, *pairs):
        return [
            {"form": f"eat ( agent = {agent} , theme = {theme} )"}
            | ({"sentence": f"{agent} eat {theme}"} if name == with_sentences else {})
            for agent, theme in pairs
        ]

    train = rows("train", ("owls", "mice"), ("mice", "nuts"), ("cats", "rats"))
    everything = [(a, b) for a in ("nuts", "rats") for b in ("mice", "nuts", "rats")]
    with Study(train, rows("test", *everything), keep_training=True) as study:
        result = study.augment("arg", depth=0, times=9)
    assert result.test_sentences
    assert not any(example.words[1:] in everything for example in result)


def spoken_corpus(seed):
    """Random trees whose sentences are their words. No word has two positions in a tree."""
    rng, category = random.Random(seed), {f"w{n}": "ab"[n % 2] for n in range(9)}

    def tree(words, depth):
        word = words.pop()
        labels = rng.sample(["agent", "theme", "mod"], rng.randint(depth == 2, 2) if depth else 0)
        return Tree(word, [(label, tree(words, depth - 1)) for label in labels], category[word])

    trees = [tree(rng.sample(sorted(category), 9), 2).example(line=n + 1) for n in range(14)]
    return [e._replace(sentence=f"s{e.line} {' '.join(e.words)}") for e in trees]


@pytest.mark.parametrize(
    "collapse", ["tau", "last", "arg+parent", "last+sibling", "rec+tau+parent"]
)
def test_just_the_pairs_that_some_row_can_host_are_supplied(collapse):
    train = spoken_corpus(collapse)

    def setting(example, at):
        below = zip(example.shape.parents, example.shape.labels, strict=True)
        return example.categories[at], frozenset(label for parent, label in below if parent == at)

    known = {(w, setting(e, at)) for e in train for at, w in enumerate(e.words)}
    edits = [
        e._replace(words=(*e.words[:at], word, *e.words[at + 1 :]))
        for e in train
        for at in range(len(e.words))
        for word, own in known
        if own == setting(e, at) and word not in e.words
    ]
    sigma, tau = reference.maps(collapse, train, [])
    verdicts = reference.verdicts_under(train, edits, sigma, tau, kinds=collapse.split("+"))
    sound = [edit for edit, verdict in zip(edits, verdicts, strict=True) if verdict == "admissible"]
    seen = {pair for example in train for pair in example.positions()}

    result = augmented(train, collapse, least_uses=0)
    assert set(map(tree_key, result)) <= set(map(tree_key, sound))
    hostable = {pair for example in sound for pair in example.positions()} - seen
    assert {pair for example in result for pair in example.positions()} - seen == hostable
    assert len(result) == result.supplied == len(hostable) > 0
    assert result.newly_admitted == reference.cost(train, [], collapse)[2] - len(seen)
    assert all(e.sentence == f"s{e.line} {' '.join(e.words)}" for e in result)


def test_a_shared_word_is_replaced_everywhere_and_supplies_two_pairs():
    rows = [
        ("The cat wanted to nap .", "want ( agent = * cat , xcomp = nap ( agent = * cat ) )"),
        ("A cat saw an owl .", "see ( agent = cat , theme = owl )"),
    ]
    result = augmented(rows, "tau", least_uses=0)
    assert [(e.sentence, e.form) for e in result] == [
        ("The owl wanted to nap .", "want ( agent = * owl , xcomp = nap ( agent = * owl ) )")
    ]
    assert result.supplied == 2


def test_a_verb_takes_the_form_and_the_roles_that_training_gives_it():
    rows = [
        ("Bo said that Al hid .", "say ( agent = Bo , ccomp = hide ( agent = Al ) )"),
        ("Bo said that Al was seen .", "say ( agent = Bo , ccomp = see ( theme = Al ) )"),
        ("Al was seen .", "see ( theme = Al )"),
        ("Al hid .", "hide ( agent = Al )"),
        ("Al ate .", "eat ( agent = Al )"),
        ("Al was eaten .", "eat ( theme = Al )"),
        ("Al drew .", "draw ( agent = Al )"),
        ("Al fell .", "fall ( theme = Al )"),
    ]
    assert {s for s in sentences(rows, "tau") if s.startswith("Bo said that Al")} == {
        "Bo said that Al ate .",
        "Bo said that Al was eaten .",
        "Bo said that Al drew .",
    }


def test_indices_align_what_so_few_rows_cannot():
    said = "say . agent ( x _ 1 , Bo ) AND say . ccomp ( x _ 1 , x _ 3 ) AND "
    rows = [
        ("Bo said Al slept", said + "sleep . agent ( x _ 3 , Al )"),
        ("Al went away", "go . agent ( x _ 1 , Al )"),
    ]
    assert "Bo said Al went" in sentences(rows, "tau")


def test_a_token_that_could_be_either_of_two_words_is_neither():
    rows = [("row one", "run ( agent = cat )"), ("line two", "see ( agent = owl , theme = elk )")]
    rows += [("row three", "nap ( agent = bee )"), ("line", "see ( agent = ant , theme = ant )")]
    result = augmented(rows, "tau")
    assert not result and {"cat", "run", "bee", "nap"} <= set(result.unshown)


def test_letter_case_and_punctuation():
    rows = [
        ("Cats see the TV.", "see ( agent = cats , theme = * tv )"),
        ("Ants fed owls.", "feed ( agent = ants , theme = owls )"),
    ]
    assert sentences(rows, "arg") == {
        "Owls see the TV.",
        "Cats see the ants.",
        "TV fed owls.",
        "Ants fed cats.",
    }


def test_primitives_are_used_and_test_words_are_not(tmp_path):
    (tmp_path / "train.tsv").write_text("A cat ran .\trun ( agent = cat )\nowl\towl\n")
    with Study(tmp_path / "train.tsv", [parse_form("run ( agent = elk )")]) as study:
        result = study.augment("tau")
    result.write(tmp_path / "all.tsv", with_training=True)
    assert (tmp_path / "all.tsv").read_text() == (
        "A cat ran .\trun ( agent = cat )\nA owl ran .\trun ( agent = owl )\nowl\towl\n"
    )
    assert result.newly_admitted == 1


GEOGRAPHY = [
    ("how big is ohio ?", "size(stateid('ohio'))"),
    ("how large is new york ?", "size(cityid('new york'))"),
    ("count lakes in utah", "count(lake(stateid('utah')))"),
    ("count lakes in the us", "count(lake(countryid('usa')))"),
]


@pytest.mark.parametrize("collapse", ["tau", "last", "last+parent", "last+across"])
def test_a_city_stays_out_of_a_state_s_place(collapse):
    result = augmented(GEOGRAPHY, collapse, times=9)
    assert {e.sentence for e in result} == {"how big is utah ?", "count lakes in ohio"}
    assert "usa" in result.unshown


@pytest.mark.parametrize("collapse", ["tau", "last", "last+parent"])
def test_a_value_goes_only_to_a_column_that_shares_its_values(collapse):
    pytest.importorskip("sqlglot")
    rows = [
        (f"size of {s}", f"SELECT area FROM state WHERE name = '{s}'") for s in ["ia", "ut", "oh"]
    ]
    rows += [(f"near {s}", f"SELECT a FROM b WHERE c = 1 AND border = '{s}'") for s in ["ia", "ut"]]
    rows += [(f"people of {c}", f"SELECT n FROM city WHERE city = '{c}'") for c in ["ia", "austin"]]
    assert sentences(rows, collapse) == {"near oh"}


@pytest.mark.parametrize("collapse", ["tau", "last+parent"])
def test_only_what_the_sentence_mentions_changes(collapse):
    pytest.importorskip("sqlglot")
    rows = [
        ("oldest with over 1 pet", "SELECT a FROM owner WHERE pets > 1 ORDER BY age LIMIT 1"),
        ("over 3 pets", "SELECT a FROM owner WHERE pets > 3"),
        ("a car and over 2 pets", "SELECT a FROM owner WHERE has_car AND pets > 2"),
    ]
    assert sentences(rows, collapse) == {"over 2 pets", "a car and over 3 pets"}


@pytest.mark.parametrize(
    ("term", "expected"),
    [("(P, W)", {"how big is utah ?", "count lakes in ohio"}), ("(P, W, D)", set())],
)
def test_the_rules_have_the_last_word_on_a_user_s_compounds(term, expected, tmp_path):
    (tmp_path / "own.lp").write_text(f"compound(S, {term}) :- under(S, P, A, W), depth(A, D).")
    assert sentences(GEOGRAPHY, f"last+{tmp_path / 'own.lp'}") == expected


def test_without_sentences_only_forms_are_made():
    result = augmented([parse_form(form) for _, form in GEOGRAPHY], "last")
    assert {e.form for e in result} == {"size(stateid('utah'))", "count(lake(stateid('ohio')))"}
    assert not any(example.sentence for example in result)


def test_what_would_describe_the_old_row_is_left_out(tmp_path):
    (tmp_path / "a.amr").write_text(
        "# ::id a.1\n# ::snt Now the boy sleeps\n# ::zh x\n(s / sleep-01 :ARG0 (b / boy))\n\n"
        "# ::id a.2 ::snt Then the girl sleeps\n(s / sleep-01 :ARG1 (g / girl))\n"
    )
    augmented(tmp_path / "a.amr", "arg").write(tmp_path / "new.amr")
    assert (tmp_path / "new.amr").read_text().strip() == (
        "# ::snt Now the girl sleeps\n(s / sleep-01 :ARG0 (b / girl))\n\n"
        "# ::snt Then the boy sleeps\n(s / sleep-01 :ARG1 (g / boy))"
    )
    records = [
        {"db_id": "geo", "question": text, "query": form, "toks": text.split(), "tree_": {"a": 1}}
        for text, form in GEOGRAPHY
    ]
    (tmp_path / "a.json").write_text(json.dumps(records, indent=1))
    augmented(tmp_path / "a.json", "last").write(tmp_path / "new.json")
    new = json.loads((tmp_path / "new.json").read_text())
    assert [(row["db_id"], row["toks"], row["tree_"]) for row in new] == [("geo", None, None)] * 2


def test_a_word_that_the_sentence_has_too_often_is_left():
    rows = [
        ("ohio river in ohio", "in(stateid('ohio'))"),
        ("size of utah", "size(f(stateid('utah')))"),
        ("area of iowa", "area(stateid('iowa'))"),
    ]
    assert sentences(rows, "last") == {"size of iowa", "area of utah"}


def test_times_budget_and_seed():
    with Study(*demo_paths()) as study:
        once, again, other = (study.augment("arg", depth=0, seed=seed) for seed in (1, 1, 2))
        twice, few = (
            study.augment("arg", depth=0, times=2, least_uses=0),
            study.augment("arg", depth=0, budget=7),
        )
    assert once.rows == again.rows != other.rows
    counts = Counter(p for e in twice for p in set(e.positions()) if p not in study.train.pairs)
    assert len(counts) == once.supplied
    assert sum(count < 2 for count in counts.values()) == twice.supplied_less_often < len(counts)
    assert len({example.sentence for example in twice}) == len(twice)
    assert len(few) == 7 and few.beyond_budget > 0 == once.beyond_budget
    assert few.newly_admitted == once.newly_admitted


def test_a_rare_word_without_dependents_is_repeated():
    rows = [(f"n{n} ran .", f"run ( agent = n{n} )") for n in range(40)]
    rows += [(f"say n{n} hid .", f"say ( ccomp = hide ( agent = n{n} ) )") for n in range(40)]
    rows += [(f"n{n} saw n0 .", f"see ( agent = n{n} , theme = n0 )") for n in range(1, 40)]
    for least in 10, 30:
        result = augmented([*rows, ("owl", "owl")], "tau", least_uses=least)
        assert sum("owl" in e.words for e in result) == least
        assert sum("run" in e.words[1:] for e in result) == 1
    # By default its three pairs are about enough, as the other nouns are rare too.
    assert sum("owl" in e.words for e in augmented([*rows, ("owl", "owl")], "tau")) <= 4


def test_a_string_of_sql_is_replaced_inside_its_quotes():
    pytest.importorskip("sqlglot")
    rows = [
        ("lakes of ohio", "SELECT name FROM lake WHERE state = 'ohio'"),
        ("big lakes of utah", "SELECT name FROM lake WHERE state = 'utah' AND area > 9"),
    ]
    assert {(e.sentence, e.form) for e in augmented(rows, "last+parent+sibling")} == {
        ("lakes of utah", "SELECT name FROM lake WHERE state = 'utah'"),
        ("big lakes of ohio", "SELECT name FROM lake WHERE state = 'ohio' AND area > 9"),
    }


def test_refusals(tmp_path):
    (tmp_path / "a.src").write_text("reverse A1 B2\n")
    (tmp_path / "a.tgt").write_text("B2 A1\n")
    options = ReadOptions(format=Path(__file__).parents[4] / "examples/pcfg.lark")
    with pytest.raises(CorpusError, match="outputs would change"):
        Study(tmp_path / "a.src", options=options).augment("tau")
    with pytest.raises(KanlogError, match="at least once"):
        augmented(GEOGRAPHY, "tau", times=0)
    with pytest.raises(KanlogError, match="1,000,000"):
        augmented(GEOGRAPHY, "tau", budget=10**7)


def test_a_treebank_keeps_features_spacing_and_contractions(tmp_path):
    def token(number, form, lemma, tag, features, parent, label, notes="_"):
        return f"{number}\t{form}\t{lemma}\t{tag}\t_\t{features}\t{parent}\t{label}\t_\t{notes}\n"

    def sentence(subject, lemma):
        return (
            token(
                1,
                subject,
                lemma,
                "NOUN",
                "Number=Plur",
                2,
                "nsubj",
                "Gloss=x" * (lemma == "cat") or "_",
            )
            + "2-3\tseeya\t_\t_\t_\t_\t_\t_\t_\t_\n"
            + token(2, "see", "see", "VERB", "_", 0, "root")
            + token(3, "ya", "yak", "NOUN", "Number=Sing", 2, "obj")
        )

    (tmp_path / "a.conllu").write_text(
        f"# sent_id = a\n# text = Cats seeya\n# text_fr = Chats\n{sentence('Cats', 'cat')}\n"
        + "# text = mice, feed\n"
        + token(1, "mice", "mouse", "NOUN", "Number=Plur", 3, "obj", "SpaceAfter=No")
        + token(2, ",", ",", "PUNCT", "_", 3, "punct")
        + token(3, "feed", "feed", "VERB", "_", 0, "root")
    )
    result, _ = checked(tmp_path / "a.conllu", "tau", tmp_path)
    assert [example.sentence for example in result] == ["Mice seeya", "cats, feed"]
    first = re.escape(f"# text = Mice seeya\n{sentence('Mice', 'mouse')}\n")
    assert re.match(rf"# sent_id = a\.\d+\n{first}", (tmp_path / "new.conllu").read_text())


@pytest.mark.slow
def test_cogs_is_mended(shared, tmp_path):
    folder = shared / "data/cogs-varfree"
    with Study(folder / "train.tsv", keep_training=True) as study:
        result = study.augment("tau")
    result.write(tmp_path / "new.tsv")
    with Study([folder / "train.tsv", tmp_path / "new.tsv"], folder / "gen.tsv") as study:
        assert study.coverage("id", cost=False).results[0].coverage >= 0.84
    assert len(result) <= 25_000


@pytest.mark.slow
def test_slog_s_indices_and_head_nouns_survive(shared, tmp_path):
    """The forms without variables, aligned by evidence alone, give the same sentences."""
    paths = [head(shared / f"data/slog/dev{n}.tsv", 4046, tmp_path) for n in ("", "-varfree")]
    indexed, free = (checked(path, "rec+tau", tmp_path, budget=2500)[0] for path in paths)
    assert [e.sentence for e in indexed] == [e.sentence for e in free]
    assert list(map(tree_key, indexed)) == list(map(tree_key, free))
    for example in indexed:
        tokens = example.sentence.split()
        for noun, index in re.findall(r"(?:^|[*;D] )([a-z]+) \( x _ (\d+) \)", example.form):
            assert tokens[int(index)].lower() == noun
    relatives = [e for e in free if "nmod" in e.shape.labels]
    assert len(relatives) > 100
    for e in relatives:
        for clause in (at for at, label in enumerate(e.shape.labels) if label == "nmod"):
            assert e.words[e.shape.parents[clause]] in e.words[clause:]


@pytest.mark.slow
def test_geoquery_s_entities_keep_their_kinds(shared, tmp_path):
    train = shared / "data/geoquery/tmcd-train.tsv"
    result, _ = checked(train, "tau", tmp_path)
    entities = re.compile(r"(\w+id)\('([^']+)'").findall
    assert {pair for e in result for pair in entities(e.form)} <= set(entities(train.read_text()))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "lines", "collapse", "column"),
    [
        ("top/train.tsv", 1500, "last+parent", "en_parse"),
        ("ud-welsh/train.conllu", None, "tau", None),
        ("geoquery/iid-train.json", None, "last+parent+sibling", None),
        ("recogs/dev.tsv", 300, "arg", None),
        ("syntax-cogs/dev.tsv", 300, "tau", None),
        ("atis-lambda/train.tsv", 300, "last+parent", None),
        ("amr/test.txt", None, "last", None),
    ],
)
def test_real_corpora(shared, tmp_path, file, lines, collapse, column):
    path = head(shared / "data" / file, lines, tmp_path)
    checked(path, collapse, tmp_path, column, budget=200)


@pytest.mark.parametrize("test_set", ["without forms", "in another order"])
def test_a_test_tree_is_left_out_however_it_is_written(test_set):
    def row(agent, theme):
        return Tree("eat", [("agent", Tree(agent)), ("theme", Tree(theme))]).example()

    train, test = [row("owls", "mice"), row("cats", "rats")], [row("rats", "mice")]
    if test_set == "in another order":
        train = ["eat ( agent = owls , theme = mice )", "eat ( agent = cats , theme = rats )"]
        test = ["eat ( theme = mice , agent = rats )"]
    with Study(train, test, keep_training=True) as study:
        result = study.augment("arg", depth=0, times=9)
    assert result.test_sentences == 1 and len(result) == 3
    assert ("eat", "rats", "mice") not in [example.words for example in result]


def test_the_head_of_a_second_enhanced_dependency_does_not_tie_a_numeral(tmp_path):
    def sentence(numeral, label, enhanced="_"):
        return (
            f"1\t{numeral}\t{numeral}\tNUM\t_\t_\t2\t{label}\t{enhanced}\t_\n"
            "2\twin\twin\tVERB\t_\t_\t0\troot\t_\t_\n\n"
        )

    path = tmp_path / "a.conllu"
    path.write_text(sentence("2", "nsubj", "2:nsubj|2:obl") + sentence("7", "obj"))
    made = {pair for example in augmented(path, "tau") for pair in example.positions()}
    assert {("nsubj", "7"), ("obj", "2")} <= made
