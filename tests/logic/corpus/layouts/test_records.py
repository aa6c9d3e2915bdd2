"""Every layout gives the same examples, and takes copied and edited rows back."""

import io
import json
import pickle
import sys

import pytest

from logic import Study
from logic.corpus import NewRow, ReadOptions, read_corpus, read_inventory
from logic.errors import CorpusError, KanlogError
from tests.logic.corpus.samples import AMR, CONLLU, tsv

ROWS = [
    ("How big is Môn ?", "size(town('Môn'))"),
    ("Name a river , any", "first(river(all), 1)"),
    ("Where is Bala ?", "place(town('Bala'))"),
]
RECORDS = [{"question": question, "program": program} for question, program in ROWS]
TURNS = [{"user": {"text": question}, "program": program} for question, program in ROWS]
DIALOGUES = [{"id": "a", "turns": TURNS[:2]}, {"id": "b", "turns": []}, {"turns": TURNS[2:]}]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def parquet(records):
    pyarrow = pytest.importorskip("pyarrow")
    out = io.BytesIO()
    pytest.importorskip("pyarrow.parquet").write_table(pyarrow.Table.from_pylist(records), out)
    return out.getvalue()


#: For each layout, its files. The last is the one that is named.
LAYOUTS = {
    "tabs": lambda: {"a.tsv": tsv(ROWS)},
    "quoted": lambda: {
        "a.csv": "text,form\r\n" + "".join('"{}","{}"\r\n'.format(*r) for r in ROWS)
    },
    "marked": lambda: {"a.txt": "".join("IN: {}  OUT: {}\n".format(*row) for row in ROWS)},
    "bars": lambda: {"a.txt": "".join("{} ||| {}\n".format(*row) for row in ROWS)},
    "json lines": lambda: {"a.jsonl": lines(RECORDS)},
    "array": lambda: {"a.json": json.dumps(RECORDS, indent=1)},
    "dotted": lambda: {"a.jsonl": lines({"pair": record} for record in RECORDS)},
    "nested": lambda: {"a.jsonl": lines(DIALOGUES)},
    "nested array": lambda: {"a.json": json.dumps(DIALOGUES, indent=1)},
    "wrapped": lambda: {"a.json": json.dumps({"version": 2, "data": RECORDS})},
    "wrapped twice": lambda: {"a.json": json.dumps({"data": DIALOGUES}, indent=2)},
    "parquet": lambda: {"a.parquet": parquet([r | {"raw": b"\xff"} for r in RECORDS])},
    "nested parquet": lambda: {"a.parquet": parquet(DIALOGUES)},
    "parallel": lambda: {
        "a.tgt": "".join(row[1] + "\n" for row in ROWS),
        "a.src": "".join(row[0] + "\r\n" for row in ROWS),
    },
}


def pairs(source, **options):
    return [(e.sentence, e.form) for e in read_corpus(source, ReadOptions(**options)).examples]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_rows_are_read_copied_and_edited(save, tmp_path, layout):
    *_, path = [save(content, name) for name, content in LAYOUTS[layout]().items()]
    corpus = pickle.loads(pickle.dumps(read_corpus(path)))
    assert pairs(path) == ROWS
    assert corpus.inventory == read_inventory(path)
    assert not corpus.outputs
    first, second, third = sorted({example.line for example in corpus.examples})
    copy = tmp_path / f"copy{corpus.suffix}"
    corpus.copy_rows([third, second], copy)
    assert pairs(copy) == ROWS[1:]
    new = [('Is "Tŷ" big , or not ?', "size(town('Tŷ'), 2)"), ("Why ?", "why(it)")]
    corpus.copy_rows([third, *(NewRow(first, *row) for row in new)], copy)
    assert pairs(copy) == [*new, ROWS[2]]
    assert read_corpus(copy).inventory.files[0].header == corpus.inventory.files[0].header

    twice = read_corpus([path, path])
    numbers = [example.line for example in twice.examples]
    twice.copy_rows(numbers[2:4], copy)
    assert (len(set(numbers)), pairs(copy)) == (6, [ROWS[2], ROWS[0]])


