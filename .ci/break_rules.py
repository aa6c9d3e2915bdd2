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
from pathlib import Path

import psutil
from clingo import ast

CHECKOUT = Path(__file__).resolve().parents[1]
SECONDS = 600
#: These tests notice any change to a rule's text, or to which route is taken, whatever it derives.
OF_BEHAVIOUR = "not (test_quotient.py or test_coverage_follows)"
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


def first_failure(copy: Path, tests: list[str]) -> str | None:
    process = psutil.Popen(
        [sys.executable, "-m", "pytest", "-xq", "--ff", "-k", OF_BEHAVIOUR, *tests],
        cwd=copy,
        env=os.environ | {"PYTHONPATH": str(copy)},
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        output, _ = process.communicate(timeout=SECONDS)
    except subprocess.TimeoutExpired:  # a broken rule may ground for ever
        for each in (*process.children(recursive=True), process):
            each.kill()
        return f"{tests[0]}::(never ends)"
    if process.returncode not in (0, 1):  # as when a path names no test
        sys.exit(f"pytest could not run {' '.join(tests)}:\n{output}")
    failed = re.search(r"^(?:FAILED|ERROR) (\S+)", output, re.MULTILINE)
    return failed[1] if failed else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="such as rules/kan.lp; by default all")
    parser.add_argument("--each-rule", action="store_true", help="drop one rule at a time")
    parser.add_argument("--tests", nargs="+", help="arguments for pytest")
    given = parser.parse_args()
    names = given.files or sorted(
        str(p.relative_to(CHECKOUT)) for p in CHECKOUT.glob("rules/**/*.lp")
    )
    survivors, failures = 0, set()
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "checkout")
        shutil.copytree(CHECKOUT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        for name in names:
            original = (copy / name).read_text(encoding="utf-8")
            tests = given.tests or LIKELY.get(Path(name).parent.name, LIKELY[""])
            for line, text in broken_versions(original, given.each_rule):
                (copy / name).write_text(text, encoding="utf-8")
                failed = first_failure(copy, tests)
                survivors += not failed
                print(f"{name}:{line}", failed or "NO TEST FAILS", flush=True)
                failures |= {failed} if failed else set()
            (copy / name).write_text(original, encoding="utf-8")
        # A test that fails anyway proves nothing.
        files = sorted({failure.split("::")[0] for failure in failures})
        if files and (failed := first_failure(copy, files)):
            sys.exit(f"{failed} fails with the rules intact")
    sys.exit(bool(survivors))


if __name__ == "__main__":
    main()
