import gc
import gzip
import hashlib
import io
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from logic.corpus import NewRow, ReadOptions, Tree, read_corpus, read_inventory, shards
from logic.corpus.demo import demo_paths
from logic.corpus.layouts import text
from logic.errors import CorpusError, KanlogError
from tests.logic.corpus.samples import AMR, CONLLU, table, tsv

ROOT = Path(__file__).parents[3]
COGS = tsv(table("cogs"))
PRIMITIVES = (
    "Kofi\tKofi\tany\n"
    "gecko\tLAMBDA a . gecko ( a )\tany\n"
    "wade\tLAMBDA a . LAMBDA e . wade . agent ( e , a )\tany\n"
)
FAULTY = COGS + "A lynx\tlynx ( x _ 1\tx\nno tabs here\n" + COGS


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_SIZE", 4000)
    monkeypatch.setattr(shards, "SHARD_SIZE", 6000)


@pytest.mark.parametrize("notation", ["cogs", "cogs-varfree", "recogs"])
def test_primitives_only_give_categories(save, notation):
    corpus = read_corpus(save(PRIMITIVES + tsv(table(notation))))
    inventory = corpus.inventory
    assert (inventory.examples, inventory.primitives, corpus.primitive_lines) == (3, 3, [1, 2, 3])
    unused = {pair for pair, count in inventory.categories.items() if not count}
    assert unused == {("Kofi", "name"), ("gecko", "noun"), ("wade", "verb")}
    assert inventory.pairs == read_inventory(save(COGS)).pairs


@pytest.mark.parametrize(
    "query", ["SELECT * FROM a JOIN b ON a.k=b.k", "select a.x from a order by a.x"]
)
def test_a_query_that_ends_like_a_file_name_is_a_form(query):
    assert [example.form for example in read_corpus([query]).examples] == [query]


def test_several_files_make_one_corpus(save, tmp_path):
    first = save("sentence\tform\ttype\n" + COGS + "\n", "a.tsv")
    second = save(gzip.compress((PRIMITIVES + tsv(table("recogs"))).encode()), "b.tsv.gz")
    corpus = read_corpus(tmp_path / "*.tsv*")
    assert [example.line for example in corpus.examples] == [2, 3, 4, 9, 10, 11]
    assert corpus.locate(9) == (str(second), 4)
    assert corpus.inventory == read_inventory([first, second])
    for file, path, primitives in zip(corpus.inventory.files, (first, second), (0, 3), strict=True):
        assert file.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
        assert (file.rows, file.examples, file.primitives) == (3 + primitives, 3, primitives)


def test_files_of_one_corpus_must_be_comparable(save):
    with pytest.raises(CorpusError, match=r"a.tsv \(in cogs .* with .*b.txt \(in penman"):
        read_inventory([save(COGS, "a.tsv"), save(AMR, "b.txt")])


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone.tsv", "No such file"), ("*.tsv", "no file matches"), ("", "directory")],
)
def test_missing_files(tmp_path, name, cause):
    with pytest.raises(CorpusError, match=cause) as caught:
        read_inventory(tmp_path / name)
    assert caught.value.file == str(tmp_path / name)


def test_the_first_malformed_row_stops_the_run(save):
    with pytest.raises(CorpusError, match=r"corpus.tsv:4: expected \)"):
        read_inventory(save(FAULTY))
    assert gc.isenabled()


def test_skipped_rows_are_listed(save):
    path, seen = save(FAULTY), []
    corpus = read_corpus(path, ReadOptions(skip_bad=True), progress=seen.append)
    assert [example.line for example in corpus.examples] == [1, 2, 3, 6, 7, 8]
    assert [each[:2] for each in corpus.inventory.skipped] == [(str(path), 4), (str(path), 5)]
    assert sum(seen) == corpus.inventory.files[0].rows == 8
    assert corpus.rows_text([3, 6]).count("\n") == 2


def test_examples_from_python(save):
    examples = [Tree("yawn", [("agent", Tree(name))]).example() for name in ("Kofi", "Ines")]
    corpus = read_corpus(iter(examples))
    assert [example.line for example in corpus.examples] == [1, 2]
    assert corpus.inventory == read_inventory(iter(examples))
    assert corpus.inventory.pairs == {("", "yawn"): 2, ("agent", "Kofi"): 1, ("agent", "Ines"): 1}
    assert read_inventory(save(corpus.rows_text([1, 2]))).pairs == corpus.inventory.pairs