@pytest.mark.parametrize("content", [CONLLU, AMR.replace("\n", "\r\n")], ids=["ud", "amr"])
def test_records_that_span_lines_are_edited(save, content):
    corpus = read_corpus(save(content))
    old = corpus.examples[1]
    form = old.form.replace("barn", "shed").replace("heron", "shed")
    text = corpus.rows_text([NewRow(old.line, "New words", form, "held_out"), old.line])
    kept, new = read_corpus(save(text)).examples
    assert (new.sentence, new.type, "shed" in new.words) == ("New words", "held_out", True)
    assert kept[1:] == old[1:]
    assert text.count("\r\n") in (0, text.count("\n"))


def test_a_type_is_replaced_only_where_there_is_one(save):
    for content, expected in [
        ("A b\tf(a)\teasy\n", "A b\tf(a)\tnew\n"),
        ("A b\tf(a)\n", "A b\tf(a)\n"),
        ('{"form":"f(a)"}\n', '{"form":"f(a)"}\n'),
    ]:
        assert read_corpus(save(content)).rows_text([NewRow(1, type="new")]) == expected


def test_a_new_sentence_never_replaces_a_form_under_a_sentences_name(save):
    line = '{"question": "f(a)"}\n'
    corpus = read_corpus(save(line), ReadOptions(column="question"))
    assert corpus.rows_text([NewRow(1, sentence="New words")]) == line


@pytest.mark.parametrize(
    ("old", "cell", "new"),
    [
        (3, "4", 4),
        (3, "new", "new"),
        (["a"], '["b"]', ["b"]),
        ("3", "4", "4"),
        ({"a": 1}, '{"b": 2}', {"b": 2}),
        ({"a": 1}, "new", "new"),
    ],
)
def test_an_edited_json_value_keeps_its_type_if_it_can(save, old, cell, new):
    corpus = read_corpus(save(json.dumps({"form": "f(a)", "type": old})))
    assert json.loads(corpus.rows_text([NewRow(1, type=cell)]))["type"] == new


def test_text_in_a_parquet_column_of_numbers_is_refused(tmp_path):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(pyarrow.table({"form": ["f(a)"], "type": [3]}), tmp_path / "old.parquet")
    corpus = read_corpus(tmp_path / "old.parquet")
    with pytest.raises(CorpusError, match="cannot be copied"):
        corpus.copy_rows([NewRow(1, type="new")], tmp_path / "new.parquet")


def test_a_skipped_json_tree_far_down_a_table_can_be_given_a_form(save):
    path = save('{"form": "f(a)"}\n' * 100 + '{"word": "cat"}\n')
    corpus = read_corpus(path, ReadOptions(skip_bad=True))
    assert json.loads(corpus.rows_text([NewRow(101, form="f(b)")]))["form"] == "f(b)"


def test_the_input_of_a_pair_can_be_the_form(save):
    save("A\nA A\n", "a.tgt")
    for path in save("IN: f(a) OUT: A\nIN: g(a) OUT: A A\n"), save("f(a)\ng(a)\n", "a.src"):
        corpus = read_corpus(path)
        assert pairs(path) == [("f(a)", "f(a)"), ("g(a)", "g(a)")]
        assert corpus.outputs == {1: "A", 2: "A A"}
        assert "B B" in corpus.rows_text([NewRow(2, form="g(b)", output="B B")])
        with pytest.raises(CorpusError, match="needs its output"):
            corpus.rows_text([NewRow(2, form="g(b)")])


def test_either_side_can_be_chosen(save):
    path = save("IN: f(a) OUT: g(b)\n")
    with pytest.raises(CorpusError, match="several columns hold forms: in .*, out"):
        read_corpus(path)
    assert pairs(path, column="OUT") == [("f(a)", "g(b)")]
    source, target = save("f(a)\n", "a.src"), save("g(b)\n", "a.tgt")
    assert pairs(source) == pairs(target, column="src") == [("f(a)", "f(a)")]
    assert pairs(target) == pairs(source, column="tgt") == [("f(a)", "g(b)")]


