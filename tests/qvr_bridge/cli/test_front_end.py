import json

import pytest
from click.testing import CliRunner

from logic.corpus import read_corpus, tree_key
from logic.corpus.demo import demo_paths
from qvr_bridge.cli.main import main
from tests.qvr_bridge.generators import CASES, EXAMPLES

CALC, TERMS, TYPES = (EXAMPLES / name for name in ("calc.qvr", "calc.terms", "simple_types.lp"))


def run(*arguments, **settings):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **settings)


@pytest.fixture
def file(tmp_path):
    def write(text, name="some.terms"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize("path", sorted(CASES.glob("*.qvr")), ids=lambda path: path.stem)
def test_check_a_file_alone(path):
    result = run("check", path)
    assert result.exit_code == 0
    assert " signature" in result.stdout


def test_check_reports_every_line(file):
    result = run("check", CALC, file('Builtin("zero")\n\nCall(\nNum\n'), "--json")
    good, unreadable, ill_sorted = json.loads(result.stdout)
    assert result.exit_code == 1
    assert good == {"line": 1, "ok": True, "error": None}
    assert (unreadable["line"], unreadable["ok"]) == (3, False)
    assert ":4: wrong sort at the root" in ill_sorted["error"]


def test_check_with_rules():
    assert run("check", CALC, TERMS).stdout.endswith("4 of 6 terms well formed\n")
    output = run("check", CALC, TERMS, "--rules", TYPES).stdout
    assert "calc.terms:3: constraint only_functions_are_called" in output
    assert output.endswith("2 of 6 terms well formed\n")


def test_check_with_a_sort_and_a_context(file):
    terms = file("To(Num, BoundVar(1))")
    assert run("check", CALC, terms, "--sort", "Ty", "--context", "Ty,Expr").exit_code == 0
    assert run("check", CALC, terms, "--sort", "Ty", "--context", "Expr,Ty").exit_code == 1


def test_choosing_the_signature(file):
    terms = file('Push("pink", Empty)')
    assert "outside vocabulary" in run("check", CASES / "parametric.qvr", terms).stdout
    assert run("check", CASES / "parametric.qvr", terms, "--signature", "Stack").exit_code == 0
    result = run("check", CASES / "factories.qvr", terms)
    assert result.exit_code == 2
    assert "--signature: Tokens, Labelled" in result.stderr


def test_a_mistyped_sort_is_named_among_several_signatures(file):
    source = file("signature A { sorts { Tree : object } } signature B { sorts { List : object } }")
    result = run("enumerate", source, "--sort", "Lisst")
    assert result.exit_code == 2
    assert "no signature has the sort Lisst" in result.stderr
    assert "did you mean List?" in result.stderr


def test_bad_input(file):
    source = file(CALC.read_text() + "encoder E : Calc [factory=rnn]", "bad.qvr")
    for arguments, message in [
        ([source], "bad.qvr:14:27: unknown factory"),
        ([CALC, "missing.terms"], "cannot read"),
        ([CALC, TERMS, "--sort", "Exp"], "did you mean Expr?"),
        ([CASES / "typed_graph.qvr", TERMS], "has no terms"),
    ]:
        result = run("check", *arguments)
        assert result.exit_code == 2
        assert message in result.stderr
    assert run("check", CALC, file("# nothing")).exit_code == 1


def test_enumerate_then_check(tmp_path):
    path = tmp_path / "all.terms"
    assert run("enumerate", CALC, "-d", 2, "-o", path).exit_code == 0
    assert run("check", CALC, path).stdout == "115 of 115 terms well formed\n"


def test_enumerate_options():
    assert len(run("enumerate", CALC, "-d", 1, "--rules", TYPES).stdout.splitlines()) == 6
    lists = run("enumerate", CASES / "sequence_modes.qvr", "-d", 99, "-n", 2, "--vocab", "Word=a")
    assert lists.stdout == 'Stop\nMore("a", Stop)\n'
    assert run("enumerate", CASES / "logical_forms.qvr", "-d", 0).exit_code == 1


def test_from_corpus_and_back(tmp_path):
    train, test = demo_paths()
    assert run("from-corpus", train, test, "-o", tmp_path / "out").exit_code == 0
    assert run("check", tmp_path / "out/corpus.qvr", tmp_path / "out/test.terms").exit_code == 0
    assert run("to-corpus", tmp_path / "out/test.terms", "-o", tmp_path / "t.jsonl").exit_code == 0
    trees = [
        list(map(tree_key, read_corpus(path).examples)) for path in (test, tmp_path / "t.jsonl")
    ]
    assert trees[0] == trees[1]


def test_from_corpus_keeps_an_edited_file(tmp_path, file):
    edited = file("# mine", "corpus.qvr")
    assert "--force" in run("from-corpus", "demo", "-o", tmp_path).stderr
    assert edited.read_text() == "# mine"
    assert run("from-corpus", "demo", "-o", tmp_path, "--force").exit_code == 0


def test_from_corpus_leaves_no_test_terms_of_an_earlier_run(tmp_path):
    stale = tmp_path / "test.terms"
    stale.write_text("End")
    assert "--force" in run("from-corpus", demo_paths()[0], "-o", tmp_path).stderr
    assert stale.exists()
    assert run("from-corpus", demo_paths()[0], "-o", tmp_path, "--force").exit_code == 0
    assert not stale.exists()


def test_to_corpus_keeps_the_row_of_what_is_no_tree(file):
    twice = 'Attribute("k", "a", Attribute("k", "b", End))'
    result = run("to-corpus", file(f'Node("", "a", {twice})\nNode(\nNode("", "b", End)\n'))
    assert [json.loads(row)["tree"]["word"] for row in result.stdout.splitlines()] == ["", "", "b"]
    assert "no tree for 2 terms" in result.stderr
    assert run("to-corpus", TERMS).exit_code == 2


def test_repl_shows_derivations():
    entries = "why 2\nwhynot 5\nwhy Fun(Num, Call(BoundVar(0), BoundVar(0)))\nwhy 99\n"
    result = run("repl", CALC, TERMS, "--rules", TYPES, input=entries)
    assert "├─ Expr ⊢ BoundVar(0) : Expr  bound variable, node 10\n" in result.stdout
    assert "├─ ✗ Expr ⊢ BoundVar(1) : Expr  unbound variable, node 27\n" in result.stdout
    assert ": Expr  binder, node 5\n" in result.stdout
    assert "constructor, breaks only_functions_are_called" in result.stdout
    assert "there is no term 99" in result.stderr
    assert result.exit_code == 2


def test_whynot_follows_only_the_premises_that_fail():
    def lines(entry):
        return run("repl", CALC, input=entry).stdout.splitlines()

    term = "Fun(To(Num, Num), BoundVar(1))"
    assert lines(f"whynot {term}") == [
        f"✗ ⊢ {term} : Expr  binder, node 0",
        "├─ ⊢ To(Num, Num) : Ty  constructor, node 1",
        "└─ ✗ Expr ⊢ BoundVar(1) : Expr  unbound variable, node 4",
    ]
    verdict, *derivation = lines(f"why {term}")
    assert (verdict, len(derivation)) == ("It does not hold:", 5)
    sound = "Fun(Num, BoundVar(0))"
    assert lines(f"whynot {sound}") == ["It does hold:", *lines(f"why {sound}")]


def test_repl_takes_terms_queries_and_rules():
    entries = [
        "violation(N, variable) :- bound_var(N).",
        'Builtin("zero")',
        "Fun(Num,\n BoundVar(0))",
        "Cal(Num)",
        "well_formed(2), not well_formed(3)",
        "why fits(0, constructor)",
        "terms",
    ]
    result = run("repl", CALC, input="\n".join(entries))
    assert result.exit_code == 0
    for line in ("term 1: well formed", "term 2: breaks variable", "yes", "3 terms"):
        assert line in result.stdout.splitlines()
    assert "term 3: unknown operation" in result.stdout
    assert 'operation("Builtin", 1, "Expr")  fact' in result.stdout


def test_a_repeated_vocab_option_adds_its_words(file):
    source = file("signature S { sorts { T : object, W : data } constructors { Say : W -> T } }")
    listed = run("enumerate", source, "--vocab", "W=a", "--vocab", "W=b").stdout
    assert sorted(listed.split()) == ['Say("a")', 'Say("b")']


@pytest.mark.parametrize("command", ["check", "enumerate", "repl"])
def test_a_misspelt_name_in_a_rule_file_is_the_files_fault(command, file):
    rules = file('violation(N, no) :- op(N, "call").', "slip.lp")
    result = run(command, CALC, "--rules", rules)
    assert result.exit_code == 2
    assert 'slip.lp:1: the signature Calc has no operation "call"' in result.stderr


def test_an_induced_signature_knows_only_training_and_its_terms_go_back_to_trees(file, tmp_path):
    train = file("a\tsize(state('ohio'))\nb\tsize(near(state('utah')))\n", "train.tsv")
    test = file("c\tnear(state('new york'))\nd\tarea(state('ohio'))\n", "test.tsv")
    out = tmp_path / "out"
    assert (
        "cannot express 1 test example"
        in run("from-corpus", train, test, "-o", out, "--induce").stderr
    )
    assert "1 of 2 terms" in run("check", out / "corpus.qvr", out / "test.terms").stdout
    trees = tmp_path / "trees.jsonl"
    run("to-corpus", out / "train.terms", "--constructors", out / "constructors.json", "-o", trees)
    keys = [list(map(tree_key, read_corpus(path).examples)) for path in (train, trees)]
    assert keys[0] == keys[1]
