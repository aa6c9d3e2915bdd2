"""Where the shipped rule files are."""

from __future__ import annotations

from functools import cache
from pathlib import Path


@cache
def rules_folder() -> Path:
    """`logic/rules` in an installed package, and `rules` beside `logic` in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "rules"
    return installed if installed.is_dir() else package.parent / "rules"


def rule_path(name: str) -> Path:
    """A shipped rule file, such as "typing/terms.lp"."""
    return rules_folder() / name
