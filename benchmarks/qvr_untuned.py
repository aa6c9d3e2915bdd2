"""The QVR rates on the corpora of workloads.py, at the usual size and at ten times it.

`kanlog-qvr from-corpus` gives the signatures and the terms. Typing is timed on all the test terms,
built beforehand, with a checker that has seen nothing. qvr_corpus_rates.py times the default
networks on batches of the training terms. Rates are in nodes per CPU-second, on one thread.
"""

import argparse
import gc
import json
import re
import sys
import tempfile
import time
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path

from harness import kanlog, seconds, table
from qvr_compare import rates
from workloads import WORKLOADS

from qvr_bridge import parse_term, read_declarations, read_terms
from qvr_bridge.corpus import DIM

BATCH, BATCHES = 256, 4  # the first batch is used again and again, and the others are cold
MEASURES = ("train", "encode", "log_prob", "cold", "sample")


def typing_rate(folder: Path) -> int:
    checker = read_declarations(folder / "corpus.qvr").signatures["Meaning"].checker
    terms = [term for _, term in read_terms(folder / "test.terms")]
    gc.collect()  # what building them has left to do
    start = time.process_time()
    flats = checker.check(terms)
    elapsed = time.process_time() - start
    return round(sum(flat.size for flat in flats) / elapsed)


def job(folder: Path) -> dict[str, object]:
    """The default pair and some terms, spelled so that the original can read them.

    It needs each vocabulary on one line, and cannot encode the empty word, which becomes "_".
    """

    def text(name: str) -> str:
        return (folder / name).read_text(encoding="utf-8").replace('""', '"_"')

    source = text("corpus.qvr").partition("\nloss ")[0]
    source = re.sub(r"(?<=[\[,])\n +", "", source).replace(",]", "]")
    forms = cycle(parse_term(line).to_tuple() for line in text("train.terms").splitlines())
    batches = [list(islice(forms, BATCH)) for _ in range(BATCHES)]
    return {"source": source, "width": DIM, "batches": batches}


def report(
    original: str | None, inputs: Iterable[str], small: bool = False, seed: int = 2027
) -> None:
    """Print our rates, and their ratios to those of `original`, a Python with quivers 0.25.2."""
    typing, jobs = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        for workload in inputs:
            for scale in (1,) if small else (1, 10):
                name = workload if scale == 1 else f"{workload}, 10x"
                folder = Path(scratch, name)
                files = WORKLOADS[workload](folder, scale, seed + (scale > 1))
                seconds(kanlog("from-corpus", *files, "-o", folder, program="kanlog-qvr"))
                typing[name], jobs[name] = typing_rate(folder), job(folder)
        path = Path(scratch, "jobs.json")
        path.write_text(json.dumps(jobs), encoding="utf-8")
        ours = rates(sys.executable, "qvr_bridge", ["qvr_corpus_rates.py"], path)
        rows = ([n, typing[n], *(ours[n, measure] for measure in MEASURES)] for n in jobs)
        table(
            ["thousand nodes/s", "typing", *MEASURES],
            ([name, *(f"{rate / 1000:,.0f}" for rate in row)] for name, *row in rows),
        )
        if original:
            theirs = rates(original, "quivers", ["qvr_corpus_rates.py"], path)
            table(
                ["times the original", *MEASURES],
                ([n, *(f"{ours[n, m] / theirs[n, m]:.1f}" for m in MEASURES)] for n in jobs),
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("original", nargs="?", help="a Python that has quivers 0.25.2")
    parser.add_argument("--inputs", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--small", action="store_true", help="leave out the tenfold size")
    parser.add_argument("--seed", type=int, default=2027)
    report(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
