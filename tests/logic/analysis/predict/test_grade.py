import json
import random
from collections import Counter
from pathlib import Path

import penman
import pytest

from logic import CorpusError, LimitError
from logic.analysis.predict.grade import Grading, mark, mark_each
from logic.corpus import ReadOptions, parse_form, read_corpus, write_form

SENTENCES = ["The cat ran .", "Ivy saw a dog .", "A dog slept ."]
GOLD = [
    "* cat ( x _ 1 ) ; run . agent ( x _ 2 , x _ 1 )",
    "see . agent ( x _ 1 , Ivy ) AND see . theme ( x _ 1 , x _ 3 ) AND dog ( x _ 3 )",
    "dog ( x _ 1 ) AND sleep . agent ( x _ 2 , x _ 1 )",
]
# Right under other variables, wrong in definiteness alone, and right in another order.
OUTPUTS = [
    "* cat ( x _ 7 ) ; run . agent ( x _ 4 , x _ 7 )",
    "* dog ( x _ 3 ) ; see . agent ( x _ 1 , Ivy ) AND see . theme ( x _ 1 , x _ 3 )",
    "sleep.agent(x_2, x_1) AND dog(x_1)",
]
RIGHT = [True, False, True]
TREES = [write_form(parse_form(output)) for output in OUTPUTS]
RECOGS = [
    "* cat ( 9 ) ; run ( 4 ) AND agent ( 4 , 9 )",
    "Ivy ( 1 ) ; dog ( 2 ) ; see ( 3 ) AND agent ( 3 , 2 ) AND theme ( 3 , 1 )",
    "dog ( 5 ) ; sleep ( 1 ) AND agent ( 1 , 5 )",
]


def table(*columns, header=(), separator="\t"):
    rows = [header] * bool(header) + list(zip(*columns, strict=True))
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def marked(tmp_path):
    def run(text, test=None, read=mark, **choices):
        (tmp_path / "test").write_text(test or table(SENTENCES, GOLD))
        (tmp_path / "model").write_text(text)
        corpus = read_corpus(tmp_path / "test", ReadOptions(skip_bad=True))
        return read(tmp_path / "model", corpus, Grading(**choices))

    return run


def results(marked):
    return [outcome.right for outcome in marked.outcomes]


QUOTED = [f'"{output}"' for output in OUTPUTS]
BY_ROW = {
    "outputs": table(OUTPUTS),
    "titled outputs": "Run 3\n\nPrediction\n" + table(QUOTED) + "\n\n",
    "recogs": table(RECOGS),
    "variable-free": table([write_form(parse_form(o), "cogs-varfree") for o in OUTPUTS]),
    "trees": table(TREES),
    "array of outputs": json.dumps(OUTPUTS, indent=1),
    "array of flags": json.dumps(RIGHT),
    "bits": "1\n0\n1",
    "numpy": "1.000e+00\n0.000e+00\n1.000e+00\n",
    "words": "correct\nincorrect\nCorrect\n",
    "headed flags": "correct\nTRUE\nFALSE\nTRUE\n",
    "pandas": table(range(3), [1.0, 0.0, 1.0], header=["", "exact match"], separator=","),
    "words under any name": "t5-base\nright\nwrong\nright\n",
    "object by row": json.dumps({"2": OUTPUTS[2], "0": OUTPUTS[0], "1": OUTPUTS[1]}, indent=1),
    "object with a list": json.dumps({"model": "t5", "predictions": OUTPUTS}),
    "object with records": json.dumps({"results": [{"output": each} for each in OUTPUTS]}),
    "fences": table(json.dumps({"text": f"```\n{each}\n```"}) for each in OUTPUTS),
    "ids in order": table(["dev_8", "dev_9", "dev_10"], OUTPUTS, header=["example_id", "pred"]),
    "with types": table("aab", [1, 0, 1], header=["type", "correct"]),
    "failures": table(range(3), [0, 1, 0], header=["id", "is_wrong"], separator=";"),
}
BY_SENTENCE = {
    "object by sentence": json.dumps(dict(zip(SENTENCES[::-1], OUTPUTS[::-1], strict=True))),
    "object of generations": json.dumps({s: [o] for s, o in zip(SENTENCES, OUTPUTS, strict=True)}),
    "shuffled": table(SENTENCES[::-1], OUTPUTS[::-1]),
    "retokenised": table([s.lower().replace(" .", ".") for s in SENTENCES], OUTPUTS),
    "beside gold": table(SENTENCES, GOLD, OUTPUTS),
    "named": table(OUTPUTS, GOLD, SENTENCES, header=["t5_pred", "output", "input"]),
    "beside a gold called output": table(SENTENCES, GOLD, OUTPUTS, header=["q", "output", "mine"]),
    "beside target": table(SENTENCES, OUTPUTS, GOLD, header=["source", "output", "target"]),
    "outputs first": table(SENTENCES, OUTPUTS, [0, 0, 0], header=["text", "prediction", "em"]),
    "csv": table(SENTENCES, QUOTED, header=["Sentence", "Model Output (T5)"], separator=","),
    **{
        name: table(SENTENCES, [0, 1, 0], header=["sentence", name], separator=",")
        for name in ("no_match", "not_correct", "mismatch", "isNotCorrect", "has error")
    },
    **{
        name: table(SENTENCES, OUTPUTS, [value] * 3, header=["sentence", "output", name])
        for name, value in [
            ("generated_at", "2026-01-01T10:00:00Z"),
            ("pred_score", 1),
            ("pred_len", 12),
            ("pred_nll", -0.25),
            ("predicted_type", "active"),
        ]
    },
    "beside its name": table(SENTENCES, ["t5"] * 3, OUTPUTS, header=["q", "model", "guess"]),
    "beside another yes or no": table(SENTENCES, RIGHT, [0, 0, 1], header=["q", "em", "long"]),
    "flags": table(SENTENCES, ["right", "wrong", "right"]),
    "array": json.dumps([{"q": s, "correct": r} for s, r in zip(SENTENCES, RIGHT, strict=True)]),
    "trees": table(
        [
            write_form(parse_form(o)._replace(sentence=s))
            for s, o in zip(SENTENCES, OUTPUTS, strict=True)
        ]
    ),
}


