"""`split` as a whole command: GeoQuery against TMCD, and each corpus under its defaults.

usage: splits.py [tmcd] [defaults]
"""

import json
import resource
import subprocess
import sys
from collections.abc import Iterator

from harness import DATA, kanlog, table

GEOQUERY = [DATA / "geoquery" / "tmcd-train.tsv", DATA / "geoquery" / "tmcd-test.tsv", "--as-one"]
CORPORA = {
    "COGS": ([DATA / "cogs" / "train.tsv"], 1000),
    "SCAN": ([DATA / "scan" / "tasks_train_simple.txt"], 1000),
    "GeoQuery": (GEOQUERY, 200),
    "ATIS": ([DATA / "atis-lambda" / "train.tsv"], 500),
    "TOP": ([DATA / "top" / "train.tsv", "--column", "en_parse"], 300),  # it has two languages
    "SMCalFlow": ([DATA / "smcalflow" / "v2-valid.jsonl.gz"], 1000),
}


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(name: str, *arguments: object) -> list[object]:
    before = processor_seconds()
    command = list(map(str, kanlog("split", *arguments, "--json")))
    split = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    sizes = [f"{split[size]:,}" for size in ("train", "test", "dropped")]
    divergences = [f"{split[f'{kind}_divergence']:.3f}" for kind in ("atom", "compound")]
    return [name, *sizes, *divergences, processor_seconds() - before]


def tmcd() -> Iterator[list[object]]:
    as_tmcd = [*GEOQUERY, "--test-size", 440, "--gate", "g4", "--atom-divergence", 0.081]
    for may_drop in 0, 10:
        for seed in range(5):
            name = f"GeoQuery, seed {seed}, may drop {may_drop}"
            yield measure(name, *as_tmcd, "--seed", seed, "--may-drop", may_drop)


def defaults() -> Iterator[list[object]]:
    for name, (corpus, size) in CORPORA.items():
        yield measure(name, *corpus, "--test-size", size)


if __name__ == "__main__":
    parts = {"tmcd": tmcd, "defaults": defaults}
    table(
        ["split", "train", "test", "dropped", "atoms", "compounds", "processor s"],
        (row for name in sys.argv[1:] or parts for row in parts[name]()),
    )
