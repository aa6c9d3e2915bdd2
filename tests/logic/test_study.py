"""What all of a study's results have in common."""

import inspect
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
    "atom_divergence": lambda study: study.divergence(),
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
    assert [result for result in results if not hasattr(result, "to_json")] == []


METHODS = {
    name: inspect.signature(method).parameters
    for name, method in vars(Study).items()
    if inspect.isfunction(method) and not name.startswith("_")
}


@pytest.mark.parametrize("name", METHODS)
def test_every_question_takes_its_arguments_in_one_order_and_hides_none(name):
    parameters = METHODS[name].values()
    assert not [p for p in parameters if p.kind in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    positional = [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD][1:]
    shared = [name for name in METHODS[name] if name in ("collapse", "collapses", "criteria")]
    assert positional[len(positional) - len(shared) :] == shared
    assert shared in ([], ["collapse"]) or shared[-1] == "criteria"
    assert not {"signature", "start"} & METHODS[name].keys()


def test_a_study_shows_only_its_corpora_and_its_questions():
    with Study(*demo_paths()) as study:
        shown = {name for name in dir(study) if not name.startswith("_")}
    assert shown - METHODS.keys() == {"train", "training", "test", "defaults"}
