"""Files as people save them give the same examples as clean ones."""

import csv
import gzip
import io
import json
import random
import unicodedata

import pytest

from logic.corpus import NewRow, ReadOptions, read_corpus, read_lexicon, read_table
from logic.corpus.layouts import text
from logic.corpus.limits import MAX_LINE
from logic.errors import CorpusError, LimitError
from tests.logic.corpus.samples import AMR, CONLLU, FORMS, table, tsv

HEADER = ["Sentence", "Logical form", "Type"]


def spreadsheet(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def numbered(rows):
    return [[str(number - 1) if number else "", *row] for number, row in enumerate(rows)]


def records(rows):
    return [dict(zip(HEADER, row, strict=True)) for row in rows]


def contents(path, **options):
    corpus = read_corpus(path, ReadOptions(**options))
    return [(e.sentence, e.type, list(e.positions())) for e in corpus.examples]


ANY_FILE = {
    "crlf": lambda content: content.replace("\n", "\r\n"),
    "cr": lambda content: content.replace("\n", "\r"),
    "bom": lambda content: "\ufeff" + content,
    "decomposed": lambda content: unicodedata.normalize("NFD", content),
    "trailing spaces": lambda content: content.replace("\n", "  \n"),
    "blank lines around": lambda content: f"\n \n{content}\n\n\n",
    "no last newline": str.rstrip,
    "gzip": lambda content: gzip.compress(content.encode()),
}
TABLES = {
    "header": lambda rows: tsv([HEADER, *rows]),
    "unusual header": lambda rows: tsv([["English", "Meaning", "Kind"], *rows]),
    "title": lambda rows: tsv([["Our corpus, version 2"], [], HEADER, *rows]),
    "title alone": lambda rows: tsv([["Our corpus", "", ""], [], *rows]),
    "comments": lambda rows: tsv([["# Ours"], ["# Version 2"], *rows]),
    "padded title": lambda rows: spreadsheet([["Our corpus (v2)", "", ""], HEADER, *rows]),
    "blank rows": lambda rows: tsv([rows[0], [], ["", "", ""], *rows[1:]]),
    "repeated header": lambda rows: tsv([HEADER, rows[0], HEADER, *rows[1:]]),
    "commas": lambda rows: spreadsheet(rows),
    "semicolons": lambda rows: spreadsheet([HEADER, *rows], delimiter=";"),
    "all quoted": lambda rows: spreadsheet(rows, delimiter="\t", quoting=csv.QUOTE_ALL),
    "trailing tabs": lambda rows: tsv([HEADER, *([*row, ""] for row in rows)]),
    "reordered": lambda rows: tsv(row[::-1] for row in [HEADER, *rows]),
    "row numbers": lambda rows: tsv([str(n), *row] for n, row in enumerate(rows)),
    "from R": lambda rows: tsv([HEADER, *([str(n), *row] for n, row in enumerate(rows))]),
    "from pandas": lambda rows: spreadsheet(numbered([HEADER, *rows])),
    "from pandas, unusual header": lambda rows: tsv(numbered([["En", "Meaning", "Kind"], *rows])),
    "from pandas, no names": lambda rows: spreadsheet(numbered([["0", "1", "2"], *rows])),
    "from pandas, no index": lambda rows: spreadsheet([["0", "1", "2"], *rows]),
    "camel case": lambda rows: tsv([["Input", "Lf", "GenType", "Set"], *([*r, "a"] for r in rows)]),
    "joined frames": lambda rows: tsv([["", "En", "Lf", "Kind"], *(["0", *row] for row in rows)]),
    "joined files": lambda rows: "".join("\ufeff" + tsv([row]) for row in rows),
    "capitals": lambda rows: tsv([[name.upper() for name in HEADER], *rows]),
    "reordered, no header": lambda rows: tsv(row[::-1] for row in rows),
    "remarks, no header": lambda rows: tsv([*row, "checked"] for row in rows),
    "json array": lambda rows: json.dumps(records(rows)),
    "indented json array": lambda rows: json.dumps(records(rows), indent=2),
    "json lines": lambda rows: "".join(json.dumps(record) + "\n" for record in records(rows)),
}


@pytest.mark.parametrize("layout", TABLES)
@pytest.mark.parametrize("notation", FORMS)
def test_layouts(save, notation, layout):
    rows = table(notation)
    expected = contents(save(tsv(rows)))
    assert [each[:2] for each in expected] == [(row[0], row[2]) for row in rows]
    assert contents(save(TABLES[layout](rows))) == expected


@pytest.mark.parametrize("change", ANY_FILE)
@pytest.mark.parametrize("clean", [tsv(table("cogs")), CONLLU, AMR], ids=["cogs", "ud", "amr"])
def test_ways_of_saving(save, clean, change):
    assert contents(save(ANY_FILE[change](clean))) == contents(save(clean))


@pytest.mark.parametrize(
    ("notation", "header"),
    [
        (name, header)
        for name in FORMS
        for header in ("", "program\n")
        if name != "json" or not header
    ],
)
def test_one_form_on_each_line(save, notation, header):
    expected = [("", "", positions) for _, _, positions in contents(save(tsv(table(notation))))]
    assert contents(save(header + "\n".join(FORMS[notation]))) == expected


def test_a_quotation_mark_in_a_sentence_swallows_no_row(save):
    rows = table("cogs")
    rows[0][0], rows[2][0] = '" Fetch it', 'Who tickled it ? "'
    assert [each[0] for each in contents(save(tsv(rows)))] == [row[0] for row in rows]


@pytest.mark.parametrize("ends", [[""], ["\t"], ["\t\t"], ["", "", "\t"], ["", "\t", "\t"]])
def test_stray_quotation_marks_join_no_rows_however_the_lines_end(save, ends):
    chance = random.Random(0)
    for _ in range(40):
        sentences = [chance.choice(['" Go', 'Go "', "Go", '"Go', 'Go"']) for _ in range(8)]
        types = [chance.choice(['"easy', 'easy"', "easy"]) for _ in sentences]
        lines = [
            f"{sentence}\tgo(p{number})\t{kind}{chance.choice(ends)}\n"
            for number, (sentence, kind) in enumerate(zip(sentences, types, strict=True))
            if not (sentence.startswith('"') and kind.endswith('"'))  # that is one quoted cell
        ]
        read = contents(save("sentence\tform\ttype\n" + "".join(lines)))
        written = [line.strip().split("\t") for line in lines]
        assert [each[:2] for each in read] == [(sentence, kind) for sentence, _, kind in written]


@pytest.mark.parametrize("spare", [[], [""]])
@pytest.mark.parametrize("form", ["go(\nup)", "go(\n\tup,\n\tout)", "go(a,\tb,\tc,\n\td)"])
def test_a_quoted_cell_of_a_tsv_may_have_lines_and_tabs(save, form, spare):
    rows = [["Go home", "go(home)"], ["Go up", form], ["Go\nout", "go(out)"], ["Go", "go(on)"]]
    path = save(spreadsheet([row + spare for row in [["sentence", "form"], *rows]], delimiter="\t"))
    assert [row.cells for row in read_table(path)] == rows


def test_stray_quotation_marks_join_no_short_rows_of_a_lexicon(save):
    path = save('word\tclass\tnote\ncat\tnoun\tpet\n"ox\tnoun\nrun\tverb\nit"\tpronoun\n')
    assert {word for word, _, _ in read_lexicon(path)} == {"cat", '"ox', "run", 'it"'}


@pytest.mark.parametrize("separator", ["\t", ",", "|||"])
@pytest.mark.parametrize("sentence", ['"Go on"', '"Go" on', '" Go on', 'Go "on"'])
def test_a_new_cell_keeps_its_quotation_marks(save, separator, sentence):
    corpus = read_corpus(save(f"Go home{separator}go(home)\n"))
    assert contents(save(corpus.rows_text([NewRow(1, sentence)])))[0][0] == sentence


@pytest.mark.parametrize("header", ["", "sentence\tform\t\n"])
@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_a_last_column_may_be_empty_in_the_first_rows(save, header, separator):
    early = "".join(f"Go to {number}\tgo(p{number})\t\n" for number in range(70))
    content = f"{header}{early}Go on\tgo(on)\thard\n".replace("\t", separator)
    path = save(content)
    assert contents(path)[-1][:2] == ("Go on", "")
    assert contents(path, type_column="3")[-1][:2] == ("Go on", "hard")

    corpus = read_corpus(path)
    last = corpus.examples[-1].line
    assert corpus.rows_text([last]).endswith(f"go(on){separator}hard\n")
    assert corpus.rows_text([NewRow(last, form="go(up)")]).endswith(f"go(up){separator}\n")
    with pytest.raises(CorpusError, match="found 4"):
        read_corpus(save(content.replace("hard", f"hard{separator}")))


@pytest.mark.parametrize(
    "record",
    ['{"sentence": "Go", "form": "(g / go :ARG0 i)"}\n', "# ::snt Go\n(g / go :ARG0 i)\n"],
)
def test_rows_of_joined_files_can_be_edited(save, record):
    corpus = read_corpus(save(f"\ufeff{record}" * 2))
    new = NewRow(corpus.examples[1].line, "Run", "(r / run :ARG0 i)")
    assert contents(save(corpus.rows_text([new]))) == [("Run", "", [("", "run"), ("ARG0", "i")])]


@pytest.mark.parametrize("size", [1, 7, 50, 200])
def test_where_blocks_end_does_not_matter(save, monkeypatch, size):
    rows = [[f"One\ntwo\n\n{n}", *row[1:]] for n, row in enumerate(table("cogs") * 3)]
    files = [spreadsheet([["Title"], HEADER, *rows]), CONLLU * 3, AMR * 3, tsv(table("top") * 3)]
    expected = [read_corpus(save(content)).examples for content in files]
    assert [example.line for example in expected[0]] == list(range(3, 39, 4))
    monkeypatch.setattr(text, "_BLOCK_SIZE", size)
    assert [read_corpus(save(content)).examples for content in files] == expected


def test_two_columns_of_forms_must_be_chosen_between(save):
    rows = [["gold", "guess"], *zip(FORMS["cogs"], FORMS["recogs"], strict=True)]
    path = save(tsv(rows))
    with pytest.raises(CorpusError, match=r"gold \(cogs\), guess \(recogs\)\n.*--column"):
        read_corpus(path)
    for options in ({"column": "Guess"}, {"column": "2"}, {"format": "recogs"}):
        assert read_corpus(path, ReadOptions(**options)).inventory.notation == "recogs"
    with pytest.raises(CorpusError, match="did you mean guess"):
        read_corpus(path, ReadOptions(column="gues"))


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("", None, "empty"),
        ("\n \n", None, "empty"),
        ("sentence\tform\n", None, "no rows"),
        ("Kofi\tKofi\nlynx\tLAMBDA a . lynx ( a )\n", None, "only primitives"),
        ("Some words .\tand some more .\n", 1, "--format"),
        ('# ours\n{"form": "f(a)"}\n{"form": "f(b)"}\n', 1, "not JSON"),
        ('// ours\n[\n{\n"form": "f(a)"\n}\n]\n', 1, "not JSON"),
        ("Our corpus\n" + tsv(table("cogs")), 1, "if this is a title"),
        ('[{"form": "f(a)"},\n {"form":\n f(a)}]', 3, "not JSON"),
        ('[{"form": "f(a)"},\n{"form": "f(b)"}', 2, "Expecting ',' delimiter"),
        ('[{"form": "f(a)"}]\n[{"form": "f(b)"}]', 2, "more text follows"),
        ('[{"form": "f(a)"}, 7]', 2, "expected a JSON object"),
        pytest.param('[{"a": ' + "[" * 200_000, 1, "nested more than", id="deep array"),
        ('{"form": "f(a)"}\n{"form": f(a)}\n', 2, "not JSON"),
        ('{"form": "f(a)"}\n{"form": null}\n', 2, "no form"),
        ("f(a)\nf(é)\n".encode("latin-1"), 2, "not UTF-8"),
        ("Our corpus\nf(a)\ng(b)\n", 1, 'found "Our corpus"'),
        ("One\t(f a)\nTwo\tN/A\nThree\t(g b)\n", 2, "--format sexpr"),
        ("# global.columns = ID LEMMA FORM\n" + CONLLU, 1, "names no HEAD"),
        ("f(a)\nf(\0)\n", 2, "NUL"),
        (gzip.compress(b"f(a)\n" * 99, mtime=0)[:-12], None, "cannot read"),
        ("A lynx yawned .\n" + tsv(table("cogs")), 1, "expected 3 columns"),
        ("A lynx yawned .\tN/A\tx\n" + tsv(table("cogs")), 1, "only the word N/A"),
        (tsv(table("cogs")) + "a\tb ( x _ 1 )\tc\td\n", 4, "found 4"),
    ],
)
def test_bad_files(save, content, line, cause):
    path = save(content)
    with pytest.raises(CorpusError, match=cause) as caught:
        read_corpus(path)
    assert (caught.value.file, caught.value.line) == (str(path), line)


