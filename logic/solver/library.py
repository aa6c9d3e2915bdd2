"""Where the shipped rule files are, and the text of any rule file."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

from logic.files import StrPath, read_text

#: A string or a comment, as group 1, or else a line's end as Windows or an old Mac writes it.
_LINE_END = re.compile(r'("(?:[^"\\\n]|\\.)*"|%[^\r\n]*)|\r\n?')


@cache
def rules_folder() -> Path:
    """`logic/rules` in an installed package, and `rules` beside `logic` in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "rules"
    return installed if installed.is_dir() else package.parent / "rules"


def rule_path(name: str) -> Path:
    """A shipped rule file, such as "typing/terms.lp"."""
    return rules_folder() / name


def read_rules(path: StrPath) -> str:
    """The text of a user's rule file, with a line feed at the end of each line.

    A carriage return inside a string stays as it is, because clingo has no escape for one.
    """
    return _LINE_END.sub(lambda match: match[1] or "\n", read_text(path, newline=""))
