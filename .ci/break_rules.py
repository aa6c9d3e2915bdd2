"""Break the rule files in a copy of the checkout, and report each break that no test notices.

It is too slow for every CI run. By default it drops all the rules of one file at a time.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import psutil
from clingo import ast

CHECKOUT = Path(__file__).resolve().parents[1]
SECONDS = 600
#: This test makes edits of its own, and fails if the text that it replaces has changed.
EDITS_TOO = "test_coverage_follows"
#: Which tests to try first for a folder of rules.
LIKELY = {
    "typing": ["tests/qvr_bridge"],
    "deduction": ["tests/qvr_bridge/nn"],
    "": ["tests/rules", "tests/logic/theory", "tests/logic/analysis"],
}


def broken_versions(text: str, each_rule: bool) -> Iterator[tuple[int, str]]:
    """The line of a rule, and the text with that rule, or with all of them, made never to fire."""
    nodes: list[ast.AST] = []
    ast.parse_string(text, nodes.append)
    rules = [node for node in nodes if node.ast_type == ast.ASTType.Rule]
    for chosen in [[rule] for rule in rules] if each_rule else [rules] * bool(rules):
        lines = text.splitlines(keepends=True)
        for rule in reversed(chosen):
            _, line, column = rule.location.end
            before, after = lines[line - 1][: column - 2], lines[line - 1][column - 2 :]
            lines[line - 1] = f"{before}{'; ' if rule.body else ' :- '}#false{after}"
        yield chosen[0].location.begin.line, "".join(lines)


def failures(copy: Path, arguments: list[str]) -> list[str]:
    """The tests that fail when pytest is run with these arguments."""
    process = psutil.Popen(
        [sys.executable, "-m", "pytest", "-q", "-k", f"not {EDITS_TOO}", *arguments],
        cwd=copy,
        env=os.environ | {"PYTHONPATH": str(copy), "COLUMNS": "400"},
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        output, _ = process.communicate(timeout=SECONDS if "-x" in arguments else None)
    except subprocess.TimeoutExpired:  # a broken rule may ground for ever
        for each in (*process.children(recursive=True), process):
            each.kill()
        return ["(never ends)"]
    if process.returncode not in (0, 1):  # as when a path names no test
        sys.exit(f"pytest could not run {' '.join(arguments)}:\n{output}")
    return re.findall(r"^(?:FAILED|ERROR) (.+?)(?: - .*)?$", output, re.MULTILINE)


@contextmanager
def rewritten(path: Path, text: str) -> Iterator[None]:
    original = path.read_text(encoding="utf-8")
    path.write_text(text, encoding="utf-8")
    try:
        yield
    finally:
        path.write_text(original, encoding="utf-8")


@cache
def telling(copy: Path, *tests: str) -> list[str]:
    """Arguments for those of some tests that pass after a harmless edit.

    Any edit switches the shortcuts off. A test that fails for that, or anyway, proves nothing.
    """
    gates = copy / "rules" / "gates.lp"
    with rewritten(gates, gates.read_text(encoding="utf-8") + "harmless.\n"):
        idle = failures(copy, list(tests))
    for test in idle:
        print("left out:", test, flush=True)
    return [*tests, *(f"--deselect={test}" for test in idle)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="such as rules/kan.lp; by default all")
    parser.add_argument("--each-rule", action="store_true", help="drop one rule at a time")
    parser.add_argument("--tests", nargs="+", help="arguments for pytest")
    given = parser.parse_args()
    names = given.files or sorted(
        str(p.relative_to(CHECKOUT)) for p in CHECKOUT.glob("rules/**/*.lp")
    )
    survivors = 0
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "checkout")
        shutil.copytree(CHECKOUT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        for name in names:
            tests = telling(copy, *given.tests or LIKELY.get(Path(name).parent.name, LIKELY[""]))
            for line, text in broken_versions((copy / name).read_text("utf-8"), given.each_rule):
                with rewritten(copy / name, text):
                    failed = failures(copy, ["-x", "--ff", *tests])
                survivors += not failed
                print(f"{name}:{line}", failed[0] if failed else "NO TEST FAILS", flush=True)
    sys.exit(bool(survivors))


if __name__ == "__main__":
    main()
