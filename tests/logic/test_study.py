"""What all of a study's results have in common."""

import pkgutil
from importlib import import_module

import pytest

import logic
from logic import Study, demo_paths
from logic.presentation import Tabular

#: For each question, its result and one column of its records.
QUESTIONS = {
    "verdict": lambda study: study.coverage(["id", "last"]),
    "gate": lambda study: study.explain(7, "last"),
    "word": lambda study: study.closure([1]),
    "ease": lambda study: study.predict(),
    "finding": lambda study: study.audit(),
    "collapse": lambda study: study.report("id", examples=0),
    "classes": lambda study: study.discover(1),
    "supplies": lambda study: study.repair(budget=2),
    "set": lambda study: study.split(3),
    "replaced": lambda study: study.augment("arg", budget=5),
    "Line": lambda study: study.session().query("verdict(Line, admissible)"),
}


@pytest.fixture(scope="module")
def study():
    with Study(*demo_paths()) as study:
        yield study


@pytest.mark.parametrize("column", QUESTIONS)
def test_records_are_flat_and_alike(study, column):
    records = QUESTIONS[column](study).records()
    (keys,) = {tuple(record) for record in records}
    assert column in keys
    kinds = {type(value) for record in records for value in record.values()}
    assert kinds <= {str, int, float, bool, type(None)}


def test_the_records_of_coverage_add_up_to_it(study):
    coverage = study.coverage(["id", "last"])
    frame = pytest.importorskip("pandas").DataFrame(coverage.records())
    shares = (frame.verdict == "admissible").groupby(frame.collapse).mean()
    assert dict(shares) == {result.collapse: result.coverage for result in coverage}


def test_every_result_has_records():
    for module in pkgutil.walk_packages(logic.__path__, "logic."):
        if module.name.startswith(("logic.analysis", "logic.search", "logic.solver")):
            import_module(module.name)
    results = Tabular.__subclasses__()
    assert len(results) > len(QUESTIONS)
    assert [result for result in results if result.records is Tabular.records] == []