def test_parallel_files(save, tmp_path):
    source = save("Sia\u0302n naps\r\n\r\nKofi naps\r\n", "a.src")
    target = save("nap(sian)\n\nnap(kofi)", "a.tgt")
    corpus = read_corpus(tmp_path / "a.*")
    assert [example.line for example in corpus.examples] == [1, 3]
    contents = corpus.contents([1], "b.tgt")
    assert contents == {"b.src": "Sia\u0302n naps\r\n".encode(), "b.tgt": b"nap(sian)\n"}
    with pytest.raises(KanlogError, match="overwrite an input"):
        corpus.copy_rows([1], target)
    other = save("not ours", "c.tgt")
    with pytest.raises(KanlogError, match="c.tgt: this file would be replaced"):
        corpus.copy_rows([1], tmp_path / "c.src")
    assert other.read_text() == "not ours"
    for content, fault in [
        ("nap(sian)\n\nnap(kofi\n", r"a.tgt:3: "),
        ("nap(sian)\n", r"a.src:3: .*a.tgt has no line 3"),
        ("nap(sian)\nnap(x)\n\n", r"a.tgt:3: the row has no form"),
    ]:
        save(content, "a.tgt")
        with pytest.raises(CorpusError, match=fault):
            read_corpus(source)


def test_rows_that_share_a_line_are_numbered_and_errors_give_the_line(save):
    bad = {"turns": [TURNS[0], {"user": {"text": "Oh no"}, "program": "f(a"}]}
    path = save(lines([*DIALOGUES, bad, {"id": "c"}]))
    with pytest.raises(CorpusError, match=r":4: .*, in row 5"):
        read_corpus(path)
    corpus = read_corpus(path, ReadOptions(skip_bad=True))
    assert [(e.line, corpus.locate(e.line)[1]) for e in corpus.examples] == [
        *[(1, 1), (2, 1), (3, 3), (4, 4)]
    ]
    assert [row.line for row in corpus.inventory.skipped] == [4, 5]
    assert json.loads(corpus.rows_text([2])) == {"id": "a", "turns": [TURNS[1]]}


def test_paths_into_json(save):
    turns = [{"say": [q], "forms": [p, "f(a)"], "skip": "river" in p} for q, p in ROWS]
    path = save(lines([{"topic": "wales", "turns": turns}]))
    options = {"column": "turns[?!skip].forms[0]", "sentence_column": "turns[].say[0]"}
    assert pairs(path, **options) == ROWS[::2]
    corpus = read_corpus(path, ReadOptions(**options, type_column="topic"))
    assert corpus.examples[1].type == "wales"
    (turn,) = json.loads(corpus.rows_text([NewRow(2, "Why ?", "why(it)")]))["turns"]
    assert turn == {"say": ["Why ?"], "forms": ["why(it)", "f(a)"], "skip": False}
    for column, cause in [
        ("turn[].forms[0]", r"no objects at turn\[\]\n.*turns\[\]"),
        ("turns[].froms", "no column froms"),
        ("turns[?(].forms", "is no JMESPath"),
    ]:
        with pytest.raises(CorpusError, match=cause):
            pairs(path, column=column)


def test_several_lists_of_forms_must_be_chosen_between(save):
    path = save(json.dumps({"train": RECORDS[:2], "test": RECORDS[2:]}), "a.json")
    with pytest.raises(CorpusError, match=r"several places: train\[\].program and test"):
        read_corpus(path)
    assert pairs(path, column="test[].program") == ROWS[2:]


def test_a_list_of_records_is_no_form(save):
    assert pairs(save('{"data": [{"form": "run ( agent = fox )"}]}')) == [
        ("", "run ( agent = fox )")
    ]


def test_nested_forms_are_found_in_indented_records_of_many_lines(save):
    records = [{"meta": {"form": f"size({town})"}, "tokens": ["a"] * 80} for town in ("ely", "rye")]
    corpus = read_corpus(save(json.dumps(records, indent=1), "long.json"))
    assert [example.words for example in corpus.examples] == [("size", "ely"), ("size", "rye")]


def test_nested_forms_are_found_far_below_a_malformed_record(save):
    text = '{"meta": 1,}' + "\n" * 80 + '{"meta": {"form": "size(ely)"}}\n' * 2
    corpus = read_corpus(save(text, "gap.jsonl"), ReadOptions(skip_bad=True))
    assert [example.line for example in corpus.examples] == [81, 82]
    assert [row.line for row in corpus.inventory.skipped] == [1]


