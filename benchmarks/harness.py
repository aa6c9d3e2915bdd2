"""Timing whole processes against each other, and printing the figures."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import psutil

HERE = Path(__file__).resolve().parent
DATA = HERE.parents[1] / "shared" / "data"
COGS = (DATA / "cogs" / "train.tsv", DATA / "cogs" / "gen.tsv")

Command = list[object]


def kanlog(*arguments: object, program: str = "kanlog") -> Command:
    """The installed command, as users run it."""
    return [Path(sys.executable).with_name(program), *arguments]


def script(name: str, *arguments: object) -> Command:
    return [sys.executable, HERE / name, *arguments]


def timed(command: Command, allow: Sequence[int] = (0,)) -> tuple[float, str]:
    """One run's wall time and output."""
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, stdin=subprocess.DEVNULL)
    elapsed = time.perf_counter() - start
    if done.returncode not in allow:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr.decode()}")
    return elapsed, done.stdout.decode()


def seconds(command: Command, allow: Sequence[int] = (0,)) -> float:
    return timed(command, allow)[0]


def alternate(
    commands: Mapping[str, Command], runs: int, allow: Sequence[int] = (0,)
) -> dict[str, float]:
    """Each command's median wall time, over rounds that run them all in turn."""
    rounds = [{name: seconds(each, allow) for name, each in commands.items()} for _ in range(runs)]
    return {name: statistics.median(each[name] for each in rounds) for name in commands}


def resident_megabytes(process: psutil.Process) -> float:
    """The memory of a process and all its descendants."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += each.memory_info().rss
    return total / 2**20


def seconds_and_megabytes(
    command: Command, typed: str = "", allow: Sequence[int] = (0,)
) -> tuple[float, float, str]:
    """One run's wall time, its peak memory sampled every 20 ms, and its error if it exits with 2.

    `typed` is its standard input.
    """
    start, peak = time.perf_counter(), 0.0
    with tempfile.TemporaryFile("w+") as errors:
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": errors}
        process = psutil.Popen(list(map(str, command)), text=True, **streams)
        with process.stdin:
            process.stdin.write(typed)
        while process.poll() is None:
            peak = max(peak, resident_megabytes(process))
            time.sleep(0.02)
        errors.seek(0)
        if process.returncode not in allow:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()}")
        refusal = errors.readline().strip() if process.returncode == 2 else ""
    return time.perf_counter() - start, peak, refusal


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, each row as soon as it is measured."""
    for row in chain([header, ["---"] * len(header)], rows):
        cells = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
    print()
