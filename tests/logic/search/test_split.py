import csv
import json
import random
from itertools import combinations
from string import ascii_lowercase

import pytest

from logic import CollapseText, Criteria, KanlogError, ReadOptions, Study, demo_paths
from logic.corpus import write_form
from tests import reference

GATES = {"G1", "G2", "G3", "G4"}
CASES = [
    ("last", "arg", None, "set"),
    ("last+parent", "last", None, "set"),
    ("id", "last", "g1", "set"),
    ("last", "arg", "g2", "multiset"),
    ("last", "arg", "g3", "set"),
    ("id", "arg", None, "local"),
    ("last", "arg+tau", "g2", "local"),
    ("last+parent+sibling", "role+tau", "g4", "local"),
]


def seeds(quick, every):
    """So many seeds, of which all but the first few are marked slow."""
    return [*range(quick), *(pytest.param(n, marks=pytest.mark.slow) for n in range(quick, every))]


def trees(seed, size, words="abc"):
    examples = reference.random_corpus(seed, size, labels=["agent", "theme"], words=words, depth=2)
    return [example._replace(categories=("noun",) * len(example.words)) for example in examples]


def stops_and_passes(train, held, fails, passes, gate, signature):
    """For each held-out example, whether it is as the case demands."""
    gates = {gate.upper()} if gate else GATES
    first, second = (reference.verdicts(train, held, name, signature) for name in (fails, passes))
    return [a in gates and b == "admissible" for a, b in zip(first, second, strict=True)]


def most_training_rows(examples, size, case):
    """By brute force, or 0 if there is no split."""
    for kept in range(len(examples) - size, 0, -1):
        for train in combinations(examples, kept):
            rest = [example for example in examples if example not in train]
            if sum(stops_and_passes(train, rest, *case)) >= size:
                return kept
    return 0


def options(fails, passes, gate, signature):
    return {
        "fails_under": fails,
        "passes_under": passes,
        "gate": gate,
        "criteria": Criteria(signature),
    }


@pytest.mark.parametrize("seed", seeds(3, 2 * len(CASES)))
def test_a_split_is_as_good_as_brute_force(seed):
    case, size = CASES[seed % len(CASES)], 2 if seed < len(CASES) else 1
    examples = trees(seed % len(CASES), 10)
    with Study(examples, keep_training=True) as study:
        split = study.split(size, **options(*case))
    assert len(split.train) == most_training_rows(examples, size, case)
    assert split.optimal
    if split.found:
        assert len(split.test) == size
        assert all(stops_and_passes(split.train, split.test, *case))
        assert sorted([*split.train, *split.test, *split.dropped]) == examples


# The guarantees, on files with duplicates, paraphrases, ambiguous sentences and groups.


def write_tangled_corpus(path, seed, size, words):
    """A table of sentence, form, type and dialogue. Returns each line's dialogue."""
    chance, rows = random.Random(seed), []
    for example in trees(seed, size, words):
        sentence, form = example.sentence, json.dumps(json.loads(write_form(example))["tree"])
        if rows and chance.random() < 0.35:
            other_sentence, other_form, *_ = chance.choice(rows)
            twin = other_sentence.upper(), other_form
            sentence, form = chance.choice([twin, (sentence, other_form), (other_sentence, form)])
        dialogue = chance.choice(["", f"d{chance.randrange(size)}"])
        rows.append((sentence, form, chance.choice(["alarm", "music"]), dialogue))
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("sentence", "form", "type", "dialogue"), *rows])
    return {line: row[3] for line, row in enumerate(rows, 2)}


def tree(example, position=0):
    shape = example.shape
    children = [child for child, parent in enumerate(shape.parents) if parent == position]
    return example.words[position], *sorted((shape.labels[c], tree(example, c)) for c in children)


def keeps_the_guarantees(train, dev, test, dialogues, case):
    def ties(examples):
        groups = {dialogues[example.line] for example in examples} - {""}
        return groups | {tie for e in examples for tie in (e.sentence.lower(), tree(e))}

    return (
        all(ties(one).isdisjoint(ties(other)) for one, other in combinations([train, dev, test], 2))
        and all(stops_and_passes(train, [*dev, *test], *case))
        and all(stops_and_passes([*train, *dev], test, *case))
    )


@pytest.mark.parametrize("seed", seeds(3, 24))
def test_the_written_files_keep_every_guarantee(seed, tmp_path):
    case, source = CASES[seed % 2], tmp_path / "corpus.csv"
    words = "abcdefghijklmn" if "parent" in case[0] else ascii_lowercase
    dialogues = write_tangled_corpus(source, seed, 120, words)
    dev_size, bound = seed // 2 % 2 * 3, [None, None, 0.5][seed % 3]
    with Study(source, keep_training=True) as study:
        asked = {"dev_size": dev_size, "atom_divergence": bound, "group_by": "dialogue"}
        split = study.split(5, **asked, **options(*case), seed=seed)
    assert (len(split.test), len(split.dev)) == (5, dev_size)
    assert keeps_the_guarantees(split.train, split.dev, split.test, dialogues, case)

    split.write(tmp_path / "out")
    lines = source.read_bytes().splitlines(keepends=True)
    for name in ["train", "test", "dev"] if dev_size else ["train", "test"]:
        rows = [lines[example.line - 1] for example in getattr(split, name)]
        assert (tmp_path / "out" / f"{name}.csv").read_bytes() == b"".join([lines[0], *rows])
    every = [*split.train, *split.dev, *split.test, *split.dropped]
    assert sorted(example.line for example in every) == list(dialogues)
    with Study(tmp_path / "out" / "train.csv", tmp_path / "out" / "test.csv") as written:
        assert written.divergence() == split.divergence
    assert split.atom_divergence <= (bound or 1)