@pytest.mark.parametrize(
    ("by", "text"),
    [
        pytest.param(by, text, id=f"{name} by {by}")
        for by, files in (("row", BY_ROW), ("sentence", BY_SENTENCE))
        for name, text in files.items()
    ],
)
def test_files_as_people_save_them(marked, by, text):
    result = marked(text)
    assert (result.joined_by, results(result), result.unjoined) == (by, RIGHT, [])
    assert not any(outcome.malformed for outcome in result.outcomes)


@pytest.mark.parametrize("broken", ["", "see . agent (", "I cannot say", "f(" * 500])
def test_a_malformed_output_is_wrong(marked, broken):
    outputs = [OUTPUTS[0], broken, OUTPUTS[2]]
    for text in (table(SENTENCES, outputs).replace("\t\n", "\n"), table(outputs)):
        result = marked(text)
        assert results(result) == RIGHT
        assert [bool(each.malformed) for each in result.outcomes] == [False, True, False]


@pytest.mark.parametrize(
    ("gold", "output"),
    [
        ("f(a)", "f(" * 300 + "a" + ")" * 300),
        ("f(a)", f"f({', '.join('a' * 10_001)})"),
        ("SELECT a FROM t", "SELECT " + "a, " * 20_000 + "a FROM t"),
    ],
    ids=["deep", "wide", "long"],
)
def test_an_output_past_a_limit_is_wrong_and_not_malformed(marked, gold, output):
    _, outcome = marked(table([gold, output]), table(SENTENCES[:2], [gold] * 2)).outcomes
    assert (outcome.right, outcome.difference, outcome.malformed) == (False, "structure", None)
    assert "limit" in outcome.past_limit


def ring(size, *, turned=0, word="n"):
    """A query that says the same however far its clauses are turned, and is slow to compare."""
    clauses = [f"?v{n} :p ?v{(n + 1) % size}" for n in range(size)] + [f"M0 :{word} M1"]
    return f"ASK {{ {' . '.join(clauses[turned:] + clauses[:turned])} }}"


@pytest.fixture
def few_steps(monkeypatch):
    monkeypatch.setattr("logic.corpus.equality.canonical.MAX_COMPARISON_STEPS", 500)


