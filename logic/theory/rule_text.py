"""Parsed rules and comments as the text of a rule file, for all that write one.

>>> from logic.solver.parse import parse
>>> rules = parse("p(X) :- q(X,Y), not r(Y).", "f.lp").statements
>>> print(rule_lines(rules) + declarations(rules, given=[Predicate("q", 2)]), end="")
p(X) :- q(X, Y); not r(Y).
#defined r/1.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterable, Sequence

from logic.solver.statement import Predicate, Statement, render

#: What each predicate is to be called in the file.
Naming = Callable[[Predicate], str]

#: A string, so that the commas in it are passed over, or a comma with no space after it.
_STRING_OR_COMMA = re.compile(r'"(?:[^"\\]|\\.)*"|,(?! )')


def comment(text: str) -> str:
    r"""Lines that stay a comment, whatever the text holds.

    >>> comment("one\ntwo")
    '% one two\n'
    """
    printable = "".join(character if character.isprintable() else " " for character in text)
    lines = textwrap.wrap(printable, 98, break_long_words=False, break_on_hyphens=False)
    return "".join(f"% {line}\n" for line in lines)


def rule_lines(statements: Iterable[Statement], name: Naming = lambda p: p.name) -> str:
    """One rule to a line, as clingo prints it, but with a space after each comma."""
    return "".join(f"{_spaced(render(statement.pattern, name))}\n" for statement in statements)


def declarations(
    statements: Sequence[Statement], given: Iterable[Predicate], name: Naming = lambda p: p.name
) -> str:
    """A `#defined` for each predicate that some rules read, and that is not derived or given."""
    read = {predicate for statement in statements for predicate in statement.reads}
    empty = read.difference(given, *(statement.heads for statement in statements))
    return "".join(f"#defined {name(p)}/{p.arity}.\n" for p in sorted(empty))


def _spaced(rule: str) -> str:
    return _STRING_OR_COMMA.sub(lambda match: ", " if match[0] == "," else match[0], rule)
