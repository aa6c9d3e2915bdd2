import pytest

from logic import CollapseText, KanlogError, LimitError, Limits, Study, demo_paths
from logic.corpus import Tree
from logic.theory import collapses

ENDLESS = "sigma(A, x) :- address(A).\np(0).\np(N + 1) :- p(N)."


@pytest.fixture(scope="module")
def demo():
    with Study(*demo_paths()) as study:
        yield study


def verdicts(study, text):
    return study.coverage(CollapseText("my.lp", text)).results[0].verdicts


@pytest.mark.parametrize(
    "text",
    [
        "sigma(A, L) :- last(A, L).",
        "% é\r\nsigma(A, L) :-\r\n\tchild(_, L, A).\r\n#show sigma/2.",
        "#const k = 0.\nsigma(A, L) :- last(A, L), depth(A, N), N > k.",
        "a :- not b. b :- not a. :- a.\nsigma(A, L) :- last(A, L), b.",
        "#defined odd/1.\nsigma(A, L) :- last(A, L), not odd(L).",
        "%* old %* older *% café @ 99999999999 *% sigma(A, L) :- last(A, L).",
        # Its own predicates are private, even those that the method also has.
        "known(x). lan(x, y). seen(A, A) :- root(A).\nsigma(A, L) :- last(A, L), known(x).",
        'sigma(A, L) :- last(A, L), prefix(R, A), path(R, "").',
    ],
)
def test_many_ways_to_write_last(demo, text):
    assert verdicts(demo, text) == demo.coverage("last").results[0].verdicts


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("sigma(A, x) :- address(A).\nsigma(A L).", 2, "syntax error"),
        ("\nsigma(A, x) :- address(A)\n\n", 2, "end of input"),
        ("% no\nsigma(A, C) :- address(A).", 2, "unsafe variable C"),
        ("\nsigma(A, x) :- address(A).\nsigma(A, L) :- last(A, L).", 2, "two classes, x and"),
        ("tau(W, (a; b)) :- word(W).", 1, "two classes, a and b"),
        ("sigma(A, x) :- address(A).\n:- root(A).", 2, "no answer set"),
        ("sigma(A, x) :- address(A).\na :- not a.", 2, "no answer set"),
        ("sigma(A, x) :- address(A).\n{ a }.", 2, "several answer sets"),
        ("\n#script (python)\nprint(1)\n#end.", 2, "#script is not allowed"),
        ('#include "other.lp".', 1, "#include is not allowed"),
        # Each of these only seems to hide the directive in a string or a comment.
        ('%* %* *% " *% #include "other.lp". % "', 1, "#include is not allowed"),
        ('%* % *%\n" *% #include "other.lp". % "', 2, "#include is not allowed"),
        ('#! %*\n#include "other.lp". % *%', 2, "#include is not allowed"),
        ("sigma(A, @f(A)) :- address(A).", 1, "external functions"),
        ("p(1).", None, "neither sigma"),
        ("\nsigma(A, x) :- last(A, agent).", 2, "no rule for sigma applies"),
        ('tau(W, V) :- attr(W, "animacy", V).', 1, "--lexicon"),
        ("tau(word(W), x) :- word(W).", 1, "no word"),
        ("", None, "neither sigma"),
        ("\nsigma(A, L) :- lsat(A, L).", 2, "did you mean last/2"),
        ("sigma(A, L) :- last(A, L, _).", 1, "did you mean last/2"),
        ("sigma(A, L) :- last(A, L).\nsimga(A, r) :- root(A).", 2, "did you mean sigma/2"),
        ("sigma(A, x) :- seen(A, _).", 1, "seen/2 is not defined"),
        ('sigma("theme", x).', 1, 'path(A, "theme")'),
        ("tau(cake, food).", 1, "no word"),
        ("\nsigma(A, L + 1) :- last(A, L).", 2, "operation undefined"),
        ("\nsigma(A, “x”) :- root(A).", 2, "unexpected character"),
        ('sigma(A, "\0") :- root(A).', 1, "unexpected character"),
        ("sigma(A, x) :- root(A).\n#program other.", 2, "only rules"),
    ],
)
def test_faults_name_their_place_and_cause(demo, text, line, cause):
    with pytest.raises(KanlogError) as caught:
        verdicts(demo, text)
    assert (caught.value.file, caught.value.line) == ("my.lp", line)
    assert cause in str(caught.value)
    assert demo.coverage("id").results[0].admissible > 0


