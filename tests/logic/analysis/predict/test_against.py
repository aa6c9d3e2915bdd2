import random

import pytest

from logic import Criteria, Study
from logic.analysis.predict.auc import auc
from logic.corpus import write_form
from tests import reference


@pytest.mark.parametrize("seed", range(3))
def test_the_figures_are_those_of_the_joined_examples(seed):
    train, test = reference.random_split(seed, train_size=60, test_size=60)
    rng = random.Random(seed)
    right = {example.line: rng.random() < 0.5 for example in rng.sample(test, 45)}
    rows = [{"sentence": f"s{line}", "correct": flag} for line, flag in right.items()]
    with Study(train, test) as study:
        coverage = study.coverage(["last", "arg+tau"], Criteria("local"))
        comparison = study.against([*rows, {"sentence": "other", "correct": True}], coverage)
        ease = {each.line: each.ease for each in study.predict()}

    def score(lines):
        flags = [right[line] for line in lines if line in right]
        return sum(flags), len(flags)

    assert comparison.overall == score(right)
    assert (comparison.rows, comparison.unpredicted, len(comparison.unjoined)) == (46, 15, 1)
    assert comparison.by_type == {t: score(e.line for e in test if e.type == t) for t in "ab"}
    for collapse in ("last", "arg+tau"):
        verdicts = dict(enumerate(reference.verdicts(train, test, collapse, "local"), 1))
        scores = comparison[collapse]
        for verdict, found in scores.by_verdict.items():
            assert found == score(line for line in verdicts if verdicts[line] == verdict)
        admitted = {line for line in right if verdicts[line] == "admissible"}
        correct = {line for line in right if right[line]}
        both = len(admitted & correct) / len(correct)
        neither = len(right.keys() - admitted - correct) / len(right.keys() - correct)
        assert scores.auc.auc == pytest.approx((both + neither) / 2)
        assert scores.admissible_but_wrong == sorted(admitted - correct)
        assert scores.inadmissible_but_right == sorted(correct - admitted)
    flags = list(right.values())
    assert comparison.ease_auc == auc([ease[line] for line in right], flags)
    assert comparison.length_auc == auc([-len(test[line - 1].words) for line in right], flags)


def test_a_perfect_model_has_no_auc():
    train, test = reference.random_split(0)
    with Study(train, test) as study:
        comparison = study.against(write_form(e._replace(sentence="")) for e in test)
    assert comparison.overall.accuracy == 1
    assert comparison.to_json()["auc"] == {"ease": None, "length": None}
    assert "Inadmissible but right" in comparison._repr_html_()


def test_several_models_stand_side_by_side(tmp_path):
    train, test = reference.random_split(1)
    outputs = [write_form(e._replace(sentence="")) for e in test]
    (tmp_path / "table.csv").write_text("type,lstm\na,0.2\nb,0.9\n")
    given = {"mine": ["{", *outputs[1:]], "published": tmp_path / "table.csv"}
    with Study(train, test) as study:
        coverage = study.coverage("last")
        models = study.against_each(given, coverage)
        alone = study.against(given["mine"], coverage)
    mine, published = models.to_json()["models"]
    assert mine == {**alone.to_json(), "model": "mine"}
    assert mine["differences"] == {"structure": 0, "word": 0, "mark": 0, "malformed": 1}
    assert [(e["output"], e["gold"]) for e in mine["examples"]][:2] == [
        ("{", outputs[0]),
        (outputs[1], outputs[1]),
    ]
    admitted = [
        e for e, v in zip(test, coverage["last"].verdicts, strict=True) if v == "admissible"
    ]
    expected = sum({"a": 0.2, "b": 0.9}[e.type] for e in admitted)
    assert models["published"]["last"].by_verdict["admissible"].right == pytest.approx(expected)
    assert published["examples"] == published["by_collapse"][0]["admissible_but_wrong"] == []
    assert models.tables()[1].header == ("type", "mine", "published")


def test_an_output_past_a_limit_is_listed_with_the_limit():
    forms, outputs = ["f(a)", "f(b)"], ["f(a)", "f(" * 300 + "b" + ")" * 300]
    with Study(forms, forms) as study:
        comparison = study.against(outputs)
        study.report("id", against=outputs, fit=False).to_json()
    assert comparison.differences == {"structure": 1, "word": 0, "mark": 0, "malformed": 0}
    [listed] = [table for table in comparison.tables() if "too large" in table.title]
    assert listed.rows == [("2", "nested more than 200 levels deep, which is the limit")]