def test_an_output_that_takes_too_long_to_compare_is_left_out(marked, few_steps):
    test = table(SENTENCES, [ring(41), ring(2), ring(3)])
    result = marked(table([ring(41, turned=-1), ring(4), ring(5)]), test)
    assert [(outcome.line, outcome.right) for outcome in result.outcomes] == [(2, 0), (3, 0)]
    assert [(row.line, "500 steps" in row.cause) for row in result.unjoined] == [(1, True)]
    with pytest.raises(LimitError, match="model:1: comparing"):
        marked(ring(41, turned=-1), table(SENTENCES[:1], [ring(41)]))


def test_an_output_is_wrong_even_if_its_structure_takes_too_long_to_compare(marked, few_steps):
    result = marked(ring(41, turned=-1, word="other"), table(SENTENCES[:1], [ring(41)]))
    assert [outcome.difference for outcome in result.outcomes] == ["word"]


def test_a_model_that_echoes_one_input_gives_no_column_of_sentences(marked):
    echoing = [GOLD[0], SENTENCES[1], GOLD[2]]
    models = marked(table(OUTPUTS, echoing, header=["t5", "bart"]), read=mark_each)
    assert [(model.joined_by, results(model)) for model in models] == [("row", RIGHT)] * 2


def test_an_echo_among_plain_tokens_gives_no_column_of_sentences(marked):
    commands = ["walk twice", "jump left", "run thrice"]
    actions = ["I_WALK I_WALK", "I_TURN_LEFT I_JUMP", "I_RUN I_RUN I_RUN"]
    test = "".join(f"IN: {c} OUT: {a}\n" for c, a in zip(commands, actions, strict=True))
    wrong, echoing = ([actions[0], second, actions[2]] for second in ("I_JUMP", commands[1]))
    models = marked(table(wrong, echoing, header=["t5", "bart"]), test, read=mark_each)
    assert [(model.joined_by, results(model)) for model in models] == [("row", RIGHT)] * 2


@pytest.mark.parametrize("score", ["-inf", "nan", "-1e+20"])
def test_a_hypothesis_of_fairseq_counts_whatever_its_score(marked, score):
    rows = enumerate(zip(GOLD, ["-0.2", score, "-0.1"], OUTPUTS, strict=True))
    log = "".join(f"T-{n}\t{gold}\nH-{n}\t{s}\t{output}\n" for n, (gold, s, output) in rows)
    assert results(marked(log)) == RIGHT


@pytest.mark.parametrize("sentences", [["Run", *SENTENCES[1:]], ["猫跑了", "她看见狗", "狗睡了"]])
def test_an_object_may_be_keyed_by_sentences_without_spaces(marked, sentences):
    outputs = dict(zip(sentences[::-1], OUTPUTS[::-1], strict=True))
    result = marked(json.dumps(outputs), table(sentences, GOLD))
    assert (result.joined_by, results(result)) == ("sentence", RIGHT)


def test_an_output_may_hold_the_separator(marked):
    assert results(marked(table(SENTENCES, [OUTPUTS[0], "a\tb", OUTPUTS[2]]))) == RIGHT


def test_a_model_may_write_no_form_at_all(marked):
    result = marked(table(SENTENCES, SENTENCES, header=["input", "prediction"]))
    assert all(each.malformed for each in result.outcomes) and len(result.outcomes) == 3


def test_a_loosely_spelt_row_does_not_take_the_example_that_a_later_row_spells(marked):
    test = table(["The cat ran .", "the cat ran ."], GOLD[:2])
    model = table(["the cat ran.", "The cat ran ."], [0, 1], header=["sentence", "correct"])
    outcomes = marked(model, test).outcomes
    assert sorted((outcome.line, outcome.right) for outcome in outcomes) == [(1, True), (2, False)]


def test_every_row_is_accounted_for(marked):
    sentences = [SENTENCES[0], "Nobody came .", SENTENCES[0], SENTENCES[1], ""]
    result = marked(table(sentences, [1, 1, 0, "", 1], header=["sentence", "correct"]))
    assert [(each.line, each.row, each.right) for each in result.outcomes] == [(1, 2, True)]
    assert result.unjoined == [
        (3, "no test example has this sentence"),
        (4, "repeats the sentence of line 2"),
        (5, "it says neither right nor wrong"),
        (6, "there is no sentence"),
    ]


def test_examples_that_share_a_sentence_are_told_apart_by_type_and_then_by_turn(marked):
    test = table([SENTENCES[0]] * 3, GOLD, ["a", "a", "b"])
    result = marked(table([SENTENCES[0]] * 3, ["b", "a", "a"], [GOLD[2], *GOLD[:2]]), test)
    assert [(each.row, each.right) for each in result.outcomes] == [(2, True), (3, True), (1, True)]


