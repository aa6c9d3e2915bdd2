"""The REPL on COGS, through a pseudo-terminal, as ratios to the coverage command.

Each question differs from those before it. Times run from sending a line to the next prompt.
"""

import os
import random
import statistics
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import pexpect
import psutil
from harness import COGS, alternate, kanlog, resident_megabytes, table

LINES = 21_000
RULES = "sigma(A, L) :- last(A, L), depth(A, N), N <= {0}.\nsigma(A, deep) :- depth(A, N), N > {0}."


class Repl:
    def __init__(self, scratch: str, files: tuple[Path, Path] = COGS) -> None:
        program, *arguments = map(str, kanlog("repl", *files, "-c", "arg"))
        settings = {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1", "XDG_CONFIG_HOME": scratch}
        start = time.perf_counter()
        self.child = pexpect.spawn(
            program, arguments, env=os.environ | settings, encoding="utf-8", dimensions=(50, 150)
        )
        self.child.timeout = 300
        self.child.delaybeforesend = None
        self.wait()
        self.startup = time.perf_counter() - start

    def wait(self) -> str:
        self.child.expect_exact("\x1b[?2004h")  # sent as each new prompt is drawn
        return self.child.before

    def ask(self, text: str) -> float:
        start = time.perf_counter()
        self.child.send(f"\x1b[200~{text}\x1b[201~\r")  # pasted, so that it is drawn once
        assert "error:" not in self.wait(), text
        return time.perf_counter() - start

    def megabytes(self) -> float:
        return resident_megabytes(psutil.Process(self.child.pid))


def questions(rng: random.Random, lines: int) -> dict[str, str]:
    line = rng.randint(1, lines)
    return {
        "query, a few answers": f"position({line}, A, W), not seen(A, W)",
        "query, hundreds of answers": f"verdict(L, g2), L != {line}",
        "query with an aggregate": f"N = #count {{ L : verdict(L, g3), L < {line} }}",
        "why": f"why verdict({line}, V)",
        "whynot": f"whynot verdict({line}, admissible)",
        "explain": f"explain {line}",
    }


def latencies(repl: Repl, rng: random.Random, lines: int) -> dict[str, tuple[float, float]]:
    """For each kind of question, the seconds of the first, and the median of twenty more."""
    time.sleep(1)  # the user reads the banner
    first, *more = [
        {kind: repl.ask(text) for kind, text in questions(rng, lines).items()} for _ in range(21)
    ]
    return {kind: (first[kind], statistics.median(each[kind] for each in more)) for kind in first}


def peaks(repl: Repl, entries: Iterable[str], parts: int = 5) -> list[int]:
    sizes = [(repl.ask(entry), repl.megabytes())[1] for entry in entries]
    step = len(sizes) // parts
    return [round(max(sizes[at : at + step])) for at in range(0, step * parts, step)]


def edits(path: Path, count: int) -> Iterator[str]:
    for number in range(count):
        path.write_text(RULES.format(number % 12 + 1).replace("deep", f"deep({number})"))
        yield "reload" if number else f"load {path}"


if __name__ == "__main__":
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        (coverage,) = alternate({"coverage": kanlog("coverage", *COGS)}, 5).values()
        startups = []
        for _ in range(5):
            repl = Repl(scratch)
            startups.append(repl.startup)
            repl.child.close()

        repl = Repl(scratch)
        rows = [("prompt", startups[0], statistics.median(startups))]
        rows += [(kind, *both) for kind, both in latencies(repl, rng, LINES).items()]
        print(f"kanlog coverage takes {coverage:.2f} s\n")
        table(
            ["", "first ms", "median ms", "median ratio"],
            (
                [k, round(first * 1000), round(s * 1000), f"{s / coverage:.3f}"]
                for k, first, s in rows
            ),
        )

        mixed = (rng.choice(list(questions(rng, LINES).values())[:4]) for _ in range(1000))
        table(
            ["peak MB in each fifth of", *map(str, range(1, 6))],
            [
                ["1,000 queries", *peaks(repl, mixed)],
                ["50 reloads", *peaks(repl, edits(Path(scratch, "edited.lp"), 50))],
            ],
        )
        repl.child.close()