def test_an_object_on_one_long_line(save):
    many = [{"question": "Well " * 1000, "program": f"f({n})"} for n in range(300)]
    assert len(pairs(save(json.dumps({"data": many})))) == 300


def test_parquet_that_cannot_be_read(save, monkeypatch):
    path = save(parquet(RECORDS)[:-9], "a.parquet")
    with pytest.raises(CorpusError, match="a.parquet: cannot read"):
        read_corpus(path)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(CorpusError, match=r"kanlog\[parquet\]"):
        read_corpus(path)


class ClassLabel:
    names, int2str = ("easy", "hard"), None


class Dataset:
    """As much of Hugging Face's as is used."""

    def __init__(self, records):
        self.features = {"question": None, "program": None, "type": ClassLabel()}
        self.rows = [record | {"type": 1} for record in records]

    def with_format(self, kind):
        return self.rows


IN_MEMORY = {
    "dicts": lambda: RECORDS,
    "tuples": lambda: ROWS,
    "lines": lambda: [f"IN: {question} OUT: {program}\n" for question, program in ROWS],
    "columns": lambda: {key: [record[key] for record in RECORDS] for key in RECORDS[0]},
    "nested": lambda: DIALOGUES,
    "data set": lambda: Dataset(RECORDS),
    "pandas": lambda: pytest.importorskip("pandas").DataFrame(RECORDS, index=[7, 7, 2]),
    "pandas, no names": lambda: pytest.importorskip("pandas").DataFrame(ROWS),
    "polars": lambda: pytest.importorskip("polars").DataFrame(RECORDS),
    "arrow": lambda: pytest.importorskip("pyarrow").Table.from_pylist(RECORDS),
}


@pytest.mark.parametrize("kind", IN_MEMORY)
def test_tables_in_memory(kind):
    source = IN_MEMORY[kind]()
    assert pairs(source) == ROWS
    assert [example.line for example in read_corpus(source).examples] == [1, 2, 3]
    assert read_inventory(source).examples == 3


def test_a_study_of_frames():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(RECORDS).assign(gold="f(a)", kind=["old", None, float("nan")])
    options = ReadOptions(column="program", type_column="kind")
    with Study(frame[:2], frame, options=options) as study:
        assert study.coverage("id")["id"].coverage == 2 / 3
        assert [example.type for example in study.test.examples] == ["old", "", ""]
        assert len(study.training.examples) == 2
    assert read_corpus(Dataset(RECORDS)).examples[0].type == "hard"
    with pytest.raises(CorpusError, match="one split"):
        read_corpus({"train": Dataset(RECORDS)})


def test_strings_are_forms_unless_they_look_like_paths():
    assert pairs(["f(a)", "g(b, c)"]) == [("", "f(a)"), ("", "g(b, c)")]
    assert pairs([AMR])[0][0] == "The lynx refuses to yawn ."
    for missing in ["gone.tsv"], ["my data/train (1).tsv"], ("f(a)",):
        with pytest.raises(CorpusError, match="No such file"):
            read_corpus(missing)
    with pytest.raises(CorpusError, match="<rows>:2: the row has no form"):
        read_corpus(["f(a)", None, "g(b)"])


def test_a_lazy_frame_a_batch_and_an_array_are_tables():
    polars, pyarrow, numpy = map(pytest.importorskip, ("polars", "pyarrow", "numpy"))
    tables = [
        polars.LazyFrame(RECORDS),
        pyarrow.RecordBatch.from_pylist(RECORDS),
        numpy.array(ROWS),
        numpy.array(ROWS, dtype=[("question", "U40"), ("program", "U40")]),
    ]
    assert [pairs(table) for table in tables] == [ROWS] * 4


def test_a_string_in_a_list_is_one_form_though_it_has_line_breaks():
    pytest.importorskip("sqlglot")
    queries = ["SELECT name\nFROM ferry\n\nWHERE seats > 9", "SELECT count(*)\n\tFROM port"]
    examples = read_corpus(queries).examples
    assert [(example.line, example.form) for example in examples] == list(enumerate(queries, 1))


def test_columns_of_unequal_length_are_refused():
    columns = {"sentence": ["a cat"], "form": ["f(dog)", "f(cat)"]}
    with pytest.raises(CorpusError, match="sentence has 1, form has 2"):
        read_corpus(columns)
