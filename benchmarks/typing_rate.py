"""How fast terms are checked: fresh and seen terms, users' rules, and growth with size.

usage: typing_rate.py [SEED]

Every term is built before the clock starts. A node is an operation, a word or a variable.
"""

from __future__ import annotations

import json
import random
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from logic.errors import LimitError
from qvr_bridge import Signature, Term, bound_var, make_term, parse_term, resolve
from qvr_bridge.constraints import Constraints

EXAMPLES = Path(__file__).parents[1] / "examples" / "qvr"
CALC = (EXAMPLES / "calc.qvr").read_text(encoding="utf-8")
LIST = """signature List {
    sorts { List : object, Item : data }
    constructors { Nil : -> List, Cons : Item, List -> List }
}"""
BATCH = 10_000
RUNS = 5


def new_signature(source: str) -> Signature:
    """A signature whose checker has met no shape yet."""
    return next(iter(resolve(source).signatures.values()))


def expression(rng: random.Random, size: int, scope: int = 0) -> Term:
    if size <= 2:
        if size == 1 and scope:
            return bound_var(rng.randrange(scope))
        return make_term("Builtin", rng.choice(["zero", "succ"]))
    if rng.random() < 0.4:
        return make_term("Fun", make_term("Num"), expression(rng, size - 2, scope + 1))
    left = rng.randrange(1, size - 1)
    return make_term("Call", expression(rng, left, scope), expression(rng, size - 1 - left, scope))


def long_list(length: int, words: int) -> Term:
    term = make_term("Nil")
    for number in range(length):
        term = make_term("Cons", f"w{number % words}", term)
    return term


def nested_binders(depth: int) -> Term:
    """Every level uses the outermost variable."""
    term = bound_var(depth - 1)
    for level in reversed(range(depth)):
        term = make_term("Fun", make_term("Num"), make_term("Call", bound_var(level), term))
    return term


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def cold(source: str, build: Callable[[], list[Term]]) -> tuple[int, float]:
    """The nodes of a new batch, and the median time to check it, clingo's part included."""

    def once() -> tuple[int, float]:
        checker, terms = new_signature(source).checker, build()
        elapsed = seconds(lambda: checker.check(terms))
        return sum(flat.size for flat in checker.check(terms)), elapsed

    runs = [once() for _ in range(RUNS)]
    return runs[0][0], statistics.median(elapsed for _, elapsed in runs)


def closed_vocabulary(size: int) -> tuple[int, float]:
    """Loading a vocabulary, then meeting its words a batch at a time, as training does."""
    words = [f"w{number}" for number in range(size)]
    source = LIST.replace("Item : data", f"Item : data vocab {{ {json.dumps(words)[1:-1]} }}")
    terms = [make_term("Cons", word, make_term("Nil")) for word in words]

    def work() -> None:
        checker = new_signature(source).checker
        for start in range(0, size, size // 10):
            checker.check(terms[start : start + size // 10])

    return 3 * size, seconds(work)


def report(name: str, nodes: int, elapsed: float) -> None:
    print(f"{name:<44}{nodes:>9,} nodes{elapsed:>9.4f} s{nodes / elapsed:>14,.0f} nodes/s")


def main(seed: str = "0") -> None:
    def batch(count: int) -> list[Term]:
        rng = random.Random(seed)
        return [expression(rng, 20) for _ in range(count)]

    report("fresh 20-node terms", *cold(CALC, lambda: batch(BATCH)))
    report("fresh 20-node terms, only 256", *cold(CALC, lambda: batch(256)))
    calc, terms = new_signature(CALC), batch(BATCH)
    nodes = sum(flat.size for flat in calc.checker.check(terms))
    report("terms checked before", nodes, seconds(lambda: calc.checker.check(terms)))
    lines = list(map(str, terms))
    report("read and checked", nodes, seconds(lambda: calc.checker.check(map(parse_term, lines))))
    rules = Constraints(EXAMPLES / "simple_types.lp")
    report("with simple_types.lp", nodes, seconds(lambda: rules.errors(calc, terms)))

    for n in (1_000, 10_000, 100_000):
        report(f"a list of {n:,}", *cold(LIST, lambda n=n: [long_list(n, 32)]))
    for n in (1_000, 10_000, 100_000):
        report(f"{n:,} nested binders", *cold(CALC, lambda n=n: [nested_binders(n)]))
    for n in (10_000, 100_000):
        report(f"a list of {n:,} different words", *cold(LIST, lambda n=n: [long_list(n, n)]))
    for n in (5_000, 50_000):
        report(f"a closed vocabulary of {n:,}, in batches", *closed_vocabulary(n))

    shared = make_term("Builtin", "zero")
    for _ in range(100):
        shared = make_term("Call", shared, shared)
    start = time.perf_counter()
    try:
        calc.checker.check([shared])
    except LimitError as error:
        print(f"2**100 nodes refused in {time.perf_counter() - start:.2f} s: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
