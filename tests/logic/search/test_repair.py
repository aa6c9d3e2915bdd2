import shutil
from itertools import combinations

import pytest

from logic import CollapseText, Criteria, KanlogError, Study, demo_paths
from logic.corpus import Tree, parse_form
from tests import reference

LABELS = reference.LABELS[:3]


def corpus(seed, size):
    examples = reference.random_corpus(seed, size, labels=LABELS, words="abcd", depth=2)
    return [
        example._replace(
            categories=("noun",) * len(example.words), sentence=f"{seed} {example.line}"
        )
        for example in examples
    ]


def admitted(train, test, collapse, signature):
    return reference.verdicts(train, test, collapse, signature).count("admissible")


def brute_force(train, test, pool, collapse, signature, budget):
    """The most admissible, and then the fewest rows."""
    return max(
        (admitted([*train, *rows], test, collapse, signature), -size)
        for size in range((budget or len(pool)) + 1)
        for rows in combinations(pool, size)
    )


@pytest.mark.parametrize(
    "signature", ["set", *(pytest.param(s, marks=pytest.mark.slow) for s in ("multiset", "local"))]
)
@pytest.mark.parametrize(
    ("seed", "collapse", "own_pool", "budget"),
    [(0, "id", False, None), (1, "last", True, None), (2, "last", False, 2), (3, "arg", True, 2)],
)
def test_a_repair_is_as_good_as_brute_force(seed, collapse, own_pool, budget, signature):
    train, test = corpus(f"train {seed}", 2), corpus(f"test {seed}", 20 if own_pool else 9)
    pool = corpus(f"pool {seed}", 9) if own_pool else None
    with Study(train, test) as study:
        found = study.repair(collapse, Criteria(signature), pool=pool, budget=budget)
    rows = [addition.example for addition in found.added]
    expected = brute_force(train, test, pool or test, collapse, signature, budget)
    assert (found.admissible_after, -len(rows)) == expected
    assert found.admissible_after == admitted([*train, *rows], test, collapse, signature)
    assert found.admissible_before == admitted(train, test, collapse, signature)
    assert rows
    assert all(addition.supplies for addition in found.added)
    assert found.optimal
    assert own_pool or found.from_test_set == len(rows)


def clause(verb, category="noun", **roles):
    children = [(role, Tree(word, [], category)) for role, word in roles.items()]
    return Tree(verb, children, "verb").example()


def test_rows_are_explained_and_gaps_are_listed():
    train = [clause("run", agent="cat")]
    test = [clause("run", agent="dog"), *[clause("eat", agent="cat", theme="cake")] * 2]
    pool = [clause("run", agent="cow"), clause("eat", agent="dog")]
    with Study(train, test) as study:
        found = study.repair("last", pool=pool)
    assert [(row.line, supplies) for row, supplies in found.added] == [(2, ['"dog" in agent'])]
    assert found.gaps == [('"cake" in theme', 2), ("signature {agent, root, theme}", 2)]
    assert (found.admissible_before, found.admissible_after, found.from_test_set) == (0, 1, 0)


def test_the_table_shows_the_rows_that_most_examples_need():
    test = [clause("run", agent=name) for name in ["dog", "cow", "cow", "hen", "hen", "hen"]]
    with Study([clause("run", agent="cat")], test) as study:
        (table,) = study.repair().tables(shown=2)
    assert [row[2:] for row in table.rows] == [('"hen" in agent', 3), ('"cow" in agent', 2)]
    assert table.title.endswith("the 2 most needed of 3")


def test_the_solver_improves_on_the_greedy_proposal():
    def row(words):
        return Tree("and", [("conj", Tree(word)) for word in words]).example()

    with Study([row("z")], [row("abcdef")]) as study:
        found = study.repair(pool=map(row, ["abde", "abc", "def"]))
    assert [row.line for row, _ in found.added] == [2, 3]


