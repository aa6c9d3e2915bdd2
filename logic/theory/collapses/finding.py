"""From what a user writes after -c to the texts of rule files.

A *collapse* is the rule files that say what counts as the same. A user gives it as a *spec*: the
name of a shipped file, a path, or several such *parts* joined by "+".

>>> split("arg+tau")
('arg', 'tau')
>>> (last,) = find("last")
>>> last.name, last.summary
('rules/collapses/last.lp', 'Addresses with the same last label are alike.')
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from logic.errors import RuleError, did_you_mean
from logic.files import StrPath
from logic.solver.library import read_rules, rule_path


class CollapseText(NamedTuple):
    """The rules of a collapse, with the name that errors and results give them."""

    name: str
    text: str

    @property
    def summary(self) -> str:
        """The comment at the top."""
        comment = takewhile(lambda line: line.startswith("%"), self.text.splitlines())
        return " ".join(line.lstrip("% ") for line in comment)


#: A shipped collapse's name, a file, several of these joined by "+", or the rules themselves.
CollapseSpec = StrPath | CollapseText


def available() -> dict[str, Path]:
    """The collapses and compounds that can be called by name."""
    folders = map(rule_path, ("collapses", "compounds"))
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.lp"))}


def spec_name(spec: CollapseSpec) -> str:
    return spec.name if isinstance(spec, CollapseText) else os.fspath(spec)


def split(spec: CollapseSpec) -> tuple[CollapseSpec, ...]:
    """The parts of x+y."""
    if isinstance(spec, CollapseText):
        return (spec,)
    parts = []
    pieces = os.fspath(spec).split("+")
    while pieces:
        part, pieces = _first_part(pieces)
        parts.append(part)
    return tuple(parts)


def find(spec: CollapseSpec) -> list[CollapseText]:
    """The text of each part of a collapse."""

    def read(part: CollapseSpec) -> CollapseText:
        if isinstance(part, CollapseText):
            return part
        if path := _shipped_file(part):
            return CollapseText(f"rules/{path.parent.name}/{path.name}", read_rules(path))
        return CollapseText(os.fspath(part), read_rules(part))

    return list(map(read, split(spec)))


def files_of(specs: Iterable[CollapseSpec]) -> list[Path]:
    """The files behind some collapses, which no output may overwrite."""
    parts = (part for spec in specs for part in split(spec) if not isinstance(part, CollapseText))
    return [_shipped_file(part) or Path(part) for part in parts]


def _first_part(pieces: list[str]) -> tuple[str, list[str]]:
    """The longest run of pieces at the start that names a file, and the pieces after it.

    A file's own name may hold a "+", so ["a", "b.lp", "tau"] may start with the part "a+b.lp".
    """
    for end in range(len(pieces), 0, -1):
        part = "+".join(pieces[:end]).strip()
        is_users_file = os.path.exists(part) and not os.path.isdir(part)  # a pipe will do
        if is_users_file or _shipped_file(part):
            return part, pieces[end:]
    unknown = pieces[0].strip()
    hint = did_you_mean(unknown, [*available(), *map(str, Path().glob("*.lp"))])
    raise RuleError(
        f"no collapse or rule file is called {unknown!r}",
        hint=hint or f"give a .lp file or one of: {', '.join(available())}",
    )


def _shipped_file(name: StrPath) -> Path | None:
    """The shipped file with this name, in any letter case."""
    wanted = os.fspath(name).casefold()
    return next((path for stem, path in available().items() if stem.casefold() == wanted), None)