@pytest.mark.parametrize("solvers", [1, 2])
@pytest.mark.parametrize(
    ("limits", "cause"), [(Limits(seconds=1), "time limit"), (Limits(megabytes=40), "memory limit")]
)
def test_an_endless_file_is_stopped_and_the_study_goes_on(demo, limits, cause, solvers):
    with Study(*demo_paths(), limits=limits, solvers=solvers) as study:
        with pytest.raises(LimitError, match=f"my.lp:3: stopped at the {cause}"):
            study.coverage(["id", CollapseText("my.lp", ENDLESS), "arg"])
        assert study.coverage(["arg", "id"]).results == demo.coverage(["arg", "id"]).results


def test_a_term_that_crashes_clingo_is_an_error(demo):
    with pytest.raises(LimitError, match="nested"):
        verdicts(demo, f"sigma(A, {'f(' * 200_000}x{')' * 200_000}) :- root(A).")


def test_files_in_one_run_stay_apart(demo, tmp_path):
    rules = "\nsigma(A, x) :- last(A, L), core(L).\nsigma(A, L) :- last(A, L), not core(L)."
    one, other = tmp_path / "one.lp", tmp_path / "c++.lp"
    one.write_text('core("agent"; "theme"; "recipient").' + rules)
    other.write_text('core("agent").' + rules, encoding="utf-8-sig")
    found = demo.coverage([one, other, f"{other}+TAU"]).results
    expected = demo.coverage(["arg", "last", "last+tau"]).results
    assert [result.verdicts for result in found] == [result.verdicts for result in expected]


def test_joining(demo):
    with pytest.raises(KanlogError, match="two collapses of addresses"):
        demo.coverage("arg+last")
    with pytest.raises(KanlogError, match="did you mean arg"):
        demo.coverage("args+tau")


def test_a_file_in_the_folder_is_called_by_name(demo, tmp_path, monkeypatch):
    (tmp_path / "flat.lp").write_text("% All alike.\nsigma(A, all) :- address(A).")
    monkeypatch.setattr(collapses.finding, "rule_path", lambda name: tmp_path)
    assert demo.coverage("flat")["flat"].cost.classes == 1
    assert collapses.find("flat")[0].summary == "All alike."


def test_a_word_never_falls_into_a_class_of_its_own_name():
    train, test = [Tree("dog").example()], [Tree("animal").example(), Tree("cat").example()]
    study = Study(train, test)
    assert verdicts(study, 'tau(("dog"; "cat"), "animal").') == ("G3", "admissible")


def test_attributes_come_from_the_lexicon_or_the_file(tmp_path):
    lexicon = tmp_path / "lexicon.tsv"
    lexicon.write_text("word\tanimacy\tcategory\ndog\tyes\tpet\ncat\tyes\tpet\n")
    train, test = [Tree("dog").example()], [Tree(word).example() for word in ("cat", "fox", "mud")]
    study = Study(train, test, lexicon=lexicon)
    rules = 'attr("fox", "animacy", "yes").\ntau(W, V) :- attr(W, "animacy", V).'
    assert verdicts(study, rules) == ("admissible", "admissible", "G3")
    assert study.coverage("tau")["tau"].verdicts == ("admissible", "G3", "G3")


@pytest.mark.parametrize(
    ("labels", "last", "arg", "role"),
    [
        ([], "root", "root", "pred"),
        (["agent", "theme", "recipient", "nsubj", "obj", "iobj"], None, "arg", "arg"),
        (
            ["nsubj:pass", "obj:lvc", "iobj:agent", *(f"ARG{n}" for n in range(10))],
            None,
            "arg",
            "arg",
        ),
        (["nmod", "nmod_in", "nmod:poss"], None, None, "mod"),
        (["ccomp", "xcomp"], None, None, "pred"),
        (["ARG0-of", "obj_of", "obl:agent", "nmodal"], None, None, None),
    ],
)
def test_the_classes_of_cogs_ud_and_amr_labels(labels, last, arg, role):
    """None stands for the label itself."""
    study = Study([Tree("w", [(label, Tree("w")) for label in labels]).example()])
    for collapse, expected in {"last": last, "arg": arg, "role": role}.items():
        sigma = dict(study.theory(collapse).rows("sigma", 2))
        assert [str(sigma[path]) for path in labels or [""]] == [
            expected or x for x in labels or [""]
        ]
