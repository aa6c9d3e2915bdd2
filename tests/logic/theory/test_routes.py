"""One answer by every route, for users' rule files and for edited shipped ones.

With KANLOG_LONG=1, 2,000 random files are tried, and every edit is also made on COGS.
"""

import json
import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import clingo
import pytest

import logic
from logic import Criteria, RuleError, Study, demo_paths
from logic.solver.parse import shipped
from logic.theory.export import standalone_program
from tests.logic.theory.random_files import random_collapse, random_corpora
from tests.running import kanlog

LONG = bool(os.environ.get("KANLOG_LONG"))
ROOT = Path(logic.__file__).parents[1]
FILES_IN_A_BATCH = 10


def named(verdict):
    return "admissible" if str(verdict) == "admissible" else str(verdict).upper()


def by_stock_clingo(program):
    control = clingo.Control(["--warn=none"])
    control.add(program)
    control.ground()
    with control.solve(yield_=True) as models:
        (atoms,) = ([a.arguments for a in model.symbols(shown=True)] for model in models)
    return tuple(named(verdict) for _, verdict in sorted(atoms))


def by_every_route(study, collapse, criteria):
    """For each route, the verdicts in the order of the test set."""
    explained = [study.explain(e.line, collapse, criteria) for e in study.test.examples]
    answers = study.session(collapse, criteria).query("verdict(Line, Verdict)")
    program = standalone_program(
        study.theory(collapse, criteria), plain=criteria == Criteria("set")
    )
    return {
        "coverage": study.coverage(collapse, criteria).results[0].verdicts,
        "explain": tuple(each.verdict for each in explained),
        "reasons": tuple(e.reasons[0].gate if e.reasons else "admissible" for e in explained),
        "query": tuple(named(verdict) for _, verdict in answers.rows),
        "facts": by_stock_clingo(program),
    }


def batches():
    slow = (pytest.param(n, marks=pytest.mark.slow) for n in range(2, 200 if LONG else 8))
    return [0, 1, *slow]


@pytest.mark.parametrize("batch", batches())
def test_every_route_agrees_on_random_rule_files(batch, tmp_path):
    rng, agreed, verdicts = random.Random(batch), 0, Counter()
    with Study(*random_corpora(batch)) as study:
        for seed in range(batch * 100, batch * 100 + 100):
            names, (name, text) = random_collapse(seed)
            (tmp_path / name).write_text(text)
            collapse = "+".join([*names, str(tmp_path / name)])
            other = Criteria(
                rng.choice(["set", "multiset", "local"]), rng.randint(1, 2), seed % 2 > 0
            )
            try:
                study.theory(collapse)
            except RuleError as error:
                assert "applies to these corpora" in str(error), text
                continue
            for criteria in [Criteria("set"), other][: 1 + (seed % 3 == 0)]:
                routes = by_every_route(study, collapse, criteria)
                assert routes == dict.fromkeys(routes, routes["facts"]), (collapse, criteria, text)
                verdicts.update(routes["facts"])
            agreed += 1
            if agreed == FILES_IN_A_BATCH:
                break
    assert agreed == FILES_IN_A_BATCH
    assert len(verdicts) >= 3


MODIFIERS = """
modifier(Label) :- last(_, Label), subtype(Label, "nmod").
compound(Site, (Head, Class, Kind)) :- under(Site, Parent, Address, Word), modifier(Class),
                                       tau(Parent, Head), sigma(Address, Class), tau(Word, Kind).
"""
HIDDEN_ADDRESS = """
target(Target)         :- Target = addr(1).
sigma(Address, Target) :- last(Address, _), target(Target).
"""


@pytest.mark.parametrize(
    ("before", "text", "admissible"), [("last+", MODIFIERS, 27), ("", HIDDEN_ADDRESS, 70)]
)
def test_helpers_see_the_true_facts(before, text, admissible, tmp_path):
    (tmp_path / "own.lp").write_text(text)
    with Study(*demo_paths()) as study:
        routes = by_every_route(study, f"{before}{tmp_path}/own.lp", Criteria("set"))
    assert {verdicts.count("admissible") for verdicts in routes.values()} == {admissible}


