"""Time every command, the REPL and the Python interface, at the usual size and at ten times it.

commands: each is run once as a whole process, with its children's memory. The gaps are ranked at
the end: against `kanlog coverage` on the same input, and against linear growth.
ratios: coverage against plain Python, and the searches and the REPL against coverage, as medians.
qvr: the typing and network rates, and with --original their ratios to that implementation's.
"""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import qvr_untuned
from harness import Command, alternate, kanlog, script, seconds_and_megabytes, table
from ratios import against_coverage, against_plain
from workloads import WORKLOADS

PYTHON = """
import sys
from logic import Study
study = Study(*sys.argv[1:])
study.coverage().to_json(), study.explain(1, "last"), study.session("last").query("verdict(L, g3)")
"""
REPL = "verdict(L, g3)\nwhy verdict(1, V)\nsigma(A, x) :- depth(A, 2).\nchanges\n"
PARTS = ("commands", "ratios", "qvr")
SEARCHES = ("discover", "repair", "split")
RUNS = 3


class Run(NamedTuple):
    seconds: float
    megabytes: float
    #: The error, if the command refused the input.
    refusal: str

    def cells(self) -> list[object]:
        time = f"refused after {self.seconds:.1f}: {self.refusal}" if self.refusal else self.seconds
        return [time, round(self.megabytes)]


def results(test: Path) -> Path:
    """Those of a model that gets the shorter forms right."""
    lengths = [len(line.split("\t")[1]) for line in test.read_text(encoding="utf-8").splitlines()]
    median = statistics.median(lengths)
    path = test.with_name("results.csv")
    path.write_text("correct\n" + "".join(f"{n <= median:d}\n" for n in lengths), encoding="utf-8")
    return path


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
        "coverage, last": kanlog("coverage", *both, "-c", "last"),
        "coverage, G4": kanlog("coverage", *both, "-c", "last+parent+sibling"),
        "compare": kanlog("compare", "--split", "one", *both),
        "facts": kanlog("facts", *both, "-c", "last"),
        "query": kanlog("query", *both, "verdict(L, V)", "-c", "last"),
        "repl": kanlog("repl", *both, "-c", "last"),
        "Python": [sys.executable, "-c", PYTHON, *both],
        "explain": kanlog("explain", *both, 1, "-c", "last"),
        "closure": kanlog("closure", *both, "--type", "type1", "--json"),
        "report": kanlog("report", *both, "-o", out / "report.html"),
        "predict": kanlog("predict", *both, "--json"),
        "predict --against": kanlog("predict", *both, "--against", test, "--against-column", 2),
        "augment": kanlog("augment", train, "-c", "tau", "-o", out / "more.tsv"),
        "fit": kanlog("fit", *both, "--against", results(test)),
        "discover": kanlog("discover", *both, "--merges", 2),
        "repair": kanlog("repair", *both, "-c", "last"),
        "split": kanlog("split", train, "--test-size", 20, *ladder),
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


def time_commands(inputs: list[str], small: bool, seed: int, wanted: list[str]) -> None:
    starts = {
        "python -c pass": [sys.executable, "-c", "pass"],
        "kanlog --help": kanlog("--help"),
        "kanlog-qvr --help": kanlog("--help", program="kanlog-qvr"),
        "kanlog collapses": kanlog("collapses"),
        "kanlog coverage (the demo)": kanlog("coverage"),
    }
    table(["start-up", "s"], alternate(starts, 3).items())
    slowness, growth = {}, {}
    for workload in inputs:
        usual = measure(workload, 1, seed, wanted)
        large = {} if small else measure(workload, 10, seed + 1, wanted)
        table(
            [workload, "s", "MB", *(["s at 10x", "MB at 10x"] if large else [])], rows(usual, large)
        )
        for name, run in (large or usual).items():
            slowness[workload, name] = run.seconds / (large or usual)["coverage"].seconds
            growth[workload, name] = run.seconds / usual[name].seconds
    ranked("time against coverage", slowness)
    if not small:
        ranked("time at ten times the size", growth)


def ratios(workload: str, scale: int, seed: int) -> list[object]:
    with tempfile.TemporaryDirectory() as scratch:
        files = WORKLOADS[workload](Path(scratch), scale, seed)
        if workload == "grammar":  # the COGS baseline reads it, and prints no cost
            ours = [kanlog("coverage", *files, *option) for option in ([], ["--no-cost"])]
            both = {"plain": script("plain_coverage.py", *files), "cost": ours[0], "none": ours[1]}
            plain, *each = alternate(both, RUNS).values()
            pairs = [(seconds, plain) for seconds in each]
        else:
            pairs = [against_plain(files, RUNS, cost=cost) for cost in (True, False)]
        searches = {name: commands(*files)[name] for name in SEARCHES}
        found = against_coverage(files, searches, RUNS)
    name = workload if scale == 1 else f"{workload}, {scale}x"
    question = f"{found.pop('question'):.3f}"
    return [name, pairs[0][0], *(ours / plain for ours, plain in pairs), *found.values(), question]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--inputs", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--commands", nargs="+", default=[""], help="those that start like this")
    parser.add_argument("--small", action="store_true", help="leave out the tenfold size")
    parser.add_argument("--original", metavar="PYTHON", help="one that has quivers 0.25.2")
    parser.add_argument("--seed", type=int, default=4101)
    given = parser.parse_args()

    if "commands" in given.parts:
        time_commands(given.inputs, given.small, given.seed, given.commands)
    if "ratios" in given.parts:
        sizes = [(1, given.seed), (10, given.seed + 1)][: 2 - given.small]
        table(
            ["", "coverage s", "to plain", "without cost", *SEARCHES, "prompt", "question"],
            (ratios(workload, *size) for workload in given.inputs for size in sizes),
        )
    if "qvr" in given.parts:
        qvr_untuned.report(given.original, given.inputs, given.small, given.seed)


if __name__ == "__main__":
    main()
