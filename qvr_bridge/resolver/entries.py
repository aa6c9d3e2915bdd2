"""What every declaration needs: names declared once, names looked up, and option values.

Each helper gives a checked value, or raises a `CompileError` at the place in the .qvr file. A
`tree.Name` is a string that knows that place, as `at`. An *option* is one `key=value` or bare flag
in square brackets, as in `[dim=8]`. `noun` says in the message what the name or value should be.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

from logic.errors import did_you_mean
from qvr_bridge.errors import CompileError
from qvr_bridge.syntax import tree

T = TypeVar("T")

MAX_COUNT = 1_000_000  # the largest width, depth or other count that a file may give


def unknown(name: tree.Name, noun: str, known: Collection[str]) -> CompileError:
    """The error for a name that is not known, with a near miss or a short list as its hint."""
    listed = f"expected {', '.join(known)}" if 0 < len(known) <= 8 else None
    return CompileError(f"unknown {noun} `{name}`", name.at, did_you_mean(name, known) or listed)


def look_up(table: Mapping[str, T], name: tree.Name, noun: str) -> T:
    if name not in table:
        raise unknown(name, noun, table)
    return table[name]


def add_once(table: dict[str, T], name: tree.Name, value: T, noun: str) -> None:
    if name in table:
        raise CompileError(f"repeated {noun} `{name}`", name.at)
    table[str(name)] = value


def distinct(names: Iterable[tree.Name], noun: str) -> list[str]:
    """The names as plain strings, unless one is repeated."""
    table: dict[str, None] = {}
    for name in names:
        add_once(table, name, None, noun)
    return list(table)


def by_key(
    options: Iterable[tree.Option], allowed: Collection[str] | None
) -> dict[str, tree.Option]:
    """Options by their keys, which must be among the `allowed`. None allows every key."""
    table: dict[str, tree.Option] = {}
    for option in options:
        if allowed is not None and option.key not in allowed:
            raise unknown(option.key, "option", allowed)
        add_once(table, option.key, option, "option")
    return table


def given(option: tree.Option) -> tree.Expression:
    """The value of an option that is no flag."""
    if option.value is None:
        raise CompileError(f"`{option.key}` needs a value, as in {option.key}=...", option.at)
    return option.value


def plain_value(expression: tree.Expression) -> object:
    """A name, a signed number, a string or a list of those, as Python data."""
    match expression:
        case tree.Constant(value):
            return value
        case tree.Unary("-", tree.Constant(int() | float() as number)):
            return -number
        case tree.Variable(name):
            return str(name)
        case tree.ListOf(items):
            return list(map(plain_value, items))
    raise CompileError("expected a name, a number, a string or a list of those", expression.at)


def count(expression: tree.Expression, noun: str, least: int = 1) -> int:
    """The whole number that an expression spells, from `least` to `MAX_COUNT`."""
    value = plain_value(expression)
    if type(value) is not int or not least <= value <= MAX_COUNT:
        raise CompileError(
            f"{noun} must be a whole number from {least} to {MAX_COUNT:,}", expression.at
        )
    return value


def name_in(expression: tree.Expression, noun: str) -> tree.Name:
    """The name that an expression consists of."""
    if not isinstance(expression, tree.Variable):
        raise CompileError(f"expected the name of {noun}", expression.at)
    return expression.name


def one_of(name: tree.Name, choices: Collection[str], noun: str) -> str:
    if name not in choices:
        raise unknown(name, noun, choices)
    return str(name)
