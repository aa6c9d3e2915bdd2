"""discover and repair as whole commands: what they find, and their time against coverage.

usage: search.py [cogs] [welsh]
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from harness import COGS, DATA, alternate, kanlog, table

WELSH = (DATA / "ud-welsh" / "train.conllu", DATA / "ud-welsh" / "test.conllu")
RUNS = 3


def report(*arguments: object) -> dict:
    command = list(map(str, kanlog(*arguments, "--json")))
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def admissible(*arguments: object) -> str:
    results = report("coverage", *arguments)["results"]
    return " and ".join(f"{result['admissible']:,}" for result in results)


def proved(result: dict) -> str:
    return "proved" if result["optimal"] else "unproved"


def frontier(found: dict) -> str:
    return ", ".join(f"{each['admissible']:,} {proved(each)}" for each in found["frontier"])


def timed(files: tuple[Path, Path], *arguments: object) -> list[float]:
    """The command's seconds, those of `kanlog coverage` on the files, and their ratio."""
    commands = {"search": kanlog(*arguments), "coverage": kanlog("coverage", *files)}
    search, coverage = alternate(commands, RUNS).values()
    return [search, coverage, search / coverage]


def cogs(scratch: Path) -> Iterator[list]:
    rules, rows = scratch / "found.lp", scratch / "more.tsv"
    arguments = ["discover", *COGS, "--merges", 5, "-o", rules]
    found = frontier(report(*arguments))
    yield ["discover, 5 merges", found, admissible(*COGS, "-c", rules), *timed(COGS, *arguments)]
    for collapse in ("arg", "last", "id"):
        arguments = ["repair", *COGS, "-c", collapse, "--pool", COGS[1], "-o", rows]
        found = report(*arguments)
        yield [
            f"repair under {collapse}",
            f"{len(found['added']):,} rows, {proved(found)}",
            admissible(rows, *COGS, "-c", collapse),
            *timed(COGS, *arguments),
        ]


def welsh(scratch: Path) -> Iterator[list]:
    """One run, since it lasts until the default time limit."""
    local, rules = [*WELSH, "--signature", "local"], scratch / "found.lp"
    start = time.perf_counter()
    found = frontier(report("discover", *local, "-o", rules))
    search = time.perf_counter() - start
    (coverage,) = alternate({"coverage": kanlog("coverage", *local)}, 1).values()
    confirmed = admissible(*local, "-c", rules)
    yield ["discover, 3 merges, local", found, confirmed, search, coverage, search / coverage]


if __name__ == "__main__":
    corpora = {"cogs": cogs, "welsh": welsh}
    with tempfile.TemporaryDirectory() as folder:
        table(
            ["corpus", "search", "finds", "coverage admits", "search s", "coverage s", "ratio"],
            (
                [name, *row]
                for name in sys.argv[1:] or corpora
                for row in corpora[name](Path(folder))
            ),
        )