def test_the_limit_on_lines_and_records(save):
    longest = f"f({'a' * (MAX_LINE - 3)})"
    assert len(read_corpus(save(f"f(a)\n{longest}\r\n")).examples) == 2
    for content in (f"f(a)\n{longest} \nf(a)\n", "(f a)\n(f\n" + " a\n" * MAX_LINE):
        with pytest.raises(LimitError, match="longer than") as caught:
            read_corpus(save(content))
        assert caught.value.line == 2


@pytest.mark.parametrize("header", [",form", ",Meaning", ",0", "form"])
def test_one_column_beside_row_numbers(save, header):
    assert contents(save(f"{header}\n0,f(a)\n1,g(b)\n")) == contents(save("f(a)\ng(b)\n"))
    assert [row.cells for row in read_table(save(f"{header}\n0,1\n1,0\n"))] == [
        ["0", "1"],
        ["1", "0"],
    ]


def test_a_lone_symbol_is_a_form_once_the_notation_is_named(save):
    path = save("f(a)\ntrue\ng(b)\n")
    assert len(contents(path, format="functional")) == 3
    assert [
        row.line for row in read_corpus(path, ReadOptions(skip_bad=True)).inventory.skipped
    ] == [2]


def test_sentences_and_types_may_end_in_brackets(save):
    path = save("type,sentence,Meaning\ndepth(1),Go (now),f(a)\n")
    assert contents(path) == [("Go (now)", "depth(1)", [("", "f"), ("1", "a")])]


