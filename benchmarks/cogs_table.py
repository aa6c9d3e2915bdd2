"""`kanlog coverage` against plain_coverage.py: whole processes, nothing cached, alternating runs.

usage: cogs_table.py [--small]
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import COGS, alternate, kanlog, script, seconds_and_megabytes, table

from logic.corpus.demo import write_corpus


def corpora(scratch: Path, large: bool) -> Iterator[tuple[str, tuple[Path, Path], int]]:
    yield "COGS", COGS, 9
    yield "generated, COGS's size", write_corpus(scratch / "one", 24_000, 21_000, 101), 5
    if large:
        train, test = scratch / "train.tsv", scratch / "gen.tsv"
        for copy, original in zip((train, test), COGS, strict=True):
            copy.write_bytes(original.read_bytes() * 10)
        yield "COGS, each row ten times", (train, test), 3
        yield "generated, ten times", write_corpus(scratch / "ten", 240_000, 210_000, 102), 3


def measure(name: str, files: tuple[Path, Path], runs: int) -> list[object]:
    commands = {"ours": kanlog("coverage", *files), "plain": script("plain_coverage.py", *files)}
    ours, plain = alternate(commands, runs).values()
    peaks = [round(seconds_and_megabytes(command)[1]) for command in commands.values()]
    return [name, ours, plain, ours / plain, *peaks]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        table(
            ["corpus", "kanlog s", "plain s", "ratio", "kanlog MB", "plain MB"],
            (measure(*corpus) for corpus in corpora(Path(folder), "--small" not in sys.argv)),
        )
