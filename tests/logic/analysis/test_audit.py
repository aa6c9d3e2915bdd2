import pytest

from logic import Study, compare
from logic.analysis.audit import Duplicate, Match, SingleWitness, UnseenWord

TRAIN = """\
Emma ate a cake\teat ( agent = Emma , theme = cake )
Emma ran\trun ( agent = Emma )
Emma ran\trun ( agent = Emma )
The dog ran\trun ( agent = * dog )
Paula\tPaula
"""
TEST = """\
emma  ate a cake\teat ( theme = cake , agent = Emma )
Emma jogged\trun ( agent = Emma )
The dog ran\trun ( agent = dog )
A cake ate Emma\teat ( agent = cake , theme = Emma )
Paula ran\trun ( agent = Paula )
Paula ran\trun ( agent = Paula )
Paula swam\tswim ( agent = Paula )
"""


def test_each_kind_of_finding(tmp_path):
    (tmp_path / "train.tsv").write_text(TRAIN)
    (tmp_path / "test.tsv").write_text(TEST)
    with Study(tmp_path / "train.tsv", tmp_path / "test.tsv") as study:
        audit = study.audit()
    assert audit.leaks == [Match(1, 1, "both", "emma  ate a cake")]
    assert audit.recurring_forms == [Match(2, 2, "form", "Emma jogged")]
    assert audit.recurring_sentences == [Match(3, 4, "sentence", "The dog ran")]
    assert audit.template_overlap == 5  # all of run, and the first
    assert audit.duplicates == [
        Duplicate("test", (5, 6), "Paula ran"),
        Duplicate("train", (2, 3), "Emma ran"),
    ]
    assert audit.unseen_words == [UnseenWord("Paula", 3, True), UnseenWord("swim", 1, False)]
    assert audit.single_witnesses == [
        SingleWitness("", "eat", 1, 2, 2),
        SingleWitness("theme", "cake", 1, 1, 2),
        SingleWitness("agent", "dog", 4, 1, 1),
    ]
    assert (audit.with_unseen_word, audit.with_single_witness) == (3, 3)
    assert audit.tables(1)[-1].title.endswith("1 of 3")


@pytest.mark.parametrize("keep_training", [False, True])
def test_coverage_and_compare_count_the_leaks(tmp_path, keep_training):
    (tmp_path / "train.tsv").write_text(TRAIN)
    (tmp_path / "test.tsv").write_text(TEST + "Emma ran\trun ( agent = Emma )\n")
    with Study(tmp_path / "train.tsv", tmp_path / "test.tsv", keep_training=keep_training) as study:
        assert study.coverage("id").to_json()["leaks"] == len(study.audit().leaks) == 2
        (table,) = compare({"one": study}, "id").tables()
    assert dict(zip(table.header, table.rows[0], strict=True))["also in train"] == 2


def test_without_sentences_the_forms_decide_and_a_stream_is_not_counted():
    train, test = ["f ( x = a , y = b )", "g ( x = a )"], ["f ( y = b , x = a )", "f ( x = b )"]
    with Study(train, test) as study:
        assert study.coverage("id").leaks == len(study.audit().leaks) == 1
        with Study(iter(study.training.examples), test) as streamed:
            assert streamed.coverage("id").leaks is None


def test_a_row_of_several_files_is_named_by_its_own_file(tmp_path):
    texts = {"a.tsv": TRAIN, "b.tsv": "Paula ran\trun ( agent = Paula )\n", "t.tsv": TEST}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    with Study([tmp_path / "a.tsv", tmp_path / "b.tsv"], tmp_path / "t.tsv") as study:
        assert study.audit().tables()[0].rows[1] == ("5", "b.tsv:1", "Paula ran")


@pytest.mark.slow
def test_a_split_by_template_has_no_template_overlap(shared):
    def overlap(name):
        folder = shared / "data" / "geoquery"
        with Study(folder / f"{name}-train.json", folder / f"{name}-test.json") as study:
            return study.audit().template_overlap / len(study.test.examples)

    assert overlap("template") == 0
    assert overlap("iid") > 0.5


@pytest.mark.slow
def test_cogs_holds_out_three_primitives_and_two_words(cogs_files):
    with Study(*cogs_files) as study:
        audit = study.audit()
    primitives = {each.word for each in audit.unseen_words if each.primitive}
    assert (primitives, len(audit.unseen_words)) == ({"Paula", "shark", "crawl"}, 5)
    assert not audit.leaks
