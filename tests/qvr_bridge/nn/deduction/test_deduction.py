import math
import random
from functools import cache

import pytest
import torch

from logic.errors import KanlogError, LimitError
from qvr_bridge import loads
from tests.qvr_bridge.nn.support import T, assert_same_gradients, case, close, extended

S, X = ("atom", "S"), ("atom", "X")


def deduction(options, text):
    return loads(f"deduction G : A -> B [{options}]\n{text}").double().deductions["G"]


def brackets(semiring, marks=""):
    return deduction(
        f"semiring={semiring}, start=X",
        f""" atoms X
 rule glue : span(I, K, X), span(K, J, X) |- span(I, J, X) {marks}
 lexicon
  "x", "y" : X = X {marks}""",
    )


@pytest.mark.parametrize(
    ("semiring", "six", "none"),
    [
        ("Counting", 42, 0),
        ("LogProb", math.log(42), -math.inf),
        ("Viterbi", 0, -math.inf),
        ("Boolean", 1, 0),
    ],
)
def test_bracketings_are_counted_by_the_catalan_numbers(semiring, six, none):
    grammar = brackets(semiring)
    chart = grammar(["x"] * 6)
    close(chart.goal_weight(), six)
    assert [item for item, _ in chart.goal_items] == [("span", 0, 6, X)]
    for words in (["x", "unknown"], ["unknown"], []):
        assert grammar(words).goal_weight() == none


@pytest.mark.parametrize("semiring", ["LogProb", "Viterbi"])
def test_weights_and_gradients_are_those_of_the_inside_algorithm(semiring):
    grammar, words = brackets(semiring, "#[learnable]"), random.Random(0).choices("xy", k=6)
    grammar(words)
    for parameter in grammar.parameters():
        parameter.data.normal_()

    @cache
    def inside(i, j):
        if j == i + 1:
            return grammar.lexicon_weights["xy".index(words[i])]
        ways = [
            inside(i, k) + inside(k, j) + grammar.rule_weights["glue"]([repr((i, j, k))])[0, 0]
            for k in range(i + 1, j)
        ]
        return torch.stack(ways).logsumexp(0) if semiring == "LogProb" else torch.stack(ways).max()

    ours = grammar(words).goal_weight()
    close(ours, inside(0, 6))
    assert_same_gradients(ours, inside(0, 6), grammar.parameters())


def test_two_premises_matched_by_one_item_fire_once():
    model = loads("""deduction G : A -> B [semiring=Counting, start=pair]
        rule both : n(A), n(B) |- pair(A, B)
loss fires [on=rule(both, G)]
        1""")
    chart = model.deductions["G"]([(("n", 1), 3.0)])
    assert (chart.goal_weight(), chart.attached_loss) == (9, 1)


def test_cycles_settle_on_the_sum_of_all_paths():
    paths = deduction("semiring=LogProb", " rule step : at(A), edge(A, B) |- at(B)")
    matrix = (torch.rand(3, 3).double() / 4).requires_grad_()
    edges = [(("edge", a, b), matrix[a, b].log()) for a in range(3) for b in range(3)]
    chart = paths([(("at", 0), 0.0), *edges])
    ours = torch.stack([chart.weight(("at", n)) for n in range(3)]).exp()
    theirs = (torch.eye(3) - matrix).inverse()[0]
    torch.testing.assert_close(ours, theirs)
    assert_same_gradients(ours, theirs, [matrix])


def test_limits():
    with pytest.raises(LimitError, match="not settled after 50"):
        deduction("semiring=Counting, max_iterations=50", " rule loop : n(A) |- n(A)")(
            [(("n", 1), 1)]
        )
    grow = " rule grow : n(A) |- n(s(A))"
    with pytest.raises(LimitError, match="nests deeper"):
        deduction("start=n", grow)([(("n", 0), 0)])
    with pytest.raises(LimitError, match="max_iterations"):
        deduction("depth=9, max_iterations=5", grow)([(("n", 0), 0)])
    chart = deduction("depth=3, start=n", grow)([(("n", 0), 0)])
    assert {item[1] for item, _ in chart.goal_items} == {0, ("s", 0), ("s", ("s", 0))}


@pytest.mark.parametrize("conclusion", ["three(A, A, A)", "span(A)"])
def test_depth_measures_the_whole_of_an_item_that_is_no_span(conclusion):
    grammar = deduction("depth=1", f" rule wrap : n(A) |- {conclusion}")
    chart = grammar([(("n", 0), 0), (("n", ("s", 0)), 0)])
    assert [item[1] for item in chart.items if item[0] != "n"] == [0]


