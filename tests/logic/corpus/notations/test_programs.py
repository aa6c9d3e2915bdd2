"""The notations of the field's benchmarks, and how they are told from their neighbours."""

import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from logic.corpus import ReadOptions, Tree, parse_form, read_corpus
from logic.corpus.notations import is_program, recognise
from logic.errors import CorpusError, LimitError
from tests.logic.corpus.notations.programs import PROGRAMS, drawn

CASES = [(name, form, tree) for name, forms in PROGRAMS.items() for form, tree in forms.items()]


@pytest.mark.parametrize(("notation", "form", "tree"), CASES)
def test_trees(notation, form, tree):
    assert drawn(Tree.of(parse_form(form, notation))) == tree


def test_the_trees_in_the_manual():
    page = (Path(__file__).parents[4] / "docs/notations.md").read_text(encoding="utf-8")
    rows = re.findall(r"\| `(\w+)` \| `(.+?)` \| `(.+?)` \|$", page.split("\n## ")[1], re.MULTILINE)
    assert {notation for notation, _, _ in rows} > PROGRAMS.keys()
    for notation, form, tree in rows:
        assert (recognise([form]), drawn(Tree.of(parse_form(form)))) == (notation, tree)


@pytest.mark.parametrize("notation", PROGRAMS)
def test_programs_are_recognised(notation):
    assert recognise(list(PROGRAMS[notation])) == notation
    assert is_program(notation)


@pytest.mark.parametrize(
    ("notation", "plain"),
    [("lispress", "(Nod)"), ("lambda", "( age he0 )"), ("prolog", "size(pond(mere))")],
)
def test_one_form_anywhere_shows_a_dialect(notation, plain):
    telling = next(iter(PROGRAMS[notation]))
    assert recognise([plain] * 50) in ("sexpr", "functional")
    for at in (0, 25, 50):
        assert recognise([*[plain] * at, telling, *[plain] * (50 - at)]) == notation


def test_a_stray_form_does_not_take_over_a_corpus():
    assert recognise(["count(grey heron)"] * 50 + ["answer(A, heron(A))"]) == "functional"
    assert recognise(["(S (NP (N Kofi)) (VP (V ran)))"] * 50 + ["(Yield (Now))"]) == "brackets"


@pytest.mark.parametrize(
    "text", ["I_JUMP I_JUMP", "select flights from boston", "ask Kofi", "turn off the light"]
)
def test_sentences_and_actions_are_no_forms(text):
    assert recognise([text]) is None


@pytest.mark.parametrize(
    ("notation", "form", "cause"),
    [
        ("scan", "jump around", 'expected "left" or "right" after "jump around", found the end'),
        ("scan", "turn twice", 'found "twice"'),
        ("sparql", "ASK WHERE { M0 :p }", 'after "ASK WHERE { M0 :p", found "}"'),
        ("lispress", "(Yield :output)", 'found ")"'),
        ("lambda", "N/A", 'found "N/A"'),
        ("prolog", "answer(A, heron(A)", "found the end"),
        ("sql", "SELECT a FROM", 'expected a name after "SELECT a FROM"'),
        ("sql", "SELECT 'a FROM b", "not closed"),
        ("sql", "SELECT a FROM b; SELECT c FROM d", "more text follows"),
        ("sql", "DROP TABLE herons", 'expected "SELECT"'),
    ],
)
def test_malformed_programs(notation, form, cause):
    with pytest.raises(CorpusError, match=re.escape(cause)):
        parse_form(form, notation)


@pytest.mark.parametrize("depth", [201, 25_000])
@pytest.mark.parametrize(
    ("notation", "before", "opening", "leaf", "closing"),
    [
        ("lispress", "", "(f ", "a", ")"),
        ("prolog", "", "f(", "a", ")"),
        ("sql", "SELECT ", "f(", "a", ")"),
    ],
)
def test_the_limit_on_nesting(notation, before, opening, leaf, closing, depth):
    with pytest.raises(LimitError, match="deep|longer"):
        parse_form(before + opening * depth + leaf + closing * depth, notation)


def test_sql_without_its_extra_says_what_to_install():
    script = "import sys; sys.modules['sqlglot'] = None; import logic.corpus.notations.sql"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "CorpusError: reading SQL needs sqlglot" in done.stderr
    assert "kanlog[sql]" in done.stderr


@pytest.mark.parametrize(
    ("name", "column", "notation", "rows"),
    [
        ("scan/tasks_train_addprim_jump.txt", None, "scan", 14_670),
        ("mcwq/mcd1-dev.txt", None, "sparql", 5408),
        ("smcalflow/v1-valid.jsonl.gz", "turns[].lispress", "lispress", 14_757),
        ("smcalflow/v2-valid.jsonl.gz", "turns[].lispress", "lispress", 14_751),
        ("sql/spider-dev.json", None, "sql", 1034),
        ("sql/geography-train.txt", None, "sql", 550),
        ("sql/geography-test.txt", None, "sql", 280),
        ("geoquery-prolog/train.tsv", None, "prolog", 500),
        ("geoquery-prolog/test.tsv", None, "prolog", 280),
        ("atis-lambda/train.tsv", None, "lambda", 4433),
        ("atis-lambda/test.tsv", None, "lambda", 448),
        ("overnight/calendar-train.tsv", None, "overnight", 669),
        ("overnight/calendar-test.tsv", None, "overnight", 168),
    ],
)
@pytest.mark.slow
def test_every_published_row_is_read(shared, name, column, notation, rows):
    corpus = read_corpus(shared / "data" / name, ReadOptions(column=column))
    assert (corpus.inventory.notation, len(corpus.examples)) == (notation, rows)
    forms = [example.form for example in corpus.examples]
    for start in random.Random(0).sample(range(rows - 60), 20):
        assert recognise(forms[start : start + 60]) == notation