def test_rows_for_primitives_and_skipped_rows_keep_the_others_in_step(marked):
    test = table(
        ["Ivy", SENTENCES[0], "Oops .", *SENTENCES[1:]], ["Ivy", GOLD[0], "a (", *GOLD[1:]]
    )
    result = marked("0\n1\n0\n0\n1\n", test)
    assert results(result) == RIGHT
    assert [row.line for row in result.unjoined] == [1, 3]


def test_the_gold_is_not_graded_in_place_of_outputs_that_do_not_parse(marked):
    columns = SENTENCES, GOLD, ["the the the"] * 3
    result = marked(table(*columns, header=["sentence", "form", "output"]))
    assert [each.difference for each in result.outcomes] == ["malformed"] * 3
    for gold in ("lf", "meaning"):
        with pytest.raises(CorpusError, match=f"may hold the predictions: {gold}, t5"):
            marked(table(*columns, header=["sentence", gold, "t5"]))


@pytest.mark.parametrize(
    ("columns", "header", "expected"),
    [
        ([[1, 1, 0], [0, 0, 1]], ["stanford_ok", "ims_ok"], [[1, 1, 0], [0, 0, 1]]),
        ([GOLD, OUTPUTS], ["ours", "theirs"], [[1, 1, 1], RIGHT]),
        ([OUTPUTS, ["sorry"] * 3], ["t5_pred", "bart_pred"], [RIGHT, [0, 0, 0]]),
        ([[0, 1, 0], [1, 1, 0]], ["t5_wrong", "bart_not_correct"], [RIGHT, [0, 0, 1]]),
    ],
)
def test_a_column_for_each_model(marked, columns, header, expected):
    text = table(SENTENCES, GOLD, *columns, header=["sentence", "gold", *header])
    models = marked(text, read=mark_each)
    assert [each.column for each in models] == header
    assert list(map(results, models)) == expected


TYPED = table(SENTENCES, GOLD, ["cp_recursion", "prim_to_obj", "passive"])


@pytest.mark.parametrize(
    "text",
    [
        "type\tT5\ncp_recursion\t0.005\nothers\t0.9\noverall\t0.6\n",
        "Case;n;T5 (base)\nCP recursion;1000;0,5\nLEX;2000;90\nmean;3000;60\n",
        "cp_recursion,0.5% ± 0.1\nprim_to_obj,90%\npassive,90%\ntotal,60%\n",
        "model,cp_recursion,prim_to_obj,passive,mean\nT5,0.5,90,90,60\n",
        "type,error\ncp_recursion,0.995\nrest,0.1\nall,0.4\n",
        "type,error_rate\ncp_recursion,0.995\nrest,0.1\nall,0.4\n",
        "type,Error rate (%)\ncp_recursion,99.5\nrest,10\nall,40\n",
        "type,Accuracy (%),Std (%)\ncp_recursion,0.5,1\nrest,90,2\nall,60,1\n",
        "type,score,std\ncp_recursion,0.005,0.1\nrest,0.9,0.2\nall,0.6,0.1\n",
        "type,score,n\ncp_recursion,0.005,10\nrest,0.9,20\nall,0.6,30\n",
    ],
)
def test_a_table_of_accuracies_by_type(marked, text):
    result = marked(text, TYPED)
    assert results(result) == pytest.approx([0.005, 0.9, 0.9])
    assert (result.holds, len(result.unjoined)) == ("accuracies", 1)


@pytest.mark.parametrize("name", ["acc (%)", "acc_pct", "Accuracy in percent"])
def test_small_figures_are_percentages_if_the_header_says_so(marked, name):
    assert results(marked(f"type,{name}\npassive,0.5\n", TYPED)) == [0.005]


def test_each_score_in_a_table_by_type_is_a_model(marked):
    models = marked("type,lstm_score,t5_score,n\npassive,0.2,0.9,5\n", TYPED, read=mark_each)
    assert [results(model) for model in models] == [[0.2], [0.9]]


def test_a_type_goes_by_its_exact_name_before_a_like_one(marked):
    test = table(SENTENCES, GOLD, ["a_b", "ab", "c"])
    result = marked("type\tT5\nab\t0.2\na_b\t0.1\nc\t0.3\n", test)
    assert results(result) == pytest.approx([0.1, 0.2, 0.3])