def test_slashes_forms_and_open_categories():
    grammar = deduction(
        "semiring=Counting, start=S, depth=2",
        r""" atoms S, NP
 rule forward : span(I, K, A/B, F), span(K, J, B, G) |- span(I, J, A, app(F, G))
 rule backward : span(I, K, B, G), span(K, J, A\B, F) |- span(I, J, A, app(F, G))
 lexicon
  "kim" : NP = kim
  "it" : * = it
  "sees" : (S\NP)/NP = see""",
    )
    chart = grammar(["kim", "sees", "it"])
    form = ("app", ("app", ("atom", "see"), ("atom", "it")), ("atom", "kim"))
    assert chart.goal_items == [(("span", 0, 3, S, form), 1)]
    assert len(chart.enumerate(("span", 2, 3, "_", "_"))) == 2
    assert chart.try_weight(S) is None
    with pytest.raises(KanlogError, match="no item"):
        chart.weight(S)
    chart.goal_weight().backward()
    assert grammar.lexicon_weights.grad.tolist() == [0, 0, 1, 0]


def test_any_leaf_survives_the_solver():
    leaves = [
        '"). x :- y. %',
        "naïve",
        2**40,
        2**40 + 2**32,
        -(2**31),
        -3,
        0.5,
        b"x",
        None,
        ("f",),
        S,
    ]
    copy = deduction("semiring=Counting, start=out", " rule copy : in(A) |- out(A)")
    chart = copy([(("in", leaf), n) for n, leaf in enumerate(leaves)] + [(("in", -3), 10)])
    expected = {("out", leaf): n + 10 * (leaf == -3) for n, leaf in enumerate(leaves)}
    assert dict(chart.goal_items) == expected


def test_goals_from_a_list_of_axioms():
    grammar = deduction(
        "start=S", " atoms S, X\n rule lift : span(I, J, X) |- span(I, J, S)\n rule done : X |- S"
    )
    chart = grammar([(("span", 0, 1, X), 0), (("span", 0, 2, X), -1), (X, -2)])
    assert dict(chart.goal_items) == {("span", 0, 2, S): -1, S: -2}


@pytest.mark.parametrize("given", ["x x", [1], [(["x"], 0)]])
def test_wrong_input_is_refused(given):
    for grammar in (brackets("LogProb"), deduction("start=S", " rule same : n(A) |- m(A)")):
        with pytest.raises(KanlogError, match="takes a list|is no item"):
            grammar(given)


def test_chart_losses_see_goal_weights_and_embeddings():
    model = extended(
        "seven_sites",
        """loss own [on=chart(Chain)]
            sum(chart.embedding(goal_items[0][0])) - chart.goal_weight()""",
    )
    with model.step() as step:
        model.deductions["Chain"](["x"] * 3)
    code = model.encoders["SpanCode"](T("span(0, 3, X)"))
    close(step.parts["own"], code.sum() - math.log(2))


def test_an_iterator_is_read_like_a_list():
    assert brackets("Counting")(map(str.lower, "XXXX")).goal_weight() == 5
    copy = deduction("semiring=Counting, start=m", " rule copy : n(A) |- m(A)")
    assert copy(zip([("n", 1), ("n", 2)], [2, 5], strict=True)).goal_weight() == 7


def test_items_whose_numbers_are_equal_but_of_other_types_keep_their_own_weights():
    copy = deduction("semiring=Counting, start=m", " rule copy : n(A) |- m(A)")
    chart = copy([(("n", 1), 2), (("n", 1.0), 3), (("n", True), 5)])
    assert [chart.weight(("m", leaf)) for leaf in (1, 1.0, True)] == [2, 3, 5]
    assert chart.try_weight(("m", 1.0)) == 3
    assert sorted(weight for _, weight in chart.enumerate(("m", "_"))) == [2, 3, 5]


def test_an_atom_is_a_word_where_the_signature_takes_one():
    model = loads("""
        signature Tags {
            sorts { Item : object dim 4, Cat : object dim 4, Word : data dim 4 }
            constructors { tag : Word, Cat -> Item, S : -> Cat }
        }
        encoder E over Tags { }
        deduction G : A -> B { encoder E atoms { S, tag } rule r : n(A) |- tag(A, S) }
    """)
    for word in ("S", "tag", "cat"):
        chart = model.deductions["G"]([(("n", ("atom", word)), 0.0)])
        code = chart.embedding(("tag", ("atom", word), S))
        close(code, model.encoders["E"](T(f'tag("{word}", S)')))
    for item in (("tag", S), ("tag", S, S, S), ("other", S)):
        with pytest.raises(KanlogError):
            chart.embedding(item)


def test_a_signature_does_not_keep_slashed_categories_out_of_a_chart():
    grammar = loads("""
        signature Atoms { sorts { Item : object } constructors { S : -> Item, N : -> Item } }
        deduction G : A -> B { signature Atoms atoms { S, N } rule apply : X/Y, Y |- X }
    """).deductions["G"]
    sentence, noun = ("atom", "S"), ("atom", "N")
    assert sentence in grammar([(("/", sentence, noun), 0.0), (noun, 0.0)]).items


def test_deduction_weights_are_among_the_parameters():
    model = case("brace_deduction")
    optimizer = torch.optim.SGD(model.parameters(), 1.0)
    (-model.deductions["Clause"](["kim", "sings"]).goal_weight()).backward()
    optimizer.step()
    assert model.deductions["Clause"](["kim", "sings"]).goal_weight() == 2
