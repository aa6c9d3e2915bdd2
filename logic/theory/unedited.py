"""Whether a rule file is one of ours, with its rules as they were shipped.

A *shortcut* is Python that counts what some rules would derive, or a smaller input that gives the
same result. It is right only for the rules that it was written for, and users may edit any rule
file. So every shortcut asks `is_unedited` first. Comments may change freely.
"""

from __future__ import annotations

from functools import cache
from hashlib import sha256

from logic.solver.library import rule_path
from logic.solver.statement import RuleFile

#: The digest and the name of each file that a shortcut relies on. `.ci/digests.py` writes it.
DIGESTS = "digests.txt"


def is_unedited(file: RuleFile) -> bool:
    """Whether the file has the name and the rules of one that shortcuts are written for."""
    return _shipped_digests().get(file.name) == digest(file)


def digest(file: RuleFile) -> str:
    """A short hash of the file's rules as they are written, without its comments."""
    rules = "\n".join(statement.source for statement in file.statements)
    return sha256(rules.encode()).hexdigest()[:16]


@cache
def _shipped_digests() -> dict[str, str]:
    lines = rule_path(DIGESTS).read_text(encoding="utf-8").splitlines()
    return {name: value for value, name in map(str.split, lines)}