def test_sentences_with_their_types_are_no_table_of_accuracies(marked):
    result = marked(table(SENTENCES[:1], ["cp_recursion"], [1], header=["q", "type", "em"]), TYPED)
    assert (result.joined_by, result.holds) == ("sentence", "right_or_wrong")


@pytest.mark.parametrize("name", ["n", "std", "loss"])
def test_counts_and_deviations_by_type_are_not_taken_for_accuracies(marked, name):
    with pytest.raises(CorpusError, match=f"no column of accuracies, only {name}"):
        marked(f"type,{name}\npassive,20\ncp_recursion,30\n", TYPED)


def test_what_is_no_accuracy_is_refused(marked):
    with pytest.raises(CorpusError, match="model:3: '130' in column t5 is no accuracy"):
        marked("type,t5\npassive,20\ncp_recursion,130\n", TYPED)


TREEBANK = [f"(S (NP (NNS {noun}))\n   (VP (VBP go)))" for noun in ("Otters", "Owls", "Bats")]
FLAT = [" ".join(tree.split()) for tree in TREEBANK]
GRAPHS = [f"# ::snt {noun} go\n(g / go-01\n  :ARG0 (x / {noun}))" for noun in ("a", "b", "c")]


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(
    ("gold", "between", "spoil"),
    [
        (FLAT, "\n", lambda tree: ""),
        (FLAT, "\n", lambda tree: tree[:-2]),
        (FLAT, "\n", lambda tree: "parse failed"),
        (TREEBANK, "\n", lambda tree: tree[:-2]),
        (TREEBANK, "\n", lambda tree: tree + ")"),
        (TREEBANK, "\n", lambda tree: "parse failed"),
        (TREEBANK, "\n\n", lambda tree: tree[:-2]),
        (TREEBANK, "\n\n", lambda tree: "(())"),
        (GRAPHS, "\n\n", lambda graph: graph.split("\n")[0]),
        (GRAPHS, "\n", lambda graph: graph.split("\n")[0]),
        (GRAPHS, "\n\n", lambda graph: graph.replace("(g / ", "")[:-1]),
        (GRAPHS, "\n", lambda graph: graph[:-2]),
    ],
)
def test_a_failed_parse_is_wrong_and_spares_its_neighbours(marked, gold, between, spoil, place):
    outputs = [spoil(each) if at == place else each for at, each in enumerate(gold)]
    result = marked(between.join(outputs) + "\n", "\n\n".join(gold))
    expected = ["malformed" if at == place else None for at in range(3)]
    assert [each.difference for each in result.outcomes] == expected


def test_a_tree_may_hold_a_blank_line_or_go_on_at_the_margin(marked):
    for indent in ("\n\n   ", "\n"):
        outputs = "\n".join(tree.replace("\n   ", indent) for tree in TREEBANK)
        assert results(marked(outputs, "\n".join(FLAT))) == [True] * 3


def conllu(*sentences, text=False):
    def parse(words):
        tokens = [
            f"{n}\t{word}\t_\tX\t_\t_\t{n - 1}\t{'dep' if n > 1 else 'root'}\t_\t_\n"
            for n, word in enumerate(words.split(), 1)
        ]
        return f"# text = {words}\n" * text + "".join(tokens) + "\n"

    return "".join(map(parse, sentences))


def test_only_a_sentence_that_was_cut_otherwise_is_left_out(marked):
    test = conllu("yes", "a b", "yes", "c d", "e f", "yes", "g h i", "j", "k l", "m", text=True)
    outputs = (
        conllu("yes", "a b yes", "c d", "ef", "yes", "g h", "j") + "no parse\n\n" + conllu("m")
    )
    result = marked(outputs, test)
    sentence = dict(enumerate(test.replace("# text = ", "").split("\n"), 1))
    assert [sentence[line] for line in result.cut_otherwise] == ["a b", "yes", "e f"]
    wrong = [sentence[each.line] for each in result.outcomes if not each.right]
    assert (wrong, len(result.outcomes), len(result.unjoined)) == (["g h i", "k l"], 7, 2)


