"""Mutates .qvr files and terms, and fails if anything but one of our own errors comes out.

usage: qvr.py [SECONDS [SEED]]
"""

from __future__ import annotations

import random
import re
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

from logic.errors import KanlogError
from qvr_bridge import parse_term, resolve

ROOT = Path(__file__).parents[2]
SOURCES = [
    path.read_text(encoding="utf-8")
    for folder in ("tests/qvr_bridge/cases", "examples/qvr")
    for path in sorted((ROOT / folder).glob("*.qvr"))
]
TERMS = (ROOT / "examples/qvr/calc.terms").read_text(encoding="utf-8").splitlines()
CALC = resolve((ROOT / "examples/qvr/calc.qvr").read_text(encoding="utf-8")).signatures["Calc"]
PIECE = re.compile(r'"[^"\n]*"|\w+|\s+|\|->|->|.')
ODD = [
    *'"\\#{}[]()<>,:=@*/-.⊢\n\t\r\0\ufeff\ud800é²',
    *("#{", "}#", "#[", "--", "<-", "not", "true", "unit", "1e999", "9" * 40, "-0", "0", "[]"),
    *('"\\ud800"', '"\\u0000"', 'b"é語"', "<True>", "<nan>", "BoundVar", "Data", "global"),
    *("inverts", "index", "x -> x", "(" * 300, "-" * 300, "observe", "score", "tolerance"),
]
SLOW_SECONDS = 2.0


def mutated(rng: random.Random, texts: list[str]) -> str:
    pieces = PIECE.findall(re.sub(r"(?m)^#.*\n", "", rng.choice(texts)))
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        start = rng.randrange(len(pieces) + 1)
        donor = rng.choice([pieces or ODD, PIECE.findall(rng.choice(texts)), ODD])
        names = [place for place, piece in enumerate(pieces) if piece.isalnum()]
        if names and rng.random() < 0.5:  # keeps the syntax, and so reaches the resolver
            pieces[rng.choice(names)] = rng.choice([p for p in donor if p.isalnum()] or ODD)
        else:
            first = rng.randrange(len(donor))
            inserted = donor[first : first + rng.choice([0, 1, 1, 5, 30])]
            pieces[start : start + rng.choice([0, 1, 1, 5])] = inserted
    return "".join(pieces)


def try_source(text: str) -> None:
    for signature in resolve(text).signatures.values():
        signature.checker.least_depths()


def try_term(text: str) -> None:
    term = parse_term(text)
    assert parse_term(str(term)) == term
    CALC.checker.check([term])


def main(seconds: str = "60", seed: str = "0") -> int:
    rng = random.Random(seed)
    outcomes: Counter[str] = Counter()
    failures: dict[str, str] = {}
    deadline = time.monotonic() + float(seconds)
    while (start := time.monotonic()) < deadline:
        attempt, texts = rng.choice([(try_source, SOURCES), (try_term, TERMS)])
        text, outcome = mutated(rng, texts), "accepted"
        try:
            attempt(text)
        except KanlogError as error:
            outcome = type(error).__name__
            assert str(error)
        except Exception:
            outcome = "CRASH"
            failures.setdefault(traceback.format_exc(-2), text)
        if time.monotonic() - start > SLOW_SECONDS:
            failures.setdefault("too slow", text)
        outcomes[f"{attempt.__name__} {outcome}"] += 1
    for failure, text in failures.items():
        print(f"{text!r}\n{failure}")
    for outcome, count in sorted(outcomes.items()):
        print(f"{count:>9,} {outcome}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