def test_no_break_spaces_in_a_graph(save):
    assert contents(save(AMR.replace(" l)", "\xa0l\xa0)"))) == contents(save(AMR))


def test_a_first_row_of_numbers_is_data(save):
    assert len(list(read_table(save("0,1\n1,1\n2,0\n")))) == 3


def test_the_records_of_a_json_array_have_lines_and_are_copied_as_an_array(save):
    given = records(table("functional"))
    for indent, lines in [(None, [1, 2, 3]), (2, [2, 7, 12])]:
        corpus = read_corpus(save(json.dumps(given, indent=indent)))
        assert [example.line for example in corpus.examples] == lines
        assert json.loads(corpus.rows_text(lines[::2])) == given[::2]


@pytest.mark.parametrize(
    ("value", "indent"),
    [(["f(a)"], None), (["f(a)"], 2), ([["x", "f(a)"]], None), ({"form": {"0": "f(a)"}}, 2)],
)
def test_json_of_another_shape_is_named_as_the_cause(tmp_path, value, indent):
    (tmp_path / "a.json").write_text(json.dumps(value, indent=indent))
    with pytest.raises(CorpusError, match=r"a\.json:1: this JSON is no array of objects"):
        read_corpus(tmp_path / "a.json")


def test_the_limit_on_lines_applies_to_each_record_of_a_json_array(save):
    given = [{"form": f"f({'a' * (MAX_LINE // 3)}{number})"} for number in range(20)]
    examples = read_corpus(save(json.dumps(given))).examples
    assert [example.form for example in examples] == [record["form"] for record in given]
    with pytest.raises(LimitError, match="longer than"):
        read_corpus(save(json.dumps([{"form": "a" * (MAX_LINE + 1)}])))


