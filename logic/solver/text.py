"""Python values as clingo terms, and back."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import clingo

from logic.errors import KanlogError


class Compound(NamedTuple):
    """A clingo term that is no number and no string: a constant, a function or a tuple."""

    name: str
    arguments: tuple[Value, ...] = ()

    def __str__(self) -> str:
        if self.name and not self.arguments:
            return self.name
        lone_comma = "," if not self.name and len(self.arguments) == 1 else ""
        return f"{self.name}({','.join(map(term, self.arguments))}{lone_comma})"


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


def value(symbol: clingo.Symbol) -> Value:
    """A symbol as plain data, which outlives the solver and can cross between processes."""
    match symbol.type:
        case clingo.SymbolType.Number:
            return symbol.number
        case clingo.SymbolType.String:
            return symbol.string
        case clingo.SymbolType.Function:
            name = f"-{symbol.name}" if symbol.negative else symbol.name
            return Compound(name, tuple(map(value, symbol.arguments)))
    return Compound(str(symbol))  # #inf and #sup
