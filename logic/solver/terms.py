"""Python values as clingo terms, and back."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import clingo

from logic.errors import KanlogError

#: What `value_of` rewrites in a printed term. Numbers and commas are JSON already.
_TOKEN = re.compile(
    r"""
      (?P<string> "[^"\\]* (?:\\.[^"\\]*)* " )
    | (?=[-\#(_'a-z]) (?!-\d)                    # neither a variable nor a negative number
      (?P<name> [-\#\w']* ) (?P<opening> \(? )   # a constant, or the start of a function or tuple
    | ,? \)                                      # the end of a function or tuple
    """,
    re.VERBOSE,
)


class Compound(NamedTuple):
    """A clingo term that is no number and no string.

    The constant `root` has no arguments, the function `word("cake")` has a name and arguments, and
    the tuple `(1,2)` has the name "".
    """

    name: str
    arguments: tuple[Value, ...] = ()

    def __str__(self) -> str:
        if self.name and not self.arguments:
            return self.name
        lone_comma = "," if not self.name and len(self.arguments) == 1 else ""
        return f"{self.name}({','.join(map(term, self.arguments))}{lone_comma})"


#: Any clingo term. A `str` is a quoted string there.
Value = int | str | Compound
#: The arguments of one atom. Their types follow from the predicate, so callers know them.
Row = tuple[Any, ...]


def quote(text: str) -> str:
    r"""A string as a clingo term.

    >>> print(quote('say "hi"'))
    "say \"hi\""
    """
    if "\0" in text:
        raise KanlogError(f"{text!r} holds a NUL character, which clingo cannot represent")
    try:
        return str(clingo.String(text))
    except UnicodeEncodeError:
        raise KanlogError(f"{text!r} is not valid Unicode") from None


def term(value: Value) -> str:
    """Any value as a clingo term."""
    return quote(value) if isinstance(value, str) else str(value)


def facts(name: str, rows: Iterable[Iterable[Value]]) -> str:
    """One fact for each row.

    >>> facts("edge", [(1, "to", Compound("b"))])
    'edge(1,"to",b).\\n'
    """
    return "".join(f"{name}({','.join(map(term, row))}).\n" for row in rows)


def values(symbols: Sequence[clingo.Symbol]) -> tuple[Value, ...]:
    """Symbols as plain data, which outlives the solver and can cross between processes.

    Walking symbols takes several foreign calls for each term. Printing them all takes one, and
    reading that text back is four times as fast.
    """
    return value_of(str(clingo.Tuple_(symbols))).arguments  # type: ignore[union-attr]


def value_of(text: str) -> Value:
    """The value of a term as clingo prints it.

    The text is rewritten as JSON, `f(1,a)` as `{"f":[1,{"a":[]}]}`, for Python's parser in C.

    >>> value_of('f(1,"a")')
    Compound(name='f', arguments=(1, 'a'))
    """
    value: Value = json.loads(_TOKEN.sub(_as_json, text), strict=False, object_pairs_hook=_compound)
    return value


def _as_json(token: re.Match[str]) -> str:
    string, name, opening = token.groups("")
    if string:
        return string
    if opening:
        return f'{{"{name}":['
    if name:
        return f'{{"{name}":[]}}'
    return "]}"


def _compound(members: list[tuple[str, list[Value]]]) -> Compound:
    ((name, arguments),) = members
    return Compound(name, tuple(arguments))
