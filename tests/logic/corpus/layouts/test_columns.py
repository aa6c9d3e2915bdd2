"""Which column is taken for what."""

import json
from pathlib import Path

import pytest

from logic.corpus import ReadOptions, read_corpus
from logic.errors import CorpusError
from tests.logic.corpus.samples import tsv


def read(save, content, **options):
    examples = read_corpus(save(content), ReadOptions(**options)).examples
    return [example.sentence for example in examples], [example.type for example in examples]


def test_a_column_with_many_values_is_no_type(save):
    rows = [[f"hop {n}", f"hop({n})", f"HOP {n}"] for n in range(300)]
    assert set(read(save, tsv(rows[:3]))[1]) == {""}
    sorted_rows = [[*row[:2], "HOP"] for row in rows[:100]] + rows[100:]
    assert set(read(save, tsv(sorted_rows))[1]) == {""}
    assert len(set(read(save, tsv(sorted_rows), type_column="3")[1])) == 201


def test_an_answer_is_no_type_and_types_can_be_turned_off(save):
    rows = [["Is it ?", "is(it)", "yes"], ["Was it ?", "was(it)", "yes"]]
    for name in "answer", "Remarks":
        assert read(save, tsv([["question", "program", name], *rows]))[1] == ["", ""]
    assert read(save, tsv(rows))[1] == ["yes", "yes"]
    assert read(save, tsv([["text", "form", "type"], *rows]), type_column="None")[1] == ["", ""]


def test_the_columns_of_mtop(save):
    rows = [
        [str(n), "IN:GET", f"{n}:9:SL:X", f"rain {n}", domain, "en_XX", "[IN:GET [SL:X rain ] ]"]
        for n, domain in enumerate(["timer", "weather", "weather"])
    ]
    content = tsv([*row, json.dumps({"tokens": row[3].split()})] for row in rows)
    assert read(save, content) == (["rain 0", "rain 1", "rain 2"], ["timer", "weather", "weather"])


@pytest.mark.parametrize("early", [{}, {"Type": None, "sentence": None}])
def test_keys_that_come_late(save, early):
    late = {"form": "g(b)", "Type": "late", "sentence": "At last"}
    content = "".join(json.dumps(row) + "\n" for row in [{"form": "f(a)"} | early] * 70 + [late])
    assert read(save, content) == ([""] * 70 + ["At last"], [""] * 70 + ["late"])


@pytest.mark.parametrize("source", ["wiki", "The Times"])
def test_a_source_is_no_sentence(save, source):
    rows = [[source, "A cat ran .", "run(cat)"], [source, "A dog ran .", "run(dog)"]]
    assert read(save, tsv([["source", "text", "form"], *rows]))[0] == ["A cat ran .", "A dog ran ."]
    assert read(save, tsv([["source", "form"], *(row[::2] for row in rows)]))[0] == ["", ""]


def test_long_names_in_a_header(save):
    header = ["Input sentence (English)", "Program (FunQL)", "Generalization type"]
    assert read(save, tsv([header, ["A fox", "f(a)", "easy"]])) == (["A fox"], ["easy"])
    assert read(save, "Program (FunQL)\nf(a)\n") == ([""], [""])
    assert read(save, "tree (a)\nf(a)\n") == (["", ""], ["", ""])


@pytest.mark.parametrize("content", ["hop twice\nhop\n", "IN: hop twice OUT: HOP HOP\n"])
def test_trees_of_one_node_are_refused(save, content):
    with pytest.raises(CorpusError, match="every tree here has one node"):
        read(save, content, format="functional")


def test_a_workbook_is_told_how_to_save(save):
    with pytest.raises(CorpusError, match="workbook.*\n.*CSV UTF-8"):
        read(save, b"PK\x03\x04\x14\0")


def test_a_separator_inside_a_form_makes_no_columns(save):
    pytest.importorskip("sqlglot")
    queries = ["SELECT a, b FROM c", "SELECT d, e FROM f"]
    assert [e.form for e in read_corpus(save("\n".join(["query", *queries]))).examples] == queries
    options = {"format": str(Path(__file__).parents[4] / "examples/pcfg.lark")}
    assert read(save, "append reverse A1 B2 , C3\nreverse B2 A1\n", **options)[0] == ["", ""]
    assert read(save, "Big;f(a)\nSmall;g(a)\n", format="functional")[0] == ["Big", "Small"]


def test_a_file_may_begin_with_many_lone_symbols(save):
    rows = [["what is it", "al0"]] * 200 + [["any flight", "( lambda $0 e ( flight $0 ) )"]] * 100
    for options in {}, {"format": "lambda"}:
        assert read(save, tsv(rows), **options)[0] == [row[0] for row in rows]


def test_a_header_may_look_like_a_form(save):
    rows = "small ponds\tsmall(pond(all))\nshort canals\tshort(canal(all))\n"
    corpus = read_corpus(save("What the user asked\tTarget form (gold)\n" + rows))
    assert [example.line for example in corpus.examples] == [2, 3]
    assert len(read_corpus(save("big towns\tbig town(all)\n" + rows)).examples) == 3


def test_a_header_shows_that_a_comma_parts_two_forms(save):
    path = save("gold,guess\nsize(ohio),size(utah)\ncapital(utah),size(utah)\n")
    forms = [example.form for example in read_corpus(path, ReadOptions(column="gold")).examples]
    assert forms == ["size(ohio)", "capital(utah)"]


@pytest.mark.parametrize(
    "keys", [["g001", "g002", "g003"], [a + b for a in "abcdef" for b in "vwxyz"]]
)
def test_a_key_for_each_row_is_no_type(keys):
    rows = [{"question": "a pond", "program": "size(pond)", "guid": key} for key in keys]
    assert {example.type for example in read_corpus(rows).examples} == {""}


@pytest.mark.parametrize(
    ("form", "notation"),
    [
        ("(COUNT (JOIN (R yard.ships) m.0c3))", "sexpr"),
        ('(FindPlaceAtHere (LocationKeyphrase.apply "tea") (AtPlace (Here)))', "lispress"),
        (
            "SELECT count ( * ) WHERE { M0 a film.actor . M0 people.person.gender m_02zsn }",
            "sparql",
        ),
    ],
)
def test_a_program_is_not_taken_for_a_treebank(save, form, notation):
    assert read_corpus(save(f"which ones\t{form}\n")).inventory.notation == notation


def test_the_addresses_of_answers_are_no_forms(save):
    answers = [{"value": f"http://example.org/r/{name}_(ship)"} for name in ("Heron", "Tern")]
    query = "PREFIX o: <http://example.org/o/> SELECT ?uri WHERE { ?uri o:builder o:Yard }"
    text = json.dumps({"questions": [{"query": {"sparql": query}, "answers": answers}]}, indent=1)
    assert [example.form for example in read_corpus(save(text, "a.json")).examples] == [query]


@pytest.mark.parametrize("dialect", [None, "mysql"])
def test_an_aggregate_without_brackets_is_no_column(dialect):
    pytest.importorskip("sqlglot")
    query = "SELECT COUNT Skipper FROM table WHERE Year = 1998"
    with pytest.raises(CorpusError, match='expected "[(]" after "SELECT COUNT"'):
        read_corpus([{"sql": query}], ReadOptions(dialect=dialect))