def test_a_lost_sentence_is_not_found_in_the_letters_of_another(marked):
    test = conllu("yes", "No", "Not now", "m", text=True)
    result = marked(conllu("yes", "No t now", "m"), test)
    sentence = dict(enumerate(test.replace("# text = ", "").split("\n"), 1))
    assert [sentence[line] for line in result.cut_otherwise] == ["Not now"]


def test_a_blank_line_is_an_output_in_a_lone_column_that_is_named_like_the_gold(marked):
    outputs = f"gold\n{GOLD[0]}\n\n{GOLD[2]}\n"
    assert results(marked(outputs, column="gold")) == [True, False, True]


def test_a_sentence_without_its_parse_is_wrong(marked):
    outputs = "# text = a b\n\n" + conllu("c", text=True)
    assert results(marked(outputs, conllu("z", "a b", "c", text=True))) == [False, True]


def test_a_treebank_parser_writes_conllu(marked):
    def sentence(text, relation):
        tokens = (
            f"1\t{text}\t{text}\tX\t_\t_\t2\t{relation}\t_\t_\n2\tgo\tgo\tX\t_\t_\t0\troot\t_\t_"
        )
        return f"# text = {text} go\n{tokens}\n\n"

    test = sentence("we", "nsubj") + sentence("they", "nsubj")
    assert results(marked(sentence("they", "obj") + sentence("we", "nsubj"), test)) == [True, False]


@pytest.mark.parametrize(
    ("text", "cause", "remedy"),
    [
        (table(OUTPUTS[:2]), "2 rows for 3 test examples", None),
        (table(SENTENCES, [1, 0.5, 1], header=["text", "correct"]), "model:3: '0.5'", None),
        (table(SENTENCES, [0.9, 0.5, 0.7]), "no column holds", None),
        (table(SENTENCES, GOLD, header=["input", "gold"]), "no column holds", None),
        ("prediction\n", "no predictions", None),
        (json.dumps({"pred": dict(enumerate(OUTPUTS))}), "JSON object has no list of rows", None),
        (table(SENTENCES, [0, 0, 1], [1, 0, 1]), "may hold the predictions: 2, 3", {"column": "3"}),
        (
            table(SENTENCES, RECOGS, GOLD[::-1], header=["q", "A", "B"]),
            "several models: A, B",
            {"column": "a"},
        ),
        (
            table(SENTENCES, [0, 1, 0], header=["text", "flag"]),
            "does 1 in column flag mean right or wrong",
            {"one_means": "wrong"},
        ),
        (table(SENTENCES, GOLD, ["the the"] * 3), "may hold the predictions: 2, 3", None),
        (table(SENTENCES, [0, 1, 0], header=["text", "t5_miss"]), "mean", {"one_means": "wrong"}),
        ("t5-base\n1\n0\n1\n", "does 1 in column t5-base", {"one_means": "right"}),
        (table(["q2", "q0", "q1"], OUTPUTS), "ids in column 1 are out of order", {"join": "row"}),
        (table(OUTPUTS, RECOGS[::-1], header=["pred", "gold"]), "not the test", {"join": "row"}),
        (
            table(["sorry"] * 3, OUTPUTS, header=["raw_prediction", "cleaned"]),
            "most outputs are malformed, but column cleaned says otherwise",
            {"column": "cleaned"},
        ),
        (
            table(RECOGS[1:] + RECOGS[:1], RIGHT, header=["prediction", "correct"]),
            "no output is right, but column correct says otherwise",
            {"column": "correct"},
        ),
        (table([f"<pad> {form} </s>" for form in GOLD]), "3 of 3 hold their gold", None),
        (table("xyz", OUTPUTS, header=["input", "pred"]), "no row has a sentence", {"join": "row"}),
        (table([2, 0, 1], OUTPUTS, header=["id", "pred"]), "out of order", {"join": "row"}),
    ],
)
def test_doubt_is_an_error_that_an_option_settles(marked, text, cause, remedy):
    with pytest.raises(CorpusError, match=cause):
        marked(text)
    if remedy:
        assert results(marked(text, **remedy)) == RIGHT


@pytest.mark.slow
def test_recogs_and_cogs_agree_on_every_tree(shared):
    result = mark(
        shared / "data/recogs/test.tsv", read_corpus(shared / "data/cogs/test.tsv"), Grading()
    )
    assert results(result) == [True] * 3000


