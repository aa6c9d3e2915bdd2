"""What SQLite says of a query's syntax, and an error that says what it expected.

Nothing is ever executed: the database is empty, and it is denied every action once it has parsed.

SQLite names only the token that it refuses. So the first token that it cannot accept is sought, and
others are tried in its place. For `SELECT a, FROM t`, both `x` and `1` may follow `SELECT a,`, and
the error says that a name or a value was expected there.
"""

from __future__ import annotations

import re
import sqlite3
from bisect import bisect_left
from collections.abc import Mapping
from contextlib import closing

from logic.corpus.notations._messages import expected
from logic.errors import CorpusError, LimitError

#: A pattern for a string or a name in any of SQLite's four kinds of quotes.
QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]"""
TOKEN = re.compile(
    r"--.*|/\*(?s:.*?)\*/"  # a comment
    rf"|(?:{QUOTED})+"  # a doubled quotation mark, as in 'it''s', starts a second piece
    r"|[\w.]+|[<>=!|]+|\S"
)

_DIALECT_HINT = (
    "mend the row, or pass over such rows with --skip-bad\n"
    "if the queries are not SQLite's, name their dialect with --dialect, such as mysql or postgres"
)
_CUT_SHORT = "incomplete input"  # SQLite's complaint about the start of a good query
_TOO_DEEP = ("parser stack overflow", "Expression tree is too large", "Recursion limit")

#: What a message may say was expected, each with the token that is tried for it.
_NAME_OR_VALUE = {"a name": "x", "a value": "1"}
_KEYWORDS = {f'"{word}"': word for word in ("SELECT", "FROM", "BY", "AS", "JOIN", "THEN", "END")}
_OTHER_TOKENS = {"an operator": "=", '","': ",", '")"': ")", "the next clause": "LIMIT"}


def sqlite_parses(query: str) -> bool:
    return _complaint(query) is None


def sqlite_fault(query: str) -> CorpusError | LimitError:
    """The error for a query that SQLite does not parse."""
    complaint = _complaint(query) or ""
    if complaint.startswith(_TOO_DEEP):
        return nested_too_deeply()
    if complaint.startswith(("unrecognized token: \"'", 'unrecognized token: ""')):
        return CorpusError("a quotation mark is not closed")
    if complaint != _CUT_SHORT and not complaint.startswith(("near", "unrecognized")):
        return CorpusError(complaint, hint=_DIALECT_HINT)  # it says what is wrong in words
    offset = _offset_of_fault(query)
    error = expected(_expected_after(query[:offset]), query, offset)
    error.hint = _DIALECT_HINT
    return error


def nested_too_deeply() -> LimitError:
    return LimitError("the query is nested too deeply: the limit is about 30 levels")


def _complaint(query: str) -> str | None:
    """What SQLite says against the syntax of the first statement, if anything."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.set_authorizer(lambda *_: sqlite3.SQLITE_DENY)
        try:
            database.execute(query)
        except sqlite3.Error as error:
            return None if str(error) == "not authorized" else str(error)
    return None


def _may_go_on(start: str) -> bool:
    """Whether some query begins with this text."""
    return _complaint(start) in (None, _CUT_SHORT)


def _offset_of_fault(query: str) -> int:
    """Where the first token starts after which the query cannot go on, by a binary search."""
    tokens = list(TOKEN.finditer(query))
    refused = bisect_left(tokens, True, key=lambda token: not _may_go_on(query[: token.end()]))
    return tokens[refused].start() if refused < len(tokens) else len(query)


def _expected_after(start: str) -> list[str]:
    """What may follow the start of a query, in a message's words."""

    def fitting(candidates: Mapping[str, str]) -> list[str]:
        return [name for name, token in candidates.items() if _may_go_on(f"{start}\n{token}")]

    name_or_value = fitting(_NAME_OR_VALUE)
    if "a value" in name_or_value:
        return name_or_value
    # A name that fits here may only be an alias, so it is named only if nothing else fits.
    keywords = fitting(_KEYWORDS)
    if name_or_value:  # SQLite would take some keywords for names too
        keywords = [keyword for keyword in keywords if keyword == '"FROM"']
    choices = keywords + fitting(_OTHER_TOKENS)
    if sqlite_parses(start):
        choices.append("the end")
    return choices or name_or_value or ['"("']