def test_a_sentence_in_a_comment_is_kept_whole(save):
    for content in (CONLLU.replace("text = ", "text\xa0= A :: "), AMR.replace("snt ", "snt\tA : ")):
        assert contents(save(content))[0][0].startswith("A :")


def test_a_table_without_forms(save):
    found = read_table(save('Run 3\nsentence;correct\n"A lynx\nyawned";1\n\nKofi waded;0\n'))
    assert found.header == ("sentence", "correct")
    assert found.column("Correct") == 1
    assert list(found) == [(3, ["A lynx\nyawned", "1"]), (6, ["Kofi waded", "0"])]


@pytest.mark.parametrize(
    "content",
    [
        "lynx\tanimacy\tanimate\nflute\tsize\tsmall\n",
        "Word,Key,Value\r\nlynx,animacy,animate\r\nflute,size,small\r\n",
        ",VALUE,word,Attribute,remark\n0,animate,lynx,animacy,\n1,small,flute,size,checked\n",
        ",word,animacy,size\n0,lynx,animate,\n1,flute,,small\n",
        '[{"word": "lynx", "animacy": "animate"}, {"word": "flute", "size": "small"}]',
        '{"word": "lynx", "animacy": "animate"}\n' * 99 + '{"word": "flute", "size": "small"}\n',
        "My lexicon\nanimacy;word;size\nanimate;lynx;\n;flute;small\n",
        '{"word": "lynx", "animacy": "animate"}\n{"word": "flute", "size": "small"}\n',
    ],
)
def test_lexicons(save, content):
    assert read_lexicon(save(content)) == {
        ("lynx", "animacy", "animate"),
        ("flute", "size", "small"),
    }