@pytest.mark.slow
def test_two_systems_join_cogs_gen(shared):
    gen = read_corpus(shared / "data/cogs/gen.tsv")
    types = {example.line: example.type for example in gen.examples}
    for name in ("a.tsv", "a4o.tsv"):
        result = mark(shared / "data/recogs-predictions" / name, gen, Grading())
        assert (len(result.outcomes), result.unjoined) == (420, [])
        assert sorted(types[each.line] for each in result.outcomes) == sorted(
            [*{*types.values()}] * 20
        )
        differences = Counter(each.difference for each in result.outcomes)
        assert differences["malformed"] and differences[None]
        assert name != "a.tsv" or differences.most_common(1)[0][0] == "mark"


@pytest.mark.parametrize(
    ("name", "right", "wrong", "malformed"),
    [
        *((name, 0, 1, 0) for name in ("order", "coreference", "heads")),
        *((name, 1, 0, 0) for name in ("inverse", "wrapper", "spacing")),
        *((name, 2, 0, 0) for name in ("no-lemma", "stamp")),
        *((name, 2, 1, 1) for name in ("no-graph", "blank-line", "first-malformed")),
        *((f"sql-{name}", 1, 1, 0) for name in ("pipes", "date")),
        *((f"sql-{name}", 2, 0, 0) for name in ("quoted", "backslash", "spaced", "symmetric")),
        *((name, 2, 0, 0) for name in ("sql-alias", "sql-alias-scope", "sparql-valid", "fenced")),
        *((name, 2, 0, 0) for name in ("lispress-lambda", "lispress-literals")),
        *((name, 1, 1, 0) for name in ("lispress-order", "top-marks")),
        *((name, 3, 0, 0) for name in ("shuffled", "fairseq-hyp", "fairseq-log", "bird-json")),
        ("sql-invalid", 1, 2, 2),
        ("sql-cut-off", 0, 4, 3),
        ("sparql-dots", 1, 1, 1),
        ("two-columns", 2, 1, 0),
        ("junk", 0, 2, 2),
        ("no-match", 0, 2, 0),
    ],
)
def test_right_means_what_it_means_in_the_notation(name, right, wrong, malformed):
    folder = Path(__file__).with_name("faults")
    gold = next(folder.glob(f"{name}.gold.*"), folder / "columns.gold.tsv")
    result = mark(next(folder.glob(f"{name}.pred.*")), read_corpus(gold), Grading())
    assert sorted(results(result)) == [False] * wrong + [True] * right
    assert sum(bool(each.malformed) for each in result.outcomes) == malformed


def test_strict_asks_for_lemmas_and_features_too():
    folder = Path(__file__).with_name("faults")
    gold = read_corpus(folder / "no-lemma.gold.conllu")
    result = mark(folder / "no-lemma.pred.conllu", gold, Grading(strict=True))
    assert [each.difference for each in result.outcomes] == ["word", "word"]


@pytest.mark.slow
def test_four_parsers_get_their_published_results_on_every_sentence(shared):
    folder = shared / "data/model-results/ud-english"
    gold = read_corpus(folder / "test.conllu.gz")
    models = mark_each(folder / "results.tsv", gold, Grading(one_means="right"))
    assert [sum(results(each)) for each in models] == [240, 209, 164, 161]
    for published in models:
        graded = mark(folder / f"{published.column}.conllu.gz", gold, Grading())
        assert [(e.line, e.right) for e in graded.outcomes] == [
            (e.line, e.right) for e in published.outcomes
        ]
        assert len(graded.cut_otherwise) == len(published.unjoined)


@pytest.mark.slow
def test_an_amr_bank_laid_out_anew_is_all_right(shared, marked):
    bank, rng = (shared / "data/amr/test.txt").read_text("utf-8"), random.Random(0)
    graphs = []
    for graph in penman.loads(bank):
        triples = rng.sample(graph.triples, len(graph.triples))
        graphs.append(penman.Graph(triples, top=graph.top, metadata=graph.metadata))
    assert results(marked(penman.dumps(graphs), bank)) == [True] * len(graphs)


@pytest.mark.slow
def test_mbert_on_mcwq(shared):
    gold = read_corpus(shared / "data/mcwq/mcd1-test.txt")
    result = mark(shared / "data/mcwq/mcd1-mbert.txt", gold, Grading())
    assert (sum(results(result)), len(result.outcomes)) == (2821, 5310)


