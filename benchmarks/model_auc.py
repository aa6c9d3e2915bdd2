"""How well ease and length tell real models' right answers from their wrong ones."""

from collections.abc import Iterator

from harness import COGS, DATA, table

from logic import Study

RESULTS = DATA / "model-results"
UD, PMB = RESULTS / "ud-english", RESULTS / "pmb"
SETS = {
    "COGS": (COGS, [RESULTS / "cogs-lstm" / f"{name}.tsv" for name in ("plain", "lexical")]),
    "COGS, 420 sentences": (COGS, sorted((DATA / "recogs-predictions").glob("*.tsv"))),
    "COGS, by type": (COGS, [RESULTS / "cogs-by-type.tsv"]),
    "UD English": ((UD / "train.conllu.gz", UD / "test.conllu.gz"), [UD / "results.tsv"]),
    "PMB": ((PMB / "train.jsonl.gz", PMB / "test.jsonl.gz"), [PMB / "results.tsv"]),
}


def rows() -> Iterator[list]:
    for name, (corpora, files) in SETS.items():
        with Study(*corpora) as study:
            coverage = study.coverage("last", cost=False)
            for each in study.against_each(files, coverage, one_means="right"):
                areas = f"{each.ease_auc.auc:.3f}", f"{each.length_auc.auc:.3f}"
                yield [name, each.model, *areas, each.ease_over_length]


if __name__ == "__main__":
    table(["test set", "model", "ease", "length", "difference (95% interval)"], rows())
