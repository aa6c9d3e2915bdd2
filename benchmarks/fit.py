"""kanlog fit: what it finds in real models' results, its time against coverage, and how often it
recovers a planted collapse.

usage: fit.py [cogs-lstm] [ud-english] [pmb] [planted]
"""

import json
import random
import statistics
import sys
from collections.abc import Iterator

from harness import COGS, DATA, kanlog, seconds, table, timed

from logic import CollapseText, Study
from logic.analysis.predict.against import mark_models
from logic.analysis.predict.grade import Grading
from logic.corpus import read_corpus
from logic.search.fit.collapse_file import collapse_text
from logic.search.fit.fit import fit
from logic.search.fit.identifications import LAST, combined
from logic.study import corpora_of

RESULTS = DATA / "model-results"
UD, PMB = RESULTS / "ud-english", RESULTS / "pmb"
LOCAL = ("--signature", "local")
ONE_IS_RIGHT = ("--one-means", "right")
#: The corpora, and for each model its options and the best score of 240 collapses tried in turn.
SETS = {
    "cogs-lstm": (
        COGS,
        [
            (["--against", RESULTS / "cogs-lstm" / "plain.tsv"], 0.827),
            (["--against", RESULTS / "cogs-lstm" / "lexical.tsv"], 0.906),
        ],
    ),
    "ud-english": (
        (UD / "train.conllu.gz", UD / "test.conllu.gz", *LOCAL),
        [(["--against", UD / "stanford.conllu.gz"], 0.5)],
    ),
    "pmb": (
        (PMB / "train.jsonl.gz", PMB / "test.jsonl.gz", *LOCAL),
        [(["--against", PMB / "results.tsv", "--against-column", "bert_char", *ONE_IS_RIGHT], 0.5)],
    ),
}
MOST_RATIO = 30
PLANTED = 20


def real(name: str) -> Iterator[list]:
    files, models = SETS[name]
    coverage = statistics.median(seconds(kanlog("coverage", *files)) for _ in range(3))
    for options, floor in models:
        elapsed, printed = timed(kanlog("fit", *files, *options, "--json"))
        found = json.loads(printed)
        scores = f"{found['score']:.3f}", f"{found['cross_validated']['score']:.3f}"
        yield [name, found["finding"], *scores, elapsed, coverage, elapsed / coverage]
        if round(found["score"], 3) < floor or elapsed > MOST_RATIO * coverage:
            sys.exit(f"failed: the score must reach {floor}, in {MOST_RATIO} times coverage's time")


def planted() -> Iterator[list]:
    """On every tenth example of COGS gen, collapses of up to five identifications."""
    rng = random.Random(0)
    with Study(COGS[0], read_corpus(COGS[1]).examples[::10], solvers=2) as study:

        def admitted(collapse: CollapseText) -> list[bool]:
            (result,) = study.coverage(collapse, cost=False)
            return [verdict == "admissible" for verdict in result.verdicts]

        coins = [[rng.random() < 0.5 for _ in study.test.examples] for _ in range(PLANTED)]
        menu = study.fit(coins[0]).menu
        truths = []
        while len(truths) < PLANTED:
            chosen = rng.sample(menu.identifications, rng.randint(1, 4))
            chosen += [LAST] * (rng.random() < 0.3)
            rules = collapse_text(combined(*chosen), menu.files, "")
            if len(set(truth := admitted(CollapseText("planted", rules)))) > 1:
                truths.append(truth)
        noisy = [[right != (rng.random() < 0.1) for right in truth] for truth in truths]
        models = dict(enumerate([*truths, *noisy, *coins]))
        fits = fit(corpora_of(study), mark_models(corpora_of(study), models, Grading()))
        for turn, name in enumerate(["planted", "planted, with 10% noise", "random"]):
            own = fits[turn * PLANTED :][:PLANTED]
            same = sum(admitted(f.collapse) == truth for f, truth in zip(own, truths, strict=True))
            chance = sum(not each.beats_chance for each in own)
            yield [name, PLANTED, "–" if name == "random" else same, chance]


if __name__ == "__main__":
    asked = sys.argv[1:] or [*SETS, "planted"]
    if names := [name for name in asked if name != "planted"]:
        table(
            ["set", "finding", "score", "cross-validated", "fit s", "coverage s", "ratio"],
            (row for name in names for row in real(name)),
        )
    if "planted" in asked:
        table(["results", "runs", "the planted verdicts found", "called chance"], planted())