def test_scan_is_graded_on_its_actions(marked):
    commands, gold = ["jump twice", "walk", "run", "look"], ["J J", "W", "R", "L"]
    test = "".join(f"IN: {c} OUT: {actions}\n" for c, actions in zip(commands, gold, strict=True))
    outputs = ["J  J", "R", "", "L L"]
    paired = "".join(f"IN: {c} OUT: {each}\n" for c, each in zip(commands, outputs, strict=True))
    for text in (table(outputs), table(commands, gold, outputs), paired):
        differences = [each.difference for each in marked(text, test).outcomes]
        assert differences == [None, "word", "malformed", "structure"]


def test_a_comma_inside_an_output_parts_no_columns(marked):
    queries = [
        "SELECT a , b FROM t WHERE c = 1",
        "SELECT * FROM t",
        "SELECT b , c FROM u WHERE a = 2",
    ]
    assert results(marked(table(queries), table(SENTENCES, queries))) == [True] * 3


def test_a_dictionary_of_columns_is_a_frame(tmp_path):
    (tmp_path / "test").write_text(table(SENTENCES, GOLD))
    frame = {"question": SENTENCES[::-1], "pred": OUTPUTS[::-1]}
    assert results(mark(frame, read_corpus(tmp_path / "test"), Grading())) == RIGHT


def test_a_pandas_index_shows_that_rows_were_shuffled():
    pandas = pytest.importorskip("pandas")
    test = read_corpus(list(zip(SENTENCES, GOLD, strict=True)))
    for rows in (pandas.Series(RIGHT), pandas.Series(OUTPUTS), pandas.DataFrame({"pred": OUTPUTS})):
        shuffled = rows.iloc[[1, 2, 0]]
        with pytest.raises(CorpusError, match="ids in column index are out of order: 1, 2, 0"):
            mark(shuffled, test, Grading())
        assert results(mark(shuffled.sort_index(), test, Grading())) == RIGHT
    assert results(mark(pandas.Series(RIGHT[::-1], SENTENCES[::-1]), test, Grading())) == RIGHT
    assert results(mark(pandas.Series([0, 1, 0], name="is_wrong"), test, Grading())) == RIGHT


def test_a_type_shows_that_rows_were_shuffled(marked):
    test = table(SENTENCES, GOLD, "aab")
    with pytest.raises(CorpusError, match="model:2: this row has the type b"):
        marked(table("baa", RIGHT, header=["type", "correct"]), test)


@pytest.mark.parametrize("seed", range(20))
def test_outputs_in_another_order_are_refused_and_a_poor_model_is_not(seed):
    rng = random.Random(seed)
    golds = [f"f(a{number}, b)" for number in range(200)]
    test, accuracy = read_corpus(golds), rng.choice([0, 0.02, 0.1, 0.5, 1])
    outputs = [gold if rng.random() < accuracy else f"g({gold})" for gold in golds]
    right = [output == gold for output, gold in zip(outputs, golds, strict=True)]
    assert results(mark(outputs, test, Grading())) == right
    if sum(right) >= 10:
        for disordered in (rng.sample(outputs, 200), outputs[1:] + outputs[:1]):
            with pytest.raises(CorpusError, match=r"another order\n  line \d: .*\n +gold: f"):
                mark(disordered, test, Grading())
            assert sum(results(mark(disordered, test, Grading(join="row")))) < 10


def test_a_long_array_of_outputs_may_stand_on_one_line(tmp_path):
    golds = [f"f({'a' * 1000}{number})" for number in range(1100)]
    (tmp_path / "outputs.json").write_text(json.dumps(golds))
    assert all(results(mark(tmp_path / "outputs.json", read_corpus(golds), Grading())))


def test_outputs_are_read_in_the_dialect_of_the_test_set():
    test = read_corpus(["SELECT a::int FROM t WHERE b = 1"], ReadOptions(dialect="postgres"))
    result = mark(["select a::int from t where 1 = b"], test, Grading())
    assert (results(result), result.notation) == ([True], "sql:postgres")
    assert "neither Spider's exact set match" in result.measure


def test_an_item_may_be_a_row_or_an_example():
    test = read_corpus(list(zip(SENTENCES, GOLD, strict=True)))
    rows = list(zip(SENTENCES, OUTPUTS, strict=True))
    for items in (rows[::-1], [parse_form(output) for output in OUTPUTS]):
        assert results(mark(items, test, Grading())) == RIGHT