@pytest.mark.usefixtures("small_shards")
def test_shards_give_the_same_inventory(save):
    source = [*demo_paths(), save(FAULTY * 20)]
    options, seen = ReadOptions(skip_bad=True), []
    expected = read_inventory(source, options)
    assert read_inventory(source, options, jobs=2, progress=seen.append) == expected
    assert len(seen) > 10
    assert sum(seen) == sum(file.rows for file in expected.files)
    with ThreadPoolExecutor(3) as threads:
        assert read_inventory(source, options, executor=threads) == expected
    with pytest.raises(CorpusError, match=r"corpus.tsv:4: "):
        read_inventory(source, jobs=2)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ([FAULTY, ""], r"0.txt:4: expected"),
        ([FAULTY, AMR], r"0.txt:4: expected"),
        ([(COGS * 400 + FAULTY + COGS * 400).encode() + b"\xff\n"], r"0.txt:1204: expected"),
        ([COGS, AMR], r"0.txt \(in cogs .* with .*1.txt \(in penman"),
    ],
    ids=["empty", "unlike", "undecodable", "only unlike"],
)
def test_workers_report_the_error_that_one_process_does(save, monkeypatch, contents, message):
    monkeypatch.setattr(text, "_BLOCK_SIZE", 4000)
    files = [save(content, f"{number}.txt") for number, content in enumerate(contents)]
    with ThreadPoolExecutor(2) as threads:
        for executor in None, threads:
            with pytest.raises(CorpusError, match=message):
                read_inventory(files, executor=executor, jobs=2 if executor else 1)


@pytest.mark.slow
def test_the_dask_example():
    pytest.importorskip("distributed")
    train, _ = demo_paths()
    command = [sys.executable, ROOT / "examples/dask_shards.py", train]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout.strip() == repr(read_inventory(train))


def test_copied_rows_are_unchanged(save, tmp_path):
    head = "A title\r\nsentence;form\r\n"
    rows = ['"One\r\ntwo";f( a )\r\n', "Sia\u0302n;f(b)  \r\n", "Three;f(c)"]
    source = save(gzip.compress((head + "".join(rows)).encode()), "in.csv.gz")
    corpus = read_corpus(source)
    assert corpus.suffix == ".csv"
    assert corpus.rows_text([]) == head
    corpus.copy_rows([6, 3], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().decode() == f"{head}{rows[0]}{rows[2]}\r\n"
    corpus.copy_rows([5], tmp_path / "out.csv.gz")
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()).decode() == head + rows[1]
    with pytest.raises(KanlogError, match="overwrite"):
        corpus.copy_rows([3], source)
    with pytest.raises(CorpusError, match="no row starts at line 4"):
        corpus.rows_text([4])


@pytest.mark.parametrize("content", [CONLLU, AMR, COGS], ids=["ud", "amr", "cogs"])
def test_rows_from_standard_input_and_a_file_can_be_copied(save, monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.rstrip().encode())))
    corpus = read_corpus(["-", save(content)])
    chosen = corpus.examples[1:-1]
    copy = read_corpus(save(corpus.rows_text(example.line for example in chosen)))
    assert [example[1:] for example in copy.examples] == [example[1:] for example in chosen]


def test_rows_of_files_with_one_name_are_told_apart(save, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
    corpus = read_corpus([save(COGS, name) for name in ("a/test.tsv", "b/test.tsv", "a/dev.tsv")])
    names = [corpus.row_name(line) for line in (1, 4, 7)]
    assert names == ["a/test.tsv:1", "b/test.tsv:1", "dev.tsv:1"]


def test_a_copy_replaces_neither_half_of_another_input(save):
    inputs, outputs = save("copy A1\n", "test.src"), save("A1\n", "test.tgt")
    with pytest.raises(KanlogError, match="overwrite"):
        read_corpus(save(COGS)).copy_rows([1], outputs, [inputs])
    assert outputs.read_text() == "A1\n"


def test_a_new_row_keeps_only_the_columns_that_its_filter_names(save):
    turn = {"sentence": "Bo ran", "form": "run(Bo)", "context": "user"}
    stale = {"text": "Bo rannte", "user": "Bo"}
    path = save(json.dumps({"turns": [turn | stale]}) + "\n", "talk.jsonl")
    options = ReadOptions(column="turns[?context=='user'].form", sentence_column="turns[].sentence")
    written = read_corpus(path, options).rows_text([NewRow(1, "Al ran", "run(Al)")])
    assert json.loads(written)["turns"] == [
        {"sentence": "Al ran", "form": "run(Al)", "context": "user", "text": "", "user": ""}
    ]


def test_rows_of_unlike_files_are_not_mixed(save):
    corpus = read_corpus([save("a b\tf(a)\n", "a.tsv"), save("c d,f(b)\n", "b.csv")])
    with pytest.raises(CorpusError, match="different"):
        corpus.rows_text([1, 2])


def test_importing_and_reading_cogs_load_no_heavy_library():
    heavy = {"conllu", "penman", "pooch", "lark", "concurrent.futures", "gzip"}
    code = (
        "import sys, logic.corpus; logic.corpus.read_corpus(sys.argv[1]);"
        f"print(sorted(sys.modules.keys() & {heavy}))"
    )
    command = [sys.executable, "-c", code, demo_paths()[0]]
    assert subprocess.check_output(command, text=True, cwd=ROOT).strip() == "[]"