@pytest.mark.parametrize("seed", seeds(2, 16))
def test_proofs_hold_with_a_development_set_and_groups(seed, tmp_path):
    case = ("id", "role+tau", None, "local")
    dialogues = write_tangled_corpus(tmp_path / "corpus.csv", seed, 8, words="abc")
    with Study(tmp_path / "corpus.csv", keep_training=True) as study:
        split = study.split(1, dev_size=1, group_by="dialogue", **options(*case))
        examples = study.training.examples
    sizes = (
        kept
        for kept in range(6, 0, -1)
        for train in combinations(examples, kept)
        for dev in examples
        for test in examples
        if dev not in train and test not in train
        if keeps_the_guarantees(train, [dev], [test], dialogues, case)
    )
    assert (len(split.train), split.optimal) == (next(sizes, 0), True)


@pytest.fixture(scope="module")
def demo():
    with Study(demo_paths()[0]) as study:
        yield study


def test_an_earlier_development_set_does_not_stay_beside_a_new_split(demo, tmp_path):
    demo.split(10, dev_size=5).write(tmp_path)
    demo.split(10).write(tmp_path, force=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["test.tsv", "train.tsv"]


def test_the_seed_picks_the_split(demo):
    first, again, other = (demo.split(30, fails_under="id", seed=seed).test for seed in (1, 1, 2))
    assert first == again != other


def test_none_exists_differs_from_none_found(demo):
    swapped = {"fails_under": "arg", "passes_under": "last"}
    proved, hurried = demo.split(5, **swapped), demo.split(5, **swapped, time_limit=1e-9)
    assert (proved.found, proved.optimal, proved.stopped) == (False, True, None)
    assert (hurried.found, hurried.optimal, hurried.stopped) == (False, False, "time limit")
    assert proved.alternatives == [("last", "arg", 5)]
    with pytest.raises(KanlogError, match="no split to write"):
        proved.write("nowhere")


def test_a_size_that_is_too_large_is_answered_with_one_that_has_a_split(demo):
    split = demo.split(10**12)
    ((*pair, size),) = split.alternatives
    assert (split.found, split.optimal, pair) == (False, True, ["last", "arg"])
    assert demo.split(size).found


@pytest.mark.slow
def test_a_bound_that_is_out_of_reach_gives_no_split_but_the_least_reached(demo):
    split = demo.split(10, atom_divergence=0.01)
    assert (split.found, split.optimal) == (False, False)
    assert demo.split(10, atom_divergence=split.least_atom_divergence + 0.05).found


@pytest.mark.slow
def test_a_split_that_the_full_rules_refute_is_not_given(demo):
    # On the whole corpus this is last. Addresses that leave training stand for themselves.
    shifting = CollapseText("own.lp", "sigma(A, L) :- last(A, L), train_address(A).")
    split = demo.split(1, fails_under="id", passes_under=shifting, gate="g1", time_limit=30)
    assert (split.found, split.optimal) == (False, False)


def test_new_word_orders_can_be_held_out(demo, tmp_path):
    demo.split(3, fails_under="last+tau+across", passes_under="last+tau").write(tmp_path)
    with Study(tmp_path / "train.tsv", tmp_path / "test.tsv") as study:
        assert study.coverage("last+tau+across").results[0].G4 == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "column", "size"),
    [
        ("cogs/train.tsv", None, 1000),
        ("scan/tasks_test_simple.txt", None, 200),
        ("atis-lambda/train.tsv", None, 100),
        ("top/train.tsv", "en_parse", 100),
    ],
)
def test_each_notation_has_a_split_under_its_defaults(shared, files, column, size):
    with Study(shared / "data" / files, options=ReadOptions(column=column)) as study:
        split, case = study.split(size), (*study.defaults.split, None, "set")
    assert len(split.test) == size
    assert all(stops_and_passes(split.train, split.test, *case))


@pytest.mark.slow
def test_geoquery_diverges_more_than_tmcd_at_its_atom_divergence(shared):
    with Study(shared / "data/geoquery/tmcd-*.tsv", keep_training=True) as study:
        split = study.split(440, gate="g4", atom_divergence=0.081)
    assert (len(split.train), len(split.test)) == (440, 440)
    assert all(stops_and_passes(split.train, split.test, "last+parent", "last", "g4", "set"))
    with Study(split.train, split.test) as study:
        atoms, compounds = study.divergence()
    assert atoms <= 0.081 and compounds >= 0.28


@pytest.mark.slow
def test_most_of_cogs_can_be_the_test_set(cogs_files):
    with Study(cogs_files[0], keep_training=True) as study:
        split = study.split(15_000)
    assert len(split.test) == 15_000
    assert len(split.dropped) < 500