def test_helpers_see_the_true_facts_on_cogs(cogs_files, tmp_path):
    (tmp_path / "own.lp").write_text(MODIFIERS)
    printed = kanlog("coverage", *cogs_files, "-c", f"last+{tmp_path}/own.lp", "--json").stdout
    assert json.loads(printed)["results"][0]["G4"] == 1454


# Edits to the shipped rules.

BOTH_ROUTES = """
import json, sys
from logic import Criteria, RuleError, Study

signature, *files = sys.argv[1:]
study, collapse, criteria = Study(*files), "last+parent", Criteria(signature)
try:
    verdicts = study.coverage(collapse, criteria).results[0].verdicts
    coverage = [[e.line, v.lower()] for e, v in zip(study.test.examples, verdicts)]
except RuleError as error:
    coverage = str(error)
query = study.session(collapse, criteria).query("verdict(Line, Verdict)").rows
lines = [example.line for example in study.test.examples]
print(json.dumps([coverage, [[line, str(verdict)] for line, verdict in query], lines]))
"""
EDITED_FILES = [
    "gates.lp",
    "verdicts.lp",
    "extensions/plain.lp",
    "signatures/set.lp",
    "signatures/multiset.lp",
    "signatures/local.lp",
    "fast/equal_signatures.lp",
]
#: Each rule, to be deleted: its file, its text, and nothing.
DELETIONS = [
    pytest.param(file, rule.source, "", id=f"{file}:{rule.line}")
    for file in EDITED_FILES
    for rule in shipped(file).statements
]
#: Edits that must move some verdict.
REWRITES = [
    pytest.param(
        "gates.lp",
        "not offers(Class, Kind).",
        'not offers(Class, Kind), Kind = word(Word), not attr(Word, "category", "noun").',
        id="nouns pass G3",
    ),
    pytest.param(
        "verdicts.lp", "part_fails(Part, Gate).", "part_fails(Part, Gate), Gate != g2.", id="no G2"
    ),
    pytest.param(
        "signatures/set.lp",
        "code(Address, Code).",
        'code(Address, Code), Code = (_, Class), Class != "ccomp", Class != "nmod_on".',
        id="classes ignored",
    ),
    pytest.param(
        "fast/equal_signatures.lp",
        "signature(Piece, Leader)  :- follows",
        "signature(Piece, Piece)  :- follows",
        id="a piece equals only itself",
    ),
]


def after_edit(folder, files, file, old, new):
    """What coverage and a query say in a copy of the checkout, and the test set's lines."""
    shutil.copytree(ROOT / "rules", folder / "rules")
    (folder / "logic").symlink_to(ROOT / "logic")
    path = folder / "rules" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    signature = path.stem if path.parent.name == "signatures" else "set"
    command = [sys.executable, "-c", BOTH_ROUTES, signature, *map(str, files)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def assert_agreement(coverage, query, lines):
    if [line for line, _ in query] == lines:
        assert coverage == query
    else:
        assert "one verdict" in coverage


@pytest.mark.slow
@pytest.mark.parametrize(("file", "old", "new"), DELETIONS)
def test_coverage_follows_the_deletion_of_any_rule(file, old, new, tmp_path):
    assert_agreement(*after_edit(tmp_path, demo_paths(), file, old, new))


@pytest.mark.parametrize(("file", "old", "new"), REWRITES)
def test_coverage_follows_a_rewritten_rule(file, old, new, tmp_path):
    coverage, query, _ = after_edit(tmp_path, demo_paths(), file, old, new)
    with Study(*demo_paths()) as study:
        unedited = study.coverage("last+parent").results[0].verdicts
    assert coverage == query
    assert tuple(named(verdict) for _, verdict in coverage) != unedited


@pytest.mark.slow
@pytest.mark.parametrize(("file", "old", "new"), REWRITES + DELETIONS * LONG)
def test_coverage_follows_an_edit_on_cogs(file, old, new, cogs_files, tmp_path):
    assert_agreement(*after_edit(tmp_path, cogs_files, file, old, new))
