"""Time every command, the REPL and the Python interface, at the usual size and at ten times it.

Each figure is one whole process, with its children's memory. The gaps are ranked at the end:
against `kanlog coverage` on the same input, and against linear growth. Searches get 5 seconds.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness import Command, alternate, kanlog, seconds_and_megabytes, table
from workloads import WORKLOADS

PYTHON = """
import sys
from logic import Study
study = Study(*sys.argv[1:])
study.coverage().to_json(), study.explain(1, "last"), study.session("last").query("verdict(L, g3)")
"""
REPL = "verdict(L, g3)\nwhy verdict(1, V)\nsigma(A, x) :- depth(A, 2).\nchanges\n"
SEARCH = ("--time-limit", 5)


class Run(NamedTuple):
    seconds: float
    megabytes: float
    #: The error, if the command refused the input.
    refusal: str

    def cells(self) -> list[object]:
        time = f"refused after {self.seconds:.1f}: {self.refusal}" if self.refusal else self.seconds
        return [time, round(self.megabytes)]


def commands(train: Path, test: Path) -> dict[str, Command]:
    """In an order in which each finds the files that it needs."""
    both, out = (train, test), train.parent

    def qvr(*arguments: object) -> Command:
        return kanlog(*arguments, program="kanlog-qvr")

    signature, terms, model = out / "corpus.qvr", out / "test.terms", out / "model"
    ladder = ("--fails-under", "id", "--passes-under", "last")
    pair = ("--encoder", "Read", "--decoder", "Write")
    return {
        "coverage": kanlog("coverage", *both),
        "coverage, local": kanlog("coverage", *both, "--signature", "local"),
        "coverage, multiset": kanlog("coverage", *both, "--signature", "multiset"),
        "coverage, graded": kanlog("coverage", *both, "--min-support", 2, "--ordered"),
        "facts": kanlog("facts", *both, "-c", "last"),
        "query": kanlog("query", *both, "verdict(L, V)", "-c", "last"),
        "repl": kanlog("repl", *both, "-c", "last"),
        "Python": [sys.executable, "-c", PYTHON, *both],
        "explain": kanlog("explain", *both, 1, "-c", "last"),
        "closure": kanlog("closure", *both, "--type", "type1", "--json"),
        "report": kanlog("report", *both, "-o", out / "report.html"),
        "predict": kanlog("predict", *both, "--json"),
        "predict --against": kanlog("predict", *both, "--against", test, "--against-column", 2),
        "generate": kanlog("generate", train, "-c", "last", "-n", 1000),
        "discover": kanlog("discover", *both, "--merges", 2, *SEARCH),
        "repair": kanlog("repair", *both, "-c", "last", *SEARCH),
        "split": kanlog("split", train, "--test-size", 20, *ladder, *SEARCH),
        "qvr from-corpus": qvr("from-corpus", *both, "-o", out),
        "qvr check": qvr("check", signature, terms),
        "qvr to-corpus": qvr("to-corpus", terms),
        "qvr enumerate": qvr("enumerate", signature, "-n", 1000),
        "qvr repl": qvr("repl", signature, terms),
        "qvr train": qvr("train", signature, terms, "-o", model, *pair, "--steps", 20),
        "qvr encode": qvr("encode", model, terms, "-o", out / "codes.npy"),
        "qvr decode": qvr("decode", model, out / "codes.npy", "--max-nodes", 100),
        "qvr sample": qvr("sample", model, "-n", 1000, "--max-nodes", 100),
    }


def measure(workload: str, scale: int, seed: int, wanted: list[str]) -> dict[str, Run]:
    with tempfile.TemporaryDirectory() as scratch:
        files = WORKLOADS[workload](Path(scratch), scale, seed)
        typed = {"repl": REPL, "qvr repl": "why 1\n"}
        runs = {}
        for name, command in commands(*files).items():
            if name == "coverage" or name.startswith(tuple(wanted)):
                if workload == "grammar":
                    command = ["modified_subject" if part == "type1" else part for part in command]
                runs[name] = Run(
                    *seconds_and_megabytes(command, typed.get(name, ""), allow=(0, 1, 2))
                )
        return runs


def ranked(title: str, gaps: dict[tuple[str, str], float]) -> None:
    worst = sorted(gaps, key=gaps.__getitem__, reverse=True)[:8]
    table(["input", "command", title], ([*key, gaps[key]] for key in worst))


def rows(usual: dict[str, Run], large: dict[str, Run]) -> Iterator[list[object]]:
    for name, run in usual.items():
        yield [name, *run.cells(), *(large[name].cells() if large else [])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--commands", nargs="+", default=[""], help="those that start like this")
    parser.add_argument("--small", action="store_true", help="leave out the tenfold size")
    parser.add_argument("--seed", type=int, default=2027)
    given = parser.parse_args()

    starts = {
        "python -c pass": [sys.executable, "-c", "pass"],
        "kanlog --help": kanlog("--help"),
        "kanlog-qvr --help": kanlog("--help", program="kanlog-qvr"),
        "kanlog collapses": kanlog("collapses"),
        "kanlog coverage (the demo)": kanlog("coverage"),
    }
    table(["start-up", "s"], alternate(starts, 3).items())
    against_coverage, growth = {}, {}
    for workload in given.inputs:
        usual = measure(workload, 1, given.seed, given.commands)
        large = {} if given.small else measure(workload, 10, given.seed + 1, given.commands)
        table(
            [workload, "s", "MB", *(["s at 10x", "MB at 10x"] if large else [])], rows(usual, large)
        )
        for name, run in (large or usual).items():
            against_coverage[workload, name] = run.seconds / (large or usual)["coverage"].seconds
            growth[workload, name] = run.seconds / usual[name].seconds
    ranked("time against coverage", against_coverage)
    if not given.small:
        ranked("time at ten times the size", growth)


if __name__ == "__main__":
    main()
