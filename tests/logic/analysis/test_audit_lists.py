from logic import Study
from logic.analysis.report.audit_lists import audit_lists


def test_training_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    rows = {"a": "a cat\tf(cat)\n", "b": "a dog\tf(dog)\n"}
    for folder, row in rows.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "train.tsv").write_text(row)
    (tmp_path / "test.tsv").write_text("".join(rows.values()))
    with Study(
        [tmp_path / folder / "train.tsv" for folder in rows], tmp_path / "test.tsv"
    ) as study:
        leaks, *_ = audit_lists(study.audit(), study.training, study.test.examples)
    assert [link.beside.file for link in leaks.links] == ["a/train.tsv", "b/train.tsv"]