def test_a_collapse_of_words_lets_another_word_stand_in():
    pets = CollapseText("pets.lp", 'tau(("cat"; "dog"), pet).')
    with Study([clause("run", agent="cow")], [clause("run", agent="cat")]) as study:
        found = study.repair(pets, pool=[clause("run", agent="dog")])
    assert (found.added[0].supplies, found.coverage) == (["pet in agent"], 1)


def test_a_category_that_the_new_rows_change_is_repaired_too():
    train = [clause("run", agent="Kim"), clause("run", agent="Kim")]
    test = [clause("run", agent="dog"), clause("run", "name", theme="Lee")]
    names = [("theme", Tree(word, [], "name")) for word in ["Ada", "Kim", "Kim", "Kim"]]
    pool = [Tree("run", names, "verb").example(), clause("run", agent="cow")]
    with Study(train, test) as study:
        found = study.repair("last+tau", pool=pool)
    rows = [addition.example for addition in found.added]
    assert [row.line for row in rows] == [1, 2]
    assert found.admissible_after == admitted([*train, *rows], test, "last+tau", "set") == 2
    assert not found.optimal


def test_no_proof_is_claimed_if_the_pool_can_change_an_address_s_class():
    inner = CollapseText("inner.lp", "sigma(A, inner) :- child(A, _, _).")
    train, test = [parse_form("f(a, b)")], [parse_form("f(c, b)")]
    with Study(train, test) as study:
        assert study.repair(inner).optimal
        assert study.repair("rec", pool=[parse_form("f(c(a), b)")]).optimal
        # Only with the second row is 1 in the root's class, to which the first gives "c".
        pool = map(parse_form, ["c(a, b)", "f(a(a), b)"])
        found = study.repair(inner, pool=pool, budget=1)
    assert (found.added, found.optimal) == ([], False)


def test_a_test_example_in_the_pool_is_known_by_its_tree_and_passed_over():
    train, test = [clause("run", agent="cat")], [clause("eat", agent="dog", theme="cake")]
    pool = [clause("eat", theme="cake", agent="dog"), clause("eat", agent="dog", theme="pie")]
    with Study(train, test) as study:
        found = study.repair(pool=[*pool, clause("cut", theme="cake")])
    assert [row.line for row, _ in found.added] == [2, 3]
    assert (found.coverage, found.passed_over, found.from_test_set) == (1, 1, 0)


def test_the_proposal_stands_when_time_is_up():
    with Study(*demo_paths()) as study:
        found = study.repair("last", time_limit=1e-9)
        assert (found.coverage, found.optimal, found.stopped) == (1, False, "time limit")
        with pytest.raises(KanlogError, match="at least 1"):
            study.repair(budget=0)


@pytest.mark.slow
def test_cogs(cogs_files):
    with Study(*cogs_files) as study:
        found = [study.repair(name, time_limit=300) for name in ("arg", "last", "id")]
    assert [len(repair.added) for repair in found] == [20, 47, 2286]
    assert all(repair.optimal and repair.coverage == 1 for repair in found)


def test_writing_spares_the_training_set(tmp_path):
    train = shutil.copy(demo_paths()[0], tmp_path)
    with Study(train, demo_paths()[1]) as study, pytest.raises(KanlogError, match="overwrite"):
        study.repair("arg", pool=study.test).write(train)


def test_test_rows_are_not_written_unless_they_are_named_as_the_pool(tmp_path):
    with Study(*demo_paths()) as study:
        with pytest.raises(KanlogError, match="would leak the test set"):
            study.repair("arg").write(tmp_path / "more.tsv")
        assert not list(tmp_path.iterdir())
        named = study.repair("arg", pool=demo_paths()[1])
    assert named.from_test_set == len(named.added) == 4


@pytest.mark.slow
def test_what_scan_holds_out_is_found_by_default(shared):
    files = [shared / f"data/scan/tasks_{s}_template_around_right.txt" for s in ("train", "test")]
    with Study(*files) as study:
        repair = study.repair()
    assert (repair.admissible_before, repair.coverage, len(repair.added)) == (0, 1, 1)
    (supplied,) = repair.added[0].supplies
    assert supplied.startswith('"right" in 2 under "around"')