def test_a_lexicon_can_give_categories_in_any_case(save):
    for content in ('{"word": "lynx", "category": "noun"}\n', "Word,Category\nlynx,noun\n"):
        assert ("lynx", "category", "noun") in read_lexicon(save(content))
    assert ("lynx", "Number", "Sing") in read_lexicon(save("word,Number\nlynx,Sing\n"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("lynx\tanimate\nflute\tinanimate\n", "no attributes"),
        ("noun,animacy,size\nlynx,animate,big\nheron,animate,big\n", 'no column is called "word"'),
        ('{"noun": "lynx", "size": "big"}\n', 'no column is called "word"'),
        ("word,size\nlynx,big\n,small\n", ":3: the value small has no word"),
        ("word,key,value\nlynx,,big\n", ":2: the value big has no key"),
    ],
)
def test_bad_lexicons(save, content, cause):
    with pytest.raises(CorpusError, match=cause):
        read_lexicon(save(content))


def test_a_row_of_a_lexicon_may_end_early(save):
    content = "word\tanimacy\tsize\nlynx\tanimate\nowl\tanimate\nflute\t\tsmall\nbarn\n"
    assert {word: key for word, key, _ in read_lexicon(save(content))} == {
        "lynx": "animacy",
        "owl": "animacy",
        "flute": "size",
    }


def test_a_lexicon_must_have_a_word_of_the_corpus(save):
    with pytest.raises(CorpusError, match="no word .*\n.*it has Lynx, and they have lynx"):
        read_lexicon(save("word,size\nLynx,big\n"), {"lynx"})
