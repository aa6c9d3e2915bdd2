"""What a user's own rule file, word order and --ordered cost, beside the plain run.

usage: rule_files.py [TRAIN TEST]   by default on COGS
"""

import shutil
import sys
import tempfile
from pathlib import Path

from harness import COGS, alternate, kanlog, seconds_and_megabytes, table

from logic.theory.collapses import available

RUNS = 3


def main() -> None:
    files = sys.argv[1:] or COGS
    with tempfile.TemporaryDirectory() as scratch:
        copy = {
            name: shutil.copy(available()[name], Path(scratch, f"my_{name}.lp"))
            for name in ("arg", "parent", "across")
        }
        # Each run's options, and those of the run that it is compared with.
        cases = {
            "a copy of arg, against arg": (["-c", copy["arg"]], ["-c", "arg"]),
            "a copy of parent, against parent": (
                ["-c", f"last+{copy['parent']}"],
                ["-c", "last+parent"],
            ),
            "last+tau+across, against last+tau": (["-c", "last+tau+across"], ["-c", "last+tau"]),
            "a copy of across, against across": (
                ["-c", f"last+tau+{copy['across']}"],
                ["-c", "last+tau+across"],
            ),
            "--ordered, against the defaults": (["--ordered"], []),
        }

        def row(name: str) -> list[object]:
            run, base = (kanlog("coverage", *files, *options) for options in cases[name])
            times = alternate({"run": run, "base": base}, RUNS)
            megabytes = round(seconds_and_megabytes(run)[1])
            return [name, times["run"], times["run"] / times["base"], megabytes]

        table(["coverage under", "seconds", "ratio", "MB"], map(row, cases))


if __name__ == "__main__":
    main()
